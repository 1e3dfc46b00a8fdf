/** The range of an operation's result. It holds every result that is neither poison nor undefined behaviour. */
import type { IntrinsicName } from '../../ir/intrinsics';
import { Flag, Op } from '../../ir/opcodes';
import { bitLength, countOnes } from './known-bits';
import { type Interval, Range, modulusOf } from './range';

const min = (a: bigint, b: bigint): bigint => (a < b ? a : b);
const max = (a: bigint, b: bigint): bigint => (a > b ? a : b);
const abs = (a: bigint): bigint => (a < 0n ? -a : a);
const NOTHING: Interval = [1n, 0n];

type Combine = (a: Interval, b: Interval) => Interval;

/** For an operation that only rises or only falls with each operand, as long as neither changes sign. */
const monotonic =
  (apply: (x: bigint, y: bigint) => bigint): Combine =>
  ({ 0: a, 1: b }, { 0: c, 1: d }) => {
    const p = apply(a, c),
      q = apply(a, d),
      r = apply(b, c),
      s = apply(b, d);
    return [min(min(p, q), min(r, s)), max(max(p, q), max(r, s))];
  };

const withoutZero =
  (combine: Combine): Combine =>
  (a, { 0: c, 1: d }) =>
    c === 0n && d === 0n ? NOTHING : combine(a, [c === 0n ? 1n : c, d]);

/** What to do with results that the width does not hold. */
const enum Excess {
  Wrap,
  Drop,
  Saturate,
}

function fitted(width: number, { 0: low, 1: high }: Interval, isSigned: boolean, excess: Excess): Range {
  if (excess === Excess.Wrap) return Range.between(width, low, high);
  const { 0: least, 1: most } = Range.full(width).bounds(isSigned);
  return excess === Excess.Drop
    ? Range.between(width, max(low, least), min(high, most))
    : Range.between(width, max(min(low, most), least), min(max(high, least), most));
}

function pairwise(a: Range, b: Range, isSigned: boolean, excess: Excess, combine: Combine): Range {
  const { width } = a;
  // These need not be told of signs.
  if ((combine === SUM || combine === DIFFERENCE) && a.isUnbroken(isSigned) && b.isUnbroken(isSigned) && !a.isEmpty && !b.isEmpty)
    return fitted(width, combine(a.bounds(isSigned), b.bounds(isSigned)), isSigned, excess);
  const xs = a.pieces(isSigned),
    ys = b.pieces(isSigned),
    results: Range[] = [];
  for (let i = 0; i < xs.length; i++)
    for (let k = 0; k < ys.length; k++) results.push(fitted(width, combine(xs[i], ys[k]), isSigned, excess));
  return Range.covering(width, results);
}

function withWrapFlags(a: Range, b: Range, flags: number, combine: Combine): Range {
  if (a.isFull && b.isFull) return a;
  // The step of a loop's counter. Read as unsigned, it says nothing more.
  if ((flags & Flag.Wrap) === Flag.Nsw && (combine === SUM || combine === DIFFERENCE) && a.isUnbroken(true) && b.isUnbroken(true))
    return pairwise(a, b, true, Excess.Drop, combine);
  const unsigned = pairwise(a, b, false, flags & Flag.Nuw ? Excess.Drop : Excess.Wrap, combine);
  return unsigned.intersect(pairwise(a, b, true, flags & Flag.Nsw ? Excess.Drop : Excess.Wrap, combine));
}

const SUM: Combine = (x, y) => [x[0] + y[0], x[1] + y[1]];
const DIFFERENCE: Combine = (x, y) => [x[0] - y[1], x[1] - y[0]];
const PRODUCT = monotonic((x, y) => x * y);
const QUOTIENT = withoutZero(monotonic((x, y) => x / y));
const LEFT_SHIFT = monotonic((x, y) => x << y);
const RIGHT_SHIFT = monotonic((x, y) => x >> y);
const LEAST = monotonic(min);
const GREATEST = monotonic(max);

const REMAINDER = withoutZero(({ 0: a, 1: b }, { 0: c, 1: d }) => {
  if (c === d && a / c === b / c) return [a % c, b % c];
  if (max(abs(a), abs(b)) < min(abs(c), abs(d))) return [a, b];
  const limit = max(abs(c), abs(d)) - 1n;
  return a < 0n ? [max(a, -limit), 0n] : [0n, min(b, limit)];
});

/** The bits that are set in every value of an unsigned interval, and those that are set in any. */
export function bitsOfInterval({ 0: low, 1: high }: Interval): [surely: bigint, maybe: bigint] {
  const varying = modulusOf(bitLength(low ^ high)) - 1n;
  return [low & ~varying, low | varying];
}

const bitwise =
  (op: Op): Combine =>
  (x, y) => {
    const { 0: xSurely, 1: xMaybe } = bitsOfInterval(x),
      { 0: ySurely, 1: yMaybe } = bitsOfInterval(y);
    if (op === Op.And) return [xSurely & ySurely, min(xMaybe & yMaybe, min(x[1], y[1]))];
    if (op === Op.Or) return [max(xSurely | ySurely, max(x[0], y[0])), min(xMaybe | yMaybe, x[1] + y[1])];
    return [(xSurely & ~yMaybe) | (ySurely & ~xMaybe), min((xMaybe | yMaybe) & ~(xSurely & ySurely), x[1] + y[1])];
  };

