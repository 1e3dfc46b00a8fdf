/** `and`, `or` and `xor`. */
import { Effect } from '../../finding';
import { unchangedOperand, withoutUndemandedSteps } from '../algorithms/demanded-bits';
import { withComplementsAbsorbed } from '../algorithms/opposites';
import { logicUnderEquality } from '../algorithms/substitute';
import { minimisedLogic } from '../algorithms/truth-table';
import { type Fold, decidedBy, replaced, rules, withFirstOperand, withOperand } from '../rule';
import { Op, isBitwise } from '../../../ir/opcodes';
import { isNumeric } from '../build';

export const RULES = rules({
  'and-zero': {
    reason: '`and` with zero clears every bit',
    patterns: ['and x, 0 => 0'],
    example: ['%r = and i32 %x, 0', 'ret i32 %r'],
  },
  'and-ones': {
    reason: '`and` with all ones keeps every bit',
    patterns: ['and x, -1 => x'],
    example: ['%r = and i32 %x, -1', 'ret i32 %r'],
  },
  'and-self': {
    reason: '`and` with itself changes nothing',
    level: 'information',
    patterns: ['and x, x => x'],
    example: ['%r = and i32 %x, %x', 'ret i32 %r'],
  },
  'and-complement': {
    reason: 'a value and its complement share no bit',
    level: 'information',
    patterns: ['and (not x), x => 0'],
    example: ['%not = xor i32 %x, -1', '%r = and i32 %not, %x', 'ret i32 %r'],
  },
  'and-absorb': {
    reason: 'the `or` has every bit of the other operand set, so the `and` gives that operand',
    level: 'information',
    patterns: ['and (or x, y), x => x'],
    example: ['%t1 = or i32 %x, %y', '%r = and i32 %t1, %x', 'ret i32 %r'],
  },
  'and-constants': {
    reason: 'the two masks can be combined',
    patterns: ['and (and x, C1), C2 => and x, {C1 & C2} if (C1 & C2) != C1'],
    example: ['%t1 = and i32 %x, 5', '%r = and i32 %t1, 3', 'ret i32 %r'],
  },
  'and-of-nots': {
    reason: 'De Morgan’s law turns the two negations into one',
    patterns: ['and n@(not x), m@(not y) => not (or x, y) if oneUse(n) && oneUse(m)'],
    example: ['%a = xor i32 %x, -1', '%b = xor i32 %y, -1', '%r = and i32 %a, %b', 'ret i32 %r'],
  },
  'and-single-bit': {
    reason: 'the value has at most one bit set',
    patterns: ['and x, (neg x) => x if powerOfTwoOrZero(x)', 'and x, (add x, -1) => 0 if powerOfTwoOrZero(x)'],
    example: ['%bit = shl i32 1, %x', '%below = add i32 %bit, -1', '%r = and i32 %bit, %below', 'ret i32 %r'],
  },
  'or-zero': {
    reason: '`or` with zero changes nothing',
    patterns: ['or x, 0 => x'],
    example: ['%r = or i32 %x, 0', 'ret i32 %r'],
  },
  'or-ones': {
    reason: '`or` with all ones sets every bit',
    patterns: ['or x, -1 => -1'],
    example: ['%r = or i32 %x, -1', 'ret i32 %r'],
  },
  'or-self': {
    reason: '`or` with itself changes nothing',
    level: 'information',
    patterns: ['or x, x => x'],
    example: ['%r = or i32 %x, %x', 'ret i32 %r'],
  },
  'or-complement': {
    reason: 'a value and its complement have every bit between them',
    level: 'information',
    patterns: ['or (not x), x => -1'],
    example: ['%t1 = xor i32 %x, -1', '%r = or i32 %t1, %x', 'ret i32 %r'],
  },
  'or-absorb': {
    reason: 'the `and` has no bit that the other operand lacks',
    level: 'information',
    patterns: ['or (and x, y), x => x'],
    example: ['%t1 = and i32 %x, %y', '%r = or i32 %t1, %x', 'ret i32 %r'],
  },
  'or-constants': {
    reason: 'the two masks can be combined',
    patterns: ['or (or x, C1), C2 => or x, {C1 | C2} if (C1 | C2) != C1'],
    example: ['%t1 = or i32 %x, 5', '%r = or i32 %t1, 3', 'ret i32 %r'],
  },
  'or-of-nots': {
    reason: 'De Morgan’s law turns the two negations into one',
    patterns: ['or n@(not x), m@(not y) => not (and x, y) if oneUse(n) && oneUse(m)'],
    example: ['%t1 = xor i32 %x, -1', '%t2 = xor i32 %y, -1', '%r = or i32 %t1, %t2', 'ret i32 %r'],
  },
  'xor-zero': {
    reason: '`xor` with zero changes nothing',
    patterns: ['xor x, 0 => x'],
    example: ['%r = xor i32 %x, 0', 'ret i32 %r'],
  },
  'xor-self': {
    reason: '`xor` with itself clears every bit',
    level: 'information',
    patterns: ['xor x, x => 0'],
    example: ['%r = xor i32 %x, %x', 'ret i32 %r'],
  },
  'xor-cancel': {
    reason: '`xor` with the same value twice cancels',
    level: 'information',
    patterns: ['xor (xor x, y), y => x'],
    example: ['%a = xor i32 %y, %x', '%r = xor i32 %y, %a', 'ret i32 %r'],
  },
  'xor-constants': {
    reason: 'the two constants can be combined',
    patterns: [
      'xor (xor x, C1), C2 => xor x, {C1 ^ C2}',
      'xor (or x, C1), C2 => xor x, {C1 ^ C2} if clear(x, C1)',
      'xor (or disjoint x, C1), C2 => xor x, {C1 ^ C2}',
      'xor (or x, C), C => and x, {~C}',
      'xor (add x, C), {SMIN} => add x, {C ^ SMIN}',
      'xor (sub C, x), {SMIN} => sub {C ^ SMIN}, x',
      'not (add x, C) => sub {~C}, x',
      'not (sub C, x) => add x, {~C}',
      'xor (lshr (xor x, C1), C2), C3 => xor (lshr x, C2), {(C1 >> C2) ^ C3} if C2 < W',
    ],
    example: ['%t1 = xor i32 %x, 5', '%r = xor i32 %t1, 3', 'ret i32 %r'],
  },
  'xor-of-nots': {
    reason: 'the two negations cancel',
    patterns: ['xor (not x), (not y) => xor x, y'],
    example: ['%t1 = xor i32 %x, -1', '%t2 = xor i32 %y, -1', '%r = xor i32 %t1, %t2', 'ret i32 %r'],
  },
  'not-comparison': {
    reason: 'the opposite comparison needs no negation',
    patterns: ['not n@(icmp p x, y) => icmp {inverse(p)} x, y if oneUse(n)'],
    example: ['%t1 = icmp ult i32 %x, %y', '%r = xor i1 %t1, true', 'ret i1 %r'],
  },
  'logic-of-casts': {
    reason: 'the operation can be done before the cast, so that one cast is enough',
    patterns: [
      '[and|or|xor] n@(cast=[[zext|sext]] x), m@(cast y) => cast ([and|or|xor] x, y) if oneUse(n) && oneUse(m)',
      '[and|or|xor] n@(trunc x), m@(trunc y) => trunc ([and|or|xor] x, y) if oneUse(n) && oneUse(m)',
      '[and|or|xor] (lshr x, {W - 1}), n@(zext c@(icmp p x, C)) => zext ([and|or|xor] (icmp slt x, 0), c) if oneUse(n)',
      '[and|or|xor] (ashr x, {W - 1}), n@(sext c@(icmp p x, C)) => sext ([and|or|xor] (icmp slt x, 0), c) if oneUse(n)',
      'and (ashr x, {W - 1}), n@(zext c@(icmp p x, C)) => zext (and (icmp slt x, 0), c) if oneUse(n)',
    ],
    example: ['%t1 = zext i32 %x to i64', '%t2 = zext i32 %y to i64', '%r = and i64 %t1, %t2', 'ret i64 %r'],
  },
  'logic-of-boolean': {
    reason: 'a widened boolean has only two values, so the operation is a choice between two results',
    patterns: [
      'and (sext b:i1), x => select b, x, 0',
      'or (sext b:i1), x => select b, -1, x',
      'and (not (sext b:i1)), x => select b, 0, x',
      'and n@(ashr m@(sub nsw y, z), {W - 1}), x => select (icmp slt y, z), x, 0 if oneUse(n) && oneUse(m)',
      'or n@(ashr m@(sub nsw y, z), {W - 1}), x => select (icmp slt y, z), -1, x if oneUse(n) && oneUse(m)',
      'xor (sext b:i1), C => select b, {~C}, C',
      'xor (zext b:i1), C => select b, {C ^ 1}, C',
      'or (zext b:i1), C => select b, {C | 1}, C',
    ],
    example: ['%t1 = sext i1 %b to i32', '%r = and i32 %t1, %x', 'ret i32 %r'],
  },
  'logic-of-tests': {
    reason: 'the two tests can be one test of the combined bits',
    patterns: [
      '[and|or] (icmp [eq|ne] x, 0), (icmp [eq|ne] y, 0) => icmp [eq|ne] (or x, y), 0',
      '[and|or] (icmp [eq|ne] x, -1), (icmp [eq|ne] y, -1) => icmp [eq|ne] (and x, y), -1',
      '[and|or] (icmp [eq|ne] (and x, y), 0), (icmp [eq|ne] (and x, z), 0) => icmp [eq|ne] (and x, (or y, z)), 0',
      '[and|or] (icmp slt x, 0), (icmp slt y, 0) => icmp slt ([and|or] x, y), 0',
      '[and|or] (icmp sgt x, -1), (icmp sgt y, -1) => icmp sgt ([or|and] x, y), -1',
      'xor (icmp slt x, 0), (icmp slt y, 0) => icmp slt (xor x, y), 0',
      'xor (icmp sgt x, -1), (icmp sgt y, -1) => icmp slt (xor x, y), 0',
      'xor (icmp slt x, 0), (icmp sgt y, -1) => icmp sgt (xor x, y), -1',
      'and (icmp ult x, C), (icmp ult y, C) => icmp ult (or x, y), C if isPowerOfTwo(C)',
      'or (icmp ugt x, C), (icmp ugt y, C) => icmp ugt (or x, y), C if isMask(C)',
      'or (icmp slt (and x, y), 0), (icmp sgt (or x, y), -1) => icmp sgt (xor x, y), -1',
      'and (icmp sgt (and x, y), -1), (icmp slt (or x, y), 0) => icmp slt (xor x, y), 0',
      '[and|or] ([and|or] (icmp [eq|ne] x, 0), c), (icmp [eq|ne] y, 0) => [and|or] (icmp [eq|ne] (or x, y), 0), c',
    ],
    example: ['%t1 = icmp eq i32 %x, 0', '%t2 = icmp eq i32 %y, 0', '%r = and i1 %t1, %t2', 'ret i1 %r'],
  },
  'logic-of-masks': {
    reason: 'the two tests can be one test with both masks',
    patterns: [
      '[and|or] (icmp [eq|ne] (and x, y), y), (icmp [eq|ne] (and x, z), z) => icmp [eq|ne] (and (not x), (or y, z)), 0',
      '[and|or] (icmp [eq|ne] (and x, y), x), (icmp [eq|ne] (and x, z), x) => icmp [eq|ne] (and x, (not (and y, z))), 0',
      `[and|or] (icmp [ne|eq] (and x, y), 0), (icmp [ne|eq] (and x, z), 0) => icmp [eq|ne] (and (not x), (or y, z)), 0
        if powerOfTwo(y) && powerOfTwo(z)`,
      'xor (icmp [eq|ne] (and x, C), 0), (icmp [eq|ne] (and y, C), 0) => icmp ne (and (xor x, y), C), 0 if isPowerOfTwo(C)',
      'xor (icmp eq (and x, C), 0), (icmp ne (and y, C), 0) => icmp eq (and (xor x, y), C), 0 if isPowerOfTwo(C)',
      `[and|or] ([and|or] (icmp [ne|eq] (and x, y), 0), c), (icmp [ne|eq] (and x, z), 0)
        => [and|or] (icmp [eq|ne] (and (not x), (or y, z)), 0), c
        if powerOfTwo(y) && powerOfTwo(z)`,
      '[and|or] (icmp [ne|eq] (and x, y), 0), [(trunc x)|(not (trunc x))] => icmp [eq|ne] (and (not x), (or y, 1)), 0 if powerOfTwo(y)',
    ],
    example: [
      '%t1 = and i32 %x, %y',
      '%t2 = icmp eq i32 %t1, %y',
      '%t3 = and i32 %x, %z',
      '%t4 = icmp eq i32 %t3, %z',
      '%r = and i1 %t2, %t4',
      'ret i1 %r',
    ],
  },
  'logic-two-ranges': {
    reason: 'the two ranges differ in just one bit',
    patterns: [
      `[or|and] (icmp [ult|ugt] (add x, C1), D), (icmp [ult|ugt] (add x, C2), D) => icmp [ult|ugt] (add (and x, {~(C1 - C2)}), C1), D
        if isPowerOfTwo(wrap(C1 - C2)) && [D|(D+1)] > 0 && (-C1 & mask(trailingZeros(wrap(C1 - C2)) + 1)) + [D|(D+1)] <= wrap(C1 - C2)`,
      '[or|and] (icmp [eq|ne] x, C1), (icmp [eq|ne] x, C2) => icmp [eq|ne] (and x, {~(C1 ^ C2)}), {C1 & C2} if isPowerOfTwo(C1 ^ C2)',
      `select (icmp ult (add x, C1), D), true, (icmp ult (add x, C2), D) => icmp ult (add (and x, {~(C1 - C2)}), C1), D
        if isPowerOfTwo(wrap(C1 - C2)) && D > 0 && (-C1 & mask(trailingZeros(wrap(C1 - C2)) + 1)) + D <= wrap(C1 - C2)`,
    ],
    example: [
      '%t1 = add i32 %x, 12',
      '%t2 = icmp ult i32 %t1, 4',
      '%t3 = add i32 %x, 4',
      '%t4 = icmp ult i32 %t3, 4',
      '%r = or i1 %t2, %t4',
      'ret i1 %r',
    ],
  },
  'logic-wrapping-test': {
    reason: 'subtracting one makes zero the greatest value',
    patterns: [
      'or (icmp eq x, 0), (icmp ugt x, y) => icmp uge (add x, -1), y',
      'and (icmp ne x, 0), (icmp ule x, y) => icmp ult (add x, -1), y',
      'or (icmp eq x, C1), (icmp ugt (add x, C2), y) => icmp uge (add x, {C2 - 1}), y if wrap(C1 + C2) == 0',
      'and (icmp ne x, C1), (icmp ule (add x, C2), y) => icmp ult (add x, {C2 - 1}), y if wrap(C1 + C2) == 0',
    ],
    example: ['%t1 = icmp eq i32 %x, 0', '%t2 = icmp ugt i32 %x, %y', '%r = or i1 %t1, %t2', 'ret i1 %r'],
  },
  'logic-choice': {
    reason: 'a condition and its negation choose between two values',
    patterns: [
      'or (and c:i1, x), (and (not c), y) => select c, x, y',
      'or (select c, x, false), (select (not c), y, false) => select c, x, y',
      'or (select c, x, 0), (select c, 0, y) => select c, x, y',
      'or (and c:i1, x), (not (or c, y)) => select c, x, (not y)',
    ],
    example: ['%t1 = and i1 %c, %x', '%t2 = xor i1 %c, true', '%t3 = and i1 %t2, %y', '%r = or i1 %t1, %t3', 'ret i1 %r'],
  },
  'logic-range-check': {
    reason: 'one unsigned comparison also rules out the negative values',
    patterns: [
      'and (icmp sgt x, -1), (icmp p x, y) => icmp {toUnsigned(p)} x, y if (p == slt || p == sle) && nonNegative(y)',
      'or (icmp slt x, 0), (icmp p x, y) => icmp {toUnsigned(p)} x, y if (p == sgt || p == sge) && nonNegative(y)',
    ],
    example: [
      '%size = and i32 %n, 255',
      '%low = icmp sgt i32 %i, -1',
      '%high = icmp slt i32 %i, %size',
      '%r = and i1 %low, %high',
      'ret i1 %r',
    ],
  },
  'logic-substitute': {
    reason: 'the equality tells what the other test gives',
    level: 'information',
    example: [
      '%zero = icmp eq i32 %x, 0',
      '%product = mul i32 %x, %y',
      '%none = icmp eq i32 %product, 0',
      '%r = or i1 %zero, %none',
      'ret i1 %r',
    ],
  },
  'logic-narrow': {
    reason: 'the operation needs only the bits that the value had before it was widened',
    effect: Effect.Canonicalises,
    patterns: [
      'and n@(zext x), C => zext (and x, {C}) if oneUse(n)',
      'and n@(sext x), C => zext (and x, {C}) if oneUse(n) && C <= mask(width(x))',
      '[or|xor] n@(zext x), C => zext ([or|xor] x, {C}) if oneUse(n) && C <= mask(width(x))',
    ],
    example: ['%t1 = zext i8 %x to i32', '%r = and i32 %t1, 3', 'ret i32 %r'],
  },
  'known-bits': {
    reason: 'the operation changes no bit',
    example: ['%a = lshr i32 %x, 24', '%r = and i32 %a, 255', 'ret i32 %r'],
  },
  'demanded-bits': {
    reason: 'only some bits of the operand reach the result, and the simpler form has the same bits there',
    example: ['%a = and i32 %x, -16', '%r = lshr exact i32 %a, 4', 'ret i32 %r'],
  },
  'truth-table': {
    reason: 'it has the same truth table',
    example: ['%a = or i32 %x, %y', '%b = and i32 %x, %y', '%n = xor i32 %b, -1', '%r = and i32 %a, %n', 'ret i32 %r'],
  },
  'absorb-not': {
    reason: 'the complement can be folded into the operands',
    example: ['%a = xor i32 %x, -1', '%k = add i32 %a, %y', '%r = xor i32 %k, -1', 'ret i32 %r'],
  },
  'logic-overflow-test': {
    reason: 'one of the tests for overflow says what the other does',
    patterns: [
      '[and|or] n@(icmp [uge|ult] (add x, y), x), (icmp [uge|ult] (add x, y), y) => icmp [uge|ult] (not x), y',
      '[or|and] (icmp [ne|eq] (add x, y), 0), (icmp [ult|uge] (add x, y), x) => [true|false] if nonZero(x)',
      '[and|or] (icmp [ne|eq] x, y), (icmp [uge|ult] (sub x, y), x) => icmp [ult|uge] x, y if nonZero(y)',
    ],
    example: ['%t1 = add i32 %x, %y', '%t2 = icmp uge i32 %t1, %x', '%t3 = icmp uge i32 %t1, %y', '%r = and i1 %t2, %t3', 'ret i1 %r'],
  },
});

export const foldDemandedBits: Fold = (instruction, { facts }) =>
  decidedBy(replaced(RULES['known-bits'], instruction, unchangedOperand(instruction, facts)), instruction.operands) ??
  replaced(RULES['demanded-bits'], instruction, withoutUndemandedSteps(instruction, facts));

/** For a cast or a comparison. There, only an operation in the first operand can be simplified. */
export const foldDemandedBitsOfOperand = withFirstOperand(isNumeric, foldDemandedBits);

export const minimiseLogic = withOperand(isBitwise, (instruction, { facts }) =>
  replaced(RULES['truth-table'], instruction, minimisedLogic(instruction, facts)),
);

export const absorbComplements: Fold = instruction => replaced(RULES['absorb-not'], instruction, withComplementsAbsorbed(instruction));

export const substituteInLogic = withOperand(
  op => op === Op.ICmp,
  (logic, combiner) => replaced(RULES['logic-substitute'], logic, logicUnderEquality(logic, combiner)),
);
