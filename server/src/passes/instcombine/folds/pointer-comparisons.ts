/** The comparison and the distance of two pointers, and the comparison of an entry of a constant table. */
import { evaluate } from '../../../analysis/evaluate/evaluate';
import { constantContentsOf, readConstant } from '../../../analysis/evaluate/memory';
import { isNullValid, plainPointerBits } from '../../../analysis/evaluate/pointers';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { intrinsicOf, isPlainAccess } from '../../../analysis/memory/effects';
import { argumentHas, isOwnObject, objectSize, variableOf } from '../../../analysis/memory/objects';
import { constantOffsetOf, isOffset } from '../../../analysis/memory/pointers';
import { boolean, integer, integerIn, isZero, zero } from '../../../ir/constants';
import { IntrinsicKind } from '../../../ir/intrinsics';
import { Flag, INTEGER_PREDICATES, Op, Outcome, isCall, isEquality } from '../../../ir/opcodes';
import { type Type, TypeKind } from '../../../ir/types';
import { type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { newComparison } from '../../../rewrite/build';
import { newInstruction } from '../../../rewrite/rewrite';
import { savingOf } from '../cost';
import { replaced, rules, withFirstOperand, withOperand } from '../rule';
import { IN_BOUNDS, indexTypeOf, isScalarGep, resultElementOf } from './addresses';
import { isNewExpression } from './allocations';

export const RULES = rules({
  'pointer-distance': {
    reason: 'both pointers are offsets from the same one',
    example: [
      '%a = getelementptr i8, ptr %p, i64 %i',
      '%m = ptrtoint ptr %a to i64',
      '%n = ptrtoint ptr %p to i64',
      '%r = sub i64 %m, %n',
      'ret i64 %r',
    ],
  },
  'pointer-compare-offsets': {
    reason: 'both pointers are offsets from the same one',
    example: ['%a = getelementptr inbounds i32, ptr %p, i64 %i', '%r = icmp ult ptr %a, %p', 'ret i1 %r'],
  },
  'pointer-compare-objects': {
    reason: 'the pointers lie inside different objects',
    level: 'information',
    example: ['%a = alloca i32', '%b = alloca i32', '%r = icmp eq ptr %a, %b', 'ret i1 %r'],
  },
  'pointer-compare-casts': {
    reason: 'the casts keep every bit of the addresses',
    example: ['%m = ptrtoint ptr %p to i64', '%n = ptrtoint ptr %q to i64', '%r = icmp ult i64 %m, %n', 'ret i1 %r'],
  },
  'pointer-compare-null': {
    reason: 'an offset within bounds neither reaches null nor leaves it',
    example: ['%a = getelementptr inbounds i32, ptr %p, i64 %i', '%r = icmp eq ptr %a, null', 'ret i1 %r'],
  },
  'table-compare': {
    reason: 'the value is loaded from a constant table, and the comparison has been tried on every entry',
    level: 'information',
    example: [
      '@text = constant [6 x i8] c"hello\\00", align 4',
      '%a = getelementptr inbounds i8, ptr @text, i64 %i',
      '%l = load i8, ptr %a',
      '%r = icmp eq i8 %l, 111',
      'ret i1 %r',
    ],
  },
});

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
  const { layout } = analyses,
    sums: Sum[] = [{ base: pointer, index: undefined, scale: 0, offset: 0, flags: IN_BOUNDS | Flag.Nuw }];
  for (let sum = sums[0]; sums.length < MOST_STEPS; sums.push(sum)) {
    const step = isLocal(sum.base) ? sum.base : sum.base.expression;
    if (step === undefined || !isScalarGep(step)) break;
    const { operands } = step,
      base = operands[0],
      flags = sum.flags & step.flags,
      offset = constantOffsetOf(step, layout);
    const index = operands[operands.length - 1];
    if (offset !== undefined) {
      sum = { base, index: sum.index, scale: sum.scale, offset: sum.offset + offset, flags };
      continue;
    }
    const element = resultElementOf(step),
      scale = element && layout.of(element)?.allocSize;
    // A constant index that gave no offset may be a field's number.
    if (
      sum.index !== undefined ||
      !scale ||
      index.type !== indexTypeOf(pointer, analyses) ||
      isConstant(index) ||
      !operands.slice(1, -1).every(isZero)
    ) {
      break;
    }
    sum = { base, index, scale, offset: sum.offset, flags };
  }
  return sums;
}

