import { emptyList } from '../../ir/lists';
import type { Block } from '../../ir/values';
import { table } from '../tables';
import type { Dominators } from './dominators';

const NO_EDGE = 0x3fffffff;
/** Up to so many edges, it is quicker to look at each than to search the tree. */
const FEW_EDGES = 48;

/**
 * Iterated dominance frontiers, found without the frontier of each block, which in nested loops has quadratic size.
 *
 * An edge into a join is on the frontier of a block if the block dominates the edge's source, and lies below the join's
 * immediate dominator. With the edges in the order of a walk down the dominator tree, the first condition is a range of
 * edges, and the second a bound on a number: the tree index of that dominator. A segment tree finds such edges.
 */
export class Frontiers {
  /** For each edge, its target and its number. */
  private readonly joins = emptyList<Block>();
  private readonly numbers: number[] = [];
  /** By tree index, how many edges leave the blocks before that one. */
  private readonly edgesBefore: number[] = [0];
  /** Zero until the segment tree is built. */
  private leafCount = 0;
  /** For each node of the segment tree, the least and the greatest number among its edges. */
  private least: number[] = [];
  private greatest: number[] = [];
  /** A search takes out the edges that it has found. These pairs of a node and its old `least` put them back. */
  private readonly undo: number[] = [];
  /** By block id, the last search that came to it. */
  private readonly foundBy: number[];
  private search = 0;

  constructor(private readonly dominators: Dominators) {
    const { joins, numbers } = this;
    const blocks = dominators.treeOrder;
    this.foundBy = table(dominators.rank.length, 0);
    for (let k = 0; k < blocks.length; k++) {
      const successors = dominators.successorsOf(blocks[k]);
      for (let i = 0; i < successors.length; i++) {
        const parent = dominators.parentOf(successors[i])!;
        if (parent === blocks[k]) continue;
        joins.push(successors[i]);
        numbers.push(dominators.treeIndexOf(parent));
      }
      this.edgesBefore.push(joins.length);
    }
  }

  /**
   * Visits each join on the iterated frontier of some reachable blocks, for as long as `visit` returns true. With a
   * `region`, it keeps to the joins that the region's block strictly dominates.
   */
  forEachIterated(blocks: readonly Block[], region: Block | undefined, visit: (join: Block) => boolean): void {
    const { dominators, edgesBefore, foundBy, joins, numbers, undo } = this;
    const floor = region === undefined ? 0 : dominators.treeIndexOf(region);
    const search = ++this.search;
    const pending = blocks.slice();
    const found = emptyList<Block>();
    for (let goesOn = true; goesOn && pending.length > 0;) {
      const block = pending.pop()!;
      const index = dominators.treeIndexOf(block);
      const first = edgesBefore[index];
      const end = edgesBefore[index + dominators.treeSizeOf(block)];
      if (end - first <= FEW_EDGES) {
        for (let edge = first; edge < end; edge++) if (numbers[edge] >= floor && numbers[edge] < index) found.push(joins[edge]);
      } else {
        if (this.leafCount === 0) this.buildTree();
        this.take(1, 0, this.leafCount, first, end, floor, index, found);
      }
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
      this.least[undo.pop()!] = value;
    }
  }

  private buildTree(): void {
    const { numbers } = this;
    const leafCount = (this.leafCount = 1 << (32 - Math.clz32(numbers.length)));
    const least = (this.least = table(2 * leafCount, NO_EDGE));
    const greatest = (this.greatest = table(2 * leafCount, -1));
    for (let i = 0; i < numbers.length; i++) least[leafCount + i] = greatest[leafCount + i] = numbers[i];
    for (let node = leafCount - 1; node > 0; node--) {
      least[node] = Math.min(least[2 * node], least[2 * node + 1]);
      greatest[node] = Math.max(greatest[2 * node], greatest[2 * node + 1]);
    }
  }

  /** Takes the edges from `first` up to `end` whose number is from `floor` up to `ceiling`, under the node for `low` up to `high`. */
  private take(node: number, low: number, high: number, first: number, end: number, floor: number, ceiling: number, found: Block[]): void {
    const { least } = this;
    if (high <= first || end <= low || least[node] >= ceiling || this.greatest[node] < floor) return;
    let remaining = NO_EDGE;
    if (node >= this.leafCount) {
      found.push(this.joins[low]);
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
