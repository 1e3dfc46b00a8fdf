import assert from 'node:assert/strict';
import { FLOAT_FORMATS, floatToNumber, numberToFloat } from '../../server/src/ir/floats';
import { errors, fixAll, open } from '../support/ir';
import { Random } from '../support/random';

function layoutOf(type, description = '', types = '') {
  const { source } = open(`target datalayout = "${description}"\n${types}\n@g = external global ${type}`, '');
  const layout = source.module.layout.of(source.chunks.at(-1).declarations.definitions[0].global.valueType);
  return layout && [layout.storeSize, layout.allocSize, layout.align, ...layout.offsets];
}

describe('data layout', () => {
  it('pads and aligns', () => {
    assert.deepEqual(layoutOf('{ i8, i64 }', 'e'), [12, 12, 4, 0, 4]);
    assert.deepEqual(layoutOf('{ i8, i64 }', 'i64:64'), [16, 16, 8, 0, 8]);
    assert.deepEqual(layoutOf('<{ i8, i64 }>', 'i64:64'), [9, 9, 1, 0, 1]);
    assert.deepEqual(layoutOf('i24'), [3, 4, 4]);
    assert.deepEqual(layoutOf('<3 x i32>'), [12, 16, 16]);
    assert.deepEqual(layoutOf('x86_fp80', 'f80:32'), [10, 12, 4]);
    assert.deepEqual(layoutOf('[3 x ptr addrspace(5)]', 'p5:16:16'), [6, 6, 2]);
  });

  it('is malformed with an alignment that is no power of two bytes, or a pointer of no usable width', () => {
    const isMalformed = description => errors(`target datalayout = "${description}"`).length > 0;
    for (const description of ['i32:12', 'f32:32:24', 'p1:64:4294967295', 'p:0:8', 'p:16:16:16:0', 'p:16:16:16:18446744073709551615'])
      assert.ok(isMalformed(description), description);
    for (const description of ['a:0:64', 'v96:128', 'p:24:8', 'p7:160:256:256:32']) assert.ok(!isMalformed(description), description);
  });

  it('has none for a struct that targets place differently, unless the file states one', () => {
    assert.deepEqual(
      ['{ i32, i64 }', '[2 x { i64, i32 }]', '{ i64, i128 }'].map(type => layoutOf(type)),
      [undefined, undefined, undefined],
    );
    assert.deepEqual(layoutOf('{ i32, i32, i64 }'), [16, 16, 4, 0, 4, 8]);
  });

  it('takes the size of a pointer and the byte order from the triple, unless the file states them', () => {
    const results = header =>
      fixAll(`${header}
      @one = constant i16 1
      define i64 @size() {
        %end = getelementptr ptr, ptr null, i32 1
        %size = ptrtoint ptr %end to i64
        ret i64 %size
      }
      define i8 @first() {
        %byte = load i8, ptr @one
        ret i8 %byte
      }`)
        .match(/(?<=ret i\d+ )\S+/g)
        .join(' ');
    // prettier-ignore
    const expected = {
      'x86_64-pc-windows-msvc': '8 1', 'arm64-apple-ios': '8 1', 'i686-linux': '4 1', 'wasm32': '4 1', 'thumbv7m-none-eabi': '4 1', 'avr': '2 1',
      'powerpc64le-linux': '8 1', 'powerpc64-linux': '8 0', 'mips-linux': '4 0', 'mipsel-linux': '4 1', 'armeb-linux': '4 0', 'sparcv9': '8 0',
    };
    for (const [triple, result] of Object.entries(expected)) assert.equal(results(`target triple = "${triple}"`), result, triple);
    const both = ['target triple = "mips-linux"', 'target datalayout = "e-p:16:16"'];
    assert.deepEqual([results(both.join('\n')), results(both.toReversed().join('\n'))], ['2 1', '2 1']);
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
