/**
 * What each load from a confined alloca would be if the alloca's fields were SSA values, as after `sroa`. The function
 * is not changed: the phis that this needs exist only here, with ids after the function's own.
 */
import { opaque } from '../../ir/constants';
import { appended } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import { Instruction, type Value } from '../../ir/values';
import type { FunctionAnalyses } from '../function-analyses';
import { table } from '../tables';
import { Iteration, type Location } from './aliasing';
import { contentsAt } from './contents';
import { AccessKind, type MemoryAccess } from './memory-ssa';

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
    if (!body.values.some(value => value.op === Op.Alloca && value.block !== undefined && analyses.aliasing.captures.isTracked(value)))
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
  private contents(start: MemoryAccess, wanted: Location, type: Type): Value | undefined {
    const { state, location, value } = contentsAt(start, wanted, type, this.analyses, Iteration.Same, this.resolve);
    if (state.kind !== AccessKind.Phi) return value?.type === type ? value : undefined;
    const isPromotable = state.partition.alloca !== undefined && location.isExact && location.address.base.terms.length === 0;
    return isPromotable ? this.phiFor(state, location, type) : undefined;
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
      slot = { state, location: { ...location, access: undefined }, type, phi };
      this.slots.set(state, appended(slots, slot));
      this.unfilled.push(slot);
    }
    return slot.phi;
  }
}
