/** What branches, switches and `assume` say about values, and where that holds. */
import { appended } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import { type Block, type Instruction, type Value, isLocal } from '../../ir/values';
import type { Dominators } from '../flow/dominators';
import { intrinsicOf } from '../memory/effects';
import type { Promotion } from '../memory/promotion';
import { type FunctionAnalyses, isErased } from '../function-analyses';
import { table } from '../tables';
import { ConditionReader, type Fact, NO_FACTS } from './condition-reader';

export { type Fact, invertedPredicate } from './condition-reader';

/** How many facts are looked at for one question. */
const MOST_FACTS = 16;

const NOTHING_FILED = table<Fact[] | undefined>(0, undefined);

/** Stays true under rewrites, as long as none changes what an instruction computes without replacing it. */
export class Conditions {
  private readonly dominators: Dominators;
  /** By value id, in the order of a walk down the dominator tree. */
  private facts: (Fact[] | undefined)[] = NOTHING_FILED;
  /** The facts of the edges into phis, by a number for the edge. */
  private ofEdges: Map<number, readonly Fact[]> | undefined = undefined;
  /** Ids are below this. */
  private readonly count: number;
  private readonly reader: ConditionReader;

  /** With a `promotion`, the facts about a promoted load are filed under its source. */
  constructor(
    private readonly analyses: FunctionAnalyses,
    promotion?: Promotion,
  ) {
    this.count = analyses.body.values.length + (promotion?.phis.length ?? 0);
    const dominators = (this.dominators = analyses.dominators),
      reader = (this.reader = new ConditionReader(dominators, promotion)),
      blocks = dominators.treeOrder;
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i],
        from = dominators.parentOf(block);
      if (from !== undefined && from.last!.blocks.length > 1 && this.isOnlyWayIn(from, block)) this.file(reader.ofEdge(from.last!, block));
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        if (instruction.op === Op.Call && intrinsicOf(instruction)?.name === 'assume' && instruction.operands.length > 1)
          this.file(reader.ofAssumption(instruction));
      }
    }
  }

  /** Whether anything at all is known of the value anywhere. Cheap. */
  concerns(value: Value): boolean {
    return this.filedUnder(value) !== undefined;
  }

  /** The facts about a value that hold when `instruction` starts, nearest first. */
  at(value: Value, instruction: Instruction): readonly Fact[] {
    const facts = this.filedUnder(value);
    return facts === undefined ? NO_FACTS : this.holdingAt(facts, value, instruction);
  }

  /** The facts about an operand that hold where it is read: for a phi, on its edge. */
  atUse(user: Instruction, index: number): readonly Fact[] {
    const value = user.operands[index];
    return user.op === Op.Phi ? this.onEdge(value, user.blocks[index], user.block!) : this.at(value, user);
  }

  onEdge(value: Value, from: Block, to: Block): readonly Fact[] {
    if (!isLocal(value) || !this.dominators.isReachable(from)) return NO_FACTS;
    let facts = this.at(value, from.last!);
    if (from.last!.blocks.length < 2 || !this.mayBeTested(value, from.last!)) return facts;
    const added = this.factsOfEdge(from, to);
    for (let i = added.length - 1; i >= 0; i--) {
      const { subject, left, right } = added[i];
      if (subject === left && left === value && !isErased(right)) facts = [added[i], ...facts];
    }
    return facts;
  }

  private holdingAt(facts: readonly Fact[], value: Value, instruction: Instruction): readonly Fact[] {
    const place = this.dominators.treeIndexOf(instruction.block!);
    let low = 0;
    for (let high = facts.length; low < high;) {
      const middle = (low + high) >> 1,
        { treeStart, source } = facts[middle];
      const isAfter =
        treeStart > place ||
        (treeStart === place && source.op === Op.Call && (isErased(source) || !this.analyses.precedes(source, instruction)));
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
        place < fact.treeEnd &&
        !isErased(fact.left) &&
        (fact.left === value || this.reader.resolve(fact.left.operands[0]) === value) &&
        !isErased(fact.right) &&
        !(fact.source.op === Op.Call && isErased(fact.source))
      )
        found = appended(found, fact);
    }
    return found ?? NO_FACTS;
  }

  private filedUnder(value: Value): Fact[] | undefined {
    const id = value.op < Op.Global ? (value as Instruction).id : -1;
    return id >= 0 && id < this.facts.length ? this.facts[id] : undefined;
  }

  /** False only where a branch's edges have no fact whose left side is the value. */
  private mayBeTested(value: Value, { op, operands }: Instruction): boolean {
    if (op !== Op.Br) return op === Op.Switch && this.reader.resolve(operands[0]) === value;
    const condition = this.reader.resolve(operands[0]);
    if (condition === value || condition.op !== Op.ICmp) return true;
    return this.reader.resolve(condition.operands[0]) === value || this.reader.resolve(condition.operands[1]) === value;
  }

  /** Whether every path to a block comes by one edge from its immediate dominator. */
  private isOnlyWayIn(from: Block, to: Block): boolean {
    const { predecessors } = to;
    return predecessors.length === 1
      ? predecessors[0] === from
      : this.dominators.edgeDominates(from, to, to) && predecessors.includes(from);
  }

  private factsOfEdge(from: Block, to: Block): readonly Fact[] {
    const edge = from.id * this.dominators.rank.length + to.id;
    let facts = this.ofEdges?.get(edge);
    if (facts === undefined) (this.ofEdges ??= new Map()).set(edge, (facts = this.reader.ofEdge(from.last!, to)));
    return facts;
  }

  private file(added: readonly Fact[]): void {
    for (let i = 0; i < added.length; i++) {
      if (this.facts === NOTHING_FILED) this.facts = table<Fact[] | undefined>(this.count, undefined);
      const fact = added[i],
        facts = this.facts[fact.subject.id];
      let outer = facts?.[facts.length - 1];
      while (outer !== undefined && outer.treeEnd <= fact.treeStart) outer = outer.outer;
      fact.outer = outer;
      this.facts[fact.subject.id] = appended(facts, fact);
    }
  }
}
