/** Problems and findings as the user sees them. */
import type { Range } from 'vscode-languageserver-textdocument';
import { withLines } from '../analysis/wording';
import type { Mistake } from '../lint/mistake';
import { Effect, type Finding } from '../passes/finding';
import type { Chunk } from '../syntax/chunk';
import type { Problem } from '../syntax/problem';
import type { Document, LineRange } from './document';
import type { GlobalFinding } from './global-findings';

export type Severity = 'error' | 'warning' | 'information' | 'hint';

export interface Report {
  readonly range: Range;
  readonly severity: Severity;
  readonly code: string;
  readonly message: string;
  readonly isFaded: boolean;
  /** It tells the reader something, but is nothing that must be fixed. */
  readonly isAdvisory?: boolean;
  readonly related: readonly { readonly range: Range; readonly message: string }[];
}

const MOST_RELATED = 10;

export function reportProblem(chunk: Chunk, problem: Problem): Report {
  const { code, message, related, elsewhere, isWarning } = problem,
    other = related === undefined ? elsewhere?.() : { ...related, chunk };
  return {
    range: chunk.rangeOf(problem),
    severity: isWarning ? 'warning' : 'error',
    code,
    message,
    isFaded: false,
    related: other === undefined ? [] : [{ range: other.chunk.rangeOf(other), message: other.message }],
  };
}

export function reportFinding(document: Document, chunk: Chunk, finding: Finding, message = finding.rule.message(finding)): Report {
  const { rule, instruction } = finding,
    { block } = instruction;
  const severity =
    (finding.level ?? rule.level) === 'hint' || rule.effect === Effect.Canonicalises || rule.isOptional
      ? 'hint'
      : (document.settings.severities[rule.pass] as Severity);
  return {
    range: chunk.rangeOf(rule.coversBlock ? { start: block!.start, end: block!.last!.end } : instruction),
    severity,
    isAdvisory: rule.isOptional,
    code: `${rule.pass}/${rule.name}`,
    message: withLines(message, start => `line ${chunk.positionAt(start).line + 1}`),
    isFaded: rule.effect === Effect.Removes,
    related: finding.evidence
      .slice(0, MOST_RELATED)
      .map(evidence => ({ range: chunk.rangeOf(evidence.instruction), message: evidence.note })),
  };
}

export const reportMistake = (chunk: Chunk, mistake: Mistake): Report => ({
  range: chunk.rangeOf(mistake.instruction),
  severity: 'warning',
  code: `lint/${mistake.rule}`,
  message: withLines(mistake.message(), start => `line ${chunk.positionAt(start).line + 1}`),
  isFaded: false,
  related: mistake.evidence
    .filter(({ owner }) => owner === undefined)
    .map(({ instruction, note }) => ({ range: chunk.rangeOf(instruction), message: note })),
});

export function reportGlobalFinding({ settings }: Document, { name, definition, message }: GlobalFinding): Report {
  const isAdvisory = name === 'uncalled',
    severity = isAdvisory ? 'hint' : (settings.severities.sccp as Severity);
  return {
    range: definition.chunk.rangeOf(definition),
    severity,
    code: `sccp/${name}`,
    message,
    isFaded: isAdvisory,
    isAdvisory,
    related: [],
  };
}

export const errorCount = (document: Document): number =>
  [...document.withProblems].reduce((sum, chunk) => sum + document.check(chunk).problems.filter(problem => !problem.isWarning).length, 0);

/** One kind of result, by chunk, in the order of the text. */
interface Results<Item> {
  readonly chunks: readonly Chunk[];
  itemsOf(chunk: Chunk): readonly Item[];
  startOf(item: Item): number;
  report(chunk: Chunk, item: Item): Report;
}

const inOrder = (chunks: Iterable<Chunk>): Chunk[] => [...chunks].toSorted((a, b) => a.index - b.index);

const problemsOf = (document: Document): Results<Problem> => ({
  chunks: inOrder(document.withProblems),
  itemsOf: chunk => document.check(chunk).problems,
  startOf: problem => problem.start,
  report: reportProblem,
});

