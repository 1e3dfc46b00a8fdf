import { boolean } from '../../ir/constants';
import { NO_ITEMS, appended, emptyList } from '../../ir/lists';
import { Flag, INTEGER_PREDICATES, Op, isComputation, isTerminator } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Block, type Constant, type Global, type Instruction, type Value, isLocal } from '../../ir/values';
import { inputsOf } from '../evaluate/evaluate';
import { loadFromConstant } from '../evaluate/memory';
import { impliedRelations, outcomeAmong, relationsOf } from '../facts/comparisons';
import { Conditions, type Fact } from '../facts/conditions';
import { type Lattice, OVERDEFINED, State, UNKNOWN, join, ofConstant } from '../facts/lattice';
import { narrowedBy } from '../facts/narrowing';
import { plainFormOf } from '../facts/plain-form';
import { asPromised } from '../facts/promises';
import type { FunctionAnalyses } from '../function-analyses';
import { Promotion } from '../memory/promotion';
import { table } from '../tables';
import { type Context, type Flow, NO_FLOWS, cellReadBy } from './cells';
import { Dependents } from './dependents';
import { ALL, feasibleSuccessors, isConditional } from './edges';
import { ExecutableCode } from './executable';
import { Mailbox } from './mailbox';
import { admitted } from './parameters';
import { resultOf, stateOfExpression } from './results';
import { isDueForWidening, widenedPhi } from './widening';

/** Where a value stands in the solver's work. */
const enum Mark {
  Visited = 1,
  /** It has changed, and waits among the pending values. */
  Pending = 2,
  /** Added for each change since its first visit. */
  Change = 4,
}

/**
 * Sparse conditional constant propagation in one function, after Wegman and Zadeck. It can be resumed: each `receive`
 * brings news of other functions, and gives back what this one now sends to them.
 */
export class Solution {
  readonly promotion: Promotion;
  readonly conditions: Conditions;
  /** Of one that was solved in a context: what it sent after each batch. */
  replay: { readonly context: Context; readonly answers: readonly (readonly Flow[])[] } | undefined = undefined;
  private readonly lattice: Lattice[];
  /** By value id, its `Mark`s. */
  private readonly marks: number[];
  /** The ids of the function's own values are below this, and those of promoted phis follow. */
  private readonly ownCount: number;
  private readonly executable: ExecutableCode;
  /** By block id. Like `dependents`, it is made only if there is something to enter. */
  private readonly promotedPhis: (Instruction[] | undefined)[] | undefined = undefined;
  /** By value id, what depends on it other than its users: through memory, or through a comparison with it. */
  private dependents: (Dependents | undefined)[] | undefined = undefined;
  private readonly mailbox: Mailbox;
  private widened: Set<Instruction> | undefined = undefined;
  private pendingValues: Instruction[] | undefined = undefined;
  /** Instructions that had no result for their inputs, such as `undef`. Better inputs may yet come. */
  private stalled: Instruction[] | undefined = undefined;

  /** `unheard` is the state of a cell that has not been heard of: unknown if it will be, or else overdefined. */
  constructor(
    readonly analyses: FunctionAnalyses,
    unheard: Lattice,
  ) {
    const { body } = analyses,
      promotion = (this.promotion = new Promotion(analyses)),
      { phis } = promotion,
      count = (this.ownCount = body.values.length) + phis.length;
    this.conditions = promotion.isEmpty ? analyses.conditions : new Conditions(analyses, promotion);
    this.mailbox = new Mailbox(body, unheard);
    this.lattice = table(count, UNKNOWN);
    this.marks = table(count, 0);
    for (let i = 0; i < phis.length; i++) {
      const { operands, block } = phis[i];
      this.promotedPhis ??= table<Instruction[] | undefined>(body.blocks.length, undefined);
      this.promotedPhis[block!.id] = appended(this.promotedPhis[block!.id], phis[i]);
      for (let k = 0; k < operands.length; k++) this.depend(phis[i], operands[k], k);
    }
    this.executable = new ExecutableCode(analyses, this.promotedPhis);
  }

  /** Without a context, nothing is known of other functions. */
  static of(analyses: FunctionAnalyses, context: Context = NO_ITEMS): Solution {
    const solution = new Solution(analyses, OVERDEFINED);
    for (let i = 0; i < context.length; i++) solution.mailbox.expect(context[i]);
    let answers: Context = NO_ITEMS;
    for (let i = 0; i < context.length; i++) answers = appended(answers, solution.receive(context[i]));
    if (context.length === 0) solution.receive(NO_FLOWS);
    else solution.replay = { context, answers };
    return solution;
  }

