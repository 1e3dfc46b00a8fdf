/**
 * Unoptimised code keeps each variable in an alloca, and loads it again for every use, so `p[i]` is made of new values
 * each time. This finds the simple cases in which a load repeats another value. MemorySSA is built on it, and cannot help.
 */
import { IntrinsicKind } from '../../ir/intrinsics';
import { Op } from '../../ir/opcodes';
import type { Instruction, Value } from '../../ir/values';
import type { FunctionAnalyses } from '../function-analyses';
import { intrinsicOf, isPlainAccess } from './effects';

/** An alloca that is only loaded and stored, and only directly. */
interface Variable {
  /** Its one store, if it has no other and that comes before every load. */
  readonly onlyStore: Instruction | undefined;
}

/** How far back in its block a load looks. */
const MOST_SCANNED = 24;

export class StackVariables {
  /** By alloca. Null for one that is used in other ways. */
  private variables: Map<Value, Variable | null> | undefined = undefined;

  constructor(private readonly analyses: FunctionAnalyses) {}

  /** The store to a variable that is assigned just once. Every load of the variable gives its value. */
  onlyStoreTo(pointer: Value): Instruction | undefined {
    const store = this.variableAt(pointer)?.onlyStore;
    return store?.block === undefined ? undefined : store;
  }

  /** An earlier value that is the same as this one, if it is a load of a variable. */
  repeatedBy(load: Value): Value | undefined {
    const pointer = load.op === Op.Load ? load.operands[0] : undefined;
    if (pointer === undefined || this.variableAt(pointer) === undefined) return undefined;
    const store = this.onlyStoreTo(pointer);
    if (store !== undefined) return store.operands[0];
    let earlier = (load as Instruction).previous;
    for (let left = MOST_SCANNED; earlier !== undefined && left > 0; earlier = earlier.previous, left--) {
      if (!earlier.operands.includes(pointer)) continue;
      const value = earlier.op === Op.Store ? earlier.operands[0] : earlier;
      return value.type === load.type ? value : undefined;
    }
    return undefined;
  }

  private variableAt(pointer: Value): Variable | undefined {
    if (pointer.op !== Op.Alloca) return undefined;
    let variable = (this.variables ??= new Map()).get(pointer);
    if (variable === undefined) this.variables.set(pointer, (variable = this.examine(pointer as Instruction) ?? null));
    return variable ?? undefined;
  }

  private examine(alloca: Instruction): Variable | undefined {
    const { analyses } = this,
      { uses, dominators } = analyses,
      stores: Instruction[] = [];
    const isOtherUse = (user: Instruction, index: number): boolean => {
      if (user.op === Op.Store) stores.push(user);
      if (user.op === Op.Load || (user.op === Op.Store && index === 1)) return !isPlainAccess(user);
      return intrinsicOf(user)?.kind !== IntrinsicKind.Lifetime;
    };
    if (alloca.flags !== 0 || analyses.hasHiddenEdges || uses.some(alloca, isOtherUse)) return undefined;
    const store = stores[0];
    if (stores.length !== 1 || !dominators.isReachable(store.block!)) return { onlyStore: undefined };
    const follows = (load: Instruction): boolean =>
      load.block === store.block ? analyses.precedes(store, load) : dominators.dominates(store.block!, load.block!);
    const mayReadOther = (user: Instruction): boolean => user.op === Op.Load && (user.type !== store.operands[0].type || !follows(user));
    return { onlyStore: uses.some(alloca, mayReadOther) ? undefined : store };
  }
}
