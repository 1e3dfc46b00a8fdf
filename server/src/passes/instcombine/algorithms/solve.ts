/** Solves a comparison of a one-variable expression with a constant for the variable. */
import { integerBinary } from '../../../analysis/evaluate/integers';
import { maskOf } from '../../../analysis/facts/known-bits';
import { type Interval, Range, modulusOf } from '../../../analysis/facts/range';
import { type ValueFacts, isAnalysable } from '../../../analysis/facts/value-facts';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { boolean, integer } from '../../../ir/constants';
import { Flag, INTEGER_PREDICATES, Op, Outcome, isIntegerBinary, isShift } from '../../../ir/opcodes';
import type { Type } from '../../../ir/types';
import { type Instruction, type Value, isLocal } from '../../../ir/values';
import { comparison, constantIn, withConstant } from '../build';
import { ifCheaper } from '../cost';

const { eq, ne, ult, ugt, slt, sgt } = INTEGER_PREDICATES;
const MOST_STEPS = 3,
  MOST_WIDTH = 256;

/** One operation on one variable. The inverse leaves out values for which the operation is poison, where it can. */
interface Step {
  readonly variable: Value;
  readonly inverse: (results: Range) => Range[];
}

const floorDivide = (a: bigint, b: bigint): bigint => a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
const ceilDivide = (a: bigint, b: bigint): bigint => -floorDivide(-a, b);

function within(width: number, isSigned: boolean, [low, high]: Interval): Range {
  const [least, most] = Range.full(width).bounds(isSigned);
  return Range.between(width, low < least ? least : low, high > most ? most : high);
}

/** For an operation that is monotonic on whole numbers. */
const monotonic = (variable: Value, isSigned: boolean, inverse: (low: bigint, high: bigint) => Interval): Step => ({
  variable,
  inverse: results => results.pieces(isSigned).map(([low, high]) => within(variable.type.scalar.bits, isSigned, inverse(low, high))),
});

/** For `x + offset` and `offset - x`, which wrap. */
const wrapping = (variable: Value, offset: bigint, isNegated: boolean): Step => ({
  variable,
  inverse: ({ width, lower, size }) => {
    const first = isNegated ? offset - lower - size + 1n : lower - offset;
    return [Range.between(width, first, first + size - 1n)];
  },
});

