/** What branches, switches and `assume` say about values, and where that holds. */
import { boolean, integerIn } from '../../ir/constants';
import { appended } from '../../ir/lists';
import { INTEGER_PREDICATES, Op, Outcome, isBinary, isCast, isComparison, swappedPredicate } from '../../ir/opcodes';
import { type Block, type Instruction, type Value, isConstant, isLocal } from '../../ir/values';
import { intrinsicOf } from '../memory/effects';
import { type FunctionAnalyses, isErased } from '../function-analyses';
import { table } from '../tables';

/**
 * A comparison that is true. The value that it is filed under is `left`, or the one variable operand of `left`, as `%x`
 * is in `(and %x, 3) eq 0`. That a condition `%c` holds is filed as `%c eq true`.
 */
export interface Fact {
  readonly op: Op.ICmp | Op.FCmp;
  readonly predicate: number;
  readonly left: Instruction;
  readonly right: Value;
  /** The two as the text names them. They differ where a load stands for the value that it reads. */
  readonly writtenLeft: Value;
  readonly writtenRight: Value;
  /** The branch, switch or `assume`. */
  readonly source: Instruction;
  /** It holds on the edge to this block; or for an `assume`, in this block from there on. */
  readonly block: Block;
  /** The next fact about the same value, which holds wherever this one does. */
  outer: Fact | undefined;
}

/** How far a condition is taken apart, and how many cases a default edge is told of. */
const MOST_PARTS = 8;
/** How many facts are looked at for one question. */
const MOST_FACTS = 16;

const NO_FACTS: readonly Fact[] = [];
const NOTHING_FILED = table<Fact[] | undefined>(0, undefined);
const { eq: EQUAL, ne: UNEQUAL } = INTEGER_PREDICATES;

export const invertedPredicate = (op: Op, predicate: number): number =>
  predicate ^ (Outcome.Less | Outcome.Equal | Outcome.Greater | (op === Op.FCmp ? Outcome.Unordered : 0));

/** Stays true under rewrites, as long as none changes what an instruction computes without replacing it. */
export class Conditions {
  /** By value id, in the order of a walk down the dominator tree. */
  private facts: (Fact[] | undefined)[] = NOTHING_FILED;
  /** The facts of the edges into phis, by target and then by source. */
  private ofEdges: Map<Block, Map<Block, Fact[]>> | undefined = undefined;
  private cases: Map<Instruction, Map<Block, number>> | undefined = undefined;

  /** `resolve` gives the value that facts about another are filed under. Ids are below `count`. */
  constructor(
    private readonly analyses: FunctionAnalyses,
    private readonly count = analyses.body.values.length,
    private readonly resolve = (value: Value): Value => value,
  ) {
    const { dominators } = analyses,
      file: Emit = (subject, fact) => this.file(subject, fact);
    const blocks = dominators.treeOrder;
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i],
        from = dominators.parentOf(block);
      if (
        from !== undefined &&
        from.successors.length > 1 &&
        dominators.edgeDominates(from, block, block) &&
        block.predecessors.includes(from)
      ) {
        this.readEdge(from.last!, block, file);
      }
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        if (instruction.op === Op.Call && intrinsicOf(instruction)?.name === 'assume' && instruction.operands.length > 1) {
          readCondition(instruction.operands[0], true, { source: instruction, block, resolve, emit: file });
        }
      }
    }
  }

  /** Whether anything at all is known of the value anywhere. Cheap. */
  concerns(value: Value): boolean {
    return isLocal(value) && value.id >= 0 && value.id < this.facts.length && this.facts[value.id] !== undefined;
  }

  /** The facts about a value that hold when `instruction` starts, nearest first. */
  at(value: Value, instruction: Instruction): readonly Fact[] {
    if (!this.concerns(value)) return NO_FACTS;
    const { dominators } = this.analyses,
      facts = this.facts[(value as Instruction).id]!,
      block = instruction.block!,
      place = dominators.treeIndexOf(block);
    let low = 0;
    for (let high = facts.length; low < high;) {
      const middle = (low + high) >> 1,
        fact = facts[middle],
        order = dominators.treeIndexOf(fact.block) - place;
      const isAfter =
        order > 0 ||
        (order === 0 && fact.source.op === Op.Call && (isErased(fact.source) || !this.analyses.precedes(fact.source, instruction)));
      if (isAfter) high = middle;
      else low = middle + 1;
    }
    let found: Fact[] | undefined;
    for (
      let fact = low === 0 ? undefined : facts[low - 1], steps = 0;
      fact !== undefined && steps < 4 * MOST_FACTS && found?.length !== MOST_FACTS;
      fact = fact.outer, steps++
    ) {
      if (
        dominators.dominates(fact.block, block) &&
        !isErased(fact.left) &&
        (fact.left === value || this.resolve(fact.left.operands[0]) === value) &&
        !isErased(fact.right) &&
        !(fact.source.op === Op.Call && isErased(fact.source))
      )
        found = appended(found, fact);
    }
    return found ?? NO_FACTS;
  }

  /** The facts about an operand that hold where it is read: for a phi, on its edge. */
  atUse(user: Instruction, index: number): readonly Fact[] {
    const value = user.operands[index];
    return user.op === Op.Phi ? this.onEdge(value, user.blocks[index], user.block!) : this.at(value, user);
  }

  onEdge(value: Value, from: Block, to: Block): readonly Fact[] {
    if (!isLocal(value) || !this.analyses.dominators.isReachable(from)) return NO_FACTS;
    const before = this.at(value, from.last!);
    return from.successors.length < 2 ? before : withFactsAbout(value, this.factsOfEdge(from, to), before);
  }

  private factsOfEdge(from: Block, to: Block): readonly Fact[] {
    const bySource = (this.ofEdges ??= new Map()).get(to) ?? new Map<Block, Fact[]>();
    let facts = bySource.get(from);
    if (facts === undefined) {
      const found: Fact[] = (facts = []);
      this.readEdge(from.last!, to, (subject, fact) => subject === fact.left && found.push(fact));
      this.ofEdges.set(to, bySource.set(from, facts));
    }
    return facts;
  }

  private file(subject: Instruction, fact: Fact): void {
    if (this.facts === NOTHING_FILED) this.facts = table<Fact[] | undefined>(this.count, undefined);
    const facts = this.facts[subject.id];
    let outer = facts?.[facts.length - 1];
    while (outer !== undefined && !this.analyses.dominators.dominates(outer.block, fact.block)) outer = outer.outer;
    fact.outer = outer;
    this.facts[subject.id] = appended(facts, fact);
  }

  private readEdge(terminator: Instruction, to: Block, emit: Emit): void {
    const { op, operands, blocks } = terminator,
      condition = operands[0],
      sink: FactSink = { source: terminator, block: to, resolve: this.resolve, emit };
    if (op === Op.Br && blocks[0] !== blocks[1]) readCondition(condition, to === blocks[0], sink);
    if (op !== Op.Switch) return;
    const index = this.soleCase(terminator, to);
    if (index > 0) emitComparison(Op.ICmp, EQUAL, condition, operands[index], sink);
    if (index === 0) for (const value of operands.slice(1, 1 + MOST_PARTS)) emitComparison(Op.ICmp, UNEQUAL, condition, value, sink);
  }

  /** The index of the only edge of a switch that leads to a block, or -1. */
  private soleCase(terminator: Instruction, to: Block): number {
    let indices = (this.cases ??= new Map()).get(terminator);
    if (indices === undefined) {
      const found = (indices = new Map<Block, number>());
      terminator.blocks.forEach((block, index) => found.set(block, found.has(block) ? -1 : index));
      this.cases.set(terminator, indices);
    }
    return indices.get(to) ?? -1;
  }
}

