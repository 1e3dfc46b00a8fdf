/** The first rule that matches wins. Each makes the code smaller or cheaper, so applying them always ends. */
import { trailingZeros } from '../../analysis/evaluate-integers';
import { type Constants, type RuleDeclaration, rule } from './rule';

const log2 = ({ C }: Constants): Constants | false => C > 1n && (C & (C - 1n)) === 0n && { K: BigInt(trailingZeros(C)), MASK: C - 1n };
const sumIsInRange = ({ C1, C2 }: Constants, width: number): Constants | false => C1 + C2 < width && { C: C1 + C2 };

export const RULES: readonly RuleDeclaration[] = [
  rule('add-zero', 'add x, 0', 'x', 'adding zero changes nothing'),
  rule('add-cancel', 'add (sub x, y), y', 'x', 'adding what was subtracted cancels'),
  rule('add-complement', 'add (xor x, -1), x', '-1', 'a value and its complement add up to all ones'),
  rule('add-constants', 'add (add x, C1), C2', 'add x, C', 'the two constants can be added first', ({ C1, C2 }) => ({ C: C1 + C2 })),
  rule('add-negation', 'add x, (sub 0, y)', 'sub x, y', 'adding a negation is subtracting'),
  rule('sub-zero', 'sub x, 0', 'x', 'subtracting zero changes nothing'),
  rule('sub-self', 'sub x, x', '0', 'a value minus itself is zero'),
  rule('sub-cancel', 'sub (add x, y), y', 'x', 'subtracting what was added cancels'),
  rule('sub-twice', 'sub x, (sub x, y)', 'y', 'subtracting from the same value twice cancels'),
  rule('mul-zero', 'mul x, 0', '0', 'anything times zero is zero'),
  rule('mul-one', 'mul x, 1', 'x', 'multiplying by one changes nothing'),
  rule('mul-power-of-two', 'mul x, C', 'shl x, K', 'multiplying by a power of two is a shift', log2),
  rule('udiv-one', 'udiv x, 1', 'x', 'dividing by one changes nothing'),
  rule('udiv-power-of-two', 'udiv x, C', 'lshr x, K', 'an unsigned division by a power of two is a shift', log2),
  rule('sdiv-one', 'sdiv x, 1', 'x', 'dividing by one changes nothing'),
  rule('urem-one', 'urem x, 1', '0', 'dividing by one leaves no remainder'),
  rule('urem-power-of-two', 'urem x, C', 'and x, MASK', 'an unsigned remainder by a power of two is a mask', log2),
  rule('srem-one', 'srem x, 1', '0', 'dividing by one leaves no remainder'),

  rule('and-zero', 'and x, 0', '0', 'and with zero clears every bit'),
  rule('and-ones', 'and x, -1', 'x', 'and with all ones keeps every bit'),
  rule('and-self', 'and x, x', 'x', 'and with itself changes nothing'),
  rule('and-complement', 'and (xor x, -1), x', '0', 'a value and its complement share no bit'),
  rule('and-absorb', 'and (or x, y), x', 'x', 'the or only adds bits that the and takes away'),
  rule('and-constants', 'and (and x, C1), C2', 'and x, C', 'the two masks can be combined', ({ C1, C2 }) => ({ C: C1 & C2 })),
  rule('and-of-nots', 'and (xor x, -1), (xor y, -1)', 'xor (or x, y), -1', 'one negation does for both, by De Morgan’s law'),
  rule('or-zero', 'or x, 0', 'x', 'or with zero changes nothing'),
  rule('or-ones', 'or x, -1', '-1', 'or with all ones sets every bit'),
  rule('or-self', 'or x, x', 'x', 'or with itself changes nothing'),
  rule('or-complement', 'or (xor x, -1), x', '-1', 'a value and its complement have every bit between them'),
  rule('or-absorb', 'or (and x, y), x', 'x', 'the and has no bit that the other operand lacks'),
  rule('or-constants', 'or (or x, C1), C2', 'or x, C', 'the two masks can be combined', ({ C1, C2 }) => ({ C: C1 | C2 })),
  rule('or-of-nots', 'or (xor x, -1), (xor y, -1)', 'xor (and x, y), -1', 'one negation does for both, by De Morgan’s law'),
  rule('xor-zero', 'xor x, 0', 'x', 'xor with zero changes nothing'),
  rule('xor-self', 'xor x, x', '0', 'xor with itself clears every bit'),
  rule('xor-cancel', 'xor (xor x, y), y', 'x', 'xor with the same value twice cancels'),

  ...['shl', 'lshr', 'ashr'].flatMap(shift => [
    rule(`${shift}-by-zero`, `${shift} x, 0`, 'x', 'a shift by zero changes nothing'),
    rule(`${shift}-twice`, `${shift} (${shift} x, C1), C2`, `${shift} x, C`, 'the two shifts can be one', sumIsInRange),
  ]),
  rule('lshr-cancel', 'lshr (shl nuw x, y), y', 'x', 'the shift left lost no bit, so shifting back restores the value'),
  rule('ashr-cancel', 'ashr (shl nsw x, y), y', 'x', 'the shift left kept the sign, so shifting back restores the value'),

  ...['eq', 'ule', 'sle'].map(predicate => rule(`icmp-${predicate}-self`, `icmp ${predicate} x, x`, 'true', 'a value equals itself')),
  ...['ne', 'ult', 'slt'].map(predicate => rule(`icmp-${predicate}-self`, `icmp ${predicate} x, x`, 'false', 'a value equals itself')),
  rule('icmp-below-zero', 'icmp ult x, 0', 'false', 'no unsigned value is below zero'),
  rule('icmp-at-least-zero', 'icmp uge x, 0', 'true', 'no unsigned value is below zero'),
  rule('icmp-of-boolean', 'icmp ne (zext x), 0', 'x', 'the value was a boolean before it was widened'),

  rule('trunc-zext', 'trunc (zext x)', 'x', 'it cuts off just the bits that were added'),
  rule('trunc-sext', 'trunc (sext x)', 'x', 'it cuts off just the bits that were added'),
  rule('zext-twice', 'zext (zext x)', 'zext x', 'the two extensions can be one'),
  rule('sext-twice', 'sext (sext x)', 'sext x', 'the two extensions can be one'),
  rule('sext-zext', 'sext (zext x)', 'zext x', 'a zero-extended value has no sign to extend'),
  rule('trunc-twice', 'trunc (trunc x)', 'trunc x', 'the two truncations can be one'),
  rule('bitcast-same', 'bitcast x', 'x', 'a cast to the same type changes nothing'),

  rule('select-true', 'select true, x, y', 'x', 'the condition is true'),
  rule('select-false', 'select false, x, y', 'y', 'the condition is false'),
  rule('select-same', 'select c, x, x', 'x', 'both choices are the same'),

  rule('fadd-negative-zero', 'fadd x, -0.0', 'x', 'adding negative zero changes nothing'),
  rule('fadd-zero', 'fadd nsz x, 0.0', 'x', 'adding zero changes at most the sign of a zero, which `nsz` ignores'),
  rule('fsub-zero', 'fsub x, 0.0', 'x', 'subtracting zero changes nothing'),
  rule('fmul-one', 'fmul x, 1.0', 'x', 'multiplying by one changes nothing'),
  rule('fdiv-one', 'fdiv x, 1.0', 'x', 'dividing by one changes nothing'),
  rule('fneg-twice', 'fneg (fneg x)', 'x', 'negating twice cancels'),
];
