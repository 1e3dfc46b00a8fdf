import { type RuleDeclaration, each, rule } from './declare';

const EQUALITY = 'isEquality(p)';

/** Each flag against wrapping, with the predicates that can rely on it. */
const EXACT = [
  ['nuw', '!isSigned(p)'],
  ['nsw', '!isUnsigned(p)'],
];
const whenExact = (cases: (flag: string, guard: string) => string[]): string[] => EXACT.flatMap(([flag, guard]) => cases(flag, guard));

export const COMPARISONS: readonly RuleDeclaration[] = [
  rule('icmp-self', 'a value equals itself', 'icmp p x, x => {p & eq}'),
  rule(
    'icmp-extensions',
    'both sides can be compared before they are widened',
    'icmp p (zext x), (zext y) => icmp {toUnsigned(p)} x, y',
    'icmp p (sext x), (sext y) => icmp p x, y',
    'icmp p (zext nneg x), (sext y) => icmp p x, y',
    'icmp p (zext x), (zext y) => icmp {toUnsigned(p)} (zext:y x), y',
    'icmp p (sext x), (sext y) => icmp p (sext:y x), y',
    'icmp p (zext b:i1), (sext c:i1) => icmp p (or b, c), false if isEquality(p)',
  ),
  rule(
    'icmp-truncations',
    'the truncations lose nothing',
    'icmp p (trunc nuw x), (trunc nuw y) => icmp p x, y if !isSigned(p)',
    'icmp p (trunc nsw x), (trunc nsw y) => icmp p x, y',
    'icmp p (trunc x), (trunc y) => icmp p x, y if !isSigned(p) && clear(x, mask(width(x)) ^ ONES) && clear(y, mask(width(y)) ^ ONES)',
    'icmp p (trunc x), (trunc y) => icmp p x, y if signBits(x, width(x) - W + 1) && signBits(y, width(y) - W + 1)',
    'icmp p (trunc nuw x), (trunc nuw y) => icmp p x, (zext:x y) if !isSigned(p)',
    'icmp p (trunc nsw x), (trunc nsw y) => icmp p x, (sext:x y)',
    'icmp p (trunc x), (zext y) => icmp p x, (zext:x y) if !isSigned(p) && clear(x, mask(width(x)) ^ ONES)',
    'icmp p (trunc nuw x), (zext y) => icmp p x, (zext:x y) if !isSigned(p)',
    'icmp p (trunc nsw x), (sext y) => icmp p x, (sext:x y)',
  ),
  rule('icmp-complements', 'complementing both sides turns the comparison round', 'icmp p (not x), (not y) => icmp p y, x'),
  rule(
    'icmp-same-term',
    'the same term on both sides cancels',
    each('add xor', op => [
      `icmp p (${op} x, z), (${op} y, z) => icmp p x, y if ${EQUALITY}`,
      `icmp p (${op} x, y), x => icmp p y, 0 if ${EQUALITY}`,
    ]),
    `icmp p (sub x, z), (sub y, z) => icmp p x, y if ${EQUALITY}`,
    `icmp p (sub z, x), (sub z, y) => icmp p x, y if ${EQUALITY}`,
    `icmp p (sub x, y), x => icmp p y, 0 if ${EQUALITY}`,
    whenExact((flag, guard) => [
      `icmp p (add ${flag} x, z), (add ${flag} y, z) => icmp p x, y if ${guard}`,
      `icmp p (sub ${flag} x, z), (sub ${flag} y, z) => icmp p x, y if ${guard}`,
      `icmp p (sub ${flag} z, x), (sub ${flag} z, y) => icmp p y, x if ${guard}`,
      `icmp p (add ${flag} x, y), x => icmp p y, 0 if ${guard}`,
      `icmp p (sub ${flag} x, y), x => icmp p 0, y if ${guard}`,
    ]),
    'icmp p (sub x, y), x => icmp p y, x if p == ugt || p == ule',
    'icmp p (xor x, {SMIN}), (xor y, {SMIN}) => icmp {isSigned(p) ? toUnsigned(p) : toSigned(p)} x, y',
    'icmp p (xor x, {SMAX}), (xor y, {SMAX}) => icmp {isSigned(p) ? toUnsigned(p) : toSigned(p)} y, x',
  ),
  rule(
    'icmp-offsets',
    'only the difference of the two constants counts',
    each(
      'add/- xor/^',
      (op, sign) =>
        `icmp p n@(${op} x, C1), m@(${op} y, C2) => icmp p (${op} x, {C1 ${sign} C2}), y if ${EQUALITY} && oneUse(n) && oneUse(m)`,
    ),
    'icmp p (add nuw x, C1), (add nuw y, C2) => icmp p (add nuw x, {C1 - C2}), y if !isSigned(p) && C1 > C2',
    'icmp p (add nsw x, C1), (add nsw y, C2) => icmp p (add nsw x, {C1 - C2}), y if isSigned(p) && C1 < SMIN && C1 > C2',
    'icmp p (add nsw x, C1), (add nsw y, C2) => icmp p (add nsw x, {C1 - C2}), y if isSigned(p) && C1 >= SMIN && C1 < C2',
  ),
  rule(
    'icmp-off-by-one',
    'a strict comparison with one more is a loose one without it',
    'icmp sle (add nsw x, 1), y => icmp slt x, y if W > 1',
    'icmp sgt (add nsw x, 1), y => icmp sge x, y if W > 1',
    'icmp slt (add nsw x, -1), y => icmp sle x, y',
    'icmp sge (add nsw x, -1), y => icmp sgt x, y',
    'icmp ule (add nuw x, 1), y => icmp ult x, y',
    'icmp ugt (add nuw x, 1), y => icmp uge x, y',
    'icmp ult (add x, -1), y => icmp ule x, y if nonZero(x)',
    'icmp uge (add x, -1), y => icmp ugt x, y if nonZero(x)',
  ),
  rule(
    'icmp-same-factor',
    'scaling both sides alike, without loss, changes no comparison',
    whenExact((flag, guard) => [
      `icmp p (shl ${flag} x, z), (shl ${flag} y, z) => icmp p x, y${flag === 'nuw' ? ` if ${guard}` : ''}`,
      `icmp p (mul ${flag} x, z), (mul ${flag} y, z) => icmp p x, y if ${flag === 'nuw' ? guard : EQUALITY} && nonZero(z)`,
    ]),
    'icmp p (mul nsw x, z), (mul nsw y, z) => icmp p x, y if isSigned(p) && is(z, sgt, 0)',
    'icmp p (mul nsw x, z), (mul nsw y, z) => icmp p y, x if isSigned(p) && is(z, slt, 0)',
    `icmp p (mul x, C), (mul y, C) => icmp p x, y if ${EQUALITY} && (C & 1) == 1`,
    each('lshr udiv', op => `icmp p (${op} exact x, z), (${op} exact y, z) => icmp p x, y if !isSigned(p)`),
    'icmp p (ashr exact x, z), (ashr exact y, z) => icmp p x, y',
    `icmp p (sdiv exact x, z), (sdiv exact y, z) => icmp p x, y if ${EQUALITY} || is(z, sgt, 0)`,
    `icmp p (shl 1, x), (shl 1, y) => icmp p x, y if !isSigned(p)`,
  ),
  rule(
    'icmp-permutations',
    'moving the bits of both sides alike changes no equality',
    each('bswap bitreverse', op => `icmp p (${op} x), (${op} y) => icmp p x, y if ${EQUALITY}`),
    each('fshl fshr', op => `icmp p (${op} x, x, z), (${op} y, y, z) => icmp p x, y if ${EQUALITY}`),
  ),
  rule(
    'icmp-shifted-masks',
    'the two shifts of a bit test can be one',
    `icmp p (and n@(lshr x, C1), m@(shl y, C2)), 0 => icmp p (and (lshr x, {C1 + C2}), y), 0
      if ${EQUALITY} && C1 + C2 < W && oneUse(n) && oneUse(m)`,
    each(
      'lshr/shl shl/lshr',
      (first, second) =>
        `icmp p (and (${first} x, (sub C1, z)), (${second} y, (add z, C2))), 0 => icmp p (and (${first} x, {C1 + C2}), y), 0
      if ${EQUALITY} && wrap(C1 + C2) < W`,
    ),
  ),
  rule(
    'icmp-under-mask',
    'a value is unchanged by a mask just where it has no other bit',
    `icmp p (and x, C), x => icmp {p == eq ? ule : ugt} x, C if ${EQUALITY} && isMask(C)`,
    `icmp p n@(and x, C), x => icmp p (and x, {~C}), 0 if ${EQUALITY} && oneUse(n)`,
    ['(lshr -1, y)', '(not (shl -1, y))', '(add (shl 1, y), -1)', '(zext (lshr -1, y))'].map(
      mask => `icmp p (and x, m@${mask}), x => icmp {p == eq || p == uge ? ule : ugt} x, m if ${EQUALITY} || p == ult || p == uge`,
    ),
  ),
  rule(
    'icmp-above-mask',
    'a value is above a mask of low bits just where a shift leaves some',
    each('ugt/ne ule/eq', (p, test) =>
      ['(not (shl -1, y))', '(add (shl 1, y), -1)'].map(mask => `icmp ${p} x, n@${mask} => icmp ${test} (lshr x, y), 0 if oneUse(n)`),
    ),
  ),
  rule(
    'icmp-overflow',
    'this is how an overflow is tested for',
    'icmp p (add x, y), x => icmp {p == ult ? ugt : ule} x, (not y) if (p == ult || p == uge) && isConstant(y)',
    `icmp p (ashr (shl x, C), C), x => icmp {p == eq ? ult : uge} (add x, {1 << W - 1 - C}), {1 << W - C} if ${EQUALITY} && C > 0 && C < W`,
    `icmp p (sext n@(trunc x)), x => icmp {p == eq ? ult : uge} (add x, {1 << width(n) - 1}), {1 << width(n)} if ${EQUALITY}`,
    `icmp p (zext n@(trunc x)), x => icmp {p == eq ? ult : uge} x, {1 << width(n)} if ${EQUALITY}`,
    `icmp p (lshr (shl x, C), C), x => icmp {p == eq ? ule : ugt} x, {ONES >> C} if ${EQUALITY} && C < W`,
  ),
  rule(
    'icmp-high-bits',
    'only the high bits are compared',
    each(
      'lshr ashr',
      shift => `icmp p n@(${shift} x, C), m@(${shift} y, C) => icmp {p == eq ? ult : uge} (xor x, y), {1 << C}
      if ${EQUALITY} && C < W && oneUse(n) && oneUse(m)`,
    ),
  ),
  rule(
    'icmp-scaled-down',
    'dividing or shifting a value that is not zero makes it smaller',
    each('eq/false ne/true ult/true uge/false', (p, result) => [
      `icmp ${p} (lshr x, y), x => ${result} if nonZero(y) && nonZero(x)`,
      `icmp ${p} (udiv x, C), x => ${result} if C > 1 && nonZero(x)`,
    ]),
    each('ule/true ugt/false', (p, result) => [
      `icmp ${p} (udiv (mul x, C1), C2), x => ${result} if C1 <= C2`,
      `icmp ${p} (lshr (mul x, C1), C2), x => ${result} if C2 < W && C1 <= 1 << C2`,
      `icmp ${p} (udiv (shl x, C1), C2), x => ${result} if C1 < W && 1 << C1 <= C2`,
    ]),
  ),
  rule(
    'icmp-remainder',
    'a remainder is smaller than its divisor',
    'icmp p (urem x, y), y => {p == ne || p == slt || p == sle ? 1 : 0} if isSigned(p) && nonNegative(y)',
    'icmp slt (srem x, y), y => icmp sgt y, -1',
    'icmp sgt (srem x, y), y => icmp slt y, 0',
  ),
];
