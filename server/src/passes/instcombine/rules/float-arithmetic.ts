import { type RuleDeclaration, rule } from './declare';

export const FLOAT_ARITHMETIC: readonly RuleDeclaration[] = [
  rule('fadd-negative-zero', 'adding negative zero changes nothing', 'fadd x, -0.0 => x'),
  rule('fadd-zero', 'adding zero changes at most the sign of a zero, which `nsz` ignores', 'fadd nsz x, 0.0 => x'),
  rule('fsub-zero', 'subtracting zero changes nothing', 'fsub x, 0.0 => x'),
  rule('fmul-one', 'multiplying by one changes nothing', 'fmul x, 1.0 => x'),
  rule('fdiv-one', 'dividing by one changes nothing', 'fdiv x, 1.0 => x'),
  rule('fneg-twice', 'negating twice cancels', 'fneg (fneg x) => x'),
];
