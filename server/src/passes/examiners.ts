/** Asks the passes about one instruction, and picks the finding that says most. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import type { Context } from '../analysis/propagation/cells';
import type { Solution } from '../analysis/propagation/solver';
import { tabulate } from '../analysis/tables';
import { hasAttribute } from '../ir/attributes';
import { OP_COUNT, isTerminator } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Block, type Instruction, isConstant } from '../ir/values';
import { isExpressible } from '../rewrite/dialect';
import { bringsOnlyAvailableCalls } from '../rewrite/library-calls';
import { keepsOperandForms } from '../rewrite/operand-forms';
import { Effect, type Examiner, type Finding, type Pass, type PassName, replacementIn } from './finding';
import { PIPELINE } from './pipeline';

/** What to run, and what is known of the other functions. */
export interface Run {
  readonly passes: ReadonlySet<PassName>;
  readonly context?: Context;
  /** The function's solution in that context, where it is at hand. */
  readonly solution?: Solution;
  /** A finding that is not wanted is neither given nor applied. */
  readonly isWanted?: (finding: Finding) => boolean;
  /** No finding that is a hint by default will be shown or fixed, so `findingsIn` may leave those out. */
  readonly skipsHints?: boolean;
}

/** Some passes, in the order of the pipeline. */
export interface Selection {
  readonly passes: readonly Pass[];
  /** By opcode, the indices of those that look at it. */
  readonly byOpcode: readonly (readonly number[])[];
}

function select(passes: readonly Pass[]): Selection {
  const indices = [...passes.keys()];
  return { passes, byOpcode: tabulate(OP_COUNT, op => indices.filter(index => passes[index].looksAt(op))) };
}

const NO_NAMES = new Set<PassName>();
const selections = new WeakMap<ReadonlySet<PassName> | Pass, Selection>();

export function selectionFor({ body }: FunctionAnalyses, run: Run): Selection {
  // A naked function's body is assembly that relies on what stands around it.
  const names = hasAttribute(body.definition.attributes, 'naked') ? NO_NAMES : run.passes;
  if (!selections.has(names)) selections.set(names, select(PIPELINE.filter(({ name }) => names.has(name))));
  return selections.get(names)!;
}

export function selectionOf(pass: Pass): Selection {
  if (!selections.has(pass)) selections.set(pass, select([pass]));
  return selections.get(pass)!;
}

type Screen = ReturnType<NonNullable<Pass['screen']>>;

export class Examiners {
  private readonly examiners: Examiner[] = [];
  /** Empty unless the run skips hints. */
  private readonly screens: (Screen | undefined)[] = [];

  /** With `isFixing`, the findings have no evidence. */
  constructor(
    private readonly selection: Selection,
    private readonly analyses: FunctionAnalyses,
    private readonly run: Run,
    isFixing: boolean,
  ) {
    const { passes } = selection;
    for (let i = 0; i < passes.length; i++) {
      this.examiners.push(passes[i].examiner(analyses, isFixing, run.skipsHints));
      if (run.skipsHints) this.screens.push(passes[i].screen?.(analyses));
    }
  }

  bestAt(instruction: Instruction): Finding | undefined {
    const indices = this.selection.byOpcode[instruction.op];
    let best: Finding | undefined;
    for (let i = 0; i < indices.length; i++) {
      const finding = this.examiners[indices[i]](instruction);
      if (finding !== undefined && this.isAllowed(finding)) best = better(best, finding);
    }
    return best;
  }

  /** A pass that has at most a hint is asked only where another has found more, since its hint may take that finding's place. */
  shownAt(instruction: Instruction): Finding | undefined {
    if (this.screens.length === 0) return this.bestAt(instruction);
    const indices = this.selection.byOpcode[instruction.op];
    let found: (Finding | undefined)[] | undefined,
      screenedOut = 0;
    for (let i = 0; i < indices.length; i++) {
      if (this.screens[indices[i]]?.(instruction) === false) {
        screenedOut |= 1 << i;
        continue;
      }
      const finding = this.examiners[indices[i]](instruction);
      if (finding !== undefined && this.isAllowed(finding)) (found ??= [])[i] = finding;
    }
    const best = found?.reduce(better);
    if (best === undefined || (best.level ?? best.rule.level) === 'hint') return best;
    return indices.map((index, i) => (screenedOut & (1 << i) ? this.findingOfPass(index, instruction) : found![i])).reduce(better);
  }

  /** The index of the pass that knows that the block never runs, or -1. */
  passRulingOut(block: Block): number {
    const { passes } = this.selection;
    for (let i = 0; i < passes.length; i++) if (passes[i].rulesOut?.(block, this.analyses)) return i;
    return -1;
  }

  findingOfPass(index: number, instruction: Instruction): Finding | undefined {
    const finding = this.selection.passes[index].looksAt(instruction.op) ? this.examiners[index](instruction) : undefined;
    return finding !== undefined && this.isAllowed(finding) ? finding : undefined;
  }

  private isAllowed(finding: Finding): boolean {
    const { analyses } = this,
      { rewrite } = finding;
    return (
      this.run.isWanted?.(finding) !== false &&
      isExpressible(rewrite, analyses.body.module) &&
      bringsOnlyAvailableCalls(rewrite, analyses.body) &&
      keepsOperandForms(rewrite, analyses)
    );
  }
}

/** From the least specific kind of finding to the most. */
const enum Specificity {
  Cosmetic,
  Simpler,
  Decided,
  /** A constant that its own pass knows to follow from another finding. No other pass should underline it again. */
  Consequence,
  ChangesWrite,
  RemovesWrite,
}

function specificity(finding: Finding): Specificity {
  const { rule, instruction, rewrite } = finding,
    value = replacementIn(finding);
  if (rule.effect === Effect.Canonicalises || rule.isOptional) return Specificity.Cosmetic;
  if (rule.pass === 'dse') return rule.effect === Effect.Removes ? Specificity.RemovesWrite : Specificity.ChangesWrite;
  const dropsEdges =
    isTerminator(instruction.op) && rewrite.some(({ kind }) => kind === 'jump' || kind === 'drop-cases' || kind === 'terminate');
  if (value === undefined ? !dropsEdges : !isConstant(value)) return Specificity.Simpler;
  return finding.level === 'hint' ? Specificity.Consequence : Specificity.Decided;
}

/**
 * Of two values that say as much, the later pass's is shown: it names a rule where the earlier pass has only computed.
 * But a mere hint must not take the underline from a constant that others follow from.
 */
function isBetter(later: Finding, earlier: Finding): boolean {
  const rank = specificity(later);
  if (rank !== specificity(earlier) || later.instruction.type.kind === TypeKind.Void) return rank > specificity(earlier);
  return rank === Specificity.Simpler || (rank === Specificity.Decided && later.rule.level !== 'hint');
}

const better = (earlier: Finding | undefined, later: Finding | undefined): Finding | undefined =>
  later !== undefined && (earlier === undefined || isBetter(later, earlier)) ? later : earlier;
