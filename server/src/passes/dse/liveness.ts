/** Whether a write is live: follows it forwards along every path, until each of its bytes has been read or killed. */
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { Iteration } from '../../analysis/memory/aliasing';
import type { Location } from '../../analysis/memory/location';
import { freedBy, mayUnwind } from '../../analysis/memory/calls';
import { AccessKind, type MemoryAccess, type MemoryEdge, resetsLifetime } from '../../analysis/memory/chains';
import { intrinsicOf } from '../../analysis/memory/effects';
import { SCAN_LIMIT } from '../../analysis/memory/memory-ssa';
import type { Base } from '../../analysis/memory/pointers';
import { Access } from '../../ir/attributes';
import { Op } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Block, type Instruction, type Value, isLocal } from '../../ir/values';
import { UseKind, useByLeaving } from './exits';
import { type Write, initializedBy, writesAlike } from './writes';

export const enum KillKind {
  Overwritten,
  PartlyOverwritten,
  Freed,
  LifetimeEnded,
  Returned,
}

/** An instruction after which some of the write's bytes can no longer be read. */
export interface Kill {
  readonly instruction: Instruction;
  readonly kind: KillKind;
}

export const isOverwrite = ({ kind }: Kill): boolean => kind === KillKind.Overwritten || kind === KillKind.PartlyOverwritten;

/** An instruction at which the write's bytes may be seen. */
export interface Use {
  /** Undefined where the walk gave up. */
  readonly instruction: Instruction | undefined;
  readonly kind: UseKind;
}

export interface Liveness {
  /** The first use that was found. Without one, the write is dead. */
  readonly use: Use | undefined;
  readonly kills: readonly Kill[];
  /** All the bytes that may be live lie between these. */
  readonly liveStart: number;
  readonly liveEnd: number;
}

/** The parts of a write that still hold its bytes on some path. */
type Parts = readonly Location[];

const NO_PARTS: Parts = [];

function without(parts: Parts, start: number, end: number): Parts {
  let first = 0;
  while (first < parts.length && (parts[first].end <= start || end <= parts[first].start)) first++;
  if (start >= end || first === parts.length) return parts;
  const left: Location[] = [];
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    if (part.start < Math.min(part.end, start)) left.push(part.withBounds(part.start, Math.min(part.end, start)));
    if (Math.max(part.start, end) < part.end) left.push(part.withBounds(Math.max(part.start, end), part.end));
  }
  return left;
}

const includes = (outer: Parts, inner: Parts): boolean =>
  outer === inner || inner.every(part => outer.some(({ start, end }) => start <= part.start && part.end <= end));

/** On this path, a pointer phi with this base is `offset` bytes from the write's own base. */
interface Translation {
  readonly base: Base;
  readonly offset: number;
}

/** How far the walk has come along one path. */
interface Path {
  readonly state: MemoryAccess;
  readonly iteration: Iteration;
  readonly parts: Parts;
  readonly translation: Translation | undefined;
}

/** Whether following `earlier` has found all that following `path` would. */
const subsumes = (earlier: Path, path: Path): boolean =>
  earlier.iteration >= path.iteration &&
  (earlier.translation === undefined || earlier.translation === path.translation) &&
  includes(earlier.parts, path.parts);

/** The scan limit keeps the list short. */
function isSubsumed(path: Path, paths: readonly Path[]): boolean {
  for (let i = 0; i < paths.length; i++) if (paths[i].state === path.state && subsumes(paths[i], path)) return true;
  return false;
}

type BlockTest = (block: Block) => boolean;

const GAVE_UP: Use = { instruction: undefined, kind: UseKind.Unknown };
const MOST_PHIS = 8;

class LivenessWalk implements Liveness {
  use: Use | undefined = undefined;
  readonly kills: Kill[] = [];
  liveStart = Infinity;
  liveEnd = -Infinity;
  private readonly object: Value;

  constructor(
    private readonly analyses: FunctionAnalyses,
    private readonly write: Write,
    private readonly mayRun: BlockTest | undefined,
  ) {
    this.object = write.location.address.object;
  }

