/** Whether two accesses overlap, and what an instruction may do to given bytes. Ask only about reachable code. */
import { Access, Location as EffectLocation } from '../../ir/attributes';
import { IntrinsicKind } from '../../ir/intrinsics';
import type { PointerParameter } from '../../ir/library';
import type { FunctionBody } from '../../ir/module';
import { Flag, Op, Ordering, isCall } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Constant, type Instruction, type Value, attachmentOf, isLocal, orderingOf } from '../../ir/values';
import { AliasMetadata } from './alias-metadata';
import { argumentAttribute, declaredAccess, knownPointerParameter, libraryFunctionOf, maySynchronise, suspends } from './calls';
import { Captures } from './captures';
import { callHas, intrinsicOf, memoryEffectsOf } from './effects';
import type { FunctionAnalyses } from '../function-analyses';
import { argumentHas, isOwnObject, objectSize, variableOf } from './objects';
import { type Address, Addresses, type Term } from './pointers';

/** The bytes from `start` up to `end`, counted from the address's base. Either may be infinite. */
export interface Location {
  readonly address: Address;
  readonly start: number;
  readonly end: number;
  /** Whether all of them are accessed, and not just some. */
  readonly isExact: boolean;
  /** The instruction that accesses them, if its metadata is to count. */
  readonly access: Instruction | undefined;
}

/** How two executions of instructions relate. The same pointer in two iterations of a loop is not the same address. */
export const enum Iteration {
  /** No loop went round between them. */
  Same,
  /** One did, but none of the values that the two addresses are made of was computed again. */
  Later,
  /** Any of those values may be another. */
  Stale,
}

/** How many objects a phi or select is followed to. */
const MOST_OBJECTS = 12;

export class Aliasing {
  readonly addresses: Addresses;
  readonly captures: Captures;
  private readonly body: FunctionBody;
  private isCoroutine: boolean | undefined = undefined;
  private metadata: AliasMetadata | undefined = undefined;

  constructor(private readonly analyses: FunctionAnalyses) {
    this.body = analyses.body;
    this.addresses = new Addresses(analyses);
    this.captures = new Captures(analyses);
  }

  /** What a load, store, `atomicrmw` or `cmpxchg` accesses. */
  locationOf(access: Instruction): Location {
    const { op, operands } = access;
    return this.sized(access, operands[op === Op.Store ? 1 : 0], op === Op.Load ? access.type : operands[op === Op.Store ? 0 : 1].type);
  }

  /** What a call accesses through one of its operands. */
  argumentLocation(call: Instruction, index: number, known = knownPointerParameter(call, index, this.body)): Location {
    const { operands } = call,
      address = this.addresses.of(operands[index]),
      start = address.offset;
    if (known === undefined) {
      const copied = argumentAttribute(call, index, 'byval')?.type;
      return copied === undefined ? wholeObject(address, call) : this.sized(call, operands[index], copied);
    }
    const intrinsic = intrinsicOf(call);
    if (intrinsic?.kind === IntrinsicKind.Lifetime || libraryFunctionOf(call, this.body)?.heapRole === 'frees')
      return wholeObject(address, call);
    if (intrinsic?.name.startsWith('masked'))
      return { ...this.sized(call, operands[index], index === 0 ? call.type : operands[0].type), isExact: false };
    // A pattern's length counts repeats, not bytes.
    const unit = intrinsic?.name === 'experimental.memset.pattern' ? this.body.module.layout.bitsOf(operands[1].type) / 8 : 1;
    const size =
      unit === 1 || unit === this.body.module.layout.of(operands[1].type)?.allocSize ? unit * sizeThrough(call, known) : Infinity;
    return { address, start, end: start + size, isExact: known.isExact && size < Infinity, access: call };
  }

