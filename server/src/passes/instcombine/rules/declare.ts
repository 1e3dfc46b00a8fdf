/** Nothing in this folder is bundled: the build compiles it into a table. docs/rules.md explains the notation. */
import { Effect } from '../../finding';

export interface RuleDeclaration {
  readonly name: string;
  readonly reason: string;
  readonly effect: Effect;
  /** Each is `pattern => replacement`, or that followed by `if guard`. */
  readonly cases: readonly string[];
}

type Cases = (string | readonly string[])[];

/** A rule that removes work, or makes it cheaper. */
export const rule = (name: string, reason: string, ...cases: Cases): RuleDeclaration => ({
  name,
  reason,
  effect: Effect.Simplifies,
  cases: cases.flat(),
});

/** A rule that only gives code its usual form. */
export const canonical = (name: string, reason: string, ...cases: Cases): RuleDeclaration => ({
  name,
  reason,
  effect: Effect.Canonicalises,
  cases: cases.flat(),
});

/** The cases for each of some words, such as opcodes. A word may hold several, joined by `/`, which arrive as separate arguments. */
export const each = (words: string, cases: (...word: string[]) => string | string[]): string[] =>
  words.split(' ').flatMap(word => cases(...word.split('/')));
