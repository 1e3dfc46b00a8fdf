import { boolean } from '../../ir/constants';
import { appended } from '../../ir/lists';
import { Flag, INTEGER_PREDICATES, Op, isCall, isTerminator } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Block, type Global, type Instruction, type Value, isLocal } from '../../ir/values';
import { inputsOf } from '../evaluate/evaluate';
import { loadFromConstant } from '../evaluate/memory';
import { impliedRelations, outcomeAmong, relationsOf } from '../facts/comparisons';
import { Conditions, type Fact } from '../facts/conditions';
import { type Lattice, OVERDEFINED, State, UNKNOWN, join, ofConstant } from '../facts/lattice';
import { narrowedBy } from '../facts/narrowing';
import { plainFormOf } from '../facts/plain-form';
import { asPromised } from '../facts/promises';
import type { FunctionAnalyses } from '../function-analyses';
import { hasLocalLinkage } from '../memory/effects';
import { Promotion } from '../memory/promotion';
import { table } from '../tables';
import { CALLED, CellMap, type Context, type Flow, VALUE, accessedVariable, cellReadBy, exactCallee } from './cells';
import { feasibleSuccessors, isConditional } from './edges';
import { admitted } from './parameters';
import { resultOf, stateOfConstant } from './results';
import { isDueForWidening, widenedPhi } from './widening';

const ALL = 'all';

const enum Progress {
  Unreached,
  Pending,
  Visited,
}

/**
 * Sparse conditional constant propagation in one function, after Wegman and Zadeck. It can be resumed: each `receive`
 * brings news of other functions, and gives back what this one now sends to them.
 */
export class Solution {
  readonly promotion: Promotion;
  readonly conditions: Conditions;
  private readonly lattice: Lattice[];
  /** By value id, how often it has changed; or -1 before its first visit. */
  private readonly changes: number[];
  private readonly progress: Progress[];
  /** By block id, the successors that it may take. */
  private readonly taken: (ReadonlySet<Block> | typeof ALL | undefined)[];
  private readonly promotedPhis: (Instruction[] | undefined)[];
  /** By value id, what depends on it other than its users: through memory, or through a comparison with it. */
  private readonly dependents: (Map<Instruction, number> | undefined)[];
  private readonly received = new CellMap<Lattice>();
  private readers: Map<Global, Set<Instruction>> | undefined = undefined;
  private readonly sent = new CellMap<Lattice>();
  private widened: Set<Instruction> | undefined = undefined;
  private outbox: Flow[] = [];
  /** How many blocks have become executable but have not been visited, and the lowest rank that may be among them. */
  private pendingBlocks = 0;
  private cursor = 0;
  private pendingValues: Instruction[] = [];
  private pendingJoins: Set<Block> | undefined = undefined;
  /** Instructions that had no result for their inputs, such as `undef`. Better inputs may yet come. */
  private readonly stalled: Instruction[] = [];

  /** A cell for which `isExpected` is false will never be heard of, so it is overdefined. */
  constructor(
    readonly analyses: FunctionAnalyses,
    private readonly isExpected: (global: Global, index: number) => boolean,
  ) {
    const { body } = analyses,
      promotion = (this.promotion = new Promotion(analyses)),
      count = body.values.length + promotion.phis.length;
    this.conditions = promotion.isEmpty ? analyses.conditions : new Conditions(analyses, count, promotion.resolve);
    this.lattice = table(count, UNKNOWN);
    this.changes = table(count, -1);
    this.dependents = table<Map<Instruction, number> | undefined>(count, undefined);
    this.progress = table(body.blocks.length, Progress.Unreached);
    this.taken = table<ReadonlySet<Block> | typeof ALL | undefined>(body.blocks.length, undefined);
    this.promotedPhis = table<Instruction[] | undefined>(body.blocks.length, undefined);
    for (const phi of promotion.phis) {
      const { operands, block } = phi;
      this.promotedPhis[block!.id] = appended(this.promotedPhis[block!.id], phi);
      for (let i = 0; i < operands.length; i++) this.depend(phi, operands[i], i);
    }
    this.reach(body.blocks[0]);
  }

  /** Without a context, nothing is known of other functions. */
  static of(analyses: FunctionAnalyses, context: Context = []): Solution {
    const expected = new CellMap<boolean>();
    for (const batch of context) for (const { global, index } of batch) expected.set(global, index, true);
    const solution = new Solution(analyses, (global, index) => expected.get(global, index) ?? false);
    for (const batch of context.length === 0 ? [[]] : context) solution.receive(batch);
    return solution;
  }

