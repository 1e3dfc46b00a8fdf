/** `trunc`, `zext` and `sext`. */
import { Op, isIntegerBinary, isIntegerCast } from '../../../ir/opcodes';
import { Effect } from '../../finding';
import { inMaskedWidth, inResultWidth } from '../algorithms/widths';
import { replaced, rules, withFirstOperand } from '../rule';
import { isNumeric } from '../build';

export const RULES = rules({
  'trunc-zext': {
    reason: 'the truncation cuts off bits that the extension added',
    patterns: ['trunc (zext x) => [x|zext x|trunc x]'],
    example: ['%t1 = zext i32 %x to i64', '%r = trunc i64 %t1 to i32', 'ret i32 %r'],
  },
  'trunc-sext': {
    reason: 'the truncation cuts off bits that the extension added',
    patterns: ['trunc (sext x) => [x|sext x|trunc x]'],
    example: ['%t1 = sext i32 %x to i64', '%r = trunc i64 %t1 to i32', 'ret i32 %r'],
  },
  'trunc-twice': {
    reason: 'the two truncations can be one',
    patterns: ['trunc nuw? nsw? (trunc nuw? nsw? x) => trunc nuw? nsw? x'],
    example: ['%t1 = trunc i32 %x to i16', '%r = trunc i16 %t1 to i8', 'ret i8 %r'],
  },
  'zext-twice': {
    reason: 'the two extensions can be one',
    patterns: ['zext (zext nneg? x) => zext nneg? x'],
    example: ['%t1 = zext i8 %x to i16', '%r = zext i16 %t1 to i32', 'ret i32 %r'],
  },
  'sext-twice': {
    reason: 'the two extensions can be one',
    patterns: ['sext (sext x) => sext x'],
    example: ['%t1 = sext i8 %x to i16', '%r = sext i16 %t1 to i32', 'ret i32 %r'],
  },
  'sext-zext': {
    reason: 'a zero-extended value has no sign to extend',
    patterns: ['sext (zext nneg? x) => zext nneg? x'],
    example: ['%t1 = zext i8 %x to i16', '%r = sext i16 %t1 to i32', 'ret i32 %r'],
  },
  'extend-trunc': {
    reason: 'the truncation lost nothing',
    patterns: [
      'zext (trunc nuw x) => [x|zext x|trunc x]',
      'zext (trunc x) => [x|zext x|trunc x] if clear(x, mask(width(x)) ^ mask(W))',
      '[[sext|zext nneg]] (trunc nsw x) => [x|sext x|trunc x]',
      'sext (trunc x) => [x|sext x|trunc x] if signBits(x, width(x) - W + 1)',
    ],
    example: ['%t1 = trunc nuw i32 %x to i8', '%r = zext i8 %t1 to i32', 'ret i32 %r'],
  },
  'zext-trunc': {
    reason: 'narrowing and widening again only clears the high bits',
    patterns: ['zext n@(trunc x) => and x, {mask(width(n))}'],
    example: ['%t1 = trunc i32 %x to i8', '%r = zext i8 %t1 to i32', 'ret i32 %r'],
  },
  'sext-trunc-shift': {
    reason: 'the bits that are kept are the high ones, so a signed shift does it all',
    patterns: [
      'sext (trunc (lshr x, C)) => ashr x, C if C + W == width(x)',
      'sext (trunc (lshr x, C)) => [sext|trunc] (ashr x, C) if C + W == width(x)',
    ],
    example: ['%t1 = lshr i32 %x, 24', '%t2 = trunc i32 %t1 to i8', '%r = sext i8 %t2 to i32', 'ret i32 %r'],
  },
  'extend-sign-test': {
    reason: 'the sign bit can be shifted into place',
    patterns: ['zext (icmp slt x, 0) => lshr x, {W - 1}', 'sext (icmp slt x, 0) => ashr x, {W - 1}'],
    example: ['%t1 = icmp slt i32 %x, 0', '%r = zext i1 %t1 to i32', 'ret i32 %r'],
  },
  'extend-bit-test': {
    reason: 'the value that is tested is that bit already',
    patterns: [
      'zext (icmp ne x, 0) => x if clear(x, mask(width(x)) - 1)',
      'zext (icmp ne x, 0) => zext x if clear(x, mask(width(x)) - 1)',
      'zext (icmp ne x, 0) => trunc x if clear(x, mask(width(x)) - 1)',
      'zext (icmp eq x, 0) => xor x, 1 if clear(x, mask(width(x)) - 1)',
      'sext (icmp ne x, 0) => neg x if clear(x, mask(width(x)) - 1)',
      'sext (icmp eq x, 0) => add x, -1 if clear(x, mask(width(x)) - 1)',
      'zext (icmp ne n@(and x, C), 0) => lshr exact n, {trailingZeros(C)} if isPowerOfTwo(C)',
    ],
    example: ['%t1 = and i32 %x, 4', '%t2 = icmp ne i32 %t1, 0', '%r = zext i1 %t2 to i32', 'ret i32 %r'],
  },
  'trunc-shift': {
    reason: 'the bits that the shift brings in are cut off',
    patterns: [
      'trunc ([lshr|ashr] n@(sext x), C) => ashr x, {min(C, W - 1)} if C + width(x) <= width(n)',
      'trunc (ashr (sext x), C) => ashr x, {min(C, W - 1)}',
      'trunc (lshr (zext x), C) => lshr x, {C} if C < width(x)',
      'trunc (lshr (trunc x), C) => trunc (lshr x, {C}) if C < W && clear(x, (mask(width(x)) ^ mask(W)) & mask(W + C))',
    ],
    example: ['%t1 = sext i32 %x to i64', '%t2 = lshr i64 %t1, 3', '%r = trunc i64 %t2 to i32', 'ret i32 %r'],
  },
  'trunc-to-bit': {
    reason: 'that gives the same bit with less work',
    patterns: [
      'trunc:i1 (shl C, x) => icmp eq x, 0 if (C & 1) == 1',
      'trunc:i1 (lshr C, x) => icmp eq x, {trailingZeros(C)} if isPowerOfTwo(C)',
      'trunc:i1 (lshr x, {W - 1}) => icmp slt x, 0',
      'trunc:i1 nuw (xor x, y) => icmp ne x, y',
      'icmp ne (and x, 1), 0 => trunc x',
    ],
    example: ['%t1 = shl i32 5, %x', '%r = trunc i32 %t1 to i1', 'ret i1 %r'],
  },
  'bitcast-same': {
    reason: 'a cast to the same type changes nothing',
    patterns: ['bitcast x => x'],
    example: ['%r = bitcast i32 %x to i32', 'ret i32 %r'],
  },
  'sext-unsigned': {
    reason: 'the value is not negative',
    effect: Effect.Canonicalises,
    patterns: ['sext x => zext nneg x if nonNegative(x)'],
    example: ['%half = lshr i32 %x, 1', '%r = sext i32 %half to i64', 'ret i64 %r'],
  },
  narrow: {
    reason: 'only the low bits are kept, and they can be computed in the narrow type',
    example: ['%a = sext i32 %x to i64', '%b = zext i32 %y to i64', '%m = mul nsw i64 %a, %b', '%r = trunc i64 %m to i32', 'ret i32 %r'],
  },
  widen: {
    reason: 'the same result can be computed in the wide type, with fewer casts',
    example: ['%a = trunc i64 %i to i32', '%b = trunc i64 %j to i32', '%k = add i32 %a, %b', '%r = zext i32 %k to i64', 'ret i64 %r'],
  },
});

export const foldWidths = withFirstOperand(
  op => isNumeric(op) && !isIntegerCast(op),
  (cast, { facts }) => replaced(cast.op === Op.Trunc ? RULES.narrow : RULES.widen, cast, inResultWidth(cast, facts)),
);

export const foldMaskedWidth = withFirstOperand(isIntegerBinary, (instruction, { facts }) =>
  replaced(RULES.narrow, instruction, inMaskedWidth(instruction, facts)),
);
