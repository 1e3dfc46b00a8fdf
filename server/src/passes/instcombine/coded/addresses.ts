/** `getelementptr`, `ptrmask`, and casts of pointers. */
import { intrinsicOf } from '../../../analysis/memory/effects';
import { plainPointerBits } from '../../../analysis/evaluate/pointers';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { variableOf } from '../../../analysis/memory/objects';
import { constantOffsetOf } from '../../../analysis/memory/pointers';
import { integer, integerIn, isZero, signedValue } from '../../../ir/constants';
import { Flag, Op } from '../../../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf, memberOf } from '../../../ir/types';
import { type Instruction, type Value, isLocal } from '../../../ir/values';
import { copyWith, newCast, newGep } from '../../../rewrite/build';
import { newInstruction } from '../../../rewrite/rewrite';
import { Effect, type Finding } from '../../finding';
import { type Fold, replaced, valueRule } from './declare';

const NO_OFFSET = valueRule('gep-zero', 'it adds no offset');
const MERGED = valueRule('gep-merge', 'two offsets in a row are one');
const REBASED = valueRule('gep-rebase', 'a constant offset from a constant offset is one from the first pointer', Effect.Canonicalises);
const UNSCALED = valueRule('gep-unscale', 'the index is a number of bytes divided by the size that it is multiplied by');
const OF_SELECT = valueRule('gep-select', 'both addresses that it may start from are constants');
const ROUND_TRIP = valueRule('pointer-round-trip', 'the integer comes back from the pointer as it went in');
const ADDRESS_SUM = valueRule('pointer-address-sum', 'the address is a sum of numbers that are at hand');
const MASKED = valueRule('pointer-mask', 'the mask clears nothing that is not cleared already');
const CAST_TWICE = valueRule('bitcast-twice', 'two bitcasts in a row are one');

export const IN_BOUNDS = Flag.InBounds | Flag.Nusw;

export const indexTypeOf = ({ type }: Value, { layout }: FunctionAnalyses): Type =>
  type.table.integer(layout.pointer(addressSpaceOf(type)).indexBits);

export const isScalarGep = (value: Value): value is Instruction => value.op === Op.GetElementPtr && value.type.kind === TypeKind.Pointer;

/** The type of what a `getelementptr` points to, erased. */
export function resultElementOf({ subjectType, operands }: Instruction): Type | undefined {
  let type: Type | undefined = subjectType!.erased;
  for (let i = 2; i < operands.length && type !== undefined; i++) {
    type =
      type.kind === TypeKind.Struct
        ? memberOf(type, Number(integerIn(operands[i])?.bits))
        : type.kind === TypeKind.Array
          ? type.element
          : undefined;
  }
  return type;
}

function mergeGeps(gep: Instruction, inner: Instruction, offset: number | undefined, analyses: FunctionAnalyses): Finding | undefined {
  const {
      layout,
      body: { module },
    } = analyses,
    innerOffset = offset === undefined ? undefined : constantOffsetOf(inner, layout);
  const [base] = inner.operands;
  if (inner.useCount > 1 && innerOffset === undefined) return undefined;
  if (innerOffset !== undefined && innerOffset === -offset!) return replaced(NO_OFFSET, gep, base);
  const rule = inner.useCount === 1 ? MERGED : REBASED,
    shared = gep.flags & inner.flags;
  // Two offsets that each fit need not fit together, unless both stay in one object.
  const flags = shared & Flag.InBounds ? shared : shared & Flag.Nuw;
  // Going on into the same type keeps the fields readable.
  if (inner.operands.length > 1 && isZero(gep.operands[1]) && resultElementOf(inner) === gep.subjectType!.erased) {
    return replaced(rule, gep, newGep(gep.writtenType, inner.subjectType!, [...inner.operands, ...gep.operands.slice(2)], flags));
  }
  const index = indexTypeOf(gep, analyses);
  if (innerOffset !== undefined) {
    const bytes = integer(index, innerOffset + offset!),
      isForward = innerOffset >= 0 && offset! >= 0;
    return replaced(rule, gep, newGep(gep.writtenType, module.types.integer(8), [base, bytes], isForward ? flags : flags & ~Flag.Nuw));
  }
  if (gep.operands.length !== 2 || inner.operands.length !== 2 || gep.subjectType !== inner.subjectType) return undefined;
  const sum = simpleSum(inner.operands[1], gep.operands[1], index) ?? simpleSum(gep.operands[1], inner.operands[1], index);
  return sum && replaced(MERGED, gep, newGep(gep.writtenType, gep.subjectType!, [base, sum], flags & ~Flag.Nuw));
}

/** `a + b`, where that needs no instruction. */
function simpleSum(a: Value, b: Value, type: Type): Value | undefined {
  if (a.type !== type || b.type !== type) return undefined;
  if (a.op === Op.Sub && a.operands[1] === b) return a.operands[0];
  const added = a.op === Op.Add ? integerIn(a.operands[1]) : undefined,
    other = integerIn(b);
  return added && other && integer(type, added.bits + other.bits).bits === 0n ? a.operands[0] : undefined;
}

/** `index * size`, where the index is an exact quotient by that size. */
function bytesOfQuotient(index: Value, size: number): Value | undefined {
  const divisor = isLocal(index) && index.flags & Flag.Exact ? integerIn(index.operands[1]) : undefined;
  if (divisor === undefined) return undefined;
  const isShift = index.op === Op.AShr || index.op === Op.LShr;
  return (isShift ? 2 ** Number(divisor.bits) : Number(signedValue(divisor))) === size ? index.operands[0] : undefined;
}

