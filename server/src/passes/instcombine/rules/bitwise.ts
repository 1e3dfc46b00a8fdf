import { type RuleDeclaration, canonical, each, rule } from './declare';

const LOGIC = 'and/& or/| xor/^';

export const BITWISE: readonly RuleDeclaration[] = [
  rule('and-zero', 'and with zero clears every bit', 'and x, 0 => 0'),
  rule('and-ones', 'and with all ones keeps every bit', 'and x, -1 => x'),
  rule('and-self', 'and with itself changes nothing', 'and x, x => x'),
  rule('and-complement', 'a value and its complement share no bit', 'and (not x), x => 0'),
  rule('and-absorb', 'the or only adds bits that the and takes away', 'and (or x, y), x => x'),
  rule('and-constants', 'the two masks can be combined', 'and (and x, C1), C2 => and x, {C1 & C2} if (C1 & C2) != C1'),
  rule(
    'and-of-nots',
    'one negation does for both, by De Morgan’s law',
    'and n@(not x), m@(not y) => not (or x, y) if oneUse(n) && oneUse(m)',
  ),
  rule(
    'and-single-bit',
    'the value has at most one bit set',
    'and x, (neg x) => x if powerOfTwoOrZero(x)',
    'and x, (add x, -1) => 0 if powerOfTwoOrZero(x)',
  ),
  rule('or-zero', 'or with zero changes nothing', 'or x, 0 => x'),
  rule('or-ones', 'or with all ones sets every bit', 'or x, -1 => -1'),
  rule('or-self', 'or with itself changes nothing', 'or x, x => x'),
  rule('or-complement', 'a value and its complement have every bit between them', 'or (not x), x => -1'),
  rule('or-absorb', 'the and has no bit that the other operand lacks', 'or (and x, y), x => x'),
  rule('or-constants', 'the two masks can be combined', 'or (or x, C1), C2 => or x, {C1 | C2} if (C1 | C2) != C1'),
  rule(
    'or-of-nots',
    'one negation does for both, by De Morgan’s law',
    'or n@(not x), m@(not y) => not (and x, y) if oneUse(n) && oneUse(m)',
  ),
  rule('xor-zero', 'xor with zero changes nothing', 'xor x, 0 => x'),
  rule('xor-self', 'xor with itself clears every bit', 'xor x, x => 0'),
  rule('xor-cancel', 'xor with the same value twice cancels', 'xor (xor x, y), y => x'),
  rule(
    'xor-constants',
    'the two constants can be combined',
    'xor (xor x, C1), C2 => xor x, {C1 ^ C2}',
    'xor (or x, C1), C2 => xor x, {C1 ^ C2} if clear(x, C1)',
    'xor (or disjoint x, C1), C2 => xor x, {C1 ^ C2}',
    'xor (or x, C), C => and x, {~C}',
    'xor (add x, C), {SMIN} => add x, {C ^ SMIN}',
    'xor (sub C, x), {SMIN} => sub {C ^ SMIN}, x',
    'not (add x, C) => sub {~C}, x',
    'not (sub C, x) => add x, {~C}',
    'xor (lshr (xor x, C1), C2), C3 => xor (lshr x, C2), {(C1 >> C2) ^ C3} if C2 < W',
  ),
  rule('xor-of-nots', 'the two negations cancel', 'xor (not x), (not y) => xor x, y'),
  rule('not-comparison', 'the opposite comparison needs no negation', 'not n@(icmp p x, y) => icmp {inverse(p)} x, y if oneUse(n)'),
  rule(
    'logic-of-casts',
    'one cast of the result does for both operands',
    each(LOGIC, op => each('zext sext', cast => `${op} n@(${cast} x), m@(${cast} y) => ${cast} (${op} x, y) if oneUse(n) && oneUse(m)`)),
    each(LOGIC, op => `${op} n@(trunc x), m@(trunc y) => trunc (${op} x, y) if oneUse(n) && oneUse(m)`),
  ),
  rule(
    'logic-of-boolean',
    'a widened boolean only chooses',
    'and (sext b:i1), x => select b, x, 0',
    'or (sext b:i1), x => select b, -1, x',
    'and (not (sext b:i1)), x => select b, 0, x',
    'and n@(ashr m@(sub nsw y, z), {W - 1}), x => select (icmp slt y, z), x, 0 if oneUse(n) && oneUse(m)',
    'or n@(ashr m@(sub nsw y, z), {W - 1}), x => select (icmp slt y, z), -1, x if oneUse(n) && oneUse(m)',
    'xor (sext b:i1), C => select b, {~C}, C',
    'xor (zext b:i1), C => select b, {C ^ 1}, C',
    'or (zext b:i1), C => select b, {C | 1}, C',
  ),
  rule(
    'logic-of-tests',
    'one test of the combined bits does for both',
    each('and/eq or/ne', (op, p) => [
      `${op} (icmp ${p} x, 0), (icmp ${p} y, 0) => icmp ${p} (or x, y), 0`,
      `${op} (icmp ${p} x, -1), (icmp ${p} y, -1) => icmp ${p} (and x, y), -1`,
      `${op} (icmp ${p} (and x, y), 0), (icmp ${p} (and x, z), 0) => icmp ${p} (and x, (or y, z)), 0`,
    ]),
    each('and/or or/and', (op, dual) => [
      `${op} (icmp slt x, 0), (icmp slt y, 0) => icmp slt (${op} x, y), 0`,
      `${op} (icmp sgt x, -1), (icmp sgt y, -1) => icmp sgt (${dual} x, y), -1`,
    ]),
    'xor (icmp slt x, 0), (icmp slt y, 0) => icmp slt (xor x, y), 0',
    'xor (icmp sgt x, -1), (icmp sgt y, -1) => icmp slt (xor x, y), 0',
    'xor (icmp slt x, 0), (icmp sgt y, -1) => icmp sgt (xor x, y), -1',
    'and (icmp ult x, C), (icmp ult y, C) => icmp ult (or x, y), C if isPowerOfTwo(C)',
    'or (icmp ugt x, C), (icmp ugt y, C) => icmp ugt (or x, y), C if isMask(C)',
  ),
  rule(
    'logic-of-masks',
    'one test under both masks does for both',
    each('and/eq or/ne', (op, p) => [
      `${op} (icmp ${p} (and x, y), y), (icmp ${p} (and x, z), z) => icmp ${p} (and (not x), (or y, z)), 0`,
      `${op} (icmp ${p} (and x, y), x), (icmp ${p} (and x, z), x) => icmp ${p} (and x, (not (and y, z))), 0`,
    ]),
    each(
      'and/ne/eq or/eq/ne',
      (op, p, all) =>
        `${op} (icmp ${p} (and x, y), 0), (icmp ${p} (and x, z), 0) => icmp ${all} (and (not x), (or y, z)), 0
        if powerOfTwo(y) && powerOfTwo(z)`,
    ),
    each('eq ne', p => `xor (icmp ${p} (and x, C), 0), (icmp ${p} (and y, C), 0) => icmp ne (and (xor x, y), C), 0 if isPowerOfTwo(C)`),
    'xor (icmp eq (and x, C), 0), (icmp ne (and y, C), 0) => icmp eq (and (xor x, y), C), 0 if isPowerOfTwo(C)',
  ),
  rule(
    'logic-two-ranges',
    'the two ranges differ in just one bit',
    each(
      'or/ult/D and/ugt/(D+1)',
      (op, p, size) =>
        `${op} (icmp ${p} (add x, C1), D), (icmp ${p} (add x, C2), D) => icmp ${p} (add (and x, {~(C1 - C2)}), C1), D
      if isPowerOfTwo(wrap(C1 - C2)) && ${size} > 0 && (-C1 & mask(trailingZeros(wrap(C1 - C2)) + 1)) + ${size} <= wrap(C1 - C2)`,
    ),
  ),
  rule(
    'logic-wrapping-test',
    'subtracting one makes zero the greatest value',
    'or (icmp eq x, 0), (icmp ugt x, y) => icmp uge (add x, -1), y',
    'and (icmp ne x, 0), (icmp ule x, y) => icmp ult (add x, -1), y',
    'or (icmp eq x, C1), (icmp ugt (add x, C2), y) => icmp uge (add x, {C2 - 1}), y if wrap(C1 + C2) == 0',
    'and (icmp ne x, C1), (icmp ule (add x, C2), y) => icmp ult (add x, {C2 - 1}), y if wrap(C1 + C2) == 0',
  ),
  rule(
    'logic-choice',
    'a condition and its negation choose between two values',
    'or (and c:i1, x), (and (not c), y) => select c, x, y',
    'or (select c, x, false), (select (not c), y, false) => select c, x, y',
    'or (select c, x, 0), (select c, 0, y) => select c, x, y',
  ),
  rule(
    'logic-range-check',
    'one unsigned comparison also rules out the negative values',
    'and (icmp sgt x, -1), (icmp p x, y) => icmp {toUnsigned(p)} x, y if (p == slt || p == sle) && nonNegative(y)',
    'or (icmp slt x, 0), (icmp p x, y) => icmp {toUnsigned(p)} x, y if (p == sgt || p == sge) && nonNegative(y)',
  ),
  canonical(
    'logic-narrow',
    'the operation needs only the bits that the value had before it was widened',
    'and n@(zext x), C => zext (and x, {C}) if oneUse(n)',
    'and n@(sext x), C => zext (and x, {C}) if oneUse(n) && C <= mask(width(x))',
    each('or xor', op => `${op} n@(zext x), C => zext (${op} x, {C}) if oneUse(n) && C <= mask(width(x))`),
  ),
];
