/** The changes to a function's blocks and edges that the rewriter makes. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { table } from '../analysis/tables';
import { appended } from '../ir/lists';
import { Op } from '../ir/opcodes';
import { type Block, type Instruction, isLocal } from '../ir/values';

/**
 * Branches whose target is to be merged into their block. Merging moves instructions, which would make the analyses
 * false, so the blocks stay apart until the edits are made.
 */
export const mergingBranches = new WeakSet<Instruction>();

/** The block that can be merged into this one: its only successor, which has no other way in. */
export function mergeableSuccessor(block: Block): Block | undefined {
  const { op, blocks } = block.last!;
  if (op !== Op.Br || blocks.length !== 1) return undefined;
  const [target] = blocks;
  return target !== block && target.predecessors.length === 1 && !target.addressTaken ? target : undefined;
}

/** By block id, whether the entry, a `blockaddress` or one of `roots` leads to it, or text that stays names one of its values. */
export function blocksToKeep({ body: { blocks }, dominators }: FunctionAnalyses, roots: readonly Block[]): boolean[] {
  const kept = table(blocks.length, false);
  const pending = [blocks[0], ...roots, ...blocks.filter(block => block.addressTaken)];
  for (let block; (block = pending.pop()) !== undefined;) {
    if (kept[block.id]) continue;
    kept[block.id] = true;
    for (const successor of block.successors) pending.push(successor);
    for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
      const { operands } = instruction;
      for (let i = 0; i < operands.length; i++) {
        const operand = operands[i];
        // A phi's entry goes with its edge. One that stays for an unreachable edge keeps what it names.
        const isLive = instruction.op !== Op.Phi || (roots.length > 0 && !dominators.isReachable(instruction.blocks[i]));
        if (isLive && isLocal(operand) && operand.block !== undefined && !kept[operand.block.id]) pending.push(operand.block);
      }
    }
  }
  return kept;
}

/**
 * Sends the edges into a block that only branches straight to its target, and gives the phis there an entry for each.
 * The block is left as a loop that nothing leads to. Returns the phis that have gained entries.
 */
export function bypass(empty: Block, { uses }: FunctionAnalyses): Instruction[] {
  const [target] = empty.successors;
  const [first, ...others] = empty.predecessors;
  for (const predecessor of new Set(empty.predecessors)) {
    const { blocks } = predecessor.last!;
    for (let edge = blocks.indexOf(empty); edge >= 0; edge = blocks.indexOf(empty, edge)) blocks[edge] = target;
  }
  target.predecessors[target.predecessors.indexOf(empty)] = first;
  for (const other of others) target.predecessors = appended(target.predecessors, other);
  empty.last!.blocks = [empty];
  empty.predecessors = [empty];
  const phis: Instruction[] = [];
  for (let phi = target.first!; phi.op === Op.Phi; phi = phi.next!) {
    const index = phi.blocks.indexOf(empty);
    const value = phi.operands[index];
    phi.blocks[index] = first;
    for (const other of others) {
      phi.blocks.push(other);
      uses.add(phi, phi.operands.push(value) - 1);
      if (isLocal(value)) value.useCount++;
    }
    phis.push(phi);
  }
  return others.length === 0 ? [] : phis;
}
