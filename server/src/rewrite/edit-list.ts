import type { AttributeName } from '../ir/attributes';
import type { Chunk } from '../syntax/chunk';
import type { Span } from '../syntax/problem';
import { type Scanner, Token } from '../syntax/scanner';
import type { SourceModule } from '../syntax/source-module';
import { endOfLine, lineBreakIn, startOfLine } from '../syntax/strings';

export interface Edit extends Span {
  readonly chunk: Chunk;
  readonly text: string;
}

export interface TokenSpan extends Span {
  readonly token: Token;
  /** Empty where it is not a keyword. */
  readonly keyword: string;
  /** The `Flag` that it spells, or 0. */
  readonly flag: number;
}

/** 1 for a bracket of any kind that opens, and -1 for one that closes. */
export const nestingChange = (token: Token): number => (token < Token.OpenParen ? 0 : (token - Token.OpenParen) % 2 === 0 ? 1 : -1);

const isInsertion = ({ start, end }: Span): boolean => start === end;

const WORD_CHARACTERS = Uint8Array.from({ length: 128 }, (_, code) => Number(/[-\w$.]/.test(String.fromCharCode(code))));

function isWordCharacter(text: string, offset: number): boolean {
  const code = offset >= 0 && offset < text.length ? text.charCodeAt(offset) : 0;
  return code < WORD_CHARACTERS.length && WORD_CHARACTERS[code] === 1;
}

const touches = (a: Edit, b: Edit): boolean => a.end === b.start && a.chunk === b.chunk;

/** Adds a space where two tokens would run together: `i32%x` must not become `i327`. */
function keepApart(edits: Edit[]): void {
  let followsWord = false;
  for (let i = 0; i < edits.length; i++) {
    const edit = edits[i];
    let { text } = edit;
    if (i === 0 || !touches(edits[i - 1], edit)) followsWord = isWordCharacter(edit.chunk.text, edit.start - 1);
    if (followsWord && isWordCharacter(text, 0)) text = ` ${text}`;
    if (text !== '') followsWord = isWordCharacter(text, text.length - 1);
    const isLast = i + 1 === edits.length || !touches(edit, edits[i + 1]);
    if (isLast && followsWord && isWordCharacter(edit.chunk.text, edit.end)) text += ' ';
    if (text.length > edit.text.length) edits[i] = { ...edit, text };
  }
}

const inOrder = (a: Edit, b: Edit): number =>
  a.chunk.index - b.chunk.index || a.start - b.start || Number(isInsertion(b)) - Number(isInsertion(a)) || b.end - a.end;

/**
 * In the order of the text, without those that lie inside another, whose text is gone anyway. Insertions at one offset
 * keep their order, and come before what replaces the text there; one that repeats another is left out.
 */
export function normalised(edits: readonly Edit[]): Edit[] {
  const sorted = edits.toSorted(inOrder),
    kept: Edit[] = [],
    insertedHere = new Set<string>();
  for (let i = 0; i < sorted.length; i++) {
    const edit = sorted[i],
      last = kept.length === 0 ? undefined : kept[kept.length - 1];
    if (isInsertion(edit)) {
      if (last?.chunk !== edit.chunk || last.start !== edit.start) insertedHere.clear();
      if (insertedHere.size === insertedHere.add(edit.text).size) continue;
    }
    if (last?.chunk !== edit.chunk || edit.start >= last.end) kept.push(edit);
    else if (edit.end > last.end) kept.push({ ...edit, start: last.end });
  }
  keepApart(kept);
  return kept;
}

/** Each chunk's text after normalised edits. */
export function* editedTexts(chunks: readonly Chunk[], edits: readonly Edit[]): Generator<string> {
  let next = 0;
  for (const chunk of chunks) {
    let text = '',
      offset = 0;
    for (; next < edits.length && edits[next].chunk === chunk; offset = edits[next++].end) {
      text += chunk.text.slice(offset, edits[next].start) + edits[next].text;
    }
    yield text + chunk.text.slice(offset);
  }
}

export const applyEdits = (chunks: readonly Chunk[], edits: readonly Edit[]): string => [...editedTexts(chunks, edits)].join('');

function endOfBlanks(text: string, offset: number): number {
  while (text[offset] === ' ' || text[offset] === '\t') offset++;
  return offset;
}

const NO_COMMENTS: readonly string[] = [];

/** Collects edits to one chunk. It knows lines, indentation and comments, and keeps all three. */
export class EditList {
  readonly edits: Edit[] = [];
  private readonly removals: (Span & { isHeading: boolean })[] = [];
  private readonly text: string;
  private scanner: Scanner | undefined = undefined;

  constructor(
    private readonly source: SourceModule,
    private readonly chunk: Chunk,
  ) {
    this.text = chunk.text;
  }

