/** The comments `; irlens-ignore [CODE...] [-- reason]`. */
import type { Edit } from '../rewrite/edit-list';
import type { Chunk } from '../syntax/chunk';
import type { Problem, Span } from '../syntax/problem';
import { endOfLine, startOfLine } from '../syntax/strings';
import { groupOf, problemWithCode } from './levels';

const KEYWORD = 'irlens-ignore';
/** Strings and comments are matched whole, so that the keyword is not found inside a string. */
const STRING_OR_COMMENT = /"[^"]*"|\/\*[^]*?\*\/|;[^\r\n]*/g;
/** It may follow another comment on its line. The codes end where a reason or another comment begins. */
const DIRECTIVE = /(;[ \t]*irlens-ignore)(?![-\w/])(.*?)(?=--|;|$)/;

interface Ignore {
  /** Its line, or the function if that is a `define` line. */
  readonly scope: Span;
  /** Where there are none, it is for all. */
  readonly codes: readonly (Span & { readonly code: string })[];
}

const NONE: readonly Ignore[] = [];
const knownIgnores = new WeakMap<Chunk, readonly Ignore[]>();

function readIgnores({ text, declarations }: Chunk): Ignore[] {
  const ignores: Ignore[] = [];
  for (const { 0: token, index } of text.matchAll(STRING_OR_COMMENT)) {
    const directive = token.startsWith(';') ? DIRECTIVE.exec(token) : null;
    if (directive === null) continue;
    const line = { start: startOfLine(text, index), end: endOfLine(text, index) },
      listStart = index + directive.index + directive[1].length;
    const defined = declarations.functions.find(({ start, bodyStart }) => start < line.end && line.start < bodyStart);
    const codes = [...directive[2].matchAll(/[^\s,:]+/g)].map(({ 0: code, index: offset }) => ({
      code,
      start: listStart + offset,
      end: listStart + offset + code.length,
    }));
    ignores.push({ scope: defined ?? line, codes });
  }
  return ignores;
}

function ignoresIn(chunk: Chunk): readonly Ignore[] {
  let ignores = knownIgnores.get(chunk);
  if (ignores === undefined) knownIgnores.set(chunk, (ignores = chunk.text.includes(KEYWORD) ? readIgnores(chunk) : NONE));
  return ignores;
}

export const hasIgnores = (chunk: Chunk): boolean => ignoresIn(chunk).length > 0;

const overlaps = (a: Span, b: Span): boolean => a.start <= b.end && b.start <= a.end;

/** Whether a comment silences `code` on one of the lines of `span`. */
export function isIgnored(chunk: Chunk, span: Span, code: string): boolean {
  return ignoresIn(chunk).some(
    ({ scope, codes }) =>
      overlaps(scope, span) && (codes.length === 0 || codes.some(named => named.code === code || named.code === groupOf(code))),
  );
}

/** A warning for each code that names no rule, since it silences nothing. */
export function unknownCodesIn(chunk: Chunk): Problem[] {
  return ignoresIn(chunk).flatMap(({ codes }) =>
    codes.flatMap(({ code, start, end }): Problem[] => {
      const message = problemWithCode(code);
      return message === undefined ? [] : [{ code: 'lint/unknown-rule', message, start, end, isWarning: true }];
    }),
  );
}

/** Adds `code` to the comment on the line at `offset`, or ends that line with a new one. Undefined where no comment can stand there. */
export function ignoringEdit(chunk: Chunk, offset: number, code: string): Edit | undefined {
  const { text } = chunk,
    lineEnd = endOfLine(text, offset);
  const isInsideToken = ({ 0: token, index }: RegExpExecArray): boolean => index < lineEnd && lineEnd < index + token.length;
  if ([...text.matchAll(STRING_OR_COMMENT)].some(isInsideToken)) return undefined;
  const lineStart = startOfLine(text, offset),
    last = ignoresIn(chunk)
      .flatMap(({ codes }) => codes)
      .findLast(({ start }) => lineStart <= start && start < lineEnd);
  const start = last?.end ?? lineEnd;
  return { chunk, start, end: start, text: last === undefined ? ` ; ${KEYWORD} ${code}` : ` ${code}` };
}
