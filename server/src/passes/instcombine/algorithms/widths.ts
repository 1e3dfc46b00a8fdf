/** Computes an expression in the type that it is cast to, where that saves casts. */
import { maskOf } from '../../../analysis/facts/known-bits';
import { type ValueFacts, isAnalysable } from '../../../analysis/facts/value-facts';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { Op, isIntegerBinary, isIntegerCast } from '../../../ir/opcodes';
import type { Type } from '../../../ir/types';
import { type Instruction, type Value, isLocal } from '../../../ir/values';
import { binary, choice, constantIn, hasOneUse, intrinsic, isNumeric, resized, withConstant } from '../build';
import { ifCheaper } from '../cost';

const MOST_DEPTH = 5;

const isResize = ({ op }: Value): boolean => isIntegerCast(op);

class Resizer {
  private readonly done = new Map<Value, Value>();

  /** The low `width` bits of every result are those of the original. */
  constructor(
    private readonly type: Type,
    private readonly width: number,
    private readonly facts: ValueFacts,
  ) {}

  resize(value: Value, depth = 0): Value {
    let result = this.done.get(value);
    if (result === undefined) this.done.set(value, (result = this.rebuild(value, depth + 1) ?? resized(value, this.type)));
    return result;
  }

  private rebuild(value: Value, depth: number): Value | undefined {
    if (!isLocal(value) || depth > MOST_DEPTH) return undefined;
    const {
        op,
        operands: [a, b, c],
      } = value,
      { facts, width } = this,
      resize = (operand: Value): Value => this.resize(operand, depth);
    if (isResize(value)) return resized(a, this.type, op === Op.SExt ? op : Op.ZExt);
    if (value.useCount > 2) return undefined;
    const excess = value.type.scalar.bits - width,
      isNarrowing = excess > 0;
    const fitsUnsigned = (operand: Value): boolean => isNarrowing && facts.bits(operand).leadingZeros >= excess;
    const fitsSigned = (operand: Value): boolean => isNarrowing && facts.signBits(operand) > excess;
    const isSmallAmount = (): boolean => (isNarrowing ? facts.range(b)!.bounds(false)[1] < width : constantIn(b) !== undefined);
    switch (op) {
      case Op.Add:
      case Op.Sub:
      case Op.Mul:
      case Op.And:
      case Op.Or:
      case Op.Xor:
        return binary(op, resize(a), resize(b));
      case Op.Select:
        return choice(a, resize(b), resize(c));
      case Op.Shl:
        return isSmallAmount() ? binary(op, resize(a), resize(b)) : undefined;
      case Op.LShr:
      case Op.AShr:
        if (!isSmallAmount()) return undefined;
        if (fitsUnsigned(a)) return binary(Op.LShr, resize(a), resize(b));
        return fitsSigned(a) && (op === Op.AShr || facts.range(b)!.bounds(false)[1] <= excess)
          ? binary(Op.AShr, resize(a), resize(b))
          : undefined;
      case Op.UDiv:
      case Op.URem:
        return fitsUnsigned(a) && fitsUnsigned(b) ? binary(op, resize(a), resize(b)) : undefined;
    }
    const name = intrinsicOf(value)?.name;
    if (name === 'smin' || name === 'smax') return fitsSigned(a) && fitsSigned(b) ? intrinsic(name, resize(a), resize(b)) : undefined;
    if (name === 'umin' || name === 'umax') return fitsUnsigned(a) && fitsUnsigned(b) ? intrinsic(name, resize(a), resize(b)) : undefined;
    return undefined;
  }
}

/** Whether there is a cast among the operands of an expression that nothing else uses. */
function containsCast(value: Value, depth: number): boolean {
  if (isResize(value)) return true;
  if (depth === MOST_DEPTH || !hasOneUse(value) || !isNumeric(value.op)) return false;
  for (let i = 0; i < value.operands.length; i++) if (containsCast(value.operands[i], depth + 1)) return true;
  return false;
}

function extended(cast: Instruction, wide: Value, facts: ValueFacts): Value {
  const width = cast.type.scalar.bits,
    added = width - cast.operands[0].type.scalar.bits;
  if (cast.op === Op.ZExt) return facts.bits(wide).leadingZeros >= added ? wide : withConstant(Op.And, wide, maskOf(width - added));
  return facts.signBits(wide) > added ? wide : withConstant(Op.AShr, withConstant(Op.Shl, wide, added), added);
}

export function inResultWidth(cast: Instruction, facts: ValueFacts): Value | undefined {
  const source = cast.operands[0],
    isNarrowing = cast.op === Op.Trunc;
  if (isResize(source) || !isAnalysable(source) || !containsCast(source, 0)) return undefined;
  const result = new Resizer(cast.type, (isNarrowing ? cast : source).type.scalar.bits, facts).resize(source);
  return ifCheaper(cast, isNarrowing ? result : extended(cast, result, facts));
}

/** A mask that keeps only the bits of a narrow operand lets the whole expression be narrow. */
export function inMaskedWidth(and: Instruction, facts: ValueFacts): Value | undefined {
  const { 0: source, 1: mask } = and.operands,
    bits = constantIn(mask);
  const narrow =
    bits === undefined || !hasOneUse(source)
      ? undefined
      : source.operands.find(({ op }) => op === Op.ZExt || op === Op.SExt)?.operands[0].type;
  if (narrow === undefined || !isIntegerBinary(source.op) || bits! > maskOf(narrow.scalar.bits)) return undefined;
  const result = new Resizer(narrow, narrow.scalar.bits, facts).resize(source);
  return ifCheaper(and, resized(bits === maskOf(narrow.scalar.bits) ? result : withConstant(Op.And, result, bits!), and.type));
}
