/** The bits that an integer has whenever it is not poison, and what each operation makes of them. */
import type { IntrinsicName } from '../../ir/intrinsics';
import { Flag, Op } from '../../ir/opcodes';
import { integerIntrinsic, trailingZeros } from '../evaluate/integers';
import { sparseTable } from '../tables';
import { Range, USUAL_WIDTHS, modulusOf } from './range';

const masks = sparseTable<bigint>(USUAL_WIDTHS);

/** So many low bits. */
export const maskOf = (count: number): bigint => (masks[count] ??= modulusOf(count) - 1n);

/** So many high bits. */
export const highMaskOf = (width: number, count: number): bigint => maskOf(width) ^ maskOf(Math.max(width - count, 0));

export function bitLength(value: bigint): number {
  if (value <= 0xffffffffn) return 32 - Math.clz32(Number(value));
  return value <= 0xffffffffffffffffn ? 64 - Math.clz32(Number(value >> 32n)) : value.toString(2).length;
}

export const leadingZeros = (width: number, value: bigint): number => width - bitLength(value);
export const countOnes = (value: bigint): number => value.toString(2).replaceAll('0', '').length;

const unknowns = sparseTable<KnownBits>(USUAL_WIDTHS);

export class KnownBits {
  /** No bit is in both masks, unless the value is always poison. */
  constructor(
    readonly width: number,
    readonly zeros: bigint,
    readonly ones: bigint,
  ) {}

  static unknown(width: number): KnownBits {
    return (unknowns[width] ??= new KnownBits(width, 0n, 0n));
  }

  static exactly(width: number, value: bigint): KnownBits {
    return new KnownBits(width, maskOf(width) ^ value, value);
  }

  /** The leading bits that all values of a range share. */
  static of(range: Range): KnownBits {
    if (range.isEmpty || !range.isUnbroken(false) || range.isFull) return KnownBits.unknown(range.width);
    const { 0: low, 1: high } = range.bounds(false),
      shared = highMaskOf(range.width, leadingZeros(range.width, low ^ high));
    return new KnownBits(range.width, shared & ~low, shared & low);
  }

  get isUnknown(): boolean {
    return this.zeros === 0n && this.ones === 0n;
  }

  /** The value, where every bit is known. */
  get only(): bigint | undefined {
    return (this.zeros ^ this.ones) === maskOf(this.width) ? this.ones : undefined;
  }

  /** The bits that may be set, which is also the greatest unsigned value. */
  get possible(): bigint {
    return maskOf(this.width) ^ this.zeros;
  }

  get isNonNegative(): boolean {
    return this.zeros >= modulusOf(this.width - 1);
  }

  get isNegative(): boolean {
    return this.ones >= modulusOf(this.width - 1);
  }

  get leadingZeros(): number {
    return leadingZeros(this.width, this.possible);
  }

  get leadingOnes(): number {
    return leadingZeros(this.width, maskOf(this.width) ^ this.ones);
  }

  get trailingZeros(): number {
    return trailingZeros(this.zeros + 1n);
  }

  get complement(): KnownBits {
    return new KnownBits(this.width, this.ones, this.zeros);
  }

  get range(): Range {
    const { width, ones, possible } = this,
      sign = modulusOf(width - 1),
      unsigned = Range.between(width, ones, possible);
    if (this.isNegative || this.isNonNegative) return unsigned;
    const signed = Range.between(width, ones - sign, possible - sign);
    return signed.size < unsigned.size ? signed : unsigned;
  }

  allows(value: bigint): boolean {
    return (value & this.zeros) === 0n && (value & this.ones) === this.ones;
  }

  /** Whether no value can have both. */
  contradicts(other: KnownBits): boolean {
    return (this.ones & other.zeros) !== 0n || (this.zeros & other.ones) !== 0n;
  }

  /** What is known of a value that is one of the two. */
  either(other: KnownBits): KnownBits {
    return new KnownBits(this.width, this.zeros & other.zeros, this.ones & other.ones);
  }

  /** What is known of a value of which both are true. */
  both(other: KnownBits): KnownBits {
    return this.with(other.zeros, other.ones);
  }

  /** Facts that contradict each other are true only of poison, and are passed over. */
  with(zeros: bigint, ones: bigint): KnownBits {
    zeros |= this.zeros;
    ones |= this.ones;
    return (zeros & ones) !== 0n || (zeros === this.zeros && ones === this.ones) ? this : new KnownBits(this.width, zeros, ones);
  }

