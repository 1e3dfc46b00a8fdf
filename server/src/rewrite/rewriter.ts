import { isRemovable } from '../analysis/effects';
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { table } from '../analysis/tables';
import { poison, undef } from '../ir/constants';
import { Op } from '../ir/opcodes';
import type { Type } from '../ir/types';
import { type Block, type Constant, type Instruction, type Value, isLocal } from '../ir/values';
import { type Rewrite, isNew, newInstruction } from './rewrite';

/** Applies rewrites to a scratch copy of a function, and remembers enough for `emitEdits` to carry them to the text. */
export class Rewriter {
  /** Values with a lower id were read from the text. */
  readonly originalCount: number;
  readonly replacements = new Map<Instruction, Value>();
  /** For a new instruction, the original one whose line it goes on or before. */
  readonly anchors = new Map<Instruction, Instruction>();
  readonly reflagged = new Set<Instruction>();
  /** For a phi that has lost entries, the original index of each that is left. */
  readonly keptEntries = new Map<Instruction, number[]>();
  /** Blocks that have lost a predecessor. */
  readonly rewired = new Set<Block>();
  /** Instructions that a rewrite has changed or may have enabled a rule on. The caller may drain it. */
  readonly touched: Instruction[] = [];
  /** Blocks that could not be reached even before the branches that `settle` has yet to follow up. */
  private alreadyUnreachable: Block[] | undefined = undefined;

  constructor(readonly analyses: FunctionAnalyses) {
    this.originalCount = analyses.body.values.length;
  }

  /** Call `settle` before looking at the control flow again. */
  apply(rewrite: Rewrite): void {
    const orphans: Value[] = [];
    for (const step of rewrite) {
      const { instruction } = step;
      switch (step.kind) {
        case 'replace':
          this.replace(instruction, step.by);
          if (isRemovable(instruction)) this.erase(instruction, orphans);
          break;
        case 'erase':
          this.erase(instruction, orphans);
          break;
        case 'operand':
          this.place(step.value, instruction);
          orphans.push(instruction.operands[step.index]);
          this.setOperand(instruction, step.index, step.value);
          break;
        case 'flags':
          instruction.flags = step.flags;
          this.reflagged.add(instruction);
          this.touched.push(instruction);
          break;
        case 'jump':
          this.jump(instruction, step.target, orphans);
      }
    }
    this.eraseUnused(orphans);
  }

  /** Deletes the blocks that branches have cut off, and mends the phis. Doing it once for many branches keeps it linear. */
  settle(): void {
    if (this.alreadyUnreachable === undefined) return;
    const { body } = this.analyses, orphans: Value[] = [], kept = this.blocksToKeep(this.alreadyUnreachable);
    this.alreadyUnreachable = undefined;
    const edgeCounts = body.blocks.map(block => block.predecessors.length);
    for (const block of body.blocks) {
      if (block.erased || kept[block.id]) continue;
      block.erased = true;
      while (block.last !== undefined) this.erase(block.last, orphans);
    }
    body.linkBlocks();
    const edges = table(body.blocks.length, 0);
    for (const block of body.blocks) {
      if (block.erased || block.predecessors.length === edgeCounts[block.id]) continue;
      this.rewired.add(block);
      for (let phi = block.first!; phi.op === Op.Phi;) {
        const next = phi.next!;
        this.dropStaleEntries(phi, edges, orphans);
        phi = next;
      }
    }
    this.analyses.forgetControlFlow();
    this.eraseUnused(orphans);
  }

  /** What stands for a value that is gone. */
  absent(type: Type): Constant {
    return this.analyses.body.module.hasTypedPointers ? undef(type) : poison(type);
  }

  private replace(instruction: Instruction, by: Value): void {
    if (isLocal(by) && isNew(by) && isRemovable(instruction)) by.name = instruction.name;
    this.place(by, instruction);
    this.replacements.set(instruction, by);
    this.analyses.uses.forEach(instruction, (user, index) => this.setOperand(user, index, by));
  }

