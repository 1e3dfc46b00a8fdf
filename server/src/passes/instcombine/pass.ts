import { intrinsicOf } from '../../analysis/memory/effects';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { ValueFacts } from '../../analysis/facts/value-facts';
import { Op, isComputation } from '../../ir/opcodes';
import type { Instruction } from '../../ir/values';
import { isNew } from '../../rewrite/rewrite';
import { Effect, type Evidence, type Examiner, type Finding, type Pass, replacementIn } from '../finding';
import { CODED_RULES, prepareCodedFolds } from './coded';
import { Matcher } from './engine/matcher';
import { canonicaliseOrder, foldIntegers, foldKnownResult, foldReturn } from './integers';
import type { Combiner } from './integers/declare';

function removesInstruction(finding: Finding): boolean {
  const replacement = replacementIn(finding);
  return replacement !== undefined && !isNew(replacement);
}

/** What says most comes first: that the instruction is not needed, then that it can be cheaper, then its usual form. */
function combine(instruction: Instruction, combiner: Combiner): Finding | undefined {
  const declared = combiner.matcher.examine(instruction, Effect.Simplifies);
  if (declared !== undefined && removesInstruction(declared)) return declared;
  return (
    foldKnownResult(instruction, combiner) ??
    declared ??
    foldIntegers(instruction, combiner) ??
    combiner.matcher.examine(instruction, Effect.Canonicalises) ??
    canonicaliseOrder(instruction, combiner)
  );
}

function combinerFor(analyses: FunctionAnalyses, ignored?: readonly Instruction[]): Combiner {
  const facts = new ValueFacts(analyses, ignored);
  return { facts, matcher: new Matcher(facts), searched: new Set() };
}

function examine(instruction: Instruction, combiner: Combiner): Finding | undefined {
  combiner.facts.at(instruction);
  return instruction.op === Op.Ret ? foldReturn(instruction, combiner) : combine(instruction, combiner);
}

/** The analyses note every condition that told them anything. One is needed only if the finding is lost without it. */
function neededEvidence(finding: Finding, analyses: FunctionAnalyses): readonly Evidence[] {
  const { rule, instruction } = finding,
    message = rule.message(finding);
  let ignored: readonly Instruction[] = [],
    { evidence } = finding;
  for (const { instruction: source } of finding.evidence.toReversed()) {
    const without = examine(instruction, combinerFor(analyses, [...ignored, source]));
    if (without?.rule.message(without) === message) [ignored, evidence] = [[...ignored, source], without.evidence];
  }
  return evidence;
}

/** That is worked out only for a finding that is shown. */
function withNeededEvidence(finding: Finding, analyses: FunctionAnalyses): Finding {
  let needed: readonly Evidence[] | undefined;
  return {
    ...finding,
    get evidence() {
      return (needed ??= neededEvidence(finding, analyses));
    },
  };
}

function isCombined(instruction: Instruction): boolean {
  const { op } = instruction;
  return op === Op.Call ? intrinsicOf(instruction) !== undefined : op === Op.Ret || (isComputation(op) && op !== Op.GetElementPtr);
}

export const combineInstructions: Pass = { name: 'instcombine', rules: CODED_RULES, looksAt: op => op !== Op.Argument, examiner };

function examiner(analyses: FunctionAnalyses): Examiner {
  const examineCoded = prepareCodedFolds(analyses);
  let combiner: Combiner | undefined;
  return instruction => {
    const coded = examineCoded(instruction);
    if (coded !== undefined || !isCombined(instruction)) return coded;
    const finding = examine(instruction, (combiner ??= combinerFor(analyses)));
    return finding === undefined || finding.evidence.length === 0 ? finding : withNeededEvidence(finding, analyses);
  };
}
