/** Every fold, by the opcode or the intrinsic that it looks at. The first that finds something wins, and this is the only ordering. */
import { intrinsicOf } from '../../analysis/memory/effects';
import { isAnalysable } from '../../analysis/facts/value-facts';
import { table, tabulate } from '../../analysis/tables';
import { IntrinsicKind, type IntrinsicName } from '../../ir/intrinsics';
import { OP_COUNT, Op, isCast } from '../../ir/opcodes';
import type { Instruction } from '../../ir/values';
import { exposesPointer } from '../../rewrite/exposure';
import * as allocations from './folds/allocations';
import * as libraryCalls from './folds/library-calls';
import * as loads from './folds/loads';
import * as memoryCalls from './folds/memory-calls';
import * as stores from './folds/stores';
import { Stage } from './engine/packed';
import { FoldList } from './fold-list';
import * as addition from './folds/addition';
import * as addresses from './folds/addresses';
import * as aggregates from './folds/aggregates';
import * as bitwise from './folds/bitwise';
import * as branches from './folds/branches';
import * as casts from './folds/casts';
import * as comparisons from './folds/comparisons';
import * as withConstants from './folds/comparisons-with-constants';
import * as constants from './folds/constants';
import * as constrainedFloats from './folds/constrained-floats';
import * as floatClasses from './folds/float-classes';
import * as known from './folds/known-values';
import * as laneComparisons from './folds/lane-comparisons';
import * as movedLanes from './folds/moved-lanes';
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
import type { Fold, GuardedFold } from './rule';

type Folds = readonly (Fold | GuardedFold)[];

const removingPatterns: Fold = (instruction, { matcher }) => matcher.examine(instruction, Stage.Removes);
const simplifyingPatterns: Fold = (instruction, { matcher }) => matcher.examine(instruction, Stage.Simplifies);
const canonicalPatterns: Fold = (instruction, { matcher }) => matcher.examine(instruction, Stage.Canonicalises);

const informingPatterns: Fold = (instruction, { matcher }) => matcher.examine(instruction, Stage.Informs);

const { removeUnused, foldConstants } = constants,
  { collectTerms, absorbNegation } = addition,
  { reassociate, distribute } = multiplication,
  { foldDemandedBits, foldDemandedBitsOfOperand, minimiseLogic, absorbComplements } = bitwise,
  { foldBitMoves } = shifts,
  { foldClassTests, foldLogicOnClassTests, foldSoleFloat } = floatClasses;

/** For an operation that no pattern speaks of. */
const structural = (...own: Folds): Folds => [removeUnused, foldConstants, ...own, phiUsers.foldIntoPhi, known.foldKnownResult];

/**
 * What says most comes first: that the instruction is not needed, then that it can be cheaper, then its usual form.
 * The `early` folds go before the patterns. The `informing` ones follow them, and then those `onIntegers`, which see only
 * integers that the analyses can hold.
 */
function arithmetic({
  early = [],
  informing = [],
  onIntegers = [],
  onSelect = [selectArms.foldOperationOnSelect],
  last = [],
}: Partial<Record<'early' | 'informing' | 'onIntegers' | 'onSelect' | 'last', Folds>> = {}): Folds {
  return [
    removeUnused,
    foldConstants,
    ...early,
    phiUsers.foldIntoPhi,
    movedLanes.foldShuffledOperands,
    removingPatterns,
    known.foldKnownResult,
    simplifyingPatterns,
    ...informing,
    ...(onIntegers.length > 0 ? [forIntegers(onIntegers)] : []),
    shorterForms.foldToShorterForm,
    ...onSelect,
    canonicalPatterns,
    ...last,
    constants.putConstantLast,
  ];
}

function forIntegers(folds: Folds): Fold {
  const list = new FoldList(folds);
  return (instruction, combiner) => {
    const { op, operands } = instruction;
    return isAnalysable(op === Op.ICmp || op === Op.Trunc ? operands[0] : instruction)
      ? list.firstFinding(instruction, combiner, false)
      : undefined;
  };
}

function unlessExposing(folds: Folds): Fold {
  const list = new FoldList(folds);
  return (cast, combiner) => (exposesPointer(cast, combiner.analyses) ? undefined : list.firstFinding(cast, combiner, true));
}

const LOGIC = [foldDemandedBits, minimiseLogic, reassociate, absorbComplements, foldBitMoves, distribute];
const SHIFT = [foldDemandedBits, foldBitMoves, distribute];
const INTEGER_CAST = arithmetic({ onIntegers: [foldDemandedBitsOfOperand, casts.foldWidths, foldBitMoves] });
const PLAIN = arithmetic();

