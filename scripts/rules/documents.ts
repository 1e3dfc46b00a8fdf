/** Runs the folds on a text, for the scripts of this folder. */
import { Document } from '../../server/src/document/document';
import { settingsWithOnly } from '../../server/src/document/settings';
import { completed } from '../../server/src/document/steps';
import { editsFor, fixesInSteps } from '../../server/src/ide/fixes';
import { applyEdits } from '../../server/src/rewrite/edit-list';

export function opened(text: string): Document {
  const document = new Document(text, {
    settings: settingsWithOnly(['instcombine']),
    onFault: error => {
      throw error;
    },
  });
  document.work();
  return document;
}

export function fixed(text: string): string {
  const document = opened(text);
  return applyEdits(document.source.chunks, editsFor(document, { scope: 'document' }));
}

/** The first finding of one rule in a text: its message, and the text after its quick-fix. */
export function quickFixOf(rule: string, text: string): { message: string; after: string } | undefined {
  const document = opened(text),
    everything = { start: { line: 0, character: 0 }, end: { line: text.split('\n').length - 1, character: 0 } };
  const fix = completed(fixesInSteps(document, everything)).find(({ report }) => report?.code === `instcombine/${rule}`);
  return fix && { message: fix.report!.message, after: applyEdits(document.source.chunks, editsFor(document, fix.target)) };
}
