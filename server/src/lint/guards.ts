/** Conditions that constant propagation cannot decide, and that may be there to keep a line from running. */
import { isZero } from '../ir/constants';
import { Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Block, type Instruction, type Value, isLocal } from '../ir/values';
import type { Inspection } from './inspection';
import type { Mistake } from './mistake';

const MOST_DOMINATORS = 32;
const MOST_VALUES = 64;

/**
 * Whether a branch between `first` and a place depends on a call or a load of which `matters` holds. Loads of
 * variables are looked through. Undefined where the search gets too long.
 */
export function isGuarded(place: Instruction, first: Block, inspection: Inspection, matters: (opaque: Instruction) => boolean): boolean | undefined {
  const { dominators } = inspection.analyses;
  let inputs: Set<Value> | undefined;
  for (let block = place.block!, steps = 0; !dominators.dominates(block, first); steps++) {
    if (steps === MOST_DOMINATORS) return undefined;
    block = dominators.parentOf(block)!;
    const { op, operands } = block.last!;
    if ((op === Op.Br || op === Op.Switch) && operands.length > 0) (inputs ??= new Set()).add(operands[0]);
  }
  for (const input of inputs ?? []) {
    const value = inspection.resolve(input);
    if (!isLocal(value)) continue;
    if (inputs!.size + value.operands.length > MOST_VALUES) return undefined;
    if (value.op !== Op.Load && value.call === undefined) for (const operand of value.operands) inputs!.add(operand);
    else if (matters(value)) return true;
  }
  return false;
}

/** In unoptimised Rust and C++, even the check for null is a call: `if !pointer.is_null()`. */
export function mayBeCheckedByCall({ instruction, focus }: Mistake, inspection: Inspection): boolean {
  if (focus === undefined || !isLocal(focus)) return false;
  const zeroBehind = (value: Value, place: Instruction): Value | undefined => {
    const origin = value.type.kind === TypeKind.Pointer ? inspection.targetOf(value, place).object : inspection.constantAt(value, place);
    return origin !== undefined && isZero(origin) ? origin : undefined;
  };
  const zero = zeroBehind(focus, instruction),
    isGivenZero = (call: Instruction): boolean =>
      call.call !== undefined && call.operands.some(argument => zeroBehind(argument, call) === zero);
  return zero !== undefined && isGuarded(instruction, inspection.body.blocks[0], inspection, isGivenZero) === true;
}
