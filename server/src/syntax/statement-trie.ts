/** Finds which known statement a text is, apart from its local names, globals, integers and node numbers. */
import { emptyList } from '../ir/lists';
import type { LocalKey } from './chunk';
import { isDebugIntrinsic } from './parse-calls';
import type { Parser } from './parser';
import { Char, Token } from './scanner';
import { type ModuleSymbol, SymbolKind } from './symbols';

/** A pattern is a list of code units and of these. A hole follows its sigil, if it has one. */
export const enum Hole {
  Local = -1,
  Global = -2,
  Integer = -3,
  Node = -4,
}

/** The cell after a pattern holds this minus the pattern's number. */
const FIRST_END = -5;
/** What the first cell holds, so that there is always a cell to start from. It matches nothing. */
const NO_CODE = 0x10000;

export const MOST_HOLES = 64;
/** A larger integer would be boxed, and is rare. */
export const INTEGER_LIMIT = 2 ** 30;

/** Whether a statement is read in the same way with this global as with any other such. */
export const isInterchangeable = ({ definitions, global }: ModuleSymbol): boolean =>
  definitions.length > 0 && global!.type === global!.type.table.ptr && !isDebugIntrinsic(global!);

/** A trie in two arrays. A cell that matches leads to the next cell, and one that does not to its alternative. */
export class StatementTrie {
  /** Where the holes of the last match start and end, sigils included, and what they hold. */
  readonly starts = new Int32Array(MOST_HOLES);
  readonly ends = new Int32Array(MOST_HOLES);
  readonly contents: (LocalKey | ModuleSymbol)[] = emptyList();
  size = 1;
  /** How far the text has been matched. */
  private offset = 0;
  private cells: Int32Array = Int32Array.of(NO_CODE);
  /** 0 for none. */
  private alternatives: Int32Array = new Int32Array(1);

  constructor(private readonly p: Parser) {}

  clear(): void {
    this.size = 1;
    this.alternatives[0] = 0;
  }

  /** The number of the pattern that the statement at `offset` matches, or -1. It moves the scanner, after a match to the next statement. */
  match(offset: number): number {
    const { cells, alternatives } = this;
    this.offset = offset;
    for (let at = this.follow(alternatives[0]), holes = 0; at !== 0;) {
      const cell = cells[at];
      if (cell <= FIRST_END && this.endsStatement(this.offset)) return FIRST_END - cell;
      const fits = cell > FIRST_END && this.fill(holes, cell, this.offset);
      if (fits) holes++;
      at = this.follow(fits ? at + 1 : alternatives[at]);
    }
    return -1;
  }

  /** Matches code units from a cell up to the next hole or end, and gives that cell; or 0. It makes no calls, so V8 keeps its variables in registers. */
  private follow(first: number): number {
    const { cells, alternatives } = this,
      { codes } = this.p;
    let at = first | 0,
      i = this.offset | 0;
    for (let cell = cells[at]; cell >= 0 && at !== 0; cell = cells[at]) {
      if (cell === codes[i]) {
        at++;
        i++;
      } else {
        at = alternatives[at];
      }
    }
    this.offset = i;
    return at;
  }

  /** Returns false if it has the pattern already. */
  add(pattern: readonly number[], number: number): boolean {
    if (this.size + pattern.length >= this.cells.length) this.grow(2 * (this.size + pattern.length) + 1024);
    const { cells, alternatives } = this;
    let at = 0,
      i = 0;
    for (;;) {
      if (i === pattern.length && cells[at] <= FIRST_END) return false;
      if (i < pattern.length && cells[at] === pattern[i]) {
        at++;
        i++;
      } else if (alternatives[at] === 0) {
        break;
      } else {
        at = alternatives[at];
      }
    }
    alternatives[at] = this.size;
    for (; i <= pattern.length; i++) {
      cells[this.size] = i < pattern.length ? pattern[i] : FIRST_END - number;
      alternatives[this.size++] = 0;
    }
    return true;
  }

  private grow(length: number): void {
    const { cells, alternatives } = this;
    (this.cells = new Int32Array(length)).set(cells);
    (this.alternatives = new Int32Array(length)).set(alternatives);
  }

  /** Scans what stands in a hole. Says whether it fits. */
  private fill(index: number, hole: Hole, offset: number): boolean {
    const { p } = this;
    let end: number;
    if (hole === Hole.Local) {
      p.scanName(Token.Local, offset);
      if (p.token !== Token.Local) return false;
      this.contents[index] = p.number >= 0 ? p.number : p.word.canonical;
      end = p.end;
    } else if (hole === Hole.Global) {
      p.seek(offset - 1);
      if (p.token !== Token.Global) return false;
      if (!isInterchangeable((this.contents[index] = p.symbolHere(SymbolKind.Global)))) return false;
      end = p.end;
    } else {
      const digits = hole === Hole.Integer && p.codes[offset] === Char.Minus ? offset + 1 : offset;
      end = p.scanDigits(digits);
      if (end === digits || p.number >= INTEGER_LIMIT) return false;
      this.contents[index] = digits > offset ? 0 - p.number : p.number;
    }
    this.starts[index] = hole === Hole.Integer ? offset : offset - 1;
    this.offset = this.ends[index] = end;
    return true;
  }

  /** Whether what follows `offset` is a token with which no statement can go on. */
  private endsStatement(offset: number): boolean {
    const { p } = this;
    if (p.codes[offset] > Char.Space || offset > p.scope!.end) return false;
    p.seek(offset);
    const { token } = p;
    if (token === Token.Word) return p.keyword !== '' && (p.word.meaning.op !== undefined || p.keyword === 'tail');
    return (
      token === Token.Local ||
      token === Token.Label ||
      token === Token.DebugRecord ||
      (token === Token.CloseBrace && p.start === p.scope!.end)
    );
  }
}
