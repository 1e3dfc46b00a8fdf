/** What a call does with its arguments, from its attributes and from what is known of intrinsics and the library. */
import {
  Access,
  type Attribute,
  type AttributeName,
  type Attributes,
  CAPTURE_COMPONENTS,
  EVERY_LOCATION,
  Location,
  RETURN_CAPTURE_SHIFT,
  findAttribute,
  hasAttribute,
} from '../../ir/attributes';
import { signedValue } from '../../ir/constants';
import { IntrinsicKind, type IntrinsicName } from '../../ir/intrinsics';
import { LIBRARY, type LibraryFunction, type PointerParameter } from '../../ir/library';
import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Constant, type Global, type Instruction, type Value, argumentCountOf, calleeOf, isGlobal } from '../../ir/values';
import { CallTrait, callHas, hasLocalLinkage, intrinsicOf, memoryEffectsOf, targetOf, traitsOfCall } from './effects';

function fits(letter: string, type: Type, body: FunctionBody): boolean {
  switch (letter) {
    case 'v':
      return type.kind === TypeKind.Void;
    case 'p':
      return type.kind === TypeKind.Pointer;
    case 'f':
    case 'd':
      return type.name === (letter === 'f' ? 'float' : 'double');
    case 'z':
      return type.kind === TypeKind.Integer && type.bits === body.module.layout.pointer(0).indexBits;
    default:
      return type.kind === TypeKind.Integer && (type.bits === 32 || (letter === 'l' && type.bits === 64));
  }
}

/**
 * The library function that a call is to, if it has that one's signature and nothing says that it is another. A function
 * that the file defines is the author's own, and may do more than its namesake.
 */
export function libraryFunctionOf(call: Instruction, body: FunctionBody): LibraryFunction | undefined {
  const { operands } = call;
  const callee = operands[operands.length - 1] as Global;
  return callee.op !== Op.Global || callee.library === undefined || callee.definition?.isDefined ? undefined : namesakeOf(call, body);
}

function namesakeOf(call: Instruction, body: FunctionBody): LibraryFunction | undefined {
  const callee = calleeOf(call),
    known = isGlobal(callee) ? callee.library : undefined;
  if (known === undefined || targetOf(call) === undefined || call.call!.bundles.length > 0) return undefined;
  if (known.setsErrno && memoryEffectsOf(call) !== 0) return undefined;
  const { element, members, variant: isVariadic } = call.subjectType!,
    { attributes } = body.definition;
  if (isVariadic || members.length + 1 !== known.types.length || !fits(known.types[0], element, body)) return undefined;
  for (let i = 0; i < members.length; i++) if (!fits(known.types[i + 1], members[i], body)) return undefined;
  if (hasAttribute(call.call!.attributes, 'builtin')) return known;
  return callHas(call, 'nobuiltin') || hasAttribute(attributes, '"no-builtins"') || hasAttribute(attributes, `"no-builtin-${known.name}"`)
    ? undefined
    : known;
}

const listAt = (lists: readonly Attributes[] | undefined, index: number): Attributes =>
  lists !== undefined && index < lists.length ? lists[index] : undefined;

/** From the call, or else from the function that it names. */
export const argumentAttribute = (call: Instruction, index: number, name: AttributeName): Attribute | undefined =>
  findAttribute(listAt(call.call!.argumentAttributes, index), name) ??
  findAttribute(listAt(targetOf(call)?.parameterAttributes, index), name);

/** The parameter attributes that say what a call does with a pointer. */
export const enum ParameterTrait {
  ByValue = 1 << 0,
  ReadNone = 1 << 1,
  ReadOnly = 1 << 2,
  WriteOnly = 1 << 3,
  Returned = 1 << 4,
  NoCapture = 1 << 5,
  Captures = 1 << 6,
  Initializes = 1 << 7,
}