  withLeadingZeros(count: number): KnownBits {
    return count <= 0 ? this : this.with(highMaskOf(this.width, count), 0n);
  }

  withTrailingZeros(count: number): KnownBits {
    return count <= 0 ? this : this.with(maskOf(Math.min(count, this.width)), 0n);
  }

  withSignOf(other: KnownBits): KnownBits {
    const sign = modulusOf(this.width - 1);
    return this.with(other.zeros & sign, other.ones & sign);
  }

  /** Moves both masks alike. */
  map(width: number, move: (mask: bigint) => bigint): KnownBits {
    return new KnownBits(width, move(this.zeros) & maskOf(width), move(this.ones) & maskOf(width));
  }
}

function sum(a: KnownBits, b: KnownBits, carry: bigint, flags: number): KnownBits {
  // The carry into a bit is known where it is the same in the least and in the greatest sum.
  const { width } = a,
    least = a.ones + b.ones + carry,
    greatest = a.possible + b.possible + carry;
  const known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(least ^ greatest),
    result = new KnownBits(width, known & ~least, known & least);
  return flags & Flag.Nsw ? result.withSignOf(a.either(b)) : result;
}

function product(a: KnownBits, b: KnownBits, flags: number): KnownBits {
  const { width } = a,
    low = a.trailingZeros,
    otherLow = b.trailingZeros;
  const run = Math.min(trailingZeros((a.zeros | a.ones) + 1n) - low, trailingZeros((b.zeros | b.ones) + 1n) - otherLow);
  const known = maskOf(Math.min(width, low + otherLow + run)),
    bits = a.ones * b.ones;
  const result = new KnownBits(width, known & ~bits, known & bits).withLeadingZeros(leadingZeros(width, a.possible * b.possible));
  const haveSameSign = (a.isNonNegative && b.isNonNegative) || (a.isNegative && b.isNegative);
  return flags & Flag.Nsw && haveSameSign ? result.withLeadingZeros(1) : result;
}

function shiftedBy(op: Op, a: KnownBits, amount: number): KnownBits {
  const { width } = a,
    by = BigInt(amount);
  if (op === Op.Shl) return a.map(width, mask => mask << by).withTrailingZeros(amount);
  return op === Op.LShr
    ? a.map(width, mask => mask >> by).withLeadingZeros(amount)
    : a.map(width, mask => BigInt.asIntN(width, mask) >> by);
}

/** A shift is worked out for each amount where there are no more than so many. */
const MOST_AMOUNTS = 8;

function shifted(op: Op, flags: number, a: KnownBits, b: KnownBits): KnownBits {
  const { width } = a,
    least = Number(b.ones),
    most = Math.min(Number(b.possible), width - 1);
  let result = KnownBits.unknown(width);
  if (least > most) return result;
  if (most - least < MOST_AMOUNTS) {
    result = shiftedBy(op, a, least);
    for (let amount = least + 1; amount <= most; amount++) {
      if ((BigInt(amount) & (b.zeros | b.ones)) === b.ones) result = result.either(shiftedBy(op, a, amount));
    }
  } else if (op === Op.Shl) {
    result = result.withTrailingZeros(a.trailingZeros + least).withLeadingZeros(a.leadingZeros - most);
  } else if (op === Op.LShr || a.isNonNegative) {
    result = result.withLeadingZeros(a.leadingZeros + least).withTrailingZeros(a.trailingZeros - most);
  } else if (a.isNegative) {
    result = result.with(0n, highMaskOf(width, a.leadingOnes + least));
  }
  return op === Op.Shl && flags & Flag.Nsw ? result.withSignOf(a) : result;
}

function remainder(op: Op, a: KnownBits, b: KnownBits): KnownBits {
  const low = maskOf(b.trailingZeros),
    result = new KnownBits(a.width, a.zeros & low, a.ones & low);
  if (b.possible === 0n || (op === Op.SRem && !a.isNonNegative)) return result;
  return result.withLeadingZeros(Math.max(a.leadingZeros, leadingZeros(a.width, b.possible - 1n)));
}

