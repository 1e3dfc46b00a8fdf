import { Mistake, mistakeIn } from '../../../analysis/mistakes';
import { opcodeName } from '../../../ir/opcodes';
import type { Instruction } from '../../../ir/values';
import { Effect, type Rule, describe } from '../../finding';
import { type Fold, actionRule, found } from './declare';

const undefinedBehaviour = (name: string, reason: string): Rule =>
  actionRule(name, reason, Effect.Warns, '', ({ op }: Instruction) => `This \`${opcodeName(op)}\` is undefined behaviour whenever it runs`);

const alwaysPoison = (name: string, reason: string): Rule =>
  actionRule(name, reason, Effect.Warns, '', instruction => `${describe(instruction)} is always poison`);

const LINTS: Record<Mistake, Rule> = {
  [Mistake.DivisionByZero]: undefinedBehaviour('division-by-zero', 'it divides by zero'),
  [Mistake.DivisionOverflow]: undefinedBehaviour('division-overflow', 'the lowest signed number divided by -1 does not fit its type'),
  [Mistake.NullAccess]: undefinedBehaviour('null-access', 'its address is null'),
  [Mistake.NullCall]: undefinedBehaviour('null-call', 'its callee is null'),
  [Mistake.OutsideAlloca]: undefinedBehaviour('outside-alloca', 'it reaches outside its alloca'),
  [Mistake.ConstantWritten]: undefinedBehaviour('constant-written', 'it writes to a global that is declared constant'),
  [Mistake.OversizedShift]: alwaysPoison('oversized-shift', 'it shifts by the width of its type or more'),
  [Mistake.MissingLane]: alwaysPoison('missing-lane', 'the index lies past the last lane'),
  [Mistake.AlwaysPoison]: alwaysPoison(
    'always-poison',
    'its constant operands break one of its flags, or give a result that its type cannot hold',
  ),
};

export const warnOfMistake: Fold = (instruction, analyses) => {
  const mistake = mistakeIn(instruction, analyses);
  return mistake === undefined ? undefined : found(LINTS[mistake], instruction, []);
};
