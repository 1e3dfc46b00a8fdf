/** The memory intrinsics, and the markers that say nothing any more. */
import { attachedNode, nodeIn } from '../../../analysis/metadata-operands';
import type { Aliasing } from '../../../analysis/memory/aliasing';
import { Location } from '../../../analysis/memory/location';
import { alignLogOf, isVolatileCall } from '../../../analysis/memory/calls';
import { filledWith, valueSeenAt } from '../../../analysis/memory/contents';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { lanesOf } from '../../../analysis/evaluate/evaluate';
import { constantContentsOf, readConstant } from '../../../analysis/evaluate/memory';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { objectSize } from '../../../analysis/memory/objects';
import { lineOf } from '../../../analysis/wording';
import { hasAttribute } from '../../../ir/attributes';
import { integer, integerIn, isUndefined, isZero, sameValue, scalarOf } from '../../../ir/constants';
import { IntrinsicKind, type IntrinsicName } from '../../../ir/intrinsics';
import { Flag, Op } from '../../../ir/opcodes';
import { type Type, isAggregate } from '../../../ir/types';
import { type Constant, type Instruction, type Value, argumentCountOf, attachmentOf, isConstant } from '../../../ir/values';
import { intrinsicCallee, newLoad, newStore } from '../../../rewrite/build';
import { erase, setOperand } from '../../../rewrite/rewrite';
import { Effect, type Finding } from '../../finding';
import { type Fold, found, replaced, replacedCall, rules } from '../rule';
import { isInert } from './stores';

export const RULES = rules({
  'memory-no-bytes': {
    reason: 'it writes no bytes, or only poison',
    effect: Effect.Removes,
    claim: () => 'This call does nothing',
    title: () => 'Remove the call',
    example: [
      'call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 0, i1 false)',
      'call void @llvm.memset.p0.i64(ptr %p, i8 poison, i64 %i, i1 false)',
      'ret void',
    ],
  },
  'memory-onto-itself': {
    reason: 'it copies the bytes onto themselves',
    level: 'information',
    effect: Effect.Removes,
    claim: () => 'This call does nothing',
    title: () => 'Remove the call',
    example: ['call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 %i, i1 false)', 'ret void'],
  },
  'memory-as-store': {
    reason: 'it writes one value of 1, 2, 4 or 8 bytes, which a single `store` can do',
    effect: Effect.Canonicalises,
    claim: () => 'This can be a store',
    title: () => 'Replace with a store',
    example: [
      '@text = constant [6 x i8] c"hello\\00", align 4',
      'call void @llvm.memcpy.p0.p0.i64(ptr align 2 %p, ptr @text, i64 2, i1 false)',
      'ret void',
    ],
  },
  'memmove-apart': {
    reason: 'its source and destination cannot overlap',
    claim: () => 'This can be a `memcpy`',
    title: () => 'Replace with llvm.memcpy',
    example: [
      '@text = constant [6 x i8] c"hello\\00", align 4',
      'call void @llvm.memmove.p0.p0.i64(ptr %p, ptr @text, i64 %i, i1 false)',
      'ret void',
    ],
  },
  'masked-store-full': {
    reason: 'its mask lets every lane through',
    claim: () => 'This can be a plain store',
    title: () => 'Replace with a store',
    example: ['call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr %p, i32 2, <2 x i1> <i1 true, i1 true>)', 'ret void'],
  },
  'masked-load-uniform': {
    reason: 'its mask is the same in every lane',
    example: ['%r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, <2 x i1> zeroinitializer, <2 x i32> %v)', 'ret <2 x i32> %r'],
  },
  'lifetime-empty': {
    reason: 'nothing happens between the start and the end of this lifetime',
    effect: Effect.Removes,
    claim: ({ evidence: [start] }) => `This marker and the one on ${lineOf(start.instruction)} do nothing`,
    title: () => 'Remove both markers',
    example: [
      '%a = alloca i8',
      'call void @use(ptr %a)',
      'call void @llvm.lifetime.start.p0(ptr %a)',
      'call void @llvm.lifetime.end.p0(ptr %a)',
      'ret void',
    ],
  },
  'assume-known': {
    reason: 'it is true, or has just been made',
    effect: Effect.Removes,
    claim: () => 'This assumption does nothing',
    title: () => 'Remove the assumption',
    example: ['call void @llvm.assume(i1 true)', 'ret void'],
  },
  'scope-unused': {
    reason: 'no two accesses are told apart by its scope',
    effect: Effect.Removes,
    claim: () => 'This declaration does nothing',
    title: () => 'Remove the declaration',
    example: [
      '!2 = !{!3}',
      '!3 = distinct !{!3, !4}',
      '!4 = distinct !{!4}',
      'call void @llvm.experimental.noalias.scope.decl(metadata !2)',
      'store i8 0, ptr %p, !alias.scope !2',
      'store i8 0, ptr %q',
      'ret void',
    ],
  },
  'object-size': {
    reason: 'the object and the place in it are known',
    example: [
      '%buffer = alloca [16 x i8]',
      '%rest = getelementptr i8, ptr %buffer, i64 2',
      '%r = call i64 @llvm.objectsize.i64.p0(ptr %rest, i1 false, i1 false, i1 false)',
      'ret i64 %r',
    ],
  },
});

