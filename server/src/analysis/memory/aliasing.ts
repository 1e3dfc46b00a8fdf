/** Whether two accesses overlap, and what an instruction may do to given bytes. Ask only about reachable code. */
import { Access } from '../../ir/attributes';
import { IntrinsicKind } from '../../ir/intrinsics';
import type { PointerParameter } from '../../ir/library';
import type { FunctionBody } from '../../ir/module';
import { Flag, Op, Ordering, isCall } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Constant, type Instruction, type Value, attachmentOf, isLocal, orderingOf } from '../../ir/values';
import { type FunctionAnalyses, isErased } from '../function-analyses';
import { table } from '../tables';
import { AliasMetadata } from './alias-metadata';
import { type AccessedOperand, CallEffects } from './call-effects';
import { argumentAttribute, knownPointerParameter, libraryFunctionOf, suspends } from './calls';
import { Captures } from './captures';
import { CallTrait, intrinsicOf, traitsOfCall } from './effects';
import { Location, mayBeErrno, wholeObject } from './location';
import { type Identity, argumentHas, isOwnObject, objectSize, variableOf } from './objects';
import { Overlaps } from './overlaps';
import { type Address, Addresses, type Term } from './pointers';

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
  private readonly revision: number;
  private isCoroutine: boolean | undefined = undefined;
  private metadata: AliasMetadata | undefined = undefined;
  /** By the id of a call. */
  private callEffects: (CallEffects | undefined)[] | undefined = undefined;
  private cachedOverlaps: Overlaps | undefined = undefined;

  constructor(private readonly analyses: FunctionAnalyses) {
    this.body = analyses.body;
    this.revision = analyses.revision;
    this.addresses = new Addresses(analyses);
    this.captures = new Captures(analyses, this.addresses.variables);
  }

  /** Whether the function has changed since this was made. Two bases may then have become one. */
  get isRewritten(): boolean {
    return this.analyses.revision !== this.revision;
  }

  get overlaps(): Overlaps {
    return (this.cachedOverlaps ??= new Overlaps(this.analyses));
  }

  effectsOf(call: Instruction): CallEffects {
    const known = (this.callEffects ??= table<CallEffects | undefined>(this.body.values.length, undefined));
    const effects = call.id < known.length ? known[call.id] : undefined;
    return effects?.isCurrent ? effects : (known[call.id] = new CallEffects(call, this.body));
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
    if (intrinsic?.name === 'masked.load' || intrinsic?.name === 'masked.store') {
      const { end } = this.sized(call, operands[index], index === 0 ? call.type : operands[0].type);
      return new Location(address, start, end, false, call);
    }
    // A pattern's length counts repeats, not bytes.
    const unit = intrinsic?.name === 'experimental.memset.pattern' ? this.body.module.layout.bitsOf(operands[1].type) / 8 : 1;
    const size =
      unit === 1 || unit === this.body.module.layout.of(operands[1].type)?.allocSize ? unit * sizeThrough(call, known) : Infinity;
    return new Location(address, start, start + size, known.isExact && size < Infinity, call);
  }

  /** The same, for one of the operands of `effectsOf`. It is kept until a rewrite changes the address or the length. */
  operandLocation(call: Instruction, operand: AccessedOperand): Location {
    const { index, known, location } = operand;
    const length = known?.sizeArgument === undefined ? undefined : call.operands[known.sizeArgument];
    if (location?.address === this.addresses.of(call.operands[index]) && length === operand.length) return location;
    operand.length = length;
    return (operand.location = this.argumentLocation(call, index, known));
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
          : location.withBounds(location.start, location.end - 1);
    }
    const known =
      instruction.call === undefined || instruction.operands.length < 2 ? undefined : knownPointerParameter(instruction, 0, this.body);
    if (!known?.isExact) return undefined;
    const { operands } = this.effectsOf(instruction);
    const location = operands[0]?.index === 0 ? this.operandLocation(instruction, operands[0]) : undefined;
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
        const { detail } = instruction;
        const isOrdered = detail !== undefined && Math.max(detail.ordering, detail.failureOrdering) > Ordering.Monotonic;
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
    const identity = this.identityOf(location.address);
    if (!isMerge(identity.object)) return this.isObjectShared(identity, at);
    const { choices } = identity;
    if (choices === undefined) return true;
    for (let i = 0; i < choices.length; i++) if (this.isObjectShared(choices[i], at)) return true;
    return false;
  }

  identityOf({ base, object }: Address): Identity {
    const known = base.identity;
    if (known !== undefined && (known.choices === undefined || !known.choices.some(isReplaced))) return known;
    const { body } = this;
    return (base.identity = {
      object,
      isOwn: this.isOwn(object),
      isGlobalVariable: variableOf(object) !== undefined,
      size: objectSize(object, body),
      choices: isMerge(object) ? this.choicesOf(object) : undefined,
    });
  }

  /** The objects that a phi or select stands for, through others of its kind; undefined where that is too many. */
  private choicesOf(merge: Instruction): Identity[] | undefined {
    const seen: Value[] = [merge];
    const choices: Identity[] = [];
    for (let next = 0; next < seen.length; next++) {
      const value = seen[next];
      if (!isMerge(value)) {
        choices.push(this.identityOf(this.addresses.of(value)));
        continue;
      }
      if (seen.length + value.operands.length > 2 * MOST_OBJECTS) return undefined;
      for (let i = value.op === Op.Select ? 1 : 0; i < value.operands.length; i++) {
        if (value.op !== Op.Select && !this.analyses.dominators.isReachable(value.blocks[i])) continue;
        const { object } = this.addresses.of(value.operands[i]);
        if (!seen.includes(object)) seen.push(object);
      }
    }
    return choices;
  }

  /** `noalias` holds only until the function first returns, and a coroutine runs on after that. */
  private isOwn(object: Value): boolean {
    if (!isOwnObject(object, this.body)) return false;
    if (object.op !== Op.Argument || !this.analyses.hasHiddenEdges) return true;
    return !(this.isCoroutine ??= this.body.values.some(value => value.call !== undefined && suspends(value)));
  }

  private isObjectShared({ object, isOwn }: Identity, at: Instruction): boolean {
    if (!isOwn || this.captures.before(object as Instruction, at) !== undefined) return true;
    // Every thread of a GPU kernel is given the same `noalias` pointer, and they exchange values through it at a barrier.
    return at.call !== undefined && argumentHas(object, 'noalias', this.body) && (traitsOfCall(at) & CallTrait.Convergent) !== 0;
  }

  private sized(access: Instruction, pointer: Value, type: Type): Location {
    const address = this.addresses.of(pointer),
      size = this.body.module.layout.of(type)?.storeSize;
    return new Location(address, address.offset, size === undefined ? Infinity : address.offset + size, size !== undefined, access);
  }

  private accessByCall(call: Instruction, location: Location, iteration: Iteration): Access {
    const effects = this.effectsOf(call);
    const { object } = location.address;
    let access = effects.onErrno !== effects.onShared && mayBeErrno(location) ? effects.onErrno : effects.onShared;
    if (access !== Access.None && !this.isShared(location, call)) access = Access.None;
    // In each iteration of a loop, the call makes the object anew.
    if (object === call) access |= Access.Write;
    if (access !== Access.ReadWrite) {
      const { operands } = effects;
      for (let i = 0; i < operands.length; i++) {
        const operand = operands[i];
        if ((operand.access & ~access) === 0) continue;
        const isReached =
          call.operands[operand.index].type.kind === TypeKind.Pointer
            ? this.mayAlias(this.operandLocation(call, operand), location, iteration)
            : this.isShared(location, call);
        if (isReached) access |= operand.access;
      }
    }
    if (
      access !== Access.None &&
      iteration === Iteration.Same &&
      call.attachments !== undefined &&
      location.access?.attachments !== undefined &&
      !effects.synchronises &&
      (this.metadata ??= new AliasMetadata(this.body.module)).separatesScopes(call, location.access)
    )
      return Access.None;
    return object.op === Op.Global && variableOf(object)?.isConstant ? access & Access.Read : access;
  }

  private areApart(a: Location, b: Location): boolean {
    const x = this.identityOf(a.address);
    const y = this.identityOf(b.address);
    if (!isMerge(x.object) && !isMerge(y.object)) return this.areObjectsApart(x, a, y, b);
    const xs = isMerge(x.object) ? x.choices : [x];
    const ys = isMerge(y.object) ? y.choices : [y];
    if (xs === undefined || ys === undefined) return isTooSmall(x, b) || isTooSmall(y, a) || this.isTracked(x) || this.isTracked(y);
    for (let i = 0; i < xs.length; i++) for (let k = 0; k < ys.length; k++) if (!this.areObjectsApart(xs[i], a, ys[k], b)) return false;
    return true;
  }

  private areObjectsApart(x: Identity, a: Location, y: Identity, b: Location): boolean {
    if (x.object === y.object) return false;
    if (x.isGlobalVariable && y.isGlobalVariable) return true;
    if ((x.isOwn && this.excludes(x, y)) || (y.isOwn && this.excludes(y, x))) return true;
    return isTooSmall(x, b) || isTooSmall(y, a);
  }

  private isTracked({ object, isOwn }: Identity): boolean {
    return isOwn && this.captures.isTracked(object as Instruction);
  }

  /** Whether another object's pointer cannot point into one of the function's own. */
  private excludes(own: Identity, { object: other, isOwn }: Identity): boolean {
    const object = own.object as Instruction;
    if (isOwn || other.op === Op.Argument || other.op === Op.Global) return true;
    return isLocal(other) ? this.captures.before(object, other) === undefined : this.captures.of(object).captures.length === 0;
  }
}

