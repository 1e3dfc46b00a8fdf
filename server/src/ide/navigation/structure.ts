/** Folding and selection ranges. */
import type { Position, Range } from 'vscode-languageserver-textdocument';
import { nestingChange } from '../../rewrite/edit-list';
import type { Chunk } from '../../syntax/chunk';
import type { Span } from '../../syntax/problem';
import type { Document, LineRange } from '../../document/document';
import { type Lexeme, covers, cursorAt, indexAt, lexemesAround } from '../lexemes';
import { blockAt, extentOf, functionAt, instructionAt } from '../locals';
import type { Steps } from '../../document/steps';
import { listsBlocks, spanOf } from './outline';

const linesOf = (chunk: Chunk, { start, end }: Span): LineRange => ({
  first: chunk.positionAt(start).line,
  last: chunk.positionAt(end).line,
});

/** Functions, less the line of their closing brace; blocks with labels; and runs of numbered metadata. */
export function* foldsOf(document: Document): Steps<LineRange[]> {
  const folds: LineRange[] = [];
  let run: { first: Chunk; last: Chunk } | undefined;
  const closeRun = (): void => {
    if (run === undefined) return;
    const { first, last } = run;
    const start = first.declarations.metadataDefinitions[1],
      end = last.declarations.metadataDefinitions.at(-1)!;
    folds.push({ first: first.positionAt(start).line, last: last.positionAt(end).line });
    run = undefined;
  };
  for (const chunk of document.source.chunks) {
    const { functions, definitions, metadataDefinitions } = chunk.declarations;
    if (definitions.length > 0) closeRun();
    if (metadataDefinitions.length > 0) run = { first: run?.first ?? chunk, last: chunk };
    for (const { start, bodyEnd } of functions) {
      const { first, last } = linesOf(chunk, { start, end: bodyEnd });
      folds.push({ first, last: last - 1 });
    }
    for (const { body } of listsBlocks(document) ? document.check(chunk).functions : []) {
      for (const block of body.blocks) if (block.start < block.end) folds.push(linesOf(chunk, extentOf(block)));
    }
    yield;
  }
  closeRun();
  return folds.filter(({ first, last }) => first < last);
}

/** For each pair of brackets around the offset, what is between them and then the whole; the innermost first. */
function bracketsAround(lexemes: readonly Lexeme[], offset: number): Span[] {
  const open: number[] = [],
    spans: Span[] = [];
  lexemes.forEach(({ token, end }, i) => {
    if (nestingChange(token) > 0) open.push(i);
    const opener = nestingChange(token) < 0 ? open.pop() : undefined;
    if (opener === undefined || !covers({ start: lexemes[opener].start, end }, offset)) return;
    if (opener + 1 < i) spans.push({ start: lexemes[opener + 1].start, end: lexemes[i - 1].end });
    spans.push({ start: lexemes[opener].start, end });
  });
  return spans;
}

/** Ever wider ranges around the position: token, brackets, statement, block, entity. */
export function selectionsAt(document: Document, position: Position): Range[] {
  const cursor = cursorAt(document.source, position),
    { chunk, offset } = cursor,
    body = functionAt(document, cursor)?.body;
  const instruction = body && instructionAt(body, offset),
    block = body && blockAt(body, offset),
    point = { start: offset, end: offset };
  const lexemes = lexemesAround(document.source, chunk, instruction ?? point);
  const candidates: (Span | undefined)[] = [
    lexemes[indexAt(lexemes, offset)],
    ...bracketsAround(lexemes, offset),
    instruction ?? (lexemes[0] && { start: lexemes[0].start, end: lexemes.at(-1)!.end }),
    block && extentOf(block),
    ...chunk.declarations.definitions.map(spanOf),
  ];
  const nested: Span[] = [];
  for (const span of candidates) {
    const inner = nested.at(-1) ?? point;
    if (span === undefined || !covers(span, inner.start) || !covers(span, inner.end)) continue;
    if (span.end - span.start > inner.end - inner.start) nested.push(span);
  }
  return (nested.length === 0 ? [point] : nested).map(span => chunk.rangeOf(span));
}
