/** `getelementptr`, `ptrmask`, and casts of pointers. */
import { trailingZeros } from '../../../analysis/evaluate/integers';
import { alignLogOf } from '../../../analysis/facts/transfer';
import { isNullValid, plainPointerBits } from '../../../analysis/evaluate/pointers';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { variableOf } from '../../../analysis/memory/objects';
import { constantOffsetOf } from '../../../analysis/memory/pointers';
import { integer, integerIn, isZero, signedValue } from '../../../ir/constants';
import { Flag, Op, opcodeName } from '../../../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf, memberOf } from '../../../ir/types';
import { type Instruction, type Value, isLocal } from '../../../ir/values';
import { copyWith, newCast, newGep } from '../../../rewrite/build';
import { newInstruction, setOperand } from '../../../rewrite/rewrite';
import { Effect, type Finding } from '../../finding';
import { type Fold, found, replaced, rules, withOperand } from '../rule';
import { newOperandIn, quoted } from '../wording';

export const RULES = rules({
  'gep-zero': {
    reason: 'it adds no offset',
    example: ['%r = getelementptr { i8, i8 }, ptr %p, i64 0, i32 0', 'ret ptr %r'],
  },
  'gep-merge': {
    reason: 'its pointer is itself an offset from there, and the two offsets can be added',
    claim: ({ instruction }) => `${quoted(instruction)} can be computed straight from ${quoted(instruction.operands[0].operands[0])}`,
    example: [
      '%a = getelementptr inbounds [4 x [2 x i8]], ptr %p, i64 0, i64 %i',
      '%r = getelementptr [2 x i8], ptr %a, i64 0, i64 %j',
      'ret ptr %r',
    ],
  },
  'gep-rebase': {
    reason: 'the two constant offsets can be added',
    effect: Effect.Canonicalises,
    example: [
      '%a = getelementptr inbounds i32, ptr %p, i64 2',
      'store i8 0, ptr %a',
      '%r = getelementptr inbounds i8, ptr %a, i64 -1',
      'ret ptr %r',
    ],
  },
  'gep-unscale': {
    reason: 'the index is a number of bytes divided by the size that it is multiplied by',
    example: ['%a = ashr exact i64 %i, 2', '%r = getelementptr i32, ptr %p, i64 %a', 'ret ptr %r'],
  },
  'gep-select': {
    reason: 'both addresses that it may start from are constants',
    example: [
      '@one = constant i32 1',
      '@two = constant i32 2',
      '%a = select i1 %c, ptr @one, ptr @two',
      '%r = getelementptr i8, ptr %a, i64 1',
      'ret ptr %r',
    ],
  },
  'pointer-round-trip': {
    reason: 'the integer comes back from the pointer as it went in',
    example: ['%a = inttoptr i32 %x to ptr', '%r = ptrtoint ptr %a to i64', 'ret i64 %r'],
  },
  'pointer-address-sum': {
    reason: 'the address is a sum of numbers that are at hand',
    example: ['%a = inttoptr i64 %i to ptr', '%b = getelementptr i8, ptr %a, i64 %j', '%r = ptrtoint ptr %b to i64', 'ret i64 %r'],
  },
  'pointer-mask': {
    reason: 'the mask clears nothing that is not cleared already',
    example: ['%a = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -16)', '%r = call ptr @llvm.ptrmask.p0.i64(ptr %a, i64 -4)', 'ret ptr %r'],
  },
  'bitcast-twice': {
    reason: 'two bitcasts in a row are one',
    example: ['%a = bitcast i64 %i to double', '%r = bitcast double %a to <2 x i32>', 'ret <2 x i32> %r'],
  },
  'address-not-null': {
    reason: 'the other choice is null, which cannot be used in this way',
    claim: finding => `This \`${opcodeName(finding.instruction.op)}\` can use ${quoted(newOperandIn(finding))}`,
    title: finding => `Use ${quoted(newOperandIn(finding)).slice(1, -1)} as the address`,
    example: ['%address = select i1 %c, ptr %p, ptr null', '%r = load i32, ptr %address', 'ret i32 %r'],
  },
});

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
  const base = inner.operands[0];
  if (inner.useCount > 1 && innerOffset === undefined) return undefined;
  if (innerOffset !== undefined && innerOffset === -offset!) return replaced(RULES['gep-zero'], gep, base);
  const rule = inner.useCount === 1 ? RULES['gep-merge'] : RULES['gep-rebase'],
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
  return sum && replaced(RULES['gep-merge'], gep, newGep(gep.writtenType, gep.subjectType!, [base, sum], flags & ~Flag.Nuw));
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
  const shifts = index.op === Op.AShr || index.op === Op.LShr;
  return (shifts ? 2 ** Number(divisor.bits) : Number(signedValue(divisor))) === size ? index.operands[0] : undefined;
}

