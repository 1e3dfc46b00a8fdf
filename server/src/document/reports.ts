/** Problems, mistakes and findings as the user sees them. */
import type { Range } from 'vscode-languageserver-textdocument';
import { type Evidence, withLines } from '../analysis/wording';
import type { Global } from '../ir/values';
import type { Mistake } from '../lint/mistake';
import { Effect, type Finding } from '../passes/finding';
import type { Chunk } from '../syntax/chunk';
import type { Problem } from '../syntax/problem';
import type { Document } from './document';
import type { FunctionFindings } from './function-findings';
import type { GlobalFinding } from './global-findings';
import { isIgnored } from './ignores';
import { type Levels, codeOf } from './levels';
import { keyOf } from './save-policy';
import type { RuleLevel, Severity } from './settings';
import { underlineOf } from './underline';

export type { Severity };

interface Related {
  readonly range: Range;
  readonly message: string;
}

export interface Report {
  readonly range: Range;
  readonly severity: Severity;
  readonly code: string;
  readonly message: string;
  readonly isFaded: boolean;
  /** It tells the reader something, but is nothing that must be fixed. */
  readonly isAdvisory?: boolean;
  readonly related: readonly Related[];
}

/** Something that is shown in a chunk. Its words are made only when they are asked for. */
export interface Entry {
  readonly start: number;
  readonly severity: Severity;
  report(): Report;
}

const MOST_RELATED = 10;

export const withLineNumbers = (chunk: Chunk, message: string): string =>
  withLines(message, start => `line ${chunk.positionAt(start).line + 1}`);

function atName({ source }: Document, global: Global, message: string): Related[] {
  const { definition } = source.symbolOf(global);
  return definition === undefined ? [] : [{ range: definition.chunk.rangeOf(definition), message }];
}

function relatedTo(document: Document, chunk: Chunk, evidence: readonly Evidence[]): Related[] {
  return evidence.slice(0, MOST_RELATED).flatMap(({ instruction, note, owner }) => {
    const message = withLineNumbers(chunk, note),
      home = owner === undefined ? chunk : document.source.symbolOf(owner).definition?.chunk;
    // The other function may have been edited since, and then the instruction's offsets are of an older text.
    const isInPlace =
      home === chunk || (home && document.check(home).functions.some(({ body }) => body.values[instruction.id] === instruction));
    return isInPlace ? [{ range: home!.rangeOf(underlineOf(home!, instruction)), message }] : atName(document, owner!, message);
  });
}

const usualLevelOf = ({ isWarning }: Problem): Severity => (isWarning ? 'warning' : 'error');

export function reportProblem(chunk: Chunk, problem: Problem, severity = usualLevelOf(problem)): Report {
  const { code, message, related, elsewhere } = problem,
    other = related === undefined ? elsewhere?.() : { ...related, chunk };
  return {
    range: chunk.rangeOf(problem),
    severity,
    code,
    message,
    isFaded: false,
    related: other === undefined ? [] : [{ range: other.chunk.rangeOf(other), message: other.message }],
  };
}

/** For a finding whose rule is not off. */
export function reportFinding(document: Document, chunk: Chunk, finding: Finding, message = finding.rule.message(finding)): Report {
  const { rule, instruction } = finding,
    { block } = instruction;
  return {
    range: chunk.rangeOf(
      rule.coversBlock ? { start: block!.start, end: block!.last!.end } : underlineOf(chunk, instruction, finding.focus),
    ),
    severity: document.levels.ofFinding(finding) as Severity,
    isAdvisory: rule.isOptional,
    code: codeOf(rule),
    message: withLineNumbers(chunk, message),
    isFaded: rule.effect === Effect.Removes,
    related: relatedTo(document, chunk, finding.evidence),
  };
}

const levelOfMistake = ({ levels }: Document, { rule, level }: Mistake): Severity =>
  (levels.setFor(`lint/${rule}`) ?? level ?? 'warning') as Severity;

/** For a mistake whose rule is not off. */
export const reportMistake = (document: Document, chunk: Chunk, mistake: Mistake): Report => ({
  range: chunk.rangeOf(underlineOf(chunk, mistake.instruction, mistake.focus)),
  severity: levelOfMistake(document, mistake),
  code: `lint/${mistake.rule}`,
  message: withLineNumbers(chunk, mistake.message()),
  isFaded: false,
  related: [
    ...relatedTo(document, chunk, mistake.evidence),
    ...(mistake.declarations ?? []).flatMap(({ global, note }) => atName(document, global, note)),
  ],
});

export function levelOfGlobalFinding({ levels }: Document, { name, definition }: Pick<GlobalFinding, 'name' | 'definition'>): RuleLevel {
  if (isIgnored(definition.chunk, definition, `sccp/${name}`)) return 'off';
  return levels.setFor(`sccp/${name}`) ?? levels.inPass('sccp', name === 'uncalled' ? 'hint' : 'information');
}

