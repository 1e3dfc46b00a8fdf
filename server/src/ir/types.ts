import { FLOAT_FORMATS, type FloatFormat, type FloatName } from './floats';
import { NO_ITEMS } from './lists';
import type { Constant } from './values';

// prettier-ignore
export const enum TypeKind { Void, Label, Metadata, Token, Amx, Mmx, Integer, Float, Byte, Pointer, Vector, Array, Struct, Function, Target }

export const MAX_INTEGER_WIDTH = 2 ** 23;

const NO_TYPES: readonly Type[] = NO_ITEMS;

/**
 * Types are interned, so `===` compares them. A typed pointer (`i8*`) is a type of its own only so that it can be
 * written back; the IR works with `erased`, in which every pointer is `ptr`.
 */
export class Type {
  readonly id: number;
  /** Width of an integer, a float or a byte type. */
  bits = 0;
  format: FloatFormat | undefined = undefined;
  /** Length of an array or vector; address space of a pointer. */
  count = 0;
  /** Scalable vector, packed struct or variadic function. */
  variant = false;
  /** Element, function result or pointee; the type itself where it has none. */
  element: Type = this;
  /** Struct fields or function parameters. */
  members: readonly Type[] = NO_TYPES;
  /** How a primitive, a named struct or a target type is spelled; otherwise empty. */
  name = '';
  /** A named struct without a body. */
  opaque = false;
  /** A named struct whose definition is missing, broken or repeated. It counts as opaque. */
  isUnknown = false;
  erased: Type = this;
  /** A vector's element; any other type itself. */
  scalar: Type = this;
  /** What `traitsOf` has found, or -1. It holds until the body of a named struct changes. */
  traits = -1;
  /** The typed pointer to it in address space 0, once there is one. */
  pointerTo: Type | undefined = undefined;
  /** The next type that has the same hash in the table. */
  nextInBucket: Type | undefined = undefined;
  /** The interned constants of this type. */
  constants: Map<unknown, Constant> | undefined = undefined;
  /** The commonest of those, by their value. */
  smallIntegers: (Constant | undefined)[] | undefined = undefined;

  constructor(
    readonly table: TypeTable,
    readonly kind: TypeKind,
  ) {
    this.id = table.size++;
  }
}

export const isAggregate = (type: Type): boolean => type.kind === TypeKind.Struct || type.kind === TypeKind.Array;
export const isVector = (type: Type): boolean => type.kind === TypeKind.Vector;
/** These two hold for a vector of such numbers too. */
export const isInteger = (type: Type): boolean => type.scalar.kind === TypeKind.Integer;
export const isFloat = (type: Type): boolean => type.scalar.kind === TypeKind.Float;
export const isScalable = (type: Type): boolean => type.kind === TypeKind.Vector && type.variant;
export const isBoolean = (type: Type): boolean => type.kind === TypeKind.Integer && type.bits === 1;
export const addressSpaceOf = (pointer: Type): number => pointer.scalar.count;

/** The number of fields or elements. */
export const lengthOf = (type: Type): number => (type.kind === TypeKind.Struct ? type.members.length : type.count);

/** The type of a field or element, or undefined where there is no such thing. */
export function memberOf(type: Type, index: number): Type | undefined {
  if (type.kind === TypeKind.Struct) return type.members[index];
  return (type.kind === TypeKind.Array || type.kind === TypeKind.Vector) && index < type.count ? type.element : undefined;
}

/** `scalar`, or a vector of it as long as `shape`. */
export const shapedLike = (shape: Type, scalar: Type): Type =>
  shape.kind === TypeKind.Vector ? shape.table.vector(scalar, shape.count, shape.variant) : scalar;

const NON_NUMERIC = {
  void: TypeKind.Void,
  label: TypeKind.Label,
  metadata: TypeKind.Metadata,
  token: TypeKind.Token,
  x86_amx: TypeKind.Amx,
  x86_mmx: TypeKind.Mmx,
};

export type PrimitiveName = keyof typeof NON_NUMERIC | FloatName | 'ptr';

export const PRIMITIVE_NAMES = [...Object.keys(NON_NUMERIC), ...FLOAT_FORMATS.map(format => format.name), 'ptr'] as PrimitiveName[];

