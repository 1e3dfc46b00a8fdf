/** Results that follow from what is known of the operands. */
import { isNeverPoison, isNeverUndef } from '../../../analysis/facts/definedness';
import { inputsOf } from '../../../analysis/evaluate/evaluate';
import { type ValueFacts, isAnalysable } from '../../../analysis/facts/value-facts';
import { boolean, integer } from '../../../ir/constants';
import { Op, isCommutative, swappedPredicate } from '../../../ir/opcodes';
import { type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { newInstruction, setOperand } from '../../../rewrite/rewrite';
import { Effect, type Finding, describe } from '../../finding';
import { evaluated } from '../build';
import { type FoldRule, evidenceOf, fold, foldOnFacts } from '../fold';
import { type Combiner, INTEGER_RULES, type Mechanism, integerRule } from './declare';

const KNOWN_VALUE = integerRule('known-value', 'what is known of its operands leaves no other result');
const KNOWN_COMPARISON = integerRule('known-comparison', 'what is known of its operands decides the comparison');
const KNOWN_CONDITION = integerRule('known-condition', 'the condition is known here');
const KNOWN_AT_USE = integerRule('known-at-use', 'the condition is known where the result is used');
const NEEDLESS_FREEZE = integerRule('freeze-defined', 'the operand is never poison or undef');
const CONSTANT_LAST = integerRule('constant-last', 'a constant is usually the second operand', Effect.Canonicalises);

const KNOWN_RETURN: FoldRule = {
  pass: 'instcombine',
  name: 'known-return',
  reason: 'every bit of the returned value is known here',
  effect: Effect.Canonicalises,
  message: finding => `${describe(finding.instruction.operands[0])} is always ${returned(finding)}: ${KNOWN_RETURN.reason}`,
  title: finding => `Return ${returned(finding).slice(1, -1)}`,
};
INTEGER_RULES.push(KNOWN_RETURN);

const returned = ({ rewrite: [step] }: Finding): string => describe((step as { value: Value }).value);

function soleValue(value: Instruction, facts: ValueFacts): Value | undefined {
  if (!isAnalysable(value)) return undefined;
  // Ranges cost more than known bits, and only an operation that loses information narrows one down to a single value.
  const { op } = value,
    narrows = op === Op.Call || (op >= Op.UDiv && op <= Op.AShr && op !== Op.Shl);
  const only = facts.bits(value).only ?? (narrows ? facts.rangeAt(value, 0).only : undefined);
  return only === undefined ? undefined : integer(value.type, only);
}

function knownResult(instruction: Instruction, facts: ValueFacts): Value | undefined {
  const { op, operands } = instruction;
  if (op !== Op.ICmp) return inputsOf(instruction) && soleValue(instruction, facts);
  const answer = facts.compare(instruction.predicate, operands[0], operands[1]);
  return answer === undefined ? undefined : boolean(instruction.type, answer);
}

function chosenOperand({ operands }: Instruction, facts: ValueFacts): Value | undefined {
  const [condition] = operands,
    { block } = facts.context;
  if (!isLocal(condition)) return undefined;
  // A comparison in the same block has had its own turn, with the same facts.
  const known =
    condition.op === Op.ICmp && condition.block !== block
      ? facts.compare(condition.predicate, condition.operands[0], condition.operands[1])
      : undefined;
  const answer = known ?? facts.bits(condition).only;
  return answer === undefined ? undefined : operands[answer ? 1 : 2];
}

/** Where a `select` has one use, in another block, what is known there counts too. */
function foldAtOnlyUse(select: Instruction, facts: ValueFacts): Finding | undefined {
  let user = select;
  facts.analyses.uses.forEach(select, found => (user = found));
  if (user.block === select.block || user.op === Op.Phi || !facts.analyses.dominators.isReachable(user.block!)) return undefined;
  const chosen = chosenOperand(select, facts.at(user)),
    evidence = evidenceOf(facts);
  facts.at(select);
  return fold(KNOWN_AT_USE, select, chosen, evidence);
}

export const foldKnownResult: Mechanism = (instruction, { facts }) => {
  const { op } = instruction,
    first = instruction.operands[0];
  facts.forgetUsed();
  if (op === Op.Freeze && isNeverPoison(first, facts) && isNeverUndef(first, facts)) return foldOnFacts(NEEDLESS_FREEZE, first, facts);
  const chosen = op === Op.Select ? chosenOperand(instruction, facts) : undefined;
  if (chosen !== undefined) return foldOnFacts(KNOWN_CONDITION, chosen, facts);
  return (
    foldOnFacts(op === Op.ICmp ? KNOWN_COMPARISON : KNOWN_VALUE, knownResult(instruction, facts), facts) ??
    (op === Op.Select && instruction.useCount === 1 ? foldAtOnlyUse(instruction, facts) : undefined)
  );
};

/** A constant or an existing value that a new instruction would give, if it stood at the combiner's instruction. */
export function simplified(instruction: Instruction, { matcher, facts }: Combiner): Value | undefined {
  const constant = evaluated(instruction);
  return constant !== instruction ? constant : (matcher.simplify(instruction) ?? knownResult(instruction, facts));
}

export const foldReturn: Mechanism = (instruction, { facts }) => {
  const value = instruction.operands[0];
  if (value === undefined || !isLocal(value) || !isAnalysable(value)) return undefined;
  // An instruction that is constant where it stands is folded there.
  const only =
    value.block === instruction.block && value.op !== Op.Call && !facts.analyses.conditions.concerns(value)
      ? undefined
      : facts.bits(value).only;
  return only === undefined
    ? undefined
    : { rule: KNOWN_RETURN, instruction, evidence: evidenceOf(facts), rewrite: setOperand(instruction, 0, integer(value.type, only)) };
};

export const canonicaliseOrder: Mechanism = ({ op, type, operands, flags, predicate }, { facts }) => {
  if (!(op === Op.ICmp || (isCommutative(op) && op <= Op.Xor)) || !isConstant(operands[0]) || isConstant(operands[1])) return undefined;
  facts.forgetUsed();
  return foldOnFacts(CONSTANT_LAST, newInstruction(op, type, operands.toReversed(), flags, swappedPredicate(predicate)), facts);
};
