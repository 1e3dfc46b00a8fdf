/** LLVM's verifier looks at where some operands come from, so a value that is equal may still not stand in for another. */
import { argumentAttribute } from '../analysis/memory/calls';
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { hasAttribute } from '../ir/attributes';
import { Feature, type FunctionBody } from '../ir/module';
import { Flag, Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Global, type Instruction, type Value, argumentCountOf, isGlobal, isLocal } from '../ir/values';
import type { Rewrite } from './rewrite';

/** Each of these demands something of the argument. */
const DEMANDING = ['inalloca', 'preallocated', 'swifterror'] as const;

/** A direct call takes on its callee's attributes, may have no `ptrauth` bundle, and with debug info must have a `!dbg`. */
function canBeDirect({ call }: Instruction, { definition }: Global, { module }: FunctionBody): boolean {
  const { attributes, argumentAttributes, bundles, isLocated } = call!;
  if ((module.features & Feature.DebugLocations && !isLocated) || bundles.some(({ tag }) => tag === 'ptrauth')) return false;
  if (hasAttribute(definition?.attributes, 'convergent') && !hasAttribute(attributes, 'convergent')) return false;
  return argumentAttributes.every((own, i) =>
    DEMANDING.every(name => hasAttribute(own, name) || !hasAttribute(definition?.parameterAttributes[i], name)),
  );
}

/** No rewrite adds such a call. */
const inAllocaCallers = new WeakMap<FunctionBody, boolean>();

function passesInAlloca(body: FunctionBody): boolean {
  let passes = inAllocaCallers.get(body);
  if (passes === undefined) {
    passes = body.values.some(
      value => value.call !== undefined && argumentAttribute(value, argumentCountOf(value) - 1, 'inalloca') !== undefined,
    );
    inAllocaCallers.set(body, passes);
  }
  return passes;
}

const MOST_STEPS = 32;

/** An `inalloca` argument is followed through offsets, casts and `returned`, and must not end at an ordinary alloca. */
function mayLeadToPlainAlloca(start: Value): boolean {
  let pointer: Value | undefined = start;
  for (let left = MOST_STEPS; left > 0; left--) {
    if (pointer === undefined || !isLocal(pointer)) return false;
    const step: Instruction = pointer,
      { op, operands, call, flags } = step;
    if (op === Op.Alloca) return (flags & Flag.InAlloca) === 0;
    if (op === Op.GetElementPtr || op === Op.BitCast || op === Op.AddrSpaceCast) [pointer] = operands;
    else pointer = call && operands.find((_, i) => argumentAttribute(step, i, 'returned') !== undefined);
  }
  return true;
}

function keepsForm(instruction: Instruction, by: Value, analyses: FunctionAnalyses): boolean {
  const { body } = analyses;
  if (!isGlobal(by)) return !passesInAlloca(body) || !mayLeadToPlainAlloca(by);
  return !analyses.uses.some(
    instruction,
    (user, index) => user.call !== undefined && index === user.operands.length - 1 && !canBeDirect(user, by, body),
  );
}

/** A finding whose rewrite does not is dropped. */
export function keepsOperandForms(rewrite: Rewrite, analyses: FunctionAnalyses): boolean {
  for (const step of rewrite) {
    if (step.kind === 'replace' && step.by.type.kind === TypeKind.Pointer && !keepsForm(step.instruction, step.by, analyses)) return false;
  }
  return true;
}