const mayBeOffset = (op: Op): boolean => op === Op.GetElementPtr || op === Op.Expression;

/** The pointer before all offsets, or undefined where they are many. Two pointers with a base in common have the same. */
function originOf(pointer: Value): Value | undefined {
  for (let steps = 0; steps < 2 * MOST_STEPS; steps++) {
    const step = isLocal(pointer) ? pointer : pointer.expression;
    if (step === undefined || !isScalarGep(step)) return pointer;
    pointer = step.operands[0];
  }
  return undefined;
}

function sumsFromOneBase(left: Value, right: Value, analyses: FunctionAnalyses): [Sum, Sum] | undefined {
  if (left.type.kind !== TypeKind.Pointer || left.type !== right.type || !(mayBeOffset(left.op) || mayBeOffset(right.op))) return undefined;
  const first = originOf(left),
    second = originOf(right);
  if (first !== second && first !== undefined && second !== undefined) return undefined;
  const others = sumsOf(right, analyses);
  for (const sum of sumsOf(left, analyses)) {
    const other = others.find(({ base }) => base === sum.base && base.op !== Op.Undef);
    if (other !== undefined) return [sum, other];
  }
  return undefined;
}

const mayBeAddress = (op: Op): boolean => op === Op.PtrToInt || op === Op.Expression;

export const foldDistance = withFirstOperand(mayBeAddress, (sub, { analyses }) => {
  const [left, right] = sub.operands.map(operand => (isLocal(operand) ? operand : operand.expression));
  if (left?.op !== Op.PtrToInt || right?.op !== Op.PtrToInt) return undefined;
  const { type } = sub,
    bits = plainPointerBits(left.operands[0].type, analyses.layout);
  const sums = sumsFromOneBase(left.operands[0], right.operands[0], analyses);
  if (sums === undefined || type.bits > bits) return undefined;
  const [a, b] = sums,
    offset = a.offset - b.offset,
    scale = a.scale || b.scale;
  if (a.index === b.index && a.scale === b.scale) return replaced(RULES['pointer-distance'], sub, integer(type, offset));
  if (type.bits < bits || (a.index !== undefined && b.index !== undefined && a.scale !== b.scale)) return undefined;
  let distance = b.index === undefined ? a.index! : newInstruction(Op.Sub, type, [a.index ?? integer(type, 0), b.index]);
  const fits = b.index === undefined && (a.flags & Flag.InBounds) !== 0;
  if (scale > 1) distance = newInstruction(Op.Mul, type, [distance, integer(type, scale)], fits ? Flag.Nsw : 0);
  if (offset !== 0) distance = newInstruction(Op.Add, type, [distance, integer(type, offset)]);
  return savingOf(sub, distance) >= 0 ? replaced(RULES['pointer-distance'], sub, distance) : undefined;
});

function compareOffsets({ predicate, type }: Instruction, [a, b]: [Sum, Sum], index: Type): Value | undefined {
  // Addresses inside one object are in the order of their signed offsets.
  const isInBounds = (a.flags & b.flags & Flag.InBounds) !== 0,
    asSigned = isEquality(predicate) ? predicate : predicate | Outcome.Signed;
  if (predicate & Outcome.Signed || !(isInBounds || isEquality(predicate))) return undefined;
  if (a.index === b.index && a.scale === b.scale) {
    const difference = integer(index, a.offset - b.offset).bits === 0n ? 0 : a.offset - b.offset;
    return boolean(type, (predicate & (difference === 0 ? Outcome.Equal : difference < 0 ? Outcome.Less : Outcome.Greater)) !== 0);
  }
  const scale = a.scale || b.scale,
    steps = (b.offset - a.offset) / scale;
  if (!Number.isInteger(steps) || (!isInBounds && scale > 1)) return undefined;
  if (a.index !== undefined && b.index !== undefined) {
    return a.scale === b.scale && steps === 0 ? newComparison(Op.ICmp, asSigned, a.index, b.index) : undefined;
  }
  return newComparison(Op.ICmp, asSigned, a.index ?? integer(index, -steps), b.index ?? integer(index, steps));
}

