/** `and`, `or` and `xor`. */
import { Effect } from '../../finding';
import { unchangedOperand, withoutUndemandedSteps } from '../algorithms/demanded-bits';
import { withComplementsAbsorbed } from '../algorithms/opposites';
import { minimisedLogic } from '../algorithms/truth-table';
import { type Fold, replaced, rules } from '../rule';

export const RULES = rules({
  'and-zero': {
    reason: 'and with zero clears every bit',
    patterns: ['and x, 0 => 0'],
    example: [],
  },
  'and-ones': {
    reason: 'and with all ones keeps every bit',
    patterns: ['and x, -1 => x'],
    example: [],
  },
  'and-self': {
    reason: 'and with itself changes nothing',
    level: 'information',
    patterns: ['and x, x => x'],
    example: [],
  },
  'and-complement': {
    reason: 'a value and its complement share no bit',
    level: 'information',
    patterns: ['and (not x), x => 0'],
    example: ['%n = xor <2 x i32> %v, <i32 -1, i32 poison>', '%r = and <2 x i32> %n, %v', 'ret <2 x i32> %r'],
  },
  'and-absorb': {
    reason: 'the or only adds bits that the and takes away',
    level: 'information',
    patterns: ['and (or x, y), x => x'],
    example: [],
  },
  'and-constants': {
    reason: 'the two masks can be combined',
    patterns: ['and (and x, C1), C2 => and x, {C1 & C2} if (C1 & C2) != C1'],
    example: [],
  },
  'and-of-nots': {
    reason: 'one negation does for both, by De Morgan’s law',
    patterns: ['and n@(not x), m@(not y) => not (or x, y) if oneUse(n) && oneUse(m)'],
    example: ['%a = xor i32 %x, -1', '%b = xor i32 %y, -1', '%r = and i32 %a, %b', 'ret i32 %r'],
  },
  'and-single-bit': {
    reason: 'the value has at most one bit set',
    patterns: ['and x, (neg x) => x if powerOfTwoOrZero(x)', 'and x, (add x, -1) => 0 if powerOfTwoOrZero(x)'],
    example: [],
  },
  'or-zero': {
    reason: 'or with zero changes nothing',
    patterns: ['or x, 0 => x'],
    example: [],
  },
  'or-ones': {
    reason: 'or with all ones sets every bit',
    patterns: ['or x, -1 => -1'],
    example: [],
  },
  'or-self': {
    reason: 'or with itself changes nothing',
    level: 'information',
    patterns: ['or x, x => x'],
    example: [],
  },
  'or-complement': {
    reason: 'a value and its complement have every bit between them',
    level: 'information',
    patterns: ['or (not x), x => -1'],
    example: [],
  },
  'or-absorb': {
    reason: 'the and has no bit that the other operand lacks',
    level: 'information',
    patterns: ['or (and x, y), x => x'],
    example: [],
  },
  'or-constants': {
    reason: 'the two masks can be combined',
    patterns: ['or (or x, C1), C2 => or x, {C1 | C2} if (C1 | C2) != C1'],
    example: [],
  },
  'or-of-nots': {
    reason: 'one negation does for both, by De Morgan’s law',
    patterns: ['or n@(not x), m@(not y) => not (and x, y) if oneUse(n) && oneUse(m)'],
    example: [],
  },
  'xor-zero': {
    reason: 'xor with zero changes nothing',
    patterns: ['xor x, 0 => x'],
    example: [],
  },
  'xor-self': {
    reason: 'xor with itself clears every bit',
    level: 'information',
    patterns: ['xor x, x => 0'],
    example: [],
  },
  'xor-cancel': {
    reason: 'xor with the same value twice cancels',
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
    example: [],
  },
  'xor-of-nots': {
    reason: 'the two negations cancel',
    patterns: ['xor (not x), (not y) => xor x, y'],
    example: [],
  },
  'not-comparison': {
    reason: 'the opposite comparison needs no negation',
    patterns: ['not n@(icmp p x, y) => icmp {inverse(p)} x, y if oneUse(n)'],
    example: [],
  },
  'logic-of-casts': {
    reason: 'one cast of the result does for both operands',
    patterns: [
      '[and|or|xor] n@(cast=[[zext|sext]] x), m@(cast y) => cast ([and|or|xor] x, y) if oneUse(n) && oneUse(m)',
      '[and|or|xor] n@(trunc x), m@(trunc y) => trunc ([and|or|xor] x, y) if oneUse(n) && oneUse(m)',
    ],
    example: [],
  },
  'logic-of-boolean': {
    reason: 'a widened boolean only chooses',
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
    example: [],
  },
  'logic-of-tests': {
    reason: 'one test of the combined bits does for both',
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
    ],
    example: [],
  },
  'logic-of-masks': {
    reason: 'one test under both masks does for both',
    patterns: [
      '[and|or] (icmp [eq|ne] (and x, y), y), (icmp [eq|ne] (and x, z), z) => icmp [eq|ne] (and (not x), (or y, z)), 0',
      '[and|or] (icmp [eq|ne] (and x, y), x), (icmp [eq|ne] (and x, z), x) => icmp [eq|ne] (and x, (not (and y, z))), 0',
      `[and|or] (icmp [ne|eq] (and x, y), 0), (icmp [ne|eq] (and x, z), 0) => icmp [eq|ne] (and (not x), (or y, z)), 0
        if powerOfTwo(y) && powerOfTwo(z)`,
      'xor (icmp [eq|ne] (and x, C), 0), (icmp [eq|ne] (and y, C), 0) => icmp ne (and (xor x, y), C), 0 if isPowerOfTwo(C)',
      'xor (icmp eq (and x, C), 0), (icmp ne (and y, C), 0) => icmp eq (and (xor x, y), C), 0 if isPowerOfTwo(C)',
    ],
    example: [],
  },
  'logic-two-ranges': {
    reason: 'the two ranges differ in just one bit',
    patterns: [
      `[or|and] (icmp [ult|ugt] (add x, C1), D), (icmp [ult|ugt] (add x, C2), D) => icmp [ult|ugt] (add (and x, {~(C1 - C2)}), C1), D
        if isPowerOfTwo(wrap(C1 - C2)) && [D|(D+1)] > 0 && (-C1 & mask(trailingZeros(wrap(C1 - C2)) + 1)) + [D|(D+1)] <= wrap(C1 - C2)`,
    ],
    example: [],
  },
  'logic-wrapping-test': {
    reason: 'subtracting one makes zero the greatest value',
    patterns: [
      'or (icmp eq x, 0), (icmp ugt x, y) => icmp uge (add x, -1), y',
      'and (icmp ne x, 0), (icmp ule x, y) => icmp ult (add x, -1), y',
      'or (icmp eq x, C1), (icmp ugt (add x, C2), y) => icmp uge (add x, {C2 - 1}), y if wrap(C1 + C2) == 0',
      'and (icmp ne x, C1), (icmp ule (add x, C2), y) => icmp ult (add x, {C2 - 1}), y if wrap(C1 + C2) == 0',
    ],
    example: [],
  },
  'logic-choice': {
    reason: 'a condition and its negation choose between two values',
    patterns: [
      'or (and c:i1, x), (and (not c), y) => select c, x, y',
      'or (select c, x, false), (select (not c), y, false) => select c, x, y',
      'or (select c, x, 0), (select c, 0, y) => select c, x, y',
    ],
    example: [],
  },
  'logic-range-check': {
    reason: 'one unsigned comparison also rules out the negative values',
    patterns: [
      'and (icmp sgt x, -1), (icmp p x, y) => icmp {toUnsigned(p)} x, y if (p == slt || p == sle) && nonNegative(y)',
      'or (icmp slt x, 0), (icmp p x, y) => icmp {toUnsigned(p)} x, y if (p == sgt || p == sge) && nonNegative(y)',
    ],
    example: [],
  },
  'logic-narrow': {
    reason: 'the operation needs only the bits that the value had before it was widened',
    effect: Effect.Canonicalises,
    patterns: [
      'and n@(zext x), C => zext (and x, {C}) if oneUse(n)',
      'and n@(sext x), C => zext (and x, {C}) if oneUse(n) && C <= mask(width(x))',
      '[or|xor] n@(zext x), C => zext ([or|xor] x, {C}) if oneUse(n) && C <= mask(width(x))',
    ],
    example: [],
  },
  'known-bits': {
    reason: 'the other operand changes no bit that is not known already',
    level: 'information',
    example: ['%a = lshr i32 %x, 24', '%r = and i32 %a, 255', 'ret i32 %r'],
  },
  'demanded-bits': {
    reason: 'the step that is left out changes only bits that do not reach the result',
    example: ['%a = and i32 %x, -16', '%r = lshr exact i32 %a, 4', 'ret i32 %r'],
  },
  'truth-table': {
    reason: 'it has the same truth table',
    example: ['%a = or i32 %x, %y', '%b = and i32 %x, %y', '%n = xor i32 %b, -1', '%r = and i32 %a, %n', 'ret i32 %r'],
  },
  'absorb-not': {
    reason: 'the operands can absorb the complement',
    example: ['%a = xor i32 %x, -1', '%k = add i32 %a, %y', '%r = xor i32 %k, -1', 'ret i32 %r'],
  },
});

export const foldDemandedBits: Fold = (instruction, { facts }) =>
  replaced(RULES['known-bits'], instruction, unchangedOperand(instruction, facts)) ??
  replaced(RULES['demanded-bits'], instruction, withoutUndemandedSteps(instruction, facts));

export const minimiseLogic: Fold = (instruction, { facts }) =>
  replaced(RULES['truth-table'], instruction, minimisedLogic(instruction, facts));

export const absorbComplements: Fold = instruction => replaced(RULES['absorb-not'], instruction, withComplementsAbsorbed(instruction));
