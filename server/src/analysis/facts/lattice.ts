/** What is known of one value. The solver and the queries of `ValueFacts` both answer in these terms. */
import { aggregate, elementOf, integer, integerIn, sameValue, signedValue, undef } from '../../ir/constants';
import { NO_ITEMS } from '../../ir/lists';
import { Flag, Op } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Constant, isGlobal } from '../../ir/values';
import { MAX_EVALUATED_BITS, isDefinite } from '../evaluate/evaluate';
import { isPlacedInMemory } from '../memory/objects';
import { sparseTable } from '../tables';
import { KnownBits } from './known-bits';
import { MOST_KEPT_BITS, Memo } from './memo';
import { Range } from './range';

/** A value only ever moves down this list. It may also be poison in any of these states. */
export const enum State {
  /** No execution has been seen to compute it. */
  Unknown,
  Undef,
  Constant,
  /** An integer, or each lane of a vector, by its range and its known bits. */
  Range,
  /** The not-constant state: a pointer other than null. For an integer a range says the same. */
  NotNull,
  /** A struct, field by field. */
  Fields,
  Overdefined,
}

const NO_FIELDS: readonly Lattice[] = NO_ITEMS;
const MOST_FIELDS = 16,
  MOST_LANES = 256;

export const hasRange = ({ scalar }: Type): boolean => scalar.kind === TypeKind.Integer && scalar.bits <= MAX_EVALUATED_BITS;
export const hasFields = ({ kind, members }: Type): boolean =>
  kind === TypeKind.Struct && members.length > 0 && members.length <= MOST_FIELDS;

/** The lanes of a constant that are not poison, if all of those are integers. */
export function integerLanes(constant: Constant): readonly Constant[] | undefined {
  const lanes = constant.op === Op.Aggregate ? constant.operands.filter(({ op }) => op !== Op.Poison) : [integerIn(constant) ?? constant];
  return lanes.length > 0 && lanes.length <= MOST_LANES && lanes.every(({ op }) => op === Op.Integer) ? lanes : undefined;
}

function rangeOfConstant(constant: Constant, width: number): Range {
  if (constant.op === Op.Integer) return Range.single(width, constant.bits);
  const lanes = integerLanes(constant)?.map(({ bits }) => Range.single(width, bits));
  return lanes === undefined ? Range.full(width) : Range.covering(width, lanes);
}

function bitsOfConstant(constant: Constant, width: number): KnownBits {
  if (constant.op === Op.Integer) return KnownBits.exactly(width, constant.bits);
  const lanes = integerLanes(constant)?.map(({ bits }) => KnownBits.exactly(width, bits));
  return lanes === undefined ? KnownBits.unknown(width) : lanes.reduce((all, lane) => all.either(lane));
}

/** A small integer is its own id, so that one module finds what another has memoised. No other id is ever used twice. */
const SMALL_NUMBERS = 1 << 16;
let latestId = SMALL_NUMBERS;

export class Lattice {
  /** Stands for the state in a `Memo`, beside its type. Equal states mostly have one id, but need not. */
  readonly id: number;
  private derivedBits: KnownBits | undefined = undefined;
  private withUndef: Lattice | undefined = undefined;

  /**
   * With `mayBeUndef`, some path gives `undef`. That may be taken for any value in the state, so what is computed from it
   * may be replaced by a constant, but it may not be relied on to stay in the state.
   * `extraBits` are the known bits where they say more than the range does, as of a multiple of four. Most values have none.
   */
  constructor(
    readonly state: State,
    readonly mayBeUndef = false,
    readonly constant: Constant | undefined = undefined,
    private range: Range | undefined = undefined,
    readonly extraBits: KnownBits | undefined = undefined,
    readonly fields: readonly Lattice[] = NO_FIELDS,
  ) {
    const number = constant?.op === Op.Integer && !mayBeUndef ? Number(signedValue(constant)) : SMALL_NUMBERS;
    this.id = Math.abs(number) < SMALL_NUMBERS ? number | 0 : ++latestId;
  }