const MOST_USES = 32;

const isMarker = (user: Instruction): boolean => intrinsicOf(user)?.kind === IntrinsicKind.Lifetime;

/** Allocas may share their place when their lifetimes do not overlap. */
function livesThroughout(object: Instruction, { uses }: FunctionAnalyses): boolean {
  const mayMark = (user: Instruction): boolean =>
    isMarker(user) || (isOffset(user) && (user.useCount > MOST_USES || uses.some(user, isMarker)));
  return object.op === Op.Argument || (object.block!.id === 0 && object.useCount <= MOST_USES && !uses.some(object, mayMark));
}

/** The size that C++'s `new` is asked for, or zero. */
const sizeOfNew = (object: Value): number =>
  isCall(object.op) && isNewExpression(object as Instruction) ? Number(integerIn(object.operands[0])?.bits ?? 0) : 0;

const mayBeOwn = ({ op }: Value): boolean => op === Op.Alloca || op === Op.Argument || isCall(op);

function areInDistinctObjects(left: Value, right: Value, analyses: FunctionAnalyses): boolean {
  const {
      body,
      aliasing: { addresses },
    } = analyses,
    a = addresses.of(left),
    b = addresses.of(right);
  if (a.object === b.object || a.base.terms.length + b.base.terms.length > 0) return false;
  if (!mayBeOwn(a.object) && !mayBeOwn(b.object)) return false;
  const objects = [a.object, b.object];
  const isOnStack = (object: Value): boolean => object.op === Op.Alloca || argumentHas(object, 'byval', body);
  // Two allocations may have one address, one after the other; the evaluator knows when two globals do.
  const isApart = (object: Value, other: Value): boolean =>
    isOnStack(object)
      ? isOnStack(other)
        ? objects.every(one => livesThroughout(one as Instruction, analyses))
        : other.op !== Op.Argument
      : isCall(object.op) && isOwnObject(object, body) && variableOf(other)?.threadLocal === false;
  if (!isApart(a.object, b.object) && !isApart(b.object, a.object)) return false;
  // If the pointers were equal, the one object would start this far into the other.
  const distance = a.offset - b.offset,
    [first, second] = objects.map(object => objectSize(object, body) ?? sizeOfNew(object));
  const mayBeNull = objects.some(object => isCall(object.op)) && (distance !== 0 || isNullValid(left.type, body));
  return !mayBeNull && first > 0 && second > 0 && (distance >= 0 ? distance < first : -distance < second);
}

/** Both choices of a `select`, or the pointer itself. */
const choicesOf = (pointer: Value): readonly Value[] => (pointer.op === Op.Select ? pointer.operands.slice(1) : [pointer]);

/** A comparison with a number or with null is left as it is, unless the other side is a cast or an offset. */
const mayDecidePointers = (op: Op, isFirst: boolean): boolean =>
  isFirst ? op === Op.PtrToInt || op === Op.IntToPtr || mayBeOffset(op) : op !== Op.Integer && op !== Op.Zero;

