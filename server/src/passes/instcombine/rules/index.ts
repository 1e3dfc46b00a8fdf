import { ADDITION } from './addition';
import { BIT_COUNTS } from './bit-counts';
import { BITWISE } from './bitwise';
import { CASTS } from './casts';
import { COMPARISONS } from './comparisons';
import { COMPARISONS_WITH_CONSTANTS } from './comparisons-with-constants';
import type { RuleDeclaration } from './declare';
import { DIVISION } from './division';
import { FLOAT_ARITHMETIC } from './float-arithmetic';
import { FLOAT_COMPARISONS } from './float-comparisons';
import { FLOAT_INTRINSICS } from './float-intrinsics';
import { MIN_MAX } from './min-max';
import { MULTIPLICATION } from './multiplication';
import { SELECTS } from './selects';
import { SHIFTS } from './shifts';

/** By their headings in the reference. */
export const RULE_GROUPS: Readonly<Record<string, readonly RuleDeclaration[]>> = {
  'Addition and subtraction': ADDITION,
  Multiplication: MULTIPLICATION,
  'Division and remainder': DIVISION,
  'And, or and xor': BITWISE,
  Shifts: SHIFTS,
  Comparisons: COMPARISONS,
  'Comparisons with a constant': COMPARISONS_WITH_CONSTANTS,
  'Integer casts': CASTS,
  Select: SELECTS,
  'Minimum, maximum, absolute value and saturation': MIN_MAX,
  'Bit counts, reversals and funnel shifts': BIT_COUNTS,
  'Floating-point arithmetic': FLOAT_ARITHMETIC,
  'Floating-point comparisons': FLOAT_COMPARISONS,
  'Floating-point intrinsics': FLOAT_INTRINSICS,
};

export const RULES: readonly RuleDeclaration[] = Object.values(RULE_GROUPS).flat();
