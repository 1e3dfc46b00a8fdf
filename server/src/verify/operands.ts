/** Whether an instruction's operands are of the types that its opcode takes. */
import { isValidCast, sameShape } from '../ir/casts';
import { elementOf, integerIn, isZero } from '../ir/constants';
import type { GlobalDefinition } from '../ir/globals';
import { Flag, Op, isBinary, isCast, isIntegerBinary, opcodeName } from '../ir/opcodes';
import { Trait, traitsOf } from '../ir/type-traits';
import { type Type, TypeKind, isAggregate, isBoolean, isScalable, isVector, memberOf } from '../ir/types';
import { type Constant, type Instruction, type Value, isConstant } from '../ir/values';
import type { Unit } from '../syntax/chunk';
import { elementMismatch } from '../syntax/parse-values';
import { quoteType } from '../syntax/parser';
import { type Checker, mayFoldToLiteral, unless } from './checker';

const needs = (instruction: Instruction, what: string, found: Type): string =>
  `\`${opcodeName(instruction.op)}\` needs ${what}, not ${quoteType(found)}`;

const unlessPointer = (instruction: Instruction, address: Value): string | undefined =>
  address.type.kind === TypeKind.Pointer ? undefined : needs(instruction, 'a pointer as its address', address.type);

const unlessSame = (instruction: Instruction, what: string, expected: Type, found: Type): string | undefined =>
  expected === found ? undefined : needs(instruction, `${what} of type ${quoteType(expected)}`, found);

/** The constants whose types could not be checked as they were read. */
export function checkConstants(checker: Checker, unit: Unit): void {
  for (const span of unit.structConstants) {
    const {
      constant: { type, operands },
      isPacked,
    } = span;
    const verdict = type.isUnknown
      ? undefined
      : type.opaque && operands.length > 0
        ? `${quoteType(type)} is opaque, so it has no elements`
        : (elementMismatch(type, operands) ??
          unless(isPacked === type.variant, `${quoteType(type)} is ${type.variant ? 'packed' : 'not packed'}`));
    checker.report('verify/constant-type', verdict, span);
  }
  for (let i = 0; i < unit.expressions.length; i++) {
    const expression = unit.expressions[i],
      { op, writtenType } = expression;
    // The indices of these were not followed when they were read.
    if (op === Op.InsertValue || op === Op.ExtractValue) continue;
    // A global's address space may not have been known when it was read.
    if (op === Op.Select) expression.type = expression.operands[1].type;
    const verdict =
      operandProblem(expression) ?? (op === Op.GetElementPtr ? addressTypeProblem(expression, writtenType.erased) : undefined);
    checker.report('verify/operand', verdict, expression);
  }
}

/** A constant's base may have been read before its address space was known. */
function addressTypeProblem({ type, operands }: Instruction, written: Type): string | undefined {
  const fits = sameShape(type, written) && written.scalar === operands[0].type.scalar;
  return fits ? undefined : `this address is not of type ${quoteType(written)}`;
}

const takesFastMath = (type: Type): boolean => type.scalar.kind === TypeKind.Float || isAggregate(type);

/** Says what is wrong, if anything is. Only `ret` needs `owner`, the function. */
export function operandProblem(instruction: Instruction, owner?: GlobalDefinition): string | undefined {
  const { op, operands, type } = instruction;
  if (op === Op.Call || op === Op.Phi || op === Op.Select) {
    if (instruction.flags & Flag.Fast && !takesFastMath(type))
      return `fast-math flags need a floating-point result, not ${quoteType(type)}`;
    if (op !== Op.Call && (type.kind === TypeKind.Token || type.kind === TypeKind.Function)) {
      return `\`${opcodeName(op)}\` cannot choose a ${quoteType(type)}`;
    }
  }
  switch (op) {
    case Op.Load:
    case Op.AtomicRMW:
    case Op.IndirectBr:
      return unlessPointer(instruction, operands[0]);
    case Op.Store:
      return unlessPointer(instruction, operands[1]);
    case Op.GetElementPtr:
      return addressProblem(instruction);
    case Op.Call:
    case Op.Phi:
      return undefined;
    case Op.Br:
      return operands.length === 0 ? undefined : unlessSame(instruction, 'a condition', type.table.boolean, operands[0].type);
    case Op.Ret: {
      const expected = owner!.valueType.erased.element,
        found = operands.length === 0 ? type : operands[0].type;
      return expected === found ? undefined : `the function returns ${quoteType(expected)}, not ${quoteType(found)}`;
    }
    case Op.ICmp: {
      const { kind } = operands[0].type.scalar;
      return kind === TypeKind.Integer || kind === TypeKind.Pointer
        ? undefined
        : needs(instruction, 'integers or pointers', operands[0].type);
    }
    case Op.Alloca:
      return operands.length === 0 || operands[0].type.kind === TypeKind.Integer
        ? undefined
        : needs(instruction, 'an integer count', operands[0].type);
    case Op.Switch:
      return switchProblem(instruction);
    case Op.CmpXchg:
      return unlessPointer(instruction, operands[0]) ?? unlessSame(instruction, 'a new value', operands[1].type, operands[2].type);
    case Op.Select: {
      const condition = operands[0].type;
      if (!isBoolean(condition.scalar) || (isVector(condition) && !sameShape(condition, type))) {
        return needs(instruction, 'an `i1`, or one for each lane, as its condition', condition);
      }
      return unlessSame(instruction, 'a second value', type, operands[2].type);
    }
    case Op.ExtractElement:
    case Op.InsertElement:
    case Op.ShuffleVector:
      return vectorProblem(instruction);
    case Op.BitInsert:
    case Op.BitExtract:
      return operands[0].type.scalar.kind === TypeKind.Byte ? undefined : needs(instruction, 'a byte type', operands[0].type);
    case Op.InsertValue:
      return unlessSame(
        instruction,
        'a value',
        instruction.detail!.indices.reduce((whole, index) => memberOf(whole, index)!, type),
        operands[1].type,
      );
  }
  if (isCast(op)) {
    return isValidCast(op, operands[0].type, type)
      ? undefined
      : `\`${opcodeName(op)}\` cannot turn ${quoteType(operands[0].type)} into ${quoteType(type)}`;
  }
  if (isIntegerBinary(op)) return type.scalar.kind === TypeKind.Integer ? undefined : needs(instruction, 'integers', type);
  const takesFloats = isBinary(op) || op === Op.FNeg || op === Op.FCmp;
  return !takesFloats || operands[0].type.scalar.kind === TypeKind.Float
    ? undefined
    : needs(instruction, 'floating-point numbers', operands[0].type);
}

