/** Instructions that nothing uses, and those whose operands are constant or undefined. */
import { isRemovable } from '../../../analysis/memory/effects';
import { evaluateRefining, inputsOf, lanesOf } from '../../../analysis/evaluate/evaluate';
import { breaksFlags, isStrict, numberIn } from '../../../analysis/evaluate/floats';
import { resultDespiteUndefined } from '../../../analysis/evaluate/undefined';
import { isUndefined, poison, scalarOf } from '../../../ir/constants';
import { Flag, Op, isDivision } from '../../../ir/opcodes';
import { TypeKind } from '../../../ir/types';
import { type Constant, type Instruction, type Value, isConstant } from '../../../ir/values';
import { erase } from '../../../rewrite/rewrite';
import { Effect, describe } from '../../finding';
import { type Fold, actionRule, found, replaced, valueRule } from './declare';

const UNUSED = actionRule(
  'unused',
  'nothing reads it, and computing it has no effect',
  Effect.Removes,
  'Remove the unused instruction',
  instruction => (instruction.type.kind === TypeKind.Void ? 'This call is not needed' : `${describe(instruction)} is not needed`),
);
const CONSTANT_FOLD = valueRule('constant-fold', 'its operands are constants');
const UNDEFINED_OPERAND = valueRule('undefined-operand', 'an operand that is poison, undef or a NaN decides the result');

export const removeUnused: Fold = instruction =>
  instruction.useCount === 0 && instruction.op > Op.Unreachable && isRemovable(instruction)
    ? found(UNUSED, instruction, erase(instruction))
    : undefined;

const mayDecide = (input: Value): boolean => input.op === Op.Undef || input.op === Op.Poison || scalarOf(input).op === Op.Float;

/** Whether an operand alone makes it poison or undefined behaviour, in a way that is not a plain slip. */
function isSpoiled({ op, flags }: Instruction, inputs: readonly Value[]): boolean {
  if (isDivision(op)) return inputs[1].op === Op.Aggregate && (lanesOf(inputs[1] as Constant)?.some(isUndefined) ?? false);
  const isForbidden = (input: Value): boolean =>
    input.type.scalar.kind === TypeKind.Float &&
    (input.op === Op.Undef || (isConstant(input) && breaksFlags(flags, numberIn(scalarOf(input) as Constant))));
  return (flags & (Flag.NNaN | Flag.NInf)) !== 0 && op !== Op.Select && inputs.some(isForbidden);
}

export const foldConstants: Fold = (instruction, { body }) => {
  const inputs = inputsOf(instruction);
  if (inputs === undefined) return undefined;
  if (inputs.every(isConstant)) return replaced(CONSTANT_FOLD, instruction, evaluateRefining(instruction, inputs, body));
  if (isSpoiled(instruction, inputs)) return replaced(UNDEFINED_OPERAND, instruction, poison(instruction.type));
  if (!inputs.some(mayDecide) || isStrict(body)) return undefined;
  return replaced(UNDEFINED_OPERAND, instruction, resultDespiteUndefined(instruction, instruction.type, inputs));
};
