/** The reports of a whole file, for a reader who waits for all of them. */
import type { Document } from './document';
import { type Entry, type Report, errorCount, problemsOf, reportsOf } from './reports';
import { SEVERITIES, type Severity } from './settings';
import type { TextFile } from './text-file';

function* finalEntries(document: Document): Generator<Entry> {
  document.checkAll();
  const { chunks, entriesOf } = problemsOf(document);
  yield* chunks.flatMap(entriesOf);
  document.solve();
  for (const chunk of document.source.chunks) {
    document.analyse(chunk);
    yield* document.shownOfGlobals.in(chunk);
    yield* document.shown.in(chunk);
    document.release(chunk);
  }
}

/** For each module, its errors and then its findings. A chunk is analysed when its turn comes, and forgotten after it. */
export function* finalReports(file: TextFile, least: Severity = 'hint'): Generator<Report> {
  const wanted = new Set(SEVERITIES.slice(0, SEVERITIES.indexOf(least) + 1));
  yield* reportsOf(file.testEntries).filter(({ severity }) => wanted.has(severity));
  for (const document of file.documents()) {
    document.skipsHints = least !== 'hint' && !document.levels.raisesHints;
    for (const entry of finalEntries(document)) if (wanted.has(entry.severity)) yield entry.report();
    document.skipsHints = false;
    const section = file.sectionAt(document.source.chunks[0].firstLine);
    if (section?.loaded === document) section.loaded = undefined;
  }
}

function checkedDocuments(file: TextFile): Document[] {
  const documents = [...file.documents()];
  for (const document of documents) document.checkAll();
  return documents;
}

/** The errors and warnings that need no pass. */
export const problemReports = (file: TextFile): Report[] =>
  [file.testEntries, ...checkedDocuments(file).map(problemsOf)].flatMap(reportsOf);

/** Whether LLVM would accept every module, whatever levels the errors are shown at. */
export const isValid = (file: TextFile): boolean => checkedDocuments(file).every(document => errorCount(document) === 0);
