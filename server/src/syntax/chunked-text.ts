import type { Position, Range } from 'vscode-languageserver-textdocument';
import { Chunk } from './chunk';
import { split } from './split';
import { endOfLine, startOfLine } from './strings';

/** Without a range, it replaces the whole text. */
export interface TextChange {
  readonly range?: Range;
  readonly text: string;
}

const isBefore = (a: Position, b: Position): boolean => a.line < b.line || (a.line === b.line && a.character < b.character);

export const rangeOf = ({ range }: TextChange): Range => {
  if (range === undefined) return { start: { line: 0, character: 0 }, end: { line: Infinity, character: 0 } };
  return isBefore(range.end, range.start) ? { start: range.end, end: range.start } : range;
};

/** The document as a sequence of chunks. After any edits they are the chunks that splitting its text afresh would give. */
export class ChunkedText {
  chunks: Chunk[];
  /** Where the text starts in its file, which may hold several modules. */
  private firstLine = 0;

  constructor(text: string) {
    this.chunks = split(text).pieces.map(piece => new Chunk(piece.text, piece.leavesOpen, piece.lineBreaks));
    this.renumberFrom(0);
  }

  get text(): string {
    return this.textOf(0, this.chunks.length - 1);
  }

  moveTo(line: number): void {
    if (line === this.firstLine) return;
    this.firstLine = line;
    this.renumberFrom(0);
  }

  chunkAtLine(line: number): Chunk {
    let low = 0,
      high = this.chunks.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.chunks[middle].firstLine <= line) low = middle;
      else high = middle - 1;
    }
    return this.chunks[low];
  }

  /** Applies the changes in turn. Both lists of the result are in the order of the text. */
  edit(changes: readonly TextChange[]): { removed: Chunk[]; added: Chunk[] } {
    const removed = new Set<Chunk>(),
      added = new Set<Chunk>();
    for (let i = 0; i < changes.length;) {
      // Editors send the edits of one action from the bottom up. Those within a chunk cost it only once.
      const first = this.chunkAtLine(rangeOf(changes[i]).start.line);
      let end = i + 1;
      while (
        end < changes.length &&
        isBefore(rangeOf(changes[end]).end, rangeOf(changes[end - 1]).start) &&
        rangeOf(changes[end]).start.line >= first.firstLine
      )
        end++;
      this.replace(first.index, changes.slice(i, end).toReversed(), removed, added);
      i = end;
    }
    return { removed: [...removed], added: [...added].toSorted((a, b) => a.index - b.index) };
  }

  /** All of `changes` start in chunk `first`, in ascending order. */
  private replace(first: number, changes: readonly TextChange[], removed: Set<Chunk>, added: Set<Chunk>): void {
    const { chunks } = this,
      head = chunks[first],
      tail = this.chunkAtLine(rangeOf(changes.at(-1)!).end.line);
    const old = this.textOf(first, tail.index);
    const offsetOf = (position: Position): number =>
      position.line < tail.firstLine ? head.offsetAt(position) : old.length - tail.text.length + tail.offsetAt(position);
    const parts: string[] = [],
      editStart = offsetOf(rangeOf(changes[0]).start);
    let editEnd = 0;
    for (const change of changes) {
      const { start, end } = rangeOf(change);
      parts.push(old.slice(editEnd, offsetOf(start)), change.text);
      editEnd = offsetOf(end);
    }
    parts.push(old.slice(editEnd));
    let text = parts.join(''),
      last = tail.index;

    // A changed first line may no longer be a cut, and a changed quote may close one that is open further up.
    const linesStart = startOfLine(old, editStart),
      untouched = old.length - endOfLine(old, editEnd);
    let from = linesStart === 0 ? Math.max(0, first - 1) : first;
    if ([old, text].some(version => /"|\*\//.test(version.slice(linesStart, version.length - untouched)))) {
      const open = chunks.findIndex(chunk => chunk.leavesOpen);
      if (open >= 0) from = Math.min(from, open);
    }
    text = this.textOf(from, first - 1) + text;

    let { pieces, unfound } = split(text);
    for (let step = 1; last < chunks.length - 1; step *= 2) {
      const sought = [...unfound],
        closer = sought.length === 0 ? -1 : chunks.findIndex(({ text }, index) => index > last && sought.some(what => text.includes(what)));
      if (closer < 0 && keepsCutBefore(pieces.at(-1)!.text, chunks[last + 1].text)) break;
      const further = Math.min(chunks.length - 1, Math.max(closer, last + step));
      text += this.textOf(last + 1, further);
      last = further;
      ({ pieces, unfound } = split(text));
    }

    const replaced = chunks.slice(from, last + 1),
      reusable = reusableAmong(replaced);
    const fresh = pieces.map(piece => {
      const chunk = reusable(piece.text) ?? new Chunk(piece.text, piece.leavesOpen, piece.lineBreaks);
      chunk.leavesOpen = piece.leavesOpen;
      if (chunk.index < 0) added.add(chunk);
      return chunk;
    });
    for (const chunk of replaced) chunk.index = -1;
    this.chunks = chunks.slice(0, from).concat(fresh, chunks.slice(last + 1));
    this.renumberFrom(from, from + fresh.length);
    for (const chunk of replaced) if (chunk.index < 0 && !added.delete(chunk)) removed.add(chunk);
  }

  private textOf(first: number, last: number): string {
    return first === last
      ? this.chunks[first].text
      : this.chunks
          .slice(first, last + 1)
          .map(chunk => chunk.text)
          .join('');
  }

  /** The chunks from `untouched` on follow each other as they did, so if one of them has not moved, none has. */
  private renumberFrom(first: number, untouched = Infinity): void {
    const { chunks } = this;
    let line = first === 0 ? this.firstLine : chunks[first - 1].firstLine + chunks[first - 1].lineBreaks;
    for (let index = first; index < chunks.length; index++) {
      if (index >= untouched && chunks[index].index === index && chunks[index].firstLine === line) return;
      chunks[index].index = index;
      chunks[index].firstLine = line;
      line += chunks[index].lineBreaks;
    }
  }
}

/** Whether `next` still begins a chunk after `piece`. Only in a run of metadata does that depend on what came before. */
function keepsCutBefore(piece: string, next: string): boolean {
  const firstLine = next.slice(0, endOfLine(next, 0));
  return !firstLine.trimStart().startsWith('!') || split(piece + firstLine).pieces[0].text.length === piece.length;
}

/** Hands out old chunks by their text, each once and never out of order, since what a chunk means depends on what precedes it. */
function reusableAmong(chunks: readonly Chunk[]): (text: string) => Chunk | undefined {
  const keyOf = (text: string): string => text.length + text.slice(0, 200);
  const byKey = new Map(chunks.map(chunk => [keyOf(chunk.text), chunk]));
  let lastIndex = -1;
  return text => {
    const chunk = byKey.get(keyOf(text));
    if (chunk === undefined || chunk.index <= lastIndex || chunk.text !== text) return undefined;
    lastIndex = chunk.index;
    return chunk;
  };
}