function intoChoices(gep: Instruction, select: Instruction): Finding | undefined {
  const [condition, ...arms] = select.operands;
  if (select.useCount > 1 || !arms.every(arm => variableOf(arm)?.threadLocal === false)) return undefined;
  const moved = arms.map(arm => newGep(gep.writtenType, gep.subjectType!, [arm, ...gep.operands.slice(1)], gep.flags));
  return replaced(RULES['gep-select'], gep, newInstruction(Op.Select, gep.type, [condition, ...moved]));
}

/** `size` is that of the source element type. */
function mayAddNothing({ operands }: Instruction, size: number | undefined): boolean {
  for (let i = size === 0 ? 2 : 1; i < operands.length; i++) if (!isZero(operands[i]) && operands[i].op !== Op.Undef) return false;
  return true;
}

export const foldGep: Fold = (gep, { analyses }) => {
  const { operands, type } = gep,
    pointer = operands[0],
    { layout } = analyses;
  if (pointer.type !== type) return undefined;
  const offset = constantOffsetOf(gep, layout),
    size = offset === undefined ? layout.of(gep.subjectType!.erased)?.allocSize : undefined;
  if (offset === undefined ? mayAddNothing(gep, size) : offset === 0) {
    const isSpelledAlike = !analyses.body.module.hasTypedPointers || pointer.writtenType === gep.writtenType;
    if (isSpelledAlike) return replaced(RULES['gep-zero'], gep, pointer);
  }
  if (type.kind !== TypeKind.Pointer) return undefined;
  const bytes = operands.length === 2 && size !== undefined && size > 1 ? bytesOfQuotient(operands[1], size) : undefined;
  if (bytes !== undefined && operands[1].type === indexTypeOf(gep, analyses)) {
    return replaced(RULES['gep-unscale'], gep, newGep(gep.writtenType, type.table.integer(8), [pointer, bytes], gep.flags & IN_BOUNDS));
  }
  if (isScalarGep(pointer)) return mergeGeps(gep, pointer, offset, analyses);
  return offset !== undefined && isLocal(pointer) && pointer.op === Op.Select ? intoChoices(gep, pointer) : undefined;
};

const isSelect = (op: Op): boolean => op === Op.Select;

/** For a load, a store, or an offset within bounds. Rust's `Option<&T>` leaves such a `select`. */
export const foldNullChoice = withOperand(isSelect, (user, { analyses: { body, layout } }) => {
  const index = user.op === Op.Store ? 1 : 0,
    address = user.operands[index];
  if (address.op !== Op.Select || address.type.kind !== TypeKind.Pointer || isNullValid(address.type, body)) return undefined;
  const [, yes, no] = address.operands;
  if ((yes.op === Op.Zero) === (no.op === Op.Zero)) return undefined;
  const rulesOutNull =
    user.op === Op.GetElementPtr
      ? (user.flags & Flag.InBounds) !== 0 && Boolean(constantOffsetOf(user, layout))
      : (user.flags & Flag.Volatile) === 0 && Boolean(layout.of((user.op === Op.Store ? user.operands[0] : user).type)?.storeSize);
  return rulesOutNull ? found(RULES['address-not-null'], user, setOperand(user, index, yes.op === Op.Zero ? no : yes)) : undefined;
});

