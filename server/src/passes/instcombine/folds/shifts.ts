/** `shl`, `lshr` and `ashr`. */
import { Effect } from '../../finding';
import { mayMoveBits, withFewerBitMoves } from '../algorithms/bit-moves';
import { replaced, rules, withOperand } from '../rule';

export const RULES = rules({
  'shift-by-zero': {
    reason: 'a shift by zero changes nothing',
    patterns: ['[shl|lshr|ashr] x, 0 => x'],
    example: ['%r = shl i32 %x, 0', 'ret i32 %r'],
  },
  'shift-only-zero': {
    reason: 'zero is the only amount that does not give poison',
    level: 'information',
    patterns: [
      '[shl|lshr|ashr] x, y => x if clear(y, mask(W - leadingZeros(W - 1)))',
      '[shl|lshr|ashr] x, (sext b:i1) => x',
      '[lshr|ashr] exact n@(or x, C), y => n if (C & 1) == 1',
      '[lshr|ashr] exact C, y => C if (C & 1) == 1',
      'shl nuw x, y => x if is(x, slt, 0)',
    ],
    example: ['%t1 = sext i1 %b to i32', '%r = shl i32 %x, %t1', 'ret i32 %r'],
  },
  'shift-zero': {
    reason: 'shifting zero gives zero',
    patterns: ['[shl|lshr|ashr] 0, x => 0'],
    example: ['%r = shl i32 0, %x', 'ret i32 %r'],
  },
  'shift-self': {
    reason: 'a value has fewer bits than its own size',
    level: 'information',
    patterns: ['[lshr|ashr] x, x => 0'],
    example: ['%r = lshr i32 %x, %x', 'ret i32 %r'],
  },
  'ashr-sign': {
    reason: 'every bit is a copy of the sign already',
    patterns: ['ashr x, y => x if signBits(x, W)', 'ashr (shl -1, x), x => -1'],
    example: ['%all = sext i1 %b to i32', '%r = ashr i32 %all, %y', 'ret i32 %r'],
  },
  'shift-twice': {
    reason: 'the two shifts can be one',
    patterns: [
      'shl nuw? nsw? (shl nuw? nsw? x, C1), C2 => shl nuw? nsw? x, {C1 + C2} if C1 + C2 < W',
      '[lshr|ashr] exact? ([lshr|ashr] exact? x, C1), C2 => [lshr|ashr] exact? x, {C1 + C2} if C1 + C2 < W',
      'ashr (ashr x, C1), C2 => ashr x, {W - 1} if C1 < W && C2 < W && C1 + C2 >= W',
      'shift=[shl|lshr|ashr] (shift x, (sub C, y)), y => shift x, C if C < W',
      'shift=[shl|lshr|ashr] (shift x, y), (sub C, y) => shift x, C if C < W',
      'shift=[shl|lshr|ashr] (shift x, (sub C1, y)), (add y, C2) => shift x, {C1 + C2} if wrap(C1 + C2) < W',
      'shift=[shl|lshr|ashr] (shift x, (add y, C2)), (sub C1, y) => shift x, {C1 + C2} if wrap(C1 + C2) < W',
    ],
    example: ['%t1 = shl i32 %x, 5', '%r = shl i32 %t1, 3', 'ret i32 %r'],
  },
  'shift-cancel': {
    reason: 'the first shift lost nothing, so shifting back restores the value',
    patterns: [
      'lshr (shl nuw x, y), y => x',
      'ashr (shl nsw x, y), y => x',
      'shl ([lshr|ashr] exact x, y), y => x',
      'ashr (shl x, C), C => x if C < W && signBits(x, C + 1)',
      'lshr (shl x, C), C => x if C < W && clear(x, ONES ^ mask(W - C))',
      'shl ([lshr|ashr] x, C), C => x if C < W && clear(x, mask(C))',
      'lshr (or (shl nuw x, C), y), C => x if C < W && clear(y, ONES ^ mask(C))',
    ],
    example: ['%t1 = shl nuw i32 %x, %y', '%r = lshr i32 %t1, %y', 'ret i32 %r'],
  },
  'shift-difference': {
    reason: 'the first shift lost nothing, so only the difference of the amounts counts',
    patterns: [
      '[lshr|ashr] (shl [nuw|nsw] x, C1), C2 => shl [nuw|nsw] x, {C1 - C2} if C1 < W && C2 < C1',
      '[lshr|ashr] (shl [nuw|nsw] x, C1), C2 => [lshr|ashr] x, {C2 - C1} if C2 < W && C1 < C2',
      'shl ([lshr|ashr] exact x, C1), C2 => [lshr|ashr] exact x, {C1 - C2} if C1 < W && C2 < C1',
      'shl ([lshr|ashr] exact x, C1), C2 => shl x, {C2 - C1} if C2 < W && C1 < C2',
    ],
    example: ['%t1 = shl nuw i32 %x, 5', '%r = lshr i32 %t1, 3', 'ret i32 %r'],
  },
  'shift-mask': {
    reason: 'shifting there and back only clears bits',
    patterns: ['lshr (shl x, C), C => and x, {ONES >> C} if C < W', 'shl ([lshr|ashr] x, C), C => and x, {ONES << C} if C < W'],
    example: ['%t1 = shl i32 %x, 5', '%r = lshr i32 %t1, 5', 'ret i32 %r'],
  },
  'shift-constants': {
    reason: 'the constants can be combined first',
    patterns: [
      'shl (mul x, C1), C2 => mul x, {C1 << C2} if C2 < W',
      'shl (shl C1, x), C2 => shl {C1 << C2}, x if C2 < W',
      'lshr (lshr C1, x), C2 => lshr {C1 >> C2}, x if C2 < W',
      'ashr (ashr C1, x), C2 => ashr {signed(C1) >> C2}, x if C2 < W',
      'shl C1, (add nuw x, C2) => shl {C1 << C2}, x if C2 < W',
      'lshr C1, (add nuw x, C2) => lshr {C1 >> C2}, x if C2 < W',
      'ashr C1, (add nuw x, C2) => ashr {signed(C1) >> C2}, x if C2 < W',
      'shl C1, (add x, C2) => shl {C1 << C2}, x if C2 < W && nonNegative(x)',
      'lshr C1, (add x, C2) => lshr {C1 >> C2}, x if C2 < W && nonNegative(x)',
      `shl nuw C1, (add x, C2) => shl nuw {C1 >> -signed(C2)}, x
        if C1 != 0 && C2 >= SMIN && -signed(C2) < W && (C1 & mask(-signed(C2))) == 0`,
      `lshr exact C1, (add x, C2) => lshr exact {C1 << -signed(C2)}, x
        if C1 != 0 && C2 >= SMIN && -signed(C2) < W && fitsUnsigned(C1 << -signed(C2))`,
      `shl nsw C1, (add x, C2) => shl {C1 >> -signed(C2)}, x
        if C1 != 0 && C1 < SMIN && C2 >= SMIN && -signed(C2) < W && (C1 & mask(-signed(C2))) == 0`,
      'shl 1, (sub {W - 1}, x) => lshr exact {SMIN}, x',
      'lshr (mul nuw x, C1), C2 => mul nuw x, {C1 >> C2} if C2 < W && (C1 & mask(C2)) == 0',
      'lshr (udiv x, C1), C2 => udiv x, {C1 << C2} if C2 < W && fitsUnsigned(C1 << C2)',
      `ashr exact C1, (add x, C2) => ashr exact {C1 << -signed(C2)}, x
        if C1 != 0 && C2 >= SMIN && -signed(C2) < W && fitsSigned(signed(C1) << -signed(C2))`,
    ],
    example: ['%t1 = mul i32 %x, 5', '%r = shl i32 %t1, 3', 'ret i32 %r'],
  },
  'shift-displaced': {
    reason: 'both operands shift a constant, by amounts that differ by a constant',
    patterns: [
      'and (shl C1, x), (shl C2, (add x, C3)) => shl {C1 & (C2 << C3)}, x if C3 < W',
      'and (lshr C1, x), (lshr C2, (add x, C3)) => lshr {C1 & (C2 >> C3)}, x if C3 < W',
      'and (ashr C1, x), (ashr C2, (add x, C3)) => ashr {C1 & (signed(C2) >> C3)}, x if C3 < W',
      'or (shl C1, x), (shl C2, (add x, C3)) => shl {C1 | (C2 << C3)}, x if C3 < W',
      'or (lshr C1, x), (lshr C2, (add x, C3)) => lshr {C1 | (C2 >> C3)}, x if C3 < W',
      'or (ashr C1, x), (ashr C2, (add x, C3)) => ashr {C1 | (signed(C2) >> C3)}, x if C3 < W',
      'xor (shl C1, x), (shl C2, (add x, C3)) => shl {C1 ^ (C2 << C3)}, x if C3 < W',
      'xor (lshr C1, x), (lshr C2, (add x, C3)) => lshr {C1 ^ (C2 >> C3)}, x if C3 < W',
      'xor (ashr C1, x), (ashr C2, (add x, C3)) => ashr {C1 ^ (signed(C2) >> C3)}, x if C3 < W',
      'add (shl C1, x), (shl C2, (add x, C3)) => shl {C1 + (C2 << C3)}, x if C3 < W',
    ],
    example: ['%a = shl i32 1, %x', '%next = add i32 %x, 2', '%b = shl i32 3, %next', '%r = or i32 %a, %b', 'ret i32 %r'],
  },
  'shift-through': {
    reason: 'the shifts cancel across the operation between them',
    patterns: [
      'shl n@(op=[add|and|or|xor] m@(and (lshr x, C), M), y), C => op (and x, {M << C}), (shl y, C) if C < W && oneUse(n) && oneUse(m)',
      'lshr n@(add nuw m@(shl nuw x, z), y), z => add x, (lshr y, z) if oneUse(n) && oneUse(m)',
      'lshr n@([and|or|xor] m@(shl nuw x, z), y), z => [and|or|xor] x, (lshr y, z) if oneUse(n) && oneUse(m)',
      'shl n@(and m@([lshr|ashr] x, z), y), z => and x, (shl y, z) if oneUse(n) && oneUse(m)',
      'lshr (add (shl x, C1), C2), C1 => and (add x, {C2 >> C1}), {ONES >> C1} if C1 < W',
      'lshr exact n@(sub nuw y, m@(shl nuw x, z)), z => sub (lshr exact y, z), x if oneUse(n) && oneUse(m)',
    ],
    example: ['%t1 = lshr i32 %x, 5', '%t2 = and i32 %t1, 4', '%t3 = add i32 %t2, %y', '%r = shl i32 %t3, 5', 'ret i32 %r'],
  },
  'shift-needless-mask': {
    reason: 'the mask clears only bits that the shift drops',
    patterns: [
      'shl (and x, (lshr -1, y)), y => shl x, y',
      'shl (and x, (add (shl 1, y), -1)), (sub {W}, y) => shl x, (sub {W}, y)',
      'shl (and x, (not (shl -1, y))), (sub {W}, y) => shl x, (sub {W}, y)',
      'shl (and x, (lshr (shl -1, y), y)), y => shl x, y',
      'shl ([lshr|ashr] (shl x, y), y), y => shl x, y',
      '[lshr|ashr] (and x, (shl -1, y)), y => [lshr|ashr] x, y',
      '[lshr|ashr] (shl ([lshr|ashr] x, y), y), y => [lshr|ashr] x, y',
    ],
    example: [
      '%t1 = shl i32 1, %y',
      '%t2 = add i32 %t1, -1',
      '%t3 = and i32 %x, %t2',
      '%t4 = sub i32 32, %y',
      '%r = shl i32 %t3, %t4',
      'ret i32 %r',
    ],
  },
  'shift-boolean': {
    reason: 'a widened boolean has only two values, so the result is one of two constants',
    patterns: [
      'shl (zext b:i1), C => select b, {1 << C}, 0 if C < W',
      'shl (sext b:i1), C => select b, {ONES << C}, 0 if C < W',
      'lshr (sext b:i1), C => select b, {ONES >> C}, 0 if C < W',
    ],
    example: ['%t1 = zext i1 %b to i32', '%r = shl i32 %t1, 5', 'ret i32 %r'],
  },
  'shift-extension': {
    reason: 'the two shifts extend the sign of a narrow value',
    patterns: [
      'ashr (shl (zext x), C), C => sext x if C == W - width(x)',
      'ashr (shl (sext x), C), C => sext x if C == W - width(x)',
      'sext (ashr (shl (trunc x), C), C) => ashr (shl x, {W - width(C) + C}), {W - width(C) + C} if C < width(C)',
      'neg (and (lshr x, C), 1) => ashr (shl x, {W - 1 - C}), {W - 1} if C < W',
    ],
    example: ['%t1 = zext i8 %x to i32', '%t2 = shl i32 %t1, 24', '%r = ashr i32 %t2, 24', 'ret i32 %r'],
  },
  'shift-sign': {
    reason: 'the shift leaves one bit, which can be had more directly',
    patterns: [
      'lshr (ashr x, y), {W - 1} => lshr x, {W - 1}',
      'lshr (sext x), {W - 1} => zext (icmp slt x, 0)',
      'zext (lshr (not x), {W - 1}) => zext (icmp sgt x, -1)',
      'lshr (add (zext x), (zext y)), C => zext (icmp ult (not x), y) if C == width(x)',
      'lshr (ctpop x), C => zext (icmp eq x, -1) if isPowerOfTwo(W) && C == trailingZeros(W)',
      'lshr ([ctlz|cttz] x, _), C => zext (icmp eq x, 0) if isPowerOfTwo(W) && C == trailingZeros(W)',
      'lshr (or x, (neg x)), {W - 1} => zext (icmp ne x, 0)',
      'ashr (or x, (neg x)), {W - 1} => sext (icmp ne x, 0)',
      'lshr (add (sext x:i1), (sext y:i1)), {W - 1} => zext (or x, y)',
      'ashr (add (sext x:i1), (sext y:i1)), C => sext (or x, y) if C > 0',
      'lshr (add (zext x:i1), (zext y:i1)), 1 => zext (and x, y)',
    ],
    example: ['%t1 = ashr i32 %x, %y', '%r = lshr i32 %t1, 31', 'ret i32 %r'],
  },
  'ashr-unsigned': {
    reason: 'the value is not negative',
    effect: Effect.Canonicalises,
    patterns: ['ashr exact? x, y => lshr exact? x, y if nonNegative(x)'],
    example: ['%byte = zext i8 %x to i32', '%r = ashr i32 %byte, 4', 'ret i32 %r'],
  },
  'bit-moves': {
    reason: 'fewer steps put every bit in the same place',
    example: ['%t = trunc i32 %x to i16', '%z = zext i16 %t to i32', '%a = lshr i32 %z, 8', '%r = shl i32 %a, 4', 'ret i32 %r'],
  },
});

export const foldBitMoves = withOperand(mayMoveBits, (instruction, { facts }) =>
  replaced(RULES['bit-moves'], instruction, withFewerBitMoves(instruction, facts)),
);
