/** The floating-point formats, and exact conversion between their bits and JavaScript numbers. */
import { FLOAT_CLASSES } from './attributes';

export interface FloatFormat {
  readonly name: FloatName;
  readonly bits: number;
  /** Stored fraction bits; 0 for a format that a JavaScript number cannot hold. */
  readonly fractionBits: number;
  /** The letter after `0x` in a literal that gives this format's own bits. */
  readonly hexPrefix: string;
}

export type FloatName = 'half' | 'bfloat' | 'float' | 'double' | 'x86_fp80' | 'fp128' | 'ppc_fp128';

export const DOUBLE: FloatFormat = { name: 'double', bits: 64, fractionBits: 52, hexPrefix: '' };

export const FLOAT_FORMATS: readonly FloatFormat[] = [
  { name: 'half', bits: 16, fractionBits: 10, hexPrefix: 'H' },
  { name: 'bfloat', bits: 16, fractionBits: 7, hexPrefix: 'R' },
  { name: 'float', bits: 32, fractionBits: 23, hexPrefix: '' },
  DOUBLE,
  { name: 'x86_fp80', bits: 80, fractionBits: 0, hexPrefix: 'K' },
  { name: 'fp128', bits: 128, fractionBits: 0, hexPrefix: 'L' },
  { name: 'ppc_fp128', bits: 128, fractionBits: 0, hexPrefix: 'M' },
];

const view = new DataView(new ArrayBuffer(8));

export const fitsInNumber = (format: FloatFormat): boolean => format.fractionBits > 0;

const biasOf = (format: FloatFormat): number => 2 ** (format.bits - format.fractionBits - 2) - 1;

export const smallestNormal = (format: FloatFormat): number => 2 ** (1 - biasOf(format));

export function floatToNumber(format: FloatFormat, bits: bigint): number {
  if (format === DOUBLE) {
    view.setBigUint64(0, bits);
    return view.getFloat64(0);
  }
  const raw = Number(bits),
    unit = 2 ** format.fractionBits,
    bias = biasOf(format);
  const sign = raw >= 2 ** (format.bits - 1) ? -1 : 1;
  const exponent = Math.floor(raw / unit) % (2 * bias + 2),
    fraction = raw % unit;
  if (exponent === 2 * bias + 1) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction : unit + fraction) * 2 ** (Math.max(exponent, 1) - bias - format.fractionBits);
}

/** Rounds to nearest, ties to even. `value` must not be NaN, whose payload JavaScript does not keep. */
export function numberToFloat(format: FloatFormat, value: number): bigint {
  view.setFloat64(0, value);
  if (format === DOUBLE) return view.getBigUint64(0);
  const sign = view.getUint8(0) >> 7,
    bias = biasOf(format),
    unit = 2 ** format.fractionBits;
  const exponent = Math.min(Math.max(((view.getUint16(0) >> 4) & 0x7ff) - 1023, 1 - bias), bias + 1);
  const scaled = Math.abs(value) / 2 ** (exponent - format.fractionBits),
    floor = Math.floor(scaled);
  const significand = scaled - floor > 0.5 || (scaled - floor === 0.5 && floor % 2 === 1) ? floor + 1 : floor;
  // A significand that rounds up to the next power of two carries into the exponent by itself.
  const magnitude = Math.min((exponent + bias - 1) * unit + significand, (2 * bias + 1) * unit);
  return BigInt(sign * 2 ** (format.bits - 1) + magnitude);
}

const bitLengthOf = (value: bigint): number => value.toString(2).length;

/** The bits nearest to a fraction that is not negative, ties to even. Going through a `double` would round twice. */
export function roundToFloat(format: FloatFormat, numerator: bigint, denominator: bigint): bigint {
  if (numerator === 0n) return 0n;
  const scaled = (exponent: number): [bigint, bigint] =>
    exponent < 0 ? [numerator << BigInt(-exponent), denominator] : [numerator, denominator << BigInt(exponent)];
  const estimate = bitLengthOf(numerator) - bitLengthOf(denominator),
    [leading, unit] = scaled(estimate);
  const exponent = Math.max(leading < unit ? estimate - 1 : estimate, 1 - biasOf(format));
  const [top, bottom] = scaled(exponent - format.fractionBits),
    floor = top / bottom,
    twiceRest = 2n * (top % bottom);
  const significand = twiceRest > bottom || (twiceRest === bottom && floor % 2n === 1n) ? floor + 1n : floor;
  const bits = (BigInt(exponent + biasOf(format) - 1) << BigInt(format.fractionBits)) + significand,
    infinity = numberToFloat(format, Infinity);
  return bits < infinity ? bits : infinity;
}

/** The same value in another format, NaN payload included; undefined where that would lose anything. */
export function convertExactly(from: FloatFormat, bits: bigint, to: FloatFormat): bigint | undefined {
  const value = floatToNumber(from, bits);
  if (!Number.isNaN(value)) {
    const converted = numberToFloat(to, value);
    return floatToNumber(to, converted) === value ? converted : undefined;
  }
  const payload = BigInt.asUintN(from.fractionBits, bits),
    shift = BigInt(to.fractionBits - from.fractionBits);
  if ((payload << shift) >> shift !== payload) return undefined;
  return numberToFloat(to, bits >> BigInt(from.bits - 1) ? -Infinity : Infinity) | (payload << shift);
}

export const signBitOf = (format: FloatFormat): bigint => 1n << BigInt(format.bits - 1);

/** Set in a quiet NaN, and clear in a signalling one. */
export const quietBitOf = (format: FloatFormat): bigint => 1n << BigInt(format.fractionBits - 1);

/** The quiet NaN without sign or payload, which every operation that gives a NaN is allowed to give. */
export const preferredNaN = (format: FloatFormat): bigint => numberToFloat(format, Infinity) | quietBitOf(format);

/** One of the ten single `FLOAT_CLASSES`. */
export function classOfFloat(format: FloatFormat, bits: bigint): number {
  const magnitude = Math.abs(floatToNumber(format, bits));
  if (Number.isNaN(magnitude)) return bits & quietBitOf(format) ? FLOAT_CLASSES.qnan : FLOAT_CLASSES.snan;
  const rank = magnitude === 0 ? 0 : magnitude < smallestNormal(format) ? 1 : magnitude < Infinity ? 2 : 3;
  return bits & signBitOf(format) ? FLOAT_CLASSES.nzero >> rank : FLOAT_CLASSES.pzero << rank;
}
