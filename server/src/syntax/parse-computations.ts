/** The operations that are written alike as instructions and, in parentheses, as constant expressions. */
import { Flag, Op, flagsAllowedOn, isBinary, isCast, isComparison, predicatesOf } from '../ir/opcodes';
import { type Type, TypeKind, isAggregate, memberOf, shapedLike } from '../ir/types';
import { Detail, type Instruction, type Value } from '../ir/values';
import { versionOfFlags } from '../ir/versions';
import { parseAccessedType, parseOperandType, parseType } from './parse-types';
import { parseTypedConstant, parseTypedValue, parseValue } from './parse-values';
import { type Parser, quoteType } from './parser';
import { Token } from './scanner';

export function parseFlags(p: Parser, op: Op): number {
  const allowed = flagsAllowedOn(op),
    { start } = p;
  let flags = 0;
  for (; p.keyword !== '' && (p.word.meaning.flag & allowed) !== 0; p.next()) flags |= p.word.meaning.flag;
  if (flags & Flag.InBounds) flags |= Flag.Nusw;
  if (flags !== 0) p.needsVersion(versionOfFlags(op, flags), start, p.previousEnd);
  return flags;
}

/** Such a `bitcast` may turn a pointer into bits or back, which no other does. */
export const isByteCast = ({ op, type, operands }: Instruction): boolean =>
  op === Op.BitCast && (type.scalar.kind === TypeKind.Byte || operands[0].type.scalar.kind === TypeKind.Byte);

/** Reads what follows `bitinsert` or `bitextract`. */
export function parseBitAccess(p: Parser, instruction: Instruction): void {
  if (instruction.op === Op.BitInsert) {
    instruction.operands = [parseTypedValue(p), parseNextOperand(p, false), parseNextOperand(p, false)];
    instruction.type = instruction.operands[0].type;
  } else {
    instruction.type = parseType(p).erased;
    instruction.operands = [parseNextOperand(p, false), parseNextOperand(p, false)];
  }
}

const parseOperand = (p: Parser, inConstant: boolean): Value => (inConstant ? parseTypedConstant(p) : parseTypedValue(p));

function parseNextOperand(p: Parser, inConstant: boolean): Value {
  p.expect(Token.Comma);
  return parseOperand(p, inConstant);
}

/** Reads what follows the flags, and sets the operands and the type. Returns false if it skipped an old `inrange` marker. */
export function parseComputation(p: Parser, instruction: Instruction, inConstant: boolean): boolean {
  const { op } = instruction;
  let isPlain = true;
  if (isComparison(op)) instruction.predicate = p.expectEntry(predicatesOf(op), 'a predicate');
  if (inConstant) p.expect(Token.OpenParen);
  if (op === Op.GetElementPtr) {
    isPlain = parseAddressComputation(p, instruction, inConstant);
  } else if (!inConstant && (isBinary(op) || isComparison(op))) {
    const written = parseOperandType(p),
      left = parseValue(p, written);
    p.expect(Token.Comma);
    instruction.operands = [left, parseValue(p, written)];
    instruction.type = isBinary(op) ? written.erased : shapedLike(written, p.module.types.boolean);
  } else {
    instruction.type = parseTypedOperands(p, instruction, inConstant);
  }
  if (inConstant) p.expect(Token.CloseParen);
  return isPlain;
}

function parseAddressComputation(p: Parser, instruction: Instruction, inConstant: boolean): boolean {
  instruction.subjectType = parseAccessedType(p, 'getelementptr');
  const operands = [parseOperand(p, inConstant)];
  let { type } = operands[0],
    isPlain = true;
  while (p.acceptOperandComma()) {
    if (inConstant && p.acceptWord('inrange')) isPlain = false;
    const index = parseOperand(p, inConstant);
    if (type.kind === TypeKind.Pointer) type = shapedLike(index.type, type);
    operands.push(index);
  }
  // A grown array keeps room for sixteen more.
  instruction.operands = operands.slice();
  instruction.type = type;
  return isPlain;
}

function parseTypedOperands(p: Parser, instruction: Instruction, inConstant: boolean): Type {
  const { op } = instruction,
    first = parseOperand(p, inConstant);
  if (isCast(op)) {
    instruction.operands = [first];
    p.expectWord('to');
    return parseType(p).erased;
  }
  switch (op) {
    case Op.FNeg:
    case Op.Freeze:
      instruction.operands = [first];
      return first.type;
    case Op.ExtractValue:
      instruction.operands = [first];
      return parseIndices(p, instruction, inConstant);
    case Op.InsertValue:
      instruction.operands = [first, parseNextOperand(p, inConstant)];
      parseIndices(p, instruction, inConstant);
      return first.type;
    case Op.Select:
    case Op.InsertElement:
    case Op.ShuffleVector: {
      const second = parseNextOperand(p, inConstant),
        third = parseNextOperand(p, inConstant);
      instruction.operands = [first, second, third];
      if (op !== Op.ShuffleVector) return op === Op.Select ? second.type : first.type;
      return first.type.kind === TypeKind.Vector ? shapedLike(third.type, first.type.scalar) : first.type;
    }
    default:
      instruction.operands = [first, parseNextOperand(p, inConstant)];
      return op === Op.ExtractElement ? first.type.scalar : isComparison(op) ? shapedLike(first.type, p.module.types.boolean) : first.type;
  }
}

/** Returns the type of the member that the indices pick. */
function parseIndices(p: Parser, instruction: Instruction, inConstant: boolean): Type {
  const indices: number[] = [];
  let { type } = instruction.operands[0];
  p.expect(Token.Comma);
  do {
    const { start } = p,
      index = p.expectUnsigned('an index');
    indices.push(index);
    if (inConstant) continue;
    // A struct whose definition is missing or broken has had its error.
    if (type.isUnknown) p.abandon();
    type =
      (isAggregate(type) ? memberOf(type, index) : undefined) ?? p.fail('verify/index', `${quoteType(type)} has no member ${index}`, start);
  } while (p.acceptOperandComma());
  (instruction.detail = new Detail()).indices = indices;
  return type;
}
