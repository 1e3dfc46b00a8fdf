import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { Aliasing } from '../../server/src/analysis/memory/aliasing';
import { fixAll, reports } from '../support/ir';
import { LARGE } from '../support/large';

// Long enough to overflow the stack of anything that recurses along them.
const LENGTH = 12_000;

describe('long chains', () => {
  const EXPECTED = {
    'stores to one place': /entry:\n {2}store i32 11999, ptr %p\n {2}ret/,
    'a chain of constants': /entry:\n {2}ret i32 12002\n/,
    'a chain of folds': /entry:\n {2}%v12000 = add i32 %v0, 12000\n/,
    'a chain of offsets': /entry:\n {2}%p12000 = getelementptr i8, ptr %p0, i64 12000\n/,
    'decided branches': /out:\n {2}ret i32 12000\n/,
    'a chain of calls': /@f1\(i32 7\)\n {2}ret i32 7\n/,
  };
  for (const [name, expected] of Object.entries(EXPECTED))
    it(`are fixed to the end: ${name}`, () => assert.ok(expected.test(fixAll(LARGE[name](LENGTH)))));
});

describe('a memset followed by a store to each field', () => {
  afterEach(() => mock.restoreAll());

  const FIELDS = 2000;
  const storeTo = (field, value) => `  %f${field} = getelementptr i16, ptr %p, i64 ${field}\n  store i16 ${value}, ptr %f${field}`;
  const upwards = Array.from({ length: FIELDS }, (_, field) => storeTo(field, field === FIELDS / 2 ? 0 : field + 1));

  for (const [order, stores] of Object.entries({ upwards, downwards: upwards.toReversed() })) {
    it(`costs a few alias queries for each store (${order})`, () => {
      const accessTo = mock.method(Aliasing.prototype, 'accessTo');
      const found = reports(
        `define void @f(ptr %p) {\n  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 ${4 * FIELDS}, i1 false)\n${stores.join('\n')}\n  ret void\n}`,
        'dse',
      );
      // The store of zero is a thousand stores away from the memset that makes it redundant.
      assert.deepEqual(
        found.map(({ code }) => code),
        ['dse/no-op'],
      );
      const queries = accessTo.mock.callCount();
      assert.ok(queries >= FIELDS && queries < 10 * FIELDS, `${queries} queries`);
    });
  }
});
