/**
 * Memory in SSA form. An alloca whose address stays in the function has a chain of its own, as if it were a variable;
 * all other memory shares one. That keeps the walks short in `-O0` code, where nearly every access is to such an alloca.
 */
import { Access } from '../../ir/attributes';
import { Op } from '../../ir/opcodes';
import { type Block, type Instruction, type Value, isLocal } from '../../ir/values';
import type { FunctionAnalyses } from '../function-analyses';
import { table } from '../tables';
import { Iteration } from './aliasing';
import type { Location } from './location';
import {
  AccessKind,
  ChainBuilder,
  Group,
  type MemoryAccess,
  type MemoryEdge,
  Partition,
  accessIn,
  groupOf,
  resetsLifetime,
} from './chains';
import { objectSize } from './objects';
import { StoreRuns } from './store-runs';

/** How many accesses one walk looks at. Past that it gives up. */
export const SCAN_LIMIT = 256;

/** Each costs a pass over the function, so rewrites that unlock each other one by one would take quadratic time. */
const MOST_RENEWALS = 8;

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
  storeRuns: StoreRuns;
  private shared = new Partition(undefined);
  /** By the id of an instruction. */
  private accesses: (MemoryAccess | undefined)[];
  /** The `Group`s whose chains have been built. */
  private built = 0;
  private renewals = 0;

  constructor(private readonly analyses: FunctionAnalyses) {
    this.storeRuns = new StoreRuns(analyses.aliasing);
    this.accesses = table<MemoryAccess | undefined>(analyses.body.values.length, undefined);
  }

  /** Lets the chains be built anew, with the accesses that rewrites have inserted. False if that has been done too often. */
  renew(): boolean {
    if (this.renewals++ >= MOST_RENEWALS) return false;
    this.storeRuns = new StoreRuns(this.analyses.aliasing);
    this.accesses = table<MemoryAccess | undefined>(this.analyses.body.values.length, undefined);
    this.shared = new Partition(undefined);
    this.built = 0;
    return true;
  }

  /** The instruction's access to the partition that holds `object`. */
  accessOf(instruction: Instruction, object: Value): MemoryAccess | undefined {
    const partition = this.partitionOf(object);
    const { accesses } = this;
    return partition?.isLinked && instruction.id < accesses.length ? accessIn(accesses[instruction.id], partition) : undefined;
  }

  /** The state from which to look back for the writes to `location` that come before the one that makes `access`. */
  stateBefore(access: MemoryAccess, location: Location): MemoryAccess {
    return this.storeRuns.firstAround(access, location).defining!;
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
    const pending = [{ first: start, iteration: Iteration.Same }];
    let seen: Map<MemoryAccess, Iteration> | undefined,
      budget = SCAN_LIMIT;
    while (pending.length > 0) {
      const { first, iteration } = pending.pop()!;
      for (let access = first; ; access = access.defining!) {
        const step = judge(access, iteration);
        if (step === WalkStep.EndPath) break;
        if (step === WalkStep.Fail || access.kind === AccessKind.Entry || --budget < 0) return false;
        if (access.kind !== AccessKind.Phi) continue;
        if (((seen ??= new Map()).get(access) ?? -1) >= iteration) break;
        seen.set(access, iteration);
        const edges = access.incoming!;
        if ((budget -= edges.length) < 0) return false;
        for (let i = 0; i < edges.length; i++) {
          if (isFeasible?.(edges[i].from, access.block) !== false)
            pending.push({ first: edges[i].state, iteration: this.iterationAcross(edges[i], iteration, rankOfValues) });
        }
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

  private partitionOf(object: Value): Partition | undefined {
    const { analyses, accesses, shared } = this;
    const alloca = object.op === Op.Alloca ? (object as Instruction) : undefined;
    // Once its chain is built, the alloca itself is the first access in it.
    const own = alloca === undefined ? undefined : accesses[alloca.id];
    if (own !== undefined) return own.partition;
    const group = alloca === undefined ? Group.Shared : groupOf(alloca, analyses);
    // A fold has erased the variable's one store. A walk stops at an erased store too, so nothing is known.
    if (group === Group.AssignedOnce && analyses.aliasing.addresses.variables.onlyStoreTo(object) === undefined) return undefined;
    if ((this.built & group) === 0) {
      this.built |= group;
      // Rewrites may have added instructions since another group was built.
      while (accesses.length < analyses.body.values.length) accesses.push(undefined);
      new ChainBuilder(analyses, accesses, group, group === Group.Shared ? shared : undefined).build();
    }
    return group === Group.Shared ? shared : accesses[alloca!.id]?.partition;
  }
}

/** Whatever its index, and in any iteration of a loop, a load that stays in bounds reads what such a write left. */
function fillsAlloca(write: Instruction, object: Value, { aliasing, body }: FunctionAnalyses): boolean {
  if (object.op !== Op.Alloca || (object as Instruction).block !== body.blocks[0]) return false;
  const written = aliasing.sureWrite(write);
  if (written?.address.object !== object || written.address.base.terms.length > 0) return false;
  return written.start <= 0 && written.end >= (objectSize(object, body) ?? Infinity);
}