function addressProblem(gep: Instruction): string | undefined {
  const { operands } = gep;
  if (operands[0].type.scalar.kind !== TypeKind.Pointer) return needs(gep, 'a pointer as its base', operands[0].type);
  let type = gep.subjectType!.erased;
  const traits = traitsOf(type);
  // LLVM folds a constant without indices away before it looks at the type.
  if (traits & Trait.Unsized && (operands.length > 1 || gep.block !== undefined)) return needs(gep, 'a type with a size', type);
  if (traits & Trait.Scalable && type.kind === TypeKind.Struct && gep.block !== undefined) {
    return needs(gep, 'a struct without scalable vectors', type);
  }
  for (let i = 1; i < operands.length; i++) {
    const index = operands[i];
    if (index.type.scalar.kind !== TypeKind.Integer) return needs(gep, 'integers as its indices', index.type);
    if (index.type.kind === TypeKind.Vector && !sameShape(index.type, gep.type)) return needs(gep, 'vectors of one length', index.type);
    if (i === 1) continue;
    if (type.kind === TypeKind.Struct) {
      // Its definition may be missing or broken, which has had its error.
      if (type.opaque || (index.op !== Op.Integer && mayFoldToLiteral(index))) return undefined;
      const field = index.op === Op.Integer ? (index as Constant) : isScalable(index.type) ? undefined : integerIn(index);
      if (field?.type.bits !== 32) return `a field of ${quoteType(type)} is picked by a constant \`i32\``;
      const number = Number(field.bits);
      if (number >= type.members.length) return `${quoteType(type)} has no field ${field.bits}`;
      type = type.members[number];
    } else if (type.kind === TypeKind.Array || isVector(type)) {
      type = type.element;
    } else {
      return `there are too many indices: ${quoteType(type)} has no members`;
    }
  }
  return undefined;
}

function switchProblem(instruction: Instruction): string | undefined {
  const [{ type }, ...cases] = instruction.operands;
  if (type.kind !== TypeKind.Integer) return needs(instruction, 'an integer', type);
  if (cases.some(value => (value.op !== Op.Integer && !mayFoldToLiteral(value)) || value.type !== type)) {
    return `each case must be a constant of type ${quoteType(type)}`;
  }
  return new Set(cases).size === cases.length ? undefined : 'two cases have the same value';
}

function vectorProblem(instruction: Instruction): string | undefined {
  const { op, operands } = instruction,
    { type } = operands[0],
    last = operands.at(-1)!;
  if (!isVector(type)) return needs(instruction, 'a vector', type);
  if (op !== Op.ShuffleVector) {
    if (last.type.kind !== TypeKind.Integer) return needs(instruction, 'an integer index', last.type);
    return op === Op.InsertElement ? unlessSame(instruction, 'an element', type.element, operands[1].type) : undefined;
  }
  if (!isConstant(last) || !isVector(last.type) || last.type.element !== type.table.integer(32) || last.type.variant !== type.variant) {
    return needs(instruction, 'a constant vector of `i32` as its mask', last.type);
  }
  const lanes = last.op === Op.Aggregate ? last.operands : isZero(last) ? [] : [elementOf(last, 0)];
  if (lanes.some(lane => lane?.op === Op.Integer && lane.bits >= 2 * type.count)) return 'the mask picks a lane that neither vector has';
  return unlessSame(instruction, 'a second vector', type, operands[1].type);
}
