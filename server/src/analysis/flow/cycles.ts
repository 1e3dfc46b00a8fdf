import type { Block } from '../../ir/values';
import type { Dominators } from './dominators';
import { table } from '../tables';

/** How many blocks a search for a path looks at before it takes there to be one. */
const MOST_SEARCHED = 32;

/** The strongly connected components of the reachable blocks, numbered so that no edge leads to a lower number. */
export class Cycles {
  private readonly component: number[];
  private readonly isCyclic: boolean[] = [];
  private leaves: boolean[] | undefined = undefined;

  constructor(private readonly dominators: Dominators) {
    const component = (this.component = table(dominators.rank.length, -1));
    for (const root of dominators.order) {
      if (component[root.id] >= 0) continue;
      const number = (component[root.id] = this.isCyclic.push(false) - 1);
      for (let pending = [root], block; (block = pending.pop()) !== undefined;) {
        for (const predecessor of block.predecessors) {
          if (component[predecessor.id] < 0 && dominators.isReachable(predecessor)) {
            component[predecessor.id] = number;
            pending.push(predecessor);
          }
          if (component[predecessor.id] === number) this.isCyclic[number] = true;
        }
      }
    }
  }

  orderOf(block: Block): number {
    return this.component[block.id];
  }

  isInCycle(block: Block): boolean {
    return this.isCyclic[this.component[block.id]];
  }

  /** False only where no path of one edge or more leads from one to the other. */
  mayReach(from: Block, to: Block): boolean {
    const goal = this.orderOf(to),
      start = this.orderOf(from);
    if (start >= goal) return start === goal && this.isInCycle(to);
    if (this.dominators.dominates(from, to)) return true;
    const seen = new Set([from]);
    for (const block of seen) {
      if (this.orderOf(block) === goal || seen.size + block.successors.length > MOST_SEARCHED) return true;
      for (const successor of block.successors) if (this.orderOf(successor) <= goal) seen.add(successor);
    }
    return false;
  }

  /** Whether a path leads from the block out of the function, or it is caught in an endless loop. */
  mayLeave(block: Block): boolean {
    if (this.leaves === undefined) {
      const leaves = (this.leaves = table(this.component.length, false));
      for (let pending = this.dominators.order.filter(exit => exit.successors.length === 0), next; (next = pending.pop()) !== undefined;) {
        if (leaves[next.id]) continue;
        leaves[next.id] = true;
        for (const predecessor of next.predecessors) pending.push(predecessor);
      }
    }
    return this.leaves[block.id];
  }
}
