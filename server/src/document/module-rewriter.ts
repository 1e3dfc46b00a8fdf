import type { FunctionAnalyses } from '../analysis/function-analyses';
import type { Global } from '../ir/values';
import { applyAll, findingsIn } from '../passes/driver';
import { isFixedByAll } from '../passes/finding';
import { type Context, accessedVariable } from '../analysis/propagation/cells';
import {
  RESULT_PROMISES,
  accessesTo,
  accessorsOf,
  callsTo,
  constantVariables,
  findingWithoutAccess,
  withoutAccess,
  withoutResultPromises,
  withoutResults,
} from '../passes/sccp/module-findings';
import type { ModuleSolution } from '../analysis/propagation/module-solution';
import { solveModule } from '../analysis/propagation/module-solver';
import { type Summary, hasSameContext, summaryOf } from '../analysis/propagation/summary';
import { type Edit, EditList, applyEdits, normalised } from '../rewrite/edit-list';
import { emitEdits } from '../rewrite/emit';
import { Scratch } from '../rewrite/scratch';
import { withoutFalseGlobalOrders } from '../rewrite/use-lists';
import type { Span } from '../syntax/problem';
import type { Definition } from '../syntax/symbols';
import type { CheckedFunction } from '../verify/chunk';
import type { Document } from './document';
import { definitionOf, usersOf } from './global-findings';
import { globalsOf } from './module-analysis';
import type { Steps } from './steps';

/** A fix in one function can bring news for another. That dies down in two or three rounds. */
const MOST_ROUNDS = 24;

const PROPAGATION = new Set(['sccp'] as const);

const spanOfEntity = ({ start, signature }: Definition): Span => ({ start, end: start + signature.length });

/** Whether every name in its chunk is in the definition itself. */
const fillsChunk = (definition: Definition): boolean =>
  !definition.chunk.declarations.hasAssembly &&
  !definition.chunk.text.slice(0, definition.start).includes('@') &&
  !definition.chunk.text.includes('@', spanOfEntity(definition).end);

/** One fix in the making: scratch copies of the functions that it changes, read from the current text. */
export class ModuleRewriter {
  private readonly scratches = new Map<CheckedFunction, Scratch>();
  private readonly otherEdits: Edit[] = [];
  /** The functions that have changed since the module was last solved, with their new summaries where those are known. */
  private readonly changed = new Map<FunctionAnalyses, Summary | undefined>();
  private readonly doomed = new Set<Definition>();

  constructor(
    private readonly document: Document,
    readonly passes = document.passes,
  ) {}

  /** Changes a function's copy. After a fault in irlens itself, the function is left as it is. */
  change<Result>(checked: CheckedFunction, work: (scratch: Scratch) => Result): Result | undefined {
    try {
      return work(this.scratchOf(checked));
    } catch (error) {
      this.abandon(checked, error);
      return undefined;
    }
  }

  /** Applies every pass to a function's copy. */
  *fixFunction(checked: CheckedFunction, context: Context | undefined): Steps<void> {
    try {
      const isWanted = yield* this.document.filterInSteps(checked),
        { rewriter } = this.scratchOf(checked),
        { analyses, appliedCount } = rewriter;
      yield* applyAll(rewriter, { passes: this.passes, context, isWanted });
      // The solution that found nothing more spares the module's solver from solving the function again.
      if (rewriter.appliedCount > appliedCount || this.changed.has(analyses))
        this.changed.set(analyses, context && summaryOf(analyses.solution));
      analyses.release();
    } catch (error) {
      this.abandon(checked, error);
    }
  }

