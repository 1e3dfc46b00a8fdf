/** New instructions, for the steps of a rewrite. */
import { calleeNamed, newCall, newInstruction, ofWrittenType, parameterTypesFor, plainCallSite } from '../ir/build';
import type { LibraryName } from '../ir/library';
import { Op } from '../ir/opcodes';
import { type Type, type TypeTable, shapedLike } from '../ir/types';
import { type Block, Detail, type Instruction, type Value } from '../ir/values';

export { calleeNamed, intrinsicCallee, newIntrinsicCall } from '../ir/build';

export const newCast = (op: Op, operand: Value, to: Type, flags = 0): Instruction => ofWrittenType(op, to, [operand], flags);

export const newComparison = (op: Op, predicate: number, left: Value, right: Value, flags = 0): Instruction =>
  newInstruction(op, shapedLike(left.type, left.type.table.boolean), [left, right], flags, predicate);

export function newPhi(type: Type, operands: Value[], blocks: readonly Block[]): Instruction {
  const phi = ofWrittenType(Op.Phi, type, operands);
  phi.blocks = [...blocks];
  return phi;
}

export function newLoad(type: Type, pointer: Value, alignLog: number): Instruction {
  const load = ofWrittenType(Op.Load, type, [pointer]);
  load.alignLog = alignLog;
  return load;
}

export function newStore(value: Value, pointer: Value, alignLog: number): Instruction {
  const store = newInstruction(Op.Store, value.type.table.void, [value, pointer]);
  store.alignLog = alignLog;
  return store;
}

/** `operands` are the pointer and the indices. */
export function newGep(type: Type, source: Type, operands: Value[], flags = 0): Instruction {
  const gep = ofWrittenType(Op.GetElementPtr, type, operands, flags);
  gep.subjectType = source;
  return gep;
}

/** An `extractvalue` or `insertvalue`. */
export function newMemberAccess(op: Op, type: Type, operands: Value[], indices: readonly number[]): Instruction {
  const access = ofWrittenType(op, type, operands);
  (access.detail = new Detail()).indices = indices;
  return access;
}

export function newTerminator(op: Op, types: TypeTable, operands: Value[], blocks: Block[]): Instruction {
  const terminator = newInstruction(op, types.void, operands);
  terminator.blocks = blocks;
  return terminator;
}

/** The same operation on other operands, without attachments. A call's last operand is its callee. */
export function copyWith(instruction: Instruction, operands: Value[], flags = instruction.flags): Instruction {
  const copy = ofWrittenType(instruction.op, instruction.writtenType, operands, flags);
  copy.predicate = instruction.predicate;
  copy.alignLog = instruction.alignLog;
  copy.subjectType = instruction.subjectType;
  copy.detail = instruction.detail;
  copy.call = instruction.call && plainCallSite(operands.length - 1);
  return copy;
}

/** The caller must make sure that the file gives the name no other meaning. */
export const newLibraryCall = (symbol: LibraryName, result: Type, inputs: readonly Value[]): Instruction =>
  newCall(calleeNamed(symbol, result, parameterTypesFor(inputs)), inputs, 0);
