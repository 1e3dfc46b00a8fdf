import type { Block } from '../../ir/values';
import { table } from '../tables';
import type { Dominators } from './dominators';

const NO_EDGE = 0x3fffffff;
/** So many edges share a leaf of the segment tree, since it is quicker to look at each than to descend further. */
const EDGES_PER_LEAF = 16;

/**
 * Iterated dominance frontiers, found without the frontier of each block, which in nested loops has quadratic size.
 *
 * An edge into a join is on the frontier of a block if the block dominates the edge's source, and lies below the join's
 * immediate dominator. With the edges in the order of a walk down the dominator tree, the first condition is a range of
 * edges, and the second a bound on a number: the tree index of that dominator. A segment tree finds such edges.
 */
export class Frontiers {
  private readonly joins: Block[] = [];
  /** By tree index, how many edges leave the blocks before that one. */
  private readonly edgesBefore: number[] = [0];
  private readonly leafCount: number;
  /** For each node of the segment tree, the least and the greatest number among its edges. In `least`, the edges' own follow. */
  private readonly least: number[];
  private readonly greatest: number[];
  /** A search takes out the edges that it has found. These pairs of an index and its old value put them back. */
  private readonly undo: number[] = [];
  /** By block id, the last search that came to it. */
  private readonly foundBy: number[];
  private search = 0;

  constructor(private readonly dominators: Dominators) {
    const { joins } = this;
    const blocks = dominators.treeOrder;
    for (let k = 0; k < blocks.length; k++) {
      const { successors } = blocks[k];
      for (let i = 0; i < successors.length; i++) if (dominators.parentOf(successors[i]) !== blocks[k]) joins.push(successors[i]);
      this.edgesBefore.push(joins.length);
    }
    let leafCount = 1;
    while (leafCount * EDGES_PER_LEAF < joins.length) leafCount *= 2;
    this.leafCount = leafCount;
    const least = (this.least = table(2 * leafCount + joins.length, NO_EDGE));
    const greatest = (this.greatest = table(2 * leafCount, -1));
    for (let i = 0; i < joins.length; i++) {
      const number = (least[2 * leafCount + i] = dominators.treeIndexOf(dominators.parentOf(joins[i])!));
      const leaf = leafCount + Math.floor(i / EDGES_PER_LEAF);
      least[leaf] = Math.min(least[leaf], number);
      greatest[leaf] = Math.max(greatest[leaf], number);
    }
    for (let node = leafCount - 1; node > 0; node--) {
      least[node] = Math.min(least[2 * node], least[2 * node + 1]);
      greatest[node] = Math.max(greatest[2 * node], greatest[2 * node + 1]);
    }
    this.foundBy = table(dominators.rank.length, 0);
  }

  /**
   * Visits each join on the iterated frontier of some reachable blocks, for as long as `visit` returns true. With a
   * `region`, it keeps to the joins that the region's block strictly dominates.
   */
  forEachIterated(blocks: readonly Block[], region: Block | undefined, visit: (join: Block) => boolean): void {
    const { dominators, edgesBefore, foundBy, least, undo } = this;
    const floor = region === undefined ? 0 : dominators.treeIndexOf(region);
    const search = ++this.search;
    const pending = blocks.slice();
    const found: Block[] = [];
    for (let goesOn = true; goesOn && pending.length > 0;) {
      const block = pending.pop()!;
      const index = dominators.treeIndexOf(block);
      this.take(
        1,
        0,
        this.leafCount * EDGES_PER_LEAF,
        edgesBefore[index],
        edgesBefore[index + dominators.treeSizeOf(block)],
        floor,
        index,
        found,
      );
      while (goesOn && found.length > 0) {
        const join = found.pop()!;
        if (foundBy[join.id] === search || (region !== undefined && !dominators.dominates(region, join))) continue;
        foundBy[join.id] = search;
        pending.push(join);
        goesOn = visit(join);
      }
    }
    while (undo.length > 0) {
      const value = undo.pop()!;
      least[undo.pop()!] = value;
    }
  }

  /** Takes the edges from `first` up to `end` whose number is from `floor` up to `ceiling`, under the node for `low` up to `high`. */
  private take(node: number, low: number, high: number, first: number, end: number, floor: number, ceiling: number, found: Block[]): void {
    const { least } = this;
    if (high <= first || end <= low || least[node] >= ceiling || this.greatest[node] < floor) return;
    let remaining = NO_EDGE;
    if (node >= this.leafCount) {
      for (let edge = low; edge < high && edge < this.joins.length; edge++) {
        const index = 2 * this.leafCount + edge;
        const number = least[index];
        if (edge >= first && edge < end && number >= floor && number < ceiling) {
          found.push(this.joins[edge]);
          this.undo.push(index, number);
          least[index] = NO_EDGE;
        } else if (number < remaining) {
          remaining = number;
        }
      }
    } else {
      const middle = (low + high) >> 1;
      this.take(2 * node, low, middle, first, end, floor, ceiling, found);
      this.take(2 * node + 1, middle, high, first, end, floor, ceiling, found);
      remaining = Math.min(least[2 * node], least[2 * node + 1]);
    }
    if (remaining === least[node]) return;
    this.undo.push(node, least[node]);
    least[node] = remaining;
  }
}
