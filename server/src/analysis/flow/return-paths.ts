import { emptyList } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import type { Block } from '../../ir/values';
import { table } from '../tables';
import type { Dominators } from './dominators';

const MOST_STEPS = 32;

/** For each block, one shortest path to a `ret`. What is not on that path cannot be on all of them. */
export class ReturnPaths {
  /** By block id, the number of edges on its path, or -1 where it has none. */
  private readonly distances: number[];
  /** By block id, the block that follows it. */
  private readonly next: (Block | undefined)[];

  constructor({ order, rank }: Dominators) {
    const distances = (this.distances = table(rank.length, -1));
    const next = (this.next = table<Block | undefined>(rank.length, undefined));
    const found = emptyList<Block>();
    for (let i = 0; i < order.length; i++) {
      if (order[i].last!.op !== Op.Ret) continue;
      distances[order[i].id] = 0;
      found.push(order[i]);
    }
    for (let i = 0; i < found.length; i++) {
      const { id, predecessors } = found[i];
      for (let k = 0; k < predecessors.length; k++) {
        const from = predecessors[k];
        if (distances[from.id] >= 0) continue;
        distances[from.id] = distances[id] + 1;
        next[from.id] = found[i];
        found.push(from);
      }
    }
  }

  /** False only where `from` has such a path, and that does not enter `block` after it has left `from`. */
  mayPass(from: Block, block: Block): boolean {
    const { distances } = this;
    if (distances[from.id] < 0) return true;
    const steps = distances[from.id] - distances[block.id];
    if (distances[block.id] < 0 || steps <= 0) return false;
    let reached = from;
    for (let left = Math.min(steps, MOST_STEPS); left > 0; left--) reached = this.next[reached.id]!;
    return reached === block || steps > MOST_STEPS;
  }
}
