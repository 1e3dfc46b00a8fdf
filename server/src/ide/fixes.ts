/** Every fix is computed here, from the current text, on scratch copies of its functions. */
import type { Range } from 'vscode-languageserver-textdocument';
import { Op } from '../ir/opcodes';
import { findingAt } from '../passes/driver';
import { type PassName, isFixedByAll } from '../passes/finding';
import { exactCallee } from '../analysis/propagation/cells';
import { hasUnreadResult } from '../passes/sccp/module-findings';
import type { Edit } from '../rewrite/edit-list';
import type { Chunk } from '../syntax/chunk';
import type { Span } from '../syntax/problem';
import type { Scratch } from '../rewrite/scratch';
import { type CheckedFunction, type SoundFunction, isSound } from '../verify/chunk';
import type { Document } from '../document/document';
import { moduleFixEdits } from '../document/fix-all';
import { viewOf } from './function-view';
import { usersOf } from '../document/global-findings';
import { type Report, reportFinding, reportGlobalFinding } from '../document/reports';
import { canBeCopied, specialise, targetWithConstants } from './specialise';
import { type Steps, completed } from '../document/steps';
import { ModuleRewriter } from '../document/module-rewriter';

/** Where an entity starts. */
interface EntityStart {
  readonly chunk: number;
  readonly start: number;
}

/** Names a fix without holding any IR. It means something only for the version of the text that it was offered for. */
export type FixTarget =
  | { readonly scope: 'document' }
  | (EntityStart & { readonly scope: 'function' | 'global' | 'result' })
  | (EntityStart & { readonly scope: 'finding'; readonly instruction: number; readonly pass: PassName })
  | (EntityStart & { readonly scope: 'call'; readonly instruction: number });

export interface OfferedFix {
  readonly title: string;
  readonly target: FixTarget;
  /** It reshapes the code, where a quick-fix mends something. */
  readonly isRefactoring?: boolean;
  /** The finding that it fixes, if it is for one. */
  readonly report?: Report;
}

/** A selection may hold thousands of findings, and a menu cannot. */
const MOST_OFFERED = 20;

type Selection = (span: Span) => boolean;

/** The quick-fixes for the findings on the lines of `range`, then what else can be done there. */
export function* fixesInSteps(document: Document, range: Range): Steps<OfferedFix[]> {
  const single: OfferedFix[] = [],
    others: OfferedFix[] = [];
  for (const chunk of document.chunksIn({ first: range.start.line, last: range.end.line })) {
    if (single.length + others.length >= MOST_OFFERED) break;
    const from = chunk.offsetAt({ line: range.start.line, character: 0 }),
      to = chunk.offsetAt({ line: range.end.line + 1, character: 0 });
    const isSelected: Selection = ({ start, end }) => end > from && start < to;
    // An edit elsewhere may have made a finding false. The editor asks at every move, so only a finding is worth the wait.
    const hasFinding = (yield* document.analyseInTurn(chunk)).some(({ findings }) =>
      findings.some(({ instruction }) => isSelected(instruction)),
    );
    if (!document.isLarge || (hasFinding && document.moduleAnalysis.isOutdated)) yield* document.solveInSteps();
    for (const {
      function: { source },
      findings,
    } of document.analyse(chunk)) {
      if (!isSelected(source)) continue;
      const place = { chunk: chunk.index, start: source.start };
      for (const finding of findings
        .filter(({ instruction, rewrite }) => rewrite.length > 0 && isSelected(instruction))
        .slice(0, MOST_OFFERED - single.length)) {
        const target: FixTarget = { scope: 'finding', ...place, instruction: finding.instruction.id, pass: finding.rule.pass };
        single.push({ title: finding.rule.title(finding), target, report: reportFinding(document, chunk, finding) });
      }
      if (findings.some(isFixedByAll))
        others.push({ title: `Fix all in function @${source.global.name}`, target: { scope: 'function', ...place } });
    }
    if (document.settings.trigger !== 'off' && document.passes.has('sccp')) addModuleFixes(document, chunk, isSelected, single, others);
  }
  return [...single, ...others];
}

