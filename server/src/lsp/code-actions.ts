import { type CodeAction, CodeActionKind, type CodeActionParams, type ClientCapabilities, type WorkspaceEdit } from 'vscode-languageserver';
import { type FixTarget, type OfferedFix, editsFor, fixesAt } from '../ide/fixes';
import { toDiagnostic } from './diagnostics';
import type { OpenDocument } from './open-document';

export const FIX_ALL = `${CodeActionKind.SourceFixAll}.irlens`;

/** For a client that cannot resolve lazily, fix-all is computed unasked only for this many findings. */
const MOST_FIXED_UNASKED = 200;

export interface ActionData {
  readonly uri: string;
  readonly version: number;
  readonly target: FixTarget;
}

export function codeActions(open: OpenDocument, { range, context }: CodeActionParams, client: ClientCapabilities): CodeAction[] {
  const { document, uri, version } = open;
  const isLazy = client.textDocument?.codeAction?.resolveSupport?.properties.includes('edit') ?? false;
  const isAsked = (kind: string): boolean | undefined => context.only?.some(only => kind === only || only === '' || kind.startsWith(`${only}.`));
  const toAction = (kind: string, { title, target, report }: OfferedFix): CodeAction => ({
    title, kind, diagnostics: report && [toDiagnostic(report, uri)], isPreferred: report && true,
    ...isLazy ? { data: { uri, version, target } satisfies ActionData } : { edit: workspaceEdit(open, target, client) },
  });
  const actions = isAsked(CodeActionKind.QuickFix) === false ? [] : fixesAt(document, range).map(fix => toAction(CodeActionKind.QuickFix, fix));
  if (isAsked(FIX_ALL) ?? (document.findingCount > 0 && (isLazy || document.findingCount <= MOST_FIXED_UNASKED))) {
    actions.push(toAction(FIX_ALL, { title: 'Fix all irlens findings', target: { scope: 'document' } }));
  }
  return actions;
}

export function workspaceEdit({ document, uri, version }: OpenDocument, target: FixTarget, client: ClientCapabilities): WorkspaceEdit {
  const edits = editsFor(document, target).map(edit => ({ range: edit.chunk.rangeOf(edit), newText: edit.text }));
  return client.workspace?.workspaceEdit?.documentChanges ? { documentChanges: [{ textDocument: { uri, version }, edits }] } : { changes: { [uri]: edits } };
}