// prettier-ignore
const BY_OPCODE: Partial<Record<Op, Folds>> = {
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
  [Op.And]: arithmetic({ early: [foldLogicOnClassTests], informing: [bitwise.substituteInLogic], onIntegers: [ comparisons.mergeComparedParts, ...LOGIC, casts.foldMaskedWidth] }),
  [Op.Or]: arithmetic({ early: [foldLogicOnClassTests], informing: [bitwise.substituteInLogic], onIntegers: [ comparisons.mergeComparedParts, ...LOGIC] }),
  [Op.Xor]: arithmetic({ early: [foldLogicOnClassTests], onIntegers: [...LOGIC, collectTerms] }),

  [Op.FAdd]: arithmetic({ early: [foldSoleFloat] }),
  [Op.FNeg]: PLAIN, [Op.FSub]: PLAIN, [Op.FMul]: PLAIN, [Op.FDiv]: PLAIN, [Op.FRem]: PLAIN,

  [Op.Trunc]: INTEGER_CAST, [Op.ZExt]: INTEGER_CAST, [Op.SExt]: INTEGER_CAST,
  [Op.FPTrunc]: PLAIN, [Op.FPExt]: PLAIN, [Op.FPToUI]: PLAIN, [Op.FPToSI]: PLAIN, [Op.UIToFP]: PLAIN, [Op.SIToFP]: PLAIN,
  [Op.PtrToInt]: [unlessExposing(structural(addresses.foldPointerToInteger))],
  [Op.PtrToAddr]: structural(), [Op.IntToPtr]: structural(), [Op.AddrSpaceCast]: structural(),
  [Op.BitCast]: arithmetic({ early: [addresses.foldBitcast, vectors.foldBitcastOfLane, stores.foldCastOfLoad] }),

  [Op.ICmp]: arithmetic({
    early: [pointerComparisons.foldPointerComparison, pointerComparisons.foldTableComparison],
    informing: [laneComparisons.foldLaneComparison],
    onIntegers: [ withConstants.solveComparison, foldDemandedBitsOfOperand, absorbComplements],
  }),
  [Op.FCmp]: arithmetic({ early: [floatClasses.foldFloatComparison, pointerComparisons.foldTableComparison] }),
  [Op.Select]: arithmetic({ early: [foldLogicOnClassTests, foldSoleFloat, overflow.foldSaturation], onIntegers: [absorbComplements], onSelect: [selectArms.foldSelectArms], last: [selects.foldLogicalSelect] }),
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
const BY_INTRINSIC: Partial<Record<IntrinsicName, Folds>> = {
  umin: MIN_MAX, umax: MIN_MAX, smin: MIN_MAX, smax: MIN_MAX,
  bswap: REVERSAL, bitreverse: REVERSAL,
  fshl: arithmetic({ onIntegers: [foldDemandedBits, foldBitMoves] }),
  ptrmask: structural(addresses.foldPointerMask),
  'is.fpclass': arithmetic({ early: [foldClassTests] }),
};

const OTHER_PURE_INTRINSICS = arithmetic({
  early: [memoryCalls.foldIntrinsic, movedLanes.foldVectorIntrinsic, floatClasses.foldFloatCall, foldSoleFloat, overflow.foldOverflowCall],
});

const IMPURE_INTRINSICS = [removeUnused, memoryCalls.foldIntrinsic, foldSoleFloat];

// prettier-ignore
/** The folds that can give more than a hint. A run that shows no hints tries these first, and the others only if one applies. */
const INFORMING = new Set<Fold | GuardedFold>([
  foldConstants, known.foldKnownResult, bitwise.substituteInLogic, laneComparisons.foldLaneComparison, shorterForms.foldToShorterForm,
  pointerComparisons.foldPointerComparison, pointerComparisons.foldTableComparison, overflow.foldOverflowCall,
  floatClasses.foldFloatComparison, foldClassTests, foldLogicOnClassTests, foldSoleFloat, phis.foldRestatedCondition, phiUsers.foldIntoPhi,
  branches.foldBranch, branches.foldSwitch, allocations.foldHeapAllocation, memoryCalls.foldIntrinsic, libraryCalls.foldLibraryCall,
]);

/** Whatever the rule, a fold of an access, an address or a cast is what a front end has left for the optimiser. */
export const onlyHintsAt = (op: Op): boolean => op === Op.Load || op === Op.Store || op === Op.GetElementPtr || isCast(op);

export interface Row {
  readonly all: FoldList;
  /** Undefined where there can only be hints. */
  readonly informing: FoldList | undefined;
}

function rowOf(op: Op, all: Folds = []): Row {
  const informing = all.flatMap(fold => (fold === removingPatterns ? informingPatterns : INFORMING.has(fold) ? fold : []));
  return { all: new FoldList(all), informing: informing.length === 0 || onlyHintsAt(op) ? undefined : new FoldList(informing) };
}

/** A row is made when it is first needed, which spares a short run most of them. */
const opcodeRows = table<Row | undefined>(OP_COUNT, undefined),
  intrinsicRows = new Map<IntrinsicName, Row>();

export function rowFor(instruction: Instruction): Row {
  const { op } = instruction,
    intrinsic = op === Op.Call ? intrinsicOf(instruction) : undefined;
  if (intrinsic === undefined) return (opcodeRows[op] ??= rowOf(op, BY_OPCODE[op]));
  const { name, kind } = intrinsic;
  let row = intrinsicRows.get(name);
  if (row === undefined) {
    row = rowOf(op, BY_INTRINSIC[name] ?? (kind === IntrinsicKind.Pure ? OTHER_PURE_INTRINSICS : IMPURE_INTRINSICS));
    intrinsicRows.set(name, row);
  }
  return row;
}

const HAS_FOLDS = tabulate(OP_COUNT, op => op in BY_OPCODE);

export const hasFolds = (op: Op): boolean => HAS_FOLDS[op];
