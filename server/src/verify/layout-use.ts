import type { FunctionBody } from '../ir/module';
import { Op } from '../ir/opcodes';
import { TypeKind, isVector } from '../ir/types';
import { type Instruction, type Value, calleeOf, isConstant } from '../ir/values';

const involvesAddress = (value: Value): boolean =>
  value.type.scalar.kind === TypeKind.Pointer ||
  (isConstant(value) && (value.op === Op.Expression || value.operands.some(involvesAddress)));

function dependsOnLayout(instruction: Instruction): boolean {
  const { op, type, operands, call } = instruction,
    callee = call && calleeOf(instruction);
  if (op === Op.BitCast && (isVector(type) || isVector(operands[0].type))) return true;
  return op === Op.IntToPtr || operands.some(operand => operand !== callee && involvesAddress(operand));
}

/** Whether what a function computes may depend on the target's byte order, or on the width of its pointers. */
export const mayDependOnLayout = (body: FunctionBody): boolean => body.values.some(dependsOnLayout);
