/** Checks the FileCheck directives of a test against its `RUN:` lines. */
import { code } from '../../analysis/wording';
import type { Problem, Span } from '../../syntax/problem';
import { type Directive, directivesOf } from './directives';
import { ignoredLinesIn } from './ignored-lines';
import { globalNamesOf, missingFunction, outputOf } from './labels';
import type { Piece, Place } from './pieces';
import { type CheckRun, type Script, scriptOf } from './run-lines';

export { passesRunBy } from './run-lines';

export const FILECHECK_RULES = ['filecheck', 'filecheck-prefix', 'filecheck-pattern', 'filecheck-label'] as const;

type Warn = (rule: (typeof FILECHECK_RULES)[number], piece: Piece, span: Span, message: string) => void;

export const prefixesOf = (runs: readonly CheckRun[]): Set<string> => new Set(runs.flatMap(run => run.prefixes.map(({ text }) => text)));

/** The warnings of each piece that has any. `pieces` are the whole file. */
export function fileCheckProblems<P extends Piece>(pieces: readonly P[]): Map<P, Problem[]> {
  const script = scriptOf(pieces);
  const problems = new Map<Piece, Problem[]>();
  const add = (piece: Piece, problem: Problem): unknown => problems.get(piece)?.push(problem) ?? problems.set(piece, [problem]);
  // Several runs may read one directive.
  const warned = new Map<Piece, Set<number>>();
  const warn: Warn = (rule, piece, { start, end }, message) => {
    const starts = warned.get(piece) ?? new Set();
    if (!starts.has(start)) add(piece, { code: `lint/${rule}`, start, end, isWarning: true, message });
    warned.set(piece, starts.add(start));
  };
  checkIgnoredLines(pieces, script, add, warn);
  if (script.isKnown) checkRuns(pieces, script.runs, warn);
  for (const list of problems.values()) list.sort((a, b) => a.start - b.start);
  return problems as Map<P, Problem[]>;
}

function checkIgnoredLines(pieces: readonly Piece[], script: Script, add: (piece: Piece, problem: Problem) => void, warn: Warn): void {
  const enabled = script.isKnown ? prefixesOf(script.runs) : undefined;
  const key = enabled === undefined ? '' : `:${[...enabled].join()}`;
  const byPrefix = new Map<string, { readonly first: Place; count: number }>();
  for (const piece of pieces) {
    const { slips, disabled } = ignoredLinesIn(piece, key, enabled);
    for (const slip of slips) add(piece, slip);
    for (const { prefix, start, end } of disabled) {
      if (!byPrefix.has(prefix)) byPrefix.set(prefix, { first: { piece, start, end }, count: 0 });
      byPrefix.get(prefix)!.count++;
    }
  }
  for (const [prefix, { first, count }] of byPrefix) {
    const lines = count === 1 ? 'this line' : `this line and ${count - 1} more`;
    const message =
      script.runs.length === 0
        ? `Nothing checks ${lines}: no RUN line starts FileCheck`
        : `FileCheck ignores ${lines}: no RUN line enables the prefix ${code(prefix)}`;
    warn('filecheck-prefix', first.piece, first, message);
  }
}

function checkRuns(pieces: readonly Piece[], runs: readonly CheckRun[], warn: Warn): void {
  const all = directivesOf(pieces, prefixesOf(runs));
  const used = new Set(all.map(({ prefix }) => prefix));
  let names: Set<string> | undefined;
  for (const run of runs.filter(({ checksThisFile }) => checksThisFile)) {
    const own = prefixesOf([run]);
    const directives = all.filter(({ prefix }) => own.has(prefix));
    for (const prefix of run.prefixes) {
      if (used.has(prefix.text) || (run.allowsUnusedPrefixes && directives.length > 0)) continue;
      warn('filecheck-prefix', prefix.piece, prefix, `FileCheck will fail: no line of this file has the prefix ${code(prefix.text)}`);
    }
    checkPatterns(directives, run, runs.length > 1, warn);
    const output = outputOf(run);
    for (const label of output === undefined ? [] : directives.filter(({ suffix }) => suffix === '-LABEL')) {
      const missing = missingFunction(label, output!, (names ??= globalNamesOf(pieces)));
      if (missing === undefined) continue;
      const name = `@${label.piece.text.slice(missing.start, missing.end)}`;
      warn('filecheck-label', label.piece, missing, `This label cannot match: the file has no function ${code(name)}`);
    }
  }
}

function checkPatterns(directives: readonly Directive[], run: CheckRun, hasOthers: boolean, warn: Warn): void {
  const defined = new Set(run.variables);
  const everDefined = new Set(
    directives.flatMap(({ variables }) => variables.flatMap(({ name, isDefinition }) => (isDefinition ? [name] : []))),
  );
  const scope = hasOthers ? ` in the run with ${[...prefixesOf([run])].map(code).join(', ')}` : '';
  for (const { piece, suffix, variables, unclosed } of directives) {
    for (const variable of variables) {
      const { name, isDefinition } = variable;
      // A `-NOT` line is tried only after the next line has matched, so it may use what that defines.
      if (!isDefinition && !defined.has(name) && suffix === '-NOT' && everDefined.has(name)) continue;
      if (!isDefinition && !defined.has(name)) {
        const reason = everDefined.has(name) ? 'is used before the line that defines it' : 'is never defined';
        warn('filecheck-pattern', piece, variable, `FileCheck will fail: the variable ${code(name)} ${reason}${scope}`);
      }
      defined.add(name);
    }
    if (unclosed === undefined) continue;
    const [opening, closing] = piece.text[unclosed.start] === '{' ? ['{{', '}}'] : ['[[', ']]'];
    warn('filecheck-pattern', piece, unclosed, `FileCheck will fail: this ${code(opening)} has no ${code(closing)} on its line`);
  }
}