  /** Applies every pass to every function, and solves the module again, until that changes nothing. */
  *fixEverything(): Steps<void> {
    const { document, passes, changed } = this,
      { outline } = document.moduleAnalysis;
    let solution = passes.has('sccp') ? document.moduleAnalysis.solution : undefined,
      summaries = new Map<CheckedFunction, Summary | undefined>();
    let pending = document.source.chunks.flatMap(chunk => document.check(chunk).functions);
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const known = solution,
        before = summaries,
        owners = new Map(outline.functions.map(checked => [this.current(checked), checked]));
      summaries = new Map([...owners].map(([analyses, checked]) => [checked, known?.summaries.get(analyses)]));
      if (round > 0) pending = outline.functions.filter(checked => !hasSameContext(before.get(checked), summaries.get(checked)));
      const gaining: CheckedFunction[] = [];
      for (const checked of pending) {
        if (round === 0 ? this.mayNeedFixing(checked) : yield* this.gainsFrom(known!, checked)) gaining.push(checked);
        yield;
      }
      const variables = known === undefined ? new Set<Global>() : this.removableVariables(known, owners),
        stripped = known === undefined ? [] : accessorsOf(variables, known).map(user => owners.get(user)!);
      this.removeVariables(variables, stripped);
      for (const checked of new Set([...stripped, ...gaining])) {
        yield* this.fixFunction(checked, summaries.get(checked)?.context);
        yield;
      }
      if (changed.size === 0 || known === undefined) return;
      // The initializer of a variable that nothing accesses any more gives no one an address.
      const gone = new Set([...this.doomed].filter(fillsChunk).map(({ chunk }) => chunk));
      const exposed = globalsOf(outline.exposures.filter(({ chunk }) => !gone.has(chunk)));
      solution = yield* solveModule(
        outline.functions.map(checked => this.current(checked)),
        global => document.source.isFragment || exposed.has(global),
        analyses => (changed.has(analyses) ? changed : known.summaries).get(analyses),
      );
      changed.clear();
    }
  }

  /** For variables that only ever hold their initial values. */
  removeVariables(globals: ReadonlySet<Global>, users: readonly CheckedFunction[]): void {
    for (const user of users) {
      this.change(user, ({ rewriter, body }) => {
        for (const access of accessesTo(globals, body)) if (access.block !== undefined) rewriter.apply(withoutAccess(access));
        rewriter.analyses.refresh();
        this.changed.set(rewriter.analyses, undefined);
      });
    }
    for (const global of globals) this.doomed.add(definitionOf(this.document, global)!);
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
  *finish(): Steps<Edit[]> {
    const { document } = this,
      edits: Edit[] = [];
    for (const scratch of this.scratches.values()) {
      if (scratch.rewriter.appliedCount > 0) document.guarded(() => emitEdits(scratch))?.forEach(edit => edits.push(edit));
      yield;
    }
    if (this.doomed.size === 0) return normalised(edits.concat(withoutFalseGlobalOrders(document.source, this.otherEdits)));
    // A debug record or a piece of metadata may still name a variable, and then it stays, as does all that it names.
    const byGlobal = new Map([...this.doomed].map(definition => [definition.symbol.global!, definition]));
    const own = new Set([...this.doomed].filter(fillsChunk).map(({ chunk }) => chunk));
    const users = new Set([...this.doomed].flatMap(({ symbol }) => [...symbol.users]).filter(chunk => !own.has(chunk)));
    const rest = applyEdits(
      [...users].toSorted((a, b) => a.index - b.index),
      normalised(edits.filter(({ chunk }) => users.has(chunk))),
    );
    const added = edits.filter(({ text }) => text.includes('@')).map(({ text }) => text),
      named = document.source.globalsNamedIn([rest, ...added].join('\n'));
    for (const global of named)
      for (const { symbol } of byGlobal.get(global)?.chunk.declarations.references ?? [])
        if (symbol.global !== undefined) named.add(symbol.global);
    for (const [global, definition] of byGlobal)
      if (!named.has(global)) this.edit(definition, list => list.remove(spanOfEntity(definition)));
    return normalised(edits.concat(withoutFalseGlobalOrders(document.source, this.otherEdits)));
  }

  /** The variables that only ever hold their initial values, less those whose finding or accesses the user has silenced. */
  private removableVariables(solution: ModuleSolution, owners: ReadonlyMap<FunctionAnalyses, CheckedFunction>): Set<Global> {
    const variables = new Set([...constantVariables(solution)].filter(global => this.document.mayRemove(global)));
    for (const analyses of accessorsOf(variables, solution)) {
      const isWanted = this.document.filterFor(owners.get(analyses)!);
      for (const access of accessesTo(variables, analyses.body))
        if (!isWanted(findingWithoutAccess(access))) variables.delete(accessedVariable(access)!);
    }
    return variables;
  }

  private scratchOf(checked: CheckedFunction): Scratch {
    let scratch = this.scratches.get(checked);
    if (scratch === undefined) {
      const { source, map, analyses } = checked;
      if (map !== undefined) this.document.giveUp(checked);
      this.scratches.set(checked, (scratch = new Scratch(this.document.source, source, map && analyses && { map, analyses })));
    }
    return scratch;
  }

  /** Takes back all that was done to a function. What was rewritten in place has to be read again for that. */
  private abandon(checked: CheckedFunction, fault: unknown): void {
    this.document.onFault(fault);
    if (checked.map === undefined) this.scratches.delete(checked);
    else this.scratches.set(checked, new Scratch(this.document.source, checked.source));
  }

  private current(checked: CheckedFunction): FunctionAnalyses {
    return this.scratches.get(checked)?.rewriter.analyses ?? checked.analyses!;
  }

  /** The document knows only what its own passes find. */
  private mayNeedFixing(checked: CheckedFunction): boolean {
    return this.passes === this.document.passes ? this.document.mayNeedFixing(checked) : checked.analyses !== undefined;
  }

  /** Whether constant propagation has something to fix in a function, given a new solution of the module. */
  private *gainsFrom({ summaries, computed }: ModuleSolution, checked: CheckedFunction): Steps<boolean> {
    const analyses = this.current(checked),
      run = { passes: PROPAGATION, context: summaries.get(analyses)!.context, solution: computed.get(analyses) };
    return (yield* this.document.guardedSteps(findingsIn(analyses, run, isFixedByAll)))?.some(isFixedByAll) ?? false;
  }
}
