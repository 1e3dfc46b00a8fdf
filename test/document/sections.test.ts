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

  it('is one module wherever a comment has the look of a dump', () => {
    const banner = '; *** IR Dump After SROAPass on f ***\n',
      getter = '@g = internal global i32 0\ndefine i32 @get() {\n  %v = load i32, ptr @g\n  ret i32 %v\n}\n',
      setter = 'define void @set() {\n  store i32 1, ptr @g\n  ret void\n}\n';
    for (const text of [
      `define void @f() {\n${banner}  ret void\n}\n`,
      `${getter}${banner}; Loop: none\n${setter}`,
      `; ModuleID = 'm'\n${getter}${banner}; ModuleID = 'm'\n${setter}`,
      `; RUN: opt %s\n${banner}define void @f() {\n  ret void\n}\n`,
    ]) {
      assert.equal(openFile(text).kind, 'module', text);
      assert.deepEqual(shown(openFile(text)), []);
    }
  });

  it('assumes nothing of a part that `cat` joins to another', () => {
    const test = command =>
      openFile(
        ir(`
          ; RUN: split-file %s %t
          ; RUN: ${command} | opt -S
          ;--- common.ll
          @g = internal global i32 0
          define i32 @get() {
            %v = load i32, ptr @g
            ret i32 %v
          }
          ;--- a.ll
          define void @set() {
            store i32 1, ptr @g
            ret void
          }`),
      );
    assert.deepEqual(shown(test('cat %t/common.ll %t/a.ll')), []);
    assert.deepEqual(shown(test('cat %t/common.ll \\\n          ; RUN: %t/a.ll')), []);
    assert.ok(shown(test('cat %t/a.ll')).includes('10 verify/undefined-global'));
  });

  it('ends a section where other text follows its last entity', () => {
    const sections = [
      "; ModuleID = 'm'\ndefine void @f() {\n  ret void\n}\n\n!0 = !{}\n",
      'define void @f() {\n  ret void\n}\n',
      'define void @f() {\n  ret void\n}\n\ndeclare void @g()\n',
    ];
    const others = ['Running pass: SROAPass on f\n', '\na.c:3:1: warning: no return\n}\n^\n', '===---===\n  1 dse - Number of stores\n'];
    for (const section of sections) {
      for (const other of others) {
        const text = `*** IR Dump After A on f ***\n${section}${other}`.repeat(2);
        for (const each of [text, text.replaceAll('\n', '\r\n'), text.trimEnd()]) assert.deepEqual(shown(openFile(each)), [], each);
      }
    }
  });

  it('reads the module or function that a loop pass prints under a note', () => {
    const section = above =>
      `; *** IR Dump After LICMPass on loop %l in function f ***\n (loop: %l)\n${above}define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n`;
    assert.deepEqual(shown(openFile(section('').repeat(2))), ['3 instcombine/add-zero', '9 instcombine/add-zero']);
    const text = section("; ModuleID = 'm'\n").repeat(2);
    assert.equal(fixed(text), text.replaceAll('  %y = add i32 %x, 0\n  ret i32 %y', '  ret i32 %x'));
  });

  it('takes what follows the last dump without a banner as another section', () => {
    const banner = '*** IR Dump After A on f ***\n',
      copy = 'define void @f() {\n  ret void\n}\n';
    assert.deepEqual(shown(openFile(banner + copy + copy)), []);
    assert.equal(openFile(banner + `; ModuleID = 'm'\n${copy}`.repeat(20_000)).sections.length, 20_000);
  });

  it('adds no declaration to a function that is dumped alone', () => {
    const section = body => `; *** IR Dump After A on f ***\ndefine i32 @f(i32 %a, i32 %b) {\n${body}\n  ret i32 %r\n}\n`;
    assert.equal(
      fixed(section('  %c = icmp sgt i32 %a, %b\n  %r = select i1 %c, i32 %a, i32 %b')),
      section('  %r = call i32 @llvm.smax.i32(i32 %a, i32 %b)'),
    );
  });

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