  /** For a value of a type that `hasRange`. */
  rangeIn(type: Type): Range {
    if (this.constant !== undefined) this.range ??= rangeOfConstant(this.constant, type.scalar.bits);
    return this.range ?? Range.full(type.scalar.bits);
  }

  /** For a value of a type that `hasRange`. */
  bitsIn(type: Type): KnownBits {
    const { constant, range } = this;
    if (constant !== undefined) return (this.derivedBits ??= bitsOfConstant(constant, type.scalar.bits));
    return range === undefined ? KnownBits.unknown(type.scalar.bits) : (this.extraBits ?? (this.derivedBits ??= KnownBits.of(range)));
  }

  /** Whether an integer may have these bits. */
  mayBe(value: bigint, type: Type): boolean {
    return this.rangeIn(type).has(value) && (this.extraBits?.allows(value) ?? true);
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
    if (this.withUndef === undefined) {
      const fields = this.fields === NO_FIELDS ? NO_FIELDS : this.fields.map(field => field.tainted(true));
      this.withUndef = new Lattice(this.state, true, this.constant, this.range, this.extraBits, fields);
    }
    return this.withUndef;
  }

  /** For a state of `State.Range`. */
  consistsOf(range: Range, extraBits: KnownBits | undefined): boolean {
    const { width, lower, size } = this.range!,
      hasSameBits = this.extraBits?.zeros === extraBits?.zeros && this.extraBits?.ones === extraBits?.ones;
    return hasSameBits && width === range.width && lower === range.lower && size === range.size;
  }

  equals(other: Lattice): boolean {
    if (this === other) return true;
    if (this.state !== other.state || this.mayBeUndef !== other.mayBeUndef) return false;
    if (this.state === State.Constant) return sameValue(this.constant!, other.constant!);
    if (this.state === State.Range) return this.consistsOf(other.range!, other.extraBits);
    for (let i = 0; i < this.fields.length; i++) if (!this.fields[i].equals(other.fields[i])) return false;
    return true;
  }
}

export const UNKNOWN = new Lattice(State.Unknown);
export const UNDEF = new Lattice(State.Undef, true);
export const NOT_NULL = new Lattice(State.NotNull);
export const OVERDEFINED = new Lattice(State.Overdefined);

/** Only in the default address space is no object at null. */
function isAddressOfObject(address: Constant): boolean {
  let base = address;
  for (let step; (step = base.expression) !== undefined; base = base.operands[0]) {
    const staysInside = step.op === Op.BitCast || (step.op === Op.GetElementPtr && (step.flags & (Flag.InBounds | Flag.Nuw)) !== 0);
    if (!staysInside) return false;
  }
  const definition = isGlobal(base) ? base.definition : undefined;
  return definition !== undefined && definition.addressSpace === 0 && isPlacedInMemory(definition);
}

/** `blockaddress`, which the parser marks with its block's name. */
export const isBlockAddress = ({ op, bytes }: Constant): boolean => op === Op.Opaque && bytes !== '';

export function ofConstant(constant: Constant): Lattice {
  const { op } = constant;
  // Whether an address is definite is asked each time, since an edit of its global can change that.
  if (op === Op.Integer || op === Op.Zero || isDefinite(constant) || isBlockAddress(constant))
    return (constant.state ??= new Lattice(State.Constant, false, constant)) as Lattice;
  if (op === Op.Undef || op === Op.Poison) return UNDEF;
  const { type, operands } = constant as Constant;
  return op === Op.Aggregate && hasFields(type) ? ofFields(type, operands.map(ofConstant)) : OVERDEFINED;
}

/** What holds for each lane of a constant that is not poison, whichever values its undefs take. */
export function ofDefinedLanes(constant: Constant): Lattice {
  const lattice = ofConstant(constant),
    { type } = constant;
  if (lattice.state === State.Constant) return lattice;
  return hasRange(type)
    ? ofInteger(type, rangeOfConstant(constant, type.scalar.bits), bitsOfConstant(constant, type.scalar.bits))
    : OVERDEFINED;
}

const RANGE_SLOTS_LOG = 13;
/** The latest state of each hash. They hold no IR, so all modules share them. */
const rangeStates = sparseTable<Lattice>(1 << RANGE_SLOTS_LOG);
const hashedNumbers = new BigUint64Array(3),
  hashedWords = new Int32Array(hashedNumbers.buffer);

