/** Asks the folds of `table.ts` about one instruction at a time. */
import { ValueFacts } from '../../analysis/facts/value-facts';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import type { Instruction } from '../../ir/values';
import { isExpressible } from '../../rewrite/dialect';
import type { Evidence, Finding, Pass } from '../finding';
import { Matcher } from './engine/matcher';
import type { Combiner } from './rule';
import { ALL_RULES, foldsFor, hasFolds } from './table';
import { evidenceOf, replacementClaim } from './wording';

/** What the `ignored` branches and assumptions say is left out. */
export function combinerFor(analyses: FunctionAnalyses, ignored?: readonly Instruction[]): Combiner {
  const facts = new ValueFacts(analyses, ignored);
  return { analyses, facts, matcher: new Matcher(facts) };
}

/** Afterwards, the combiner's facts hold the conditions that the finding rests on. */
export function firstFinding(instruction: Instruction, combiner: Combiner): Finding | undefined {
  const folds = foldsFor(instruction),
    facts = combiner.facts.at(instruction);
  for (let i = 0; i < folds.length; i++) {
    facts.forgetUsed();
    const finding = folds[i](instruction, combiner);
    if (finding !== undefined && isExpressible(finding.rewrite, combiner.analyses.body.module)) return finding;
  }
  return undefined;
}

/** The analyses note every condition that told them anything. One is needed only if the finding is lost without it. */
function neededEvidence(finding: Finding, noted: readonly Evidence[], analyses: FunctionAnalyses): readonly Evidence[] {
  const claim = replacementClaim(finding);
  let ignored: readonly Instruction[] = [],
    needed = noted;
  for (const { instruction: source } of noted.toReversed()) {
    const combiner = combinerFor(analyses, [...ignored, source]),
      without = firstFinding(finding.instruction, combiner);
    if (without?.rule !== finding.rule || replacementClaim(without) !== claim) continue;
    ignored = [...ignored, source];
    needed = evidenceOf(combiner.facts);
  }
  return needed;
}

/** Which of the conditions are needed is worked out only for a finding that is shown. */
function withConditions(finding: Finding, { analyses, facts }: Combiner): Finding {
  const noted = evidenceOf(facts);
  let needed: readonly Evidence[] | undefined;
  return {
    ...finding,
    get evidence() {
      return (needed ??= [...finding.evidence, ...neededEvidence(finding, noted, analyses)]);
    },
  };
}

export const combineInstructions: Pass = {
  name: 'instcombine',
  rules: ALL_RULES,
  looksAt: hasFolds,
  examiner(analyses) {
    const combiner = combinerFor(analyses);
    return instruction => {
      const finding = firstFinding(instruction, combiner);
      return finding === undefined || combiner.facts.used.length === 0 ? finding : withConditions(finding, combiner);
    };
  },
};
