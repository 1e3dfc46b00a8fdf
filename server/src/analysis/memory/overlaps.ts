/**
 * The writes of a function by their base. Only a write to the same base can be known to overwrite a store, or to have
 * left a value for a load. Most accesses overlap no such write, and need no walk through MemorySSA.
 */
import { sameValue } from '../../ir/constants';
import { appended } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import type { Block, Instruction } from '../../ir/values';
import type { FunctionAnalyses } from '../function-analyses';
import { initializesArgument } from './call-effects';
import { freedBy } from './calls';
import type { Location } from './location';
import type { Base } from './pointers';

/** A base with more writes than this is taken to have one that overlaps. */
const MOST_COMPARED = 200;

class WritesToBase {
  /** Where each lies outside the bounds of those before it, no two overlap. */
  areDisjoint = true;
  /** Whether other means may end the life of its bytes: `free`, an `initializes` parameter, or a write through a phi. */
  hasOtherKills = false;
  /** Where the base is a phi: whether `translate` has marked the bases of its operands. */
  isTranslated = false;
  /** In reverse postorder. */
  locations: Location[] | undefined = undefined;
  /** Those with the lowest start and the highest end. */
  lowest: Location | undefined = undefined;
  highest: Location | undefined = undefined;
}

/** A write of no bytes still overwrites another of the same shape, so it counts as one byte. */
const endsBefore = (a: Location, b: Location): boolean => a.end <= b.start && a.start < b.start;

/** Whether two stores put different scalars of one type. Neither is then wider than the other, nor repeats its bytes. */
function storeOtherValues(a: Instruction, b: Instruction): boolean {
  if (a.op !== Op.Store || b.op !== Op.Store) return false;
  const { type } = a.operands[0];
  return type === b.operands[0].type && type.kind !== TypeKind.Vector && !sameValue(a.operands[0], b.operands[0]);
}

/** Rewrites that remove or shorten writes leave it true. It does not follow the stores to variables. */
export class Overlaps {
  private readonly bases = new Map<Base, WritesToBase>();

  constructor(private readonly analyses: FunctionAnalyses) {
    const { order } = analyses.dominators;
    for (let i = 0; i < order.length; i++) this.addBlock(order[i]);
  }

  /**
   * False only where some path comes to the reader without a write to the bytes through the same base. Where the reader is
   * a store, only a write of the same value or of another type counts.
   */
  mayBeWrittenBefore(reader: Instruction, location: Location): boolean {
    const writes = this.bases.get(location.address.base);
    if (writes?.locations === undefined || (writes.areDisjoint && reader.op === Op.Store)) return false;
    const { locations } = writes;
    if (locations.length > MOST_COMPARED) return true;
    for (let i = 0; i < locations.length; i++) {
      const other = locations[i];
      const write = other.access!;
      if (write.block === undefined || endsBefore(other, location) || endsBefore(location, other)) continue;
      // Some path to the reader takes no back edge.
      if (!storeOtherValues(write, reader) && this.isEarlier(write, reader)) return true;
    }
    return false;
  }

  /** False only where nothing that can run after the store overwrites or frees its bytes. */
  mayBeKilled(store: Instruction, location: Location): boolean {
    const { analyses } = this;
    const { address, start, end } = location;
    const writes = this.bases.get(address.base);
    if (writes?.locations === undefined || writes.hasOtherKills) return true;
    // A write to the whole object also kills a store at a variable offset, out of bounds, or of no bytes.
    const { size } = analyses.aliasing.identityOf(address);
    if (size !== undefined && (address.base.terms.length > 0 || start < 0 || end > size || start === end)) return true;
    if (address.base.terms.length > 0 && this.bases.get(analyses.aliasing.addresses.of(address.object).base)?.hasOtherKills) return true;
    if (writes.areDisjoint) return false;
    const { locations } = writes;
    if (locations.length > MOST_COMPARED) return true;
    for (let i = 0; i < locations.length; i++) {
      const other = locations[i];
      const write = other.access!;
      if (write === store || write.block === undefined || endsBefore(other, location) || endsBefore(location, other)) continue;
      if (this.isEarlier(store, write) || analyses.cycles.isInCycle(store.block!)) return true;
    }
    return false;
  }

  /** In reverse postorder. */
  private isEarlier(a: Instruction, b: Instruction): boolean {
    const { analyses } = this;
    const { rank } = analyses.dominators;
    return a.block === b.block ? analyses.precedes(a, b) : rank[a.block!.id] < rank[b.block!.id];
  }

  private addBlock(block: Block): void {
    const { aliasing } = this.analyses;
    const { variables } = aliasing.addresses;
    for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
      if (instruction.call !== undefined) this.addCall(instruction);
      else if (instruction.op === Op.Store && variables.at(instruction.operands[1]) === undefined)
        this.add(aliasing.locationOf(instruction));
    }
  }

  private writesTo(base: Base): WritesToBase {
    let writes = this.bases.get(base);
    if (writes === undefined) this.bases.set(base, (writes = new WritesToBase()));
    return writes;
  }

  private addCall(call: Instruction): void {
    const { aliasing, body } = this.analyses;
    const { operands } = call;
    let hasPointers = false;
    for (let i = call.call!.argumentAttributes.length - 1; i >= 0; i--) {
      if (operands[i].type.kind !== TypeKind.Pointer) continue;
      hasPointers = true;
      if (initializesArgument(call, i)) this.writesTo(aliasing.addresses.of(operands[i]).base).hasOtherKills = true;
    }
    if (!hasPointers) return;
    const written = aliasing.sureWrite(call);
    if (written !== undefined) this.add(written);
    const freed = freedBy(call, body);
    if (freed !== undefined) this.writesTo(aliasing.addresses.of(freed).base).hasOtherKills = true;
  }

  private add(location: Location): void {
    const { base, object } = location.address;
    const writes = this.writesTo(base);
    if (writes.locations === undefined) writes.lowest = writes.highest = location;
    else if (endsBefore(writes.highest!, location)) writes.highest = location;
    else if (endsBefore(location, writes.lowest!)) writes.lowest = location;
    else writes.areDisjoint = false;
    writes.locations = appended(writes.locations, location);
    if (object.op === Op.Phi && base.terms.length === 0 && !writes.isTranslated) this.translate(object as Instruction);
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
        writes.hasOtherKills = true;
        if (base.object.op !== Op.Phi || base.terms.length > 0 || writes.isTranslated) continue;
        writes.isTranslated = true;
        pending.push(base.object as Instruction);
      }
    }
  }
}
