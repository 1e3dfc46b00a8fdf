import assert from 'node:assert/strict';
import fs from 'node:fs';
import { parseConfig } from '../../server/src/document/config-file';
import { finalReports, isValid } from '../../server/src/document/file-reports';
import { fixAllEdits } from '../../server/src/document/fix-all';
import { readSettings } from '../../server/src/document/settings';
import { completed } from '../../server/src/document/steps';
import { actionsAt, editsOf } from '../../server/src/ide/actions';
import { applyEdits } from '../../server/src/rewrite/edit-list';
import { check, fixAll, ir, lineRange, openFile, reports } from '../support/ir';

const TEXT = ir(`
  define i32 @f(ptr %p, i32 %x) {
    store i32 1, ptr %p, align 4, !note !0
    store i32 2, ptr %p
    %y = xor i32 %x, %x
    ret i32 %y
  }
  !0 = !{}
`);
const levels = (settings, text = TEXT) =>
  [...finalReports(openFile(text, settings))].map(({ code, severity }) => `${code.split('/')[0]} ${severity}`);

describe('rule levels', () => {
  it('go by the strongest source, and in it by the code before the group', () => {
    assert.deepEqual(levels({}), ['dse warning', 'instcombine information']);
    assert.deepEqual(levels({ rules: [{ dse: 'off', 'dse/overwritten': 'error', instcombine: 'off' }] }), ['dse error']);
    assert.deepEqual(levels({ rules: [{ dse: 'hint' }, { 'dse/overwritten': 'error' }] }), ['dse hint', 'instcombine information']);
  });

  it('keep the severity settings of each pass', () => {
    assert.deepEqual(levels(readSettings({ dse: { severity: 'off' }, instcombine: { severity: 'warning' } })), ['instcombine warning']);
  });

  it('keep fix-all from a rule that is off, but not from a hint', () => {
    const file = openFile(TEXT, { rules: [{ 'dse/overwritten': 'off', instcombine: 'hint' }] }),
      fixed = applyEdits(file.chunks, completed(fixAllEdits(file)));
    assert.match(fixed, /store i32 1[^]*ret i32 0/);
  });

  it('can hide an error, but do not make the file valid', () => {
    const file = openFile('define void @f() {\n  ret i8 %x\n}', { rules: [{ verify: 'off' }] });
    assert.deepEqual([[...finalReports(file)], isValid(file)], [[], false]);
  });

  it('make hints of the findings of the pass that a test runs', () => {
    const test = `; RUN: opt -passes=instcombine -S %s\n${TEXT}`;
    assert.deepEqual(levels({}, test), ['dse warning', 'instcombine hint']);
    assert.deepEqual(levels({ rules: [{ instcombine: 'warning' }] }, test), ['dse warning', 'instcombine warning']);
  });

  it('give the same findings above hints whether or not hints are asked for', () => {
    const text = fs.readFileSync('examples/clang-output.ll', 'utf8');
    for (const rules of [[], [{ instcombine: 'warning' }]]) {
      const all = [...finalReports(openFile(text, { rules }))];
      assert.deepEqual(
        [...finalReports(openFile(text, { rules }), 'information')],
        all.filter(({ severity }) => severity !== 'hint'),
      );
    }
  });

  it('underline a statement without its alignment and metadata', () => {
    const [{ range }] = reports(TEXT);
    assert.equal(TEXT.split('\n')[1].slice(range.start.character, range.end.character), 'store i32 1, ptr %p');
  });
});

describe('irlens.json', () => {
  const problems = text =>
    parseConfig(text).problems.map(({ range: { start }, message }) => `${start.line + 1}:${start.character + 1} ${message}`);

  it('reads the first version of the format', () => {
    assert.deepEqual(parseConfig(fs.readFileSync('test/fixtures/stored/irlens.json', 'utf8')), {
      rules: { instcombine: 'hint', 'dse/no-op': 'off', 'dse/overwritten': 'error', 'lint/null-access': 'warning', sccp: 'information' },
      problems: [],
    });
  });

  it('names the place of each problem, and keeps the entries that are right', () => {
    assert.deepEqual(problems('{\n  "rules": {\n    "dse": "off"\n    "sccp": "off" }\n}'), ['4:5 This is not valid JSON: comma expected']);
    assert.match(problems('')[0], /^1:1 This is not valid JSON/);
    assert.match(problems('{ "rule": {} }')[0], /^1:3 There is no setting `rule`/);
    assert.match(problems('{ "rules": [] }')[0], /^1:12 Expected an object/);
    const text = '{ "rules": {\n"dse/overwriten": "off",\n"sccp": "of",\n"__proto__": "off",\n"dse": "hint" } }';
    assert.deepEqual(
      problems(text).map(problem => problem.slice(0, 75)),
      [
        '2:1 There is no rule or group `dse/overwriten`; did you mean `dse/overwritt',
        '3:9 `of` is not a level; the levels are error, warning, information, hint, ',
        '4:1 There is no rule or group `__proto__`',
      ],
    );
    assert.deepEqual(parseConfig(text).rules, { dse: 'hint' });
  });
});

describe('irlens-ignore', () => {
  it('reads the first version of the format', () => {
    const text = fs.readFileSync('test/fixtures/stored/ignores.ll', 'utf8');
    for (const spelled of [text, text.replaceAll('\n', '\r\n')]) {
      assert.deepEqual(reports(spelled), []);
      assert.equal(fixAll(spelled), spelled);
    }
  });

  it('silences only its line, only the codes that it names, and no error', () =>
    check(`
      define void @f(ptr %p) {
        ; irlens-ignore
        store i8 1, ptr %p ; => dse/overwritten
        store i8 2, ptr %p ; irlens-ignore sccp ; => dse/overwritten
        store i8 3, ptr %p ; irlens-ignored ; => dse/overwritten
        store i8 4, ptr %p ; irlens-ignore dse/overwriten ; => dse/overwritten lint/unknown-rule
        store i8 5, ptr %p, !note !{!"; irlens-ignore "} ; => dse/overwritten
        store i8 6, ptr %p
        ret void
      }
      define i8 @g() {
        ret i8 %x ; irlens-ignore ; => verify/undefined-value
      }`));

  it('is written by a quick-fix, after any comment on the line', () => {
    const ignore = (text, line) => {
      const file = openFile(text),
        actions = completed(actionsAt(file, lineRange(line), { quickFixes: true })),
        action = actions.find(({ title }) => title.startsWith('Ignore'));
      assert.notEqual(action, actions[0]);
      return applyEdits(file.chunks, completed(editsOf(file, lineRange(line), action)));
    };
    const ignored = ignore(TEXT.replace('!0\n', '!0 ; first\r\n'), 1);
    assert.match(ignored, /!0 ; first ; irlens-ignore dse\/overwritten\r\n/);
    assert.deepEqual(levels({}, ignored), ['instcombine information']);
    assert.match(ignore(TEXT.replace('!0\n', '!0 ; irlens-ignore sccp -- why\n'), 1), /irlens-ignore sccp dse\/overwritten -- why\n/);
  });
});
