// Files of several modules: pass dumps and `split-file` tests.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { finalReports } from '../../server/src/document/file-reports';
import { fixAllEdits } from '../../server/src/document/fix-all';
import { completed } from '../../server/src/document/steps';
import { applyEdits } from '../../server/src/rewrite/edit-list';
import { check, ir, openFile, positionAt, reports } from '../support/ir';
import { Random } from '../support/random';

const DUMP = fs.readFileSync('test/fixtures/print-after-all.txt', 'utf8');
const PARTS = ir(`
  ; RUN: split-file %s %t
  ;--- a.ll
  define i32 @f(i32 %x) {
    %y = add i32 %x, 0
    ret i32 %y
  }
  ;--- notes.txt
  This is not IR.
  ;--- b.ll
  define i64 @f(i64 %x) {
    ret i64 %missing
  }
`);

const shown = file => [...finalReports(file)].map(({ range, code }) => `${range.start.line} ${code}`);
function fixed(text) {
  const file = openFile(text),
    edits = completed(fixAllEdits(file));
  return applyEdits(file.chunks, edits);
}

describe('a file of several modules', () => {
  it('checks and fixes each part of a split-file test by itself', () => {
    assert.deepEqual(shown(openFile(PARTS)), ['3 instcombine/add-zero', '10 verify/undefined-value']);
    assert.equal(fixed(PARTS), PARTS.replace('  %y = add i32 %x, 0\n  ret i32 %y', '  ret i32 %x'));
  });

  it('is one module where `;---` is only a comment', () =>
    check(`
      define void @f() {
        call void @g()
        ret void
      }
      ;--- helpers
      declare void @g()`));

  it('is one module where a banner was pasted with a function', () =>
    check(`
      ; *** IR Dump After SROAPass on f ***
      define void @f() {
        call void @missing() ; => verify/undefined-global
        call void @g()
        ret void
      }
      ; *** IR Dump After SROAPass on h ***
      declare void @g()`));

  it('assumes nothing of the callers that a section leaves out', () => {
    const text = ir(`
      ; *** IR Dump After InlinerPass on (f, g) ***
      define internal i32 @f(i32 %x) {
        ret i32 %x
      }
      define i32 @g() {
        %r = call i32 @f(i32 1)
        ret i32 %r
      }`);
    assert.match(fixed(text), /ret i32 %x/);
  });

  it('leaves alone what else a compiler prints', () => {
    const text = `$ clang -O2 a.c\na.c:1:1: warning: unused\n${DUMP}1 warning generated.\n*** IR Dump After X on f omitted because no change ***\n`;
    assert.deepEqual(
      reports(text).filter(({ severity }) => severity === 'error'),
      [],
    );
  });

  it('reads the same with CRLF and a byte order mark', () => {
    for (const text of [DUMP, PARTS]) assert.deepEqual(shown(openFile(`\ufeff${text.replaceAll('\n', '\r\n')}`)), shown(openFile(text)));
  });

  it('is, after any edits, what opening its text would give', () => {
    const pieces = [
      '',
      '\n',
      '?',
      ';--- c.ll\n',
      '; RUN: split-file\n',
      '*** IR Dump After X on f ***\n',
      'declare void @g()\n',
      "; ModuleID = 'm'\n",
      '}\n',
    ];
    for (let seed = 1; seed <= 40; seed++) {
      const random = new Random(seed);
      let text = random.pick([DUMP, PARTS, DUMP.repeat(12), 'define void @f() {\n  ret void\n}\n']);
      const file = openFile(text);
      for (let step = 0; step < 6; step++) {
        const place = random.below(text.length + 1),
          start = random.chance(0.6) ? text.lastIndexOf('\n', place) + 1 : place,
          end = Math.min(text.length, start + random.pick([0, 0, 1, 5, 60, 400])),
          inserted = random.pick(pieces);
        for (const document of file.documents()) document.work();
        file.edit([{ range: { start: positionAt(text, start), end: positionAt(text, end) }, text: inserted }]);
        file.save();
        text = text.slice(0, start) + inserted + text.slice(end);
        assert.equal(file.text, text);
      }
      assert.deepEqual(shown(file), shown(openFile(text)), `seed ${seed}`);
    }
  });
});
