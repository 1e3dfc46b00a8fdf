import assert from 'node:assert/strict';
import path from 'node:path';
import SARIF_SCHEMA from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { TOUR, irlens, useFolder } from './support';

describe('irlens check --format sarif', () => {
  const { write, inFolder } = useFolder();
  const runOf = text => JSON.parse(irlens(['check', '--format', 'sarif', '-'], text).stdout).runs[0];

  it('prints SARIF', () => {
    const [result] = JSON.parse(irlens(['check', '--format', 'sarif', 'examples/tour.ll']).stdout).runs[0].results;
    assert.deepEqual(
      [result.ruleId, result.level, result.locations[0].physicalLocation.region.startLine],
      ['dse/overwritten', 'warning', 8],
    );
  });

  it('prints SARIF that its schema accepts, for findings, errors, odd paths and nothing', () => {
    const isValid = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(SARIF_SCHEMA);
    write('a b/é#[1].ll', `${TOUR}@counter = global [1 x { i8 }] 0\n`);
    for (const paths of [[inFolder()], [path.relative('.', inFolder()), 'test/fixtures/traps'], ['-']]) {
      const log = JSON.parse(irlens(['check', '--format', 'sarif', ...paths]).stdout);
      assert.ok(isValid(log), JSON.stringify(isValid.errors));
      assert.equal(log.runs[0].results.length === 0, paths[0] === '-');
      log.runs[0].results.push({ level: 'hint', message: { text: '' } });
      assert.ok(!isValid(log));
    }
  });

  it('names its schema, and describes each rule in the words of the manual', () => {
    const log = JSON.parse(irlens(['check', '--format', 'sarif', '-'], `${TOUR}?`).stdout),
      [{ tool, results }] = log.runs;
    assert.match(log.$schema, /sarif-2\.1\.0\.json$/);
    assert.deepEqual(new Set(tool.driver.rules.map(({ id }) => id)), new Set(results.map(({ ruleId }) => ruleId)));
    for (const { id, shortDescription, fullDescription, help } of tool.driver.rules) {
      assert.match(shortDescription.text, /^\S.{10,}\.$/, id);
      assert.ok(fullDescription.text.startsWith(shortDescription.text) && help.text.length > 0, id);
      assert.doesNotMatch(help.markdown, /^A finding of the rule|^#/m, id);
    }
  });

  it('keeps fingerprints when lines move and values are renumbered, and tells equal lines apart', () => {
    const stores = (name, number) => `define void @${name}(ptr %${number}) {\n${`  store i8 1, ptr %${number}\n`.repeat(3)}  ret void\n}\n`;
    const prints = text => runOf(text).results.map(result => result.partialFingerprints.primaryLocationLineHash);
    const before = prints(stores('f', 0)),
      after = prints(`; moved\n${stores('g', 0)}${stores('f', 5)}`.replaceAll('\n  ', '\r\n\t'));
    assert.ok(before.length >= 2);
    assert.deepEqual([after.slice(before.length), new Set(after).size], [before, 2 * before.length]);
  });

  it('prints no more results than code scanning takes, the gravest first', () => {
    const stores = i =>
      `define void @f${i}(ptr %p) {\n${Array.from({ length: 101 }, (_, n) => `  store i8 ${n}, ptr %p\n`).join('')}  ret void\n}\n`;
    write('a.ll', Array.from({ length: 251 }, (_, i) => stores(i)).join(''));
    write('b.ll', '?');
    const { stdout, stderr } = irlens(['check', '--format', 'sarif', '--passes', 'dse', '.'], '', { cwd: inFolder() });
    const [{ results }] = JSON.parse(stdout).runs;
    assert.deepEqual(
      [results.length, results[0].level, results[0].locations[0].physicalLocation.artifactLocation.uri],
      [25_000, 'error', 'b.ll'],
    );
    assert.match(stderr, /gravest of 25,101/);
  });
});
