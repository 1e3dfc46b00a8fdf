/** Proposes short expressions that meet a goal. It works back from the goal: an outer operation leaves a goal for its operand. */
import { makesPromises } from '../../../../analysis/definedness';
import { integerBinary, integerIntrinsic } from '../../../../analysis/evaluate-integers';
import { maskOf } from '../../../../analysis/known-bits';
import { boolean, integer, zero } from '../../../../ir/constants';
import type { IntrinsicName } from '../../../../ir/intrinsics';
import { Op } from '../../../../ir/opcodes';
import { type Type, TypeKind, shapedLike } from '../../../../ir/types';
import { type Instruction, type Value, isConstant } from '../../../../ir/values';
import { newIntrinsicCall } from '../../../../rewrite/build';
import { binary, choice, complement, intrinsic, resized } from '../../build';
import { type Operand, comparisonsOfTwo, sidesOf, thresholds, windows } from './comparisons';
import { type Cone, numberIn, operationOf, widthOf } from './cone';
import type { Goal } from './goal';
import type { Sample, Samples } from './samples';

interface Part extends Operand {
  readonly value: Value;
  readonly column: readonly Sample[];
}

const isInteger = ({ scalar }: Type): boolean => scalar.kind === TypeKind.Integer;

const PICKS = ['umin', 'umax', 'smin', 'smax'] as const, SATURATING = ['usub.sat', 'uadd.sat', 'ssub.sat', 'sadd.sat'] as const;
const COUNTS = ['ctlz', 'cttz', 'ctpop'] as const, JOINS = [Op.Xor, Op.Or, Op.And, Op.Sub, Op.Add];

export class Forms {
  private readonly parts: Part[];
  private readonly types: Type[];
  /** An operation is proposed only where the cone has one of its family. */
  private readonly chooses: boolean;
  private readonly shifts: boolean;
  private readonly counts: boolean;

  /** With `isFrugal`, an integer that only the root needs is not used again. */
  constructor(cone: Cone, samples: Samples, isFrugal: boolean) {
    const inner = cone.operations.slice(0, -1), has = (test: (operation: Op | IntrinsicName) => boolean): boolean => cone.operations.map(operationOf).some(test);
    const isKept = (value: Instruction): boolean => !isFrugal || value.useCount > 1 || widthOf(value.type) === 1;
    const values = [...cone.leaves.map(({ value }) => value), ...inner.filter(value => isKept(value) && !hidesPoison(value, cone)), ...cone.constants];
    this.parts = values.map(value => {
      const column = samples.columns.get(value)!, own = isConstant(value) && isInteger(value.type) && numberIn(value) !== undefined ? integer(value.type, numberIn(value)!) : value;
      return { value: own, column, width: widthOf(value.type), at: i => column[i], build: () => own };
    });
    this.types = [...new Set(values.filter(value => !isConstant(value)).map(({ type }) => type))];
    this.chooses = has(operation => operation === Op.Select || operation === Op.ICmp || typeof operation === 'string' || operation === Op.AShr);
    this.shifts = has(operation => operation === Op.Shl || operation === Op.LShr || operation === Op.AShr || operation === 'fshl' || operation === 'fshr');
    this.counts = has(operation => COUNTS.some(name => name === operation));
  }

  /** Expressions of `cost` new instructions. One that is proposed need not be right, even on the samples. */
  * of(goal: Goal, cost: number): Generator<Value> {
    if (cost === 0) {
      yield* this.existing(goal);
      return;
    }
    const isBoolean = goal.width === 1;
    if (isBoolean) yield* this.comparisons(goal, cost);
    if (cost > 2) return;
    if (isInteger(goal.type)) {
      if (cost === 1 && !isBoolean) yield* this.operations(goal);
      yield* this.casts(goal, cost - 1);
      yield* this.joins(goal, cost - 1);
    }
    yield* this.choices(goal, cost - 1);
  }

  private existing(goal: Goal): Value[] {
    const constant = isInteger(goal.type) ? goal.constant : undefined, found: Value[] = constant === undefined ? [] : [integer(goal.type, constant)];
    for (const { value, column } of this.parts) {
      if (value.type === goal.type && !(constant !== undefined && isConstant(value)) && goal.isMetBy(column)) found.push(value);
    }
    return found;
  }

  private partsOf(type: Type): Part[] {
    return this.parts.filter(({ value }) => value.type === type);
  }

  private variablesOf(type: Type): Part[] {
    return this.partsOf(type).filter(({ value }) => numberIn(value) === undefined);
  }

  /** The types of parts that have as many lanes as the goal. */
  private typesLike({ type }: Goal): Type[] {
    return this.types.filter(other => shapedLike(type, other.scalar) === other);
  }

