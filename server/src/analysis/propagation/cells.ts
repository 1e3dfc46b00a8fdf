/** What passes between functions: arguments, results, and the values of internal globals. */
import { hasLocalLinkage, targetOf } from '../memory/effects';
import { isInterposable } from '../memory/objects';
import { findAttribute, hasAttribute } from '../../ir/attributes';
import { type GlobalDefinition, GlobalKind } from '../../ir/globals';
import { NO_ITEMS } from '../../ir/lists';
import type { FunctionBody } from '../../ir/module';
import { Flag, Op, isCall } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Global, type Instruction, type Value, calleeOf, isGlobal } from '../../ir/values';
import type { Lattice } from '../facts/lattice';

/** A function's result, or a variable's contents. An argument has its own index. */
export const VALUE = -1;
/** Whether a function is called at all. */
export const CALLED = -2;

/** Says that a cell may hold a value. */
export interface Flow {
  readonly global: Global;
  readonly index: number;
  readonly value: Lattice;
}

export const NO_FLOWS: readonly Flow[] = NO_ITEMS;

/** What a function was told of the rest of the module, batch by batch. Solving it with the same batches gives the same result. */
export type Context = readonly (readonly Flow[])[];

export function typeOfCell(global: Global, index: number): Type {
  const type = global.definition!.valueType.erased;
  return type.kind !== TypeKind.Function ? type : index < 0 ? type.element : type.members[index];
}

/** The function that a call names, if the body in this file is the one that will run. */
export function exactCallee(instruction: Instruction): Global | undefined {
  const target = isCall(instruction.op) ? targetOf(instruction) : undefined;
  const isExact =
    target !== undefined &&
    target.isDefined &&
    (target.linkage === 'external' || hasLocalLinkage(target)) &&
    target.convention === instruction.call!.convention;
  return isExact ? (calleeOf(instruction) as Global) : undefined;
}

/** Whether a call may give something other than what the body's `ret`s do. A coroutine's result is set when it is split. */
export function hasOpaqueResult({ definition, module }: FunctionBody): boolean {
  return (
    isInterposable(definition, module) ||
    hasAttribute(definition.attributes, 'naked') ||
    hasAttribute(definition.attributes, 'noipa') ||
    hasAttribute(definition.attributes, 'presplitcoroutine')
  );
}

/** `#pragma clang section` writes these. Which of them applies is settled only when the variable is emitted. */
const SECTION_ATTRIBUTES = ['"bss-section"', '"data-section"', '"rodata-section"', '"relro-section"'] as const;

/** What is in a section of its own may be reached through the section. The parts of `.text` only order the code. */
export function hasOwnSection({ section, attributes }: GlobalDefinition): boolean {
  const name = section ?? findAttribute(attributes, '"implicit-section-name"')?.text;
  if (name !== undefined) return !/^(?:\.text\b|__TEXT,__(?:text|StaticInit)\b)/.test(name);
  return attributes !== undefined && SECTION_ATTRIBUTES.some(each => hasAttribute(attributes, each));
}

function isPrivateVariable(pointer: Value): pointer is Global {
  const definition = isGlobal(pointer) ? pointer.definition : undefined;
  return (
    definition?.kind === GlobalKind.Variable &&
    hasLocalLinkage(definition) &&
    !definition.isConstant &&
    !definition.externallyInitialized &&
    !hasOwnSection(definition)
  );
}

/** The internal variable that a load or store accesses as a whole. */
export function accessedVariable({ op, operands, type, flags }: Instruction): Global | undefined {
  if ((op !== Op.Load && op !== Op.Store) || flags & Flag.Volatile) return undefined;
  const pointer = operands[op === Op.Load ? 0 : 1];
  return isPrivateVariable(pointer) && pointer.definition!.valueType.erased === (op === Op.Load ? type : operands[0].type)
    ? pointer
    : undefined;
}

/** The global whose `VALUE` cell gives the instruction's result. */
export const cellReadBy = (instruction: Instruction): Global | undefined =>
  instruction.op === Op.Load
    ? accessedVariable(instruction)
    : instruction.type.kind === TypeKind.Void
      ? undefined
      : exactCallee(instruction);
