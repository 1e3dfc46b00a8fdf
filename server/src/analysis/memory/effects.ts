/** What an instruction may do besides giving its result. */
import {
  Access,
  type Attribute,
  type AttributeName,
  type Attributes,
  EVERY_LOCATION,
  Location,
  findAttribute,
  hasAttribute,
} from '../../ir/attributes';
import { GlobalKind, type GlobalDefinition } from '../../ir/globals';
import { type Intrinsic, IntrinsicKind } from '../../ir/intrinsics';
import { Flag, Op, Ordering, isCall, isComputation } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Instruction, calleeOf, isGlobal, orderingOf } from '../../ir/values';

const ANY_EFFECT = Access.ReadWrite * EVERY_LOCATION;
const at = (location: Location): number => Access.ReadWrite << location;

export const hasLocalLinkage = ({ linkage }: GlobalDefinition): boolean => linkage === 'internal' || linkage === 'private';

/** The function that a call names, if the call also has its type. */
export function targetOf(call: Instruction): GlobalDefinition | undefined {
  const callee = calleeOf(call),
    definition = isGlobal(callee) ? callee.definition : undefined;
  return definition?.kind === GlobalKind.Function && definition.valueType.erased === call.subjectType!.erased ? definition : undefined;
}

/** An operand bundle gives a pure intrinsic effects and further operands, so such a call is taken for an unknown one. */
export function intrinsicOf(instruction: Instruction): Intrinsic | undefined {
  if (instruction.op !== Op.Call) return undefined;
  const callee = calleeOf(instruction),
    intrinsic = isGlobal(callee) ? callee.intrinsic : undefined;
  return intrinsic?.kind === IntrinsicKind.Pure && instruction.call!.bundles.length > 0 ? undefined : intrinsic;
}

/** Whether the call or the function that it names has the attribute. */
export const callHas = (call: Instruction, name: AttributeName): boolean =>
  hasAttribute(call.call!.attributes, name) || hasAttribute(targetOf(call)?.attributes, name);

/** What the attributes from before `memory(…)` allow. */
const OLDER_EFFECTS = new Map<AttributeName, number>([
  ['readnone', 0],
  ['readonly', Access.Read * EVERY_LOCATION],
  ['writeonly', Access.Write * EVERY_LOCATION],
  ['argmemonly', at(Location.Argument)],
  ['inaccessiblememonly', at(Location.Inaccessible)],
  ['inaccessiblemem_or_argmemonly', at(Location.Argument) | at(Location.Inaccessible)],
]);

/** By the first attribute of a group, which is a new one whenever the group is edited. */
const effectsOfGroups = new WeakMap<Attribute, number>();

export function declaredEffects(attributes: Attributes): number {
  if (attributes === undefined) return ANY_EFFECT;
  const group = attributes.next === undefined ? attributes.group?.attributes : undefined;
  let effects = group && effectsOfGroups.get(group);
  if (effects !== undefined) return effects;
  effects = findAttribute(attributes, 'memory')?.numbers![0] ?? ANY_EFFECT;
  for (const [name, allowed] of OLDER_EFFECTS) if (hasAttribute(attributes, name)) effects &= allowed;
  if (group !== undefined) effectsOfGroups.set(group, effects);
  return effects;
}

/** What a call may read and write, in the form of `memory(…)`. */
export function memoryEffectsOf(call: Instruction): number {
  const kind = intrinsicOf(call)?.kind;
  if (kind === IntrinsicKind.Marker) return at(Location.Inaccessible);
  // An operand bundle may read and write anything, whatever the callee does.
  if (call.call!.bundles.length > 0) return ANY_EFFECT;
  if (kind !== undefined) return kind === IntrinsicKind.Pure ? 0 : at(Location.Argument);
  return declaredEffects(call.call!.attributes) & declaredEffects(targetOf(call)?.attributes);
}

/** Whether a call surely comes back, by returning. */
export const alwaysReturns = (call: Instruction): boolean =>
  intrinsicOf(call) !== undefined || (callHas(call, 'nounwind') && callHas(call, 'willreturn'));

/** Neither volatile nor atomic. */
export const isPlainAccess = (access: Instruction): boolean =>
  (access.flags & Flag.Volatile) === 0 && orderingOf(access) === Ordering.NotAtomic;

/** Whether the instruction may go once nothing uses its result. */
export function isRemovable(instruction: Instruction): boolean {
  const { op } = instruction;
  if (op === Op.Load) return isPlainAccess(instruction);
  if (!isCall(op)) return isComputation(op) || op === Op.Phi || op === Op.Alloca;
  return (
    op === Op.Call &&
    (instruction.flags & Flag.MustTail) === 0 &&
    instruction.type.kind !== TypeKind.Token &&
    // Inline assembly may have `sideeffect`, which no attribute overrules.
    calleeOf(instruction).op !== Op.Opaque &&
    (memoryEffectsOf(instruction) & (Access.Write * EVERY_LOCATION)) === 0 &&
    alwaysReturns(instruction)
  );
}
