import { Outcome } from '../ir/opcodes';

/** Both ends included. It may lie anywhere among the integers, and is empty where they are out of order. */
export type Interval = readonly [low: bigint, high: bigint];

const moduli: bigint[] = [];
const fullRanges: Range[] = [];

/** Two to the power of `width`. */
export const modulusOf = (width: number): bigint => (moduli[width] ??= 1n << BigInt(width));

/** A set of integers of one width: `size` values counting up from `lower`, wrapping round at the top. */
export class Range {
  private constructor(
    readonly width: number,
    readonly lower: bigint,
    readonly size: bigint,
  ) {}

  static full(width: number): Range {
    return (fullRanges[width] ??= new Range(width, 0n, modulusOf(width)));
  }

  static empty(width: number): Range {
    return new Range(width, 0n, 0n);
  }

  /** The values from `low` up to and with `high`, each wrapped to the width. */
  static between(width: number, low: bigint, high: bigint): Range {
    const size = high - low + 1n;
    return size <= 0n
      ? Range.empty(width)
      : size >= modulusOf(width)
        ? Range.full(width)
        : new Range(width, BigInt.asUintN(width, low), size);
  }

  static single(width: number, value: bigint): Range {
    return Range.between(width, value, value);
  }

  /** As `range(…)` and `!range` give it: without `upper`, and wrapping if that is the lower. Equal bounds give no value. */
  static halfOpen(width: number, lower: bigint, upper: bigint): Range {
    return Range.between(width, lower, lower + BigInt.asUintN(width, upper - lower) - 1n);
  }

  /** The smallest range that holds all of `ranges`. */
  static covering(width: number, ranges: readonly Range[]): Range {
    if (ranges.length === 1) return ranges[0];
    if (ranges.some(range => range.isFull)) return Range.full(width);
    const parts = ranges.flatMap(range => range.unsignedIntervals()).toSorted(([a], [b]) => (a < b ? -1 : 1));
    if (parts.length === 0) return Range.empty(width);
    // It is what the widest gap leaves. Of equal gaps, that over the top goes first, so that the result does not wrap.
    const modulus = modulusOf(width),
      top = parts.reduce((most, [, high]) => (high > most ? high : most), 0n);
    let reached = parts[0][1],
      lower = parts[0][0],
      widest = lower + modulus - top - 1n;
    for (const [low, high] of parts) {
      if (low - reached - 1n > widest) [lower, widest] = [low, low - reached - 1n];
      if (high > reached) reached = high;
    }
    return Range.between(width, lower, lower + modulus - widest - 1n);
  }

  /** The values for which an `icmp` against some value of `other` is true. */
  static satisfying(predicate: number, other: Range): Range {
    const { width } = other,
      order = predicate & (Outcome.Less | Outcome.Greater);
    if (order === 0 || other.isEmpty) return other;
    if (order === (Outcome.Less | Outcome.Greater)) return other.size === 1n ? other.complement() : Range.full(width);
    const isSigned = (predicate & Outcome.Signed) !== 0,
      strictness = predicate & Outcome.Equal ? 0n : 1n;
    const [low, high] = other.bounds(isSigned),
      [least, most] = Range.full(width).bounds(isSigned);
    return order === Outcome.Less ? Range.between(width, least, high - strictness) : Range.between(width, low + strictness, most);
  }

  get isFull(): boolean {
    return this === fullRanges[this.width];
  }

  get isEmpty(): boolean {
    return this.size === 0n;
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
    const { width, size } = this,
      least = isSigned ? -modulusOf(width - 1) : 0n,
      most = least + modulusOf(width) - 1n;
    const low = isSigned ? BigInt.asIntN(width, this.lower) : this.lower;
    return low + size - 1n > most ? [least, most] : [low, low + size - 1n];
  }

  has(value: bigint): boolean {
    return BigInt.asUintN(this.width, value - this.lower) < this.size;
  }

  includes(other: Range): boolean {
    return this.isFull || other.isEmpty || BigInt.asUintN(this.width, other.lower - this.lower) + other.size <= this.size;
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
    return Range.covering(
      this.width,
      this.unsignedIntervals().flatMap(([a, b]) =>
        other.unsignedIntervals().map(([c, d]) => Range.between(this.width, a > c ? a : c, b < d ? b : d)),
      ),
    );
  }

  /** What an `icmp` gives for every pair of values, if it is the same. */
  compare(predicate: number, other: Range): boolean | undefined {
    if (this.isFull && (predicate === Outcome.Equal || predicate === (Outcome.Less | Outcome.Greater)) && !other.isEmpty) return undefined;
    if (!this.overlaps(Range.satisfying(predicate, other))) return false;
    return this.overlaps(Range.satisfying(predicate ^ (Outcome.Less | Outcome.Equal | Outcome.Greater), other)) ? undefined : true;
  }

  unsignedIntervals(): Interval[] {
    const { lower, size } = this,
      high = lower + size - 1n,
      modulus = modulusOf(this.width);
    return size === 0n
      ? []
      : high < modulus
        ? [[lower, high]]
        : [
            [0n, high - modulus],
            [lower, modulus - 1n],
          ];
  }

  /** Its values in stretches of one sign each, which are in order whether read as signed or as unsigned. */
  pieces(isSigned: boolean): Interval[] {
    const half = modulusOf(this.width - 1),
      shift = isSigned ? 2n * half : 0n,
      pieces: Interval[] = [];
    for (const [low, high] of this.unsignedIntervals()) {
      if (low < half) pieces.push([low, high < half ? high : half - 1n]);
      if (high >= half) pieces.push([(low < half ? half : low) - shift, high - shift]);
    }
    return pieces;
  }
}
