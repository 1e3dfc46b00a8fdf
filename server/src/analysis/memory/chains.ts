/** The accesses of MemorySSA, and how they are linked into chains. */
import { Access, EVERY_LOCATION } from '../../ir/attributes';
import { IntrinsicKind } from '../../ir/intrinsics';
import { NO_ITEMS, appended, emptyList } from '../../ir/lists';
import { Flag, Op, Ordering } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Block, type Instruction, NO_BLOCKS, type Value, isLocal } from '../../ir/values';
import type { Dominators } from '../flow/dominators';
import { Frontiers } from '../flow/frontiers';
import type { FunctionAnalyses } from '../function-analyses';
import { table } from '../tables';
import { allocates, declaredAccess, knownPointerParameter, libraryFunctionOf, maySynchronise, mayUnwind } from './calls';
import { intrinsicOf, memoryEffectsOf } from './effects';
import { objectSize } from './objects';
import type { Addresses } from './pointers';

export const enum AccessKind {
  /** The state on entry to the function. */
  Entry,
  /** May write, and makes a new state. */
  Def,
  /** May only read, or leaves the function. */
  Use,
  Phi,
}

export interface MemoryEdge {
  readonly from: Block;
  readonly state: MemoryAccess;
  readonly phi: MemoryAccess;
  /** The state's next edge into a phi. */
  readonly next: MemoryEdge | undefined;
}

/** A part of memory with a chain of its own. */
export class Partition {
  hasReads = false;
  /** Until its phis are placed: the blocks that write it, each once. */
  written: Block[] = NO_BLOCKS;
  /** Its first access in the block that dominates all of them, if that block has one. */
  opening: MemoryAccess | undefined = undefined;
  /** While the chains are linked: the latest state. */
  current: MemoryAccess | undefined = undefined;
  /** Scratch space of `collectArguments`: what the call at hand may do to the partition. */
  accessByCall = Access.None;
  /** False where its phis were too many to place. */
  isLinked = true;

  /** Without an alloca, it is the shared memory. */
  constructor(readonly alloca: Instruction | undefined) {}
}

export class MemoryAccess {
  /** The state that it sees. For a phi, only the state of its dominator. */
  defining: MemoryAccess | undefined = undefined;
  /** The defs and uses that see it, latest first. */
  firstUser: MemoryAccess | undefined = undefined;
  nextUser: MemoryAccess | undefined = undefined;
  firstEdge: MemoryEdge | undefined = undefined;
  incoming: MemoryEdge[] | undefined = undefined;
  /** The same instruction's access to another partition. */
  sibling: MemoryAccess | undefined = undefined;

  constructor(
    readonly kind: AccessKind,
    readonly partition: Partition,
    readonly block: Block,
    readonly instruction: Instruction | undefined,
  ) {}
}

/**
 * The chains of one group are built together, when one of them is first asked for. That may be between two rewrites.
 * Most functions never need all three groups.
 */
export const enum Group {
  /** The one chain of all memory that has none of its own. */
  Shared = 1,
  /** The allocas whose addresses stay in the function, other than the next group's. */
  Allocas = 2,
  /** Variables that are assigned once. Their loads and stores are mostly settled by `StackVariables`, without a chain. */
  AssignedOnce = 4,
}

export function groupOf(alloca: Instruction, analyses: FunctionAnalyses): Group {
  const { addresses, captures } = analyses.aliasing;
  const variable = addresses.variables.at(alloca);
  if (variable !== undefined) return variable.isAssignedOnce ? Group.AssignedOnce : Group.Allocas;
  return !analyses.hasHiddenEdges && captures.isTracked(alloca) ? Group.Allocas : Group.Shared;
}

