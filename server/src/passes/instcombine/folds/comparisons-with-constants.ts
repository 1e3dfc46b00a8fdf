/** `icmp` of an integer with a constant. Where the variable side only rises or only falls, `icmp-solve` needs no pattern. */
import { Effect } from '../../finding';
import { solvedComparison } from '../algorithms/solve';
import { replaced, rules, withFirstOperand } from '../rule';
import { Op, isIntegerBinary, isIntegerCast } from '../../../ir/opcodes';

export const RULES = rules({
  'icmp-below-zero': {
    reason: 'no unsigned value is below zero',
    level: 'information',
    patterns: ['icmp ult x, 0 => false'],
    example: ['%r = icmp ult i32 %x, 0', 'ret i1 %r'],
  },
  'icmp-at-least-zero': {
    reason: 'every unsigned value is at least zero',
    level: 'information',
    patterns: ['icmp uge x, 0 => true'],
    example: ['%r = icmp uge i32 %x, 0', 'ret i1 %r'],
  },
  'icmp-of-boolean': {
    reason: 'the value is a boolean already',
    patterns: [
      'icmp ne (zext x:i1), 0 => x',
      'icmp ne x, false => x',
      'icmp eq x, true => x',
      'icmp ugt x, false => x',
      'icmp slt x, false => x',
      'icmp uge x, true => x',
      'icmp sle x, true => x',
    ],
    example: ['%t1 = zext i1 %x to i32', '%r = icmp ne i32 %t1, 0', 'ret i1 %r'],
  },
  'icmp-extension': {
    reason: 'the value can be compared before it is widened',
    patterns: [
      'icmp p (zext x), C => icmp {toUnsigned(p)} x, {C} if C <= mask(width(x))',
      'icmp p (sext x), C => icmp p x, {C} if wrap(C + (1 << width(x) - 1)) <= mask(width(x))',
    ],
    example: ['%t1 = zext i32 %x to i64', '%r = icmp ult i64 %t1, 5', 'ret i1 %r'],
  },
  'icmp-difference': {
    reason: 'comparing this result with zero tells how its two operands compare',
    patterns: [
      'icmp p ([sub|xor] x, y), 0 => icmp p x, y if isEquality(p)',
      'icmp p (sub nsw x, y), 0 => icmp p x, y if isSigned(p)',
      'icmp sgt (sub nsw x, y), -1 => icmp sge x, y',
      'icmp slt (sub nsw x, y), 1 => icmp sle x, y if W > 1',
      'icmp p (add x, (neg y)), 0 => icmp p x, y if isEquality(p)',
      'icmp eq (usub.sat x, y), 0 => icmp ule x, y',
      'icmp ne (usub.sat x, y), 0 => icmp ugt x, y',
      'icmp p (ssub.sat x, y), 0 => icmp p x, y if !isUnsigned(p) && W > 1',
      'icmp sgt (ssub.sat x, y), -1 => icmp sge x, y',
      'icmp slt (ssub.sat x, y), 1 => icmp sle x, y if W > 1',
      'icmp eq (udiv x, y), 0 => icmp ult x, y',
      'icmp ne (udiv x, y), 0 => icmp uge x, y',
    ],
    example: ['%t1 = sub i32 %x, %y', '%r = icmp eq i32 %t1, 0', 'ret i1 %r'],
  },
  'icmp-undo': {
    reason: 'the inverse operation can be applied to the constant instead',
    patterns: [
      'icmp p (xor x, C1), C2 => icmp p x, {C1 ^ C2} if isEquality(p)',
      'icmp p n@(add x, C1), C2 => icmp p x, {C2 - C1} if isEquality(p) && oneUse(n)',
      'icmp p (sub C1, x), C2 => icmp p x, {C1 - C2} if isEquality(p)',
      'icmp p (or disjoint x, C1), C2 => icmp p x, {C1 ^ C2} if isEquality(p) && (C1 & C2) == C1',
      'icmp ugt (xor x, C1), C2 => icmp ult x, C1 if isMask(C2) && (C1 ^ C2) == ONES',
      'icmp ult (xor x, C1), C2 => icmp uge x, {-C2} if isPowerOfTwo(C2) && (C1 | C2 - 1) == ONES',
      'icmp p (cttz x, _), {W - 1} => icmp p x, {SMIN} if isEquality(p)',
      'icmp p (not x), C => icmp {swapped(p)} x, {~C}',
      'icmp p (lshr exact x, C1), C2 => icmp p x, {C2 << C1} if isEquality(p) && C1 < W && fitsUnsigned(C2 << C1)',
      'icmp p (ashr exact x, C1), C2 => icmp p x, {C2 << C1} if isEquality(p) && C1 < W && fitsSigned(signed(C2) << C1)',
      'icmp p (udiv exact x, C1), C2 => icmp p x, {C1 * C2} if isEquality(p) && fitsUnsigned(C1 * C2)',
      'icmp p (sdiv exact x, C1), C2 => icmp p x, {C1 * C2} if isEquality(p) && fitsSigned(signed(C1) * signed(C2))',
      'icmp p (mul x, C1), C2 => icmp p x, {C2 / C1} if isEquality(p) && (C1 & 1) == 1 && C2 % C1 == 0',
      'icmp p (bswap x), C => icmp p x, (bswap C) if isEquality(p)',
      'icmp p (bitreverse x), C => icmp p x, (bitreverse C) if isEquality(p)',
      'icmp p (fshl x, x, C1), C2 => icmp p x, {C2 >> C1 % W | C2 << W - C1 % W} if isEquality(p)',
    ],
    example: ['%t1 = xor i32 %x, 3', '%r = icmp eq i32 %t1, 4', 'ret i1 %r'],
  },
  'icmp-keeps-zero': {
    reason: 'the operand alone tells the answer, without the operation',
    patterns: [
      'icmp p ([shl|shl|lshr|ashr|udiv|sdiv] [nuw|nsw|exact|exact|exact|exact] x, y), 0 => icmp p x, 0 if isEquality(p)',
      'icmp p (mul [nuw|nsw] x, y), 0 => icmp p x, 0 if isEquality(p) && nonZero(y)',
      'icmp p (mul [nuw|nsw] x, x), 0 => icmp p x, 0 if isEquality(p)',
      'icmp p ([fshl|fshr] x, x, y), C => icmp p x, C if isEquality(p) && (C == 0 || C == ONES)',
      'icmp p (ctpop x), 0 => icmp p x, 0 if isEquality(p)',
      'icmp p (ctpop x), {W} => icmp p x, -1 if isEquality(p)',
      'icmp p (cttz x, _), {W} => icmp p x, 0 if isEquality(p)',
      'icmp p (umin x, y), 0 => icmp p x, 0 if isEquality(p) && nonZero(y)',
      'icmp p (bitcast ([uitofp|sitofp] x)), 0 => icmp p x, 0 if isEquality(p)',
      'icmp p (abs x, _), 0 => icmp p x, 0 if isEquality(p)',
      `icmp p ([or|add] (lshr x, C1), (zext (icmp ne (and x, C2), 0))), 0 => icmp p x, 0
        if isEquality(p) && C1 > 0 && C1 < W && C2 == mask(C1)`,
      'icmp [eq|ne] ([[add|or|uadd.sat]] x, (zext (icmp eq x, 0))), 0 => [false|true]',
      'icmp [ugt|ult] (cttz x, _), C => icmp [eq|ne] (and x, {mask([C + 1|C])}), 0 if C < W',
    ],
    example: ['%t1 = shl nuw i32 %x, %y', '%r = icmp eq i32 %t1, 0', 'ret i1 %r'],
  },
  'icmp-keeps-sign': {
    reason: 'the sign of the result follows from the operand',
    patterns: [
      'icmp [slt|sgt] (ashr x, y), [0|-1] => icmp [slt|sgt] x, [0|-1]',
      'icmp [slt|sgt] (shl nsw x, y), [0|-1] => icmp [slt|sgt] x, [0|-1]',
      'icmp [slt|sgt] (mul nsw x, y), [0|-1] => icmp [slt|sgt] x, [0|-1] if is(y, sgt, 0)',
      'icmp [slt|sgt] (and x, y), [0|-1] => icmp [slt|sgt] x, [0|-1] if is(y, slt, 0)',
      'icmp [slt|sgt] (smax x, y), [0|-1] => icmp [slt|sgt] x, [0|-1] if is(y, slt, 0)',
      'icmp [slt|sgt] (or x, y), [0|-1] => icmp [slt|sgt] x, [0|-1] if nonNegative(y)',
      'icmp [slt|sgt] (xor x, y), [0|-1] => icmp [slt|sgt] x, [0|-1] if nonNegative(y)',
      'icmp [slt|sgt] (smin x, y), [0|-1] => icmp [slt|sgt] x, [0|-1] if nonNegative(y)',
      'icmp [slt|sgt] (trunc (lshr x, C)), [0|-1] => icmp [slt|sgt] x, [0|-1] if C + W == width(x)',
      'icmp [slt|sgt] (trunc (ashr x, C)), [0|-1] => icmp [slt|sgt] x, [0|-1] if C + W >= width(x)',
      'icmp slt (mul nsw x, x), 0 => false',
      'icmp sgt (mul nsw x, x), 0 => icmp ne x, 0',
      'icmp slt (and x, (neg x)), 0 => icmp eq x, {SMIN}',
      'icmp sgt (and x, (neg x)), -1 => icmp ne x, {SMIN}',
      'icmp slt (xor x, y), 0 => icmp sgt x, -1 if is(y, slt, 0)',
      'icmp sgt (xor x, y), -1 => icmp slt x, 0 if is(y, slt, 0)',
      'icmp sgt (shl nsw x, y), 0 => icmp sgt x, 0',
      'icmp slt (shl nsw x, y), 1 => icmp slt x, 1 if W > 1',
      'icmp sgt (smin x, y), 0 => icmp sgt x, 0 if is(y, sgt, 0)',
      'icmp [slt|sgt] (bitcast ([[uitofp|fabs]] x)), [0|-1] => [false|true]',
      'icmp [slt|sgt] (bitcast (sitofp x)), [0|-1] => icmp [slt|sgt] x, [0|-1]',
      'icmp [eq|ne] (abs x, true), x => icmp [sgt|slt] x, [-1|0]',
      'icmp sgt (or x, C), 0 => icmp sgt x, -1 if C > 0 && C < SMIN',
      'icmp slt (or x, C), 1 => icmp slt x, 0 if C > 0 && C < SMIN',
      'icmp [slt|sgt] (or x, (neg x)), [0|-1] => icmp [ne|eq] x, 0',
      'icmp [slt|sgt] (or (ashr x, {W - 1}), (zext (icmp sgt x, 0))), [1|0] => icmp [slt|sgt] x, [1|0] if W > 1',
      'icmp [slt|sgt] (or (ashr x, {W - 1}), (lshr (neg x), {W - 1})), [1|0] => icmp [slt|sgt] x, [1|0] if W > 1',
    ],
    example: ['%t1 = ashr i32 %x, %y', '%r = icmp slt i32 %t1, 0', 'ret i1 %r'],
  },
  'icmp-mask': {
    reason: 'the bits can be tested without the operation before the mask',
    patterns: [
      `icmp p (and (lshr x, C1), C2), C3 => icmp p (and x, {C2 << C1}), {C3 << C1}
        if !isSigned(p) && C1 < W && fitsUnsigned((C2 | C3) << C1)`,
      `icmp p (and (ashr x, C1), C2), C3 => icmp p (and x, {C2 << C1}), {C3 << C1}
        if !isSigned(p) && C1 < W && fitsUnsigned((C2 | C3) << C1)`,
      'icmp p (and (shl x, C1), C2), C3 => icmp p (and x, {C2 >> C1}), {C3 >> C1} if !isSigned(p) && C1 < W && (C3 & mask(C1)) == 0',
      'icmp p (and (xor x, C1), C2), C3 => icmp p (and x, C2), {C3 ^ C1 & C2} if isEquality(p)',
      'icmp p (and (add x, C1), C2), C3 => icmp p (and x, C2), {C3 - C1 & C2} if isEquality(p) && isMask(C2) && C3 <= C2',
      'icmp p (and (shl 1, x), C), 0 => icmp {inverse(p)} x, {trailingZeros(C)} if isEquality(p) && isPowerOfTwo(C)',
      'icmp p (and (lshr C1, x), 1), 0 => icmp {inverse(p)} x, {trailingZeros(C1)} if isEquality(p) && isPowerOfTwo(C1)',
      `icmp p (and (shl C1, x), C2), 0 => icmp {inverse(p)} x, {trailingZeros(C2) - trailingZeros(C1)}
        if isEquality(p) && isPowerOfTwo(C1) && isPowerOfTwo(C2) && C1 <= C2`,
      `icmp p (and (lshr C1, x), C2), 0 => icmp {inverse(p)} x, {trailingZeros(C1) - trailingZeros(C2)}
        if isEquality(p) && isPowerOfTwo(C1) && isPowerOfTwo(C2) && C2 <= C1`,
      'icmp [eq|ne] (and (shl 1, x), C), 0 => icmp [uge|ult] x, {countOnes(C)} if isMask(C)',
      'icmp [eq|ne] n@(trunc (shl 1, x)), 0 => icmp [uge|ult] x, {width(n)}',
      'icmp p (and (not x), y), 0 => icmp {inverse(p)} (and x, y), 0 if isEquality(p) && powerOfTwo(y) && notUndef(y)',
    ],
    example: ['%t1 = lshr i32 %x, 5', '%t2 = and i32 %t1, 3', '%r = icmp ult i32 %t2, 3', 'ret i1 %r'],
  },
  'icmp-shifted-constant': {
    reason: 'a constant is shifted, so the amount alone gives the answer',
    patterns: [
      `icmp p (shl C1, x), C2 => icmp p x, {trailingZeros(C2) - trailingZeros(C1)}
        if isEquality(p) && C1 != 0 && C2 != 0 && wrap(C1 << trailingZeros(C2) - trailingZeros(C1)) == C2`,
      `icmp p (shl C1, x), C2 => {p == ne ? 1 : 0}
        if isEquality(p) && C1 != 0 && C2 != 0 && wrap(C1 << trailingZeros(C2) - trailingZeros(C1)) != C2`,
      'icmp eq (shl C, x), 0 => icmp ugt x, {W - 1 - trailingZeros(C)} if C != 0 && (C & 1) == 0',
      'icmp ne (shl C, x), 0 => icmp ult x, {W - trailingZeros(C)} if C != 0 && (C & 1) == 0',
    ],
    example: ['%t1 = shl i32 3, %x', '%r = icmp eq i32 %t1, 12', 'ret i1 %r'],
  },
  'icmp-single-bit': {
    reason: 'this is how a value with at most one bit is tested for',
    patterns: [
      'icmp eq (and x, (add x, -1)), 0 => icmp ult (ctpop x), 2 if W > 1',
      'icmp ne (and x, (add x, -1)), 0 => icmp ugt (ctpop x), 1',
      'icmp eq (and x, (neg x)), x => icmp ult (ctpop x), 2 if W > 1',
      'icmp ne (and x, (neg x)), x => icmp ugt (ctpop x), 1',
    ],
    example: ['%t1 = add i32 %x, -1', '%t2 = and i32 %x, %t1', '%r = icmp eq i32 %t2, 0', 'ret i1 %r'],
  },
  'icmp-strict': {
    reason: 'LLVM makes a comparison with a constant strict',
    effect: Effect.Canonicalises,
    patterns: [
      'icmp ule x, C => icmp ult x, {C + 1} if C != ONES',
      'icmp uge x, C => icmp ugt x, {C - 1} if C != 0',
      'icmp sle x, C => icmp slt x, {C + 1} if C != SMAX',
      'icmp sge x, C => icmp sgt x, {C - 1} if C != SMIN',
    ],
    example: ['%r = icmp ule i32 %x, 5', 'ret i1 %r'],
  },
  'icmp-boundary': {
    reason: 'LLVM writes such a comparison as a test of equality or of the sign, where that gives the same answer',
    effect: Effect.Canonicalises,
    patterns: [
      'icmp eq x, false => not x',
      'icmp ne x, true => not x',
      'icmp ult x, 1 => icmp eq x, 0',
      'icmp ugt x, 0 => icmp ne x, 0',
      'icmp ugt x, {ONES - 1} => icmp eq x, -1',
      'icmp ult x, -1 => icmp ne x, -1',
      'icmp slt x, {SMIN + 1} => icmp eq x, {SMIN} if W > 1',
      'icmp sgt x, {SMIN} => icmp ne x, {SMIN}',
      'icmp sgt x, {SMAX - 1} => icmp eq x, {SMAX} if W > 1',
      'icmp slt x, {SMAX} => icmp ne x, {SMAX}',
      'icmp ult x, {SMIN} => icmp sgt x, -1',
      'icmp ugt x, {SMAX} => icmp slt x, 0',
      'icmp p n@(and x, C), C => icmp {inverse(p)} n, 0 if isEquality(p) && isPowerOfTwo(C)',
    ],
    example: ['%r = icmp ult i32 %x, 1', 'ret i1 %r'],
  },
  'icmp-solve': {
    reason: 'solving the comparison for the variable gives this test',
    example: ['%a = sdiv i32 %x, 10', '%r = icmp sgt i32 %a, -3', 'ret i1 %r'],
  },
  'icmp-parity': {
    reason: 'the two sides always differ in their lowest bit',
    level: 'information',
    patterns: [
      'icmp [eq|ne] (sub C, x), x => [false|true] if (C & 1) == 1',
      'icmp [eq|ne] (and x, (add x, C1)), C2 => [false|true] if (C1 & C2 & 1) == 1',
    ],
    example: ['%t1 = sub i32 5, %x', '%r = icmp eq i32 %t1, %x', 'ret i1 %r'],
  },
});

export const solveComparison = withFirstOperand(
  op => isIntegerBinary(op) || isIntegerCast(op) || op === Op.Call,
  (instruction, { facts }) => replaced(RULES['icmp-solve'], instruction, solvedComparison(instruction, facts)),
);
