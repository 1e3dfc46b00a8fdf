/** Runs the passes over one function: once, to show what they find, or until nothing is left, to fix it. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import type { Context } from '../analysis/propagation/cells';
import type { Solution } from '../analysis/propagation/solver';
import { hasAttribute } from '../ir/attributes';
import { Op, isTerminator } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Instruction, isConstant } from '../ir/values';
import { isEvidentMistake } from '../lint';
import { isExpressible } from '../rewrite/dialect';
import { bringsOnlyAvailableCalls } from '../rewrite/library-calls';
import { keepsOperandForms } from '../rewrite/operand-forms';
import type { Rewriter } from '../rewrite/rewriter';
import { Effect, type Examiner, type Finding, type Pass, type PassName, isFixedByAll, replacementIn } from './finding';
import { PIPELINE } from './pipeline';

/** So that a server can answer others in the middle of a large function. */
const INSTRUCTIONS_PER_STEP = 200;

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

function prepare(pass: Pass, analyses: FunctionAnalyses, { isWanted, skipsHints }: Run, isFixing: boolean): Examiner {
  const examine = pass.examiner(analyses, isFixing, skipsHints),
    { body } = analyses;
  return instruction => {
    const finding = pass.looksAt(instruction.op) ? examine(instruction) : undefined;
    return finding !== undefined &&
      isWanted?.(finding) !== false &&
      isExpressible(finding.rewrite, body.module) &&
      bringsOnlyAvailableCalls(finding.rewrite, body) &&
      keepsOperandForms(finding.rewrite, analyses)
      ? finding
      : undefined;
  };
}

/** A naked function's body is assembly that relies on what stands around it. */
const passesFor = ({ body }: FunctionAnalyses, { passes }: Run): Pass[] =>
  hasAttribute(body.definition.attributes, 'naked') ? [] : PIPELINE.filter(({ name }) => passes.has(name));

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

function bestFinding(examiners: readonly Examiner[], instruction: Instruction): Finding | undefined {
  let best: Finding | undefined;
  for (let i = 0; i < examiners.length; i++) {
    const finding = examiners[i](instruction);
    if (finding !== undefined && (best === undefined || isBetter(finding, best))) best = finding;
  }
  return best;
}

/** A pass that has at most a hint is asked only where another has found more, since its hint may take that finding's place. */
function sparingHints(passes: readonly Pass[], examiners: readonly Examiner[], analyses: FunctionAnalyses): Examiner {
  const screened = passes.map((pass, i): Examiner => {
    const mayMatter = pass.screen?.(analyses);
    return mayMatter === undefined ? examiners[i] : instruction => (mayMatter(instruction) ? examiners[i](instruction) : undefined);
  });
  return instruction => {
    const finding = bestFinding(screened, instruction);
    return finding === undefined || (finding.level ?? finding.rule.level) === 'hint' ? finding : bestFinding(examiners, instruction);
  };
}

/** The finding of the passes at any reachable instruction or argument of one function, as long as that is not changed. */
export function examinerOf(analyses: FunctionAnalyses, run: Run): Examiner {
  analyses.setContext(run.context, run.solution);
  const examiners = passesFor(analyses, run).map(pass => prepare(pass, analyses, run, false));
  return instruction => bestFinding(examiners, instruction);
}

/** What the passes of `run` find at one instruction or argument. */
export const findingAt = (analyses: FunctionAnalyses, run: Run, instruction: Instruction): Finding | undefined =>
  examinerOf(analyses, run)(instruction);

/**
 * At most one finding for each instruction, in the order of the text. Each holds by itself; two may not hold together.
 * With `isEnough` it only probes: it stops after the block in which one is, and gives no evidence.
 */
export function* findingsIn(analyses: FunctionAnalyses, run: Run, isEnough?: (finding: Finding) => boolean): Generator<void, Finding[]> {
  analyses.setContext(run.context, run.solution);
  const { dominators, body } = analyses,
    passes = passesFor(analyses, run),
    examiners = passes.map(pass => prepare(pass, analyses, run, isEnough !== undefined)),
    findings: Finding[] = [];
  const examine = run.skipsHints
    ? sparingHints(passes, examiners, analyses)
    : (instruction: Instruction) => bestFinding(examiners, instruction);
  let isDone = false,
    examined = 0;
  const add = (finding: Finding | undefined): void => {
    if (finding === undefined) return;
    findings.push(finding);
    isDone ||= isEnough?.(finding) ?? false;
  };
  for (const argument of body.arguments) add(bestFinding(examiners, argument));
  for (const block of body.blocks) {
    if (isDone) break;
    if (block.erased) continue;
    const objector = passes.findIndex(pass => pass.rulesOut?.(block, analyses));
    if (objector >= 0) {
      add(examiners[objector](block.first!));
    } else if (dominators.isReachable(block)) {
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        add(examine(instruction));
        if (++examined % INSTRUCTIONS_PER_STEP !== 0) continue;
        yield;
        // Other work has released the analyses that the examiners were made with.
        if (analyses.dominators !== dominators) return yield* findingsIn(analyses, { ...run, solution: undefined }, isEnough);
      }
    }
  }
  return findings;
}

/** Real code is done in a few. A chain in which each round unlocks one more step would otherwise take quadratic time. */
const MOST_ROUNDS = 24;
/** For each instruction in one round. It is reached only if two rules undo each other. */
const MOST_VISITS = 20;

/** A rewrite only refines the function, so its context stays true throughout. */
export function* applyAll(rewriter: Rewriter, run: Run): Generator<void, void> {
  const passes = passesFor(rewriter.analyses, run);
  rewriter.analyses.setContext(run.context);
  // It ends when every pass in turn has found nothing.
  for (let turn = 0, quiet = 0; quiet < passes.length && turn < MOST_ROUNDS * passes.length; turn++) {
    const pass = passes[turn % passes.length];
    quiet = (yield* applyPass(rewriter, pass, run, pass.sweepsBackwards === true && turn >= passes.length)) ? 0 : quiet + 1;
  }
}

function* applyPass(rewriter: Rewriter, pass: Pass, run: Run, isBackwards: boolean): Generator<void, boolean> {
  const { analyses, touched } = rewriter,
    { dominators, body } = analyses,
    examine = prepare(pass, analyses, run, true);
  const worklist = [...body.arguments];
  for (const block of dominators.order)
    for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) worklist.push(instruction);
  if (isBackwards) worklist.reverse();
  const waiting = new Set<Instruction>(),
    firstRound = worklist.length;
  let changed = false;
  for (let i = 0; i < worklist.length && i < MOST_VISITS * firstRound + 1000; i++) {
    const instruction = worklist[i],
      isArgument = instruction.op === Op.Argument;
    if ((i + 1) % INSTRUCTIONS_PER_STEP === 0) yield;
    if (i >= firstRound) waiting.delete(instruction);
    const finding =
      isArgument || (instruction.block !== undefined && dominators.isReachable(instruction.block)) ? examine(instruction) : undefined;
    // Rewriting an instruction that is a mistake would hide the mistake.
    if (finding === undefined || !isFixedByAll(finding) || (!isArgument && isEvidentMistake(instruction, analyses))) continue;
    rewriter.apply(finding.rewrite);
    analyses.revision++;
    changed = true;
    for (const again of touched.splice(0)) {
      if (pass.isOneSweep || again.op === Op.Argument || waiting.has(again)) continue;
      waiting.add(again);
      worklist.push(again);
    }
  }
  rewriter.settle();
  touched.length = 0;
  if (changed) analyses.refresh();
  return changed;
}