export const foldPointerComparison = withOperand(mayDecidePointers, (comparison, { analyses }) => {
  const { operands, predicate, type } = comparison,
    { 0: left, 1: right } = operands;
  if (left.op === Op.PtrToInt || left.op === Op.IntToPtr) {
    const [inner] = left.operands,
      [pointer, number] = left.op === Op.PtrToInt ? [inner, left] : [left, inner];
    if (number.type.scalar.bits !== plainPointerBits(pointer.type, analyses.layout)) return undefined;
    const other =
      right.op === left.op && right.operands[0].type === inner.type ? right.operands[0] : isZero(right) ? zero(inner.type) : undefined;
    return other && replaced(RULES['pointer-compare-casts'], comparison, newComparison(Op.ICmp, predicate, inner, other));
  }
  if (left.type.kind !== TypeKind.Pointer) return undefined;
  const sums = sumsFromOneBase(left, right, analyses);
  if (sums !== undefined)
    return replaced(RULES['pointer-compare-offsets'], comparison, compareOffsets(comparison, sums, indexTypeOf(left, analyses)));
  if (!isEquality(predicate)) return undefined;
  if (right.op !== Op.Zero) {
    return choicesOf(left).every(a => choicesOf(right).every(b => areInDistinctObjects(a, b, analyses)))
      ? replaced(RULES['pointer-compare-objects'], comparison, boolean(type, predicate === INTEGER_PREDICATES.ne))
      : undefined;
  }
  const staysInObject = isScalarGep(left) && left.flags & Flag.InBounds && !isNullValid(left.type, analyses.body);
  return staysInObject
    ? replaced(RULES['pointer-compare-null'], comparison, newComparison(Op.ICmp, predicate, left.operands[0], right))
    : undefined;
});

const MOST_ENTRIES = 256;

const isLoad = (op: Op): boolean => op === Op.Load;

/** `load (gep @table, i) predicate constant`, where the indices for which that holds are none, all, or one run. */
export const foldTableComparison = withFirstOperand(isLoad, (comparison, { analyses }) => {
  const { operands, type } = comparison,
    load = operands[0] as Instruction,
    right = operands[1];
  if (!isConstant(right) || !isScalarGep(load.operands[0]) || !isConstant(load.operands[0].operands[0])) {
    return undefined;
  }
  const { layout, body, aliasing } = analyses,
    [gep] = load.operands,
    {
      object,
      base: { terms },
      offset,
    } = aliasing.addresses.of(gep);
  const contents = constantContentsOf(object, body.module),
    [term] = terms;
  // Without `inbounds`, an index that wraps could reach any entry.
  if (
    contents === undefined ||
    terms.length !== 1 ||
    !isPlainAccess(load) ||
    (gep.flags & Flag.InBounds) === 0 ||
    type.kind === TypeKind.Vector
  ) {
    return undefined;
  }
  const index = term.value,
    { scale } = term,
    size = layout.of(load.type)!.storeSize;
  const count = Math.floor(((objectSize(object, body) ?? NaN) - size - offset) / scale) + 1;
  const isDirect = gep.operands.includes(index) && index.type.bits > 8;
  if (
    !isDirect ||
    offset < 0 ||
    offset >= scale ||
    !(count > 0 && count <= MOST_ENTRIES) ||
    index.type.bits > indexTypeOf(gep, analyses).bits
  ) {
    return undefined;
  }
  const answers = Array.from({ length: count }, (_, i) => {
    const entry = readConstant(contents, offset + i * scale, load.type, layout);
    return (entry && evaluate(comparison, [entry, right], body))?.bits ?? '?';
  }).join('');
  const test = (predicate: number, bound: number): Value => newComparison(Op.ICmp, predicate, index, integer(index.type, bound));
  const { eq, ne, ult, ugt } = INTEGER_PREDICATES,
    first = answers.indexOf('1'),
    firstNot = answers.indexOf('0');
  return replaced(
    RULES['table-compare'],
    comparison,
    /^(?:0+|1+)$/.test(answers)
      ? boolean(type, first === 0)
      : /^0*10*$/.test(answers)
        ? test(eq, first)
        : /^1*01*$/.test(answers)
          ? test(ne, firstNot)
          : /^1+0+$/.test(answers)
            ? test(ult, firstNot)
            : /^0+1+$/.test(answers)
              ? test(ugt, first - 1)
              : undefined,
  );
});
