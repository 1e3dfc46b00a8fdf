import { isRemovable } from '../analysis/memory/effects';
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { isEvidentMistake } from '../lint';
import { table } from '../analysis/tables';
import { Attribute, type AttributeName, type Attributes } from '../ir/attributes';
import { poison, respelled, undef } from '../ir/constants';
import type { Attachment } from '../ir/metadata';
import { Op, isExceptionPad } from '../ir/opcodes';
import type { Type } from '../ir/types';
import { type Block, type Constant, type Instruction, type Value, isConstant, isLocal } from '../ir/values';
import { newTerminator } from './build';
import { blocksToKeep, bypass, mergingBranches } from './control-flow';
import { deadCycleFrom } from './dead-cycle';
import { fitsAnyPointee, flagsAfter, spellableFlags } from './dialect';
import { exposesPointer } from './exposure';
import { type Assignment, RESULT, type Rewrite, type Step, isNew } from './rewrite';

/** What has changed in an instruction that stays, other than its operands. */
export class Changes {
  flags = false;
  predicate = false;
  alignment = false;
  /** For a terminator that has lost or exchanged edges, the original index of each. */
  edges: number[] | undefined = undefined;
  readonly droppedAttachments = new Set<string>();
  readonly droppedAttributes: { readonly argument: number; readonly names: readonly AttributeName[] }[] = [];
}

/** What has at most so many uses left is looked at again when it loses one. */
const FEW_USES = 8;

const without = (list: Attachment | undefined, kinds: readonly string[]): Attachment | undefined =>
  list && (kinds.includes(list.kind) ? without(list.next, kinds) : { ...list, next: without(list.next, kinds) });

function withoutAttributes(list: Attributes, names: readonly string[]): Attributes {
  const rest = list && withoutAttributes(list.next, names);
  return list === undefined || names.includes(list.name) ? rest : Object.assign(new Attribute(list.name, rest), list, { next: rest });
}

/** Applies rewrites to a scratch copy of a function, and remembers enough for `emitEdits` to carry them to the text. */
export class Rewriter {
  /** Values with a lower id were read from the text. */
  readonly originalCount: number;
  /** How many rewrites it has applied. */
  appliedCount = 0;
  readonly replacements = new Map<Instruction, Value>();
  /** For a new instruction, the original one whose line it goes on or before. */
  readonly anchors = new Map<Instruction, Instruction>();
  /** For a new instruction, the original one that it takes its source position from, and the stem of its name. */
  readonly origins = new Map<Instruction, Instruction>();
  /** New instructions that belong before their block's debug records. */
  readonly leading = new Set<Instruction>();
  readonly changes = new Map<Instruction, Changes>();
  /** For a phi or `switch` that has lost entries, the original index of each that is left. */
  readonly keptEntries = new Map<Instruction, number[]>();
  /** Phis that have gained entries. */
  readonly grown = new Set<Instruction>();
  /** For a promoted alloca, its phis and then its stores. */
  readonly promoted = new Map<Instruction, readonly Assignment[]>();
  /** Blocks that have other predecessors now. */
  readonly rewired = new Set<Block>();
  /** Instructions that a rewrite has changed or may have enabled a rule on. The caller may drain it. */
  readonly touched: Instruction[] = [];
  /** Blocks that could not be reached even before the branches that `settle` has yet to follow up. */
  private alreadyUnreachable: Block[] | undefined = undefined;
  /** Where the last search for the end of a block's phis stopped. */
  private readonly lastPhis = new Map<Block, Instruction>();

  constructor(readonly analyses: FunctionAnalyses) {
    this.originalCount = analyses.body.values.length;
  }

  /** Call `settle` before looking at the control flow again. */
  apply(rewrite: Rewrite): void {
    const orphans: Value[] = [];
    this.appliedCount++;
    for (let i = 0; i < rewrite.length; i++) {
      const step = rewrite[i];
      if (step.kind !== 'replace' || !isLocal(step.by) || !isNew(step.by) || rewrite[0].kind === 'promote') continue;
      const next = rewrite.at(i + 1),
        isGoing = isRemovable(step.instruction) || (next?.kind === 'erase' && next.instruction === step.instruction);
      if (isGoing) step.by.name = step.instruction.name;
    }
    for (let i = 0; i < rewrite.length; i++) this.applyStep(rewrite[i], orphans);
    this.eraseUnused(orphans);
  }

