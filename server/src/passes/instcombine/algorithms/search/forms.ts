/** Proposes short expressions that meet a goal. It works back from the goal: an outer operation leaves a goal for its operand. */
import { integerBinary, integerIntrinsic } from '../../../../analysis/evaluate/integers';
import { maskOf } from '../../../../analysis/facts/known-bits';
import { integer, zero } from '../../../../ir/constants';
import { Op } from '../../../../ir/opcodes';
import { TypeKind, isInteger, shapedLike } from '../../../../ir/types';
import { type Value, isConstant } from '../../../../ir/values';
import { binary, choice, complement, intrinsic, resized } from '../../build';
import { type Lane, numberIn } from '../lane-evaluator';
import type { BuildingBlocks, Operand, Part } from './building-blocks';
import { comparisonsOfTwo, thresholds, windows } from './comparisons';
import { widthOf } from './cone';
import type { Goal } from './goal';
import { PICKS, operations, sums } from './operations';

const JOINS = [Op.Xor, Op.Or, Op.And, Op.Sub, Op.Add];

function* mapped(values: Iterable<Value>, map: (value: Value) => Value): Generator<Value> {
  for (const value of values) yield map(value);
}

const joinedOperand = (op: Op, { width, column: xs, value: a }: Part, { column: ys, value: b }: Part): Operand => ({
  width,
  at: i => (xs[i] === undefined || ys[i] === undefined ? undefined : integerBinary(op, 0, width, xs[i], ys[i])! & maskOf(width)),
  build: () => binary(op, a, b),
});

export class Forms {
  constructor(private readonly blocks: BuildingBlocks) {}

  /**
   * Expressions of `cost` new instructions. One that is proposed need not be right, even on the samples.
   * `isBrief` leaves out the rarer operations, where there are many goals to try.
   */
  *of(goal: Goal, cost: number, isBrief = false): Generator<Value> {
    if (cost === 0) {
      yield* this.existing(goal);
      return;
    }
    const isBoolean = goal.width === 1;
    if (isBoolean) yield* this.comparisons(goal, cost);
    if (cost > 2) return;
    if (isInteger(goal.type)) {
      if (cost === 1 && !isBoolean) yield* (isBrief ? sums : operations)(goal, this.blocks);
      yield* this.casts(goal, cost - 1);
      yield* this.joins(goal, cost - 1);
    }
    yield* this.choices(goal, cost - 1);
  }

  private existing(goal: Goal): Value[] {
    const constant = isInteger(goal.type) ? goal.constant : undefined;
    const found: Value[] = constant === undefined ? [] : [integer(goal.type, constant)];
    for (const { value, column } of this.blocks.parts) {
      if (value.type === goal.type && !(constant !== undefined && isConstant(value)) && goal.isMetBy(column)) found.push(value);
    }
    return found;
  }

  private *comparisons(goal: Goal, cost: number): Generator<Value> {
    for (const type of this.blocks.typesLike(goal.type)) {
      const variables = this.blocks.variablesOf(type),
        pairs = variables.flatMap((a, i) => variables.slice(i + 1).map(b => [a, b]));
      if (type.scalar.kind === TypeKind.Pointer && cost === 1) {
        const nothing: Operand = { width: widthOf(type), at: () => 0n, build: () => zero(type) };
        for (const [a, b] of [...pairs, ...variables.map(a => [a, nothing])]) yield* comparisonsOfTwo(goal, a, b);
      }
      if (!isInteger(type) || type.scalar.bits === 1) continue;
      const joined = cost === 1 ? [] : pairs.flatMap(([a, b]) => JOINS.map(op => joinedOperand(op, a, b)));
      if (cost === 1) for (const [a, b] of pairs) yield* comparisonsOfTwo(goal, a, b);
      if (cost <= 2) for (const operand of cost === 1 ? variables : joined) yield* thresholds(goal, operand);
      if (cost >= 2) for (const operand of cost === 2 ? variables : joined) yield* windows(goal, operand);
      if (cost === 2) for (const a of joined) for (const b of variables) yield* comparisonsOfTwo(goal, a, b);
    }
  }

