import { FunctionAnalyses } from '../analysis/function-analyses';
import { Solution } from '../analysis/propagation/solver';
import { mistakesIn } from '../lint';
import type { Mistake } from '../lint/mistake';
import { findingsIn } from '../passes/driver';
import { type Finding, type PassName, isFixedByAll } from '../passes/finding';
import type { Chunk, FunctionSource } from '../syntax/chunk';
import type { TextChange } from '../syntax/chunked-text';
import { SourceModule } from '../syntax/source-module';
import type { Encoding } from '../syntax/strings';
import { type CheckedChunk, type CheckedFunction, checkChunk } from '../verify/chunk';
import { type GlobalFinding, globalFindingsIn } from './global-findings';
import { CalleeSummaries, hiddenBy } from './mistakes';
import { ModuleAnalysis } from './module-analysis';
import { type Settings, enabledPasses } from './settings';
import { type Steps, completed } from './steps';

export interface LineRange {
  readonly first: number;
  readonly last: number;
}

export interface FunctionFindings {
  readonly function: CheckedFunction;
  readonly findings: readonly Finding[];
  readonly mistakes: readonly Mistake[];
}

export interface DocumentOptions {
  readonly settings: Settings;
  readonly encoding?: Encoding;
  /** Told of a fault in irlens itself, which costs only the chunk or function at hand. */
  readonly onFault: (error: unknown) => void;
}

/** With more chunks than this, solving the module is too slow to do on every request. */
const MOST_CHUNKS_OF_SMALL = 300;

const textOf = ({ chunk, start, end }: FunctionSource): string => chunk.text.slice(start, end);

const renewed = (checked: CheckedFunction): CheckedFunction => ({
  ...checked,
  analyses: checked.analyses && new FunctionAnalyses(checked.body),
});

/**
 * An open document and all that is known of it. An edit only drops results and queues work; the caller decides when
 * that is done. A result that is present is true of the current text, but for what it takes from other functions:
 * that is brought up to date by `solve`.
 */
export class Document {
  readonly source: SourceModule;
  settings: Settings;
  passes: ReadonlySet<PassName>;
  /** The chunks that have problems, and those that have findings. */
  readonly withProblems = new Set<Chunk>();
  readonly withFindings = new Map<Chunk, readonly FunctionFindings[]>();
  globalFindings: readonly GlobalFinding[] = [];
  readonly moduleAnalysis: ModuleAnalysis;
  /** Counts the times that solving has changed what is known of a function that was not edited. */
  revision = 0;
  readonly onFault: DocumentOptions['onFault'];
  private functionFindingCount = 0;
  private readonly summaries = new CalleeSummaries(this);
  private readonly checked = new Map<Chunk, CheckedChunk>();
  private readonly unchecked: Set<Chunk>;
  private readonly unanalysed = new Set<Chunk>();
  /** Chunks with a function that has been edited since the last save. */
  private readonly withdrawn = new Set<Chunk>();
  /** The analysis in the middle of which `work` paused. */
  private paused: { readonly chunk: Chunk; readonly steps: Steps<void> } | undefined = undefined;
  /** The module's features when the present findings and solution were made, or -1 if they were not always the same. */
  private analysedFeatures: number | undefined = undefined;

  constructor(text: string, { settings, encoding = 'utf8', onFault }: DocumentOptions) {
    this.source = new SourceModule(text, encoding);
    this.settings = settings;
    this.passes = enabledPasses(settings);
    this.onFault = onFault;
    this.moduleAnalysis = new ModuleAnalysis(this.source, chunk => this.check(chunk));
    this.unchecked = new Set(this.source.chunks);
    this.reanalyseAll();
  }

  /** How many steps of work are queued. */
  get backlog(): number {
    return this.unchecked.size + this.unanalysed.size + (this.needsSolving ? 1 : 0);
  }

  get findingCount(): number {
    return this.functionFindingCount + this.globalFindings.length;
  }

  /** Whether every error has been found. */
  get isChecked(): boolean {
    return this.unchecked.size === 0;
  }

  get isLarge(): boolean {
    return this.source.chunks.length > MOST_CHUNKS_OF_SMALL;
  }

  get needsSolving(): boolean {
    return this.moduleAnalysis.isStale && this.settings.trigger !== 'off';
  }

