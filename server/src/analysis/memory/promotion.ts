/**
 * What each load from a confined alloca would be if the alloca's fields were SSA values, as after `sroa`. The function
 * is not changed: the phis that this needs exist only here, with ids after the function's own.
 */
import { Access } from '../../ir/attributes';
import { opaque, undef } from '../../ir/constants';
import { appended } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import { type Constant, Instruction, type Value, isConstant, isLocal } from '../../ir/values';
import type { Location } from './aliasing';
import { isMemset, isMemoryCopy } from './calls';
import { constantContentsOf, readConstant, readFilled } from '../evaluate/memory';
import type { FunctionAnalyses } from '../function-analyses';
import { AccessKind, type MemoryAccess, SCAN_LIMIT, resetsLifetime } from './memory-ssa';
import { table } from '../tables';

const MOST_SET_BYTES = 64;

interface Slot {
  readonly state: MemoryAccess;
  readonly location: Location;
  readonly type: Type;
  readonly phi: Instruction;
}

export class Promotion {
  readonly phis: Instruction[] = [];
  /** By the id of a load: the value that it reads. That is never a load which has a source itself. */
  readonly sources: (Value | undefined)[];
  /** Whether no load has a source. */
  readonly isEmpty: boolean = true;
  private slots: Map<MemoryAccess, Slot[]> | undefined = undefined;
  private readonly unfilled: Slot[] = [];
  private budget: number;

  constructor(private readonly analyses: FunctionAnalyses) {
    const { body } = analyses;
    this.sources = table<Value | undefined>(body.values.length, undefined);
    this.budget = 1000 + 8 * body.values.length;
    if (!body.values.some(value => value.op === Op.Alloca && value.block !== undefined && analyses.aliasing.captures.isConfined(value)))
      return;
    const { aliasing, dominators } = analyses;
    for (const block of dominators.order) {
      for (let load = block.first; load !== undefined; load = load.next) {
        if (load.op !== Op.Load) continue;
        const { object, base } = aliasing.addresses.of(load.operands[0]);
        const access = object.op === Op.Alloca && base.terms.length === 0 ? analyses.memory.accessOf(load, object) : undefined;
        if (access?.partition.alloca === undefined) continue;
        this.sources[load.id] = this.contents(access.defining!, aliasing.locationOf(load), load.type);
        if (this.sources[load.id] !== undefined) this.isEmpty = false;
      }
    }
    // Every load that can come before the end of a block has its source by now.
    for (let next; (next = this.unfilled.pop()) !== undefined;) {
      const { incoming } = next.state,
        { location, type, phi } = next;
      phi.blocks = incoming!.map(edge => edge.from);
      phi.operands = incoming!.map(edge => this.contents(edge.state, location, type) ?? opaque(type));
    }
    this.slots = undefined;
  }

  /** A promoted load's source; any other value itself. */
  readonly resolve = (value: Value): Value => (value.op === Op.Load ? (this.sources[(value as Instruction).id] ?? value) : value);

  /** What a state holds at a location, where one value says it. */
  private contents(start: MemoryAccess, location: Location, type: Type): Value | undefined {
    const { analyses } = this,
      { aliasing, layout } = analyses;
    if (!location.isExact) return undefined;
    for (let state = start, steps = 0; steps < SCAN_LIMIT; state = state.defining!, steps++) {
      if (state.kind === AccessKind.Phi) return this.phiFor(state, location, type);
      const writer = state.instruction;
      if (writer === undefined) return undefined;
      if (writer.op === Op.Alloca || (writer.op === Op.Call && resetsLifetime(writer, location.address.object, analyses)))
        return undef(type);
      if (writer.op !== Op.Store && (aliasing.accessTo(writer, location) & Access.Write) === 0) continue;
      const isCopy = writer.op === Op.Call && isMemoryCopy(writer, analyses.body);
      if (writer.op !== Op.Store && !isCopy && !isMemset(writer, analyses.body)) return undefined;
      const written = writer.op === Op.Store ? aliasing.locationOf(writer) : aliasing.argumentLocation(writer, 0),
        offset = location.start - written.start;
      if (writer.op === Op.Store && !aliasing.mayAlias(written, location)) continue;
      if (!written.isExact || written.address.base !== location.address.base || offset < 0 || location.end > written.end) return undefined;
      const value = this.resolve(writer.operands[writer.op === Op.Store ? 0 : 1]);
      if (writer.op === Op.Store)
        return value.type === type && offset === 0 ? value : isConstant(value) ? readConstant(value, offset, type, layout) : undefined;
      if (!isCopy) return this.repeated(value, location.end - location.start, type);

      const address = aliasing.addresses.of(writer.operands[1]),
        from = address.offset + offset;
      if (address.base.terms.length > 0) return undefined;
      if (!isLocal(address.object)) {
        const contents = constantContentsOf(address.object, analyses.body.module);
        return contents && readConstant(contents, from, type, layout);
      }
      const read = analyses.memory.accessOf(writer, address.object);
      if (read?.partition.alloca === undefined) return undefined;
      location = { address, start: from, end: from + location.end - location.start, isExact: true, access: writer };
      state = read;
    }
    return undefined;
  }

  private repeated(byte: Value, size: number, type: Type): Constant | undefined {
    return byte.op === Op.Integer && size <= MOST_SET_BYTES ? readFilled(byte as Constant, size, type, this.analyses.layout) : undefined;
  }

  private phiFor(state: MemoryAccess, location: Location, type: Type): Instruction | undefined {
    const slots = (this.slots ??= new Map<MemoryAccess, Slot[]>()).get(state) ?? [];
    let slot = slots.find(known => known.location.start === location.start && known.type === type);
    if (slot === undefined) {
      if ((this.budget -= state.incoming!.length + slots.length) < 0) return undefined;
      const phi = new Instruction(Op.Phi, type, []);
      phi.id = this.sources.length + this.phis.push(phi) - 1;
      phi.block = state.block;
      phi.name = state.partition.alloca!.name;
      // Other loads share the phi, so it must not rely on the metadata of this one.
      slot = { state, location: { ...location, access: phi }, type, phi };
      this.slots.set(state, appended(slots, slot));
      this.unfilled.push(slot);
    }
    return slot.phi;
  }
}
