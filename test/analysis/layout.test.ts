import assert from 'node:assert/strict';
import { FLOAT_FORMATS, floatToNumber, numberToFloat } from '../../server/src/ir/floats';
import { open } from '../support/ir';
import { Random } from '../support/random';

function layoutOf(type, description = '', types = '') {
  const { source } = open(`target datalayout = "${description}"\n${types}\n@g = external global ${type}`, '');
  const layout = source.module.layout.of(source.chunks.at(-1).declarations.definitions[0].global.valueType);
  return layout && [layout.storeSize, layout.allocSize, layout.align, ...layout.offsets];
}

describe('data layout', () => {
  it('pads and aligns', () => {
    assert.deepEqual(layoutOf('{ i8, i64 }'), [12, 12, 4, 0, 4]);
    assert.deepEqual(layoutOf('{ i8, i64 }', 'i64:64'), [16, 16, 8, 0, 8]);
    assert.deepEqual(layoutOf('<{ i8, i64 }>', 'i64:64'), [9, 9, 1, 0, 1]);
    assert.deepEqual(layoutOf('i24'), [3, 4, 4]);
    assert.deepEqual(layoutOf('<3 x i32>'), [12, 16, 16]);
    assert.deepEqual(layoutOf('x86_fp80', 'f80:32'), [10, 12, 4]);
    assert.deepEqual(layoutOf('[3 x ptr addrspace(5)]', 'p5:16:16'), [6, 6, 2]);
  });

  it('has no size for what has none, or too much', () => {
    assert.equal(layoutOf('<vscale x 2 x i32>'), undefined);
    assert.equal(layoutOf('%loop', '', '%loop = type { %loop }'), undefined);
    assert.equal(layoutOf('[9007199254740993 x i64]'), undefined);
  });
});

describe('float formats', () => {
  const format = name => FLOAT_FORMATS.find(candidate => candidate.name === name);

  it('round-trips every half that is a number', () => {
    for (let bits = 0n; bits < 0x10000n; bits++) {
      const value = floatToNumber(format('half'), bits);
      if (!Number.isNaN(value)) assert.equal(numberToFloat(format('half'), value), bits);
    }
  });

  it('rounds to float as the hardware does', () => {
    const random = new Random(1);
    for (let i = 0; i < 20_000; i++) {
      const value = (random.below(2 ** 26) - 2 ** 25) * 2 ** (random.below(300) - 180);
      assert.equal(floatToNumber(format('float'), numberToFloat(format('float'), value)), Math.fround(value));
    }
  });
});
