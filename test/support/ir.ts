// @ts-nocheck -- Scripts import this file, and their type check is not meant for test code.
// Fixtures are IR text. A comment `; => code` marks each line on which a diagnostic is expected.
import assert from 'node:assert/strict';
import { Document } from '../../server/src/document/document';
import { editsFor, fixesInSteps } from '../../server/src/ide/fixes';
import { allReports } from '../../server/src/document/reports';
import { finalReports } from '../../server/src/document/file-reports';
import { TextFile } from '../../server/src/document/text-file';
import { DEFAULT_SETTINGS, settingsWithOnly } from '../../server/src/document/settings';
import { completed } from '../../server/src/document/steps';
import { DEFAULT_PASSES } from '../../server/src/passes/finding';
import { applyEdits } from '../../server/src/rewrite/edit-list';

const ALL = DEFAULT_PASSES.join(',');

/** Takes the common indentation, and the first line break, off a template string. */
export function ir(text) {
  const indent = Math.min(...(text.match(/^ *(?=\S)/gm) ?? ['']).map(spaces => spaces.length));
  return text
    .replace(new RegExp(`^ {0,${indent}}`, 'gm'), '')
    .replace(/^\n/, '')
    .replace(/ +$/, '');
}

function rethrow(error) {
  throw error;
}

/** `passes` is a comma list, as on the command line. */
export function open(text, passes = ALL, trigger = 'onSave') {
  const document = new Document(text, {
    settings: { ...settingsWithOnly(passes.split(',')), trigger },
    onFault: rethrow,
  });
  document.work();
  return document;
}

export const openFile = (text, settings = {}) => new TextFile(text, { settings: { ...DEFAULT_SETTINGS, ...settings }, onFault: rethrow });

export const reports = (text, passes = ALL) => [...finalReports(openFile(text, { passes: passes.split(',') }))];
export const errors = text => reports(text, '').filter(report => report.severity === 'error');

/** The diagnostics are exactly those that the fixture marks. Fix-all leaves valid IR, on which it has nothing more to do. */
export function check(fixture, passes = ALL) {
  const text = ir(fixture),
    lines = text.split('\n'),
    show = (line, code) => `${code} at ${line + 1}: ${lines[line].replace(/;.*/, '').trim()}`;
  const expected = lines.flatMap(
    (line, i) =>
      /; => (.*)/
        .exec(line)?.[1]
        .trim()
        .split(' ')
        .map(code => show(i, code)) ?? [],
  );
  const found = reports(text, passes);
  assert.deepEqual(
    found.map(({ range, code }) => show(range.start.line, code)).toSorted(),
    expected.toSorted(),
    found.length > 0 && expected.length === 0 ? found[0].message : undefined,
  );
  if (found.every(report => report.severity !== 'error')) assert.equal(fixAll(fixAll(text, passes), passes), fixAll(text, passes));
}

export function applied(document, target) {
  const text = applyEdits(document.source.chunks, editsFor(document, target));
  assert.deepEqual(
    errors(text).map(error => `${error.range.start.line + 1}: ${error.message}`),
    [],
    `the fix left invalid IR:\n${text}`,
  );
  return text;
}

export const fixAll = (text, passes = ALL) => applied(open(text, passes), { scope: 'document' });

export const fixesAt = (document, range) => completed(fixesInSteps(document, range));

export const lineRange = line => ({ start: { line, character: 0 }, end: { line, character: 0 } });

/** The text after the first quick-fix on the first line that contains `needle`. */
export function fixAt(text, needle, passes = ALL) {
  const document = open(text, passes),
    [fix] = fixesAt(document, lineRange(positionOf(text, needle).line));
  assert.ok(fix?.report, `no quick-fix at ${needle}`);
  return applied(document, fix.target);
}

/** The text after each quick-fix that is on offer, each applied alone. */
export function everySingleFix(text, passes = ALL) {
  const document = open(text, passes),
    lines = new Set(allReports(document).map(report => report.range.start.line));
  return [...lines].flatMap(line =>
    fixesAt(document, lineRange(line))
      .filter(fix => fix.report)
      .map(fix => applied(document, fix.target)),
  );
}

export const checkFix = (before, after, passes = ALL) => assert.equal(fixAll(ir(before), passes), ir(after));

export function positionAt(text, offset) {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return { line: lines.length - 1, character: lines.at(-1).length };
}

export function positionOf(text, needle, offset = 0) {
  assert.ok(text.includes(needle), `no ${needle} in the text`);
  return positionAt(text, text.indexOf(needle) + offset);
}

/** The change that replaces the first `needle`. */
export const changeOf = (text, needle, replacement) => ({
  range: { start: positionOf(text, needle), end: positionOf(text, needle, needle.length) },
  text: replacement,
});
