import { type RuleDeclaration, canonical, each, rule } from './declare';

const REVERSALS = 'bswap bitreverse',
  IS_POWER = 'isPowerOfTwo(W)';

export const BIT_COUNTS: readonly RuleDeclaration[] = [
  rule(
    'reverse-twice',
    'reversing twice restores the order',
    each(REVERSALS, reverse => [
      `${reverse} (${reverse} x) => x`,
      ...each('and or xor', op => [
        `${reverse} (${op} (${reverse} x), y) => ${op} x, (${reverse} y)`,
        `${op} n@(${reverse} x), m@(${reverse} y) => ${reverse} (${op} x, y) if oneUse(n) && oneUse(m)`,
      ]),
    ]),
    'bitreverse (shl (bitreverse x), y) => lshr x, y',
    'bitreverse (lshr (bitreverse x), y) => shl x, y',
    'bitreverse x:i1 => x',
  ),
  rule(
    'ctpop-order',
    'the order of the bits does not change their number',
    each(REVERSALS, reverse => `ctpop (${reverse} x) => ctpop x`),
    each('fshl fshr', rotate => `ctpop (${rotate} x, x, y) => ctpop x`),
    'ctpop (shl nuw x, y) => ctpop x',
    'ctpop (lshr exact x, y) => ctpop x',
  ),
  rule('ctpop-known', 'the value has at most one bit set', 'ctpop x => x if clear(x, ONES - 1)', 'ctpop x => 1 if powerOfTwo(x)'),
  rule(
    'ctpop-parts',
    'the bits can be counted at once',
    'add (ctpop x), (ctpop y) => ctpop (or disjoint x, y) if disjoint(x, y)',
    'sub {W}, (ctpop (not x)) => ctpop x',
    'add (ctpop (not x)), C => sub {C + W}, (ctpop x)',
    'sub C, (ctpop (not x)) => add (ctpop x), {C - W}',
    'ctpop (and (not x), (add x, -1)) => cttz x, false',
    'ctpop (or x, (neg x)) => sub {W}, (cttz x, false)',
  ),
  rule(
    'count-reversed',
    'reversing exchanges leading and trailing zeros',
    'ctlz (bitreverse x), C => cttz x, C',
    'cttz (bitreverse x), C => ctlz x, C',
  ),
  rule(
    'cttz-lowest-bit',
    'the operation keeps the lowest bit that is set',
    'cttz (neg x), C => cttz x, C',
    'cttz (abs x, _), C => cttz x, C',
    'cttz (and x, (neg x)), C => cttz x, C',
    'cttz (select c, x, (neg x)), C => cttz x, C',
    'cttz (select c, (neg x), x), C => cttz x, C',
  ),
  rule(
    'count-shifted',
    'the count follows from the amount of the shift',
    'cttz (shl C, x), _ => x if (C & 1) == 1',
    'ctlz (lshr C, x), _ => x if C >= SMIN',
    'cttz (shl C, x), true => add x, {trailingZeros(C)} if C != 0',
    'ctlz (lshr C, x), true => add x, {leadingZeros(C)}',
    'cttz (lshr exact C, x), true => sub {trailingZeros(C)}, x if C != 0',
    'ctlz (shl nuw C, x), true => sub {leadingZeros(C)}, x',
    'shl 1, (cttz x, _) => and x, (neg x) if notUndef(x)',
    each('ctlz cttz', count => [`${count} x:i1, true => false`, `${count} x:i1, false => not x`]),
  ),
  rule(
    'count-lowest-bit',
    'the position of the lowest bit is the number of trailing zeros',
    `xor (ctlz (and x, (neg x)), true), {W - 1} => cttz x, true if ${IS_POWER}`,
    'sub {W - 1}, (ctlz (and x, (neg x)), true) => cttz x, true',
  ),
  rule(
    'funnel-by-zero',
    'a funnel shift by a multiple of the width gives one operand',
    'fshl x, y, C => x if C % W == 0',
    'fshr x, y, C => y if C % W == 0',
    `fshl x, y, z => x if ${IS_POWER} && clear(z, W - 1)`,
    `fshr x, y, z => y if ${IS_POWER} && clear(z, W - 1)`,
    each('fshl fshr', funnel => `${funnel} C, C, z => C if C == 0 || C == ONES`),
  ),
  rule(
    'funnel-half',
    'one half of the funnel adds nothing',
    'fshl x, 0, C => shl x, {C % W}',
    'fshl 0, x, C => lshr x, {W - C % W} if C % W != 0',
  ),
  rule(
    'funnel-amount',
    'a funnel shift takes its amount modulo the width already',
    each('fshl fshr', funnel => [
      `${funnel} x, y, (and z, C) => ${funnel} x, y, z if ${IS_POWER} && (C & W - 1) == W - 1`,
      `${funnel} x, y, (urem z, {W}) => ${funnel} x, y, z`,
    ]),
    each('fshl/fshr fshr/fshl', (rotate, back) => `${rotate} x, x, (sub C, z) => ${back} x, x, z if ${IS_POWER} && C % W == 0`),
  ),
  rule(
    'funnel-by-hand',
    'the two shifts together are a funnel shift',
    each('or add xor', op => `${op} (shl x, C1), (lshr y, C2) => fshl x, y, C1 if C1 + C2 == W && C1 != 0 && C2 != 0`),
    each('shl/lshr/fshl lshr/shl/fshr', (first, second, funnel) => {
      const halves = funnel === 'fshl' ? 'x, y' : 'y, x',
        masked = (amount: string): string => `(and ${amount}, {W - 1})`;
      return [
        `or (${first} x, z), (${second} y, (sub {W}, z)) => ${funnel} ${halves}, z`,
        `or (${first} x, ${masked('z')}), (${second} x, ${masked('(sub C, z)')}) => ${funnel} x, x, z if ${IS_POWER} && C % W == 0`,
        `or (${first} x, (zext (and z, C1))), (${second} x, (zext (and (neg z), C1))) => ${funnel} x, x, (zext z)
          if ${IS_POWER} && C1 == W - 1`,
        `trunc (or (${first} (zext x), n@(and z, C1)), (${second} (zext x), (sub C2, n))) => ${funnel} x, x, (trunc z)
          if isPowerOfTwo(C2) && C2 == width(x) && C1 == C2 - 1`,
        `trunc (or (${first} (zext x), (and z, C)), (${second} (zext x), (and (neg z), C))) => ${funnel} x, x, (trunc z)
          if isMask(C) && C == width(x) - 1`,
        `or (${first} x, z), (${second} x, ${masked('(sub C, z)')}) => ${funnel} x, x, z if ${IS_POWER} && C % W == 0`,
      ];
    }),
  ),
  canonical(
    'funnel-constant',
    'a funnel shift by a constant usually goes left, by less than the width',
    'fshr x, y, C => fshl x, y, {W - C % W} if C % W != 0',
    'fshl x, y, C => fshl x, y, {C % W} if C >= W',
  ),
];
