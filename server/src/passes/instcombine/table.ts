/** Every fold, by the opcode or the intrinsic that it looks at. The first that finds something wins, and this is the only ordering. */
import { intrinsicOf } from '../../analysis/memory/effects';
import { isAnalysable } from '../../analysis/facts/value-facts';
import type { IntrinsicName } from '../../ir/intrinsics';
import { OP_COUNT, Op } from '../../ir/opcodes';
import type { Instruction } from '../../ir/values';
import { exposesPointer } from '../../rewrite/exposure';
import * as allocations from './folds/allocations';
import * as libraryCalls from './folds/library-calls';
import * as loads from './folds/loads';
import * as memoryCalls from './folds/memory-calls';
import * as stores from './folds/stores';
import { Stage } from './engine/packed';
import * as addition from './folds/addition';
import * as addresses from './folds/addresses';
import * as aggregates from './folds/aggregates';
import * as bitCounts from './folds/bit-counts';
import * as bitwise from './folds/bitwise';
import * as branches from './folds/branches';
import * as casts from './folds/casts';
import * as comparisons from './folds/comparisons';
import * as withConstants from './folds/comparisons-with-constants';
import * as constants from './folds/constants';
import * as constrainedFloats from './folds/constrained-floats';
import * as division from './folds/division';
import * as floatArithmetic from './folds/float-arithmetic';
import * as floatClasses from './folds/float-classes';
import * as floatComparisons from './folds/float-comparisons';
import * as floatIntrinsics from './folds/float-intrinsics';
import * as known from './folds/known-values';
import * as laneComparisons from './folds/lane-comparisons';
import * as minMax from './folds/min-max';
import * as multiplication from './folds/multiplication';
import * as overflow from './folds/overflow';
import * as phiUsers from './folds/phi-users';
import * as phis from './folds/phis';
import * as pointerComparisons from './folds/pointer-comparisons';
import * as selectArms from './folds/select-arms';
import * as selects from './folds/selects';
import * as shifts from './folds/shifts';
import * as shorterForms from './folds/shorter-forms';
import * as vectors from './folds/vectors';
import type { Fold, FoldRule } from './rule';

/** The rules by their headings in the manual. Of two patterns that match in one stage, the earlier wins. */
export const RULE_GROUPS: Readonly<Record<string, Readonly<Record<string, FoldRule>>>> = {
  'Unused and constant results': constants.RULES,
  'Known values': known.RULES,
  'Addition and subtraction': addition.RULES,
  Multiplication: multiplication.RULES,
  'Division and remainder': division.RULES,
  'And, or and xor': bitwise.RULES,
  Shifts: shifts.RULES,
  Comparisons: comparisons.RULES,
  'Comparisons with a constant': withConstants.RULES,
  'Comparisons of pointers': pointerComparisons.RULES,
  'Integer casts': casts.RULES,
  Select: { ...selects.RULES, ...selectArms.RULES },
  'Minimum, maximum, absolute value and saturation': minMax.RULES,
  'Bit counts, reversals and funnel shifts': bitCounts.RULES,
  'Overflow checks': overflow.RULES,
  'Shorter forms': shorterForms.RULES,
  'Floating-point arithmetic': floatArithmetic.RULES,
  'Floating-point comparisons': floatComparisons.RULES,
  'Floating-point intrinsics': { ...floatIntrinsics.RULES, ...constrainedFloats.RULES },
  'Floating-point classes': floatClasses.RULES,
  Addresses: addresses.RULES,
  Aggregates: aggregates.RULES,
  Vectors: { ...vectors.RULES, ...laneComparisons.RULES },
  Phis: { ...phis.RULES, ...phiUsers.RULES },
  Branches: branches.RULES,
  Loads: loads.RULES,
  Stores: stores.RULES,
  Allocations: allocations.RULES,
  'Memory intrinsics and markers': memoryCalls.RULES,
  'Library calls': libraryCalls.RULES,
};

export const ALL_RULES: readonly FoldRule[] = Object.values(RULE_GROUPS).flatMap(Object.values);

const removingPatterns: Fold = (instruction, { matcher }) => matcher.examine(instruction, Stage.Removes);
const simplifyingPatterns: Fold = (instruction, { matcher }) => matcher.examine(instruction, Stage.Simplifies);
const canonicalPatterns: Fold = (instruction, { matcher }) => matcher.examine(instruction, Stage.Canonicalises);

const informingPatterns: Fold = (instruction, { matcher }) => matcher.examine(instruction, Stage.Informs);

const { removeUnused, foldConstants } = constants,
  { collectTerms, absorbNegation } = addition,
  { reassociate, distribute } = multiplication,
  { foldDemandedBits, minimiseLogic, absorbComplements } = bitwise,
  { foldBitMoves } = shifts,
  { foldClassTests, foldSoleFloat } = floatClasses;