export const foldGep: Fold = (gep, analyses) => {
  const { operands, type } = gep,
    [pointer, index] = operands,
    { layout } = analyses;
  if (pointer.type !== type) return undefined;
  const offset = constantOffsetOf(gep, layout),
    size = layout.of(gep.subjectType!.erased)?.allocSize;
  if (
    offset === 0 ||
    (offset === undefined &&
      operands.every((operand, i) => i === 0 || isZero(operand) || operand.op === Op.Undef || (i === 1 && size === 0)))
  ) {
    const isSpelledAlike = !analyses.body.module.hasTypedPointers || pointer.writtenType === gep.writtenType;
    if (isSpelledAlike) return replaced(NO_OFFSET, gep, pointer);
  }
  if (type.kind !== TypeKind.Pointer) return undefined;
  const bytes = operands.length === 2 && size! > 1 && index.type === indexTypeOf(gep, analyses) ? bytesOfQuotient(index, size!) : undefined;
  if (bytes !== undefined) {
    return replaced(UNSCALED, gep, newGep(gep.writtenType, type.table.integer(8), [pointer, bytes], gep.flags & IN_BOUNDS));
  }
  if (isScalarGep(pointer)) return mergeGeps(gep, pointer, offset, analyses);
  if (offset === undefined || !isLocal(pointer) || pointer.op !== Op.Select || pointer.useCount > 1) return undefined;
  const [condition, ...arms] = pointer.operands;
  if (!arms.every(arm => variableOf(arm)?.threadLocal === false)) return undefined;
  const moved = arms.map(arm => newGep(gep.writtenType, gep.subjectType!, [arm, ...operands.slice(1)], gep.flags));
  return replaced(OF_SELECT, gep, newInstruction(Op.Select, type, [condition, ...moved]));
};

/** The address that a `getelementptr` of bytes gives, where its pointer is known as a number. */
function addressAsSum(gep: Instruction, type: Type, { layout }: FunctionAnalyses): Value | undefined {
  const [base, index] = gep.operands,
    constant = constantOffsetOf(gep, layout);
  const isInBytes = gep.operands.length === 2 && index.type === type && layout.of(gep.subjectType!.erased)?.allocSize === 1;
  const offset = constant !== undefined ? integer(type, constant) : isInBytes ? index : undefined;
  if (offset === undefined || base.op === Op.Zero) return offset;
  if (offset.op === Op.Sub && offset.operands[1].op === Op.PtrToInt && offset.operands[1].operands[0] === base) return offset.operands[0];
  const isNumber = base.op === Op.IntToPtr && base.operands[0].type === type && gep.useCount === 1;
  return isNumber ? newInstruction(Op.Add, type, [base.operands[0], offset]) : undefined;
}

/** The other round trip, from a pointer and back, would give the pointer a provenance that it did not have. */
export const foldPointerToInteger: Fold = (cast, analyses) => {
  const [pointer] = cast.operands,
    bits = plainPointerBits(pointer.type, analyses.layout),
    to = cast.type.scalar.bits;
  if (isScalarGep(pointer) && to === bits) return replaced(ADDRESS_SUM, cast, addressAsSum(pointer, cast.type, analyses));
  if (pointer.op !== Op.IntToPtr) return undefined;
  const [number] = pointer.operands,
    from = number.type.scalar.bits;
  if (Math.min(from, to) > bits) return undefined;
  return replaced(ROUND_TRIP, cast, from === to ? number : newCast(from < to ? Op.ZExt : Op.Trunc, number, cast.type));
};

export const foldBitcast: Fold = (cast, { body }) => {
  const [inner] = cast.operands;
  if (inner.op !== Op.BitCast) return undefined;
  const [source] = inner.operands;
  const isBack = source.type === cast.type && (!body.module.hasTypedPointers || source.writtenType === cast.writtenType);
  return replaced(CAST_TWICE, cast, isBack ? source : newCast(Op.BitCast, source, cast.writtenType));
};

const isMask = (value: Value): value is Instruction => isLocal(value) && intrinsicOf(value)?.name === 'ptrmask';

export const foldPointerMask: Fold = (call, { layout }) => {
  if (!isMask(call)) return undefined;
  const [pointer, mask, callee] = call.operands,
    constant = integerIn(mask);
  // Older versions of LLVM take a narrow mask, and extend it with zeros.
  const keepsAll =
    mask.type.scalar.bits >= layout.pointer(addressSpaceOf(pointer.type)).bits &&
    ((constant !== undefined && signedValue(constant) === -1n) || (mask.op === Op.PtrToInt && mask.operands[0] === pointer));
  if (keepsAll || isZero(pointer) || (isMask(pointer) && pointer.operands[1] === mask)) return replaced(MASKED, call, pointer);
  const inner = isMask(pointer) && pointer.operands[1].type === mask.type ? integerIn(pointer.operands[1]) : undefined;
  if (inner === undefined || constant === undefined) return undefined;
  const both = inner.bits & constant.bits;
  return replaced(MASKED, call, both === inner.bits ? pointer : copyWith(call, [pointer.operands[0], integer(mask.type, both), callee]));
};
