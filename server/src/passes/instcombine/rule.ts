/** How a rule is declared, and how a fold gives its finding. docs/adding-a-fold.md is the guide. */
import type { ValueFacts } from '../../analysis/facts/value-facts';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { isRemovable } from '../../analysis/memory/effects';
import type { Level } from '../../analysis/wording';
import { Op, isBinary, isComparison } from '../../ir/opcodes';
import { type Instruction, type Value, isLocal } from '../../ir/values';
import { type Rewrite, type Step, erase, isNew, replace } from '../../rewrite/rewrite';
import { Effect, type Evidence, type Finding, NO_EVIDENCE, type Rule } from '../finding';
import type { Matcher } from './engine/matcher';
import { bypassedOperands, citeAll, definitionsOf, replacementClaim, replacementTitle } from './wording';

export interface Declaration {
  /** Why the rewrite is right, as the second half of a sentence. */
  readonly reason: string;
  /** The reason adds nothing to the facts, so a message that has them leaves it out. */
  readonly isToldByFacts?: boolean;
  /** `information` is for a fold that tells something about the program. What any front end leaves for the optimiser is a hint. */
  readonly level?: Level;
  /** The default is `Effect.Simplifies`. */
  readonly effect?: Effect;
  /** Each is `pattern => replacement`, with or without `if guard`. A rule that has none is given by a `Fold` in its file. */
  readonly patterns?: readonly string[];
  /** The first half of the message, where the fix is more than a replacement of the instruction. */
  readonly claim?: (finding: Finding) => string;
  /** The name of such a fix. */
  readonly title?: (finding: Finding) => string;
  /** The lines of a function that gets the finding. The manual shows it before and after its fix. */
  readonly example: readonly string[];
}

export interface FoldFinding extends Finding {
  /** The fact that decides this finding, which its message gives in place of the rule's reason. */
  readonly cause?: () => string | undefined;
  /** Stands in for the rule's reason where that covers several outcomes. The facts still follow it. */
  readonly reason?: string;
  /** The values whose ranges, bits or classes decide it. */
  readonly subjects?: readonly Value[];
  /** The operands whose definitions matter to it. By default, those that its result no longer uses. */
  readonly definitions?: readonly Value[];
  /** What is known of those, and the branches that it rests on. The pass fills this in. */
  readonly grounds?: readonly Evidence[];
}

export class FoldRule implements Rule {
  readonly pass = 'instcombine';
  readonly effect: Effect;
  readonly level: Level;

  constructor(
    readonly name: string,
    readonly declaration: Declaration,
  ) {
    this.effect = declaration.effect ?? Effect.Simplifies;
    this.level = declaration.level ?? 'hint';
  }

  message(finding: FoldFinding): string {
    return `${(this.declaration.claim ?? replacementClaim)(finding)}: ${finding.cause?.() ?? this.explanationOf(finding)}`;
  }

  private explanationOf(finding: FoldFinding): string {
    const { claim, isToldByFacts } = this.declaration,
      { grounds = NO_EVIDENCE, reason = this.declaration.reason } = finding,
      facts = grounds.length > 0 || claim !== undefined ? grounds : definitionsOf(finding.definitions ?? bypassedOperands(finding));
    if (facts.length === 0) return reason;
    // A definition alone does not say what follows from it.
    return isToldByFacts && grounds.length > 0 ? citeAll(facts) : `${reason}, since ${citeAll(facts)}`;
  }

  title(finding: Finding): string {
    return (this.declaration.title ?? replacementTitle)(finding);
  }
}

/** The rules of one file, by the name that follows `instcombine/` in their code. */
export function rules<Name extends string>(declarations: Record<Name, Declaration>): Record<Name, FoldRule> {
  const declared = {} as Record<Name, FoldRule>;
  for (const name in declarations) declared[name] = new FoldRule(name, declarations[name]);
  return declared;
}

/** What a fold works with. The facts are those at the instruction that it is asked about. */
export interface Combiner {
  readonly analyses: FunctionAnalyses;
  readonly facts: ValueFacts;
  readonly matcher: Matcher;
  /** A fold may then spare itself the search for a finding that would be a hint. */
  readonly skipsHints: boolean;
}

/** Looks at one instruction. `table.ts` says which folds see which opcode, and in what order. */
export type Fold = (instruction: Instruction, combiner: Combiner) => FoldFinding | undefined;

/** Says whether an operand with this opcode, as the first operand or a later one, is a reason to try a fold. */
export type OperandTest = (op: Op, isFirst: boolean) => boolean;

export interface GuardedFold {
  readonly needs: OperandTest;
  readonly fold: Fold;
}

/** A fold that finds nothing unless some operand passes the test. The test is made once for each opcode, so it costs no time. */
export const withOperand = (needs: OperandTest, fold: Fold): GuardedFold => ({ needs, fold });

export const withFirstOperand = (needs: (op: Op) => boolean, fold: Fold): GuardedFold =>
  withOperand((op, isFirst) => isFirst && needs(op), fold);

export const found = (rule: Rule, instruction: Instruction, rewrite: Rewrite, evidence: readonly Evidence[] = NO_EVIDENCE): Finding => ({
  rule,
  instruction,
  evidence,
  rewrite,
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

/** The finding that `instruction` can be `result`, which may be a tree of new instructions. Without a result there is none. */
export const replaced = (rule: Rule, instruction: Instruction, result: Value | undefined, evidence = NO_EVIDENCE): Finding | undefined =>
  result && found(rule, instruction, rewriteTo(instruction, result), evidence);

/** For a call that is known to have no effect, though its declaration may not say so. */
export const replacedCall = (rule: Rule, call: Instruction, result: Value | undefined): Finding | undefined =>
  result && found(rule, call, [...replace(call, result), ...(isRemovable(call) ? [] : erase(call))]);

/** Gives a finding its deciding fact. The words are made only if the finding is shown. */
export const because = (finding: Finding | undefined, cause: () => string | undefined): FoldFinding | undefined =>
  finding && { ...finding, cause };

/** Says that what the analyses know of these values decides the finding. Its message then gives that, with lines. */
export const decidedBy = (finding: Finding | undefined, subjects: readonly Value[]): FoldFinding | undefined =>
  finding && { ...finding, subjects };
