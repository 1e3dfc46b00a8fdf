/** What a branch, the condition of a `select` or the shape of a loop says of an integer's bits and range. */
import { integerIn } from '../../ir/constants';
import { Flag, INTEGER_PREDICATES, Op } from '../../ir/opcodes';
import { type Instruction, type Value, isConstant } from '../../ir/values';
import { type Fact, invertedPredicate } from './conditions';
import { isNeverUndef } from './definedness';
import { KnownBits, maskOf } from './known-bits';
import { Range } from './range';
import { castRange } from './range-operations';
import { MOST_DEPTH, type ValueFacts, isAnalysable } from './value-facts';

const { eq: EQUAL, ne: UNEQUAL } = INTEGER_PREDICATES;

/** `depth` is that of the question about `value`. The other side of a comparison is looked at only briefly. */
export function rangeFromFact(
  value: Instruction,
  { op, predicate, left, right }: Fact,
  facts: ValueFacts,
  depth: number,
): Range | undefined {
  if (op !== Op.ICmp || !isAnalysable(left) || (depth > 1 && !isConstant(right))) return undefined;
  const range = Range.satisfying(predicate, facts.rangeAt(right, MOST_DEPTH - 2)),
    width = value.type.bits;
  if (left === value) return range;
  if (left.operands[0] !== value) return undefined;
  if (left.op === Op.ZExt || left.op === Op.SExt) return castRange(Op.Trunc, left.op === Op.ZExt ? Flag.Nuw : Flag.Nsw, range, width);
  const constant = left.op === Op.Add || left.op === Op.Sub ? integerIn(left.operands[1]) : undefined;
  if (constant === undefined) return undefined;
  const lower = left.op === Op.Add ? range.lower - constant.bits : range.lower + constant.bits;
  return Range.between(width, lower, lower + range.size - 1n);
}

export function bitsFromFact(value: Instruction, fact: Fact, facts: ValueFacts): KnownBits {
  const { op, predicate, left, right } = fact,
    width = value.type.bits,
    unknown = KnownBits.unknown(width);
  const range = rangeFromFact(value, fact, facts, 2);
  if (range !== undefined) return KnownBits.of(range);
  if (op !== Op.ICmp || right.op !== Op.Integer || !isConstant(right) || left.operands[0] !== value || !isAnalysable(left)) return unknown;
  const result = KnownBits.of(Range.satisfying(predicate, Range.single(right.type.bits, right.bits)));
  if (left.op === Op.Trunc) return new KnownBits(width, result.zeros, result.ones);
  const constant = left.operands.length === 2 ? integerIn(left.operands[1])?.bits : undefined;
  if (constant === undefined) return unknown;
  switch (left.op) {
    case Op.And: {
      const isBitTest = predicate === UNEQUAL && (constant & (constant - 1n)) === 0n && (right.bits === 0n || right.bits === constant);
      return isBitTest ? unknown.with(right.bits, constant ^ right.bits) : unknown.with(result.zeros & constant, result.ones);
    }
    case Op.Or:
      return unknown.with(result.zeros, result.ones & ~constant);
    case Op.Xor:
      return unknown.with((result.zeros & ~constant) | (result.ones & constant), (result.ones & ~constant) | (result.zeros & constant));
    case Op.Shl:
      return constant < width ? result.map(width, mask => mask >> constant) : unknown;
    case Op.LShr:
    case Op.AShr:
      return constant < width ? result.map(width, mask => mask << constant) : unknown;
    case Op.URem:
      return predicate === EQUAL && right.bits === 0n && constant > 0n ? unknown.with((constant & -constant) - 1n, 0n) : unknown;
    default:
      return unknown;
  }
}

/** The range of an operand of a `select` where it is chosen, if the condition compares it with a constant. */
export function rangeInArm(select: Instruction, arm: 1 | 2, facts: ValueFacts): Range | undefined {
  const condition = select.operands[0] as Instruction,
    value: Value = select.operands[arm];
  const bound = condition.op === Op.ICmp && condition.operands[0] === value ? integerIn(condition.operands[1]) : undefined;
  if (bound === undefined || !isNeverUndef(value, facts)) return undefined;
  const predicate = arm === 1 ? condition.predicate : invertedPredicate(Op.ICmp, condition.predicate);
  return Range.satisfying(predicate, Range.single(bound.type.bits, bound.bits));
}

/** The entry by which a phi starts, and the operation that takes it to its next value. */
export function recurrenceOf(phi: Instruction): { start: number; step: Instruction } | undefined {
  const next =
    phi.operands.length === 2 ? phi.operands.findIndex(({ op, operands }) => op >= Op.Add && op <= Op.Xor && operands[0] === phi) : -1;
  return next < 0 ? undefined : { start: 1 - next, step: phi.operands[next] as Instruction };
}

/** The bits that a loop's counter starts with and that no step changes. */
export function recurrenceBits(phi: Instruction, facts: ValueFacts, depth: number): KnownBits | undefined {
  const recurrence = recurrenceOf(phi);
  if (recurrence === undefined) return undefined;
  const { start, step } = recurrence,
    {
      op,
      flags,
      operands: [, amount],
    } = step,
    width = phi.type.scalar.bits;
  const unknown = KnownBits.unknown(width);
  const answers = facts.askEdges(phi, depth, (onEdge, value, deeper) => onEdge.bits(value === step ? amount : value, deeper));
  if (answers?.length !== 2) return unknown;
  const first = answers[start],
    by = answers[1 - start],
    isExact = (flags & Flag.Nsw) !== 0;
  switch (op) {
    case Op.Add:
    case Op.Sub: {
      const low = maskOf(by.trailingZeros),
        kept = unknown.with(first.zeros & low, first.ones & low);
      return isExact ? kept.withSignOf(first.either(op === Op.Add ? by : by.complement)) : kept;
    }
    case Op.Mul:
      return unknown.withTrailingZeros(first.trailingZeros).withLeadingZeros(isExact && first.isNonNegative && by.isNonNegative ? 1 : 0);
    case Op.Shl:
      return unknown.withTrailingZeros(first.trailingZeros);
    case Op.LShr:
    case Op.UDiv:
    case Op.URem:
      return unknown.withLeadingZeros(first.leadingZeros);
    case Op.AShr:
      return unknown.withLeadingZeros(first.leadingZeros).withSignOf(first);
    case Op.And:
      return unknown.with(first.zeros, first.ones & by.ones);
    case Op.Or:
      return unknown.with(first.zeros & by.zeros, first.ones);
    case Op.Xor:
      return unknown.with(first.zeros & by.zeros, first.ones & by.zeros);
    default:
      return unknown;
  }
}
