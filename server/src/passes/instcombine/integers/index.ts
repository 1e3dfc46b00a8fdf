/** The integer folds that no one pattern can say. */
import { intrinsicOf } from '../../../analysis/memory/effects';
import { isAnalysable } from '../../../analysis/facts/value-facts';
import type { IntrinsicName } from '../../../ir/intrinsics';
import { Op } from '../../../ir/opcodes';
import { foldBitMoves } from './bit-moves';
import type { Mechanism } from './declare';
import { foldDemandedBits } from './demanded-bits';
import { collectTerms } from './linear';
import { absorbComplements, absorbNegation } from './opposites';
import { distribute, reassociate } from './regroup';
import { searchShorterForm } from './search';
import { pushIntoSelect, substituteInSelect } from './selects';
import { solveComparison } from './solve';
import { minimiseLogic } from './truth-table';
import { foldMaskedWidth, foldWidths } from './widths';

export { INTEGER_RULES } from './declare';
export { canonicaliseOrder, foldKnownResult, foldReturn } from './known';

const LOGIC = [foldDemandedBits, minimiseLogic, reassociate, absorbComplements, foldBitMoves, distribute];
const SHIFT = [foldDemandedBits, foldBitMoves, distribute],
  CAST = [foldDemandedBits, foldWidths, foldBitMoves];
const MIN_MAX = [reassociate, absorbComplements],
  REVERSAL = [foldBitMoves];

// prettier-ignore
const OF_OPCODES: Partial<Record<Op, readonly Mechanism[]>> = {
  [Op.Add]: [foldDemandedBits, collectTerms, foldBitMoves],
  [Op.Sub]: [foldDemandedBits, collectTerms, absorbNegation, absorbComplements],
  [Op.Mul]: [foldDemandedBits, collectTerms, reassociate],
  [Op.UDiv]: [foldDemandedBits],
  [Op.Shl]: [collectTerms, ...SHIFT], [Op.LShr]: SHIFT, [Op.AShr]: SHIFT,
  [Op.And]: [...LOGIC, foldMaskedWidth], [Op.Or]: LOGIC, [Op.Xor]: [...LOGIC, collectTerms],
  [Op.Trunc]: CAST, [Op.ZExt]: CAST, [Op.SExt]: CAST,
  [Op.ICmp]: [solveComparison, foldDemandedBits, absorbComplements],
  [Op.Select]: [absorbComplements],
};

const OF_INTRINSICS: Partial<Record<IntrinsicName, readonly Mechanism[]>> = {
  umin: MIN_MAX,
  umax: MIN_MAX,
  smin: MIN_MAX,
  smax: MIN_MAX,
  bswap: REVERSAL,
  bitreverse: REVERSAL,
  fshl: [foldDemandedBits, foldBitMoves],
};

const NONE: readonly Mechanism[] = [];

export const foldIntegers: Mechanism = (instruction, combiner) => {
  const { op, operands } = instruction,
    { facts } = combiner;
  const own = !isAnalysable(op === Op.ICmp || op === Op.Trunc ? operands[0] : instruction)
    ? NONE
    : ((op === Op.Call ? OF_INTRINSICS[intrinsicOf(instruction)!.name] : OF_OPCODES[op]) ?? NONE);
  for (let i = 0; i < own.length; i++) {
    facts.forgetUsed();
    const finding = own[i](instruction, combiner);
    if (finding !== undefined) return finding;
  }
  facts.forgetUsed();
  return (
    searchShorterForm(instruction, combiner) ??
    (op === Op.Select ? substituteInSelect(instruction, combiner) : undefined) ??
    pushIntoSelect(instruction, combiner)
  );
};
