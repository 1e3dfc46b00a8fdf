import { Op } from '../ir/opcodes';
import type { Type } from '../ir/types';
import { type Block, Instruction, type Value, isLocal } from '../ir/values';

/**
 * One change to a function. A value in a step may be a *new* instruction, one that is in no block yet, and so may its
 * operands. Those are inserted in front of the step's instruction.
 */
export type Step =
  /** Gives its uses to `by`, and erases it unless it has effects. A new `by` takes its name and its place. */
  | { readonly kind: 'replace'; readonly instruction: Instruction; readonly by: Value }
  | { readonly kind: 'erase'; readonly instruction: Instruction }
  | { readonly kind: 'operand'; readonly instruction: Instruction; readonly index: number; readonly value: Value }
  | { readonly kind: 'flags'; readonly instruction: Instruction; readonly flags: number }
  /** Turns a terminator into a branch to one of its successors, and deletes the blocks that this cuts off. */
  | { readonly kind: 'jump'; readonly instruction: Instruction; readonly target: Block };

/** Steps that are right only together. */
export type Rewrite = readonly Step[];

export const replace = (instruction: Instruction, by: Value): Rewrite => [{ kind: 'replace', instruction, by }];
export const erase = (instruction: Instruction): Rewrite => [{ kind: 'erase', instruction }];
export const jump = (instruction: Instruction, target: Block): Rewrite => [{ kind: 'jump', instruction, target }];

export const isNew = (value: Value): boolean => isLocal(value) && value.id < 0;

export function newInstruction(op: Op, type: Type, operands: Value[], flags = 0, predicate = 0): Instruction {
  const instruction = new Instruction(op, type, operands);
  instruction.flags = flags;
  instruction.predicate = predicate;
  return instruction;
}
