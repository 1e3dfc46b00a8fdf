/**
 * The answer to a keystroke in a very long function. Reading all of it again would take too long, so only the statements
 * around the edit are read, for their syntax, and the other problems move with the text until the whole is checked.
 */
import type { Chunk } from '../syntax/chunk';
import type { TextChange } from '../syntax/chunked-text';
import { type Problem, type Span, inOrder } from '../syntax/problem';
import type { SourceModule } from '../syntax/source-module';
import { endOfLine, startOfLine } from '../syntax/strings';

/** A shorter function is checked whole within a few milliseconds. */
const LEAST_CHARACTERS = 100_000;
/** A label or a definition. No statement that spans lines has one of these inside it. */
const STATEMENT_START = /[ \t]*%[-\w$.]+[ \t]*=|[-\w$.]+:[ \t]*(?:[;\r\n]|$)/y;
/** An edit beside one of these may change how far-away text is read. */
const OPENS_OR_CLOSES = /"|\/\*|\*\//;

const isSyntax = ({ code }: Problem): boolean => code.startsWith('syntax/');

function startsStatement(text: string, offset: number): boolean {
  STATEMENT_START.lastIndex = offset;
  return STATEMENT_START.test(text);
}

/** Whole statements, from one that starts before the lines to one that starts after them. */
function statementsAround(text: string, lines: Span, body: Span): Span {
  let { start, end } = lines;
  do start = startOfLine(text, start - 1);
  while (start > body.start && !startsStatement(text, start));
  do end = endOfLine(text, end) + 1;
  while (end < body.end && !startsStatement(text, end));
  return { start: Math.max(start, body.start), end: Math.min(end, body.end) };
}

/** `known` are the problems of `old`, which one change has turned into `chunk`. Undefined where it must be checked whole. */
export function provisionalProblems(
  source: SourceModule,
  old: Chunk,
  known: readonly Problem[],
  chunk: Chunk,
  change: TextChange,
): Problem[] | undefined {
  const { text, declarations } = chunk;
  if (text.length < LEAST_CHARACTERS || change.range === undefined || declarations.problems.length > 0) return undefined;
  const editStart = chunk.offsetAt(change.range.start),
    growth = text.length - old.text.length;
  const lines = { start: startOfLine(text, editStart), end: endOfLine(text, editStart + change.text.length) },
    owner = declarations.functions.find(({ bodyStart, bodyEnd }) => bodyStart < lines.start && lines.end < bodyEnd);
  const isPlain = !OPENS_OR_CLOSES.test(change.text + old.text.slice(editStart - 1, editStart + change.text.length - growth + 1));
  if (owner === undefined || !isPlain || chunk.leavesOpen || old.firstLine !== chunk.firstLine) return undefined;

  const around = statementsAround(text, lines, { start: owner.bodyStart, end: owner.bodyEnd });
  const moved = known
    .filter(({ start, end }) => end < lines.start || start + growth > lines.end)
    .map(({ code, message, isWarning, start, end }): Problem => {
      const shift = end < lines.start ? 0 : growth;
      return { code, message, isWarning, start: start + shift, end: end + shift };
    });
  const kept = moved.filter(problem => !isSyntax(problem) || problem.start < around.start || problem.start >= around.end);
  return inOrder([...kept, ...source.problemsInPartOf(owner, around).filter(isSyntax)]);
}
