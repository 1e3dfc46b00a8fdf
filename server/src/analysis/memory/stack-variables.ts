/**
 * Unoptimised code keeps each variable in an alloca, and loads it again for every use, so `p[i]` is made of new values
 * each time. This finds the simple cases in which a load repeats another value. MemorySSA is built on it, and cannot help.
 */
import { IntrinsicKind } from '../../ir/intrinsics';
import { NO_ITEMS, appended } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import { isAggregate } from '../../ir/types';
import type { Block, Instruction, Value } from '../../ir/values';
import type { FunctionAnalyses } from '../function-analyses';
import { table } from '../tables';
import { intrinsicOf, isPlainAccess } from './effects';

/** An alloca that is only loaded and stored, and only directly. */
export class Variable {
  /** Its one store, if it has no other and that comes before every load. During `findVariables`, the latest one. */
  onlyStore: Instruction | undefined = undefined;
  /** Whether that store's value is a scalar or vector, and the alloca's other uses are all loads that can be reached. */
  isAssignedOnce = true;
  /** Whether all its stores are of one type. */
  hasOneType = true;
  /** How many of its uses `findVariables` has met. */
  usesSeen = 0;
  /** Whether one of those rules out `onlyStore`. */
  mayVary = false;

  constructor(readonly alloca: Instruction) {}
}

/** How far back in its block a load looks. */
const MOST_SCANNED = 24;

function allocasIn(values: readonly Instruction[]): readonly Instruction[] {
  let allocas: readonly Instruction[] = NO_ITEMS;
  for (let id = 0; id < values.length; id++)
    if (values[id].op === Op.Alloca && values[id].block !== undefined) allocas = appended(allocas, values[id]);
  return allocas;
}

export class StackVariables {
  /** The function's allocas, whether or not they are variables. */
  readonly allocas: readonly Instruction[];
  /** By the id of an alloca. It ends with the last of them, which tends to be early. */
  private readonly variables: (Variable | undefined)[];

  constructor(private readonly analyses: FunctionAnalyses) {
    const allocas = (this.allocas = allocasIn(analyses.body.values));
    this.variables = table<Variable | undefined>(allocas.length === 0 ? 0 : allocas[allocas.length - 1].id + 1, undefined);
    if (allocas.length > 0 && !analyses.hasHiddenEdges) this.findVariables();
  }

  /** A table by the id of an alloca needs this length. */
  get idLimit(): number {
    return this.variables.length;
  }

  at(pointer: Value): Variable | undefined {
    if (pointer.op !== Op.Alloca) return undefined;
    const { id } = pointer as Instruction;
    return id < this.variables.length ? this.variables[id] : undefined;
  }

  /** The store to a variable that is assigned just once. Every load of the variable gives its value. */
  onlyStoreTo(pointer: Value): Instruction | undefined {
    const store = this.at(pointer)?.onlyStore;
    return store?.block === undefined ? undefined : store;
  }

  /** The store whose value a load gives, where that is plain without MemorySSA. */
  storeReadBy(load: Instruction): Instruction | undefined {
    const variable = this.at(load.operands[0]);
    if (variable === undefined || !variable.isAssignedOnce) return undefined;
    const store = variable.onlyStore!;
    return store.block !== undefined && store.operands[0].type === load.type ? store : undefined;
  }

  /** An earlier value that is the same as this one, if it is a load of a variable. */
  repeatedBy(load: Value): Value | undefined {
    const variable = load.op === Op.Load ? this.at(load.operands[0]) : undefined;
    if (variable === undefined) return undefined;
    const { alloca, onlyStore } = variable;
    if (onlyStore?.block !== undefined) return onlyStore.operands[0];
    let earlier = (load as Instruction).previous;
    for (let left = MOST_SCANNED; earlier !== undefined && left > 0; earlier = earlier.previous, left--) {
      const { op, operands } = earlier;
      if (op === Op.Call ? !operands.includes(alloca) : (op !== Op.Load && op !== Op.Store) || operands[operands.length - 1] !== alloca)
        continue;
      const value = op === Op.Store ? operands[0] : earlier;
      return value.type === load.type ? value : undefined;
    }
    return undefined;
  }

  /** Counts each alloca's plain loads, plain stores and lifetime markers. It is a variable if those are all of its uses. */
  private findVariables(): void {
    const { allocas, variables } = this;
    const { body, dominators } = this.analyses;
    const { order } = dominators;
    for (let i = 0; i < allocas.length; i++) if (allocas[i].flags === 0) variables[allocas[i].id] = new Variable(allocas[i]);
    for (let i = 0; i < order.length; i++) this.readBlock(order[i], true);
    if (order.length < body.blocks.length)
      for (const block of body.blocks) if (!dominators.isReachable(block)) this.readBlock(block, false);
    for (let i = 0; i < allocas.length; i++) {
      const { id, useCount } = allocas[i];
      const variable = variables[id];
      if (variable === undefined) continue;
      if (variable.usesSeen !== useCount) variables[id] = undefined;
      if (variable.mayVary) variable.onlyStore = undefined;
      if (variable.onlyStore === undefined || isAggregate(variable.onlyStore.operands[0].type)) variable.isAssignedOnce = false;
    }
  }

  /** Call it first for the blocks that dominate this one. */
  private readBlock(block: Block, isReachable: boolean): void {
    for (let user = block.first; user !== undefined; user = user.next) {
      const { op, operands } = user;
      if (op === Op.Call) this.readCall(user);
      if (op !== Op.Load && op !== Op.Store) continue;
      const pointer = operands[operands.length - 1];
      const variable = pointer.op === Op.Alloca ? this.at(pointer) : undefined;
      if (variable === undefined || !isPlainAccess(user)) continue;
      variable.usesSeen++;
      if (!isReachable) variable.isAssignedOnce = false;
      const store = variable.onlyStore;
      if (op === Op.Store) {
        if (store !== undefined || !isReachable) variable.mayVary = true;
        if (store !== undefined && store.operands[0].type !== operands[0].type) variable.hasOneType = false;
        variable.onlyStore = user;
      } else if (!variable.mayVary) {
        variable.mayVary =
          store === undefined ||
          store.operands[0].type !== user.type ||
          (store.block !== block && store.block!.id !== 0 && !this.analyses.dominators.dominates(store.block!, block));
      }
    }
  }

  private readCall(call: Instruction): void {
    if (intrinsicOf(call)?.kind !== IntrinsicKind.Lifetime || call.call!.bundles.length > 0) return;
    const { operands } = call;
    const variable = operands.length < 2 || operands.length > 3 ? undefined : this.at(operands[operands.length - 2]);
    if (variable === undefined) return;
    variable.usesSeen++;
    variable.isAssignedOnce = false;
  }
}
