/** Forms that no pattern gives, which are proved by going through all cases or by the search. */
import { Op } from '../../../ir/opcodes';
import { type Value, isConstant } from '../../../ir/values';
import { isNew } from '../../../rewrite/rewrite';
import { shorterFormByCases } from '../algorithms/cases/index';
import { shorterFormOf } from '../algorithms/search/index';
import { type Fold, type FoldRule, replaced, rules, withOperand } from '../rule';
import { mayBeStep } from '../algorithms/cases/decision';

export const RULES = rules({
  'proven-constant': {
    reason: 'no input gives another result',
    level: 'information',
    example: ['%a = icmp ult i32 %x, 5', '%b = icmp sgt i32 %x, 9', '%r = and i1 %a, %b', 'ret i1 %r'],
  },
  'proven-same': {
    reason: 'the two agree on every input',
    level: 'information',
    example: ['%a = icmp ult i32 %x, 5', '%b = icmp ult i32 %x, 9', '%r = and i1 %a, %b', 'ret i1 %r'],
  },
  'proven-test': {
    reason: 'one comparison is true for just the same inputs',
    example: ['%a = icmp sge i32 %x, 48', '%b = icmp sle i32 %x, 57', '%r = select i1 %a, i1 %b, i1 false', 'ret i1 %r'],
  },
  'proven-shorter': {
    reason: 'that gives the same for every input, in fewer steps',
    example: [
      '%below = icmp ult i32 %x, 9',
      '%nine = icmp eq i32 %x, 9',
      '%other = select i1 %nine, i32 7, i32 %y',
      '%r = select i1 %below, i32 7, i32 %other',
      'ret i32 %r',
    ],
  },
});

function ruleFor(result: Value): FoldRule {
  if (!isNew(result)) return isConstant(result) ? RULES['proven-constant'] : RULES['proven-same'];
  return result.op === Op.ICmp ? RULES['proven-test'] : RULES['proven-shorter'];
}

export const foldToShorterForm = withOperand(mayBeStep, (root, { facts, skipsHints }) => {
  const result = shorterFormByCases(root, facts, !skipsHints);
  return result && replaced(ruleFor(result), root, result);
});

/** This one is not in the table. It runs on request. */
export const foldBySearch: Fold = (root, { facts }) => {
  const result = shorterFormOf(root, facts);
  return result && replaced(ruleFor(result), root, result);
};
