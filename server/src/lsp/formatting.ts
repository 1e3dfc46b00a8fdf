import type { Range, TextEdit } from 'vscode-languageserver';
import { formatLines } from '../ide/format';
import { toTextEdit } from './edits';
import type { OpenDocument } from './open-document';

/** Formats the lines that `range` touches, or all. LLVM has one style, so the editor's options do not count. */
export function formatting(open: OpenDocument | undefined, range?: Range): TextEdit[] | null {
  if (open === undefined) return null;
  if (range === undefined) return formatLines(open.document, { first: 0, last: Infinity }).map(toTextEdit);
  // A selection of whole lines ends at the start of the next.
  const { start, end } = range,
    last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  return formatLines(open.document, { first: start.line, last }).map(toTextEdit);
}
