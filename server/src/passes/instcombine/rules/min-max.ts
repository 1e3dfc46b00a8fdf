import { type RuleDeclaration, canonical, each, rule } from './declare';

/** Each with its opposite, the predicate under which it gives its first operand, and how it reads a constant. */
const PICKS = 'umin/umax/ule/wrap umax/umin/uge/wrap smin/smax/sle/signed smax/smin/sge/signed';

export const MIN_MAX: readonly RuleDeclaration[] = [
  rule(
    'min-max-self',
    'both operands are the same',
    each(PICKS, pick => `${pick} x, x => x`),
  ),
  rule(
    'min-max-absorb',
    'the inner choice already takes this value into account',
    each(PICKS, (pick, opposite) => [`${pick} n@(${pick} x, y), x => n`, `${pick} (${opposite} x, y), x => x`]),
  ),
  rule(
    'min-max-known',
    'it is known which operand wins',
    each(PICKS, (pick, _, p) => `${pick} x, y => x if holdsInStep(x, ${p}, y)`),
  ),
  rule(
    'min-max-constants',
    'the constants can be compared first',
    each(PICKS, (pick, _, __, read) => `${pick} (${pick} x, C1), C2 => ${pick} x, {${pick.slice(1)}(${read}(C1), ${read}(C2))}`),
  ),
  rule(
    'min-max-extensions',
    'the choice can be made before widening',
    each(PICKS, pick => [
      `${pick} n@(sext x), m@(sext y) => sext (${pick} x, y) if oneUse(n) && oneUse(m)`,
      `${pick} n@(zext x), m@(zext y) => zext (u${pick.slice(1)} x, y) if oneUse(n) && oneUse(m)`,
    ]),
  ),
  rule(
    'min-max-complements',
    'one complement does for both operands',
    each(PICKS, (pick, opposite) => `${pick} n@(not x), m@(not y) => not (${opposite} x, y) if oneUse(n) && oneUse(m)`),
  ),
  rule(
    'min-max-same-term',
    'the term that both operands add can be added afterwards',
    each(
      'umin/nuw umax/nuw smin/nsw smax/nsw',
      (pick, flag) => `${pick} n@(add ${flag} x, z), m@(add ${flag} y, z) => add ${flag} (${pick} x, y), z if oneUse(n) && oneUse(m)`,
    ),
    each('umin umax', pick => `${pick} n@(shl nuw x, z), m@(shl nuw y, z) => shl nuw (${pick} x, y), z if oneUse(n) && oneUse(m)`),
  ),
  rule('abs-known', 'the sign of the value is known', 'abs x, _ => x if nonNegative(x)', 'abs x, _ => neg x if is(x, slt, 1) && W > 1'),
  rule(
    'abs-sign',
    'the sign of the operand does not matter',
    'abs n@(abs x, _), _ => n',
    'abs (neg x), C => abs x, C',
    'abs (select c, x, (neg x)), C => abs x, C',
    'abs (select c, (neg x), x), C => abs x, C',
    'abs (mul (abs x, _), y), _ => abs (mul x, y), false',
    'smax x, (neg x) => abs x, false',
  ),
  rule(
    'abs-by-hand',
    'these steps compute the absolute value',
    'xor (add x, (ashr x, {W - 1})), (ashr x, {W - 1}) => abs x, false',
    'sub (xor x, (ashr x, {W - 1})), (ashr x, {W - 1}) => abs x, false',
  ),
  rule(
    'saturate-zero',
    'adding or subtracting zero changes nothing',
    each('uadd sadd usub ssub ushl sshl', op => `${op}.sat x, 0 => x`),
  ),
  rule(
    'saturate-limit',
    'the result is always the limit',
    'uadd.sat x, -1 => -1',
    'uadd.sat x, (not x) => -1',
    'usub.sat x, y => 0 if holdsInStep(x, ule, y)',
    'ssub.sat x, x => 0',
    each('ushl sshl', op => `${op}.sat 0, x => 0`),
  ),
  rule(
    'saturate-never',
    'the operands cannot reach the limit',
    'uadd.sat x, C => add x, C if is(x, ule, ONES - C)',
    'uadd.sat x, C => -1 if is(x, uge, ONES - C)',
    'uadd.sat x, y => add x, y if nonNegative(x) && nonNegative(y) || disjoint(x, y)',
    'usub.sat x, y => sub x, y if holds(x, uge, y)',
    'sadd.sat x, C => add x, C if C < SMIN ? is(x, sle, SMAX - C) : is(x, sge, SMIN - C)',
    'sadd.sat x, y => add x, y if signBits(x, 2) && signBits(y, 2) || nonNegative(x) && is(y, slt, 0)',
    'ssub.sat x, y => sub x, y if signBits(x, 2) && signBits(y, 2) || nonNegative(x) && nonNegative(y) || is(x, slt, 0) && is(y, slt, 0)',
  ),
  rule(
    'saturate-constants',
    'the two constants can be added first',
    each('uadd usub', op => `${op}.sat (${op}.sat x, C1), C2 => ${op}.sat x, {min(C1 + C2, ONES)}`),
    'sadd.sat (sadd.sat x, C1), C2 => sadd.sat x, {C1 + C2} if (C1 ^ C2) < SMIN && fitsSigned(signed(C1) + signed(C2))',
  ),
  rule(
    'saturate-by-hand',
    'these steps compute a saturating sum or difference',
    'sub (umax x, y), y => usub.sat x, y',
    'sub x, (umin x, y) => usub.sat x, y',
    'add (umax x, C1), C2 => usub.sat x, C1 if wrap(C1 + C2) == 0',
    'add (umin x, (not y)), y => uadd.sat x, y',
    'add (umin x, C1), C2 => uadd.sat x, C2 if (C1 ^ C2) == ONES',
    'add (usub.sat x, y), y => umax x, y',
    'sub x, (usub.sat x, y) => umin x, y',
  ),
  rule(
    'saturate-narrow',
    'clamping the wide result to the narrow type is a saturating operation',
    each('add sub', op => [
      `smax (smin (${op} (sext x), (sext y)), C1), C2 => sext (s${op}.sat x, y) if C1 == mask(width(x) - 1) && (C1 ^ C2) == ONES`,
      `smin (smax (${op} (sext x), (sext y)), C2), C1 => sext (s${op}.sat x, y) if C1 == mask(width(x) - 1) && (C1 ^ C2) == ONES`,
    ]),
  ),
  rule(
    'three-way-known',
    'it is known how the operands compare',
    each('u s', sign => [
      `${sign}cmp x, x => 0`,
      `${sign}cmp x, y => -1 if holdsInStep(x, ${sign}lt, y)`,
      `${sign}cmp x, y => 1 if holdsInStep(x, ${sign}gt, y)`,
    ]),
  ),
  rule(
    'three-way-test',
    'the operands can be compared directly',
    each('u s', sign => [
      `icmp p (${sign}cmp x, y), 0 => icmp {${sign === 's' ? 'p' : 'toUnsigned(p)'}} x, y if !isUnsigned(p)`,
      `neg (${sign}cmp x, y) => ${sign}cmp y, x`,
      `sext (${sign}cmp x, y) => ${sign}cmp x, y`,
    ]),
  ),
  canonical('saturate-constant', 'a constant is usually added', 'ssub.sat x, C => sadd.sat x, {-C} if C != SMIN'),
];
