/** Where a pointer points: into which object, and how far. */
import { signedValue } from '../../ir/constants';
import type { DataLayout } from '../../ir/data-layout';
import { appended } from '../../ir/lists';
import { Flag, Op } from '../../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf } from '../../ir/types';
import { type Constant, type Instruction, type Value, calleeOf, isGlobal, isLocal } from '../../ir/values';
import { type FunctionAnalyses, isErased } from '../function-analyses';
import { table } from '../tables';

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
}

export interface Address {
  /** The pointer before any offset at all. */
  readonly object: Value;
  readonly base: Base;
  readonly offset: number;
}

const NO_TERMS: readonly Term[] = [];
const MOST_TERMS = 6;
const MOST_INDEX_STEPS = 4;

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

const SAME_ADDRESS = /^llvm\.(?:launder|strip)\.invariant\.group/;

/** Whether the result is a pointer into the same object as the first operand. */
export function isOffset(instruction: Instruction): boolean {
  const { op } = instruction;
  if (instruction.type.kind !== TypeKind.Pointer) return false;
  if (op !== Op.Call)
    return (
      op === Op.GetElementPtr || ((op === Op.BitCast || op === Op.AddrSpaceCast) && instruction.operands[0].type.kind === TypeKind.Pointer)
    );
  const callee = calleeOf(instruction);
  return isGlobal(callee) && SAME_ADDRESS.test(callee.symbol);
}

/** The addresses of the pointers in a function's reachable code. */
export class Addresses {
  private readonly ofLocals: (Address | undefined)[];
  private ofConstants: Map<Value, Address> | undefined = undefined;
  /** The bases with terms, by the value of their last term. */
  private bases: Map<Value, Base[]> | undefined = undefined;
  private readonly layout: DataLayout;

  constructor(analyses: FunctionAnalyses) {
    this.ofLocals = table<Address | undefined>(analyses.body.values.length, undefined);
    this.layout = analyses.layout;
  }

  of(pointer: Value): Address {
    let address = this.known(pointer);
    if (address !== undefined) return address;
    let chain: Value[] | undefined;
    for (let value = pointer; address === undefined; address ??= this.known((value = value.operands[0]))) {
      const step = isLocal(value) ? value : value.expression;
      if (step !== undefined && isOffset(step)) chain = appended(chain, value);
      else address = this.remember(value, { object: value, base: { object: value, terms: NO_TERMS }, offset: 0 });
    }
    for (let value; (value = chain?.pop()) !== undefined;) address = this.remember(value, this.advance(address, value));
    return address;
  }

  private known(pointer: Value): Address | undefined {
    const address = !isLocal(pointer)
      ? this.ofConstants?.get(pointer)
      : pointer.id >= 0 && pointer.id < this.ofLocals.length
        ? this.ofLocals[pointer.id]
        : undefined;
    // A rewrite may have replaced the object, say a load by the alloca that was stored.
    return address !== undefined && isErased(address.object) ? undefined : address;
  }

  private remember(pointer: Value, address: Address): Address {
    if (!isLocal(pointer)) (this.ofConstants ??= new Map()).set(pointer, address);
    else if (pointer.id >= 0) this.ofLocals[pointer.id] = address;
    return address;
  }

  private advance(from: Address, pointer: Value): Address {
    const step = isLocal(pointer) ? pointer : pointer.expression!,
      { object } = from,
      terms: Term[] = [];
    if (step.op === Op.BitCast || step.op === Op.Call) return from;
    const added = step.op === Op.GetElementPtr ? constantOffsetOf(step, this.layout, terms) : undefined,
      offset = from.offset + (added ?? NaN);
    if (Math.abs(offset) < offsetLimit(pointer, this.layout) && from.base.terms.length + terms.length <= MOST_TERMS) {
      return { object, base: terms.length === 0 ? from.base : this.intern(object, [...from.base.terms, ...terms]), offset };
    }
    // The pointer itself stands for its unknown distance from the object.
    return { object, base: this.intern(object, [{ value: pointer, isUnsigned: false, scale: 1 }]), offset: 0 };
  }

  private intern(object: Value, terms: readonly Term[]): Base {
    const { value } = terms.at(-1)!,
      known = (this.bases ??= new Map<Value, Base[]>()).get(value) ?? [];
    const isSame = (base: Base): boolean =>
      base.object === object &&
      base.terms.length === terms.length &&
      base.terms.every(
        (term, i) => term.value === terms[i].value && term.scale === terms[i].scale && term.isUnsigned === terms[i].isUnsigned,
      );
    // Each use of `undef` may be another number.
    let base = terms.some(term => term.value.op === Op.Undef) ? undefined : known.find(isSame);
    if (base === undefined) this.bases.set(value, [(base = { object, terms }), ...known.slice(0, 15)]);
    return base;
  }
}
