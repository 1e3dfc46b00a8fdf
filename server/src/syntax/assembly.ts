/** The names that inline and module-level assembly may use. */
import { type Encoding, bytesOf } from './strings';

/** `module asm` may have properties in parentheses, and several strings. */
const ASSEMBLY = /\basm\b(?:\s*\([^()]*\))?[\sa-z]*((?:"[^"]*"(?:\s|;.*)*)+)/g;
const SEPARATE_NAME = /[A-Za-z_.\x80-\xff][\w.\x80-\xff]*/g;
const NAME_WITH_DOLLARS = /[A-Za-z_.$\x80-\xff][\w.$\x80-\xff]*/g;
/** Inline assembly writes a dollar as `$$`, an operand as `$0` or `${0:x}`, and a choice of dialects as `$(a$|b$)`. */
const TEMPLATE_ESCAPE = /\$(?:[$(|)]|\d+|\{[^}$]*\})/g;
const DIALECTS = [0, 1, 2];

/** What the assembler is given in one dialect, with a space for each operand. */
function expanded(code: string, dialect: number): string {
  let text = '',
    from = 0,
    choice: number | undefined;
  for (const { 0: escape, index } of code.matchAll(TEMPLATE_ESCAPE)) {
    const isChoice = /[(|)]/.test(escape[1]);
    if ((choice ?? dialect) === dialect) text += code.slice(from, index) + (isChoice ? '' : escape === '$$' ? '$' : ' ');
    if (isChoice) choice = escape === '$(' ? 0 : escape === '$|' && choice !== undefined ? choice + 1 : undefined;
    from = index + escape.length;
  }
  return text + code.slice(from);
}

/** A `$` may be part of a name, or the mark of an immediate before one, so every reading is given. */
function wordsIn(code: string): string[] {
  return [...new Set([code, ...DIALECTS.map(dialect => expanded(code, dialect))])].flatMap(text => [
    ...(text.match(SEPARATE_NAME) ?? []),
    ...(text.match(NAME_WITH_DOLLARS) ?? []).flatMap(word => [word, word.replace(/^\$/, '')]),
    ...text.split('"').filter((_, i) => i % 2 === 1),
  ]);
}

/** The assembler knows a global with the prefix that the target adds, so each word is also given without one. */
export function namesInAssemblyOf(text: string, encoding: Encoding): Set<string> {
  const names = new Set<string>();
  // Every function of a large file is asked at its opening, and few have any. A quote is the quicker to look for.
  if (!text.includes('"') || !text.includes('asm')) return names;
  // A kernel repeats the same few instructions thousands of times.
  const statements = new Set(Array.from(text.matchAll(ASSEMBLY), ({ 1: strings }) => strings));
  const codes = [...statements].flatMap(strings => Array.from(strings.matchAll(/;.*|"([^"]*)"/g), ({ 1: code }) => code ?? ''));
  for (const word of new Set(codes.flatMap(code => wordsIn(bytesOf(code, encoding))))) {
    names.add(word).add(`\x01${word}`).add(word.replace(/^_/, ''));
    names.add(word.replace(/^(?:\.L|L\.\.|L_?)/, ''));
  }
  return names;
}
