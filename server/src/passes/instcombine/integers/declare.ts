import type { ValueFacts } from '../../../analysis/facts/value-facts';
import type { Instruction, Value } from '../../../ir/values';
import { Effect, type Finding } from '../../finding';
import { savingOf } from '../build';
import type { Matcher } from '../engine/matcher';
import { type FoldRule, foldRule } from '../fold';

/** What a mechanism works with. The facts are those at the instruction that it is asked about. */
export interface Combiner {
  readonly facts: ValueFacts;
  readonly matcher: Matcher;
  /** The shapes of expression that the search has been asked about in this function. */
  readonly searched: Set<string>;
}

export type Mechanism = (instruction: Instruction, combiner: Combiner) => Finding | undefined;

/** For the reference. */
export const INTEGER_RULES: FoldRule[] = [];

export function integerRule(name: string, reason: string, effect = Effect.Simplifies): FoldRule {
  const rule = foldRule(name, reason, effect);
  INTEGER_RULES.push(rule);
  return rule;
}

/** A rewrite that leaves fewer instructions cannot be part of a cycle. */
export const ifSmaller = (root: Instruction, result: Value | undefined): Value | undefined =>
  result !== undefined && result !== root && savingOf(root, result) > 0 ? result : undefined;