function findingsOf(document: Document, messageOf?: (finding: Finding) => string): Results<Finding | Mistake | GlobalFinding> {
  const ofGlobals = new Map<Chunk, GlobalFinding[]>();
  for (const finding of document.globalFindings)
    ofGlobals.set(finding.definition.chunk, [...(ofGlobals.get(finding.definition.chunk) ?? []), finding]);
  return {
    chunks: document.source.chunks.filter(chunk => document.withFindings.has(chunk) || ofGlobals.has(chunk)),
    itemsOf: chunk => [
      ...(ofGlobals.get(chunk) ?? []),
      ...(document.withFindings.get(chunk)?.flatMap(({ findings, mistakes }) => [...mistakes, ...findings]) ?? []),
    ],
    startOf: finding => ('rule' in finding ? finding.instruction : finding.definition).start,
    report: (chunk, finding) =>
      'instruction' in finding && !('rewrite' in finding)
        ? reportMistake(chunk, finding)
        : 'rule' in finding
          ? reportFinding(document, chunk, finding, messageOf?.(finding))
          : reportGlobalFinding(document, finding),
  };
}

function* every<Item>({ chunks, itemsOf, report }: Results<Item>): Generator<Report> {
  for (const chunk of chunks) for (const item of itemsOf(chunk)) yield report(chunk, item);
}

/** Every keystroke publishes the same findings again. A message tells of its own function only, and holds no position. */
const messages = new WeakMap<Finding, string>();

function messageOf(finding: Finding): string {
  if (!messages.has(finding)) messages.set(finding, finding.rule.message(finding));
  return messages.get(finding)!;
}

/** All that has been found so far: errors first. */
export const allReports = (document: Document): Report[] => [...every(problemsOf(document)), ...every(findingsOf(document, messageOf))];

/** All that there is to find: errors first. A chunk is analysed when its turn comes, so the first reports do not wait for the last. */
export function* finalReports(document: Document): Generator<Report> {
  document.checkAll();
  yield* every(problemsOf(document));
  document.solve();
  const findings = findingsOf(document);
  for (const chunk of document.source.chunks) {
    document.analyse(chunk);
    for (const item of findings.itemsOf(chunk)) yield findings.report(chunk, item);
  }
}

/** VS Code draws only the first 500 diagnostics of a file. */
const MOST_PUBLISHED = 500;
const MOST_PUBLISHED_ERRORS = 300;
/** Beyond the views themselves. Every keystroke sends them again, so they are few. */
const NEARBY = 40;

/** Whether what is published depends on the views. */
export const exceedsLimit = (document: Document): boolean => document.findingCount + errorCount(document) > MOST_PUBLISHED;

/** Everything if it fits; otherwise errors first, and of each kind those in and nearest to the views. */
export function publishedReports(document: Document, views: readonly LineRange[]): Report[] {
  if (!exceedsLimit(document)) return allReports(document);
  const errors = nearest(problemsOf(document), views, MOST_PUBLISHED_ERRORS, MOST_PUBLISHED_ERRORS);
  return [...errors, ...nearest(findingsOf(document, messageOf), views, NEARBY, MOST_PUBLISHED - errors.length)];
}

/** The items in the views and up to `nearby` more, but at most `most`. */
function nearest<Item>(results: Results<Item>, views: readonly LineRange[], nearby: number, most: number): Report[] {
  const distanceTo = (line: number): number => Math.min(...views.map(({ first, last }) => Math.max(0, first - line, line - last)));
  const { chunks, itemsOf, startOf } = results,
    near = new Set<Chunk>();
  for (const { first, last } of views) {
    const above = chunks.findLastIndex(chunk => chunk.firstLine + chunk.lineBreaks < first);
    for (let i = above, outside = 0; i >= 0 && outside < nearby; i--) {
      near.add(chunks[i]);
      outside += itemsOf(chunks[i]).length;
    }
    for (let i = above + 1, outside = 0; i < chunks.length && outside < nearby; i++) {
      near.add(chunks[i]);
      if (chunks[i].firstLine > last) outside += itemsOf(chunks[i]).length;
    }
  }
  const candidates = [...near].flatMap(chunk =>
    itemsOf(chunk).map(item => {
      const { line } = chunk.positionAt(startOf(item));
      return { chunk, item, line, distance: distanceTo(line) };
    }),
  );
  const count = Math.min(most, nearby + candidates.filter(({ distance }) => distance === 0).length);
  return candidates
    .toSorted((a, b) => a.distance - b.distance)
    .slice(0, count)
    .toSorted((a, b) => a.line - b.line)
    .map(({ chunk, item }) => results.report(chunk, item));
}
