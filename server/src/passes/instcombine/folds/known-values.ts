/** Results that follow from what is known of the operands. */
import { isNeverPoison, isNeverUndef } from '../../../analysis/facts/definedness';
import { type ValueFacts, isAnalysable } from '../../../analysis/facts/value-facts';
import { integer } from '../../../ir/constants';
import { Op } from '../../../ir/opcodes';
import { type Instruction, type Value, isLocal } from '../../../ir/values';
import { setOperand } from '../../../rewrite/rewrite';
import { Effect, type Finding, describe } from '../../finding';
import { knownResult } from '../algorithms/simplify';
import { type Fold, found, replaced, rules } from '../rule';
import { evidenceOf } from '../wording';

export const RULES = rules({
  'known-value': {
    reason: 'what is known of its operands leaves no other result',
    level: 'information',
    example: ['%a = shl i32 %x, 4', '%r = and i32 %a, 15', 'ret i32 %r'],
  },
  'known-comparison': {
    reason: 'what is known of its operands decides the comparison',
    level: 'information',
    example: ['%a = urem i32 %x, %y', '%r = icmp ult i32 %a, %y', 'ret i1 %r'],
  },
  'known-condition': {
    reason: 'the condition is known here',
    level: 'information',
    example: [
      '%t = icmp eq ptr %p, %q',
      'br i1 %t, label %in, label %out',
      'out:',
      'ret i32 0',
      'in:',
      '%r = select i1 %t, i32 %x, i32 %y',
      'ret i32 %r',
    ],
  },
  'known-at-use': {
    reason: 'the condition is known where the result is used',
    level: 'information',
    example: [
      '%t = icmp eq ptr %p, %q',
      '%r = select i1 %t, i32 %x, i32 %y',
      'br i1 %t, label %in, label %out',
      'out:',
      'ret i32 0',
      'in:',
      'ret i32 %r',
    ],
  },
  'freeze-defined': {
    reason: 'the operand is never poison or undef',
    example: ['%a = freeze i32 %x', '%b = add i32 %a, 1', '%r = freeze i32 %b', 'ret i32 %r'],
  },
  'known-return': {
    reason: 'every bit of the returned value is known',
    effect: Effect.Canonicalises,
    claim: finding => `${describe(finding.instruction.operands[0])} is always ${returned(finding)}`,
    title: finding => `Return ${returned(finding).slice(1, -1)}`,
    example: ['%t = icmp eq i32 %x, 7', 'br i1 %t, label %in, label %out', 'in:', 'ret i32 %x', 'out:', 'ret i32 0'],
  },
});

const returned = ({ rewrite: [step] }: Finding): string => describe((step as { value: Value }).value);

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
  return replaced(RULES['known-at-use'], select, chosen, evidence);
}

export const foldKnownResult: Fold = (instruction, { facts }) => {
  const { op } = instruction,
    first = instruction.operands[0];
  if (op === Op.Freeze && isNeverPoison(first, facts) && isNeverUndef(first, facts))
    return replaced(RULES['freeze-defined'], instruction, first);
  const chosen = op === Op.Select ? chosenOperand(instruction, facts) : undefined;
  if (chosen !== undefined) return replaced(RULES['known-condition'], instruction, chosen);
  return (
    replaced(op === Op.ICmp ? RULES['known-comparison'] : RULES['known-value'], instruction, knownResult(instruction, facts)) ??
    (op === Op.Select && instruction.useCount === 1 ? foldAtOnlyUse(instruction, facts) : undefined)
  );
};

export const foldReturn: Fold = (instruction, { facts }) => {
  const value = instruction.operands[0];
  if (value === undefined || !isLocal(value) || !isAnalysable(value)) return undefined;
  // An instruction that is constant where it stands is folded there.
  const only =
    value.block === instruction.block && value.op !== Op.Call && !facts.analyses.conditions.concerns(value)
      ? undefined
      : facts.bits(value).only;
  return only === undefined ? undefined : found(RULES['known-return'], instruction, setOperand(instruction, 0, integer(value.type, only)));
};
