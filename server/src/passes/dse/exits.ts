/** The ways in which control leaves a function, and whether other code can see a write's bytes afterwards. */
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { isMerge } from '../../analysis/memory/aliasing';
import type { Location } from '../../analysis/memory/location';
import { allocates, mayJumpOut, mayUnwind } from '../../analysis/memory/calls';
import { intrinsicOf } from '../../analysis/memory/effects';
import { argumentHas } from '../../analysis/memory/objects';
import { findAttribute, hasAttribute } from '../../ir/attributes';
import type { FunctionBody } from '../../ir/module';
import { Flag, Op, isCall } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Instruction, type Value, isLocal } from '../../ir/values';

/** How written bytes may come to be seen. */
export const enum UseKind {
  Read,
  Return,
  Unwinding,
  LongJump,
  EndlessLoop,
  /** `setjmp` or a coroutine may take control where the control-flow graph does not show. */
  HiddenEdge,
  /** The search gave up. */
  Unknown,
}

/** The caller does not look at the memory behind such a parameter again. */
const OWNED_BY_CALLEE = ['byval', 'inalloca', 'preallocated'] as const;

/** `catch ptr null` takes every exception, and an empty filter lets none through. */
const takesAll = ({ op, type }: Value): boolean => (type.kind === TypeKind.Array ? type.count === 0 : op === Op.Zero);

/** An exception that matches no clause of a `landingpad` without `cleanup` leaves the function without entering it. */
function maySkipPad({ blocks: { 1: target } }: Instruction): boolean {
  let pad = target.first!;
  while (pad.op === Op.Phi) pad = pad.next!;
  return pad.op === Op.LandingPad && (pad.flags & Flag.Cleanup) === 0 && !pad.operands.some(takesAll);
}

/** Whether the bytes can be seen because control leaves the function at this instruction, or never does. */
export function useByLeaving(instruction: Instruction, location: Location, analyses: FunctionAnalyses): UseKind | undefined {
  // A frame ends with its function, by whichever way that is left.
  if (location.address.object.op === Op.Alloca && instruction.call !== undefined && !analyses.hasHiddenEdges) return undefined;
  const kind = exitAt(instruction, analyses);
  switch (kind) {
    case undefined:
    case UseKind.HiddenEdge:
      return kind;
    case UseKind.EndlessLoop:
      return analyses.aliasing.isShared(location, instruction) ? kind : undefined;
    default:
      return outlivesFunction(location, instruction, analyses) ? kind : undefined;
  }
}

function exitAt(instruction: Instruction, analyses: FunctionAnalyses): UseKind | undefined {
  const { op } = instruction,
    { body } = analyses;
  switch (op) {
    case Op.Ret:
      return UseKind.Return;
    case Op.Resume:
    case Op.CleanupRet:
    case Op.CatchSwitch:
      return UseKind.Unwinding;
    // MemorySSA gives a branch an access only where it closes an endless loop.
    case Op.Br:
    case Op.Switch:
    case Op.IndirectBr:
      return UseKind.EndlessLoop;
  }
  if (!isCall(op)) return undefined;
  if (analyses.hasHiddenEdges && intrinsicOf(instruction) === undefined) return UseKind.HiddenEdge;
  const unwindsToCaller = mayUnwind(instruction, body) && (op !== Op.Invoke || maySkipPad(instruction));
  if (unwindsToCaller && !hasAttribute(body.definition.attributes, 'nounwind')) return UseKind.Unwinding;
  return mayJumpOut(instruction, body) ? UseKind.LongJump : undefined;
}

/** `dead_on_return(N)` speaks only of the first N bytes behind the parameter. */
function isDeadOnReturn(parameter: Instruction, { address, start, end }: Location, body: FunctionBody): boolean {
  const attribute = findAttribute(body.definition.parameterAttributes[parameter.id], 'dead_on_return'),
    size = attribute?.numbers?.[0];
  if (size === undefined) return attribute !== undefined;
  return address.object === parameter && address.base.terms.length === 0 && start >= 0 && end <= size;
}

/** Without an exit, it asks about every `ret`. */
function outlives(object: Value, location: Location, exit: Instruction | undefined, { aliasing, body }: FunctionAnalyses): boolean {
  const returns = exit === undefined || exit.op === Op.Ret;
  if (object.op === Op.Alloca) return false;
  if (object.op === Op.Argument) {
    for (let i = 0; i < OWNED_BY_CALLEE.length; i++) if (argumentHas(object, OWNED_BY_CALLEE[i], body)) return false;
    return !isDeadOnReturn(object as Instruction, location, body) && (returns || !argumentHas(object, 'dead_on_unwind', body));
  }
  if (!isLocal(object) || !isCall(object.op) || !allocates(object, body)) return true;
  if (returns && aliasing.captures.of(object).returnedBy !== undefined) return true;
  return exit !== undefined && aliasing.captures.before(object, exit) !== undefined;
}

function outlivesFunction(location: Location, exit: Instruction | undefined, analyses: FunctionAnalyses): boolean {
  const { object } = location.address;
  if (object.op === Op.Alloca) return false;
  if (analyses.hasHiddenEdges) return true;
  if (!isMerge(object)) return outlives(object, location, exit, analyses);
  return analyses.aliasing.identityOf(location.address).choices?.some(choice => outlives(choice.object, location, exit, analyses)) ?? true;
}

export const outlivesEveryReturn = (location: Location, analyses: FunctionAnalyses): boolean =>
  outlivesFunction(location, undefined, analyses);
