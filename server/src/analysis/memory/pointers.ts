/** Where a pointer points: into which object, and how far. */
import { signedValue } from '../../ir/constants';
import type { DataLayout } from '../../ir/data-layout';
import { NO_ITEMS, appended, emptyList } from '../../ir/lists';
import { Flag, Op } from '../../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf } from '../../ir/types';
import { type Constant, type Instruction, type Value, calleeOf, isGlobal, isLocal } from '../../ir/values';
import { type FunctionAnalyses, isErased } from '../function-analyses';
import { table } from '../tables';
import { expectMixedNumbers } from './mixed-numbers';
import type { Identity } from './objects';
import { StackVariables } from './stack-variables';

/** A variable number of bytes: `value`, extended to the width of an index, times `scale`. */
export interface Term {
  readonly value: Value;
  readonly isUnsigned: boolean;
  readonly scale: number;
}

/** A pointer plus variable terms. Bases are interned, so two addresses with the same one are a constant apart. */
export class Base {
  /** What `Aliasing` has found out about the object. */
  identity: Identity | undefined = undefined;

  constructor(
    readonly object: Value,
    readonly terms: readonly Term[],
    readonly addressSpace: number,
  ) {}
}

/** Bounds on a number of bytes. They may be infinite. */
export interface Bounds {
  readonly least: number;
  readonly most: number;
}

export class Address {
  constructor(
    /** The pointer before any offset at all. */
    readonly object: Value,
    readonly base: Base,
    readonly offset: number,
    /** Where the base has terms: its whole distance from the object, terms included. */
    readonly distance: Bounds | undefined,
    /** Whether every step from the object is `inbounds`. */
    readonly isInBounds: boolean,
  ) {}
}

expectMixedNumbers(Address);

const ANYWHERE: Bounds = { least: -Infinity, most: Infinity };
const UPWARDS: Bounds = { least: 0, most: Infinity };

const MOST_TERMS = 6;
const MOST_INDEX_STEPS = 4;
const MOST_RELOADS = 8;
const MOST_BASES_COMPARED = 16;
const MOST_STEPS_UNCACHED = 4;

/** Offsets below this are exact as numbers, and their differences cannot wrap. */
const offsetLimit = (indexBits: number): number => (indexBits >= 48 ? 2 ** 46 : 2 ** (indexBits - 2));

function smallValue(constant: Value): number {
  const unsigned = Number((constant as Constant).bits);
  // Taking the sign from a `bigint` is slow, and most indices are not negative.
  return constant.type.bits >= 32 && unsigned < 2 ** 31 ? unsigned : Number(signedValue(constant as Constant));
}

/** Adds an index to `terms`, and gives the constant part that it could take out of it. */
function addIndex(index: Value, scale: number, indexBits: number, terms: Term[]): number {
  let offset = 0,
    isUnsigned = false;
  for (let step = 0; step < MOST_INDEX_STEPS && isLocal(index) && index.type.bits <= indexBits; step++) {
    const { op, flags, operands } = index;
    if (op === Op.ZExt || (op === Op.SExt && !isUnsigned)) {
      isUnsigned = op === Op.ZExt;
    } else {
      // Arithmetic narrower than the index may be taken apart only if it does not wrap before it is extended.
      const isExact = index.type.bits === indexBits || (flags & (Flag.Disjoint | (isUnsigned ? Flag.Nuw : Flag.Nsw))) !== 0;
      if (!isExact || operands.length !== 2 || operands[1].op !== Op.Integer) break;
      const amount = isUnsigned ? Number((operands[1] as Constant).bits) : smallValue(operands[1]);
      if (!(Math.abs(amount * scale) < 2 ** 40)) break;
      if (op === Op.Add || (op === Op.Or && flags & Flag.Disjoint)) offset += amount * scale;
      else if (op === Op.Sub) offset -= amount * scale;
      else if (op === Op.Mul) scale *= amount;
      else if (op === Op.Shl && amount >= 0 && amount < Math.min(16, index.type.bits - 1)) scale *= 2 ** amount;
      else break;
    }
    index = operands[0];
  }
  if (scale !== 0) terms.push({ value: index, isUnsigned, scale });
  return offset;
}

/** The constant bytes that a `getelementptr` adds. The variable ones go to `terms`; without that, there must be none. */
export function constantOffsetOf(gep: Instruction, layout: DataLayout, terms?: Term[]): number | undefined {
  const { operands } = gep;
  const { indexBits } = layout.pointer(gep.type.scalar.count);
  const limit = offsetLimit(indexBits);
  let offset = 0,
    type: Type = gep.subjectType!.erased;
  for (let i = 1; i < operands.length; i++) {
    const index = operands[i],
      isConstant = index.op === Op.Integer;
    let step: number | undefined;
    if (i > 1 && type.kind === TypeKind.Struct) {
      if (!isConstant) return undefined;
      const field = smallValue(index);
      step = layout.of(type)?.offsets[field];
      type = type.members[field];
    } else {
      // The lanes of a vector need not be as far apart as the elements of an array.
      if (i > 1 && type.kind === TypeKind.Vector && layout.bitsOf(type.element) !== 8 * (layout.of(type.element)?.allocSize ?? 0))
        return undefined;
      if (i > 1) type = type.element;
      const size = layout.of(type)?.allocSize;
      if (size === undefined) return undefined;
      step = isConstant
        ? smallValue(index) * size
        : terms !== undefined && size < limit
          ? addIndex(index, size, indexBits, terms)
          : undefined;
    }
    if (step === undefined || !(Math.abs(step) < limit && Math.abs((offset += step)) < limit)) return undefined;
  }
  return offset;
}

