/** Making the instructions of a replacement. */
import { isValidCast } from '../../ir/casts';
import { evaluate, inputsOf } from '../../analysis/evaluate/evaluate';
import { maskOf } from '../../analysis/facts/known-bits';
import { integerLanes } from '../../analysis/facts/lattice';
import { integer, integerIn } from '../../ir/constants';
import type { IntrinsicName } from '../../ir/intrinsics';
import { OP_COUNT, Op, isBinary, isCast, isComparison, isIntegerBinary } from '../../ir/opcodes';
import { type Type, isFloat, isInteger, shapedLike } from '../../ir/types';
import { type Constant, type Global, type Instruction, type Value, isConstant, isLocal } from '../../ir/values';
import { copyWith, newCast, newComparison, newIntrinsicCall } from '../../rewrite/build';
import { newInstruction } from '../../rewrite/rewrite';
import { tabulate } from '../../analysis/tables';

const isCastOfNumbers = (op: Op, from: Type, to: Type): boolean =>
  from.scalar.bits > 0 && to.scalar.bits > 0 && shapedLike(from, to.scalar) === to && isValidCast(op, from, to);

/** Whether the values from `first` up to just before `end` have that type. */
function haveType(type: Type, values: readonly Value[], first: number, end = values.length): boolean {
  for (let i = first; i < end; i++) if (values[i].type !== type) return false;
  return true;
}

/** For arithmetic, comparisons, casts between numbers, `select`, and intrinsics on numbers. */
export function isWellTyped({ op, type, operands }: Instruction): boolean {
  const first = operands[0].type,
    booleans = shapedLike(first, type.table.boolean);
  if (isCast(op)) return isCastOfNumbers(op, first, type);
  if (isComparison(op)) return haveType(first, operands, 1) && type === booleans && isFloat(first) === (op === Op.FCmp);
  if (op === Op.Select)
    return haveType(type, operands, 1) && (first === type.table.boolean || first === shapedLike(type, type.table.boolean));
  if (op !== Op.Call) return haveType(type, operands, 0) && (isIntegerBinary(op) ? isInteger(type) : isFloat(type));
  const { name } = (operands.at(-1) as Global).intrinsic!;
  if (name === 'scmp' || name === 'ucmp') {
    return haveType(first, operands, 1, 2) && isInteger(first) && type.scalar.bits > 1 && shapedLike(first, type.scalar) === type;
  }
  if (name === 'is.fpclass') return type === booleans;
  return (
    type.scalar.bits > 0 &&
    (name !== 'bswap' || type.scalar.bits % 16 === 0) &&
    haveType(type, operands, 0, /^(?:abs|ct[lt]z|ldexp|powi)$/.test(name) ? 1 : operands.length - 1)
  );
}

/** A new instruction, or the constant that it gives. */
export function evaluated(instruction: Instruction): Value {
  const inputs = inputsOf(instruction);
  return (inputs?.every(isConstant) ? evaluate(instruction, inputs) : undefined) ?? instruction;
}

export const binary = (op: Op, a: Value, b: Value, flags = 0): Value => evaluated(newInstruction(op, a.type, [a, b], flags));
export const withConstant = (op: Op, a: Value, constant: bigint | number): Value => binary(op, a, integer(a.type, constant));
export const complement = (a: Value): Value => withConstant(Op.Xor, a, -1);
export const comparison = (predicate: number, a: Value, b: Value): Value => evaluated(newComparison(Op.ICmp, predicate, a, b));
export const choice = (condition: Value, a: Value, b: Value): Value => newInstruction(Op.Select, a.type, [condition, a, b]);
export const intrinsic = (name: IntrinsicName, ...inputs: Value[]): Value => evaluated(newIntrinsicCall(name, inputs[0].type, inputs));

/** An integer at another width, or at the same. */
export function resized(a: Value, type: Type, extension = Op.ZExt): Value {
  return a.type === type ? a : evaluated(newCast(type.scalar.bits < a.type.scalar.bits ? Op.Trunc : extension, a, type));
}

/** The same operation on other inputs, without its flags. */
export function withInputs(instruction: Instruction, inputs: readonly Value[], flags = 0): Instruction {
  return copyWith(instruction, [...inputs, ...instruction.operands.slice(inputs.length)], flags);
}

/** The bits of an integer constant, or of the one that a vector repeats in all the lanes that are not poison. */
export function constantIn(value: Value): bigint | undefined {
  const { op } = value;
  if (op !== Op.Aggregate) return op === Op.Integer ? (value as Constant).bits : op === Op.Splat ? integerIn(value)?.bits : undefined;
  const lanes = integerLanes(value as Constant);
  return lanes?.every(lane => lane === lanes[0]) ? lanes[0].bits : undefined;
}

/** The operand of `xor x, -1`. */
export const complemented = ({ op, operands, type }: Value): Value | undefined =>
  op === Op.Xor && constantIn(operands[1]) === maskOf(type.scalar.bits) ? operands[0] : undefined;

export const hasOneUse = (value: Value): value is Instruction => isLocal(value) && value.useCount === 1;

const IS_NUMERIC = tabulate(
  OP_COUNT,
  op => isBinary(op) || isCast(op) || isComparison(op) || op === Op.FNeg || op === Op.Select || op === Op.Call,
);

/** An operation that computes a number from numbers, or a call that may. The folds look through these. */
export const isNumeric = (op: Op): boolean => IS_NUMERIC[op];
