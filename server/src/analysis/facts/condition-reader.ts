/** Takes the condition of a branch, a switch or an `assume` apart into the comparisons that it makes true. */
import { boolean, integerIn } from '../../ir/constants';
import { NO_ITEMS, appended } from '../../ir/lists';
import { INTEGER_PREDICATES, Op, Outcome, isBinary, isCast, swappedPredicate } from '../../ir/opcodes';
import { type Block, type Instruction, type Value, isConstant, isLocal } from '../../ir/values';
import type { Dominators } from '../flow/dominators';
import { intrinsicOf } from '../memory/effects';
import type { Promotion } from '../memory/promotion';

/**
 * A comparison that is true. Its `subject` is `left`, or the one variable operand of `left`, as `%x`
 * is in `(and %x, 3) eq 0`. That a condition `%c` holds is filed as `%c eq true`.
 */
export interface Fact {
  readonly subject: Instruction;
  readonly op: Op.ICmp | Op.FCmp;
  readonly predicate: number;
  readonly left: Instruction;
  readonly right: Value;
  /** The two as the text names them. They differ where a load stands for the value that it reads. */
  readonly writtenLeft: Value;
  readonly writtenRight: Value;
  /** The branch, switch or `assume`. */
  readonly source: Instruction;
  /**
   * It holds on the edge to a block, or from an `assume` on. That block has this index in a walk down the dominator tree,
   * and those that it dominates follow, below `treeEnd`.
   */
  readonly treeStart: number;
  readonly treeEnd: number;
  /** The next fact about the same value, which holds wherever this one does. */
  outer: Fact | undefined;
}

/** How far a condition is taken apart, and how many cases a default edge is told of. */
const MOST_PARTS = 8;

export const NO_FACTS: readonly Fact[] = NO_ITEMS;
const { eq: EQUAL, ne: UNEQUAL } = INTEGER_PREDICATES;

export const invertedPredicate = (op: Op, predicate: number): number =>
  predicate ^ (Outcome.Less | Outcome.Equal | Outcome.Greater | (op === Op.FCmp ? Outcome.Unordered : 0));

/** Whether its first operand is the only one that varies. */
function hasOneVariable(instruction: Instruction): boolean {
  const { op, operands } = instruction;
  if (op !== Op.Call) return isCast(op) || (isBinary(op) && isConstant(operands[1]));
  return intrinsicOf(instruction) !== undefined && operands.every((operand, i) => i === 0 || isConstant(operand));
}

interface Part {
  readonly condition: Value;
  readonly isTrue: boolean;
}

export class ConditionReader {
  /** Where the facts that are being read come from, and where they hold. */
  private source: Instruction | undefined = undefined;
  private block: Block | undefined = undefined;
  private facts: Fact[] | undefined = undefined;
  /** What the condition at hand has been taken apart into. */
  private parts: Part[] | undefined = undefined;
  private cases: Map<Instruction, Map<Block, number>> | undefined = undefined;

  constructor(
    private readonly dominators: Dominators,
    private readonly promotion: Promotion | undefined,
  ) {}

  /** The value that facts about another are filed under. */
  resolve(value: Value): Value {
    return value.op === Op.Load && this.promotion !== undefined ? this.promotion.resolve(value) : value;
  }

  ofEdge(terminator: Instruction, to: Block): readonly Fact[] {
    const { op, operands, blocks } = terminator;
    this.start(terminator, to);
    if (op === Op.Br && blocks[0] !== blocks[1]) this.readCondition(operands[0], to === blocks[0]);
    const index = op === Op.Switch ? this.soleCase(terminator, to) : -1;
    if (index > 0) this.add(Op.ICmp, EQUAL, operands[0], operands[index]);
    if (index === 0) for (let i = 1; i < operands.length && i <= MOST_PARTS; i++) this.add(Op.ICmp, UNEQUAL, operands[0], operands[i]);
    return this.facts ?? NO_FACTS;
  }

  ofAssumption(call: Instruction): readonly Fact[] {
    this.start(call, call.block!);
    this.readCondition(call.operands[0], true);
    return this.facts ?? NO_FACTS;
  }

  private start(source: Instruction, block: Block): void {
    this.source = source;
    this.block = block;
    this.facts = this.parts = undefined;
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

  private readCondition(condition: Value, isTrue: boolean): void {
    this.readPart(condition, isTrue);
    for (let i = 0; this.parts !== undefined && i < this.parts.length && i + 1 < MOST_PARTS; i++)
      this.readPart(this.parts[i].condition, this.parts[i].isTrue);
  }

  private readPart(written: Value, isTrue: boolean): void {
    const condition = this.resolve(written);
    if (!isLocal(condition)) return;
    const { op, operands } = condition;
    // A condition that only its branch uses is never asked about.
    if (condition.useCount > 1 || op === Op.Trunc || condition !== written)
      this.add(Op.ICmp, EQUAL, condition, boolean(condition.type, isTrue));
    if (op === Op.ICmp || op === Op.FCmp) {
      const predicate = isTrue ? condition.predicate : invertedPredicate(op, condition.predicate);
      this.add(op, predicate, operands[0], operands[1]);
      if (isLocal(operands[1])) this.add(op, swappedPredicate(predicate), operands[1], operands[0]);
    } else if (op === (isTrue ? Op.And : Op.Or)) {
      this.addPart(operands[0], isTrue);
      this.addPart(operands[1], isTrue);
    } else if (op === Op.Select && integerIn(operands[isTrue ? 2 : 1])?.bits === (isTrue ? 0n : 1n)) {
      this.addPart(operands[0], isTrue);
      this.addPart(operands[isTrue ? 1 : 2], isTrue);
    } else if (op === Op.Xor && integerIn(operands[1])?.bits === 1n) {
      this.addPart(operands[0], !isTrue);
    }
  }

  private addPart(condition: Value, isTrue: boolean): void {
    this.parts = appended(this.parts, { condition, isTrue });
  }

  private add(op: Fact['op'], predicate: number, writtenLeft: Value, writtenRight: Value): void {
    const left = this.resolve(writtenLeft),
      right = this.resolve(writtenRight);
    if (!isLocal(left) || left === right) return;
    const source = this.source!,
      block = this.block!,
      treeStart = this.dominators.treeIndexOf(block),
      treeEnd = treeStart + this.dominators.treeSizeOf(block);
    const inner = left.operands.length > 0 && hasOneVariable(left) ? this.resolve(left.operands[0]) : left,
      count = inner !== left && isLocal(inner) ? 2 : 1;
    for (let i = 0; i < count; i++) {
      const subject = i === 0 ? left : (inner as Instruction);
      const fact = { subject, op, predicate, left, right, writtenLeft, writtenRight, source, treeStart, treeEnd, outer: undefined };
      this.facts = appended(this.facts, fact);
    }
  }
}
