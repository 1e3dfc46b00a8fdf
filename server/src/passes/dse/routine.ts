/** Dead writes that front ends emit by habit. They say nothing about the source program, so they are only hints. */
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { isMemset } from '../../analysis/memory/calls';
import { isUndefined, isZero } from '../../ir/constants';
import { Op } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Instruction, type Value, isLocal } from '../../ir/values';

/** The names that clang and rustc give to slots of their own. */
const COMPILER_SLOT = /^(?:retval|(?:agg\.|ref\.)?tmp|coerce|_\d+(?:\.i\d*)*$|cleanup\.dest|.*\.dbg\.spill)/;

/** `isUnread` says that nothing in the function reads the object that is written. That can only make a write more routine. */
export function isRoutine(instruction: Instruction, object: Value, isUnread: boolean, { body }: FunctionAnalyses): boolean {
  const isStore = instruction.op === Op.Store,
    value = instruction.operands[isStore ? 0 : 1];
  if ((isStore || isMemset(instruction, body)) && isUndefined(value)) return true;
  if (object.op !== Op.Alloca) return false;
  const alloca = object as Instruction;
  if (typeof alloca.name === 'string' && COMPILER_SLOT.test(alloca.name)) return true;
  if (!isStore) return false;
  const isInPrologue = instruction.block === body.blocks[0];
  return (
    // Every parameter is given a slot, whether or not it is used, and so is every exception.
    (isInPrologue && isPartOf(value, Op.Argument) && (isUnread || !isUsedBefore(instruction))) ||
    isPartOf(value, Op.LandingPad) ||
    // A source language's booleans are bytes in memory, so this is a flag for a conditional clean-up.
    value.type === value.type.table.boolean ||
    // clang starts `main` by clearing its result.
    (body.global.symbol === 'main' && isZero(value) && alloca === body.blocks[0].first && instruction.previous?.op === Op.Alloca) ||
    (isUnread && isSpill(value, alloca))
  );
}

const isPartOf = (value: Value, op: Op): boolean => value.op === op || (value.op === Op.ExtractValue && value.operands[0].op === op);

/** Whether the function has done anything before this store but set up its slots. */
function isUsedBefore(store: Instruction): boolean {
  const { previous } = store;
  return previous !== undefined && previous.op !== Op.Alloca && !(previous.op === Op.Store && previous.operands[0].op === Op.Argument);
}

/** Whether a value is stored only for the debugger: the code goes on to use the value itself, or the slot is mere bytes, as rustc's are. */
function isSpill(value: Value, { subjectType: slot }: Instruction): boolean {
  const isBytes = slot!.kind === TypeKind.Array && slot!.element.bits === 8;
  return (isLocal(value) && value.useCount > 1) || (isBytes && (value.type !== slot!.element || slot!.count === 1));
}