function parameterTraitsIn(list: Attributes): number {
  let traits = 0;
  for (let attribute = list; attribute !== undefined; attribute = attribute.next) {
    // prettier-ignore
    switch (attribute.name) {
      case 'byval': traits |= ParameterTrait.ByValue; break;
      case 'readnone': traits |= ParameterTrait.ReadNone; break;
      case 'readonly': traits |= ParameterTrait.ReadOnly; break;
      case 'writeonly': traits |= ParameterTrait.WriteOnly; break;
      case 'returned': traits |= ParameterTrait.Returned; break;
      case 'nocapture': traits |= ParameterTrait.NoCapture; break;
      case 'captures': traits |= ParameterTrait.Captures; break;
      case 'initializes': traits |= ParameterTrait.Initializes;
    }
  }
  return traits;
}

export const traitsOfArgument = (call: Instruction, index: number): number =>
  parameterTraitsIn(call.call!.argumentAttributes[index]) | parameterTraitsIn(listAt(targetOf(call)?.parameterAttributes, index));

export const alignLogOf = (call: Instruction, index: number): number =>
  Math.log2(argumentAttribute(call, index, 'align')?.numbers![0] ?? 1);

export const resultAttribute = (call: Instruction, name: AttributeName): Attribute | undefined =>
  findAttribute(call.call!.resultAttributes, name) ?? findAttribute(targetOf(call)?.resultAttributes, name);

const unsized = (access: Access): PointerParameter => ({ access, sizeArgument: undefined, isExact: false });
const UNSIZED = [Access.None, Access.Read, Access.Write, Access.ReadWrite].map(unsized);
const SETS = LIBRARY.get('memset')!.pointers,
  COPIES = LIBRARY.get('memcpy')!.pointers;

const INTRINSIC_POINTERS = new Map<string, readonly (PointerParameter | undefined)[]>(
  Object.entries({
    memset: SETS,
    'memset.inline': SETS,
    'memset.element.unordered.atomic': SETS,
    'experimental.memset.pattern': SETS,
    memcpy: COPIES,
    'memcpy.inline': COPIES,
    'memcpy.element.unordered.atomic': COPIES,
    memmove: COPIES,
    'memmove.element.unordered.atomic': COPIES,
    'masked.load': [UNSIZED[Access.Read]],
    'masked.store': [undefined, UNSIZED[Access.Write]],
    'matrix.column.major.load': [UNSIZED[Access.Read]],
    'matrix.column.major.store': [undefined, UNSIZED[Access.Write]],
    'lifetime.start': [UNSIZED[Access.Write], UNSIZED[Access.Write]],
    'lifetime.end': [UNSIZED[Access.Write], UNSIZED[Access.Write]],
  } satisfies Partial<Record<IntrinsicName, unknown>>),
);

/** What a known function does through an argument. It touches nothing before the pointer, and keeps no copy of it. */
export function knownPointerParameter(call: Instruction, index: number, body: FunctionBody): PointerParameter | undefined {
  const intrinsic = intrinsicOf(call);
  if (intrinsic === undefined) return libraryFunctionOf(call, body)?.pointers[index];
  return call.call!.bundles.length === 0 ? INTRINSIC_POINTERS.get(intrinsic.name)?.[index] : undefined;
}

/** What the attributes allow a call to do through an operand. */
export function declaredAccess(call: Instruction, index: number): Access {
  if (index >= argumentCountOf(call)) return intrinsicOf(call)?.kind === IntrinsicKind.Marker ? Access.None : Access.ReadWrite;
  // A pointer that a memory intrinsic does not access is a value that it stores.
  const intrinsic = intrinsicOf(call),
    known = intrinsic && call.call!.bundles.length === 0 ? INTRINSIC_POINTERS.get(intrinsic.name) : undefined;
  if (known !== undefined) return known[index]?.access ?? Access.None;
  const traits = traitsOfArgument(call, index);
  // The copy is made whatever the callee does with it.
  if (traits & ParameterTrait.ByValue) return Access.Read;
  if (call.call!.bundles.length > 0) return Access.ReadWrite;
  const allowed =
    traits & ParameterTrait.ReadNone
      ? Access.None
      : traits & ParameterTrait.ReadOnly
        ? Access.Read
        : traits & ParameterTrait.WriteOnly
          ? Access.Write
          : Access.ReadWrite;
  return (memoryEffectsOf(call) >> Location.Argument) & allowed;
}