/** `x` is on the left and `bits` on the right. */
function stepWithConstant(instruction: Instruction, x: Value, bits: bigint, isSignedWanted: boolean): Step | undefined {
  const { op, flags } = instruction,
    width = x.type.scalar.bits,
    name = intrinsicOf(instruction)?.name,
    far = modulusOf(width);
  const shifts = isShift(op),
    reliesOnNsw = (flags & Flag.Nsw) !== 0 && (isSignedWanted || (flags & Flag.Nuw) === 0);
  const isSigned = name !== undefined ? name[0] === 's' : op === Op.SDiv || op === Op.AShr || reliesOnNsw;
  if (shifts && bits >= width) return undefined;
  const k = shifts ? 1n << bits : isSigned ? BigInt.asIntN(width, bits) : bits,
    [least, most] = Range.full(width).bounds(isSigned);
  switch (name ?? op) {
    case Op.Add:
      return flags & Flag.Wrap ? monotonic(x, isSigned, (low, high) => [low - k, high - k]) : wrapping(x, k, false);
    case Op.Xor:
      if (bits === modulusOf(width - 1)) return wrapping(x, bits, false);
      return bits === maskOf(width - 1) || bits === maskOf(width) ? wrapping(x, bits, true) : undefined;
    case Op.Mul:
    case Op.Shl:
      if ((flags & Flag.Wrap) === 0 || k === 0n) return undefined;
      return monotonic(x, isSigned, (low, high) =>
        k > 0n ? [ceilDivide(low, k), floorDivide(high, k)] : [ceilDivide(high, k), floorDivide(low, k)],
      );
    case Op.UDiv:
    case Op.LShr:
    case Op.AShr:
      return k === 0n ? undefined : monotonic(x, isSigned, (low, high) => [low * k, high * k + k - 1n]);
    case Op.SDiv: {
      const size = k < 0n ? -k : k,
        slack = flags & Flag.Exact ? 0n : size - 1n;
      const scaled = (low: bigint, high: bigint): Interval => [
        low * size - (low <= 0n ? slack : 0n),
        high * size + (high >= 0n ? slack : 0n),
      ];
      return k === 0n ? undefined : monotonic(x, true, (low, high) => (k > 0n ? scaled(low, high) : scaled(-high, -low)));
    }
    case Op.And:
    case Op.Or: {
      // With the low bits all cleared or all set, it rounds down or up.
      const unit = (op === Op.And ? maskOf(width) ^ bits : bits) + 1n,
        added = op === Op.Or ? bits : 0n;
      if ((unit & (unit - 1n)) !== 0n) return undefined;
      return monotonic(x, false, (low, high) => [ceilDivide(low - added, unit) * unit, floorDivide(high - added, unit) * unit + unit - 1n]);
    }
    case 'umin':
    case 'smin':
      return monotonic(x, isSigned, (low, high) => (low > k ? [1n, 0n] : [low, high >= k ? far : high]));
    case 'umax':
    case 'smax':
      return monotonic(x, isSigned, (low, high) => (high < k ? [1n, 0n] : [low <= k ? -far : low, high]));
    case 'uadd.sat':
    case 'sadd.sat':
    case 'usub.sat':
    case 'ssub.sat': {
      const added = name![1] === 'a' ? k : -k;
      return monotonic(x, isSigned, (low, high) => [low === least ? -far : low - added, high === most ? far : high - added]);
    }
    case 'abs':
      return {
        variable: x,
        inverse: results =>
          results
            .unsignedIntervals()
            .flatMap(([low, high]) => [
              within(width, true, [low, high]),
              within(width, true, [bits === 1n && high >= far / 2n ? 1n - far / 2n : -high, -low]),
            ]),
      };
    case 'ctlz':
      return monotonic(x, false, (low, high) =>
        low > width ? [1n, 0n] : [high >= width ? bits : modulusOf(width - 1 - Number(high)), maskOf(width - Number(low))],
      );
    default:
      return undefined;
  }
}

/** `bits` is on the left and `x` on the right. */
function stepFromConstant({ op, flags }: Instruction, x: Value, bits: bigint, isSignedWanted: boolean): Step | undefined {
  const width = x.type.scalar.bits;
  if (op === Op.Sub) {
    const isSigned = (flags & Flag.Nsw) !== 0 && (isSignedWanted || (flags & Flag.Nuw) === 0),
      k = isSigned ? BigInt.asIntN(width, bits) : bits;
    return flags & Flag.Wrap ? monotonic(x, isSigned, (low, high) => [k - high, k - low]) : wrapping(x, bits, true);
  }
  if (op === Op.UDiv) return monotonic(x, false, (low, high) => [bits / (high + 1n) + 1n, low === 0n ? maskOf(width) : bits / low]);
  if (!isShift(op)) return undefined;
  const amounts = Array.from({ length: width }, (_, amount) => BigInt(amount));
  const gives = (amount: bigint, results: Range): boolean => {
    const result = integerBinary(op, flags, width, bits, amount);
    return result !== undefined && results.has(result);
  };
  return { variable: x, inverse: results => amounts.filter(amount => gives(amount, results)).map(amount => Range.single(width, amount)) };
}

function stepOf(value: Value, isSignedWanted: boolean): Step | undefined {
  if (
    !isLocal(value) ||
    value.operands.length === 0 ||
    !isAnalysable(value.operands[0]) ||
    value.operands[0].type.scalar.bits > MOST_WIDTH
  ) {
    return undefined;
  }
  const {
    op,
    flags,
    operands: [a, b],
  } = value;
  if (op === Op.ZExt || op === Op.SExt) return monotonic(a, op === Op.SExt, (low, high) => [low, high]);
  if (op === Op.Trunc) return flags & Flag.Wrap ? monotonic(a, (flags & Flag.Nuw) === 0, (low, high) => [low, high]) : undefined;
  if (b === undefined || (!isIntegerBinary(op) && op !== Op.Call)) return undefined;
  const right = constantIn(b),
    left = constantIn(a);
  return right !== undefined
    ? stepWithConstant(value, a, right, isSignedWanted)
    : left === undefined
      ? undefined
      : stepFromConstant(value, b, left, isSignedWanted);
}

