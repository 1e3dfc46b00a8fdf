/** Values that a decision tests against each other or chooses among, and the few inputs that stand for all that they can be. */
import { maskOf } from '../../../../analysis/facts/known-bits';
import { INTEGER_PREDICATES, Outcome, isEquality } from '../../../../ir/opcodes';
import type { Value } from '../../../../ir/values';
import { isIntegral, literalIn } from './decision';

/** Only the order of pointers matters, so any width will do. */
export const POINTER_BITS = 64;

export const widthOf = (value: Value): number => (isIntegral(value) ? value.type.scalar.bits : POINTER_BITS);

const lowestBit = (bits: bigint): bigint => bits & -bits;

export class Group {
  /** Its variables and steps. */
  readonly members: Value[] = [];
  /** Filled in when the groups are complete. */
  readonly variables: Value[] = [];
  readonly constants: Value[] = [];
  /** Besides the constants: where a comparison may change its answer, or the masks of the bits that are tested. */
  readonly marks: bigint[] = [];
  /** Otherwise its members are only chosen. */
  isTested = false;
  isSigned = false;
  isUnsigned = false;
  /** Some member is the result of arithmetic, so its values are not among the constants. */
  hasArithmetic = false;

  get width(): number {
    return Math.max(...this.members.map(widthOf));
  }

  absorb(other: Group): void {
    this.members.push(...other.members);
    this.constants.push(...other.constants);
    this.marks.push(...other.marks);
    this.isTested ||= other.isTested;
    this.isSigned ||= other.isSigned;
    this.isUnsigned ||= other.isUnsigned;
    this.hasArithmetic ||= other.hasArithmetic;
  }

  /** Whether the representatives of its intervals tell all about this predicate. */
  orders(predicate: number): boolean {
    return this.isTested && (isEquality(predicate) || (predicate & Outcome.Signed ? this.isSigned : this.isUnsigned || !this.isSigned));
  }

  /** The first value of each interval in which no comparison with a constant changes, in unsigned order. The last one may wrap. */
  intervalStarts(): bigint[] {
    const { width } = this,
      ends = [...(this.isSigned ? [1n << BigInt(width - 1)] : []), ...(this.orders(INTEGER_PREDICATES.ult) ? [0n] : [])];
    const cuts = [...ends, ...this.marks, ...this.constants.flatMap(constant => [literalIn(constant)!, literalIn(constant)! + 1n])];
    return [...new Set(cuts.map(cut => BigInt.asUintN(width, cut)))].toSorted((a, b) => (a < b ? -1 : 1));
  }

  /** Enough values from each interval to put `count` variables in any order there. */
  representatives(count: number): bigint[] {
    const { width } = this,
      starts = this.intervalStarts(),
      values: bigint[] = [];
    starts.forEach((start, i) => {
      const end = starts[i + 1] ?? starts[0] + (1n << BigInt(width));
      for (let value = start; value < end && value < start + BigInt(count); value++) values.push(BigInt.asUintN(width, value));
    });
    return values;
  }

  /** The sets of bit positions that no constant and no test tells apart, as masks. */
  fields(): bigint[] {
    const masks = [
      ...this.marks,
      ...this.constants.map(constant => literalIn(constant)!),
      ...this.members.map(member => maskOf(widthOf(member))),
    ];
    return [...new Set(masks)].reduce(
      (fields, mask) => fields.flatMap(field => [field & mask, field & ~mask].filter(part => part !== 0n)),
      [maskOf(this.width)],
    );
  }

  /**
   * Values for `count` variables together. A test sees only which combinations of their bits occur somewhere in a field, so each
   * set of combinations is tried once. Undefined if that makes more than `most` cases.
   */
  bitPatterns(count: number, most: number): bigint[][] | undefined {
    if (2 ** (2 ** count) > most) return undefined;
    let cases = [Array<bigint>(count).fill(0n)];
    for (const field of this.fields()) {
      const fillings = fillingsOf(field, count);
      if (cases.length * fillings.length > most) return undefined;
      cases = cases.flatMap(values => fillings.map(filling => values.map((value, i) => value | filling[i])));
    }
    return cases;
  }
}

/** For each set of combinations that fits in the field: one position for each, and all the others like the last. */
function fillingsOf(field: bigint, count: number): bigint[][] {
  const fillings: bigint[][] = [];
  for (let set = 1; set < 2 ** (2 ** count); set++) {
    const values = Array<bigint>(count).fill(0n);
    let left = field,
      combination = 0;
    for (; set >> combination !== 0 && left !== 0n; combination++) {
      if (((set >> combination) & 1) === 0) continue;
      const places = set >> combination === 1 ? left : lowestBit(left);
      for (let i = 0; i < count; i++) if ((combination >> i) & 1) values[i] |= places;
      left ^= places;
    }
    if (set >> combination === 0) fillings.push(values);
  }
  return fillings;
}
