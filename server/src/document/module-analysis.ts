import type { FunctionAnalyses } from '../analysis/function-analyses';
import { NO_ITEMS, appended } from '../ir/lists';
import type { Global } from '../ir/values';
import { Components } from '../analysis/propagation/components';
import type { ModuleSolution } from '../analysis/propagation/module-solution';
import { solveModule } from '../analysis/propagation/module-solver';
import { type Summary, dependsOnAddresses } from '../analysis/propagation/summary';
import { usageOf } from '../analysis/propagation/usage';
import type { Chunk } from '../syntax/chunk';
import type { SourceModule } from '../syntax/source-module';
import { type CheckedChunk, type SoundFunction, isSound } from '../verify/chunk';
import { type Steps, completed } from './steps';
import { Surroundings } from './surroundings';

/** What the interprocedural solver is given. */
export interface ModuleOutline {
  readonly functions: readonly SoundFunction[];
  /** Each mention of a global outside those functions' code, or in assembly. */
  readonly exposures: readonly { readonly global: Global; readonly chunk: Chunk }[];
}

const NO_OUTLINE: ModuleOutline = { functions: NO_ITEMS, exposures: NO_ITEMS };

function joined(outlines: readonly ModuleOutline[]): ModuleOutline {
  const functions: SoundFunction[] = [],
    exposures: ModuleOutline['exposures'][number][] = [];
  for (let i = 0; i < outlines.length; i++) {
    const outline = outlines[i];
    for (let k = 0; k < outline.functions.length; k++) functions.push(outline.functions[k]);
    for (let k = 0; k < outline.exposures.length; k++) exposures.push(outline.exposures[k]);
  }
  return { functions, exposures };
}

export const globalsOf = (exposures: ModuleOutline['exposures']): Set<Global> => new Set(exposures.map(({ global }) => global));

const isSameList = (a: readonly Global[], b: readonly Global[]): boolean =>
  a.length === b.length && a.every((global, i) => global === b[i]);

/** A function before and after an edit. */
type Replacement = readonly [old: SoundFunction, current: SoundFunction];