  /** Deletes the blocks that branches have cut off, and mends the phis. Doing it once for many branches keeps it linear. */
  settle(): void {
    if (this.alreadyUnreachable === undefined) return;
    const { body } = this.analyses,
      orphans: Value[] = [],
      // A fix deletes only what it cut off itself.
      kept = blocksToKeep(this.analyses, this.alreadyUnreachable);
    this.alreadyUnreachable = undefined;
    const edgeCounts = body.blocks.map(block => block.predecessors.length),
      deleted: Instruction[] = [];
    for (const block of body.blocks) {
      if (block.erased || kept[block.id]) continue;
      block.erased = true;
      while (block.last !== undefined) this.erase(deleted[deleted.push(block.last) - 1], orphans);
    }
    // Only a phi can still name one of them, for an edge that is gone or that can never be taken.
    for (const instruction of deleted) {
      if (instruction.useCount > 0)
        this.analyses.uses.forEach(instruction, (phi, index) => this.setOperand(phi, index, this.absent(phi.type)));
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

  private applyStep(step: Step, orphans: Value[]): void {
    const { instruction } = step;
    switch (step.kind) {
      case 'replace':
        this.replace(instruction, step.by);
        if (isRemovable(instruction)) this.erase(instruction, orphans);
        return;
      case 'erase':
        return this.erase(instruction, orphans);
      case 'insert':
        return this.place(step.added, instruction, instruction);
      case 'operand':
        this.place(step.value, instruction.op === Op.Phi ? instruction.blocks[step.index].last! : instruction, instruction);
        orphans.push(instruction.operands[step.index]);
        return this.setOperand(instruction, step.index, step.value);
      case 'jump':
        return this.terminate(instruction, newTerminator(Op.Br, instruction.type.table, [], [step.target]), orphans);
      case 'terminate':
        return this.terminate(instruction, step.by, orphans);
      case 'merge':
        mergingBranches.add(instruction);
        return;
      case 'bypass':
        this.noteLostEdges();
        this.rewired.add(instruction.blocks[0]);
        for (const phi of bypass(instruction.block!, this.analyses)) this.grown.add(phi);
        return;
      case 'drop-orphans':
        this.alreadyUnreachable = [];
        return;
      case 'promote':
        for (const { instruction: phi, block } of step.phis) this.place(phi, block.first!, instruction);
        this.promoted.set(instruction, [...step.phis, ...step.stores.map(store => ({ instruction: store, block: store.block! }))]);
        return;
      default:
        this.change(step);
    }
  }

  private change(step: Step): void {
    const { instruction } = step,
      changes = this.changes.get(instruction) ?? new Changes();
    this.changes.set(instruction, changes);
    this.touched.push(instruction);
    switch (step.kind) {
      case 'flags':
        instruction.flags = flagsAfter(instruction, step.flags, this.analyses.body.module);
        changes.flags = true;
        return;
      case 'predicate':
        instruction.predicate = step.predicate;
        changes.predicate = true;
        return;
      case 'align':
        instruction.alignLog = step.alignLog;
        changes.alignment = true;
        return;
      case 'drop-attachments':
        instruction.attachments = without(instruction.attachments, step.kinds);
        for (const kind of step.kinds) changes.droppedAttachments.add(kind);
        return;
      case 'drop-attributes': {
        const call = instruction.call!;
        const kept = (list: Attributes, i: number): Attributes => (i === step.argument ? withoutAttributes(list, step.names) : list);
        const argumentAttributes = call.argumentAttributes.map(kept);
        instruction.call = { ...call, resultAttributes: kept(call.resultAttributes, RESULT), argumentAttributes };
        changes.droppedAttributes.push(step);
        return;
      }
      case 'swap-targets':
        instruction.blocks = instruction.blocks.toReversed();
        changes.edges = (changes.edges ?? [0, 1]).toReversed();
        return;
      case 'drop-cases': {
        this.noteLostEdges();
        const isKept = (_: unknown, index: number): boolean => !step.cases.has(index);
        this.keptEntries.set(instruction, (changes.edges = (changes.edges ?? [...instruction.blocks.keys()]).filter(isKept)));
        instruction.operands = instruction.operands.filter(isKept);
        instruction.blocks = instruction.blocks.filter(isKept);
      }
    }
  }

  private replace(instruction: Instruction, by: Value): void {
    this.place(by, instruction, instruction);
    this.replacements.set(instruction, by);
    this.analyses.uses.forEach(instruction, (user, index) => this.setOperand(user, index, by));
  }

  /** Inserts a new instruction, after those of its operands that are new too. */
  private place(value: Value, near: Instruction, origin: Instruction): void {
    if (!isLocal(value) || !isNew(value)) return;
    const { uses, body } = this.analyses,
      block = near.block!,
      isPhi = value.op === Op.Phi,
      isAmongPhis = near.op === Op.Phi;
    const mustLead = isPhi || isAmongPhis || isExceptionPad(near.op);
    const before = isPhi ? (isAmongPhis ? near : block.first!) : mustLead ? this.firstInsertionPoint(block) : near;
    body.register(value);
    value.flags = spellableFlags(value.op, value.flags, body.module);
    block.insert(value, before);
    this.anchors.set(value, this.anchors.get(before) ?? before);
    this.origins.set(value, this.origins.get(origin) ?? origin);
    if (mustLead) this.leading.add(value);
    value.operands.forEach((operand, index) => {
      this.place(operand, isPhi ? value.blocks[index].last! : value, origin);
      if (isLocal(operand)) operand.useCount++;
      uses.add(value, index);
    });
    this.touched.push(value);
  }

  /** The first instruction of a block that others may go in front of. The block must not hold a `catchswitch`. */
  private firstInsertionPoint(block: Block): Instruction {
    let instruction = this.lastPhis.get(block);
    // An erased instruction still knows what came before it.
    while (instruction !== undefined && instruction.block === undefined) instruction = instruction.previous;
    for (instruction ??= block.first!; instruction.op === Op.Phi || isExceptionPad(instruction.op); instruction = instruction.next!) {
      this.lastPhis.set(block, instruction);
    }
    return instruction;
  }

  private setOperand(user: Instruction, index: number, value: Value): void {
    const { uses, body } = this.analyses,
      old = user.operands[index];
    if (isLocal(old)) old.useCount--;
    if (isLocal(value)) value.useCount++;
    user.operands[index] =
      isConstant(value) && fitsAnyPointee(value) && body.module.hasTypedPointers ? respelled(value, old.writtenType) : value;
    uses.add(user, index);
    this.touched.push(user);
  }

  private erase(instruction: Instruction, orphans: Value[]): void {
    instruction.block!.remove(instruction);
    // It may be the last of its block now.
    if (instruction.previous?.op === Op.Store) this.touched.push(instruction.previous);
    for (let i = 0, { operands } = instruction; i < operands.length; i++) {
      const operand = operands[i];
      if (isLocal(operand)) operand.useCount--;
      orphans.push(operand);
    }
  }

  /** Erases the instructions that only fed what has been removed. */
  private eraseUnused(orphans: Value[]): void {
    for (let value; (value = orphans.pop()) !== undefined;) {
      if (!isLocal(value) || value.block === undefined) continue;
      const dead = value.useCount === 0 && isRemovable(value) ? [value] : deadCycleFrom(value, this.analyses);
      if (dead === undefined && value.useCount <= FEW_USES) this.touched.push(value);
      if (dead === undefined || dead.some(member => exposesPointer(member, this.analyses))) continue;
      if (!isEvidentMistake(value, this.analyses)) for (const member of dead) this.erase(member, orphans);
    }
  }

  private noteLostEdges(): void {
    const { body, dominators } = this.analyses;
    this.alreadyUnreachable ??= body.blocks.filter(block => !block.erased && !dominators.isReachable(block));
  }

  private terminate(from: Instruction, terminator: Instruction, orphans: Value[]): void {
    const block = from.block!;
    this.noteLostEdges();
    this.place(terminator, from, from);
    for (let last; (last = block.last!) !== terminator; this.erase(last, orphans)) {
      if (last.useCount > 0) this.replace(last, this.absent(last.type));
    }
  }

  /** `edges` is all zero before and after. */
  private dropStaleEntries(phi: Instruction, edges: number[], orphans: Value[]): void {
    const { operands, blocks } = phi,
      { uses } = this.analyses,
      original = this.keptEntries.get(phi),
      kept: number[] = [];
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
    });
    this.keptEntries.set(phi, kept);
    if (kept.length > 0) return;
    this.replace(phi, this.absent(phi.type));
    this.erase(phi, orphans);
  }
}