const MOST_SCANNED = 16;

const insteadOf = (call: Instruction, added: Instruction): Finding['rewrite'] => [
  { kind: 'insert', instruction: call, added },
  ...erase(call),
];

/** Under `!tbaa`, a copy onto itself is how a program lets the same bytes be read as another type. */
const usesTypeTags = ({ body }: FunctionAnalyses): boolean => body.values.some(value => attachmentOf(value, 'tbaa') !== undefined);

/** The one value that a small copy moves. It keeps the type that it was stored with, so a pointer stays a pointer. */
function valueCopiedBy(copy: Instruction, size: number, type: Type, analyses: FunctionAnalyses): Value | undefined {
  const { layout, aliasing, body } = analyses,
    address = aliasing.addresses.of(copy.operands[1]),
    constant = constantContentsOf(address.object, body.module);
  if (constant !== undefined) {
    const part = address.base.terms.length === 0 ? readConstant(constant, address.offset, type, layout) : undefined;
    return part?.op === Op.Integer ? part : undefined;
  }
  const source = new Location(address, address.offset, address.offset + size, true, undefined),
    seen = valueSeenAt(copy, source, type, analyses);
  if (seen === undefined || seen.offset !== 0 || isUndefined(seen.value) || seen.value.op === Op.Opaque) return undefined;
  return layout.bitsOf(seen.value.type) === type.bits && !isAggregate(seen.value.type) ? seen.value : undefined;
}

function foldTransfer(call: Instruction, name: IntrinsicName, analyses: FunctionAnalyses): Finding | undefined {
  const [to, from, length] = call.operands,
    { aliasing, layout } = analyses,
    isSet = name.startsWith('memset');
  if (isZero(length)) return found(RULES['memory-no-bytes'], call, erase(call));
  if (isVolatileCall(call)) return undefined;
  if (isSet && from.op === Op.Poison) return found(RULES['memory-no-bytes'], call, erase(call));
  if (!isSet && sameValue(to, from)) return usesTypeTags(analyses) ? undefined : found(RULES['memory-onto-itself'], call, erase(call));
  if (name.endsWith('atomic')) return undefined;
  const size = Number(integerIn(length)?.bits);
  if (size === 1 || size === 2 || size === 4 || size === 8) {
    const type = call.type.table.integer(8 * size),
      value = isSet ? filledWith(from, type, layout) : valueCopiedBy(call, size, type, analyses);
    if (value !== undefined) return found(RULES['memory-as-store'], call, insteadOf(call, newStore(value, to, alignLogOf(call, 0))));
  }
  if (name !== 'memmove') return undefined;
  // The call's own metadata speaks of both of its accesses at once.
  const isApart =
    constantContentsOf(aliasing.addresses.of(from).object, analyses.body.module) !== undefined ||
    (call.attachments === undefined && !aliasing.mayAlias(aliasing.argumentLocation(call, 0), aliasing.argumentLocation(call, 1)));
  if (!isApart) return undefined;
  const { element, members } = call.subjectType!;
  return found(RULES['memmove-apart'], call, setOperand(call, call.operands.length - 1, intrinsicCallee('memcpy', element, members)));
}

/** Until LLVM 22 the alignment was the argument after the pointer. */
function foldMasked(call: Instruction, isStore: boolean): Finding | undefined {
  const { operands } = call,
    place = isStore ? 1 : 0,
    hasAlignment = argumentCountOf(call) === 4;
  const mask = operands[place + (hasAlignment ? 2 : 1)];
  if (!isConstant(mask)) return undefined;
  const lanes = lanesOf(mask) ?? [scalarOf(mask)];
  const allAre = (bit: bigint): boolean => lanes.every(lane => isUndefined(lane) || integerIn(lane)?.bits === bit);
  if (allAre(0n))
    return isStore ? found(RULES['memory-no-bytes'], call, erase(call)) : replacedCall(RULES['masked-load-uniform'], call, operands.at(-2));
  const alignLog = hasAlignment ? Math.log2(Number(integerIn(operands[place + 1])?.bits)) : alignLogOf(call, place);
  if (!allAre(1n) || !Number.isInteger(alignLog)) return undefined;
  return isStore
    ? found(RULES['masked-store-full'], call, insteadOf(call, newStore(operands[0], operands[1], alignLog)))
    : replacedCall(RULES['masked-load-uniform'], call, newLoad(call.writtenType, operands[0], alignLog));
}

