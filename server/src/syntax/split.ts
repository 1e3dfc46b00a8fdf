/**
 * Cuts text into chunks, at lines that begin a top-level entity. No valid entity contains such a line outside a string
 * or comment, so a cut never needs to know whether the braces before it are balanced.
 */
import { Char } from './scanner';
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
  /** Undefined where they have yet to be counted. */
  readonly lineBreaks: number | undefined;
}

export interface Split {
  readonly pieces: Piece[];
  /** Closers that were looked for up to the end of the text, so that text after it could change the cuts. */
  readonly unfound: Set<string>;
}

/** The first characters of the entities that may start a chunk. */
const MAY_START = new Uint8Array(128);
for (const character of 'd@!$^a%') MAY_START[character.charCodeAt(0)] = 1;

/** Whether the number at `offset` is a multiple of `NODES_PER_CHUNK`. */
function isRoundNumber(text: string, offset: number): boolean {
  let remainder = 0,
    i = offset | 0;
  for (let digit; (digit = text.charCodeAt(i) - Char.Zero) >= 0 && digit <= 9; i++) remainder = (remainder * 10 + digit) % NODES_PER_CHUNK;
  return remainder === 0 && i > offset;
}

/** Steps over strings and comments. Each search goes on from the last, so a line without them costs nothing. */
class Crossing {
  readonly unfound = new Set<string>();
  leavesOpen = false;
  /** No string or block comment opens between the last line that was crossed and this offset. */
  nextOpener = -1;
  private nextQuote = -1;
  private nextComment = -1;
  private nextSemicolon = -1;

  constructor(private readonly text: string) {}

  /** Walks a line, and any lines that its strings and comments span. Returns where it ends. */
  cross(from: number, lineEnd: number): number {
    const { text, unfound } = this;
    for (let i = from; ;) {
      if (this.nextQuote < i) this.nextQuote = this.find('"', i);
      if (this.nextComment < i) this.nextComment = this.find('/*', i);
      const opener = (this.nextOpener = Math.min(this.nextQuote, this.nextComment));
      if (opener >= lineEnd) return lineEnd;
      if (this.nextSemicolon < i) this.nextSemicolon = this.find(';', i);
      if (this.nextSemicolon < opener) {
        i = endOfLine(text, this.nextSemicolon);
        continue;
      }
      const closer = opener === this.nextQuote ? '"' : '*/';
      const closing = unfound.size > 0 && unfound.has(closer) ? text.length : this.find(closer, opener + closer.length);
      if (closing === text.length) unfound.add(closer);
      if (closing < lineEnd || (closing < text.length && (closer === '*/' || closesString(text, closing)))) {
        i = closing + closer.length;
        if (i > lineEnd) lineEnd = this.find('\n', i);
      } else {
        this.leavesOpen = true;
        i = closer === '"' ? lineEnd : opener + 2;
      }
    }
  }

  private find(what: string, from: number): number {
    const found = this.text.indexOf(what, from);
    return found < 0 ? this.text.length : found;
  }
}

export function split(text: string): Split {
  const pieces: Piece[] = [],
    crossing = new Crossing(text),
    { length } = text,
    hasBareReturns = text.includes('\r') && /\r(?!\n)/.test(text);
  for (let line = 0; line < length || pieces.length === 0;) line = addPiece(pieces, text, line, crossing, hasBareReturns);
  return { pieces, unfound: crossing.unfound };
}

/** Adds the piece that starts at `start`, and gives its end. */
function addPiece(pieces: Piece[], text: string, start: number, crossing: Crossing, hasBareReturns: boolean): number {
  const { length } = text;
  let line = start | 0,
    lineBreaks = 0,
    isCounted = !hasBareReturns,
    inMetadata = false;
  crossing.leavesOpen = false;
  while (line < length) {
    let first = line - 1,
      code: number;
    do code = text.charCodeAt(++first);
    while (code === Char.Space || code === Char.Tab);
    if (line === start) {
      inMetadata = code === Char.Exclaim;
    } else if (code < 128 && MAY_START[code] === 1 && (code !== Char.Percent || first === line)) {
      const continuesRun =
        code === Char.Exclaim && inMetadata && line - start < MOST_METADATA_CHARACTERS && !isRoundNumber(text, first + 1);
      if (!continuesRun && startsEntity(text, first)) break;
    }
    const feed = text.indexOf('\n', first),
      lineEnd = feed < 0 ? length : feed;
    const end = crossing.nextOpener < lineEnd ? crossing.cross(first, lineEnd) : lineEnd;
    if (end > lineEnd) isCounted = false;
    if (feed >= 0) lineBreaks++;
    line = end + 1;
  }
  pieces.push({ text: text.slice(start, line), leavesOpen: crossing.leavesOpen, lineBreaks: isCounted ? lineBreaks : undefined });
  return line;
}