  /** Returns the new chunks, which the user is waiting to hear about. */
  edit(changes: readonly TextChange[]): readonly Chunk[] {
    const { removed, added, affected, changesMeanings, changesReadMetadata } = this.source.edit(changes);
    this.paused = undefined;
    const shown = new Map(
      removed
        .filter(chunk => !this.withdrawn.has(chunk))
        .flatMap(chunk => chunk.declarations.functions)
        .map(source => [source.symbol, source]),
    );
    for (const chunk of removed) {
      this.forget(chunk);
      this.withdrawn.delete(chunk);
    }
    for (const chunk of added) {
      const isEdited = chunk.declarations.functions.some(
        source => !shown.has(source.symbol) || textOf(shown.get(source.symbol)!) !== textOf(source),
      );
      if (isEdited && this.settings.trigger !== 'onType') this.withdrawn.add(chunk);
    }
    for (const chunk of [...added, ...affected]) {
      this.forget(chunk);
      this.unchecked.add(chunk);
      this.queueAnalysis(chunk);
    }
    if (changesReadMetadata) {
      // What is kept for a function, here or by a feature, may rest on the old metadata.
      for (const [chunk, { problems, functions }] of this.checked) this.checked.set(chunk, { problems, functions: functions.map(renewed) });
      this.reanalyseAll();
    }
    this.moduleAnalysis.invalidate(changesMeanings || affected.size > 0);
    this.globalFindings = this.globalFindings.filter(({ definition }) => definition.chunk.index >= 0);
    return added;
  }

  save(): void {
    const edited = [...this.withdrawn];
    this.withdrawn.clear();
    for (const chunk of edited) this.queueAnalysis(chunk);
  }

  configure(settings: Settings): void {
    this.settings = settings;
    this.passes = enabledPasses(settings);
    this.withdrawn.clear();
    this.reanalyseAll();
  }

  /** Does queued work, errors before findings, until `shouldPause` says so or none is left. */
  work(shouldPause: () => boolean = () => false): void {
    if (this.isChecked) this.noteFeatures();
    while (this.backlog > 0) {
      for (const chunk of this.unchecked) {
        this.check(chunk);
        if (shouldPause()) return;
      }
      this.noteFeatures();
      while (this.needsSolving) {
        this.solveFurther();
        if (shouldPause()) return;
      }
      for (const chunk of this.unanalysed) {
        const steps = this.paused?.chunk === chunk ? this.paused.steps : this.analyseInSteps(chunk);
        this.paused = { chunk, steps };
        while (!steps.next().done) if (shouldPause()) return;
        if (shouldPause()) return;
      }
    }
  }

  /** Finds every error now, and leaves the passes for later. */
  checkAll(): void {
    for (const chunk of this.unchecked) this.check(chunk);
    this.noteFeatures();
  }

  /** Finds every error, and brings what functions know of each other up to date. */
  solve(): void {
    completed(this.solveInSteps());
  }

  *solveInSteps(): Steps<void> {
    for (const chunk of this.unchecked) {
      this.check(chunk);
      yield;
    }
    this.noteFeatures();
    while (this.moduleAnalysis.isStale) {
      this.solveFurther();
      yield;
    }
  }

  chunksIn({ first, last }: LineRange): readonly Chunk[] {
    const { text } = this.source;
    return text.chunks.slice(text.chunkAtLine(first).index, text.chunkAtLine(last).index + 1);
  }

  check(chunk: Chunk): CheckedChunk {
    let result = this.checked.get(chunk);
    if (result === undefined) {
      result = this.guarded(() => checkChunk(this.source, chunk)) ?? { problems: [], functions: [] };
      this.checked.set(chunk, result);
      this.unchecked.delete(chunk);
      if (result.problems.length > 0) this.withProblems.add(chunk);
    }
    return result;
  }

  /** The chunk's findings, made now if they were queued. A chunk that waits for a save has none. */
  analyse(chunk: Chunk): readonly FunctionFindings[] {
    this.check(chunk);
    if (this.unanalysed.has(chunk)) completed(this.paused?.chunk === chunk ? this.paused.steps : this.analyseInSteps(chunk));
    return this.withFindings.get(chunk) ?? [];
  }

  /** Analyses the chunks that the user is looking at, without waiting for the module's first solution. */
  analyseFirst(chunks: readonly Chunk[]): void {
    const { moduleAnalysis } = this,
      waiting = chunks.filter(chunk => this.unanalysed.has(chunk));
    if (waiting.length > 0 && this.needsSolving && moduleAnalysis.solution === undefined)
      this.guarded(() => moduleAnalysis.solveAround(waiting));
    for (const chunk of chunks) this.analyse(chunk);
  }

  /** Whether the passes' results are shown for the chunk. */
  isAnalysed(chunk: Chunk): boolean {
    return this.settings.trigger !== 'off' && !this.withdrawn.has(chunk);
  }

  /** Whether fix-all would change the function's current text, whether or not its findings are shown. */
  *needsFixing(checked: CheckedFunction): Steps<boolean> {
    const { chunk } = checked.source,
      isKnown = this.isAnalysed(chunk) && !this.unanalysed.has(chunk);
    const findings = isKnown
      ? this.withFindings.get(chunk)?.find(result => result.function === checked)?.findings
      : (yield* this.findingsOf(checked, isFixedByAll)).findings;
    return findings?.some(isFixedByAll) ?? false;
  }

