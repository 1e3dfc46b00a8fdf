/** The one reading of a branch condition: what is left of a value's state where a comparison is known to be true. */
import { integerIn, isZero, zero } from '../../ir/constants';
import { Flag, INTEGER_PREDICATES, Op, Outcome } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import type { Instruction, Value } from '../../ir/values';
import type { Fact } from './conditions';
import { KnownBits } from './known-bits';
import { type Lattice, NOT_NULL, OVERDEFINED, Operation, State, hasRange, narrowed, ofConstant, recalled, remembered } from './lattice';
import { Range } from './range';
import { castRange } from './range-operations';

const { eq: EQUAL, ugt: ABOVE } = INTEGER_PREDICATES;

/** Whether a value for which the comparison with `right` is true cannot be zero or null. */
export const excludesZero = (predicate: number, right: Value | undefined): boolean =>
  predicate === ABOVE || (right !== undefined && isZero(right) && (predicate & Outcome.Equal) === 0);

/** The state of a value where `value predicate other` is true. */
export function satisfying(state: Lattice, value: Value, predicate: number, other: Lattice): Lattice {
  const { type } = value;
  if (hasRange(type)) {
    const operation = Operation.Satisfy + predicate * Operation.Variant;
    return (
      recalled(operation, state, other, type) ??
      remembered(operation, state, other, type, narrowed(state, Range.satisfying(predicate, other.rangeIn(type)), type))
    );
  }
  if (state !== OVERDEFINED || type.kind !== TypeKind.Pointer) return state;
  if (excludesZero(predicate, other.constant) || (predicate === EQUAL && other.state === State.NotNull)) return NOT_NULL;
  // Equal pointers may differ in what they may access, so only null ever takes another's place.
  return predicate === EQUAL && other.constant?.op === Op.Zero ? ofConstant(zero(type)) : state;
}

/** The state of a value where a fact about it holds. `other` is the state of the fact's right side. It is unknown where the two cannot both be true. */
export function narrowedBy(state: Lattice, value: Value, { op, predicate, left }: Fact, other: Lattice): Lattice {
  if (op !== Op.ICmp) return state;
  if (left === value) return satisfying(state, value, predicate, other);
  if (!hasRange(left.type) || !hasRange(value.type)) return state;
  const { type } = value,
    result = Range.satisfying(predicate, other.rangeIn(left.type)),
    range = rangeOfOperand(left, result, type.bits);
  if (range !== undefined) return narrowed(state, range, type);
  const bits = bitsOfOperand(left, result, type.bits);
  return bits === undefined || bits.isUnknown ? state : narrowed(state, Range.full(type.bits), type, bits);
}

/** The range of an operation's first operand, given that of its result. */
function rangeOfOperand({ op, operands }: Instruction, result: Range, width: number): Range | undefined {
  if (op === Op.ZExt || op === Op.SExt) return castRange(Op.Trunc, op === Op.ZExt ? Flag.Nuw : Flag.Nsw, result, width);
  const constant = op === Op.Add || op === Op.Sub ? integerIn(operands[1]) : undefined;
  if (constant === undefined) return undefined;
  const lower = op === Op.Add ? result.lower - constant.bits : result.lower + constant.bits;
  return Range.between(width, lower, lower + result.size - 1n);
}

/** The bits of an operation's first operand, given the range of its result. */
function bitsOfOperand({ op, operands }: Instruction, range: Range, width: number): KnownBits | undefined {
  const result = KnownBits.of(range),
    unknown = KnownBits.unknown(width);
  if (op === Op.Trunc) return new KnownBits(width, result.zeros, result.ones);
  const constant = operands.length === 2 ? integerIn(operands[1])?.bits : undefined;
  if (constant === undefined) return undefined;
  switch (op) {
    case Op.And: {
      // A mask of one bit has two results, so to rule out one is to know the other.
      const isOneBit = (constant & (constant - 1n)) === 0n;
      if (isOneBit && range.has(0n) !== range.has(constant)) return range.has(0n) ? unknown.with(constant, 0n) : unknown.with(0n, constant);
      return unknown.with(result.zeros & constant, result.ones);
    }
    case Op.Or:
      return unknown.with(result.zeros, result.ones & ~constant);
    case Op.Xor:
      return unknown.with((result.zeros & ~constant) | (result.ones & constant), (result.ones & ~constant) | (result.zeros & constant));
    case Op.Shl:
      return constant < width ? result.map(width, mask => mask >> constant) : undefined;
    case Op.LShr:
    case Op.AShr:
      return constant < width ? result.map(width, mask => mask << constant) : undefined;
    case Op.URem:
      return range.only === 0n && constant > 0n ? unknown.with((constant & -constant) - 1n, 0n) : undefined;
    default:
      return undefined;
  }
}
