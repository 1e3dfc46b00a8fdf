/** What the declared rules and the code-written folds share: their messages, and how a result becomes a rewrite. */
import type { ValueFacts } from '../../analysis/facts/value-facts';
import { Op, isBinary, isComparison } from '../../ir/opcodes';
import { type Instruction, type Value, isLocal } from '../../ir/values';
import { newComparison } from '../../rewrite/build';
import { isExpressible } from '../../rewrite/dialect';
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
    if (step.kind === 'predicate') changed.predicate = step.predicate;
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

/** Whether `result` is the same kind of instruction on operands of the same types. The weights of a `select` belong to its condition. */
function isVariantOf(instruction: Instruction, result: Instruction): boolean {
  const { op, operands } = instruction;
  const keepsMeaning = isBinary(op) || isComparison(op) || (op === Op.Select && result.operands[0] === operands[0]);
  return result.op === op && keepsMeaning && operands.every(({ writtenType }, i) => writtenType === result.operands[i].writtenType);
}

/** An instruction that keeps its opcode is changed in place, so that the rest of its text stays. */
function rewriteTo(instruction: Instruction, result: Value): Rewrite {
  if (!isLocal(result) || !isNew(result) || !isVariantOf(instruction, result)) return replace(instruction, result);
  const { flags, predicate } = result,
    steps = result.operands.map((value, index): Step => ({ kind: 'operand', instruction, index, value }));
  if (flags !== instruction.flags) steps.push({ kind: 'flags', instruction, flags });
  if (predicate !== instruction.predicate) steps.push({ kind: 'predicate', instruction, predicate });
  return steps;
}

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

/** The finding that `instruction` can be `result`, which may be a tree of new instructions. */
export const fold = (
  rule: Rule,
  instruction: Instruction,
  result: Value | undefined,
  evidence: readonly Evidence[] = NO_EVIDENCE,
): Finding | undefined => result && { rule, instruction, evidence, rewrite: rewriteTo(instruction, result) };

/** The same for the instruction that the facts are about, with their evidence, unless the file's dialect cannot say it. */
export function foldOnFacts(rule: Rule, result: Value | undefined, facts: ValueFacts): Finding | undefined {
  const finding = result && fold(rule, facts.context, result, evidenceOf(facts));
  return finding && isExpressible(finding.rewrite, facts.analyses.body.module) ? finding : undefined;
}
