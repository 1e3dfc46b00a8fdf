import { isPlainAccess } from '../../analysis/effects';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { Op } from '../../ir/opcodes';
import { type Block, type Instruction } from '../../ir/values';
import { erase } from '../../rewrite/rewrite';
import { Effect, type Evidence, type Finding, type Pass, type Rule } from '../finding';
import { Accesses, Exposure, hasHiddenEdges } from './accesses';

const rule = (name: string, message: string): Rule =>
  ({ pass: 'dse', name, effect: Effect.Removes, message: () => message, title: () => 'Remove dead store' });

const OVERWRITTEN = rule('overwritten', 'Dead store: it is overwritten before anything reads it');
const NEVER_READ = rule('never-read', 'Dead store: nothing reads it before the end of its object');

/** How many instructions are looked at after a store. Past that it counts as needed. */
const SCAN_LIMIT = 400;

export const eliminateDeadStores: Pass = analyses => {
  const accesses = new Accesses(analyses);
  let isOpaque: boolean | undefined;
  return store => {
    if (store.op !== Op.Store || !isPlainAccess(store)) return undefined;
    const evidence = killersOf(store, accesses, analyses);
    if (evidence === undefined || (isOpaque ??= hasHiddenEdges(analyses))) return undefined;
    const isOverwritten = evidence.some(({ instruction }) => instruction.op === Op.Store);
    return { rule: isOverwritten ? OVERWRITTEN : NEVER_READ, instruction: store, evidence, rewrite: erase(store) } satisfies Finding;
  };
};

/** What ends the stored value's life on each path, or undefined if some path may read it. */
function killersOf(store: Instruction, accesses: Accesses, analyses: FunctionAnalyses): Evidence[] | undefined {
  const extent = accesses.extentOf(store), { object, base } = extent.address;
  const exposure = accesses.exposureOf(object), isPrivate = exposure !== Exposure.Escaped;
  const unread = exposure === Exposure.Unread ? [{ instruction: object as Instruction, note: 'nothing ever reads this allocation' }] : undefined;
  if (extent.size === Infinity || extent.size === 0) return unread;
  const killers: Evidence[] = [], seen = new Set<Block>(), starts = [store.next!], { rank } = analyses.dominators;
  for (let budget = SCAN_LIMIT, instruction: Instruction | undefined; (instruction = starts.pop()) !== undefined;) {
    for (; ; instruction = instruction.next!) {
      // Where the pointer is computed again, on another trip round a loop, it is another address.
      if (--budget < 0 || instruction === object || base.terms.some(term => term.value === instruction) || accesses.mayObserve(instruction, extent, isPrivate)) return unread;
      const note = instruction.op === Op.Store && instruction !== store && accesses.overwrites(instruction, extent) ? 'overwritten here'
        : accesses.ends(instruction, object) ? 'the object ends here'
        : instruction.op === Op.Ret ? 'the function returns here' : undefined;
      if (note !== undefined) {
        if (!killers.some(killer => killer.instruction === instruction)) killers.push({ instruction, note });
        break;
      }
      if (instruction.next !== undefined) continue;
      for (const successor of instruction.blocks) {
        // A loop may never end, and then others can see the store.
        if (!isPrivate && rank[successor.id] <= rank[instruction.block!.id]) return unread;
        if (seen.size < seen.add(successor).size) starts.push(successor.first!);
      }
      break;
    }
  }
  return killers.length > 0 ? killers : unread;
}
