/** Whether a load in a loop gives the same value in every iteration. */
import { Access } from '../../ir/attributes';
import { type Block, type Instruction, type Value, isLocal } from '../../ir/values';
import type { Dominators } from '../flow/dominators';
import type { FunctionAnalyses } from '../function-analyses';
import { Iteration } from './aliasing';
import { isPlainAccess } from './effects';

/** The blocks of the innermost natural loop that holds `block`. */
function loopAround(block: Block, dominators: Dominators): Set<Block> | undefined {
  for (let header: Block | undefined = block; header !== undefined; header = dominators.parentOf(header)) {
    const start = header,
      latches = start.predecessors.filter(from => dominators.isReachable(from) && dominators.dominates(start, from));
    if (latches.length === 0) continue;
    const blocks = new Set([start, ...latches]);
    for (const member of blocks)
      if (member !== start) for (const from of member.predecessors) if (dominators.isReachable(from)) blocks.add(from);
    if (blocks.has(block)) return blocks;
  }
  return undefined;
}

/**
 * The instructions of a load's innermost loop that may change what it reads. Undefined if it is in no loop, or reads
 * another address in each iteration.
 */
export function clobbersInLoop(load: Instruction, analyses: FunctionAnalyses): Instruction[] | undefined {
  const { aliasing, cycles, dominators } = analyses;
  if (!isPlainAccess(load) || !cycles.isInCycle(load.block!) || analyses.hasHiddenEdges) return undefined;
  const loop = loopAround(load.block!, dominators),
    location = aliasing.locationOf(load),
    { object, terms } = location.address.base;
  const varies = (value: Value): boolean => isLocal(value) && value.block !== undefined && loop!.has(value.block);
  if (loop === undefined || varies(object) || terms.some(term => varies(term.value))) return undefined;
  const clobbers: Instruction[] = [];
  for (const block of loop) {
    for (let instruction = block.first; instruction !== undefined; instruction = instruction.next)
      if (aliasing.accessTo(instruction, location, Iteration.Later) & Access.Write) clobbers.push(instruction);
  }
  return clobbers;
}
