/** The "Why not?" paragraph of a hover: what an instruction would fold to with one more flag or attribute. */
import { nameOf } from '../analysis/facts/wording';
import type { FunctionBody } from '../ir/module';
import { Op, opcodeName } from '../ir/opcodes';
import type { Instruction } from '../ir/values';
import { type Assumption, missedFoldsAt } from '../passes/instcombine/why-not';
import { quoted } from '../passes/instcombine/wording';
import type { Linker } from './lattice-hover';

const MOST_ANSWERS = 2;

function describeAssumptions(assumptions: readonly Assumption[], instruction: Instruction, link: Linker): string {
  const subjectOf = (value: Instruction): string => {
    if (value === instruction) return `this \`${opcodeName(value.op)}\``;
    return value.op === Op.Argument ? nameOf(value) : `the \`${opcodeName(value.op)}\` on ${link(value)}`;
  };
  const clauses = [...new Set(assumptions.map(({ value }) => value))].map(subject => {
    const names = assumptions.filter(({ value }) => value === subject).map(({ name }) => name);
    return `${subjectOf(subject)} were \`${names.join(' ')}\``;
  });
  return clauses.join(' and ');
}

/** The instruction must be reachable, in a valid function. The answer is Markdown. */
export function explainMissedFold(instruction: Instruction, body: FunctionBody, link: Linker): string | undefined {
  const answers = missedFoldsAt(instruction, body)
    .slice(0, MOST_ANSWERS)
    .map(({ assumptions, result }) => `would be ${quoted(result)} if ${describeAssumptions(assumptions, instruction, link)}`);
  return answers.length === 0 ? undefined : `**Why not folded?** ${nameOf(instruction)} ${answers.join('. It ')}.`;
}
