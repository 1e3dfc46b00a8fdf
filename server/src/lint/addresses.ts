/** Addresses at which an access cannot succeed: null, constants, and those that are out of bounds or misaligned. */
import { isNullValid } from '../analysis/evaluate/pointers';
import type { Interval } from '../analysis/facts/range';
import { isInterposable, objectSize, variableOf } from '../analysis/memory/objects';
import type { Term } from '../analysis/memory/pointers';
import { isBlockAddress } from '../analysis/facts/lattice';
import type { Evidence } from '../analysis/wording';
import { findAttribute } from '../ir/attributes';
import { GlobalKind } from '../ir/globals';
import { Flag, Op } from '../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf } from '../ir/types';
import { type Instruction, type Value, isConstant, isGlobal, isLocal } from '../ir/values';
import { type Access, actionOf, describeSize } from './access';
import { causeOf } from './causes';
import type { Inspection, Target } from './inspection';
import { knownFunctionOf } from './library';
import { NEVER_REACHED, actorOf, counted, describeObject, nameOf, undefinedBehaviour } from './words';

/** No system has memory in the first page, but an offset from null beyond it may be a way to write an address. */
const FIRST_PAGE = 4096;
/** Every allocator aligns a block of this size or more at least so. */
const HEAP_ALIGNMENT = 8;
const MOST_STEPS = 16;

export function checkAddress(access: Access, inspection: Inspection): void {
  const { object } = access.target;
  if (object.op === Op.Zero) return checkNull(access, inspection);
  if (access.verb === 'writes' && isConstant(object)) checkConstant(access, inspection);
  if (object.op === Op.Load || object.op === Op.Phi) return;
  checkBounds(access, inspection);
  if (access.align > 1 && access.target.offset % access.align !== 0) checkAlignment(access, inspection);
}

export const allocationOf = (object: Value): Evidence[] =>
  isLocal(object) && object.op !== Op.Argument ? [{ instruction: object, note: 'allocated here' }] : [];

/** Whether each `getelementptr` that leads to a pointer is `inbounds`, so that its offset cannot wrap. */
function staysInBounds(pointer: Value, inspection: Inspection): boolean {
  for (let step = 0; step < MOST_STEPS; step++) {
    const value = inspection.resolve(pointer),
      computation = isLocal(value) ? value : value.expression;
    if (computation?.op !== Op.GetElementPtr && computation?.op !== Op.BitCast) return true;
    if (computation.op === Op.GetElementPtr && (computation.flags & Flag.InBounds) === 0) return false;
    pointer = computation.operands[0];
  }
  return false;
}

function checkNull(access: Access, inspection: Inspection): void {
  const { instruction, pointer, target } = access,
    { offset, terms } = target;
  if (isNullValid(pointer.type, inspection.body) || isNullValid(target.object.type, inspection.body)) return;
  if ((terms.length > 0 || offset < 0 || offset >= FIRST_PAGE) && !staysInBounds(pointer, inspection)) return;
  // Inlined containers join a null start with an allocation, and index it on a path that only the allocation takes.
  if (terms.length > 0 && target.origin.op === Op.Phi) return;
  const { remark, evidence } = causeOf(pointer, instruction, inspection),
    what = offset === 0 && terms.length === 0 ? 'null' : 'an offset from null';
  inspection.report({
    rule: 'null-access',
    instruction,
    focus: pointer,
    evidence,
    message: () =>
      `${actionOf(access)} memory at ${isLocal(pointer) ? `${nameOf(pointer)}, which is ` : ''}${what}${remark}. ${NEVER_REACHED}`,
  });
}

function checkConstant(access: Access, inspection: Inspection): void {
  const { instruction, pointer, target } = access,
    { object } = target;
  if (isLocal(object)) return;
  const isCode = isBlockAddress(object) || (isGlobal(object) && object.definition?.kind === GlobalKind.Function);
  if (!isCode && !variableOf(object)?.isConstant) return;
  const what = (): string => (isCode ? 'the code of a function' : `${nameOf(object)}, which is declared \`constant\``);
  inspection.report({
    rule: 'constant-written',
    instruction,
    focus: pointer,
    object,
    evidence: causeOf(pointer, instruction, inspection).evidence,
    message: () => `${actionOf(access)} to ${what()}. ${undefinedBehaviour('the write may crash, or the optimiser may drop it')}`,
  });
}

