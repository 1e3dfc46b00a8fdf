import { emptyList } from '../../ir/lists';
import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import { type Block, type Instruction, NO_BLOCKS } from '../../ir/values';
import { table } from '../tables';

/** The tables of every function that has a single block. */
const ONLY_ZERO = table(1, 0);
const ONLY_ONE = table(1, 1);
const NO_PARENT = table<Block | undefined>(1, undefined);
const NO_SUCCESSORS = table<readonly Block[]>(1, NO_BLOCKS);

/** Which blocks can be reached, in what order, and which dominate which. Lengauer and Tarjan's method, without recursion. */
export class Dominators {
  /** The reachable blocks in reverse postorder: each comes after those that dominate it. */
  readonly order: readonly Block[];
  /** By block id, its place in `order`, or -1. */
  readonly rank: number[];
  /** Whether some reachable block is in a cycle. */
  readonly hasCycles: boolean = false;
  /** By block id. A rewrite that takes edges away gives the terminator another list, so these stay as they were. */
  private readonly successors: (readonly Block[])[];
  private readonly parents: (Block | undefined)[];
  /** A block dominates those whose `entered` lies in its own `entered` up to `entered + size`. */
  private readonly entered: number[];
  private readonly size: number[];
  private cachedTreeOrder: readonly Block[] | undefined = undefined;

  constructor({ blocks }: FunctionBody) {
    const count = blocks.length;
    if (count === 1 && blocks[0].successors.length === 0) {
      this.order = this.cachedTreeOrder = [blocks[0]];
      this.rank = this.entered = ONLY_ZERO;
      this.successors = NO_SUCCESSORS;
      this.parents = NO_PARENT;
      this.size = ONLY_ONE;
      return;
    }
    const preorder = table(count, -1);
    const edges = (this.successors = table<readonly Block[]>(count, NO_BLOCKS));
    const visited: Block[] = [blocks[0]];
    const treeParent = [0];
    /** By preorder number, how many of the block's edges have been followed. */
    const followed = [0];
    const order = emptyList<Block>();
    const rank = (this.rank = table(count, -1));
    preorder[0] = 0;
    edges[0] = blocks[0].successors;
    for (let top = 0; rank[0] < 0;) {
      const block = visited[top];
      const successors = edges[block.id];
      if (followed[top] === successors.length) {
        rank[block.id] = order.push(block);
        top = treeParent[top];
        continue;
      }
      // The last successor first, so that the reverse postorder tends to follow the text.
      const successor = successors[successors.length - 1 - followed[top]++];
      if (preorder[successor.id] < 0) {
        edges[successor.id] = successor.successors;
        treeParent.push(top);
        followed.push(0);
        top = preorder[successor.id] = visited.push(successor) - 1;
      } else if (rank[successor.id] < 0) {
        this.hasCycles = true;
      }
    }
    // oxlint-disable-next-line unicorn/no-array-reverse -- The list is our own.
    this.order = order.reverse();
    for (let i = 0; i < order.length; i++) rank[order[i].id] = i;

    const dominator = immediateDominators(visited, preorder, treeParent);
    this.parents = table<Block | undefined>(count, undefined);
    this.size = table(count, 1);
    this.entered = table(count, 0);
    for (let i = visited.length - 1; i > 0; i--) {
      const { id } = visited[i],
        parent = (this.parents[id] = visited[dominator[i]]);
      // Until the next loop, `entered` is the offset within the parent's subtree.
      this.entered[id] = this.size[parent.id];
      this.size[parent.id] += this.size[id];
    }
    for (let i = 1; i < visited.length; i++) this.entered[visited[i].id] += this.entered[visited[dominator[i]].id];
  }

  isReachable(block: Block): boolean {
    return this.rank[block.id] >= 0;
  }

  /** The reachable blocks in the order of a walk down the tree: each is followed by all that it dominates. */
  get treeOrder(): readonly Block[] {
    if (this.cachedTreeOrder !== undefined) return this.cachedTreeOrder;
    const { order, entered } = this,
      blocks = order.slice();
    for (let i = 0; i < order.length; i++) blocks[entered[order[i].id]] = order[i];
    return (this.cachedTreeOrder = blocks);
  }