export function binaryBits(op: Op, flags: number, a: KnownBits, b: KnownBits): KnownBits {
  if (a.isUnknown && b.isUnknown) return a;
  const { width } = a,
    unknown = KnownBits.unknown(width);
  switch (op) {
    case Op.And:
      return new KnownBits(width, a.zeros | b.zeros, a.ones & b.ones);
    case Op.Or:
      return new KnownBits(width, a.zeros & b.zeros, a.ones | b.ones);
    case Op.Xor:
      return new KnownBits(width, (a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros));
    case Op.Add: {
      const result = a.isUnknown || b.isUnknown ? unknown : sum(a, b, 0n, flags);
      return flags & Flag.Nuw ? result.with(0n, highMaskOf(width, Math.max(a.leadingOnes, b.leadingOnes))) : result;
    }
    case Op.Sub: {
      const result = a.isUnknown || b.isUnknown ? unknown : sum(a, b.complement, 1n, flags);
      return flags & Flag.Nuw ? result.withLeadingZeros(Math.max(a.leadingZeros, b.leadingOnes)) : result;
    }
    case Op.Mul:
      return product(a, b, flags);
    case Op.UDiv:
    case Op.SDiv:
      if (op === Op.SDiv && !(a.isNonNegative && b.isNonNegative)) return unknown;
      return unknown.withLeadingZeros(leadingZeros(width, a.possible / (b.ones || 1n)));
    case Op.URem:
    case Op.SRem:
      return remainder(op, a, b);
    default:
      return shifted(op, flags, a, b);
  }
}

/** For `trunc`, `zext` and `sext`. */
export function castBits(op: Op, flags: number, a: KnownBits, width: number): KnownBits {
  if (op === Op.ZExt) return new KnownBits(width, a.zeros, a.ones).withLeadingZeros(width - a.width + (flags & Flag.NNeg ? 1 : 0));
  if (a.isUnknown) return KnownBits.unknown(width);
  return a.map(width, mask => BigInt.asIntN(a.width, mask));
}

/** What ranges do not say as well. `width` is that of the result. */
export function intrinsicBits(name: IntrinsicName, [a, b, c]: readonly KnownBits[], width: number): KnownBits {
  const unknown = KnownBits.unknown(width);
  const between = (low: number, high: number): KnownBits => KnownBits.of(Range.between(width, BigInt(low), BigInt(high)));
  switch (name) {
    case 'bswap':
    case 'bitreverse':
      return a.map(width, mask => integerIntrinsic(name, width, [mask]) ?? 0n);
    case 'fshl':
    case 'fshr': {
      const amount = c.only;
      if (amount === undefined) return unknown;
      const funnel = (high: bigint, low: bigint): bigint => integerIntrinsic(name, width, [high, low, amount])! & maskOf(width);
      return new KnownBits(width, funnel(a.zeros, b.zeros), funnel(a.ones, b.ones));
    }
    case 'umin':
      return a.either(b).withLeadingZeros(Math.max(a.leadingZeros, b.leadingZeros));
    case 'umax':
      return a.either(b).with(0n, highMaskOf(width, Math.max(a.leadingOnes, b.leadingOnes)));
    case 'smin':
      return a.either(b).with(0n, a.isNegative || b.isNegative ? highMaskOf(width, 1) : 0n);
    case 'smax':
      return a.either(b).withLeadingZeros(a.isNonNegative || b.isNonNegative ? 1 : 0);
    case 'abs':
      return a.isNonNegative
        ? a
        : unknown
            .withTrailingZeros(a.trailingZeros)
            .with(0n, a.ones & 1n)
            .withLeadingZeros(b.ones === 1n ? 1 : 0);
    case 'ctpop':
      return between(countOnes(a.ones), countOnes(a.possible));
    case 'ctlz':
      return between(a.leadingZeros, Math.min(leadingZeros(width, a.ones), width - Number(b.ones)));
    case 'cttz':
      return between(a.trailingZeros, a.ones === 0n ? width - Number(b.ones) : trailingZeros(a.ones));
    case 'usub.sat':
      return unknown.withLeadingZeros(Math.max(a.leadingZeros, b.leadingOnes));
    case 'uadd.sat':
      return unknown.with(0n, highMaskOf(width, Math.max(a.leadingOnes, b.leadingOnes)));
    case 'sadd.sat':
      return unknown.withSignOf(a.either(b));
    case 'ssub.sat':
      return unknown.withSignOf(a.either(b.complement));
    default:
      return unknown;
  }
}
