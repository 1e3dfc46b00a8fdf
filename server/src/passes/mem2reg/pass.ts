import { Op } from '../../ir/opcodes';
import { Effect, NO_EVIDENCE, type Pass, type Rule, describe } from '../finding';
import { promotionOf } from './promote';
import { variableIn } from './variable';

const PROMOTABLE: Rule = {
  pass: 'mem2reg',
  name: 'promotable',
  effect: Effect.Simplifies,
  level: 'information',
  message: ({ instruction }) =>
    `${describe(instruction)} can live in a register: it is only loaded and stored whole, and its address goes nowhere`,
  title: ({ instruction }) => `Promote ${describe(instruction)} to a register`,
};

export const promoteAllocas: Pass = {
  name: 'mem2reg',
  rules: [PROMOTABLE],
  looksAt: op => op === Op.Alloca,
  examiner: analyses => alloca => {
    const variable = variableIn(alloca, analyses);
    const rewrite = variable && promotionOf(variable, analyses);
    return rewrite && { rule: PROMOTABLE, instruction: alloca, evidence: NO_EVIDENCE, rewrite };
  },
};