/** Builds the chains of one group. */
export class ChainBuilder {
  private readonly dominators: Dominators;
  private readonly addresses: Addresses;
  private readonly partitions = emptyList<Partition>();
  /** By the id of an alloca that has a chain: its partition, or null if that is of another group. */
  private readonly partitionsById: (Partition | null | undefined)[];
  /** Whether a pointer other than an alloca itself may point into an alloca that has a chain. */
  private hasOffsets = false;
  /** The group's accesses in the order of the dominator tree. */
  private readonly order = emptyList<MemoryAccess>();

  /** `accesses` is by the id of an instruction. `shared` is given where that is the group to build. */
  constructor(
    private readonly analyses: FunctionAnalyses,
    private readonly accesses: (MemoryAccess | undefined)[],
    group: Group,
    private readonly shared: Partition | undefined,
  ) {
    this.dominators = analyses.dominators;
    this.addresses = analyses.aliasing.addresses;
    const { variables } = this.addresses;
    const { allocas } = variables;
    this.partitionsById = table<Partition | null | undefined>(variables.idLimit, undefined);
    if (shared !== undefined) this.partitions.push(shared);
    for (let i = 0; i < allocas.length; i++) {
      const alloca = allocas[i];
      const own = groupOf(alloca, analyses);
      if (own === Group.Shared) continue;
      if (own === group) this.partitions.push((this.partitionsById[alloca.id] = new Partition(alloca)));
      else this.partitionsById[alloca.id] = null;
      if (group !== Group.AssignedOnce && variables.at(alloca) === undefined) this.hasOffsets = true;
    }
  }

  build(): void {
    const blocks = this.dominators.treeOrder;
    for (let i = 0; i < blocks.length; i++) this.collect(blocks[i]);
    this.link(blocks, this.placePhis());
  }

  /** Undefined where the pointer points into memory of another group. */
  private partitionAt(pointer: Value): Partition | undefined {
    const alloca = pointer.op === Op.Alloca ? (pointer as Instruction) : this.hasOffsets ? this.addresses.allocaOf(pointer) : undefined;
    const own = alloca !== undefined && alloca.id < this.partitionsById.length ? this.partitionsById[alloca.id] : undefined;
    return own === undefined ? this.shared : (own ?? undefined);
  }

  private add(instruction: Instruction, partition: Partition, effect: Access): void {
    const { accesses } = this;
    const { id } = instruction;
    const block = instruction.block!;
    const access = new MemoryAccess(effect & Access.Write ? AccessKind.Def : AccessKind.Use, partition, block, instruction);
    access.sibling = accesses[id];
    this.order.push((accesses[id] = access));
    if (effect & Access.Read) partition.hasReads = true;
    // Nothing is on the frontier of the entry block.
    if (effect & Access.Write && block.id !== 0) {
      const { written } = partition;
      if (written.length === 0 || written[written.length - 1] !== block) partition.written = appended(written, block);
    }
    if (instruction === partition.alloca) return;
    const { opening } = partition;
    if (partition.current === undefined) partition.current = partition.opening = access;
    else if (opening !== undefined && opening.block.id !== 0 && !this.dominators.dominates(opening.block, block))
      partition.opening = undefined;
  }

