/** What the declared rules and the code-written folds share: their messages, and how a result becomes a rewrite. */
import { isCast } from '../../ir/opcodes';
import { type Instruction, type Value, isLocal } from '../../ir/values';
import { type Rewrite, type Step, isNew, newInstruction, replace } from '../../rewrite/rewrite';
import { Effect, type Evidence, type Finding, NO_EVIDENCE, type Rule, describe, replaceTitle } from '../finding';

/** A rule with the sentence that the reference gives for it. */
export interface FoldRule extends Rule {
  readonly reason: string;
}

/** What the instruction is after a finding's rewrite. */
function resultOf({ instruction, rewrite }: Finding): Value {
  const changed = newInstruction(instruction.op, instruction.type, [...instruction.operands], instruction.flags, instruction.predicate);
  for (const step of rewrite) {
    if (step.kind === 'replace') return step.by;
    if (step.kind === 'operand') changed.operands[step.index] = step.value;
    if (step.kind === 'flags') changed.flags = step.flags;
  }
  return changed;
}

export const foldRule = (name: string, reason: string, effect = Effect.Simplifies): FoldRule => ({
  pass: 'instcombine',
  name,
  reason,
  effect,
  message(finding) {
    const result = resultOf(finding);
    return `${describe(finding.instruction)} ${isNew(result) ? 'can be' : 'is always'} ${describe(result)}: ${reason}`;
  },
  title: finding => replaceTitle({ ...finding, rewrite: replace(finding.instruction, resultOf(finding)) }),
});

/** An instruction that keeps its opcode is changed in place, so that the rest of its text stays. */
function rewriteTo(instruction: Instruction, result: Value): Rewrite {
  if (!isLocal(result) || !isNew(result) || result.op !== instruction.op || isCast(result.op)) return replace(instruction, result);
  const steps = result.operands.map((value, index): Step => ({ kind: 'operand', instruction, index, value }));
  return [...steps, { kind: 'flags', instruction, flags: result.flags }];
}

/** The finding that `instruction` can be `result`, which may be a tree of new instructions. */
export const fold = (rule: Rule, instruction: Instruction, result: Value | undefined, evidence: readonly Evidence[] = NO_EVIDENCE): Finding | undefined =>
  result && { rule, instruction, evidence, rewrite: rewriteTo(instruction, result) };
