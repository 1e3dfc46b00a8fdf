/** Integer arithmetic on unsigned bit patterns. Undefined stands for poison or undefined behaviour. */
import type { IntrinsicName } from '../../ir/intrinsics';
import { Flag, Op, Outcome } from '../../ir/opcodes';

const fitsUnsigned = (width: number, value: bigint): boolean => BigInt.asUintN(width, value) === value;
const fitsSigned = (width: number, value: bigint): boolean => BigInt.asIntN(width, value) === value;

function unlessWrapped(width: number, flags: number, unsigned: bigint, signed: bigint): bigint | undefined {
  return (flags & Flag.Nuw && !fitsUnsigned(width, unsigned)) || (flags & Flag.Nsw && !fitsSigned(width, signed)) ? undefined : unsigned;
}

/** The result may be wider than `width`, or negative; only its low bits count. */
export function integerBinary(op: Op, flags: number, width: number, a: bigint, b: bigint): bigint | undefined {
  if (op === Op.And) return a & b;
  if (op === Op.Or) return flags & Flag.Disjoint && (a & b) !== 0n ? undefined : a | b;
  if (op === Op.Xor) return a ^ b;
  const x = BigInt.asIntN(width, a),
    y = BigInt.asIntN(width, b),
    isExact = (flags & Flag.Exact) !== 0;
  switch (op) {
    case Op.Add:
      return unlessWrapped(width, flags, a + b, x + y);
    case Op.Sub:
      return unlessWrapped(width, flags, a - b, x - y);
    case Op.Mul:
      return unlessWrapped(width, flags, a * b, x * y);
    case Op.UDiv:
      return b === 0n || (isExact && a % b !== 0n) ? undefined : a / b;
    case Op.URem:
      return b === 0n ? undefined : a % b;
    case Op.SDiv:
    case Op.SRem:
      if (y === 0n || !fitsSigned(width, x / y) || (isExact && x % y !== 0n)) return undefined;
      return op === Op.SDiv ? x / y : x % y;
  }
  if (b >= BigInt(width)) return undefined;
  if (op === Op.Shl) return unlessWrapped(width, flags, a << b, x << b);
  return isExact && (a >> b) << b !== a ? undefined : (op === Op.LShr ? a : x) >> b;
}

export const outcomeOf = (a: bigint | number, b: bigint | number): Outcome =>
  a < b ? Outcome.Less : a > b ? Outcome.Greater : a === b ? Outcome.Equal : Outcome.Unordered;

export function integerComparison(predicate: number, flags: number, width: number, a: bigint, b: bigint): boolean | undefined {
  if (!(flags & Flag.SameSign) && !(predicate & Outcome.Signed)) return (predicate & outcomeOf(a, b)) !== 0;
  const x = BigInt.asIntN(width, a),
    y = BigInt.asIntN(width, b);
  if (flags & Flag.SameSign && x < 0n !== y < 0n) return undefined;
  return (predicate & outcomeOf(x, y)) !== 0;
}

export function integerCast(op: Op, flags: number, from: number, to: number, a: bigint): bigint | undefined {
  const signed = BigInt.asIntN(from, a);
  if (op === Op.Trunc) return unlessWrapped(to, flags, a, signed);
  return op === Op.SExt ? signed : flags & Flag.NNeg && signed < 0n ? undefined : a;
}

export const clamp = (value: bigint, low: bigint, high: bigint): bigint => (value < low ? low : value > high ? high : value);

export function trailingZeros(a: bigint): number {
  const lowest = a & -a;
  return lowest > 0n && lowest <= 0xffffffffn ? 31 - Math.clz32(Number(lowest)) : lowest.toString(2).length - 1;
}

// prettier-ignore
const INTEGER_INTRINSICS = new Set<IntrinsicName>([
  'expect', 'abs', 'smax', 'smin', 'umax', 'umin', 'scmp', 'ucmp', 'sadd.sat', 'ssub.sat', 'uadd.sat', 'usub.sat', 'sshl.sat', 'ushl.sat',
  'ctpop', 'ctlz', 'cttz', 'bitreverse', 'bswap', 'fshl', 'fshr',
]);

