/** Intrinsics of particular processors, where their manuals fix the result to the bit. */
import { boolean, buildAggregate, elementOf, float, integer, isZero } from '../../ir/constants';
import { fitsInNumber, numberToFloat, smallestNormal } from '../../ir/floats';
import { Op } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import type { Constant } from '../../ir/values';
import { lanesOf } from './evaluate';
import { numberIn, roundToWhole, saturated, toInteger } from './floats';

type Evaluator = (name: RegExpExecArray, type: Type, inputs: readonly Constant[]) => Constant | undefined;

const isSubnormal = (value: number, { format }: Type): boolean => value !== 0 && Math.abs(value) < smallestNormal(format!);

/** Undefined unless every input is a float. With `flushes`, a subnormal counts as the zero of its sign. */
function numbersIn(inputs: readonly Constant[], flushes = false): number[] | undefined {
  const numbers = inputs.map(numberIn);
  if (!numbers.every(value => value !== undefined)) return undefined;
  return numbers.map((value, i) => (flushes && isSubnormal(value, inputs[i].type) ? Math.trunc(value) : value));
}

const floatOf = (type: Type, value: number | undefined): Constant | undefined =>
  value === undefined || Number.isNaN(value) || type.format === undefined || !fitsInNumber(type.format)
    ? undefined
    : float(type, numberToFloat(type.format, value));

const ROUNDINGS: Readonly<Record<string, (value: number) => number>> = {
  rm: Math.floor,
  rp: Math.ceil,
  rz: Math.trunc,
  rn: value => roundToWhole(value, true),
};

const ptxConversion: Evaluator = ([, unsigned, rounding, flushes], type, inputs) => {
  const [value] = numbersIn(inputs, flushes !== undefined) ?? [NaN];
  return Number.isNaN(value) ? undefined : saturated(type, ROUNDINGS[rounding](value), unsigned === '');
};

const ptxExtreme: Evaluator = ([, kind, flushes, keepsNaN, xorsSigns], type, inputs) => {
  const numbers = numbersIn(inputs, flushes !== undefined)?.filter(value => keepsNaN !== undefined || !Number.isNaN(value));
  if (numbers === undefined || numbers.length === 0) return undefined;
  const choose = kind === 'min' ? Math.min : Math.max,
    isNegative = (inputs[0].bits ^ inputs[1].bits) >> BigInt(type.bits - 1) === 1n;
  return floatOf(type, xorsSigns === undefined ? choose(...numbers) : choose(...numbers.map(Math.abs)) * (isNegative ? -1 : 1));
};

/** Out of range, these trap or give a marker, and the call stays. */
const wasmConversion: Evaluator = ([, sign], type, [input]) => toInteger(type, numberIn(input) ?? NaN, sign === 'signed');

const wasmTest: Evaluator = ([, kind], type, [input]) => {
  const lanes = lanesOf(input);
  return lanes?.every(({ op }) => op === Op.Integer)
    ? boolean(type, kind === 'all' ? !lanes.some(isZero) : !lanes.every(isZero))
    : undefined;
};

/** One that rounds does so in a mode that is set elsewhere, so only whole numbers are known. */
const x86Conversion: Evaluator = ([, truncates, unsigned], type, [vector]) => {
  const lowest = elementOf(vector, 0),
    value = (lowest && numberIn(lowest)) ?? NaN;
  return truncates !== '' || Number.isInteger(value) ? toInteger(type, value, unsigned === '') : undefined;
};

/** Until LLVM 14 the two lanes of `vctp64` were spread over four. */
const armTailPredicate: Evaluator = ([, laneBits], type, [count]) =>
  count.op === Op.Integer && type.kind === TypeKind.Vector && type.count * Number(laneBits) === 128
    ? buildAggregate(type, lane => boolean(type.element, count.bits > lane))
    : undefined;

/** The face of a cube map that a direction points at, and the coordinates on it. */
function cubeCoordinate(part: string, [x, y, z]: readonly number[]): number {
  const [a, b, c] = [x, y, z].map(Math.abs),
    axis = c >= a && c >= b ? 2 : b >= a ? 1 : 0,
    major = [x, y, z][axis],
    isBack = major < 0;
  if (part === 'id') return 2 * axis + Number(isBack);
  if (part === 'ma') return 2 * major;
  if (part === 'sc') return [isBack ? z : -z, x, isBack ? -x : x][axis];
  return axis === 1 && !isBack ? z : axis === 1 ? -z : -y;
}

