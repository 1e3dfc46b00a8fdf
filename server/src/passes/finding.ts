import { spell } from '../analysis/facts/wording';
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { type Evidence, type Level, code } from '../analysis/wording';
import type { Op } from '../ir/opcodes';
import type { Block, Instruction, Value } from '../ir/values';
import { type Rewrite, isNew } from '../rewrite/rewrite';
import { printInstruction } from '../syntax/printer';

export { type Evidence, code };

export const DEFAULT_PASSES = ['dse', 'instcombine', 'sccp'] as const;
export const PASS_NAMES = [...DEFAULT_PASSES, 'mem2reg', 'simplifycfg'] as const;
export type PassName = (typeof PASS_NAMES)[number];

export const enum Effect {
  /** The instruction does nothing that matters. It is shown faded. */
  Removes,
  /** The rewrite takes work away or makes it cheaper. */
  Simplifies,
  /** The rewrite only gives the code its usual form. It is shown as a hint. */
  Canonicalises,
}

export interface Rule {
  readonly pass: PassName;
  readonly name: string;
  readonly effect: Effect;
  /** Without one, a rule that only gives the usual form is a hint, a dead store a warning, and any other information. */
  readonly level?: Level;
  /** The author may want the code as it is, so fix-all leaves it and only a quick-fix applies the rewrite. */
  readonly isOptional?: boolean;
  /** It is about the whole block that its instruction starts. */
  readonly coversBlock?: boolean;
  /** Words are made only when a finding is shown. */
  message(finding: Finding): string;
  /** The name of the quick-fix. */
  title(finding: Finding): string;
}

export interface Finding {
  readonly rule: Rule;
  readonly instruction: Instruction;
  readonly evidence: readonly Evidence[];
  readonly rewrite: Rewrite;
  /** Where this finding matters less than most of its rule's, as the consequence of another does. */
  readonly level?: Level;
  /** The operand to underline, if one is the point. */
  readonly focus?: Value;
}

export const NO_EVIDENCE: readonly Evidence[] = [];

/**
 * What a pass has to say of one reachable instruction. It must stay right while its own findings are applied, one by
 * one, because fix-all goes on asking it.
 */
export type Examiner = (instruction: Instruction) => Finding | undefined;

export interface Pass {
  readonly name: PassName;
  /** Every rule that its findings can have. */
  readonly rules: readonly Rule[];
  /** Whether it can have anything to say of an instruction with this opcode. */
  looksAt(op: Op): boolean;
  /** A test that is quicker than the examiner, and false only where that finds nothing or a hint. */
  screen?(analyses: FunctionAnalyses): (instruction: Instruction) => boolean;
  /** With `isFixing` no finding will be shown, and with `skipsHints` no hint, so those need no evidence. */
  examiner(analyses: FunctionAnalyses, isFixing: boolean, skipsHints?: boolean): Examiner;
  /** Whether it knows that a block never runs. It is then asked about the block's first instruction alone, and other passes about none. */
  rulesOut?(block: Block, analyses: FunctionAnalyses): boolean;
  /** Its own rewrites bring it nothing new, so fix-all does not ask it again about what they touch. */
  readonly isOneSweep?: boolean;
  /** After the first round, fix-all asks it from the end of the function. */
  readonly sweepsBackwards?: boolean;
}

const NESTING_STYLE = {
  nameOf: (local: Instruction): string => (isNew(local) ? `\0(${printInstruction(local, NESTING_STYLE)})` : String(local.name)),
  usesSplat: true,
};

/** A value in a message: its name or its digits, or for a new instruction what that computes. */
export function describe(value: Value): string {
  return code(isNew(value) ? printInstruction(value as Instruction, NESTING_STYLE).replaceAll('%\0', '') : spell(value));
}

export const isFixedByAll = ({ rule, rewrite }: Finding): boolean => rewrite.length > 0 && !rule.isOptional;

/** The value that a finding's first step puts in its instruction's place. */
export const replacementIn = ({ rewrite: { 0: step } }: Finding): Value | undefined => (step?.kind === 'replace' ? step.by : undefined);

/** A title is plain text, so it has no backticks. */
export const replaceTitle = (finding: Finding): string =>
  `Replace ${describe(finding.instruction).slice(1, -1)} with ${describe(replacementIn(finding)!).slice(1, -1)}`;
