// Each rule's entry in the hand-written pages of the manual shows a module before and after.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { knownCodes } from '../../server/src/document/levels';
import { completed } from '../../server/src/document/steps';
import { actionsAt, editsOf } from '../../server/src/ide/actions';
import { entryFor } from '../../server/src/lsp/diagnostics';
import { applyEdits } from '../../server/src/rewrite/edit-list';
import { fixAll, openFile, reports } from '../support/ir';

const withoutComments = text => text.replace(/ *;.*/g, '').replace(/\n+/g, '\n').trim();

function examplesOf(code) {
  const [, page, anchor] = /([-\w]+\.md)#(.*)$/.exec(entryFor(code).href) ?? assert.fail('it links to no entry'),
    entry = fs
      .readFileSync(`docs/${page}`, 'utf8')
      .split(/^(?=#+ )/m)
      .find(section => section.startsWith(`### ${anchor}\n`));
  assert.ok(entry, `${page} has no entry ${anchor}`);
  return [...entry.matchAll(/^```llvm\n([^]*?)^```/gm)].map(([, example]) => example);
}

function afterQuickFix(text, passes, { range, code }) {
  const file = openFile(text, { passes: [passes] }),
    action = completed(actionsAt(file, range, { quickFixes: true })).find(({ report }) => report?.code === code);
  // A block that never runs has its fix on the branch.
  if ((action?.title ?? 'Ignore').startsWith('Ignore')) return text;
  return applyEdits(file.chunks, completed(editsOf(file, range, action)));
}

describe('the manual', () => {
  for (const code of [...knownCodes()].filter(each => /^(?:lint|dse|sccp|mem2reg|simplifycfg)\//.test(each) && each !== 'lint/old-form')) {
    it(`shows ${code} truly`, () => {
      const [group] = code.split('/'),
        passes = group === 'lint' ? '' : group;
      const [before, after] = examplesOf(code),
        report = reports(before, passes).find(each => each.code === code);
      assert.ok(report, 'the first example does not get it');
      assert.deepEqual(
        reports(after, passes).filter(each => each.code === code || each.severity === 'error' || each.code.startsWith('lint/')),
        [],
      );
      if (group === 'lint') return;
      const results = [afterQuickFix(before, passes, report), fixAll(before, passes)].map(withoutComments);
      assert.ok(results.includes(withoutComments(after)), `the fix gives:\n${results[0]}`);
    });
  }
});
