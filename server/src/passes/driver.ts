/** Runs the passes over one function: once, to show what they find, or until nothing is left, to fix it. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { isEvidentMistake } from '../lint';
import { hasAttribute } from '../ir/attributes';
import { Op } from '../ir/opcodes';
import { type Instruction, isConstant } from '../ir/values';
import { isExpressible } from '../rewrite/dialect';
import { bringsOnlyAvailableCalls } from '../rewrite/library-calls';
import { keepsOperandForms } from '../rewrite/operand-forms';
import type { Rewriter } from '../rewrite/rewriter';
import { eliminateDeadStores } from './dse/pass';
import { Effect, type Examiner, type Finding, type Pass, type PassName, isFixedByAll, replacementIn } from './finding';
import { PIPELINE } from './pipeline';
import type { Context } from '../analysis/propagation/cells';
import { propagateConstants, unreachableFinding } from './sccp/pass';
import { Solution } from '../analysis/propagation/solver';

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
}

function prepare(pass: Pass, analyses: FunctionAnalyses, { context, solution, isWanted }: Run): Examiner {
  const examine = pass.examiner(analyses, () => solution ?? Solution.of(analyses, context)),
    { module } = analyses.body;
  return instruction => {
    const finding = pass.looksAt(instruction.op) ? examine(instruction) : undefined;
    return finding !== undefined &&
      isWanted?.(finding) !== false &&
      isExpressible(finding.rewrite, module) &&
      bringsOnlyAvailableCalls(finding.rewrite, analyses.body) &&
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
  FromRanges,
  Fold,
  Propagated,
  FoldedToConstant,
  PartlyDead,
  Dead,
  Mistake,
}

function specificity(finding: Finding): Specificity {
  const { pass, effect, isOptional } = finding.rule,
    value = replacementIn(finding);
  if (effect === Effect.Warns) return Specificity.Mistake;
  if (effect === Effect.Canonicalises || isOptional) return Specificity.Cosmetic;
  if (pass === 'dse') return effect === Effect.Removes ? Specificity.Dead : Specificity.PartlyDead;
  if (pass === 'sccp') return value === undefined || isConstant(value) ? Specificity.Propagated : Specificity.FromRanges;
  return value !== undefined && isConstant(value) ? Specificity.FoldedToConstant : Specificity.Fold;
}

function bestFinding(examiners: readonly Examiner[], instruction: Instruction): Finding | undefined {
  let best: Finding | undefined;
  for (let i = 0; i < examiners.length; i++) {
    const finding = examiners[i](instruction);
    if (finding !== undefined && (best === undefined || specificity(finding) > specificity(best))) best = finding;
  }
  return best;
}

/** Only constant propagation has anything to say of an argument. */
const forArguments = (analyses: FunctionAnalyses, run: Run): Pass[] => passesFor(analyses, run).filter(pass => pass === propagateConstants);

/**
 * At most one finding for each instruction, in the order of the text. Each holds by itself; two may not hold together.
 * It stops after the block in which one `isEnough`.
 */
export function* findingsIn(analyses: FunctionAnalyses, given: Run, isEnough?: (finding: Finding) => boolean): Generator<void, Finding[]> {
  const propagates = forArguments(analyses, given).length > 0,
    findings: Finding[] = [];
  const run = propagates ? { ...given, solution: given.solution ?? Solution.of(analyses, given.context) } : given;
  const examiners = passesFor(analyses, run).map(pass => prepare(pass, analyses, run)),
    solution = propagates ? run.solution : undefined;
  const { dominators } = analyses;
  let isDone = false,
    examined = 0;
  const add = (finding: Finding | undefined): void => {
    if (finding === undefined || run.isWanted?.(finding) === false) return;
    findings.push(finding);
    isDone ||= isEnough?.(finding) ?? false;
  };
  if (propagates) for (const argument of analyses.body.arguments) add(examiners[0](argument));
  for (const block of analyses.body.blocks) {
    if (isDone) break;
    if (block.erased) continue;
    if (solution?.isExecutable(block) === false) {
      if (block.first!.op !== Op.Unreachable) add(unreachableFinding(block, solution));
    } else if (dominators.isReachable(block)) {
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        add(bestFinding(examiners, instruction));
        if (++examined % INSTRUCTIONS_PER_STEP !== 0) continue;
        yield;
        // Other work has released the analyses that the examiners were made with.
        if (analyses.dominators !== dominators) return yield* findingsIn(analyses, { ...run, solution: undefined }, isEnough);
      }
    }
  }
  return findings;
}

/** What the passes of `run` find at one instruction or argument. */
export const findingAt = (analyses: FunctionAnalyses, run: Run, instruction: Instruction): Finding | undefined =>
  bestFinding(
    (instruction.op === Op.Argument ? forArguments : passesFor)(analyses, run).map(pass => prepare(pass, analyses, run)),
    instruction,
  );

/** Real code is done in a few. A chain in which each round unlocks one more step would otherwise take quadratic time. */
const MOST_ROUNDS = 24;
/** For each instruction in one round. It is reached only if two rules undo each other. */
const MOST_VISITS = 20;

/** A rewrite only refines the function, so its context stays true throughout. */
export function* applyAll(rewriter: Rewriter, given: Run): Generator<void, void> {
  const run = { ...given, solution: undefined },
    passes = passesFor(rewriter.analyses, run);
  // It ends when every pass in turn has found nothing.
  for (let turn = 0, quiet = 0; quiet < passes.length && turn < MOST_ROUNDS * passes.length; turn++) {
    const pass = passes[turn % passes.length];
    // Removing a dead store brings others within the scan limit, and only from the end does one sweep catch them all.
    quiet = (yield* applyPass(rewriter, pass, run, pass === eliminateDeadStores && turn >= passes.length)) ? 0 : quiet + 1;
  }
}

function* applyPass(rewriter: Rewriter, pass: Pass, run: Run, isBackwards: boolean): Generator<void, boolean> {
  const { analyses, touched } = rewriter,
    { dominators, body } = analyses,
    examine = prepare(pass, analyses, run);
  const worklist = pass === propagateConstants ? [...body.arguments] : [];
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
    // A solution does not improve as it is applied, so constant propagation has no second look.
    for (const again of touched.splice(0))
      if (pass !== propagateConstants && again.op !== Op.Argument && waiting.size < waiting.add(again).size) worklist.push(again);
  }
  rewriter.settle();
  touched.length = 0;
  if (changed) analyses.refresh();
  return changed;
}
