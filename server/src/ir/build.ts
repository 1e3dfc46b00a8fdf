/** New instructions and calls of intrinsics, which belong to no block yet. */
import { GlobalDefinition, GlobalKind } from './globals';
import type { IntrinsicName } from './intrinsics';
import { NO_ITEMS, repeated } from './lists';
import { Op } from './opcodes';
import { type Type, TypeKind } from './types';
import { Global, Instruction, type Value } from './values';

/** It takes a copy of the operands. V8 has several kinds of array, and code that has met only the parser's is slower once it meets another. */
export function newInstruction(op: Op, type: Type, operands: readonly Value[], flags = 0, predicate = 0): Instruction {
  const own = repeated<Value>(undefined!, operands.length);
  for (let i = 0; i < own.length; i++) own[i] = operands[i];
  const instruction = new Instruction(op, type, own);
  instruction.flags = flags;
  instruction.predicate = predicate;
  if (op === Op.Select || op === Op.Freeze || op === Op.Phi) instruction.writtenType = operands.at(-1)!.writtenType;
  return instruction;
}

/** `written` keeps its typed pointers, if it has any. */
export function ofWrittenType(op: Op, written: Type, operands: readonly Value[], flags = 0): Instruction {
  const instruction = newInstruction(op, written.erased, operands, flags);
  instruction.writtenType = written;
  return instruction;
}

/** It has the parser's fields in the parser's order, so that all call sites have one shape. */
export const plainCallSite = (argumentCount: number): Instruction['call'] => ({
  convention: 'ccc',
  attributes: undefined,
  resultAttributes: undefined,
  argumentAttributes: repeated(undefined, argumentCount),
  bundles: NO_ITEMS,
  constraints: undefined,
  metadata: undefined,
  isLocated: false,
});

const FLOAT_SUFFIXES: Readonly<Record<string, string>> = { bfloat: 'bf16', ppc_fp128: 'ppcf128' };

/** How an intrinsic's name spells a number, a pointer, or a vector of them. */
function mangled(type: Type): string {
  if (type.kind === TypeKind.Vector) return `${type.variant ? 'nx' : ''}v${type.count}${mangled(type.element)}`;
  if (type.kind === TypeKind.Pointer) return `p${type.count}${type === type.erased ? '' : mangled(type.element)}`;
  return type.kind === TypeKind.Float ? (FLOAT_SUFFIXES[type.name] ?? `f${type.bits}`) : type.name;
}

/** The types that an intrinsic's name ends in. */
function overloadsOf(name: IntrinsicName, result: Type, parameters: readonly Type[]): readonly Type[] {
  switch (name) {
    case 'assume':
    case 'donothing':
      return [];
    case 'memcpy':
    case 'memmove':
    case 'memcpy.inline':
      return parameters.slice(0, 3);
    case 'memset':
    case 'memset.inline':
      return [parameters[0], parameters[2]];
    case 'ldexp':
    case 'powi':
    case 'ptrmask':
    case 'masked.store':
      return parameters.slice(0, 2);
    case 'vector.reduce.fadd':
    case 'vector.reduce.fmul':
      return [parameters[1]];
    case 'vscale':
    case 'stepvector':
      return [result];
    case 'scmp':
    case 'ucmp':
    case 'lround':
    case 'llround':
    case 'lrint':
    case 'llrint':
    case 'fptosi.sat':
    case 'fptoui.sat':
    case 'vector.extract':
    case 'masked.load':
      return [result, parameters[0]];
    default:
      return [parameters[0]];
  }
}

/** A callee of its own making: the emitter finds the file's declaration by name, or adds one. Compare callees by `symbol`. */
export function calleeNamed(symbol: string, result: Type, parameters: readonly Type[]): Global {
  const callee = new Global(result.table.ptr, symbol, symbol);
  callee.definition = new GlobalDefinition(result.table.function(result, parameters, false));
  callee.definition.kind = GlobalKind.Function;
  return callee;
}

export const intrinsicCallee = (name: IntrinsicName, result: Type, parameters: readonly Type[]): Global =>
  calleeNamed([`llvm.${name}`, ...overloadsOf(name, result, parameters).map(mangled)].join('.'), result, parameters);

export function newCall(callee: Global, inputs: readonly Value[], flags: number): Instruction {
  const { valueType } = callee.definition!,
    call = ofWrittenType(Op.Call, valueType.element, [...inputs, callee], flags);
  call.subjectType = valueType;
  call.call = plainCallSite(inputs.length);
  return call;
}

/** A global knows what it points to even where the file does not say so. */
export const parameterTypesFor = (inputs: readonly Value[]): Type[] =>
  inputs.map(input => (input.op === Op.Global ? input.type : input.writtenType));

export const newIntrinsicCall = (name: IntrinsicName, result: Type, inputs: readonly Value[], flags = 0): Instruction =>
  newCall(intrinsicCallee(name, result, parameterTypesFor(inputs)), inputs, flags);
