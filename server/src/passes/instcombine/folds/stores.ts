/** Stores that change nothing, and two stores that can be one. */
import { valueSeenAt } from '../../../analysis/memory/contents';
import { lineOf } from '../../../analysis/wording';
import { memoryEffectsOf, isPlainAccess, isRemovable } from '../../../analysis/memory/effects';
import { isPlainNumber } from '../../../analysis/evaluate/memory';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { sameValue } from '../../../ir/constants';
import type { Attachment } from '../../../ir/metadata';
import { Flag, Op, Ordering, isComputation } from '../../../ir/opcodes';
import { type Type, TypeKind } from '../../../ir/types';
import { type Block, type Instruction, attachmentOf, isLocal, orderingOf } from '../../../ir/values';
import { copyWith, newPhi } from '../../../rewrite/build';
import { erase, replace } from '../../../rewrite/rewrite';
import { Effect, type Finding } from '../../finding';
import { type Fold, found, rules } from '../rule';

export const RULES = rules({
  'store-poison': {
    reason: 'it stores poison, so the memory may as well keep its old value',
    effect: Effect.Removes,
    claim: () => 'This store does nothing',
    title: () => 'Remove the store',
    example: ['store i32 poison, ptr %p', 'ret void'],
  },
  'store-undef': {
    reason: 'the memory is still uninitialised, which is the same as undef',
    effect: Effect.Removes,
    claim: () => 'This store does nothing',
    title: () => 'Remove the store',
    example: ['%a = alloca i32', 'store i32 undef, ptr %a', 'call void @use(ptr %a)', 'ret void'],
  },
  'store-merge': {
    reason: 'both paths into that block end by storing to this address',
    claim: ({ evidence: [other] }) => `This store and the one on ${lineOf(other.instruction)} can be one store in the block after them`,
    title: () => 'Merge the two stores',
    example: [
      'br i1 %c, label %a, label %b',
      'a:',
      'store i32 %x, ptr %p',
      'br label %z',
      'b:',
      'store i32 %y, ptr %p',
      'br label %z',
      'z:',
      'ret void',
    ],
  },
  'store-bitcast': {
    reason: 'a bitcast changes no bytes',
    claim: () => 'This can store the value before its cast',
    title: () => 'Store the value itself',
    example: ['%a = bitcast float %f to i32', 'store i32 %a, ptr %p, align 1', 'ret void'],
  },
  'load-bitcast': {
    reason: 'a bitcast changes no bytes, so they can be loaded as that type',
    example: ['%a = load i64, ptr %p', '%r = bitcast i64 %a to double', 'ret double %r'],
  },
});

const MOST_SCANNED = 64;

const isUnordered = (access: Instruction): boolean => (access.flags & Flag.Volatile) === 0 && orderingOf(access) <= Ordering.Unordered;

/** Whether it neither reads, writes nor unwinds, and comes back. */
export const isInert = (instruction: Instruction): boolean =>
  isComputation(instruction.op) ||
  instruction.op === Op.Phi ||
  (instruction.op === Op.Call && isRemovable(instruction) && memoryEffectsOf(instruction) === 0);

/** Going back from an instruction, the first that is not inert; null at the start of the block, and undefined if it is far. */
function lastEffectBefore(instruction: Instruction): Instruction | null | undefined {
  let earlier = instruction.previous;
  for (let left = MOST_SCANNED; earlier !== undefined && isInert(earlier); earlier = earlier.previous) if (--left === 0) return undefined;
  return earlier ?? null;
}

/** Undef cannot simply be left unwritten: memory that has been written may hold poison, which is worse. */
function isUntouched(store: Instruction, analyses: FunctionAnalyses): boolean {
  const location = analyses.aliasing.locationOf(store).withoutType();
  return valueSeenAt(store, location, store.operands[0].type, analyses)?.isUninitialised ?? false;
}

const isPointerCast = ({ op, type }: Instruction): boolean => op === Op.BitCast && type.kind === TypeKind.Pointer;

/** The store that ends a block, but for pointer bitcasts and the terminator. */
function finalStoreOf(block: Block): Instruction | undefined {
  let last = block.last!.previous;
  while (last !== undefined && isPointerCast(last)) last = last.previous;
  return last?.op === Op.Store ? last : undefined;
}

/** Metadata that is true of the merged store if it is true of both. */
const SHAREABLE = ['tbaa', 'alias.scope', 'noalias', 'nontemporal', 'llvm.access.group'];

function sharedAttachments(a: Instruction, b: Instruction): Attachment | undefined {
  return SHAREABLE.reduceRight<Attachment | undefined>((next, kind) => {
    const node = attachmentOf(a, kind)?.node;
    return typeof node === 'number' && node === attachmentOf(b, kind)?.node ? { kind, node, next } : next;
  }, undefined);
}

