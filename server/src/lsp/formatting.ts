import type { DocumentRangeFormattingParams, Range, ServerCapabilities, TextEdit } from 'vscode-languageserver';
import type { LineRange } from '../document/document';
import type { TextFile } from '../document/text-file';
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
function* formatting(file: TextFile, range?: Range): Steps<TextEdit[]> {
  const lines = range === undefined ? { first: 0, last: Infinity } : linesOf(range),
    edits: TextEdit[][] = [];
  for (const document of file.documents(lines)) edits.push(yield* mapInSteps(yield* formatLines(document, lines), toTextEdit));
  return edits.flat();
}

export function serveFormatting(server: Server): void {
  const { connection } = server;
  connection.onDocumentFormatting(server.inFile('formatting', ({ file }) => formatting(file)));
  connection.onDocumentRangeFormatting(
    server.inFile('formatting', ({ file }, { range }: DocumentRangeFormattingParams) => formatting(file, range)),
  );
}