/** For an operation that no pattern speaks of. */
const structural = (...own: Fold[]): Fold[] => [removeUnused, foldConstants, ...own, phiUsers.foldIntoPhi, known.foldKnownResult];

/**
 * What says most comes first: that the instruction is not needed, then that it can be cheaper, then its usual form.
 * The `early` folds go before the patterns. The `informing` ones follow them, and then those `onIntegers`, which see only
 * integers that the analyses can hold.
 */
function arithmetic({
  early = [],
  informing = [],
  onIntegers = [],
  last = [],
}: Partial<Record<'early' | 'informing' | 'onIntegers' | 'last', Fold[]>> = {}): Fold[] {
  return [
    removeUnused,
    foldConstants,
    ...early,
    phiUsers.foldIntoPhi,
    vectors.foldShuffledOperands,
    removingPatterns,
    known.foldKnownResult,
    simplifyingPatterns,
    ...informing,
    ...(onIntegers.length > 0 ? [forIntegers(onIntegers)] : []),
    shorterForms.foldToShorterForm,
    selectArms.foldSelectArms,
    canonicalPatterns,
    ...last,
    constants.putConstantLast,
  ];
}

const forIntegers =
  (folds: readonly Fold[]): Fold =>
  (instruction, combiner) => {
    const { op, operands } = instruction;
    if (!isAnalysable(op === Op.ICmp || op === Op.Trunc ? operands[0] : instruction)) return undefined;
    for (let i = 0; i < folds.length; i++) {
      combiner.facts.forgetUsed();
      const finding = folds[i](instruction, combiner);
      if (finding !== undefined) return finding;
    }
    return undefined;
  };

const unlessExposing =
  (fold: Fold): Fold =>
  (cast, combiner) =>
    exposesPointer(cast, combiner.analyses) ? undefined : fold(cast, combiner);

const LOGIC = [foldDemandedBits, minimiseLogic, reassociate, absorbComplements, foldBitMoves, distribute];
const SHIFT = [foldDemandedBits, foldBitMoves, distribute];
const INTEGER_CAST = arithmetic({ onIntegers: [foldDemandedBits, casts.foldWidths, foldBitMoves] });
const PLAIN = arithmetic();

// prettier-ignore
const BY_OPCODE: Partial<Record<Op, readonly Fold[]>> = {
  [Op.Ret]: [floatClasses.foldReturnedFloat, known.foldReturn],
  [Op.Br]: [branches.foldBranch],
  [Op.Switch]: [branches.foldSwitch],

  [Op.Add]: arithmetic({ onIntegers: [foldDemandedBits, collectTerms, foldBitMoves] }),
  [Op.Sub]: arithmetic({ early: [pointerComparisons.foldDistance], onIntegers: [foldDemandedBits, collectTerms, absorbNegation, absorbComplements] }),
  [Op.Mul]: arithmetic({ onIntegers: [foldDemandedBits, collectTerms, reassociate] }),
  [Op.UDiv]: arithmetic({ onIntegers: [foldDemandedBits] }),
  [Op.SDiv]: PLAIN, [Op.URem]: PLAIN, [Op.SRem]: PLAIN,
  [Op.Shl]: arithmetic({ onIntegers: [collectTerms, ...SHIFT] }),
  [Op.LShr]: arithmetic({ onIntegers: SHIFT }),
  [Op.AShr]: arithmetic({ onIntegers: SHIFT }),
  [Op.And]: arithmetic({ early: [foldClassTests], informing: [bitwise.substituteInLogic], onIntegers: [ comparisons.mergeComparedParts, ...LOGIC, casts.foldMaskedWidth] }),
  [Op.Or]: arithmetic({ early: [foldClassTests], informing: [bitwise.substituteInLogic], onIntegers: [ comparisons.mergeComparedParts, ...LOGIC] }),
  [Op.Xor]: arithmetic({ early: [foldClassTests], onIntegers: [...LOGIC, collectTerms] }),

  [Op.FAdd]: arithmetic({ early: [foldSoleFloat] }),
  [Op.FMul]: arithmetic({ early: [foldSoleFloat] }),
  [Op.FNeg]: PLAIN, [Op.FSub]: PLAIN, [Op.FDiv]: PLAIN, [Op.FRem]: PLAIN,

  [Op.Trunc]: INTEGER_CAST, [Op.ZExt]: INTEGER_CAST, [Op.SExt]: INTEGER_CAST,
  [Op.FPTrunc]: PLAIN, [Op.FPExt]: PLAIN, [Op.FPToUI]: PLAIN, [Op.FPToSI]: PLAIN, [Op.UIToFP]: PLAIN, [Op.SIToFP]: PLAIN,
  [Op.PtrToInt]: structural(addresses.foldPointerToInteger).map(unlessExposing),
  [Op.PtrToAddr]: structural(), [Op.IntToPtr]: structural(), [Op.AddrSpaceCast]: structural(),
  [Op.BitCast]: arithmetic({ early: [addresses.foldBitcast, vectors.foldBitcastOfLane, stores.foldCastOfLoad] }),

  [Op.ICmp]: arithmetic({
    early: [pointerComparisons.foldPointerComparison, pointerComparisons.foldTableComparison],
    informing: [laneComparisons.foldLaneComparison],
    onIntegers: [ withConstants.solveComparison, foldDemandedBits, absorbComplements],
  }),
  [Op.FCmp]: arithmetic({ early: [floatClasses.foldFloatComparison, pointerComparisons.foldTableComparison] }),
  [Op.Select]: arithmetic({ early: [foldClassTests, foldSoleFloat, overflow.foldSaturation], onIntegers: [absorbComplements], last: [selects.foldLogicalSelect] }),
  [Op.Freeze]: structural(known.foldFreeze),
  [Op.Phi]: [removeUnused, phis.foldPhi, phis.foldRestatedCondition],

  [Op.GetElementPtr]: [removeUnused, foldConstants, addresses.foldGep, addresses.foldNullChoice, phiUsers.foldIntoPhi],
  [Op.ExtractElement]: structural(vectors.foldExtractElement),
  [Op.InsertElement]: structural(vectors.foldLanes),
  [Op.ShuffleVector]: structural(vectors.foldLanes, vectors.foldBlend),
  [Op.ExtractValue]: structural(aggregates.foldExtractValue, aggregates.foldExtractOfLoad, overflow.foldOverflowMember),
  [Op.InsertValue]: structural(aggregates.foldInsertValue),

  [Op.Alloca]: [removeUnused, allocations.foldAlloca],
  [Op.Load]: [removeUnused, loads.foldLoad, addresses.foldNullChoice],
  [Op.Store]: [stores.foldStore, addresses.foldNullChoice],
  [Op.Call]: [
    removeUnused, constrainedFloats.foldConstrained, libraryCalls.foldLibraryCall, allocations.foldHeapAllocation, foldSoleFloat,
  ],
};

