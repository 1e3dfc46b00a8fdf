import { type RuleDeclaration, each, rule } from './declare';

const ROUNDINGS = 'floor ceil llvm.trunc round roundeven rint nearbyint';
const EXTREMES = 'minnum maxnum minimum maximum minimumnum maximumnum';

export const FLOAT_INTRINSICS: readonly RuleDeclaration[] = [
  rule(
    'fabs-known',
    'the sign is already known',
    'fabs fast? (fabs fast? x) => fabs fast? x',
    'fabs x => x if never(x, nan | ninf | nnorm | nsub | nzero)',
    'fabs nnan x => x if never(x, ninf | nnorm | nsub | nzero)',
    'fabs nnan nsz x => x if never(x, ninf | nnorm | nsub)',
    'fabs nsz x => x if never(x, nan | ninf | nnorm | nsub)',
    'copysign x, x => x',
    'copysign (fneg x), x => x',
    'copysign x, n@(fneg x) => n',
  ),
  rule(
    'sign-overwritten',
    'the sign that the operand is given does not count',
    'fabs fast? (fneg x) => fabs fast? x',
    'fabs fast? (copysign x, y) => fabs fast? x',
    ['fneg x', 'fabs x', 'copysign x, z'].map(inner => `copysign (${inner}), y => copysign x, y`),
    'fabs (select c, (fneg x), x) => fabs x',
    'fabs (select c, x, (fneg x)) => fabs x',
    'fmul fast? (fabs x), (fabs x) => fmul fast? x, x if notUndef(x)',
    each('fmul fdiv', op => `${op} fast? n@(fabs x), m@(fabs y) => fabs (${op} fast? x, y) if oneUse(n) && oneUse(m)`),
    'cos fast? (fneg x) => cos fast? x',
    'cos fast? (fabs x) => cos fast? x',
  ),
  rule(
    'copysign-known',
    'the sign to copy is known',
    'copysign x, (fabs y) => fabs x',
    'copysign x, y => fabs x if never(y, nan | ninf | nnorm | nsub | nzero)',
    'copysign x, (copysign y, z) => copysign x, z',
    'copysign x, n@(fneg (fabs y)) => fneg (fabs x)',
    'fneg n@(copysign x, m@(fneg y)) => copysign x, y if oneUse(n)',
  ),
  rule(
    'round-whole',
    'it is a whole number already',
    each(ROUNDINGS, outer => [
      ...each(ROUNDINGS, inner => `${outer} n@(${inner} x) => n`),
      `${outer} n@(sitofp x) => n`,
      `${outer} n@(uitofp x) => n`,
    ]),
  ),
  rule(
    'float-extreme-same',
    'it has nothing new to choose from',
    each(EXTREMES, op => [
      `${op} x, x => x`,
      `${op} (${op} x, y), x => ${op} x, y`,
      `${op} (${op} x, y), (${op} x, y) => ${op} x, y`,
      `${op} (${op} x, C1), C2 => ${op} x, C1 if C1 ${op.startsWith('min') ? '<' : '>'} C2`,
      `${op} (${op} x, C1), C2 => ${op} x, C2 if C1 ${op.startsWith('min') ? '>' : '<'} C2`,
    ]),
    each('minimum/maximum maximum/minimum minnum/maxnum maxnum/minnum', (op, other) => `${op} (${op} x, y), (${other} x, y) => ${op} x, y`),
    each('minnum maxnum minimumnum maximumnum', op => `${op} x, nan => x`),
  ),
  rule(
    'float-extreme-infinite',
    'an infinity always wins, or never does',
    each('min/-inf/inf max/inf/-inf', (op, winner, loser) => [
      `${op}num x, ${winner} => ${winner}`,
      `${op}imumnum x, ${winner} => ${winner}`,
      `${op}imum nnan x, ${winner} => ${winner}`,
      `${op}imum x, ${loser} => x`,
      `${op}num nnan x, ${loser} => x`,
      `${op}imumnum nnan x, ${loser} => x`,
    ]),
  ),
  rule(
    'float-extreme-negated',
    'negating both operands turns a minimum into a maximum',
    each(
      'minimum/maximum maximum/minimum minnum/maxnum maxnum/minnum',
      (op, other) => `${op} fast? n@(fneg x), m@(fneg y) => fneg (${other} fast? x, y) if oneUse(n) && oneUse(m)`,
    ),
    'fadd (maximum x, y), (minimum x, y) => fadd x, y',
    'fmul (maximum x, y), (minimum x, y) => fmul x, y',
  ),
  rule(
    'fma-trivial',
    'one half of the multiply-add does nothing',
    each('fma fmuladd', op => [
      `${op} fast? x, 1.0, y => fadd fast? x, y`,
      `${op} fast? x, y, -0.0 => fmul fast? x, y`,
      `${op} nsz fast? x, y, 0.0 => fmul nsz fast? x, y`,
      `${op} nnan nsz x, 0.0, y => y`,
      `${op} fast? (fneg x), (fneg y), z => ${op} fast? x, y, z`,
    ]),
  ),
  rule('pow-trivial', 'this power needs no library', 'pow x, 1.0 => x', 'pow 1.0, x => 1.0', 'pow x, C => 1.0 if C == 0.0'),
  rule(
    'float-inverse',
    '`reassoc` lets a function and its inverse cancel',
    each('exp/log exp2/log2 exp10/log10', (exp, log) => [
      `${exp} reassoc (${log} reassoc x) => x`,
      `${log} reassoc (${exp} reassoc x) => x`,
    ]),
  ),
];
