/** What is known of values at one instruction, worked out on demand. Every answer is true of each lane that is not poison. */
import { integerIn } from '../../ir/constants';
import { appended } from '../../ir/lists';
import { Flag, Op, isComputation } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Instruction, type Value, isConstant } from '../../ir/values';
import { inputsOf } from '../evaluate/evaluate';
import { keepsSubnormals } from '../evaluate/floats';
import { isIntegerIntrinsic } from '../evaluate/integers';
import type { FunctionAnalyses } from '../function-analyses';
import { intrinsicOf } from '../memory/effects';
import { ValueMap } from '../tables';
import type { Evidence } from '../wording';
import { type Fact, NO_FACTS, invertedPredicate } from './condition-reader';
import { isNeverPoison, isNeverUndef } from './definedness';
import { KnownBits, maskOf } from './known-bits';
import { type Lattice, OVERDEFINED, State, UNKNOWN, hasFields, hasRange, join, narrowed, ofConstant, ofDefinedLanes } from './lattice';
import { narrowedBy, satisfying } from './narrowing';
import { asPromised } from './promises';
import { Range } from './range';
import { recurrenceBits } from './recurrences';
import { transfer } from './transfer';
import { isNonZero, isPowerOfTwo, signBits } from './value-properties';
import { compare } from './value-relations';
import { evidenceOfFact, evidenceOfState } from './wording';

/** How many instructions deep a question looks. */
export const MOST_DEPTH = 6;
/** The depth at which a question about a phi's entry, or about the other side of a condition, starts. */
const ASIDE_DEPTH = MOST_DEPTH - 2;
const MOST_PHI_ENTRIES = 6;
/** More than any depth. Infinity would make V8 box the fields that hold it. */
const UNBOUNDED = 1 << 20;

export const isAnalysable = ({ type }: Value): boolean => hasRange(type);

const isFollowed = (type: Type): boolean => type.scalar.kind === TypeKind.Pointer || hasRange(type) || hasFields(type);

/** The arguments of an integer intrinsic. */
export function integerInputsOf(call: Instruction): readonly Value[] | undefined {
  const name = intrinsicOf(call)?.name,
    inputs = name !== undefined && isIntegerIntrinsic(name) ? call.operands.slice(0, -1) : undefined;
  return inputs !== undefined && inputs.length > 0 && inputs.every(isAnalysable) ? inputs : undefined;
}

/** What has been found of one value. */
class Answers {
  /** Its state in the context with this number, and the depth that it was asked at. */
  context = -1;
  local = OVERDEFINED;
  depth = 0;
  /** What its operation gives wherever it is asked about, how many instructions deep that had to look, and the cause. */
  general: Lattice | undefined = undefined;
  height = 0;
  used = NO_FACTS;
}

export class ValueFacts {
  context!: Instruction;
  /** The conditions that the answers since `forgetUsed` rest on. */
  used: readonly Fact[] = NO_FACTS;
  /** Those of one revision of the function. A general one is reused only where asking afresh would find the same. */
  private answers: ValueMap<Answers> | undefined = undefined;
  /** Counts the contexts, so that the answers that held in an earlier one only are known to be stale. */
  private contextCount = 0;
  private revision = -1;
  private cachedKeepsSubnormals: boolean | undefined = undefined;
  /** The greatest depth that the question at hand has reached; or `UNBOUNDED`, once its answer depends on the context or the limit. */
  private deepest = 0;
  private onEdges: ValueFacts | undefined = undefined;
  /** The phi's operand that this context is the edge of. */
  private edge: readonly [phi: Instruction, index: number] | undefined = undefined;

  /** What the `ignored` branches and assumptions say is left out. */
  constructor(
    readonly analyses: FunctionAnalyses,
    private readonly ignored?: readonly Instruction[],
  ) {}

  get keepsSubnormals(): boolean {
    return (this.cachedKeepsSubnormals ??= keepsSubnormals(this.analyses.body));
  }

  /** Makes the questions that follow be about the moment at which a reachable instruction starts. */
  at(instruction: Instruction): this {
    this.context = instruction;
    this.used = NO_FACTS;
    this.contextCount++;
    if (this.revision !== this.analyses.revision) this.answers = undefined;
    this.revision = this.analyses.revision;
    return this;
  }

  forgetUsed(): void {
    if (this.used !== NO_FACTS) this.at(this.context);
  }

  use(fact: Fact): void {
    if (this.used.length === 0) this.used = [fact];
    else if (!this.used.includes(fact)) this.used = [...this.used, fact];
  }

  conditionsOn(value: Value): readonly Fact[] {
    const { edge, ignored } = this,
      { conditions } = this.analyses;
    if (edge === undefined && !conditions.concerns(value)) return NO_FACTS;
    this.deepest = UNBOUNDED;
    const facts =
      edge !== undefined && edge[0].operands[edge[1]] === value ? conditions.atUse(edge[0], edge[1]) : conditions.at(value, this.context);
    return ignored === undefined ? facts : facts.filter(({ source }) => !ignored.includes(source));
  }

