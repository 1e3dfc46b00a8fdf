/** Dead store elimination: writes that nothing reads, that change nothing, or of which a part is overwritten. */
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import type { MemoryAccess } from '../../analysis/memory/chains';
import { Op } from '../../ir/opcodes';
import { isAggregate } from '../../ir/types';
import type { Instruction } from '../../ir/values';
import type { Examiner, Finding, Pass } from '../finding';
import { NEVER_READ, OVERWRITTEN, deadWrite } from './dead';
import { outlivesEveryReturn } from './exits';
import { livenessOf } from './liveness';
import { PARTLY_DEAD, isShortenable, shorten } from './partial';
import { NO_OP, redundantWrite } from './redundant';
import { isRoutine } from './routine';
import { type Write, removableWrite } from './writes';

export const eliminateDeadStores: Pass = {
  name: 'dse',
  rules: [OVERWRITTEN, NEVER_READ, NO_OP, PARTLY_DEAD],
  looksAt: op => op === Op.Store || op === Op.Call,
  screen: analyses => instruction => instruction.op !== Op.Store || mayBeWarnedOf(instruction, analyses),
  examiner,
  // Removing a dead store brings others within the scan limit, and only from the end does one sweep catch them all.
  sweepsBackwards: true,
};

function mayBeWarnedOf(store: Instruction, analyses: FunctionAnalyses): boolean {
  if (isOnlyAssignment(store, analyses)) return false;
  const { 1: pointer } = store.operands;
  const isUnread = pointer.op === Op.Alloca && (pointer as Instruction).useCount === 1 && !analyses.hasHiddenEdges;
  return !isRoutine(store, pointer.op === Op.Alloca ? pointer : analyses.aliasing.addresses.of(pointer).object, isUnread, analyses);
}

/** Whether it is the one store to a variable that is loaded. It is then live, and only `undef` can be there already. */
function isOnlyAssignment({ operands: { 0: value, 1: pointer } }: Instruction, { aliasing }: FunctionAnalyses): boolean {
  const variable = aliasing.addresses.variables.at(pointer);
  return variable !== undefined && variable.isAssignedOnce && variable.alloca.useCount > 1 && value.op !== Op.Undef;
}

/** How many accesses and phis are looked at for a load that follows a store to a variable. */
const MOST_TRIED = 8;

/** Whether a load reads this state of a variable, at once or through some phis. */
function isLoaded(start: MemoryAccess): boolean {
  let left = MOST_TRIED;
  for (let state: MemoryAccess | undefined = start; state !== undefined && left-- > 0; state = state.firstEdge?.phi) {
    for (let user = state.firstUser; user !== undefined && left-- > 0; user = user.nextUser) {
      const load = user.instruction!;
      if (load.op === Op.Load && load.block !== undefined && !isAggregate(load.type)) return true;
    }
  }
  return false;
}

/** False only where the write is live, or no path from it comes to a kill. Such a write is never called dead. */
function mayBeDead({ instruction, location }: Write, analyses: FunctionAnalyses): boolean {
  if (instruction.op !== Op.Store) return true;
  const { aliasing } = analyses;
  const alloca = aliasing.addresses.variables.at(instruction.operands[1])?.alloca;
  if (alloca === undefined) return !outlivesEveryReturn(location, analyses) || aliasing.overlaps.mayBeKilled(instruction, location);
  // An alloca of the entry block is the same object on every path.
  const access = alloca.block!.id === 0 && location.start < location.end ? analyses.memory.accessOf(instruction, alloca) : undefined;
  return access === undefined || !isLoaded(access);
}

function examiner(analyses: FunctionAnalyses): Examiner {
  let found: Instruction | undefined;
  return instruction => {
    if (found !== undefined && found.block === undefined) analyses.memory.unlink(found);
    const finding = examineWrite(instruction, analyses);
    found = finding?.instruction;
    return finding;
  };
}

export function examineWrite(instruction: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  if (instruction.op === Op.Store && isOnlyAssignment(instruction, analyses)) return undefined;
  const write = removableWrite(instruction, analyses);
  if (write === undefined || isMistake(write, analyses)) return undefined;
  if (!mayBeDead(write, analyses) && redundantWrite(write, analyses) === undefined) return undefined;
  const mayShorten = isShortenable(write),
    liveness = livenessOf(write, analyses, mayShorten);
  if (liveness.use === undefined) return deadWrite(write, liveness.kills, analyses);
  return redundantWrite(write, analyses) ?? (mayShorten ? shorten(write, liveness, analyses) : undefined);
}

/** A write through null or outside its alloca is the author's mistake, and removing it would hide that. */
function isMistake({ location: { address, start, end, isExact } }: Write, { aliasing }: FunctionAnalyses): boolean {
  const { object, base } = address;
  if (object.op === Op.Zero || object.op === Op.Undef || object.op === Op.Poison) return true;
  return (
    object.op === Op.Alloca && isExact && base.terms.length === 0 && (start < 0 || end > (aliasing.identityOf(address).size ?? Infinity))
  );
}
