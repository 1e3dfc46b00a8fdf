import type { AttributeName } from '../ir/attributes';
import { type Block, type Instruction, type Value, isLocal } from '../ir/values';

/**
 * One change to a function. A value in a step may be a *new* instruction, one that is in no block yet, and so may its
 * operands. Those are inserted in front of the step's instruction, or as near as the block allows: a phi among the phis,
 * and anything else after them. The new operand of a phi goes at the end of its incoming block.
 */
export type Step =
  /** Gives its uses to `by`, and erases it unless it has effects. A new `by` takes its name and its place. */
  | { readonly kind: 'replace'; readonly instruction: Instruction; readonly by: Value }
  | { readonly kind: 'erase'; readonly instruction: Instruction }
  /** Puts a new instruction, other than a terminator, in front of this one. Later steps may use it. */
  | { readonly kind: 'insert'; readonly instruction: Instruction; readonly added: Instruction }
  /** A call's last operand is its callee. */
  | { readonly kind: 'operand'; readonly instruction: Instruction; readonly index: number; readonly value: Value }
  | { readonly kind: 'flags'; readonly instruction: Instruction; readonly flags: number }
  | { readonly kind: 'predicate'; readonly instruction: Instruction; readonly predicate: number }
  /** Of a load, a store or an alloca. */
  | { readonly kind: 'align'; readonly instruction: Instruction; readonly alignLog: number }
  /** `kinds` are spelled without the `!`. */
  | { readonly kind: 'drop-attachments'; readonly instruction: Instruction; readonly kinds: readonly string[] }
  /** Of one argument of a call, or of its `RESULT`. */
  | {
      readonly kind: 'drop-attributes';
      readonly instruction: Instruction;
      readonly argument: number;
      readonly names: readonly AttributeName[];
    }
  /** Turns a terminator into a branch to one of its successors, and deletes the blocks that this cuts off. */
  | { readonly kind: 'jump'; readonly instruction: Instruction; readonly target: Block }
  /** Replaces the block from this instruction on by a new terminator, whose edges must be among those that the block has. */
  | { readonly kind: 'terminate'; readonly instruction: Instruction; readonly by: Instruction }
  /** Takes cases out of a `switch`, by the index of their operand, and deletes the blocks that this cuts off. */
  | { readonly kind: 'drop-cases'; readonly instruction: Instruction; readonly cases: ReadonlySet<number> }
  /** Exchanges the targets of a conditional branch, and their weights. */
  | { readonly kind: 'swap-targets'; readonly instruction: Instruction }
  /** Makes one block of an unconditional branch's own and its target, which has no other way in. The target's phis must go too. */
  | { readonly kind: 'merge'; readonly instruction: Instruction }
  /** Sends the edges into a block that holds only this branch straight to its target, and deletes the block. */
  | { readonly kind: 'bypass'; readonly instruction: Instruction }
  /** Deletes the blocks of the instruction's function that cannot be reached. */
  | { readonly kind: 'drop-orphans'; readonly instruction: Instruction }
  /**
   * Starts to promote an alloca: adds its phis, and notes the stores that a debugger must hear of. Later steps give the
   * phis their operands, since they may name each other, and take out the accesses.
   */
  | {
      readonly kind: 'promote';
      readonly instruction: Instruction;
      readonly phis: readonly Assignment[];
      readonly stores: readonly Instruction[];
    };

/** A phi or store that gives a promoted variable a value, with its block. */
export interface Assignment {
  readonly instruction: Instruction;
  readonly block: Block;
}

/** Steps that are right only together. */
export type Rewrite = readonly Step[];

/** Stands for a call's result where an argument's index is expected. */
export const RESULT = -1;

export const replace = (instruction: Instruction, by: Value): Rewrite => [{ kind: 'replace', instruction, by }];
export const erase = (instruction: Instruction): Rewrite => [{ kind: 'erase', instruction }];
export const jump = (instruction: Instruction, target: Block): Rewrite => [{ kind: 'jump', instruction, target }];
export const setOperand = (instruction: Instruction, index: number, value: Value): Rewrite => [
  { kind: 'operand', instruction, index, value },
];

export const isNew = (value: Value): boolean => isLocal(value) && value.id < 0;

export { newInstruction } from '../ir/build';
