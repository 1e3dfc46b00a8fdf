/** Conditions that constant propagation cannot decide, and that may be there to keep a line from running. */
import { intrinsicOf } from '../analysis/memory/effects';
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
export function isGuarded(
  place: Instruction,
  first: Block,
  inspection: Inspection,
  matters: (opaque: Instruction) => boolean,
): boolean | undefined {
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
    if (!isLocal(value) || (value.block !== undefined && !dominators.isReachable(value.block))) continue;
    if (inputs!.size + value.operands.length > MOST_VALUES) return undefined;
    if ((value.op === Op.Load || value.call !== undefined) && matters(value)) return true;
    if (value.op !== Op.Load && (value.call === undefined || intrinsicOf(value)?.name === 'expect'))
      for (const operand of value.operands) inputs!.add(operand);
  }
  return false;
}

/** Whether a branch before a place depends on what an object holds, in a way that constant propagation does not see. */
export function isGuardedBy(object: Value, place: Instruction, inspection: Inspection): boolean {
  const readsObject = (reader: Instruction): boolean =>
    reader.operands.some(operand => operand.type.kind === TypeKind.Pointer && inspection.targetOf(operand, reader).object === object);
  return isGuarded(place, inspection.body.blocks[0], inspection, readsObject) === true;
}

/**
 * Whether a call may keep a mistake from running. In unoptimised Rust and C++ even the check for null is a call, and so is
 * many a constant. `llvm.is.constant` and `llvm.objectsize` get their values only when the code is optimised.
 */
export function mayBeCheckedByCall({ instruction, focus, cure }: Mistake, inspection: Inspection): boolean {
  const zeroBehind = (value: Value, place: Instruction): Value | undefined => {
    const origin = value.type.kind === TypeKind.Pointer ? inspection.targetOf(value, place).object : inspection.constantAt(value, place);
    return origin !== undefined && isZero(origin) ? origin : undefined;
  };
  const zero = focus !== undefined && isLocal(focus) ? zeroBehind(focus, instruction) : undefined;
  const isCheck = (call: Instruction): boolean =>
    call.call !== undefined &&
    (['is.constant', 'objectsize'].includes(intrinsicOf(call)?.name ?? '') ||
      inspection.summaryOf(call)?.returnsConstant === true ||
      (zero !== undefined && call.operands.some(argument => zeroBehind(argument, call) === zero)));
  return cure === undefined && isGuarded(instruction, inspection.body.blocks[0], inspection, isCheck) === true;
}
