import { type RuleDeclaration, canonical, each, rule } from './declare';

const ALL = 'shl lshr ashr',
  RIGHT = 'lshr ashr';
const MOVED = { shl: 'C2 << C3', lshr: 'C2 >> C3', ashr: 'signed(C2) >> C3' };

export const SHIFTS: readonly RuleDeclaration[] = [
  rule(
    'shift-by-zero',
    'a shift by zero changes nothing',
    each(ALL, shift => `${shift} x, 0 => x`),
  ),
  rule(
    'shift-only-zero',
    'zero is the only amount that does not give poison',
    each(ALL, shift => [`${shift} x, y => x if clear(y, mask(W - leadingZeros(W - 1)))`, `${shift} x, (sext b:i1) => x`]),
    each(RIGHT, shift => `${shift} exact n@(or x, C), y => n if (C & 1) == 1`),
    each(RIGHT, shift => `${shift} exact C, y => C if (C & 1) == 1`),
    'shl nuw x, y => x if is(x, slt, 0)',
  ),
  rule(
    'shift-zero',
    'shifting zero gives zero',
    each(ALL, shift => `${shift} 0, x => 0`),
  ),
  rule(
    'shift-self',
    'a value has fewer bits than its own size',
    each(RIGHT, shift => `${shift} x, x => 0`),
  ),
  rule('ashr-sign', 'every bit is a copy of the sign already', 'ashr x, y => x if signBits(x, W)'),
  rule(
    'shift-twice',
    'the two shifts can be one',
    'shl nuw? nsw? (shl nuw? nsw? x, C1), C2 => shl nuw? nsw? x, {C1 + C2} if C1 + C2 < W',
    each(RIGHT, shift => `${shift} exact? (${shift} exact? x, C1), C2 => ${shift} exact? x, {C1 + C2} if C1 + C2 < W`),
    'ashr (ashr x, C1), C2 => ashr x, {W - 1} if C1 < W && C2 < W && C1 + C2 >= W',
    each(ALL, shift => [
      `${shift} (${shift} x, (sub C, y)), y => ${shift} x, C if C < W`,
      `${shift} (${shift} x, y), (sub C, y) => ${shift} x, C if C < W`,
      `${shift} (${shift} x, (sub C1, y)), (add y, C2) => ${shift} x, {C1 + C2} if wrap(C1 + C2) < W`,
      `${shift} (${shift} x, (add y, C2)), (sub C1, y) => ${shift} x, {C1 + C2} if wrap(C1 + C2) < W`,
    ]),
  ),
  rule(
    'shift-cancel',
    'the first shift lost nothing, so shifting back restores the value',
    'lshr (shl nuw x, y), y => x',
    'ashr (shl nsw x, y), y => x',
    each(RIGHT, shift => `shl (${shift} exact x, y), y => x`),
    'ashr (shl x, C), C => x if C < W && signBits(x, C + 1)',
    'lshr (shl x, C), C => x if C < W && clear(x, ONES ^ mask(W - C))',
    each(RIGHT, shift => `shl (${shift} x, C), C => x if C < W && clear(x, mask(C))`),
    'lshr (or (shl nuw x, C), y), C => x if C < W && clear(y, ONES ^ mask(C))',
  ),
  rule(
    'shift-difference',
    'the first shift lost nothing, so only the difference of the amounts counts',
    each('lshr/nuw ashr/nsw', (shift, flag) => [
      `${shift} (shl ${flag} x, C1), C2 => shl ${flag} x, {C1 - C2} if C1 < W && C2 < C1`,
      `${shift} (shl ${flag} x, C1), C2 => ${shift} x, {C2 - C1} if C2 < W && C1 < C2`,
      `shl (${shift} exact x, C1), C2 => ${shift} exact x, {C1 - C2} if C1 < W && C2 < C1`,
      `shl (${shift} exact x, C1), C2 => shl x, {C2 - C1} if C2 < W && C1 < C2`,
    ]),
  ),
  rule(
    'shift-mask',
    'shifting there and back only clears bits',
    'lshr (shl x, C), C => and x, {ONES >> C} if C < W',
    each(RIGHT, shift => `shl (${shift} x, C), C => and x, {ONES << C} if C < W`),
  ),
  rule(
    'shift-constants',
    'the constants can be combined first',
    'shl (mul x, C1), C2 => mul x, {C1 << C2} if C2 < W',
    'shl (shl C1, x), C2 => shl {C1 << C2}, x if C2 < W',
    'lshr (lshr C1, x), C2 => lshr {C1 >> C2}, x if C2 < W',
    'ashr (ashr C1, x), C2 => ashr {signed(C1) >> C2}, x if C2 < W',
    'shl C1, (add nuw x, C2) => shl {C1 << C2}, x if C2 < W',
    'lshr C1, (add nuw x, C2) => lshr {C1 >> C2}, x if C2 < W',
    'ashr C1, (add nuw x, C2) => ashr {signed(C1) >> C2}, x if C2 < W',
    'shl C1, (add x, C2) => shl {C1 << C2}, x if C2 < W && nonNegative(x)',
    'lshr C1, (add x, C2) => lshr {C1 >> C2}, x if C2 < W && nonNegative(x)',
    'shl nuw C1, (add x, C2) => shl nuw {C1 >> -signed(C2)}, x if C1 != 0 && C2 >= SMIN && -signed(C2) < W && (C1 & mask(-signed(C2))) == 0',
    `lshr exact C1, (add x, C2) => lshr exact {C1 << -signed(C2)}, x
      if C1 != 0 && C2 >= SMIN && -signed(C2) < W && fitsUnsigned(C1 << -signed(C2))`,
    `shl nsw C1, (add x, C2) => shl {C1 >> -signed(C2)}, x
      if C1 != 0 && C1 < SMIN && C2 >= SMIN && -signed(C2) < W && (C1 & mask(-signed(C2))) == 0`,
    'shl 1, (sub {W - 1}, x) => lshr exact {SMIN}, x',
    'lshr (mul nuw x, C1), C2 => mul nuw x, {C1 >> C2} if C2 < W && (C1 & mask(C2)) == 0',
    'lshr (udiv x, C1), C2 => udiv x, {C1 << C2} if C2 < W && fitsUnsigned(C1 << C2)',
  ),
  rule(
    'shift-displaced',
    'both operands are constants shifted by the same amount, but for a constant',
    each('and/& or/| xor/^ add/+', (op, sign) =>
      Object.entries(MOVED)
        .filter(([shift]) => op !== 'add' || shift === 'shl')
        .map(([shift, moved]) => `${op} (${shift} C1, x), (${shift} C2, (add x, C3)) => ${shift} {C1 ${sign} (${moved})}, x if C3 < W`),
    ),
  ),
  rule(
    'shift-through',
    'the shifts cancel across the operation between them',
    each('add and or xor', op => [
      `lshr n@(${op === 'add' ? 'add nuw' : op} m@(shl nuw x, z), y), z => ${op} x, (lshr y, z) if oneUse(n) && oneUse(m)`,
      `shl n@(${op} m@(and (lshr x, C), M), y), C => ${op} (and x, {M << C}), (shl y, C) if C < W && oneUse(n) && oneUse(m)`,
    ]),
    each(RIGHT, shift => `shl n@(and m@(${shift} x, z), y), z => and x, (shl y, z) if oneUse(n) && oneUse(m)`),
    'lshr (add (shl x, C1), C2), C1 => and (add x, {C2 >> C1}), {ONES >> C1} if C1 < W',
  ),
  rule(
    'shift-needless-mask',
    'the mask clears only bits that the shift drops',
    'shl (and x, (lshr -1, y)), y => shl x, y',
    'shl (and x, (add (shl 1, y), -1)), (sub {W}, y) => shl x, (sub {W}, y)',
    'shl (and x, (not (shl -1, y))), (sub {W}, y) => shl x, (sub {W}, y)',
    'shl (and x, (lshr (shl -1, y), y)), y => shl x, y',
    each(RIGHT, shift => [`shl (${shift} (shl x, y), y), y => shl x, y`, `${shift} (and x, (shl -1, y)), y => ${shift} x, y`]),
    each(RIGHT, shift => `${shift} (shl (${shift} x, y), y), y => ${shift} x, y`),
  ),
  rule(
    'shift-boolean',
    'a widened boolean only chooses between two constants',
    'shl (zext b:i1), C => select b, {1 << C}, 0 if C < W',
    'shl (sext b:i1), C => select b, {ONES << C}, 0 if C < W',
    'lshr (sext b:i1), C => select b, {ONES >> C}, 0 if C < W',
  ),
  rule(
    'shift-extension',
    'the two shifts extend the sign of a narrow value',
    'ashr (shl (zext x), C), C => sext x if C == W - width(x)',
    'ashr (shl (sext x), C), C => sext x if C == W - width(x)',
    'sext (ashr (shl (trunc x), C), C) => ashr (shl x, {W - width(C) + C}), {W - width(C) + C} if C < width(C)',
    'neg (and (lshr x, C), 1) => ashr (shl x, {W - 1 - C}), {W - 1} if C < W',
  ),
  rule(
    'shift-sign',
    'only the sign is left, which the operand keeps',
    'lshr (ashr x, y), {W - 1} => lshr x, {W - 1}',
    'lshr (sext x), {W - 1} => zext (icmp slt x, 0)',
    'zext (lshr (not x), {W - 1}) => zext (icmp sgt x, -1)',
    'lshr (add (zext x), (zext y)), C => zext (icmp ult (not x), y) if C == width(x)',
    'lshr (ctpop x), C => zext (icmp eq x, -1) if isPowerOfTwo(W) && C == trailingZeros(W)',
    each('ctlz cttz', count => `lshr (${count} x, _), C => zext (icmp eq x, 0) if isPowerOfTwo(W) && C == trailingZeros(W)`),
  ),
  canonical('ashr-unsigned', 'the value is not negative', 'ashr exact? x, y => lshr exact? x, y if nonNegative(x)'),
];
