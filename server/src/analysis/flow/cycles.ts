import { emptyList } from '../../ir/lists';
import type { Block } from '../../ir/values';
import type { Dominators } from './dominators';
import { table } from '../tables';

/** How many blocks a search for a path looks at before it takes there to be one. */
const MOST_SEARCHED = 32;

/** The strongly connected components of the reachable blocks, numbered so that no edge leads to a lower number. */
export class Cycles {
  private readonly component: number[];
  private readonly isCyclic = emptyList<boolean>();
  private leaves: boolean[] | undefined = undefined;

  constructor(private readonly dominators: Dominators) {
    const { order, rank, hasCycles } = dominators;
    const component = (this.component = hasCycles ? table(rank.length, -1) : rank);
    if (!hasCycles) return;
    const pending = emptyList<Block>();
    for (let i = 0; i < order.length; i++) {
      if (component[order[i].id] >= 0) continue;
      const number = (component[order[i].id] = this.isCyclic.push(false) - 1);
      for (let block: Block | undefined = order[i]; block !== undefined; block = pending.pop()) {
        const { predecessors } = block;
        for (let k = 0; k < predecessors.length; k++) {
          const { id } = predecessors[k];
          if (component[id] < 0 && rank[id] >= 0) {
            component[id] = number;
            pending.push(predecessors[k]);
          }
          if (component[id] === number) this.isCyclic[number] = true;
        }
      }
    }
  }

  orderOf(block: Block): number {
    return this.component[block.id];
  }

  isInCycle(block: Block): boolean {
    return this.dominators.hasCycles && this.isCyclic[this.component[block.id]];
  }

  /** False only where no path of one edge or more leads from one to the other. */
  mayReach(from: Block, to: Block): boolean {
    const goal = this.orderOf(to),
      start = this.orderOf(from);
    if (start >= goal) return start === goal && this.isInCycle(to);
    if (this.dominators.dominates(from, to)) return true;
    const seen = [from];
    for (let next = 0; next < seen.length; next++) {
      const { id, successors } = seen[next];
      if (this.component[id] === goal || seen.length + successors.length > MOST_SEARCHED) return true;
      for (let i = 0; i < successors.length; i++)
        if (this.component[successors[i].id] <= goal && !seen.includes(successors[i])) seen.push(successors[i]);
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
        for (let i = 0; i < next.predecessors.length; i++) pending.push(next.predecessors[i]);
      }
    }
    return this.leaves[block.id];
  }
}
