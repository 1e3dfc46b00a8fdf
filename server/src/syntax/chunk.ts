import type { Position, Range } from 'vscode-languageserver-textdocument';
import type { GlobalDefinition } from '../ir/globals';
import { NO_ITEMS, appended } from '../ir/lists';
import type { MetadataNode } from '../ir/metadata';
import type { Type } from '../ir/types';
import type { Constant, Global, Instruction } from '../ir/values';
import type { OlderProblem, Problem, Span } from './problem';
import type { Definition, ModuleSymbol, Reference } from './symbols';
import type { Word } from './words';

/** A local's name or number, as the scanner gives it. It holds only while one unit is read. */
export type LocalKey = Word | number;

/** The bytes of a local's name, or its number. */
export type LocalIdentity = string | number;

/** `blockaddress(@function, %block)`; its span is that of the block's name. */
export interface BlockAddress extends Span {
  readonly function: ModuleSymbol;
  readonly block: LocalIdentity;
}

export const NO_NUMBERS: Int32Array = new Int32Array(0);

/** What reading some text leaves to be checked against the rest of the module. Most of its lists stay empty, and so shared. */
export class Unit {
  problems: readonly Problem[] = NO_ITEMS;
  /** Problems that were none in LLVM 14, and so are none in a file with typed pointers. */
  newerProblems: readonly Problem[] = NO_ITEMS;
  olderProblems: readonly OlderProblem[] = NO_ITEMS;
  /** Words that were skipped, in a file for a later LLVM than irlens knows. */
  unknownWords: readonly (Span & { readonly text: string })[] = NO_ITEMS;
  /** Each `uselistorder` directive. */
  useListOrders: readonly Span[] = NO_ITEMS;
  references: readonly Reference[] = NO_ITEMS;
  /** Pairs of a node's number and the offset of the mention. */
  metadataReferences = NO_NUMBERS;
  blockAddresses: readonly BlockAddress[] = NO_ITEMS;
  /** Constants of a named struct type, whose fields may be defined later. */
  structConstants: readonly (Span & { readonly constant: Constant; readonly isPacked: boolean })[] = NO_ITEMS;
  /** What constant expressions compute, each with its span. Their operands' types may be defined later too. */
  expressions: readonly Instruction[] = NO_ITEMS;
  /** A set of `Feature`s. */
  features = 0;
  hasAssembly = false;
  /** Whether an instruction that is more than a computation has a flag that irlens does not know. */
  hasUnknownEffects = false;
  /** The lowest and the highest number of a debug location, or -1. In a file that LLVM printed, a location from elsewhere is one of them. */
  lowestLocation = -1;
  highestLocation = -1;

  /** How many problems of any kind, and unknown words, it has. */
  get remarkCount(): number {
    return this.problems.length + this.newerProblems.length + this.olderProblems.length + this.unknownWords.length;
  }

  noteLocation(id: number): void {
    if (id > this.highestLocation) this.highestLocation = id;
    if (id < this.lowestLocation || this.lowestLocation < 0) this.lowestLocation = id;
  }
}

export interface Parameter extends Span {
  readonly type: Type;
  readonly key: LocalIdentity | undefined;
}

/** A function definition whose header has been read. Its span runs from `define` to the closing brace. */
export interface FunctionSource extends Span {
  readonly chunk: Chunk;
  readonly name: Span;
  readonly symbol: ModuleSymbol;
  readonly global: Global;
  readonly definition: GlobalDefinition;
  readonly parameters: readonly Parameter[];
  /** The number of the node that its `!dbg` names. */
  readonly subprogram: number | undefined;
  /** After the opening brace. */
  readonly bodyStart: number;
  /** At the closing brace, or at the end of the chunk where there is none. */
  readonly bodyEnd: number;
  /** What its body mentions, once that has been read. */
  bodyUnit: Unit | undefined;
}

