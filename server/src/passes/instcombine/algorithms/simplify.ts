/** What an instruction would come to, without making new ones. The instruction need not be in the function. */
import { evaluateRefining, inputsOf } from '../../../analysis/evaluate/evaluate';
import { OVERDEFINED } from '../../../analysis/facts/lattice';
import { type ValueFacts, isAnalysable } from '../../../analysis/facts/value-facts';
import { boolean, integer } from '../../../ir/constants';
import { Op, isDivision } from '../../../ir/opcodes';
import { type Instruction, type Value, isConstant } from '../../../ir/values';
import { evaluated } from '../build';
import type { Combiner } from '../rule';

function soleValue(value: Instruction, facts: ValueFacts): Value | undefined {
  if (!isAnalysable(value)) return undefined;
  // Ranges cost more than known bits, and only an operation that loses information narrows one down to a single value.
  const { op } = value,
    narrows = op === Op.Call || isDivision(op) || op === Op.LShr || op === Op.AShr;
  const state = facts.state(value);
  if (state === OVERDEFINED) return undefined;
  const only = state.bitsIn(value.type).only ?? (narrows ? state.rangeIn(value.type).only : undefined);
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
