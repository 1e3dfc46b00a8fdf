import { intrinsicOf } from '../../analysis/effects';
import { ValueFacts } from '../../analysis/value-facts';
import { Op, isComputation } from '../../ir/opcodes';
import type { Instruction } from '../../ir/values';
import { isNew } from '../../rewrite/rewrite';
import { Effect, type Finding, type Pass, replacementIn } from '../finding';
import { prepareCodedFolds } from './coded';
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
  return foldKnownResult(instruction, combiner) ?? declared ?? foldIntegers(instruction, combiner)
    ?? combiner.matcher.examine(instruction, Effect.Canonicalises) ?? canonicaliseOrder(instruction, combiner);
}

export const combineInstructions: Pass = analyses => {
  const examineCoded = prepareCodedFolds(analyses);
  let combiner: Combiner | undefined;
  const combinerAt = (instruction: Instruction): Combiner => {
    if (combiner === undefined) {
      const facts = new ValueFacts(analyses);
      combiner = { facts, matcher: new Matcher(facts), searched: new Set() };
    }
    combiner.facts.at(instruction);
    return combiner;
  };
  return instruction => {
    const coded = examineCoded(instruction), { op } = instruction;
    if (coded !== undefined) return coded;
    if (op === Op.Ret) return foldReturn(instruction, combinerAt(instruction));
    const isCombined = op === Op.Call ? intrinsicOf(instruction) !== undefined : isComputation(op) && op !== Op.GetElementPtr;
    return isCombined ? combine(instruction, combinerAt(instruction)) : undefined;
  };
};
