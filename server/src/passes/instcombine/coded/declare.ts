/** The older way to declare a rule, which the folds of memory still use. */
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import type { Instruction } from '../../../ir/values';
import { Effect, type Finding } from '../../finding';
import { type Declaration, FoldRule } from '../rule';

export { found, replaced, replacedCall } from '../rule';

export type Fold = (instruction: Instruction, analyses: FunctionAnalyses) => Finding | undefined;

export const CODED_RULES: FoldRule[] = [];

function declared(name: string, declaration: Omit<Declaration, 'example'>): FoldRule {
  CODED_RULES.push(new FoldRule(name, { ...declaration, example: [] }));
  return CODED_RULES.at(-1)!;
}

export const valueRule = (name: string, reason: string, effect = Effect.Simplifies): FoldRule => declared(name, { reason, effect });

export const actionRule = (
  name: string,
  reason: string,
  effect: Effect,
  title: string,
  claim: (instruction: Instruction) => string,
): FoldRule => declared(name, { reason, effect, claim: ({ instruction }) => claim(instruction), title: () => title });

export const noOpRule = (name: string, noun: string, reason: string): FoldRule =>
  actionRule(name, reason, Effect.Removes, `Remove the ${noun}`, () => `This ${noun} does nothing`);
