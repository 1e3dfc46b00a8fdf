import { type RuleDeclaration, canonical, each, rule } from './declare';

/** A guard: the float `n` holds every value of the integer `x`, which has so many sign bits. */
export const convertsExactly = (signBits = 0): string => `width(x) <= 53 && representable(n, Number(mask(width(x) - ${signBits})))`;

/** A guard: no type reads the constant as a zero that it is not. */
export const isNotFlushed = (constant: string): string => `(exactSubnormals() || ${constant} == 0.0 || Math.abs(${constant}) > 1e-4)`;

/** A guard: the number is far from the ends of the range of `x`. */
const isModerate = (number: string): string => `Math.abs(Math.log2(Math.abs(${number}))) < (width(x) > 16 ? 120.0 : 14.0)`;

export const FLOAT_ARITHMETIC: readonly RuleDeclaration[] = [
  rule('fadd-negative-zero', 'adding negative zero changes nothing', 'fadd x, -0.0 => x', 'fsub x, 0.0 => x'),
  rule(
    'fadd-zero',
    'adding zero changes at most the sign of a zero, which does not matter here',
    'fadd nsz x, 0.0 => x',
    'fsub nsz x, -0.0 => x',
    'fadd x, 0.0 => x if never(x, nzero)',
    'fsub x, -0.0 => x if never(x, nzero)',
  ),
  rule(
    'fadd-cancel',
    'a number less itself is zero, and a NaN is ruled out',
    'fsub nnan x, x => 0.0',
    'fadd nnan (fneg x), x => 0.0',
    'fsub x, x => 0.0 if never(x, nan | inf)',
  ),
  rule(
    'fadd-infinity',
    'nothing but a NaN comes of adding to an infinity, and that is ruled out',
    'fadd nnan x, inf => inf',
    'fadd nnan x, -inf => -inf',
    'fsub nnan inf, x => inf',
    'fsub nnan -inf, x => -inf',
    'fsub nnan x, inf => -inf',
  ),
  rule('fmul-one', 'multiplying or dividing by one changes nothing', 'fmul x, 1.0 => x', 'fdiv x, 1.0 => x'),
  rule(
    'fmul-zero',
    'the result is a zero, since a NaN is ruled out',
    each('0.0 -0.0', zero => [
      `fmul nnan nsz x, ${zero} => 0.0`,
      `fdiv nnan nsz ${zero}, x => 0.0`,
      `frem nnan ${zero}, x => ${zero}`,
      `fmul nsz x, ${zero} => 0.0 if never(x, nan | inf)`,
      `fmul x, ${zero} => ${zero} if never(x, nan | inf | nnorm | nsub | nzero)`,
      `fmul nnan x, ${zero} => ${zero} if never(x, nnorm | nsub | nzero)`,
    ]),
    'fmul x, 0.0 => -0.0 if never(x, nan | inf | pnorm | psub | pzero)',
    'fmul x, -0.0 => 0.0 if never(x, nan | inf | pnorm | psub | pzero)',
  ),
  rule(
    'fdiv-self',
    'a number divided by itself is one, and a NaN is ruled out',
    'fdiv nnan x, x => 1.0',
    'fdiv nnan (fneg x), x => -1.0',
    'fdiv nnan x, (fneg x) => -1.0',
  ),
  rule(
    'fdiv-magnitude',
    'a number divided by its magnitude is its sign',
    'fdiv nnan fast? x, (fabs x) => copysign nnan fast? 1.0, x',
    'fdiv nnan fast? (fabs x), x => copysign nnan fast? 1.0, x',
  ),
  rule(
    'fdiv-power-of-two',
    'dividing by a power of two is multiplying by its exact reciprocal',
    `fdiv fast? x, C => fmul fast? x, {1.0 / C} if ${isModerate('C')} && Math.abs(C) == 2.0 ** Math.round(Math.log2(Math.abs(C)))`,
  ),
  canonical(
    'fneg-form',
    'this is a negation',
    'fsub fast? -0.0, x => fneg fast? x',
    'fsub nsz fast? 0.0, x => fneg nsz fast? x',
    'fmul fast? x, -1.0 => fneg fast? x',
    'fdiv fast? x, -1.0 => fneg fast? x',
  ),
  rule(
    'fneg-twice',
    'negating twice cancels',
    'fneg (fneg x) => x',
    each('fmul fdiv', op => `${op} fast? (fneg x), (fneg y) => ${op} fast? x, y`),
  ),
  rule(
    'fneg-absorbed',
    'the operation can take the negation in',
    'fadd fast? x, (fneg y) => fsub fast? x, y',
    'fsub fast? x, (fneg y) => fadd fast? x, y',
    'fmul fast? (fneg x), C => fmul fast? x, {-C}',
    'fdiv fast? (fneg x), C => fdiv fast? x, {-C}',
    'fdiv fast? C, (fneg x) => fdiv fast? {-C}, x',
    'fneg n@(fmul fast? x, C) => fmul fast? x, {-C} if oneUse(n)',
    'fneg n@(fdiv fast? x, C) => fdiv fast? x, {-C} if oneUse(n)',
    'fneg n@(fdiv fast? C, x) => fdiv fast? {-C}, x if oneUse(n)',
    'fneg nsz n@(fsub x, y) => fsub nsz y, x if oneUse(n)',
    'fneg n@(fsub nsz x, y) => fsub nsz y, x if oneUse(n)',
    'fneg nsz n@(fadd x, C) => fsub nsz {-C}, x if oneUse(n)',
    'frem fast? x, (fneg y) => frem fast? x, y',
    'fneg (fmul fast? (fneg x), y) => fmul fast? x, y',
    'fneg (fdiv fast? (fneg x), y) => fdiv fast? x, y',
    'fneg (fdiv fast? x, (fneg y)) => fdiv fast? x, y',
    each('fadd/fsub fsub/fadd', (op, opposite) =>
      [
        `${op} z, n@(fmul m@(fneg x), y) => ${opposite} z, (fmul x, y) if oneUse(n) && oneUse(m)`,
        `${op} z, n@(fdiv m@(fneg x), y) => ${opposite} z, (fdiv x, y) if oneUse(n) && oneUse(m)`,
        `${op} z, n@(fdiv x, m@(fneg y)) => ${opposite} z, (fdiv x, y) if oneUse(n) && oneUse(m)`,
        each('fpext fptrunc', cast => `${op} z, n@(${cast} m@(fneg x)) => ${opposite} z, (${cast} x) if oneUse(n) && oneUse(m)`),
      ].flat(),
    ),
    'fneg n@(select c, (fneg x), (fneg y)) => select c, x, y if oneUse(n)',
    'fneg n@(select c, m@(fneg x), y) => select c, x, (fneg y) if oneUse(n) && oneUse(m)',
    'fneg n@(select c, x, m@(fneg y)) => select c, (fneg x), y if oneUse(n) && oneUse(m)',
  ),
  rule(
    'fneg-select',
    'both arms are negated, so the result can be instead',
    'select c, n@(fneg x), m@(fneg y) => fneg (select c, x, y) if oneUse(n) && oneUse(m)',
  ),
  rule(
    'float-either-order',
    'the two selects give the same two values, in one order or the other',
    each('fadd fmul minnum maxnum minimum maximum', op => `${op} fast? (select c, x, y), (select c, y, x) => ${op} fast? x, y`),
  ),
  canonical('fsub-constant', 'subtracting a constant is adding its negation', 'fsub fast? x, C => fadd fast? x, {-C}'),
  rule(
    'float-reassociate',
    '`reassoc` lets these operations cancel',
    'fadd reassoc nsz (fsub reassoc x, y), y => x',
    'fsub reassoc nsz (fadd reassoc x, y), y => x',
    'fsub reassoc nsz y, (fsub reassoc y, x) => x',
    'fsub reassoc nsz fast? (fsub reassoc y, x), y => fneg reassoc nsz fast? x',
    'fsub reassoc nsz fast? y, (fadd reassoc x, y) => fneg reassoc nsz fast? x',
    'fdiv reassoc nnan (fmul reassoc x, y), y => x',
    'fmul reassoc nnan (fdiv reassoc x, y), y => x',
    'fdiv reassoc nnan fast? x, (fmul reassoc x, y) => fdiv reassoc nnan fast? 1.0, y',
    'fmul reassoc nnan nsz (sqrt reassoc x), (sqrt reassoc x) => x',
    'fmul reassoc nnan fast? n@(sqrt reassoc x), m@(sqrt reassoc y) => sqrt reassoc nnan fast? (fmul reassoc nnan fast? x, y) if oneUse(n) && oneUse(m)',
    'sqrt reassoc nnan nsz (fmul reassoc x, x) => fabs x',
    'fdiv reassoc nnan arcp fast? x, (sqrt reassoc x) => sqrt reassoc nnan arcp fast? x',
    'fmul reassoc arcp fast? x, n@(fdiv reassoc arcp fast? 1.0, y) => fdiv reassoc arcp fast? x, y if oneUse(n)',
    'fdiv reassoc arcp fast? x, (fdiv reassoc arcp fast? 1.0, y) => fmul reassoc arcp fast? x, y',
  ),
  rule(
    'float-constants',
    '`reassoc` lets the constants be combined first',
    [
      ['fadd', 'fadd x, C1', 'fadd x, {C1 + C2}', 'C1 + C2'],
      ['fadd', 'fsub C1, x', 'fsub {C1 + C2}, x', 'C1 + C2'],
      ['fmul', 'fmul x, C1', 'fmul x, {C1 * C2}', 'C1 * C2'],
      ['fmul', 'fdiv C1, x', 'fdiv {C1 * C2}, x', 'C1 * C2'],
      ['fmul', 'fdiv x, C1', 'fmul x, {C2 / C1}', 'C2 / C1'],
      ['fdiv', 'fmul x, C1', 'fmul x, {C1 / C2}', 'C1 / C2'],
    ].map(([outer, inner, result, combined]) => {
      const flagged = (text: string): string => text.replace(' ', ' reassoc nsz fast? ');
      return `${flagged(`${outer} (${flagged(inner)}), C2`)} => ${flagged(result)} if ${isModerate(combined)}`;
    }),
    'fadd reassoc nsz fast? (fmul reassoc fast? x, C), (fadd reassoc fast? x, x) => fmul reassoc nsz fast? x, {C + 2.0}',
    'fadd reassoc nsz fast? (fmul reassoc fast? x, C), x => fmul reassoc nsz fast? x, {C + 1.0}',
    'fsub reassoc nsz fast? (fmul reassoc fast? x, C), x => fmul reassoc nsz fast? x, {C - 1.0}',
    'fsub reassoc nsz fast? x, (fmul reassoc fast? x, C) => fmul reassoc nsz fast? x, {1.0 - C}',
  ),
  rule(
    'float-factor',
    '`reassoc` lets the common factor be taken out',
    each('fadd fsub', op => [
      `${op} reassoc nsz fast? n@(fmul reassoc x, z), m@(fmul reassoc y, z) => fmul reassoc nsz fast? (${op} reassoc nsz fast? x, y), z if oneUse(n) && oneUse(m)`,
      `${op} reassoc nsz fast? n@(fdiv reassoc x, z), m@(fdiv reassoc y, z) => fdiv reassoc nsz fast? (${op} reassoc nsz fast? x, y), z if oneUse(n) && oneUse(m)`,
    ]),
  ),
  rule(
    'float-conversions',
    'the conversion in between is exact',
    'fpext (fpext x) => fpext x',
    'fptrunc (fpext x) => x',
    'fptrunc (fpext x) => fpext x if width(x) <= 64',
    'fptrunc (fpext x) => fptrunc x if width(x) <= 64',
    each('sitofp uitofp', cast => `fpext n@(${cast} x) => ${cast} x if ${convertsExactly()}`),
    each('fptosi fptoui', cast =>
      [
        `${cast} (fpext x) => ${cast} x`,
        `${cast} (llvm.trunc x) => ${cast} x`,
        each('sitofp/sext uitofp/zext', (back, extend) =>
          [`${cast} n@(${back} x) => x`, `${cast} n@(${back} x) => ${extend} x`, `${cast} n@(${back} x) => trunc x`].map(
            text => `${text} if ${convertsExactly(back === 'sitofp' ? 1 : 0)}`,
          ),
        ),
      ].flat(),
    ),
    'sitofp (sext x) => sitofp x',
    'sitofp (zext x) => uitofp x',
    'uitofp (zext x) => uitofp x',
  ),
  rule(
    'float-narrow',
    'the wider type has so many more digits that the narrow operation rounds alike',
    each('fadd fsub fmul fdiv', op => [
      `fptrunc n@(${op} (fpext x), (fpext y)) => ${op} x, y if oneUse(n) && width(n) <= 64`,
      `fptrunc n@(${op} (fpext x), C) => ${op} x, {C} if oneUse(n) && representable(x, C) && ${isNotFlushed('C')}`,
    ]),
    each('fsub fdiv', op => `fptrunc n@(${op} C, (fpext x)) => ${op} {C}, x if oneUse(n) && representable(x, C) && ${isNotFlushed('C')}`),
    each('fneg fabs floor ceil llvm.trunc round roundeven rint nearbyint', op => `fptrunc n@(${op} (fpext x)) => ${op} x if oneUse(n)`),
    'fptrunc n@(sqrt (fpext x)) => sqrt x if oneUse(n) && width(n) <= 64',
    'fptrunc n@(select c, m@(fpext x), y) => select c, x, (fptrunc y) if oneUse(n) && oneUse(m)',
    'fptrunc n@(select c, x, m@(fpext y)) => select c, (fptrunc x), y if oneUse(n) && oneUse(m)',
  ),
];
