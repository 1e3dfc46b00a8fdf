/** The code that may run: what constant propagation finds executable, less what follows a call that never returns. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import type { Solution } from '../analysis/propagation/solver';
import { table } from '../analysis/tables';
import { isUndefined } from '../ir/constants';
import { emptyList } from '../ir/lists';
import { Op } from '../ir/opcodes';
import { isBoolean } from '../ir/types';
import type { Block, Instruction } from '../ir/values';

/** What a walk towards the entry should do at an instruction. */
export const enum Walk {
  Continue,
  EndPath,
  Fail,
}

/** How many instructions one walk looks at before it gives up. */
const LONGEST_WALK = 2000;

/** `store i1 true, ptr poison` is how LLVM marks code as unreachable without changing the control flow. */
export const marksUnreachable = ({ op, operands }: Instruction): boolean =>
  op === Op.Store && isUndefined(operands[1]) && isBoolean(operands[0].type);

export class RunningCode {
  /** In reverse postorder. */
  readonly blocks: readonly Block[];
  readonly calls: Instruction[] = emptyList();
  readonly returns: Instruction[] = emptyList();
  /** By block id, the last of its instructions that runs. */
  private readonly lastRun: (Instruction | undefined)[];
  /** All walks share it, so that together they take linear time. */
  private budget: number;
  /** The last block that dominates every `ret`. */
  private lastCommon: Block | undefined = undefined;

  constructor(
    private readonly analyses: FunctionAnalyses,
    private readonly solution: Solution,
    private readonly callees: { neverReturns(call: Instruction): boolean },
  ) {
    const { blocks, values } = analyses.body;
    this.lastRun = table<Instruction | undefined>(blocks.length, undefined);
    this.budget = 10 * LONGEST_WALK + 4 * values.length;
    const { order } = analyses.dominators;
    this.blocks = this.scanFrom(blocks[0]) === order.length ? order : order.filter(this.runs, this);
  }

  lastIn(block: Block): Instruction {
    return this.lastRun[block.id]!;
  }

  includes({ block, id }: Instruction): boolean {
    return block !== undefined && id <= (this.lastRun[block.id]?.id ?? -1);
  }

  takes(from: Block, to: Block): boolean {
    const last = from.last!;
    if (this.lastRun[from.id] !== last || !this.solution.isFeasible(from, to)) return false;
    return last.op !== Op.Invoke || to !== last.blocks[0] || !this.callees.neverReturns(last);
  }

  /** Whether every call of the function that returns has run the instruction. */
  isUnconditional({ block }: Instruction): boolean {
    const { dominators } = this.analyses;
    if (this.lastCommon === undefined) {
      this.lastCommon = this.returns[0]?.block ?? this.blocks[0];
      for (const ret of this.returns)
        while (!dominators.dominates(this.lastCommon, ret.block!)) this.lastCommon = dominators.parentOf(this.lastCommon)!;
    }
    return dominators.dominates(block!, this.lastCommon);
  }

  /**
   * Follows every path back from an instruction, and asks `judge` about each instruction on the way. Says whether every
   * path was ended before it came to the entry. A path also ends at an edge that `isExcused`.
   */
  walkBack(start: Instruction, judge: (instruction: Instruction) => Walk, isExcused?: (from: Block, to: Block) => boolean): boolean {
    const floor = Math.max(0, this.budget - LONGEST_WALK),
      pending: Block[] = [];
    let seen: Set<Block> | undefined;
    for (let block = start.block!, instruction = start.previous; ; instruction = block.last) {
      let step = Walk.Continue;
      for (; instruction !== undefined && step === Walk.Continue; instruction = instruction.previous)
        step = --this.budget < floor ? Walk.Fail : judge(instruction);
      if (step === Walk.Fail) return false;
      if (step === Walk.Continue) {
        if (block === this.blocks[0] || (this.budget -= block.predecessors.length) < floor) return false;
        for (let i = 0; i < block.predecessors.length; i++) {
          const from = block.predecessors[i];
          if (seen?.has(from) || !this.takes(from, block) || isExcused?.(from, block)) continue;
          (seen ??= new Set()).add(from);
          pending.push(from);
        }
      }
      if (pending.length === 0) return true;
      block = pending.pop()!;
    }
  }

  /** Gives the number of blocks that run. */
  private scanFrom(entry: Block): number {
    const { lastRun } = this;
    let count = 0;
    for (let pending = [entry], block; (block = pending.pop()) !== undefined;) {
      if (lastRun[block.id] !== undefined) continue;
      lastRun[block.id] = this.scan(block);
      count++;
      const successors = block.last!.blocks;
      for (let i = 0; i < successors.length; i++)
        if (lastRun[successors[i].id] === undefined && this.takes(block, successors[i])) pending.push(successors[i]);
    }
    return count;
  }

  private runs(block: Block): boolean {
    return this.lastRun[block.id] !== undefined;
  }

  private scan(block: Block): Instruction {
    for (let instruction = block.first!; ; instruction = instruction.next!) {
      const { op, next } = instruction;
      if (op === Op.Call || op === Op.Invoke || op === Op.CallBr) this.calls.push(instruction);
      else if (op === Op.Ret) this.returns.push(instruction);
      if (next === undefined) return instruction;
      if (op === Op.Call ? this.callees.neverReturns(instruction) : op === Op.Store && marksUnreachable(instruction)) return instruction;
    }
  }
}
