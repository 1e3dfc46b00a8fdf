/** The names that inline and module-level assembly may use. */
import { type Encoding, bytesOf } from './strings';

/** `module asm` may have properties in parentheses, and several strings. */
const ASSEMBLY = /\basm\b(?:\s*\([^()]*\))?[\sa-z]*((?:"[^"]*"(?:\s|;.*)*)+)/g;
const SEPARATE_NAME = /[A-Za-z_.\x80-\xff][\w.\x80-\xff]*/g;
const NAME_WITH_DOLLARS = /[A-Za-z_.$\x80-\xff][\w.$\x80-\xff]*/g;
/** In inline assembly `$$` is a dollar, and the others choose a dialect or stand for an operand. */
const TEMPLATE_ESCAPE = /\$(?:[$(|)]|\d+|\{[^}]*\})/g;

/** A `$` may be part of a name, or the mark of an immediate before one, so every reading is given. */
function wordsIn(code: string): string[] {
  const expanded = code.replace(TEMPLATE_ESCAPE, escape => (escape === '$$' ? '$' : ' '));
  return [code, expanded].flatMap(text => [
    ...(text.match(SEPARATE_NAME) ?? []),
    ...(text.match(NAME_WITH_DOLLARS) ?? []).flatMap(word => [word, word.replace(/^\$/, '')]),
    ...text.split('"').filter((_, i) => i % 2 === 1),
  ]);
}

/** The assembler knows a global with the prefix that the target adds, so each word is also given without one. */
export function namesInAssemblyOf(text: string, encoding: Encoding): Set<string> {
  const names = new Set<string>();
  for (const [, strings] of text.matchAll(ASSEMBLY)) {
    for (const [, code] of strings.matchAll(/;.*|"([^"]*)"/g)) {
      for (const word of wordsIn(bytesOf(code ?? '', encoding))) {
        names.add(word).add(`\x01${word}`).add(word.replace(/^_/, ''));
        names.add(word.replace(/^(?:\.L|L\.\.|L_?)/, ''));
      }
    }
  }
  return names;
}
