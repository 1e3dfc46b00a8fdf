import { evaluateRefining, inputsOf } from '../../../analysis/evaluate/evaluate';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { ValueFacts } from '../../../analysis/facts/value-facts';
import { type Instruction, type Value, isConstant } from '../../../ir/values';
import { isNew } from '../../../rewrite/rewrite';
import { Effect, replacementIn } from '../../finding';
import { Matcher } from '../engine/matcher';

/** The constant or existing value that the declared rules would make of a new instruction, were it put in front of `place`. */
export function matchedAt(instruction: Instruction, place: Instruction, analyses: FunctionAnalyses): Value | undefined {
  const finding = new Matcher(new ValueFacts(analyses).at(place)).examine(instruction, Effect.Simplifies);
  const value = finding && replacementIn(finding);
  return value !== undefined && !isNew(value) ? value : undefined;
}

/** The same, by the evaluator too. */
export function simplifiedAt(instruction: Instruction, place: Instruction, analyses: FunctionAnalyses): Value | undefined {
  const inputs = inputsOf(instruction)!;
  return inputs.every(isConstant) ? evaluateRefining(instruction, inputs, analyses.body) : matchedAt(instruction, place, analyses);
}
