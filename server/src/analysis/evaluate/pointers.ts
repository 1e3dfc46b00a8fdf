/** Constant addresses: a global, `null` or a number made a pointer, plus a number of bytes. */
import { findAttribute, hasAttribute } from '../../ir/attributes';
import { boolean, expression, integer, isZero, signedValue, zero } from '../../ir/constants';
import type { DataLayout } from '../../ir/data-layout';
import { GlobalKind, type GlobalDefinition } from '../../ir/globals';
import type { FunctionBody } from '../../ir/module';
import { Flag, Op, Outcome } from '../../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf } from '../../ir/types';
import { type Constant, Instruction, type Value, isGlobal } from '../../ir/values';
import { integerComparison } from './integers';
import { isInterposable, isPlacedInMemory, objectSize, variableOf } from '../memory/objects';
import { constantOffsetOf } from '../memory/pointers';

export interface ConstantAddress {
  readonly base: Constant;
  readonly offset: number;
}

export function addressOfConstant(pointer: Constant, layout: DataLayout): ConstantAddress {
  let base = pointer,
    offset = 0;
  for (let step; (step = base.expression) !== undefined && base.type.kind === TypeKind.Pointer; base = base.operands[0]) {
    const added = step.op === Op.BitCast ? 0 : step.op === Op.GetElementPtr ? constantOffsetOf(step, layout) : undefined;
    if (added === undefined || Math.abs(offset + added) >= 2 ** (Math.min(layout.pointer(addressSpaceOf(base.type)).indexBits, 48) - 2)) {
      break;
    }
    offset += added;
  }
  return { base, offset };
}

/** Whether memory can be at address zero. Before LLVM 11 the attribute was a string. */
export const isNullValid = (pointer: Type, { definition: { attributes } }: FunctionBody): boolean =>
  addressSpaceOf(pointer) !== 0 ||
  hasAttribute(attributes, 'null_pointer_is_valid') ||
  findAttribute(attributes, '"null-pointer-is-valid"')?.text === 'true';

function expressionOf(op: Op, written: Type, operands: readonly Value[], source?: Type, flags = 0): Constant {
  const computation = new Instruction(op, written.erased, [...operands]);
  computation.writtenType = written;
  computation.subjectType = source;
  computation.flags = flags;
  return Object.assign(expression(computation), { writtenType: written });
}

/** The indices of the member of a variable that a pointer names by the variable's own type. That needs no layout. */
export function memberPathOf({ expression: gep, operands: [base, first, ...path] }: Constant): number[] | undefined {
  const isIntoVariable =
    gep?.op === Op.GetElementPtr && variableOf(base)?.valueType.erased === gep.subjectType!.erased && first !== undefined && isZero(first);
  return isIntoVariable && path.every(({ op }) => op === Op.Integer) ? path.map(index => Number(signedValue(index))) : undefined;
}

/** With opaque pointers, one address has one spelling, so that equal ones are `sameValue`. */
export function evaluateAddress(gep: Instruction, inputs: readonly Constant[], body: FunctionBody): Constant | undefined {
  const { module } = body,
    { layout, types } = module;
  if (gep.type.kind !== TypeKind.Pointer || inputs.some((input, i) => i > 0 && input.op !== Op.Integer)) return undefined;
  const asWritten = expressionOf(Op.GetElementPtr, gep.writtenType, inputs, gep.subjectType);
  const { base, offset } = addressOfConstant(asWritten, layout);
  if (base === asWritten) return memberPathOf(asWritten) && asWritten;
  if (base.op === Op.Undef || base.op === Op.Poison) return undefined;
  // Typed pointers cannot be shortened, so a chain of them would nest without end.
  if (module.hasTypedPointers) return inputs[0].operands[0]?.operands.length > 0 ? undefined : asWritten;
  if (offset === 0) return base;
  const isInside = offset > 0 && offset <= (objectSize(base, body) ?? 0);
  const index = types.integer(layout.pointer(addressSpaceOf(gep.type)).indexBits);
  return expressionOf(
    Op.GetElementPtr,
    gep.type,
    [base, integer(index, offset)],
    types.integer(8),
    isInside ? Flag.InBounds | Flag.Nusw : 0,
  );
}

/** The width of a pointer that is nothing but its address; otherwise 0. */
export function plainPointerBits(type: Type, layout: DataLayout): number {
  const { bits, indexBits } = layout.pointer(0);
  return addressSpaceOf(type) === 0 && bits === indexBits ? bits : 0;
}

/** The address of a pointer that does not depend on the linker. */
function numericAddress(pointer: Constant, layout: DataLayout): bigint | undefined {
  if (pointer.op === Op.Zero) return 0n;
  const { base, offset } = addressOfConstant(pointer, layout),
    bits = plainPointerBits(pointer.type, layout);
  const start =
    base.op === Op.Zero
      ? 0n
      : base.expression?.op === Op.IntToPtr && base.operands[0].op === Op.Integer
        ? base.operands[0].bits
        : undefined;
  return start === undefined || bits === 0 ? undefined : BigInt.asUintN(bits, start + BigInt(offset));
}

