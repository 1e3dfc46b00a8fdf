import { Access, Location, hasAttribute } from '../../ir/attributes';
import { alwaysReturns, callHas, intrinsicOf, isPlainAccess, memoryEffectsOf } from '../../analysis/effects';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { type Address, Addresses, isOffset } from '../../analysis/pointers';
import { GlobalKind } from '../../ir/globals';
import { IntrinsicKind } from '../../ir/intrinsics';
import { Op, isCall, isComputation } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import { type Instruction, type Value, isGlobal, isLocal } from '../../ir/values';

/** Bytes at an address. The size is infinite where it is not known. */
export interface Extent {
  readonly address: Address;
  readonly size: number;
}

/** How the function uses one of its allocas. */
export const enum Exposure {
  /** Its address goes somewhere that is not followed. */
  Escaped,
  /** Only loads and stores touch it. */
  Private,
  /** Only stores touch it. */
  Unread,
}

/** What one function's instructions do to memory, as far as a dead store cares. */
export class Accesses {
  private readonly addresses: Addresses;
  private readonly exposures = new Map<Instruction, Exposure>();

  constructor(private readonly analyses: FunctionAnalyses) {
    this.addresses = new Addresses(analyses);
  }

  extentOf(access: Instruction): Extent {
    const isStore = access.op === Op.Store;
    return { address: this.addresses.of(access.operands[isStore ? 1 : 0]), size: this.sizeOf(isStore ? access.operands[0].type : access.type) };
  }

  exposureOf(object: Value): Exposure {
    if (!isLocal(object) || object.op !== Op.Alloca) return Exposure.Escaped;
    let exposure = this.exposures.get(object);
    if (exposure === undefined) this.exposures.set(object, exposure = this.follow(object));
    return exposure;
  }

  /** Whether `instruction` may read the bytes, or let something else read them. */
  mayObserve(instruction: Instruction, extent: Extent, isPrivate: boolean): boolean {
    const { op } = instruction;
    if (op === Op.Load && (isPrivate || isPlainAccess(instruction))) {
      const address = this.addresses.of(instruction.operands[0]);
      return (!isPrivate || address.object === extent.address.object) && mayOverlap({ address, size: this.sizeOf(instruction.type) }, extent);
    }
    if (isPrivate || isComputation(op) || op === Op.Phi || op === Op.Alloca || op === Op.Br || op === Op.Switch) return false;
    if (op === Op.Store) return !isPlainAccess(instruction);
    if (op === Op.Ret) return extent.address.object.op !== Op.Alloca;
    if (op !== Op.Call) return true;
    const visibleEffects = memoryEffectsOf(instruction) & ~(Access.ReadWrite << Location.Inaccessible);
    return intrinsicOf(instruction)?.kind !== IntrinsicKind.Lifetime && (visibleEffects !== 0 || !alwaysReturns(instruction));
  }

  /** Whether `store` writes every bit of the extent. */
  overwrites(store: Instruction, { address, size }: Extent): boolean {
    const later = this.addresses.of(store.operands[1]), { type } = store.operands[0];
    if (later.base !== address.base || later.offset > address.offset) return false;
    // An aggregate's padding and an odd integer's spare bits are not surely written.
    const bits = this.analyses.layout.bitsOf(type);
    return bits % 8 === 0 && later.offset + bits / 8 >= address.offset + size;
  }

  /** Whether `instruction` ends the life of the object. */
  ends(instruction: Instruction, object: Value): boolean {
    if (intrinsicOf(instruction)?.name !== 'lifetime.end' || object.op !== Op.Alloca) return false;
    // The older form has a size, which may cover only a part.
    return instruction.operands.length === 2 && instruction.operands[0] === object;
  }

  private sizeOf(type: Type): number {
    return this.analyses.layout.of(type)?.storeSize ?? Infinity;
  }

  private follow(alloca: Instruction): Exposure {
    let isRead = false;
    for (const pointers = [alloca]; pointers.length > 0;) {
      const escapes = this.analyses.uses.some(pointers.pop()!, (user, index) => {
        if (user.op === Op.Load) isRead = true;
        if (user.op === Op.Load || user.op === Op.Store) return !isPlainAccess(user) || (user.op === Op.Store && index === 0);
        if (!isOffset(user)) return intrinsicOf(user)?.kind !== IntrinsicKind.Lifetime;
        pointers.push(user);
        return false;
      });
      if (escapes) return Exposure.Escaped;
    }
    return isRead ? Exposure.Private : Exposure.Unread;
  }
}

/** `setjmp` and its like come back along an edge that the control-flow graph does not show. */
export const hasHiddenEdges = ({ body }: FunctionAnalyses): boolean =>
  hasAttribute(body.definition.attributes, 'presplitcoroutine')
  || body.values.some(value => isCall(value.op) && value.block !== undefined && (callHas(value, 'returns_twice') || /setjmp|vfork|getcontext|savectx/.test(nameOfCallee(value))));

const nameOfCallee = ({ operands }: Instruction): string => {
  const callee = operands.at(-1)!;
  return isGlobal(callee) ? callee.symbol : '';
};

const isDistinctObject = (object: Value): boolean =>
  object.op === Op.Alloca || (isGlobal(object) && object.definition?.kind === GlobalKind.Variable);

function mayOverlap(a: Extent, b: Extent): boolean {
  const x = a.address, y = b.address;
  if (x.base === y.base) return x.offset < y.offset + b.size && y.offset < x.offset + a.size;
  return x.object === y.object || !isDistinctObject(x.object) || !isDistinctObject(y.object);
}
