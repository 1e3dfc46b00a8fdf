/** What a function's mistakes mean for the passes, and what the lints need to know of other functions. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { hasLocalLinkage } from '../analysis/memory/effects';
import type { Global } from '../ir/values';
import type { CalleeSummary } from '../lint/callee-summary';
import type { Mistake } from '../lint/mistake';
import { summarise } from '../lint/summarise';
import type { Finding } from '../passes/finding';
import type { Chunk } from '../syntax/chunk';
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
  readonly analyses: FunctionAnalyses | undefined;
  readonly whole: CalleeSummary | undefined;
  /** What the callers are told. */
  readonly told: CalleeSummary | undefined;
}

/** The summaries of the functions whose calls have been linted. Each is made when it is first asked for. */
export class CalleeSummaries {
  private readonly entries = new Map<Global, Entry>();

  constructor(private readonly document: Document) {}

  readonly of = (callee: Global): CalleeSummary | undefined => {
    let entry = this.entries.get(callee);
    if (entry === undefined) this.entries.set(callee, (entry = this.entryFor(callee)));
    return entry.told;
  };

  /** Call whenever the module has been solved. Gives the chunks whose mistakes may rest on a summary that has changed. */
  refresh(): Chunk[] {
    const outdated = new Set<Chunk>();
    for (const [callee, old] of this.entries) {
      const entry = this.entryFor(callee, old);
      if (entry.analyses === undefined) this.entries.delete(callee);
      else this.entries.set(callee, entry);
      if (entry.told === old.told || JSON.stringify(entry.told) === JSON.stringify(old.told)) continue;
      for (const chunk of this.document.source.symbolOf(callee).users) outdated.add(chunk);
    }
    return [...outdated];
  }

  private entryFor(callee: Global, old?: Entry): Entry {
    const { document } = this,
      chunk = document.source.symbolOf(callee).definition?.chunk,
      analyses = chunk && document.check(chunk).functions.find(({ source }) => source.global === callee)?.analyses;
    const whole = analyses === old?.analyses ? old?.whole : analyses && summarise(analyses);
    return { analyses, whole, told: whole && this.withoutConstants(callee, whole) };
  }

  /** Where every call passes the same constant, the warning is given once, inside the function. */
  private withoutConstants(callee: Global, summary: CalleeSummary): CalleeSummary {
    const { accesses, divisors } = summary,
      { solution } = this.document.moduleAnalysis;
    if (!hasLocalLinkage(callee.definition!)) return summary;
    const varies = (index: number): boolean => solution !== undefined && solution.valueOf(callee, index).constant === undefined;
    if (accesses.every(({ index }) => varies(index)) && divisors.every(varies)) return summary;
    return { ...summary, accesses: accesses.filter(({ index }) => varies(index)), divisors: divisors.filter(varies) };
  }
}
