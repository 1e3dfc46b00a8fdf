import { isNullValid } from '../evaluate/pointers';
import { declaredEffects } from '../memory/effects';
import { variableOf } from '../memory/objects';
import type { Constant } from '../../ir/values';
import { Access, type AttributeName, type Attributes, Location, hasAttribute } from '../../ir/attributes';
import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import { type Type, TypeKind, isAggregate } from '../../ir/types';
import { type Lattice, NOT_NULL, OVERDEFINED, State, UNDEF, UNKNOWN, hasRange } from '../facts/lattice';

const COPYING_ATTRIBUTES = ['byval', 'inalloca', 'preallocated'] as const;
const EXCLUSIVE_ATTRIBUTES = ['noalias', 'initializes', 'dead_on_return', 'dead_on_unwind', 'writable'] as const;

function hasAny(attributes: Attributes, names: readonly AttributeName[]): boolean {
  for (let i = 0; i < names.length; i++) if (hasAttribute(attributes, names[i])) return true;
  return false;
}

function pointsIntoConstant(address: Constant): boolean {
  let base = address;
  while (base.expression?.op === Op.GetElementPtr || base.expression?.op === Op.BitCast) base = base.operands[0];
  return variableOf(base)?.isConstant === true;
}

/** What a parameter is known to be when this is passed to it. */
export function admitted(value: Lattice, type: Type, functionAttributes: Attributes, attributes: Attributes, body: FunctionBody): Lattice {
  if (value === OVERDEFINED || value === UNKNOWN || hasRange(type) || type.scalar.kind === TypeKind.Float) return value;
  if (type.kind !== TypeKind.Pointer && type.kind !== TypeKind.Vector && !isAggregate(type)) return OVERDEFINED;
  if (hasAny(attributes, COPYING_ATTRIBUTES)) return OVERDEFINED;
  if (value.state === State.NotNull || value === UNDEF) return value;
  // Where memory can be at null, it is an address like any other.
  if (value.constant?.op === Op.Zero && (isAggregate(type) || !isNullValid(type, body))) return value;
  // These attributes are about what goes through the parameter, which an address written in its place would not.
  // To read constant memory is no access in their sense.
  if (value.constant !== undefined && pointsIntoConstant(value.constant)) return value;
  const effects = declaredEffects(functionAttributes),
    isLimited = ((effects >> Location.Argument) & ~(effects >> Location.Other) & Access.ReadWrite) !== 0;
  return !isLimited && !hasAny(attributes, EXCLUSIVE_ATTRIBUTES)
    ? value
    : value.isNotNull
      ? NOT_NULL.tainted(value.mayBeUndef)
      : OVERDEFINED;
}
