/** What is known of a function's values, from every source at once. Hovers and inlay hints read this, so they agree with the findings. */
import type { Fact } from '../analysis/facts/conditions';
import { Lattice, State, UNDEF, constantFor, meet } from '../analysis/facts/lattice';
import { ValueFacts } from '../analysis/facts/value-facts';
import type { Solution } from '../analysis/propagation/solver';
import { sameValue } from '../ir/constants';
import { Op } from '../ir/opcodes';
import { type Instruction, isConstant } from '../ir/values';
import type { Examiner, Finding } from '../passes/finding';
import { isNew } from '../rewrite/rewrite';

/** An operand, by its user and its index. */
export type Use = readonly [user: Instruction, index: number];

export interface KnownValue {
  readonly state: Lattice;
  /** What the solver knows by itself. It is `state` unless one of the following adds to it. */
  readonly solved: Lattice;
  /** The conditions that narrow the value beyond its definition, or beyond what the solver knows. */
  readonly conditions: readonly Fact[];
  /** The finding that says what the value is, where the solver does not know as much. */
  readonly finding?: Finding;
}

export class KnownValues {
  private readonly facts: ValueFacts;
  private readonly definitions = new Map<Instruction, KnownValue>();

  constructor(
    readonly solution: Solution,
    private readonly examine: Examiner,
  ) {
    this.facts = new ValueFacts(solution.analyses);
  }

  /** Whether the operand is ever read. A phi reads it on an edge. */
  isLive([user, index]: Use): boolean {
    const { solution } = this;
    return user.op === Op.Phi ? solution.isFeasible(user.blocks[index], user.block!) : solution.isExecutable(user.block!);
  }

  atDefinition(value: Instruction): KnownValue {
    let known = this.definitions.get(value);
    if (known === undefined) this.definitions.set(value, (known = this.withFinding(value, this.analysed(value))));
    return known;
  }

  /** The use must be live, and of a local value. */
  atUse([user, index]: Use): KnownValue {
    const value = user.operands[index] as Instruction,
      defined = this.atDefinition(value),
      conditions: Fact[] = [];
    const solved = this.solution.valueAtUse(user, index, conditions);
    if (defined.state.state <= State.Constant || solved.state === State.Unknown) return defined;
    const place = user.op === Op.Phi ? user.blocks[index].last! : user,
      narrowed = meet(solved, defined.state, value.type),
      state = meet(narrowed, this.facts.at(place).state(value), value.type);
    if (state.equals(defined.state)) return defined;
    return { ...defined, state, solved, conditions: state === narrowed ? conditions : [...conditions, ...this.facts.used] };
  }

  private analysed(value: Instruction): KnownValue {
    const { solution, facts } = this,
      solved = solution.valueOf(value);
    if (solved.state <= State.Constant || value.block === undefined) return { state: solved, solved, conditions: [] };
    const state = meet(solved, facts.at(value).state(value), value.type);
    return { state, solved, conditions: state === solved ? [] : facts.used };
  }

  /** A pass may know that a value is a constant, or the same as another value, by a rule that no state can express. */
  private withFinding(value: Instruction, known: KnownValue): KnownValue {
    const { state } = known;
    if (state.state === State.Unknown || value.block === undefined) return known;
    const finding = this.examine(value),
      step = finding?.rewrite[0];
    if (step?.kind !== 'replace' || step.instruction !== value || isNew(step.by)) return known;
    if (isConstant(step.by)) {
      const solved = constantFor(known.solved, value.type),
        isSame = solved === undefined ? state === UNDEF && step.by.op === Op.Undef : sameValue(solved, step.by);
      return isSame ? known : { ...known, state: new Lattice(State.Constant, false, step.by), finding };
    }
    const other = meet(state, this.solution.valueAt(step.by, value), value.type);
    return other === state ? known : { ...known, state: other, finding };
  }
}
