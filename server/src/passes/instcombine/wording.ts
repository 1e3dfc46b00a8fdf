/** The words that the folds share: what an instruction becomes, and the facts that decide it. */
import { floatClassesOf } from '../../analysis/facts/float-classes';
import type { ValueFacts } from '../../analysis/facts/value-facts';
import { cite, evidenceOfFact, nameOf } from '../../analysis/facts/wording';
import { listed } from '../../analysis/propagation/causes';
import { FLOAT_CLASSES } from '../../ir/attributes';
import { Op, isComputation } from '../../ir/opcodes';
import { isFloat } from '../../ir/types';
import { type Instruction, type Value, isLocal } from '../../ir/values';
import { type Step, isNew, newInstruction } from '../../rewrite/rewrite';
import { escapeOf, printInstruction } from '../../syntax/printer';
import { type Evidence, type Finding, NO_EVIDENCE } from '../finding';

const MOST_SHOWN = 160,
  MOST_CITED = 2;

const LONG_NAME = /([%@]"[^"]{24})[^"]{4,}"|([%@](?!llvm\.)[-\w$.]{28})[-\w$.]{4,}/g;

const NESTING_STYLE = {
  nameOf: (local: Instruction): string => (isNew(local) ? `\0(${printInstruction(local, NESTING_STYLE)})` : String(local.name)),
  usesSplat: true,
};

const inDecimal = (value: number): string => (Object.is(value, -0) ? '-0.0' : String(value).replace(/^-?\d+$/, '$&.0'));

/** An instruction on one line. Long names are cut instead of its end, which is usually the part that changes. */
function printed(instruction: Instruction): string {
  const text = printInstruction(instruction, NESTING_STYLE)
    .replaceAll('%\0', '')
    .replace(/(?<= )-?\d\.\d{6}e[-+]\d+/g, digits => inDecimal(Number(digits)))
    .replace(LONG_NAME, (_, quoted?: string, plain?: string) => (quoted === undefined ? `${plain}…` : `${quoted}…"`))
    .replace(/[`\r\n]/g, escapeOf);
  return text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN / 2)}…${text.slice(-MOST_SHOWN / 2)}` : text;
}

/** A value's name or digits, or for a new instruction what that computes, in backticks. */
export const quoted = (value: Value): string => (isNew(value) ? `\`${printed(value as Instruction)}\`` : nameOf(value));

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

/** For a rewrite whose one step sets an operand. */
export const newOperandIn = ({ rewrite: [step] }: Finding): Value => (step as Step & { kind: 'operand' }).value;

export function replacementClaim(finding: Finding): string {
  const result = resultOf(finding);
  return `${nameOf(finding.instruction)} ${isNew(result) ? 'can be' : 'is always'} ${quoted(result)}`;
}

/** For a fold that picks a value where the instruction may give poison or undef, so that "is always" would be false. */
export const refinementClaim = (finding: Finding): string => `${nameOf(finding.instruction)} can be ${quoted(resultOf(finding))}`;

export const replacementTitle = (finding: Finding): string =>
  `Replace ${nameOf(finding.instruction).slice(1, -1)} with ${quoted(resultOf(finding)).slice(1, -1)}`;

/** The branches and assumptions that the answers so far rest on. */
export const conditionsOf = ({ used }: ValueFacts): readonly Evidence[] =>
  used.length === 0
    ? NO_EVIDENCE
    : used.filter((fact, i) => used.findIndex(({ source }) => source === fact.source) === i).map(fact => evidenceOfFact(fact));

const isQuotable = (value: Value): value is Instruction => isComputation(value.op) || (value.op === Op.Call && value.operands.length <= 4);

const definitionOf = (value: Instruction): Evidence => ({ instruction: value, note: `${nameOf(value)} is \`${printed(value)}\`` });

const { nan, inf, zero, ninf, nnorm, nsub, pinf, pnorm, psub } = FLOAT_CLASSES;
const CLASS_NAMES = Object.entries({ NaN: nan, infinite: inf, negative: ninf | nnorm | nsub, zero, positive: pinf | pnorm | psub });

/** What the analyses know of a value and the branches that make it so, or else how it is computed. */
function knowledgeOf(value: Instruction, facts: ValueFacts): Evidence[] {
  const possible = isFloat(value.type) ? floatClassesOf(value, facts) : FLOAT_CLASSES.all,
    excluded = CLASS_NAMES.filter(([, classes]) => (classes & possible) === 0).map(([name]) => name);
  if (excluded.length > 0) return [{ instruction: value, note: `${nameOf(value)} is never ${excluded.join(' or ')}` }];
  const evidence = facts.evidenceOn(value);
  return evidence.length === 0 && isQuotable(value) ? [definitionOf(value)] : evidence;
}

/** What is known of the subjects, then the conditions. A condition that names a subject says all that matters of it. */
export function groundsOf(subjects: readonly Value[], conditions: readonly Evidence[], facts: ValueFacts): Evidence[] {
  const values = [...new Set(subjects)].filter(isLocal).filter(value => !isNew(value)),
    unnamed = values.filter(value => !conditions.some(({ note }) => note.includes(nameOf(value))));
  // Where one is computed from the other, that is what decides, and not the range of each.
  const derived = unnamed.filter(value => isQuotable(value) && values.some(other => value.operands.includes(other)));
  const known = derived.length > 0 ? derived.map(definitionOf) : unnamed.flatMap(value => knowledgeOf(value, facts));
  return [...known, ...conditions].filter(({ note }, i, all) => all.findIndex(other => other.note === note) === i);
}

const uses = (result: Value, value: Value): boolean =>
  result === value || (isNew(result) && result.operands.some(part => uses(part, value)));

/** The operands that the result no longer uses. */
export function bypassedOperands(finding: Finding): Value[] {
  const result = resultOf(finding),
    { op, operands } = finding.instruction;
  return op === Op.Phi ? [] : operands.filter(operand => !uses(result, operand));
}

export const definitionsOf = (values: readonly Value[]): Evidence[] =>
  [...new Set(values)].filter(isQuotable).slice(0, MOST_CITED).map(definitionOf);

export const citeAll = (evidence: readonly Evidence[]): string => listed(evidence.map(cite));
