/** Where a pointer points: into which object, and how far. */
import { signedValue } from '../../ir/constants';
import type { DataLayout } from '../../ir/data-layout';
import { appended } from '../../ir/lists';
import { Flag, Op } from '../../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf } from '../../ir/types';
import { type Constant, type Instruction, type Value, calleeOf, isGlobal, isLocal } from '../../ir/values';
import { type FunctionAnalyses, isErased } from '../function-analyses';
import { table } from '../tables';
import { StackVariables } from './stack-variables';

/** A variable number of bytes: `value`, extended to the width of an index, times `scale`. */
export interface Term {
  readonly value: Value;
  readonly isUnsigned: boolean;
  readonly scale: number;
}

/** A pointer plus variable terms. Bases are interned, so two addresses with the same one are a constant apart. */
export interface Base {
  readonly object: Value;
  readonly terms: readonly Term[];
  readonly addressSpace: number;
}

export interface Address {
  /** The pointer before any offset at all. */
  readonly object: Value;
  readonly base: Base;
  readonly offset: number;
  /** Bounds on its whole distance from the object, terms included. They may be infinite. */
  readonly least: number;
  readonly most: number;
  /** Whether every step from the object is `inbounds`. */
  readonly isInBounds: boolean;
}

const NO_TERMS: readonly Term[] = [];
const MOST_TERMS = 6;
const MOST_INDEX_STEPS = 4;
const MOST_RELOADS = 8;

const indexBitsOf = (pointer: Value, layout: DataLayout): number => layout.pointer(addressSpaceOf(pointer.type)).indexBits;

/** Offsets below this are exact as numbers, and their differences cannot wrap. */
function offsetLimit(pointer: Value, layout: DataLayout): number {
  const bits = indexBitsOf(pointer, layout);
  return bits >= 48 ? 2 ** 46 : 2 ** (bits - 2);
}

const smallValue = (constant: Value): number => Number(signedValue(constant as Constant));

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
  const { operands } = gep,
    limit = offsetLimit(gep, layout);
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
      const size = layout.of(type)?.allocSize ?? NaN;
      step = isConstant
        ? smallValue(index) * size
        : terms !== undefined && size < limit
          ? addIndex(index, size, indexBitsOf(gep, layout), terms)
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
function boundsOfStep(gep: Instruction, added: number, terms: readonly Term[], limit: number): [least: number, most: number] {
  let least = added,
    most = added;
  for (const { value, isUnsigned, scale } of terms) {
    const highest = Math.min(highestOf(value), isUnsigned ? 2 ** value.type.bits - 1 : Infinity);
    if (scale > 0) most += scale * highest;
    else least += scale * highest;
    if (highest === Infinity) [least, most] = [-Infinity, Infinity];
  }
  if (least > -limit && most < limit) return [least, most];
  // Larger offsets may wrap, unless the flags forbid it.
  const goesUp = (gep.flags & Flag.InBounds) !== 0 && (gep.flags & Flag.Nuw) !== 0;
  return [goesUp ? 0 : -Infinity, Infinity];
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
  return isGlobal(callee) && SAME_ADDRESS.test(callee.symbol);
}

const hasErasedValue = ({ value }: Term): boolean => isErased(value);

function startOf(object: Value): Address {
  const base = { object, terms: NO_TERMS, addressSpace: addressSpaceOf(object.type) };
  return { object, base, offset: 0, least: 0, most: 0, isInBounds: true };
}

/** The addresses of the pointers in a function's reachable code. */
export class Addresses {
  readonly variables: StackVariables;
  private readonly ofLocals: (Address | undefined)[];
  private ofConstants: Map<Value, Address> | undefined = undefined;
  /** The bases with terms, by the value of their last term. */
  private bases: Map<Value, Base[]> | undefined = undefined;
  private readonly layout: DataLayout;

  constructor(private readonly analyses: FunctionAnalyses) {
    this.ofLocals = table<Address | undefined>(analyses.body.values.length, undefined);
    this.layout = analyses.layout;
    this.variables = new StackVariables(analyses);
  }

