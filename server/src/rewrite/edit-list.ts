import type { Chunk } from '../syntax/chunk';
import type { Span } from '../syntax/problem';
import { Token } from '../syntax/scanner';
import type { SourceModule } from '../syntax/source-module';
import { endOfLine, startOfLine } from '../syntax/strings';

export interface Edit extends Span {
  readonly chunk: Chunk;
  readonly text: string;
}

export interface TokenSpan extends Span {
  readonly token: Token;
  /** The `Flag` that it spells, or 0. */
  readonly flag: number;
}

/** In the order of the text, without those that lie inside another, whose text is gone anyway. */
export function normalised(edits: readonly Edit[]): Edit[] {
  const kept: Edit[] = [];
  for (const edit of edits.toSorted((a, b) => a.chunk.index - b.chunk.index || a.start - b.start || b.end - a.end)) {
    const last = kept.at(-1);
    if (last?.chunk !== edit.chunk || edit.start >= last.end) kept.push(edit);
    else if (edit.end > last.end) kept.push({ ...edit, start: last.end });
  }
  return kept;
}

/** The document's text after normalised edits. */
export function applyEdits(chunks: readonly Chunk[], edits: readonly Edit[]): string {
  const pieces: string[] = [];
  let next = 0;
  for (const chunk of chunks) {
    let offset = 0;
    for (; edits[next]?.chunk === chunk; offset = edits[next++].end) pieces.push(chunk.text.slice(offset, edits[next].start), edits[next].text);
    pieces.push(chunk.text.slice(offset));
  }
  return pieces.join('');
}

const isBlank = (text: string): boolean => /^[ \t]*$/.test(text);

/** Collects edits to one chunk. It knows lines, indentation and comments, and keeps all three. */
export class EditList {
  readonly edits: Edit[] = [];
  private readonly removals: (Span & { isHeading: boolean })[] = [];
  private readonly text: string;

  constructor(private readonly source: SourceModule, private readonly chunk: Chunk) {
    this.text = chunk.text;
  }

  tokensIn({ start, end }: Span): TokenSpan[] {
    const tokens: TokenSpan[] = [];
    for (const scanner = this.source.scan(this.text.slice(start, end)); !scanner.at(Token.End); scanner.next()) {
      tokens.push({ token: scanner.token, flag: scanner.keyword === '' ? 0 : scanner.word.meaning.flag, start: start + scanner.start, end: start + scanner.end });
    }
    return tokens;
  }

  /** Replaces text as it is. */
  set({ start, end }: Span, text: string): void {
    if (this.text.slice(start, end) !== text) this.edits.push({ chunk: this.chunk, start, end, text });
  }

  /** Replaces code by `lines`, each at the code's indentation. Comments inside it move in front. */
  replace(span: Span, lines: readonly string[]): void {
    this.set(span, [...this.commentsIn(span), ...lines].join(this.newLineAt(span.start)));
  }

  /** Removes a whole statement, and its line if nothing else is on it. A block's heading goes with LLVM's comments in it and the blank line above. */
  remove(span: Span, isHeading = false): void {
    this.removals.push({ start: span.start, end: span.end, isHeading });
  }

  /** Call once, when all statements have been removed. */
  finish(): Edit[] {
    const { text } = this, removals = this.removals.toSorted((a, b) => a.start - b.start);
    for (let i = 0; i < removals.length; i++) {
      let { start, end } = removals[i];
      const { isHeading } = removals[i], comments = isHeading ? [] : this.commentsIn(removals[i]);
      for (; i + 1 < removals.length && isBlank(text.slice(end, removals[i + 1].start)); end = removals[++i].end) comments.push(...this.commentsIn(removals[i + 1]));
      while (text[end] === ' ' || text[end] === '\t') end++;
      const lineStart = this.indentationStart(start), endsLine = text[end] === '\n' || text[end] === '\r';
      if (comments.length > 0) {
        this.set({ start, end }, [...comments, ...endsLine ? [] : ['']].join(this.newLineAt(start)));
      } else if (endsLine && lineStart >= 0) {
        const above = isHeading ? /(?<=[\r\n])[ \t]*(?:\r\n|(?<!\r)\n|\r)$/.exec(text.slice(Math.max(0, lineStart - 200), lineStart)) : null;
        this.set({ start: lineStart - (above?.[0].length ?? 0), end: end + (text.startsWith('\r\n', end) ? 2 : 1) }, '');
      } else {
        if (endsLine) while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
        this.set({ start, end }, '');
      }
    }
    return this.edits;
  }

  /** The start of the line, if only indentation precedes `offset` on it; otherwise -1. */
  private indentationStart(offset: number): number {
    while (this.text[offset - 1] === ' ' || this.text[offset - 1] === '\t') offset--;
    return offset === 0 || this.text[offset - 1] === '\n' || this.text[offset - 1] === '\r' ? offset : -1;
  }

  /** The line end and indentation that start another line like the one at `offset`. */
  private newLineAt(offset: number): string {
    const { text } = this, start = startOfLine(text, offset), end = endOfLine(text, offset);
    const lineEnd = /^(?:\r\n|\n|\r)/.exec(text.slice(end, end + 2)) ?? /\r\n|\n|\r/.exec(text);
    return (lineEnd?.[0] ?? '\n') + /^[ \t]*/.exec(text.slice(start, offset))![0];
  }

  private commentsIn(span: Span): string[] {
    if (!/;|\/\*/.test(this.text.slice(span.start, span.end))) return [];
    const tokens = this.tokensIn(span), starts = [span.start, ...tokens.map(token => token.end)];
    return starts.map((start, i) => this.text.slice(start, tokens[i]?.start ?? span.end).trim()).filter(gap => gap !== '');
  }
}
