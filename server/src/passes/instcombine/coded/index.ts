/** The folds that a pattern cannot say. */
import { evaluate, inputsOf } from '../../../analysis/evaluate';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { Op } from '../../../ir/opcodes';
import { type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import type { Examiner } from '../../finding';
import { type FoldRule, fold, foldRule } from '../fold';

const CONSTANT_FOLD = foldRule('constant-fold', 'its operands are constants');
const UNIFORM_PHI = foldRule('phi-same', 'every edge brings the same value');

/** For the reference. */
export const CODED_RULES: readonly Pick<FoldRule, 'name' | 'reason' | 'effect'>[] = [CONSTANT_FOLD, UNIFORM_PHI];

/** These are asked before the declared rules. */
export const prepareCodedFolds = (analyses: FunctionAnalyses): Examiner => instruction => {
  if (instruction.op === Op.Phi) return fold(UNIFORM_PHI, instruction, soleIncomingValue(instruction, analyses));
  const inputs = inputsOf(instruction);
  return inputs?.every(isConstant) ? fold(CONSTANT_FOLD, instruction, evaluate(instruction, inputs)) : undefined;
};

function soleIncomingValue(phi: Instruction, { dominators }: FunctionAnalyses): Value | undefined {
  let sole: Value | undefined;
  for (const operand of phi.operands) {
    if (operand === phi || operand === sole) continue;
    if (sole !== undefined) return undefined;
    sole = operand;
  }
  if (sole === undefined || !isLocal(sole) || sole.block === undefined) return sole;
  // The result of an `invoke` is there only on its normal edge.
  const isAvailable = sole.block !== phi.block && (sole.op === Op.Invoke ? dominators.edgeDominates(sole.block, sole.blocks[0], phi.block!) : dominators.dominates(sole.block, phi.block!));
  return isAvailable ? sole : undefined;
}
