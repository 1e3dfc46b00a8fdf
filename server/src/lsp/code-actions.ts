import {
  type ClientCapabilities,
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  CodeActionTriggerKind,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import { type FixTarget, editsInSteps, fixesInSteps } from '../ide/fixes';
import { type OfferedRepair, type RepairTarget, isAtFunctionHeader, refactoringsAt, repairEdits, repairsAt } from '../ide/repairs/offer';
import type { Report } from '../ide/reports';
import type { Steps } from '../ide/steps';
import { toDiagnostic } from './diagnostics';
import { toWorkspaceEdit } from './edits';
import type { OpenDocument } from './open-document';

export const FIX_ALL = `${CodeActionKind.SourceFixAll}.irlens`;

/** For a client that cannot resolve lazily, fix-all is computed unasked only for this many findings, and refactorings for this many lines. */
const MOST_FIXED_UNASKED = 200;
const MOST_REFACTORED_UNASKED = 20_000;

type Target = FixTarget | RepairTarget;

export interface ActionData {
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

export function* codeActions(open: OpenDocument, { range, context }: CodeActionParams, client: ClientCapabilities): Steps<CodeAction[]> {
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
  if (isAsked(RefactorRewrite) ?? (isWelcome && (isLazy || document.source.chunks.at(-1)!.firstLine <= MOST_REFACTORED_UNASKED))) {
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

export function* workspaceEdit(open: OpenDocument, target: Target, client: ClientCapabilities): Steps<WorkspaceEdit> {
  const edits = 'range' in target ? repairEdits(open.document, target) : yield* editsInSteps(open.document, target);
  return yield* toWorkspaceEdit(open, edits, client);
}