function amdArithmetic(name: string, type: Type, numbers: readonly number[]): number | undefined {
  const [a, b] = numbers;
  if (name === 'fmul.legacy') return a === 0 || b === 0 ? 0 : a * b;
  if (!numbers.every(Number.isFinite)) return undefined;
  if (name.startsWith('cube')) return cubeCoordinate(name.slice('cube'.length), numbers);
  if (name === 'fract') return Math.min(a - Math.floor(a), 1 - 2 ** (-1 - type.format!.fractionBits));
  // LLVM folds this to +0, but a sine keeps the sign of zero, and which the hardware does is not settled.
  if (name === 'sin' && Object.is(a, -0)) return undefined;
  // The argument of these two is in turns, and only quarter turns are exact.
  const quarters = 4 * a + (name === 'cos' ? 1 : 0);
  return Math.abs(a) <= 256 && Number.isInteger(4 * a) ? [0, 1, 0, -1][quarters & 3] : undefined;
}

const amdFloat: Evaluator = ([, name], type, inputs) => {
  const numbers = numbersIn(inputs),
    value = numbers && amdArithmetic(name, type, numbers);
  // Whether subnormals are kept is a mode of the kernel.
  return value === undefined || [value, ...numbers!].some(number => isSubnormal(number, type)) ? undefined : floatOf(type, value);
};

const amdPermutation: Evaluator = (_, type, inputs) => {
  if (!inputs.every(({ op }) => op === Op.Integer)) return undefined;
  const [high, low, selectors] = inputs.map(({ bits }) => bits),
    bytes = (high << 32n) | low;
  const byteFor = (selector: bigint): bigint => {
    if (selector >= 12n) return selector === 12n ? 0n : 0xffn;
    return selector < 8n ? (bytes >> (8n * selector)) & 0xffn : ((bytes >> (16n * (selector - 8n) + 15n)) & 1n) * 0xffn;
  };
  return integer(
    type,
    [0n, 8n, 16n, 24n].reduce((word, shift) => word | (byteFor((selectors >> shift) & 0xffn) << shift), 0n),
  );
};

/** A name, how many inputs it takes at least, whether it gives a float, and its meaning. */
const INTRINSICS: readonly (readonly [RegExp, number, boolean, Evaluator])[] = [
  [/^nvvm\.[fd]2(u?)(?:i|ll)\.(r[mnpz])(\.ftz)?$/, 1, false, ptxConversion],
  [/^nvvm\.f(min|max)(\.ftz)?(\.nan)?(\.xorsign\.abs)?\.[fd]$/, 2, true, ptxExtreme],
  [/^wasm\.trunc\.(signed|unsigned)\./, 1, false, wasmConversion],
  [/^wasm\.(all|any)true/, 1, false, wasmTest],
  [/^x86\.(?:sse2?|avx512)\.v?cvt(t?)s[sd]2(u?)si(?:32|64)?$/, 1, false, x86Conversion],
  [/^arm\.mve\.vctp(\d+)$/, 1, false, armTailPredicate],
  [/^amdgcn\.(cube(?:id|ma|sc|tc))$/, 3, true, amdFloat],
  [/^amdgcn\.(fmul\.legacy)$/, 2, true, amdFloat],
  [/^amdgcn\.(fract|sin|cos)\.f\d+$/, 1, true, amdFloat],
  [/^amdgcn\.perm$/, 3, false, amdPermutation],
];

/** What a call gives, if that is known and it then has no other effect. A file may give these any signature. */
export function evaluateTargetIntrinsic(symbol: string, type: Type, inputs: readonly Constant[]): Constant | undefined {
  for (const [pattern, count, givesFloat, evaluator] of INTRINSICS) {
    const name = pattern.exec(symbol.slice('llvm.'.length));
    if (name === null) continue;
    const fits = givesFloat
      ? type.kind === TypeKind.Float && inputs.every(input => input.type === type)
      : type.scalar.kind === TypeKind.Integer && type.scalar.bits <= 64;
    return fits && inputs.length >= count ? evaluator(name, type, inputs) : undefined;
  }
  return undefined;
}
