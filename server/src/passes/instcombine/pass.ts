import { evaluate, inputsOf } from '../../analysis/evaluate';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { Op } from '../../ir/opcodes';
import { type Instruction, type Value, isConstant, isLocal } from '../../ir/values';
import { replace } from '../../rewrite/rewrite';
import { type Finding, NO_EVIDENCE, type Pass, type Rule } from '../finding';
import { foldRule, matchRules } from './matcher';

const CONSTANT_FOLD = foldRule('constant-fold', 'its operands are constants');
const UNIFORM_PHI = foldRule('phi-same', 'every edge brings the same value');

const fold = (rule: Rule, instruction: Instruction, value: Value | undefined): Finding | undefined =>
  value && { rule, instruction, evidence: NO_EVIDENCE, rewrite: replace(instruction, value) };

export const combineInstructions: Pass = analyses => instruction => {
  if (instruction.op === Op.Phi) return fold(UNIFORM_PHI, instruction, soleIncomingValue(instruction, analyses));
  const inputs = inputsOf(instruction);
  if (inputs === undefined) return undefined;
  return (inputs.every(isConstant) ? fold(CONSTANT_FOLD, instruction, evaluate(instruction, inputs)) : undefined) ?? matchRules(instruction);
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