const largestOperand = (user: Instruction, index: number, inspection: Inspection): number =>
  Number(inspection.rangeAt(user.operands[index], user)?.bounds(false)[1] ?? Infinity);

function largestAllocationBy(call: Instruction, inspection: Inspection): number | undefined {
  const known = knownFunctionOf(call, inspection.body),
    factors = known?.allocates ? known.sizeParameters : inspection.summaryOf(call)?.sizeParameters;
  return factors?.reduce((product, index) => product * largestOperand(call, index, inspection), 1);
}

/** The most bytes that an object can have. */
function largestSizeOf(object: Value, inspection: Inspection): number | undefined {
  const { body } = inspection;
  let size: number | undefined;
  if (!isLocal(object)) {
    // A variable in a section of its own, or without any bytes, may mark the start of what the linker puts there.
    size = variableOf(object)?.section === undefined ? objectSize(object, body) || undefined : undefined;
  } else if (object.op === Op.Alloca && object.operands.length > 0) {
    size = (body.module.layout.of(object.subjectType!.erased)?.allocSize ?? Infinity) * largestOperand(object, 0, inspection);
  } else if (object.call === undefined) {
    size = objectSize(object, body);
  } else {
    size = largestAllocationBy(object, inspection);
  }
  return size !== undefined && size < 2 ** 31 ? size : undefined;
}

/** The offsets that an address may have, in stretches. */
function offsetsOf({ offset, terms }: Target, place: Instruction, inspection: Inspection): Interval[] | undefined {
  let stretches: Interval[] = [[BigInt(offset), BigInt(offset)]];
  for (const { value, isUnsigned, scale } of terms) {
    const range = inspection.rangeAt(value, place),
      factor = BigInt(scale);
    if (range === undefined || range.isFull) return undefined;
    const added = range
      .pieces(!isUnsigned)
      .map(([low, high]) => (scale < 0 ? [high * factor, low * factor] : [low * factor, high * factor]));
    stretches = stretches.flatMap(([low, high]) => added.map(([least, most]): Interval => [low + least, high + most]));
    if (stretches.length > MOST_STEPS) return undefined;
  }
  return stretches;
}

/** Whether each index may be zero, and the access then fits. That settles most of them without working out the offsets. */
function mayBeAtStart({ instruction, target, size }: Access, capacity: number, inspection: Inspection): boolean {
  const { offset, terms } = target;
  if (offset < 0 || offset + size > capacity) return false;
  for (let i = 0; i < terms.length; i++) if (inspection.rangeAt(terms[i].value, instruction)?.has(0n) === false) return false;
  return true;
}

function checkBounds(access: Access, inspection: Inspection): void {
  const { object, offset, terms } = access.target,
    capacity = largestSizeOf(object, inspection);
  if (capacity !== undefined && (terms.length > 0 || offset < 0 || offset + access.size > capacity))
    checkOffsets(access, capacity, inspection);
}

function checkOffsets(access: Access, capacity: number, inspection: Inspection): void {
  const { instruction, pointer, target, size } = access,
    { object, terms } = target;
  // An access that is larger than its object fits at no offset.
  const isTooLarge = size > capacity;
  if (!isTooLarge && mayBeAtStart(access, capacity, inspection)) return;
  const offsets = offsetsOf(target, instruction, inspection);
  if (!isTooLarge) {
    if (!offsets?.every(([low, high]) => high < 0n || low > capacity - size)) return;
    const limit = 2 ** (inspection.analyses.layout.pointer(addressSpaceOf(pointer.type)).indexBits - 1);
    if (offsets.some(([low, high]) => low < -limit || high >= limit) && !staysInBounds(pointer, inspection)) return;
  }
  const index = terms.length === 0 || isTooLarge ? undefined : causeOf(terms.at(-1)!.value, instruction, inspection),
    where = isTooLarge && terms.length > 0 ? 'in' : `${describeOffsets(offsets!)}${index?.remark ?? ''} of`;
  inspection.report({
    rule: object.op === Op.Alloca ? 'outside-alloca' : 'outside-object',
    instruction,
    focus: pointer,
    object,
    evidence: [...allocationOf(object), ...(index?.evidence ?? [])],
    message: () =>
      `${actionOf(access)} ${describeSize(access)} ${where} ${describeObject(object)}, which has only ${counted(capacity, 'byte')}. ` +
      undefinedBehaviour('it may hit other memory, or the optimiser may drop it'),
  });
}

