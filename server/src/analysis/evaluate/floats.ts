/**
 * Floating-point arithmetic, for the formats that a JavaScript number holds. It declines wherever the answer may depend
 * on the target: the payload of a NaN that arithmetic gives, and subnormals, unless the function is known to keep them.
 */
import { type Attribute, FLOAT_CLASSES, findAttribute, hasAttribute } from '../../ir/attributes';
import { aggregate, boolean, float, integer, isZero, poison, signedValue } from '../../ir/constants';
import { classOfFloat, fitsInNumber, floatToNumber, numberToFloat, signBitOf, smallestNormal } from '../../ir/floats';
import type { IntrinsicName } from '../../ir/intrinsics';
import type { FunctionBody } from '../../ir/module';
import { Flag, Op } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import type { Constant } from '../../ir/values';
import { clamp, outcomeOf } from './integers';

const isIeee = (mode: Attribute | undefined): boolean => mode === undefined || /^(?:ieee,?)*$/.test(mode.text ?? '');

/** Whether arithmetic in this function neither reads a subnormal as zero nor flushes one. */
export const keepsSubnormals = ({ definition: { attributes } }: FunctionBody): boolean =>
  isIeee(findAttribute(attributes, '"denormal-fp-math"')) && isIeee(findAttribute(attributes, '"denormal-fp-math-f32"'));

/** The zero that `canonicalize` makes of a subnormal, where the function says how it flushes them. */
function flushed(constant: Constant, { definition: { attributes } }: FunctionBody): Constant | undefined {
  const own = constant.type.name === 'float' ? findAttribute(attributes, '"denormal-fp-math-f32"') : undefined;
  const [output, input = output] = (own ?? findAttribute(attributes, '"denormal-fp-math"'))?.text!.split(',') ?? ['ieee'];
  const mode = input === 'ieee' ? output : input;
  if (mode === 'ieee') return constant;
  return mode === 'positive-zero' || mode === 'preserve-sign'
    ? withSign(float(constant.type, 0n), mode === 'preserve-sign' ? constant.bits : 0n)
    : undefined;
}

/** Whether the function may change the rounding mode, or look at the exception flags. */
export const isStrict = (body: FunctionBody): boolean => hasAttribute(body.definition.attributes, 'strictfp');

export const numberIn = ({ op, type, bits }: Constant): number | undefined =>
  op === Op.Float && fitsInNumber(type.format!) ? floatToNumber(type.format!, bits) : undefined;

/** Whether `nnan` or `ninf` forbids this operand or result. */
export const breaksFlags = (flags: number, value: number | undefined): boolean =>
  Number.isNaN(value) ? (flags & Flag.NNaN) !== 0 : (flags & Flag.NInf) !== 0 && (value === Infinity || value === -Infinity);

/** A finite number as `significand * 2 ** exponent`. */
function exactParts(value: number): [significand: bigint, exponent: number] {
  let exponent = 0;
  for (; !Number.isInteger(value); exponent--) value *= 2;
  return [BigInt(value), exponent];
}

/** A number that rounds to `type` as the exact value would; undefined near the ends of a double's range. */
function approximate(type: Type, significand: bigint, exponent: number): number | undefined {
  const magnitude = significand < 0n ? -significand : significand,
    length = magnitude.toString(2).length;
  if (exponent + length < -900 || exponent + length > 1000) return undefined;
  // What is cut off survives as a sticky lowest bit, so that only the last rounding counts.
  const excess = Math.max(0, length - (type.bits === 64 ? 60 : 50)),
    kept = magnitude >> BigInt(excess);
  const sticky = kept << BigInt(excess) === magnitude ? kept : kept | 1n;
  return (significand < 0n ? -1 : 1) * Number(sticky) * 2 ** (exponent + excess);
}

function fusedMultiplyAdd(type: Type, a: number, b: number, c: number): number | undefined {
  if (a === 0 || b === 0 || !Number.isFinite(a) || !Number.isFinite(b)) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const [x, xExponent] = exactParts(a),
    [y, yExponent] = exactParts(b),
    [z, zExponent] = exactParts(c);
  const exponent = Math.min(xExponent + yExponent, zExponent);
  const sum = ((x * y) << BigInt(xExponent + yExponent - exponent)) + (z << BigInt(zExponent - exponent));
  return sum === 0n ? 0 : approximate(type, sum, exponent);
}

export function roundToWhole(value: number, tiesToEven: boolean): number {
  const whole = Math.trunc(value),
    rest = Math.abs(value - whole);
  return rest > 0.5 || (rest === 0.5 && (!tiesToEven || whole % 2 !== 0)) ? whole + Math.sign(value) : whole;
}

