/**
 * What each load from a confined alloca would be if the alloca's fields were SSA values, as after `sroa`. The function
 * is not changed: the phis that this needs exist only here, with ids after the function's own.
 */
import { opaque } from '../../ir/constants';
import { emptyList } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import { type Block, Instruction, NO_VALUES, type Value } from '../../ir/values';
import type { FunctionAnalyses } from '../function-analyses';
import { table } from '../tables';
import { Iteration } from './aliasing';
import type { Location } from './location';
import { AccessKind, Group, type MemoryAccess, type MemoryEdge, groupOf } from './chains';
import type { StackVariables } from './stack-variables';
import { contentsAt } from './contents';

interface Slot {
  readonly state: MemoryAccess;
  readonly location: Location;
  readonly type: Type;
  readonly phi: Instruction;
  /** Another slot of the same state. */
  readonly next: Slot | undefined;
}

export class Promotion {
  readonly phis = emptyList<Instruction>();
  /** By the id of a load: the value that it reads. That is never a load which has a source itself. */
  readonly sources: (Value | undefined)[];
  /** Whether no load has a source. */
  isEmpty = true;
  private slots: Map<MemoryAccess, Slot> | undefined = undefined;
  private readonly unfilled = emptyList<Slot>();
  private budget: number;

  constructor(private readonly analyses: FunctionAnalyses) {
    const { body } = analyses;
    this.sources = table<Value | undefined>(body.values.length, undefined);
    this.budget = 1000 + 8 * body.values.length;
    const { variables } = analyses.aliasing.addresses;
    const { allocas } = variables;
    let hasChains = false;
    let hasOffsets = false;
    for (let i = 0; i < allocas.length && !hasOffsets; i++) {
      if (groupOf(allocas[i], analyses) === Group.Shared) continue;
      hasChains = true;
      hasOffsets = variables.at(allocas[i]) === undefined;
    }
    if (!hasChains) return;
    const { order } = analyses.dominators;
    for (let i = 0; i < order.length; i++) this.readBlock(order[i], variables, hasOffsets);
    // Every load that can come before the end of a block has its source by now.
    while (this.unfilled.length > 0) this.fill(this.unfilled.pop()!);
    this.slots = undefined;
  }

  /** A promoted load's source; any other value itself. */
  readonly resolve = (value: Value): Value => (value.op === Op.Load ? (this.sources[(value as Instruction).id] ?? value) : value);

  /** Without `hasOffsets`, only variables have chains. */
  private readBlock(block: Block, variables: StackVariables, hasOffsets: boolean): void {
    for (let load = block.first; load !== undefined; load = load.next) {
      if (load.op !== Op.Load || (!hasOffsets && load.operands[0].op !== Op.Alloca)) continue;
      const store = variables.storeReadBy(load);
      const source = store === undefined ? this.sourceInChain(load) : this.resolve(store.operands[0]);
      if (source === undefined) continue;
      this.sources[load.id] = source;
      this.isEmpty = false;
    }
  }

  private sourceInChain(load: Instruction): Value | undefined {
    const { analyses } = this;
    const { aliasing } = analyses;
    const alloca = aliasing.addresses.allocaOf(load.operands[0]);
    if (alloca === undefined || groupOf(alloca, analyses) === Group.Shared) return undefined;
    const location = aliasing.locationOf(load);
    const access = location.address.base.terms.length === 0 ? analyses.memory.accessOf(load, alloca) : undefined;
    return access && this.contents(access.defining!, location, load.type);
  }

  /** What a state holds at a location, where one value says it. */
  private contents(start: MemoryAccess, wanted: Location, type: Type): Value | undefined {
    if (start.kind === AccessKind.Phi) return this.phiFor(start, wanted, type);
    const { state, location, value } = contentsAt(start, wanted, type, this.analyses, Iteration.Same, this.resolve);
    if (state.kind === AccessKind.Phi) return this.phiFor(state, location, type);
    return value?.type === type ? value : undefined;
  }

  private phiFor(state: MemoryAccess, location: Location, type: Type): Instruction | undefined {
    const { alloca } = state.partition;
    if (alloca === undefined || !location.isExact || location.address.base.terms.length > 0) return undefined;
    const next = (this.slots ??= new Map<MemoryAccess, Slot>()).get(state);
    let count = 0;
    for (let slot = next; slot !== undefined; slot = slot.next, count++)
      if (slot.location.start === location.start && slot.type === type) return slot.phi;
    if ((this.budget -= state.incoming!.length + count) < 0) return undefined;
    const phi = new Instruction(Op.Phi, type, NO_VALUES);
    phi.id = this.sources.length + this.phis.push(phi) - 1;
    phi.block = state.block;
    phi.name = alloca.name;
    // Other loads share the phi, so it must not rely on the metadata of this one.
    const slot = { state, location: location.withoutMetadata(), type, phi, next };
    this.slots.set(state, slot);
    this.unfilled.push(slot);
    return phi;
  }

  private fill({ state, location, type, phi }: Slot): void {
    const edges = state.incoming!;
    phi.blocks = edges.map(sourceOfEdge);
    phi.operands = edges.map(edge => this.contents(edge.state, location, type) ?? opaque(type));
  }
}

const sourceOfEdge = ({ from }: MemoryEdge): Block => from;
