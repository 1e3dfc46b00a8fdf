/**
 * Every case of a decision. A test sees only the order of its operands, or only which bits they have, so a few inputs stand for
 * all others. Two forms that agree in all these cases agree on every input.
 */
import { integerComparison } from '../../../../analysis/evaluate/integers';
import { isNeverPoison } from '../../../../analysis/facts/definedness';
import { maskOf } from '../../../../analysis/facts/known-bits';
import type { ValueFacts } from '../../../../analysis/facts/value-facts';
import { intrinsicOf } from '../../../../analysis/memory/effects';
import { table } from '../../../../analysis/tables';
import { integer } from '../../../../ir/constants';
import { Flag, INTEGER_PREDICATES, Op, Outcome, isEquality, isIntegerBinary } from '../../../../ir/opcodes';
import { type Instruction, NO_VALUES, type Value, isLocal } from '../../../../ir/values';
import { type Lane, evaluatorOf } from '../lane-evaluator';
import { type Decision, Theory, isBit, isIntegral, isMinOrMax, isThreeWay, literalIn, offsetIn, testedBits } from './decision';
import { Group, POINTER_BITS, widthOf } from './group';

const MOST_CASES = 600;

const { ule, uge, sle, sge, ult, ugt, slt, sgt, ne } = INTEGER_PREDICATES;
/** The stronger ones first. */
const ORDERS = [ult, ugt, slt, sgt, ule, uge, sle, sge, ne];

/** What a value is in each case. */
export type Column = readonly Lane[];

/** Whether one is computed from the other, or both from one value. The facts may then know their order. */
function areRelated(a: Value, b: Value): boolean {
  if (!isLocal(a) || !isLocal(b) || a.op === Op.Phi || b.op === Op.Phi) return false;
  return a.operands.includes(b) || b.operands.includes(a) || (a.op === b.op && isIntegerBinary(a.op) && a.operands[0] === b.operands[0]);
}

/** The constants among which an extended bit or a three-way comparison chooses. */
function resultsOf(step: Instruction): number[] {
  if (isThreeWay(step)) return [-1, 0, 1];
  return (step.op === Op.ZExt || step.op === Op.SExt) && isBit(step.operands[0]) ? [0, step.op === Op.ZExt ? 1 : -1] : [];
}

/** The column of one variable of a group whose cases each last for `period` rows. */
function spreadOut(cases: readonly (readonly Lane[])[], variable: number, period: number, count: number): Column {
  const column = table<Lane>(count, undefined);
  for (let row = 0; row < count; row++) column[row] = cases[Math.floor(row / period) % cases.length][variable];
  return column;
}

/** The order that the facts give for two variables. It holds only where an undef under both is the same in both. */
interface KnownOrder {
  readonly predicate: number;
  readonly a: Value;
  readonly b: Value;
}

export class CaseTable {
  readonly columns = new Map<Value, Column>();
  readonly groups = new Map<Value, Group>();
  readonly orders: KnownOrder[] = [];
  /** For the key of `dead-ends.ts`: the known orders of the variables, and which are never poison. */
  premises = '';
  count = 0;
  /** Those that have variables. */
  private readonly varying: Group[] = [];
  private readonly neverPoison: Value[] = [];

  /** It has no columns until it is filled. */
  constructor(
    readonly decision: Decision,
    facts: ValueFacts,
  ) {
    const { variables, steps, theory } = decision;
    for (let i = 0; i < variables.length; i++) this.join(variables[i], NO_VALUES);
    steps.forEach((inputs, step) => {
      if (step.op === Op.Select) this.join(step, inputs.slice(1));
      else if (theory === Theory.Order) this.groupByOrder(step, inputs);
      else this.groupByBits(step, inputs);
    });
    for (let i = 0; i < variables.length; i++) {
      const group = this.groups.get(variables[i])!;
      if (group.variables.push(variables[i]) === 1) this.varying.push(group);
    }
    for (let i = 0; i < this.varying.length; i++) this.askAbout(this.varying[i], facts);
  }

  /** Fails where the cases are too many, or would not cover every input. */
  fill(): boolean {
    const casesByGroup = this.varying.map(group => this.casesOf(group));
    this.count = casesByGroup.reduce((count, cases) => count * (cases?.length ?? Infinity), 1);
    if (!(this.count <= MOST_CASES)) return false;
    let period = 1;
    this.varying.forEach((group, g) => {
      const cases = casesByGroup[g]!;
      group.variables.forEach((variable, i) => this.columns.set(variable, spreadOut(cases, i, period, this.count)));
      period *= cases.length;
    });
    for (const [step, inputs] of this.decision.steps) this.columns.set(step, this.evaluate(step, inputs));
    return true;
  }

  /** For a value of the decision, a constant, or a tree of new instructions over those. */
  columnOf(value: Value): Column {
    const known = this.columns.get(value);
    if (known !== undefined) return known;
    const literal = literalIn(value);
    return literal === undefined ? this.evaluate(value as Instruction, this.inputsOf(value)) : Array<Lane>(this.count).fill(literal);
  }

  /** Of a step, or of a new instruction. */
  inputsOf(value: Value): readonly Value[] {
    const { op, operands } = value,
      isOnOffset = offsetIn(value) !== undefined && !this.columns.has(operands[0]);
    if (this.decision.steps.has(value as Instruction)) return this.decision.steps.get(value as Instruction)!;
    return isOnOffset ? [operands[0].operands[0], operands[1]] : op === Op.Call ? operands.slice(0, 2) : operands;
  }

