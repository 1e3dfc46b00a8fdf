/** Branches and switches. */
import { integer, integerIn, signedValue } from '../../../ir/constants';
import { Op } from '../../../ir/opcodes';
import { type Constant, type Instruction, type Value, isLocal } from '../../../ir/values';
import { type Step, jump, setOperand } from '../../../rewrite/rewrite';
import { Effect, type Finding, describe } from '../../finding';
import { type Fold, actionRule, found } from './declare';

const NEGATED = actionRule(
  'branch-negated',
  'exchanging the targets undoes the negation',
  Effect.Simplifies,
  'Exchange the targets',
  ({ operands }) => `This can branch on ${describe(operands[0].operands[0])}`,
);
const ONE_TARGET = actionRule(
  'branch-one-target',
  'only one block can come next',
  Effect.Simplifies,
  'Replace with an unconditional branch',
  () => 'This needs no condition',
);
const SWITCH_OPERAND = actionRule(
  'switch-operand',
  'the cases can be adjusted instead of the value',
  Effect.Simplifies,
  'Adjust the cases',
  ({ operands }) => `This can switch on ${describe(operands[0].operands.find(isLocal)!)}`,
);

export const foldBranch: Fold = branch => {
  const {
    operands: [condition],
    blocks,
  } = branch;
  if (condition === undefined) return undefined;
  if (blocks[0] === blocks[1]) return found(ONE_TARGET, branch, jump(branch, blocks[0]));
  if (condition.op === Op.Integer) return found(ONE_TARGET, branch, jump(branch, blocks[(condition as Constant).bits === 1n ? 0 : 1]));
  if (condition.op !== Op.Xor || integerIn(condition.operands[1])?.bits !== 1n) return undefined;
  return found(NEGATED, branch, [...setOperand(branch, 0, condition.operands[0]), { kind: 'swap-targets', instruction: branch }]);
};

/** The value of the variable operand for which `condition` is `result`; undefined where there is none. */
type Inverse = (result: Constant) => Constant | undefined;

function inverseOf({ op, operands: [left, right], type }: Instruction): Inverse | undefined {
  if (op === Op.ZExt || op === Op.SExt) {
    return result => {
      const narrow = integer(left.type, result.bits);
      return (op === Op.ZExt ? narrow.bits === result.bits : signedValue(narrow) === signedValue(result)) ? narrow : undefined;
    };
  }
  if (op === Op.Sub && left.op === Op.Integer) return ({ bits }) => integer(type, (left as Constant).bits - bits);
  if (right?.op !== Op.Integer) return undefined;
  if (op === Op.Add) return ({ bits }) => integer(type, bits - (right as Constant).bits);
  return op === Op.Xor ? ({ bits }) => integer(type, bits ^ (right as Constant).bits) : undefined;
}

function switchOnOperand(terminator: Instruction, condition: Instruction): Finding | undefined {
  const inverse = inverseOf(condition),
    variable = condition.operands.find(isLocal);
  if (inverse === undefined || variable === undefined) return undefined;
  const values = terminator.operands.map((value, i): Value | undefined =>
    i === 0 ? variable : value.op === Op.Integer ? inverse(value as Constant) : undefined,
  );
  if (!values.every(value => value !== undefined)) return undefined;
  return found(
    SWITCH_OPERAND,
    terminator,
    values.map((value, index): Step => ({ kind: 'operand', instruction: terminator, index, value })),
  );
}

export const foldSwitch: Fold = terminator => {
  const { operands, blocks } = terminator,
    [condition] = operands;
  if (operands.every(({ op }) => op === Op.Integer)) {
    return found(ONE_TARGET, terminator, jump(terminator, blocks[Math.max(0, operands.indexOf(condition, 1))]));
  }
  return isLocal(condition) && condition.useCount === 1 ? switchOnOperand(terminator, condition) : undefined;
};
