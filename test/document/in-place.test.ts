import assert from 'node:assert/strict';
import fs from 'node:fs';
import { fixAllEdits } from '../../server/src/document/fix-all';
import { DEFAULT_SETTINGS } from '../../server/src/document/settings';
import { completed } from '../../server/src/document/steps';
import { TextFile } from '../../server/src/document/text-file';
import { PASS_NAMES } from '../../server/src/passes/finding';
import { applyEdits } from '../../server/src/rewrite/edit-list';
import { Rewriter } from '../../server/src/rewrite/rewriter';
import { ir } from '../support/ir';
import { integerModule, memoryProgram } from '../support/programs';
import { Random, seeds } from '../support/random';

function fixed(text, isFixedInPlace, { passes = DEFAULT_SETTINGS.passes, onFault = assert.ifError } = {}) {
  const file = new TextFile(text, { settings: { ...DEFAULT_SETTINGS, passes }, isFixedInPlace, onFault });
  return applyEdits(file.chunks, completed(fixAllEdits(file)));
}

describe('fix-all in place', () => {
  it('gives the text that it gives on copies', () => {
    const samples = ['examples/tour.ll', 'examples/clang-output.ll', 'test/fixtures/llvm-14.ll'].map(path => fs.readFileSync(path, 'utf8'));
    const programs = [...seeds(40)].map(seed => (seed % 2 === 0 ? integerModule : memoryProgram)(new Random(seed)));
    for (const text of [...samples, ...programs]) {
      for (const passes of [DEFAULT_SETTINGS.passes, PASS_NAMES])
        assert.equal(fixed(text, true, { passes }), fixed(text, false, { passes }));
    }
    assert.notEqual(fixed(samples[0], true), samples[0]);
  });

  it('judges a call by the callee as it was written', () => {
    // Once the callee is fixed, it no longer shows the load that makes this call a mistake.
    const text = ir(`
      define void @reads(ptr %p) {
        %unused = load i32, ptr %p
        ret void
      }
      define void @f(ptr %q) {
        %same = getelementptr i8, ptr null, i64 0
        call void @reads(ptr %same)
        ret void
      }
    `);
    assert.equal(fixed(text, true), fixed(text, false));
    assert.doesNotMatch(fixed(text, true), /%unused/);
  });

  it('leaves a function as it is written after a fault, and tells its callers nothing false', () => {
    const callee = 'define internal i32 @callee(i32 %x) {\n  %a = add i32 %x, 0\n  %b = xor i32 %a, 0\n  ret i32 %b\n}\n',
      caller = 'define i32 @caller(i32 %x) {\n  %r = call i32 @callee(i32 %x)\n  %s = add i32 %r, 0\n  ret i32 %s\n}\n';
    const { apply } = Rewriter.prototype,
      faults = [];
    Rewriter.prototype.apply = function (rewrite) {
      if (rewrite[0].instruction.name !== 'b') return apply.call(this, rewrite);
      rewrite[0].instruction.next.operands[0] = this.absent(rewrite[0].instruction.type);
      throw new Error('planted');
    };
    try {
      const text = fixed(callee + caller, true, { onFault: fault => faults.push(fault.message) });
      assert.equal(text, `${callee}define i32 @caller(i32 %x) {\n  %r = call i32 @callee(i32 %x)\n  ret i32 %r\n}\n`);
      assert.deepEqual(faults, ['planted']);
    } finally {
      Rewriter.prototype.apply = apply;
    }
  });
});
