/**
 * Compiler Explorer demangles names and does not quote them, as in `call i32 @area(int, int)(i32 %w, i32 %h)`.
 * Nothing marks the end of such a name, so it is found from the shape of the rest of the line.
 */
import { startOfLine } from './strings';

/** No name is looked for further than this, on either side, so that a very long line costs no more than a short one. */
const MOST_CHARACTERS = 4000;

/** In `operator<<char>` the operator is `<`, and the template's arguments follow. */
const OPERATOR = /operator ?(?:\(\)|\[\]|<=>|<<=?(?!\w)|>>=?|->\*?|&&|\|\||\+\+|--|[-+*/%^&|~!=<>]=?|,|"" ?)/y;
/** What may follow a space: before the parameters of the C++ function, and after them. */
const BEFORE_PARAMETERS = /(?!(?:to|syncscope|unordered|monotonic|acquire|release|acq_rel|seq_cst|i\d+|ptr)\b(?!::))[\w(<&*]/y;
const AFTER_PARAMETERS = /const\b|volatile\b|&|\(\.|\[clone /y;
const SPECIAL_NAME = /^(?:[\w -]+ (?:for|thunk to) |operator )/;
const IR_TYPE = /[(,] ?(?:i\d+|ptr)\b/;
const NAMES_FUNCTION = /\b(?:define|declare|call|invoke|callbr)\b/;

function matchesAt(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}

/** How far a name could reach, and where the last parentheses that are in no other brackets open. */
function extentOf(line: string): { end: number; lastGroup: number } {
  let depth = 0,
    lastGroup = -1,
    followsParameters = false,
    i = 0;
  for (; i < line.length; i++) {
    const character = line[i];
    if (character === '\n' || character === '\r') break;
    if (character === 'o' && !/\w/.test(line[i - 1] ?? '') && matchesAt(OPERATOR, line, i)) {
      i = OPERATOR.lastIndex - 1;
    } else if (character === '"' && depth > 0) {
      i = Math.max(i, line.indexOf('"', i + 1));
    } else if ('(<[{'.includes(character)) {
      if (depth++ === 0 && character === '(') lastGroup = i;
    } else if (')>]}'.includes(character) && !line.startsWith('->', i - 1)) {
      if (--depth < 0) break;
      if (depth === 0 && character === ')') followsParameters = !/decltype ?$/.test(line.slice(0, lastGroup));
    } else if (depth === 0) {
      if (character === ':') followsParameters = false;
      if (',;"%@\t'.includes(character)) break;
      const goesOn = character !== ' ' || matchesAt(followsParameters ? AFTER_PARAMETERS : BEFORE_PARAMETERS, line, i + 1);
      if (!goesOn && !line.startsWith('thunk to ', i - 'thunk'.length)) break;
    }
  }
  return { end: depth > 0 ? 0 : i, lastGroup };
}

/** The end of the demangled name whose `@` or `$` is at `sigil`, or -1 where the name is an ordinary one. */
export function endOfDemangledName(text: string, sigil: number): number {
  const line = text.slice(sigil + 1, sigil + MOST_CHARACTERS),
    preceding = text.slice(Math.max(0, sigil - MOST_CHARACTERS), sigil);
  const sinceLastName = preceding.slice(preceding.lastIndexOf('@') + 1),
    before = sinceLastName.slice(startOfLine(sinceLastName, sinceLastName.length));
  const { end, lastGroup } = extentOf(line);
  // The last parentheses after a function that is defined or called hold its parameters in the IR.
  const isFunction = text[sigil] === '@' && NAMES_FUNCTION.test(before);
  const name = line.slice(0, isFunction ? Math.max(0, Math.min(lastGroup, end)) : end);
  if (/(?<!operator)%|@/.test(name) || IR_TYPE.test(name)) return -1;
  const mayHaveParameters = isFunction || /\bptr\b|\*|comdat\($/.test(before) || line.startsWith(' =', end);
  const isDemangled = name.includes('::') || SPECIAL_NAME.test(name) || (mayHaveParameters && /^[\w ].*[(<[]/.test(name));
  return isDemangled ? sigil + 1 + name.length : -1;
}

/** A line that has such a name has one among its first few, and any broken text is searched. */
const MOST_TRIED_ON_LINE = 8;

const SIGIL = /[@$]/g;
/** A name either stops before this comma, line break or parenthesis, and is plain, or it holds a type of the IR. */
const SURELY_ORDINARY = /[-\w$.]{0,2000}(?:(?<!operator),|[\r\n]|\((?:i\d{1,9}|ptr)[ ,)])/y;

/** Whether a text seems to hold such a name. */
export function hasDemangledName(text: string): boolean {
  for (let from = 0, tried = 0, lineEnd = -1; matchesAt(SIGIL, text, from); tried++) {
    from = SIGIL.lastIndex;
    if (from > lineEnd) {
      tried = 0;
      lineEnd = text.indexOf('\n', from);
      if (lineEnd < 0) lineEnd = text.length;
    }
    if (tried < MOST_TRIED_ON_LINE && !matchesAt(SURELY_ORDINARY, text, from) && endOfDemangledName(text, from - 1) >= 0) return true;
  }
  return false;
}
