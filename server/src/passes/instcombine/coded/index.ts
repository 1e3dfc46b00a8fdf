/** The folds that a pattern cannot say. */
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { Op, isComputation } from '../../../ir/opcodes';
import { isExpressible } from '../../../rewrite/dialect';
import type { Examiner } from '../../finding';
import { foldBitcast, foldGep, foldPointerMask, foldPointerToInteger } from './addresses';
import { foldExtractValue, foldInsertValue } from './aggregates';
import { foldAlloca, foldHeapAllocation } from './allocations';
import { foldBranch, foldSwitch } from './branches';
import { foldConstants, removeUnused } from './constants';
import type { Fold } from './declare';
import { foldClassTests, foldFloatCall, foldFloatComparison, foldReturnedFloat, foldSoleFloat } from './floats';
import { foldLibraryCall } from './library-calls';
import { foldLoad } from './loads';
import { foldIntrinsic } from './memory-calls';
import { foldOverflowCall, foldOverflowMember } from './overflow';
import { foldIntoPhi } from './phi-users';
import { foldPhi } from './phis';
import { foldDistance, foldPointerComparison, foldTableComparison } from './pointer-comparisons';
import { foldSpecialCall } from './special-calls';
import { foldCastOfLoad, foldStore } from './stores';
import { foldBlend, foldExtractElement, foldLanes, foldShuffledOperands, foldVectorIntrinsic } from './vectors';

export { CODED_RULES } from './declare';

// prettier-ignore
const OWN_FOLDS: Partial<Record<Op, readonly Fold[]>> = {
  [Op.Ret]: [foldReturnedFloat],
  [Op.Br]: [foldBranch],
  [Op.Switch]: [foldSwitch],
  [Op.Sub]: [foldDistance],
  [Op.PtrToInt]: [foldPointerToInteger],
  [Op.BitCast]: [foldBitcast, foldCastOfLoad],
  [Op.ICmp]: [foldPointerComparison, foldTableComparison],
  [Op.FCmp]: [foldFloatComparison, foldTableComparison],
  [Op.And]: [foldClassTests],
  [Op.Or]: [foldClassTests],
  [Op.Xor]: [foldClassTests],
  [Op.Select]: [foldClassTests, foldSoleFloat],
  [Op.FAdd]: [foldSoleFloat],
  [Op.FMul]: [foldSoleFloat],
  [Op.GetElementPtr]: [foldGep],
  [Op.ExtractElement]: [foldExtractElement],
  [Op.InsertElement]: [foldLanes],
  [Op.ShuffleVector]: [foldLanes, foldBlend],
  [Op.ExtractValue]: [foldExtractValue, foldOverflowMember],
  [Op.InsertValue]: [foldInsertValue],
  [Op.Phi]: [foldPhi],
  [Op.Alloca]: [foldAlloca],
  [Op.Load]: [foldLoad],
  [Op.Store]: [foldStore],
  [Op.Call]: [
    foldIntrinsic, foldVectorIntrinsic, foldPointerMask, foldSpecialCall, foldLibraryCall, foldHeapAllocation,
    foldClassTests, foldFloatCall, foldSoleFloat, foldOverflowCall,
  ],
};

/** By opcode. */
const FOLDS = Array.from({ length: Op.Argument }, (_, op: Op): readonly Fold[] => {
  const own = OWN_FOLDS[op] ?? [],
    computes = isComputation(op) || op === Op.Call;
  return [removeUnused, ...(computes ? [foldConstants, ...own, foldIntoPhi, foldShuffledOperands] : own)];
});

/** These are asked before the declared rules. */
export const prepareCodedFolds =
  (analyses: FunctionAnalyses): Examiner =>
  instruction => {
    const folds = FOLDS[instruction.op];
    for (let i = 0; i < folds.length; i++) {
      const finding = folds[i](instruction, analyses);
      if (finding !== undefined && isExpressible(finding.rewrite, analyses.body.module)) return finding;
    }
    return undefined;
  };