  private *casts(goal: Goal, rest: number): Generator<Value> {
    const booleans = shapedLike(goal.type, goal.type.table.boolean);
    for (const from of new Set([...this.blocks.typesLike(goal.type).filter(isInteger), booleans])) {
      const width = from.scalar.bits,
        inner = goal.derive(i => goal.value(i), undefined, from);
      const isZeroExtension = width < goal.width && goal.every(i => goal.value(i) <= inner.all);
      const isSignExtension = width < goal.width && goal.every(i => goal.isMetAt(i, BigInt.asIntN(width, goal.value(i))));
      if (width <= goal.width && !isZeroExtension && !isSignExtension) continue;
      for (const operand of this.of(inner, rest)) yield resized(operand, goal.type, isZeroExtension ? Op.ZExt : Op.SExt);
    }
  }

  /** A part joined to something else by an operation that can be undone, at least in the bits that matter. */
  private *joins(goal: Goal, rest: number): Generator<Value> {
    const value = (i: number): bigint => goal.value(i),
      care = (i: number): bigint => goal.care(i),
      isWide = goal.width > 1;
    const around = (inner: Goal, join: (operand: Value) => Value, isBrief = true): Generator<Value> =>
      mapped(this.of(inner, rest, isBrief), join);
    yield* around(
      goal.derive(i => ~value(i)),
      complement,
      false,
    );
    const carries = isWide && goal.every(i => (care(i) & (care(i) + 1n)) === 0n);
    if (carries)
      yield* around(
        goal.derive(i => -value(i)),
        operand => binary(Op.Sub, integer(goal.type, 0), operand),
        false,
      );
    for (const { value: part, column } of rest === 0 || !isWide ? this.blocks.variablesOf(goal.type) : this.blocks.partsOf(goal.type)) {
      if (!goal.every(i => column[i] !== undefined)) continue;
      const at = (i: number): bigint => column[i] ?? 0n;
      const by =
        (op: Op) =>
        (operand: Value): Value =>
          isConstant(part) ? binary(op, operand, part) : binary(op, part, operand);
      if (goal.every(i => (value(i) & ~at(i)) === 0n))
        yield* around(
          goal.derive(value, i => care(i) & at(i)),
          by(Op.And),
        );
      if (goal.every(i => (at(i) & care(i) & ~value(i)) === 0n))
        yield* around(
          goal.derive(value, i => care(i) & ~at(i)),
          by(Op.Or),
        );
      yield* around(
        goal.derive(i => value(i) ^ at(i)),
        by(Op.Xor),
      );
      if (!carries) continue;
      yield* around(
        goal.derive(i => value(i) - at(i)),
        by(Op.Add),
      );
      yield* around(
        goal.derive(i => at(i) - value(i)),
        operand => binary(Op.Sub, part, operand),
      );
      yield* around(
        goal.derive(i => value(i) + at(i)),
        operand => binary(Op.Sub, operand, part),
      );
      for (const name of rest > 0 && this.blocks.clamps ? PICKS : []) {
        if (!goal.every(i => integerIntrinsic(name, goal.width, [value(i), at(i)]) === value(i))) continue;
        yield* around(
          goal.where(i => value(i) !== at(i)),
          operand => intrinsic(name, operand, part),
          false,
        );
      }
    }
  }

  private *choices(goal: Goal, rest: number): Generator<Value> {
    if (!this.blocks.chooses) return;
    const { boolean: bit } = goal.type.table,
      booleans = shapedLike(goal.type, bit);
    for (const { value: condition, column } of [...new Set([bit, booleans])].flatMap(type => this.blocks.variablesOf(type))) {
      const yes = goal.where(i => column[i] === 1n),
        no = goal.where(i => column[i] === 0n);
      for (const a of this.existing(yes)) for (const b of this.of(no, rest, true)) yield choice(condition, a, b);
      if (rest > 0) for (const b of this.existing(no)) for (const a of this.of(yes, rest, true)) yield choice(condition, a, b);
    }
    if (rest === 0) return;
    for (const { value: a, column } of this.blocks.partsOf(goal.type)) {
      for (const b of this.existing(goal.where(i => !goal.isMetAt(i, column[i])))) {
        const other = this.blocks.parts.find(({ value }) => value === b);
        const otherAt = (i: number): Lane => (other === undefined ? numberIn(b) : other.at(i));
        const test = goal.derive(
          i => BigInt(goal.isMetAt(i, column[i])),
          i => BigInt(goal.care(i) !== 0n && column[i] !== otherAt(i)),
          booleans,
        );
        for (const condition of this.of(test, rest)) yield choice(condition, a, b);
      }
    }
  }
}