/** The highest value of an index whose own instruction shows it to be small and not negative. */
function highestOf({ op, operands, type }: Value): number {
  if (op === Op.ZExt) return Math.min(2 ** operands[0].type.bits - 1, operands[0].op === Op.ZExt ? Infinity : highestOf(operands[0]));
  const limit = operands[1]?.op === Op.Integer ? Number((operands[1] as Constant).bits) : Infinity,
    highest =
      op === Op.And ? limit : op === Op.URem ? limit - 1 : op === Op.LShr && limit < type.bits ? 2 ** (type.bits - limit) - 1 : Infinity;
  return highest >= 0 && highest < 2 ** (type.bits - 1) ? highest : Infinity;
}

/** Bounds on the bytes that a `getelementptr` adds, which are `added` and the terms. */
function boundsOfStep(gep: Instruction, added: number, terms: readonly Term[], limit: number): Bounds {
  let least = added,
    most = added;
  for (let i = 0; i < terms.length; i++) {
    const { value, isUnsigned, scale } = terms[i];
    const highest = Math.min(highestOf(value), isUnsigned ? 2 ** value.type.bits - 1 : Infinity);
    if (scale > 0) most += scale * highest;
    else least += scale * highest;
    if (highest === Infinity) most = Infinity;
  }
  if (least > -limit && most < limit) return { least, most };
  // Larger offsets may wrap, unless the flags forbid it.
  const goesUp = (gep.flags & Flag.InBounds) !== 0 && (gep.flags & Flag.Nuw) !== 0;
  return goesUp ? UPWARDS : ANYWHERE;
}

const SAME_ADDRESS = /^llvm\.(?:(?:launder|strip)\.invariant\.group|threadlocal\.address)/;

/** Whether the result is a pointer into the same object as the first operand. */
export function isOffset(instruction: Instruction): boolean {
  const { op } = instruction;
  if (instruction.type.kind !== TypeKind.Pointer) return false;
  if (op === Op.Phi) return instruction.operands.length === 1;
  if (op !== Op.Call)
    return (
      op === Op.GetElementPtr || ((op === Op.BitCast || op === Op.AddrSpaceCast) && instruction.operands[0].type.kind === TypeKind.Pointer)
    );
  const callee = calleeOf(instruction);
  return isGlobal(callee) && callee.isReserved && SAME_ADDRESS.test(callee.symbol);
}

function hasErasedValue(terms: readonly Term[]): boolean {
  for (let i = 0; i < terms.length; i++) if (isErased(terms[i].value)) return true;
  return false;
}

function areSameTerms(a: readonly Term[], b: readonly Term[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) {
    // Each use of `undef` may be another number.
    if (a[i].value !== b[i].value || a[i].value.op === Op.Undef) return false;
    if (a[i].scale !== b[i].scale || a[i].isUnsigned !== b[i].isUnsigned) return false;
  }
  return true;
}

/** The addresses of the pointers in a function's reachable code. */
export class Addresses {
  readonly variables: StackVariables;
  private ofLocals: (Address | undefined)[] | undefined = undefined;
  private ofConstants: Map<Value, Address> | undefined = undefined;
  /** The bases with terms, by the value of their last term, latest last. */
  private bases: Map<Value, Base[]> | undefined = undefined;
  private readonly layout: DataLayout;

  constructor(private readonly analyses: FunctionAnalyses) {
    this.layout = analyses.layout;
    this.variables = new StackVariables(analyses);
  }

  of(pointer: Value): Address {
    return this.known(pointer) ?? this.trace(pointer);
  }

  /** The alloca that a pointer points into, if its address shows one. Most pointers need no address to be made for that. */
  allocaOf(pointer: Value): Instruction | undefined {
    let value: Value | undefined = pointer;
    for (let left = MOST_STEPS_UNCACHED; left > 0; left--) {
      if (value.op === Op.Alloca) return value as Instruction;
      if ((value = this.sourceOf(value)) === undefined) return undefined;
    }
    const { object } = this.of(value);
    return object.op === Op.Alloca ? (object as Instruction) : undefined;
  }

