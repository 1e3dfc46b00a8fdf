import assert from 'node:assert/strict';
import { checkMentionsOf, checkVariableAt } from '../../server/src/ide/navigation/filecheck';
import { fileCheckProblems, passesRunBy } from '../../server/src/lint/filecheck';

const OPT = '; RUN: opt -S -passes=instcombine %s';
const RUN = `${OPT} | FileCheck %s`;
const FUNCTION = 'define void @first() {\n  ret void\n}';

/** Each warning as its rule and the text that it marks. It must not matter how the file is cut into pieces or ends its lines. */
function warnings(...lines) {
  const of = pieces =>
    [...fileCheckProblems(pieces)].flatMap(([{ text }, problems]) =>
      problems.map(({ code, start, end }) => `${code.slice(5)} ${text.slice(start, end)}`),
    );
  const found = of([{ text: lines.join('\n') }]).toSorted();
  assert.deepEqual(of(lines.map(line => ({ text: `${line}\n`.replaceAll('\n', '\r\n') }))).toSorted(), found);
  return found;
}

describe('the prefixes of a test', () => {
  it('must be enabled by a RUN line, which is said once for each', () => {
    assert.deepEqual(warnings(RUN, '; CHECK: a', '; X64-LABEL: b', '; X64-NEXT: c', '; CHECK-ARM: d'), [
      'filecheck-prefix CHECK-ARM',
      'filecheck-prefix X64',
    ]);
    assert.deepEqual(warnings(`${RUN} --check-prefix=A`, '; A: a', '; CHECK: b'), ['filecheck-prefix CHECK']);
    assert.deepEqual(warnings(OPT, '; CHECK: a'), ['filecheck-prefix CHECK']);
  });

  it('are not taken from a RUN line after END, nor guessed where the environment sets them', () => {
    assert.deepEqual(warnings(RUN, '; CHECK: a', '; END.', `${RUN} --check-prefix=NEVER`), []);
    assert.deepEqual(warnings(`${OPT} | env FILECHECK_OPTS=--check-prefix=A FileCheck %s`, '; A-NEXT: a'), []);
  });

  it('may be turned off by a word that looks like a suffix', () => assert.deepEqual(warnings(RUN, '; CHECK: a', '; CHECK-NOTE: b'), []));

  it('are read from every spelling of the option', () => {
    for (const options of [
      '-check-prefixes=A,B',
      '--check-prefix A -check-prefix=B',
      '--check-prefixes="A,B"',
      '\\\n; RUN: --check-prefixes A,B',
    ])
      assert.deepEqual(warnings(`${RUN} ${options}`, '; A-NOT: a', '; B-COUNT-2: b'), [], options);
  });

  it('are not looked for in prose, or in lines that were turned off', () =>
    assert.deepEqual(
      warnings(RUN, '; CHECK: a', '; TODO: b', '; REQUIRES: x86', '; FIXME-NEXT: c', '; CHECK-TODO: d', '; COM: X-NEXT: [[e'),
      [],
    ));

  it('are unknown where a substitution may add some', () => {
    for (const run of [`${RUN} %{options}`, `${OPT} | %check`, '; no run line'])
      assert.deepEqual(warnings(run, '; X-NEXT: [[A]]'), [], run);
  });

  it('must be used, unless that is allowed or they are for another file', () => {
    assert.deepEqual(warnings(`${RUN} --check-prefixes=CHECK,OLD`, '; CHECK: a', '; COM: OLD: b'), ['filecheck-prefix OLD']);
    assert.deepEqual(warnings(RUN), ['filecheck-prefix FileCheck']);
    assert.deepEqual(warnings(`${RUN} --check-prefixes=CHECK,OLD --allow-unused-prefixes`, '; CHECK: a'), []);
    assert.deepEqual(warnings(`${OPT} | FileCheck %S/other.txt`, `${OPT} | not FileCheck %s`), []);
  });

  it('have their suffixes checked', () => {
    const run = `${RUN} --check-prefixes=GFX9,CHECK-SME`;
    for (const word of ['GFX9-NXET', 'GFX9-LABLE', 'GFX9_NEXT', 'GFX9-next', 'GFX9-DGA', 'CHECK-SME-SAM'])
      assert.deepEqual(warnings(run, '; GFX9: a', '; CHECK-SME: b', `; ${word}: c`), [`filecheck ${word}`]);
    assert.deepEqual(warnings(run, '; GFX9: a', '; CHECK-SME: b', '; GFX9 %a = add', '; GFX9 has no such thing'), ['filecheck GFX9']);
  });
});

describe('the patterns of a test', () => {
  it('use a variable only after it is defined', () => {
    assert.deepEqual(warnings(RUN, '; CHECK: [[A]] [[B:.*]] [[B]]', '; CHECK: [[A:.*]] [[#N+1]]'), [
      'filecheck-pattern A',
      'filecheck-pattern N',
    ]);
    assert.deepEqual(warnings(`${RUN} --check-prefixes=CHECK,A`, RUN, '; A: [[X:.*]]', '; CHECK: [[X]]'), ['filecheck-pattern X']);
  });

  it('may define it in every way that FileCheck has', () => {
    const lines = [
      '; CHECK: [[A:[[:alpha:]]+]] [[A]] [[D]] [[#%x,N:]] [[@LINE+1]] [[[A]] x i8]',
      '; CHECK: [[#mul(N,E)+@LINE]] [[#M:0x10]] [[#]] {{[[]}}',
      '; CHECK-NOT: [[LATER]]',
      '; CHECK: [[LATER:.]]',
      '; CHECK{LITERAL}: [[B]] {{',
    ];
    assert.deepEqual(warnings(`${RUN} -DD=1 -D#E=2`, ...lines), []);
  });

  it('close what they open', () =>
    assert.deepEqual(warnings(RUN, '; CHECK: a {{.*} b', '; CHECK: [[A:.*]'), ['filecheck-pattern [[', 'filecheck-pattern {{']));
});

