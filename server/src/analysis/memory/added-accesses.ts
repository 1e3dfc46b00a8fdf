/** MemorySSA does not know of the accesses that rewrites insert, so a load learns nothing from such a store. */
import { NO_ITEMS, emptyList } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import type { Instruction } from '../../ir/values';
import type { FunctionAnalyses } from '../function-analyses';
import { Group, groupOf } from './chains';
import { isOffset } from './pointers';

/**
 * Finds the allocas that the instructions from `firstId` on access, and gives the loads of those that have their own chains.
 * If there are any, MemorySSA is renewed, so that those loads can see the added stores.
 */
export function renewForAddedAccesses(firstId: number, analyses: FunctionAnalyses): readonly Instruction[] {
  const { values } = analyses.body;
  const pointers = new Set<Instruction>();
  for (let id = firstId; id < values.length; id++) {
    const { op, operands, block } = values[id];
    if ((op !== Op.Load && op !== Op.Store) || block === undefined || !analyses.dominators.isReachable(block)) continue;
    const alloca = analyses.aliasing.addresses.allocaOf(operands[operands.length - 1]);
    if (alloca !== undefined && groupOf(alloca, analyses) === Group.Allocas) pointers.add(alloca);
  }
  const loads = emptyList<Instruction>();
  const visit = (user: Instruction): void => {
    if (user.op === Op.Load) loads.push(user);
    else if (isOffset(user)) pointers.add(user);
  };
  for (const pointer of pointers) analyses.uses.forEach(pointer, visit);
  return loads.length > 0 && analyses.memory.renew() ? loads : NO_ITEMS;
}
