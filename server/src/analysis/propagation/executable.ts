import { Op } from '../../ir/opcodes';
import type { Block, Instruction } from '../../ir/values';
import type { FunctionAnalyses } from '../function-analyses';
import { table } from '../tables';
import { ALL, type Successors, includes, listOf } from './edges';

const enum Progress {
  Unreached,
  Pending,
  Visited,
}

/** The blocks and edges that the solver has found may run, and which of the blocks it has yet to visit. */
export class ExecutableCode {
  /** By block id. */
  private readonly progress: Progress[];
  /** By block id, the successors that it may take. */
  readonly taken: (Successors | undefined)[];
  /** How many blocks have become executable but have not been visited. */
  pendingBlocks = 0;
  /** The visited blocks whose phis have a new entry. */
  pendingJoins: Set<Block> | undefined = undefined;
  /** The lowest rank that a pending block may have. */
  private cursor = 0;

  /** `promotedPhis` is indexed by block id. */
  constructor(
    private readonly analyses: FunctionAnalyses,
    private readonly promotedPhis: readonly (readonly Instruction[] | undefined)[] | undefined,
  ) {
    const { blocks } = analyses.body;
    this.progress = table(blocks.length, Progress.Unreached);
    this.taken = table<Successors | undefined>(blocks.length, undefined);
    this.reach(blocks[0]);
  }

  has(block: Block): boolean {
    return this.progress[block.id] !== Progress.Unreached;
  }

  hasEdge(from: Block, to: Block): boolean {
    const taken = this.taken[from.id];
    return taken === ALL || (taken !== undefined && includes(taken, to));
  }

  /** Takes the pending block that comes first in reverse postorder, so that a phi outside a loop has all its entries when it is first visited. */
  nextBlock(): Block {
    const { order } = this.analyses.dominators;
    while (this.progress[order[this.cursor].id] !== Progress.Pending) this.cursor++;
    const block = order[this.cursor];
    this.progress[block.id] = Progress.Visited;
    this.pendingBlocks--;
    return block;
  }

  take(terminator: Instruction, successors: Successors): void {
    const { id } = terminator.block!,
      before = this.taken[id];
    if (successors === before) return;
    const blocks = listOf(successors, terminator);
    this.taken[id] = successors === ALL || before === undefined ? successors : new Set([...listOf(before, terminator), ...blocks]);
    for (let i = 0; i < blocks.length; i++) if (before === undefined || !includes(before, blocks[i])) this.reach(blocks[i]);
  }

  private reach(block: Block): void {
    const progress = this.progress[block.id];
    if (progress === Progress.Unreached) {
      const rank = this.analyses.dominators.rank[block.id];
      this.progress[block.id] = Progress.Pending;
      this.cursor = this.pendingBlocks++ === 0 ? rank : Math.min(this.cursor, rank);
    } else if (progress === Progress.Visited && (block.first!.op === Op.Phi || this.promotedPhis?.[block.id] !== undefined)) {
      (this.pendingJoins ??= new Set()).add(block);
    }
  }
}
