/** What a pattern has bound, as its formulas see it. */
import { isNeverPoison, isNeverUndef } from '../../../analysis/facts/definedness';
import { MAX_EVALUATED_BITS } from '../../../analysis/evaluate/evaluate';
import { floatClassesOf } from '../../../analysis/facts/float-classes';
import { keepsSubnormals } from '../../../analysis/evaluate/floats';
import { Range } from '../../../analysis/facts/range';
import type { ValueFacts } from '../../../analysis/facts/value-facts';
import { isUndefined } from '../../../ir/constants';
import { fitsInNumber, floatToNumber, numberToFloat } from '../../../ir/floats';
import { Op } from '../../../ir/opcodes';
import { type Constant, type Value, isConstant, isLocal } from '../../../ir/values';
import type { Scope, Slot } from './formula';

const MOST_LANES = 256;

/** An integer, or a float that is not NaN, with which a formula can compute. */
const isNumber = ({ op, type, bits }: Constant): boolean =>
  op === Op.Integer
    ? type.bits <= MAX_EVALUATED_BITS
    : op === Op.Float && fitsInNumber(type.format!) && !Number.isNaN(floatToNumber(type.format!, bits));

/**
 * Whether `test` holds for every lane of a constant. A lane that is poison or undef may be taken for any number, as long as
 * the instruction that has it does not outlive the rewrite.
 */
export function everyLane(value: Value, allowsOpenLanes: boolean, test: (lane: Constant) => boolean = isNumber): boolean {
  if (value.op !== Op.Aggregate) return isConstant(value) && test(value.op === Op.Splat ? value.operands[0] : value);
  const lanes = (value as Constant).operands;
  return lanes.length <= MOST_LANES && lanes.every(lane => (isUndefined(lane) ? allowsOpenLanes : test(lane))) && !lanes.every(isUndefined);
}

/** An open lane is taken for the first one that is not. */
export function laneOf(constant: Constant, lane: number): Constant {
  if (constant.op !== Op.Aggregate) return constant.op === Op.Splat ? constant.operands[0] : constant;
  return isUndefined(constant.operands[lane]) ? constant.operands.find(other => !isUndefined(other))! : constant.operands[lane];
}

export class Match implements Scope {
  readonly values: Value[] = [];
  /** 1 where an operation's first two operands are matched the other way round. */
  readonly swaps: number[] = [];
  readonly predicates: number[] = [];
  /** The values whose ranges, bits or classes a guard has relied on. */
  subjects: Value[] | undefined = undefined;
  lane = 0;
  ownBits = 0;

  constructor(readonly facts: ValueFacts) {}

  get ownWidth(): bigint {
    return BigInt(this.ownBits);
  }

  width(x: Slot): bigint {
    return BigInt(this.values[x].type.scalar.bits);
  }

  constant(x: Slot): bigint | number {
    const { op, type, bits } = laneOf(this.values[x] as Constant, this.lane);
    return op === Op.Float ? floatToNumber(type.format!, bits) : bits;
  }

  predicate(x: Slot): number {
    return this.predicates[x];
  }

  representable(x: Slot, value: number): boolean {
    const format = this.values[x].type.scalar.format!;
    return fitsInNumber(format) && !Number.isNaN(value) && floatToNumber(format, numberToFloat(format, value)) === value;
  }

  exactSubnormals(): boolean {
    return keepsSubnormals(this.facts.analyses.body);
  }

  oneUse(x: Slot): boolean {
    const value = this.values[x];
    return isLocal(value) && value.useCount === 1;
  }

  isConstant(x: Slot): boolean {
    return isConstant(this.values[x]);
  }

  nonZero(x: Slot): boolean {
    const isKnown = this.facts.isNonZero(this.values[x]);
    this.about(x, isKnown && this.facts.range(this.values[x])?.has(0n) !== true);
    return isKnown;
  }

  nonNegative(x: Slot): boolean {
    return this.about(x, this.facts.isNonNegative(this.values[x]));
  }

  powerOfTwo(x: Slot): boolean {
    return this.facts.isPowerOfTwo(this.values[x], false);
  }

  powerOfTwoOrZero(x: Slot): boolean {
    return this.facts.isPowerOfTwo(this.values[x], true);
  }

  notUndef(x: Slot): boolean {
    return isNeverUndef(this.values[x], this.facts);
  }

  notPoison(x: Slot): boolean {
    return isNeverPoison(this.values[x], this.facts);
  }

  disjoint(x: Slot, y: Slot): boolean {
    return this.about(y, this.about(x, this.facts.areDisjoint(this.values[x], this.values[y])));
  }

  clear(x: Slot, mask: bigint): boolean {
    return this.about(x, this.facts.areClear(this.values[x], mask));
  }

  signBits(x: Slot, count: bigint): boolean {
    return this.about(x, this.facts.signBits(this.values[x]) >= count);
  }

  is(x: Slot, predicate: number, constant: bigint): boolean {
    const range = this.facts.range(this.values[x]);
    return this.about(x, range?.compare(predicate, Range.single(range.width, constant)) === true);
  }

  holds(x: Slot, predicate: number, y: Slot): boolean {
    return this.about(y, this.about(x, this.facts.holds(predicate, this.values[x], this.values[y])));
  }

  holdsInStep(x: Slot, predicate: number, y: Slot): boolean {
    return this.about(y, this.about(x, this.facts.compare(predicate, this.values[x], this.values[y]) === true));
  }

  never(x: Slot, classes: number): boolean {
    return this.about(x, (floatClassesOf(this.values[x], this.facts) & classes) === 0);
  }

  private about(x: Slot, isKnown: boolean): boolean {
    if (isKnown) (this.subjects ??= []).push(this.values[x]);
    return isKnown;
  }
}