export const isIntegerIntrinsic = (name: IntrinsicName): boolean => INTEGER_INTRINSICS.has(name);

const OVERFLOW_OPERATIONS = new Map<IntrinsicName, { readonly op: Op; readonly flag: Flag }>([
  ['sadd.with.overflow', { op: Op.Add, flag: Flag.Nsw }],
  ['uadd.with.overflow', { op: Op.Add, flag: Flag.Nuw }],
  ['ssub.with.overflow', { op: Op.Sub, flag: Flag.Nsw }],
  ['usub.with.overflow', { op: Op.Sub, flag: Flag.Nuw }],
  ['smul.with.overflow', { op: Op.Mul, flag: Flag.Nsw }],
  ['umul.with.overflow', { op: Op.Mul, flag: Flag.Nuw }],
]);

/** The operation of a `with.overflow` intrinsic, and the flag that it would break. */
export const overflowOperationOf = (name: IntrinsicName): { readonly op: Op; readonly flag: Flag } | undefined =>
  OVERFLOW_OPERATIONS.get(name);

/** One for which `isIntegerIntrinsic` holds; `width` is that of the first argument. */
export function integerIntrinsic(name: IntrinsicName, width: number, [a, b = 0n, c = 0n]: readonly bigint[]): bigint | undefined {
  const x = BigInt.asIntN(width, a),
    y = BigInt.asIntN(width, b),
    size = BigInt(width),
    half = 1n << (size - 1n);
  const digits = (): string => a.toString(2).padStart(width, '0');
  switch (name) {
    case 'expect':
      return a;
    case 'abs':
      return b === 1n && x === -half ? undefined : x < 0n ? -x : x;
    case 'smax':
      return x > y ? a : b;
    case 'smin':
      return x < y ? a : b;
    case 'umax':
      return a > b ? a : b;
    case 'umin':
      return a < b ? a : b;
    case 'scmp':
      return clamp(x - y, -1n, 1n);
    case 'ucmp':
      return clamp(a - b, -1n, 1n);
    case 'sadd.sat':
      return clamp(x + y, -half, half - 1n);
    case 'ssub.sat':
      return clamp(x - y, -half, half - 1n);
    case 'uadd.sat':
      return clamp(a + b, 0n, 2n * half - 1n);
    case 'usub.sat':
      return clamp(a - b, 0n, a);
    case 'sshl.sat':
      return b < size ? clamp(x << b, -half, half - 1n) : undefined;
    case 'ushl.sat':
      return b < size ? clamp(a << b, 0n, 2n * half - 1n) : undefined;
    case 'ctpop':
      return BigInt(digits().replaceAll('0', '').length);
    case 'ctlz':
    case 'cttz':
      if (a === 0n) return b === 1n ? undefined : size;
      return BigInt(name === 'ctlz' ? digits().indexOf('1') : trailingZeros(a));
    case 'bitreverse':
      return BigInt(`0b${[...digits()].toReversed().join('')}`);
    case 'bswap':
      return width % 16 === 0 ? BigInt(`0b${digits().match(/.{8}/g)!.toReversed().join('')}`) : undefined;
    case 'fshl':
      return (((a << size) | b) << (c % size)) >> size;
    case 'fshr':
      return ((a << size) | b) >> (c % size);
    default:
      return undefined;
  }
}

/** A `mul.fix` intrinsic, and whether it is exact. One that is not may be rounded either way, and this rounds down. */
export function fixedPointProduct(
  name: IntrinsicName,
  width: number,
  [a, b, scale]: readonly bigint[],
): { bits: bigint; isExact: boolean } | undefined {
  const isSigned = name.startsWith('s'),
    size = 1n << BigInt(width),
    low = isSigned ? -size / 2n : 0n;
  const product = isSigned ? BigInt.asIntN(width, a) * BigInt.asIntN(width, b) : a * b,
    rounded = product >> scale,
    bits = clamp(rounded, low, low + size - 1n);
  return bits === rounded || name.endsWith('.sat') ? { bits, isExact: rounded << scale === product } : undefined;
}
