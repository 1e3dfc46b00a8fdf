/** Every fix is computed here, from the current text, on a scratch copy of its function. */
import type { Range } from 'vscode-languageserver-textdocument';
import { applyAll, findingAt } from '../passes/driver';
import type { PassName } from '../passes/finding';
import { type Edit, normalised } from '../rewrite/edit-list';
import { emitEdits } from '../rewrite/emit';
import { Scratch } from '../rewrite/scratch';
import type { CheckedFunction } from '../verify/chunk';
import type { Document } from './document';
import { type Report, reportFinding } from './reports';

/** Names a fix without holding any IR. It means something only for the version of the text that it was offered for. */
export type FixTarget =
  | { readonly scope: 'document' }
  | { readonly scope: 'function'; readonly chunk: number; readonly start: number }
  | { readonly scope: 'finding'; readonly chunk: number; readonly start: number; readonly instruction: number; readonly pass: PassName };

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

/** The quick-fixes for the findings on the lines of `range`, then fix-all for the functions there. */
export function fixesAt(document: Document, range: Range): OfferedFix[] {
  const single: OfferedFix[] = [], whole: OfferedFix[] = [];
  for (const chunk of document.chunksIn({ first: range.start.line, last: range.end.line })) {
    if (single.length >= MOST_OFFERED) break;
    const from = chunk.offsetAt({ line: range.start.line, character: 0 }), to = chunk.offsetAt({ line: range.end.line + 1, character: 0 });
    for (const { function: { source }, findings } of document.analyse(chunk)) {
      if (source.end <= from || source.start >= to) continue;
      const place = { chunk: chunk.index, start: source.start };
      for (const finding of findings.filter(({ instruction, rewrite }) => rewrite.length > 0 && instruction.end > from && instruction.start < to).slice(0, MOST_OFFERED - single.length)) {
        const target: FixTarget = { scope: 'finding', ...place, instruction: finding.instruction.id, pass: finding.rule.pass };
        single.push({ title: finding.rule.title(finding), target, report: reportFinding(document, chunk, finding) });
      }
      whole.push({ title: `Fix all in function ${chunk.text.slice(source.name.start, source.name.end)}`, target: { scope: 'function', ...place } });
    }
  }
  return [...single, ...whole];
}

/** Normalised edits; none where the finding does not hold. */
export function editsFor(document: Document, target: FixTarget): Edit[] {
  document.checkAll();
  const { chunks } = document.source;
  if (target.scope === 'document') {
    const functions = chunks.flatMap(chunk => document.isAnalysed(chunk) ? document.analyse(chunk).map(result => result.function)
      : document.check(chunk).functions.filter(checked => document.findingsOf(checked).length > 0));
    return normalised(functions.flatMap(checked => rewritten(document, checked, ({ rewriter }) => applyAll(rewriter, document.passes))));
  }
  const checked = chunks[target.chunk] && document.check(chunks[target.chunk]).functions.find(({ source }) => source.start === target.start);
  if (checked?.analyses === undefined) return [];
  return normalised(rewritten(document, checked, ({ rewriter, body }) => {
    if (target.scope === 'function') return applyAll(rewriter, document.passes);
    const finding = findingAt(rewriter.analyses, target.pass, body.values[target.instruction]);
    if (finding !== undefined) rewriter.apply(finding.rewrite);
  }));
}

function rewritten(document: Document, checked: CheckedFunction, change: (scratch: Scratch) => void): Edit[] {
  return document.guarded(() => {
    const scratch = new Scratch(document.source, checked.source);
    change(scratch);
    return emitEdits(scratch);
  }) ?? [];
}
