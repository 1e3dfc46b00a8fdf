/** New instructions, for the steps of a rewrite. */
import { GlobalDefinition, GlobalKind } from '../ir/globals';
import type { IntrinsicName } from '../ir/intrinsics';
import type { LibraryName } from '../ir/library';
import { Op } from '../ir/opcodes';
import { type Type, TypeKind, type TypeTable, shapedLike } from '../ir/types';
import { type Block, Detail, Global, type Instruction, type Value } from '../ir/values';
import { newInstruction } from './rewrite';

/** `written` keeps its typed pointers, if it has any. */
function ofWrittenType(op: Op, written: Type, operands: Value[], flags = 0): Instruction {
  const instruction = newInstruction(op, written.erased, operands, flags);
  instruction.writtenType = written;
  return instruction;
}

export const newCast = (op: Op, operand: Value, to: Type, flags = 0): Instruction => ofWrittenType(op, to, [operand], flags);

export const newComparison = (op: Op, predicate: number, left: Value, right: Value, flags = 0): Instruction =>
  newInstruction(op, shapedLike(left.type, left.type.table.boolean), [left, right], flags, predicate);

export function newPhi(type: Type, operands: Value[], blocks: readonly Block[]): Instruction {
  const phi = ofWrittenType(Op.Phi, type, operands);
  phi.blocks = [...blocks];
  return phi;
}

export function newLoad(type: Type, pointer: Value, alignLog: number): Instruction {
  const load = ofWrittenType(Op.Load, type, [pointer]);
  load.alignLog = alignLog;
  return load;
}

export function newStore(value: Value, pointer: Value, alignLog: number): Instruction {
  const store = newInstruction(Op.Store, value.type.table.void, [value, pointer]);
  store.alignLog = alignLog;
  return store;
}

/** `operands` are the pointer and the indices. */
export function newGep(type: Type, source: Type, operands: Value[], flags = 0): Instruction {
  const gep = ofWrittenType(Op.GetElementPtr, type, operands, flags);
  gep.subjectType = source;
  return gep;
}

/** An `extractvalue` or `insertvalue`. */
export function newMemberAccess(op: Op, type: Type, operands: Value[], indices: readonly number[]): Instruction {
  const access = ofWrittenType(op, type, operands);
  (access.detail = new Detail()).indices = indices;
  return access;
}

export function newTerminator(op: Op, types: TypeTable, operands: Value[], blocks: Block[]): Instruction {
  const terminator = newInstruction(op, types.void, operands);
  terminator.blocks = blocks;
  return terminator;
}

/** The same operation on other operands, without attachments. A call's last operand is its callee. */
export function copyWith(instruction: Instruction, operands: Value[], flags = instruction.flags): Instruction {
  const copy = ofWrittenType(instruction.op, instruction.writtenType, operands, flags);
  copy.predicate = instruction.predicate;
  copy.alignLog = instruction.alignLog;
  copy.subjectType = instruction.subjectType;
  copy.detail = instruction.detail;
  copy.call = instruction.call && plainCallSite(operands.length - 1);
  return copy;
}

const plainCallSite = (argumentCount: number): Instruction['call'] => ({
  convention: 'ccc',
  attributes: undefined,
  resultAttributes: undefined,
  bundles: [],
  argumentAttributes: Array.from({ length: argumentCount }),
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

function newCall(callee: Global, inputs: readonly Value[], flags: number): Instruction {
  const { valueType } = callee.definition!,
    call = ofWrittenType(Op.Call, valueType.element, [...inputs, callee], flags);
  call.subjectType = valueType;
  call.call = plainCallSite(inputs.length);
  return call;
}

/** A global knows what it points to even where the file does not say so. */
const parameterTypesFor = (inputs: readonly Value[]): Type[] =>
  inputs.map(input => (input.op === Op.Global ? input.type : input.writtenType));

export const newIntrinsicCall = (name: IntrinsicName, result: Type, inputs: readonly Value[], flags = 0): Instruction =>
  newCall(intrinsicCallee(name, result, parameterTypesFor(inputs)), inputs, flags);

/** The caller must make sure that the file gives the name no other meaning. */
export const newLibraryCall = (symbol: LibraryName, result: Type, inputs: readonly Value[]): Instruction =>
  newCall(calleeNamed(symbol, result, parameterTypesFor(inputs)), inputs, 0);
