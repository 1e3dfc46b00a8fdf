/** Bit counts, reversals and funnel shifts. */
import { Effect } from '../../finding';
import { rules } from '../rule';

export const RULES = rules({
  'reverse-twice': {
    reason: 'reversing twice restores the order',
    level: 'information',
    patterns: [
      'op=[bswap|bitreverse] (op x) => x',
      'op=[bswap|bitreverse] (inner=[[and|or|xor]] (op x), y) => inner x, (op y)',
      '[and|or|xor] n@(op=[[bswap|bitreverse]] x), m@(op y) => op ([and|or|xor] x, y) if oneUse(n) && oneUse(m)',
      'bitreverse (shl (bitreverse x), y) => lshr x, y',
      'bitreverse (lshr (bitreverse x), y) => shl x, y',
      'bitreverse x:i1 => x',
    ],
    example: ['%t1 = call i32 @llvm.bswap.i32(i32 %x)', '%r = call i32 @llvm.bswap.i32(i32 %t1)', 'ret i32 %r'],
  },
  'ctpop-order': {
    reason: 'the order of the bits does not change their number',
    patterns: [
      'ctpop ([bswap|bitreverse] x) => ctpop x',
      'ctpop ([fshl|fshr] x, x, y) => ctpop x',
      'ctpop (shl nuw x, y) => ctpop x',
      'ctpop (lshr exact x, y) => ctpop x',
    ],
    example: ['%t1 = call i32 @llvm.bswap.i32(i32 %x)', '%r = call i32 @llvm.ctpop.i32(i32 %t1)', 'ret i32 %r'],
  },
  'ctpop-known': {
    reason: 'the value has at most one bit set',
    patterns: ['ctpop x => x if clear(x, ONES - 1)', 'ctpop x => 1 if powerOfTwo(x)', 'ctpop (and x, (neg x)) => 1 if nonZero(x)'],
    example: ['%bit = and i32 %x, 1', '%r = call i32 @llvm.ctpop.i32(i32 %bit)', 'ret i32 %r'],
  },
  'ctpop-parts': {
    reason: 'the bits can be counted at once',
    patterns: [
      'add (ctpop x), (ctpop y) => ctpop (or disjoint x, y) if disjoint(x, y)',
      'sub {W}, (ctpop (not x)) => ctpop x',
      'add (ctpop (not x)), C => sub {C + W}, (ctpop x)',
      'sub C, (ctpop (not x)) => add (ctpop x), {C - W}',
      'ctpop (and (not x), (add x, -1)) => cttz x, false',
      'ctpop (or x, (neg x)) => sub {W}, (cttz x, false)',
    ],
    example: ['%t1 = xor i32 %x, -1', '%t2 = call i32 @llvm.ctpop.i32(i32 %t1)', '%r = sub i32 32, %t2', 'ret i32 %r'],
  },
  'count-reversed': {
    reason: 'reversing exchanges leading and trailing zeros',
    patterns: ['ctlz (bitreverse x), C => cttz x, C', 'cttz (bitreverse x), C => ctlz x, C'],
    example: ['%t1 = call i32 @llvm.bitreverse.i32(i32 %x)', '%r = call i32 @llvm.ctlz.i32(i32 %t1, i1 true)', 'ret i32 %r'],
  },
  'cttz-lowest-bit': {
    reason: 'the operation keeps the lowest bit that is set',
    patterns: [
      'cttz (neg x), C => cttz x, C',
      'cttz (abs x, _), C => cttz x, C',
      'cttz (and x, (neg x)), C => cttz x, C',
      'cttz (select c, x, (neg x)), C => cttz x, C',
      'cttz (select c, (neg x), x), C => cttz x, C',
    ],
    example: ['%t1 = sub i32 0, %x', '%r = call i32 @llvm.cttz.i32(i32 %t1, i1 true)', 'ret i32 %r'],
  },
  'count-shifted': {
    reason: 'the count follows from the amount of the shift',
    patterns: [
      'cttz (shl C, x), _ => x if (C & 1) == 1',
      'ctlz (lshr C, x), _ => x if C >= SMIN',
      'cttz (shl C, x), true => add x, {trailingZeros(C)} if C != 0',
      'ctlz (lshr C, x), true => add x, {leadingZeros(C)}',
      'cttz (lshr exact C, x), true => sub {trailingZeros(C)}, x if C != 0',
      'ctlz (shl nuw C, x), true => sub {leadingZeros(C)}, x',
      'shl 1, (cttz x, _) => and x, (neg x) if notUndef(x)',
      '[ctlz|cttz] x:i1, true => false',
      '[ctlz|cttz] x:i1, false => not x',
    ],
    example: ['%t1 = shl i32 5, %x', '%r = call i32 @llvm.cttz.i32(i32 %t1, i1 true)', 'ret i32 %r'],
  },
  'count-lowest-bit': {
    reason: 'the position of the lowest bit is the number of trailing zeros',
    patterns: [
      'xor (ctlz (and x, (neg x)), true), {W - 1} => cttz x, true if isPowerOfTwo(W)',
      'sub {W - 1}, (ctlz (and x, (neg x)), true) => cttz x, true',
      'xor (ctlz (and x, (neg x)), _), {W - 1} => cttz x, true if isPowerOfTwo(W) && nonZero(x)',
    ],
    example: [
      '%t1 = sub i32 0, %x',
      '%t2 = and i32 %x, %t1',
      '%t3 = call i32 @llvm.ctlz.i32(i32 %t2, i1 true)',
      '%r = xor i32 %t3, 31',
      'ret i32 %r',
    ],
  },
  'funnel-by-zero': {
    reason: 'a funnel shift by a multiple of the width gives one operand',
    patterns: [
      'fshl x, y, C => x if C % W == 0',
      'fshr x, y, C => y if C % W == 0',
      'fshl x, y, z => x if isPowerOfTwo(W) && clear(z, W - 1)',
      'fshr x, y, z => y if isPowerOfTwo(W) && clear(z, W - 1)',
      '[fshl|fshr] C, C, z => C if C == 0 || C == ONES',
    ],
    example: ['%r = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 256)', 'ret i32 %r'],
  },
  'funnel-half': {
    reason: 'one half of the funnel adds nothing',
    patterns: ['fshl x, 0, C => shl x, {C % W}', 'fshl 0, x, C => lshr x, {W - C % W} if C % W != 0'],
    example: ['%r = call i32 @llvm.fshl.i32(i32 %x, i32 0, i32 5)', 'ret i32 %r'],
  },
  'funnel-amount': {
    reason: 'a funnel shift takes its amount modulo the width already',
    patterns: [
      '[fshl|fshr] x, y, (and z, C) => [fshl|fshr] x, y, z if isPowerOfTwo(W) && (C & W - 1) == W - 1',
      '[fshl|fshr] x, y, (urem z, {W}) => [fshl|fshr] x, y, z',
      '[fshl|fshr] x, x, (sub C, z) => [fshr|fshl] x, x, z if isPowerOfTwo(W) && C % W == 0',
    ],
    example: ['%t1 = and i32 %z, 255', '%r = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 %t1)', 'ret i32 %r'],
  },
  'funnel-by-hand': {
    reason: 'the two shifts together are a funnel shift',
    patterns: [
      '[or|add|xor] (shl x, C1), (lshr y, C2) => fshl x, y, C1 if C1 + C2 == W && C1 != 0 && C2 != 0',
      `or ([shl|lshr] x, (and z, {W - 1})), ([lshr|shl] x, (and (sub C, z), {W - 1})) => [fshl|fshr] x, x, z
        if isPowerOfTwo(W) && C % W == 0`,
      `or ([shl|lshr] x, (zext (and z, C1))), ([lshr|shl] x, (zext (and (neg z), C1))) => [fshl|fshr] x, x, (zext z)
        if isPowerOfTwo(W) && C1 == W - 1`,
      `trunc (or ([shl|lshr] (zext x), n@(and z, C1)), ([lshr|shl] (zext x), (sub C2, n))) => [fshl|fshr] x, x, (trunc z)
        if isPowerOfTwo(C2) && C2 == width(x) && C1 == C2 - 1`,
      `trunc (or ([shl|lshr] (zext x), (and z, C)), ([lshr|shl] (zext x), (and (neg z), C))) => [fshl|fshr] x, x, (trunc z)
        if isMask(C) && C == width(x) - 1`,
      'or ([shl|lshr] x, z), ([lshr|shl] x, (and (sub C, z), {W - 1})) => [fshl|fshr] x, x, z if isPowerOfTwo(W) && C % W == 0',
      'or (shl x, z), (lshr y, (sub {W}, z)) => fshl x, y, z',
      'or (lshr x, z), (shl y, (sub {W}, z)) => fshr y, x, z',
      `trunc (or ([shl|lshr] (zext x), n@(and z, C1)), ([lshr|shl] (zext y), (sub C2, n))) => [fshl x, y|fshr y, x], (trunc z)
        if isPowerOfTwo(C2) && C2 == width(x) && C1 == C2 - 1`,
      `trunc (or ([shl|lshr] (zext x), z), ([lshr|shl] (zext x), (sub C, z))) => [fshl|fshr] x, x, (trunc z)
        if isPowerOfTwo(C) && C == width(x)`,
      'or ([shl|lshr] x, (zext z)), ([lshr|shl] y, (zext (sub C, z))) => [fshl x, y|fshr y, x], (zext z) if C == W',
    ],
    example: ['%t1 = shl i32 %x, 8', '%t2 = lshr i32 %y, 24', '%r = or i32 %t1, %t2', 'ret i32 %r'],
  },
  'funnel-constant': {
    reason: 'LLVM makes a funnel shift by a constant go left, by less than the width',
    effect: Effect.Canonicalises,
    patterns: ['fshr x, y, C => fshl x, y, {W - C % W} if C % W != 0', 'fshl x, y, C => fshl x, y, {C % W} if C >= W'],
    example: ['%r = call i32 @llvm.fshr.i32(i32 %x, i32 %y, i32 3)', 'ret i32 %r'],
  },
});
