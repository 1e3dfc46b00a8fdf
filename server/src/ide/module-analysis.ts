import type { FunctionAnalyses } from '../analysis/function-analyses';
import type { Global } from '../ir/values';
import { type ModuleSolution, type Summary, dependsOnAddresses, solveModule } from '../passes/sccp/module-solver';
import type { Chunk } from '../syntax/chunk';
import { Token } from '../syntax/scanner';
import type { SourceModule } from '../syntax/source-module';
import { SymbolKind } from '../syntax/symbols';
import type { CheckedChunk, CheckedFunction } from '../verify/chunk';

/** A valid function that is the one definition of its name. */
export type SoundFunction = CheckedFunction & { readonly analyses: FunctionAnalyses };

export const isSound = (checked: CheckedFunction): checked is SoundFunction =>
  checked.analyses !== undefined && checked.source.global.definition === checked.source.definition;

/** Every global whose name stands in the text, whatever the parser makes of the rest. */
export function globalsNamedIn(source: SourceModule, text: string): Set<Global> {
  const globals = new Set<Global>();
  for (const scanner = source.scan(text); !scanner.at(Token.End); scanner.next()) {
    if (scanner.at(Token.Global))
      globals.add(source.symbol(SymbolKind.Global, scanner.number >= 0 ? scanner.number : scanner.word.canonical.text).global!);
  }
  return globals;
}

/** What the interprocedural solver is given. */
export interface ModuleOutline {
  readonly functions: readonly SoundFunction[];
  /** Each mention of a global outside those functions' code. */
  readonly exposures: readonly { readonly global: Global; readonly chunk: Chunk }[];
}

/** The interprocedural solution of a document, kept from one edit to the next. */
export class ModuleAnalysis {
  /** The last one that was finished. After an edit it is of an older text, until `step` has caught up. */
  solution: ModuleSolution | undefined = undefined;
  outline: ModuleOutline = { functions: [], exposures: [] };
  isStale = true;
  private running: Generator<void, ModuleSolution> | undefined = undefined;
  private addressesHaveChanged = false;

  constructor(
    private readonly source: SourceModule,
    private readonly check: (chunk: Chunk) => CheckedChunk,
  ) {}

  invalidate(changesGlobals: boolean): void {
    this.isStale = true;
    this.running = undefined;
    this.addressesHaveChanged ||= changesGlobals;
  }

  summaryOf(analyses: FunctionAnalyses): Summary | undefined {
    return this.solution?.summaries.get(analyses);
  }

  /** Does a little of the solving. Returns true when that has finished it. */
  step(): boolean {
    if (this.running === undefined) {
      this.outline = this.readOutline();
      this.running = solveModule(
        this.outline.functions.map(({ analyses }) => analyses),
        this.outline.exposures.map(({ global }) => global),
        analyses => {
          const summary = this.summaryOf(analyses);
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
    this.running = undefined;
    this.isStale = this.addressesHaveChanged = false;
  }

  private readOutline(): ModuleOutline {
    const functions: SoundFunction[] = [],
      exposures: ModuleOutline['exposures'][number][] = [];
    for (const chunk of this.source.chunks) {
      const checked = this.check(chunk);
      for (const { symbol } of chunk.declarations.references)
        if (symbol.global !== undefined) exposures.push({ global: symbol.global, chunk });
      for (const each of checked.functions) if (isSound(each)) functions.push(each);
      // Text that could not be read may do anything with what it names.
      if (
        checked.problems.some(({ code }) => !code.startsWith('lint/')) ||
        checked.functions.length < chunk.declarations.functions.length ||
        !checked.functions.every(isSound)
      ) {
        for (const global of globalsNamedIn(this.source, chunk.text)) exposures.push({ global, chunk });
      }
    }
    return { functions, exposures };
  }
}
