/** What a guard or a computed constant can mention. Integers are unsigned `bigint`s, and floats are numbers. */
import { invertedPredicate } from '../../../analysis/facts/conditions';
import { trailingZeros } from '../../../analysis/evaluate/integers';
import { countOnes, leadingZeros } from '../../../analysis/facts/known-bits';
import { Op, Outcome, isEquality, swappedPredicate } from '../../../ir/opcodes';

/** The place in a pattern at which a name is bound. */
export type Slot = number;

/** Each holds unless the value is poison. That one is false means only that it is not known. */
export interface Facts {
  nonZero(x: Slot): boolean;
  nonNegative(x: Slot): boolean;
  powerOfTwo(x: Slot): boolean;
  powerOfTwoOrZero(x: Slot): boolean;
  notUndef(x: Slot): boolean;
  notPoison(x: Slot): boolean;
  /** No bit is set in both. */
  disjoint(x: Slot, y: Slot): boolean;
  /** These bits are all zero. */
  clear(x: Slot, mask: bigint): boolean;
  /** At least so many leading bits are equal. */
  signBits(x: Slot, count: bigint): boolean;
  is(x: Slot, predicate: number, constant: bigint): boolean;
  holds(x: Slot, predicate: number, y: Slot): boolean;
  /** The same, but only where an undef that both are computed from is the same in both. It is known more often. */
  holdsInStep(x: Slot, predicate: number, y: Slot): boolean;
  /** The float is in none of these `FLOAT_CLASSES`. */
  never(x: Slot, classes: number): boolean;
}

/** One lane of one match. */
export interface Scope extends Facts {
  /** `W`: the width of the constant that is being computed or, in a guard, of the root's first operand. */
  readonly ownWidth: bigint;
  width(x: Slot): bigint;
  constant(x: Slot): bigint | number;
  predicate(x: Slot): number;
  /** Whether the type of the float `x` holds this number without rounding. */
  representable(x: Slot, value: number): boolean;
  /** Whether the function neither flushes subnormal results to zero nor reads subnormal operands as zero. */
  exactSubnormals(): boolean;
  oneUse(x: Slot): boolean;
  isConstant(x: Slot): boolean;
}

const isPowerOfTwo = (value: bigint): boolean => value > 0n && (value & (value - 1n)) === 0n;

export const FUNCTIONS = {
  isPowerOfTwo,
  /** Ones from bit 0 up, and at least one. */
  isMask: (value: bigint): boolean => value > 0n && isPowerOfTwo(value + 1n),
  /** Of a value that is not zero. For a power of two, its logarithm. */
  trailingZeros: (value: bigint): bigint => BigInt(trailingZeros(value)),
  countOnes: (value: bigint): bigint => BigInt(countOnes(value)),
  /** So many low bits. */
  mask: (count: bigint): bigint => (1n << count) - 1n,
  min: (a: bigint, b: bigint): bigint => (a < b ? a : b),
  max: (a: bigint, b: bigint): bigint => (a > b ? a : b),
  /** From a finite float to an integer. */
  floor: (value: number): bigint => BigInt(Math.floor(value)),
  ceil: (value: number): bigint => BigInt(Math.ceil(value)),
  swapped: swappedPredicate,
  inverse: (predicate: number): number => invertedPredicate(Op.ICmp, predicate),
  floatInverse: (predicate: number): number => invertedPredicate(Op.FCmp, predicate),
  isEquality,
  isSigned: (predicate: number): boolean => (predicate & Outcome.Signed) !== 0,
  isUnsigned: (predicate: number): boolean => (predicate & Outcome.Signed) === 0 && !isEquality(predicate),
  toSigned: (predicate: number): number => (isEquality(predicate) ? predicate : predicate | Outcome.Signed),
  toUnsigned: (predicate: number): number => predicate & ~Outcome.Signed,
};

/** A formula leaves out the width. It is that of the first constant in the argument, or else `W`. */
export const SIZED_FUNCTIONS = {
  wrap: (width: bigint, value: bigint): bigint => BigInt.asUintN(Number(width), value),
  signed: (width: bigint, value: bigint): bigint => BigInt.asIntN(Number(width), value),
  fitsUnsigned: (width: bigint, value: bigint): boolean => BigInt.asUintN(Number(width), value) === value,
  fitsSigned: (width: bigint, value: bigint): boolean => BigInt.asIntN(Number(width), value) === value,
  leadingZeros: (width: bigint, value: bigint): bigint => BigInt(leadingZeros(Number(width), value)),
};

const LARGEST_FLOATS = new Map([
  [16n, 65504],
  [32n, (2 - 2 ** -23) * 2 ** 127],
  [64n, Number.MAX_VALUE],
]);

/** A formula leaves out the scope. */
export const SCOPED_FUNCTIONS = {
  /** No type reads the constant as a zero that it is not. */
  notFlushed: (scope: Scope, value: number): boolean => scope.exactSubnormals() || value === 0 || Math.abs(value) > 1e-4,
  /** The number is far from both ends of the range of the float `x`. */
  moderate: (scope: Scope, x: Slot, value: number): boolean => Math.abs(Math.log2(Math.abs(value))) < (scope.width(x) > 16n ? 120 : 14),
  /** The number is the greatest finite one in the type of the float `x`. A `bfloat` is left out. */
  isLargest: (scope: Scope, x: Slot, value: number): boolean => LARGEST_FLOATS.get(scope.width(x)) === value,
  /** The type of the float `x` holds every whole number of so many bits. */
  holdsIntegers: (scope: Scope, x: Slot, bits: bigint): boolean => bits <= 53n && scope.representable(x, Number(FUNCTIONS.mask(bits))),
  fitsSignedIn: (scope: Scope, x: Slot, value: bigint): boolean => SIZED_FUNCTIONS.fitsSigned(scope.width(x), value),
  fitsUnsignedIn: (scope: Scope, x: Slot, value: bigint): boolean => SIZED_FUNCTIONS.fitsUnsigned(scope.width(x), value),
};

const ALL_FUNCTIONS = { ...FUNCTIONS, ...SIZED_FUNCTIONS, ...SCOPED_FUNCTIONS };

export type Formula = (scope: Scope, functions: typeof ALL_FUNCTIONS) => bigint | number | boolean;

export const evaluateFormula = (formula: Formula, scope: Scope): bigint | number | boolean => formula(scope, ALL_FUNCTIONS);
