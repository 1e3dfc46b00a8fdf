/** What a function's mistakes mean for the passes. */
import type { Mistake } from '../lint/mistake';
import type { Finding } from '../passes/finding';

/**
 * Whether a finding is true only because of a mistake, or would hide one. Such a finding is neither shown nor fixed.
 * The finding may be of a scratch copy, whose written instructions have the same ids as the original's.
 */
export function hiddenBy(mistakes: readonly Mistake[]): (finding: Finding) => boolean {
  const ids = new Set(mistakes.map(({ instruction }) => instruction.id));
  return ({ instruction }) => ids.has(instruction.id);
}