  private * comparisons(goal: Goal, cost: number): Generator<Value> {
    for (const type of this.typesLike(goal)) {
      const variables = this.variablesOf(type), pairs = variables.flatMap((a, i) => variables.slice(i + 1).map(b => [a, b]));
      if (type.scalar.kind === TypeKind.Pointer && cost === 1) {
        const nothing: Operand = { width: widthOf(type), at: () => 0n, build: () => zero(type) };
        for (const [a, b] of [...pairs, ...variables.map(a => [a, nothing])]) yield* comparisonsOfTwo(goal, a, b);
      }
      if (!isInteger(type) || type.scalar.bits === 1) continue;
      const joined = cost === 1 ? [] : pairs.flatMap(([a, b]) => JOINS.map((op): Operand => ({
        width: a.width,
        at: i => (a.column[i] === undefined || b.column[i] === undefined ? undefined : integerBinary(op, 0, a.width, a.column[i], b.column[i])! & maskOf(a.width)),
        build: () => binary(op, a.value, b.value),
      })));
      if (cost === 1) for (const [a, b] of pairs) yield* comparisonsOfTwo(goal, a, b);
      for (const [operands, shapes] of [[cost === 1 ? variables : cost === 2 ? joined : [], thresholds], [cost === 2 ? variables : cost === 3 ? joined : [], windows]] as const) {
        for (const operand of operands) {
          const sides = sidesOf(goal, operand);
          if (sides !== undefined) yield* shapes(sides, operand);
        }
      }
      if (cost === 2) for (const a of joined) for (const b of variables) yield* comparisonsOfTwo(goal, a, b);
    }
  }

  /** One operation that says too little about its operands to work back from. */
  private * operations(goal: Goal): Generator<Value> {
    const { type, width } = goal, parts = this.partsOf(type), variables = this.variablesOf(type);
    const fits = (apply: (x: bigint, y: bigint) => bigint | undefined, a: Operand, b = a): boolean => goal.every(i => {
      const x = a.at(i), y = b.at(i);
      return x !== undefined && y !== undefined && goal.isMetAt(i, apply(x, y));
    });
    const call = (name: IntrinsicName, from = width) => (x: bigint, y: bigint): bigint | undefined => integerIntrinsic(name, from, [x, y]);
    const fixed = (bits: bigint): Operand => ({ width, at: () => bits & goal.all, build: () => integer(type, bits) });
    for (const a of variables) {
      for (const name of [...this.chooses ? ['abs' as const] : [], ...this.counts ? COUNTS : []]) {
        if (fits(call(name), a, fixed(0n))) yield name === 'ctpop' ? intrinsic(name, a.value) : intrinsic(name, a.value, boolean(type.table.boolean, false));
      }
      // Only where the low bits do not matter is a sum not found by working back.
      for (const b of goal.every(i => (goal.care(i) & 1n) === 0n) ? parts : []) if (fits((x, y) => x + y, a, b)) yield binary(Op.Add, a.value, b.value);
      if (this.chooses) {
        // Where the result is not the operand, it tells the constant.
        let changed = 0;
        while (changed < goal.count - 1 && (goal.care(changed) === 0n || goal.isMetAt(changed, a.column[changed]))) changed++;
        const limit = fixed(goal.value(changed)), constants = parts.filter(({ value }) => isConstant(value)).map(({ column }) => column[0]!);
        for (const b of [...variables.slice(variables.indexOf(a) + 1), limit]) for (const name of PICKS) if (fits(call(name), a, b)) yield intrinsic(name, a.value, b.build());
        for (const b of [...variables.filter(other => other !== a), ...constants.flatMap(bits => [fixed(bits), fixed(-bits)])]) {
          for (const name of SATURATING) if (fits(call(name), a, b)) yield intrinsic(name, a.value, b.build());
        }
        for (const b of constants.map(fixed)) if (fits(call('usub.sat'), b, a)) yield intrinsic('usub.sat', b.build(), a.value);
      }
      if (!this.shifts && !this.chooses) continue;
      const shifted = this.shifts ? parts.filter(other => other !== a).flatMap(b => [[a, b], [b, a]]) : [];
      for (const [x, y] of [...shifted, [a, fixed(1n)], [a, fixed(BigInt(width - 1))]]) {
        for (const op of [Op.Shl, Op.LShr, Op.AShr]) if (fits((p, q) => integerBinary(op, 0, width, p, q), x, y)) yield binary(op, x.build(), y.build());
      }
      if (!this.shifts || (width & (width - 1)) !== 0) continue;
      for (const amount of variables.filter(other => other !== a)) {
        for (const b of variables.filter(other => other !== amount)) {
          for (const name of ['fshl', 'fshr'] as const) {
            const isMet = goal.every(i => [a, b, amount].every(({ column }) => column[i] !== undefined) && goal.isMetAt(i, integerIntrinsic(name, width, [a.at(i)!, b.at(i)!, amount.at(i)!])));
            if (isMet) yield intrinsic(name, a.value, b.value, amount.value);
          }
        }
      }
    }
    if (!this.chooses || !goal.every(i => goal.value(i) <= 1n || goal.value(i) === goal.care(i))) return;
    for (const compared of this.typesLike(goal).filter(isInteger)) {
      for (const a of this.partsOf(compared)) {
        for (const b of this.partsOf(compared)) {
          for (const name of ['ucmp', 'scmp'] as const) if (a !== b && fits(call(name, a.width), a, b)) yield newIntrinsicCall(name, type, [a.value, b.value]);
        }
      }
    }
  }