  of(pointer: Value): Address {
    let address = this.known(pointer);
    if (address !== undefined) return address;
    let chain: Value[] | undefined;
    for (let value = pointer; address === undefined;) {
      const source = this.sourceOf(value);
      if (source === undefined) {
        address = this.remember(value, startOf(value));
      } else {
        chain = appended(chain, value);
        address = this.known((value = source));
      }
    }
    for (let value; (value = chain?.pop()) !== undefined;) address = this.remember(value, this.advance(address, value));
    return address;
  }

  /** The pointer that this one is an offset from, or a copy of. */
  private sourceOf(pointer: Value): Value | undefined {
    if (pointer.op === Op.Load) return this.variables.repeatedBy(pointer);
    const step = isLocal(pointer) ? pointer : pointer.expression;
    return step !== undefined && isOffset(step) ? pointer.operands[0] : undefined;
  }

  private known(pointer: Value): Address | undefined {
    const address = !isLocal(pointer)
      ? this.ofConstants?.get(pointer)
      : pointer.id >= 0 && pointer.id < this.ofLocals.length
        ? this.ofLocals[pointer.id]
        : undefined;
    // A rewrite may have replaced the object, say a load by the alloca that was stored.
    return address !== undefined && (isErased(address.object) || address.base.terms.some(hasErasedValue)) ? undefined : address;
  }

  private remember(pointer: Value, address: Address): Address {
    if (!isLocal(pointer)) (this.ofConstants ??= new Map()).set(pointer, address);
    else if (pointer.id >= 0) this.ofLocals[pointer.id] = address;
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
    const { object, base } = from,
      terms: Term[] = [],
      limit = offsetLimit(pointer, this.layout),
      added = constantOffsetOf(gep, this.layout, terms);
    if (added === undefined || Math.abs(from.offset + added) >= limit || base.terms.length + terms.length > MOST_TERMS) return undefined;
    const { 0: least, 1: most } = boundsOfStep(gep, added, terms, limit),
      isInBounds = from.isInBounds && (gep.flags & Flag.InBounds) !== 0;
    // Only inside one object can several large steps not add up to a small one.
    const mayWrap = !isInBounds && (from.most + most >= limit || from.least + least <= -limit);
    return {
      object,
      base:
        terms.length === 0 ? base : this.intern(object, [...base.terms, ...terms.map(term => this.earliestForm(term))], base.addressSpace),
      offset: from.offset + added,
      least: mayWrap ? -Infinity : from.least + least,
      most: mayWrap ? Infinity : from.most + most,
      isInBounds,
    };
  }

  /** The same term on the first of the values that its own repeats. */
  private earliestForm(term: Term): Term {
    let { value } = term;
    for (let step = 0, earlier; step < MOST_RELOADS && (earlier = this.variables.repeatedBy(value)) !== undefined; step++) value = earlier;
    return value === term.value ? term : { ...term, value };
  }

  /** An address at an unknown distance from the object. `distance` is the value that decides it. */
  private somewhereIn({ object }: Address, distance: Value, pointer: Value): Address {
    const base = this.intern(object, [{ value: distance, isUnsigned: false, scale: 1 }], addressSpaceOf(pointer.type));
    return { object, base, offset: 0, least: -Infinity, most: Infinity, isInBounds: false };
  }

  private intern(object: Value, terms: readonly Term[], addressSpace: number): Base {
    const { value } = terms.at(-1)!,
      known = (this.bases ??= new Map<Value, Base[]>()).get(value) ?? [];
    const isSame = (base: Base): boolean =>
      base.object === object &&
      base.addressSpace === addressSpace &&
      base.terms.length === terms.length &&
      base.terms.every(
        (term, i) => term.value === terms[i].value && term.scale === terms[i].scale && term.isUnsigned === terms[i].isUnsigned,
      );
    // Each use of `undef` may be another number.
    let base = terms.some(term => term.value.op === Op.Undef) ? undefined : known.find(isSame);
    if (base === undefined) this.bases.set(value, [(base = { object, terms, addressSpace }), ...known.slice(0, 15)]);
    return base;
  }
}
