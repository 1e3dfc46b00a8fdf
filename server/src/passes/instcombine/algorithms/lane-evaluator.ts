/** Runs one integer instruction on many inputs, without making a constant of each. */
import { integerBinary, integerCast, integerComparison, integerIntrinsic, overflowOperationOf } from '../../../analysis/evaluate/integers';
import { maskOf } from '../../../analysis/facts/known-bits';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { isZero } from '../../../ir/constants';
import type { IntrinsicName } from '../../../ir/intrinsics';
import { Op, isIntegerBinary } from '../../../ir/opcodes';
import { type Type, TypeKind } from '../../../ir/types';
import type { Instruction, Value } from '../../../ir/values';
import { constantIn } from '../build';

/** The bits of one lane. Undefined is poison. */
export type Lane = bigint | undefined;

export const numberIn = (value: Value): bigint | undefined =>
  constantIn(value) ?? (value.type.scalar.kind === TypeKind.Pointer && isZero(value) ? 0n : undefined);

/** An opcode or an intrinsic. For a result of an overflow intrinsic, that intrinsic. */
export const operationOf = (instruction: Instruction): Op | IntrinsicName =>
  intrinsicOf(instruction.op === Op.ExtractValue ? (instruction.operands[0] as Instruction) : instruction)?.name ?? instruction.op;

export type Evaluator = (a: Lane, b: Lane, c: Lane) => Lane;

/** A value that is no integer is taken to have `otherBits`. */
export function evaluatorOf(instruction: Instruction, inputs: readonly Value[], otherBits: number): Evaluator {
  const widthOf = ({ scalar }: Type): number => (scalar.kind === TypeKind.Integer ? scalar.bits : otherBits);
  const { op, flags, predicate } = instruction,
    operation = operationOf(instruction),
    from = widthOf(inputs[0].type);
  const to = widthOf(instruction.type),
    all = maskOf(to);
  if (op === Op.Select) return (a, b, c) => (a === undefined ? undefined : a === 1n ? b : c);
  const overflow = typeof operation === 'string' ? overflowOperationOf(operation) : undefined;
  const compute = (a: bigint, b: bigint, c: bigint): bigint | boolean | undefined => {
    if (overflow !== undefined) {
      return instruction.detail!.indices[0] === 0
        ? integerBinary(overflow.op, 0, from, a, b)
        : integerBinary(overflow.op, overflow.flag, from, a, b) === undefined;
    }
    if (typeof operation === 'string') return integerIntrinsic(operation, from, [a, b, c]);
    return op === Op.ICmp
      ? integerComparison(predicate, flags, from, a, b)
      : isIntegerBinary(op)
        ? integerBinary(op, flags, from, a, b)
        : integerCast(op, flags, from, to, a);
  };
  return (a, b, c) => {
    const result =
      a === undefined || (b === undefined && inputs.length > 1) || (c === undefined && inputs.length > 2) ? undefined : compute(a, b!, c!);
    return result === undefined ? undefined : typeof result === 'boolean' ? (result ? 1n : 0n) : result & all;
  };
}
