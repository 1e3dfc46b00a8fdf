/** Allocations that are never read, and allocas that are only a copy of a constant. */
import {
  alignLogOf,
  argumentAttribute,
  declaredAccess,
  isVolatileCall,
  knownPointerParameter,
  libraryFunctionOf,
  mayFailCheck,
} from '../../../analysis/memory/calls';
import { callHas, intrinsicOf, isPlainAccess, isRemovable } from '../../../analysis/memory/effects';
import { constantContentsOf } from '../../../analysis/evaluate/memory';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { argumentHas, objectSize, variableOf } from '../../../analysis/memory/objects';
import { Access } from '../../../ir/attributes';
import { integerIn } from '../../../ir/constants';
import { IntrinsicKind } from '../../../ir/intrinsics';
import { emptyList } from '../../../ir/lists';
import { Flag, Op, Ordering, isCall } from '../../../ir/opcodes';
import { TypeKind } from '../../../ir/types';
import { type Instruction, argumentCountOf, calleeOf, isConstant, isGlobal, orderingOf } from '../../../ir/values';
import { type Step, erase, replace } from '../../../rewrite/rewrite';
import { Effect, type Evidence, type Finding, describe } from '../../finding';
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
    reason: 'it is only a copy of that memory, and neither of them is ever changed',
    claim: ({ instruction, evidence: [copy] }) => `${describe(instruction)} can be replaced by ${describe(copy.instruction.operands[1])}`,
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

type UseTest = (user: Instruction, index: number, analyses: FunctionAnalyses) => boolean;

/** The object with the offsets from it, and their other users, each once. Undefined unless all of those uses are accepted. */
function acceptedUsers(
  object: Instruction,
  analyses: FunctionAnalyses,
  accepts: UseTest,
): { readonly derived: readonly Instruction[]; readonly others: readonly Instruction[] } | undefined {
  const derived = [object];
  const others = emptyList<Instruction>();
  let calls: Set<Instruction> | undefined;
  const refuses = (user: Instruction, index: number): boolean => {
    if (!isDerived(user) && !accepts(user, index, analyses)) return true;
    // Only a call is accepted with two such pointers.
    if (user.call === undefined || (calls ??= new Set()).size < calls.add(user).size) (isDerived(user) ? derived : others).push(user);
    return false;
  };
  for (let i = 0; i < derived.length; i++) if (analyses.uses.some(derived[i], refuses)) return undefined;
  return { derived, others };
}

function onlyWrites(user: Instruction, index: number, analyses: FunctionAnalyses): boolean {
  const { body } = analyses;
  if (user.op === Op.Store) return index === 1 && (user.flags & Flag.Volatile) === 0 && orderingOf(user) <= Ordering.Monotonic;
  if (user.op !== Op.Call || user.useCount > 0 || user.flags & Flag.MustTail || isVolatileCall(user) || mayFailCheck(user, body))
    return false;
  return knownPointerParameter(user, index, body)?.access === Access.Write;
}

function removeOnlyWritten(allocation: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  const users = acceptedUsers(allocation, analyses, onlyWrites);
  if (users === undefined) return undefined;
  const { derived, others: writers } = users;
  const rewrite = emptyList<Step>();
  const evidence = emptyList<Evidence>();
  for (let i = 0; i < writers.length; i++) {
    rewrite.push({ kind: 'erase', instruction: writers[i] });
    if (i < MOST_EVIDENCE) evidence.push({ instruction: writers[i], note: 'removed with it' });
  }
  for (let i = 0; i < derived.length; i++) rewrite.push({ kind: 'erase', instruction: derived[i] });
  // What matters about an alloca is said at its dead stores.
  return {
    rule: RULES['only-written'],
    instruction: allocation,
    evidence,
    rewrite,
    level: allocation.op === Op.Alloca ? 'hint' : undefined,
  };
}

const ALIAS_METADATA = ['tbaa', 'tbaa.struct', 'alias.scope', 'noalias'];

const keepsNoAddress = (call: Instruction, index: number): boolean =>
  argumentAttribute(call, index, 'nocapture') !== undefined || argumentAttribute(call, index, 'captures')?.numbers![0] === 0;

function onlyReads(user: Instruction, index: number, { body }: FunctionAnalyses): boolean {
  if (user.op === Op.Load) return isPlainAccess(user);
  if (!isCall(user.op) || index >= argumentCountOf(user) || isVolatileCall(user)) return false;
  if (argumentAttribute(user, index, 'byval') !== undefined) return true;
  const known = knownPointerParameter(user, index, body);
  if (known !== undefined) return known.access === Access.Read && (user.type.kind !== TypeKind.Pointer || user.useCount === 0);
  // The optimiser may add writes through a `writable` parameter.
  const mayBeWritten = (declaredAccess(user, index) & Access.Write) !== 0 || argumentAttribute(user, index, 'writable') !== undefined;
  return !mayBeWritten && keepsNoAddress(user, index);
}

