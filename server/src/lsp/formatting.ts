import type { Range, TextEdit } from 'vscode-languageserver';
import { formatLines } from '../ide/format';
import type { Edit } from '../rewrite/edit-list';
import type { OpenDocument } from './open-document';

export const toTextEdit = (edit: Edit): TextEdit => ({ range: edit.chunk.rangeOf(edit), newText: edit.text });

/** Formats the lines that `range` touches, or all. LLVM has one style, so the editor's options do not count. */
export function formatting(open: OpenDocument | undefined, range?: Range): TextEdit[] | null {
  if (open === undefined) return null;
  if (range === undefined) return formatLines(open.document, { first: 0, last: Infinity }).map(toTextEdit);
  const { start, end } = range, endsWithLine = end.character === 0 && end.line > start.line;
  return formatLines(open.document, { first: start.line, last: end.line - Number(endsWithLine) }).map(toTextEdit);
}
