/**
 * Cuts text into chunks, at lines that begin a top-level entity. No valid entity contains such a line outside a string
 * or comment, so a cut never needs to know whether the braces before it are balanced.
 */
import { closesString, endOfLine } from './strings';

const NAME = String.raw`(?:[-\w$.\\]+|"[^"\n]*")`;
const ENTITY_START = new RegExp(
  String.raw`(?:define|declare|attributes|uselistorder_bb|source_filename)(?![-\w$.:])|[@!$^]${NAME}[ \t]*=|%${NAME}[ \t]*=[ \t]*type\b|target[ \t]+[dt]|module[ \t]+asm`,
  'y',
);

export function startsEntity(text: string, offset: number): boolean {
  ENTITY_START.lastIndex = offset;
  return ENTITY_START.test(text);
}

/**
 * Metadata is too plentiful for a chunk a node. Cutting by node number, and not by count, keeps the cuts in place
 * when a line is added. The size bounds a chunk where the numbers do not oblige.
 */
const NODES_PER_CHUNK = 128;
const MOST_METADATA_CHARACTERS = 1 << 16;

export interface Piece {
  readonly text: string;
  /** Whether it opens a string or block comment that later text could yet close. */
  readonly leavesOpen: boolean;
}

export interface Split {
  readonly pieces: Piece[];
  /** Closers that were looked for up to the end of the text, so that text after it could change the cuts. */
  readonly unfound: Set<string>;
}

function isCut(text: string, lineStart: number, first: number, inMetadata: boolean, size: number): boolean {
  const character = text[first];
  if (character === '!' && inMetadata && size < MOST_METADATA_CHARACTERS) {
    let id = 0,
      i = first + 1;
    for (let digit; (digit = text.charCodeAt(i) - 48) >= 0 && digit <= 9; i++) id = (id * 10 + digit) % NODES_PER_CHUNK;
    return id === 0 && i > first + 1 && startsEntity(text, first);
  }
  const mayStart =
    character === '%'
      ? first === lineStart
      : character === 'd' || character === '@' || character === '!' || character === '$' || character === '^' || character === 'a';
  return mayStart && startsEntity(text, first);
}

export function split(text: string): Split {
  const pieces: Piece[] = [],
    unfound = new Set<string>();
  const find = (what: string, from: number): number => {
    const found = text.indexOf(what, from);
    return found < 0 ? text.length : found;
  };
  let start = 0,
    leavesOpen = false,
    inMetadata = false;
  let nextQuote = -1,
    nextComment = -1;

  /** Walks a line that has a quote or a block comment, and any lines that those span. Returns where it ends. */
  const crossLine = (from: number): number => {
    for (let i = from, lineEnd = find('\n', i); ;) {
      if (nextQuote < i) nextQuote = find('"', i);
      if (nextComment < i) nextComment = find('/*', i);
      const opener = Math.min(nextQuote, nextComment);
      if (opener >= lineEnd) return lineEnd;
      while (i < opener && text.charCodeAt(i) !== 59) i++;
      if (i < opener) {
        i = endOfLine(text, i);
        continue;
      }
      const closer = opener === nextQuote ? '"' : '*/';
      const closing = unfound.has(closer) ? text.length : find(closer, opener + closer.length);
      if (closing === text.length) unfound.add(closer);
      if (closing < lineEnd || (closing < text.length && (closer === '*/' || closesString(text, closing)))) {
        i = closing + closer.length;
        if (i > lineEnd) lineEnd = find('\n', i);
      } else {
        leavesOpen = true;
        i = closer === '"' ? lineEnd : opener + 2;
      }
    }
  };

  for (let line = 0; line < text.length;) {
    let first = line;
    for (let code = text.charCodeAt(first); code === 32 || code === 9;) code = text.charCodeAt(++first);
    if (line > 0 && isCut(text, line, first, inMetadata, line - start)) {
      pieces.push({ text: text.slice(start, line), leavesOpen });
      start = line;
      leavesOpen = false;
    }
    if (line === start) inMetadata = text[first] === '!';
    line = crossLine(first) + 1;
  }
  pieces.push({ text: text.slice(start), leavesOpen });
  return { pieces, unfound };
}
