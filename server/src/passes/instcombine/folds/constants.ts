/** Instructions that nothing uses, and those whose operands are constant or undefined. */
import { evaluateRefining, inputsOf, lanesOf } from '../../../analysis/evaluate/evaluate';
import { breaksFlags, isStrict, numberIn } from '../../../analysis/evaluate/floats';
import { resultDespiteUndefined } from '../../../analysis/evaluate/undefined';
import { isRemovable } from '../../../analysis/memory/effects';
import { isUndefined, poison, scalarOf } from '../../../ir/constants';
import { Flag, Op, isCommutative, isDivision, isIntegerBinary, swappedPredicate } from '../../../ir/opcodes';
import { TypeKind } from '../../../ir/types';
import { type Constant, type Instruction, type Value, isConstant } from '../../../ir/values';
import { erase, newInstruction } from '../../../rewrite/rewrite';
import { Effect, describe } from '../../finding';
import { type Fold, found, replaced, rules, withFirstOperand, withOperand } from '../rule';
import { refinementClaim } from '../wording';

export const RULES = rules({
  unused: {
    reason: 'nothing reads it, and computing it has no effect',
    effect: Effect.Removes,
    claim: ({ instruction }) =>
      instruction.type.kind === TypeKind.Void ? 'This call is not needed' : `${describe(instruction)} is not needed`,
    title: ({ instruction }) =>
      `Remove the unused ${instruction.type.kind === TypeKind.Void ? 'call' : describe(instruction).slice(1, -1)}`,
    example: ['%a = add i32 %x, %y', '%b = load i32, ptr %p', 'ret void'],
  },
  'constant-fold': {
    reason: 'its operands are constants',
    example: ['@one = constant i32 1', '%r = icmp eq ptr @one, null', 'ret i1 %r'],
  },
  'undefined-operand': {
    reason: 'an operand that is poison, undef or a NaN decides the result',
    claim: refinementClaim,
    level: 'information',
    example: ['%r = mul i32 %x, undef', 'ret i32 %r'],
  },
  'constant-last': {
    reason: 'LLVM puts a constant second',
    effect: Effect.Canonicalises,
    example: ['%r = icmp slt i32 5, %x', 'ret i1 %r'],
  },
});

export const removeUnused: Fold = instruction =>
  instruction.useCount === 0 && isRemovable(instruction) ? found(RULES.unused, instruction, erase(instruction)) : undefined;

const mayDecide = (input: Value): boolean => isUndefined(input) || (isConstant(input) && input.type.scalar.kind === TypeKind.Float);

/** Whether an operand alone makes it poison or undefined behaviour, in a way that is not a plain slip. */
function isSpoiled({ op, flags }: Instruction, inputs: readonly Value[]): boolean {
  if (isDivision(op)) return inputs[1].op === Op.Aggregate && (lanesOf(inputs[1] as Constant)?.some(isUndefined) ?? false);
  const isForbidden = (input: Value): boolean =>
    input.type.scalar.kind === TypeKind.Float &&
    (input.op === Op.Undef || (isConstant(input) && breaksFlags(flags, numberIn(scalarOf(input) as Constant))));
  return (flags & (Flag.NNaN | Flag.NInf)) !== 0 && op !== Op.Select && inputs.some(isForbidden);
}

/** Either all inputs are constants, the first included, or one may hold `undef`, poison or NaN. */
const mayFold = (op: Op, isFirst: boolean): boolean =>
  op >= Op.Global && (isFirst || (op !== Op.Integer && op !== Op.Zero && op !== Op.Global));

export const foldConstants = withOperand(mayFold, (instruction, { analyses: { body } }) => {
  const inputs = inputsOf(instruction);
  if (inputs === undefined) return undefined;
  if (inputs.every(isConstant)) {
    const result = evaluateRefining(instruction, inputs, body),
      finding = replaced(RULES['constant-fold'], instruction, result);
    if (result?.op !== Op.Poison || inputs.some(isUndefined)) return finding;
    return { ...finding!, reason: 'its operands are constants for which it has no defined result' };
  }
  if (isSpoiled(instruction, inputs)) return replaced(RULES['undefined-operand'], instruction, poison(instruction.type));
  if (!inputs.some(mayDecide) || isStrict(body)) return undefined;
  return replaced(RULES['undefined-operand'], instruction, resultDespiteUndefined(instruction, instruction.type, inputs));
});

export const putConstantLast = withFirstOperand(
  op => op >= Op.Global,
  instruction => {
    const { op, type, operands, flags, predicate } = instruction,
      commutes = op === Op.ICmp || (isCommutative(op) && isIntegerBinary(op));
    if (!commutes || isConstant(operands[1])) return undefined;
    return replaced(
      RULES['constant-last'],
      instruction,
      newInstruction(op, type, operands.toReversed(), flags, swappedPredicate(predicate)),
    );
  },
);
