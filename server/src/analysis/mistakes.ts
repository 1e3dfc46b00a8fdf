/** Instructions that are poison or undefined behaviour whenever they run. A fix leaves them for their author to see. */
import { containsConstant, integerIn, isUndefined, isZero, signedValue } from '../ir/constants';
import { Flag, Op, isDivision } from '../ir/opcodes';
import { type Type, TypeKind } from '../ir/types';
import { type Constant, type Instruction, type Value, calleeOf, isConstant } from '../ir/values';
import { evaluateRefining, inputsOf, lanesOf } from './evaluate/evaluate';
import { isNullValid } from './evaluate/pointers';
import type { FunctionAnalyses } from './function-analyses';
import { objectSize, variableOf } from './memory/objects';

// prettier-ignore
export const enum Mistake {
  DivisionByZero, DivisionOverflow, OversizedShift, MissingLane, NullAccess, NullCall, OutsideAlloca, ConstantWritten, AlwaysPoison,
}

const isEmpty = (type: Type, { layout }: FunctionAnalyses): boolean => layout.of(type)?.storeSize === 0;

function mistakenAccess(access: Instruction, analyses: FunctionAnalyses): Mistake | undefined {
  const { body } = analyses,
    isStore = access.op === Op.Store,
    pointer = access.operands[isStore ? 1 : 0];
  // A volatile access may be to a device, or meant to trap.
  if (access.flags & Flag.Volatile) return undefined;
  const { type } = isStore ? access.operands[0] : access;
  if (pointer.op === Op.Zero) return isNullValid(pointer.type, body) || isEmpty(type, analyses) ? undefined : Mistake.NullAccess;
  if (pointer.op === Op.Alloca && pointer.operands.length === 0) {
    if ((pointer as Instruction).subjectType!.erased === type) return undefined;
  } else if (pointer.op === Op.Load || pointer.op === Op.Argument || !analyses.dominators.isReachable(access.block!)) {
    return undefined;
  }
  const { object, base, offset } = analyses.aliasing.addresses.of(pointer);
  if (object.op !== Op.Alloca)
    return isStore && variableOf(object)?.isConstant && !isEmpty(type, analyses) ? Mistake.ConstantWritten : undefined;
  const size = analyses.layout.of(type)?.storeSize ?? 0;
  return size > 0 && base.terms.length === 0 && (offset < 0 || offset + size > (objectSize(object, body) ?? Infinity))
    ? Mistake.OutsideAlloca
    : undefined;
}

function mistakenDivision({ op, operands: [dividend, divisor] }: Instruction): Mistake | undefined {
  if (!isConstant(divisor)) return undefined;
  if (isZero(divisor) || lanesOf(divisor)?.some(isZero)) return Mistake.DivisionByZero;
  const top = integerIn(dividend),
    bottom = integerIn(divisor);
  const overflows =
    top !== undefined && bottom !== undefined && signedValue(bottom) === -1n && top.bits === 1n << BigInt(top.type.bits - 1);
  return overflows && (op === Op.SDiv || op === Op.SRem) ? Mistake.DivisionOverflow : undefined;
}

const isAtLeast = (value: Value, limit: number): boolean => value.op === Op.Integer && (value as Constant).bits >= limit;

export function mistakeIn(instruction: Instruction, analyses: FunctionAnalyses): Mistake | undefined {
  const { op, operands, type } = instruction;
  if (op === Op.Load || op === Op.Store) return mistakenAccess(instruction, analyses);
  if (op === Op.Call || op === Op.Invoke) {
    if (calleeOf(instruction).op === Op.Zero && !isNullValid(calleeOf(instruction).type, analyses.body)) return Mistake.NullCall;
  } else if (isDivision(op)) {
    const mistake = mistakenDivision(instruction);
    if (mistake !== undefined) return mistake;
  } else if (op >= Op.Shl && op <= Op.AShr) {
    const amount = operands[1],
      { bits } = type.scalar;
    if (amount.op === Op.Aggregate ? amount.operands.every(lane => isAtLeast(lane, bits)) : isAtLeast(integerIn(amount) ?? amount, bits)) {
      return Mistake.OversizedShift;
    }
  } else if (op === Op.ExtractElement || op === Op.InsertElement) {
    const vector = operands[0].type;
    return !vector.variant && isAtLeast(operands.at(-1)!, vector.count) ? Mistake.MissingLane : undefined;
  }
  if (operands.length === 0 || !isConstant(operands[0]) || type.scalar.kind === TypeKind.Pointer) return undefined;
  const inputs = inputsOf(instruction);
  // Poison that is written out is meant.
  if (!inputs?.every(isConstant) || inputs.some(input => containsConstant(input, isUndefined))) return undefined;
  return evaluateRefining(instruction, inputs, analyses.body)?.op === Op.Poison ? Mistake.AlwaysPoison : undefined;
}
