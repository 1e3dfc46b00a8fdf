import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { Samples } from '../../server/src/passes/instcombine/algorithms/search/samples';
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

describe('the search for a shorter form', () => {
  afterEach(() => mock.restoreAll());

  it('gives up where nearly every form meets the samples and none can be used', () => {
    const agreesWith = mock.method(Samples.prototype, 'agreesWith');
    fixAll(`define i1 @f(i1 %x) {
      %one = or i1 %x, true
      %never = icmp sgt i1 %x, true
      %a = select i1 %never, i1 %one, i1 false
      %b = add i1 %a, true
      %c = icmp sgt i1 %a, false
      %d = select i1 %c, i1 %b, i1 false
      %e = icmp eq i1 %b, false
      %f = or i1 %b, %one
      %g = icmp sgt i1 %f, false
      %h = select i1 %never, i1 %g, i1 false
      %i = select i1 %h, i1 false, i1 %d
      %j = select i1 %e, i1 false, i1 %i
      ret i1 %j
      uselistorder i1 %x, { 1, 0 }
    }`);
    assert.ok(agreesWith.mock.callCount() < 50_000);
  });
});