  /** With `wantsExtent` it goes on past the first use, to learn which bytes are live. */
  run(start: MemoryAccess, wantsExtent: boolean): void {
    const { memory } = this.analyses,
      { location, extent } = this.write,
      pending: Path[] = [{ state: start, iteration: Iteration.Same, parts: [location], translation: undefined }];
    let rank: number | undefined,
      budget = SCAN_LIMIT;
    for (let next = 0; next < pending.length; next++) {
      const path = pending[next],
        { state, iteration, translation } = path;
      for (let user = state.firstUser; user !== undefined; user = user.nextUser) {
        if (--budget < 0) return this.giveUp(start);
        if (this.mayRun?.(user.block) === false) continue;
        const parts = user.instruction!.block === undefined ? path.parts : this.visit(user.instruction!, path);
        if (this.use !== undefined && (!wantsExtent || (this.liveStart <= location.start && this.liveEnd >= location.end))) return;
        if (user.kind === AccessKind.Def && parts.length > 0) pending.push({ state: user, iteration, parts, translation });
      }
      for (let edge = state.firstEdge; edge !== undefined; edge = edge.next) {
        if (--budget < 0) return this.giveUp(start);
        const across = memory.iterationAcross(edge, iteration, (rank ??= memory.rankOf(location, extent)));
        const entered: Path = {
          state: edge.phi,
          iteration: across,
          parts: path.parts,
          translation: across === Iteration.Same ? (this.translationAcross(edge, translation) ?? translation) : undefined,
        };
        if (!isSubsumed(entered, pending)) pending.push(entered);
      }
    }
  }

  /** Phi translation: after the edge, a pointer phi may be another name for the write's address. */
  private translationAcross({ from, phi: { block } }: MemoryEdge, known: Translation | undefined): Translation | undefined {
    const { addresses } = this.analyses.aliasing;
    for (let phi = block.first!, left = MOST_PHIS; phi.op === Op.Phi && left > 0; phi = phi.next!, left--) {
      const index = phi.type.kind === TypeKind.Pointer && phi.blocks.length <= MOST_PHIS ? phi.blocks.indexOf(from) : -1;
      if (index < 0 || phi.blocks.length === 1) continue;
      const { base, offset } = addresses.of(phi.operands[index]),
        distance = this.distanceTo(base, known);
      if (distance !== undefined) return { base: addresses.of(phi).base, offset: offset + distance };
    }
    return undefined;
  }

  /** How far a base is from the write's own, where that is known. */
  private distanceTo(base: Base, translation: Translation | undefined): number | undefined {
    return base === this.write.location.address.base ? 0 : base === translation?.base ? translation.offset : undefined;
  }

  private giveUp({ partition }: MemoryAccess): void {
    if (partition.alloca === undefined || partition.hasReads) this.addUse(GAVE_UP, -Infinity, Infinity);
  }

  /** What is left of the write after `instruction`. */
  private visit(instruction: Instruction, path: Path): Parts {
    const { analyses, write } = this;
    const { op } = instruction;
    const { iteration } = path;
    let { parts } = path;
    const isAccess = op === Op.Load || op === Op.Store;
    const exit = isAccess ? undefined : useByLeaving(instruction, write.location, analyses);
    if (exit !== undefined) {
      this.addUse({ instruction, kind: exit }, parts[0].start, parts[parts.length - 1].end);
      return NO_PARTS;
    }
    if (instruction === write.instruction) {
      // It is the same write again. Removing it removes its reads too, but shortening it does not.
      for (const part of parts) if (this.reads(instruction, part, iteration)) this.markLive(part.start, part.end);
      return parts;
    }
    const end = isAccess ? undefined : this.endOfObjectAt(instruction, iteration);
    if (end !== undefined) return this.addKill(instruction, end, NO_PARTS);
    if (instruction.call !== undefined && iteration !== Iteration.Stale) parts = this.notInitializedBy(instruction, parts);
    for (let i = 0; i < parts.length; i++) if (this.reads(instruction, parts[i], iteration)) this.addRead(instruction, parts[i], iteration);
    if (op === Op.Load || parts.length === 0) return parts;
    return this.overwritten(instruction, parts, this.notWrittenBy(instruction, parts, path));
  }

  private notInitializedBy(call: Instruction, parts: Parts): Parts {
    const { analyses } = this;
    if (!analyses.aliasing.effectsOf(call).initializes || (call.op !== Op.Call && mayUnwind(call, analyses.body))) return parts;
    const initialized = initializedBy(call, this.write.location, analyses);
    return this.overwritten(
      call,
      parts,
      initialized.reduce((left, [start, end]) => without(left, start, end), parts),
    );
  }

