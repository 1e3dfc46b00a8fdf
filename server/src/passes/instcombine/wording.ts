/** The words that the folds share. */
import type { ValueFacts } from '../../analysis/facts/value-facts';
import type { Value } from '../../ir/values';
import { newComparison } from '../../rewrite/build';
import { isNew, newInstruction } from '../../rewrite/rewrite';
import { type Evidence, type Finding, NO_EVIDENCE, describe } from '../finding';

/** What the instruction is after a finding's rewrite. */
export function resultOf({ instruction, rewrite }: Finding): Value {
  const changed = newInstruction(instruction.op, instruction.type, [...instruction.operands], instruction.flags, instruction.predicate);
  for (const step of rewrite) {
    if (step.kind === 'replace') return step.by;
    if (step.kind === 'operand') changed.operands[step.index] = step.value;
    if (step.kind === 'flags') changed.flags = step.flags;
    if (step.kind === 'predicate') changed.predicate = step.predicate;
  }
  return changed;
}

export function replacementClaim(finding: Finding): string {
  const result = resultOf(finding);
  return `${describe(finding.instruction)} ${isNew(result) ? 'can be' : 'is always'} ${describe(result)}`;
}

export const replacementTitle = (finding: Finding): string => `Replace with ${describe(resultOf(finding)).slice(1, -1)}`;

/** The branches and assumptions that the answers so far rest on. */
export function evidenceOf({ used }: ValueFacts): readonly Evidence[] {
  if (used.length === 0) return NO_EVIDENCE;
  return used
    .filter((fact, i) => used.findIndex(({ source }) => source === fact.source) === i)
    .map(({ op, predicate, left, right, source }) => ({
      instruction: source,
      note: `from here on, ${describe(newComparison(op, predicate, left, right))} is true`,
    }));
}
