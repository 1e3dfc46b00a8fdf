/** What a function's mistakes mean for the passes, and what the lints need to know of other functions. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { hasLocalLinkage } from '../analysis/memory/effects';
import { NO_ITEMS, emptyList } from '../ir/lists';
import type { Global } from '../ir/values';
import type { CalleeSummary } from '../lint/callee-summary';
import type { Mistake } from '../lint/mistake';
import { summarise } from '../lint/summarise';
import type { Finding } from '../passes/finding';
import type { Chunk } from '../syntax/chunk';
import type { ModuleSymbol } from '../syntax/symbols';
import type { Document } from './document';

/**
 * Whether a finding is true only because of a mistake, or would hide one. Such a finding is neither shown nor fixed.
 * The finding may be of a scratch copy, whose written instructions have the same ids as the original's.
 */
export function hiddenBy(mistakes: readonly Mistake[]): (finding: Finding) => boolean {
  if (mistakes.length === 0) return () => false;
  const ids = new Set(mistakes.flatMap(({ instruction, involved = [] }) => [instruction, ...involved]).map(({ id }) => id));
  return ({ instruction, rewrite }) => ids.has(instruction.id) || rewrite.some(step => ids.has(step.instruction.id));
}

interface Entry {
  readonly symbol: ModuleSymbol;
  readonly analyses: FunctionAnalyses | undefined;
  readonly whole: CalleeSummary | undefined;
  /** The parameters that `told` leaves out. */
  readonly constants: readonly number[];
  /** What the callers are told. */
  readonly told: CalleeSummary | undefined;
}

/** The summaries of the functions whose calls have been linted. Each is made when it is first asked for. */
export class CalleeSummaries {
  private readonly entries = new Map<Global, Entry>();
  /** By the id of a global, what its entry tells, or null for nothing. It is read at every call. */
  private readonly told = emptyList<CalleeSummary | null | undefined>();

  constructor(private readonly document: Document) {}

  readonly of = (callee: Global): CalleeSummary | undefined => {
    const { told } = this;
    if (callee.id >= told.length || told[callee.id] === undefined) this.keep(callee, this.entryFor(callee));
    return told[callee.id] ?? undefined;
  };

  /** Call whenever the module has been solved. Gives the chunks whose mistakes may rest on a summary that has changed. */
  refresh(): Chunk[] {
    const outdated = new Set<Chunk>();
    for (const callee of this.document.moduleAnalysis.solvedGlobals ?? [...this.entries.keys()]) {
      const old = this.entries.get(callee);
      if (old === undefined) continue;
      const entry = this.entryFor(callee, old);
      if (entry.analyses === undefined) this.forget(callee);
      else this.keep(callee, entry);
      if (entry.told === old.told || JSON.stringify(entry.told) === JSON.stringify(old.told)) continue;
      for (const chunk of entry.symbol.users) outdated.add(chunk);
    }
    return [...outdated];
  }

  private keep(callee: Global, entry: Entry): void {
    const { told } = this;
    while (told.length <= callee.id) told.push(undefined);
    told[callee.id] = entry.told ?? null;
    this.entries.set(callee, entry);
  }

  private forget(callee: Global): void {
    this.told[callee.id] = undefined;
    this.entries.delete(callee);
  }

  /** It is `old` itself where neither the function nor its constant parameters have changed. */
  private entryFor(callee: Global, old?: Entry): Entry {
    const symbol = old?.symbol ?? this.document.source.symbolOf(callee),
      analyses = this.analysesOf(symbol),
      isSameText = old !== undefined && analyses === old.analyses,
      whole = isSameText ? old.whole : analyses && summarise(analyses),
      constants = whole === undefined ? NO_ITEMS : this.constantsIn(whole, callee);
    if (isSameText && constants.length === old.constants.length && constants.every(index => old.constants.includes(index))) return old;
    return { symbol, analyses, whole, constants, told: constants.length === 0 ? whole : without(constants, whole!) };
  }

  private analysesOf({ definition, global }: ModuleSymbol): FunctionAnalyses | undefined {
    const chunk = definition?.chunk,
      functions = chunk === undefined ? NO_ITEMS : this.document.check(chunk).functions;
    for (let i = 0; i < functions.length; i++) if (functions[i].source.global === global) return functions[i].analyses;
    return undefined;
  }

  /** Of the parameters that a summary accesses or divides by, those for which every call may pass the same constant. */
  private constantsIn({ accesses, divisors }: CalleeSummary, callee: Global): readonly number[] {
    const { solution } = this.document.moduleAnalysis,
      count = hasLocalLinkage(callee.definition!) ? accesses.length + divisors.length : 0;
    let constants: readonly number[] = NO_ITEMS;
    for (let i = 0; i < count; i++) {
      const index = i < accesses.length ? accesses[i].index : divisors[i - accesses.length],
        varies = solution !== undefined && solution.valueOf(callee, index).constant === undefined;
      if (!varies && !constants.includes(index)) constants = [...constants, index];
    }
    return constants;
  }
}

/** Where every call passes the same constant, the warning is given once, inside the function. */
function without(constants: readonly number[], summary: CalleeSummary): CalleeSummary {
  const varies = (index: number): boolean => !constants.includes(index);
  return { ...summary, accesses: summary.accesses.filter(({ index }) => varies(index)), divisors: summary.divisors.filter(varies) };
}