/** `!name = !{…}` */
export interface NamedMetadata extends Span {
  readonly name: string;
  readonly entries: readonly (Span & { readonly node: MetadataNode | number })[];
}

/** Everything in a chunk but its function bodies. */
export class Declarations extends Unit {
  definitions: readonly Definition[] = NO_ITEMS;
  /** Triples of a node's number, and the start and end of its entity. */
  metadataDefinitions = NO_NUMBERS;
  functions: readonly FunctionSource[] = NO_ITEMS;
  namedMetadata: readonly NamedMetadata[] = NO_ITEMS;
  /** All that it says of the target: the data layout, and the triple that stands in for a missing one. */
  dataLayout: string | undefined = undefined;
  /** Whether the data layout follows a definition, which was thus read without it. */
  hasLateLayout = false;
  /** The version of the compiler that it names, or 0. */
  identVersion = 0;
  /** Whether no text was skipped. */
  isRead = true;
}

const NOTHING_DECLARED = new Declarations();

/** Visits the offset after each line break. `indexOf` makes this ten times as fast as `TextDocument`. */
function forEachLineBreak(text: string, visit: (next: number) => void): void {
  let feed = text.indexOf('\n'),
    back = text.indexOf('\r');
  while (feed >= 0 || back >= 0) {
    if (back < 0 || (feed >= 0 && feed < back)) {
      visit(feed + 1);
      feed = text.indexOf('\n', feed + 1);
    } else {
      if (feed !== back + 1) visit(back + 1);
      back = text.indexOf('\r', back + 1);
    }
  }
}

function countLineBreaks(text: string): number {
  let count = 0;
  forEachLineBreak(text, () => count++);
  return count;
}

/** Whole lines of the document, holding whole top-level entities. Its text never changes: an edit makes a new chunk. */
export class Chunk {
  /** Its place in the document, or -1 once an edit has replaced it. */
  index = -1;
  firstLine = 0;
  declarations = NOTHING_DECLARED;
  private cachedLineStarts: number[] | undefined = undefined;

  constructor(
    readonly text: string,
    public leavesOpen: boolean,
    readonly lineBreaks = countLineBreaks(text),
  ) {}

  /** The declarations, and the bodies that have been read. */
  get units(): Unit[] {
    const { functions } = this.declarations;
    let units: Unit[] = [this.declarations];
    for (let i = 0; i < functions.length; i++) {
      const { bodyUnit } = functions[i];
      if (bodyUnit !== undefined) units = appended(units, bodyUnit);
    }
    return units;
  }

  /** The position in the document. */
  positionAt(offset: number): Position {
    const { lineStarts } = this;
    let line = 0;
    for (let last = this.lineBreaks; line < last;) {
      const middle = (line + last + 1) >> 1;
      if (lineStarts[middle] <= offset) line = middle;
      else last = middle - 1;
    }
    return { line: this.firstLine + line, character: Math.max(0, Math.min(offset, this.endOfLine(line)) - lineStarts[line]) };
  }

  rangeOf(span: Span): Range {
    return { start: this.positionAt(span.start), end: this.positionAt(span.end) };
  }

  /** The offset of a position in the document, kept within the chunk and within its line. */
  offsetAt(position: Position): number {
    const line = position.line - this.firstLine;
    if (line < 0 || line > this.lineBreaks) return line < 0 ? 0 : this.text.length;
    return Math.min(this.lineStarts[line] + Math.max(0, position.character), this.endOfLine(line));
  }

  /** Before its line break. */
  private endOfLine(line: number): number {
    if (line === this.lineBreaks) return this.text.length;
    const next = this.lineStarts[line + 1];
    return next - (next > 1 && this.text.startsWith('\r\n', next - 2) ? 2 : 1);
  }

  private get lineStarts(): readonly number[] {
    if (this.cachedLineStarts === undefined) {
      const starts = (this.cachedLineStarts = [0]);
      forEachLineBreak(this.text, next => starts.push(next));
    }
    return this.cachedLineStarts;
  }
}