/** The interprocedural solution of a document, kept from one edit to the next. */
export class ModuleAnalysis {
  /** The last one that was finished. After an edit it is of an older text, until `step` has caught up. */
  solution: ModuleSolution | undefined = undefined;
  outline = NO_OUTLINE;
  /** The functions that the last solving has given another summary. */
  withNews: readonly SoundFunction[] = [];
  /** The globals that the last solving has covered, or undefined for all. Any other has the same body and cells as before. */
  solvedGlobals: readonly Global[] | undefined = undefined;
  isStale = true;
  /** Whether an edit may have made a summary false. */
  isOutdated = false;
  /** Until the first solution: what the surroundings of some functions say of them. That is true, but need not be all. */
  private readonly early = new Map<FunctionAnalyses, Summary>();
  private surroundings: Surroundings | undefined = undefined;
  private running: Steps<ModuleSolution> | undefined = undefined;
  /** The chunks that the solution is of, and what was read of each. */
  private solvedChunks: readonly Chunk[] = [];
  private chunkOutlines: ModuleOutline[] = [];
  /** Made at the first edit that can use them: the solution's groups of globals, and each function's place in the outline. */
  private index: { readonly components: Components; readonly places: ReadonlyMap<Global, number> } | undefined = undefined;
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
    const { functions, exposures } = joined([...chunks].toSorted((a, b) => a.index - b.index).map(chunk => this.outlineOf(chunk)));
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
    const { done, value } = (this.running ??= this.startSolving()).next();
    if (done) this.finish(value);
    return done === true;
  }

  /** Without a solution, each function is analysed by itself. */
  finish(solution: ModuleSolution | undefined): void {
    if (solution === undefined) {
      this.withNews = this.solution === undefined ? [] : this.outline.functions;
      this.solvedGlobals = this.index = undefined;
      this.solvedChunks = this.chunkOutlines = [];
    }
    this.solution = solution;
    this.early.clear();
    this.running = this.surroundings = undefined;
    this.isStale = this.isOutdated = this.addressesHaveChanged = false;
  }

  private startSolving(): Steps<ModuleSolution> {
    const { solution, solvedChunks } = this,
      chunks = this.source.chunks.slice();
    // A chunk that was not edited reads as before, unless the edit has changed what some name means.
    if (solution === undefined || this.addressesHaveChanged || chunks.length !== solvedChunks.length)
      return this.solveAll(
        chunks,
        chunks.map(chunk => this.outlineOf(chunk)),
      );
    const outlines = this.chunkOutlines.slice(),
      replacements: Replacement[] = [];
    let isLocal = true;
    for (let i = 0; i < chunks.length; i++) {
      if (chunks[i] === solvedChunks[i]) continue;
      const old = outlines[i],
        current = (outlines[i] = this.outlineOf(chunks[i]));
      isLocal &&= hasSameGlobals(old, current, solution);
      if (isLocal) old.functions.forEach((each, k) => replacements.push([each, current.functions[k]]));
    }
    return isLocal ? this.solveReached(chunks, outlines, replacements, solution) : this.solveAll(chunks, outlines);
  }

  private *solveAll(chunks: readonly Chunk[], outlines: ModuleOutline[]): Steps<ModuleSolution> {
    const { functions, exposures } = (this.outline = joined(outlines)),
      before = this.solution?.summaries;
    const solution = yield* solveModule(
      functions.map(({ analyses }) => analyses),
      isAmong(globalsOf(exposures), this.source.isFragment),
      analyses => {
        const summary = before?.get(analyses);
        return summary !== undefined && this.addressesHaveChanged && dependsOnAddresses(summary) ? undefined : summary;
      },
    );
    this.withNews = before === undefined ? functions : withOtherSummaries(functions, before, solution);
    this.solvedGlobals = this.index = undefined;
    this.solvedChunks = chunks;
    this.chunkOutlines = outlines;
    return solution;
  }

  /** Solves only the groups of globals that the edited functions are in, or were. */
  private *solveReached(
    chunks: readonly Chunk[],
    outlines: ModuleOutline[],
    replacements: readonly Replacement[],
    solution: ModuleSolution,
  ): Steps<ModuleSolution> {
    const { components, places } = (this.index ??= indexOf(joined(this.chunkOutlines), solution)),
      { functions } = (this.outline = joined(outlines));
    for (const [, { body }] of replacements) components.add(body.global, usageOf(body));
    const globals = components.around(replacements.map(([, { body }]) => body.global)),
      reachedPlaces = Int32Array.from(globals, global => places.get(global) ?? -1).toSorted(),
      reached = Array.from(reachedPlaces.subarray(reachedPlaces.lastIndexOf(-1) + 1), place => functions[place]);
    const part = yield* solveModule(
      reached.map(({ analyses }) => analyses),
      solution.isExposed,
      analyses => solution.summaries.get(analyses),
    );
    this.withNews = withOtherSummaries(reached, solution.summaries, part);
    this.solvedGlobals = globals;
    this.solvedChunks = chunks;
    this.chunkOutlines = outlines;
    solution.update(
      part,
      globals,
      replacements.map(([{ analyses }]) => analyses),
    );
    return solution;
  }

  private outlineOf(chunk: Chunk): ModuleOutline {
    const checked = this.check(chunk),
      { references, functions: defined } = chunk.declarations,
      functions = checked.functions.every(isSound) ? checked.functions : checked.functions.filter(isSound);
    let exposures: ModuleOutline['exposures'] = NO_ITEMS;
    const expose = (global: Global | undefined): void => {
      if (global !== undefined) exposures = appended(exposures, { global, chunk });
    };
    for (let i = 0; i < references.length; i++) expose(references[i].symbol.global);
    if (chunk.units.some(({ hasAssembly }) => hasAssembly)) this.source.globalsInAssemblyOf(chunk.text).forEach(expose);
    // Text that could not be read may do anything with what it names.
    if (functions.length < defined.length || checked.problems.some(({ code }) => !code.startsWith('lint/')))
      this.source.globalsNamedIn(chunk.text).forEach(expose);
    return functions.length === 0 && exposures.length === 0 ? NO_OUTLINE : { functions, exposures };
  }
}

/** A solution keeps this test, so it must hold on to nothing else. */
const isAmong =
  (globals: ReadonlySet<Global>, isAll: boolean) =>
  (global: Global): boolean =>
    isAll || globals.has(global);

/** Whether an edited chunk defines the same functions and exposes the same globals, so that the rest is tracked as before. */
function hasSameGlobals(old: ModuleOutline, current: ModuleOutline, { summaries }: ModuleSolution): boolean {
  const isReplacedBy = ({ body, analyses }: SoundFunction, other: SoundFunction): boolean =>
    body.global === other.body.global && isSameList(summaries.get(analyses)!.usage.exposes, usageOf(other.body).exposes);
  return (
    old.functions.length === current.functions.length &&
    isSameList([...globalsOf(old.exposures)], [...globalsOf(current.exposures)]) &&
    old.functions.every((each, i) => isReplacedBy(each, current.functions[i]))
  );
}

const withOtherSummaries = (
  functions: readonly SoundFunction[],
  before: ModuleSolution['summaries'],
  after: ModuleSolution,
): SoundFunction[] => functions.filter(({ analyses }) => before.get(analyses) !== after.summaries.get(analyses));

function indexOf({ functions }: ModuleOutline, { summaries }: ModuleSolution): { components: Components; places: Map<Global, number> } {
  const components = new Components(),
    places = new Map<Global, number>();
  functions.forEach(({ body: { global }, analyses }, place) => {
    components.add(global, summaries.get(analyses)!.usage);
    places.set(global, place);
  });
  return { components, places };
}
