import type { Pass } from '../finding';
import { prepareCodedFolds } from './coded';
import { matchRules } from './matcher';

export const combineInstructions: Pass = analyses => {
  const examineCoded = prepareCodedFolds(analyses);
  return instruction => examineCoded(instruction) ?? matchRules(instruction);
};
