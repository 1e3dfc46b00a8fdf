import type { Range, ServerCapabilities, TextEdit } from 'vscode-languageserver';
import type { Document, LineRange } from '../document/document';
import { formatLines } from '../ide/format';
import { mapInSteps } from '../ide/in-steps';
import type { Steps } from '../document/steps';
import { toTextEdit } from './edits';
import { type Server, WITH_PROGRESS } from './server';

export const FORMATTING: ServerCapabilities = { documentFormattingProvider: WITH_PROGRESS, documentRangeFormattingProvider: WITH_PROGRESS };

/** A selection of whole lines ends at the start of the next. */
const linesOf = ({ start, end }: Range): LineRange => ({
  first: start.line,
  last: end.character === 0 && end.line > start.line ? end.line - 1 : end.line,
});

/** Formats the lines that `range` touches, or all. LLVM has one style, so the editor's options do not count. */
function* formatting(document: Document, range?: Range): Steps<TextEdit[]> {
  const edits = yield* formatLines(document, range === undefined ? { first: 0, last: Infinity } : linesOf(range));
  return yield* mapInSteps(edits, toTextEdit);
}

export function serveFormatting(server: Server): void {
  const { connection } = server;
  connection.onDocumentFormatting(server.inSteps('formatting', ({ document }) => formatting(document)));
  connection.onDocumentRangeFormatting(server.inSteps('formatting', ({ document }, { range }) => formatting(document, range)));
}
