/** What an instruction may do besides giving its result. */
import { Access, type AttributeName, type Attributes, EVERY_LOCATION, Location, findAttribute, hasAttribute } from '../../ir/attributes';
import { GlobalKind, type GlobalDefinition } from '../../ir/globals';
import { type Intrinsic, IntrinsicKind } from '../../ir/intrinsics';
import { Flag, Op, Ordering, isCall, isComputation } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Global, type Instruction, calleeOf } from '../../ir/values';

const ANY_EFFECT = Access.ReadWrite * EVERY_LOCATION;
const at = (location: Location): number => Access.ReadWrite << location;

export const hasLocalLinkage = ({ linkage }: GlobalDefinition): boolean => linkage === 'internal' || linkage === 'private';

/** The function that a call names, if the call also has its type. */
export function targetOf(call: Instruction): GlobalDefinition | undefined {
  const { operands, subjectType } = call;
  const callee = operands[operands.length - 1];
  const definition = callee.op === Op.Global ? (callee as Global).definition : undefined;
  if (definition?.kind !== GlobalKind.Function) return undefined;
  return definition.valueType === subjectType || definition.valueType.erased === subjectType!.erased ? definition : undefined;
}

/** An operand bundle gives a pure intrinsic effects and further operands, so such a call is taken for an unknown one. */
export function intrinsicOf(instruction: Instruction): Intrinsic | undefined {
  if (instruction.op !== Op.Call) return undefined;
  const { operands } = instruction;
  const callee = operands[operands.length - 1];
  const intrinsic = callee.op === Op.Global ? (callee as Global).intrinsic : undefined;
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

/** The function attributes that are asked of every call. They share one bit set with the effects that the attributes rule out. */
export const enum CallTrait {
  NoUnwind = 1 << 12,
  WillReturn = 1 << 13,
  NoSync = 1 << 14,
  Convergent = 1 << 15,
  ReturnsTwice = 1 << 16,
  AllocKind = 1 << 17,
  NoReturn = 1 << 18,
}

const CALL_TRAITS = new Map<AttributeName, CallTrait>([
  ['nounwind', CallTrait.NoUnwind],
  ['willreturn', CallTrait.WillReturn],
  ['nosync', CallTrait.NoSync],
  ['convergent', CallTrait.Convergent],
  ['returns_twice', CallTrait.ReturnsTwice],
  ['allockind', CallTrait.AllocKind],
  ['noreturn', CallTrait.NoReturn],
]);

const SUMMARISED = [
  ...Array.from(OLDER_EFFECTS, ([name, allowed]) => ({ name, bits: ANY_EFFECT & ~allowed })),
  ...Array.from(CALL_TRAITS, ([name, bits]) => ({ name, bits })),
];

function summarise(attributes: Attributes): number {
  let summary = ANY_EFFECT & ~(findAttribute(attributes, 'memory')?.numbers![0] ?? ANY_EFFECT);
  for (let i = 0; i < SUMMARISED.length; i++) if (hasAttribute(attributes, SUMMARISED[i].name)) summary |= SUMMARISED[i].bits;
  return summary;
}

/** Nearly every list is a single group, which keeps the answer until it is edited. */
function summaryOf(attributes: Attributes): number {
  if (attributes === undefined) return 0;
  const { group, next } = attributes;
  if (group === undefined || next !== undefined) return summarise(attributes);
  if (group.summary < 0) group.summary = summarise(attributes);
  return group.summary;
}

/** The `CallTrait`s of the call and of the function that it names. */
export const traitsOfCall = (call: Instruction): number => summaryOf(call.call!.attributes) | summaryOf(targetOf(call)?.attributes);

export const declaredEffects = (attributes: Attributes): number => ANY_EFFECT & ~summaryOf(attributes);

/** What a call may read and write, in the form of `memory(…)`. */
export function memoryEffectsOf(call: Instruction): number {
  const kind = intrinsicOf(call)?.kind;
  if (kind === IntrinsicKind.Marker) return at(Location.Inaccessible);
  // An operand bundle may read and write anything, whatever the callee does.
  if (call.call!.bundles.length > 0) return ANY_EFFECT;
  if (kind !== undefined) return kind === IntrinsicKind.Pure ? 0 : at(Location.Argument);
  return ANY_EFFECT & ~traitsOfCall(call);
}

const RETURNING = CallTrait.NoUnwind | CallTrait.WillReturn;

/** Whether a call surely comes back, by returning. */
export const alwaysReturns = (call: Instruction): boolean =>
  intrinsicOf(call) !== undefined || (traitsOfCall(call) & RETURNING) === RETURNING;

/** Neither volatile nor atomic. */
export const isPlainAccess = (access: Instruction): boolean =>
  (access.flags & Flag.Volatile) === 0 && (access.detail === undefined || access.detail.ordering === Ordering.NotAtomic);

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