  /** Which findings may be shown and fixed in a function, or in a scratch copy of it. */
  filterFor(checked: CheckedFunction): (finding: Finding) => boolean {
    const isHidden = hiddenBy(this.analyse(checked.source.chunk).find(result => result.function === checked)?.mistakes ?? []);
    return finding => !isHidden(finding);
  }

  guarded<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      this.onFault(error);
      return undefined;
    }
  }

  *guardedSteps<Result>(steps: Steps<Result>): Steps<Result | undefined> {
    try {
      return yield* steps;
    } catch (error) {
      this.onFault(error);
      return undefined;
    }
  }

  private *analyseInSteps(chunk: Chunk): Steps<void> {
    const { functions } = this.check(chunk),
      results: FunctionFindings[] = [];
    this.relyOnFeatures();
    for (const checked of functions) {
      const result = yield* this.findingsOf(checked);
      if (result.findings.length + result.mistakes.length > 0) results.push(result);
    }
    this.unanalysed.delete(chunk);
    if (this.paused?.chunk === chunk) this.paused = undefined;
    if (results.length > 0) this.withFindings.set(chunk, results);
    for (const { findings } of results) this.functionFindingCount += findings.length;
  }

  private *findingsOf(checked: CheckedFunction, isEnough?: (finding: Finding) => boolean): Steps<FunctionFindings> {
    const { analyses } = checked;
    if (analyses === undefined) return { function: checked, findings: [], mistakes: [] };
    const { moduleAnalysis, passes } = this,
      computed = moduleAnalysis.solution?.computed,
      context = moduleAnalysis.summaryOf(analyses)?.context;
    let solution = computed?.get(analyses);
    const mistakes =
        (yield* this.guardedSteps(mistakesIn(analyses, () => (solution ??= Solution.of(analyses, context)), this.summaries.of))) ?? [],
      isHidden = hiddenBy(mistakes);
    const findings = yield* this.guardedSteps(
      findingsIn(analyses, { passes, context, solution, isWanted: finding => !isHidden(finding) }, isEnough),
    );
    computed?.delete(analyses);
    analyses.release();
    return { function: checked, findings: findings ?? [], mistakes };
  }

  /** When that finishes the solving, the functions that have news are analysed again. */
  private solveFurther(): void {
    const { moduleAnalysis } = this,
      before = moduleAnalysis.solution;
    this.relyOnFeatures();
    const isFinished = this.guarded(() => moduleAnalysis.step());
    if (isFinished === false) return;
    if (isFinished === undefined) moduleAnalysis.finish(undefined);
    const { solution } = moduleAnalysis;
    for (const {
      analyses,
      source: { chunk },
    } of moduleAnalysis.outline.functions) {
      if (
        before?.summaries.get(analyses) === solution?.summaries.get(analyses) ||
        this.unanalysed.has(chunk) ||
        !this.checked.has(chunk) ||
        !this.isAnalysed(chunk)
      )
        continue;
      this.dropFindings(chunk);
      this.unanalysed.add(chunk);
      this.revision++;
    }
    for (const chunk of this.guarded(() => this.summaries.refresh()) ?? []) {
      if (this.unanalysed.has(chunk) || !this.isAnalysed(chunk)) continue;
      this.dropFindings(chunk);
      this.queueAnalysis(chunk);
      this.revision++;
    }
    this.globalFindings =
      (solution && this.passes.has('sccp') && this.settings.trigger !== 'off'
        ? this.guarded(() => globalFindingsIn(this, solution))
        : undefined) ?? [];
  }

  private relyOnFeatures(): void {
    const { features } = this.source.module;
    if (this.analysedFeatures !== features) this.analysedFeatures = this.analysedFeatures === undefined ? features : -1;
  }

  /** Which fixes can be written depends on the whole file's dialect, which is known only once every body has been read. */
  private noteFeatures(): void {
    if (this.analysedFeatures !== undefined && this.analysedFeatures !== this.source.module.features) this.reanalyseAll();
  }

  private reanalyseAll(): void {
    this.analysedFeatures = this.paused = undefined;
    this.withFindings.clear();
    this.functionFindingCount = 0;
    this.unanalysed.clear();
    this.globalFindings = [];
    this.moduleAnalysis.finish(undefined);
    this.moduleAnalysis.invalidate(false);
    for (const chunk of this.source.chunks) this.queueAnalysis(chunk);
  }

  private queueAnalysis(chunk: Chunk): void {
    if (chunk.declarations.functions.length > 0 && this.isAnalysed(chunk)) this.unanalysed.add(chunk);
  }

  private dropFindings(chunk: Chunk): void {
    for (const { findings } of this.withFindings.get(chunk) ?? []) this.functionFindingCount -= findings.length;
    this.withFindings.delete(chunk);
  }

  private forget(chunk: Chunk): void {
    this.dropFindings(chunk);
    for (const holder of [this.checked, this.unchecked, this.unanalysed, this.withProblems]) holder.delete(chunk);
  }
}
