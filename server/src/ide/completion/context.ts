/** What is being typed at a cursor, and the statement that leads up to it. */
import type { Position } from 'vscode-languageserver-textdocument';
import type { Document } from '../../document/document';
import { OPCODES, TAIL_KINDS } from '../../ir/opcodes';
import type { Span } from '../../syntax/problem';
import { Token } from '../../syntax/scanner';
import { startOfLine } from '../../syntax/strings';
import type { CheckedFunction } from '../../verify/chunk';
import { type Cursor, cursorAt, lexemesAround } from '../lexemes';
import { functionAt } from '../locals';
import { Prefix } from './prefix';

export interface Context extends Cursor {
  /** The function whose body the cursor is in. */
  readonly scope: CheckedFunction | undefined;
  /** The word or name that a completion replaces. Undefined in a comment, a string or a number. */
  readonly typed: Span | undefined;
  /** The statement up to what is typed. After a `landingpad`, a line may go on with it or start another, so there are two. */
  readonly prefixes: readonly Prefix[];
}

const STATEMENT_START = /[ \t]*(?:(?:%(?:[-\w$.]+|"[^"\n]*")[ \t]*=[ \t]*)|(?=[#\w"]))([#\w]*)/y;
/** The instructions that go on over several lines: those that LLVM prints so, and those that people break. */
const LONG_OPCODES = ['switch', 'invoke', 'callbr', 'landingpad', 'indirectbr', 'catchswitch', 'phi', 'call', 'tail', 'musttail', 'notail'];
const MOST_CONTINUED_LINES = 2000;

const startsStatement = (word: string): boolean =>
  Object.hasOwn(OPCODES, word) || Object.hasOwn(TAIL_KINDS, word) || word.startsWith('#dbg');

/** The start of the line on which the cursor's instruction begins. */
function startOfStatement(text: string, offset: number, bodyStart: number): number {
  const ownLine = Math.max(bodyStart, startOfLine(text, offset));
  for (let start = ownLine, lines = 0; start >= bodyStart && lines < MOST_CONTINUED_LINES; start = startOfLine(text, start - 1), lines++) {
    STATEMENT_START.lastIndex = start;
    const match = STATEMENT_START.exec(text.slice(0, offset));
    if (match === null || (!match[0].includes('=') && !startsStatement(match[1]))) continue;
    return LONG_OPCODES.includes(match[1]) ? start : ownLine;
  }
  return ownLine;
}

/** `start` is where the text before the cursor stops being whole tokens. */
function typedAt(document: Document, { chunk, offset }: Cursor): { start: number; span: Span | undefined } {
  const last = lexemesAround(document.source, chunk, { start: offset, end: offset }).findLast(({ start }) => start < offset);
  if (last === undefined || last.end < offset || last.token > Token.Exclaim || (last.token >= Token.Equals && last.token < Token.Exclaim)) {
    const isComment = /;|\/\*/.test(chunk.text.slice(Math.max(last?.end ?? 0, startOfLine(chunk.text, offset)), offset));
    return { start: offset, span: isComment ? undefined : { start: offset, end: offset } };
  }
  const text = chunk.text.slice(last.start, last.end),
    isWordOrName = /^[a-zA-Z_%@$#!]/.test(text);
  // An editor closes a quote as it is typed, and the completion brings its own.
  return { start: last.start, span: isWordOrName ? { start: last.start, end: text.endsWith('"') ? last.end : offset } : undefined };
}

export function contextAt(document: Document, position: Position): Context {
  const cursor = cursorAt(document.source, position),
    { chunk, offset } = cursor,
    typed = typedAt(document, cursor);
  const around = functionAt(document, cursor);
  const scope = around && offset >= around.source.bodyStart && offset <= around.source.bodyEnd ? around : undefined;
  const prefixFrom = (start: number): Prefix => new Prefix(document.source, chunk, chunk.text.slice(start, typed.start), scope?.source);
  const ownLine = Math.max(scope?.source.bodyStart ?? 0, startOfLine(chunk.text, offset));
  const start = scope === undefined ? ownLine : startOfStatement(chunk.text, typed.start, scope.source.bodyStart);
  const whole = prefixFrom(start),
    { isComplete, isConsumed } = whole.trial;
  // The instruction on an earlier line may be over. Of what could still follow one, only a landing pad's clauses get a line.
  const isOver = start < ownLine && (isComplete || !isConsumed);
  const prefixes = !isOver ? [whole] : whole.opcode === 'landingpad' ? [whole, prefixFrom(ownLine)] : [prefixFrom(ownLine)];
  return { ...cursor, scope, typed: typed.span, prefixes };
}
