import { MAX_EVALUATED_BITS, isDefinite, lanesOf } from '../evaluate/evaluate';
import { isPlacedInMemory } from '../memory/objects';
import { Range } from '../facts/range';
import { aggregate, elementOf, integer, scalarOf, sameValue, undef } from '../../ir/constants';
import { Op } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Constant, isGlobal } from '../../ir/values';

/** A value only ever moves down this list. It may also be poison in any of these states. */
export const enum State {
  /** No execution has been seen to compute it. */
  Unknown,
  Undef,
  Constant,
  /** An integer, or each lane of a vector. */
  Range,
  /** The not-constant state: a pointer other than null. For an integer a range says the same. */
  NotNull,
  /** A struct, field by field. */
  Fields,
  Overdefined,
}

const NO_FIELDS: readonly Lattice[] = [];
const MOST_FIELDS = 16;

export class Lattice {
  /**
   * With `mayBeUndef`, some path gives `undef`. That may be taken for any value in the state, so what is computed from it
   * may be replaced by a constant, but it may not be relied on to stay in the state.
   */
  constructor(
    readonly state: State,
    readonly mayBeUndef = false,
    readonly constant: Constant | undefined = undefined,
    private range: Range | undefined = undefined,
    readonly fields: readonly Lattice[] = NO_FIELDS,
  ) {}

  /** For a value of a type that `hasRange`. */
  rangeIn(type: Type): Range {
    const { constant } = this,
      width = type.scalar.bits;
    if (this.range === undefined && constant !== undefined) {
      if (constant.op === Op.Integer) return (this.range = Range.single(width, constant.bits));
      const lanes = constant.op === Op.Aggregate ? lanesOf(constant) : [scalarOf(constant) as Constant];
      if (lanes?.every(lane => lane.op === Op.Integer))
        this.range = Range.covering(
          width,
          lanes.map(lane => Range.single(width, lane.bits)),
        );
    }
    return this.range ?? Range.full(width);
  }

  get isNotNull(): boolean {
    return this.state === State.NotNull || (this.constant !== undefined && isAddressOfObject(this.constant));
  }

  /** The state of one field of a struct. */
  field(index: number): Lattice {
    if (this.state === State.Fields) return this.fields[index];
    const element = this.constant && elementOf(this.constant, index);
    return this.constant === undefined ? this : element === undefined ? OVERDEFINED : ofConstant(element).tainted(this.mayBeUndef);
  }

  tainted(mayBeUndef: boolean): Lattice {
    if (!mayBeUndef || this.mayBeUndef || this.state === State.Unknown || this.state === State.Overdefined) return this;
    return new Lattice(
      this.state,
      true,
      this.constant,
      this.range,
      this.fields.map(field => field.tainted(true)),
    );
  }

  equals(other: Lattice): boolean {
    if (this === other) return true;
    if (this.state !== other.state || this.mayBeUndef !== other.mayBeUndef) return false;
    if (this.state === State.Constant) return sameValue(this.constant!, other.constant!);
    if (this.state === State.Range) return this.range!.lower === other.range!.lower && this.range!.size === other.range!.size;
    return this.state !== State.Fields || this.fields.every((field, i) => field.equals(other.fields[i]));
  }
}

export const UNKNOWN = new Lattice(State.Unknown);
export const UNDEF = new Lattice(State.Undef, true);
export const NOT_NULL = new Lattice(State.NotNull);
export const OVERDEFINED = new Lattice(State.Overdefined);

export const hasRange = ({ scalar }: Type): boolean => scalar.kind === TypeKind.Integer && scalar.bits <= MAX_EVALUATED_BITS;
export const hasFields = ({ kind, members }: Type): boolean =>
  kind === TypeKind.Struct && members.length > 0 && members.length <= MOST_FIELDS;

/** Only in the default address space is no object at null. */
function isAddressOfObject(constant: Constant): boolean {
  const definition = isGlobal(constant) ? constant.definition : undefined;
  return definition !== undefined && definition.addressSpace === 0 && isPlacedInMemory(definition);
}

/** `blockaddress`, which the parser marks with its block's name. */
export const isBlockAddress = ({ op, bytes }: Constant): boolean => op === Op.Opaque && bytes !== '';

const integerStates = new WeakMap<Constant, Lattice>();

