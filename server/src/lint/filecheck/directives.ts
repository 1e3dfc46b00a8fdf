/** The directives of a test, such as `CHECK-NEXT: %[[X:.*]] = add`, read as FileCheck reads them. */
import type { Span } from '../../syntax/problem';
import { type Piece, type Place, cachedByPiece, escapedForRegExp } from './pieces';

export const SUFFIXES = ['NEXT', 'SAME', 'NOT', 'DAG', 'LABEL', 'EMPTY'];
export const SUFFIX = `-(?:${SUFFIXES.join('|')}|COUNT-\\d+)`;

export interface VariableMention extends Span {
  readonly name: string;
  readonly isDefinition: boolean;
}

/** Its place is that of its pattern. */
export interface Directive extends Place {
  readonly prefix: string;
  /** With its dash, or empty. */
  readonly suffix: string;
  /** The parts of the pattern that match themselves. */
  readonly literals: readonly Span[];
  /** In the order in which FileCheck meets them. */
  readonly variables: readonly VariableMention[];
  /** A `{{` or `[[` that nothing closes. */
  readonly unclosed: Span | undefined;
}

/** Of three brackets in a row, the first is literal. */
const OPENING = /\{\{|\[\[(?!\[)/g;
const STRING_VARIABLE = /^(\$?[A-Za-z_]\w*)(:|$)/;
const NUMERIC_HEAD = /^#\s*(?:%[^,]*,)?\s*(?:(\$?[A-Za-z_]\w*)\s*:)?/;
/** Neither a function's name nor `@LINE`. */
const NUMERIC_OPERAND = /(?<![\w@$])\$?[A-Za-z_]\w*(?!\w|\s*\()/g;

/** Where the `]]` that ends a variable starts, or -1. The variable's regular expression may have brackets of its own. */
function endOfVariable(pattern: string, start: number): number {
  for (let i = start, depth = 0; i < pattern.length; i++) {
    if (depth === 0 && pattern.startsWith(']]', i)) return i;
    if (pattern[i] === '\\') i++;
    else if (pattern[i] === '[') depth++;
    else if (pattern[i] === ']') depth--;
  }
  return -1;
}

/** `content` is what stands between `[[` and `]]`, at `start`. */
function variablesIn(content: string, start: number): VariableMention[] {
  const mention = (name: string, offset: number, isDefinition: boolean): VariableMention => ({
    name,
    isDefinition,
    start: start + offset,
    end: start + offset + name.length,
  });
  const plain = STRING_VARIABLE.exec(content);
  if (plain !== null) return [mention(plain[1], 0, plain[2] === ':')];
  const numeric = NUMERIC_HEAD.exec(content);
  if (numeric === null) return [];
  const [head, defined] = numeric;
  const uses = [...content.slice(head.length).matchAll(NUMERIC_OPERAND)].map(use => mention(use[0], head.length + use.index, false));
  return defined === undefined ? uses : [...uses, mention(defined, head.lastIndexOf(defined), true)];
}

function readPattern(pattern: string, start: number): Pick<Directive, 'literals' | 'variables' | 'unclosed'> {
  const literals: Span[] = [];
  const variables: VariableMention[] = [];
  for (let offset = 0; ;) {
    OPENING.lastIndex = offset;
    const opening = OPENING.exec(pattern)?.index ?? pattern.length;
    if (offset < opening) literals.push({ start: start + offset, end: start + opening });
    if (opening === pattern.length) return { literals, variables, unclosed: undefined };
    const isVariable = pattern[opening] === '[';
    const closing = isVariable ? endOfVariable(pattern, opening + 2) : pattern.indexOf('}}', opening);
    if (closing < 0) return { literals, variables, unclosed: { start: start + opening, end: start + opening + 2 } };
    if (isVariable) variables.push(...variablesIn(pattern.slice(opening + 2, closing), start + opening + 2));
    offset = closing + 2;
  }
}

const directivesIn = cachedByPiece((piece: Piece, pattern: RegExp): Directive[] =>
  [...piece.text.matchAll(pattern)].flatMap(({ index, 0: whole, 1: prefix, 2: suffix = '', 3: isLiteral, 4: rest }) => {
    if (prefix === undefined) return [];
    const start = index + whole.length - rest.length;
    const end = start + rest.trimEnd().length;
    const parts = isLiteral ? { literals: [{ start, end }], variables: [], unclosed: undefined } : readPattern(rest.trimEnd(), start);
    return [{ piece, start, end, prefix, suffix, ...parts }];
  }),
);

/** In the order of the text. A directive may stand anywhere in a line, unless `COM:` or `RUN:` comes before it. */
export function directivesOf(pieces: readonly Piece[], prefixes: ReadonlySet<string>): Directive[] {
  if (prefixes.size === 0) return [];
  const choices = [...prefixes].toSorted((a, b) => b.length - a.length).map(escapedForRegExp);
  const source = `(?<![-\\w])(?:COM|RUN|(${choices.join('|')})(${SUFFIX})?(\\{LITERAL\\})?):[ \\t]*([^\\r\\n]*)`;
  const pattern = new RegExp(source, 'g');
  return pieces.flatMap(piece => directivesIn(piece, source, pattern));
}