  treeIndexOf(block: Block): number {
    return this.entered[block.id];
  }

  /** How many blocks it dominates, itself included. */
  treeSizeOf(block: Block): number {
    return this.size[block.id];
  }

  /** The immediate dominator. */
  parentOf(block: Block): Block | undefined {
    return this.parents[block.id];
  }

  /** A block dominates itself, and every block dominates one that cannot be reached. */
  dominates(a: Block, b: Block): boolean {
    if (this.rank[b.id] < 0) return true;
    const offset = this.entered[b.id] - this.entered[a.id];
    return this.rank[a.id] >= 0 && offset >= 0 && offset < this.size[a.id];
  }

  /**
   * The successors that a reachable block had when the tree was made. Phis must be placed by these: without the edges that
   * rewrites have taken away since, a loop may seem to have no way in, and a value in it to be its own source.
   */
  successorsOf(block: Block): readonly Block[] {
    return this.successors[block.id];
  }

  /** Whether every path to `block` takes the edge. Of two edges between the same blocks, neither dominates. */
  edgeDominates(from: Block, to: Block, block: Block): boolean {
    if (!this.dominates(to, block)) return false;
    let edges = 0;
    const { predecessors } = to;
    for (let i = 0; i < predecessors.length; i++)
      if (predecessors[i] === from ? ++edges > 1 : !this.dominates(to, predecessors[i])) return false;
    return true;
  }

  /** Whether `value` has been computed whenever `user` reads its operand `index`. Ids must still follow the text. */
  isAvailable(value: Instruction, user: Instruction, index: number): boolean {
    const home = value.block,
      isPhi = user.op === Op.Phi,
      place = isPhi ? user.blocks[index] : user.block!;
    if (home === undefined || this.rank[place.id] < 0) return true;
    if (value.op === Op.Invoke)
      return (isPhi && place === home && user.block === value.blocks[0]) || this.edgeDominates(home, value.blocks[0], place);
    return home === place ? isPhi || value.id < user.id : this.dominates(home, place);
  }
}

/** Works on preorder numbers throughout. */
function immediateDominators(visited: readonly Block[], preorder: readonly number[], treeParent: readonly number[]): number[] {
  const count = visited.length,
    dominator = table(count, 0);
  if (count <= 2) return dominator;
  const semi = table(count, 0),
    best = table(count, 0),
    ancestor = table(count, -1);
  const bucketHead = table(count, -1),
    bucketNext = table(count, -1),
    path: number[] = [];
  for (let i = 0; i < count; i++) semi[i] = best[i] = i;
  const lowestOnPath = (node: number): number => {
    for (let i = node; ancestor[ancestor[i]] >= 0; i = ancestor[i]) path.push(i);
    while (path.length > 0) {
      const i = path.pop()!,
        above = ancestor[i];
      if (semi[best[above]] < semi[best[i]]) best[i] = best[above];
      ancestor[i] = ancestor[above];
    }
    return best[node];
  };
  for (let node = count - 1; node > 0; node--) {
    const { predecessors } = visited[node];
    for (let i = 0; i < predecessors.length; i++) {
      const from = preorder[predecessors[i].id];
      if (from >= 0) semi[node] = Math.min(semi[node], from <= node ? from : semi[lowestOnPath(from)]);
    }
    const parent = (ancestor[node] = treeParent[node]);
    if (semi[node] === parent) {
      dominator[node] = parent;
    } else {
      bucketNext[node] = bucketHead[semi[node]];
      bucketHead[semi[node]] = node;
    }
    for (let i = bucketHead[parent]; i >= 0; i = bucketNext[i]) {
      const lowest = lowestOnPath(i);
      dominator[i] = semi[lowest] < semi[i] ? lowest : parent;
    }
    bucketHead[parent] = -1;
  }
  for (let node = 1; node < count; node++) if (dominator[node] !== semi[node]) dominator[node] = dominator[dominator[node]];
  return dominator;
}
