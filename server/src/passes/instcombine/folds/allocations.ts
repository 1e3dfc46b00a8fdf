/** Allocations that are never read, and allocas that are only a copy of a constant. */
import { argumentAttribute, isVolatileCall, knownPointerParameter, libraryFunctionOf, mayFailCheck } from '../../../analysis/memory/calls';
import { callHas, intrinsicOf, isPlainAccess, isRemovable } from '../../../analysis/memory/effects';
import { constantContentsOf } from '../../../analysis/evaluate/memory';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { objectSize, variableOf } from '../../../analysis/memory/objects';
import { Access } from '../../../ir/attributes';
import { IntrinsicKind } from '../../../ir/intrinsics';
import { Flag, Op, Ordering } from '../../../ir/opcodes';
import { TypeKind } from '../../../ir/types';
import { type Constant, type Instruction, calleeOf, isGlobal, orderingOf } from '../../../ir/values';
import { type Step, erase, replace } from '../../../rewrite/rewrite';
import { Effect, type Finding, describe } from '../../finding';
import { type Fold, found, rules } from '../rule';

export const RULES = rules({
  'only-written': {
    reason: 'nothing reads it, and no other code is given its address',
    level: 'information',
    effect: Effect.Removes,
    claim: ({ instruction: allocation }) => `${describe(allocation)} is not needed`,
    title: () => 'Remove it with all that writes it',
    example: [
      '%a = alloca [4 x i32]',
      '%b = getelementptr i32, ptr %a, i64 %i',
      'store i32 1, ptr %b',
      'call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 3, i1 false)',
      'ret void',
    ],
  },
  'constant-copy': {
    reason: 'it is only a copy of that constant, and is only read',
    example: [
      '@text = constant [6 x i8] c"hello\\00", align 4',
      '%a = alloca [6 x i8], align 4',
      'call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @text, i64 6, i1 false)',
      '%b = getelementptr i8, ptr %a, i64 %i',
      '%r = load i8, ptr %b',
      'ret i8 %r',
    ],
  },
});

const MOST_EVIDENCE = 4;

const isDerived = ({ op, type }: Instruction): boolean => (op === Op.GetElementPtr || op === Op.BitCast) && type.kind === TypeKind.Pointer;

/** Whether each use of the object, through any offset, is accepted. */
function everyUse(object: Instruction, { uses }: FunctionAnalyses, accepts: (user: Instruction, index: number) => boolean): boolean {
  const pointers = [object];
  const refuses = (user: Instruction, index: number): boolean => {
    if (!isDerived(user)) return !accepts(user, index);
    pointers.push(user);
    return false;
  };
  while (pointers.length > 0) if (uses.some(pointers.pop()!, refuses)) return false;
  return true;
}

function onlyWrites(user: Instruction, index: number, analyses: FunctionAnalyses): boolean {
  const { body } = analyses;
  if (user.op === Op.Store) return index === 1 && (user.flags & Flag.Volatile) === 0 && orderingOf(user) <= Ordering.Monotonic;
  if (user.op !== Op.Call || user.useCount > 0 || user.flags & Flag.MustTail || isVolatileCall(user) || mayFailCheck(user, body))
    return false;
  return knownPointerParameter(user, index, body)?.access === Access.Write;
}

function removeOnlyWritten(allocation: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  if (!everyUse(allocation, analyses, (user, index) => onlyWrites(user, index, analyses))) return undefined;
  const writers = new Set<Instruction>(),
    derived = new Set([allocation]);
  for (const pointer of derived) analyses.uses.forEach(pointer, user => (isDerived(user) ? derived : writers).add(user));
  const rewrite = [...writers, ...derived].flatMap(erase);
  const evidence = [...writers].slice(0, MOST_EVIDENCE).map(instruction => ({ instruction, note: 'removed with it' }));
  // What matters about an alloca is said at its dead stores.
  return { ...found(RULES['only-written'], allocation, rewrite, evidence), level: allocation.op === Op.Alloca ? 'hint' : undefined };
}

function onlyReads(user: Instruction, index: number, { body }: FunctionAnalyses): boolean {
  if (user.op === Op.Load) return isPlainAccess(user);
  if (user.op !== Op.Call || isVolatileCall(user) || (user.type.kind === TypeKind.Pointer && user.useCount > 0)) return false;
  return knownPointerParameter(user, index, body)?.access === Access.Read || argumentAttribute(user, index, 'byval') !== undefined;
}

function replaceConstantCopy(alloca: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  const markers = new Set<Instruction>();
  let copy: Instruction | undefined;
  const isOnlyRead = everyUse(alloca, analyses, (user, index) => {
    const intrinsic = intrinsicOf(user);
    if (intrinsic?.kind === IntrinsicKind.Lifetime) return markers.add(user).size > 0;
    if (index !== 0 || intrinsic?.name !== 'memcpy') return onlyReads(user, index, analyses);
    return copy === undefined && !isVolatileCall((copy = user));
  });
  if (!isOnlyRead || copy === undefined) return undefined;
  const { body } = analyses,
    [to, from, length] = copy.operands,
    size = objectSize(alloca, body),
    variable = variableOf(from);
  if (to !== alloca || constantContentsOf(from, body.module) === undefined || from.type !== alloca.type || variable!.threadLocal)
    return undefined;
  if (alloca.alignLog < 0 || variable!.alignLog < alloca.alignLog || !(size! <= objectSize(from, body)!)) return undefined;
  if (length.op !== Op.Integer || (length as Constant).bits !== BigInt(size!)) return undefined;
  const rewrite: Step[] = [...[copy, ...markers].flatMap(erase), ...replace(alloca, from)];
  return found(RULES['constant-copy'], alloca, rewrite, [{ instruction: copy, note: 'copied here' }]);
}

export const foldAlloca: Fold = (alloca, { analyses }) => {
  if (alloca.flags !== 0) return undefined;
  const { kind } = alloca.subjectType!;
  return (
    removeOnlyWritten(alloca, analyses) ??
    (kind === TypeKind.Array || kind === TypeKind.Struct ? replaceConstantCopy(alloca, analyses) : undefined)
  );
};

/** C++ lets a compiler leave out the allocation of a new-expression, whose call is marked `builtin`. */
const OPERATOR_NEW = /^_Zn[wa][jm]$/;

export const foldHeapAllocation: Fold = (call, { analyses }) => {
  const callee = calleeOf(call);
  if (call.type.kind !== TypeKind.Pointer || !isGlobal(callee) || call.flags & Flag.MustTail || isRemovable(call)) return undefined;
  const allocates =
    libraryFunctionOf(call, analyses.body)?.heapRole === 'allocates' || (OPERATOR_NEW.test(callee.symbol) && callHas(call, 'builtin'));
  return allocates ? removeOnlyWritten(call, analyses) : undefined;
};
