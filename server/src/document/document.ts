import { FunctionAnalyses } from '../analysis/function-analyses';
import type { Global } from '../ir/values';
import { type PassName, isFixedByAll } from '../passes/finding';
import type { Chunk } from '../syntax/chunk';
import type { TextChange } from '../syntax/chunked-text';
import { type Problem, inOrder } from '../syntax/problem';
import { SourceModule } from '../syntax/source-module';
import type { Encoding } from '../syntax/strings';
import { type CheckedChunk, type CheckedFunction, checkChunk, isSound } from '../verify/chunk';
import { type Filter, type FunctionFindings, filterOf, findingsOf } from './function-findings';
import { type GlobalFinding, definitionOf, globalFindingsIn } from './global-findings';
import { hasIgnores, unknownCodesIn } from './ignores';
import { Levels } from './levels';
import { CalleeSummaries } from './mistakes';
import { ModuleAnalysis } from './module-analysis';
import { provisionalProblems } from './provisional-problems';
import { findingEntries, globalEntry, levelOfGlobalFinding } from './reports';
import { SavePolicy, keyOf } from './save-policy';
import type { Settings } from './settings';
import { ShownFindings, totalOf } from './shown-findings';
import { type Steps, completed } from './steps';

export interface LineRange {
  readonly first: number;
  readonly last: number;
}

export interface DocumentOptions {
  readonly settings: Settings;
  readonly encoding?: Encoding;
  /** Nothing but its errors will be read after one fix-all, which therefore needs no copies of the functions. */
  readonly isFixedInPlace?: boolean;
  /** Told of a fault in irlens itself, which costs only the chunk or function at hand. */
  readonly onFault: (error: unknown) => void;
}

/** Where a module stands in a file of several. */
export interface Placement {
  readonly firstLine: number;
  /** Whether it holds only some functions of its module. */
  readonly isFragment: boolean;
  /** That of a fragment's module, where it is known. */
  readonly dataLayout?: string;
  /** The latest whole module before it, in which a fragment's globals and types are looked up. */
  wholeModule(): Document | undefined;
}

/** With more chunks than this, solving the module is too slow to do on every request. */
const MOST_CHUNKS_OF_SMALL = 300;

const renewed = (checked: CheckedFunction): CheckedFunction => ({
  ...checked,
  analyses: checked.analyses && new FunctionAnalyses(checked.body),
});

/**
 * One module's text and all that is known of it. An edit only drops results and queues work; the caller decides when
 * that is done. A result that is present is true of the current text, but for what it takes from other functions:
 * that is brought up to date by `solve`.
 */
export class Document {
  readonly source: SourceModule;
  settings: Settings;
  levels: Levels;
  readonly withProblems = new Set<Chunk>();
  readonly shown = new ShownFindings();
  readonly shownOfGlobals = new ShownFindings();
  globalFindings: readonly GlobalFinding[] = [];
  readonly calleeSummaries = new CalleeSummaries(this);
  readonly savePolicy = new SavePolicy();
  readonly moduleAnalysis: ModuleAnalysis;
  /** Counts the times that solving has changed what is known of a function that was not edited. */
  revision = 0;
  /** Set by a reader who will neither show nor fix a finding that is a hint by default. */
  skipsHints = false;
  readonly onFault: DocumentOptions['onFault'];
  private readonly isFixedInPlace: boolean;
  private readonly checked = new Map<Chunk, CheckedChunk>();
  /** Of long chunks that have been edited, and are not yet checked again. */
  private readonly provisional = new Map<Chunk, readonly Problem[]>();
  private readonly unchecked: Set<Chunk>;
  private readonly unanalysed = new Set<Chunk>();
  private readonly analysed = new Map<Chunk, readonly FunctionFindings[]>();
  /** Of functions that were linted for fix-all, and not analysed. */
  private filters = new WeakMap<CheckedFunction, Filter>();
  /** The analyses that have begun and not ended. */
  private readonly paused = new Map<Chunk, Steps<void>>();
  /** The module's features when the present findings and solution were made, or -1 if they were not always the same. */
  private analysedFeatures: number | undefined = undefined;

  constructor(
    text: string,
    { settings, encoding = 'utf8', isFixedInPlace = false, onFault }: DocumentOptions,
    readonly placement?: Placement,
  ) {
    this.source = new SourceModule(text, encoding, {
      isFragment: placement?.isFragment,
      dataLayout: placement?.dataLayout,
      version: settings.llvmVersion,
    });
    if (placement !== undefined) this.source.text.moveTo(placement.firstLine);
    this.settings = settings;
    this.levels = new Levels(settings);
    this.onFault = onFault;
    this.isFixedInPlace = isFixedInPlace;
    this.moduleAnalysis = new ModuleAnalysis(this.source, chunk => this.check(chunk));
    this.unchecked = new Set(this.source.chunks);
    this.reanalyseAll();
  }

  get passes(): ReadonlySet<PassName> {
    return this.levels.passes;
  }

