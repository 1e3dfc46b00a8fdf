/**
 * Which stores share bytes with another write to the same base. Only such a write can be known to overwrite a store, or
 * to have left its value there already. Most stores have none, and need no walk through MemorySSA to show it.
 */
import { appended } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import { type Instruction, argumentCountOf } from '../../ir/values';
import type { FunctionAnalyses } from '../function-analyses';
import { table } from '../tables';
import type { Location } from './location';
import { initializesArgument } from './call-effects';
import { freedBy } from './calls';
import type { Base } from './pointers';

const enum Overlap {
  None = 0,
  /** Such a write may run before the store. */
  Earlier = 1,
  /** Such a write may run after the store, or its object may be freed. */
  Later = 2,
  Both = 3,
}

/** With more writes than this to compare, every store to the base is taken to overlap another. */
const MOST_COMPARED = 48;

class WritesToBase {
  locations: Location[] | undefined = undefined;
  /** All of them lie between these. */
  start = Infinity;
  end = -Infinity;
  /** What holds for all of them. */
  overlap = Overlap.None;
  /** Of a base without terms: whether its whole object may be overwritten at once, or freed. */
  mayBeReset = false;
  /** Of a phi's base: whether the bases that it may be another name for have been marked. */
  isTranslated = false;
}

/** A write of no bytes still overwrites another of the same shape. */
const endOf = ({ start, end }: Location): number => (end > start ? end : start + 1);

const overlap = (a: Location, b: Location): boolean => a.start < endOf(b) && b.start < endOf(a);

/** Rewrites that remove or shorten writes leave it true. It does not follow the stores to variables. */
export class Overlaps {
  /** By the id of a store. */
  private readonly overlaps: Overlap[];
  private readonly bases = new Map<Base, WritesToBase>();

  constructor(private readonly analyses: FunctionAnalyses) {
    this.overlaps = table(analyses.body.values.length, Overlap.Both);
    this.addAll();
    this.bases.forEach(this.markAll, this);
  }

  mayFollowOverlap({ id }: Instruction): boolean {
    return id >= this.overlaps.length || (this.overlaps[id] & Overlap.Earlier) !== 0;
  }

  mayBeOverwrittenOrFreed({ id }: Instruction): boolean {
    return id >= this.overlaps.length || (this.overlaps[id] & Overlap.Later) !== 0;
  }

  /** False only where some path comes to the reader with no such write to the bytes. The ranks rise along one of its paths. */
  mayBeWrittenBefore(reader: Instruction, location: Location): boolean {
    const writes = this.bases.get(location.address.base)?.locations;
    if (writes === undefined) return false;
    const { rank } = this.analyses.dominators;
    const last = rank[reader.block!.id];
    for (let i = 0; i < writes.length; i++) {
      if (i === MOST_COMPARED) return true;
      const { block } = writes[i].access!;
      if (block !== undefined && rank[block.id] > last) return false;
      if (overlap(writes[i], location)) return true;
    }
    return false;
  }

  private addAll(): void {
    const { dominators, aliasing } = this.analyses;
    const { order } = dominators;
    const { variables } = aliasing.addresses;
    for (let i = 0; i < order.length; i++) {
      for (let instruction = order[i].first; instruction !== undefined; instruction = instruction.next) {
        if (instruction.call !== undefined) this.addCall(instruction);
        else if (instruction.op === Op.Store && variables.at(instruction.operands[1]) === undefined)
          this.add(aliasing.locationOf(instruction));
      }
    }
  }

  private writesTo(base: Base): WritesToBase {
    let writes = this.bases.get(base);
    if (writes === undefined) this.bases.set(base, (writes = new WritesToBase()));
    return writes;
  }

  private addCall(call: Instruction): void {
    const { aliasing, body } = this.analyses;
    const written = aliasing.sureWrite(call);
    if (written !== undefined) this.add(written);
    const freed = freedBy(call, body);
    if (freed !== undefined) this.writesTo(aliasing.addresses.of(freed).base).mayBeReset = true;
    for (let i = argumentCountOf(call) - 1; i >= 0; i--)
      if (initializesArgument(call, i)) this.writesTo(aliasing.addresses.of(call.operands[i]).base).overlap |= Overlap.Later;
  }

  /** The writes come in reverse postorder. */
  private add(location: Location): void {
    const { address, start, access } = location;
    const end = endOf(location);
    const writes = this.writesTo(address.base);
    this.overlaps[access!.id] = Overlap.None;
    if (start < writes.end && writes.start < end) this.compare(location, writes);
    writes.locations = appended(writes.locations, location);
    writes.start = Math.min(writes.start, start);
    writes.end = Math.max(writes.end, end);
    if (address.base.terms.length > 0) return;
    if (start <= 0 && end >= (this.analyses.aliasing.identityOf(address).size ?? Infinity)) writes.mayBeReset = true;
    if (address.object.op === Op.Phi && !writes.isTranslated) this.translate(address.object as Instruction);
  }

  private compare(location: Location, writes: WritesToBase): void {
    const others = writes.locations!;
    if (others.length > MOST_COMPARED) {
      writes.overlap = Overlap.Both;
      return;
    }
    const { overlaps } = this;
    const { id, block } = location.access!;
    for (let i = 0; i < others.length; i++) {
      const other = others[i];
      if (!overlap(other, location)) continue;
      // Only from within a cycle does a path lead back to what comes earlier in that order.
      const mayGoBack = this.analyses.cycles.isInCycle(block!);
      overlaps[id] |= mayGoBack ? Overlap.Both : Overlap.Earlier;
      overlaps[other.access!.id] |= mayGoBack ? Overlap.Both : Overlap.Later;
    }
  }

  /** A write through a pointer phi may overwrite what was written through any pointer that flows into it. */
  private translate(written: Instruction): void {
    const { aliasing, dominators } = this.analyses;
    this.writesTo(aliasing.addresses.of(written).base).isTranslated = true;
    for (let pending = [written], phi; (phi = pending.pop()) !== undefined;) {
      for (let i = 0; i < phi.operands.length; i++) {
        if (!dominators.isReachable(phi.blocks[i])) continue;
        const { base } = aliasing.addresses.of(phi.operands[i]);
        const writes = this.writesTo(base);
        writes.overlap |= Overlap.Later;
        if (base.object.op !== Op.Phi || base.terms.length > 0 || writes.isTranslated) continue;
        writes.isTranslated = true;
        pending.push(base.object as Instruction);
      }
    }
  }

  /** Gives each write what holds for all writes to its base or object. */
  private markAll(writes: WritesToBase, base: Base): void {
    const { locations } = writes;
    if (locations === undefined) return;
    const ofObject = base.terms.length === 0 ? writes : this.bases.get(this.analyses.aliasing.addresses.of(base.object).base);
    const shared = writes.overlap | (ofObject?.mayBeReset ? Overlap.Later : Overlap.None);
    if (shared !== Overlap.None) for (let i = 0; i < locations.length; i++) this.overlaps[locations[i].access!.id] |= shared;
  }
}
