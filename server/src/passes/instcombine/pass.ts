import { ValueFacts } from '../../analysis/value-facts';
import { Op, isComputation } from '../../ir/opcodes';
import type { Pass } from '../finding';
import { prepareCodedFolds } from './coded';
import { Matcher } from './engine/matcher';

export const combineInstructions: Pass = analyses => {
  const examineCoded = prepareCodedFolds(analyses), facts = new ValueFacts(analyses), matcher = new Matcher(facts);
  return instruction => {
    const coded = examineCoded(instruction);
    if (coded !== undefined || !(isComputation(instruction.op) || instruction.op === Op.Call)) return coded;
    facts.at(instruction);
    return matcher.examine(instruction);
  };
};