  /** Asks about each incoming value on its own edge. Gives nothing where that would cost too much. */
  askEdges<Result>(phi: Instruction, ask: (facts: ValueFacts, value: Value, depth: number) => Result): Result[] | undefined {
    if (this.edge !== undefined || phi.operands.length > MOST_PHI_ENTRIES || phi.block === undefined) return undefined;
    const facts = (this.onEdges ??= new ValueFacts(this.analyses, this.ignored));
    let results: Result[] | undefined;
    for (let index = 0; index < phi.operands.length; index++) {
      const value = phi.operands[index];
      if (value === phi || value.op === Op.Poison || !this.analyses.dominators.isReachable(phi.blocks[index])) continue;
      facts.edge = [phi, index];
      results = appended(results, ask(facts.at(phi.blocks[index].last!), value, ASIDE_DEPTH));
      this.useEach(facts.used);
    }
    return results;
  }

  /** Never unknown or undef: a value that is always poison is overdefined, and for a lint to report. */
  state(value: Value, depth = 0): Lattice {
    if (isConstant(value)) return value.op === Op.Integer ? ofConstant(value) : ofDefinedLanes(value);
    if (!isFollowed(value.type)) return OVERDEFINED;
    const known = this.answers?.get(value);
    if (known !== undefined && known.context === this.contextCount && known.depth <= depth) {
      this.deepest = UNBOUNDED;
      return known.local;
    }
    const outer = this.deepest;
    this.deepest = depth;
    let state = this.defined(value, depth, known);
    const facts = this.conditionsOn(value);
    for (let i = 0; i < facts.length; i++) {
      const fact = facts[i],
        isWorthLooking = fact.op === Op.ICmp && (depth <= 1 || isConstant(fact.right));
      const refined = narrowedBy(state, value, fact, isWorthLooking ? this.state(fact.right, ASIDE_DEPTH) : OVERDEFINED);
      if (refined === state || refined === UNKNOWN) continue;
      this.use(fact);
      state = refined;
    }
    if (this.deepest === UNBOUNDED) {
      const answers = known ?? this.answersFor(value);
      answers.context = this.contextCount;
      answers.local = state;
      answers.depth = depth;
    }
    this.deepest = Math.max(outer, this.deepest);
    return state;
  }

  /** The value must be `isAnalysable`. */
  bits(value: Value, depth = 0): KnownBits {
    return this.state(value, depth).bitsIn(value.type);
  }

  /** The value must be `isAnalysable`. */
  rangeAt(value: Value, depth: number): Range {
    return this.state(value, depth).rangeIn(value.type);
  }

  /** Undefined unless the value `isAnalysable`. */
  range(value: Value): Range | undefined {
    return isAnalysable(value) ? this.rangeAt(value, 0) : undefined;
  }

  /** What is known of a local value, and the conditions that make it so. Empty where nothing is known. */
  evidenceOn(value: Value): Evidence[] {
    const facts = new ValueFacts(this.analyses, this.ignored).at(this.context),
      state = facts.state(value);
    if (isConstant(value) || state === OVERDEFINED) return [];
    return [evidenceOfState(value, state), ...facts.used.map(fact => evidenceOfFact(fact))];
  }

  /** Of an integer or a pointer. */
  isNonZero(value: Value): boolean {
    return isNonZero(value, this, 0);
  }

  isNonNegative(value: Value): boolean {
    return isAnalysable(value) && this.bits(value).isNonNegative;
  }

  isPowerOfTwo(value: Value, orZero: boolean): boolean {
    return isAnalysable(value) && isPowerOfTwo(value, orZero, this, 0);
  }

  /** How many leading bits are surely equal. */
  signBits(value: Value): number {
    return isAnalysable(value) ? signBits(value, this, 0) : 1;
  }

  areClear(value: Value, mask: bigint): boolean {
    return isAnalysable(value) && (this.bits(value).possible & mask) === 0n;
  }

  areDisjoint(a: Value, b: Value): boolean {
    if (!isAnalysable(a)) return false;
    return (this.bits(a).zeros | this.bits(b).zeros) === maskOf(a.type.scalar.bits) || this.masksOut(a, b) || this.masksOut(b, a);
  }

  /** What an `icmp` gives. An undef that both sides are computed from is taken to be the same in both. */
  compare(predicate: number, a: Value, b: Value): boolean | undefined {
    return compare(predicate, a, b, this, 0);
  }

  /** Whether an `icmp` is true even if each side takes its own value for an undef. A rewrite that goes on using both sides needs this. */
  holds(predicate: number, a: Value, b: Value): boolean {
    return compare(predicate, a, b, this, 0, isNeverUndef(a, this) && isNeverUndef(b, this)) === true;
  }