function withFactsAbout(value: Value, added: readonly Fact[], facts: readonly Fact[]): readonly Fact[] {
  for (let i = added.length - 1; i >= 0; i--) if (added[i].left === value && !isErased(added[i].right)) facts = [added[i], ...facts];
  return facts;
}

type Emit = (subject: Instruction, fact: Fact) => void;

/** Where the facts that are being read hold, and what to do with them. */
interface FactSink {
  readonly source: Instruction;
  readonly block: Block;
  readonly resolve: (value: Value) => Value;
  readonly emit: Emit;
}

function readCondition(root: Value, rootIsTrue: boolean, sink: FactSink): void {
  const parts: [Value, boolean][] = [[root, rootIsTrue]];
  for (let i = 0; i < parts.length && i < MOST_PARTS; i++) {
    const condition = sink.resolve(parts[i][0]),
      isTrue = parts[i][1];
    if (!isLocal(condition)) continue;
    const { op, operands } = condition;
    // A condition that only its branch uses is never asked about.
    if (condition.useCount > 1 || op === Op.Trunc || condition !== parts[i][0])
      emitComparison(Op.ICmp, EQUAL, condition, boolean(condition.type, isTrue), sink);
    if (isComparison(op)) {
      const predicate = isTrue ? condition.predicate : invertedPredicate(op, condition.predicate),
        kind = op as Fact['op'];
      emitComparison(kind, predicate, operands[0], operands[1], sink);
      emitComparison(kind, swappedPredicate(predicate), operands[1], operands[0], sink);
    } else if (op === (isTrue ? Op.And : Op.Or)) {
      parts.push([operands[0], isTrue], [operands[1], isTrue]);
    } else if (op === Op.Select && integerIn(operands[isTrue ? 2 : 1])?.bits === (isTrue ? 0n : 1n)) {
      parts.push([operands[0], isTrue], [operands[isTrue ? 1 : 2], isTrue]);
    } else if (op === Op.Xor && integerIn(operands[1])?.bits === 1n) {
      parts.push([operands[0], !isTrue]);
    }
  }
}

function emitComparison(
  op: Fact['op'],
  predicate: number,
  writtenLeft: Value,
  writtenRight: Value,
  { source, block, resolve, emit }: FactSink,
): void {
  const left = resolve(writtenLeft),
    right = resolve(writtenRight);
  if (!isLocal(left) || left === right) return;
  emit(left, { op, predicate, left, right, writtenLeft, writtenRight, source, block, outer: undefined });
  if (left.operands.length === 0) return;
  const inner = resolve(left.operands[0]);
  const hasOneVariable =
    isCast(left.op) ||
    (isBinary(left.op) && isConstant(left.operands[1])) ||
    (intrinsicOf(left) !== undefined && left.operands.every((operand, i) => i === 0 || isConstant(operand)));
  if (hasOneVariable && isLocal(inner) && inner !== left)
    emit(inner, { op, predicate, left, right, writtenLeft, writtenRight, source, block, outer: undefined });
}
