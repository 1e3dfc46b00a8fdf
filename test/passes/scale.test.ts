import assert from 'node:assert/strict';
import { fixAll } from '../support/ir';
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
