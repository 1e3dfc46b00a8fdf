import { allReports } from '../../server/src/document/reports';
import { completed } from '../../server/src/document/steps';
import { repairEdits, repairsAt } from '../../server/src/ide/repairs/offer';
import { applyEdits } from '../../server/src/rewrite/edit-list';
import { lineRange, open } from './ir';

export const repairTitles = (text, line) => repairsAt(open(text, ''), lineRange(line)).map(({ title }) => title);

/** The text after the first repair whose title matches, on any line with a diagnostic. It is unchanged if none is offered. */
export function repaired(text, pattern) {
  const document = open(text, '');
  for (const line of new Set(allReports(document).map(({ range }) => range.start.line))) {
    const offered = repairsAt(document, lineRange(line));
    const index = offered.findIndex(({ title }) => pattern.test(title));
    if (index < 0) continue;
    const target = { scope: 'repair', range: lineRange(line), index, title: offered[index].title };
    return applyEdits(document.source.chunks, completed(repairEdits(document, target)));
  }
  return text;
}