  /** The bytes that an instruction writes in any case. */
  sureWrite(instruction: Instruction): Location | undefined {
    if (instruction.op === Op.Store) {
      const location = this.locationOf(instruction);
      // What becomes of the spare bits of an `i20` is not specified.
      return !location.isExact
        ? undefined
        : this.body.module.layout.bitsOf(instruction.operands[0].type) % 8 === 0
          ? location
          : { ...location, end: location.end - 1 };
    }
    const known =
      instruction.call === undefined || instruction.operands.length < 2 ? undefined : knownPointerParameter(instruction, 0, this.body);
    const location = known?.isExact ? this.argumentLocation(instruction, 0, known) : undefined;
    return location?.isExact ? location : undefined;
  }

  mayAlias(a: Location, b: Location, iteration = Iteration.Same): boolean {
    const x = a.address,
      y = b.address;
    if (a.start === a.end || b.start === b.end) return false;
    if (x.object === y.object) {
      if (iteration !== Iteration.Stale && x.base === y.base) return a.start < b.end && b.start < a.end;
      const isSameObject =
        iteration !== Iteration.Stale ||
        !isLocal(x.object) ||
        x.object.block === undefined ||
        !this.analyses.cycles.isInCycle(x.object.block);
      if (isSameObject && !(overlapsInBounds(a, b) && overlapsModuloStrides(a, b))) return false;
    } else if (this.areApart(a, b)) {
      return false;
    }
    if (a.access?.attachments === undefined || b.access?.attachments === undefined) return true;
    const metadata = (this.metadata ??= new AliasMetadata(this.body.module));
    return !metadata.separatesTypes(a.access, b.access) && !(iteration === Iteration.Same && metadata.separatesScopes(a.access, b.access));
  }

  /**
   * Whether the bytes keep their type without `write`, given that `earlier` last wrote or read them. A store sets the
   * type that `!tbaa` speaks of, so the same bits under another tag are a change.
   */
  keepsType(earlier: Instruction, write: Instruction): boolean {
    const before = attachmentOf(earlier, 'tbaa')?.node;
    // What is written without a tag may be read as any type.
    return (before === undefined && earlier.op !== Op.Load) || before === attachmentOf(write, 'tbaa')?.node;
  }

  /** Whether the two are just the same bytes. */
  mustAlias(a: Location, b: Location): boolean {
    return a.address.base === b.address.base && a.start === b.start && a.end === b.end && a.isExact && b.isExact;
  }

  /**
   * What `instruction` may do to the bytes. Where it synchronises, that includes what it lets other threads do. It does
   * not include what a caller may do once the instruction has left the function.
   */
  accessTo(instruction: Instruction, location: Location, iteration = Iteration.Same): Access {
    const { op } = instruction;
    switch (op) {
      case Op.Load:
      case Op.Store:
      case Op.AtomicRMW:
      case Op.CmpXchg: {
        const isOrdered =
          instruction.detail !== undefined && Math.max(orderingOf(instruction), instruction.detail.failureOrdering) > Ordering.Monotonic;
        if (isOrdered && this.isShared(location, instruction)) return Access.ReadWrite;
        if (!this.mayAlias(this.locationOf(instruction), location, iteration)) return Access.None;
        if (op === Op.Load)
          return instruction.flags & Flag.Volatile || orderingOf(instruction) > Ordering.Unordered ? Access.ReadWrite : Access.Read;
        return op === Op.Store ? Access.Write : Access.ReadWrite;
      }
      case Op.VAArg:
        return this.isShared(location, instruction) ||
          this.mayAlias(wholeObject(this.addresses.of(instruction.operands[0]), instruction), location, Iteration.Stale)
          ? Access.ReadWrite
          : Access.None;
      case Op.Fence:
      case Op.CatchPad:
      case Op.CatchRet:
      case Op.CleanupPad:
        return this.isShared(location, instruction) ? Access.ReadWrite : Access.None;
      default:
        return isCall(op) ? this.accessByCall(instruction, location, iteration) : Access.None;
    }
  }

