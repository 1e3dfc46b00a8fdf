/** Which types suit a place in an instruction. The parser takes any type there, and leaves the rest to the verifier. */
import { Op, isCast, isFloatBinary, isIntegerBinary } from '../../ir/opcodes';
import { type Type, TypeKind, isAggregate, isBoolean, isFloat, isInteger, isVector } from '../../ir/types';
import { type Global, type Value, isGlobal } from '../../ir/values';
import { Role } from '../../syntax/local-scope';
import { opNamed } from '../reading/meanings';
import type { Prefix } from './prefix';

export type TypeTest = (type: Type) => boolean;

const NOT_DATA = [TypeKind.Void, TypeKind.Label, TypeKind.Metadata, TypeKind.Token, TypeKind.Amx, TypeKind.Mmx, TypeKind.Function];

export const isData: TypeTest = ({ kind }) => !NOT_DATA.includes(kind);
const isPointer: TypeTest = ({ scalar }) => scalar.kind === TypeKind.Pointer;
const isResultOrArgument: TypeTest = type => isData(type) || [TypeKind.Void, TypeKind.Metadata, TypeKind.Token].includes(type.kind);

// prettier-ignore
/** What a cast takes and gives, where that is narrower than any data. */
const CASTS: Partial<Record<Op, readonly [TypeTest, TypeTest]>> = {
  [Op.Trunc]: [isInteger, isInteger], [Op.ZExt]: [isInteger, isInteger], [Op.SExt]: [isInteger, isInteger],
  [Op.FPTrunc]: [isFloat, isFloat], [Op.FPExt]: [isFloat, isFloat], [Op.FPToUI]: [isFloat, isInteger], [Op.FPToSI]: [isFloat, isInteger],
  [Op.UIToFP]: [isInteger, isFloat], [Op.SIToFP]: [isInteger, isFloat], [Op.PtrToInt]: [isPointer, isInteger],
  [Op.PtrToAddr]: [isPointer, isInteger], [Op.IntToPtr]: [isInteger, isPointer], [Op.AddrSpaceCast]: [isPointer, isPointer],
};

/** For each operand in turn, a test or the one type that fits, given the types of the operands so far. */
function operandTypes(op: Op, [first, second]: readonly (Type | undefined)[]): readonly (TypeTest | Type | undefined)[] {
  if (isCast(op)) return CASTS[op] ?? [];
  if (isIntegerBinary(op)) return [isInteger];
  if (isFloatBinary(op) || op === Op.FNeg || op === Op.FCmp) return [isFloat];
  switch (op) {
    case Op.ICmp:
      return [type => isInteger(type) || isPointer(type)];
    case Op.Select:
      return [type => isBoolean(type.scalar), isData, second];
    case Op.Br:
      return [isBoolean];
    case Op.Alloca:
      return [isInteger];
    case Op.Store:
      return [isData, isPointer];
    case Op.Load:
    case Op.AtomicRMW:
    case Op.IndirectBr:
    case Op.VAArg:
      return [isPointer];
    case Op.CmpXchg:
      return [isPointer, isData, second];
    case Op.ExtractElement:
      return [isVector, isInteger];
    case Op.InsertElement:
      return [isVector, first?.scalar, isInteger];
    case Op.ShuffleVector:
      return [isVector, first, isInteger];
    case Op.ExtractValue:
    case Op.InsertValue:
      return [isAggregate];
    default:
      return [];
  }
}

function argumentType(prefix: Prefix, index: number): TypeTest | Type {
  const callee = prefix.callee!.target as Value,
    declared = isGlobal(callee) ? (callee as Global).definition?.valueType : undefined;
  const type = [declared, prefix.calleeType].find(candidate => candidate?.kind === TypeKind.Function);
  return type?.members[index] ?? isResultOrArgument;
}

/** `isOperand` says that an operand of the instruction follows the type. */
export function typesAfter(prefix: Prefix, isOperand: boolean): TypeTest | Type {
  const op = prefix.opcode === undefined ? undefined : opNamed(prefix.opcode);
  if (op === undefined) return isResultOrArgument;
  if (op === Op.Ret) return prefix.owner!.definition.valueType.element;
  const earlier = prefix.trial.mentions.filter(({ role }) => role === Role.Operand).map(({ target }) => (target as Value).writtenType);
  if (isOperand && prefix.callee !== undefined) return argumentType(prefix, earlier.length);
  if (!isOperand && !(isCast(op) && earlier.length === 1)) return prefix.opcode!.match(/^(?:call|invoke)/) ? isResultOrArgument : isData;
  if (op === Op.GetElementPtr) return earlier.length === 0 ? isPointer : isInteger;
  if (op === Op.Switch) return earlier[0] ?? isInteger;
  return operandTypes(op, earlier)[earlier.length] ?? isData;
}