/** The log2 of the alignment of a copy's source, if that holds the same bytes for as long as `readers` may look at them. */
function alignmentOfUnchangingSource(copy: Instruction, readers: readonly Instruction[], analyses: FunctionAnalyses): number | undefined {
  const { body, aliasing, dominators } = analyses,
    [to, from] = copy.operands,
    { object, base, offset } = aliasing.addresses.of(from),
    stated = alignLogOf(copy, 1);
  const followsCopy = (reader: Instruction): boolean =>
    reader.block === copy.block ? analyses.precedes(copy, reader) : dominators.dominates(copy.block!, reader.block!);
  if (from.op === Op.Argument) {
    const isConstantMemory = argumentHas(from, 'noalias', body) && argumentHas(from, 'readonly', body) && !analyses.hasHiddenEdges;
    return isConstantMemory && readers.every(followsCopy) ? stated : undefined;
  }
  const variable = variableOf(object);
  if (!isConstant(from) || constantContentsOf(object, body.module) === undefined || variable!.threadLocal) return undefined;
  if (base.terms.length > 0 || offset < 0 || !(offset + objectSize(to, body)! <= objectSize(object, body)!)) return undefined;
  return offset === 0 ? Math.max(0, variable!.alignLog) : readers.every(followsCopy) ? stated : 0;
}

function replaceConstantCopy(alloca: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  const markers = new Set<Instruction>(),
    readers: Instruction[] = [];
  let copy: Instruction | undefined;
  const users = acceptedUsers(alloca, analyses, (user, index) => {
    const intrinsic = intrinsicOf(user);
    if (intrinsic?.kind === IntrinsicKind.Lifetime) return markers.add(user).size > 0;
    if (index === 0 && intrinsic?.name === 'memcpy') return copy === undefined && !isVolatileCall((copy = user));
    readers.push(user);
    return onlyReads(user, index, analyses);
  });
  if (users === undefined || copy === undefined) return undefined;
  const [to, from, length] = copy.operands;
  if (to !== alloca || from.type !== alloca.type || Number(integerIn(length)?.bits) !== objectSize(alloca, analyses.body)) return undefined;
  const alignLog = alignmentOfUnchangingSource(copy, readers, analyses);
  if (alignLog === undefined) return undefined;
  const rewrite: Step[] = [...[copy, ...markers].flatMap(erase), ...replace(alloca, from)];
  if (from.op === Op.Argument) {
    // The copy may be what lets the bytes be read as another type than the caller stored. A callee's own tags cannot be dropped.
    if (readers.some(reader => reader.op !== Op.Load && intrinsicOf(reader) === undefined)) return undefined;
    for (const instruction of readers) rewrite.push({ kind: 'drop-attachments', instruction, kinds: ALIAS_METADATA });
  }
  if (alloca.alignLog < 0 || alloca.alignLog > alignLog) {
    // A load can be told that its address is less aligned than before. A callee cannot.
    if (readers.some(reader => reader.op !== Op.Load)) return undefined;
    for (const load of readers) if (load.alignLog > alignLog || load.alignLog < 0) rewrite.push(...lessAligned(load, alignLog, analyses));
  }
  return found(RULES['constant-copy'], alloca, rewrite, [{ instruction: copy, note: 'copied here' }]);
}

function lessAligned(load: Instruction, alignLog: number, { layout }: FunctionAnalyses): Step[] {
  const isNaturalEnough = load.alignLog < 0 && Math.log2(layout.of(load.type)?.align ?? Infinity) <= alignLog;
  return isNaturalEnough ? [] : [{ kind: 'align', instruction: load, alignLog }];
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
export function isNewExpression(call: Instruction): boolean {
  const callee = calleeOf(call);
  return isGlobal(callee) && callee.symbol.length === 5 && /^_Zn[wa][jm]$/.test(callee.symbol) && callHas(call, 'builtin');
}

export const foldHeapAllocation: Fold = (call, { analyses }) => {
  if (call.type.kind !== TypeKind.Pointer || call.flags & Flag.MustTail) return undefined;
  const allocates = libraryFunctionOf(call, analyses.body)?.heapRole === 'allocates' || isNewExpression(call);
  return allocates && !isRemovable(call) ? removeOnlyWritten(call, analyses) : undefined;
};
