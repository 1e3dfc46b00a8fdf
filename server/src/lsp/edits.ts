import type { ClientCapabilities, TextEdit, WorkspaceEdit } from 'vscode-languageserver';
import { mapInSteps } from '../ide/in-steps';
import type { Steps } from '../ide/steps';
import type { Edit } from '../rewrite/edit-list';
import type { OpenDocument } from './open-document';

export const toTextEdit = (edit: Edit): TextEdit => ({ range: edit.chunk.rangeOf(edit), newText: edit.text });

/** It carries the document's version where the client can check that. */
export function* toWorkspaceEdit(
  { uri, version }: OpenDocument,
  changes: readonly Edit[],
  client: ClientCapabilities,
): Steps<WorkspaceEdit> {
  const edits = yield* mapInSteps(changes, toTextEdit);
  return client.workspace?.workspaceEdit?.documentChanges
    ? { documentChanges: [{ textDocument: { uri, version }, edits }] }
    : { changes: { [uri]: edits } };
}
