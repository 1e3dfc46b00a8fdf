import {
  type ClientCapabilities,
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  CodeActionTriggerKind,
  LSPErrorCodes,
  ResponseError,
  type ServerCapabilities,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import { type FixTarget, editsInSteps, fixesInSteps } from '../ide/fixes';
import { lineCountOf } from '../ide/navigation/outline';
import { type OfferedRepair, type RepairTarget, isAtFunctionHeader, refactoringsAt, repairEdits, repairsAt } from '../ide/repairs/offer';
import type { Report } from '../document/reports';
import type { Steps } from '../document/steps';
import { toDiagnostic } from './diagnostics';
import { toJoinedEdit, toTextEdit, toWorkspaceEdit } from './edits';
import type { OpenDocument } from './open-document';
import { type Server, WITH_PROGRESS } from './server';

const FIX_ALL = `${CodeActionKind.SourceFixAll}.irlens`;

export const CODE_ACTIONS: ServerCapabilities = {
  codeActionProvider: {
    ...WITH_PROGRESS,
    codeActionKinds: [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite, FIX_ALL],
    resolveProvider: true,
  },
};

/** For a client that cannot resolve lazily, fix-all is computed unasked only for this many findings, and refactorings for this many lines. */
const MOST_FIXED_UNASKED = 200;
const MOST_REFACTORED_UNASKED = 20_000;

/** Separate edits leave the cursor in place. VS Code joins any more than this itself, and takes minutes over 100,000. */
const MOST_SEPARATE_EDITS = 1000;

type Target = FixTarget | RepairTarget;

interface ActionData {
  readonly uri: string;
  readonly version: number;
  readonly target: Target;
}

interface Offer {
  readonly kind: string;
  readonly title: string;
  readonly target: Target;
  readonly report?: Report;
  readonly isPreferred?: boolean;
}

function* codeActions(open: OpenDocument, { range, context }: CodeActionParams, client: ClientCapabilities): Steps<CodeAction[]> {
  const { document, uri, version } = open,
    { QuickFix, RefactorRewrite } = CodeActionKind;
  const isLazy = client.textDocument?.codeAction?.resolveSupport?.properties.includes('edit') ?? false;
  const isAsked = (kind: string): boolean | undefined =>
    context.only?.some(only => kind === only || only === '' || kind.startsWith(`${only}.`));
  const repairOffers = (kind: string, scope: RepairTarget['scope'], repairs: readonly OfferedRepair[]): Offer[] =>
    repairs.map((repair, index) => ({ ...repair, kind, target: { scope, range, index, title: repair.title } }));
  const offers: Offer[] = [];
  if (isAsked(QuickFix) !== false) {
    offers.push(...repairOffers(QuickFix, 'repair', repairsAt(document, range)));
  }
  if (isAsked(QuickFix) !== false || isAsked(RefactorRewrite)) {
    const fixes = (yield* fixesInSteps(document, range)).map((fix): Offer => ({
      ...fix,
      kind: fix.isRefactoring ? RefactorRewrite : QuickFix,
      isPreferred: fix.report && !fix.isRefactoring,
    }));
    offers.push(...fixes.filter(({ kind }) => isAsked(kind) !== false));
  }
  // Offered on every line unasked, these would put a light bulb on every line.
  const isWelcome = context.triggerKind === CodeActionTriggerKind.Invoked || isAtFunctionHeader(document, range);
  if (isAsked(RefactorRewrite) ?? (isWelcome && (isLazy || lineCountOf(document) <= MOST_REFACTORED_UNASKED))) {
    offers.push(...repairOffers(RefactorRewrite, 'refactoring', refactoringsAt(document, range)));
  }
  if (isAsked(FIX_ALL) ?? (document.findingCount > 0 && (isLazy || document.findingCount <= MOST_FIXED_UNASKED))) {
    offers.push({ kind: FIX_ALL, title: 'Fix all irlens findings', target: { scope: 'document' } });
  }
  const actions: CodeAction[] = [];
  for (const { title, kind, target, report, isPreferred } of offers) {
    const how = isLazy ? { data: { uri, version, target } satisfies ActionData } : { edit: yield* workspaceEdit(open, target, client) };
    actions.push({ title, kind, diagnostics: report && [toDiagnostic(report, uri)], isPreferred, ...how });
  }
  return actions;
}

function* workspaceEdit(open: OpenDocument, target: Target, client: ClientCapabilities): Steps<WorkspaceEdit> {
  const edits = yield* 'range' in target ? repairEdits(open.document, target) : editsInSteps(open.document, target);
  const textEdits = edits.length > MOST_SEPARATE_EDITS ? [yield* toJoinedEdit(open.document.source.chunks, edits)] : edits.map(toTextEdit);
  return toWorkspaceEdit(open, textEdits, client);
}

export function serveCodeActions(server: Server): void {
  const { connection, documents } = server;

  connection.onCodeAction(server.inSteps('looking for fixes', (open, params) => codeActions(open, params, server.client)));

  connection.onCodeActionResolve(async (action, token) => {
    if (action.data === undefined) return action;
    const { uri, version: offeredFor, target } = action.data as ActionData,
      open = documents.get(uri);
    if (open === undefined || (open.version !== offeredFor && target.scope !== 'document')) {
      throw new ResponseError(LSPErrorCodes.ContentModified, 'The text has changed since this fix was offered.');
    }
    return { ...action, edit: await server.run(open, action.title, workspaceEdit(open, target, server.client), token) };
  });
}