  private collect(block: Block): void {
    const { shared } = this;
    for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
      switch (instruction.op) {
        case Op.Load:
        case Op.Store:
        case Op.AtomicRMW:
        case Op.CmpXchg:
          this.collectAccess(instruction);
          break;
        case Op.Alloca: {
          const partition = this.partitionAt(instruction);
          if (partition?.alloca === instruction) this.add(instruction, partition, Access.Write);
          break;
        }
        case Op.Call:
        case Op.Invoke:
        case Op.CallBr:
          if (shared !== undefined) this.collectCall(instruction, shared);
          else this.collectArguments(instruction, Access.None);
          break;
        case Op.Fence:
        case Op.VAArg:
        case Op.CatchPad:
        case Op.CatchRet:
        case Op.CleanupPad:
          if (shared !== undefined) this.add(instruction, shared, Access.ReadWrite);
          break;
        case Op.Ret:
        case Op.Resume:
        case Op.CleanupRet:
        case Op.CatchSwitch:
          if (shared !== undefined) this.add(instruction, shared, Access.Read);
          break;
        case Op.Br:
        case Op.Switch:
        case Op.IndirectBr:
          // An endless loop never comes to a `ret`, so it stands for one.
          if (shared !== undefined && this.dominators.hasCycles && this.closesEndlessLoop(block))
            this.add(instruction, shared, Access.Read);
      }
    }
  }

  private closesEndlessLoop(block: Block): boolean {
    const { rank } = this.dominators;
    const { successors } = block;
    for (let i = 0; i < successors.length; i++) if (rank[successors[i].id] <= rank[block.id]) return !this.analyses.cycles.mayLeave(block);
    return false;
  }

  private collectAccess(access: Instruction): void {
    const { op, operands, detail } = access;
    const partition = this.partitionAt(operands[op === Op.Store ? 1 : 0]);
    const isOrdered = detail !== undefined && detail.ordering > Ordering.Unordered;
    if (partition !== undefined) {
      const onlyReads = op === Op.Load && !isOrdered && (access.flags & Flag.Volatile) === 0;
      this.add(access, partition, op === Op.Store ? Access.Write : onlyReads ? Access.Read : Access.ReadWrite);
    } else if (isOrdered && this.shared !== undefined) {
      this.add(access, this.shared, Access.ReadWrite);
    }
  }

  /** Gives the call one access to each of the group's partitions that it touches. `onShared` is what it does beside its operands. */
  private collectArguments(call: Instruction, onShared: Access): void {
    const { operands } = call;
    const { shared } = this;
    let touched: Partition[] | undefined;
    if (shared !== undefined) shared.accessByCall = onShared;
    if (onShared !== Access.None) touched = [shared!];
    for (let i = 0; i < operands.length - 1; i++) {
      const partition = operands[i].type.kind === TypeKind.Pointer ? this.partitionAt(operands[i]) : undefined;
      if (partition === undefined || touchesNothing(call)) continue;
      const access = knownPointerParameter(call, i, this.analyses.body)?.access ?? declaredAccess(call, i);
      if (access !== Access.None && partition.accessByCall === Access.None) touched = appended(touched, partition);
      partition.accessByCall |= access;
    }
    if (touched === undefined) return;
    for (let i = 0; i < touched.length; i++) {
      this.add(call, touched[i], touched[i].accessByCall);
      touched[i].accessByCall = Access.None;
    }
  }

  private collectCall(call: Instruction, shared: Partition): void {
    if (touchesNothing(call)) return;
    const { body, hasHiddenEdges } = this.analyses;
    const isKnown = (intrinsicOf(call) !== undefined && call.call!.bundles.length === 0) || libraryFunctionOf(call, body) !== undefined;
    const effects = isKnown ? 0 : memoryEffectsOf(call);
    const mayWrite = (effects & (Access.Write * EVERY_LOCATION)) !== 0 || (!isKnown && hasHiddenEdges);
    if (mayWrite || allocates(call, body) || maySynchronise(call, body)) return this.add(call, shared, Access.ReadWrite);
    const mayRead = effects !== 0 || (!isKnown && mayUnwind(call, body));
    this.collectArguments(call, mayRead ? Access.Read : Access.None);
  }

  /** Whether the access gives its whole alloca new contents, so that nothing before it matters after it. */
  private resets({ instruction, partition: { alloca } }: MemoryAccess): boolean {
    const { aliasing } = this.analyses;
    if (alloca === undefined || instruction!.op !== Op.Store)
      return alloca !== undefined && resetsLifetime(instruction!, alloca, this.analyses);
    const { address, start, end, isExact } = aliasing.locationOf(instruction!);
    return isExact && address.base.terms.length === 0 && start === 0 && end === aliasing.identityOf(address).size;
  }

  /** By block id. A phi goes on the iterated dominance frontier of a partition's writes. */
  private placePhis(): (readonly MemoryAccess[])[] {
    const { body } = this.analyses;
    const phis = table<readonly MemoryAccess[]>(body.blocks.length, NO_ITEMS);
    let frontiers: Frontiers | undefined;
    let budget = 1000 + 16 * body.values.length;
    for (let k = 0; k < this.partitions.length; k++) {
      const partition = this.partitions[k];
      const { opening, written } = partition;
      if (written.length === 0) continue;
      // Where the first access resets the alloca, phis are needed only below it.
      const region = opening !== undefined && opening.block.id !== 0 && this.resets(opening) ? opening.block : undefined;
      partition.written = NO_BLOCKS;
      (frontiers ??= new Frontiers(this.dominators)).forEachIterated(written, region, join => {
        phis[join.id] = appended(phis[join.id], new MemoryAccess(AccessKind.Phi, partition, join, undefined));
        budget -= join.predecessors.length;
        return (partition.isLinked = budget >= 0);
      });
    }
    return phis;
  }

  private link(blocks: readonly Block[], phis: readonly (readonly MemoryAccess[])[]): void {
    const { partitions, order } = this;
    for (let k = 0; k < partitions.length; k++)
      partitions[k].current = new MemoryAccess(AccessKind.Entry, partitions[k], blocks[0], undefined);
    for (let index = 0, next = 0; index < blocks.length; index++) {
      const block = blocks[index];
      const entered = phis[block.id];
      for (let k = 0; k < entered.length; k++) {
        const phi = entered[k];
        phi.defining = this.stateAt(phi.partition, block);
        phi.partition.current = phi;
      }
      for (; next < order.length && order[next].block === block; next++) {
        const access = order[next];
        const state = (access.defining = this.stateAt(access.partition, block));
        access.nextUser = state.firstUser;
        state.firstUser = access;
        if (access.kind === AccessKind.Def) access.partition.current = access;
      }
      const successors = this.dominators.successorsOf(block);
      for (let i = 0; i < successors.length; i++) {
        const targets = phis[successors[i].id];
        for (let k = 0; k < targets.length; k++) {
          const phi = targets[k];
          const state = this.stateAt(phi.partition, block);
          phi.incoming = appended(phi.incoming, (state.firstEdge = { from: block, state, phi, next: state.firstEdge }));
        }
      }
    }
  }

  /** The partition's latest state in a block that dominates this one. */
  private stateAt(partition: Partition, block: Block): MemoryAccess {
    let state = partition.current!;
    while (state.block !== block && state.block.id !== 0 && !this.dominators.dominates(state.block, block)) state = state.defining!;
    return (partition.current = state);
  }
}

