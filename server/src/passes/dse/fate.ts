/** Follows a write forwards along every path, until each of its bytes has been read or is gone. */
import { type Location, Iteration } from '../../analysis/memory/aliasing';
import { allocates, freedBy, mayJumpOut, mayUnwind } from '../../analysis/memory/calls';
import { intrinsicOf } from '../../analysis/memory/effects';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { AccessKind, type MemoryAccess, type MemorySSA, SCAN_LIMIT, resetsLifetime } from '../../analysis/memory/memory-ssa';
import { argumentHas, objectSize } from '../../analysis/memory/objects';
import { Access } from '../../ir/attributes';
import { Flag, Op, isCall } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Instruction, type Value, isLocal } from '../../ir/values';
import { type Write, initializedBy, writesAlike } from './writes';

export const enum Ending {
  Overwritten,
  PartlyOverwritten,
  Freed,
  LifetimeEnded,
  Returned,
}

export interface Killer {
  readonly instruction: Instruction;
  readonly ending: Ending;
}

export const enum Need {
  Read,
  Returned,
  Unwinds,
  JumpsOut,
  EndlessLoop,
  HiddenEdge,
  TooFar,
}

export interface Keeper {
  /** Undefined where the walk gave up. */
  readonly instruction: Instruction | undefined;
  readonly need: Need;
}

export interface Fate {
  /** The first thing found that needs the write. Without one, it is dead. */
  readonly keeper: Keeper | undefined;
  readonly killers: readonly Killer[];
  /** All the bytes that may be needed lie between these. */
  readonly neededStart: number;
  readonly neededEnd: number;
}

/** The parts of a write that still hold its bytes on some path. */
type Remains = readonly Location[];

function without(remains: Remains, start: number, end: number): Remains {
  if (start >= end || remains.every(part => part.end <= start || end <= part.start)) return remains;
  return remains
    .flatMap(part => [
      { ...part, end: Math.min(part.end, start) },
      { ...part, start: Math.max(part.start, end) },
    ])
    .filter(part => part.start < part.end);
}

const includes = (outer: Remains, inner: Remains): boolean =>
  inner.every(part => outer.some(({ start, end }) => start <= part.start && part.end <= end));

/** `catch ptr null` takes every exception, and an empty filter lets none through. */
const takesAll = ({ op, type }: Value): boolean => (type.kind === TypeKind.Array ? type.count === 0 : op === Op.Zero);

/** An exception that matches no clause of a `landingpad` without `cleanup` leaves the function without entering it. */
function maySkipPad({ blocks: [, target] }: Instruction): boolean {
  let pad = target.first!;
  while (pad.op === Op.Phi) pad = pad.next!;
  return pad.op === Op.LandingPad && (pad.flags & Flag.Cleanup) === 0 && !pad.operands.some(takesAll);
}

const TOO_FAR: Keeper = { instruction: undefined, need: Need.TooFar };

/** One write's walk. */
class Walk implements Fate {
  keeper: Keeper | undefined = undefined;
  readonly killers: Killer[] = [];
  neededStart = Infinity;
  neededEnd = -Infinity;
  private readonly object: Value;

  constructor(
    private readonly analyses: FunctionAnalyses,
    private readonly memory: MemorySSA,
    private readonly write: Write,
  ) {
    this.object = write.location.address.object;
  }