/** The address that a `getelementptr` of bytes gives, where its pointer is known as a number. Such a pointer has no provenance left to expose. */
function addressAsSum(gep: Instruction, type: Type, { layout }: FunctionAnalyses): Value | undefined {
  const [base, index] = gep.operands,
    constant = constantOffsetOf(gep, layout);
  const isInBytes = gep.operands.length === 2 && index.type === type && layout.of(gep.subjectType!.erased)?.allocSize === 1;
  const offset = constant !== undefined ? integer(type, constant) : isInBytes ? index : undefined;
  if (offset === undefined || base.op === Op.Zero) return offset;
  const isNumber = base.op === Op.IntToPtr && base.operands[0].type === type && gep.useCount === 1;
  return isNumber ? newInstruction(Op.Add, type, [base.operands[0], offset]) : undefined;
}

/** The other round trip, from a pointer and back, would give the pointer a provenance that it did not have. */
export const foldPointerToInteger: Fold = (cast, { analyses }) => {
  const pointer = cast.operands[0],
    bits = plainPointerBits(pointer.type, analyses.layout),
    to = cast.type.scalar.bits;
  if (isScalarGep(pointer) && to === bits) return replaced(RULES['pointer-address-sum'], cast, addressAsSum(pointer, cast.type, analyses));
  if (pointer.op !== Op.IntToPtr) return undefined;
  const [number] = pointer.operands,
    from = number.type.scalar.bits;
  if (Math.min(from, to) > bits) return undefined;
  return replaced(RULES['pointer-round-trip'], cast, from === to ? number : newCast(from < to ? Op.ZExt : Op.Trunc, number, cast.type));
};

export const foldBitcast: Fold = (cast, { analyses: { body } }) => {
  const inner = cast.operands[0];
  if (inner.op !== Op.BitCast) return undefined;
  const [source] = inner.operands;
  const isBack = source.type === cast.type && (!body.module.hasTypedPointers || source.writtenType === cast.writtenType);
  return replaced(RULES['bitcast-twice'], cast, isBack ? source : newCast(Op.BitCast, source, cast.writtenType));
};

const isMask = (value: Value): value is Instruction => isLocal(value) && intrinsicOf(value)?.name === 'ptrmask';

const MOST_ALIGNMENT_DEPTH = 4;

/** How many of the lowest bits of an address are known to be zero. */
function clearLowBitsOf(pointer: Value, analyses: FunctionAnalyses, depth = 0): number {
  const lowZerosOf = (bits: bigint | undefined): number => (bits ? trailingZeros(bits) : 0);
  if (depth < MOST_ALIGNMENT_DEPTH && isMask(pointer)) {
    return Math.max(lowZerosOf(integerIn(pointer.operands[1])?.bits), clearLowBitsOf(pointer.operands[0], analyses, depth + 1));
  }
  const offset = depth < MOST_ALIGNMENT_DEPTH && isScalarGep(pointer) ? constantOffsetOf(pointer, analyses.layout) : undefined;
  if (offset === undefined) return alignLogOf(pointer, analyses.body);
  return Math.min(lowZerosOf(BigInt(offset)), clearLowBitsOf(pointer.operands[0], analyses, depth + 1));
}

export const foldPointerMask: Fold = (call, { analyses }) => {
  if (!isMask(call)) return undefined;
  const [pointer, mask, callee] = call.operands,
    constant = integerIn(mask);
  // Older versions of LLVM take a narrow mask, and extend it with zeros.
  const keepsAll =
    mask.type.scalar.bits >= analyses.layout.pointer(addressSpaceOf(pointer.type)).bits &&
    ((constant !== undefined && ~signedValue(constant) >> BigInt(Math.max(0, clearLowBitsOf(pointer, analyses))) === 0n) ||
      (mask.op === Op.PtrToInt && mask.operands[0] === pointer));
  if (keepsAll || isZero(pointer) || (isMask(pointer) && pointer.operands[1] === mask))
    return replaced(RULES['pointer-mask'], call, pointer);
  const inner = isMask(pointer) && pointer.operands[1].type === mask.type ? integerIn(pointer.operands[1]) : undefined;
  if (inner === undefined || constant === undefined) return undefined;
  const both = inner.bits & constant.bits;
  return replaced(
    RULES['pointer-mask'],
    call,
    both === inner.bits ? pointer : copyWith(call, [pointer.operands[0], integer(mask.type, both), callee]),
  );
};