function describeOffsets(offsets: readonly Interval[]): string {
  if (offsets.length === 1 && offsets[0][0] === offsets[0][1]) return `at offset ${offsets[0][0]}`;
  const [least] = offsets
    .filter(([low]) => low >= 0n)
    .map(([low]) => low)
    .toSorted((a, b) => Number(a - b));
  if (least === undefined) return 'at a negative offset';
  return `at offset ${least} or more${offsets.some(([low]) => low < 0n) ? ', or at a negative offset,' : ''}`;
}

/** The alignment that an object has at least. */
function alignmentOf(object: Value, inspection: Inspection): number {
  const { definition, module } = inspection.body,
    variable = variableOf(object);
  if (variable !== undefined) {
    if (variable.alignLog >= 0) return 2 ** variable.alignLog;
    return isInterposable(variable, module) ? 1 : (module.layout.of(variable.valueType.erased)?.align ?? 1);
  }
  if (!isLocal(object)) return 1;
  if (object.op === Op.Alloca)
    return object.alignLog >= 0 ? 2 ** object.alignLog : (module.layout.of(object.subjectType!.erased)?.align ?? 1);
  if (object.op === Op.Argument) return findAttribute(definition.parameterAttributes[object.id], 'align')?.numbers![0] ?? 1;
  const isHeap = object.call !== undefined && knownFunctionOf(object, inspection.body)?.allocates === true;
  return isHeap ? Math.min(HEAP_ALIGNMENT, module.layout.pointer(0).align) : 1;
}

function holdsPackedStruct(whole: Type | undefined): boolean {
  const types = new Set(whole === undefined ? [] : [whole.erased]);
  for (const type of types) {
    if (type.kind === TypeKind.Struct && type.variant) return true;
    for (const part of type.kind === TypeKind.Array ? [type.element] : type.members) types.add(part);
  }
  return false;
}

function checkAlignment(access: Access, inspection: Inspection): void {
  const { instruction, pointer, target, align } = access,
    { object, offset, terms } = target,
    objectAlign = alignmentOf(object, inspection),
    modulus = Math.min(align, objectAlign);
  if (offset % modulus === 0 || terms.some(({ scale }) => scale % modulus !== 0)) return;
  // That is a pointer to a field of a packed struct, which C compilers warn of themselves, and whose users know their target.
  if (holdsPackedStruct(object.op === Op.Alloca ? (object as Instruction).subjectType : variableOf(object)?.valueType)) return;
  const isImplied = instruction.call === undefined && instruction.alignLog < 0,
    past = counted(((offset % modulus) + modulus) % modulus, 'byte');
  inspection.report({
    rule: 'misaligned',
    instruction,
    focus: pointer,
    evidence: allocationOf(object),
    message: () =>
      `${actorOf(instruction)} ${isImplied ? 'has no `align`, so it takes' : 'takes'} its address to be a multiple of ${align}, but that is ` +
      `${past} past a multiple of ${modulus}: ${describeObject(object)} is aligned to ${objectAlign}. ` +
      undefinedBehaviour('it may be compiled to an instruction that crashes at such an address'),
  });
}

/** `memcpy` may copy bytes onto themselves, but no other overlap is allowed. */
export function checkOverlap(to: Access, from: Access, inspection: Inspection): void {
  const [a, b] = [to.target, from.target],
    distance = Math.abs(a.offset - b.offset);
  const isSameTerm = ({ value, scale, isUnsigned }: Term, i: number): boolean =>
    value === b.terms[i].value && scale === b.terms[i].scale && isUnsigned === b.terms[i].isUnsigned;
  if (a.object !== b.object || distance === 0 || distance >= to.size || a.terms.length !== b.terms.length || !a.terms.every(isSameTerm))
    return;
  inspection.report({
    rule: 'overlapping-copy',
    instruction: to.instruction,
    evidence: [],
    message: () =>
      `${actorOf(to.instruction)} copies ${describeSize(to)} between addresses that are only ${distance} apart. ` +
      undefinedBehaviour('a byte may be overwritten before it is read. `memmove` allows the overlap'),
  });
}
