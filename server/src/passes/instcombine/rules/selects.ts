import { type RuleDeclaration, canonical, each, rule } from './declare';

/** Each operation, with the second operand that leaves the first as it is. */
const IDENTITIES = 'add/0 or/0 xor/0 sub/0 shl/0 lshr/0 ashr/0 mul/1 and/-1';

// prettier-ignore
export const SELECTS: readonly RuleDeclaration[] = [
  rule('select-true', 'the condition is true', 'select true, x, y => x'),
  rule('select-false', 'the condition is false', 'select false, x, y => y'),
  rule('select-same', 'both choices are the same', 'select c, x, x => x'),
  rule('select-poison', 'a choice that is poison or undef may be taken for the other',
    'select c, x, poison => x', 'select c, poison, x => x',
    'select c, x, undef => x if notPoison(x)', 'select c, undef, x => x if notPoison(x)',
    'select poison, x, y => poison', 'select undef, x, y => y if isConstant(y)', 'select undef, x, y => x'),
  rule('select-condition', 'the choice is the condition itself',
    'select c, true, false => c', 'select c, c, false => c', 'select c, true, c => c', 'select c, false, true => not c',
    'select c, c, true => true', 'select c, false, c => false',
    'select c, 1, 0 => zext c', 'select c, -1, 0 => sext c'),
  rule('select-not', 'exchanging the choices saves the negation',
    'select (not c), x, y => select c, y, x if W != 1 || !isConstant(x) && !isConstant(y)'),
  rule('select-nested', 'the inner choice is made by the same condition',
    'select c, (select c, x, y), z => select c, x, z',
    'select c, x, (select c, y, z) => select c, x, z',
    'select c, (select (not c), x, y), z => select c, y, z',
    'select c, x, (select (not c), y, z) => select c, x, y'),
  rule('select-equal', 'where the values are equal, either will do', 'select (icmp eq x, y), x, y => y', 'select (icmp ne x, y), x, y => x'),
  rule('select-min-max', 'it picks the lesser or the greater',
    each('ult/umin ule/umin ugt/umax uge/umax slt/smin sle/smin sgt/smax sge/smax', (p, pick) =>
      `select (icmp ${p} x, y), x, y => ${pick} x, y`),
    each('ult/umin/umax/0 slt/smin/smax/SMIN', (p, min, max, least) => [
      `select (icmp ${p} x, C1), x, C2 => ${min} x, C2 if C1 != ${least} && C2 == wrap(C1 - 1)`,
      `select (icmp ${p} x, C1), C2, x => ${max} x, C2 if C1 != ${least} && C2 == wrap(C1 - 1)`,
    ]),
    each('ugt/umin/umax/ONES sgt/smin/smax/SMAX', (p, min, max, most) => [
      `select (icmp ${p} x, C1), x, C2 => ${max} x, C2 if C1 != ${most} && C2 == wrap(C1 + 1)`,
      `select (icmp ${p} x, C1), C2, x => ${min} x, C2 if C1 != ${most} && C2 == wrap(C1 + 1)`,
    ])),
  rule('select-abs', 'it picks the absolute value',
    each('nsw/true /false', (flag, isPoison) => [
      `select (icmp slt x, C), (sub ${flag} 0, x), x => abs x, ${isPoison} if C <= 1 && W > 1`,
      `select (icmp sgt x, C), x, (sub ${flag} 0, x) => abs x, ${isPoison} if C == 0 || C == ONES`,
    ])),
  rule('select-sign', 'the sign bit can be shifted into place',
    'select (icmp sgt x, -1), 0, -1 => ashr x, {W - 1}',
    'select (icmp sgt x, -1), 0, 1 => lshr x, {W - 1}'),
  rule('select-bit', 'the bit that is tested is the difference between the choices',
    each('eq/C2/C3 ne/C3/C2', (p, first, second) => [
      `select (icmp ${p} n@(and x, C1), 0), ${first}, ${second} => xor n, C2 if isPowerOfTwo(C1) && (C2 ^ C3) == C1`,
    ]),
    each('or xor add', op => [
      `select (icmp eq n@(and x, C1), 0), y, (${op} y, C2) => ${op} y, (shl n, {trailingZeros(C2 / C1)})
        if isPowerOfTwo(C1) && isPowerOfTwo(C2) && C2 > C1`,
      `select (icmp eq n@(and x, C1), 0), y, (${op} y, C2) => ${op} y, (lshr n, {trailingZeros(C1 / C2)})
        if isPowerOfTwo(C1) && isPowerOfTwo(C2) && C2 < C1`,
      `select (icmp eq n@(and x, C), 0), y, (${op} y, C) => ${op} y, n if isPowerOfTwo(C)`,
      `select (icmp ne n@(and x, C), 0), (${op} y, C), y => ${op} y, n if isPowerOfTwo(C)`,
    ])),
  rule('select-count', 'the count gives the width for zero by itself',
    each('ctlz cttz', count => [['x, 0', 'x'], ['x, -1', '(not x)']].flatMap(([compared, counted]) =>
      [`${count} ${counted}, _`, `zext (${count} ${counted}, _)`, `trunc (${count} ${counted}, _)`].flatMap(before => [
        `select (icmp eq ${compared}), C, (${before}) => ${before.replace('_', 'false')} if C == width(x)`,
        `select (icmp ne ${compared}), (${before}), C => ${before.replace('_', 'false')} if C == width(x)`,
      ])))),
  rule('select-zero-amount', 'a rotation by zero gives the value anyway',
    each('fshl fshr', rotate => `select (icmp eq z, 0), x, (${rotate} x, x, z) => ${rotate} x, x, z`),
    'select (icmp eq z, 0), x, (fshl x, y, z) => fshl x, y, z if notPoison(y)',
    'select (icmp eq z, 0), y, (fshr x, y, z) => fshr x, y, z if notPoison(x)'),
  rule('select-clamp', 'the choices clamp the value to the narrow type',
    ['(xor (trunc (ashr x, {W - 1})), {SMAX})', '(select (icmp sgt x, -1), {SMAX}, {SMIN})',
      '(select (icmp slt x, 0), {SMIN}, {SMAX})'].map(limit =>
      `select (icmp ult (add x, C1), C2), (trunc x), ${limit} => trunc (smin (smax x, {-C1}), {C1 - 1}) if C1 == SMIN && C2 == 2 * C1`)),
  rule('select-zero-product', 'a product with zero is zero anyway', 'select (icmp eq x, 0), 0, (mul x, y) => mul x, y if notPoison(y)'),
  rule('select-shared-operation', 'both choices do the same thing, so the choice can come first',
    each('add mul and or xor smin smax umin umax', op =>
      `select c, n@(${op} x, y), m@(${op} x, z) => ${op} x, (select c, y, z) if oneUse(n) && oneUse(m)`),
    each('sub shl lshr ashr', op => [
      `select c, n@(${op} x, y), m@(${op} x, z) => ${op} x, (select c, y, z) if oneUse(n) && oneUse(m)`,
      `select c, n@(${op} y, x), m@(${op} z, x) => ${op} (select c, y, z), x if oneUse(n) && oneUse(m)`,
    ]),
    each('udiv urem', op => `select c, n@(${op} y, x), m@(${op} z, x) => ${op} (select c, y, z), x if oneUse(n) && oneUse(m)`),
    each('udiv urem sdiv srem', op =>
      `select c, n@(${op} x, y), m@(${op} x, z) => ${op} x, (select c, y, z) if oneUse(n) && oneUse(m) && notPoison(c)`),
    each('sdiv srem', op => `select c, n@(${op} y, x), m@(${op} z, x) => ${op} (select c, y, z), x if oneUse(n) && oneUse(m) && notPoison(c)`),
    'select c, n@(icmp p x, y), m@(icmp p x, z) => icmp p x, (select c, y, z) if oneUse(n) && oneUse(m)',
    each('zext sext trunc', cast => `select c, n@(${cast} x), m@(${cast} y) => ${cast} (select c, x, y) if oneUse(n) && oneUse(m)`)),
  rule('select-identity', 'where it is chosen, the operation changes nothing',
    each(IDENTITIES, (op, identity) => [
      `select c@(icmp eq y, ${identity}), (${op} x, y), z => select c, x, z`,
      `select c@(icmp ne y, ${identity}), z, (${op} x, y) => select c, z, x`,
    ])),
  canonical('select-logic', 'the other operand is never poison, so nothing needs guarding',
    'select c, x, false => and c, x if notPoison(x)',
    'select c, true, x => or c, x if notPoison(x)'),
  canonical('select-own-condition', 'the condition is known in each choice', 'select c, c, x => select c, true, x',
    'select c, x, c => select c, x, false'),
];
