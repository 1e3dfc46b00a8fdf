/** The order in which a rewritten function's blocks are written, once straight chains of them are merged. */
import { Op, isTerminator } from '../ir/opcodes';
import type { Block, Instruction } from '../ir/values';
import type { Chunk } from '../syntax/chunk';
import type { Span } from '../syntax/problem';
import { mergeableSuccessor, mergingBranches } from './control-flow';
import { type Edit, type EditList, normalised } from './edit-list';
import type { Rewriter } from './rewriter';

const REST_OF_LINE = /[ \t]*(?:;[^\r\n]*)?(?:\r\n|\n|\r)?/y;

export class BlockLayout {
  /** The blocks that stay. One that is merged comes right after the one that it continues. */
  readonly order: Block[] = [];
  /** For a block that is merged, the first of its chain, whose name stands for it. */
  readonly heads = new Map<Block, Block>();
  /** The branches between merged blocks. */
  readonly droppedBranches = new Set<Instruction>();

  constructor(private readonly rewriter: Rewriter) {
    const { analyses } = rewriter;
    const blocks = analyses.body.blocks.filter(({ erased }) => !erased);
    const continuations = new Map<Block, Block>();
    for (const block of blocks) {
      // A later rewrite may have given the target another way in, or a phi.
      const target = mergingBranches.has(block.last!) ? mergeableSuccessor(block) : undefined;
      if (target !== undefined && target.first!.op !== Op.Phi && analyses.dominators.isReachable(block)) continuations.set(block, target);
    }
    const merged = new Set(continuations.values());
    for (const head of blocks) {
      if (merged.has(head)) continue;
      this.order.push(head);
      for (let block = head, next; (next = continuations.get(block)) !== undefined; block = next) {
        this.droppedBranches.add(block.last!);
        this.heads.set(next, head);
        this.order.push(next);
      }
    }
  }

  /** Finishes a function's edits, and moves each merged block that does not already follow the one that it continues. */
  finish(chunk: Chunk, list: EditList): Edit[] {
    const moves = this.moves();
    if (moves.size === 0) return list.finish();
    const ends = this.blockEnds(chunk.text);
    const edits = list.finish(new Set(ends));
    const moved = [...moves.values()].flat().toSorted((a, b) => a.id - b.id);
    const spanOf = ({ id }: Block): Span => ({ start: ends[id - 1], end: ends[id] });
    const { texts, others } = cutOut(chunk, moved.map(spanOf), normalised(edits));
    const textOf = new Map(moved.map((block, i) => [block, /\s$/.test(texts[i]) ? texts[i] : `${texts[i]} `]));
    const insertions = [...moves].map(([{ id }, blocks]) => ({
      chunk,
      start: ends[id],
      end: ends[id],
      text: blocks.map(block => textOf.get(block)).join(''),
    }));
    return [...insertions, ...others, ...moved.map(block => ({ chunk, ...spanOf(block), text: '' }))];
  }

  /** For a block that stays in its place, those that are moved to its end. */
  private moves(): Map<Block, Block[]> {
    const moves = new Map<Block, Block[]>();
    if (this.heads.size === 0) return moves;
    const inText = this.order.toSorted((a, b) => a.id - b.id);
    const followers = new Map(inText.map((block, i) => [block, inText[i + 1]]));
    let fixed = this.order[0];
    for (const block of this.order) {
      if (!this.heads.has(block) || (!moves.has(fixed) && followers.get(fixed) === block)) fixed = block;
      else if (moves.get(fixed)?.push(block) === undefined) moves.set(fixed, [block]);
    }
    return moves;
  }

  /** By block id, where the line of its written terminator ends. The comments above a label go with that label's block. */
  private blockEnds(text: string): number[] {
    const { analyses, originalCount } = this.rewriter;
    const terminators = analyses.body.values.slice(0, originalCount).filter(({ op }) => isTerminator(op));
    return terminators.map(({ end }) => {
      REST_OF_LINE.lastIndex = end;
      return end + REST_OF_LINE.exec(text)![0].length;
    });
  }
}

/** The edited text of each span, and the edits that lie in none. Spans and edits are in order. */
function cutOut({ text }: Chunk, spans: readonly Span[], edits: readonly Edit[]): { texts: string[]; others: Edit[] } {
  const others: Edit[] = [];
  let next = 0;
  const texts = spans.map(({ start, end }) => {
    for (; next < edits.length && edits[next].start < start; next++) others.push(edits[next]);
    let offset = start;
    let edited = '';
    for (; next < edits.length && edits[next].start < end; offset = edits[next++].end) {
      edited += text.slice(offset, edits[next].start) + edits[next].text;
    }
    return edited + text.slice(offset, end);
  });
  return { texts, others: [...others, ...edits.slice(next)] };
}
