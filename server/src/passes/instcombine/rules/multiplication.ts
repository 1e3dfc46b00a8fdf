import { type RuleDeclaration, canonical, each, rule } from './declare';

const GAINS = 'oneUse(n) && oneUse(m) || isConstant(y) && isConstant(z)';

export const MULTIPLICATION: readonly RuleDeclaration[] = [
  rule('mul-zero', 'anything times zero is zero', 'mul x, 0 => 0'),
  rule('mul-one', 'multiplying by one changes nothing', 'mul x, 1 => x'),
  rule('mul-bit', 'a one-bit product is an and', 'mul nsw x:i1, y => false', 'mul x:i1, y => and x, y'),
  rule('mul-minus-one', 'multiplying by minus one negates', 'mul nsw? x, -1 => sub nsw? 0, x'),
  rule(
    'mul-cancel',
    'the division was exact, so multiplying restores the value',
    each('udiv sdiv', div => [`mul (${div} exact x, y), y => x`, `mul (${div} exact x, C1), C2 => neg x if wrap(C1 + C2) == 0`]),
    each('lshr ashr', shift => `mul (${shift} exact x, C1), C2 => mul x, {C2 >> C1} if C1 < W && (C2 & mask(C1)) == 0`),
    'mul (udiv exact x, C1), C2 => mul x, {C2 / C1} if C1 != 0 && C2 % C1 == 0',
    'mul (sdiv exact x, C1), C2 => mul x, {signed(C2) / signed(C1)} if C1 != 0 && signed(C2) % signed(C1) == 0',
  ),
  rule(
    'mul-constants',
    'the two constants can be multiplied first',
    'mul nuw? (mul nuw? x, C1), C2 => mul nuw? x, {C1 * C2}',
    'mul (shl x, C1), C2 => mul x, {C2 << C1} if C1 < W',
    'mul (neg x), C => mul x, {-C}',
    'mul (shl C1, x), C2 => shl {C1 * C2}, x',
  ),
  rule(
    'mul-power-of-two',
    'multiplying by a power of two is a shift',
    'mul nuw? nsw? x, C => shl nuw? nsw? x, {trailingZeros(C)} if isPowerOfTwo(C) && C != SMIN',
    'mul nuw? x, C => shl nuw? x, {trailingZeros(C)} if isPowerOfTwo(C)',
    'mul nuw? x, (shl 1, y) => shl nuw? x, y',
  ),
  rule(
    'mul-signs',
    'the signs of the factors cancel',
    'mul (neg x), (neg y) => mul x, y',
    'mul (abs x, _), (abs x, _) => mul x, x if notUndef(x)',
    'mul (neg x), n@(sub y, z) => mul x, (sub z, y) if oneUse(n)',
    'mul (mul (neg x), y), (neg z) => mul (mul x, y), z',
    'mul n@(mul x, C), m@(neg y) => mul (mul x, {-C}), y if oneUse(n) && oneUse(m)',
    'neg (mul x, C) => mul x, {-C}',
  ),
  rule(
    'mul-boolean',
    'a factor that is zero or one only chooses',
    'mul (zext b:i1), (zext c:i1) => zext (and b, c)',
    'mul (sext b:i1), (sext c:i1) => zext (and b, c)',
    'mul (zext b:i1), (sext c:i1) => sext (and b, c)',
    'mul (zext b:i1), x => select b, x, 0',
    'mul (sext b:i1), C => select b, {-C}, 0',
    'mul x, y => and x, y if clear(x, ONES - 1) && clear(y, ONES - 1)',
  ),
  rule(
    'factor',
    'the operand that both sides share can be factored out',
    each(
      'add/mul sub/mul or/and xor/and and/or umin/umax umax/umin smin/smax smax/smin',
      (outer, inner) => `${outer} n@(${inner} x, y), m@(${inner} x, z) => ${inner} x, (${outer} y, z) if ${GAINS}`,
    ),
    each('add sub and or xor', outer => `${outer} n@(shl y, x), m@(shl z, x) => shl (${outer} y, z), x if ${GAINS}`),
    each('and or xor', outer =>
      each('lshr ashr', shift => `${outer} n@(${shift} y, x), m@(${shift} z, x) => ${shift} (${outer} y, z), x if ${GAINS}`),
    ),
    each('and or xor', outer =>
      each(
        'shl lshr ashr',
        shift =>
          `${outer} k@(${outer} n@(${shift} y, x), w), m@(${shift} z, x) => ${outer} (${shift} (${outer} y, z), x), w
        if oneUse(k) && oneUse(n) && oneUse(m)`,
      ),
    ),
    each('umin umax smin smax', pick => `${pick} n@(${pick} x, y), m@(${pick} x, z) => ${pick} n, z if oneUse(m)`),
  ),
  rule(
    'mul-by-hand',
    'these are the partial products of one multiplication',
    [
      ['x', 'y'],
      ['x', '(and y, M)'],
      ['(and x, M)', 'y'],
      ['(and x, M)', '(and y, M)'],
    ].flatMap(([x, y]) => [
      `add (shl (add (mul (lshr y, C), ${x}), (mul (lshr x, C), ${y})), C), (mul (and x, M), (and y, M)) => mul x, y
        if 2 * C == W && M == mask(C)`,
    ]),
  ),
  rule('mul-sign', 'multiplying by the sign gives the absolute value', 'mul (or (ashr x, {W - 1}), 1), x => abs x, false'),
  rule(
    'mul-unit',
    'a factor that is one or minus one only chooses the sign',
    'mul n@(select c, 1, -1), x => select c, x, (neg x) if oneUse(n) && W > 1',
    'mul n@(select c, -1, 1), x => select c, (neg x), x if oneUse(n) && W > 1',
  ),
  rule(
    'mul-min-max',
    'the lesser and the greater of two values are those values',
    each('smin/smax umin/umax', (min, max) => each('mul add and or xor', op => `${op} (${min} x, y), (${max} x, y) => ${op} x, y`)),
  ),
  rule(
    'mul-selects',
    'the operands are the same two values, in either order',
    each('mul add and or xor smin smax umin umax uadd.sat sadd.sat', op => `${op} (select c, x, y), (select c, y, x) => ${op} x, y`),
  ),
  canonical('mul-sum', 'the constant is usually added last', 'mul (add x, C1), C2 => add (mul x, C2), {C1 * C2}'),
];
