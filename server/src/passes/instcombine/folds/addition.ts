/** `add` and `sub`. */
import { Effect } from '../../finding';
import { mayBeLinear, withTermsCollected } from '../algorithms/linear';
import { withNegationAbsorbed } from '../algorithms/opposites';
import { replaced, rules, withOperand } from '../rule';
import { isNumeric } from '../build';

export const RULES = rules({
  'add-zero': {
    reason: 'adding zero changes nothing',
    patterns: ['add x, 0 => x'],
    example: ['%r = add i32 %x, 0', 'ret i32 %r'],
  },
  'add-cancel': {
    reason: 'adding what was subtracted cancels',
    level: 'information',
    patterns: ['add (sub x, y), y => x'],
    example: ['%t1 = sub i32 %x, %y', '%r = add i32 %t1, %y', 'ret i32 %r'],
  },
  'add-complement': {
    reason: 'a value and its complement add up to all ones',
    level: 'information',
    patterns: ['add (not x), x => -1'],
    example: ['%t1 = xor i32 %x, -1', '%r = add i32 %t1, %x', 'ret i32 %r'],
  },
  'add-to-ones': {
    reason: 'only zero can be added to all ones without wrapping',
    level: 'information',
    patterns: ['add nuw x, -1 => -1'],
    example: ['%r = add nuw i32 %x, -1', 'ret i32 %r'],
  },
  'add-constants': {
    reason: 'the step before it also amounts to adding or subtracting with a constant, so the two can be combined',
    patterns: [
      'add (add x, C1), C2 => x if wrap(C1 + C2) == 0',
      'add nsw nuw? (add nsw nuw? x, C1), C2 => add nsw nuw? x, {C1 + C2} if fitsSigned(signed(C1) + signed(C2))',
      'add nuw? (add nuw? x, C1), C2 => add nuw? x, {C1 + C2}',
      'add (sub C1, x), C2 => sub {C1 + C2}, x',
      'add (not x), C => sub {C - 1}, x',
      'add (or x, C1), C2 => add x, {C1 + C2} if clear(x, C1)',
      'add (or disjoint x, C1), C2 => add x, {C1 + C2}',
      'add (xor x, {SMIN}), C => add x, {C ^ SMIN}',
      'add (xor x, C1), C2 => sub {C1 + C2}, x if isMask(C1) && clear(x, ONES ^ C1)',
      'add (zext (add nuw x, C1)), C2 => add (zext x), {C1 + C2}',
      'add (zext (add x, -1)), 1 => zext x if nonZero(x)',
      'add (sext (or disjoint x, C1)), C2 => add (sext x), {signed(C1) + C2}',
      'add (sext (add nsw x, C1)), C2 => add (sext x), {signed(C1) + C2}',
      'sub C2, (add x, C1) => sub {C2 - C1}, x',
      'sub C2, (sub C1, x) => add x, {C2 - C1}',
      'sub C, (not x) => add x, {C + 1}',
    ],
    example: ['%a = add i32 %x, 3', '%r = add i32 %a, 4', 'ret i32 %r'],
  },
  'add-negation': {
    reason: 'adding a negation is subtracting',
    patterns: [
      'add nsw? x, (sub nsw? 0, y) => sub nsw? x, y',
      'add x, n@(select c, (neg y), 0) => sub x, (select c, y, 0) if oneUse(n)',
      'add x, n@(select c, 0, (neg y)) => sub x, (select c, 0, y) if oneUse(n)',
    ],
    example: ['%t1 = sub i32 0, %y', '%r = add i32 %x, %t1', 'ret i32 %r'],
  },
  'add-multiple': {
    reason: 'both operands are multiples of the same value',
    patterns: [
      '[add|sub] (mul x, C), x => mul x, {C [+|-] 1}',
      '[add|sub] n@(shl x, C), x => mul x, {(1 << C) [+|-] 1} if C < W && oneUse(n)',
    ],
    example: ['%t1 = mul i32 %x, 5', '%r = add i32 %t1, %x', 'ret i32 %r'],
  },
  'add-boolean': {
    reason: 'a widened boolean has only two values, so the result is one of two constants',
    patterns: [
      'add (zext b:i1), C => select b, {C + 1}, C',
      'add (sext b:i1), C => select b, {C - 1}, C',
      'sub C, (zext b:i1) => select b, {C - 1}, C',
      'sub C, (sext b:i1) => select b, {C + 1}, C',
    ],
    example: ['%t1 = zext i1 %b to i32', '%r = add i32 %t1, 5', 'ret i32 %r'],
  },
  'add-sign-extension': {
    reason: 'flipping the sign bit and subtracting it extends the sign',
    patterns: [
      'add (zext (xor x, {SMIN})), C => sext x if signed(C) == -(1 << width(x) - 1)',
      `add (xor (and x, M), C1), C2 => ashr (shl x, {W - countOnes(M)}), {W - countOnes(M)}
        if isMask(M) && (C1 == M + 1 >> 1 || C2 == M + 1 >> 1) && wrap(C1 + C2) == 0`,
      'add (xor (zext x), C1), C2 => sext x if C1 == 1 << width(x) - 1 && wrap(C1 + C2) == 0',
    ],
    example: ['%t1 = xor i8 %x, -128', '%t2 = zext i8 %t1 to i32', '%r = add i32 %t2, -128', 'ret i32 %r'],
  },
  'add-remainder': {
    reason: 'a quotient times the divisor, plus the remainder, is the dividend',
    patterns: [
      'add (mul ([udiv|sdiv] x, y), y), ([urem|srem] x, y) => x',
      'sub x, (mul ([udiv|sdiv] x, y), y) => [urem|srem] x, y',
      'add x, (mul ([udiv|sdiv] x, C1), C2) => [urem|srem] x, C1 if wrap(C1 + C2) == 0',
      'sub x, (shl (sdiv x, C1), C2) => srem x, C1 if C2 < W && C1 == 1 << C2',
      'add (mul (urem (udiv x, C1), C2), C1), (urem x, C1) => urem x, {C1 * C2} if fitsUnsigned(C1 * C2)',
      'add (mul (srem (sdiv x, C1), C2), C1), (srem x, C1) => srem x, {C1 * C2} if C1 < SMIN && C2 < SMIN && C1 * C2 < SMIN',
      'add (mul ([udiv|sdiv] x, C1), C2), (mul ([urem|srem] x, C1), C3) => mul x, C3 if wrap(C1 * C3) == C2',
      'or (and x, M), (shl (urem (lshr x, C1), C2), C1) => urem x, {C2 << C1} if C1 < W && M == mask(C1) && fitsUnsigned(C2 << C1)',
    ],
    example: ['%t1 = udiv i32 %x, %y', '%t2 = mul i32 %t1, %y', '%t3 = urem i32 %x, %y', '%r = add i32 %t2, %t3', 'ret i32 %r'],
  },
  'add-digits': {
    reason: 'the quotient and the remainder come from the same division, so they can be combined',
    patterns: [
      'add (mul (and (udiv x, C1), C2), C1), (urem x, C1) => urem x, {C1 * (C2 + 1)} if isMask(C2) && fitsUnsigned(C1 * (C2 + 1))',
      'add (mul q@([udiv|sdiv] x, C1), C2), r@([urem|srem] x, C1) => add (mul q, {C2 - C1}), x if oneUse(r) && notUndef(x)',
      `add (shl q@([udiv|sdiv] x, C1), C2), r@([urem|srem] x, C1) => add (mul q, {(1 << C2) - C1}), x
        if C2 < W && oneUse(r) && notUndef(x)`,
    ],
    example: [
      '%t1 = udiv i32 %x, 5',
      '%t2 = and i32 %t1, 3',
      '%t3 = mul i32 %t2, 5',
      '%t4 = urem i32 %x, 5',
      '%r = add i32 %t3, %t4',
      'ret i32 %r',
    ],
  },
  'add-masked': {
    reason: 'the operands are parts of the same bits, which a simpler form combines in the same way',
    patterns: [
      'sub x, n@(and x, C) => and x, {~C}',
      'sub (or x, C), x => and (not x), C',
      'add (xor (or x, C1), C2), 1 => neg (and x, C2) if (C1 ^ C2) == ONES',
      'add (ashr (shl x, C), C), 1 => and (not x), 1 if C == W - 1',
      'add (or x, C), {-C} => and x, {~C}',
      'add (xor (and x, C), C), x => or x, C',
      `add (and (shl (add x, C1), C2), C3), C4 => and (shl x, C2), C3
        if C2 < W && isMask(wrap(~C3)) && wrap((C1 << C2) + C4) == 0 && (C4 & C3) == C4`,
      'add (and (add x, C1), C2), C3 => and (add x, {C1 + C3}), C2 if isMask(wrap(~C2)) && (C3 & C2) == C3',
      'add (and x, y), (xor x, y) => or x, y',
      'add (and x, y), (or x, y) => add x, y',
      'add (and (not x), y), x => or x, y',
      'add (xor (and x, y), y), x => or x, y',
      'sub (or x, y), (and x, y) => xor x, y',
      'sub (or x, y), (xor x, y) => and x, y',
      'sub (add x, y), [(or x, y)|(and x, y)] => [and|or] x, y',
      'sub [(and x, y)|(xor x, y)], (or x, y) => neg ([xor|and] x, y)',
    ],
    example: ['%t1 = and i32 %x, 5', '%r = sub i32 %x, %t1', 'ret i32 %r'],
  },
  'add-extensions': {
    reason: 'the narrow values do not wrap, so it does not matter in which type this is computed',
    patterns: [
      'add n@(zext x), m@(zext y) => zext (add x, y) if oneUse(n) && oneUse(m) && nonNegative(x) && nonNegative(y)',
      'sub n@(zext x), m@(zext y) => zext (sub x, y) if oneUse(n) && oneUse(m) && holds(x, uge, y)',
      '[add|sub] n@(sext x), m@(sext y) => sext ([add|sub] x, y) if oneUse(n) && oneUse(m) && signBits(x, 2) && signBits(y, 2)',
      'sub (sext (add nsw x, y)), (sext (add nsw x, z)) => sub (sext y), (sext z)',
      'add (zext (sub nuw y, x)), (zext x) => zext y',
      'add (sext (not x)), (sext x) => -1',
      'sub (trunc (add x, C)), (trunc x) => {C}',
      'sub x, (trunc (add ([sext|zext] x), C)) => {-C}',
      'sub ([sext|zext nneg] (add nsw x, y)), ([[sext|zext nneg]] x) => sext y',
      'add (zext (not x)), (zext x) => {mask(width(x))}',
    ],
    example: [
      '%t1 = add nsw i32 %x, %y',
      '%t2 = sext i32 %t1 to i64',
      '%t3 = add nsw i32 %x, %z',
      '%t4 = sext i32 %t3 to i64',
      '%r = sub i64 %t2, %t4',
      'ret i64 %r',
    ],
  },
  'sub-zero': {
    reason: 'subtracting zero changes nothing',
    patterns: ['sub x, 0 => x'],
    example: ['%r = sub i32 %x, 0', 'ret i32 %r'],
  },
  'sub-self': {
    reason: 'a value minus itself is zero',
    level: 'information',
    patterns: ['sub x, x => 0'],
    example: ['%r = sub i32 %x, %x', 'ret i32 %r'],
  },
  'sub-cancel': {
    reason: 'a term that is both added and subtracted cancels',
    level: 'information',
    patterns: ['sub (add x, y), y => x', 'sub x, (add x, y) => neg y', 'sub (sub x, y), x => neg y'],
    example: ['%t1 = add i32 %x, %y', '%r = sub i32 %t1, %y', 'ret i32 %r'],
  },
  'sub-twice': {
    reason: 'the two subtractions cancel',
    level: 'information',
    patterns: ['sub x, (sub x, y) => y'],
    example: ['%t1 = sub i32 %x, %y', '%r = sub i32 %x, %t1', 'ret i32 %r'],
  },
  'sub-from-zero': {
    reason: 'only zero can be taken from zero without wrapping',
    level: 'information',
    patterns: ['sub nuw 0, x => 0'],
    example: ['%r = sub nuw i32 0, %x', 'ret i32 %r'],
  },
  'sub-own-negation': {
    reason: 'a value that is zero or the sign bit is its own negation',
    patterns: ['sub nsw 0, x => 0 if clear(x, SMAX)', 'neg x => x if clear(x, SMAX)'],
    example: ['%sign = shl i32 %x, 31', '%r = sub i32 0, %sign', 'ret i32 %r'],
  },
  'sub-negation': {
    reason: 'the minus signs can be multiplied out',
    patterns: ['sub x, (neg y) => add x, y', 'neg (sub x, y) => sub y, x'],
    example: ['%t1 = sub i32 0, %y', '%r = sub i32 %x, %t1', 'ret i32 %r'],
  },
  'sub-complements': {
    reason: 'complementing both sides turns the difference round',
    patterns: ['sub (not x), (not y) => sub y, x'],
    example: ['%t1 = xor i32 %x, -1', '%t2 = xor i32 %y, -1', '%r = sub i32 %t1, %t2', 'ret i32 %r'],
  },
  'sub-mask': {
    reason: 'taking a value from a mask that covers it only flips bits',
    patterns: ['sub nuw C, (xor x, C) => x if isMask(C)'],
    example: ['%t1 = xor i32 %x, 3', '%r = sub nuw i32 3, %t1', 'ret i32 %r'],
  },
  'sub-sign': {
    reason: 'negating the shifted sign bit gives the other kind of right shift',
    patterns: ['neg (lshr x, {W - 1}) => ashr x, {W - 1}', 'neg (ashr x, {W - 1}) => lshr x, {W - 1}'],
    example: ['%t1 = lshr i32 %x, 31', '%r = sub i32 0, %t1', 'ret i32 %r'],
  },
  'sub-min-max': {
    reason: 'the lesser and the greater of two values are those two values',
    patterns: [
      'sub (add x, y), ([smin|smax|umin|umax] x, y) => [smax|smin|umax|umin] x, y',
      'sub nsw (smax x, y), (smin x, y) => abs (sub nsw x, y), true',
    ],
    example: ['%t1 = add i32 %x, %y', '%t2 = call i32 @llvm.smin.i32(i32 %x, i32 %y)', '%r = sub i32 %t1, %t2', 'ret i32 %r'],
  },
  'add-bit': {
    reason: 'a one-bit sum or difference is an `xor`',
    effect: Effect.Canonicalises,
    patterns: ['add x:i1, y => xor x, y', 'sub x:i1, y => xor x, y'],
    example: ['%r = add i1 %x, %y', 'ret i1 %r'],
  },
  'add-self': {
    reason: 'a value plus itself is a shift',
    effect: Effect.Canonicalises,
    patterns: ['add nuw? nsw? x, x => shl nuw? nsw? x, 1 if W > 1'],
    example: ['%r = add i32 %x, %x', 'ret i32 %r'],
  },
  'add-sign-bit': {
    reason: 'adding the sign bit flips it',
    effect: Effect.Canonicalises,
    patterns: ['add x, {SMIN} => xor x, {SMIN}'],
    example: ['%r = add i32 %x, -2147483648', 'ret i32 %r'],
  },
  'add-disjoint': {
    reason: 'the operands share no bit, so nothing carries',
    effect: Effect.Canonicalises,
    patterns: ['add x, y => or disjoint x, y if disjoint(x, y)'],
    example: ['%high = shl i32 %x, 4', '%r = add i32 %high, 3', 'ret i32 %r'],
  },
  'sub-constant': {
    reason: 'LLVM writes this as adding the negated constant',
    effect: Effect.Canonicalises,
    patterns: ['sub nsw x, C => add nsw x, {-C} if C != SMIN', 'sub x, C => add x, {-C}'],
    example: ['%r = sub nsw i32 %x, 5', 'ret i32 %r'],
  },
  'sub-from-ones': {
    reason: 'subtracting from a mask that covers the value flips its bits',
    effect: Effect.Canonicalises,
    patterns: ['sub C, x => xor x, C if isMask(C) && clear(x, ONES ^ C)'],
    example: ['%low = and i32 %x, 7', '%r = sub i32 7, %low', 'ret i32 %r'],
  },
  'collect-terms': {
    reason: 'like terms can be collected',
    example: ['%a = mul i32 %x, 6', '%b = sub i32 %y, %x', '%k = add i32 %a, %b', '%r = sub i32 %k, %y', 'ret i32 %r'],
  },
  'absorb-negation': {
    reason: 'the negation can be folded into the operand',
    example: ['%a = sub i32 %x, %y', '%b = mul i32 %a, %z', '%r = sub i32 0, %b', 'ret i32 %r'],
  },
});

export const collectTerms = withOperand(mayBeLinear, instruction =>
  replaced(RULES['collect-terms'], instruction, withTermsCollected(instruction)),
);

export const absorbNegation = withOperand(
  (op, isFirst) => !isFirst && isNumeric(op),
  instruction => replaced(RULES['absorb-negation'], instruction, withNegationAbsorbed(instruction)),
);