function extent(ranges: readonly Range[], isSigned: boolean): Interval {
  return ranges.map(range => range.bounds(isSigned)).reduce(([a, b], [c, d]) => [a < c ? a : c, b > d ? b : d]);
}

/** One comparison that is true on `yes` and false on `no`. Other values do not matter. */
function separating(x: Value, yes: readonly Range[], no: readonly Range[], type: Type, isSignedWanted: boolean): Value | undefined {
  if (yes.length === 0 || no.length === 0) return yes.length === no.length ? undefined : boolean(type, no.length === 0);
  const against = (predicate: number, bound: bigint): Value => comparison(predicate, x, integer(x.type, bound));
  const [first, last] = extent(yes, false),
    [otherFirst, otherLast] = extent(no, false);
  if (first === last) return against(eq, first);
  if (otherFirst === otherLast) return against(ne, otherFirst);
  for (const isSigned of [isSignedWanted, !isSignedWanted]) {
    const [low, high] = extent(yes, isSigned),
      [otherLow, otherHigh] = extent(no, isSigned);
    if (high < otherLow) return against(isSigned ? slt : ult, high + 1n);
    if (low > otherHigh) return against(isSigned ? sgt : ugt, low - 1n);
  }
  return undefined;
}

function rangeCheck(x: Value, yes: readonly Range[], no: readonly Range[]): Value | undefined {
  const cover = Range.covering(x.type.scalar.bits, yes);
  return no.some(range => range.overlaps(cover))
    ? undefined
    : comparison(ult, withConstant(Op.Add, x, -cover.lower), integer(x.type, cover.size));
}

const inhabited = (ranges: readonly Range[]): Range[] => ranges.filter(({ isEmpty }) => !isEmpty);

export function solvedComparison(instruction: Instruction, facts: ValueFacts): Value | undefined {
  const {
      predicate,
      type,
      operands: [left, right],
    } = instruction,
    isSignedWanted = (predicate & Outcome.Signed) !== 0;
  const bound = constantIn(right);
  let step = bound === undefined ? undefined : stepOf(left, isSignedWanted);
  if (step === undefined) return undefined;
  const satisfying = Range.satisfying(predicate, Range.single(left.type.scalar.bits, bound!));
  let yes = inhabited([satisfying]),
    no = inhabited([satisfying.complement()]);
  for (let steps = 0; step !== undefined && steps < MOST_STEPS; steps++) {
    const x: Value = step.variable;
    yes = inhabited(yes.flatMap(step.inverse));
    no = inhabited(no.flatMap(step.inverse));
    const amongKnown = (): Value | undefined => {
      const known = facts.range(x)!,
        possible = (ranges: Range[]): Range[] =>
          inhabited(
            ranges
              .flatMap(range => range.unsignedIntervals())
              .flatMap(([low, high]) =>
                known
                  .unsignedIntervals()
                  .map(([least, most]) => Range.between(known.width, low > least ? low : least, high < most ? high : most)),
              ),
          );
      return known.isFull ? undefined : separating(x, possible(yes), possible(no), type, isSignedWanted);
    };
    const result = separating(x, yes, no, type, isSignedWanted) ?? amongKnown();
    // A loop that compares its next counter would only get one more value to keep.
    const isWorthwhile = result !== undefined && (!isLocal(result) || left.op !== Op.Add || (left as Instruction).useCount === 1);
    const chosen = isWorthwhile ? result : steps > 0 && yes.length > 0 ? ifCheaper(instruction, rangeCheck(x, yes, no)) : undefined;
    if (chosen !== undefined) return chosen;
    step = stepOf(x, isSignedWanted);
  }
  return undefined;
}