function addModuleFixes(document: Document, chunk: Chunk, isSelected: Selection, single: OfferedFix[], others: OfferedFix[]): void {
  if (!document.isLarge) document.solve();
  if (document.moduleAnalysis.isStale) return;
  for (const finding of document.globalFindings.filter(({ definition }) => definition.chunk === chunk && isSelected(definition))) {
    single.push({
      title: finding.title,
      target: { scope: 'global', chunk: chunk.index, start: finding.definition.start },
      report: reportGlobalFinding(document, finding),
    });
  }
  for (const checked of document
    .check(chunk)
    .functions.filter(isSound)
    .filter(({ source }) => isSelected(source))) {
    const { source, body } = checked,
      place = { chunk: chunk.index, start: source.start },
      selected = body.values.filter(isSelected).slice(0, MOST_OFFERED);
    if ((isSelected(source.name) || selected.some(({ op }) => op === Op.Ret)) && isResultUnread(document, checked)) {
      others.push({ title: `Discard the result of @${source.global.name}, which no caller reads`, target: { scope: 'result', ...place } });
    }
    for (const { id } of selected.filter(exactCallee)) {
      const view = viewOf(document, checked),
        target = targetWithConstants(document, view.body.values[id], view.solution!);
      if (target === undefined || !canBeCopied(document, target.callee)) continue;
      others.push({
        title: `Specialise @${target.callee.source.global.name} for this call`,
        target: { scope: 'call', ...place, instruction: id },
        isRefactoring: true,
      });
    }
  }
}

function isResultUnread(document: Document, { source, body }: SoundFunction): boolean {
  const { solution } = document.moduleAnalysis;
  return (
    solution?.tracked.has(source.global) === true &&
    hasUnreadResult(
      body,
      usersOf(document, source.symbol.definition!).map(({ analyses }) => analyses),
      solution,
    )
  );
}

export const editsFor = (document: Document, target: FixTarget): Edit[] => completed(editsInSteps(document, target));

/**
 * Normalised edits; none where the finding does not hold. The steps must be dropped if the document is edited or configured.
 * `passes` are for fixing all of a function or the document, and may hold `sccp` only if the document's do.
 */
export function* editsInSteps(document: Document, target: FixTarget, passes = document.passes): Steps<Edit[]> {
  if (target.scope === 'document') return yield* moduleFixEdits(document, passes);
  yield* document.solveInSteps();
  const moduleRewriter = new ModuleRewriter(document, passes);
  if (target.chunk < document.source.chunks.length) yield* fixAt(document, moduleRewriter, document.source.chunks[target.chunk], target);
  return yield* moduleRewriter.finish();
}

/** Asks the pass again about an instruction of the function's copy, so that a finding that no longer holds changes nothing. */
export function applyFinding(document: Document, checked: CheckedFunction, { rewriter, body }: Scratch, id: number, pass: PassName): void {
  const context = document.moduleAnalysis.summaryOf(checked.analyses!)?.context,
    run = { passes: new Set([pass]), context, isWanted: document.filterFor(checked) };
  const finding = findingAt(rewriter.analyses, run, body.values[id]);
  if (finding !== undefined) rewriter.apply(finding.rewrite);
}

function* fixAt(
  document: Document,
  moduleRewriter: ModuleRewriter,
  chunk: Chunk,
  target: Exclude<FixTarget, { scope: 'document' }>,
): Steps<void> {
  const { functions } = document.check(chunk);
  if (target.scope === 'global') {
    const finding = document.globalFindings.find(({ definition }) => definition.chunk === chunk && definition.start === target.start);
    if (finding?.name === 'constant-global')
      moduleRewriter.removeVariables(new Set([finding.definition.symbol.global!]), usersOf(document, finding.definition));
    if (finding?.name === 'uncalled') moduleRewriter.removeFunction(functions[0]);
    return;
  }
  const checked = functions.find(({ source }) => source.start === target.start);
  if (checked?.analyses === undefined) return;
  const context = document.moduleAnalysis.summaryOf(checked.analyses)?.context;
  if (target.scope === 'function') {
    yield* moduleRewriter.fixFunction(checked, moduleRewriter.passes.has('sccp') ? context : undefined);
  } else if (target.scope === 'finding') {
    moduleRewriter.change(checked, scratch => applyFinding(document, checked, scratch, target.instruction, target.pass));
  } else if (target.scope === 'call') {
    const { body, mentions, solution } = viewOf(document, checked),
      call = body.values[target.instruction],
      callTarget = targetWithConstants(document, call, solution!);
    if (callTarget !== undefined) specialise(document, moduleRewriter, checked, call, mentions, callTarget);
  } else if (isSound(checked) && isResultUnread(document, checked)) {
    moduleRewriter.discardResult(checked);
  }
}