  private * casts(goal: Goal, rest: number): Generator<Value> {
    const booleans = shapedLike(goal.type, goal.type.table.boolean);
    for (const from of new Set([...this.typesLike(goal).filter(isInteger), booleans])) {
      const width = from.scalar.bits, inner = goal.derive(i => goal.value(i), undefined, from);
      const isZeroExtension = width < goal.width && goal.every(i => goal.value(i) <= inner.all);
      const isSignExtension = width < goal.width && goal.every(i => goal.isMetAt(i, BigInt.asIntN(width, goal.value(i))));
      if (width <= goal.width && !isZeroExtension && !isSignExtension) continue;
      for (const operand of this.of(inner, rest)) yield resized(operand, goal.type, isZeroExtension ? Op.ZExt : Op.SExt);
    }
  }

  /** A part joined to something else by an operation that can be undone, at least in the bits that matter. */
  private * joins(goal: Goal, rest: number): Generator<Value> {
    const value = (i: number): bigint => goal.value(i), care = (i: number): bigint => goal.care(i), isWide = goal.width > 1;
    const around = function* (this: Forms, inner: Goal, join: (operand: Value) => Value): Generator<Value> {
      for (const operand of this.of(inner, rest)) yield join(operand);
    }.bind(this);
    yield* around(goal.derive(i => ~value(i)), complement);
    const carries = isWide && goal.every(i => (care(i) & (care(i) + 1n)) === 0n);
    if (carries) yield* around(goal.derive(i => -value(i)), operand => binary(Op.Sub, integer(goal.type, 0), operand));
    for (const { value: part, column } of rest === 0 || !isWide ? this.variablesOf(goal.type) : this.partsOf(goal.type)) {
      if (!goal.every(i => column[i] !== undefined)) continue;
      const at = (i: number): bigint => column[i] ?? 0n;
      const by = (op: Op) => (operand: Value): Value => (isConstant(part) ? binary(op, operand, part) : binary(op, part, operand));
      if (goal.every(i => (value(i) & ~at(i)) === 0n)) yield* around(goal.derive(value, i => care(i) & at(i)), by(Op.And));
      if (goal.every(i => (at(i) & care(i) & ~value(i)) === 0n)) yield* around(goal.derive(value, i => care(i) & ~at(i)), by(Op.Or));
      yield* around(goal.derive(i => value(i) ^ at(i)), by(Op.Xor));
      if (!carries) continue;
      yield* around(goal.derive(i => value(i) - at(i)), by(Op.Add));
      yield* around(goal.derive(i => at(i) - value(i)), operand => binary(Op.Sub, part, operand));
      yield* around(goal.derive(i => value(i) + at(i)), operand => binary(Op.Sub, operand, part));
      for (const name of rest > 0 && this.chooses ? PICKS : []) {
        if (!goal.every(i => integerIntrinsic(name, goal.width, [value(i), at(i)]) === value(i))) continue;
        yield* around(goal.where(i => value(i) !== at(i)), operand => intrinsic(name, operand, part));
      }
    }
  }

  private * choices(goal: Goal, rest: number): Generator<Value> {
    if (!this.chooses) return;
    const { boolean: bit } = goal.type.table, booleans = shapedLike(goal.type, bit);
    for (const { value: condition, column } of [...new Set([bit, booleans])].flatMap(type => this.variablesOf(type))) {
      const yes = goal.where(i => column[i] === 1n), no = goal.where(i => column[i] === 0n);
      for (const a of this.existing(yes)) for (const b of this.of(no, rest)) yield choice(condition, a, b);
      if (rest > 0) for (const b of this.existing(no)) for (const a of this.of(yes, rest)) yield choice(condition, a, b);
    }
    if (rest === 0) return;
    for (const { value: a, column } of this.partsOf(goal.type)) {
      for (const b of this.existing(goal.where(i => !goal.isMetAt(i, column[i])))) {
        const other = this.parts.find(({ value }) => value === b), otherAt = (i: number): Sample => (other === undefined ? numberIn(b) : other.at(i));
        const test = goal.derive(i => BigInt(goal.isMetAt(i, column[i])), i => BigInt(goal.care(i) !== 0n && column[i] !== otherAt(i)), booleans);
        for (const condition of this.of(test, rest)) yield choice(condition, a, b);
      }
    }
  }
}

/** The search sees neither a constant's poison lanes nor what a call's attributes turn into poison. */
function hidesPoison(value: Value, cone: Cone): boolean {
  const inputs = cone.inputs.get(value);
  if (inputs === undefined) return value.op === Op.Aggregate && numberIn(value) !== undefined;
  return makesPromises(value.op === Op.ExtractValue ? value.operands[0] as Instruction : value as Instruction) || inputs.some(input => hidesPoison(input, cone));
}
