/** What the lints and the passes find in one function, less what the user has turned off. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import type { Instruction } from '../ir/values';
import { mistakesIn } from '../lint';
import type { Mistake } from '../lint/mistake';
import { findingsIn } from '../passes/driver';
import type { Finding } from '../passes/finding';
import { markAddressedBlocks } from '../rewrite/scratch';
import type { Span } from '../syntax/problem';
import type { CheckedFunction } from '../verify/chunk';
import type { Document } from './document';
import { hasIgnores, isIgnored } from './ignores';
import { codeOf } from './levels';
import { hiddenBy } from './mistakes';
import type { Steps } from './steps';

/** Whether a finding may be fixed. It may be of a scratch copy of the function, and of a later round. */
export type Filter = (finding: Finding) => boolean;

export interface FunctionFindings {
  readonly function: CheckedFunction;
  readonly findings: readonly Finding[];
  readonly mistakes: readonly Mistake[];
  readonly isWanted: Filter;
}

/** The lines on which a comment can silence the finding. */
const linesOf = ({ rule, instruction }: Finding): Span =>
  rule.coversBlock ? { start: instruction.block!.start, end: instruction.end } : instruction;

/** The function's mistakes, and the test of the findings that neither they nor the user's levels rule out. */
function* lint(document: Document, analyses: FunctionAnalyses): Steps<{ allMistakes: Mistake[]; isOn: Filter }> {
  const { moduleAnalysis, levels } = document,
    computed = moduleAnalysis.solution?.computed;
  analyses.setContext(moduleAnalysis.summaryOf(analyses)?.context, computed?.get(analyses));
  computed?.delete(analyses);
  // A mistake that is not shown is still no ground for a fix.
  const allMistakes = (yield* document.guardedSteps(mistakesIn(analyses, () => analyses.solution, document.calleeSummaries.of))) ?? [],
    isHidden = hiddenBy(allMistakes);
  return { allMistakes, isOn: finding => levels.ofFinding(finding) !== 'off' && !isHidden(finding) };
}

/** Which findings may be fixed. The passes need to run for that only where a comment may silence one. */
export function* filterOf(document: Document, checked: CheckedFunction): Steps<Filter> {
  const { analyses, source } = checked;
  if (analyses === undefined || hasIgnores(source.chunk)) return (yield* findingsOf(document, checked)).isWanted;
  const { isOn } = yield* lint(document, analyses);
  // A rewrite in place goes on with these analyses.
  if (checked.map === undefined) analyses.release();
  return isOn;
}

export function* findingsOf(document: Document, checked: CheckedFunction): Steps<FunctionFindings> {
  const { analyses, source, body } = checked;
  if (analyses === undefined) return { function: checked, findings: [], mistakes: [], isWanted: () => false };
  const { moduleAnalysis, levels, skipsHints } = document,
    { chunk } = source,
    context = moduleAnalysis.summaryOf(analyses)?.context;
  const { allMistakes, isOn } = yield* lint(document, analyses);
  if (levels.passes.has('simplifycfg')) markAddressedBlocks(document.source, source, body);
  const run = { passes: levels.passes, context, solution: analyses.solution, isWanted: isOn, skipsHints };
  const found = (yield* document.guardedSteps(findingsIn(analyses, run))) ?? [];
  analyses.release();
  const mistakes = allMistakes.filter(
    ({ rule, instruction }) => levels.setFor(`lint/${rule}`) !== 'off' && !isIgnored(chunk, instruction, `lint/${rule}`),
  );
  if (!hasIgnores(chunk)) return { function: checked, findings: found, mistakes, isWanted: isOn };

  // A silenced instruction stays as it is, even where another rule would do much the same to it.
  const silenced = found.filter(finding => isIgnored(chunk, linesOf(finding), codeOf(finding.rule))),
    spared = new Set(silenced.map(({ instruction }) => instruction.id)),
    written = [...body.values];
  const isSpared = ({ id }: Instruction, code: string): boolean => spared.has(id) || isIgnored(chunk, written[id] ?? source.name, code);
  const isWanted = (finding: Finding): boolean =>
    isOn(finding) && ![finding, ...finding.rewrite].some(step => 'instruction' in step && isSpared(step.instruction, codeOf(finding.rule)));
  return { function: checked, findings: found.filter(isWanted), mistakes, isWanted };
}
