/** The tokens of a few lines. The features at a cursor work from these, so they work in statements that do not parse. */
import type { Position } from 'vscode-languageserver-textdocument';
import type { Chunk } from '../syntax/chunk';
import type { Span } from '../syntax/problem';
import { Token } from '../syntax/scanner';
import type { SourceModule } from '../syntax/source-module';
import { endOfLine, startOfLine } from '../syntax/strings';

/** A name's number, or its bytes without quotes and escapes. */
export type Key = string | number;

/** The span of a label leaves out the colon. A field's name, such as `line:`, is a word and no label. */
export interface Lexeme extends Span {
  readonly token: Token;
  /** Of a name or a word; otherwise empty. */
  readonly key: Key;
  /** Whether `=` follows. */
  readonly isAssigned: boolean;
}

export interface Cursor {
  readonly chunk: Chunk;
  readonly offset: number;
}

export function cursorAt(source: SourceModule, position: Position): Cursor {
  const chunk = source.text.chunkAtLine(position.line);
  return { chunk, offset: chunk.offsetAt(position) };
}

export const covers = ({ start, end }: Span, offset: number): boolean => start <= offset && offset <= end;

const linesAround = (text: string, { start, end }: Span): Span => ({ start: startOfLine(text, start), end: endOfLine(text, end) });

const hasIndependentLines = new WeakMap<Chunk, boolean>();

/** Whether no string or comment can span lines, so that scanning may start on any line. */
function scansByLine(chunk: Chunk): boolean {
  const { text } = chunk;
  let isIndependent = hasIndependentLines.get(chunk);
  if (isIndependent === undefined) {
    isIndependent = !text.includes('/*');
    for (let opening = text.indexOf('"'), closing = 0; isIndependent && opening >= 0; opening = text.indexOf('"', closing + 1)) {
      closing = text.indexOf('"', opening + 1);
      isIndependent = closing >= 0 && !/[\r\n]/.test(text.slice(opening, closing));
    }
    hasIndependentLines.set(chunk, isIndependent);
  }
  return isIndependent;
}

const hasKey = (token: Token): boolean => token === Token.Word || (token >= Token.Label && token <= Token.SummaryId);

/** The lexemes of runs of whole lines, which must be in order and apart. */
function lexemesOfLines(source: SourceModule, { text }: Chunk, runs: readonly Span[]): Lexeme[] {
  const lexemes: Lexeme[] = [],
    scanner = source.scan('');
  for (const run of runs) {
    scanner.load(text.slice(run.start, run.end));
    let previous = Token.End;
    for (scanner.seek(0); !scanner.at(Token.End); previous = scanner.token, scanner.next()) {
      const { token, isAssigned } = scanner,
        start = run.start + scanner.start,
        end = run.start + scanner.end;
      const key = !hasKey(token) ? '' : token !== Token.Word && scanner.number >= 0 ? scanner.number : scanner.word.canonical.text;
      if (token === Token.Label) {
        const isField = (previous === Token.OpenParen || previous === Token.Comma) && !scanner.isFirstOnLine;
        lexemes.push({ token: isField ? Token.Word : token, key, start, end: end - 1, isAssigned });
      } else if (token === Token.Integer && previous === Token.Exclaim) {
        lexemes.push({ token: Token.MetadataId, key: scanner.number, start: lexemes.pop()!.start, end, isAssigned });
      } else {
        lexemes.push({ token, key, start, end, isAssigned });
      }
    }
  }
  return lexemes;
}

/** The lexemes on the lines that a span touches. */
export function lexemesAround(source: SourceModule, chunk: Chunk, span: Span): Lexeme[] {
  const lines = linesAround(chunk.text, span);
  if (scansByLine(chunk)) return lexemesOfLines(source, chunk, [lines]);
  return lexemesOfLines(source, chunk, [{ start: 0, end: chunk.text.length }]).filter(
    ({ start, end }) => end > lines.start && start < lines.end,
  );
}

/** The lexemes of at least those lines that match a global pattern. A search for text is far faster than a scan. */
export function lexemesNear(source: SourceModule, chunk: Chunk, pattern: RegExp): Lexeme[] {
  const { text } = chunk,
    lines: Span[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
    lines.push(linesAround(text, { start: match.index, end: match.index }));
    pattern.lastIndex = lines.at(-1)!.end;
  }
  if (lines.length === 0) return [];
  return lexemesOfLines(source, chunk, scansByLine(chunk) ? lines : [{ start: 0, end: text.length }]);
}

/** The index of the lexeme that the cursor is in, or else of the one that it ends; or -1. A word or name wins over punctuation. */
export function indexAt(lexemes: readonly Lexeme[], offset: number): number {
  const first = lexemes.findIndex(lexeme => covers(lexeme, offset)),
    next = lexemes[first + 1];
  return first >= 0 && next?.start === offset && lexemes[first].token >= Token.Equals ? first + 1 : first;
}
