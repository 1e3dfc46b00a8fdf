/** Branches and switches. */
import { integer, integerIn, signedValue } from '../../../ir/constants';
import { Op } from '../../../ir/opcodes';
import { type Constant, type Instruction, type Value, isLocal } from '../../../ir/values';
import { type Step, jump, setOperand } from '../../../rewrite/rewrite';
import { type Finding, describe } from '../../finding';
import { type Fold, found, rules } from '../rule';

export const RULES = rules({
  'branch-negated': {
    reason: 'its condition only negates that value',
    claim: ({ instruction: { operands } }) => `This can branch on ${describe(operands[0].operands[0])} with its targets exchanged`,
    title: () => 'Exchange the targets',
    example: ['%n = xor i1 %c, true', 'br i1 %n, label %a, label %b', 'a:', 'ret i32 1', 'b:', 'ret i32 2'],
  },
  'branch-one-target': {
    reason: 'only one block can come next',
    level: 'information',
    claim: () => 'This needs no condition',
    title: () => 'Replace with an unconditional branch',
    example: ['switch i8 3, label %a [ i8 3, label %b ]', 'a:', 'ret i32 1', 'b:', 'ret i32 2'],
  },
  'switch-operand': {
    reason: 'the operation on that value can be undone in the constants of the cases',
    claim: ({ instruction: { operands } }) => `This can switch on ${describe(operands[0].operands.find(isLocal)!)}`,
    title: () => 'Adjust the cases',
    example: [
      '%n = sext i32 %x to i64',
      '%m = add i64 %n, 1',
      'switch i64 %m, label %a [ i64 0, label %b ]',
      'a:',
      'ret i32 1',
      'b:',
      'ret i32 2',
    ],
  },
});

export const foldBranch: Fold = branch => {
  const { operands, blocks } = branch;
  if (operands.length === 0) return undefined;
  const condition = operands[0];
  if (blocks[0] === blocks[1]) return found(RULES['branch-one-target'], branch, jump(branch, blocks[0]));
  if (condition.op === Op.Integer)
    return found(RULES['branch-one-target'], branch, jump(branch, blocks[(condition as Constant).bits === 1n ? 0 : 1]));
  if (condition.op !== Op.Xor || integerIn(condition.operands[1])?.bits !== 1n) return undefined;
  return found(RULES['branch-negated'], branch, [
    ...setOperand(branch, 0, condition.operands[0]),
    { kind: 'swap-targets', instruction: branch },
  ]);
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
    RULES['switch-operand'],
    terminator,
    values.map((value, index): Step => ({ kind: 'operand', instruction: terminator, index, value })),
  );
}

export const foldSwitch: Fold = terminator => {
  const { operands, blocks } = terminator,
    [condition] = operands;
  if (operands.every(({ op }) => op === Op.Integer)) {
    return found(RULES['branch-one-target'], terminator, jump(terminator, blocks[Math.max(0, operands.indexOf(condition, 1))]));
  }
  return isLocal(condition) && condition.useCount === 1 ? switchOnOperand(terminator, condition) : undefined;
};
