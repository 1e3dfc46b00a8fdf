import {
  ApplyWorkspaceEditRequest,
  type CancellationToken,
  type ClientCapabilities,
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  CodeActionTriggerKind,
  type Command,
  LSPErrorCodes,
  type Position,
  type Range,
  ResponseError,
  type ServerCapabilities,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import { fixAllEdits } from '../document/fix-all';
import type { OpenFile } from '../document/open-file';
import type { Steps } from '../document/steps';
import { type Wanted, actionsAt, editsOf } from '../ide/actions';
import { isAtFunctionHeader } from '../ide/repairs/offer';
import type { Edit } from '../rewrite/edit-list';
import { toDiagnostic } from './diagnostics';
import { toJoinedEdit, toTextEdit, toWorkspaceEdit } from './edits';
import { type Server, WITH_PROGRESS } from './server';

const FIX_ALL = `${CodeActionKind.SourceFixAll}.irlens`;
/** For a client that takes only commands in place of code actions. */
const APPLY = 'irlens.applyAction';

const takesLiterals = (client: ClientCapabilities): boolean => client.textDocument?.codeAction?.codeActionLiteralSupport !== undefined;

export function codeActionCapabilities(client: ClientCapabilities): ServerCapabilities {
  if (!takesLiterals(client)) return { codeActionProvider: true, executeCommandProvider: { commands: [APPLY] } };
  const codeActionKinds = [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite, FIX_ALL];
  return { codeActionProvider: { ...WITH_PROGRESS, codeActionKinds, resolveProvider: true } };
}

/** For a client that cannot resolve lazily, fix-all is computed unasked only for this many findings, and refactorings for this many lines. */
const MOST_FIXED_UNASKED = 200;
const MOST_REFACTORED_UNASKED = 20_000;

/** Separate edits leave the cursor in place. VS Code joins any more than this itself, and takes minutes over 100,000. */
const MOST_SEPARATE_EDITS = 1000;

/** Names an action without holding any IR. Without a place, it is fix-all, which is right for any version of the text. */
interface ActionData {
  readonly uri: string;
  readonly version: number;
  readonly title: string;
  readonly place?: {
    readonly range: Range;
    readonly wanted: Wanted;
    /** The start of what it mends, since several actions may have one title. */
    readonly mends?: Position;
  };
}

function* workspaceEdit(open: OpenFile, edits: readonly Edit[], client: ClientCapabilities): Steps<WorkspaceEdit> {
  const { file } = open,
    isJoined = edits.length > MOST_SEPARATE_EDITS && file.kind === 'module';
  open.expect(edits);
  return toWorkspaceEdit(open, isJoined ? [yield* toJoinedEdit(file.chunks, edits)] : edits.map(toTextEdit), client);
}

function* codeActions(open: OpenFile, { range, context }: CodeActionParams, client: ClientCapabilities): Steps<(CodeAction | Command)[]> {
  const { file, uri, version } = open,
    { QuickFix, RefactorRewrite } = CodeActionKind;
  const isLazy = !takesLiterals(client) || client.textDocument?.codeAction?.resolveSupport?.properties.includes('edit') === true;
  const isAsked = (kind: string): boolean | undefined =>
    context.only?.some(only => kind === only || only === '' || kind.startsWith(`${only}.`));
  const document = file.documentAt(range.start.line);
  // Offered on every line unasked, refactorings would put a light bulb on every line.
  const isWelcome =
    context.triggerKind === CodeActionTriggerKind.Invoked || (document !== undefined && isAtFunctionHeader(document, range));
  const wanted: Wanted = {
    quickFixes: isAsked(QuickFix) !== false,
    suggestions: isAsked(RefactorRewrite) !== false,
    refactorings: isAsked(RefactorRewrite) ?? (isWelcome && (isLazy || file.lineCount <= MOST_REFACTORED_UNASKED)),
  };
  const offered: CodeAction[] = [];
  for (const action of yield* actionsAt(file, range, wanted)) {
    const { title, report, isPreferred, isRefactoring } = action,
      data: ActionData = { uri, version, title, place: { range, wanted, mends: report?.range.start } };
    const how = isLazy ? { data } : { edit: yield* workspaceEdit(open, yield* editsOf(file, range, action), client) };
    offered.push({
      title,
      kind: isRefactoring ? RefactorRewrite : QuickFix,
      diagnostics: report && [toDiagnostic(report, uri)],
      isPreferred,
      ...how,
    });
  }
  const count = open.documents.reduce((sum, { findingCount }) => sum + findingCount, 0);
  if (file.settings.trigger !== 'off' && (isAsked(FIX_ALL) ?? (count > 0 && (isLazy || count <= MOST_FIXED_UNASKED)))) {
    const title = 'Fix all irlens findings',
      how = isLazy
        ? { data: { uri, version, title } satisfies ActionData }
        : { edit: yield* workspaceEdit(open, yield* fixAllEdits(file), client) };
    offered.push({ title, kind: FIX_ALL, ...how });
  }
  return takesLiterals(client) ? offered : offered.map(({ title, data }) => ({ title, command: APPLY, arguments: [data] }));
}

const isSamePosition = (a?: Position, b?: Position): boolean => a?.line === b?.line && a?.character === b?.character;

function* editsFor({ file }: OpenFile, { title, place }: ActionData): Steps<Edit[]> {
  if (place === undefined) return file.settings.trigger === 'off' ? [] : yield* fixAllEdits(file);
  const actions = yield* actionsAt(file, place.range, place.wanted),
    action = actions.find(each => each.title === title && isSamePosition(each.report?.range.start, place.mends));
  return action === undefined ? [] : yield* editsOf(file, place.range, action);
}

export function serveCodeActions(server: Server): void {
  const { connection, files } = server;

  function resolve(data: ActionData, token: CancellationToken): Promise<WorkspaceEdit> {
    const open = files.get(data.uri);
    if (open === undefined || (open.version !== data.version && data.place !== undefined)) {
      throw new ResponseError(LSPErrorCodes.ContentModified, 'The text has changed since this fix was offered.');
    }
    function* steps(): Steps<WorkspaceEdit> {
      return yield* workspaceEdit(open!, yield* editsFor(open!, data), server.client);
    }
    return server.run(open, data.title, steps(), token);
  }

  connection.onCodeAction(server.inFile('looking for fixes', (open, params: CodeActionParams) => codeActions(open, params, server.client)));

  connection.onCodeActionResolve(async (action, token) =>
    action.data === undefined ? action : { ...action, edit: await resolve(action.data, token) },
  );

  connection.onExecuteCommand(async ({ command, arguments: [data] = [] }, token) => {
    if (command !== APPLY || data === undefined) return null;
    await connection.sendRequest(ApplyWorkspaceEditRequest.type, { label: data.title, edit: await resolve(data, token) });
    return null;
  });
}