  private trace(pointer: Value): Address {
    let chain: Value[] | undefined;
    let address: Address | undefined;
    let value = pointer;
    for (let source; (source = this.sourceOf(value)) !== undefined; value = source) {
      if ((address = this.known(source)) !== undefined) break;
      chain = appended(chain, value);
    }
    address = this.remember(
      value,
      address === undefined
        ? new Address(value, new Base(value, NO_ITEMS, addressSpaceOf(value.type)), 0, undefined, true)
        : this.advance(address, value),
    );
    if (chain !== undefined) for (let i = chain.length - 1; i >= 0; i--) address = this.remember(chain[i], this.advance(address, chain[i]));
    return address;
  }

  /** The pointer that this one is an offset from, or a copy of. */
  private sourceOf(pointer: Value): Value | undefined {
    if (pointer.op === Op.Load) return pointer.operands[0].op === Op.Alloca ? this.variables.repeatedBy(pointer) : undefined;
    const step = isLocal(pointer) ? pointer : pointer.expression;
    return step !== undefined && isOffset(step) ? pointer.operands[0] : undefined;
  }

  private known(pointer: Value): Address | undefined {
    if (!isLocal(pointer)) return this.ofConstants?.get(pointer);
    const { ofLocals } = this;
    const address = ofLocals !== undefined && pointer.id >= 0 && pointer.id < ofLocals.length ? ofLocals[pointer.id] : undefined;
    if (address === undefined) return undefined;
    // A rewrite may have replaced the object, say a load by the alloca that was stored.
    return isErased(address.object) || (address.distance !== undefined && hasErasedValue(address.base.terms)) ? undefined : address;
  }

  private remember(pointer: Value, address: Address): Address {
    if (!isLocal(pointer)) (this.ofConstants ??= new Map()).set(pointer, address);
    else if (pointer.id >= 0)
      (this.ofLocals ??= table<Address | undefined>(this.analyses.body.values.length, undefined))[pointer.id] = address;
    return address;
  }

  private advance(from: Address, pointer: Value): Address {
    const step = isLocal(pointer) ? pointer : pointer.expression!;
    switch (step.op) {
      case Op.GetElementPtr:
        return this.indexed(from, step, pointer) ?? this.somewhereIn(from, pointer, pointer);
      case Op.AddrSpaceCast:
        return this.somewhereIn(from, step.operands[0], pointer);
      case Op.Call:
        // A coroutine may be resumed on another thread, where a thread-local variable has another address.
        return isGlobal(from.object) && this.analyses.hasHiddenEdges ? this.somewhereIn(from, pointer, pointer) : from;
      default:
        return from;
    }
  }

  private indexed(from: Address, gep: Instruction, pointer: Value): Address | undefined {
    const { object, base, distance } = from,
      terms = emptyList<Term>(),
      limit = offsetLimit(this.layout.pointer(pointer.type.scalar.count).indexBits),
      added = constantOffsetOf(gep, this.layout, terms);
    if (added === undefined || Math.abs(from.offset + added) >= limit || base.terms.length + terms.length > MOST_TERMS) return undefined;
    const offset = from.offset + added;
    const isInBounds = from.isInBounds && (gep.flags & Flag.InBounds) !== 0;
    if (terms.length === 0 && distance === undefined) return new Address(object, base, offset, undefined, isInBounds);
    const step = boundsOfStep(gep, added, terms, limit);
    const least = (distance?.least ?? from.offset) + step.least;
    const most = (distance?.most ?? from.offset) + step.most;
    // Only inside one object can several large steps not add up to a small one.
    const mayWrap = !isInBounds && (most >= limit || least <= -limit);
    for (let i = 0; i < terms.length; i++) terms[i] = this.earliestForm(terms[i]);
    const sum = terms.length === 0 ? base : this.intern(object, base.terms.concat(terms), base.addressSpace);
    return new Address(object, sum, offset, mayWrap ? ANYWHERE : { least, most }, isInBounds);
  }

  /** The same term on the first of the values that its own repeats. */
  private earliestForm(term: Term): Term {
    let { value } = term;
    for (let step = 0, earlier; step < MOST_RELOADS && (earlier = this.variables.repeatedBy(value)) !== undefined; step++) value = earlier;
    return value === term.value ? term : { value, isUnsigned: term.isUnsigned, scale: term.scale };
  }

  /** An address at an unknown distance from the object. `distance` is the value that decides it. */
  private somewhereIn({ object }: Address, distance: Value, pointer: Value): Address {
    const base = this.intern(object, [{ value: distance, isUnsigned: false, scale: 1 }], addressSpaceOf(pointer.type));
    return new Address(object, base, 0, ANYWHERE, false);
  }

  private intern(object: Value, terms: readonly Term[], addressSpace: number): Base {
    const { value } = terms[terms.length - 1];
    const known = (this.bases ??= new Map<Value, Base[]>()).get(value);
    const count = known?.length ?? 0;
    for (let i = count - 1; i >= 0 && i >= count - MOST_BASES_COMPARED; i--) {
      const base = known![i];
      if (base.object === object && base.addressSpace === addressSpace && areSameTerms(base.terms, terms)) return base;
    }
    const base = new Base(object, terms, addressSpace);
    this.bases.set(value, appended(known, base));
    return base;
  }
}