/** One object for equal states lets a `Memo` know them again, and lets them share their bounds and bits. */
function rangeState(range: Range, extraBits: KnownBits | undefined): Lattice {
  if (range.width > MOST_KEPT_BITS) return new Lattice(State.Range, false, undefined, range, extraBits);
  hashedNumbers[0] = range.lower;
  hashedNumbers[1] = range.size;
  hashedNumbers[2] = extraBits === undefined ? 0n : extraBits.zeros;
  let hash = range.width;
  for (let i = 0; i < hashedWords.length; i++) hash = Math.imul(hash ^ (hash >>> 15) ^ hashedWords[i], 0x9e3779b1);
  const slot = hash >>> (32 - RANGE_SLOTS_LOG),
    known = rangeStates[slot];
  if (known !== undefined && known.consistsOf(range, extraBits)) return known;
  return (rangeStates[slot] = new Lattice(State.Range, false, undefined, range, extraBits));
}

/** What a memoised operation does, where it is not an instruction's opcode. */
export const enum Operation {
  Join = 128,
  Satisfy,
  Wrap,
  /** What else an operation depends on, such as its flags, is added in multiples of this. */
  Variant = 256,
}

/** A constant is IR, so it is kept as its bits. */
const results = new Memo<Lattice | bigint>(14);

/** What `remembered` was told for the same operation on the same states, if that is still known. `type` is that of the result. */
export function recalled(operation: number, a: Lattice, b: Lattice, type: Type): Lattice | undefined {
  const result = results.get(operation, a.id, b.id, type);
  return typeof result === 'bigint' ? ofConstant(integer(type, result)) : result;
}

export function remembered(operation: number, a: Lattice, b: Lattice, type: Type, result: Lattice): Lattice {
  const { constant, mayBeUndef } = result,
    kept = constant === undefined ? result : mayBeUndef ? undefined : integerIn(constant)?.bits;
  if (kept !== undefined) results.set(operation, a.id, b.id, type, kept);
  return result;
}

/** An empty range is unknown: no value that is not poison has been seen. */
export function ofRange(type: Type, range: Range, mayBeUndef = false): Lattice {
  if (range.size === 1n) return ofConstant(integer(type, range.lower)).tainted(mayBeUndef);
  return range.isEmpty ? UNKNOWN : range.isFull ? OVERDEFINED : rangeState(range, undefined).tainted(mayBeUndef);
}

/** Keeps the range as it is given, so that the ranges of a join only ever grow. */
export function ofRangeWithBits(type: Type, range: Range, bits: KnownBits | undefined, mayBeUndef = false): Lattice {
  if (bits === undefined || bits.isUnknown || range.size <= 1n) return ofRange(type, range, mayBeUndef);
  const implied = KnownBits.of(range),
    all = implied.both(bits);
  if (all === implied) return ofRange(type, range, mayBeUndef);
  if (all.only !== undefined) return ofRange(type, Range.single(range.width, all.only), mayBeUndef);
  return rangeState(range, all).tainted(mayBeUndef);
}

export const withoutBits = (lattice: Lattice, type: Type): Lattice =>
  lattice.extraBits === undefined ? lattice : ofRange(type, lattice.rangeIn(type), lattice.mayBeUndef);

/** An integer of which both are true. The bits may narrow the range. */
export function ofInteger(type: Type, range: Range, bits: KnownBits | undefined, mayBeUndef = false): Lattice {
  if (bits === undefined || bits.isUnknown) return ofRange(type, range, mayBeUndef);
  return ofRangeWithBits(type, range.intersect(bits.range), bits, mayBeUndef);
}

export function ofFields(type: Type, fields: readonly Lattice[]): Lattice {
  let isOverdefined = true,
    isConstant = true;
  for (let i = 0; i < fields.length; i++) {
    isOverdefined &&= fields[i] === OVERDEFINED;
    isConstant &&= fields[i].state === State.Constant;
  }
  if (isOverdefined) return OVERDEFINED;
  if (!isConstant) return new Lattice(State.Fields, false, undefined, undefined, undefined, fields);
  const constants = fields.map(field => field.constant!),
    mayBeUndef = fields.some(field => field.mayBeUndef);
  return new Lattice(State.Constant, mayBeUndef, aggregate(type, constants));
}

