/** What is known of integers at one instruction. Every answer is true of each lane that is not poison. */
import { boolean, integerIn } from '../../ir/constants';
import { Flag, Op, isIntegerBinary } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Constant, type Instruction, type Value, isConstant, isGlobal, isLocal } from '../../ir/values';
import type { Fact } from './conditions';
import { hasUndefLane, isNeverPoison, isNeverUndef } from './definedness';
import { intrinsicOf } from '../memory/effects';
import { MAX_EVALUATED_BITS } from '../evaluate/evaluate';
import { isIntegerIntrinsic } from '../evaluate/integers';
import type { FunctionAnalyses } from '../function-analyses';
import { KnownBits, binaryBits, castBits, intrinsicBits, maskOf } from './known-bits';
import { attributeOf, promisedRange } from './promises';
import { Range, modulusOf } from './range';
import { binaryRange, castRange, intrinsicRange } from './range-operations';
import { bitsFromFact, rangeFromFact, rangeInArm, recurrenceBits } from './value-conditions';
import { isNonZero, isPowerOfTwo, signBits } from './value-properties';
import { compare } from './value-relations';

/** How many instructions deep a question looks. */
export const MOST_DEPTH = 6;
const MOST_PHI_ENTRIES = 6,
  MOST_LANES = 256;
const NO_FACTS: readonly Fact[] = [];

export const isAnalysable = ({ type: { scalar } }: Value): boolean => scalar.kind === TypeKind.Integer && scalar.bits <= MAX_EVALUATED_BITS;

/** The lanes of a constant that are not poison, if all of those are integers. */
export function integerLanes(constant: Constant): readonly Constant[] | undefined {
  const lanes = constant.op === Op.Aggregate ? constant.operands.filter(({ op }) => op !== Op.Poison) : [integerIn(constant) ?? constant];
  return lanes.length > 0 && lanes.length <= MOST_LANES && lanes.every(({ op }) => op === Op.Integer) ? lanes : undefined;
}

/** The values among which each lane of the result is chosen, where the instruction does nothing else. */
export function sourcesOfLanes(instruction: Instruction): readonly Value[] | undefined {
  const { op, operands } = instruction,
    name = intrinsicOf(instruction)?.name;
  if (op === Op.ShuffleVector && hasUndefLane(operands[2])) return undefined;
  if (op === Op.InsertElement || op === Op.ShuffleVector) return operands.slice(0, 2).filter(source => source.op !== Op.Poison);
  const isChoice = op === Op.ExtractElement || (name !== undefined && /^(?:expect|vector\.(?:reverse|reduce\.[su]m..))$/.test(name));
  return isChoice ? [operands[0]] : undefined;
}

/** The arguments of an integer intrinsic. Very old files count zeros without the second, which is then false. */
export function integerInputsOf(call: Instruction): readonly Value[] | undefined {
  const name = intrinsicOf(call)?.name;
  if (name === undefined || !isIntegerIntrinsic(name)) return undefined;
  const inputs = call.operands.slice(0, -1);
  if (inputs.length === 1 && (name === 'ctlz' || name === 'cttz')) inputs.push(boolean(call.type.table.boolean, false));
  return inputs.length > 0 && inputs.every(isAnalysable) ? inputs : undefined;
}

const constantBits = new WeakMap<Constant, KnownBits>();

/** `binaryRange` where nothing is known of the first operand. That is the usual case, and most of it takes no work. */
function rangeOnAnything(op: Op, flags: number, b: Range): Range | undefined {
  const { width } = b,
    constant = b.only;
  if (op === Op.And) return b.isFull ? undefined : Range.between(width, 0n, b.bounds(false)[1]);
  if (op === Op.Xor || op === Op.Mul || op === Op.Shl || (op <= Op.Sub && flags === 0) || (b.isFull && op !== Op.URem)) return undefined;
  if (op > Op.Sub || flags !== Flag.Nsw || constant === undefined) return binaryRange(op, flags, Range.full(width), b);
  const added = BigInt.asIntN(width, constant) * (op === Op.Add ? 1n : -1n),
    half = modulusOf(width - 1);
  return added < 0n ? Range.between(width, -half, half - 1n + added) : Range.between(width, added - half, half - 1n);
}

