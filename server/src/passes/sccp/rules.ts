/** The rules of constant propagation, and their words. */
import { listed, nameOfBlock } from '../../analysis/propagation/causes';
import type { Level } from '../../analysis/wording';
import type { Block, Global, Value } from '../../ir/values';
import { Effect, type Finding, type Rule, describe, replaceTitle, replacementIn } from '../finding';

/** A finding whose reason was put into words while the solution was at hand. */
export interface ExplainedFinding extends Finding {
  readonly reason: string;
  /** On some path the value is `undef`, which may be taken for the constant. */
  readonly mayBeUndef?: boolean;
  /** The values of a switch's cases that are never taken. */
  readonly deadCases?: readonly Value[];
}

function rule(name: string, effect: Effect, level: Level, claim: (finding: ExplainedFinding) => string, title: Rule['title']): Rule {
  const message = (finding: ExplainedFinding): string => `${claim(finding)}: ${finding.reason}`;
  return { pass: 'sccp', name, effect, level, message, title };
}

const replacementClaim = (finding: ExplainedFinding): string => {
  const [value, constant] = [describe(finding.instruction), describe(replacementIn(finding)!)];
  return finding.mayBeUndef
    ? `${value} can be taken to be ${constant}, its only value apart from \`undef\``
    : `${value} is always ${constant}`;
};

const targetIn = ({ rewrite: [step] }: Finding): Block => (step as { target: Block }).target;

export const CONSTANT = rule('constant', Effect.Simplifies, 'information', replacementClaim, replaceTitle);

export const DECIDED_BRANCH = rule(
  'decided-branch',
  Effect.Simplifies,
  'information',
  finding => `This ${finding.mayBeUndef ? 'can be taken to go' : 'always goes'} to ${nameOfBlock(targetIn(finding))}`,
  finding => `Replace with br label %${targetIn(finding).name}`,
);

export const DEAD_CASES = rule(
  'dead-cases',
  Effect.Simplifies,
  'information',
  ({ deadCases = [], rewrite: [step] }) => {
    const cases =
        deadCases.length === 0 ? [] : [`${deadCases.length === 1 ? 'case' : 'cases'} ${listed(deadCases.map(each => describe(each)))}`],
      dead = step.kind === 'drop-cases' ? cases : ['default', ...cases],
      verb = dead.length > 1 || deadCases.length > 1 ? 'are' : 'is';
    return `The ${dead.join(' and the ')} of this switch ${verb} never taken`;
  },
  () => 'Remove the cases that are never taken',
);

export const UNSIGNED = rule(
  'unsigned',
  Effect.Canonicalises,
  'hint',
  finding => `${describe(finding.instruction)} can be ${describe(replacementIn(finding)!)}, since nothing is negative`,
  replaceTitle,
);

export const REDUNDANT_MASK = rule(
  'redundant-mask',
  Effect.Simplifies,
  'information',
  finding => `${replacementClaim(finding)}, since the mask clears no bit that can be set`,
  replaceTitle,
);

export const SOLE_EDGE = rule('sole-edge', Effect.Canonicalises, 'hint', replacementClaim, replaceTitle);

export const UNCHANGED_GLOBAL = rule(
  'unchanged-global',
  Effect.Removes,
  'information',
  () => 'This store changes nothing',
  ({ instruction }) => `Remove the store to @${(instruction.operands[1] as Global).name}`,
);

export const UNREACHABLE: Rule = {
  ...rule(
    'unreachable',
    Effect.Removes,
    'hint',
    ({ instruction }) => `Block ${nameOfBlock(instruction.block!)} is never executed`,
    () => '',
  ),
  isOptional: true,
  coversBlock: true,
};

export const RULES: readonly Rule[] = [
  CONSTANT,
  DECIDED_BRANCH,
  DEAD_CASES,
  UNSIGNED,
  REDUNDANT_MASK,
  SOLE_EDGE,
  UNCHANGED_GLOBAL,
  UNREACHABLE,
];