export function ofConstant(constant: Constant): Lattice {
  if (constant.op === Op.Integer) {
    let lattice = integerStates.get(constant);
    if (lattice === undefined) integerStates.set(constant, (lattice = new Lattice(State.Constant, false, constant)));
    return lattice;
  }
  if (constant.op === Op.Undef || constant.op === Op.Poison) return UNDEF;
  if (isDefinite(constant) || isBlockAddress(constant)) return new Lattice(State.Constant, false, constant);
  const { op, type, operands } = constant as Constant;
  return op === Op.Aggregate && hasFields(type) ? ofFields(type, operands.map(ofConstant)) : OVERDEFINED;
}

/** An empty range is unknown: no value that is not poison has been seen. */
export function ofRange(type: Type, range: Range, mayBeUndef = false): Lattice {
  if (range.size === 1n) return new Lattice(State.Constant, mayBeUndef, integer(type, range.lower), range);
  return range.isEmpty ? UNKNOWN : range.isFull ? OVERDEFINED : new Lattice(State.Range, mayBeUndef, undefined, range);
}

export function ofFields(type: Type, fields: readonly Lattice[]): Lattice {
  if (fields.every(field => field === OVERDEFINED)) return OVERDEFINED;
  if (fields.some(field => field.state !== State.Constant)) return new Lattice(State.Fields, false, undefined, undefined, fields);
  return new Lattice(
    State.Constant,
    fields.some(field => field.mayBeUndef),
    aggregate(
      type,
      fields.map(field => field.constant!),
    ),
  );
}

/** The constant that may stand for a value. A struct whose fields are constant or undef has one too. */
export function constantFor(lattice: Lattice, type: Type): Constant | undefined {
  const { state, fields } = lattice;
  if (state !== State.Fields) return lattice.constant;
  const isSettled = fields.every(field => field.constant !== undefined || field === UNDEF) && fields.some(field => field !== UNDEF);
  return isSettled
    ? aggregate(
        type,
        fields.map((field, i) => field.constant ?? undef(type.members[i])),
      )
    : undefined;
}

/** The highest state that holds both. It is `old` itself where that holds `added` already. */
export function join(old: Lattice, added: Lattice, type: Type): Lattice {
  if (old === added || old === OVERDEFINED || added === UNKNOWN) return old;
  if (old === UNKNOWN || added === OVERDEFINED) return added;
  if (old === UNDEF || added === UNDEF) return (old === UNDEF ? added : old).tainted(true);
  const mayBeUndef = old.mayBeUndef || added.mayBeUndef;
  let joined = OVERDEFINED;
  if (old.constant !== undefined && added.constant !== undefined && sameValue(old.constant, added.constant))
    joined = old.tainted(mayBeUndef);
  else if (hasRange(type)) joined = ofRange(type, old.rangeIn(type).union(added.rangeIn(type)), mayBeUndef);
  else if (hasFields(type))
    joined = ofFields(
      type,
      type.members.map((member, i) => join(old.field(i), added.field(i), member)),
    );
  else if (old.isNotNull && added.isNotNull) joined = NOT_NULL.tainted(mayBeUndef);
  return joined.equals(old) ? old : joined;
}

/** Makes a range that keeps growing end soon: each bound that has moved goes as far as its sign allows. Zero is the last to be let in. */
export function widened(old: Lattice, grown: Lattice, type: Type): Lattice {
  if (grown.state === State.Fields)
    return ofFields(
      type,
      type.members.map((member, i) => widened(old.field(i), grown.field(i), member)),
    );
  if (grown.state !== State.Range || old.state <= State.Undef) return grown;
  const [oldLow, oldHigh] = old.rangeIn(type).bounds(true),
    [low, high] = grown.rangeIn(type).bounds(true),
    { width } = grown.rangeIn(type);
  const [least, most] = Range.full(width).bounds(true);
  const wide = Range.between(width, low >= oldLow ? low : low >= 0n ? 0n : least, high <= oldHigh ? high : high < 0n ? -1n : most);
  return ofRange(type, wide.isFull && !grown.rangeIn(type).has(0n) ? Range.single(width, 0n).complement() : wide, grown.mayBeUndef);
}

/** What is left of a state within a range. */
export function narrowed(lattice: Lattice, range: Range, type: Type): Lattice {
  if (lattice.state <= State.Undef || range.includes(lattice.rangeIn(type))) return lattice;
  if (lattice.constant !== undefined) return lattice.constant.op === Op.Integer ? UNKNOWN : lattice;
  return ofRange(type, lattice.rangeIn(type).intersect(range), lattice.mayBeUndef);
}
