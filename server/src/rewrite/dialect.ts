/** Keeps a fix within what the file's own version of LLVM reads. */
import { Feature, type Module } from '../ir/module';
import { Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Instruction, type Value, isConstant, isLocal } from '../ir/values';
import { isPrintable, printInstruction, printValue } from '../syntax/printer';
import { type Rewrite, isNew } from './rewrite';

const NEWER_THAN_TYPED_POINTERS = /(?<![-\w$.%@"])(?:ptr|disjoint|nneg|samesign|nusw|(?:trunc|getelementptr(?: inbounds)?) n[us]w)(?![-\w$.])/;

/** Whether the rewrite can be written into this module's text. A finding whose rewrite cannot is dropped. */
export function isExpressible(rewrite: Rewrite, module: Module): boolean {
  if (module.features & Feature.UseListOrders) return false;
  return rewrite.every(step => {
    if (step.kind === 'replace') return canStandFor(step.by, step.instruction, module);
    return step.kind !== 'operand' || canStandFor(step.value, step.instruction.operands[step.index], module);
  });
}

function canStandFor(value: Value, original: Value, module: Module): boolean {
  if (!canBeWritten(value, module)) return false;
  if (!module.hasTypedPointers || value.op === Op.Zero) return true;
  const isUntyped = original.writtenType === original.type && original.type.scalar.kind === TypeKind.Pointer;
  return !isUntyped && value.writtenType === original.writtenType;
}

function canBeWritten(value: Value, module: Module): boolean {
  if (value.op === Op.Integer || (isLocal(value) && !isNew(value))) return true;
  if (isConstant(value) ? !isPrintable(value) : !value.operands.every(operand => canBeWritten(operand, module))) return false;
  if (value.op === Op.Splat && value.type.variant && (module.features & Feature.SplatConstants) === 0 && printValue(value) !== 'zeroinitializer') return false;
  return !module.hasTypedPointers || !NEWER_THAN_TYPED_POINTERS.test(isConstant(value) ? printValue(value) : printInstruction(value as Instruction));
}