  receive(flows: readonly Flow[]): readonly Flow[] {
    const { mailbox } = this,
      parameters = this.analyses.body.arguments;
    for (let i = 0; i < flows.length; i++) mailbox.receive(flows[i], flows[i].value);
    for (let i = 0; i < parameters.length; i++) this.visit(parameters[i]);
    for (let i = 0; i < flows.length; i++) this.visitEach(mailbox.readersOf(flows[i]));
    this.solve();
    return mailbox.takeSent();
  }

  /** Where it is defined. An instruction that a rewrite has added since is overdefined. */
  valueOf(value: Value): Lattice {
    if (value.op >= Op.Global)
      return value.op === Op.Expression ? stateOfExpression(value as Constant, this.analyses.body) : ofConstant(value as Constant);
    const { id } = value as Instruction;
    return id >= 0 && (id < this.ownCount || this.isPromotedPhi(value)) ? this.lattice[id] : OVERDEFINED;
  }

  /** An operand where it is used, with what the branches before say of it. */
  valueAtUse(user: Instruction, index: number, used?: Fact[]): Lattice {
    const value = user.operands[index],
      lattice = this.valueOf(value);
    if (lattice.state <= State.Constant) return lattice;
    const subject = value.op === Op.Load ? this.promotion.resolve(value) : value;
    const facts = user.op === Op.Phi ? this.conditions.onEdge(subject, user.blocks[index], user.block!) : this.conditions.at(subject, user);
    return facts.length === 0 ? lattice : this.refined(lattice, subject, facts, user, index, used);
  }

  /** Any value where an instruction starts, with what the branches before say of it. */
  valueAt(value: Value, place: Instruction, used?: Fact[]): Lattice {
    const lattice = this.valueOf(value);
    if (lattice.state <= State.Constant) return lattice;
    const subject = this.promotion.resolve(value),
      facts = this.conditions.at(subject, place);
    return facts.length === 0 ? lattice : this.refined(lattice, subject, facts, place, 0, used);
  }

  /** What the branches before have said of the very values that an `icmp` compares. */
  impliedComparison(comparison: Instruction, used?: Fact[]): boolean | undefined {
    const { predicate, operands } = comparison,
      left = this.promotion.resolve(operands[0]);
    if (!this.conditions.concerns(left)) return undefined;
    const possible = impliedRelations(this.conditions.at(left, comparison), predicate, left, this.promotion.resolve(operands[1]), used);
    return outcomeAmong(possible, relationsOf(predicate));
  }

  /** Whether the solver gave up following a phi's range value by value. */
  wasWidened(phi: Instruction): boolean {
    return this.widened?.has(phi) ?? false;
  }

  /** What has been heard of a cell. */
  cell(global: Global, index: number): Lattice {
    return this.mailbox.heard(global, index);
  }

  /** What the function's `ret`s give. */
  get result(): Lattice {
    return this.mailbox.result;
  }

  isExecutable(block: Block): boolean {
    return this.executable.has(block);
  }

  isFeasible(from: Block, to: Block): boolean {
    return this.executable.hasEdge(from, to);
  }

  isPromotedPhi(value: Value): boolean {
    const { phis } = this.promotion,
      index = value.op === Op.Phi ? (value as Instruction).id - this.ownCount : -1;
    return index >= 0 && index < phis.length && phis[index] === value;
  }

  private refined(
    start: Lattice,
    subject: Value,
    facts: readonly Fact[],
    user: Instruction,
    index: number,
    used: Fact[] | undefined,
  ): Lattice {
    let lattice = start;
    for (let i = 0; i < facts.length; i++) {
      const fact = facts[i];
      if (fact.op !== Op.ICmp) continue;
      const before = lattice;
      let other = this.valueOf(fact.right);
      if (other === OVERDEFINED) other = this.otherSideOf(fact);
      else this.depend(user, fact.right, index);
      if (other === UNKNOWN) return UNKNOWN;
      lattice = narrowedBy(lattice, subject, fact, other);
      if (lattice !== before) used?.push(fact);
    }
    return lattice;
  }

  /** Of a fact whose right side is overdefined. A pointer that equals one which has been tested against null is not null either. */
  private otherSideOf({ predicate, right, source }: Fact): Lattice {
    let other = OVERDEFINED;
    if (predicate !== INTEGER_PREDICATES.eq || right.type.kind !== TypeKind.Pointer) return other;
    for (const fact of this.conditions.at(right, source))
      if (!isLocal(fact.right)) other = narrowedBy(other, right, fact, this.valueOf(fact.right));
    return other;
  }

  /** `index` is the entry of a phi that is concerned. */
  private depend(dependent: Instruction, value: Value, index: number): void {
    if (!isLocal(value) || this.valueOf(value) === OVERDEFINED) return;
    const dependents = (this.dependents ??= table<Dependents | undefined>(this.lattice.length, undefined));
    (dependents[value.id] ??= new Dependents()).add(dependent, index);
  }