  tokensIn({ start, end }: Span): TokenSpan[] {
    const tokens: TokenSpan[] = [],
      scanner = (this.scanner ??= this.source.scan(''));
    scanner.load(this.text.slice(start, end));
    for (scanner.seek(0); !scanner.at(Token.End); scanner.next()) {
      const { token, keyword } = scanner,
        flag = keyword === '' ? 0 : scanner.word.meaning.flag;
      tokens.push({ token, keyword, flag, start: start + scanner.start, end: start + scanner.end });
    }
    return tokens;
  }

  textOf({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  /** Removes these attributes, with their arguments, from a span that holds the type and attributes of one parameter or result. */
  removeAttributes(span: Span, names: readonly AttributeName[]): void {
    const tokens = this.tokensIn(span);
    for (let i = 1; i < tokens.length; i++) {
      if (!names.includes(tokens[i].keyword as AttributeName)) continue;
      const start = tokens[i - 1].end;
      const following = tokens[i + 1]?.token;
      if (following === Token.Integer || following === Token.OpenParen) {
        for (let depth = nestingChange(tokens[++i].token); depth > 0;) depth += nestingChange(tokens[++i].token);
      }
      this.replace({ start, end: tokens[i].end }, ['']);
    }
  }

  /** Replaces text as it is. */
  set({ start, end }: Span, text: string): void {
    if (end - start !== text.length || this.text.slice(start, end) !== text) this.edits.push({ chunk: this.chunk, start, end, text });
  }

  /** Replaces code by `lines`, each at the code's indentation. Comments inside it move in front. */
  replace(span: Span, lines: readonly string[]): void {
    const comments = this.commentsIn(span),
      pieces = comments.length === 0 ? lines : [...comments, ...lines];
    // Finding the indentation costs the line's length, and one line may hold every entry of a huge phi.
    this.set(span, pieces.length === 1 ? pieces[0] : pieces.join(this.newLineAt(span.start)));
  }

  /** Puts lines in front of the statement at `start`, indented like the one at `model`. */
  insertBefore(start: number, lines: readonly string[], model = start): void {
    const lineStart = this.indentationStart(start);
    if (lineStart < 0 || model === start) return this.replace({ start, end: start }, [...lines, '']);
    const [lineEnd, indentation] = /^([\r\n]+)(.*)/.exec(this.newLineAt(model))!.slice(1);
    this.set({ start: lineStart, end: lineStart }, lines.map(line => indentation + line + lineEnd).join(''));
  }

  /** Removes a whole statement, and its line if nothing else is on it. A block's heading goes with LLVM's comments in it and the blank line above. */
  remove(span: Span, isHeading = false): void {
    this.removals.push({ start: span.start, end: span.end, isHeading });
  }

  /** Call once, when all statements have been removed. No removal reaches across one of the `borders`. */
  finish(borders?: ReadonlySet<number>): Edit[] {
    const { text } = this,
      removals = this.removals.toSorted((a, b) => a.start - b.start);
    for (let i = 0; i < removals.length; i++) {
      let { start, end } = removals[i];
      const { isHeading } = removals[i],
        comments = isHeading ? [] : this.commentsIn(removals[i]).slice();
      end = endOfBlanks(text, end);
      while (i + 1 < removals.length && removals[i + 1].start <= end && !borders?.has(removals[i + 1].start)) {
        comments.push(...this.commentsIn(removals[++i]));
        end = endOfBlanks(text, removals[i].end);
      }
      const lineStart = this.indentationStart(start),
        endsLine = text[end] === '\n' || text[end] === '\r';
      if (comments.length > 0) {
        this.set({ start, end }, [...comments, ...(endsLine ? [] : [''])].join(this.newLineAt(start)));
      } else if (endsLine && lineStart >= 0) {
        const above = isHeading
          ? /(?<=[\r\n])[ \t]*(?:\r\n|(?<!\r)\n|\r)$/.exec(text.slice(Math.max(0, lineStart - 200), lineStart))
          : null;
        this.set({ start: lineStart - (above?.[0].length ?? 0), end: end + (text.startsWith('\r\n', end) ? 2 : 1) }, '');
      } else {
        if (endsLine && !borders?.has(start)) while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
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
    const { text } = this,
      start = startOfLine(text, offset),
      end = endOfLine(text, offset);
    const lineEnd = /^(?:\r\n|\n|\r)/.exec(text.slice(end, end + 2))?.[0] ?? lineBreakIn(text);
    return lineEnd + /^[ \t]*/.exec(text.slice(start, offset))![0];
  }

  private commentsIn(span: Span): readonly string[] {
    if (!/;|\/\*/.test(this.text.slice(span.start, span.end))) return NO_COMMENTS;
    const tokens = this.tokensIn(span),
      starts = [span.start, ...tokens.map(token => token.end)];
    return starts.map((start, i) => this.text.slice(start, tokens[i]?.start ?? span.end).trim()).filter(gap => gap !== '');
  }
}