/** The constant that may stand for a value. A struct whose fields are constant or undef has one too. */
export function constantFor(lattice: Lattice, type: Type): Constant | undefined {
  const { state, fields } = lattice;
  if (state !== State.Fields) return lattice.constant;
  const isSettled = fields.every(field => field.constant !== undefined || field === UNDEF) && fields.some(field => field !== UNDEF);
  const members = isSettled ? fields.map((field, i) => field.constant ?? undef(type.members[i])) : undefined;
  return members && aggregate(type, members);
}

/** Whether its known bits can be more than its range shows. */
const hasExactBits = ({ constant, extraBits }: Lattice): boolean => constant !== undefined || extraBits !== undefined;

function joinIntegers(old: Lattice, added: Lattice, type: Type, mayBeUndef: boolean): Lattice {
  const before = old.rangeIn(type),
    range = before.union(added.rangeIn(type));
  if (!hasExactBits(old)) return range === before ? old.tainted(mayBeUndef) : ofRange(type, range, mayBeUndef);
  const bits = hasExactBits(added) ? old.bitsIn(type).either(added.bitsIn(type)) : undefined;
  return ofRangeWithBits(type, range, bits, mayBeUndef);
}

/** The highest state that holds both. It is `old` itself where that holds `added` already. */
export function join(old: Lattice, added: Lattice, type: Type): Lattice {
  if (old === added || old === OVERDEFINED || added === UNKNOWN) return old;
  if (old === UNKNOWN || added === OVERDEFINED) return added;
  if (old === UNDEF || added === UNDEF) return (old === UNDEF ? added : old).tainted(true);
  if (!hasRange(type)) return joinValues(old, added, type);
  return recalled(Operation.Join, old, added, type) ?? remembered(Operation.Join, old, added, type, joinValues(old, added, type));
}

function joinValues(old: Lattice, added: Lattice, type: Type): Lattice {
  const mayBeUndef = old.mayBeUndef || added.mayBeUndef;
  let joined = OVERDEFINED;
  if (old.constant !== undefined && added.constant !== undefined && sameValue(old.constant, added.constant)) {
    joined = old.tainted(mayBeUndef);
  } else if (hasRange(type)) {
    joined = joinIntegers(old, added, type, mayBeUndef);
  } else if (hasFields(type)) {
    const fields = type.members.map((member, i) => join(old.field(i), added.field(i), member));
    joined = ofFields(type, fields);
  } else if (old.isNotNull && added.isNotNull) {
    joined = NOT_NULL.tainted(mayBeUndef);
  }
  return joined.equals(old) ? old : joined;
}

/** What is left of an integer's state within a range and with some bits known. It is `lattice` itself where they add nothing. */
export function narrowed(lattice: Lattice, range: Range, type: Type, bits?: KnownBits): Lattice {
  if (lattice.state <= State.Undef) return lattice;
  const { constant, extraBits, mayBeUndef } = lattice,
    before = lattice.rangeIn(type);
  if (constant !== undefined) return constant.op === Op.Integer && !range.includes(before) ? UNKNOWN : lattice;
  if (bits === undefined && range.includes(before)) return lattice;
  const within = before.intersect(range),
    result = ofInteger(type, within.size < before.size ? within : before, bits ? lattice.bitsIn(type).both(bits) : extraBits, mayBeUndef);
  return result.equals(lattice) ? lattice : result;
}

/** What is known of a value of which both are true. Where they contradict each other, the value is poison, and the first stands. */
export function meet(first: Lattice, second: Lattice, type: Type): Lattice {
  if (second === OVERDEFINED || second.state <= State.Undef || first.state <= State.Constant) return first;
  if (first === OVERDEFINED || second.constant !== undefined) return second;
  const both = hasRange(type) ? narrowed(first, second.rangeIn(type), type, second.extraBits) : first;
  return both === UNKNOWN ? first : both;
}