/** The answers of one context. Nothing outlives that, so an answer never depends on what was asked elsewhere. */
class Memo<Answer> {
  private readonly values: Value[] = [];
  private readonly answers: Answer[] = [];
  private readonly depths: number[] = [];
  size = 0;

  get(value: Value, depth: number): Answer | undefined {
    for (let i = this.size - 1; i >= 0; i--) if (this.values[i] === value && this.depths[i] <= depth) return this.answers[i];
    return undefined;
  }

  set(value: Value, depth: number, answer: Answer): Answer {
    this.values[this.size] = value;
    this.depths[this.size] = depth;
    return (this.answers[this.size++] = answer);
  }
}

export class ValueFacts {
  context!: Instruction;
  /** The conditions that the answers since `forgetUsed` rest on. */
  used: readonly Fact[] = NO_FACTS;
  private readonly knownBits = new Memo<KnownBits>();
  private readonly ranges = new Memo<Range>();
  private onEdges: ValueFacts | undefined = undefined;
  /** The phi's operand that this context is the edge of. */
  private edge: readonly [phi: Instruction, index: number] | undefined = undefined;

  /** What the `ignored` branches and assumptions say is left out. */
  constructor(
    readonly analyses: FunctionAnalyses,
    private readonly ignored?: readonly Instruction[],
  ) {}

  /** Makes the questions that follow be about the moment at which a reachable instruction starts. */
  at(instruction: Instruction): this {
    this.context = instruction;
    this.used = NO_FACTS;
    this.knownBits.size = this.ranges.size = 0;
    return this;
  }

  forgetUsed(): void {
    if (this.used !== NO_FACTS) this.at(this.context);
  }

  use(fact: Fact): void {
    if (!this.used.includes(fact)) this.used = [...this.used, fact];
  }

  conditionsOn(value: Value): readonly Fact[] {
    const {
      edge,
      ignored,
      analyses: { conditions },
    } = this;
    const facts =
      edge !== undefined && edge[0].operands[edge[1]] === value ? conditions.atUse(edge[0], edge[1]) : conditions.at(value, this.context);
    return ignored === undefined ? facts : facts.filter(({ source }) => !ignored.includes(source));
  }

  /** Asks about each incoming value on its own edge. Gives nothing where that would cost too much. */
  askEdges<Answer>(phi: Instruction, depth: number, ask: (facts: ValueFacts, value: Value, depth: number) => Answer): Answer[] | undefined {
    if (this.edge !== undefined || phi.operands.length > MOST_PHI_ENTRIES || phi.block === undefined) return undefined;
    const facts = (this.onEdges ??= new ValueFacts(this.analyses, this.ignored)),
      answers: Answer[] = [];
    phi.operands.forEach((value, index) => {
      if (value === phi || value.op === Op.Poison || !this.analyses.dominators.isReachable(phi.blocks[index])) return;
      facts.edge = [phi, index];
      answers.push(ask(facts.at(phi.blocks[index].last!), value, Math.max(depth + 1, MOST_DEPTH - 2)));
      for (const fact of facts.used) this.use(fact);
    });
    return answers.length > 0 ? answers : undefined;
  }

  /** The value must be `isAnalysable`. */
  bits(value: Value, depth = 0): KnownBits {
    if (isConstant(value)) return constantBits.get(value) ?? this.bitsOfConstant(value);
    const width = value.type.scalar.bits;
    let known = this.knownBits.get(value, depth);
    if (known !== undefined) return known;
    known = depth < MOST_DEPTH ? this.bitsOfOperation(value, depth + 1) : KnownBits.unknown(width);
    const promised = promisedRange(value, this.analyses.body);
    if (promised !== undefined) known = known.both(KnownBits.of(promised));
    const facts = this.conditionsOn(value);
    for (let i = 0; i < facts.length; i++) {
      const fact = facts[i],
        refined: KnownBits = known.both(bitsFromFact(value, fact, this));
      if (refined !== known) this.use(fact);
      known = refined;
    }
    return this.knownBits.set(value, depth, known);
  }

