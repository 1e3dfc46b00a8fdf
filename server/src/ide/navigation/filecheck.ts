/** Navigation in the FileCheck directives of a test. `pieces` are always the whole file. */
import { prefixesOf } from '../../lint/filecheck';
import { type Directive, type VariableMention, directivesOf } from '../../lint/filecheck/directives';
import { type Piece, type Place, escapedForRegExp } from '../../lint/filecheck/pieces';
import { type CheckRun, programOf, scriptOf } from '../../lint/filecheck/run-lines';
import { endOfLine, startOfLine } from '../../syntax/strings';

export interface CheckVariable<P extends Piece> {
  /** One for each run of FileCheck in which the variable is defined by another line. */
  readonly definitions: readonly Place<P>[];
  /** In the order of the text. */
  readonly uses: readonly Place<P>[];
}

/** A file without `RUN:` lines is taken to be checked with the default prefix. */
const prefixSetsOf = (runs: readonly CheckRun[]): Set<string>[] =>
  runs.length === 0 ? [new Set(['CHECK'])] : runs.map(run => prefixesOf([run]));

const allDirectives = (pieces: readonly Piece[], prefixSets: readonly Set<string>[]): Directive[] =>
  directivesOf(pieces, new Set(prefixSets.flatMap(prefixes => [...prefixes])));

/** The variable at an offset. Tests define one name again and again, and a use belongs to the last definition before it. */
export function checkVariableAt<P extends Piece>(pieces: readonly P[], piece: P, offset: number): CheckVariable<P> | undefined {
  if (!piece.text.slice(startOfLine(piece.text, offset), endOfLine(piece.text, offset)).includes('[[')) return undefined;
  const prefixSets = prefixSetsOf(scriptOf(pieces).runs);
  const directives = allDirectives(pieces, prefixSets);
  const home = directives.find(directive => directive.piece === piece && directive.start <= offset && offset <= directive.end);
  const target = home?.variables.find(({ start, end }) => start - 2 <= offset && offset <= end + 1);
  if (target === undefined) return undefined;
  const mentions = directives.flatMap(directive =>
    directive.variables.filter(({ name }) => name === target.name).map(variable => ({ directive, variable })),
  );
  const related = new Set<VariableMention>();
  for (const prefixes of prefixSets.filter(set => set.has(home!.prefix))) {
    const seen = mentions.filter(({ directive }) => prefixes.has(directive.prefix)).map(({ variable }) => variable);
    let first = seen.indexOf(target);
    while (first > 0 && !seen[first].isDefinition) first--;
    for (let i = first; i === first || seen[i]?.isDefinition === false; i++) related.add(seen[i]);
  }
  const placesOf = (isDefinition: boolean): Place<P>[] =>
    mentions
      .filter(({ variable }) => related.has(variable) && variable.isDefinition === isDefinition)
      .map(({ directive, variable: { start, end } }) => ({ piece: directive.piece as P, start, end }));
  return { definitions: placesOf(true), uses: placesOf(false) };
}

export interface CheckMention<P extends Piece> extends Place<P> {
  /** Whether it is written as in IR, after an `@` that is not part of the place. Otherwise it is a bare name, as in assembly. */
  readonly isIr: boolean;
}

/** What comes before a function's name in assembly. Elsewhere on a line, a bare name may as well be an opcode or a register. */
const BEFORE_CALLEE = String.raw`\b(?:call[lq]?|jmp[lq]?|bl?|blx|jal|tail|function)\s+_?`;

/**
 * Where the directives name a global: as `@name` in any of them, and bare in a label or a call of assembly. `name` is
 * spelled as after its `@`.
 */
export function checkMentionsOf<P extends Piece>(pieces: readonly P[], name: string, withComdat = false): CheckMention<P>[] {
  const { runs } = scriptOf(pieces);
  if (runs.length === 0) return [];
  const escaped = escapedForRegExp(name);
  // In assembly, `f@PLT` names no `@PLT`.
  const inIr = new RegExp(`(?<=(?<!\\w)${withComdat ? '[@$]' : '@'})${escaped}(?![-\\w$.])`, 'g');
  const inLabel = new RegExp(`(?<=^_?|[\\s'"])${escaped}(?=$|['":])`, 'g');
  const inAssembly = new RegExp(`(?<=^_?)${escaped}(?=:$)|(?<=${BEFORE_CALLEE})${escaped}(?=$|@|\\s+[#/;])`, 'g');
  const checksAssembly = runs.some(({ producers }) => producers.some(command => programOf(command) === 'llc'));
  return allDirectives(pieces, prefixSetsOf(runs)).flatMap(({ piece, start, end, suffix, literals }) => {
    const pattern = piece.text.slice(start, end);
    if (!pattern.includes(name)) return [];
    const found = (where: RegExp, isIr: boolean): CheckMention<P>[] =>
      Array.from(pattern.matchAll(where), ({ index }) => ({
        piece: piece as P,
        start: start + index,
        end: start + index + name.length,
        isIr,
      }));
    const bare = suffix === '-LABEL' && !/[@%]/.test(pattern) ? inLabel : checksAssembly ? inAssembly : undefined;
    return [...found(inIr, true), ...(bare === undefined ? [] : found(bare, false))].filter(mention =>
      literals.some(literal => literal.start <= mention.start && mention.end <= literal.end),
    );
  });
}