  private join(member: Value | undefined, others: readonly Value[]): Group {
    const group = new Group(),
      { members } = group;
    if (member !== undefined) members.push(member);
    for (let i = 0; i < others.length; i++) {
      const other = others[i];
      // A bit has only two values, so both are tried whatever it is compared with.
      if (isBit(other)) continue;
      const its = this.groups.get(other);
      if (its === undefined) group.constants.push(other);
      else if (!members.includes(other)) group.absorb(its);
    }
    for (let i = 0; i < members.length; i++) this.groups.set(members[i], group);
    return group;
  }

  private groupByBits(step: Instruction, inputs: readonly Value[]): void {
    if (isBit(step)) this.join(step, NO_VALUES);
    const group = this.join(isBit(step) ? undefined : step, inputs);
    group.isTested = true;
    if (isBit(step)) group.marks.push(step.op === Op.ICmp ? testedBits(step)! : 1n);
  }

  private groupByOrder(step: Instruction, inputs: readonly Value[]): void {
    const picks = isMinOrMax(step),
      offset = offsetIn(step);
    if (!picks) {
      const own = this.join(step, NO_VALUES),
        results = resultsOf(step);
      own.constants.push(...results.map(result => integer(step.type, result)));
      own.hasArithmetic = results.length === 0;
    }
    const group = this.join(picks ? step : undefined, offset === undefined ? inputs : [inputs[0]]);
    group.isTested = true;
    if (offset !== undefined) {
      const added = literalIn(offset.operands[1])!,
        bound = literalIn(inputs[1])!,
        sign = 1n << BigInt(widthOf(offset) - 1);
      group.marks.push(bound - added, bound + 1n - added, -added, sign - added, 0n, sign);
      group.isSigned = group.isUnsigned = true;
    } else if (step.op === Op.ICmp) {
      const sameSign = (step.flags & Flag.SameSign) !== 0,
        isSigned = (step.predicate & Outcome.Signed) !== 0;
      group.isSigned ||= sameSign || isSigned;
      group.isUnsigned ||= sameSign || (!isSigned && !isEquality(step.predicate));
    } else if (picks || isThreeWay(step)) {
      if (intrinsicOf(step)!.name.startsWith('s')) group.isSigned = true;
      else group.isUnsigned = true;
    } else {
      group.hasArithmetic = true;
    }
  }

  private askAbout(group: Group, facts: ValueFacts): void {
    const { variables } = group;
    if (this.decision.theory === Theory.Order && group.isTested && !isBit(variables[0]) && !group.hasArithmetic)
      this.askForOrders(group, facts);
    for (let i = 0; i < variables.length; i++) {
      const isDefined = isNeverPoison(variables[i], facts);
      if (isDefined) this.neverPoison.push(variables[i]);
      this.premises += isDefined ? '+' : '-';
    }
  }

  private askForOrders(group: Group, facts: ValueFacts): void {
    const { variables } = group;
    for (let i = 1; i < variables.length; i++) {
      for (let j = 0; j < i; j++) {
        const predicate = this.knownOrder(variables[j], variables[i], group, facts);
        if (predicate !== undefined) this.orders.push({ predicate, a: variables[j], b: variables[i] });
        this.premises += `${predicate ?? ''},`;
      }
    }
  }

  /** The cases of a group's variables, with those in which some are poison. */
  private casesOf(group: Group): Lane[][] | undefined {
    const { root, theory } = this.decision,
      { variables } = group,
      [first] = variables;
    // Pointers that are equal cannot stand for each other.
    if ((group.hasArithmetic && !isBit(first)) || (group.isTested && !isIntegral(first) && group === this.groups.get(root)))
      return undefined;
    let cases: Lane[][] | undefined;
    if (isBit(first)) cases = [[0n], [1n]];
    // A value that is only chosen needs no more than a mark that no other value has.
    else if (!group.isTested) cases = [variables.map(variable => BigInt(-1 - this.decision.variables.indexOf(variable)))];
    else if (theory === Theory.Order) cases = this.orderings(group);
    else
      cases = group
        .bitPatterns(variables.length, MOST_CASES)
        ?.map(values => values.map((value, i) => value & maskOf(widthOf(variables[i]))));
    variables.forEach((variable, i) => {
      if (cases === undefined || this.neverPoison.includes(variable)) return;
      const poisoned = cases.map(values => values.with(i, undefined));
      cases.push(...new Map(poisoned.map(values => [String(values), values])).values());
    });
    return cases;
  }

  private orderings(group: Group): bigint[][] | undefined {
    const { variables, width } = group,
      options = group.representatives(variables.length);
    if (options.length ** variables.length > MOST_CASES) return undefined;
    let cases: bigint[][] = [[]];
    variables.forEach((variable, i) => {
      cases = cases.flatMap(earlier => options.map(option => [...earlier, option]));
      for (const { predicate, a } of this.orders.filter(({ b }) => b === variable)) {
        const j = variables.indexOf(a);
        cases = cases.filter(values => integerComparison(predicate, 0, width, values[j], values[i]));
      }
    });
    return cases;
  }

  private knownOrder(a: Value, b: Value, group: Group, facts: ValueFacts): number | undefined {
    if (!isIntegral(a) || !areRelated(a, b)) return undefined;
    return ORDERS.find(predicate => group.orders(predicate) && facts.compare(predicate, a, b));
  }

  private evaluate(step: Instruction, inputs: readonly Value[]): Column {
    const [a, b, c] = inputs.map(input => this.columnOf(input)),
      compute = evaluatorOf(step, inputs, POINTER_BITS),
      offset = inputs[0] === step.operands[0] ? undefined : offsetIn(step);
    if (offset === undefined) return a.map((lane, i) => compute(lane, b?.[i], c?.[i]));
    const add = evaluatorOf(offset, offset.operands, POINTER_BITS),
      added = literalIn(offset.operands[1]);
    return a.map((lane, i) => compute(add(lane, added, undefined), b[i], undefined));
  }
}