/** Libraries round these functions differently, so only the values that the C standard fixes are known. */
function fixedValue(name: IntrinsicName, a: number, b: number): number | undefined {
  switch (name) {
    case 'sin':
    case 'tan':
    case 'asin':
    case 'atan':
    case 'sinh':
    case 'tanh':
      return a === 0 ? a : undefined;
    case 'cos':
    case 'cosh':
      return a === 0 ? 1 : undefined;
    case 'acos':
      return a === 1 ? 0 : undefined;
    case 'exp':
    case 'exp2':
    case 'exp10':
      return a === 0 || Math.abs(a) === Infinity ? Math.exp(a) : undefined;
    case 'log':
    case 'log2':
    case 'log10':
      return a === 0 || a === 1 || a === Infinity ? Math.log(a) : undefined;
    case 'pow':
    case 'powi':
      return Number.isNaN(a) || Number.isNaN(b) ? undefined : b === 0 || a === 1 ? 1 : b === 1 ? a : undefined;
    default:
      return undefined;
  }
}

/** One instruction's view of floats: its flags, and whether it may trust subnormals. */
export class FloatEvaluator {
  constructor(
    private readonly flags: number,
    private readonly body: FunctionBody | undefined,
  ) {}

  binary(op: Op, left: Constant, right: Constant): Constant | undefined {
    const a = this.read(left),
      b = this.read(right);
    if (a === undefined || b === undefined) return undefined;
    return this.write(left.type, op === Op.FAdd ? a + b : op === Op.FSub ? a - b : op === Op.FMul ? a * b : op === Op.FDiv ? a / b : a % b);
  }

  comparison(predicate: number, left: Constant, right: Constant): Constant | undefined {
    const a = this.read(left),
      b = this.read(right);
    return a === undefined || b === undefined ? undefined : boolean(left.type.table.boolean, (predicate & outcomeOf(a, b)) !== 0);
  }

  /** A conversion to or from a floating-point type. */
  cast(op: Op, operand: Constant, to: Type): Constant | undefined {
    if (op === Op.UIToFP || op === Op.SIToFP) {
      if (operand.op !== Op.Integer) return undefined;
      if (this.flags & Flag.NNeg && signedValue(operand) < 0n) return poison(to);
      return this.write(to, approximate(to, op === Op.SIToFP ? signedValue(operand) : operand.bits, 0));
    }
    const value = this.read(operand);
    if (value === undefined) return undefined;
    return op === Op.FPTrunc || op === Op.FPExt ? this.write(to, value) : (toInteger(to, value, op === Op.FPToSI) ?? poison(to));
  }

  intrinsic(name: IntrinsicName, type: Type, inputs: readonly Constant[]): Constant | undefined {
    const [first, second] = inputs;
    if (name === 'fabs') return withSign(first, 0n);
    if (name === 'copysign') return second.op === Op.Float ? withSign(first, second.bits) : undefined;
    if (name === 'canonicalize' && (isZero(first) || withSign(first, 0n)?.bits === 0n)) return first;
    if (name === 'canonicalize' && this.body !== undefined && !this.isTrusted(type, numberIn(first) ?? 0)) return flushed(first, this.body);
    if (name === 'is.fpclass') {
      const isKnown = first.op === Op.Float && fitsInNumber(first.type.format!) && second.op === Op.Integer;
      return isKnown ? boolean(type, (classOfFloat(first.type.format!, first.bits) & Number(second.bits)) !== 0) : undefined;
    }
    const numbers = inputs.map(input => (input.op === Op.Integer ? Number(signedValue(input)) : this.read(input)));
    if (!numbers.every(number => number !== undefined)) return undefined;
    const [a, b, c] = numbers;
    switch (name) {
      case 'fptosi.sat':
      case 'fptoui.sat':
        return saturated(type, a, name === 'fptosi.sat');
      case 'lround':
      case 'llround':
      case 'lrint':
      case 'llrint':
        return toInteger(type, roundToWhole(a, name.endsWith('rint')), true);
      case 'frexp':
        return this.splitExponent(type, a);
      case 'minnum':
      case 'maxnum':
      case 'minimumnum':
      case 'maximumnum': {
        const isSignalling = inputs.some(input => classOfFloat(input.type.format!, input.bits) === FLOAT_CLASSES.snan);
        // Which of two zeros `minnum` picks, and what it makes of a signalling NaN, has changed between versions.
        if (!name.includes('imum') && (isSignalling || (a === b && !Object.is(a, b)))) return undefined;
        return this.write(type, Number.isNaN(a) ? b : Number.isNaN(b) ? a : name.startsWith('min') ? Math.min(a, b) : Math.max(a, b));
      }
      case 'fmuladd': {
        const fused = this.write(type, fusedMultiplyAdd(type, a, b, c)),
          product = this.binary(Op.FMul, first, second);
        return product && fused === this.binary(Op.FAdd, product, inputs[2]) ? fused : undefined;
      }
      default:
        return this.write(type, valueOfIntrinsic(name, type, a, b, c));
    }
  }