  /** How many steps of work are queued. */
  get backlog(): number {
    return this.unchecked.size + this.unanalysed.size + (this.needsSolving ? 1 : 0);
  }

  get findingCount(): number {
    return totalOf(this.shown.counts) + totalOf(this.shownOfGlobals.counts);
  }

  /** Whether every error has been found. */
  get isChecked(): boolean {
    return this.unchecked.size === 0;
  }

  /** Whether every chunk has problems to show, if only provisional ones. */
  get isSkimmed(): boolean {
    return this.unchecked.size === this.provisional.size;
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
    this.paused.clear();
    if (this.settings.trigger === 'onSave') this.savePolicy.noteEdit(removed, added, chunk => this.keysFoundIn(chunk));
    const isLocal = changes.length === 1 && removed.length === 1 && added.length === 1 && !changesMeanings,
      known = isLocal ? this.knownProblemsOf(removed[0]) : undefined;
    for (const chunk of removed) this.forget(chunk);
    for (const chunk of [...added, ...affected]) {
      this.forget(chunk);
      this.unchecked.add(chunk);
      this.queueAnalysis(chunk);
    }
    const provisional = known && this.guarded(() => provisionalProblems(this.source, removed[0], known, added[0], changes[0]));
    if (provisional !== undefined) {
      this.provisional.set(added[0], provisional);
      if (provisional.length > 0) this.withProblems.add(added[0]);
    }
    if (changesReadMetadata) {
      // What is kept for a function, here or by a feature, may rest on the old metadata.
      for (const [chunk, { problems, functions }] of this.checked) this.checked.set(chunk, { problems, functions: functions.map(renewed) });
      this.reanalyseAll();
    }
    this.moduleAnalysis.invalidate(changesMeanings || affected.size > 0);
    this.globalFindings = this.globalFindings.filter(({ definition }) => definition.chunk.index >= 0);
    for (const chunk of removed) this.shownOfGlobals.set(chunk, []);
    this.filters = new WeakMap();
    return added;
  }

  save(): void {
    for (const chunk of this.savePolicy.save()) this.show(chunk);
  }