export function evaluatePointerCast(op: Op, operand: Constant, written: Type, layout: DataLayout): Constant | undefined {
  const to = written.erased;
  if (op === Op.IntToPtr) {
    if (operand.expression?.op === Op.PtrToInt) return expressionOf(op, written, [operand]);
    return operand.op !== Op.Integer ? undefined : operand.bits === 0n ? zero(to) : expressionOf(op, written, [operand]);
  }
  if (op === Op.BitCast && (operand.op === Op.Zero || written === to)) return operand;
  if (op === Op.BitCast && operand.expression?.op === op) return evaluatePointerCast(op, operand.operands[0], written, layout);
  if (op === Op.BitCast && operand.writtenType === written) return operand;
  if (op === Op.AddrSpaceCast && operand.expression?.op === Op.IntToPtr) return expressionOf(op, written, [operand]);
  const address = op === Op.PtrToInt ? numericAddress(operand, layout) : undefined;
  if (address !== undefined) return integer(to, address);
  return op !== Op.PtrToAddr && isGlobal(addressOfConstant(operand, layout).base) ? expressionOf(op, written, [operand]) : undefined;
}

/** `ptrtoint` of one address less that of another in the same object. */
export function evaluateDistance(left: Constant, right: Constant, layout: DataLayout): Constant | undefined {
  if (left.expression?.op !== Op.PtrToInt || right.expression?.op !== Op.PtrToInt) return undefined;
  const a = addressOfConstant(left.operands[0], layout),
    b = addressOfConstant(right.operands[0], layout);
  return a.base === b.base && isGlobal(a.base) && left.type.bits <= plainPointerBits(a.base.type, layout)
    ? integer(left.type, a.offset - b.offset)
    : undefined;
}

/** The variable or function that has a byte at this address; with `mayEnd`, or that ends there. */
function ownerOf({ base, offset }: ConstantAddress, body: FunctionBody, mayEnd: boolean): GlobalDefinition | undefined {
  const definition = isGlobal(base) ? base.definition : undefined;
  if (definition === undefined || !isPlacedInMemory(definition)) return undefined;
  const size = definition.kind === GlobalKind.Function ? 1 : (body.module.layout.of(definition.valueType.erased)?.allocSize ?? 0);
  return offset >= 0 && (offset < size || (mayEnd && offset === size)) ? definition : undefined;
}

/** Whether no other global can turn out to be at the same address. */
const hasOwnAddress = (definition: GlobalDefinition | undefined, { module }: FunctionBody): boolean =>
  definition !== undefined &&
  definition.unnamedAddress !== 'unnamed_addr' &&
  (!definition.isDefined || !isInterposable(definition, module));

/** The ways in which two constant pointers may compare, unsigned; 0 where nothing is known. */
function outcomesOf(left: Constant, right: Constant, body: FunctionBody): number {
  const { layout } = body.module,
    a = addressOfConstant(left, layout),
    b = addressOfConstant(right, layout);
  const unequal = Outcome.Less | Outcome.Greater;
  if (a.base === b.base && isGlobal(a.base)) {
    if (a.offset === b.offset) return Outcome.Equal;
    return !ownerOf(a, body, true) || !ownerOf(b, body, true) ? unequal : a.offset < b.offset ? Outcome.Less : Outcome.Greater;
  }
  if (left.op === Op.Zero || right.op === Op.Zero) {
    if (isNullValid(left.type, body) || !ownerOf(left.op === Op.Zero ? b : a, body, true)) return 0;
    return left.op === Op.Zero ? Outcome.Less : Outcome.Greater;
  }
  const x = ownerOf(a, body, false),
    y = ownerOf(b, body, false);
  // Two declarations may be two names of one object.
  return hasOwnAddress(x, body) && hasOwnAddress(y, body) && (x!.isDefined || y!.isDefined) ? unequal : 0;
}

export function evaluatePointerComparison(predicate: number, left: Constant, right: Constant, body: FunctionBody): Constant | undefined {
  const { layout, types } = body.module,
    a = numericAddress(left, layout),
    b = numericAddress(right, layout);
  if (a !== undefined && b !== undefined) return boolean(types.boolean, integerComparison(predicate, 0, layout.bitsOf(left.type), a, b)!);
  const outcomes = outcomesOf(left, right, body),
    met = predicate & outcomes;
  if (outcomes === 0 || (predicate & Outcome.Signed && outcomes !== Outcome.Equal)) return undefined;
  return met === outcomes || met === 0 ? boolean(types.boolean, met !== 0) : undefined;
}