  /** A value that is overdefined has no more news, once that has been passed on. */
  private dropDependentsIfSettled({ id }: Instruction): void {
    if (this.dependents !== undefined && this.lattice[id] === OVERDEFINED && (this.marks[id] & Mark.Pending) === 0)
      this.dependents[id] = undefined;
  }

  private solve(): void {
    const { executable } = this;
    for (;;) {
      if (executable.pendingBlocks > 0) this.visitBlock(executable.nextBlock());
      else if (this.pendingValues !== undefined) this.passOnChanges(this.pendingValues);
      else if (executable.pendingJoins !== undefined) this.visitJoins(executable.pendingJoins);
      else if (this.stalled !== undefined) this.giveUpOn(this.stalled);
      else return;
    }
  }

  private visitBlock(block: Block): void {
    if (this.promotedPhis !== undefined) this.visitEach(this.promotedPhis[block.id]);
    for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) this.visit(instruction);
  }

  /** First in, first out: a value that changes again before its turn costs nothing more. */
  private passOnChanges(values: readonly Instruction[]): void {
    const revisit = (user: Instruction, index: number): boolean => {
      if ((this.marks[user.id] & Mark.Visited) === 0) return false;
      if (user.op !== Op.Phi || index < 0) this.visit(user);
      else if (this.lattice[user.id] !== OVERDEFINED && this.executable.hasEdge(user.blocks[index], user.block!))
        this.lower(user, this.valueAtUse(user, index));
      return false;
    };
    this.pendingValues = undefined;
    for (let i = 0; i < values.length; i++) this.marks[values[i].id] &= ~Mark.Pending;
    for (let i = 0; i < values.length; i++) {
      if (values[i].useCount > 0) this.analyses.uses.some(values[i], revisit);
      this.dependents?.[values[i].id]?.forEach(revisit);
      this.dropDependentsIfSettled(values[i]);
    }
  }

  private visitJoins(blocks: ReadonlySet<Block>): void {
    blocks.forEach(block => {
      this.visitEach(this.promotedPhis?.[block.id]);
      for (let phi = block.first!; phi.op === Op.Phi; phi = phi.next!) this.visit(phi);
    });
    this.executable.pendingJoins = undefined;
  }

  private giveUpOn(stalled: readonly Instruction[]): void {
    this.stalled = undefined;
    for (const instruction of stalled) {
      if (isTerminator(instruction.op) && this.executable.taken[instruction.block!.id] === undefined)
        this.executable.take(instruction, ALL);
      if (this.lattice[instruction.id] === UNKNOWN && instruction.type.kind !== TypeKind.Void) this.lower(instruction, OVERDEFINED);
    }
  }

  private visitEach(instructions: readonly Instruction[] | undefined): void {
    if (instructions !== undefined) for (let i = 0; i < instructions.length; i++) this.visit(instructions[i]);
  }

  private visit(instruction: Instruction): void {
    const { op, id } = instruction;
    if (op === Op.Store || op === Op.Ret || instruction.call !== undefined) this.mailbox.sendFrom(instruction, this);
    if (this.lattice[id] !== OVERDEFINED && instruction.type.kind !== TypeKind.Void) this.lower(instruction, this.compute(instruction));
    this.marks[id] |= Mark.Visited;
    if (instruction.blocks.length > 0) this.visitEdges(instruction);
  }

  private visitEdges(instruction: Instruction): void {
    if (instruction.op === Op.Phi || this.executable.taken[instruction.block!.id] === ALL) return;
    const condition = isConditional(instruction) ? this.valueAtUse(instruction, 0) : OVERDEFINED;
    if (condition.state > State.Undef) this.executable.take(instruction, feasibleSuccessors(instruction, condition, this.analyses.body));
    else if (!this.waits(instruction.operands[0])) this.stalled = appended(this.stalled, instruction);
  }

  /** Whether a value is unknown only because something that it comes from is. */
  private waits(value: Value): boolean {
    return isLocal(value) && this.lattice[value.id] === UNKNOWN;
  }

  private lower(instruction: Instruction, towards: Lattice): void {
    const { id, type } = instruction,
      old = this.lattice[id],
      marks = this.marks[id];
    let lowered = old === UNKNOWN ? towards : join(old, towards, type);
    if (lowered === old) return;
    if (instruction.op === Op.Phi && isDueForWidening(instruction, Math.floor(marks / Mark.Change))) {
      const grown = lowered;
      lowered = widenedPhi(instruction, old, grown);
      if (!lowered.equals(grown)) (this.widened ??= new Set()).add(instruction);
    }
    this.lattice[id] = lowered;
    // What uses a value is visited after it, so the first visit need tell nobody.
    if ((marks & Mark.Visited) === 0) return this.dropDependentsIfSettled(instruction);
    this.marks[id] = (marks | Mark.Pending) + Mark.Change;
    if ((marks & Mark.Pending) === 0) this.pendingValues = appended(this.pendingValues, instruction);
  }

  private compute(instruction: Instruction): Lattice {
    const { op } = instruction;
    if (op === Op.Phi) return this.computePhi(instruction);
    if (isComputation(op)) return this.computeFrom(instruction.operands, instruction, instruction);
    const plain = op === Op.Call ? (plainFormOf(instruction, this.analyses.body) ?? instruction) : undefined,
      inputs = plain === undefined ? undefined : inputsOf(plain);
    return inputs === undefined ? this.computeFromElsewhere(instruction) : this.computeFrom(inputs, instruction, plain!);
  }

  private computePhi(phi: Instruction): Lattice {
    const { operands, blocks, type } = phi;
    let lattice = UNKNOWN,
      isWaiting = false;
    for (let i = 0; i < operands.length && lattice !== OVERDEFINED; i++) {
      if (!this.executable.hasEdge(blocks[i], phi.block!)) continue;
      lattice = join(lattice, this.valueAtUse(phi, i), type);
      isWaiting ||= lattice === UNKNOWN && this.waits(operands[i]);
    }
    if (lattice === UNKNOWN && !isWaiting) this.stalled = appended(this.stalled, phi);
    return lattice;
  }

  /** `plain` is the instruction, or the plain form of a call. */
  private computeFrom(inputs: readonly Value[], instruction: Instruction, plain: Instruction): Lattice {
    const { op } = instruction,
      { body } = this.analyses;
    if (op === Op.GetElementPtr && this.valueOf(inputs[0]) === OVERDEFINED && !this.conditions.concerns(this.promotion.resolve(inputs[0])))
      return OVERDEFINED;
    const result = resultOf(plain, this.statesOf(inputs, instruction), body, plain !== instruction),
      implied = op === Op.ICmp && result === OVERDEFINED ? this.impliedComparison(instruction) : undefined;
    if (implied !== undefined) return ofConstant(boolean(instruction.type, implied));
    const lattice = op === Op.Call ? asPromised(instruction, result, body) : result;
    if (lattice === UNKNOWN && !(result === UNKNOWN && inputs.some(this.waits, this))) this.stalled = appended(this.stalled, instruction);
    return lattice;
  }

  private statesOf(inputs: readonly Value[], user: Instruction): Lattice[] {
    if (inputs === user.operands && inputs.length === 1) return [this.valueAtUse(user, 0)];
    if (inputs === user.operands && inputs.length === 2) return [this.valueAtUse(user, 0), this.valueAtUse(user, 1)];
    const states = emptyList<Lattice>();
    for (let i = 0; i < inputs.length; i++)
      states.push(inputs[i] === user.operands[i] ? this.valueAtUse(user, i) : this.valueOf(inputs[i]));
    return states;
  }

  private computeFromElsewhere(instruction: Instruction): Lattice {
    const source = this.promotion.resolve(instruction),
      isFirstVisit = (this.marks[instruction.id] & Mark.Visited) === 0;
    if (source !== instruction && isFirstVisit) this.depend(instruction, source, 0);
    const found = source === instruction ? this.fromOutside(instruction, isFirstVisit) : this.valueAt(source, instruction),
      lattice = asPromised(instruction, found, this.analyses.body);
    if (lattice === UNKNOWN && !(found === UNKNOWN && (source === instruction || this.waits(source))))
      this.stalled = appended(this.stalled, instruction);
    return lattice;
  }

  /** The value of an argument, a call, or a load that is not promoted. */
  private fromOutside(instruction: Instruction, isFirstVisit: boolean): Lattice {
    const { op, type, id } = instruction,
      { body } = this.analyses;
    if (op === Op.Argument)
      return admitted(this.mailbox.heard(body.global, id), type, body.definition.attributes, body.definition.parameterAttributes[id], body);
    const global = cellReadBy(instruction);
    if (global !== undefined) return this.mailbox.read(global, isFirstVisit ? instruction : undefined);
    if (op !== Op.Load || instruction.flags & Flag.Volatile) return OVERDEFINED;
    const pointer = this.valueOf(instruction.operands[0]),
      loaded = pointer.constant && loadFromConstant(pointer.constant, type, body.module);
    return pointer === UNKNOWN ? UNKNOWN : loaded === undefined ? OVERDEFINED : ofConstant(loaded).tainted(pointer.mayBeUndef);
  }
}