function partnerOf(store: Instruction, join: Block): Instruction | undefined {
  const block = store.block!,
    other = join.predecessors[join.predecessors[0] === block ? 1 : 0],
    branch = other.last!;
  if (other === block || other === join || branch.op !== Op.Br || !branch.blocks.includes(join)) return undefined;
  if (branch.blocks.length === 1) return finalStoreOf(other);
  // In a triangle the other store runs first on both paths, so nothing may see it before this one or the join.
  return branch.blocks.includes(block) && lastEffectBefore(store) === null ? (lastEffectBefore(branch) ?? undefined) : undefined;
}

function mergeStores(store: Instruction, { layout, dominators }: FunctionAnalyses): Finding | undefined {
  const block = store.block!,
    { op, blocks } = block.last!,
    [join] = blocks;
  if (op !== Op.Br || blocks.length !== 1 || join.predecessors.length !== 2 || join === block || finalStoreOf(block) !== store) {
    return undefined;
  }
  const other = partnerOf(store, join),
    [value, pointer] = store.operands;
  if (other?.op !== Op.Store || !isUnordered(other) || !dominators.isReachable(other.block!) || !sameValue(other.operands[1], pointer)) {
    return undefined;
  }
  const [otherValue] = other.operands;
  const isAlike = orderingOf(other) === orderingOf(store) && other.detail?.syncScope === store.detail?.syncScope;
  const natural = layout.of(value.type)?.align;
  const alignOf = ({ alignLog }: Instruction): number => (alignLog < 0 ? Math.log2(natural ?? 1) : alignLog);
  if (!isAlike || otherValue.type !== value.type || value.type.kind === TypeKind.Target) return undefined;
  const stored = sameValue(value, otherValue)
    ? value
    : newPhi(
        value.writtenType,
        join.predecessors.map(from => (from === block ? value : otherValue)),
        join.predecessors,
      );
  const merged = copyWith(store, [stored, pointer]);
  merged.alignLog = store.alignLog === other.alignLog ? store.alignLog : Math.min(alignOf(store), alignOf(other));
  merged.attachments = sharedAttachments(store, other);
  const rewrite = [{ kind: 'insert', instruction: join.first!, added: merged } as const, ...erase(store), ...erase(other)];
  return found(RULES['store-merge'], store, rewrite, [{ instruction: other, note: 'the other store' }]);
}

const hasPlainBytes = (type: Type, { layout }: FunctionAnalyses): boolean =>
  isPlainNumber(type.scalar) && type.scalar.bits % 8 === 0 && layout.bitsOf(type) > 0;

/** The same access for another type of the same size. */
function retyped(access: Instruction, copy: Instruction, { layout }: FunctionAnalyses): Instruction {
  if (access.alignLog < 0) copy.alignLog = Math.log2(layout.of((access.op === Op.Load ? access : access.operands[0]).type)!.align);
  copy.attachments = sharedAttachments(access, access);
  return copy;
}

export const foldStore: Fold = (store, { analyses }) => {
  const [value, pointer] = store.operands;
  if (!isUnordered(store)) return undefined;
  if (value.op === Op.Poison) return found(RULES['store-poison'], store, erase(store));
  if (value.op === Op.Undef && isUntouched(store, analyses)) return found(RULES['store-undef'], store, erase(store));
  if (
    value.op === Op.BitCast &&
    isPlainAccess(store) &&
    hasPlainBytes(value.type, analyses) &&
    hasPlainBytes(value.operands[0].type, analyses)
  ) {
    const added = retyped(store, copyWith(store, [value.operands[0], pointer]), analyses);
    return found(RULES['store-bitcast'], store, [{ kind: 'insert', instruction: store, added }, ...erase(store)]);
  }
  return store.next!.op === Op.Br || isPointerCast(store.next!) ? mergeStores(store, analyses) : undefined;
};

export const foldCastOfLoad: Fold = (cast, { analyses }) => {
  const [load] = cast.operands;
  if (!isLocal(load) || load.op !== Op.Load || load.useCount > 1 || !isPlainAccess(load) || load.type === cast.type) return undefined;
  if (!hasPlainBytes(load.type, analyses) || !hasPlainBytes(cast.type, analyses)) return undefined;
  const added = retyped(load, copyWith(load, [...load.operands]), analyses);
  added.type = added.writtenType = cast.type;
  return found(RULES['load-bitcast'], cast, [{ kind: 'insert', instruction: load, added }, ...replace(cast, added)]);
};