  /** Undefined unless the value `isAnalysable`. */
  range(value: Value): Range | undefined {
    if (!isAnalysable(value)) return undefined;
    const range = this.rangeAt(value, 0);
    if (range.size === 1n) return range;
    const bits = this.bits(value),
      both = bits.isUnknown ? range : range.intersect(bits.range);
    return both.isEmpty ? range : both;
  }

  /** Leaves out what only the known bits say. */
  rangeAt(value: Value, depth: number): Range {
    const width = value.type.scalar.bits,
      full = Range.full(width);
    if (isConstant(value)) {
      if (value.op === Op.Integer) return Range.single(width, value.bits);
      const lanes = integerLanes(value);
      return lanes === undefined
        ? full
        : Range.covering(
            width,
            lanes.map(({ bits }) => Range.single(width, bits)),
          );
    }
    let range = this.ranges.get(value, depth);
    if (range !== undefined) return range;
    range = (depth < MOST_DEPTH - 1 ? this.rangeOfOperation(value, depth + 1) : undefined) ?? full;
    const promised = promisedRange(value, this.analyses.body);
    if (promised !== undefined) range = range.intersect(promised);
    const facts = this.conditionsOn(value);
    for (let i = 0; i < facts.length; i++) {
      const fact = facts[i],
        refined: Range = range.intersect(rangeFromFact(value, fact, this, depth) ?? range);
      if (refined.isEmpty || refined.size >= range.size) continue;
      this.use(fact);
      range = refined;
    }
    // A value that is always poison is for the linter to report.
    return this.ranges.set(value, depth, range.isEmpty || range.isFull ? full : range);
  }

  /** Of an integer or a pointer. */
  isNonZero(value: Value): boolean {
    return isNonZero(value, this, 0);
  }

  isNonNegative(value: Value): boolean {
    return (
      isAnalysable(value) &&
      (this.bits(value).isNonNegative || (value.op !== Op.Load && value.op !== Op.Phi && this.rangeAt(value, 0).isNonNegative))
    );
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
    const factors = (value: Value): readonly Value[] => (value.op === Op.And ? [value, ...value.operands] : [value]);
    return (
      (a.op === Op.And || a.op === Op.Xor) &&
      factors(a).some(
        ({ op, operands: [mask, ones], type }) =>
          op === Op.Xor && integerIn(ones)?.bits === maskOf(type.scalar.bits) && factors(b).includes(mask) && isNeverUndef(mask, this),
      )
    );
  }

  private bitsOfConstant(constant: Constant): KnownBits {
    const width = constant.type.scalar.bits,
      lanes = integerLanes(constant);
    if (lanes === undefined) return KnownBits.unknown(width);
    const known = lanes.map(({ bits }) => KnownBits.exactly(width, bits)).reduce((all, lane) => all.either(lane));
    constantBits.set(constant, known);
    return known;
  }

