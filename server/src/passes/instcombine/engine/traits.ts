/**
 * A bit set of the opcodes and other traits of an instruction's operands, two levels deep. The build works out which
 * of them each pattern needs, so that one test rules out most of the cases that would otherwise be matched step by step.
 */
import { intrinsicOf } from '../../../analysis/memory/effects';
import { tabulate } from '../../../analysis/tables';
import { OP_COUNT, Op, isComputation } from '../../../ir/opcodes';
import type { Instruction, Value } from '../../../ir/values';

/** Opcodes are hashed into so many bits. A collision only lets more cases through. */
const OPERATION_BITS = 27;

export const enum Trait {
  /** A constant that is not an address. */
  Literal = 1 << OPERATION_BITS,
  /** One of the instruction's own operands has a single bit. */
  Boolean = Literal << 1,
  /** One of the instruction's own operands occurs again within the two levels. */
  Repeat = Boolean << 1,
}

/** By opcode. */
export const TRAITS: readonly number[] = tabulate(OP_COUNT, (op: Op) =>
  isComputation(op) || op === Op.Call ? 1 << (op % OPERATION_BITS) : op > Op.Global ? Trait.Literal : 0,
);

/** The only calls that a pattern names are those to intrinsics. */
export const isOpaqueCall = (value: Value): boolean => value.op === Op.Call && intrinsicOf(value as Instruction) === undefined;

export function traitsOf({ operands }: Instruction): number {
  let traits = 0,
    zeros = 0;
  for (let i = 0; i < operands.length; i++) {
    const operand = operands[i],
      { op } = operand;
    traits |= TRAITS[op];
    if (operand.type.scalar.bits === 1) traits |= Trait.Boolean;
    // Constants of these kinds may be the same without being one object.
    if (op >= Op.Splat) traits |= Trait.Repeat;
    if (op === Op.Zero) zeros++;
    for (let k = 0; k < i; k++) if (operands[k] === operand) traits |= Trait.Repeat;
    if (TRAITS[op] === 0 || op > Op.Global || (op === Op.Call && isOpaqueCall(operand))) continue;
    for (let j = 0; j < operand.operands.length; j++) {
      const inner = operand.operands[j];
      traits |= TRAITS[inner.op];
      if (inner.op === Op.Zero) zeros++;
      for (let k = 0; k < operands.length; k++) if (operands[k] === inner) traits |= Trait.Repeat;
    }
  }
  // With typed pointers, each `null` or `zeroinitializer` is an object of its own.
  return zeros > 1 ? traits | Trait.Repeat : traits;
}
