/** The writes that may be removed, and what each kind of write surely covers. */
import { Access, EVERY_LOCATION, Location as EffectLocation } from '../../ir/attributes';
import { type Location, mayBeErrno } from '../../analysis/memory/location';
import { type AccessedOperand, accessBesideArguments } from '../../analysis/memory/call-effects';
import {
  argumentAttribute,
  declaredAccess,
  isVolatileCall,
  knownPointerParameter,
  libraryFunctionOf,
  mayFailCheck,
  maySynchronise,
} from '../../analysis/memory/calls';
import { alwaysReturns, intrinsicOf, memoryEffectsOf } from '../../analysis/memory/effects';
import type { Address } from '../../analysis/memory/pointers';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { elementOf, isZero, sameValue } from '../../ir/constants';
import { IntrinsicKind } from '../../ir/intrinsics';
import { Flag, Op, Ordering } from '../../ir/opcodes';
import { type Type, TypeKind, isScalable } from '../../ir/types';
import { type Instruction, type Value, argumentCountOf, calleeOf, isConstant, isGlobal, orderingOf } from '../../ir/values';

export interface Write {
  readonly instruction: Instruction;
  readonly location: Location;
  /** The length or mask that decides which bytes it writes, where no constant does. */
  readonly extent: Value | undefined;
}

const isMaskedStore = (instruction: Instruction): boolean => intrinsicOf(instruction)?.name === 'masked.store';
const isPattern = (instruction: Instruction): boolean => intrinsicOf(instruction)?.name === 'experimental.memset.pattern';
const laneMaskOf = (store: Instruction): Value => store.operands[argumentCountOf(store) - 1];

/** The write that an instruction makes, if that is its only effect. */
export function removableWrite(instruction: Instruction, { aliasing, body }: FunctionAnalyses): Write | undefined {
  if (instruction.op === Op.Store) {
    const isRemovable = (instruction.flags & Flag.Volatile) === 0 && orderingOf(instruction) <= Ordering.Unordered;
    return isRemovable ? { instruction, location: aliasing.locationOf(instruction), extent: undefined } : undefined;
  }
  if (instruction.op !== Op.Call || instruction.useCount > 0 || instruction.flags & Flag.MustTail) return undefined;
  const library = libraryFunctionOf(instruction, body),
    { operands } = instruction;
  if (library === undefined ? !onlyTouchesArguments(instruction) : library.heapRole !== undefined || mayFailCheck(instruction, body))
    return undefined;
  if (
    intrinsicOf(instruction) === undefined &&
    library === undefined &&
    maySynchronise(instruction, body) &&
    !isOnOwnStack(instruction, aliasing)
  )
    return undefined;
  const accessed = aliasing.effectsOf(instruction).operands;
  let written: AccessedOperand | undefined;
  for (let i = 0; i < accessed.length; i++) {
    const { index, access } = accessed[i];
    if ((access & Access.Write) === 0 || (index === 0 && isMaskedStore(instruction))) continue;
    if (operands[index] !== operands[(written ??= accessed[i]).index]) return undefined;
  }
  if (written === undefined || operands[written.index].type.kind !== TypeKind.Pointer) return undefined;
  const size = isPattern(instruction) ? undefined : written.known?.sizeArgument;
  const extent = isMaskedStore(instruction) ? laneMaskOf(instruction) : size === undefined ? undefined : operands[size];
  return { instruction, location: aliasing.operandLocation(instruction, written), extent };
}

function onlyTouchesArguments(call: Instruction): boolean {
  const elsewhere = memoryEffectsOf(call) & (Access.Write * EVERY_LOCATION) & ~(Access.ReadWrite << EffectLocation.Argument);
  if (elsewhere !== 0) return false;
  const callee = calleeOf(call);
  // Other intrinsics claim to write their argument only to keep their place, as one that sets its memory tags does.
  const writesBytes = isGlobal(callee) && callee.isReserved ? callee.intrinsic?.kind === IntrinsicKind.Memory : callee.op !== Op.Opaque;
  return writesBytes && alwaysReturns(call) && !isVolatileCall(call);
}