const SANITIZERS = ['sanitize_address', 'sanitize_hwaddress', 'sanitize_memory', 'sanitize_memtag'] as const;

const objectOfMarker = (marker: Instruction): Value => marker.operands.at(-2)!;

function removeEmptyLifetime(end: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  // A sanitizer reports accesses to a dead object by its markers.
  if (SANITIZERS.some(name => hasAttribute(analyses.body.definition.attributes, name))) return undefined;
  for (let earlier = end.previous, left = MOST_SCANNED; earlier !== undefined && left > 0; earlier = earlier.previous, left--) {
    const intrinsic = intrinsicOf(earlier);
    if (intrinsic?.kind !== IntrinsicKind.Lifetime && !isInert(earlier)) return undefined;
    if (intrinsic?.kind !== IntrinsicKind.Lifetime || objectOfMarker(earlier) !== objectOfMarker(end)) continue;
    if (intrinsic.name !== 'lifetime.start' || earlier.operands[0] !== end.operands[0]) return undefined;
    return found(RULES['lifetime-empty'], end, [...erase(earlier), ...erase(end)], [{ instruction: earlier, note: 'it starts here' }]);
  }
  return undefined;
}

function isAssumedAlready({ operands: [condition], previous }: Instruction): boolean {
  if (condition.op === Op.Integer) return !isZero(condition);
  return previous !== undefined && intrinsicOf(previous)?.name === 'assume' && previous.operands[0] === condition;
}

function sizeLeftIn(call: Instruction, analyses: FunctionAnalyses): Constant | undefined {
  const { object, base, offset } = analyses.aliasing.addresses.of(call.operands[0]),
    size = objectSize(object, analyses.body);
  if (size === undefined || base.terms.length > 0 || size >= 2 ** call.type.bits) return undefined;
  return integer(call.type, offset < 0 || offset > size ? 0 : size - offset);
}

/** Kept for as long as the aliasing analysis is: a rewrite can only take uses of a scope away. */
const usedScopes = new WeakMap<Aliasing, Set<unknown>>();

/** Whether some access lies in one of the declared scopes while another is said not to alias it. */
function isScopeUsed(declaration: Instruction, { body: { values, module }, aliasing }: FunctionAnalyses): boolean {
  if (!usedScopes.has(aliasing)) {
    const [inside, outside] = ['alias.scope', 'noalias'].map(kind => {
      const lists = new Set(values.filter(value => value.attachments && value.block).map(value => attachedNode(value, kind, module)));
      return new Set([...lists].flatMap(list => list?.operands.map(scope => nodeIn(scope, module)?.operands[0]) ?? []));
    });
    usedScopes.set(aliasing, new Set([...inside].filter(scope => outside.has(scope))));
  }
  // A scope is known by its first operand: itself, or a name.
  return (
    nodeIn(declaration.call!.metadata?.[0], module)?.operands.some(scope =>
      usedScopes.get(aliasing)!.has(nodeIn(scope, module)?.operands[0]),
    ) ?? true
  );
}

export const foldIntrinsic: Fold = (call, { analyses, skipsHints }) => {
  // Only a copy onto itself is more than a hint.
  if (skipsHints && !(call.operands.length === 5 && sameValue(call.operands[0], call.operands[1]))) return undefined;
  const name = intrinsicOf(call)?.name;
  if (name === undefined || call.call!.bundles.length > 0 || call.flags & Flag.MustTail) return undefined;
  switch (name) {
    case 'lifetime.end':
      return removeEmptyLifetime(call, analyses);
    case 'assume':
      return isAssumedAlready(call) ? found(RULES['assume-known'], call, erase(call)) : undefined;
    case 'masked.load':
    case 'masked.store':
      return foldMasked(call, name === 'masked.store');
    case 'experimental.noalias.scope.decl':
      return isScopeUsed(call, analyses) ? undefined : found(RULES['scope-unused'], call, erase(call));
    case 'objectsize':
      return replaced(RULES['object-size'], call, sizeLeftIn(call, analyses));
    default:
      return name.startsWith('mem') && argumentCountOf(call) === 4 ? foldTransfer(call, name, analyses) : undefined;
  }
};