  receive(flows: readonly Flow[]): Flow[] {
    const { body } = this.analyses;
    for (const { global, index, value } of flows) this.received.set(global, index, value);
    for (const argument of body.arguments) this.visit(argument);
    for (const { global, index } of flows) if (index === VALUE) for (const reader of this.readers?.get(global) ?? []) this.visit(reader);
    this.solve();
    const { outbox } = this;
    this.outbox = [];
    return outbox;
  }

  /** Where it is defined. An instruction that a rewrite has added since is overdefined. */
  valueOf(value: Value): Lattice {
    if (!isLocal(value)) return stateOfConstant(value, this.analyses.body);
    return this.owns(value) ? this.lattice[value.id] : OVERDEFINED;
  }

  /** An operand where it is used, with what the branches before say of it. */
  valueAtUse(user: Instruction, index: number, used?: Fact[]): Lattice {
    const value = user.operands[index],
      lattice = this.valueOf(value);
    if (lattice.state <= State.Constant || !isLocal(value)) return lattice;
    const subject = this.promotion.resolve(value);
    const facts = user.op === Op.Phi ? this.conditions.onEdge(subject, user.blocks[index], user.block!) : this.conditions.at(subject, user);
    return facts.length === 0 ? lattice : this.refined(lattice, subject, facts, user, index, used);
  }

  /** Any value where an instruction starts, with what the branches before say of it. */
  valueAt(value: Value, place: Instruction, used?: Fact[]): Lattice {
    const lattice = this.valueOf(value),
      subject = this.promotion.resolve(value);
    return lattice.state <= State.Constant ? lattice : this.refined(lattice, subject, this.conditions.at(subject, place), place, 0, used);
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
    return this.received.get(global, index) ?? (this.isExpected(global, index) ? UNKNOWN : OVERDEFINED);
  }

  /** What the function's `ret`s give. */
  get result(): Lattice {
    return this.sent.get(this.analyses.body.global, VALUE) ?? UNKNOWN;
  }

  isExecutable(block: Block): boolean {
    return this.progress[block.id] !== Progress.Unreached;
  }

  isFeasible(from: Block, to: Block): boolean {
    const taken = this.taken[from.id];
    return taken === ALL || (taken?.has(to) ?? false);
  }

  isPromotedPhi(value: Value): boolean {
    return isLocal(value) && this.promotion.phis[value.id - this.promotion.sources.length] === value;
  }

