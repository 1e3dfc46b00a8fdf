/** An operand or field of a metadata node as what it is; undefined where it is something else. */
import { type FieldValue, MetadataNode } from '../ir/metadata';
import type { Module } from '../ir/module';
import { Op } from '../ir/opcodes';
import { type Constant, type Instruction, attachmentOf } from '../ir/values';

export function nodeIn(operand: FieldValue | undefined, module: Module): MetadataNode | undefined {
  return typeof operand === 'number' ? module.metadata(operand) : operand instanceof MetadataNode ? operand : undefined;
}

export const attachedNode = (instruction: Instruction, kind: string, module: Module): MetadataNode | undefined =>
  nodeIn(attachmentOf(instruction, kind)?.node, module);

export const constantOperand = (operand: FieldValue | undefined): Constant | undefined =>
  typeof operand === 'object' && operand !== null && !(operand instanceof MetadataNode) ? (operand as Constant) : undefined;

export function integerOperand(operand: FieldValue | undefined): Constant | undefined {
  const constant = constantOperand(operand);
  return constant?.op === Op.Integer ? constant : undefined;
}
