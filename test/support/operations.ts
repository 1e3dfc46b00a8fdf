// The interpreter's values, and what the operations on integers make of them.
import assert from 'node:assert/strict';
import { Flag } from '../../server/src/ir/opcodes';

/** Also stands for `undef`, and for memory that has not been written. */
export const POISON = null;

export class UndefinedBehaviour extends Error {}

export function undefinedIf(condition, what) {
  if (condition) throw new UndefinedBehaviour(what);
}

export const isPointer = value => typeof value === 'object' && value !== null && 'object' in value;
export const NULL = { object: undefined, offset: 0 };

export function binary(name, flags, width, a, b) {
  const isDivision = /div|rem/.test(name);
  undefinedIf(isDivision && (b === POISON || b === 0n), 'division by zero');
  if (a === POISON || b === POISON) {
    undefinedIf(isDivision && name[0] === 's' && BigInt.asIntN(width, b) === -1n, 'division overflow');
    return POISON;
  }
  const x = BigInt.asIntN(width, a),
    y = BigInt.asIntN(width, b);
  undefinedIf(isDivision && name[0] === 's' && y === -1n && x === -(1n << BigInt(width - 1)), 'division overflow');
  if (/sh/.test(name) && b >= width) return POISON;
  const compute = (p, q) =>
    ({
      add: () => p + q,
      sub: () => p - q,
      mul: () => p * q,
      shl: () => p << b,
      and: () => a & b,
      or: () => a | b,
      xor: () => a ^ b,
      udiv: () => a / b,
      urem: () => a % b,
      sdiv: () => x / y,
      srem: () => x % y,
      lshr: () => a >> b,
      ashr: () => x >> b,
    })[name]();
  const result = BigInt.asUintN(width, compute(a, b));
  const isInexact = () => (isDivision ? (name[0] === 's' ? x % y : a % b) : a & ((1n << b) - 1n)) !== 0n;
  const isPoison =
    (flags & Flag.Nuw && result !== compute(a, b)) ||
    (flags & Flag.Nsw && BigInt.asIntN(width, result) !== compute(x, y)) ||
    (flags & Flag.Exact && isInexact()) ||
    (flags & Flag.Disjoint && (a & b) !== 0n);
  return isPoison ? POISON : result;
}

export function compare(name, flags, width, a, b) {
  if (a === POISON || b === POISON) return POISON;
  if (isPointer(a)) [a, b, width] = [...[a, b].map(({ object, offset }) => BigInt((object?.address ?? 0) + offset)), 64];
  else if (flags & Flag.SameSign && BigInt.asIntN(width, a ^ b) < 0n) return POISON;
  const [x, y] = name[0] === 's' ? [BigInt.asIntN(width, a), BigInt.asIntN(width, b)] : [a, b];
  return BigInt({ eq: x === y, ne: x !== y, lt: x < y, le: x <= y, gt: x > y, ge: x >= y }[name.slice(-2)]);
}

export function integerIntrinsic(name, width, [a, b, c]) {
  if (a === POISON || b === POISON || c === POISON) return POISON;
  const isSigned = name[0] === 's' || name === 'abs',
    size = BigInt(width),
    digits = a.toString(2).padStart(width, '0');
  const [x, y] = isSigned ? [a, b ?? 0n].map(value => BigInt.asIntN(width, value)) : [a, b];
  const [least, most] = isSigned ? [-(1n << (size - 1n)), (1n << (size - 1n)) - 1n] : [0n, (1n << size) - 1n];
  const saturated = value => (value < least ? least : value > most ? most : value);
  const counted = zeroes => (a === 0n && b === 1n ? POISON : BigInt(zeroes[0].length));
  const rules = {
    abs: () => (b === 1n && x === least ? POISON : x < 0n ? -x : x),
    min: () => (x < y ? x : y),
    max: () => (x > y ? x : y),
    cmp: () => BigInt(x > y) - BigInt(x < y),
    'add.sat': () => saturated(x + y),
    'sub.sat': () => saturated(x - y),
    ctpop: () => BigInt(digits.split('1').length - 1),
    ctlz: () => counted(/^0*/.exec(digits)),
    cttz: () => counted(/0*$/.exec(digits)),
    fshl: () => (((a << size) | b) << (c % size)) >> size,
    fshr: () => ((a << size) | b) >> (c % size),
    bswap: () => BigInt(`0b${digits.match(/.{8}/g).toReversed().join('')}`),
    bitreverse: () => BigInt(`0b${[...digits].toReversed().join('')}`),
  };
  return (rules[name] ?? rules[name.slice(1)] ?? assert.fail(`the interpreter does not know llvm.${name}`))();
}
