/** The forms that the case analysis tries in place of a decision. */
import { integerBinary, integerComparison, integerIntrinsic } from '../../../../analysis/evaluate/integers';
import { maskOf } from '../../../../analysis/facts/known-bits';
import { boolean, integer } from '../../../../ir/constants';
import { INTEGER_PREDICATES, Op } from '../../../../ir/opcodes';
import { type Type, shapedLike } from '../../../../ir/types';
import { type Instruction, type Value, isConstant } from '../../../../ir/values';
import { newIntrinsicCall } from '../../../../rewrite/build';
import { binary, choice, comparison, complement, intrinsic, resized } from '../../build';
import type { Lane } from '../lane-evaluator';
import { maskTest, rangeTest } from '../tests';
import { CaseTable, type Column } from './case-table';
import { Theory, isBit, isIntegral } from './decision';
import { type Group, widthOf } from './group';

const { eq, ne, ult, slt } = INTEGER_PREDICATES,
  PREDICATES = Object.values(INTEGER_PREDICATES);

/** What a form should be in each case. Where it is undefined, as where the root is poison, anything will do. */
export type Goal = Column;

export function meets(goal: Goal, at: (i: number) => Lane): boolean {
  for (let i = 0; i < goal.length; i++) if (goal[i] !== undefined && goal[i] !== at(i)) return false;
  return true;
}

/** Whether an operation on two columns meets the goal. */
const meetsWith = (goal: Goal, a: Column, b: Column, operation: (x: bigint, y: bigint) => bigint | boolean | undefined): boolean =>
  meets(goal, i => (a[i] === undefined || b[i] === undefined ? undefined : BigInt(operation(a[i], b[i])!)));

const resultsIn = (goal: Goal): bigint[] => [...new Set(goal)].filter(lane => lane !== undefined);

function* pairsOf(values: readonly Value[]): Generator<[Value, Value]> {
  for (let i = 0; i < values.length; i++)
    for (let j = i + 1; j < values.length; j++) if (!isConstant(values[i])) yield [values[i], values[j]];
}

/** Proposes forms, roughly the shortest first. Each uses only comparisons that the table has every case of. */
export class Forms {
  private readonly parts: readonly Value[];
  private readonly bits: readonly Value[];
  private readonly compared: readonly Group[];

  constructor(private readonly table: CaseTable) {
    this.parts = [...table.columns.keys()].slice(0, -1);
    this.bits = this.parts.filter(isBit);
    this.compared = [...new Set(table.groups.values())].filter(group => group.isTested && !isBit(group.members[0]));
  }

  /** The constants and the values that exist come first, and alone unless a form `mayBeNew`. */
  *ofRoot(mayBeNew: boolean): Generator<Value> {
    const { root } = this.table.decision,
      { type } = root,
      goal = this.table.columnOf(root);
    if (goal.every(lane => lane === undefined)) return;
    const options = isBit(root) ? [boolean(type, false), boolean(type, true), ...this.bitsOf(type)] : this.optionsFor(goal, root);
    yield* this.matching(goal, options);
    if (!mayBeNew) return;
    if (!isBit(root)) return yield* this.values(goal, root, options);
    yield* this.newTests(goal, type);
    yield* this.logic(goal, type);
  }

  /** An existing bit, one comparison, or the complement of an existing bit. */
  private *tests(goal: Goal, type: Type): Generator<Value> {
    yield* this.matching(goal, this.bitsOf(type));
    yield* this.newTests(goal, type);
  }

  private *newTests(goal: Goal, type: Type): Generator<Value> {
    const { table } = this,
      bits = this.bitsOf(type);
    for (const group of this.compared) {
      const members = this.partsIn(group);
      if (shapedLike(group.members[0].type, type.scalar) !== type) continue;
      if (table.decision.theory === Theory.Bits) {
        yield* this.bitTests(goal, members, group);
        continue;
      }
      const starts = group.intervalStarts(),
        { width } = group;
      for (const member of members) if (isIntegral(member)) yield* this.rangeTests(goal, member, starts);
      for (const [a, b] of pairsOf(isIntegral(group.members[0]) ? members : [...members, ...new Set(group.constants)])) {
        const [x, y] = [table.columnOf(a), table.columnOf(b)];
        for (const predicate of PREDICATES) {
          if (group.orders(predicate) && meetsWith(goal, x, y, (p, q) => integerComparison(predicate, 0, width, p, q))) {
            yield comparison(predicate, a, b);
          }
        }
      }
    }
    for (const bit of this.matching(
      goal.map(lane => (lane === undefined ? lane : 1n - lane)),
      bits,
    ))
      yield complement(bit);
  }

