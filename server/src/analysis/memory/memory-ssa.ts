/**
 * Memory in SSA form. An alloca whose address stays in the function has a chain of its own, as if it were a variable;
 * all other memory shares one. That keeps the walks short in `-O0` code, where nearly every access is to such an alloca.
 */
import { Access, EVERY_LOCATION } from '../../ir/attributes';
import { IntrinsicKind } from '../../ir/intrinsics';
import { appended } from '../../ir/lists';
import { Flag, Op, Ordering } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Block, type Instruction, NO_BLOCKS, type Value, isLocal, orderingOf } from '../../ir/values';
import { Iteration, type Location } from './aliasing';
import { allocates, declaredAccess, knownPointerParameter, libraryFunctionOf, maySynchronise, mayUnwind } from './calls';
import { intrinsicOf, memoryEffectsOf } from './effects';
import type { FunctionAnalyses } from '../function-analyses';
import { Frontiers } from '../flow/frontiers';
import { objectSize } from './objects';
import { StoreRuns } from './store-runs';
import { table } from '../tables';

/** How many accesses one walk looks at. Past that it gives up. */
export const SCAN_LIMIT = 256;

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
  /** The blocks that write it, each once. */
  written: Block[] = NO_BLOCKS;
  /** Its first access in the block that dominates all of them, if that block has one. */
  opening: MemoryAccess | undefined = undefined;
  /** While the chains are linked: the latest state. */
  current: MemoryAccess | undefined = undefined;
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

/** What a walk towards the entry should do at a def. */
export const enum WalkStep {
  Continue,
  EndPath,
  Fail,
}

/** Whether control can pass along an edge. */
type EdgeTest = (from: Block, to: Block) => boolean;

/** Erasing instructions leaves it valid: their accesses stay, and a walk passes over them. */
export class MemorySSA {
  readonly storeRuns: StoreRuns;
  private readonly shared = new Partition(undefined);
  private readonly partitions: Partition[] = [this.shared];
  /** By the id of an alloca. */
  private readonly partitionsById: (Partition | undefined)[];
  /** By the id of an instruction. */
  private readonly accesses: (MemoryAccess | undefined)[];

