/** Document and range formatting. LLVM has one style, so the editor's options do not count. */
import type { ServerCapabilities } from 'vscode-languageserver';
import { formatLines } from '../ide/format';
import { toTextEdit } from './edits';
import type { Server } from './server';

export const FORMATTING: ServerCapabilities = { documentFormattingProvider: true, documentRangeFormattingProvider: true };

export function serveFormatting(server: Server): void {
  server.connection.onDocumentFormatting(server.inDocument(({ document }) => formatLines(document, { first: 0, last: Infinity }).map(toTextEdit)));

  server.connection.onDocumentRangeFormatting(server.inDocument(({ document }, { range: { start, end } }) => {
    // A selection of whole lines ends at the start of the next.
    const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
    return formatLines(document, { first: start.line, last }).map(toTextEdit);
  }));
}
