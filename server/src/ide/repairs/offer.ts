/** The fixes for errors, and the refactorings, that are on offer in a range. */
import type { Range } from 'vscode-languageserver-textdocument';
import type { Document } from '../../document/document';
import { type Report, reportProblem } from '../../document/reports';
import type { Chunk } from '../../syntax/chunk';
import type { Span } from '../../syntax/problem';
import { cleanupsAt } from '../cleanup-actions';
import { corrections } from './corrections';
import { declarations, intrinsicDeclarations } from './declare';
import { nameValues, renumber, renumberings } from './numbering';
import { attributeStubs, foreignMetadataRemovals, metadataRemovals, quotings } from './pasted';
import { phiRepairs } from './phis';
import type { Repair, Trouble } from './repair';
import { respellings } from './spelling';
import { stripDebugInfo } from './strip-debug-info';

export interface OfferedRepair extends Repair {
  /** The problem that it mends. */
  readonly report?: Report;
}

const PROVIDERS: readonly ((trouble: Trouble) => Repair[])[] = [
  corrections,
  renumberings,
  quotings,
  declarations,
  respellings,
  phiRepairs,
  metadataRemovals,
  foreignMetadataRemovals,
];

/** A selection may hold thousands of problems, and a menu cannot. */
const MOST_PROBLEMS = 10;

const linesOf = (chunk: Chunk, { start, end }: Range): Span => ({
  start: chunk.offsetAt({ line: start.line, character: 0 }),
  end: chunk.offsetAt({ line: end.line + 1, character: 0 }),
});

function troublesIn(document: Document, range: Range): Trouble[] {
  const troubles: Trouble[] = [];
  for (const chunk of document.chunksIn({ first: range.start.line, last: range.end.line })) {
    if (troubles.length >= MOST_PROBLEMS) break;
    const lines = linesOf(chunk, range);
    const { problems, functions } = document.check(chunk);
    for (const problem of problems
      .filter(({ start, end }) => end >= lines.start && start < lines.end)
      .slice(0, MOST_PROBLEMS - troubles.length)) {
      const owner = functions.find(({ source }) => source.start <= problem.start && problem.start < source.end);
      troubles.push({ document, chunk, problem, owner, text: chunk.text.slice(problem.start, problem.end) });
    }
  }
  return troubles;
}

export function repairsAt(document: Document, range: Range): OfferedRepair[] {
  const first = document.source.text.chunkAtLine(range.start.line);
  const stubs = attributeStubs(document, first, linesOf(first, range));
  const offered = troublesIn(document, range).flatMap(trouble =>
    PROVIDERS.flatMap(provide => provide(trouble)).map(repair => ({ ...repair, report: reportProblem(trouble.chunk, trouble.problem) })),
  );
  // A repair of a whole function or file is offered by each problem that it mends.
  return [
    ...offered.filter(({ title, isPreferred }, i) => isPreferred || offered.findIndex(other => other.title === title) === i),
    ...stubs,
    ...intrinsicDeclarations(document, first, linesOf(first, range)),
  ];
}

function functionOnLine(document: Document, { start }: Range): Trouble['owner'] {
  const chunk = document.source.text.chunkAtLine(start.line);
  return document
    .check(chunk)
    .functions.find(({ source }) => chunk.positionAt(source.start).line <= start.line && start.line <= chunk.positionAt(source.end).line);
}

export function isAtFunctionHeader(document: Document, range: Range): boolean {
  const source = functionOnLine(document, range)?.source;
  return source?.chunk.positionAt(source.start).line === range.start.line;
}

export function refactoringsAt(document: Document, range: Range): OfferedRepair[] {
  const owner = functionOnLine(document, range);
  if (owner === undefined) return stripDebugInfo(document);
  const { chunk } = owner.source;
  const line = linesOf(chunk, { start: range.start, end: range.start });
  return [...cleanupsAt(document, owner, line), ...renumber(document, owner), ...nameValues(document, owner), ...stripDebugInfo(document)];
}
