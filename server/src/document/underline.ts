/** The part of a statement that a finding underlines. */
import type { Instruction, Value } from '../ir/values';
import type { Chunk } from '../syntax/chunk';
import { printValue } from '../syntax/printer';
import type { Span } from '../syntax/problem';
import { endOfLine } from '../syntax/strings';

/** An alignment, an attachment or a call's attribute group. The search goes past strings, which may hold anything. */
const TRAILER = /"[^"]*"|,\s*(?:align\s|![-\w$.\\]+\s+!)|(?<=\))\s+#\d/g;
const NAME_CHARACTER = /[-\w$.]/;

function withoutTrailer(statement: string): number {
  for (const { 0: token, index } of statement.matchAll(TRAILER)) {
    // In an argument list, `align` is an attribute, but it never follows a comma there.
    if (!token.startsWith('"')) return index;
  }
  return statement.length;
}

/** Where `word` stands as a whole token, or -1. A name comes after the types that could be mistaken for it. */
function lastTokenIn(statement: string, word: string): number {
  const isApart = (offset: number): boolean => !NAME_CHARACTER.test(statement.charAt(offset));
  let at = statement.lastIndexOf(word);
  while (at > 0 && !(/[\s(,[]/.test(statement[at - 1]) && isApart(at + word.length))) at = statement.lastIndexOf(word, at - 1);
  return at;
}

/** It starts on the statement's first line. `focus` is one of its operands, or the instruction itself for its name. */
export function underlineOf({ text }: Chunk, instruction: Instruction, focus?: Value): Span {
  const { start } = instruction,
    firstLine = text.slice(start, Math.min(instruction.end, endOfLine(text, start)));
  const statement = firstLine.slice(0, withoutTrailer(firstLine)).trimEnd(),
    word = focus === undefined ? '' : printValue(focus);
  const at = word === '' ? -1 : focus === instruction && statement.startsWith(word) ? 0 : lastTokenIn(statement, word);
  return at < 0 ? { start, end: start + statement.length } : { start: start + at, end: start + at + word.length };
}