function touchesNothing(call: Instruction): boolean {
  const kind = intrinsicOf(call)?.kind;
  return kind === IntrinsicKind.Marker || kind === IntrinsicKind.Pure;
}

/** The one among an instruction's accesses that is to the partition. */
export function accessIn(first: MemoryAccess | undefined, partition: Partition): MemoryAccess | undefined {
  let access = first;
  while (access !== undefined && access.partition !== partition) access = access.sibling;
  return access;
}

/** Whether the instruction starts or ends the life of the whole alloca. Either leaves its contents undefined. */
export function resetsLifetime(instruction: Instruction, alloca: Value, { aliasing, body }: FunctionAnalyses): boolean {
  if (intrinsicOf(instruction)?.kind !== IntrinsicKind.Lifetime || alloca.op !== Op.Alloca) return false;
  const { operands } = instruction,
    pointer = operands[operands.length - 2];
  if (pointer?.type.kind !== TypeKind.Pointer) return false;
  const { object, base, offset } = aliasing.addresses.of(pointer);
  if (object !== alloca || offset !== 0 || base.terms.length > 0) return false;
  const size = operands[0];
  // Before LLVM 22 a marker had a size, which might cover only a part.
  return size === pointer || (size.op === Op.Integer && !isLocal(size) && size.bits >= (objectSize(alloca, body) ?? 2 ** 63));
}