/** Then `xor` with the constant is subtraction from it. */
const hasEveryBitOf = ({ only }: Range, other: Range): boolean =>
  only !== undefined && (bitsOfInterval(other.bounds(false))[1] & ~only) === 0n;

export function binaryRange(op: Op, flags: number, a: Range, b: Range): Range {
  const { width } = a;
  if (a.isEmpty || b.isEmpty) return Range.empty(width);
  switch (op) {
    case Op.Add:
      return flags & Flag.Wrap
        ? withWrapFlags(a, b, flags, SUM)
        : Range.between(width, a.lower + b.lower, a.lower + a.size + b.lower + b.size - 2n);
    case Op.Sub:
      return flags & Flag.Wrap
        ? withWrapFlags(a, b, flags, DIFFERENCE)
        : Range.between(width, a.lower - b.lower - b.size + 1n, a.lower + a.size - 1n - b.lower);
    case Op.Mul:
      return withWrapFlags(a, b, flags, PRODUCT);
    case Op.UDiv:
    case Op.SDiv:
      return pairwise(a, b, op === Op.SDiv, Excess.Drop, QUOTIENT);
    case Op.URem:
    case Op.SRem:
      return pairwise(a, b, op === Op.SRem, Excess.Wrap, REMAINDER);
    case Op.Xor:
      if (hasEveryBitOf(b, a)) return binaryRange(Op.Sub, 0, b, a);
      return hasEveryBitOf(a, b) ? binaryRange(Op.Sub, 0, a, b) : pairwise(a, b, false, Excess.Drop, bitwise(op));
    case Op.And:
    case Op.Or:
      return pairwise(a, b, false, Excess.Drop, bitwise(op));
  }
  const amounts = b.unsignedIntervals().filter(([low]) => low < width);
  if (amounts.length === 0) return Range.empty(width);
  const amount: Interval = [amounts[0][0], min(amounts.at(-1)![1], BigInt(width - 1))],
    once = Range.single(width, 0n);
  if (op === Op.Shl) return withWrapFlags(a, once, flags, x => LEFT_SHIFT(x, amount));
  return pairwise(a, once, op === Op.AShr, Excess.Wrap, x => RIGHT_SHIFT(x, amount));
}

/** For `trunc`, `zext` and `sext`. */
export function castRange(op: Op, flags: number, a: Range, width: number): Range {
  if (op !== Op.Trunc) {
    if (a.isEmpty) return Range.empty(width);
    if ((flags & Flag.NNeg) === 0 || a.isNonNegative) return fitted(width, a.bounds(op === Op.SExt), false, Excess.Wrap);
    const pieces = a.pieces(true).filter(piece => piece[0] >= 0n);
    return pieces.length === 0 ? Range.empty(width) : Range.between(width, pieces[0][0], pieces[pieces.length - 1][1]);
  }
  if (flags & Flag.Nuw) a = a.intersect(fitted(a.width, Range.full(width).bounds(false), false, Excess.Wrap));
  if (flags & Flag.Nsw) a = a.intersect(fitted(a.width, Range.full(width).bounds(true), true, Excess.Wrap));
  return Range.between(width, a.lower, a.lower + a.size - 1n);
}

/** Undefined for an intrinsic of which ranges say nothing. `width` is that of the result. */
export function intrinsicRange(name: IntrinsicName, [a, b]: readonly Range[], width: number): Range | undefined {
  const isSigned = name[0] === 's',
    once = Range.single(width, 0n);
  // The second argument of `abs`, `ctlz` and `cttz` makes poison of the one awkward value.
  const without = (value: bigint): Range => (b?.only === 1n ? a.intersect(Range.single(width, value).complement()) : a);
  const unary = (range: Range, apply: (x: Interval) => Interval): Range => pairwise(range, once, false, Excess.Wrap, apply);
  switch (name) {
    case 'smin':
    case 'umin':
      return pairwise(a, b, isSigned, Excess.Wrap, LEAST).intersect(a.union(b));
    case 'smax':
    case 'umax':
      return pairwise(a, b, isSigned, Excess.Wrap, GREATEST).intersect(a.union(b));
    case 'sadd.sat':
    case 'uadd.sat':
      return pairwise(a, b, isSigned, Excess.Saturate, SUM);
    case 'ssub.sat':
    case 'usub.sat':
      return pairwise(a, b, isSigned, Excess.Saturate, DIFFERENCE);
    case 'scmp':
    case 'ucmp':
      return Range.between(width, -1n, 1n);
    case 'abs':
      return pairwise(without(modulusOf(width - 1)), once, true, Excess.Wrap, ([low, high]) => [
        min(abs(low), abs(high)),
        max(abs(low), abs(high)),
      ]);
    case 'ctlz':
      return unary(without(0n), ([low, high]) => [BigInt(width - bitLength(high)), BigInt(width - bitLength(low))]);
    case 'cttz':
      return unary(without(0n), ([low, high]) => [0n, BigInt(low === 0n ? width : bitLength(high) - 1)]);
    case 'ctpop':
      return unary(a, interval => bitsOfInterval(interval).map(bits => BigInt(countOnes(bits))) as [bigint, bigint]);
    default:
      return undefined;
  }
}
