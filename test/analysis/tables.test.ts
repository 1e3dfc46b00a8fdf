import assert from 'node:assert/strict';
import { ValueMap } from '../../server/src/analysis/tables';

describe('a map from values', () => {
  it('holds those of a very long function, those added later, and those without an id', () => {
    const map = new ValueMap(1e9),
      values = [0, 31, 32, 2 ** 15 - 1, 2 ** 15, 2 ** 15 + 32, 1e9 - 1, 2e9, -1, -1].map(id => ({ id }));
    values.forEach((value, i) => map.set(value, i));
    values.forEach((value, i) => assert.equal(map.get(value), i));
    for (const id of [1, 64, 1e6, -1]) assert.equal(map.get({ id }), undefined);
  });
});
