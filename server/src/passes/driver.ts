/** Runs the passes over one function: once, to show what they find, or until nothing is left, to fix it. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { hasAttribute } from '../ir/attributes';
import { type Instruction, isConstant } from '../ir/values';
import { isExpressible } from '../rewrite/dialect';
import type { Rewriter } from '../rewrite/rewriter';
import { mergeStores } from './dse/partial';
import { eliminateDeadStores } from './dse/pass';
import { Effect, type Examiner, type Finding, type Pass, type PassName, replacementIn } from './finding';
import { combineInstructions } from './instcombine/pass';
import { propagateConstants } from './sccp/pass';

/**
 * Constants first, since they open the way for folds, and both for dead stores. Narrow stores are merged into a wide one
 * before that is found dead: one store is better than several.
 */
const PIPELINE: readonly [PassName, Pass][] = [
  ['sccp', propagateConstants], ['instcombine', combineInstructions], ['dse', mergeStores], ['dse', eliminateDeadStores],
];

function prepare(pass: Pass, analyses: FunctionAnalyses): Examiner {
  const examine = pass(analyses), { module } = analyses.body;
  return instruction => {
    const finding = examine(instruction);
    return finding !== undefined && isExpressible(finding.rewrite, module) ? finding : undefined;
  };
}

/** A naked function's body is assembly that relies on what stands around it. */
const passesFor = ({ body }: FunctionAnalyses, enabled: ReadonlySet<PassName>): Pass[] =>
  hasAttribute(body.definition.attributes, 'naked') ? [] : PIPELINE.filter(([name]) => enabled.has(name)).map(([, pass]) => pass);

/** Of two findings on one instruction, the one that says more: a constant beats any other value, and a local rule beats propagation. */
function specificity(finding: Finding): number {
  const { pass, effect, isOptional } = finding.rule, value = replacementIn(finding);
  if (effect === Effect.Warns) return 4;
  if (effect === Effect.Canonicalises || isOptional) return -1;
  return pass === 'dse' ? (effect === Effect.Removes ? 3.5 : 3) : pass === 'sccp' ? 1 : value !== undefined && isConstant(value) ? 2 : 0;
}

function bestFinding(examiners: readonly Examiner[], instruction: Instruction): Finding | undefined {
  let best: Finding | undefined;
  for (let i = 0; i < examiners.length; i++) {
    const finding = examiners[i](instruction);
    if (finding !== undefined && (best === undefined || specificity(finding) > specificity(best))) best = finding;
  }
  return best;
}

/** At most one finding for each instruction, in the order of the text. Each holds by itself; two may not hold together. */
export function findingsIn(analyses: FunctionAnalyses, enabled: ReadonlySet<PassName>): Finding[] {
  const examiners = passesFor(analyses, enabled).map(pass => prepare(pass, analyses)), findings: Finding[] = [];
  for (const block of analyses.body.blocks) {
    if (!analyses.dominators.isReachable(block)) continue;
    for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
      const best = bestFinding(examiners, instruction);
      if (best !== undefined) findings.push(best);
    }
  }
  return findings;
}

/** What one pass finds at one instruction. */
export const findingAt = (analyses: FunctionAnalyses, pass: PassName, instruction: Instruction): Finding | undefined =>
  bestFinding(passesFor(analyses, new Set([pass])).map(each => prepare(each, analyses)), instruction);

export function applyAll(rewriter: Rewriter, enabled: ReadonlySet<PassName>): void {
  const passes = passesFor(rewriter.analyses, enabled);
  // It ends when every pass in turn has found nothing.
  for (let turn = 0, quiet = 0; quiet < passes.length; turn++) quiet = applyPass(rewriter, passes[turn % passes.length]) ? 0 : quiet + 1;
}

function applyPass(rewriter: Rewriter, pass: Pass): boolean {
  const { analyses, touched } = rewriter, { dominators } = analyses, examine = prepare(pass, analyses), worklist: Instruction[] = [];
  for (const block of dominators.order) for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) worklist.push(instruction);
  const waiting = new Set<Instruction>(), firstRound = worklist.length;
  let changed = false;
  for (let i = 0; i < worklist.length; i++) {
    const instruction = worklist[i];
    if (i >= firstRound) waiting.delete(instruction);
    const finding = instruction.block !== undefined && dominators.isReachable(instruction.block) ? examine(instruction) : undefined;
    if (finding === undefined || finding.rewrite.length === 0 || finding.rule.isOptional) continue;
    rewriter.apply(finding.rewrite);
    changed = true;
    for (const again of touched.splice(0)) if (waiting.size < waiting.add(again).size) worklist.push(again);
  }
  rewriter.settle();
  touched.length = 0;
  if (changed) analyses.refresh();
  return changed;
}