  private bitsOfOperation(instruction: Instruction, depth: number): KnownBits {
    const { op, flags, operands } = instruction,
      width = instruction.type.scalar.bits,
      unknown = KnownBits.unknown(width),
      first = operands[0];
    if (isIntegerBinary(op)) {
      const known = binaryBits(op, flags, this.bits(first, depth), this.bits(operands[1], depth));
      const isSquare = op === Op.Mul && first === operands[1] && width > 1 && isNeverUndef(first, this);
      return isSquare ? known.with(2n, 0n).withLeadingZeros(flags & Flag.Nsw ? 1 : 0) : known;
    }
    switch (op) {
      case Op.Load:
      case Op.Argument:
      case Op.ICmp:
        return unknown;
      case Op.Trunc:
      case Op.ZExt:
      case Op.SExt:
        return isAnalysable(first) ? castBits(op, flags, this.bits(first, depth), width) : unknown;
      case Op.Freeze:
        return isNeverPoison(first, this) ? this.bits(first, depth) : unknown;
      case Op.PtrToInt:
        return unknown.withTrailingZeros(this.alignLogOf(first));
      case Op.Select:
        return this.bitsInArm(instruction, 1, depth).either(this.bitsInArm(instruction, 2, depth));
      case Op.Phi:
        return (
          recurrenceBits(instruction, this, depth) ??
          this.askEdges(instruction, depth, (facts, value, deeper) => facts.bits(value, deeper))?.reduce((all, one) => all.either(one)) ??
          unknown
        );
    }
    const sources = sourcesOfLanes(instruction),
      name = intrinsicOf(instruction)?.name;
    if (sources !== undefined) {
      return sources.length === 0 ? unknown : sources.map(source => this.bits(source, depth)).reduce((all, one) => all.either(one));
    }
    const inputs = integerInputsOf(instruction);
    return inputs === undefined
      ? unknown
      : intrinsicBits(
          name!,
          inputs.map(input => this.bits(input, depth)),
          width,
        );
  }

  private bitsInArm(select: Instruction, arm: 1 | 2, depth: number): KnownBits {
    const known = this.bits(select.operands[arm], depth),
      range = rangeInArm(select, arm, this);
    return range === undefined ? known : known.both(KnownBits.of(range));
  }

  private alignLogOf(pointer: Value): number {
    if (pointer.op === Op.Alloca) return (pointer as Instruction).alignLog;
    if (isLocal(pointer)) return Math.log2(attributeOf(pointer, 'align', this.analyses.body)?.numbers?.[0] ?? 1);
    // A function's address may carry a tag in its low bits.
    return isGlobal(pointer) && pointer.definition?.valueType.kind !== TypeKind.Function ? (pointer.definition?.alignLog ?? 0) : 0;
  }

  private rangeOfOperation(instruction: Instruction, depth: number): Range | undefined {
    const { op, flags, operands } = instruction,
      width = instruction.type.scalar.bits,
      first = operands[0];
    if (isIntegerBinary(op)) {
      const a = this.rangeAt(first, depth),
        b = this.rangeAt(operands[1], depth);
      return a.isFull ? rangeOnAnything(op, flags, b) : binaryRange(op, flags, a, b);
    }
    switch (op) {
      case Op.Load:
      case Op.Argument:
      case Op.ICmp:
        return undefined;
      case Op.Trunc:
      case Op.ZExt:
      case Op.SExt: {
        if (!isAnalysable(first)) return undefined;
        const source = this.rangeAt(first, depth);
        if (!source.isFull || flags !== 0) return castRange(op, flags, source, width);
        const low = op === Op.SExt ? -modulusOf(source.width - 1) : 0n;
        return op === Op.Trunc ? undefined : Range.between(width, low, low + maskOf(source.width));
      }
      case Op.Freeze:
        return isNeverPoison(first, this) ? this.rangeAt(first, depth) : undefined;
      case Op.Select:
        return Range.covering(
          width,
          ([1, 2] as const).map(arm =>
            this.rangeAt(operands[arm], depth).intersect(rangeInArm(instruction, arm, this) ?? Range.full(width)),
          ),
        );
      case Op.Phi: {
        const incoming = this.askEdges(instruction, depth, (facts, value, deeper) => facts.rangeAt(value, deeper));
        return incoming?.some(({ isFull }) => isFull) === false ? Range.covering(width, incoming) : undefined;
      }
    }
    const sources = sourcesOfLanes(instruction),
      name = intrinsicOf(instruction)?.name;
    if (sources !== undefined)
      return Range.covering(
        width,
        sources.map(source => this.rangeAt(source, depth)),
      );
    const inputs = integerInputsOf(instruction);
    return (
      inputs &&
      intrinsicRange(
        name!,
        inputs.map(input => this.rangeAt(input, depth)),
        width,
      )
    );
  }
}