/** Owns the types of one module, and through them its constants. */
export class TypeTable {
  size = 0;
  globalCount = 0;
  /** The aggregates whose `traits` are known. */
  readonly withTraits: Type[] = [];
  readonly primitives = new Map<string, Type>();
  readonly void: Type;
  readonly boolean: Type;
  readonly ptr: Type;
  private readonly integers = new Map<number, Type>();
  private readonly bytes = new Map<number, Type>();
  private readonly derived = new Map<number, Type>();
  private readonly targets = new Map<string, Type>();

  constructor() {
    for (const [name, kind] of Object.entries(NON_NUMERIC)) this.primitives.set(name, this.named(kind, name));
    for (const format of FLOAT_FORMATS) {
      const type = this.named(TypeKind.Float, format.name);
      type.bits = format.bits;
      type.format = format;
      this.primitives.set(format.name, type);
    }
    this.void = this.primitive('void');
    this.boolean = this.integer(1);
    this.ptr = this.pointer(0);
    this.primitives.set('ptr', this.ptr);
  }

  forgetTraits(): void {
    for (const type of this.withTraits.splice(0)) type.traits = -1;
  }

  primitive(name: PrimitiveName): Type {
    return this.primitives.get(name)!;
  }

  integer(bits: number): Type {
    let type = this.integers.get(bits);
    if (type === undefined) {
      type = this.named(TypeKind.Integer, `i${bits}`);
      type.bits = bits;
      this.integers.set(bits, type);
    }
    return type;
  }

  /** `b32` is raw memory. Each of its bits may be part of a number, part of a pointer, or poison. */
  byte(bits: number): Type {
    let type = this.bytes.get(bits);
    if (type === undefined) {
      type = this.named(TypeKind.Byte, `b${bits}`);
      type.bits = bits;
      this.bytes.set(bits, type);
    }
    return type;
  }

  /** An opaque pointer has `void` as its pointee. */
  pointer(addressSpace: number, pointee: Type = this.void): Type {
    if (addressSpace === 0) return (pointee.pointerTo ??= this.intern(TypeKind.Pointer, pointee, 0, false, NO_TYPES));
    return this.intern(TypeKind.Pointer, pointee, addressSpace, false, NO_TYPES);
  }

  vector(element: Type, count: number, scalable: boolean): Type {
    return this.intern(TypeKind.Vector, element, count, scalable, NO_TYPES);
  }

  array(element: Type, count: number): Type {
    return this.intern(TypeKind.Array, element, count, false, NO_TYPES);
  }

  struct(fields: readonly Type[], packed: boolean): Type {
    return this.intern(TypeKind.Struct, this.void, 0, packed, fields);
  }

  function(result: Type, parameters: readonly Type[], variadic: boolean): Type {
    return this.intern(TypeKind.Function, result, 0, variadic, parameters);
  }

  /** A new struct with an identity of its own. The module index fills in its body. */
  namedStruct(name: string): Type {
    const type = this.named(TypeKind.Struct, name);
    type.opaque = type.isUnknown = true;
    return type;
  }

  target(name: string): Type {
    let type = this.targets.get(name);
    if (type === undefined) this.targets.set(name, (type = this.named(TypeKind.Target, name)));
    return type;
  }

  private named(kind: TypeKind, name: string): Type {
    const type = new Type(this, kind);
    type.name = name;
    return type;
  }

  private intern(kind: TypeKind, element: Type, count: number, variant: boolean, members: readonly Type[]): Type {
    let hash = Math.imul(element.id * 16 + kind, 0x9e3779b1) + (count | 0);
    for (let i = 0; i < members.length; i++) hash = Math.imul(hash ^ members[i].id, 0x01000193);
    const first = this.derived.get((hash &= 0x3fffffff));
    for (let known = first; known !== undefined; known = known.nextInBucket) {
      if (
        known.kind === kind &&
        known.element === element &&
        known.count === count &&
        known.variant === variant &&
        sameTypes(known.members, members)
      )
        return known;
    }
    const type = new Type(this, kind);
    type.element = element;
    type.count = count;
    type.variant = variant;
    type.members = members.length === 0 ? NO_TYPES : members.slice();
    type.nextInBucket = first;
    this.derived.set(hash, type);
    if (kind === TypeKind.Vector) type.scalar = element;
    if (kind === TypeKind.Pointer) type.erased = this.pointer(count);
    else if (element !== element.erased || members.some(hasTypedPointer))
      type.erased = this.intern(kind, element.erased, count, variant, members.map(erasedOf));
    return type;
  }
}

const hasTypedPointer = (type: Type): boolean => type !== type.erased;
const erasedOf = (type: Type): Type => type.erased;

function sameTypes(a: readonly Type[], b: readonly Type[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}
