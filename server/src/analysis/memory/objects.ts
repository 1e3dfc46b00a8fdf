/** The objects that pointers point into. */
import { type AttributeName, findAttribute, hasAttribute } from '../../ir/attributes';
import { GlobalKind, type GlobalDefinition } from '../../ir/globals';
import { Feature, type FunctionBody, type Module } from '../../ir/module';
import { Op, isCall } from '../../ir/opcodes';
import { type Constant, type Instruction, type Value, attachmentOf, isGlobal, isLocal } from '../../ir/values';
import { allocates, isCalloc, libraryFunctionOf } from './calls';
import { hasLocalLinkage } from './effects';
import { isNullValid } from '../evaluate/pointers';
import { attributeOf } from '../facts/promises';

export const argumentHas = (value: Value, name: AttributeName, body: FunctionBody): boolean =>
  value.op === Op.Argument && hasAttribute(body.definition.parameterAttributes[(value as Instruction).id], name);

/** Whether only pointers derived from this one reach its object, unless the function itself lets one out. */
export function isOwnObject(object: Value, body: FunctionBody): object is Instruction {
  if (object.op === Op.Alloca) return true;
  if (object.op === Op.Argument) return argumentHas(object, 'noalias', body) || argumentHas(object, 'byval', body);
  return isCall(object.op) && allocates(object as Instruction, body);
}

/** What tells an object from others. */
export interface Identity {
  readonly object: Value;
  /** As `isOwnObject` says, but for the parameters of a coroutine. */
  readonly isOwn: boolean;
  readonly isGlobalVariable: boolean;
  readonly size: number | undefined;
  /** For a phi or select: the objects that it stands for, unless they are too many. */
  readonly choices: readonly Identity[] | undefined;
}

export const variableOf = (object: Value): GlobalDefinition | undefined =>
  isGlobal(object) && object.definition?.kind === GlobalKind.Variable ? object.definition : undefined;

const REPLACEABLE_LINKAGES = new Set(['weak', 'linkonce', 'common', 'extern_weak', 'appending']);

/** Whether the linker or the loader may put a definition with other contents in its place. `noipa` asks us to assume so. */
export function isInterposable(definition: GlobalDefinition, module: Module): boolean {
  const { linkage, isDefined, dsoLocal, visibility } = definition;
  if (hasAttribute(definition.attributes, 'noipa')) return true;
  const isPreemptable = !dsoLocal && visibility === 'default' && !hasLocalLinkage(definition);
  return !isDefined || REPLACEABLE_LINKAGES.has(linkage) || (isPreemptable && (module.features & Feature.SemanticInterposition) !== 0);
}

/** Whether a global is a variable or function that is somewhere in memory, and not perhaps missing or just a number for the linker. */
export function isPlacedInMemory({ kind, linkage, attachments }: GlobalDefinition): boolean {
  for (let attachment = attachments; attachment !== undefined; attachment = attachment.next)
    if (attachment.kind === 'absolute_symbol') return false;
  return kind <= GlobalKind.Function && linkage !== 'extern_weak';
}

const countIn = (value: Value): number => (value.op === Op.Integer ? Number((value as Constant).bits) : NaN);

/** The size in bytes of the object that starts at this pointer. */
export function objectSize(object: Value, body: FunctionBody): number | undefined {
  const { layout } = body.module,
    variable = variableOf(object);
  let size: number | undefined;
  if (!isLocal(object)) {
    size = variable === undefined || isInterposable(variable, body.module) ? undefined : layout.of(variable.valueType.erased)?.allocSize;
  } else if (object.op === Op.Alloca) {
    size = (layout.of(object.subjectType!.erased)?.allocSize ?? NaN) * (object.operands.length === 0 ? 1 : countIn(object.operands[0]));
  } else if (object.op === Op.Argument) {
    const type = findAttribute(body.definition.parameterAttributes[object.id], 'byval')?.type;
    size = type && layout.of(type)?.allocSize;
  } else if (isCall(object.op)) {
    const name = libraryFunctionOf(object, body)?.name,
      { 0: first, 1: second } = object.operands;
    size = name === 'malloc' ? countIn(first) : isCalloc(object, body) ? countIn(first) * countIn(second) : undefined;
  }
  return Number.isSafeInteger(size) ? size : undefined;
}

const promises = (pointer: Instruction, name: 'nonnull' | 'dereferenceable', body: FunctionBody): boolean =>
  (attachmentOf(pointer, name) ?? attributeOf(pointer, name, body)) !== undefined;

/** Whether a pointer is other than null, or else poison, by what it is or by its attributes and metadata. */
export function promisesNonNull(pointer: Instruction, body: FunctionBody): boolean {
  return (
    promises(pointer, 'nonnull', body) ||
    ((pointer.op === Op.Alloca || promises(pointer, 'dereferenceable', body) || argumentHas(pointer, 'byval', body)) &&
      !isNullValid(pointer.type, body))
  );
}