/** Whether memory may later be reached through a copy that the call makes of a pointer operand. */
export function mayCapture(call: Instruction, index: number, body: FunctionBody): boolean {
  const name = intrinsicOf(call)?.name;
  if (name === 'objectsize' || name === 'assume') return false;
  if (index >= argumentCountOf(call) || isVolatileCall(call)) return true;
  const returnsSomething = call.useCount > 0 && call.type.kind !== TypeKind.Void;
  if (knownPointerParameter(call, index, body)) return returnsSomething && call.type.kind === TypeKind.Pointer;
  const traits = traitsOfArgument(call, index);
  if (traits & ParameterTrait.ByValue) return false;
  if (returnsSomething && traits & ParameterTrait.Returned) return true;
  if (traits & ParameterTrait.NoCapture) return false;
  const captured = traits & ParameterTrait.Captures ? argumentAttribute(call, index, 'captures')!.numbers![0] : -1;
  return ((returnsSomething ? captured | (captured >> RETURN_CAPTURE_SHIFT) : captured) & CAPTURE_COMPONENTS.provenance) !== 0;
}

/** A memory intrinsic whose `i1` argument does not say that it is plain. */
export function isVolatileCall(call: Instruction): boolean {
  if (intrinsicOf(call)?.kind !== IntrinsicKind.Memory) return false;
  for (let i = 2; i < argumentCountOf(call); i++) {
    const argument = call.operands[i];
    if (argument.type === argument.type.table.boolean && (argument.op !== Op.Integer || (argument as Constant).bits !== 0n)) return true;
  }
  return false;
}

const hasKind = (call: Instruction, kind: string): boolean =>
  (traitsOfCall(call) & CallTrait.AllocKind) !== 0 &&
  (findAttribute(call.call!.attributes, 'allockind') ?? findAttribute(targetOf(call)?.attributes, 'allockind'))!
    .text!.split(',')
    .includes(kind);

/** Whether the result points to an object that nothing else points to. */
export const allocates = (call: Instruction, body: FunctionBody): boolean =>
  resultAttribute(call, 'noalias') !== undefined || libraryFunctionOf(call, body)?.heapRole === 'allocates';

/** Even one that the file defines gives as many zeroes as it is asked for. */
export const isCalloc = (call: Instruction, body: FunctionBody): boolean =>
  namesakeOf(call, body)?.name === 'calloc' && !hasLocalLinkage(targetOf(call)!);

export const allocatesZeroes = (call: Instruction, body: FunctionBody): boolean =>
  isCalloc(call, body) || (hasKind(call, 'zeroed') && hasKind(call, 'alloc'));

export function allocatesUninitialised(call: Instruction, body: FunctionBody): boolean {
  const name = libraryFunctionOf(call, body)?.name;
  return name === 'malloc' || name === 'aligned_alloc' || (hasKind(call, 'uninitialized') && hasKind(call, 'alloc'));
}

/** Whether a call such as `__memcpy_chk` may find its destination too small, and end the program. */
export function mayFailCheck(call: Instruction, body: FunctionBody): boolean {
  const known = libraryFunctionOf(call, body);
  if (!known?.name.endsWith('_chk')) return false;
  const room = call.operands[argumentCountOf(call) - 1],
    { sizeArgument } = known.pointers[0]!,
    length = sizeArgument === undefined ? undefined : call.operands[sizeArgument];
  if (room.op !== Op.Integer) return room !== length;
  return signedValue(room as Constant) !== -1n && !(length?.op === Op.Integer && (length as Constant).bits <= (room as Constant).bits);
}

/** The pointer whose object the call frees. */
export function freedBy(call: Instruction, body: FunctionBody): Value | undefined {
  if (libraryFunctionOf(call, body)?.heapRole === 'frees') return call.operands[0];
  return hasKind(call, 'free')
    ? call.operands.find((_, i) => i < argumentCountOf(call) && argumentAttribute(call, i, 'allocptr'))
    : undefined;
}

