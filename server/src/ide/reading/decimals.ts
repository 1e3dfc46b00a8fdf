/** Floating-point bits in decimal. */
import { DOUBLE, type FloatFormat, fitsInNumber, floatToNumber, numberToFloat } from '../../ir/floats';

const SHOWN_DIGITS = 20;
const WIDE_BIAS = 16383;

const spelled = (value: number): string => (Object.is(value, -0) ? '-0' : String(value).replace('Infinity', 'infinity'));

/** The fewest digits that read back as the same bits. */
function shortest(format: FloatFormat, bits: bigint): string {
  const value = floatToNumber(format, bits);
  if (!Number.isFinite(value) || value === 0) return spelled(value);
  let digits = 1;
  while (numberToFloat(format, Number(value.toPrecision(digits))) !== bits) digits++;
  const short = Number(value.toPrecision(digits));
  return short === value ? spelled(value) : `${short} (more exactly, ${value})`;
}

/** `x86_fp80` and `fp128`: a sign, 15 bits of exponent, and a significand whose leading bit only the first stores. */
function wide({ bits: width }: FloatFormat, bits: bigint): string {
  const storedBits = width - 16,
    fractionBits = width === 80 ? 63 : storedBits,
    sign = bits >> BigInt(width - 1) ? '-' : '';
  const exponent = Number(BigInt.asUintN(15, bits >> BigInt(storedBits))),
    stored = BigInt.asUintN(storedBits, bits);
  if (exponent === 2 * WIDE_BIAS + 1) return BigInt.asUintN(fractionBits, stored) === 0n ? `${sign}infinity` : 'NaN';
  const significand = width === 80 || exponent === 0 ? stored : stored | (1n << BigInt(fractionBits));
  if (significand === 0n) return `${sign}0`;
  const power = Math.max(exponent, 1) - WIDE_BIAS - fractionBits;
  // Dividing by a power of 2 is multiplying by that power of 5 and moving the point.
  const digits = String(power >= 0 ? significand << BigInt(power) : significand * 5n ** BigInt(-power));
  const scale = digits.length - 1 + Math.min(power, 0),
    significant = digits.slice(0, [...digits].findLastIndex(digit => digit !== '0') + 1);
  const fraction = significant.slice(1, SHOWN_DIGITS) + (significant.length > SHOWN_DIGITS ? '…' : '');
  return `${sign}${digits[0]}${fraction && `.${fraction}`}${scale === 0 ? '' : `e${scale}`}`;
}

export function decimalOf(format: FloatFormat, bits: bigint): string {
  if (fitsInNumber(format)) return shortest(format, bits);
  if (format.name !== 'ppc_fp128') return wide(format, bits);
  const [high, low] = [BigInt.asUintN(64, bits), bits >> 64n].map(half => floatToNumber(DOUBLE, half));
  return low === 0 ? spelled(high) : `${spelled(high)} + ${spelled(low)}`;
}
