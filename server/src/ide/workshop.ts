import type { FunctionAnalyses } from '../analysis/function-analyses';
import { applyAll, findingsIn } from '../passes/driver';
import { isFixedByAll } from '../passes/finding';
import { RESULT_PROMISES, accessesTo, callsTo, withoutAccess, withoutResultPromises, withoutResults } from '../passes/sccp/module-findings';
import { type Summary, hasSameContext, solveModule } from '../passes/sccp/module-solver';
import { type Edit, EditList, applyEdits, normalised } from '../rewrite/edit-list';
import { emitEdits } from '../rewrite/emit';
import { Scratch } from '../rewrite/scratch';
import type { Definition } from '../syntax/symbols';
import type { CheckedFunction } from '../verify/chunk';
import type { Document } from './document';
import { usersOf } from './global-findings';
import { globalsNamedIn } from './module-analysis';

/** A fix in one function can bring news for another. That dies down in two or three rounds. */
const MOST_ROUNDS = 100;

/** One fix in the making: scratch copies of the functions that it changes, read from the current text. */
export class Workshop {
  private readonly scratches = new Map<CheckedFunction, Scratch>();
  private readonly otherEdits: Edit[] = [];
  private readonly doomed: Definition[] = [];

  constructor(private readonly document: Document) {}

  /** Changes a function's copy. After a fault in irlens itself, the function is left as it is. */
  change<Result>(checked: CheckedFunction, work: (scratch: Scratch) => Result): Result | undefined {
    let isDone = false;
    const result = this.document.guarded(() => {
      const scratch = this.scratches.get(checked) ?? new Scratch(this.document.source, checked.source), value = work(scratch);
      this.scratches.set(checked, scratch);
      isDone = true;
      return value;
    });
    if (!isDone) this.scratches.delete(checked);
    return result;
  }

  /** Applies every pass to every function, and solves the module again, until that changes nothing. */
  fixEverything(): void {
    const { document } = this, { passes, moduleAnalysis } = document, all = document.source.chunks.flatMap(chunk => document.check(chunk).functions);
    const current = (checked: CheckedFunction): FunctionAnalyses => this.scratches.get(checked)?.rewriter.analyses ?? checked.analyses!;
    let summaries: ReadonlyMap<FunctionAnalyses, Summary> = moduleAnalysis.solution?.summaries ?? new Map();
    let contexts = new Map(all.map(checked => [checked, checked.analyses && summaries.get(checked.analyses)]));
    for (const { name, definition } of document.globalFindings) if (name === 'constant-global') this.removeVariable(definition);
    let pending = all.filter(checked => this.scratches.has(checked) || document.currentFindingsOf(checked).some(isFixedByAll));
    for (let round = 0; pending.length > 0 && round < MOST_ROUNDS; round++) {
      const changed = pending.filter(checked => this.change(checked, ({ rewriter }) => {
        const hasChanged = applyAll(rewriter, { passes, context: contexts.get(checked)?.context });
        rewriter.analyses.release();
        return hasChanged || round === 0;
      }));
      if (changed.length === 0 || moduleAnalysis.solution === undefined) return;
      const outdated = new Set(changed.map(current)), known = summaries, { functions, exposed } = moduleAnalysis.outline;
      const solving = solveModule(functions.map(current), exposed, analyses => (outdated.has(analyses) ? undefined : known.get(analyses)));
      let step = solving.next();
      while (!step.done) step = solving.next();
      const { value: solution } = step, before = contexts;
      ({ summaries } = solution);
      contexts = new Map(functions.map(checked => [checked, summaries.get(current(checked))]));
      pending = functions.filter(checked => !hasSameContext(before.get(checked), contexts.get(checked))).filter(checked => {
        const analyses = current(checked), run = { passes: PROPAGATION, context: contexts.get(checked)!.context, solution: solution.computed.get(analyses) };
        return document.guarded(() => findingsIn(analyses, run).some(isFixedByAll));
      });
    }
  }

  /** For a variable that only ever holds its initial value. */
  removeVariable(definition: Definition): void {
    const global = definition.symbol.global!;
    for (const user of usersOf(this.document, definition)) {
      this.change(user, ({ rewriter, body }) => {
        for (const access of accessesTo(global, body)) if (access.block !== undefined) rewriter.apply(withoutAccess(access, global));
      });
    }
    this.doomed.push(definition);
  }

  removeFunction({ source }: CheckedFunction): void {
    this.edit(source, list => list.remove(source));
  }

  /** For a function whose result no caller reads. */
  discardResult(checked: CheckedFunction): void {
    const { source } = checked;
    this.change(checked, ({ rewriter, body }) => rewriter.apply(withoutResults(body)));
    for (const user of usersOf(this.document, source.symbol.definition!)) {
      this.change(user, ({ rewriter, body }) => rewriter.apply(callsTo(source.global, body).flatMap(withoutResultPromises)));
    }
    this.edit(source, list => {
      list.removeAttributes({ start: source.start, end: source.name.start }, RESULT_PROMISES);
      list.removeAttributes({ start: source.name.start, end: source.bodyStart }, ['returned']);
    });
  }

  edit({ chunk }: Pick<Definition, 'chunk'>, work: (list: EditList) => void): void {
    const list = new EditList(this.document.source, chunk);
    work(list);
    for (const edit of list.finish()) this.otherEdits.push(edit);
  }

  /** The normalised edits. */
  finish(): Edit[] {
    const { document } = this, edits = [...this.scratches.values()].flatMap(scratch => document.guarded(() => emitEdits(scratch)) ?? []);
    if (this.doomed.length === 0) return normalised([...edits, ...this.otherEdits]);
    // A debug record or a piece of metadata may still name the variable, and then it stays.
    const users = new Set(this.doomed.flatMap(({ symbol }) => [...symbol.users])), text = applyEdits(
      [...users].toSorted((a, b) => a.index - b.index), normalised(edits.filter(({ chunk }) => users.has(chunk))));
    const named = globalsNamedIn(document.source, text);
    for (const definition of this.doomed) {
      const entity = { start: definition.start, end: definition.start + definition.signature.length };
      if (!named.has(definition.symbol.global!)) this.edit(definition, list => list.remove(entity));
    }
    return normalised([...edits, ...this.otherEdits]);
  }
}

const PROPAGATION = new Set(['sccp'] as const);