const MIN_MAX = arithmetic({ onIntegers: [reassociate, absorbComplements] });
const REVERSAL = arithmetic({ onIntegers: [foldBitMoves] });

// prettier-ignore
const BY_INTRINSIC: Partial<Record<IntrinsicName, readonly Fold[]>> = {
  umin: MIN_MAX, umax: MIN_MAX, smin: MIN_MAX, smax: MIN_MAX,
  bswap: REVERSAL, bitreverse: REVERSAL,
  fshl: arithmetic({ onIntegers: [foldDemandedBits, foldBitMoves] }),
  ptrmask: structural(addresses.foldPointerMask),
  'is.fpclass': arithmetic({ early: [foldClassTests] }),
};

const OTHER_INTRINSICS = arithmetic({
  early: [memoryCalls.foldIntrinsic, vectors.foldVectorIntrinsic, floatClasses.foldFloatCall, foldSoleFloat, overflow.foldOverflowCall],
});

// prettier-ignore
/** The folds that can give more than a hint. A run that shows no hints tries these first, and the others only if one applies. */
const INFORMING = new Set([
  foldConstants, known.foldKnownResult, bitwise.substituteInLogic, laneComparisons.foldLaneComparison, shorterForms.foldToShorterForm,
  pointerComparisons.foldPointerComparison, pointerComparisons.foldTableComparison, overflow.foldOverflowCall,
  floatClasses.foldFloatComparison, foldClassTests, foldSoleFloat, phis.foldRestatedCondition, phiUsers.foldIntoPhi,
  branches.foldBranch, branches.foldSwitch, allocations.foldHeapAllocation, memoryCalls.foldIntrinsic, libraryCalls.foldLibraryCall,
]);

interface Row {
  readonly all: readonly Fold[];
  readonly informing: readonly Fold[];
}

function rowOf(all: readonly Fold[] = []): Row {
  const informing = all.flatMap(fold => (fold === removingPatterns ? informingPatterns : INFORMING.has(fold) ? fold : []));
  return { all, informing };
}

const OPCODE_ROWS = Array.from({ length: OP_COUNT }, (_, op: Op) => rowOf(BY_OPCODE[op])),
  INTRINSIC_ROWS = new Map(Object.entries(BY_INTRINSIC).map(([name, folds]) => [name, rowOf(folds)])),
  OTHER_INTRINSICS_ROW = rowOf(OTHER_INTRINSICS);

function rowFor(instruction: Instruction): Row {
  const intrinsic = intrinsicOf(instruction);
  return intrinsic === undefined ? OPCODE_ROWS[instruction.op] : (INTRINSIC_ROWS.get(intrinsic.name) ?? OTHER_INTRINSICS_ROW);
}

export const hasFolds = (op: Op): boolean => OPCODE_ROWS[op].all.length > 0;
export const foldsFor = (instruction: Instruction): readonly Fold[] => rowFor(instruction).all;
export const informingFoldsFor = (instruction: Instruction): readonly Fold[] => rowFor(instruction).informing;