  private owns(value: Instruction): boolean {
    return value.id >= 0 && (value.id < this.promotion.sources.length || this.isPromotedPhi(value));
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
      this.depend(user, fact.right, index);
      const other = this.otherSideOf(fact),
        before = lattice;
      if (other === UNKNOWN) return UNKNOWN;
      lattice = narrowedBy(lattice, subject, fact, other);
      if (lattice !== before) used?.push(fact);
    }
    return lattice;
  }

  /** A pointer that equals one which has been tested against null is not null either. */
  private otherSideOf({ predicate, right, source }: Fact): Lattice {
    let other = this.valueOf(right);
    if (other !== OVERDEFINED || predicate !== INTEGER_PREDICATES.eq || right.type.kind !== TypeKind.Pointer) return other;
    for (const fact of this.conditions.at(right, source))
      if (!isLocal(fact.right)) other = narrowedBy(other, right, fact, this.valueOf(fact.right));
    return other;
  }

  /** `index` is the entry of a phi that is concerned, or -1 for several. */
  private depend(dependent: Instruction, value: Value, index: number): void {
    if (!isLocal(value) || !this.owns(value) || this.lattice[value.id] === OVERDEFINED) return;
    const dependents = (this.dependents[value.id] ??= new Map<Instruction, number>());
    dependents.set(dependent, (dependents.get(dependent) ?? index) === index ? index : -1);
  }

  private solve(): void {
    const { order } = this.analyses.dominators;
    const revisit = (user: Instruction, index: number): boolean => {
      if (this.changes[user.id] < 0) return false;
      if (user.op !== Op.Phi || index < 0) this.visit(user);
      else if (this.lattice[user.id] !== OVERDEFINED && this.isFeasible(user.blocks[index], user.block!))
        this.lower(user, this.valueAtUse(user, index));
      return false;
    };
    const revisitDependent = (index: number, dependent: Instruction): boolean => revisit(dependent, index);
    for (;;) {
      if (this.pendingBlocks > 0) {
        // In reverse postorder, so that a phi outside a loop has all its entries when it is first visited.
        while (this.progress[order[this.cursor].id] !== Progress.Pending) this.cursor++;
        const block = order[this.cursor];
        this.progress[block.id] = Progress.Visited;
        this.pendingBlocks--;
        this.visitPromotedPhis(block);
        for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) this.visit(instruction);
      } else if (this.pendingValues.length > 0) {
        // First in, first out: a value that changes again before its turn costs nothing more.
        const values = this.pendingValues.length === 1 ? this.pendingValues : [...new Set(this.pendingValues)];
        this.pendingValues = [];
        for (let i = 0; i < values.length; i++) {
          if (values[i].useCount > 0) this.analyses.uses.some(values[i], revisit);
          this.dependents[values[i].id]?.forEach(revisitDependent);
        }
      } else if (this.pendingJoins !== undefined) {
        for (const block of this.pendingJoins) {
          this.visitPromotedPhis(block);
          for (let phi = block.first!; phi.op === Op.Phi; phi = phi.next!) this.visit(phi);
        }
        this.pendingJoins = undefined;
      } else if (this.stalled.length > 0) {
        for (const instruction of this.stalled.splice(0)) this.giveUpOn(instruction);
      } else {
        return;
      }
    }
  }

  private visitPromotedPhis(block: Block): void {
    const phis = this.promotedPhis[block.id];
    if (phis !== undefined) for (let i = 0; i < phis.length; i++) this.visit(phis[i]);
  }

  private giveUpOn(instruction: Instruction): void {
    if (isTerminator(instruction.op) && this.taken[instruction.block!.id] === undefined) this.take(instruction, ALL);
    if (this.lattice[instruction.id] === UNKNOWN && instruction.type.kind !== TypeKind.Void) this.lower(instruction, OVERDEFINED);
  }

  private visit(instruction: Instruction): void {
    const { op, id } = instruction;
    if (op === Op.Store || op === Op.Ret || isCall(op)) this.sendFrom(instruction);
    if (instruction.type.kind !== TypeKind.Void && this.lattice[id] !== OVERDEFINED) this.lower(instruction, this.compute(instruction));
    if (this.changes[id] < 0) this.changes[id] = 0;
    if (!isTerminator(op) || this.taken[instruction.block!.id] === ALL) return;
    const condition = isConditional(instruction) ? this.valueAtUse(instruction, 0) : OVERDEFINED;
    if (condition.state > State.Undef) this.take(instruction, feasibleSuccessors(instruction, condition, this.analyses.body) ?? ALL);
    else if (!this.waits(instruction.operands[0])) this.stalled.push(instruction);
  }

  /** Whether a value is unknown only because something that it comes from is. */
  private waits(value: Value): boolean {
    return isLocal(value) && this.lattice[value.id] === UNKNOWN;
  }

  private lower(instruction: Instruction, towards: Lattice): void {
    const { id, type } = instruction,
      old = this.lattice[id];
    let lowered = join(old, towards, type);
    if (lowered === old) return;
    if (instruction.op === Op.Phi && isDueForWidening(instruction, this.changes[id])) {
      const grown = lowered;
      lowered = widenedPhi(instruction, old, grown);
      if (!lowered.equals(grown)) (this.widened ??= new Set()).add(instruction);
    }
    this.lattice[id] = lowered;
    // What uses a value is visited after it, so the first visit need tell nobody.
    if (this.changes[id] < 0) return;
    this.changes[id]++;
    this.pendingValues.push(instruction);
  }

  private compute(instruction: Instruction): Lattice {
    const { op, operands, type } = instruction;
    let lattice = UNKNOWN,
      isWaiting = false;
    if (op === Op.Phi) {
      for (let i = 0; i < operands.length && lattice !== OVERDEFINED; i++) {
        if (!this.isFeasible(instruction.blocks[i], instruction.block!)) continue;
        lattice = join(lattice, this.valueAtUse(instruction, i), type);
        isWaiting ||= this.waits(operands[i]);
      }
    } else {
      const plain = op === Op.Call ? plainFormOf(instruction, this.analyses.body) : undefined,
        inputs = inputsOf(plain ?? instruction);
      if (inputs !== undefined) {
        lattice =
          op === Op.GetElementPtr && this.valueOf(inputs[0]) === OVERDEFINED && !this.conditions.concerns(this.promotion.resolve(inputs[0]))
            ? OVERDEFINED
            : resultOf(plain ?? instruction, this.statesOf(inputs, instruction), this.analyses.body, plain !== undefined);
        const implied = op === Op.ICmp && lattice === OVERDEFINED ? this.impliedComparison(instruction) : undefined;
        if (implied !== undefined) lattice = ofConstant(boolean(type, implied));
        isWaiting = lattice === UNKNOWN && inputs.some(this.waits, this);
      } else {
        lattice = this.fromElsewhere(instruction);
        const source = this.promotion.resolve(instruction);
        isWaiting = lattice === UNKNOWN && (source === instruction || this.waits(source));
      }
      lattice = asPromised(instruction, lattice, this.analyses.body);
    }
    if (lattice === UNKNOWN && !isWaiting) this.stalled.push(instruction);
    return lattice;
  }

  private statesOf(inputs: readonly Value[], user: Instruction): Lattice[] {
    return inputs.map((input, i) => (input === user.operands[i] ? this.valueAtUse(user, i) : this.valueOf(input)));
  }

  /** The value of an argument, a load or a call. */
  private fromElsewhere(instruction: Instruction): Lattice {
    const { op, type } = instruction,
      { body } = this.analyses;
    if (op === Op.Argument) {
      return admitted(
        this.cell(body.global, instruction.id),
        type,
        body.definition.attributes,
        body.definition.parameterAttributes[instruction.id],
        body,
      );
    }
    const source = this.promotion.resolve(instruction);
    if (source !== instruction) {
      if (this.changes[instruction.id] < 0) this.depend(instruction, source, 0);
      return this.valueAt(source, instruction);
    }
    const global = cellReadBy(instruction);
    if (global !== undefined) {
      const value = this.cell(global, VALUE);
      if (value !== OVERDEFINED) (this.readers ??= new Map()).set(global, (this.readers.get(global) ?? new Set()).add(instruction));
      return value;
    }
    if (op !== Op.Load || instruction.flags & Flag.Volatile) return OVERDEFINED;
    const pointer = this.valueOf(instruction.operands[0]),
      loaded = pointer.constant && loadFromConstant(pointer.constant, type, body.module);
    return pointer === UNKNOWN ? UNKNOWN : loaded === undefined ? OVERDEFINED : ofConstant(loaded).tainted(pointer.mayBeUndef);
  }

  private sendFrom(instruction: Instruction): void {
    const { op, operands } = instruction;
    if (op === Op.Ret) {
      if (operands.length > 0) this.send(this.analyses.body.global, VALUE, this.valueAtUse(instruction, 0), operands[0].type);
      return;
    }
    const global = op === Op.Store ? accessedVariable(instruction) : exactCallee(instruction);
    if (global === undefined || !hasLocalLinkage(global.definition!)) return;
    if (op === Op.Store) return this.send(global, VALUE, this.valueAtUse(instruction, 0), operands[0].type);
    const { attributes, argumentAttributes } = instruction.call!;
    this.send(global, CALLED, OVERDEFINED, instruction.type);
    for (let i = 0; i < global.definition!.parameterAttributes.length; i++) {
      const { type } = operands[i];
      if (this.sent.get(global, i) !== OVERDEFINED)
        this.send(global, i, admitted(this.valueAtUse(instruction, i), type, attributes, argumentAttributes[i], this.analyses.body), type);
    }
  }

  private send(global: Global, index: number, added: Lattice, type: Type): void {
    const old = this.sent.get(global, index) ?? UNKNOWN,
      value = join(old, added, type);
    if (value !== old) this.outbox = appended(this.outbox, { global, index, value: this.sent.set(global, index, value) });
  }

  private take(terminator: Instruction, successors: ReadonlySet<Block> | typeof ALL): void {
    const block = terminator.block!,
      before = this.taken[block.id] as ReadonlySet<Block> | undefined;
    this.taken[block.id] = successors === ALL || before === undefined ? successors : new Set([...before, ...successors]);
    const blocks = successors === ALL ? terminator.blocks : [...successors];
    for (let i = 0; i < blocks.length; i++) if (!before?.has(blocks[i])) this.reach(blocks[i]);
  }

  private reach(block: Block): void {
    const progress = this.progress[block.id];
    if (progress === Progress.Unreached) {
      const rank = this.analyses.dominators.rank[block.id];
      this.progress[block.id] = Progress.Pending;
      this.cursor = this.pendingBlocks++ === 0 ? rank : Math.min(this.cursor, rank);
    } else if (progress === Progress.Visited && (block.first!.op === Op.Phi || this.promotedPhis[block.id] !== undefined)) {
      (this.pendingJoins ??= new Set()).add(block);
    }
  }
}
