/** Reads constants as the bytes that they are in memory. Only the part that is read is ever expanded. */
import { buildAggregate, byteString, elementOf, float, integer, isZero, poison, undef, zero } from '../../ir/constants';
import type { DataLayout } from '../../ir/data-layout';
import { GlobalKind } from '../../ir/globals';
import type { Module } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import { type Type, TypeKind, isAggregate, lengthOf, memberOf } from '../../ir/types';
import { type Constant, type Value, isGlobal } from '../../ir/values';
import { addressOfConstant, memberPathOf } from './pointers';
import { isInterposable, variableOf } from '../memory/objects';

const MOST_BYTES_READ = 512;
const MOST_ALIASES = 8;

/** What an object holds for as long as the program runs. */
export function constantContentsOf(object: Value, module: Module): Constant | undefined {
  const variable = variableOf(object);
  return variable?.isConstant && !variable.externallyInitialized && !isInterposable(variable, module) ? variable.initializer : undefined;
}

/** What a load of `type` from a constant address gives. It may be undef or poison, and its type is `type`. */
export function loadFromConstant(pointer: Constant, type: Type, module: Module): Constant | undefined {
  const { layout } = module;
  let { base, offset } = addressOfConstant(pointer, layout);
  for (
    let i = 0;
    i < MOST_ALIASES && isGlobal(base) && base.definition?.kind === GlobalKind.Alias && !isInterposable(base.definition, module);
    i++
  ) {
    const target = addressOfConstant(base.definition.initializer ?? base, layout);
    base = target.base;
    offset += target.offset;
  }
  const path = offset === 0 ? memberPathOf(base) : undefined;
  if (path !== undefined) {
    const member = path.reduce(
      (whole, index) => (whole && index >= 0 && isAggregate(whole.type) ? elementOf(whole, index) : undefined),
      constantContentsOf(base.operands[0], module),
    );
    return member?.type === type ? member : undefined;
  }
  const contents = constantContentsOf(base, module);
  return contents && readConstant(contents, offset, type, layout);
}

const hasMembers = ({ kind }: Type): boolean => kind === TypeKind.Struct || kind === TypeKind.Array || kind === TypeKind.Vector;

/** Undefined for the lanes of a vector that do not start at whole bytes. */
function offsetOfMember(type: Type, index: number, layout: DataLayout): number | undefined {
  if (type.kind === TypeKind.Struct) return layout.of(type)?.offsets[index];
  const stride = type.kind === TypeKind.Array ? layout.of(type.element)!.allocSize : layout.bitsOf(type.element) / 8;
  return Number.isInteger(stride) ? index * stride : undefined;
}

/** The last member that starts at or before `offset`. */
function memberAt(type: Type, offset: number, layout: DataLayout): number {
  let low = 0;
  for (let high = lengthOf(type) - 1; low < high;) {
    const middle = Math.ceil((low + high) / 2);
    if ((offsetOfMember(type, middle, layout) ?? Infinity) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The innermost part of `whole` that holds all of the bytes, or the outermost one of type `wanted`. */
function partAt(whole: Constant, offset: number, size: number, layout: DataLayout, wanted?: Type): [Constant, number] {
  while (hasMembers(whole.type) && (offset > 0 || whole.type !== wanted)) {
    const index = memberAt(whole.type, offset, layout),
      member = elementOf(whole, index),
      start = offsetOfMember(whole.type, index, layout);
    if (member === undefined || start === undefined || member.type !== memberOf(whole.type, index)) break;
    if (offset - start + size > layout.of(member.type)!.storeSize) break;
    whole = member;
    offset -= start;
  }
  return [whole, offset];
}

/** Only these have the bytes of an integer of their width on every target. */
export const isPlainNumber = ({ kind, bits }: Type): boolean => kind === TypeKind.Integer || (kind === TypeKind.Float && bits <= 64);

export const numberOfBits = (type: Type, bits: bigint): Constant =>
  type.kind === TypeKind.Float ? float(type, bits) : integer(type, bits);

function byteAt(whole: Constant, offset: number, layout: DataLayout): bigint | undefined {
  const [part, inner] = partAt(whole, offset, 1, layout),
    { op, type } = part;
  // Undefined bytes may be anything, zero included.
  if (op === Op.Undef || op === Op.Poison || isZero(part)) return 0n;
  if ((op !== Op.Integer && op !== Op.Float) || !isPlainNumber(type) || type.bits % 8 !== 0) return undefined;
  return (part.bits >> BigInt(8 * (layout.bigEndian ? type.bits / 8 - 1 - inner : inner))) & 0xffn;
}

/** The value of type `type` that lies `offset` bytes into a constant. */
export function readConstant(whole: Constant, offset: number, type: Type, layout: DataLayout): Constant | undefined {
  const size = layout.of(type)?.storeSize;
  if (size === undefined || offset < 0 || !(offset + size <= (layout.of(whole.type)?.storeSize ?? NaN))) return undefined;
  const [part, inner] = partAt(whole, offset, size, layout, type);
  if (part.type === type && inner === 0) return part;
  if (part.op === Op.Undef) return undef(type);
  if (part.op === Op.Poison) return poison(type);
  // The bits that fill up the last byte of an `i1` are not specified.
  if (layout.bitsOf(part.type) % 8 !== 0) return undefined;
  if (isZero(part)) return zero(type);
  if (size > MOST_BYTES_READ) return undefined;
  if (hasMembers(type)) {
    return buildAggregate(type, index => {
      const start = offsetOfMember(type, index, layout);
      return start === undefined ? undefined : readConstant(part, inner + start, memberOf(type, index)!, layout);
    });
  }
  let bits = 0n;
  for (let i = 0; i < size; i++) {
    const byte = byteAt(part, inner + (layout.bigEndian ? i : size - 1 - i), layout);
    if (byte === undefined) return undefined;
    bits = (bits << 8n) | byte;
  }
  return bits === 0n ? zero(type) : isPlainNumber(type) && type.bits % 8 === 0 ? numberOfBits(type, bits) : undefined;
}

/** The value of type `type` in `size` bytes that each hold the integer `byte`. */
export function readFilled(byte: Constant, size: number, type: Type, layout: DataLayout): Constant | undefined {
  const bytes = String.fromCharCode(Number(byte.bits & 0xffn)).repeat(size);
  return readConstant(byteString(type.table.array(type.table.integer(8), size), bytes), 0, type, layout);
}
