/** `icmp` of two integers that are both variable. */
import { mergedParts } from '../algorithms/compared-parts';
import { ifCheaper } from '../cost';
import { replaced, rules, withFirstOperand } from '../rule';
import { Op } from '../../../ir/opcodes';

export const RULES = rules({
  'icmp-self': {
    reason: 'both sides are the same value',
    level: 'information',
    patterns: ['icmp p x, x => {p & eq}', 'icmp p (op=[add|mul] x, C), (op x, C) => {p & eq}'],
    example: ['%r = icmp eq i32 %x, %x', 'ret i1 %r'],
  },
  'icmp-extensions': {
    reason: 'both sides can be compared before they are widened',
    patterns: [
      'icmp p (zext x), (zext y) => icmp {toUnsigned(p)} x, y',
      'icmp p (sext x), (sext y) => icmp p x, y',
      'icmp p (zext nneg x), (sext y) => icmp p x, y',
      'icmp p (zext x), (zext y) => icmp {toUnsigned(p)} (zext:y x), y',
      'icmp p (sext x), (sext y) => icmp p (sext:y x), y',
      'icmp p (zext b:i1), (sext c:i1) => icmp p (or b, c), false if isEquality(p)',
      'icmp p (zext x), n@(and y, C) => icmp p x, (trunc:x y) if isEquality(p) && C == mask(width(x)) && oneUse(n)',
    ],
    example: ['%a = zext i32 %x to i64', '%b = zext i32 %y to i64', '%r = icmp slt i64 %a, %b', 'ret i1 %r'],
  },
  'icmp-truncations': {
    reason: 'truncating loses nothing',
    patterns: [
      'icmp p (trunc nuw x), (trunc nuw y) => icmp p x, y if !isSigned(p)',
      'icmp p (trunc nsw x), (trunc nsw y) => icmp p x, y',
      'icmp p (trunc x), (trunc y) => icmp p x, y if !isSigned(p) && clear(x, mask(width(x)) ^ ONES) && clear(y, mask(width(y)) ^ ONES)',
      'icmp p (trunc x), (trunc y) => icmp p x, y if signBits(x, width(x) - W + 1) && signBits(y, width(y) - W + 1)',
      'icmp p (trunc nuw x), (trunc nuw y) => icmp p x, (zext:x y) if !isSigned(p)',
      'icmp p (trunc nsw x), (trunc nsw y) => icmp p x, (sext:x y)',
      'icmp p (trunc x), (zext y) => icmp p x, (zext:x y) if !isSigned(p) && clear(x, mask(width(x)) ^ ONES)',
      'icmp p (trunc nuw x), (zext y) => icmp p x, (zext:x y) if !isSigned(p)',
      'icmp p (trunc nsw x), (sext y) => icmp p x, (sext:x y)',
      'icmp p (trunc x), C => icmp p x, {C} if !isSigned(p) && clear(x, mask(width(x)) ^ ONES)',
    ],
    example: ['%t1 = trunc nuw i32 %x to i8', '%t2 = trunc nuw i32 %y to i8', '%r = icmp ult i8 %t1, %t2', 'ret i1 %r'],
  },
  'icmp-complements': {
    reason: 'complementing both sides turns the comparison round',
    patterns: ['icmp p (not x), (not y) => icmp p y, x'],
    example: ['%t1 = xor i32 %x, -1', '%t2 = xor i32 %y, -1', '%r = icmp ult i32 %t1, %t2', 'ret i1 %r'],
  },
  'icmp-same-term': {
    reason: 'the same term on both sides cancels',
    patterns: [
      'icmp p ([add|xor] x, z), ([add|xor] y, z) => icmp p x, y if isEquality(p)',
      'icmp p ([add|xor] x, y), x => icmp p y, 0 if isEquality(p)',
      'icmp p (sub x, z), (sub y, z) => icmp p x, y if isEquality(p)',
      'icmp p (sub z, x), (sub z, y) => icmp p x, y if isEquality(p)',
      'icmp p (sub x, y), x => icmp p y, 0 if isEquality(p)',
      `icmp p (op=[add|sub|add|sub] inner=[nuw|nuw|nsw|nsw] x, z), (op inner y, z) => icmp p x, y
        if ![isSigned|isSigned|isUnsigned|isUnsigned](p)`,
      'icmp p (sub [nuw|nsw] z, x), (sub [nuw|nsw] z, y) => icmp p y, x if ![isSigned|isUnsigned](p)',
      'icmp p (add [nuw|nsw] x, y), x => icmp p y, 0 if ![isSigned|isUnsigned](p)',
      'icmp p (sub [nuw|nsw] x, y), x => icmp p 0, y if ![isSigned|isUnsigned](p)',
      'icmp p (sub x, y), x => icmp p y, x if p == ugt || p == ule',
      'icmp p (xor x, {SMIN}), (xor y, {SMIN}) => icmp {isSigned(p) ? toUnsigned(p) : toSigned(p)} x, y',
      'icmp p (xor x, {SMAX}), (xor y, {SMAX}) => icmp {isSigned(p) ? toUnsigned(p) : toSigned(p)} y, x',
      `icmp p n@(select c, m@(op=[add|xor] x, C1), C2), (op y, C1) => icmp p (select c, x, {C2 [-|^] C1}), y
        if isEquality(p) && oneUse(n) && oneUse(m)`,
    ],
    example: ['%t1 = add i32 %x, %z', '%t2 = add i32 %y, %z', '%r = icmp eq i32 %t1, %t2', 'ret i1 %r'],
  },
  'icmp-offsets': {
    reason: 'only the difference of the two constants counts',
    patterns: [
      `icmp p n@([add|xor] x, C1), m@([add|xor] y, C2) => icmp p ([add|xor] x, {C1 [-|^] C2}), y
        if isEquality(p) && oneUse(n) && oneUse(m)`,
      'icmp p (add nuw x, C1), (add nuw y, C2) => icmp p (add nuw x, {C1 - C2}), y if !isSigned(p) && C1 > C2',
      'icmp p (add nsw x, C1), (add nsw y, C2) => icmp p (add nsw x, {C1 - C2}), y if isSigned(p) && C1 < SMIN && C1 > C2',
      'icmp p (add nsw x, C1), (add nsw y, C2) => icmp p (add nsw x, {C1 - C2}), y if isSigned(p) && C1 >= SMIN && C1 < C2',
    ],
    example: ['%t1 = add i32 %x, 3', '%t2 = add i32 %y, 5', '%r = icmp eq i32 %t1, %t2', 'ret i1 %r'],
  },
  'icmp-off-by-one': {
    reason: 'the step of one can go into the predicate',
    patterns: [
      'icmp sle (add nsw x, 1), y => icmp slt x, y if W > 1',
      'icmp sgt (add nsw x, 1), y => icmp sge x, y if W > 1',
      'icmp slt (add nsw x, -1), y => icmp sle x, y',
      'icmp sge (add nsw x, -1), y => icmp sgt x, y',
      'icmp ule (add nuw x, 1), y => icmp ult x, y',
      'icmp ugt (add nuw x, 1), y => icmp uge x, y',
      'icmp ult (add x, -1), y => icmp ule x, y if nonZero(x)',
      'icmp uge (add x, -1), y => icmp ugt x, y if nonZero(x)',
    ],
    example: ['%t1 = add nsw i32 %x, 1', '%r = icmp sle i32 %t1, %y', 'ret i1 %r'],
  },
  'icmp-same-factor': {
    reason: 'scaling both sides alike, without loss, changes no comparison',
    patterns: [
      'icmp p (shl nuw x, z), (shl nuw y, z) => icmp p x, y if !isSigned(p)',
      'icmp p (mul nuw x, z), (mul nuw y, z) => icmp p x, y if !isSigned(p) && nonZero(z)',
      'icmp p (shl nsw x, z), (shl nsw y, z) => icmp p x, y',
      'icmp p (mul nsw x, z), (mul nsw y, z) => icmp p x, y if isEquality(p) && nonZero(z)',
      'icmp p (mul nsw x, z), (mul nsw y, z) => icmp p x, y if isSigned(p) && is(z, sgt, 0)',
      'icmp p (mul nsw x, z), (mul nsw y, z) => icmp p y, x if isSigned(p) && is(z, slt, 0)',
      'icmp p (mul x, C), (mul y, C) => icmp p x, y if isEquality(p) && (C & 1) == 1',
      'icmp p ([lshr|udiv] exact x, z), ([lshr|udiv] exact y, z) => icmp p x, y if !isSigned(p)',
      'icmp p (ashr exact x, z), (ashr exact y, z) => icmp p x, y',
      'icmp p (sdiv exact x, z), (sdiv exact y, z) => icmp p x, y if isEquality(p) || is(z, sgt, 0)',
      'icmp p (shl 1, x), (shl 1, y) => icmp p x, y if !isSigned(p)',
    ],
    example: ['%t1 = shl nuw i32 %x, %z', '%t2 = shl nuw i32 %y, %z', '%r = icmp eq i32 %t1, %t2', 'ret i1 %r'],
  },
  'icmp-permutations': {
    reason: 'moving the bits of both sides alike changes no equality',
    patterns: [
      'icmp p (op=[bswap|bitreverse] x), (op y) => icmp p x, y if isEquality(p)',
      'icmp p ([fshl|fshr] x, x, z), ([fshl|fshr] y, y, z) => icmp p x, y if isEquality(p)',
    ],
    example: ['%t1 = call i32 @llvm.bswap.i32(i32 %x)', '%t2 = call i32 @llvm.bswap.i32(i32 %y)', '%r = icmp eq i32 %t1, %t2', 'ret i1 %r'],
  },
  'icmp-shifted-masks': {
    reason: 'the two shifts of a bit test can be one',
    patterns: [
      `icmp p (and n@(lshr x, C1), m@(shl y, C2)), 0 => icmp p (and (lshr x, {C1 + C2}), y), 0
        if isEquality(p) && C1 + C2 < W && oneUse(n) && oneUse(m)`,
      `icmp p (and ([lshr|shl] x, (sub C1, z)), ([shl|lshr] y, (add z, C2))), 0 => icmp p (and ([lshr|shl] x, {C1 + C2}), y), 0
        if isEquality(p) && wrap(C1 + C2) < W`,
    ],
    example: ['%t1 = lshr i32 %x, 3', '%t2 = shl i32 %y, 5', '%t3 = and i32 %t1, %t2', '%r = icmp eq i32 %t3, 0', 'ret i1 %r'],
  },
  'icmp-under-mask': {
    reason: 'a value is unchanged by a mask just where it has no other bit',
    patterns: [
      'icmp p (and x, C), x => icmp {p == eq ? ule : ugt} x, C if isEquality(p) && isMask(C)',
      'icmp p n@(and x, C), x => icmp p (and x, {~C}), 0 if isEquality(p) && oneUse(n)',
      'icmp p (and x, m@(lshr -1, y)), x => icmp {p == eq || p == uge ? ule : ugt} x, m if isEquality(p) || p == ult || p == uge',
      `icmp p (and x, m@([not|zext] ([shl|lshr] -1, y))), x => icmp {p == eq || p == uge ? ule : ugt} x, m
        if isEquality(p) || p == ult || p == uge`,
      'icmp p (and x, m@(add (shl 1, y), -1)), x => icmp {p == eq || p == uge ? ule : ugt} x, m if isEquality(p) || p == ult || p == uge',
      'icmp [slt|sge] x, (and x, y) => icmp [slt|sge] x, 0 if nonNegative(y)',
      'icmp [eq|ne|ult|uge] (and x, m@(add y, -1)), x => icmp [ule|ugt|ugt|ule] x, m if powerOfTwoOrZero(y)',
      'icmp [eq|ne|ult|uge] (and x, m@(xor y, (add y, -1))), x => icmp [ule|ugt|ugt|ule] x, m if notUndef(y)',
    ],
    example: ['%t1 = and i32 %x, 3', '%r = icmp eq i32 %t1, %x', 'ret i1 %r'],
  },
  'icmp-above-mask': {
    reason: 'a value is above a mask of low bits just where a shift leaves some',
    patterns: [
      'icmp [ugt|ule] x, n@(not (shl -1, y)) => icmp [ne|eq] (lshr x, y), 0 if oneUse(n)',
      'icmp [ugt|ule] x, n@(add (shl 1, y), -1) => icmp [ne|eq] (lshr x, y), 0 if oneUse(n)',
    ],
    example: ['%t1 = shl i32 -1, %y', '%t2 = xor i32 %t1, -1', '%r = icmp ugt i32 %x, %t2', 'ret i1 %r'],
  },
  'icmp-overflow': {
    reason: 'it tests whether an operation overflows or loses bits, which the size of the operand alone decides',
    patterns: [
      'icmp p (add x, y), x => icmp {p == ult ? ugt : ule} x, (not y) if (p == ult || p == uge) && isConstant(y)',
      `icmp p (ashr (shl x, C), C), x => icmp {p == eq ? ult : uge} (add x, {1 << W - 1 - C}), {1 << W - C}
        if isEquality(p) && C > 0 && C < W`,
      'icmp p (sext n@(trunc x)), x => icmp {p == eq ? ult : uge} (add x, {1 << width(n) - 1}), {1 << width(n)} if isEquality(p)',
      'icmp p (zext n@(trunc x)), x => icmp {p == eq ? ult : uge} x, {1 << width(n)} if isEquality(p)',
      'icmp p (lshr (shl x, C), C), x => icmp {p == eq ? ule : ugt} x, {ONES >> C} if isEquality(p) && C < W',
      `icmp [eq|ne] (ashr (trunc x), {W - 1}), (trunc (lshr x, C)) => icmp [ult|uge] (add x, {1 << C - 1}), {1 << C}
        if C == W && 2 * C == width(x)`,
    ],
    example: ['%t1 = shl i32 %x, 5', '%t2 = ashr i32 %t1, 5', '%r = icmp eq i32 %t2, %x', 'ret i1 %r'],
  },
  'icmp-high-bits': {
    reason: 'only the high bits are compared',
    patterns: [
      `icmp p n@([lshr|ashr] x, C), m@([lshr|ashr] y, C) => icmp {p == eq ? ult : uge} (xor x, y), {1 << C}
        if isEquality(p) && C < W && oneUse(n) && oneUse(m)`,
      'icmp [eq|ne] (lshr x, {W - 1}), (zext (icmp sgt y, -1)) => icmp [slt|sgt] (xor x, y), [0|-1]',
      'icmp [eq|ne] (ashr x, {W - 1}), (sext (icmp sgt y, -1)) => icmp [slt|sgt] (xor x, y), [0|-1]',
      'icmp [eq|ne] (lshr x, {W - 1}), (zext (icmp ne x, 0)) => icmp [sle|sgt] x, 0',
    ],
    example: ['%t1 = lshr i32 %x, 5', '%t2 = lshr i32 %y, 5', '%r = icmp eq i32 %t1, %t2', 'ret i1 %r'],
  },
  'icmp-scaled-down': {
    reason: 'an unsigned division or a shift right never makes a value greater',
    level: 'information',
    patterns: [
      'icmp [eq|ne|ult|uge] (lshr x, y), x => [false|true|true|false] if nonZero(y) && nonZero(x)',
      'icmp [eq|ne|ult|uge] (udiv x, C), x => [false|true|true|false] if C > 1 && nonZero(x)',
      'icmp [ule|ugt] (udiv (mul x, C1), C2), x => [true|false] if C1 <= C2',
      'icmp [ule|ugt] (lshr (mul x, C1), C2), x => [true|false] if C2 < W && C1 <= 1 << C2',
      'icmp [ule|ugt] (udiv (shl x, C1), C2), x => [true|false] if C1 < W && 1 << C1 <= C2',
      'icmp [slt|sge] (udiv x, C), x => icmp [sgt|sle] x, 0 if C > 1',
      'icmp [slt|sge] (lshr x, C), x => icmp [sgt|sle] x, 0 if C > 0',
      'icmp [sle|sgt] ([[udiv|lshr]] x, C), x => icmp [sgt|slt] x, [-1|0] if C > [[1|0]]',
    ],
    example: ['%t1 = mul i32 %x, 5', '%t2 = udiv i32 %t1, 5', '%r = icmp ule i32 %t2, %x', 'ret i1 %r'],
  },
  'icmp-remainder': {
    reason: 'a remainder is smaller than its divisor',
    patterns: [
      'icmp p (urem x, y), y => {p == ne || p == slt || p == sle ? 1 : 0} if isSigned(p) && nonNegative(y)',
      'icmp slt (srem x, y), y => icmp sgt y, -1',
      'icmp sgt (srem x, y), y => icmp slt y, 0',
    ],
    example: ['%t1 = srem i32 %x, %y', '%r = icmp slt i32 %t1, %y', 'ret i1 %r'],
  },
  'icmp-ordered': {
    reason: 'one side is never below the other, whatever the values are',
    level: 'information',
    patterns: [
      'icmp [ule|ugt] ([[and|or]] x, C1), ([[and|or]] x, C2) => [true|false] if (C1 & C2) == C1',
      'icmp [sle|sgt] ([[and|or]] x, C1), ([[and|or]] x, C2) => [true|false] if (C1 & C2) == C1 && (C1 ^ C2) < SMIN',
      'icmp [sge|slt] (or x, y), x => [true|false] if nonNegative(y) || is(x, slt, 0)',
      'icmp [sle|sgt] (and x, y), x => [true|false] if is(y, slt, 0) || nonNegative(x)',
      'icmp [uge|ult] (uadd.sat x, y), (add x, y) => [true|false]',
      'icmp [ule|ugt] (usub.sat x, y), (sub x, y) => [true|false]',
      'icmp [ule|ugt] (zext x), (sext x) => [true|false]',
      'icmp [sge|slt] (zext x), (sext x) => [true|false]',
      'icmp p (shl nuw x, C1), (shl nuw x, C2) => {p & ult ? 1 : 0} if !isSigned(p) && C1 < C2 && nonZero(x)',
      'icmp [slt|sge] (add x, C1), (add nsw x, C2) => [true|false] if C1 < C2 && C2 < SMIN',
      'icmp [sge|slt] (abs x, _), x => [true|false]',
      'icmp [ule|ugt] (abs x, _), x => [true|false]',
      'icmp [sle|sgt] (add x, C1), (add nsw x, C2) => [true|false] if C1 <= C2 && C2 < SMIN',
      'icmp p (shl nuw nsw x, C1), (shl nuw nsw x, C2) => {p & ult ? 1 : 0} if isSigned(p) && C1 < C2 && nonZero(x)',
    ],
    example: ['%t1 = and i32 %x, 4', '%t2 = and i32 %x, 5', '%r = icmp ule i32 %t1, %t2', 'ret i1 %r'],
  },
  'icmp-parts': {
    reason: 'the parts of two values can be compared at once',
    example: [
      '%a = trunc i16 %x to i8',
      '%b = trunc i16 %y to i8',
      '%low = icmp eq i8 %a, %b',
      '%c = lshr i16 %x, 8',
      '%d = lshr i16 %y, 8',
      '%high = icmp eq i16 %c, %d',
      '%r = and i1 %low, %high',
      'ret i1 %r',
    ],
  },
});

export const mergeComparedParts = withFirstOperand(
  op => op === Op.ICmp,
  logic => replaced(RULES['icmp-parts'], logic, ifCheaper(logic, mergedParts(logic))),
);
