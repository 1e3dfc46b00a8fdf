import type { Evidence, Level } from '../analysis/wording';
import type { Global, Instruction, Value } from '../ir/values';

// prettier-ignore
/** The codes of the lints, without `lint/`. */
export const LINT_RULES = [
  'calling-convention', 'call-signature', 'passing-attribute', 'null-call', 'not-code', 'format-arguments', 'unterminated-string',
  'uninitialised', 'undefined-value',
  'use-after-free', 'double-free', 'invalid-free', 'outside-lifetime',
  'tail-call-stack', 'returned-stack', 'alloca-in-loop',
  'null-access', 'outside-alloca', 'outside-object', 'overlapping-copy', 'misaligned', 'constant-written',
  'division-by-zero', 'division-overflow', 'oversized-shift', 'missing-lane', 'always-poison',
  'broken-nonnull', 'broken-range', 'broken-noreturn', 'broken-readonly', 'broken-memory', 'broken-noalias',
] as const;

export type LintRule = (typeof LINT_RULES)[number];

/** What would mend a mistake, where that is clear. A cure changes behaviour on purpose. */
export type Cure =
  | { readonly kind: 'match-callee'; readonly callee: Global }
  | { readonly kind: 'drop-tail' }
  | { readonly kind: 'move-to-entry' }
  | { readonly kind: 'terminate-string'; readonly string: Global };

/** Valid code that is surely not what its author meant. */
export interface Mistake {
  readonly rule: LintRule;
  readonly instruction: Instruction;
  /** The operand to underline, if one is the point. */
  readonly focus?: Value;
  message(): string;
  readonly evidence: readonly Evidence[];
  /** The functions and variables that it disagrees with. */
  readonly declarations?: readonly { readonly global: Global; readonly note: string }[];
  /** The object that is misused. What the passes make of its other accesses is not to be trusted. */
  readonly object?: Value;
  /** It is a call to a function that breaks a promise, so nothing is to be trusted about the result or about shared memory. */
  readonly spoilsCaller?: true;
  readonly cure?: Cure;
  readonly level?: Level;
  /** The other instructions that the passes must leave alone, for the mistake to stay in sight. */
  readonly involved?: readonly Instruction[];
}