  constructor(private readonly analyses: FunctionAnalyses) {
    const { body, dominators } = analyses,
      order: MemoryAccess[] = [],
      blocks = dominators.treeOrder;
    this.storeRuns = new StoreRuns(analyses.aliasing);
    this.partitionsById = table<Partition | undefined>(body.values.length, undefined);
    this.accesses = table<MemoryAccess | undefined>(body.values.length, undefined);
    for (const block of blocks)
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) this.collect(instruction, order);
    this.link(blocks, order, this.placePhis());
  }

  /** The instruction's access to the partition that holds `object`. */
  accessOf(instruction: Instruction, object: Value): MemoryAccess | undefined {
    const partition = this.partitionOf(object);
    let access = instruction.id < this.accesses.length ? this.accesses[instruction.id] : undefined;
    while (access !== undefined && access.partition !== partition) access = access.sibling;
    return partition.isLinked ? access : undefined;
  }

  /** The state from which to look back for the writes to `location` that come before the one that makes `access`. */
  stateBefore(access: MemoryAccess, location: Location): MemoryAccess {
    return this.storeRuns.around(access, location).first.defining!;
  }

  /** Takes an erased instruction's accesses out of their chains, so that they no longer count against the scan limit. */
  unlink(instruction: Instruction): void {
    for (let access = this.accesses[instruction.id]; access !== undefined; access = access.sibling) {
      if (this.storeRuns.holds(access)) continue;
      const state = access.defining!;
      let count = 0,
        last: MemoryAccess | undefined,
        before = state.firstUser;
      for (let user = access.firstUser; user !== undefined && count < SCAN_LIMIT; user = user.nextUser, count++) last = user;
      while (before !== undefined && before !== access && before.nextUser !== access && count++ < SCAN_LIMIT) before = before.nextUser;
      if (count >= SCAN_LIMIT || before === undefined || access.firstEdge !== undefined) continue;
      for (let user = access.firstUser; user !== undefined; user = user.nextUser) user.defining = state;
      if (last !== undefined) last.nextUser = access.nextUser;
      if (before === access) state.firstUser = access.firstUser ?? access.nextUser;
      else before.nextUser = access.firstUser ?? access.nextUser;
    }
  }

  /** The rank of the last block that computes one of the values. Going round a loop at or above it makes them stale. */
  rankOf(location: Location, ...others: (Value | undefined)[]): number {
    const { object, terms } = location.address.base;
    let rank = this.rankOfValue(object);
    for (let i = 0; i < terms.length; i++) rank = Math.max(rank, this.rankOfValue(terms[i].value));
    for (let i = 0; i < others.length; i++) rank = Math.max(rank, this.rankOfValue(others[i]));
    return rank;
  }

  /** How two accesses relate once the walk between them has crossed an edge. */
  iterationAcross({ from, phi }: MemoryEdge, iteration: Iteration, rankOfValues: number): Iteration {
    const { rank } = this.analyses.dominators,
      target = rank[phi.block.id];
    return target > rank[from.id] ? iteration : target <= rankOfValues ? Iteration.Stale : Math.max(iteration, Iteration.Later);
  }

  /**
   * The clobber walk: follows every path back from a state, and asks `judge` about each access on the way. Says whether
   * every path was ended, within the scan limit, before it came to the entry.
   */
  walkBack(
    start: MemoryAccess,
    rankOfValues: number,
    judge: (access: MemoryAccess, iteration: Iteration) => WalkStep,
    isFeasible?: EdgeTest,
  ): boolean {
    const pending: [MemoryAccess, Iteration][] = [[start, Iteration.Same]];
    let seen: Map<MemoryAccess, Iteration> | undefined,
      budget = SCAN_LIMIT;
    while (pending.length > 0) {
      const { 0: first, 1: iteration } = pending.pop()!;
      for (let access = first; ; access = access.defining!) {
        const step = judge(access, iteration);
        if (step === WalkStep.EndPath) break;
        if (step === WalkStep.Fail || access.kind === AccessKind.Entry || --budget < 0) return false;
        if (access.kind !== AccessKind.Phi) continue;
        if (((seen ??= new Map()).get(access) ?? -1) >= iteration) break;
        seen.set(access, iteration);
        if ((budget -= access.incoming!.length) < 0) return false;
        for (const edge of access.incoming!)
          if (isFeasible?.(edge.from, access.block) !== false)
            pending.push([edge.state, this.iterationAcross(edge, iteration, rankOfValues)]);
        break;
      }
    }
    return true;
  }

  /** The writes that a load may read, nearest first. An alloca among them stands for bytes that nothing has written. */
  writesReaching(load: Instruction, isFeasible?: EdgeTest): { writes: Instruction[]; reachesEntry: boolean; isComplete: boolean } {
    const { aliasing } = this.analyses,
      location = aliasing.locationOf(load),
      { object, base } = location.address,
      writes = new Set<Instruction>();
    const start = this.accessOf(load, object)?.defining;
    let reachesEntry = false;
    const isComplete =
      start !== undefined &&
      this.walkBack(
        start,
        this.rankOf(location),
        ({ kind, instruction }, iteration) => {
          if (kind === AccessKind.Entry) reachesEntry = true;
          if (instruction?.block === undefined) return kind === AccessKind.Entry ? WalkStep.EndPath : WalkStep.Continue;
          if (instruction !== object && (aliasing.accessTo(instruction, location, iteration) & Access.Write) === 0)
            return WalkStep.Continue;
          writes.add(instruction);
          const written = iteration === Iteration.Stale ? undefined : aliasing.sureWrite(instruction);
          const covers = written?.address.base === base && written.start <= location.start && location.end <= written.end;
          return covers ||
            fillsAlloca(instruction, object, this.analyses) ||
            instruction === object ||
            resetsLifetime(instruction, object, this.analyses)
            ? WalkStep.EndPath
            : WalkStep.Continue;
        },
        isFeasible,
      );
    return { writes: [...writes], reachesEntry, isComplete };
  }

  private rankOfValue(value: Value | undefined): number {
    if (value === undefined || !isLocal(value) || value.op === Op.Argument) return -1;
    return value.block === undefined ? Infinity : this.analyses.dominators.rank[value.block.id];
  }

  private partitionOf(object: Value): Partition {
    return (object.op === Op.Alloca ? this.partitionsById[(object as Instruction).id] : undefined) ?? this.shared;
  }

  private partitionAt(pointer: Value): Partition {
    return this.partitionOf(pointer.op === Op.Alloca ? pointer : this.analyses.aliasing.addresses.of(pointer).object);
  }

  private add(instruction: Instruction, partition: Partition, effect: Access, order: MemoryAccess[]): void {
    const block = instruction.block!,
      access = new MemoryAccess(effect & Access.Write ? AccessKind.Def : AccessKind.Use, partition, block, instruction);
    access.sibling = this.accesses[instruction.id];
    order.push((this.accesses[instruction.id] = access));
    if (effect & Access.Read) partition.hasReads = true;
    if (effect & Access.Write && partition.written.at(-1) !== block) partition.written = appended(partition.written, block);
    if (instruction === partition.alloca) return;
    if (partition.current === undefined) partition.current = partition.opening = access;
    else if (partition.opening !== undefined && !this.analyses.dominators.dominates(partition.opening.block, block))
      partition.opening = undefined;
  }

  private collect(instruction: Instruction, order: MemoryAccess[]): void {
    const { op, operands } = instruction,
      { shared } = this;
    switch (op) {
      case Op.Load:
      case Op.Store:
      case Op.AtomicRMW:
      case Op.CmpXchg: {
        const partition = this.partitionAt(operands[op === Op.Store ? 1 : 0]),
          isOrdered = orderingOf(instruction) > Ordering.Unordered;
        const effect =
          op === Op.Store
            ? Access.Write
            : op === Op.Load && !isOrdered && (instruction.flags & Flag.Volatile) === 0
              ? Access.Read
              : Access.ReadWrite;
        this.add(instruction, partition, effect, order);
        if (isOrdered && partition !== shared) this.add(instruction, shared, Access.ReadWrite, order);
        return;
      }
      case Op.Alloca:
        if (!this.analyses.hasHiddenEdges && this.analyses.aliasing.captures.isTracked(instruction)) {
          this.partitions.push((this.partitionsById[instruction.id] = new Partition(instruction)));
          this.add(instruction, this.partitionOf(instruction), Access.Write, order);
        }
        return;
      case Op.Call:
      case Op.Invoke:
      case Op.CallBr:
        return this.collectCall(instruction, order);
      case Op.Fence:
      case Op.VAArg:
      case Op.CatchPad:
      case Op.CatchRet:
      case Op.CleanupPad:
        return this.add(instruction, shared, Access.ReadWrite, order);
      case Op.Ret:
      case Op.Resume:
      case Op.CleanupRet:
      case Op.CatchSwitch:
        return this.add(instruction, shared, Access.Read, order);
      case Op.Br:
      case Op.Switch:
      case Op.IndirectBr: {
        // An endless loop never comes to a `ret`, so it stands for one.
        const { rank } = this.analyses.dominators,
          { blocks } = instruction,
          block = instruction.block!;
        for (let i = 0; i < blocks.length; i++) {
          if (rank[blocks[i].id] <= rank[block.id] && !this.analyses.cycles.mayLeave(block))
            return this.add(instruction, shared, Access.Read, order);
        }
      }
    }
  }

  private collectCall(call: Instruction, order: MemoryAccess[]): void {
    const { body } = this.analyses,
      { operands } = call,
      { shared } = this,
      kind = intrinsicOf(call)?.kind;
    if (kind === IntrinsicKind.Marker || kind === IntrinsicKind.Pure) return;
    const isKnown = (kind !== undefined && call.call!.bundles.length === 0) || libraryFunctionOf(call, body) !== undefined;
    let sharedEffect = Access.None,
      ownEffects: Map<Partition, Access> | undefined;
    if (
      allocates(call, body) ||
      maySynchronise(call, body) ||
      (!isKnown && (this.analyses.hasHiddenEdges || memoryEffectsOf(call) & (Access.Write * EVERY_LOCATION)))
    ) {
      sharedEffect = Access.ReadWrite;
    } else if (!isKnown && (memoryEffectsOf(call) !== 0 || mayUnwind(call, body))) {
      sharedEffect = Access.Read;
    }
    for (let i = 0; i < operands.length - 1; i++) {
      if (operands[i].type.kind !== TypeKind.Pointer) continue;
      const partition = this.partitionAt(operands[i]);
      if (partition === shared && sharedEffect === Access.ReadWrite) continue;
      const effect = knownPointerParameter(call, i, body)?.access ?? declaredAccess(call, i);
      if (partition === shared) sharedEffect |= effect;
      else if (effect !== Access.None) (ownEffects ??= new Map()).set(partition, (ownEffects.get(partition) ?? Access.None) | effect);
    }
    if (sharedEffect !== Access.None) this.add(call, shared, sharedEffect, order);
    if (ownEffects !== undefined) for (const [partition, effect] of ownEffects) this.add(call, partition, effect, order);
  }

  /** Whether the access gives its whole alloca new contents, so that nothing before it matters after it. */
  private resets({ instruction, partition: { alloca } }: MemoryAccess): boolean {
    const { aliasing, body } = this.analyses;
    if (alloca === undefined || instruction!.op !== Op.Store)
      return alloca !== undefined && resetsLifetime(instruction!, alloca, this.analyses);
    const { address, start, end, isExact } = aliasing.locationOf(instruction!);
    return isExact && address.base.terms.length === 0 && start === 0 && end === objectSize(alloca, body);
  }

  /** By block id. A phi goes on the iterated dominance frontier of a partition's writes. */
  private placePhis(): (MemoryAccess[] | undefined)[] {
    const { body, dominators } = this.analyses;
    if (body.blocks.length === 1) return [undefined];
    const frontiers = new Frontiers(dominators),
      phis = table<MemoryAccess[] | undefined>(body.blocks.length, undefined);
    let budget = 1000 + 16 * body.values.length;
    for (const partition of this.partitions) {
      // Where the first access resets the alloca, phis are needed only below it.
      const { opening } = partition,
        region = opening !== undefined && this.resets(opening) ? opening.block : undefined;
      frontiers.forEachIterated(partition.written, region, join => {
        phis[join.id] = appended(phis[join.id], new MemoryAccess(AccessKind.Phi, partition, join, undefined));
        budget -= join.predecessors.length;
        return (partition.isLinked = budget >= 0);
      });
    }
    return phis;
  }

  private link(blocks: readonly Block[], order: readonly MemoryAccess[], phis: readonly (MemoryAccess[] | undefined)[]): void {
    const { dominators } = this.analyses;
    for (const partition of this.partitions) partition.current = new MemoryAccess(AccessKind.Entry, partition, blocks[0], undefined);
    const stateAt = (partition: Partition, block: Block): MemoryAccess => {
      let state = partition.current!;
      while (state.block !== block && !dominators.dominates(state.block, block)) state = state.defining!;
      return (partition.current = state);
    };
    const enter = (phi: MemoryAccess): void => {
      phi.defining = stateAt(phi.partition, phi.block);
      phi.partition.current = phi;
    };
    for (let index = 0, next = 0; index < blocks.length; index++) {
      const block = blocks[index],
        { successors } = block;
      phis[block.id]?.forEach(enter);
      for (; next < order.length && order[next].block === block; next++) {
        const access = order[next],
          state = (access.defining = stateAt(access.partition, block));
        access.nextUser = state.firstUser;
        state.firstUser = access;
        if (access.kind === AccessKind.Def) access.partition.current = access;
      }
      for (let i = 0; i < successors.length; i++) {
        const targets = phis[successors[i].id];
        if (targets === undefined) continue;
        for (let k = 0; k < targets.length; k++) {
          const phi = targets[k],
            state = stateAt(phi.partition, block);
          phi.incoming = appended(phi.incoming, (state.firstEdge = { from: block, state, phi, next: state.firstEdge }));
        }
      }
    }
  }
}

