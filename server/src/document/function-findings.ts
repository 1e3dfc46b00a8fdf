/** What the lints and the passes find in one function, less what the user has turned off. */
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

export interface FunctionFindings {
  readonly function: CheckedFunction;
  readonly findings: readonly Finding[];
  readonly mistakes: readonly Mistake[];
  /** Whether a finding may be fixed. It may be of a scratch copy of the function, and of a later round. */
  readonly isWanted: (finding: Finding) => boolean;
}

/** The lines on which a comment can silence the finding. */
const linesOf = ({ rule, instruction }: Finding): Span =>
  rule.coversBlock ? { start: instruction.block!.start, end: instruction.end } : instruction;

/** The passes stop soon after a finding that `isEnough`. */
export function* findingsOf(
  document: Document,
  checked: CheckedFunction,
  isEnough?: (finding: Finding) => boolean,
): Steps<FunctionFindings> {
  const { analyses, source, body } = checked;
  if (analyses === undefined) return { function: checked, findings: [], mistakes: [], isWanted: () => false };
  const { moduleAnalysis, levels } = document,
    { chunk } = source;
  const computed = moduleAnalysis.solution?.computed,
    context = moduleAnalysis.summaryOf(analyses)?.context,
    mayIgnore = hasIgnores(chunk);
  analyses.setContext(context, computed?.get(analyses));
  computed?.delete(analyses);
  // A mistake that is not shown is still no ground for a fix.
  const allMistakes = (yield* document.guardedSteps(mistakesIn(analyses, () => analyses.solution, document.calleeSummaries.of))) ?? [],
    isHidden = hiddenBy(allMistakes);
  if (levels.passes.has('simplifycfg')) markAddressedBlocks(document.source, source, body);
  const isOn = (finding: Finding): boolean => levels.ofFinding(finding) !== 'off' && !isHidden(finding),
    run = { passes: levels.passes, context, solution: analyses.solution, isWanted: isOn, skipsHints: document.skipsHints };
  const found = (yield* document.guardedSteps(findingsIn(analyses, run, mayIgnore ? undefined : isEnough))) ?? [];
  analyses.release();
  const mistakes = allMistakes.filter(
    ({ rule, instruction }) => levels.setFor(`lint/${rule}`) !== 'off' && !isIgnored(chunk, instruction, `lint/${rule}`),
  );
  if (!mayIgnore) return { function: checked, findings: found, mistakes, isWanted: isOn };

  // A silenced instruction stays as it is, even where another rule would do much the same to it.
  const silenced = found.filter(finding => isIgnored(chunk, linesOf(finding), codeOf(finding.rule))),
    spared = new Set(silenced.map(({ instruction }) => instruction.id));
  const isSpared = ({ id }: Instruction, code: string): boolean => spared.has(id) || isIgnored(chunk, body.values[id] ?? source.name, code);
  const isWanted = (finding: Finding): boolean =>
    isOn(finding) && ![finding, ...finding.rewrite].some(step => 'instruction' in step && isSpared(step.instruction, codeOf(finding.rule)));
  return { function: checked, findings: found.filter(isWanted), mistakes, isWanted };
}