  /** Whether `a` is `x & ~m` and `b` is `m` or `y & m`. */
  private masksOut(a: Value, b: Value): boolean {
    const factors = (value: Value): readonly Value[] => (value.op === Op.And ? [value, value.operands[0], value.operands[1]] : [value]);
    return (
      (a.op === Op.And || a.op === Op.Xor) &&
      factors(a).some(
        ({ op, operands: [mask, ones], type }) =>
          op === Op.Xor && integerIn(ones)?.bits === maskOf(type.scalar.bits) && factors(b).includes(mask) && isNeverUndef(mask, this),
      )
    );
  }

  private useEach(facts: readonly Fact[]): void {
    for (let i = 0; i < facts.length; i++) this.use(facts[i]);
  }

  private answersFor(value: Instruction): Answers {
    let answers = this.answers?.get(value);
    if (answers === undefined) (this.answers ??= new ValueMap(this.analyses.body.values.length)).set(value, (answers = new Answers()));
    return answers;
  }

  /** What a value's operation and its attributes say, before any condition on the value itself. */
  private defined(value: Instruction, depth: number, known: Answers | undefined): Lattice {
    const { op } = value,
      { body } = this.analyses;
    // A comparison that can be decided is folded where it stands, so nothing is gained by deciding it again for each user.
    if (op === Op.ICmp) return OVERDEFINED;
    if (op === Op.Load || op === Op.Argument) return firm(asPromised(value, OVERDEFINED, body));
    if (known?.general !== undefined && depth + known.height <= MOST_DEPTH) {
      this.deepest = depth + known.height;
      this.useEach(known.used);
      return known.general;
    }
    if (depth >= MOST_DEPTH) {
      this.deepest = UNBOUNDED;
      return firm(asPromised(value, OVERDEFINED, body));
    }
    const outer = this.used;
    this.used = NO_FACTS;
    this.deepest = depth + 1;
    const result = firm(this.result(value, depth + 1)),
      state = isComputation(op) ? result : firm(asPromised(value, result, body)),
      { used } = this;
    if (this.deepest < UNBOUNDED && value.id >= 0) {
      const answers = known ?? this.answersFor(value);
      answers.general = state;
      answers.height = this.deepest - depth;
      answers.used = used;
    }
    if (outer.length > 0) {
      this.used = outer;
      this.useEach(used);
    }
    return state;
  }

  private result(instruction: Instruction, depth: number): Lattice {
    const { op, flags, type, operands } = instruction,
      { body } = this.analyses;
    if (op === Op.Phi) return this.resultOfPhi(instruction);
    const inputs = inputsOf(instruction);
    if (inputs === undefined) return OVERDEFINED;
    const first = operands[0];
    if (op === Op.Freeze) return isNeverPoison(first, this) ? this.state(first, depth) : OVERDEFINED;
    if (op === Op.GetElementPtr) return transfer(instruction, [this.state(first, depth)], body);
    const state = transfer(instruction, this.statesOf(inputs, instruction, depth), body),
      isSquare = op === Op.Mul && first === operands[1] && type.scalar.bits > 1 && isNeverUndef(first, this);
    if (!isSquare) return state;
    const ofSquares = new KnownBits(type.scalar.bits, 2n, 0n).withLeadingZeros(flags & Flag.Nsw ? 1 : 0);
    return narrowed(state, Range.full(type.scalar.bits), type, ofSquares);
  }

  private statesOf(inputs: readonly Value[], user: Instruction, depth: number): Lattice[] {
    const first = this.state(inputs[0], depth);
    if (inputs.length === 1) return [first];
    if (inputs.length === 2) return [first, this.state(inputs[1], depth)];
    if (user.op === Op.Select) return [first, this.stateInArm(user, 1, depth), this.stateInArm(user, 2, depth)];
    const states = [first];
    for (let i = 1; i < inputs.length; i++) states.push(this.state(inputs[i], depth));
    return states;
  }

  private resultOfPhi(phi: Instruction): Lattice {
    const { type } = phi,
      incoming = this.askEdges(phi, stateOnEdge);
    let state = incoming?.[0] ?? OVERDEFINED;
    for (let i = 1; i < (incoming?.length ?? 0); i++) state = join(state, incoming![i], type);
    const bits = hasRange(type) ? recurrenceBits(phi, this) : undefined;
    return bits === undefined ? state : narrowed(state, Range.full(type.scalar.bits), type, bits);
  }

  /** An operand of a `select` where it is chosen, which says more if the condition compares it with a constant. */
  private stateInArm({ operands }: Instruction, arm: number, depth: number): Lattice {
    const condition = operands[0] as Instruction,
      value = operands[arm],
      state = this.state(value, depth);
    const bound = condition.op === Op.ICmp && condition.operands[0] === value ? integerIn(condition.operands[1]) : undefined;
    if (bound === undefined || !isNeverUndef(value, this)) return state;
    return satisfying(state, value, arm === 1 ? condition.predicate : invertedPredicate(Op.ICmp, condition.predicate), ofConstant(bound));
  }
}

const stateOnEdge = (facts: ValueFacts, value: Value, depth: number): Lattice => facts.state(value, depth);

const firm = (state: Lattice): Lattice => (state.state <= State.Undef || state.mayBeUndef ? OVERDEFINED : state);
