/** What an instruction would come to, without making new ones. The instruction need not be in the function. */
import { evaluateRefining, inputsOf } from '../../../analysis/evaluate/evaluate';
import { type ValueFacts, isAnalysable } from '../../../analysis/facts/value-facts';
import { boolean, integer } from '../../../ir/constants';
import { Op } from '../../../ir/opcodes';
import { type Instruction, type Value, isConstant } from '../../../ir/values';
import { evaluated } from '../build';
import type { Combiner } from '../rule';

function soleValue(value: Instruction, facts: ValueFacts): Value | undefined {
  const state = isAnalysable(value) ? facts.state(value) : undefined;
  if (state?.constant === undefined) return undefined;
  // The lanes of a vector constant may differ.
  const { only } = state.bitsIn(value.type);
  return only === undefined ? undefined : integer(value.type, only);
}

/** The constant that the facts leave. */
export function knownResult(instruction: Instruction, facts: ValueFacts): Value | undefined {
  const { op, operands } = instruction;
  if (op !== Op.ICmp) return inputsOf(instruction) && soleValue(instruction, facts);
  const answer = facts.compare(instruction.predicate, operands[0], operands[1]);
  return answer === undefined ? undefined : boolean(instruction.type, answer);
}

/** A constant or an existing value that a new instruction would give, if it stood at the combiner's instruction. */
export function simplified(instruction: Instruction, { matcher, facts }: Combiner): Value | undefined {
  const constant = evaluated(instruction);
  return constant !== instruction ? constant : (matcher.simplify(instruction) ?? knownResult(instruction, facts));
}

/** The same by the evaluator and the patterns alone, if it stood in front of `place`. */
export function simplifiedAt(instruction: Instruction, place: Instruction, { analyses, facts, matcher }: Combiner): Value | undefined {
  const inputs = inputsOf(instruction)!,
    { context } = facts;
  if (inputs.every(isConstant)) return evaluateRefining(instruction, inputs, analyses.body);
  facts.at(place);
  const result = matcher.simplify(instruction);
  facts.at(context);
  return result;
}