/** Whether the instruction starts or ends the life of the whole alloca. Either leaves its contents undefined. */
export function resetsLifetime(instruction: Instruction, alloca: Value, { aliasing, body }: FunctionAnalyses): boolean {
  if (intrinsicOf(instruction)?.kind !== IntrinsicKind.Lifetime || alloca.op !== Op.Alloca) return false;
  const { operands } = instruction,
    pointer = operands[operands.length - 2];
  if (pointer?.type.kind !== TypeKind.Pointer) return false;
  const { object, base, offset } = aliasing.addresses.of(pointer),
    size = operands[0];
  // Before LLVM 22 a marker had a size, which might cover only a part.
  const coversAll = size === pointer || (size.op === Op.Integer && !isLocal(size) && size.bits >= (objectSize(alloca, body) ?? 2 ** 63));
  return object === alloca && offset === 0 && base.terms.length === 0 && coversAll;
}

/** Whatever its index, and in any iteration of a loop, a load that stays in bounds reads what such a write left. */
function fillsAlloca(write: Instruction, object: Value, { aliasing, body }: FunctionAnalyses): boolean {
  if (object.op !== Op.Alloca || (object as Instruction).block !== body.blocks[0]) return false;
  const written = aliasing.sureWrite(write);
  if (written?.address.object !== object || written.address.base.terms.length > 0) return false;
  return written.start <= 0 && written.end >= (objectSize(object, body) ?? Infinity);
}
