/** How a code-written fold names its rules and gives its findings. */
import { isRemovable } from '../../../analysis/memory/effects';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import type { Instruction, Value } from '../../../ir/values';
import { type Rewrite, erase, replace } from '../../../rewrite/rewrite';
import { Effect, type Evidence, type Finding, NO_EVIDENCE, type Rule } from '../../finding';
import { type FoldRule, foldRule } from '../fold';

export type Fold = (instruction: Instruction, analyses: FunctionAnalyses) => Finding | undefined;

/** Every rule that the modules of this folder have declared. */
export const CODED_RULES: FoldRule[] = [];

function declared(rule: FoldRule): FoldRule {
  CODED_RULES.push(rule);
  return rule;
}

/** A rule that puts a value in an instruction's place. */
export const valueRule = (name: string, reason: string, effect = Effect.Simplifies): FoldRule => declared(foldRule(name, reason, effect));

/** Any other rule. Its message is the `claim` and the reason. */
export const actionRule = (
  name: string,
  reason: string,
  effect: Effect,
  title: string,
  claim: (instruction: Instruction) => string,
): FoldRule =>
  declared({
    pass: 'instcombine',
    name,
    reason,
    effect,
    message: ({ instruction }) => `${claim(instruction)}: ${reason}`,
    title: () => title,
  });

/** A rule that erases an instruction without result. `noun` is what to call that. */
export const noOpRule = (name: string, noun: string, reason: string): FoldRule =>
  actionRule(name, reason, Effect.Removes, `Remove the ${noun}`, () => `This ${noun} does nothing`);

export const found = (rule: Rule, instruction: Instruction, rewrite: Rewrite, evidence: readonly Evidence[] = NO_EVIDENCE): Finding => ({
  rule,
  instruction,
  evidence,
  rewrite,
});

export function replaced(rule: Rule, instruction: Instruction, value: Value | undefined, evidence = NO_EVIDENCE): Finding | undefined {
  return value && found(rule, instruction, replace(instruction, value), evidence);
}

/** For a call that is known to have no effect, though its declaration may not say so. */
export const replacedCall = (rule: Rule, call: Instruction, value: Value | undefined): Finding | undefined =>
  value && found(rule, call, [...replace(call, value), ...(isRemovable(call) ? [] : erase(call))]);
