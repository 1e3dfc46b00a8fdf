// The floating-point half of semantics.ts, for `half`, `float` and `double`. Values are bits here too.
import { FLOAT_CLASSES } from '../../server/src/ir/attributes';
import { Flag } from '../../server/src/ir/opcodes';
import { POISON, choices } from './semantics';

const FRACTION_BITS = { 16: 10, 32: 23, 64: 52 };

const fractionOf = type => BigInt(FRACTION_BITS[type.bits]);
const signOf = type => 1n << BigInt(type.bits - 1);
const infinityOf = type => signOf(type) - (1n << fractionOf(type));
const leastExponentOf = type => 2 - 2 ** (type.bits - FRACTION_BITS[type.bits] - 2);

const toEven = x => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));

export function decode(type, bits) {
  const magnitude = bits % signOf(type),
    unit = 1n << fractionOf(type),
    exponent = Number(magnitude / unit),
    sign = bits === magnitude ? 1 : -1;
  if (magnitude >= infinityOf(type)) return magnitude === infinityOf(type) ? sign * Infinity : NaN;
  return (
    sign * (Number(magnitude % unit) / Number(unit) + Math.min(exponent, 1)) * 2 ** (Math.max(exponent, 1) - 1 + leastExponentOf(type))
  );
}

/** Rounds to nearest. */
export function encode(type, value) {
  if (Number.isNaN(value)) return nansOf(type)[0];
  const sign = value < 0 || Object.is(value, -0) ? signOf(type) : 0n,
    magnitude = Math.abs(value),
    least = leastExponentOf(type);
  if (magnitude === Infinity) return sign + infinityOf(type);
  let exponent = Math.min(Math.max(Math.floor(Math.log2(magnitude)), least), 1023);
  if (exponent > least && 2 ** exponent > magnitude) exponent--;
  const bits = (BigInt(exponent - least) << fractionOf(type)) + BigInt(toEven((magnitude / 2 ** exponent) * 2 ** FRACTION_BITS[type.bits]));
  return sign + (bits < infinityOf(type) ? bits : infinityOf(type));
}

/** These stand for all NaNs: quiet and signalling, of either sign. */
export const nansOf = type =>
  [infinityOf(type) + (1n << (fractionOf(type) - 1n)), infinityOf(type) + 1n].flatMap(nan => [nan, nan + signOf(type)]);

export function specialFloats(type) {
  const one = encode(type, 1),
    magnitudes = [0n, 1n, 1n << fractionOf(type), one, one + 1n, infinityOf(type) - 1n, infinityOf(type)];
  return [
    ...[...magnitudes, ...[0.5, 2, 3].map(value => encode(type, value))].flatMap(bits => [bits, bits + signOf(type)]),
    ...nansOf(type),
  ];
}

/** One of `FLOAT_CLASSES`. */
export function classOf(type, bits) {
  const magnitude = bits % signOf(type),
    infinity = infinityOf(type);
  if (magnitude > infinity) return magnitude >= nansOf(type)[0] ? FLOAT_CLASSES.qnan : FLOAT_CLASSES.snan;
  const size = magnitude === infinity ? 'inf' : magnitude === 0n ? 'zero' : magnitude < 1n << fractionOf(type) ? 'sub' : 'norm';
  return FLOAT_CLASSES[(bits === magnitude ? 'p' : 'n') + size];
}

/** What arithmetic and comparisons read. Where the type `flushes`, a subnormal is the zero of its sign. */
export const asRead = (type, bits) => (type.flushes && classOf(type, bits) & FLOAT_CLASSES.sub ? bits & signOf(type) : bits);

const ignoringNaN = choose => (x, y) => (Number.isNaN(x) ? y : Number.isNaN(y) ? x : choose(x, y));

