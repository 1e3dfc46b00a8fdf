import type { ClientCapabilities, TextEdit, WorkspaceEdit } from 'vscode-languageserver';
import { mapInSteps } from '../ide/in-steps';
import type { Steps } from '../document/steps';
import { type Edit, editedTexts } from '../rewrite/edit-list';
import type { Chunk } from '../syntax/chunk';
import type { OpenFile } from '../document/open-file';

export const toTextEdit = (edit: Edit): TextEdit => ({ range: edit.chunk.rangeOf(edit), newText: edit.text });

/**
 * One edit that does what the normalised `edits` do. It runs to the end of the text, since VS Code's extension host
 * moves every line after an edit once for each line that the edit inserts.
 */
export function* toJoinedEdit(chunks: readonly Chunk[], edits: readonly Edit[]): Steps<TextEdit> {
  const [{ chunk: first, start }] = edits,
    last = chunks.at(-1)!;
  const texts = yield* mapInSteps(editedTexts(chunks.slice(first.index), edits), text => text);
  return { range: { start: first.positionAt(start), end: last.positionAt(last.text.length) }, newText: texts.join('').slice(start) };
}

/** It carries the document's version where the client can check that. */
export function toWorkspaceEdit({ uri, version }: OpenFile, edits: TextEdit[], client: ClientCapabilities): WorkspaceEdit {
  return client.workspace?.workspaceEdit?.documentChanges
    ? { documentChanges: [{ textDocument: { uri, version }, edits }] }
    : { changes: { [uri]: edits } };
}