  /** Inserts a new instruction, after those of its operands that are new too. */
  private place(value: Value, before: Instruction): void {
    if (!isLocal(value) || !isNew(value)) return;
    for (const operand of value.operands) this.place(operand, before);
    const { uses } = this.analyses;
    this.analyses.body.register(value);
    before.block!.insert(value, before);
    this.anchors.set(value, this.anchors.get(before) ?? before);
    value.operands.forEach((operand, index) => {
      if (isLocal(operand)) operand.useCount++;
      uses.add(value, index);
    });
    this.touched.push(value);
  }

  private setOperand(user: Instruction, index: number, value: Value): void {
    const { uses } = this.analyses, old = user.operands[index];
    if (isLocal(old)) old.useCount--;
    if (isLocal(value)) value.useCount++;
    user.operands[index] = value;
    uses.add(user, index);
    this.touched.push(user);
  }

  private erase(instruction: Instruction, orphans: Value[]): void {
    instruction.block!.remove(instruction);
    for (const operand of instruction.operands) {
      if (isLocal(operand)) operand.useCount--;
      orphans.push(operand);
    }
  }

  /** Erases the instructions that only fed what has been removed. */
  private eraseUnused(orphans: Value[]): void {
    for (let value; (value = orphans.pop()) !== undefined;) {
      if (isLocal(value) && value.block !== undefined && value.useCount === 0 && isRemovable(value)) this.erase(value, orphans);
    }
  }

  private jump(terminator: Instruction, target: Block, orphans: Value[]): void {
    const { body, dominators } = this.analyses, branch = newInstruction(Op.Br, body.module.types.void, []);
    this.alreadyUnreachable ??= body.blocks.filter(block => !block.erased && !dominators.isReachable(block));
    branch.blocks = [target];
    this.place(branch, terminator);
    this.erase(terminator, orphans);
  }

  /** A fix deletes only what it cut off itself, and nothing that the remaining text still names. */
  private blocksToKeep(alreadyUnreachable: readonly Block[]): boolean[] {
    const { blocks } = this.analyses.body, kept = table(blocks.length, false);
    const pending = [blocks[0], ...alreadyUnreachable, ...blocks.filter(block => block.addressTaken)];
    for (let block; (block = pending.pop()) !== undefined;) {
      if (kept[block.id]) continue;
      kept[block.id] = true;
      for (const successor of block.successors) pending.push(successor);
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        const { operands } = instruction;
        for (let i = 0; i < operands.length; i++) {
          const operand = operands[i], isLive = instruction.op !== Op.Phi || !this.analyses.dominators.isReachable(instruction.blocks[i]);
          if (isLive && isLocal(operand) && operand.block !== undefined && !kept[operand.block.id]) pending.push(operand.block);
        }
      }
    }
    return kept;
  }

  /** `edges` is all zero before and after. */
  private dropStaleEntries(phi: Instruction, edges: number[], orphans: Value[]): void {
    const { operands, blocks } = phi, { uses } = this.analyses, original = this.keptEntries.get(phi), kept: number[] = [];
    for (const { id } of phi.block!.predecessors) edges[id]++;
    phi.operands = [];
    phi.blocks = [];
    operands.forEach((operand, index) => {
      if (edges[blocks[index].id] === 0) {
        if (isLocal(operand)) operand.useCount--;
        orphans.push(operand);
        return;
      }
      edges[blocks[index].id]--;
      kept.push(original?.[index] ?? index);
      phi.blocks.push(blocks[index]);
      uses.add(phi, phi.operands.push(operand) - 1);
      // Only a block that is kept although it cannot be reached any more can pass on a deleted value.
      if (isLocal(operand) && operand.op !== Op.Argument && operand.block === undefined) this.setOperand(phi, kept.length - 1, this.absent(phi.type));
    });
    this.keptEntries.set(phi, kept);
    if (kept.length > 0) return;
    this.replace(phi, this.absent(phi.type));
    this.erase(phi, orphans);
  }
}