/** No other thread can be synchronised with through memory that only this function can reach. */
const isOnOwnStack = (call: Instruction, aliasing: FunctionAnalyses['aliasing']): boolean =>
  call.operands.slice(0, -1).every(operand => {
    const object = operand.type.kind === TypeKind.Pointer ? aliasing.addresses.of(operand).object : undefined;
    return (
      object === undefined ||
      (object.op === Op.Alloca && aliasing.captures.of(object as Instruction).captures.every(({ instruction }) => instruction === call))
    );
  });

/** Whether `later` writes all that an earlier write does, by having the same shape, whatever the size comes to. */
export function writesAlike(later: Instruction, earlier: Write, { aliasing, body }: FunctionAnalyses): boolean {
  const first = earlier.instruction,
    { address } = earlier.location;
  if (later.op === Op.Store)
    return (
      first.op === Op.Store &&
      holdsAll(later.operands[0].type, first.operands[0].type) &&
      isAt(aliasing.addresses.of(later.operands[1]), address)
    );
  if (later.call === undefined || earlier.extent === undefined || earlier.extent.op === Op.Undef) return false;
  if (isMaskedStore(later) || isMaskedStore(first)) {
    return (
      isMaskedStore(later) &&
      isMaskedStore(first) &&
      hasSameLanes(later.operands[0].type, first.operands[0].type) &&
      isAt(aliasing.addresses.of(later.operands[1]), address) &&
      enablesAll(laneMaskOf(later), earlier.extent)
    );
  }
  const known = later.operands.length < 2 ? undefined : knownPointerParameter(later, 0, body);
  return (
    known?.isExact === true &&
    !isPattern(later) &&
    later.operands[known.sizeArgument!] === earlier.extent &&
    isAt(aliasing.addresses.of(later.operands[0]), address)
  );
}

const isAt = (a: Address, b: Address): boolean => a.base === b.base && a.offset === b.offset;

const hasSameLanes = (a: Type, b: Type): boolean =>
  a === b || (a.count === b.count && a.variant === b.variant && a.scalar.bits > 0 && a.scalar.bits === b.scalar.bits);

const holdsAll = (later: Type, earlier: Type): boolean =>
  later === earlier ||
  (isScalable(later) &&
    isScalable(earlier) &&
    later.scalar.bits % 8 === 0 &&
    earlier.scalar.bits > 0 &&
    later.count * later.scalar.bits >= earlier.count * earlier.scalar.bits);

function enablesAll(later: Value, earlier: Value): boolean {
  if (!isConstant(later) || !isConstant(earlier)) return later === earlier;
  if (earlier.op !== Op.Aggregate && later.op !== Op.Aggregate)
    return later.op === Op.Splat && later.operands[0].op === Op.Integer && (sameValue(later, earlier) || !isZero(later));
  return Array.from({ length: later.type.count }).every((_, lane) => {
    const before = elementOf(earlier, lane);
    return (before !== undefined && isZero(before)) || elementOf(later, lane)?.bits === 1n;
  });
}

/** The stretches of `location`'s base that a call writes before it could read them, as pairs of bounds. */
export function initializedBy(call: Instruction, location: Location, { aliasing }: FunctionAnalyses): [number, number][] {
  let common: [number, number][] | undefined;
  for (let i = 0; i < argumentCountOf(call); i++) {
    if (call.operands[i].type.kind !== TypeKind.Pointer) continue;
    const bounds = argumentAttribute(call, i, 'byval') ? undefined : argumentAttribute(call, i, 'initializes')?.bounds;
    const { base, offset } = aliasing.addresses.of(call.operands[i]);
    if (bounds === undefined || base !== location.address.base) {
      if (declaredAccess(call, i) & Access.Read && aliasing.mayAlias(aliasing.argumentLocation(call, i), location)) return [];
      continue;
    }
    const ranges = bounds.flatMap((low, k): [number, number][] =>
      k % 2 === 0 ? [[offset + Number(low), offset + Number(bounds[k + 1])]] : [],
    );
    common =
      common?.flatMap(([a, b]) => ranges.map(([c, d]): [number, number] => [Math.max(a, c), Math.min(b, d)])).filter(([a, b]) => a < b) ??
      ranges;
  }
  if (common === undefined || call.call!.bundles.length > 0) return [];
  // The promise is only about what goes through the parameter.
  return aliasing.isShared(location, call) && accessBesideArguments(call, mayBeErrno(location)) & Access.Read ? [] : common;
}
