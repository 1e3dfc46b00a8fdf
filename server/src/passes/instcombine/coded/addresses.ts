/** `getelementptr`, casts of pointers, and the comparison and distance of two pointers into one object. */
import { isNullValid, plainPointerBits } from '../../../analysis/evaluate-pointers';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { objectSize, variableOf } from '../../../analysis/objects';
import { constantOffsetOf } from '../../../analysis/pointers';
import { boolean, integer, integerIn, isZero, signedValue, zero } from '../../../ir/constants';
import { Flag, INTEGER_PREDICATES, Op, Outcome } from '../../../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf, memberOf } from '../../../ir/types';
import { type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { newCast, newComparison, newGep } from '../../../rewrite/build';
import { newInstruction } from '../../../rewrite/rewrite';
import { Effect, type Finding } from '../../finding';
import { type Fold, replaced, valueRule } from './declare';

const NO_OFFSET = valueRule('gep-zero', 'it adds no offset');
const MERGED = valueRule('gep-merge', 'two offsets in a row are one');
const REBASED = valueRule('gep-rebase', 'a constant offset from a constant offset is one from the first pointer', Effect.Canonicalises);
const UNSCALED = valueRule('gep-unscale', 'the index is a number of bytes divided by the size that it is multiplied by');
const OF_SELECT = valueRule('gep-select', 'both addresses that it may start from are constants');
const DISTANCE = valueRule('pointer-distance', 'both pointers are offsets from the same one');
const COMPARED_OFFSETS = valueRule('pointer-compare-offsets', 'both pointers are offsets from the same one');
const DISTINCT = valueRule('pointer-compare-objects', 'the pointers lie inside different objects');
const COMPARED_ADDRESSES = valueRule('pointer-compare-casts', 'the casts keep every bit of the addresses');
const OFFSET_FROM_NULL = valueRule('pointer-compare-null', 'an offset within bounds neither reaches null nor leaves it');
const ROUND_TRIP = valueRule('pointer-round-trip', 'the integer comes back from the pointer as it went in');
const CAST_TWICE = valueRule('bitcast-twice', 'two bitcasts in a row are one');

const IN_BOUNDS = Flag.InBounds | Flag.Nusw;

const indexTypeOf = ({ type }: Value, { layout }: FunctionAnalyses): Type => type.table.integer(layout.pointer(addressSpaceOf(type)).indexBits);

const isScalarGep = (value: Value): value is Instruction => value.op === Op.GetElementPtr && value.type.kind === TypeKind.Pointer;

/** The type of what a `getelementptr` points to, erased. */
function resultElementOf({ subjectType, operands }: Instruction): Type | undefined {
  let type: Type | undefined = subjectType!.erased;
  for (let i = 2; i < operands.length && type !== undefined; i++) {
    type = type.kind === TypeKind.Struct ? memberOf(type, Number(integerIn(operands[i])?.bits)) : type.kind === TypeKind.Array ? type.element : undefined;
  }
  return type;
}

function mergeGeps(gep: Instruction, inner: Instruction, offset: number | undefined, analyses: FunctionAnalyses): Finding | undefined {
  const { layout, body: { module } } = analyses, innerOffset = offset === undefined ? undefined : constantOffsetOf(inner, layout), [base] = inner.operands;
  if (inner.useCount > 1 && innerOffset === undefined) return undefined;
  if (innerOffset !== undefined && innerOffset === -offset!) return replaced(NO_OFFSET, gep, base);
  const rule = inner.useCount === 1 ? MERGED : REBASED, shared = gep.flags & inner.flags;
  // Two offsets that each fit need not fit together, unless both stay in one object.
  const flags = shared & Flag.InBounds ? shared : shared & Flag.Nuw;
  // Going on into the same type keeps the fields readable.
  if (inner.operands.length > 1 && isZero(gep.operands[1]) && resultElementOf(inner) === gep.subjectType!.erased) {
    return replaced(rule, gep, newGep(gep.writtenType, inner.subjectType!, [...inner.operands, ...gep.operands.slice(2)], flags));
  }
  const index = indexTypeOf(gep, analyses);
  if (innerOffset !== undefined) {
    const bytes = integer(index, innerOffset + offset!), isForward = innerOffset >= 0 && offset! >= 0;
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
  const added = a.op === Op.Add ? integerIn(a.operands[1]) : undefined, other = integerIn(b);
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
  const { operands, type } = gep, [pointer, index] = operands, { layout } = analyses;
  if (pointer.type !== type) return undefined;
  const offset = constantOffsetOf(gep, layout), size = layout.of(gep.subjectType!.erased)?.allocSize;
  if (offset === 0 || (offset === undefined && operands.every((operand, i) => i === 0 || isZero(operand) || operand.op === Op.Undef || (i === 1 && size === 0)))) {
    const isSpelledAlike = !analyses.body.module.hasTypedPointers || pointer.writtenType === gep.writtenType;
    if (isSpelledAlike) return replaced(NO_OFFSET, gep, pointer);
  }
  if (type.kind !== TypeKind.Pointer) return undefined;
  const bytes = operands.length === 2 && size! > 1 && index.type === indexTypeOf(gep, analyses) ? bytesOfQuotient(index, size!) : undefined;
  if (bytes !== undefined) return replaced(UNSCALED, gep, newGep(gep.writtenType, type.table.integer(8), [pointer, bytes], gep.flags & IN_BOUNDS));
  if (isScalarGep(pointer)) return mergeGeps(gep, pointer, offset, analyses);
  if (offset === undefined || !isLocal(pointer) || pointer.op !== Op.Select || pointer.useCount > 1) return undefined;
  const [condition, ...arms] = pointer.operands;
  if (!arms.every(arm => variableOf(arm)?.threadLocal === false)) return undefined;
  const moved = arms.map(arm => newGep(gep.writtenType, gep.subjectType!, [arm, ...operands.slice(1)], gep.flags));
  return replaced(OF_SELECT, gep, newInstruction(Op.Select, type, [condition, ...moved]));
};

/** A pointer as `base + index * scale + offset`. */
interface Sum {
  readonly base: Value;
  readonly index: Value | undefined;
  readonly scale: number;
  readonly offset: number;
  /** Those that every step has. */
  readonly flags: number;
}

const MOST_STEPS = 6;

/** The pointer as a sum from itself, and then from each pointer that it is an offset of, while one index is enough. */
function sumsOf(pointer: Value, analyses: FunctionAnalyses): Sum[] {
  const { layout } = analyses, sums: Sum[] = [{ base: pointer, index: undefined, scale: 0, offset: 0, flags: IN_BOUNDS | Flag.Nuw }];
  for (let sum = sums[0]; sums.length < MOST_STEPS; sums.push(sum)) {
    const step = isLocal(sum.base) ? sum.base : sum.base.expression;
    if (step === undefined || !isScalarGep(step)) break;
    const { operands } = step, [base] = operands, flags = sum.flags & step.flags, offset = constantOffsetOf(step, layout), index = operands.at(-1)!;
    if (offset !== undefined) {
      sum = { ...sum, base, flags, offset: sum.offset + offset };
      continue;
    }
    const element = resultElementOf(step), scale = element && layout.of(element)?.allocSize;
    if (sum.index !== undefined || !scale || index.type !== indexTypeOf(pointer, analyses) || index.op === Op.Undef || !operands.slice(1, -1).every(isZero)) break;
    sum = { base, flags, index, scale, offset: sum.offset };
  }
  return sums;
}

function sumsFromOneBase(left: Value, right: Value, analyses: FunctionAnalyses): [Sum, Sum] | undefined {
  const mayBeOffset = ({ op }: Value): boolean => op === Op.GetElementPtr || op === Op.Expression;
  if (left.type.kind !== TypeKind.Pointer || left.type !== right.type || !(mayBeOffset(left) || mayBeOffset(right))) return undefined;
  const others = sumsOf(right, analyses);
  for (const sum of sumsOf(left, analyses)) {
    const other = others.find(({ base }) => base === sum.base && base.op !== Op.Undef);
    if (other !== undefined) return [sum, other];
  }
  return undefined;
}

export const foldDistance: Fold = (sub, analyses) => {
  const [left, right] = sub.operands.map(operand => (isLocal(operand) ? operand : operand.expression));
  if (left?.op !== Op.PtrToInt || right?.op !== Op.PtrToInt) return undefined;
  const { type } = sub, bits = plainPointerBits(left.operands[0].type, analyses.layout), sums = sumsFromOneBase(left.operands[0], right.operands[0], analyses);
  if (sums === undefined || type.bits > bits) return undefined;
  const [a, b] = sums, offset = a.offset - b.offset, scale = a.scale || b.scale;
  if (a.index === b.index && a.scale === b.scale) return replaced(DISTANCE, sub, integer(type, offset));
  if (type.bits < bits || (a.index !== undefined && b.index !== undefined && a.scale !== b.scale)) return undefined;
  let distance = b.index === undefined ? a.index! : newInstruction(Op.Sub, type, [a.index ?? integer(type, 0), b.index]);
  if (scale > 1) distance = newInstruction(Op.Mul, type, [distance, integer(type, scale)], b.index === undefined && a.flags & Flag.InBounds ? Flag.Nsw : 0);
  return replaced(DISTANCE, sub, offset === 0 ? distance : newInstruction(Op.Add, type, [distance, integer(type, offset)]));
};

const isEquality = (predicate: number): boolean => predicate === INTEGER_PREDICATES.eq || predicate === INTEGER_PREDICATES.ne;

function compareOffsets({ predicate, type }: Instruction, [a, b]: [Sum, Sum], index: Type): Value | undefined {
  // Addresses inside one object are in the order of their signed offsets.
  const isInBounds = (a.flags & b.flags & Flag.InBounds) !== 0, asSigned = isEquality(predicate) ? predicate : predicate | Outcome.Signed;
  if (predicate & Outcome.Signed || !(isInBounds || isEquality(predicate))) return undefined;
  if (a.index === b.index && a.scale === b.scale) {
    const difference = integer(index, a.offset - b.offset).bits === 0n ? 0 : a.offset - b.offset;
    return boolean(type, (predicate & (difference === 0 ? Outcome.Equal : difference < 0 ? Outcome.Less : Outcome.Greater)) !== 0);
  }
  const scale = a.scale || b.scale, steps = (b.offset - a.offset) / scale;
  if (!Number.isInteger(steps) || (!isInBounds && scale > 1)) return undefined;
  if (a.index !== undefined && b.index !== undefined) return a.scale === b.scale && steps === 0 ? newComparison(Op.ICmp, asSigned, a.index, b.index) : undefined;
  return newComparison(Op.ICmp, asSigned, a.index ?? integer(index, -steps), b.index ?? integer(index, steps));
}

/** The object that surely has a byte at this pointer. */
function objectAround(pointer: Value, analyses: FunctionAnalyses): Value | undefined {
  const { object, base, offset } = analyses.aliasing.addresses.of(pointer);
  return base.terms.length === 0 && offset >= 0 && offset < (objectSize(object, analyses.body) ?? 0) ? object : undefined;
}

function areInDistinctObjects(left: Value, right: Value, analyses: FunctionAnalyses): boolean {
  const a = objectAround(left, analyses), b = a && objectAround(right, analyses);
  if (a === undefined || b === undefined || a === b || ![a, b].every(object => object.op === Op.Alloca || object.op === Op.Argument || isConstant(object))) return false;
  // Allocas may share their place when their lifetimes do not overlap, and the evaluator knows when two globals do.
  const livesThroughout = (object: Value): boolean => object.op !== Op.Alloca
    || ((object as Instruction).block!.id === 0 && !analyses.uses.some(object as Instruction, user => user.op === Op.BitCast || (user.op === Op.Call && user.type.kind === TypeKind.Void)));
  return isConstant(a) !== isConstant(b) || (!isConstant(a) && livesThroughout(a) && livesThroughout(b));
}

export const foldPointerComparison: Fold = (comparison, analyses) => {
  const { operands: [left, right], predicate, type } = comparison;
  if (left.op === Op.PtrToInt || left.op === Op.IntToPtr) {
    const [inner] = left.operands, [pointer, number] = left.op === Op.PtrToInt ? [inner, left] : [left, inner];
    if (number.type.scalar.bits !== plainPointerBits(pointer.type, analyses.layout)) return undefined;
    const other = right.op === left.op && right.operands[0].type === inner.type ? right.operands[0] : isZero(right) ? zero(inner.type) : undefined;
    return other && replaced(COMPARED_ADDRESSES, comparison, newComparison(Op.ICmp, predicate, inner, other));
  }
  if (left.type.kind !== TypeKind.Pointer) return undefined;
  const sums = sumsFromOneBase(left, right, analyses);
  if (sums !== undefined) return replaced(COMPARED_OFFSETS, comparison, compareOffsets(comparison, sums, indexTypeOf(left, analyses)));
  if (!isEquality(predicate)) return undefined;
  if (right.op !== Op.Zero) return areInDistinctObjects(left, right, analyses) ? replaced(DISTINCT, comparison, boolean(type, predicate === INTEGER_PREDICATES.ne)) : undefined;
  const staysInObject = isScalarGep(left) && left.flags & Flag.InBounds && !isNullValid(left.type, analyses.body);
  return staysInObject ? replaced(OFFSET_FROM_NULL, comparison, newComparison(Op.ICmp, predicate, left.operands[0], right)) : undefined;
};

/** The other round trip, from a pointer and back, would give the pointer a provenance that it did not have. */
export const foldPointerToInteger: Fold = (cast, analyses) => {
  const [pointer] = cast.operands, bits = plainPointerBits(pointer.type, analyses.layout), to = cast.type.scalar.bits;
  if (pointer.op !== Op.IntToPtr) return undefined;
  const [number] = pointer.operands, from = number.type.scalar.bits;
  if (Math.min(from, to) > bits) return undefined;
  return replaced(ROUND_TRIP, cast, from === to ? number : newCast(from < to ? Op.ZExt : Op.Trunc, number, cast.type));
};

export const foldBitcast: Fold = (cast, { body }) => {
  const [inner] = cast.operands;
  if (inner.op !== Op.BitCast) return undefined;
  const [source] = inner.operands, isBack = source.type === cast.type && (!body.module.hasTypedPointers || source.writtenType === cast.writtenType);
  return replaced(CAST_TWICE, cast, isBack ? source : newCast(Op.BitCast, source, cast.writtenType));
};