  configure(settings: Settings): void {
    this.settings = settings;
    this.levels = new Levels(settings);
    this.savePolicy.save();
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
        const steps = this.stepsFor(chunk);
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

  /** Those to show now. They may be provisional. */
  problemsOf(chunk: Chunk): readonly Problem[] {
    return this.knownProblemsOf(chunk) ?? this.check(chunk).problems;
  }

  check(chunk: Chunk): CheckedChunk {
    let result = this.checked.get(chunk);
    if (result === undefined) {
      result = this.guarded(() => checkChunk(this.source, chunk, this.isFixedInPlace)) ?? { problems: [], functions: [] };
      if (hasIgnores(chunk)) result = { ...result, problems: inOrder([...result.problems, ...unknownCodesIn(chunk)]) };
      this.checked.set(chunk, result);
      this.unchecked.delete(chunk);
      this.provisional.delete(chunk);
      if (result.problems.length > 0) this.withProblems.add(chunk);
      else this.withProblems.delete(chunk);
    }
    return result;
  }

  /** The chunk's findings, made now if they were queued. Those that wait for a save are among them. */
  analyse(chunk: Chunk): readonly FunctionFindings[] {
    this.check(chunk);
    if (this.unanalysed.has(chunk)) completed(this.stepsFor(chunk));
    return this.analysed.get(chunk) ?? [];
  }

  /** The same, for a caller that can pause. */
  *analyseInTurn(chunk: Chunk): Steps<readonly FunctionFindings[]> {
    while (this.unanalysed.has(chunk)) {
      this.stepsFor(chunk).next();
      yield;
    }
    return this.analyse(chunk);
  }

  /** Gives back the memory of a chunk's findings. They are made again on request. */
  release(chunk: Chunk): void {
    this.dropFindings(chunk);
    this.queueAnalysis(chunk);
  }

  /** Analyses the chunks that the user is looking at, without waiting for the module's first solution. */
  analyseFirst(chunks: readonly Chunk[]): void {
    const { moduleAnalysis } = this,
      waiting = chunks.filter(chunk => this.unanalysed.has(chunk) && this.check(chunk).functions.some(isSound));
    if (waiting.length > 0 && this.needsSolving && moduleAnalysis.solution === undefined)
      this.guarded(() => moduleAnalysis.solveAround(waiting));
    for (const chunk of chunks) this.analyse(chunk);
  }

  /** Whether fix-all may change the function's current text, whether or not its findings are shown. */
  mayNeedFixing(checked: CheckedFunction): boolean {
    return this.knownFindingsOf(checked)?.findings.some(isFixedByAll) ?? checked.analyses !== undefined;
  }

  /** Which findings may be fixed in a function, or in a scratch copy of it. */
  filterFor(checked: CheckedFunction): Filter {
    return completed(this.filterInSteps(checked));
  }

  *filterInSteps(checked: CheckedFunction): Steps<Filter> {
    const filter = this.knownFindingsOf(checked)?.isWanted ?? this.filters.get(checked) ?? (yield* filterOf(this, checked));
    this.filters.set(checked, filter);
    return filter;
  }

  /** Call before a function is rewritten in place. The lints must judge it, and each call of it, as it is written. */
  giveUp(checked: CheckedFunction): void {
    const { symbol, global } = checked.source;
    this.filterFor(checked);
    if (symbol.users.size > 0) this.calleeSummaries.of(global);
  }

  /** Whether fix-all may remove a variable that only ever holds its initial value. */
  mayRemove(global: Global): boolean {
    return levelOfGlobalFinding(this, { name: 'constant-global', definition: definitionOf(this, global)! }) !== 'off';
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

  private knownProblemsOf(chunk: Chunk): readonly Problem[] | undefined {
    return this.checked.get(chunk)?.problems ?? this.provisional.get(chunk);
  }

  private knownFindingsOf(checked: CheckedFunction): FunctionFindings | undefined {
    return this.analysed.get(checked.source.chunk)?.find(result => result.function === checked);
  }

  private keysFoundIn(chunk: Chunk): Set<string> | undefined {
    if (this.unanalysed.has(chunk)) return undefined;
    const keys = (this.analysed.get(chunk) ?? []).flatMap(({ findings, mistakes }) => [
      ...findings.map(({ rule, instruction }) => keyOf(rule.pass, instruction)),
      ...mistakes.map(({ instruction }) => keyOf('lint', instruction)),
    ]);
    return new Set(keys);
  }

  private stepsFor(chunk: Chunk): Steps<void> {
    if (!this.paused.has(chunk)) this.paused.set(chunk, this.analyseInSteps(chunk));
    return this.paused.get(chunk)!;
  }

  private *analyseInSteps(chunk: Chunk): Steps<void> {
    const { functions } = this.check(chunk),
      results: FunctionFindings[] = [];
    this.relyOnFeatures();
    for (const checked of functions) {
      const result = yield* this.guardedSteps(findingsOf(this, checked));
      if (result !== undefined) results.push(result);
    }
    this.unanalysed.delete(chunk);
    this.paused.delete(chunk);
    this.analysed.set(chunk, results);
    this.show(chunk);
  }

  private show(chunk: Chunk): void {
    this.shown.set(chunk, findingEntries(this, chunk, this.analysed.get(chunk) ?? [], this.savePolicy.keysShownIn(chunk)));
  }

  private setGlobalFindings(findings: readonly GlobalFinding[]): void {
    const { shownOfGlobals } = this;
    this.globalFindings = findings;
    shownOfGlobals.clear();
    for (const finding of findings) {
      const { chunk } = finding.definition;
      shownOfGlobals.set(chunk, [...shownOfGlobals.in(chunk), globalEntry(this, finding)]);
    }
  }

  /** When that finishes the solving, the functions that have news are analysed again. */
  private solveFurther(): void {
    const { moduleAnalysis } = this;
    this.relyOnFeatures();
    const isFinished = this.guarded(() => moduleAnalysis.step());
    if (isFinished === false) return;
    if (isFinished === undefined) moduleAnalysis.finish(undefined);
    const { solution } = moduleAnalysis;
    const withNews = moduleAnalysis.withNews.map(({ source }) => source.chunk);
    for (const chunk of [...withNews, ...(this.guarded(() => this.calleeSummaries.refresh()) ?? [])]) {
      this.paused.delete(chunk);
      if (!this.analysed.has(chunk)) continue;
      this.release(chunk);
      this.revision++;
    }
    this.filters = new WeakMap();
    const findsGlobals = solution !== undefined && this.passes.has('sccp') && this.settings.trigger !== 'off';
    const found = findsGlobals ? this.guarded(() => globalFindingsIn(this, solution)) : undefined;
    this.setGlobalFindings(found?.filter(finding => levelOfGlobalFinding(this, finding) !== 'off') ?? []);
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
    this.analysedFeatures = undefined;
    this.paused.clear();
    this.analysed.clear();
    this.shown.clear();
    this.filters = new WeakMap();
    this.unanalysed.clear();
    this.setGlobalFindings([]);
    this.moduleAnalysis.finish(undefined);
    this.moduleAnalysis.invalidate(false);
    for (const chunk of this.source.chunks) this.queueAnalysis(chunk);
  }

  private queueAnalysis(chunk: Chunk): void {
    if (chunk.declarations.functions.length > 0 && this.settings.trigger !== 'off') this.unanalysed.add(chunk);
  }

  private dropFindings(chunk: Chunk): void {
    this.analysed.delete(chunk);
    this.paused.delete(chunk);
    this.shown.set(chunk, []);
  }

  private forget(chunk: Chunk): void {
    this.dropFindings(chunk);
    for (const holder of [this.checked, this.provisional, this.unchecked, this.unanalysed, this.withProblems]) holder.delete(chunk);
  }
}