  /** With `wantsExtent` it goes on past the first keeper, to learn which bytes are needed. */
  run(start: MemoryAccess, wantsExtent: boolean): void {
    const { memory, write } = this,
      { location } = write,
      pending: [MemoryAccess, Iteration, Remains][] = [[start, Iteration.Same, [location]]];
    let seen: Map<MemoryAccess, [Iteration, Remains][]> | undefined,
      rank: number | undefined,
      budget = SCAN_LIMIT;
    const isDone = (): boolean =>
      this.keeper !== undefined && (!wantsExtent || (this.neededStart <= location.start && this.neededEnd >= location.end));
    for (let next = 0; next < pending.length; next++) {
      const [state, iteration, remains] = pending[next];
      for (let user = state.firstUser; user !== undefined; user = user.nextUser) {
        if (--budget < 0) return this.giveUp(start);
        const left = user.instruction!.block === undefined ? remains : this.visit(user.instruction!, iteration, remains);
        if (isDone()) return;
        if (user.kind === AccessKind.Def && left.length > 0) pending.push([user, iteration, left]);
      }
      for (let edge = state.firstEdge; edge !== undefined; edge = edge.next) {
        if (--budget < 0) return this.giveUp(start);
        const across = memory.iterationAcross(edge, iteration, (rank ??= memory.rankOf(location, write.extent))),
          visits = (seen ??= new Map()).get(edge.phi) ?? [];
        if (visits.some(([before, covered]: [Iteration, Remains]) => before >= across && includes(covered, remains))) continue;
        seen.set(edge.phi, [...visits, [across, remains]]);
        pending.push([edge.phi, across, remains]);
      }
    }
  }

  private giveUp({ partition }: MemoryAccess): void {
    if (partition.alloca === undefined || partition.hasReads) this.keep(TOO_FAR, -Infinity, Infinity);
  }

  /** What is left of the write after `instruction`. */
  private visit(instruction: Instruction, iteration: Iteration, remains: Remains): Remains {
    const need = this.needOfLeaving(instruction);
    if (need !== undefined) {
      this.keep({ instruction, need }, remains[0].start, remains.at(-1)!.end);
      return [];
    }
    if (instruction === this.write.instruction) {
      // It is the same write again. Removing it removes its reads too, but shortening it does not.
      for (const part of remains) if (this.reads(instruction, part, iteration)) this.need(part.start, part.end);
      return remains;
    }
    const ending = this.endingAt(instruction, iteration);
    if (ending !== undefined) return this.kill(instruction, ending, []);
    if (
      iteration !== Iteration.Stale &&
      isCall(instruction.op) &&
      (instruction.op === Op.Call || !mayUnwind(instruction, this.analyses.body))
    ) {
      const left = initializedBy(instruction, this.write.location, this.analyses).reduce(
        (parts, [start, end]) => without(parts, start, end),
        remains,
      );
      if (left !== remains) remains = this.kill(instruction, left.length === 0 ? Ending.Overwritten : Ending.PartlyOverwritten, left);
    }
    for (const part of remains) if (this.reads(instruction, part, iteration)) this.keepRead(instruction, part, iteration);
    if (instruction.op === Op.Load || remains.length === 0) return remains;
    const left = this.overwrite(instruction, iteration, remains);
    return left === remains
      ? remains
      : this.kill(
          instruction,
          left.length === 0 && remains[0] === this.write.location ? Ending.Overwritten : Ending.PartlyOverwritten,
          left,
        );
  }

  private reads(instruction: Instruction, part: Location, iteration: Iteration): boolean {
    return (this.analyses.aliasing.accessTo(instruction, part, iteration) & Access.Read) !== 0;
  }

  private keepRead(instruction: Instruction, part: Location, iteration: Iteration): void {
    const read =
      instruction.op === Op.Load && instruction.detail === undefined && iteration !== Iteration.Stale
        ? this.analyses.aliasing.locationOf(instruction)
        : undefined;
    const { start, end } = read?.address.base === part.address.base ? read : part;
    this.keep({ instruction, need: Need.Read }, Math.max(start, part.start), Math.min(end, part.end));
  }

  private keep(keeper: Keeper, start: number, end: number): void {
    this.keeper ??= keeper;
    this.need(start, end);
  }

  private need(start: number, end: number): void {
    this.neededStart = Math.min(this.neededStart, start);
    this.neededEnd = Math.max(this.neededEnd, end);
  }

  private kill(instruction: Instruction, ending: Ending, left: Remains): Remains {
    if (!this.killers.some(killer => killer.instruction === instruction)) this.killers.push({ instruction, ending });
    return left;
  }