  /** Whether code outside this function may have a pointer to the bytes when `at` runs. */
  isShared(location: Location, at: Instruction): boolean {
    return (
      this.objectsOf(location.address.object)?.some(
        object => !this.isOwn(object) || this.captures.before(object, at) !== undefined || this.isSharedAtBarrier(object, at),
      ) ?? true
    );
  }

  /** What an address's object stands for, through phis and selects; undefined where that is too many. */
  objectsOf(object: Value): readonly Value[] | undefined {
    if (!isMerge(object)) return [object];
    const seen = new Set<Value>([object]),
      objects: Value[] = [];
    for (const value of seen) {
      if (!isMerge(value)) {
        objects.push(value);
        continue;
      }
      if (seen.size + value.operands.length > 2 * MOST_OBJECTS) return undefined;
      for (let i = value.op === Op.Select ? 1 : 0; i < value.operands.length; i++) {
        if (value.op === Op.Select || this.analyses.dominators.isReachable(value.blocks[i]))
          seen.add(this.addresses.of(value.operands[i]).object);
      }
    }
    return objects;
  }

  /** `noalias` holds only until the function first returns, and a coroutine runs on after that. */
  private isOwn(object: Value): object is Instruction {
    if (!isOwnObject(object, this.body)) return false;
    if (object.op !== Op.Argument || !this.analyses.hasHiddenEdges) return true;
    return !(this.isCoroutine ??= this.body.values.some(value => value.call !== undefined && suspends(value)));
  }

  /** Every thread of a GPU kernel is given the same `noalias` pointer, and they exchange values through it at a barrier. */
  private isSharedAtBarrier(object: Value, at: Instruction): boolean {
    return argumentHas(object, 'noalias', this.body) && at.call !== undefined && callHas(at, 'convergent');
  }

  private sized(access: Instruction, pointer: Value, type: Type): Location {
    const address = this.addresses.of(pointer),
      size = this.body.module.layout.of(type)?.storeSize;
    return { address, start: address.offset, end: address.offset + (size ?? Infinity), isExact: size !== undefined, access };
  }

  private accessByCall(call: Instruction, location: Location, iteration: Iteration): Access {
    const { body } = this,
      { operands } = call,
      library = libraryFunctionOf(call, body);
    let access = Access.None;
    if (library === undefined) {
      access = maySynchronise(call, body) ? Access.ReadWrite : accessBesideArguments(call, location);
    } else if (library.heapRole === 'allocates' && mayBeErrno(location)) {
      access = Access.Write;
    }
    if (access !== Access.None && !this.isShared(location, call)) access = Access.None;
    // In each iteration of a loop, the call makes the object anew.
    if (location.address.object === call) access |= Access.Write;
    for (let i = 0; i < operands.length - 1 && access !== Access.ReadWrite; i++) {
      const { type } = operands[i];
      if (type.scalar.kind !== TypeKind.Pointer && type.kind !== TypeKind.Struct && type.kind !== TypeKind.Array) continue;
      const known = knownPointerParameter(call, i, body),
        through = known?.access ?? declaredAccess(call, i);
      if ((through & ~access) === 0) continue;
      const isReached =
        type.kind === TypeKind.Pointer
          ? this.mayAlias(this.argumentLocation(call, i, known), location, iteration)
          : this.isShared(location, call);
      if (isReached) access |= through;
    }
    if (
      access !== Access.None &&
      iteration === Iteration.Same &&
      call.attachments !== undefined &&
      location.access?.attachments !== undefined &&
      !maySynchronise(call, body) &&
      (this.metadata ??= new AliasMetadata(body.module)).separatesScopes(call, location.access)
    )
      return Access.None;
    return variableOf(location.address.object)?.isConstant ? access & Access.Read : access;
  }