/** Whether the object cannot hold the location. An `inbounds` offset must lie in the same object as what it was added to. */
function isTooSmall({ size }: Identity, location: Location): boolean {
  if (size === undefined || !location.isExact) return false;
  const before = location.address.isInBounds ? Math.max(0, lowestStart(location)) : 0;
  return before + location.end - location.start > size;
}

const isReplaced = ({ object }: Identity): boolean => isErased(object);

export const isMerge = (value: Value): value is Instruction => value.op === Op.Phi || value.op === Op.Select;

function sizeThrough(call: Instruction, { sizeArgument }: PointerParameter): number {
  const size = sizeArgument === undefined ? undefined : call.operands[sizeArgument];
  return size?.op === Op.Integer && (size as Constant).bits < 2 ** 40 ? Number((size as Constant).bits) : Infinity;
}

/** The least distance from its object at which the location can start. */
const lowestStart = ({ address: { distance, offset }, start }: Location): number =>
  distance === undefined ? start : distance.least + (start - offset);
const highestEnd = ({ address: { distance, offset }, end }: Location): number =>
  distance === undefined ? end : distance.most + (end - offset);

/** Tells `s.x` from `s.a[i]`, where `i` is known not to be negative, or not to be large. */
const overlapsInBounds = (a: Location, b: Location): boolean => lowestStart(a) < highestEnd(b) && lowestStart(b) < highestEnd(a);

/** The greatest power of two, up to `stride`, that divides the scale of every term. */
function commonStride(terms: readonly Term[], stride: number): number {
  for (let i = 0; i < terms.length; i++) while (terms[i].scale % stride !== 0) stride >>= 1;
  return stride;
}

/** Tells `a[i].x` from `a[j].y`. Only the power of two in the strides counts, since the arithmetic may wrap. */
function overlapsModuloStrides(a: Location, b: Location): boolean {
  const stride = commonStride(b.address.base.terms, commonStride(a.address.base.terms, 2 ** 14));
  const distance = (((b.start - a.start) % stride) + stride) % stride;
  return !(distance >= a.end - a.start && distance + (b.end - b.start) <= stride);
}
