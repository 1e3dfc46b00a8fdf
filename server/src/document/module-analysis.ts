import type { FunctionAnalyses } from '../analysis/function-analyses';
import type { Global } from '../ir/values';
import { type ModuleSolution, type Summary, dependsOnAddresses, solveModule } from '../analysis/propagation/module-solver';
import type { Chunk } from '../syntax/chunk';
import type { SourceModule } from '../syntax/source-module';
import { type CheckedChunk, type SoundFunction, isSound } from '../verify/chunk';
import { completed } from './steps';
import { Surroundings } from './surroundings';

/** What the interprocedural solver is given. */
export interface ModuleOutline {
  readonly functions: readonly SoundFunction[];
  /** Each mention of a global outside those functions' code, or in assembly. */
  readonly exposures: readonly { readonly global: Global; readonly chunk: Chunk }[];
}

export const globalsOf = (exposures: ModuleOutline['exposures']): Set<Global> => new Set(exposures.map(({ global }) => global));

/** The interprocedural solution of a document, kept from one edit to the next. */
export class ModuleAnalysis {
  /** The last one that was finished. After an edit it is of an older text, until `step` has caught up. */
  solution: ModuleSolution | undefined = undefined;
  outline: ModuleOutline = { functions: [], exposures: [] };
  isStale = true;
  /** Whether an edit may have made a summary false. */
  isOutdated = false;
  /** Until the first solution: what the surroundings of some functions say of them. That is true, but need not be all. */
  private readonly early = new Map<FunctionAnalyses, Summary>();
  private surroundings: Surroundings | undefined = undefined;
  private running: Generator<void, ModuleSolution> | undefined = undefined;
  private addressesHaveChanged = false;

  constructor(
    private readonly source: SourceModule,
    private readonly check: (chunk: Chunk) => CheckedChunk,
  ) {}

  invalidate(changesGlobals: boolean): void {
    this.isStale = true;
    this.isOutdated = this.solution !== undefined || this.early.size > 0;
    this.running = undefined;
    if (changesGlobals) this.surroundings = undefined;
    this.addressesHaveChanged ||= changesGlobals;
  }

  summaryOf(analyses: FunctionAnalyses): Summary | undefined {
    return (this.solution?.summaries ?? this.early).get(analyses);
  }

  /** Solves the chunks with their surroundings alone, as if the rest of the text could not be read. */
  solveAround(centre: readonly Chunk[]): void {
    const surroundings = (this.surroundings ??= new Surroundings(this.source, this.check)),
      chunks = surroundings.of(centre);
    const { functions, exposures } = this.readOutline([...chunks].toSorted((a, b) => a.index - b.index));
    const exposed = globalsOf(exposures);
    const { summaries } = completed(
      solveModule(
        functions.map(({ analyses }) => analyses),
        global => this.source.isFragment || exposed.has(global) || surroundings.isNamedOutside(global, chunks),
        () => undefined,
      ),
    );
    for (const { analyses, source } of functions) if (centre.includes(source.chunk)) this.early.set(analyses, summaries.get(analyses)!);
  }

  /** Does a little of the solving. Returns true when that has finished it. */
  step(): boolean {
    if (this.running === undefined) {
      this.outline = this.readOutline(this.source.chunks);
      const exposed = globalsOf(this.outline.exposures);
      this.running = solveModule(
        this.outline.functions.map(({ analyses }) => analyses),
        global => this.source.isFragment || exposed.has(global),
        analyses => {
          const summary = this.solution?.summaries.get(analyses);
          return summary !== undefined && this.addressesHaveChanged && dependsOnAddresses(summary) ? undefined : summary;
        },
      );
    }
    const { done, value } = this.running.next();
    if (done) this.finish(value);
    return done === true;
  }

  /** Without a solution, each function is analysed by itself. */
  finish(solution: ModuleSolution | undefined): void {
    this.solution = solution;
    this.early.clear();
    this.running = this.surroundings = undefined;
    this.isStale = this.isOutdated = this.addressesHaveChanged = false;
  }

  private readOutline(chunks: readonly Chunk[]): ModuleOutline {
    const functions: SoundFunction[] = [],
      exposures: ModuleOutline['exposures'][number][] = [];
    for (const chunk of chunks) {
      const checked = this.check(chunk);
      for (const { symbol } of chunk.declarations.references)
        if (symbol.global !== undefined) exposures.push({ global: symbol.global, chunk });
      for (const each of checked.functions) if (isSound(each)) functions.push(each);
      if (chunk.units.some(({ hasAssembly }) => hasAssembly))
        for (const global of this.source.globalsInAssemblyOf(chunk.text)) exposures.push({ global, chunk });
      // Text that could not be read may do anything with what it names.
      if (
        checked.problems.some(({ code }) => !code.startsWith('lint/')) ||
        checked.functions.length < chunk.declarations.functions.length ||
        !checked.functions.every(isSound)
      ) {
        for (const global of this.source.globalsNamedIn(chunk.text)) exposures.push({ global, chunk });
      }
    }
    return { functions, exposures };
  }
}
