/** The rules of every file of folds. */
import * as addition from './folds/addition';
import * as addresses from './folds/addresses';
import * as aggregates from './folds/aggregates';
import * as allocations from './folds/allocations';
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
import * as libraryCalls from './folds/library-calls';
import * as loads from './folds/loads';
import * as memoryCalls from './folds/memory-calls';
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
import * as stores from './folds/stores';
import * as vectors from './folds/vectors';
import type { FoldRule } from './rule';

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