  /** Whether someone can see the bytes because control leaves the function here. */
  private needOfLeaving(instruction: Instruction): Need | undefined {
    const { op } = instruction,
      { aliasing, body } = this.analyses;
    switch (op) {
      case Op.Ret:
        return this.outlives(instruction, false) ? Need.Returned : undefined;
      case Op.Resume:
      case Op.CleanupRet:
      case Op.CatchSwitch:
        return this.outlives(instruction, true) ? Need.Unwinds : undefined;
      case Op.Br:
      case Op.Switch:
      case Op.IndirectBr:
        return aliasing.isShared(this.write.location, instruction) ? Need.EndlessLoop : undefined;
    }
    if (!isCall(op)) return undefined;
    if (this.analyses.hasHiddenEdges && intrinsicOf(instruction) === undefined) return Need.HiddenEdge;
    const unwindsOut = mayUnwind(instruction, body) && (op !== Op.Invoke || maySkipPad(instruction));
    return (unwindsOut || mayJumpOut(instruction, body)) && this.outlives(instruction, true) ? Need.Unwinds : undefined;
  }

  private outlives(exit: Instruction, byUnwinding: boolean): boolean {
    const { aliasing, body } = this.analyses;
    return (
      (this.analyses.hasHiddenEdges && this.object.op !== Op.Alloca) ||
      (aliasing.objectsOf(this.object)?.some(object => {
        if (object.op === Op.Alloca) return false;
        if (object.op === Op.Argument) {
          return (
            !(['byval', 'inalloca', 'preallocated', 'dead_on_return'] as const).some(name => argumentHas(object, name, body)) &&
            !(byUnwinding && argumentHas(object, 'dead_on_unwind', body))
          );
        }
        if (!isLocal(object) || !isCall(object.op) || !allocates(object, body)) return true;
        return (
          aliasing.captures.before(object, exit) !== undefined || (!byUnwinding && aliasing.captures.of(object).returnedBy !== undefined)
        );
      }) ??
        true)
    );
  }

  private isSameObject(iteration: Iteration): boolean {
    const { object } = this;
    return iteration !== Iteration.Stale || !isLocal(object) || object.block === undefined || !this.analyses.cycles.isInCycle(object.block);
  }

  private endingAt(instruction: Instruction, iteration: Iteration): Ending | undefined {
    const { analyses, object } = this;
    if (instruction.op === Op.Ret) return Ending.Returned;
    // Only an alloca with a chain of its own is a def, and no pointer into its last instance gets here.
    if (instruction.op === Op.Alloca) return Ending.LifetimeEnded;
    if (instruction.op !== Op.Call || !this.isSameObject(iteration)) return undefined;
    if (resetsLifetime(instruction, object, analyses))
      return intrinsicOf(instruction)!.name === 'lifetime.end' ? Ending.LifetimeEnded : undefined;
    const freed = freedBy(instruction, analyses.body),
      address = freed && analyses.aliasing.addresses.of(freed);
    return address?.object === object && address.offset === 0 && address.base.terms.length === 0 ? Ending.Freed : undefined;
  }

  private overwrite(instruction: Instruction, iteration: Iteration, remains: Remains): Remains {
    const { analyses, object, write } = this,
      written = analyses.aliasing.sureWrite(instruction);
    if (written !== undefined && written.address.object !== object) return remains;
    if (iteration !== Iteration.Stale && writesAlike(instruction, write, analyses)) return [];
    if (written === undefined) return remains;
    const isWhole =
      written.address.base.terms.length === 0 && written.start <= 0 && written.end >= (objectSize(object, analyses.body) ?? Infinity);
    if (isWhole && this.isSameObject(iteration)) return [];
    return iteration !== Iteration.Stale && written.address.base === write.location.address.base
      ? without(remains, written.start, written.end)
      : remains;
  }
}

export function fateOf(write: Write, analyses: FunctionAnalyses, wantsExtent = false): Fate {
  const { memory } = analyses,
    access = memory.accessOf(write.instruction, write.location.address.object);
  if (access?.kind !== AccessKind.Def) return { keeper: TOO_FAR, killers: [], neededStart: -Infinity, neededEnd: Infinity };
  const walk = new Walk(analyses, memory, write);
  walk.run(access, wantsExtent);
  return walk;
}
