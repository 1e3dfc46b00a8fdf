/** Facts in words. Every name that is quoted is one that stands in the text. */
import { DOUBLE, fitsInNumber, floatToNumber, numberToFloat } from '../../ir/floats';
import { INTEGER_PREDICATES, Op, Outcome, isEquality, predicateName } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import { type Constant, type Instruction, type Value, isConstant } from '../../ir/values';
import { printValue } from '../../syntax/printer';
import { trailingZeros } from '../evaluate/integers';
import { type Evidence, code, lineOf } from '../wording';
import type { Fact } from './conditions';
import { KnownBits, maskOf } from './known-bits';
import { type Lattice, OVERDEFINED, State, UNDEF, constantFor } from './lattice';
import { Range } from './range';

/** The fewest digits that read back as the same bits. */
function decimalOf({ type, bits }: Constant): string | undefined {
  const format = type.format!,
    value = fitsInNumber(format) ? floatToNumber(format, bits) : NaN;
  if (Number.isNaN(value)) return undefined;
  if (!Number.isFinite(value)) return value < 0 ? '-inf' : 'inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  let digits = format === DOUBLE ? 17 : 1;
  while (numberToFloat(format, Number(value.toPrecision(digits))) !== bits) digits++;
  return String(Number(value.toPrecision(digits))).replace(/^-?\d+$/, '$&.0');
}

/** As in the text, but a float in decimal. */
export const spell = (value: Value): string => (value.op === Op.Float ? decimalOf(value as Constant) : undefined) ?? printValue(value);

export const nameOf = (value: Value): string => code(spell(value));

/** A range with no negative number reads the same both ways, and one that has is plainly signed. Any other says that it is unsigned. */
export function printRange(range: Range): string {
  const excluded = range.complement();
  const print = (each: Range): string =>
    each.isUnbroken(true) ? `[${each.bounds(true).join(', ')}]` : `[${each.bounds(false).join(', ')}] as unsigned`;
  if (excluded.size === 1n && range.width > 1) return `not ${excluded.bounds(true)[0]}`;
  return range.isUnbroken(true) || range.isUnbroken(false) ? `in ${print(range)}` : `not in ${print(excluded)}`;
}

const hex = (bits: bigint): string => `0x${bits.toString(16).toUpperCase()}`;

/** What the bits say beyond the range. */
function describeBits(bits: KnownBits, { zeros, ones }: KnownBits): string {
  const clear = bits.zeros & ~zeros,
    set = bits.ones & ~ones;
  if (set === 1n && clear === 0n) return 'odd';
  const step = 1n << BigInt(trailingZeros((bits.zeros | bits.ones) + 1n));
  if ((set | clear) < step) return `${bits.ones % step === 0n ? '' : `${bits.ones % step} more than `}a multiple of ${step}`;
  const parts = [set === 0n ? '' : `the bits ${hex(set)} set`, clear === 0n ? '' : `the bits ${hex(clear)} clear`];
  return `with ${parts.filter(Boolean).join(' and ')}`;
}

/** A range that nearly every value is in only repeats what the low bits say, and is left out. */
export function showsRange(lattice: Lattice, type: Type): boolean {
  const range = lattice.rangeIn(type),
    { extraBits } = lattice;
  return extraBits === undefined || range.size * 4n <= Range.full(range.width).size * 3n || !range.includes(extraBits.range);
}

/** A state's range without the values at its ends that its low bits rule out, so that the even numbers in [1, 9] are shown as [2, 8]. */
export function trimmedRange(lattice: Lattice, type: Type): Range {
  const range = lattice.rangeIn(type),
    { extraBits } = lattice;
  if (extraBits === undefined) return range;
  const { zeros, ones } = extraBits,
    low = maskOf(trailingZeros((zeros | ones) + 1n)),
    last = range.lower + range.size - 1n;
  const trimmed = Range.between(range.width, range.lower + ((ones - range.lower) & low), last - ((last - ones) & low));
  return trimmed.isEmpty ? range : trimmed;
}

function describeInteger(lattice: Lattice, type: Type): string {
  const range = trimmedRange(lattice, type),
    { extraBits } = lattice;
  if (extraBits === undefined) return printRange(range);
  const isVague = !showsRange(lattice, type);
  const bits = describeBits(extraBits, KnownBits.of(lattice.rangeIn(type)));
  if (bits.startsWith('with ')) return isVague ? `a value ${bits}` : `${printRange(range)}, ${bits}`;
  return isVague ? bits : `${printRange(range)} and ${bits}`;
}

/** The fields of which something is known. The solver does not tell a field that is `undef` from one that is `poison`. */
export const describeFields = ({ fields }: Lattice, { members }: Type): string =>
  fields
    .flatMap((field, i) => (field === OVERDEFINED ? [] : `field ${i} is ${field === UNDEF ? 'not set' : describeState(field, members[i])}`))
    .join(' and ');

/** To follow "is". */
export function describeState(lattice: Lattice, type: Type): string {
  const constant = constantFor(lattice, type);
  if (constant !== undefined) return nameOf(constant);
  switch (lattice.state) {
    case State.Unknown:
      return 'never computed';
    case State.Undef:
      return '`undef`';
    case State.Range:
      return describeInteger(lattice, type);
    case State.NotNull:
      return 'not null';
    case State.Fields:
      return `a struct whose ${describeFields(lattice, type)}`;
    default:
      return 'any value';
  }
}

export const evidenceOfState = (value: Instruction, lattice: Lattice): Evidence => ({
  instruction: value,
  note: `${nameOf(value)} is ${describeState(lattice, value.type)}${lattice.mayBeUndef && lattice.state !== State.Undef ? ' unless it is `undef`' : ''}`,
});

function describeOrder(predicate: number, right: Value): string {
  if (isEquality(predicate))
    return predicate === INTEGER_PREDICATES.ne ? `not ${nameOf(right)}` : `${isConstant(right) ? '' : 'equal to '}${nameOf(right)}`;
  const isLess = (predicate & Outcome.Less) !== 0,
    order = predicate & Outcome.Equal ? (isLess ? 'at most' : 'at least') : isLess ? 'less than' : 'greater than';
  if (predicate & Outcome.Signed) return `${order} ${nameOf(right)}`;
  return `${order} ${right.op === Op.Integer ? code(String((right as Constant).bits)) : nameOf(right)} as unsigned`;
}

/**
 * `alias` is a load that reads the very value that the fact is about, such as the next load of the same variable.
 * `bound` is the constant that the other side is known to be.
 */
export function evidenceOfFact({ op, predicate, writtenLeft, writtenRight, source }: Fact, alias?: Value, bound?: Constant): Evidence {
  const subject =
    alias === undefined || alias === writtenLeft ? nameOf(writtenLeft) : `${nameOf(writtenLeft)}, the same value as ${nameOf(alias)},`;
  const claim =
    op === Op.ICmp
      ? `${subject} is ${describeOrder(predicate, writtenRight)}`
      : `${nameOf(writtenLeft)} compares ${code(predicateName(op, predicate))} with ${nameOf(writtenRight)}`;
  const place = source.op === Op.Call ? 'by the `llvm.assume`' : source.op === Op.Switch ? 'after the switch' : 'after the branch';
  const known = bound === undefined || isConstant(writtenRight) ? '' : `, where ${nameOf(writtenRight)} is ${nameOf(bound)}`;
  return { instruction: source, note: `${claim} ${place}${known}` };
}

/** For a message: the note with its line. */
export const cite = ({ note, instruction }: Evidence): string => `${note} (${lineOf(instruction)})`;
