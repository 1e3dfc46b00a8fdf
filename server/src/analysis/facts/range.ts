import { Outcome } from '../../ir/opcodes';
import { sparseTable } from '../tables';

/** Both ends included. It may lie anywhere among the integers, and is empty where they are out of order. */
export type Interval = readonly [low: bigint, high: bigint];

/** Tables by width start with room for the usual ones, since V8 drops code that reads past an array's end. */
export const USUAL_WIDTHS = 260;

const moduli = sparseTable<bigint>(USUAL_WIDTHS);
const fullRanges = sparseTable<Range>(USUAL_WIDTHS);

/** Two to the power of `width`. */
export const modulusOf = (width: number): bigint => (moduli[width] ??= 1n << BigInt(width));

/** `BigInt.asUintN` calls into the runtime, and most values are within the width already. */
const wrapped = (width: number, value: bigint): bigint => (value >= 0n && value < modulusOf(width) ? value : BigInt.asUintN(width, value));

const byLowEnd = (a: Interval, b: Interval): number => (a[0] < b[0] ? -1 : 1);

/** A set of integers of one width: `size` values counting up from `lower`, wrapping round at the top. */
export class Range {
  readonly isEmpty: boolean;
  private unsignedBounds: Interval | undefined = undefined;
  private signedBounds: Interval | undefined = undefined;

  private constructor(
    readonly width: number,
    readonly lower: bigint,
    readonly size: bigint,
    readonly isFull = false,
  ) {
    this.isEmpty = size === 0n;
  }

  static full(width: number): Range {
    return (fullRanges[width] ??= new Range(width, 0n, modulusOf(width), true));
  }

  static empty(width: number): Range {
    return new Range(width, 0n, 0n);
  }

  /** The values from `low` up to and with `high`, each wrapped to the width. */
  static between(width: number, low: bigint, high: bigint): Range {
    if (high < low) return Range.empty(width);
    const size = high - low + 1n;
    return size >= modulusOf(width) ? Range.full(width) : new Range(width, wrapped(width, low), size);
  }

  static single(width: number, value: bigint): Range {
    return new Range(width, wrapped(width, value), 1n);
  }

  /** As `range(…)` and `!range` give it: without `upper`, and wrapping if that is the lower. Equal bounds give no value. */
  static halfOpen(width: number, lower: bigint, upper: bigint): Range {
    return Range.between(width, lower, lower + wrapped(width, upper - lower) - 1n);
  }

  /** The smallest range that holds all of `ranges`. */
  static covering(width: number, ranges: readonly Range[]): Range {
    if (ranges.length === 1) return ranges[0];
    const parts: Interval[] = [];
    for (let i = 0; i < ranges.length; i++) {
      if (ranges[i].isFull) return ranges[i];
      ranges[i].unsignedIntervals(parts);
    }
    if (parts.length === 0) return Range.empty(width);
    if (parts.length > 2) parts.sort(byLowEnd);
    else if (parts.length === 2 && parts[1][0] < parts[0][0]) parts.reverse();
    // It is what the widest gap leaves. Of equal gaps, that over the top goes first, so that the result does not wrap.
    const bottom = parts[0][0];
    let reached = parts[0][1],
      lower = bottom,
      widest = 1n;
    for (let i = 1; i < parts.length; i++) {
      const { 0: low, 1: high } = parts[i],
        step = low - reached;
      if (step > widest) {
        lower = low;
        widest = step;
      }
      if (high > reached) reached = high;
    }
    const modulus = modulusOf(width);
    return widest > bottom + modulus - reached ? new Range(width, lower, modulus - widest + 1n) : Range.between(width, bottom, reached);
  }

  /** The values for which an `icmp` against some value of `other` is true. */
  static satisfying(predicate: number, other: Range): Range {
    const { width } = other,
      order = predicate & (Outcome.Less | Outcome.Greater);
    if (order === 0 || other.isEmpty) return other;
    if (order === (Outcome.Less | Outcome.Greater)) return other.size === 1n ? other.complement() : Range.full(width);
    const isSigned = (predicate & Outcome.Signed) !== 0,
      strictness = predicate & Outcome.Equal ? 0n : 1n;
    const bounds = other.bounds(isSigned),
      limits = Range.full(width).bounds(isSigned);
    return order === Outcome.Less
      ? Range.between(width, limits[0], bounds[1] - strictness)
      : Range.between(width, bounds[0] + strictness, limits[1]);
  }

