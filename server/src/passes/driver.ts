/** Runs the passes over one function: once, to show what they find, or until nothing is left, to fix it. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import type { Instruction } from '../ir/values';
import type { Rewriter } from '../rewrite/rewriter';
import { Examiners, type Run, selectionFor } from './examiners';
import type { Examiner, Finding } from './finding';
import { Sweep } from './sweep';

export type { Run };

/** So that a server can answer others in the middle of a large function. */
const INSTRUCTIONS_PER_STEP = 200;

/** The finding of the passes at any reachable instruction or argument of one function, as long as that is not changed. */
export function examinerOf(analyses: FunctionAnalyses, run: Run): Examiner {
  analyses.setContext(run.context, run.solution);
  const examiners = new Examiners(selectionFor(analyses, run), analyses, run, false);
  return instruction => examiners.bestAt(instruction);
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
    examiners = new Examiners(selectionFor(analyses, run), analyses, run, isEnough !== undefined),
    findings: Finding[] = [];
  let isDone = false,
    examined = 0;
  const add = (finding: Finding | undefined): void => {
    if (finding === undefined) return;
    findings.push(finding);
    isDone ||= isEnough?.(finding) ?? false;
  };
  for (let i = 0; i < body.arguments.length; i++) add(examiners.bestAt(body.arguments[i]));
  for (let i = 0; i < body.blocks.length; i++) {
    const block = body.blocks[i];
    if (isDone) break;
    if (block.erased) continue;
    const objector = examiners.passRulingOut(block);
    if (objector >= 0) {
      add(examiners.findingOfPass(objector, block.first!));
    } else if (dominators.isReachable(block)) {
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        const finding = examiners.shownAt(instruction);
        if (finding !== undefined) add(finding);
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

/** A rewrite only refines the function, so its context stays true throughout. */
export function* applyAll(rewriter: Rewriter, run: Run): Generator<void, void> {
  const { passes } = selectionFor(rewriter.analyses, run);
  rewriter.analyses.setContext(run.context);
  // It ends when every pass in turn has found nothing.
  for (let turn = 0, quiet = 0; quiet < passes.length && turn < MOST_ROUNDS * passes.length; turn++) {
    const pass = passes[turn % passes.length],
      before = rewriter.appliedCount;
    const sweep = new Sweep(rewriter, pass, run, pass.sweepsBackwards === true && turn >= passes.length);
    while (!sweep.advance(INSTRUCTIONS_PER_STEP)) yield;
    rewriter.settle();
    rewriter.touched.length = 0;
    quiet = rewriter.appliedCount === before ? quiet + 1 : 0;
    if (quiet === 0) rewriter.analyses.refresh();
  }
}