  private reads(instruction: Instruction, part: Location, iteration: Iteration): boolean {
    // A store that is not atomic reads nothing, wherever it points.
    if (instruction.op === Op.Store && instruction.detail === undefined) return false;
    return (this.analyses.aliasing.accessTo(instruction, part, iteration) & Access.Read) !== 0;
  }

  private addRead(instruction: Instruction, part: Location, iteration: Iteration): void {
    const isPlainLoad = instruction.op === Op.Load && instruction.detail === undefined,
      read = isPlainLoad && iteration !== Iteration.Stale ? this.analyses.aliasing.locationOf(instruction) : undefined;
    const { start, end } = read?.address.base === part.address.base ? read : part;
    this.addUse({ instruction, kind: UseKind.Read }, Math.max(start, part.start), Math.min(end, part.end));
  }

  private addUse(use: Use, start: number, end: number): void {
    this.use ??= use;
    this.markLive(start, end);
  }

  private markLive(start: number, end: number): void {
    this.liveStart = Math.min(this.liveStart, start);
    this.liveEnd = Math.max(this.liveEnd, end);
  }

  private addKill(instruction: Instruction, kind: KillKind, left: Parts): Parts {
    if (!this.kills.some(kill => kill.instruction === instruction)) this.kills.push({ instruction, kind });
    return left;
  }

  /** Notes the instruction as a kill if it has left less than there was. */
  private overwritten(instruction: Instruction, before: Parts, left: Parts): Parts {
    if (left === before) return left;
    const isWhole = left.length === 0 && before[0] === this.write.location;
    return this.addKill(instruction, isWhole ? KillKind.Overwritten : KillKind.PartlyOverwritten, left);
  }

  private isSameObject(iteration: Iteration): boolean {
    const { object } = this;
    return iteration !== Iteration.Stale || !isLocal(object) || object.block === undefined || !this.analyses.cycles.isInCycle(object.block);
  }

  private endOfObjectAt(instruction: Instruction, iteration: Iteration): KillKind | undefined {
    const { analyses, object } = this;
    if (instruction.op === Op.Ret) return KillKind.Returned;
    // Only an alloca with a chain of its own is a def, and no pointer into its last instance gets here.
    if (instruction.op === Op.Alloca) return KillKind.LifetimeEnded;
    if (instruction.op !== Op.Call || !this.isSameObject(iteration)) return undefined;
    if (resetsLifetime(instruction, object, analyses))
      return intrinsicOf(instruction)!.name === 'lifetime.end' ? KillKind.LifetimeEnded : undefined;
    const freed = freedBy(instruction, analyses.body),
      address = freed && analyses.aliasing.addresses.of(freed);
    return address?.object === object && address.offset === 0 && address.base.terms.length === 0 ? KillKind.Freed : undefined;
  }

  private notWrittenBy(instruction: Instruction, parts: Parts, { iteration, translation }: Path): Parts {
    const { analyses, object, write } = this,
      written = analyses.aliasing.sureWrite(instruction);
    if (written === undefined || written.address.object === object) {
      if (iteration !== Iteration.Stale && writesAlike(instruction, write, analyses)) return NO_PARTS;
      if (written === undefined) return parts;
      const isWhole =
        written.address.base.terms.length === 0 &&
        written.start <= 0 &&
        written.end >= (analyses.aliasing.identityOf(written.address).size ?? Infinity);
      if (isWhole && this.isSameObject(iteration)) return NO_PARTS;
    }
    const distance = iteration === Iteration.Stale ? undefined : this.distanceTo(written.address.base, translation);
    return distance === undefined ? parts : without(parts, written.start + distance, written.end + distance);
  }
}

/** With `mayRun`, the accesses in other blocks are left out. */
export function livenessOf(write: Write, analyses: FunctionAnalyses, wantsExtent = false, mayRun?: BlockTest): Liveness {
  const { memory } = analyses,
    access = memory.accessOf(write.instruction, write.location.address.object);
  if (access?.kind !== AccessKind.Def) return { use: GAVE_UP, kills: [], liveStart: -Infinity, liveEnd: Infinity };
  const walk = new LivenessWalk(analyses, write, mayRun);
  walk.run(memory.storeRuns.lastAround(access, write.location), wantsExtent);
  return walk;
}
