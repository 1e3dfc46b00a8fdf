/** Floating-point literals, in the spellings of every version. */
import * as constants from '../ir/constants';
import {
  DOUBLE,
  type FloatFormat,
  convertExactly,
  fitsInNumber,
  floatToNumber,
  numberToFloat,
  quietBitOf,
  roundToFloat,
  signBitOf,
} from '../ir/floats';
import { appended } from '../ir/lists';
import { Feature } from '../ir/module';
import type { Type } from '../ir/types';
import type { Constant } from '../ir/values';
import { FLOAT_LITERALS_VERSION } from '../ir/versions';
import { type Parser, quote, quoteType } from './parser';
import { printValue } from './printer';
import { mistypedNumber } from './slips';

const LEGACY_BITS = /^0x([KLMHR]?)([\dA-Fa-f]+)$/;
const DECIMAL = /^[-+]?(\d+)\.(\d*)(?:[eE]([-+]?\d+))?$/;
const HEXADECIMAL = /^[-+]?0x([\dA-Fa-f]+)\.([\dA-Fa-f]*)[pP]([-+]?\d+)$/;
const SPECIAL = /^[-+](?:inf|qnan|(s?)nan\((0x[\dA-Fa-f]+)\))$/;
/** How LLVM prints a decimal. Before version 23 it printed only exact ones this way. */
const PRINTED_DECIMAL = /^-?\d\.\d{6}e[-+]\d\d$/;

export const FLOAT_BITS = /^f0x[\dA-Fa-f]+$/;

/** Reads a `Float` token, or the word `f0x…`. */
export function parseFloat(p: Parser, type: Type): Constant {
  const { start, tokenText: text } = p,
    { format } = type;
  if (format === undefined) return mistypedNumber(p, type);
  const legacy = LEGACY_BITS.exec(text),
    isDecimal = legacy === null && DECIMAL.test(text);
  if (legacy === null && !isDecimal) {
    if (![FLOAT_BITS, HEXADECIMAL, SPECIAL].some(form => form.test(text))) p.expected('a floating-point number');
    p.unit.features |= Feature.FloatLiterals;
    p.needsVersion(FLOAT_LITERALS_VERSION, start, p.end);
  }
  p.next();
  const bits =
    legacy !== null
      ? legacyBits(p, format, legacy, start)
      : isDecimal
        ? decimalBits(p, type, text, start)
        : newBits(p, format, text, start);
  return bits === undefined ? constants.opaque(type) : constants.float(type, bits);
}

/** Each of these three gives undefined for a valid number whose bits irlens does not work out. */
function legacyBits(p: Parser, format: FloatFormat, [text, prefix, digits]: RegExpExecArray, start: number): bigint | undefined {
  if (prefix === '') {
    if (!fitsInNumber(format)) p.fail('verify/constant-type', bitsNeeded(format), start);
    const double = BigInt(`0x${digits}`),
      bits = double >> 64n ? undefined : convertExactly(DOUBLE, double, format);
    return bits ?? p.fail('verify/inexact-float', `${quote(format.name)} cannot hold ${quote(text)} exactly`, start);
  }
  if (prefix !== format.hexPrefix) {
    p.fail('verify/constant-type', `expected a value of type ${quote(format.name)}, found a number of another floating-point type`, start);
  }
  // LLVM reads the wide formats in two halves, and gives a short literal no obvious meaning.
  if (!fitsInNumber(format) && digits.length !== format.bits / 4) return undefined;
  const ordered = format.bits === 128 ? digits.slice(16) + digits.slice(0, 16) : digits;
  return BigInt.asUintN(format.bits, BigInt(`0x${ordered}`));
}

const bitsNeeded = ({ name, hexPrefix }: FloatFormat): string =>
  `${quote(name)} constants are written as \`0x${hexPrefix}\` and their bits`;

function decimalBits(p: Parser, type: Type, text: string, start: number): bigint | undefined {
  const format = type.format!,
    end = p.previousEnd;
  const exact = fitsInNumber(format) ? convertExactly(DOUBLE, numberToFloat(DOUBLE, Number(text)), format) : undefined;
  if (exact !== undefined) return exact;
  const [, whole, fraction, exponent = '0'] = DECIMAL.exec(text)!;
  const bits = fitsInNumber(format)
    ? rounded(p, format, text, BigInt(whole + fraction), 10n, Number(exponent) - fraction.length, start)
    : undefined;
  const older = { start, end, validFrom: FLOAT_LITERALS_VERSION, isEvidence: PRINTED_DECIMAL.test(text) };
  if (older.isEvidence) p.unit.features |= Feature.RoundedDecimals;
  if (bits === undefined) {
    p.unit.olderProblems = appended(p.unit.olderProblems, { ...older, code: 'verify/constant-type', message: bitsNeeded(format) });
  } else {
    const nearest = printValue(constants.float(type, bits));
    p.unit.olderProblems = appended(p.unit.olderProblems, {
      ...older,
      code: 'verify/inexact-float',
      message: `${quoteType(type)} cannot hold ${quote(text)} exactly, and LLVM rounds a constant only from version 23; the nearest is written ${quote(nearest)}`,
      correction: { title: `Write the nearest ${quoteType(type)}, ${quote(nearest)}`, start, end, text: nearest },
    });
  }
  return bits;
}

function newBits(p: Parser, format: FloatFormat, text: string, start: number): bigint | undefined {
  if (text.startsWith('f')) {
    const digits = format.bits / 4;
    if (text.length - 'f0x'.length !== digits)
      p.fail('verify/constant-type', `the bits of a ${quote(format.name)} take ${digits} digits`, start);
    return BigInt(text.slice(1));
  }
  if (!fitsInNumber(format)) return undefined;
  const special = SPECIAL.exec(text);
  if (special === null) {
    const [, whole, fraction, exponent] = HEXADECIMAL.exec(text)!;
    return rounded(p, format, text, BigInt(`0x${whole}${fraction}`), 2n, Number(exponent) - 4 * fraction.length, start);
  }
  const infinity = numberToFloat(format, text.startsWith('-') ? -Infinity : Infinity),
    quietBit = quietBitOf(format);
  if (text.endsWith('inf')) return infinity;
  const isSignalling = special[1] === 's',
    payload = BigInt(special[2] ?? 0);
  if (payload >= quietBit || (isSignalling && payload === 0n)) return undefined;
  return infinity | payload | (isSignalling ? 0n : quietBit);
}

/** The bits nearest to `digits * base ** exponent`, with the sign of `text`. */
function rounded(p: Parser, format: FloatFormat, text: string, digits: bigint, base: bigint, exponent: number, start: number): bigint {
  // Past this, the number is out of every format's range whatever its digits, and the power would only be costly.
  const power = base ** BigInt(Math.min(Math.abs(exponent), 4 * text.length + 1100));
  const bits = exponent < 0 ? roundToFloat(format, digits, power) : roundToFloat(format, digits * power, 1n);
  const value = floatToNumber(format, bits);
  if (value === Infinity || (value === 0 && digits !== 0n)) {
    p.fail('verify/inexact-float', `${quote(text)} is too ${value === 0 ? 'small' : 'large'} for ${quote(format.name)}`, start);
  }
  return text.startsWith('-') ? bits | signBitOf(format) : bits;
}
