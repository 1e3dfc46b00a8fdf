import { allReports } from '../../server/src/document/reports';
import { completed } from '../../server/src/document/steps';
import { repairsAt } from '../../server/src/ide/repairs/offer';
import { applyEdits, normalised } from '../../server/src/rewrite/edit-list';
import { lineRange, open } from './ir';

export function afterRepair(document, repair) {
  const edits = repair.edits();
  return applyEdits(document.source.chunks, normalised(Array.isArray(edits) ? edits : completed(edits)));
}

export const repairTitles = (text, line) => repairsAt(open(text, ''), lineRange(line)).map(({ title }) => title);

/** The text after the first repair whose title matches, on any line with a diagnostic. It is unchanged if none is offered. */
export function repaired(text, pattern) {
  const document = open(text, '');
  for (const line of new Set(allReports(document).map(({ range }) => range.start.line))) {
    const repair = repairsAt(document, lineRange(line)).find(({ title }) => pattern.test(title));
    if (repair !== undefined) return afterRepair(document, repair);
  }
  return text;
}
