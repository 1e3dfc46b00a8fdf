import assert from 'node:assert/strict';
import { integerBinary, integerCast, integerComparison, integerIntrinsic } from '../../server/src/analysis/evaluate/integers';
import { Range } from '../../server/src/analysis/facts/range';
import { binaryRange, castRange, intrinsicRange } from '../../server/src/analysis/facts/range-operations';
import { INTEGER_PREDICATES, OPCODES } from '../../server/src/ir/opcodes';

function everyRange(width) {
  const count = 2 ** width,
    values = Array.from({ length: count }, (_, i) => BigInt(i));
  const ranges = [Range.full(width), ...values.flatMap(lower => values.slice(1).map(size => Range.halfOpen(width, lower, lower + size)))];
  return ranges.map(range => ({ range, values: values.filter(value => range.has(value)) }));
}

const show = ({ lower, size }) => `${lower}+${size}`;
const subsetsOf = (mask = 0) => [0, 1, 2, 3, 4, 16].filter(flags => (flags & mask) === flags);

function forEveryPair(visit) {
  for (const width of [1, 3]) for (const a of everyRange(width)) for (const b of everyRange(width)) visit(width, a, b);
}

function assertHolds(result, a, b, compute, what) {
  for (const x of a.values) {
    for (const y of b.values) {
      const value = compute(x, y);
      if (value !== undefined && !result.has(value))
        assert.fail(`${what} of ${show(a.range)} and ${show(b.range)} is ${show(result)}, which lacks ${value}`);
    }
  }
}

describe('ranges, exhaustively at small widths', () => {
  for (const name of ['add', 'sub', 'mul', 'udiv', 'sdiv', 'urem', 'srem', 'shl', 'lshr', 'ashr', 'and', 'or', 'xor']) {
    const [op, allowed] = OPCODES[name];
    it(`hold every result of ${name}`, () =>
      forEveryPair((width, a, b) => {
        for (const flags of subsetsOf(allowed))
          assertHolds(binaryRange(op, flags, a.range, b.range), a, b, (x, y) => integerBinary(op, flags, width, x, y), name);
      }));
  }

  it('hold every result of the intrinsics', () =>
    forEveryPair((width, a, b) => {
      const unary = b.values.every(y => y <= 1n) ? ['abs', 'ctlz', 'cttz', 'ctpop'] : [];
      for (const name of ['smin', 'smax', 'umin', 'umax', 'sadd.sat', 'uadd.sat', 'ssub.sat', 'usub.sat', ...unary]) {
        assertHolds(intrinsicRange(name, [a.range, b.range], width), a, b, (x, y) => integerIntrinsic(name, width, [x, y]), name);
      }
    }));

  it('hold every result of a cast', () => {
    for (const a of everyRange(4)) {
      for (const [name, to] of [
        ['trunc', 2],
        ['trunc', 1],
        ['zext', 6],
        ['sext', 6],
      ]) {
        const [op, allowed] = OPCODES[name];
        for (const flags of subsetsOf(allowed))
          assertHolds(castRange(op, flags, a.range, to), a, a, x => integerCast(op, flags, 4, to, x), name);
      }
    }
  });

  it('unite, intersect and compare exactly', () =>
    forEveryPair((width, a, b) => {
      assertHolds(a.range.union(b.range), a, b, x => x, 'union');
      assertHolds(a.range.union(b.range), a, b, (_, y) => y, 'union');
      assertHolds(a.range.intersect(b.range), a, b, (x, y) => (x === y ? x : undefined), 'intersection');
      for (const predicate of Object.values(INTEGER_PREDICATES)) {
        const answers = new Set(a.values.flatMap(x => b.values.map(y => integerComparison(predicate, 0, width, x, y))));
        assert.equal(a.range.compare(predicate, b.range), answers.size === 1 ? [...answers][0] : undefined);
      }
    }));

  it('are tight where that is plain', () => {
    const between = (low, high) => Range.between(8, BigInt(low), BigInt(high));
    assert.deepEqual(binaryRange(OPCODES.and[0], 0, Range.full(8), between(15, 15)), between(0, 15));
    assert.deepEqual(binaryRange(OPCODES.mul[0], 0, between(-2, 3), between(4, 5)), between(-10, 15));
    assert.deepEqual(binaryRange(OPCODES.srem[0], 0, Range.full(8), between(10, 10)), between(-9, 9));
    assert.deepEqual(between(250, 252).union(between(1, 2)), between(-6, 2));
  });
});
