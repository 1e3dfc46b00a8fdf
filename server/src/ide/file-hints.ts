/** Inlay hints for any range of a file. Some editors ask for all of them after every edit, so each chunk's are kept. */
import type { Range } from 'vscode-languageserver-textdocument';
import type { Document } from '../document/document';
import type { OpenFile } from '../document/open-file';
import type { Steps } from '../document/steps';
import type { Chunk } from '../syntax/chunk';
import { type Hint, hintsIn } from './hints';

/** Over more lines than this, hints are given only around the view: an editor takes longer to place them than to ask again. */
const MOST_LINES = 30_000;
const LINES_AROUND_VIEW = 2000;
/** Up to this, the range is what the user sees, and waits for no findings. */
const MOST_LINES_AT_ONCE = 400;

/** By a chunk's findings, which are made again exactly when its hints may have changed. Lines count from the chunk's start. */
const knownHints = new WeakMap<object, readonly Hint[]>();

const moved = ({ position, label }: Hint, lines: number): Hint => ({ position: { ...position, line: position.line + lines }, label });

function* hintsOfChunk(document: Document, chunk: Chunk): Steps<Hint[]> {
  const findings = yield* document.analyseInTurn(chunk);
  if (!knownHints.has(findings)) {
    const { start, end } = chunk.declarations.functions.reduce((a, b) => ({ ...a, end: b.end }));
    const hints = hintsIn(document, chunk.rangeOf({ start, end }));
    knownHints.set(
      findings,
      hints.map(hint => moved(hint, -chunk.firstLine)),
    );
    yield;
  }
  return knownHints.get(findings)!.map(hint => moved(hint, chunk.firstLine));
}

export function* fileHintsIn({ file, views }: OpenFile, range: Range): Steps<Hint[]> {
  let lines = { first: range.start.line, last: Math.min(range.end.line, file.lineCount) };
  if (lines.last - lines.first <= MOST_LINES_AT_ONCE) return [...file.documents(lines)].flatMap(document => hintsIn(document, range));
  if (lines.last - lines.first > MOST_LINES) lines = { first: views[0].first - LINES_AROUND_VIEW, last: views[0].last + LINES_AROUND_VIEW };
  const hints: Hint[][] = [];
  for (const document of file.documents(lines)) {
    if (!document.isLarge) yield* document.solveInSteps();
    for (const chunk of document.chunksIn(lines))
      if (chunk.declarations.functions.length > 0) hints.push(yield* hintsOfChunk(document, chunk));
  }
  return hints.flat().filter(({ position: { line } }) => range.start.line <= line && line <= range.end.line);
}