export function reportGlobalFinding(document: Document, finding: GlobalFinding): Report {
  const { name, definition, message } = finding,
    isAdvisory = name === 'uncalled';
  return {
    range: definition.chunk.rangeOf(definition),
    severity: levelOfGlobalFinding(document, finding) as Severity,
    code: `sccp/${name}`,
    message,
    isFaded: isAdvisory,
    isAdvisory,
    related: [],
  };
}

/** A comment silences a warning, but never what LLVM rejects. */
export function problemEntries(levels: Levels, chunk: Chunk, problems: readonly Problem[]): Entry[] {
  return problems.flatMap((problem): Entry[] => {
    const severity = levels.setFor(problem.code) ?? usualLevelOf(problem);
    if (severity === 'off' || (problem.isWarning && isIgnored(chunk, problem, problem.code))) return [];
    return [{ start: problem.start, severity, report: () => reportProblem(chunk, problem, severity) }];
  });
}

/** Every keystroke publishes the same entries again, and most leave them on their lines. So a report is kept until its chunk moves. */
abstract class KeptEntry implements Entry {
  private latest: Report | undefined = undefined;
  private firstLine = -1;
  /** Those move by themselves. */
  protected citesOtherChunks = false;

  constructor(
    protected readonly chunk: Chunk,
    readonly start: number,
    readonly severity: Severity,
  ) {}

  report(): Report {
    if (this.latest === undefined || this.firstLine !== this.chunk.firstLine || this.citesOtherChunks) this.latest = this.make();
    this.firstLine = this.chunk.firstLine;
    return this.latest;
  }

  protected abstract make(): Report;
}

class FindingEntry extends KeptEntry {
  private message: string | undefined = undefined;

  constructor(
    private readonly document: Document,
    chunk: Chunk,
    private readonly finding: Finding,
  ) {
    super(chunk, finding.instruction.start, document.levels.ofFinding(finding) as Severity);
  }

  protected make(): Report {
    const { finding } = this;
    this.citesOtherChunks = finding.evidence.some(({ owner }) => owner !== undefined);
    return reportFinding(this.document, this.chunk, finding, (this.message ??= finding.rule.message(finding)));
  }
}

class GlobalEntry extends KeptEntry {
  constructor(
    private readonly document: Document,
    private readonly finding: GlobalFinding,
  ) {
    super(finding.definition.chunk, finding.definition.start, levelOfGlobalFinding(document, finding) as Severity);
  }

  protected make(): Report {
    return reportGlobalFinding(this.document, this.finding);
  }
}

/** In the order of the text. With `keys`, only those that the save policy lets through. */
export function findingEntries(
  document: Document,
  chunk: Chunk,
  results: readonly FunctionFindings[],
  keys?: ReadonlySet<string>,
): Entry[] {
  const entries: Entry[] = [];
  for (const { findings, mistakes } of results) {
    for (const mistake of mistakes) {
      if (keys?.has(keyOf('lint', mistake.instruction)) === false) continue;
      const report = (): Report => reportMistake(document, chunk, mistake);
      entries.push({ start: mistake.instruction.start, severity: levelOfMistake(document, mistake), report });
    }
    for (const finding of findings)
      if (keys?.has(keyOf(finding.rule.pass, finding.instruction)) !== false) entries.push(new FindingEntry(document, chunk, finding));
  }
  return results.some(({ mistakes }) => mistakes.length > 0) ? entries.toSorted((a, b) => a.start - b.start) : entries;
}

export const globalEntry = (document: Document, finding: GlobalFinding): Entry => new GlobalEntry(document, finding);

/** How many of the problems make LLVM reject the text, whatever level they are shown at. */
export const errorCount = (document: Document): number =>
  [...document.withProblems].reduce((sum, chunk) => sum + document.problemsOf(chunk).filter(problem => !problem.isWarning).length, 0);

/** One kind of entry, by chunk, in the order of the text. */
export interface Entries {
  readonly chunks: readonly Chunk[];
  entriesOf(chunk: Chunk): readonly Entry[];
}

export const problemsOf = (document: Document): Entries => ({
  chunks: [...document.withProblems].toSorted((a, b) => a.index - b.index),
  entriesOf: chunk => problemEntries(document.levels, chunk, document.problemsOf(chunk)),
});

export function shownFindingsOf({ shown, shownOfGlobals }: Document): Entries {
  const others = shownOfGlobals.chunks.filter(chunk => !shown.has(chunk));
  return {
    chunks: others.length === 0 ? shown.chunks : shown.chunks.concat(others).toSorted((a, b) => a.index - b.index),
    entriesOf: chunk => (shownOfGlobals.has(chunk) ? [...shownOfGlobals.in(chunk), ...shown.in(chunk)] : shown.in(chunk)),
  };
}

export function reportsOf({ chunks, entriesOf }: Entries): Report[] {
  const reports: Report[] = [];
  for (const chunk of chunks) for (const entry of entriesOf(chunk)) reports.push(entry.report());
  return reports;
}

/** All that has been found so far: errors first. */
export const allReports = (document: Document): Report[] => [...reportsOf(problemsOf(document)), ...reportsOf(shownFindingsOf(document))];
