import type { Position } from 'vscode-languageserver-textdocument';
import { analysisHoverAt } from './analysis-hover';
import type { Document } from '../document/document';
import type { TextFile } from '../document/text-file';
import { findingHoverAt } from './finding-hover';
import { historyHoverAt } from './history/instruction';
import type { Host } from './host';
import { cursorAt, indexAt, lexemesAround } from './lexemes';
import type { Hover } from './markdown';
import { occurrencesAmong } from './navigation/names';
import { debugNodeAt, describeSource } from './reading/debug-info';
import { describeName } from './reading/name-hover';
import { describeLexeme } from './reading/word-hover';
import type { Steps } from '../document/steps';

/** What the passes know, what a fix would do, the instruction's history in a dump, and last what the text means. */
export function* hoverAt(host: Host, file: TextFile, uri: string, position: Position): Steps<Hover | undefined> {
  const document = file.documentAt(position.line);
  if (document === undefined) return undefined;
  const analysis = yield* document.guardedSteps(analysisHoverAt(document, uri, position));
  const fix = yield* document.guardedSteps(findingHoverAt(document, position));
  const history = yield* historyHoverAt(file, uri, position.line);
  const reading = readingHoverAt(host, document, uri, position);
  const markdown = [analysis?.markdown, fix, history, reading?.markdown].filter(Boolean).join('\n\n---\n\n');
  return markdown === '' ? undefined : { range: (reading ?? analysis)?.range ?? { start: position, end: position }, markdown };
}

function readingHoverAt(host: Host, document: Document, uri: string, position: Position): Hover | undefined {
  const { chunk, offset } = cursorAt(document.source, position),
    lexemes = lexemesAround(document.source, chunk, { start: offset, end: offset });
  const index = indexAt(lexemes, offset);
  if (index < 0) return undefined;
  const [occurrence] = occurrencesAmong(document, chunk, lexemes, lexeme => lexeme === lexemes[index]),
    debugNode = debugNodeAt(lexemes, index);
  const paragraphs =
    occurrence === undefined ? describeLexeme(document, chunk, lexemes, index) : describeName(host, document, uri, occurrence);
  if (debugNode !== undefined) paragraphs.unshift(describeSource(host, document, uri, debugNode));
  const markdown = paragraphs.filter(Boolean).join('\n\n');
  return markdown === '' ? undefined : { range: chunk.rangeOf(lexemes[index]), markdown };
}
