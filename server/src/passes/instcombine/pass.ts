/** Asks the folds of `table.ts` about one instruction at a time. */
import { ValueFacts } from '../../analysis/facts/value-facts';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { intrinsicOf } from '../../analysis/memory/effects';
import type { Instruction } from '../../ir/values';
import { keepsOperandForms } from '../../rewrite/operand-forms';
import { Effect, type Evidence, type Finding, type Pass } from '../finding';
import { ALL_RULES } from './all-rules';
import { Matcher } from './engine/matcher';
import { foldBySearch } from './folds/shorter-forms';
import type { Combiner, FoldFinding } from './rule';
import { hasFolds, onlyHintsAt, rowFor } from './table';
import { conditionsOf, groundsOf, replacementClaim } from './wording';

/** What the `ignored` branches and assumptions say is left out. */
export function combinerFor(analyses: FunctionAnalyses, ignored?: readonly Instruction[], skipsHints = false): Combiner {
  const facts = new ValueFacts(analyses, ignored);
  return { analyses, facts, matcher: new Matcher(facts), skipsHints };
}

/** Afterwards, the combiner's facts hold the conditions that the finding rests on. */
export function firstFinding(instruction: Instruction, combiner: Combiner, folds = rowFor(instruction).all): FoldFinding | undefined {
  combiner.facts.at(instruction);
  return folds.firstFinding(instruction, combiner, true);
}

/**
 * The analyses note every condition that told them anything. One is needed only if the finding is lost without it, and the
 * ranges that a message gives leave out the others.
 */
function neededGrounds(finding: FoldFinding, noted: readonly Evidence[], analyses: FunctionAnalyses): readonly Evidence[] {
  const { instruction, rule, subjects = [] } = finding;
  let ignored: readonly Instruction[] = [],
    needed = noted;
  for (const { instruction: source } of noted.toReversed()) {
    const combiner = combinerFor(analyses, [...ignored, source]),
      without = firstFinding(instruction, combiner);
    if (without?.rule !== rule || replacementClaim(without) !== replacementClaim(finding)) continue;
    ignored = [...ignored, source];
    needed = conditionsOf(combiner.facts);
  }
  return groundsOf(subjects, needed, new ValueFacts(analyses, ignored).at(instruction));
}

/** The grounds are worked out only for a finding that is shown. */
function withGrounds(finding: FoldFinding, { analyses, facts }: Combiner): FoldFinding {
  const noted = conditionsOf(facts);
  let grounds: readonly Evidence[] | undefined;
  const find = (): readonly Evidence[] => (grounds ??= neededGrounds(finding, noted, analyses));
  return {
    ...finding,
    get grounds() {
      return find();
    },
    get evidence() {
      return [...finding.evidence, ...find()];
    },
  };
}

/** Front ends repeat their assumptions freely, so it is no news that one is true. */
const isOnlyAssumed = (condition: Instruction, { uses }: FunctionAnalyses): boolean =>
  condition.useCount === 1 && uses.some(condition, user => intrinsicOf(user)?.name === 'assume');

export const combineInstructions: Pass = {
  name: 'instcombine',
  rules: ALL_RULES,
  looksAt: hasFolds,
  screen(analyses) {
    let combiner: Combiner | undefined;
    return instruction => {
      const { informing } = rowFor(instruction),
        finding = informing && firstFinding(instruction, (combiner ??= combinerFor(analyses, undefined, true)), informing);
      return finding !== undefined && finding.rule.level !== 'hint';
    };
  },
  examiner(analyses, isFixing) {
    let combiner: Combiner | undefined;
    return instruction => {
      let finding = firstFinding(instruction, (combiner ??= combinerFor(analyses)));
      if (finding === undefined || isFixing) return finding;
      if (finding.rule.level !== 'hint' && (onlyHintsAt(instruction.op) || isOnlyAssumed(instruction, analyses))) {
        finding = { ...finding, level: 'hint' };
      }
      return finding.subjects === undefined && combiner.facts.used.length === 0 ? finding : withGrounds(finding, combiner);
    };
  },
};

/** What the search finds at a reachable instruction that no fold simplifies. It is too slow to ask of every instruction. */
export function searchedFinding(instruction: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  const combiner = combinerFor(analyses),
    usual = firstFinding(instruction, combiner);
  if (usual !== undefined && usual.rule.effect !== Effect.Canonicalises) return undefined;
  const finding = foldBySearch(instruction, combiner);
  return finding && keepsOperandForms(finding.rewrite, analyses) ? finding : undefined;
}