  private areApart(a: Location, b: Location): boolean {
    const x = a.address.object,
      y = b.address.object;
    const isApart = (one: Value, other: Value): boolean =>
      one !== other && (this.excludes(one, other) || this.excludes(other, one) || this.isTooSmall(one, b) || this.isTooSmall(other, a));
    if (!isMerge(x) && !isMerge(y)) return isApart(x, y);
    const xs = this.objectsOf(x),
      ys = this.objectsOf(y);
    if (xs !== undefined && ys !== undefined) return xs.every(one => ys.every(other => isApart(one, other)));
    return this.isTooSmall(x, b) || this.isTooSmall(y, a) || [x, y].some(object => this.isOwn(object) && this.captures.isTracked(object));
  }

  /** Whether `other` cannot point into `object`. */
  private excludes(object: Value, other: Value): boolean {
    if (!this.isOwn(object)) return variableOf(object) !== undefined && variableOf(other) !== undefined;
    if (!isLocal(other)) return other.op === Op.Global || this.captures.of(object).captures.length === 0;
    return other.op === Op.Argument || this.isOwn(other) || this.captures.before(object, other) === undefined;
  }

  /** Whether the object cannot hold the location. An `inbounds` offset must lie in the same object as what it was added to. */
  private isTooSmall(object: Value, location: Location): boolean {
    const size = location.isExact ? objectSize(object, this.body) : undefined;
    if (size === undefined) return false;
    const before = location.address.isInBounds ? Math.max(0, lowestStart(location)) : 0;
    return before + location.end - location.start > size;
  }
}

const isMerge = (value: Value): value is Instruction => value.op === Op.Phi || value.op === Op.Select;

const wholeObject = (address: Address, access: Instruction): Location => ({
  address,
  start: -Infinity,
  end: Infinity,
  isExact: false,
  access,
});

/** For asking what may write the bytes. A store of any type may do so, and then changes their type. */
export const withoutType = (location: Location): Location =>
  location.access !== undefined && attachmentOf(location.access, 'tbaa') !== undefined ? { ...location, access: undefined } : location;

/** What a call's attributes let it do to shared bytes, other than through its arguments. */
export function accessBesideArguments(call: Instruction, location: Location): Access {
  const effects = memoryEffectsOf(call);
  return ((effects >> EffectLocation.Other) | (mayBeErrno(location) ? effects >> EffectLocation.Errno : 0)) & Access.ReadWrite;
}

/** `errno` is an `int`, and not one of the function's own. */
const mayBeErrno = ({ address, start, end, isExact }: Location): boolean =>
  address.object.op !== Op.Alloca && (!isExact || end - start <= 4);

function sizeThrough(call: Instruction, { sizeArgument }: PointerParameter): number {
  const size = sizeArgument === undefined ? undefined : call.operands[sizeArgument];
  return size?.op === Op.Integer && (size as Constant).bits < 2 ** 40 ? Number((size as Constant).bits) : Infinity;
}

/** The least distance from its object at which the location can start. */
const lowestStart = ({ address, start }: Location): number => address.least + (start - address.offset);
const highestEnd = ({ address, end }: Location): number => address.most + (end - address.offset);

/** Tells `s.x` from `s.a[i]`, where `i` is known not to be negative, or not to be large. */
const overlapsInBounds = (a: Location, b: Location): boolean => lowestStart(a) < highestEnd(b) && lowestStart(b) < highestEnd(a);

/** Tells `a[i].x` from `a[j].y`. Only the power of two in the strides counts, since the arithmetic may wrap. */
function overlapsModuloStrides(a: Location, b: Location): boolean {
  const narrow = (stride: number, { scale }: Term): number => {
    while (scale % stride !== 0) stride /= 2;
    return stride;
  };
  const stride = b.address.base.terms.reduce(narrow, a.address.base.terms.reduce(narrow, 2 ** 14));
  const distance = (((b.start - a.start) % stride) + stride) % stride;
  return !(distance >= a.end - a.start && distance + (b.end - b.start) <= stride);
}
