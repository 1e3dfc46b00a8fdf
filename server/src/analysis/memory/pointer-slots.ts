/**
 * Unoptimised code keeps each pointer variable in an alloca, and loads it again for every use. Where the variable is
 * assigned only once, all of those loads are the pointer that was stored. That needs no MemorySSA, which is built on it.
 */
import { IntrinsicKind } from '../../ir/intrinsics';
import { Op } from '../../ir/opcodes';
import type { Instruction, Value } from '../../ir/values';
import type { FunctionAnalyses } from '../function-analyses';
import { intrinsicOf, isPlainAccess } from './effects';

export class PointerSlots {
  /** By alloca. Null for one that is no such slot. */
  private stores: Map<Value, Instruction | null> | undefined = undefined;

  constructor(private readonly analyses: FunctionAnalyses) {}

  /** The only store to an alloca, if it comes before every load, and nothing else uses the alloca. */
  onlyStoreTo(slot: Value): Instruction | undefined {
    if (slot.op !== Op.Alloca) return undefined;
    let store = (this.stores ??= new Map()).get(slot);
    if (store === undefined) this.stores.set(slot, (store = this.find(slot as Instruction) ?? null));
    return store?.block === undefined ? undefined : store;
  }

  private find(slot: Instruction): Instruction | undefined {
    const { analyses } = this,
      { uses, dominators } = analyses;
    let store: Instruction | undefined;
    const isOtherUse = (user: Instruction, index: number): boolean => {
      if (user.op === Op.Store) return index === 0 || store !== undefined || !isPlainAccess((store = user));
      return user.op === Op.Load ? !isPlainAccess(user) : intrinsicOf(user)?.kind !== IntrinsicKind.Lifetime;
    };
    if (slot.flags !== 0 || analyses.hasHiddenEdges || uses.some(slot, isOtherUse) || store === undefined) return undefined;
    const only = store,
      block = only.block!;
    const mayReadOther = (load: Instruction): boolean =>
      load.op === Op.Load &&
      (load.type !== only.operands[0].type ||
        !(load.block === block ? analyses.precedes(only, load) : dominators.dominates(block, load.block!)));
    return dominators.isReachable(block) && !uses.some(slot, mayReadOther) ? only : undefined;
  }
}
