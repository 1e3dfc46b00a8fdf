/** Making and taking apart constants. Scalars and splats of them are interned, so `===` compares those. */
import { emptyList } from './lists';
import { Op, isUnevaluated } from './opcodes';
import { type Type, TypeKind, isScalable, lengthOf, memberOf } from './types';
import { Constant, type Instruction, type Value } from './values';

function interned(op: Op, type: Type, key: unknown, bits = 0n, operands?: readonly Constant[]): Constant {
  let constant = type.constants?.get(key);
  if (constant === undefined) {
    constant = new Constant(op, type, operands);
    constant.bits = bits;
    (type.constants ??= new Map()).set(key, constant);
  }
  return constant;
}

const SMALL_INTEGERS = 256;

/** Wraps `value` to the type's width; splats it for a vector type. A `number` must be a safe integer. */
export function integer(type: Type, value: number | bigint): Constant {
  if (type.kind === TypeKind.Vector) return splat(type, integer(type.element, value));
  if (typeof value !== 'number' || value < 0 || value >= SMALL_INTEGERS) return scalarInteger(type, value);
  const known = (type.smallIntegers ??= emptyList());
  while (known.length <= value) known.push(undefined);
  return (known[value] ??= scalarInteger(type, value));
}

function scalarInteger(type: Type, value: number | bigint): Constant {
  // A literal that has been seen before is found by its number, without any bigint.
  let constant = type.constants?.get(value);
  if (constant === undefined) {
    const bits = BigInt.asUintN(type.bits, BigInt(value));
    constant = interned(Op.Integer, type, bits, bits);
    if (typeof value === 'number') type.constants!.set(value, constant);
  }
  return constant;
}

export const boolean = (type: Type, value: boolean): Constant => integer(type, value ? 1 : 0);

export const float = (type: Type, bits: bigint): Constant =>
  type.kind === TypeKind.Vector ? splat(type, float(type.element, bits)) : interned(Op.Float, type, bits, bits);

export const undef = (type: Type): Constant => interned(Op.Undef, type, 'undef');
export const poison = (type: Type): Constant => interned(Op.Poison, type, 'poison');
export const opaque = (type: Type, operands?: readonly Constant[]): Constant => new Constant(Op.Opaque, type, operands);

export function zero(type: Type): Constant {
  if (type.kind === TypeKind.Vector) return splat(type, zero(type.element));
  if (type.kind === TypeKind.Integer) return integer(type, 0);
  return type.kind === TypeKind.Float ? float(type, 0n) : interned(Op.Zero, type, 'zero');
}

export function splat(type: Type, element: Constant): Constant {
  if (element.op === Op.Undef) return undef(type);
  if (element.op === Op.Poison) return poison(type);
  return isUnevaluated(element.op) ? new Constant(Op.Splat, type, [element]) : interned(Op.Splat, type, element, 0n, [element]);
}

export function aggregate(type: Type, elements: readonly Constant[]): Constant {
  const isSplat = type.kind === TypeKind.Vector && elements.every(element => element === elements[0]);
  return isSplat ? splat(type, elements[0]) : new Constant(Op.Aggregate, type, elements);
}

const MOST_BUILT_ELEMENTS = 1024;

/** An aggregate or fixed vector, unless it is very long or an element is unknown. */
export function buildAggregate(type: Type, elementAt: (index: number) => Constant | undefined): Constant | undefined {
  const length = lengthOf(type),
    elements: Constant[] = [];
  if (length > MOST_BUILT_ELEMENTS || isScalable(type)) return undefined;
  while (elements.length < length) {
    const element = elementAt(elements.length);
    if (element === undefined) return undefined;
    elements.push(element);
  }
  return aggregate(type, elements);
}

export function byteString(type: Type, bytes: string): Constant {
  const constant = new Constant(Op.Bytes, type);
  constant.bytes = bytes;
  return constant;
}

export function expression(computation: Instruction): Constant {
  const constant = new Constant(Op.Expression, computation.type, computation.operands as Constant[]);
  constant.expression = computation;
  return constant;
}

/** An interned constant serves every spelling of its type, so one with typed pointers is a copy. */
export const respelled = (constant: Constant, writtenType: Type): Constant =>
  constant.writtenType === writtenType
    ? constant
    : Object.assign(new Constant(constant.op, constant.type), constant, { writtenType, state: undefined });

export const signedValue = (constant: Constant): bigint => BigInt.asIntN(constant.type.bits, constant.bits);

/** A splat's element; any other value itself. */
export const scalarOf = (value: Value): Value => (value.op === Op.Splat ? value.operands[0] : value);

/** An integer constant, or the one that a splat repeats. */
export function integerIn(value: Value): Constant | undefined {
  const scalar = scalarOf(value);
  return scalar.op === Op.Integer ? (scalar as Constant) : undefined;
}

export function isZero(value: Value): boolean {
  const scalar = scalarOf(value) as Constant;
  return scalar.op === Op.Zero || ((scalar.op === Op.Integer || scalar.op === Op.Float) && scalar.bits === 0n);
}

export const isUndefined = ({ op }: Value): boolean => op === Op.Undef || op === Op.Poison;

/** One field or element, without expanding the rest. */
export function elementOf(constant: Constant, index: number): Constant | undefined {
  const type = memberOf(constant.type, index);
  if (type === undefined) return undefined;
  switch (constant.op) {
    case Op.Aggregate:
      return constant.operands[index];
    case Op.Splat:
      return constant.operands[0];
    case Op.Bytes:
      return integer(type, constant.bytes.charCodeAt(index));
    case Op.Zero:
      return zero(type);
    case Op.Undef:
      return undef(type);
    case Op.Poison:
      return poison(type);
    default:
      return undefined;
  }
}

/** Whether `test` holds for the constant or for any that it is built from. */
export const containsConstant = (constant: Constant, test: (part: Constant) => boolean): boolean =>
  test(constant) || constant.operands.some(operand => containsConstant(operand, test));

/** True only where the two are surely the same. */
export function sameValue(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a.op !== b.op || a.type !== b.type || a.operands.length !== b.operands.length) return false;
  if (a.op === Op.Zero) return true;
  if (a.op === Op.Bytes) return (a as Constant).bytes === (b as Constant).bytes;
  if (a.op === Op.Expression) {
    const x = (a as Constant).expression!,
      y = (b as Constant).expression!;
    if (x.op !== y.op || x.flags !== y.flags || x.subjectType !== y.subjectType) return false;
  } else if (a.op !== Op.Aggregate && a.op !== Op.Splat) {
    return false;
  }
  return a.operands.every((operand, i) => sameValue(operand, b.operands[i]));
}
