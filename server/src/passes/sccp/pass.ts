import { Op } from '../../ir/opcodes';
import { type Instruction, isLocal } from '../../ir/values';
import { jump, replace } from '../../rewrite/rewrite';
import { quote } from '../../syntax/parser';
import { Effect, type Evidence, type Finding, type Pass, type Rule, describe, replaceTitle, replacementIn } from '../finding';
import { Solution, constantIn } from './solver';

const CONSTANT: Rule = {
  pass: 'sccp',
  name: 'constant',
  effect: Effect.Simplifies,
  message(finding) {
    const { instruction } = finding;
    const reason = instruction.op === Op.Phi ? 'every edge that can be taken brings that value'
      : finding.evidence.length === 0 ? 'it is computed from constants' : finding.evidence.map(({ note }) => note).join(' and ');
    return `${describe(instruction)} is always ${describe(replacementIn(finding)!)}: ${reason}`;
  },
  title: replaceTitle,
};

const targetIn = ({ rewrite: [step] }: Finding): string => (step.kind === 'jump' ? `%${step.target.name}` : '');

const DECIDED_BRANCH: Rule = {
  pass: 'sccp',
  name: 'decided-branch',
  effect: Effect.Simplifies,
  message: finding => `This always goes to ${quote(targetIn(finding))}: ${finding.evidence[0]?.note ?? `its condition is ${describe(finding.instruction.operands[0])}`}`,
  title: finding => `Replace with br label ${targetIn(finding)}`,
};

const MOST_EVIDENCE = 4;

/** The operands that are constant without being written so. */
function constantOperands(instruction: Instruction, solution: Solution): Evidence[] {
  return [...new Set(instruction.operands)].filter(isLocal).filter(operand => constantIn(solution.valueOf(operand))).slice(0, MOST_EVIDENCE).map(operand => ({
    instruction: operand,
    get note(): string {
      return `${describe(operand)} is ${describe(constantIn(solution.valueOf(operand))!)}`;
    },
  }));
}

export const propagateConstants: Pass = analyses => {
  const solution = new Solution(analyses);
  return instruction => {
    const value = constantIn(solution.valueOf(instruction));
    if (value !== undefined) return { rule: CONSTANT, instruction, evidence: constantOperands(instruction, solution), rewrite: replace(instruction, value) };
    const target = solution.isExecutable(instruction.block!) ? solution.decidedTarget(instruction) : undefined;
    return target && { rule: DECIDED_BRANCH, instruction, evidence: constantOperands(instruction, solution), rewrite: jump(instruction, target) };
  };
};
