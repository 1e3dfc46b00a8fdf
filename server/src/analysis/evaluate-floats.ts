/**
 * Floating-point arithmetic, for the formats that a JavaScript number holds. It declines wherever the answer may
 * depend on the target: a NaN's payload, and subnormals, which a function may flush to zero.
 */
import { boolean, float, integer, signedValue } from '../ir/constants';
import { fitsInNumber, floatToNumber, numberToFloat, smallestNormal } from '../ir/floats';
import { Flag, Op } from '../ir/opcodes';
import type { Type } from '../ir/types';
import type { Constant } from '../ir/values';
import { outcomeOf } from './evaluate-integers';

const isSubnormal = (type: Type, value: number): boolean => value !== 0 && Math.abs(value) < smallestNormal(type.format!);
const makesPoison = (flags: number, value: number): boolean =>
  Number.isNaN(value) ? (flags & Flag.NNaN) !== 0 : (flags & Flag.NInf) !== 0 && !Number.isFinite(value);

function read({ op, type, bits }: Constant, flags: number): number | undefined {
  if (op !== Op.Float || !fitsInNumber(type.format!)) return undefined;
  const value = floatToNumber(type.format!, bits);
  return isSubnormal(type, value) || makesPoison(flags, value) ? undefined : value;
}

/** A double has over twice the precision of the narrower formats, so rounding to it first changes no result. */
function write(type: Type, value: number, flags: number): Constant | undefined {
  if (Number.isNaN(value) || !fitsInNumber(type.format!) || isSubnormal(type, value)) return undefined;
  const result = float(type, numberToFloat(type.format!, value));
  return read(result, flags) === undefined ? undefined : result;
}

export function floatBinary(op: Op, flags: number, left: Constant, right: Constant): Constant | undefined {
  const a = read(left, flags), b = read(right, flags);
  if (a === undefined || b === undefined) return undefined;
  return write(left.type, op === Op.FAdd ? a + b : op === Op.FSub ? a - b : op === Op.FMul ? a * b : op === Op.FDiv ? a / b : a % b, flags);
}

export function floatNegation(flags: number, operand: Constant): Constant | undefined {
  return read(operand, flags) === undefined ? undefined : float(operand.type, operand.bits ^ (1n << BigInt(operand.type.bits - 1)));
}

export function floatComparison(predicate: number, flags: number, left: Constant, right: Constant): Constant | undefined {
  const a = read(left, flags), b = read(right, flags);
  return a === undefined || b === undefined ? undefined : boolean(left.type.table.boolean, (predicate & outcomeOf(a, b)) !== 0);
}

/** A conversion to or from a floating-point type. */
export function floatCast(op: Op, flags: number, operand: Constant, to: Type): Constant | undefined {
  if (op === Op.UIToFP || op === Op.SIToFP) {
    if (operand.op !== Op.Integer || (flags & Flag.NNeg && signedValue(operand) < 0n)) return undefined;
    const exact = op === Op.SIToFP ? signedValue(operand) : operand.bits, value = Number(exact);
    // Only a double may take a value that has been rounded once already.
    return to.bits === 64 || (Number.isFinite(value) && BigInt(value) === exact) ? write(to, value, flags) : undefined;
  }
  const value = read(operand, flags);
  if (value === undefined) return undefined;
  if (op === Op.FPTrunc || op === Op.FPExt) return write(to, value, flags);
  if (!Number.isFinite(value)) return undefined;
  const whole = BigInt(Math.trunc(value));
  return (op === Op.FPToSI ? BigInt.asIntN : BigInt.asUintN)(to.bits, whole) === whole ? integer(to, whole) : undefined;
}