describe('the labels of a test', () => {
  const LLC = '; RUN: llc < %s | FileCheck %s';

  it('name functions of the file', () => {
    assert.deepEqual(warnings(RUN, FUNCTION, '; CHECK-LABEL: @fir(', '; CHECK-LABEL: define {{[^@]+}}@second'), [
      'filecheck-label fir',
      'filecheck-label second',
    ]);
    assert.deepEqual(warnings(LLC, 'define void @first() {\n; CHECK-LABEL: second:\n  ret void\n}'), ['filecheck-label second']);
  });

  it('may name a part of one, one that a pass makes, or something else', () => {
    assert.deepEqual(warnings(RUN, FUNCTION, '; CHECK-LABEL: @fir', '; CHECK-LABEL: declare i32 @puts(', '; CHECK-LABEL: @f{{.*}}('), []);
    assert.deepEqual(warnings(RUN.replace('instcombine', 'hotcoldsplit'), FUNCTION, '; CHECK-LABEL: @first.cold.1('), []);
    assert.deepEqual(
      warnings(LLC, 'define void @first() {\n; CHECK-LABEL: _first:\n  ret void\n}', '; CHECK-LABEL: GCC_except_table0:'),
      [],
    );
  });

  it('may name a variable or a library function that a pass brings in', () => {
    assert.deepEqual(warnings(RUN, FUNCTION, '; CHECK-LABEL: @str', '; CHECK-LABEL: @puts('), []);
    assert.deepEqual(warnings(RUN, FUNCTION, '; CHECK-LABEL: define i32 @puts('), ['filecheck-label puts']);
  });

  it('are found for renaming with their comdat, and in the calls of assembly', () => {
    const lines = (run, directives, ...rest) => {
      const pieces = [run, ...directives.map(line => `; CHECK: ${line}`)].map(text => ({ text }));
      return checkMentionsOf(pieces, 'add', ...rest).map(({ piece }) => piece.text.slice(9));
    };
    const calls = ['bl add', 'callq add@PLT', 'jmp _add # TAILCALL', 'add:'];
    assert.deepEqual(lines(LLC, [...calls, 'add x0, x1', 'callq f@add', 'bl add2']), calls);
    assert.deepEqual(lines(RUN, [...calls, 'comdat($add)']), []);
    assert.deepEqual(lines(RUN, ['comdat($add)'], true), ['comdat($add)']);
  });

  it('are found for renaming, with the calls in other directives', () => {
    const text = `${RUN}\n; CHECK-LABEL: @f(\n; CHECK: call @f(@f.1, @ff, [[X:@f]]) f\n; CHECK-LABEL: _f:\n; CHECK-LABEL: %f:\n; see @f`;
    const marked = checkMentionsOf([{ text }], 'f').map(({ start, end, isIr }) => `${text.slice(start - 1, end + 1)} ${isIr}`);
    assert.deepEqual(marked, ['@f( true', '@f( true', '_f: false']);
  });
});

describe('a FileCheck variable', () => {
  const lines = [`${RUN} --check-prefixes=CHECK,A`, `${RUN} --check-prefixes=CHECK,B`];
  lines.push('; A: [[X:.*]]', '; B: [[X:.*]]', '; CHECK: [[X]]', '; A: [[X]]', '; CHECK: [[X:.*]]', '; CHECK: [[X]]');
  const pieces = lines.map(text => ({ text }));
  const linesFrom = line => {
    const { definitions, uses } = checkVariableAt(pieces, pieces[line], lines[line].indexOf('[[X') + 2);
    return [definitions, uses].map(places => places.map(({ piece }) => pieces.indexOf(piece)));
  };

  it('leads to its last definition in each run, and to the uses of that', () => {
    assert.deepEqual(linesFrom(4), [
      [2, 3],
      [4, 5],
    ]);
    assert.deepEqual(linesFrom(3), [[3], [4]]);
    assert.deepEqual(linesFrom(7), [[6], [7]]);
    assert.equal(checkVariableAt(pieces, pieces[4], 3), undefined);
  });
});

describe('the passes of a RUN line', () => {
  it('are those that opt is told to run', () => {
    const passes = command => [...passesRunBy([{ text: `; RUN: ${command}` }])].join();
    assert.equal(passes("opt -S -passes='function(instcombine<no-verify-fixpoint>,dse)' < %s"), 'dse,instcombine');
    assert.equal(passes('opt -p ipsccp %s'), 'sccp');
    assert.equal(passes('opt -basic-aa -dse %s'), 'dse');
    assert.equal(passes("opt -passes='default<O2>' %s"), passes('opt -O1 %s'));
    assert.match(passes('opt -O1 %s'), /dse,instcombine,sccp/);
    assert.equal(passes('llc -O2 %s | FileCheck %s --check-prefix dse'), '');
  });
});
