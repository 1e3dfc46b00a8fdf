import assert from 'node:assert/strict';
import { OVERDEFINED, join, ofConstant, ofRange, recalled, remembered } from '../../server/src/analysis/facts/lattice';
import { Memo } from '../../server/src/analysis/facts/memo';
import { Range } from '../../server/src/analysis/facts/range';
import { ValueMap } from '../../server/src/analysis/tables';
import { integer } from '../../server/src/ir/constants';
import { TypeTable } from '../../server/src/ir/types';

describe('memoised states', () => {
  const types = new TypeTable(),
    i8 = types.integer(8);

  it('are found only by their whole key, even where hashes collide', () => {
    const memo = new Memo(1);
    memo.set(1, 2, 3, i8, 'kept');
    assert.equal(memo.get(1, 2, 3, i8), 'kept');
    for (let other = 9; other < 30; other++) {
      const misses = [
        memo.get(other, 2, 3, i8),
        memo.get(1, other, 3, i8),
        memo.get(1, 2, other, i8),
        memo.get(1, 2, 3, types.integer(other)),
      ];
      assert.deepEqual(misses.filter(Boolean), []);
    }
    assert.equal(memo.get(1, 2, 3, types.vector(i8, 4, false)), undefined);
  });

  it('are one object for equal ranges of one width', () => {
    const small = type => ofRange(type, Range.between(type.bits, 0n, 9n));
    assert.equal(small(i8), small(i8));
    assert.notEqual(small(i8), small(types.integer(16)));
    assert.equal(small(i8).mayBeUndef, false);
    assert.equal(join(small(i8), small(i8).tainted(true), i8).mayBeUndef, true);
  });

  it("give a constant of the module that asks, and not another's", () => {
    const operation = 1 << 30,
      other = new TypeTable().integer(8);
    remembered(operation, OVERDEFINED, OVERDEFINED, i8, ofConstant(integer(i8, 5)));
    assert.equal(recalled(operation, OVERDEFINED, OVERDEFINED, other).constant, integer(other, 5));
  });
});

describe('a map from values', () => {
  it('tells apart values that have no id, and takes ids beyond its size', () => {
    const map = new ValueMap(40),
      values = [0, 31, 32, 39, 63, 64, 5000, -1, -1].map(id => ({ id }));
    values.forEach((value, i) => {
      assert.equal(map.get(value), undefined);
      map.set(value, i);
    });
    assert.deepEqual(
      values.map(value => map.get(value)),
      [...values.keys()],
    );
  });

  it('pages only the first values of a very long function, and still holds the others', () => {
    const map = new ValueMap(1e9),
      values = [0, 2 ** 15 - 1, 2 ** 15, 2 ** 15 + 32, 1e9 - 1].map(id => ({ id }));
    values.forEach((value, i) => map.set(value, i));
    values.forEach((value, i) => assert.equal(map.get(value), i));
    assert.ok(map.pages.length < 2000);
  });
});
