/** The comments that LLVM prints beside a label: `; preds = %1, %2`, and `; <label>:3:` from before version 9. */
import type { Block } from '../ir/values';
import type { Span } from '../syntax/problem';
import { startOfLine } from '../syntax/strings';
import type { EditList } from './edit-list';

const PREDECESSORS = /( *|[ \t]*)(?:; preds = (%[^\r\n]*?)|; No predecessors!)(?=[ \t]*(?:[\r\n]|$))/y;
const OLD_LABEL = /(; <label>:)(\d+):?/y;
const NAME = /%(?:"[^"]*"|[-\w$.]+)/g;
const NAME_LIST = new RegExp(`^${NAME.source}(?:, ${NAME.source})*$`);
const COMMENT_COLUMN = 50;

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

export class BlockComments {
  private readonly byName: Map<string, Block>;

  constructor(
    private readonly text: string,
    blocks: readonly Block[],
    private readonly nameOf: (block: Block) => string,
    private readonly list: EditList,
  ) {
    this.byName = new Map(blocks.map(block => [`%${block.name}`, block]));
  }

  /** A block's label, or the comment in its place, with the comment beside it. */
  heading(block: Block): Span | undefined {
    const label = this.labelOf(block);
    return label && { start: label.start, end: label.end + (matchAt(PREDECESSORS, this.text, label.end)?.[0].length ?? 0) };
  }

  update(block: Block, isRewired: boolean): void {
    const label = this.labelOf(block);
    if (label === undefined) return;
    const name = this.nameOf(block),
      oldName = String(block.name);
    if (block.start === block.end) {
      const start = label.start + '; <label>:'.length;
      this.list.set({ start, end: start + oldName.length }, name);
    }
    const match = matchAt(PREDECESSORS, this.text, label.end);
    if (match === null) return;
    const [whole, padding, names] = match,
      start = label.end + padding.length;
    if (name.length !== oldName.length && start - startOfLine(this.text, start) === COMMENT_COLUMN) {
      this.list.set({ start: label.end, end: start }, ' '.repeat(Math.max(1, padding.length + oldName.length - name.length)));
    }
    if (names === undefined || !NAME_LIST.test(names)) return;
    const edges = new Map<Block, number>();
    for (const predecessor of block.predecessors) edges.set(predecessor, (edges.get(predecessor) ?? 0) + 1);
    const kept = names.match(NAME)!.flatMap(written => {
      const predecessor = this.byName.get(written);
      if (predecessor === undefined) return [written];
      const left = edges.get(predecessor) ?? 0;
      edges.set(predecessor, left - 1);
      return predecessor.erased || (isRewired && left <= 0) ? [] : [`%${this.nameOf(predecessor)}`];
    });
    for (const [predecessor, left] of isRewired ? edges : []) for (let i = 0; i < left; i++) kept.push(`%${this.nameOf(predecessor)}`);
    this.list.set({ start, end: label.end + whole.length }, kept.length === 0 ? '; No predecessors!' : `; preds = ${kept.join(', ')}`);
  }

  private labelOf(block: Block): Span | undefined {
    if (block.start < block.end) return block;
    let offset = block.start;
    while (offset > 0 && ' \t\r\n'.includes(this.text[offset - 1])) offset--;
    const start = startOfLine(this.text, offset),
      match = matchAt(OLD_LABEL, this.text, start);
    return match !== null && match[2] === String(block.name) ? { start, end: start + match[0].length } : undefined;
  }
}
