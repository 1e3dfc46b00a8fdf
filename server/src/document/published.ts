/** Which of a file's reports an editor is sent. */
import type { Chunk } from '../syntax/chunk';
import type { Document, LineRange } from './document';
import { type Entries, type Entry, type Report, problemsOf, reportsOf, shownFindingsOf } from './reports';
import { SEVERITIES } from './settings';
import { type Counts, noCounts, totalOf } from './shown-findings';
import type { TextFile } from './text-file';

/** VS Code draws only the first 500 diagnostics of a file. That is also as many as a keystroke can afford to send. */
export const FEW_REPORTS = 500;
/** Other editors have no limit, but slow down. */
export const MANY_REPORTS = 10_000;
const MOST_ERRORS = 300;
/** Beyond the views themselves. Every keystroke sends them again, so they are few. */
const NEARBY = 40;

/** What is published from: a file, and those of its modules that have been worked on. */
export interface Shown {
  readonly file: TextFile;
  readonly documents: readonly Document[];
  readonly views: readonly LineRange[];
}

function joined(all: readonly Entries[]): Entries {
  const parts = all.filter(({ chunks }) => chunks.length > 0);
  if (parts.length === 1) return parts[0];
  const owners = new Map<Chunk, Entries[]>();
  for (const part of parts) for (const chunk of part.chunks) owners.set(chunk, [...(owners.get(chunk) ?? []), part]);
  return {
    chunks: [...owners.keys()].toSorted((a, b) => a.firstLine - b.firstLine),
    entriesOf: chunk => owners.get(chunk)!.flatMap(({ entriesOf }) => entriesOf(chunk)),
  };
}

const problemsIn = ({ file, documents }: Shown): Entries => joined([...documents.map(problemsOf), file.testEntries]);
const findingsIn = ({ documents }: Shown): Entries => joined(documents.map(shownFindingsOf));

export function countsOf(shown: Shown): Counts {
  const counts = noCounts(),
    { chunks, entriesOf } = problemsIn(shown);
  for (const { severity } of chunks.flatMap(entriesOf)) counts[severity]++;
  for (const document of shown.documents)
    for (const severity of SEVERITIES) counts[severity] += document.shown.counts[severity] + document.shownOfGlobals.counts[severity];
  return counts;
}

const only = ({ chunks, entriesOf }: Entries, isWanted: (entry: Entry) => boolean): Entries => ({
  chunks,
  entriesOf: chunk => entriesOf(chunk).filter(isWanted),
});

/**
 * Everything if it fits. Otherwise hints give way first, since the Problems list leaves them out; and then each kind is cut
 * down to what is in and near the views.
 */
export function publishedReports(shown: Shown, limit: number): Report[] {
  const counts = countsOf(shown),
    problems = problemsIn(shown),
    findings = findingsIn(shown);
  if (totalOf(counts) <= limit) return [...reportsOf(problems), ...reportsOf(findings)];
  if (totalOf(counts) - counts.hint <= limit - NEARBY) {
    const listed = [...reportsOf(problems), ...reportsOf(only(findings, ({ severity }) => severity !== 'hint'))],
      hints = only(findings, ({ severity }) => severity === 'hint');
    return [...listed, ...nearest(hints, shown.views, NEARBY, limit - listed.length)];
  }
  return reportsNear(shown);
}

/** Few enough to send at every keystroke, however large the file is. */
export function reportsNear(shown: Shown): Report[] {
  const errors = nearest(problemsIn(shown), shown.views, MOST_ERRORS, MOST_ERRORS);
  return [...errors, ...nearest(findingsIn(shown), shown.views, NEARBY, FEW_REPORTS - errors.length)];
}

/** The entries in the views and up to `nearby` more, but at most `most`. */
function nearest({ chunks, entriesOf }: Entries, views: readonly LineRange[], nearby: number, most: number): Report[] {
  const distanceTo = (line: number): number => Math.min(...views.map(({ first, last }) => Math.max(0, first - line, line - last)));
  const near = new Set<Chunk>();
  for (const { first, last } of views) {
    const above = chunks.findLastIndex(chunk => chunk.firstLine + chunk.lineBreaks < first);
    for (let i = above, outside = 0; i >= 0 && outside < nearby; i--) {
      if (entriesOf(chunks[i]).length > 0) near.add(chunks[i]);
      outside += entriesOf(chunks[i]).length;
    }
    for (let i = above + 1, outside = 0; i < chunks.length && outside < nearby; i++) {
      if (entriesOf(chunks[i]).length > 0) near.add(chunks[i]);
      if (chunks[i].firstLine > last) outside += entriesOf(chunks[i]).length;
    }
  }
  const candidates = [...near].flatMap(chunk =>
    entriesOf(chunk).map(entry => {
      const { line } = chunk.positionAt(entry.start);
      return { entry, line, distance: distanceTo(line) };
    }),
  );
  const count = Math.min(most, nearby + candidates.filter(({ distance }) => distance === 0).length);
  return candidates
    .toSorted((a, b) => a.distance - b.distance)
    .slice(0, count)
    .toSorted((a, b) => a.line - b.line)
    .map(({ entry }) => entry.report());
}
