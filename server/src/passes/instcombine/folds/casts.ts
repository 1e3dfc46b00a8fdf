/** `trunc`, `zext` and `sext`. */
import { Op } from '../../../ir/opcodes';
import { Effect } from '../../finding';
import { inMaskedWidth, inResultWidth } from '../algorithms/widths';
import { type Fold, replaced, rules } from '../rule';

export const RULES = rules({
  'trunc-zext': {
    reason: 'it cuts off bits that were added',
    patterns: ['trunc (zext x) => [x|zext x|trunc x]'],
    example: [],
  },
  'trunc-sext': {
    reason: 'it cuts off bits that were added',
    patterns: ['trunc (sext x) => [x|sext x|trunc x]'],
    example: [],
  },
  'trunc-twice': {
    reason: 'the two truncations can be one',
    patterns: ['trunc nuw? nsw? (trunc nuw? nsw? x) => trunc nuw? nsw? x'],
    example: [],
  },
  'zext-twice': {
    reason: 'the two extensions can be one',
    patterns: ['zext (zext nneg? x) => zext nneg? x'],
    example: [],
  },
  'sext-twice': {
    reason: 'the two extensions can be one',
    patterns: ['sext (sext x) => sext x'],
    example: [],
  },
  'sext-zext': {
    reason: 'a zero-extended value has no sign to extend',
    patterns: ['sext (zext nneg? x) => zext nneg? x'],
    example: [],
  },
  'extend-trunc': {
    reason: 'the truncation lost nothing',
    patterns: [
      'zext (trunc nuw x) => [x|zext x|trunc x]',
      'zext (trunc x) => [x|zext x|trunc x] if clear(x, mask(width(x)) ^ mask(W))',
      '[[sext|zext nneg]] (trunc nsw x) => [x|sext x|trunc x]',
      'sext (trunc x) => [x|sext x|trunc x] if signBits(x, width(x) - W + 1)',
    ],
    example: [],
  },
  'zext-trunc': {
    reason: 'narrowing and widening again only clears the high bits',
    patterns: ['zext n@(trunc x) => and x, {mask(width(n))}'],
    example: [],
  },
  'sext-trunc-shift': {
    reason: 'the bits that are kept are the high ones, so a signed shift does it all',
    patterns: [
      'sext (trunc (lshr x, C)) => ashr x, C if C + W == width(x)',
      'sext (trunc (lshr x, C)) => [sext|trunc] (ashr x, C) if C + W == width(x)',
    ],
    example: [],
  },
  'extend-sign-test': {
    reason: 'the sign bit can be shifted into place',
    patterns: ['zext (icmp slt x, 0) => lshr x, {W - 1}', 'sext (icmp slt x, 0) => ashr x, {W - 1}'],
    example: [],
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
    example: [],
  },
  'trunc-shift': {
    reason: 'the bits that the shift brings in are cut off',
    patterns: [
      'trunc ([lshr|ashr] n@(sext x), C) => ashr x, {min(C, W - 1)} if C + width(x) <= width(n)',
      'trunc (ashr (sext x), C) => ashr x, {min(C, W - 1)}',
      'trunc (lshr (zext x), C) => lshr x, {C} if C < width(x)',
      'trunc (lshr (trunc x), C) => trunc (lshr x, {C}) if C < W && clear(x, (mask(width(x)) ^ mask(W)) & mask(W + C))',
    ],
    example: [],
  },
  'trunc-to-bit': {
    reason: 'the low bit is the result of a simpler test',
    patterns: [
      'trunc:i1 (shl C, x) => icmp eq x, 0 if (C & 1) == 1',
      'trunc:i1 (lshr C, x) => icmp eq x, {trailingZeros(C)} if isPowerOfTwo(C)',
      'trunc:i1 (lshr x, {W - 1}) => icmp slt x, 0',
      'trunc:i1 nuw (xor x, y) => icmp ne x, y',
      'icmp ne (and x, 1), 0 => trunc x',
    ],
    example: [],
  },
  'bitcast-same': {
    reason: 'a cast to the same type changes nothing',
    patterns: ['bitcast x => x'],
    example: [],
  },
  'sext-unsigned': {
    reason: 'the value is not negative',
    effect: Effect.Canonicalises,
    patterns: ['sext x => zext nneg x if nonNegative(x)'],
    example: [],
  },
  narrow: {
    reason: 'the narrow type holds all the bits that matter',
    example: ['%a = sext i32 %x to i64', '%b = zext i32 %y to i64', '%m = mul nsw i64 %a, %b', '%r = trunc i64 %m to i32', 'ret i32 %r'],
  },
  widen: {
    reason: 'the wide type does as well, without the casts',
    example: ['%a = trunc i64 %i to i32', '%b = trunc i64 %j to i32', '%k = add i32 %a, %b', '%r = zext i32 %k to i64', 'ret i64 %r'],
  },
});

export const foldWidths: Fold = (cast, { facts }) =>
  replaced(cast.op === Op.Trunc ? RULES.narrow : RULES.widen, cast, inResultWidth(cast, facts));

export const foldMaskedWidth: Fold = (instruction, { facts }) => replaced(RULES.narrow, instruction, inMaskedWidth(instruction, facts));