  private splitExponent(type: Type, value: number): Constant | undefined {
    if (!Number.isFinite(value)) return undefined;
    const [significand, low] = exactParts(Math.abs(value)),
      exponent = value === 0 ? 0 : significand.toString(2).length + low;
    const fraction = Math.abs(exponent) < 1000 ? this.write(type.members[0], value / 2 ** exponent) : undefined;
    return fraction && aggregate(type, [fraction, integer(type.members[1], exponent)]);
  }

  private isTrusted(type: Type, value: number): boolean {
    return value === 0 || !(Math.abs(value) < smallestNormal(type.format!)) || (this.body !== undefined && keepsSubnormals(this.body));
  }

  private read(constant: Constant): number | undefined {
    const value = numberIn(constant);
    return value !== undefined && this.isTrusted(constant.type, value) ? value : undefined;
  }

  /** A double has over twice the precision of the narrower formats, so rounding one operation to it first changes no result. */
  private write(type: Type, value: number | undefined): Constant | undefined {
    if (value === undefined || !fitsInNumber(type.format!) || !this.isTrusted(type, value)) return undefined;
    if (Number.isNaN(value)) return this.flags & Flag.NNaN ? poison(type) : undefined;
    const result = float(type, numberToFloat(type.format!, value));
    return breaksFlags(this.flags, numberIn(result)) ? poison(type) : result;
  }
}

/** A power of a whole number that no step has to round, so that the order of the multiplications makes no difference. */
function exactPower({ format }: Type, base: number, exponent: number): number | undefined {
  if (!Number.isInteger(base) || Math.abs(base) < 2 || exponent < 0 || exponent > format!.fractionBits) return undefined;
  const power = Number(BigInt(base) ** BigInt(exponent));
  return Math.abs(power) <= 2 ** format!.fractionBits ? power : undefined;
}

function valueOfIntrinsic(name: IntrinsicName, type: Type, a: number, b: number, c: number): number | undefined {
  switch (name) {
    case 'canonicalize':
    case 'arithmetic.fence':
      return a;
    case 'sqrt':
      return Math.sqrt(a);
    case 'floor':
      return Math.floor(a);
    case 'ceil':
      return Math.ceil(a);
    case 'trunc':
      return Math.trunc(a);
    case 'round':
      return roundToWhole(a, false);
    case 'roundeven':
    case 'rint':
    case 'nearbyint':
      return roundToWhole(a, true);
    case 'minimum':
      return Math.min(a, b);
    case 'maximum':
      return Math.max(a, b);
    case 'fma':
      return fusedMultiplyAdd(type, a, b, c);
    case 'powi':
      return exactPower(type, a, b) ?? fixedValue(name, a, b);
    case 'ldexp':
      return a === 0 || !Number.isFinite(a) ? a : Math.abs(b) < 1000 ? a * 2 ** b : undefined;
    default:
      return fixedValue(name, a, b);
  }
}

/** Signs are only bits, so they are exact for NaNs and subnormals too. A `ppc_fp128` has two. */
export function withSign({ op, type, bits }: Constant, signed: bigint): Constant | undefined {
  if (op !== Op.Float || type.name === 'ppc_fp128') return undefined;
  const sign = signBitOf(type.format!);
  return float(type, (bits & ~sign) | (signed & sign));
}

export function toInteger(type: Type, value: number, isSigned: boolean): Constant | undefined {
  if (!Number.isFinite(value)) return undefined;
  const whole = BigInt(Math.trunc(value));
  return (isSigned ? BigInt.asIntN : BigInt.asUintN)(type.bits, whole) === whole ? integer(type, whole) : undefined;
}

export function saturated(type: Type, value: number, isSigned: boolean): Constant {
  const size = 1n << BigInt(type.bits),
    low = isSigned ? -size / 2n : 0n,
    high = low + size - 1n;
  if (!Number.isFinite(value)) return integer(type, Number.isNaN(value) ? 0n : value < 0 ? low : high);
  return integer(type, clamp(BigInt(Math.trunc(value)), low, high));
}