const isKnown = (call: Instruction, body: FunctionBody): boolean =>
  intrinsicOf(call) !== undefined || libraryFunctionOf(call, body) !== undefined;

export const mayUnwind = (call: Instruction, body: FunctionBody): boolean =>
  !isKnown(call, body) && (traitsOfCall(call) & CallTrait.NoUnwind) === 0;

const ANY_READ = Access.Read * EVERY_LOCATION;
const ANY_WRITE = Access.Write * EVERY_LOCATION;

/** Whether the call may order this thread's accesses against another's. Anything that does counts as both a read and a write. */
export function maySynchronise(call: Instruction, body: FunctionBody): boolean {
  const traits = traitsOfCall(call);
  if (traits & CallTrait.NoSync || isKnown(call, body)) return false;
  const effects = memoryEffectsOf(call);
  return ((effects & ANY_WRITE) !== 0 && (effects & ANY_READ) !== 0) || (traits & CallTrait.Convergent) !== 0;
}

/** Whether the call may leave the function by `longjmp`, which `nounwind` does not rule out. It takes code that may do anything. */
export const mayJumpOut = (call: Instruction, body: FunctionBody): boolean =>
  !isKnown(call, body) &&
  (traitsOfCall(call) & CallTrait.WillReturn) === 0 &&
  ((memoryEffectsOf(call) >> Location.Other) & Access.ReadWrite) === Access.ReadWrite;

/** Whether the call suspends a coroutine. It comes back once to leave the function, and again when that is resumed. */
export function suspends(call: Instruction): boolean {
  const callee = calleeOf(call);
  return isGlobal(callee) && callee.symbol.startsWith('llvm.coro.suspend');
}

/** Front ends that are written by hand often leave the attribute out. */
const RETURNS_TWICE = /^(?:(?:_*(?:sig)?setjmp\d?(?:ex)?|vfork|getcontext|savectx|llvm\.eh\.sjlj\.setjmp)$|llvm\.coro\.suspend)/;

export function mayReturnTwice(call: Instruction): boolean {
  if (traitsOfCall(call) & CallTrait.ReturnsTwice) return true;
  const callee = calleeOf(call);
  if (!isGlobal(callee) || callee.intrinsic !== undefined) return false;
  return (callee.isReserved || callee.symbol.length < 20) && RETURNS_TWICE.test(callee.symbol);
}

const memoryFunctionOf = (call: Instruction, body: FunctionBody): string =>
  (call.op === Op.Call ? (intrinsicOf(call)?.name ?? libraryFunctionOf(call, body)?.name) : undefined) ?? '';

const MEMSETS = new Set(['memset', 'memset.inline', 'memset.element.unordered.atomic', '__memset_chk']);
// prettier-ignore
const MEMORY_COPIES = new Set([
  'memcpy', 'memcpy.inline', 'memcpy.element.unordered.atomic', '__memcpy_chk', 'memmove', 'memmove.element.unordered.atomic', '__memmove_chk',
]);

/** Its arguments start with the destination, the byte and the length. */
export const isMemset = (call: Instruction, body: FunctionBody): boolean => MEMSETS.has(memoryFunctionOf(call, body));

/** Its arguments start with the destination, the source and the length. */
export const isMemoryCopy = (call: Instruction, body: FunctionBody): boolean => MEMORY_COPIES.has(memoryFunctionOf(call, body));

/** `setjmp` and coroutines come back along edges that the control-flow graph does not show. */
export function hasHiddenEdges({ definition: { attributes }, values }: FunctionBody): boolean {
  if (hasAttribute(attributes, 'presplitcoroutine') || hasAttribute(attributes, '"coroutine.presplit"')) return true;
  for (let id = 0; id < values.length; id++) {
    const value = values[id];
    if (value.call !== undefined && value.block !== undefined && mayReturnTwice(value)) return true;
  }
  return false;
}