  /** The goal may hold just where some fields of one value are all set and others all clear, or just where they are not. */
  private *bitTests(goal: Goal, members: readonly Value[], group: Group): Generator<Value> {
    const fields = group.fields();
    for (const x of members) {
      const column = this.table.columnOf(x);
      for (const truth of [1n, 0n]) {
        const inside = column.filter((lane, i): lane is bigint => lane !== undefined && goal[i] === truth);
        const where = (test: (field: bigint) => boolean): bigint => fields.filter(test).reduce((all, field) => all | field, 0n);
        const ones = where(field => inside.every(lane => (lane & field) === field)),
          mask = (ones | where(field => inside.every(lane => (lane & field) === 0n))) & maskOf(widthOf(x));
        const isMet = meets(goal, i => (column[i] === undefined ? undefined : (column[i] & mask) === ones ? truth : 1n - truth));
        if (isMet && mask !== 0n) yield maskTest(x, mask, ones, truth === 1n);
      }
    }
    for (const [a, b] of pairsOf(members)) {
      for (const predicate of a.type === b.type ? [eq, ne] : []) {
        if (meetsWith(goal, this.table.columnOf(a), this.table.columnOf(b), (x, y) => (x === y) === (predicate === eq)))
          yield comparison(predicate, a, b);
      }
    }
  }

  /** The goal may be true in one run of the group's intervals, and false in the others. */
  private *rangeTests(goal: Goal, x: Value, starts: readonly bigint[]): Generator<Value> {
    const column = this.table.columnOf(x),
      answers = starts.map((): Lane => undefined);
    const isConsistent = meets(goal, i => {
      const lane = column[i];
      if (lane === undefined) return undefined;
      const interval = (starts.findLastIndex(start => start <= lane) + starts.length) % starts.length;
      return (answers[interval] ??= goal[i]);
    });
    if (!isConsistent) return;
    // An interval in which anything will do may go to either side.
    for (const open of answers.includes(undefined) ? [0n, 1n] : [0n]) {
      const filled = answers.map(answer => answer ?? open),
        changes = [...starts.keys()].filter(i => filled[i] !== filled.at(i - 1));
      if (changes.length !== 2) continue;
      const [first, end] = filled[changes[0]] === 1n ? changes : changes.toReversed();
      yield rangeTest(x, starts[first], starts[end]);
    }
  }

  /** An existing bit joined to a test. The form with a `select` keeps the test's poison out where the bit decides. */
  private *logic(goal: Goal, type: Type): Generator<Value> {
    const bits = this.bitsOf(type);
    for (const bit of bits) {
      const column = this.table.columnOf(bit);
      for (const decided of [0n, 1n]) {
        if (!meets(goal, i => (column[i] === decided ? decided : column[i] === undefined ? undefined : goal[i]))) continue;
        const constant = boolean(type, decided === 1n);
        for (const test of this.tests(
          goal.map((lane, i) => (column[i] === decided ? undefined : lane)),
          type,
        )) {
          yield binary(decided === 0n ? Op.And : Op.Or, bit, test);
          yield decided === 0n ? choice(bit, test, constant) : choice(bit, constant, test);
        }
      }
    }
    for (const [a, b] of pairsOf(bits)) {
      if (meetsWith(goal, this.table.columnOf(a), this.table.columnOf(b), (x, y) => x ^ y)) yield binary(Op.Xor, a, b);
    }
    yield* this.choices(goal, bits, (wanted: Goal) => this.matching(wanted, bits));
  }

  /** The constants and the parts among which a root that is no bit chooses. */
  private optionsFor(goal: Goal, root: Instruction): Value[] {
    const { type } = root,
      group = this.table.groups.get(root)!;
    return this.isFinite(root) && isIntegral(root)
      ? [...resultsIn(goal).map(result => integer(type, result)), ...this.parts.filter(part => part.type === type && this.isFinite(part))]
      : [...this.partsIn(group), ...new Set(group.constants)].filter(option => option.type === type);
  }

