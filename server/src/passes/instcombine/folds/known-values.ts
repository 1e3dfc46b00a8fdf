/** Results that follow from what is known of the operands. */
import { isNeverPoison, isNeverUndef } from '../../../analysis/facts/definedness';
import { type ValueFacts, isAnalysable } from '../../../analysis/facts/value-facts';
import { argumentAttribute } from '../../../analysis/memory/calls';
import type { Evidence } from '../../../analysis/wording';
import { integer, isZero } from '../../../ir/constants';
import { Op, isCall, isEquality } from '../../../ir/opcodes';
import { type Block, type Instruction, type Value, isLocal } from '../../../ir/values';
import { setOperand } from '../../../rewrite/rewrite';
import { Effect, describe } from '../../finding';
import { knownResult } from '../algorithms/simplify';
import { type Fold, type FoldFinding, decidedBy, found, replaced, rules } from '../rule';
import { conditionsOf, newOperandIn, quoted, refinementClaim } from '../wording';

export const RULES = rules({
  'known-value': {
    reason: 'there is only one possible result',
    isToldByFacts: true,
    level: 'information',
    example: ['%a = shl i32 %x, 4', '%r = and i32 %a, 15', 'ret i32 %r'],
  },
  'known-comparison': {
    reason: 'the comparison has only one answer',
    isToldByFacts: true,
    level: 'information',
    example: ['%byte = zext i8 %x to i32', '%r = icmp slt i32 %byte, 300', 'ret i1 %r'],
  },
  'known-condition': {
    reason: 'its condition always has the same value',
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
    reason: 'the choice is known at the only place where the result is used',
    claim: refinementClaim,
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
    isToldByFacts: true,
    effect: Effect.Canonicalises,
    claim: finding => `${describe(finding.instruction.operands[0])} is always ${quoted(newOperandIn(finding))}`,
    title: finding => `Return ${quoted(newOperandIn(finding)).slice(1, -1)}`,
    example: ['%t = icmp eq i32 %x, 7', 'br i1 %t, label %in, label %out', 'in:', 'ret i32 %x', 'out:', 'ret i32 0'],
  },
});

function chosenOperand({ operands }: Instruction, facts: ValueFacts): Value | undefined {
  const condition = operands[0],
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

/** An overflow flag is settled by the ranges of its intrinsic's arguments. */
const decidersOf = ({ op, operands }: Value): readonly Value[] =>
  op === Op.ExtractValue && operands[0].op === Op.Call ? operands[0].operands.slice(0, 2) : [];

/** The choice on the edge into a phi, where the branch that takes that edge has the same condition. */
function chosenOnEdge({ operands }: Instruction, branch: Instruction, target: Block): Value | undefined {
  const isSameCondition = branch.op === Op.Br && branch.operands[0] === operands[0] && branch.blocks[0] !== branch.blocks[1];
  return isSameCondition ? operands[branch.blocks[0] === target ? 1 : 2] : undefined;
}

/** Where a `select` has one use, in another block or on an edge, what is known there counts too. */
function foldAtOnlyUse(select: Instruction, facts: ValueFacts): FoldFinding | undefined {
  let user = select;
  facts.analyses.uses.forEach(select, found => (user = found));
  const place = user.op === Op.Phi ? user.blocks[user.operands.indexOf(select)].last! : user;
  if (!facts.analyses.dominators.isReachable(place.block!)) return undefined;
  let chosen = user.op === Op.Phi ? chosenOnEdge(select, place, user.block!) : undefined,
    grounds: readonly Evidence[] = [{ instruction: place, note: 'the branch has the same condition' }];
  if (chosen === undefined && place.block !== select.block) {
    chosen = chosenOperand(select, facts.at(place));
    grounds = conditionsOf(facts);
    facts.at(select);
  }
  const finding = replaced(RULES['known-at-use'], select, chosen, grounds);
  return finding && { ...finding, grounds };
}

/** Otherwise it is decided by how the two sides are related, and their ranges would be a false reason. */
function isDecidedByEachSide({ predicate, operands: [a, b] }: Instruction, facts: ValueFacts): boolean {
  if (!isAnalysable(a)) return isZero(b);
  const [x, y] = [facts.bits(a), facts.bits(b)];
  return (
    facts.range(a)!.compare(predicate, facts.range(b)!) !== undefined ||
    (isEquality(predicate) && ((x.ones & y.zeros) | (x.zeros & y.ones)) !== 0n)
  );
}

const MOST_USES = 16;

/** Whether it would be undefined behaviour for `user` to run with poison or undef for `value`. */
function needsDefined(user: Instruction, value: Value): boolean {
  const { op, operands } = user;
  if (op === Op.Store) return operands[1] === value;
  if (isCall(op)) return operands.some((operand, i) => operand === value && argumentAttribute(user, i, 'noundef') !== undefined);
  return (op === Op.Load || op === Op.AtomicRMW || op === Op.CmpXchg || op === Op.Br) && operands[0] === value;
}

/** An earlier access through a pointer, or a branch on a value, shows that it is defined. */
export const foldFreeze: Fold = (freeze, { facts }) => {
  const [value] = freeze.operands,
    { analyses } = facts,
    { uses, dominators } = analyses;
  if (isNeverPoison(value, facts) && isNeverUndef(value, facts)) return replaced(RULES['freeze-defined'], freeze, value);
  if (!isLocal(value) || value.useCount > MOST_USES) return undefined;
  const runsFirst = (user: Instruction): boolean =>
    user.block === freeze.block
      ? analyses.precedes(user, freeze)
      : dominators.isReachable(user.block!) && dominators.dominates(user.block!, freeze.block!);
  let witness: Instruction | undefined;
  uses.forEach(value, user => {
    if (needsDefined(user, value) && runsFirst(user)) witness = user;
  });
  const grounds = witness && [{ instruction: witness, note: `${quoted(value)} has been used where either would be undefined behaviour` }];
  return grounds && { ...replaced(RULES['freeze-defined'], freeze, value, grounds)!, grounds };
};

export const foldKnownResult: Fold = (instruction, { facts }) => {
  const { op } = instruction;
  const chosen = op === Op.Select ? chosenOperand(instruction, facts) : undefined;
  if (chosen !== undefined) {
    const reason = chosen === instruction.operands[1] ? 'its condition is true' : 'its condition is false';
    return { ...replaced(RULES['known-condition'], instruction, chosen)!, reason, subjects: decidersOf(instruction.operands[0]) };
  }
  const result = knownResult(instruction, facts);
  if (result === undefined) return op === Op.Select && instruction.useCount === 1 ? foldAtOnlyUse(instruction, facts) : undefined;
  const finding = replaced(RULES[op === Op.ICmp ? 'known-comparison' : 'known-value'], instruction, result);
  return op !== Op.ICmp || isDecidedByEachSide(instruction, facts) ? decidedBy(finding, instruction.operands) : finding;
};

export const foldReturn: Fold = (instruction, { facts }) => {
  if (instruction.operands.length === 0) return undefined;
  const value = instruction.operands[0];
  if (!isLocal(value) || !isAnalysable(value)) return undefined;
  // An instruction that is constant where it stands is folded there.
  const only =
    value.block === instruction.block && value.op !== Op.Call && !facts.analyses.conditions.concerns(value)
      ? undefined
      : facts.bits(value).only;
  return only === undefined ? undefined : found(RULES['known-return'], instruction, setOperand(instruction, 0, integer(value.type, only)));
};