// prettier-ignore
/** A `double` holds the exact result of these closely enough that rounding it again gives the right `half` or `float`. */
const ARITHMETIC = {
  fadd: (x, y) => x + y, fsub: (x, y) => x - y, fmul: (x, y) => x * y, fdiv: (x, y) => x / y, frem: (x, y) => x % y,
  fpext: x => x, fptrunc: x => x,
  'llvm.sqrt': Math.sqrt, 'llvm.floor': Math.floor, 'llvm.ceil': Math.ceil, 'llvm.trunc': Math.trunc,
  'llvm.round': x => Math.sign(x) * Math.round(Math.abs(x)), 'llvm.roundeven': toEven, 'llvm.rint': toEven, 'llvm.nearbyint': toEven,
  'llvm.minimum': (x, y) => Math.min(x, y), 'llvm.maximum': (x, y) => Math.max(x, y),
  'llvm.minimumnum': ignoringNaN(Math.min), 'llvm.maximumnum': ignoringNaN(Math.max),
  'llvm.minnum': ignoringNaN(Math.min), 'llvm.maxnum': ignoringNaN(Math.max),
  // These are as exact as the cases need: one of a multiply-add's two roundings is trivial in each, and the rest are only paired up.
  'llvm.fma': (x, y, z) => x * y + z, 'llvm.fmuladd': (x, y, z) => x * y + z, 'llvm.pow': (x, y) => (x === 1 ? 1 : x ** y), 'llvm.cos': Math.cos,
  'llvm.exp': Math.exp, 'llvm.exp2': x => 2 ** x, 'llvm.exp10': x => 10 ** x, 'llvm.log': Math.log, 'llvm.log2': Math.log2, 'llvm.log10': Math.log10,
};

function withoutFlags({ name, flags, predicate, from, to }) {
  const sign = signOf(from),
    read = bits => decode(from, asRead(from, bits)),
    rounded = value => (Number.isNaN(value) ? nansOf(to) : encode(to, value));
  switch (name) {
    case 'select':
      return a => a;
    case 'fneg':
      return a => a ^ sign;
    case 'llvm.fabs':
      return a => a % sign;
    case 'llvm.copysign':
      return (a, b) => (a % sign) + (b & sign);
    case 'llvm.is.fpclass':
      return (a, classes) => (classOf(from, a) & Number(classes) ? 1n : 0n);
    case 'uitofp':
      return a => (flags & Flag.NNeg && a >= sign ? POISON : rounded(Number(a)));
    case 'sitofp':
      return a => rounded(Number(BigInt.asIntN(from.bits, a)));
    case 'fptoui':
    case 'fptosi':
      return a => {
        const value = Math.trunc(read(a)),
          wrap = name === 'fptosi' ? BigInt.asIntN : BigInt.asUintN;
        return Number.isFinite(value) && wrap(to.bits, BigInt(value)) === BigInt(value) ? BigInt.asUintN(to.bits, BigInt(value)) : POISON;
      };
    case 'fcmp':
      return (a, b) => {
        const x = read(a),
          y = read(b);
        return predicate & (x === y ? 1 : x > y ? 2 : x < y ? 4 : 8) ? 1n : 0n;
      };
  }
  const apply = ARITHMETIC[name];
  if (apply === undefined) throw new Error(`the checker has no semantics for ${name}`);
  return (a, b = 0n, c = 0n) => rounded(apply(read(a), read(b), read(c)));
}

/** `nnan` and `ninf` make poison of such an operand or result. `nsz` lets any zero among those have either sign. */
export function floatOperation(operation) {
  const { flags, from, to } = operation,
    apply = withoutFlags(operation);
  if ((flags & (Flag.NNaN | Flag.NInf | Flag.Nsz)) === 0) return apply;
  const banned = (flags & Flag.NNaN ? FLOAT_CLASSES.nan : 0) | (flags & Flag.NInf ? FLOAT_CLASSES.inf : 0);
  const relaxed = (type, bits) => {
    if (!type.isFloat || typeof bits !== 'bigint') return [bits];
    const kind = classOf(type, bits);
    return kind & banned ? [POISON] : flags & Flag.Nsz && kind & FLOAT_CLASSES.zero ? [0n, signOf(type)] : [bits];
  };
  return (a, b, c) => {
    const results = relaxed(from, a).flatMap(x =>
      relaxed(from, b).flatMap(y =>
        relaxed(from, c).flatMap(z =>
          [x, y, z].includes(POISON) ? POISON : choices(apply(x, y, z)).flatMap(result => relaxed(to, result)),
        ),
      ),
    );
    return results.length === 1 ? results[0] : [...new Set(results)];
  };
}
