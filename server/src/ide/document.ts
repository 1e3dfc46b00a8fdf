import { findingsIn } from '../passes/driver';
import type { Finding, PassName } from '../passes/finding';
import type { Chunk, FunctionSource } from '../syntax/chunk';
import type { TextChange } from '../syntax/chunked-text';
import { SourceModule } from '../syntax/source-module';
import type { Encoding } from '../syntax/strings';
import { type CheckedChunk, type CheckedFunction, checkChunk } from '../verify/chunk';
import { type Settings, enabledPasses } from './settings';

export interface LineRange {
  readonly first: number;
  readonly last: number;
}

export interface FunctionFindings {
  readonly function: CheckedFunction;
  readonly findings: readonly Finding[];
}

export interface DocumentOptions {
  readonly settings: Settings;
  readonly encoding?: Encoding;
  /** Told of a fault in irlens itself, which costs only the chunk or function at hand. */
  readonly onFault: (error: unknown) => void;
}

const textOf = ({ chunk, start, end }: FunctionSource): string => chunk.text.slice(start, end);

/**
 * An open document and all that is known of it. An edit only drops results and queues work; the caller decides when
 * that is done. Whatever result is present is true of the current text.
 */
export class Document {
  readonly source: SourceModule;
  settings: Settings;
  passes: ReadonlySet<PassName>;
  /** The chunks that have problems, and those that have findings. */
  readonly withProblems = new Set<Chunk>();
  readonly withFindings = new Map<Chunk, readonly FunctionFindings[]>();
  findingCount = 0;
  readonly onFault: DocumentOptions['onFault'];
  private readonly checked = new Map<Chunk, CheckedChunk>();
  private readonly unchecked: Set<Chunk>;
  private readonly unanalysed = new Set<Chunk>();
  /** Chunks with a function that has been edited since the last save. */
  private readonly withdrawn = new Set<Chunk>();
  /** The module's features when the present findings were made. */
  private analysedFeatures: number | undefined = undefined;

  constructor(text: string, { settings, encoding = 'utf8', onFault }: DocumentOptions) {
    this.source = new SourceModule(text, encoding);
    this.settings = settings;
    this.passes = enabledPasses(settings);
    this.onFault = onFault;
    this.unchecked = new Set(this.source.chunks);
    this.reanalyseAll();
  }

  /** How many steps of work are queued. */
  get backlog(): number {
    return this.unchecked.size + this.unanalysed.size;
  }

  /** Returns the new chunks, which the user is waiting to hear about. */
  edit(changes: readonly TextChange[]): readonly Chunk[] {
    const { removed, added, affected, changesReadMetadata } = this.source.edit(changes);
    const shown = new Map(removed.filter(chunk => !this.withdrawn.has(chunk)).flatMap(chunk => chunk.declarations.functions).map(source => [source.symbol, source]));
    for (const chunk of removed) {
      this.forget(chunk);
      this.withdrawn.delete(chunk);
    }
    for (const chunk of added) {
      const isEdited = chunk.declarations.functions.some(source => !shown.has(source.symbol) || textOf(shown.get(source.symbol)!) !== textOf(source));
      if (isEdited && this.settings.trigger !== 'onType') this.withdrawn.add(chunk);
    }
    for (const chunk of [...added, ...affected]) {
      this.forget(chunk);
      this.unchecked.add(chunk);
      this.queueAnalysis(chunk);
    }
    if (changesReadMetadata) this.reanalyseAll();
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
    while (this.backlog > 0) {
      for (const chunk of this.unchecked) {
        this.check(chunk);
        if (shouldPause()) return;
      }
      this.noteFeatures();
      for (const chunk of this.unanalysed) {
        this.analyse(chunk);
        if (shouldPause()) return;
      }
    }
    this.noteFeatures();
  }

  /** Finds every error now, and leaves the passes for later. */
  checkAll(): void {
    for (const chunk of this.unchecked) this.check(chunk);
    this.noteFeatures();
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
    const { functions } = this.check(chunk);
    if (this.unanalysed.delete(chunk)) {
      if (this.analysedFeatures !== this.source.module.features) this.analysedFeatures = this.analysedFeatures === undefined ? this.source.module.features : -1;
      const results = functions.map(checked => ({ function: checked, findings: this.findingsOf(checked) })).filter(({ findings }) => findings.length > 0);
      if (results.length > 0) this.withFindings.set(chunk, results);
      for (const { findings } of results) this.findingCount += findings.length;
    }
    return this.withFindings.get(chunk) ?? [];
  }

  /** Whether the passes' results are shown for the chunk. */
  isAnalysed(chunk: Chunk): boolean {
    return this.settings.trigger !== 'off' && !this.withdrawn.has(chunk);
  }

  /** What the passes find in the function's current text, whether or not that is shown. */
  findingsOf({ analyses }: CheckedFunction): readonly Finding[] {
    return (analyses && this.guarded(() => findingsIn(analyses, this.passes))) ?? [];
  }

  guarded<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      this.onFault(error);
      return undefined;
    }
  }

  /** Which fixes can be written depends on the whole file's dialect, which is known only once every body has been read. */
  private noteFeatures(): void {
    if (this.analysedFeatures !== undefined && this.analysedFeatures !== this.source.module.features) this.reanalyseAll();
  }

  private reanalyseAll(): void {
    this.analysedFeatures = undefined;
    this.withFindings.clear();
    this.findingCount = 0;
    this.unanalysed.clear();
    for (const chunk of this.source.chunks) this.queueAnalysis(chunk);
  }

  private queueAnalysis(chunk: Chunk): void {
    if (chunk.declarations.functions.length > 0 && this.isAnalysed(chunk)) this.unanalysed.add(chunk);
  }

  private forget(chunk: Chunk): void {
    for (const { findings } of this.withFindings.get(chunk) ?? []) this.findingCount -= findings.length;
    for (const holder of [this.checked, this.unchecked, this.unanalysed, this.withProblems, this.withFindings]) holder.delete(chunk);
  }
}