  /** The bits of its only value. */
  get only(): bigint | undefined {
    return this.size === 1n ? this.lower : undefined;
  }

  get isNonNegative(): boolean {
    return this.lower + this.size <= modulusOf(this.width - 1);
  }

  /** The least and the greatest value. The range must not be empty. */
  bounds(isSigned: boolean): Interval {
    return isSigned ? (this.signedBounds ??= this.findBounds(true)) : (this.unsignedBounds ??= this.findBounds(false));
  }

  /** Whether it has every value between its bounds. */
  isUnbroken(isSigned: boolean): boolean {
    return this.isFull || this.bounds(isSigned) !== Range.full(this.width).bounds(isSigned);
  }

  has(value: bigint): boolean {
    return this.isFull || wrapped(this.width, value - this.lower) < this.size;
  }

  includes(other: Range): boolean {
    return (
      this.isFull || other.isEmpty || (other.size <= this.size && wrapped(this.width, other.lower - this.lower) + other.size <= this.size)
    );
  }

  overlaps(other: Range): boolean {
    return !this.isEmpty && !other.isEmpty && (this.has(other.lower) || other.has(this.lower));
  }

  complement(): Range {
    return Range.between(this.width, this.lower + this.size, this.lower + modulusOf(this.width) - 1n);
  }

  /** The smallest range that holds both. */
  union(other: Range): Range {
    return this.includes(other) ? this : other.includes(this) ? other : Range.covering(this.width, [this, other]);
  }

  /** The smallest range that holds what the two share. */
  intersect(other: Range): Range {
    if (other.includes(this)) return this;
    if (this.includes(other)) return other;
    const { width } = this,
      startsInside = this.has(other.lower);
    if (startsInside !== other.has(this.lower)) {
      const first = startsInside ? this : other,
        second = startsInside ? other : this;
      return new Range(width, second.lower, BigInt.asUintN(width, first.lower + first.size - second.lower));
    }
    // They share nothing, or each has both ends of the other.
    if (!startsInside) return Range.empty(width);
    return Range.covering(width, [
      Range.halfOpen(width, this.lower, other.lower + other.size),
      Range.halfOpen(width, other.lower, this.lower + this.size),
    ]);
  }

  /** What an `icmp` gives for every pair of values, if it is the same. */
  compare(predicate: number, other: Range): boolean | undefined {
    if (this.isFull && (predicate === Outcome.Equal || predicate === (Outcome.Less | Outcome.Greater)) && !other.isEmpty) return undefined;
    if (!this.overlaps(Range.satisfying(predicate, other))) return false;
    return this.overlaps(Range.satisfying(predicate ^ (Outcome.Less | Outcome.Equal | Outcome.Greater), other)) ? undefined : true;
  }

  /** Adds them to `intervals`, lowest first. */
  unsignedIntervals(intervals: Interval[] = []): Interval[] {
    const { lower, size, width } = this;
    if (size === 0n) return intervals;
    if (this.isUnbroken(false)) intervals.push(this.bounds(false));
    else intervals.push([0n, BigInt.asUintN(width, lower + size - 1n)], [lower, this.bounds(false)[1]]);
    return intervals;
  }

  /** Its values in stretches of one sign each, which are in order whether read as signed or as unsigned. */
  pieces(isSigned: boolean): Interval[] {
    if (this.isNonNegative) return this.size === 0n ? [] : [this.bounds(false)];
    const half = modulusOf(this.width - 1),
      shift = isSigned ? modulusOf(this.width) : 0n,
      intervals = this.unsignedIntervals(),
      pieces: Interval[] = [];
    for (let i = 0; i < intervals.length; i++) {
      const { 0: low, 1: high } = intervals[i];
      if (low < half) pieces.push([low, high < half ? high : half - 1n]);
      if (high >= half) pieces.push([(low < half ? half : low) - shift, high - shift]);
    }
    return pieces;
  }

  /** A range that passes the top has the very bounds of the full one. */
  private findBounds(isSigned: boolean): Interval {
    const { width } = this,
      above = modulusOf(isSigned ? width - 1 : width);
    if (this.isFull) return [isSigned ? -above : 0n, above - 1n];
    const low = isSigned && this.lower >= above ? this.lower - modulusOf(width) : this.lower,
      high = low + this.size - 1n;
    return high < above ? [low, high] : Range.full(width).bounds(isSigned);
  }
}