  private *values(goal: Goal, root: Instruction, options: readonly Value[]): Generator<Value> {
    const { table } = this,
      { type } = root,
      group = table.groups.get(root)!,
      isFinite = this.isFinite(root) && isIntegral(root),
      results = resultsIn(goal);
    const conditionTypes = new Set([shapedLike(type, type.table.boolean), type.table.boolean]);
    const conditions = (wanted: Goal): Value[] => [...conditionTypes].flatMap(bit => [...this.tests(wanted, bit)]);
    const isOrdered = table.decision.theory === Theory.Order;
    if (isFinite && isOrdered && results.length === 3) yield* this.threeWayComparisons(goal, type);
    if (
      isFinite &&
      results.length === 2 &&
      results.includes(0n) &&
      results.some(result => result === 1n || result === integer(type, -1).bits)
    ) {
      for (const test of conditions(goal.map(lane => lane && 1n))) yield resized(test, type, results.includes(1n) ? Op.ZExt : Op.SExt);
    }
    for (const [a, b] of isFinite || !isOrdered ? [] : pairsOf(options)) {
      for (const name of ['umin', 'umax', 'smin', 'smax'] as const) {
        const picks = (x: bigint, y: bigint): bigint | undefined => integerIntrinsic(name, group.width, [x, y]);
        if (group.orders(name.startsWith('s') ? slt : ult) && meetsWith(goal, table.columnOf(a), table.columnOf(b), picks))
          yield intrinsic(name, a, b);
      }
    }
    for (const [a, b] of !isOrdered && group.isTested ? pairsOf(options) : []) {
      for (const op of [Op.And, Op.Or, Op.Xor]) {
        if (meetsWith(goal, table.columnOf(a), table.columnOf(b), (x, y) => integerBinary(op, 0, widthOf(a), x, y))) yield binary(op, a, b);
      }
    }
    yield* this.choices(goal, options, conditions);
  }

  private *threeWayComparisons(goal: Goal, type: Type): Generator<Value> {
    for (const group of this.compared.filter(({ members }) => isIntegral(members[0]))) {
      for (const [a, b] of [...pairsOf([...this.partsIn(group), ...new Set(group.constants)])].flatMap(pair => [pair, pair.toReversed()])) {
        for (const name of ['ucmp', 'scmp'] as const) {
          const compares = (x: bigint, y: bigint): bigint => BigInt.asUintN(type.scalar.bits, integerIntrinsic(name, group.width, [x, y])!);
          if (group.orders(name === 'scmp' ? slt : ult) && meetsWith(goal, this.table.columnOf(a), this.table.columnOf(b), compares)) {
            yield newIntrinsicCall(name, type, [a, b]);
          }
        }
      }
    }
  }

  /** A `select` between two of the options, where one or the other is right in every case. */
  private *choices(goal: Goal, options: readonly Value[], conditions: (wanted: Goal) => Value[]): Generator<Value> {
    const columns = options.map(option => this.table.columnOf(option));
    for (const [i, a] of columns.entries()) {
      for (const [j, b] of columns.entries()) {
        if (i === j || !meets(goal, k => (a[k] === goal[k] ? a[k] : b[k]))) continue;
        const wanted = goal.map((lane, k) => (lane === undefined || a[k] === b[k] ? undefined : BigInt(a[k] === lane)));
        for (const condition of conditions(wanted)) yield choice(condition, options[i], options[j]);
      }
    }
  }

  private matching(goal: Goal, values: readonly Value[]): Value[] {
    return values.filter(value => {
      const column = this.table.columnOf(value);
      return meets(goal, i => column[i]);
    });
  }

  private bitsOf(type: Type): Value[] {
    return this.bits.filter(bit => bit.type === type);
  }

  private partsIn(group: Group): Value[] {
    return this.parts.filter(part => this.table.groups.get(part) === group);
  }

  private isFinite(part: Value): boolean {
    return this.table.groups.get(part)!.variables.length === 0;
  }
}
