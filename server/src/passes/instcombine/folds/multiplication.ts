/** `mul`, and the laws that regroup an expression. */
import { Effect } from '../../finding';
import { distributed, reassociated } from '../algorithms/regroup';
import { replaced, rules, withFirstOperand, withOperand } from '../rule';
import { Op, isBitwise, isIntegerBinary } from '../../../ir/opcodes';

export const RULES = rules({
  'mul-zero': {
    reason: 'anything times zero is zero',
    patterns: ['mul x, 0 => 0'],
    example: ['%r = mul i32 %x, 0', 'ret i32 %r'],
  },
  'mul-one': {
    reason: 'multiplying by one changes nothing',
    patterns: ['mul x, 1 => x'],
    example: ['%r = mul i32 %x, 1', 'ret i32 %r'],
  },
  'mul-bit': {
    reason: 'a one-bit product is an `and`, and with `nsw` it is never true',
    patterns: ['mul nsw x:i1, y => false', 'mul x:i1, y => and x, y'],
    example: ['%r = mul i1 %x, %y', 'ret i1 %r'],
  },
  'mul-minus-one': {
    reason: 'multiplying by minus one negates',
    patterns: ['mul nsw? x, -1 => sub nsw? 0, x'],
    example: ['%r = mul i32 %x, -1', 'ret i32 %r'],
  },
  'mul-cancel': {
    reason: 'the division was exact, so it cancels against the factor',
    patterns: [
      'mul ([udiv|sdiv] exact x, y), y => x',
      'mul ([udiv|sdiv] exact x, C1), C2 => neg x if wrap(C1 + C2) == 0',
      'mul ([lshr|ashr] exact x, C1), C2 => mul x, {C2 >> C1} if C1 < W && (C2 & mask(C1)) == 0',
      'mul (udiv exact x, C1), C2 => mul x, {C2 / C1} if C1 != 0 && C2 % C1 == 0',
      'mul (sdiv exact x, C1), C2 => mul x, {signed(C2) / signed(C1)} if C1 != 0 && signed(C2) % signed(C1) == 0',
    ],
    example: ['%t1 = udiv exact i32 %x, %y', '%r = mul i32 %t1, %y', 'ret i32 %r'],
  },
  'mul-constants': {
    reason: 'the two constants can be multiplied first',
    patterns: [
      'mul nuw? (mul nuw? x, C1), C2 => mul nuw? x, {C1 * C2}',
      'mul (shl x, C1), C2 => mul x, {C2 << C1} if C1 < W',
      'mul (neg x), C => mul x, {-C}',
      'mul (shl C1, x), C2 => shl {C1 * C2}, x',
    ],
    example: ['%t1 = mul i32 %x, 5', '%r = mul i32 %t1, 3', 'ret i32 %r'],
  },
  'mul-power-of-two': {
    reason: 'multiplying by a power of two is a shift',
    patterns: [
      'mul nuw? nsw? x, C => shl nuw? nsw? x, {trailingZeros(C)} if isPowerOfTwo(C) && C != SMIN',
      'mul nuw? x, C => shl nuw? x, {trailingZeros(C)} if isPowerOfTwo(C)',
      'mul nuw? x, (shl 1, y) => shl nuw? x, y',
    ],
    example: ['%r = mul i32 %x, 8', 'ret i32 %r'],
  },
  'mul-signs': {
    reason: 'the signs can be dropped or moved into a factor',
    patterns: [
      'mul (neg x), (neg y) => mul x, y',
      'mul (abs x, _), (abs x, _) => mul x, x if notUndef(x)',
      'mul (neg x), n@(sub y, z) => mul x, (sub z, y) if oneUse(n)',
      'mul (mul (neg x), y), (neg z) => mul (mul x, y), z',
      'mul n@(mul x, C), m@(neg y) => mul (mul x, {-C}), y if oneUse(n) && oneUse(m)',
      'neg (mul x, C) => mul x, {-C}',
      'mul (select c, x, (neg x)), (select c, x, (neg x)) => mul x, x',
      'mul (select c, (neg x), x), (select c, (neg x), x) => mul x, x',
      'mul (abs x, _), (abs x, _) => mul x, x if notUndef(x)',
    ],
    example: ['%t1 = sub i32 0, %x', '%t2 = sub i32 0, %y', '%r = mul i32 %t1, %t2', 'ret i32 %r'],
  },
  'mul-boolean': {
    reason: 'a factor has only two values, zero and one or minus one, so no multiplication is needed',
    patterns: [
      'mul (zext b:i1), (zext c:i1) => zext (and b, c)',
      'mul (sext b:i1), (sext c:i1) => zext (and b, c)',
      'mul (zext b:i1), (sext c:i1) => sext (and b, c)',
      'mul (zext b:i1), x => select b, x, 0',
      'mul (sext b:i1), C => select b, {-C}, 0',
      'mul x, y => and x, y if clear(x, ONES - 1) && clear(y, ONES - 1)',
    ],
    example: ['%t1 = zext i1 %b to i32', '%t2 = zext i1 %c to i32', '%r = mul i32 %t1, %t2', 'ret i32 %r'],
  },
  factor: {
    reason: 'the operand that both sides share can be factored out',
    patterns: [
      `op=[add|sub|or|xor|and|umin|umax|smin|smax] n@(inner=[mul|mul|and|and|or|umax|umin|smax|smin] x, y), m@(inner x, z)
        => inner x, (op y, z) if oneUse(n) && oneUse(m) || isConstant(y) && isConstant(z)`,
      'op=[add|sub|and|or|xor] n@(shl y, x), m@(shl z, x) => shl (op y, z), x if oneUse(n) && oneUse(m) || isConstant(y) && isConstant(z)',
      `[and|or|xor] n@(shift=[[lshr|ashr]] y, x), m@(shift z, x) => shift ([and|or|xor] y, z), x
        if oneUse(n) && oneUse(m) || isConstant(y) && isConstant(z)`,
      `[and|or|xor] k@([and|or|xor] n@(shift=[[shl|lshr|ashr]] y, x), w), m@(shift z, x) => [and|or|xor] (shift ([and|or|xor] y, z), x), w
        if oneUse(k) && oneUse(n) && oneUse(m)`,
      'op=[umin|umax|smin|smax] n@(op x, y), m@(op x, z) => op n, z if oneUse(m)',
    ],
    example: ['%t1 = mul i32 %x, %y', '%t2 = mul i32 %x, %z', '%r = add i32 %t1, %t2', 'ret i32 %r'],
  },
  'mul-by-hand': {
    reason: 'these are the partial products of one multiplication',
    patterns: [
      `add (shl (add (mul (lshr y, C), [x|(and x, M)]), (mul (lshr x, C), [[y|(and y, M)]])), C), (mul (and x, M), (and y, M)) => mul x, y
        if 2 * C == W && M == mask(C)`,
      'mul (not (shl -1, x)), y => sub (shl y, x), y if notUndef(y)',
    ],
    example: [
      '%t1 = lshr i32 %y, 16',
      '%t2 = mul i32 %t1, %x',
      '%t3 = lshr i32 %x, 16',
      '%t4 = mul i32 %t3, %y',
      '%t5 = add i32 %t2, %t4',
      '%t6 = shl i32 %t5, 16',
      '%t7 = and i32 %x, 65535',
      '%t8 = and i32 %y, 65535',
      '%t9 = mul i32 %t7, %t8',
      '%r = add i32 %t6, %t9',
      'ret i32 %r',
    ],
  },
  'mul-sign': {
    reason: 'multiplying by the sign gives the absolute value',
    patterns: ['mul (or (ashr x, {W - 1}), 1), x => abs x, false'],
    example: ['%t1 = ashr i32 %x, 31', '%t2 = or i32 %t1, 1', '%r = mul i32 %t2, %x', 'ret i32 %r'],
  },
  'mul-unit': {
    reason: 'a factor that is one or minus one only chooses the sign',
    patterns: [
      'mul n@(select c, 1, -1), x => select c, x, (neg x) if oneUse(n) && W > 1',
      'mul n@(select c, -1, 1), x => select c, (neg x), x if oneUse(n) && W > 1',
    ],
    example: ['%t1 = select i1 %c, i32 1, i32 -1', '%r = mul i32 %t1, %x', 'ret i32 %r'],
  },
  'mul-min-max': {
    reason: 'the lesser and the greater of two values are those values',
    patterns: ['op=[mul|add|and|or|xor] ([[smin|umin]] x, y), ([[smax|umax]] x, y) => op x, y'],
    example: [
      '%t1 = call i32 @llvm.smin.i32(i32 %x, i32 %y)',
      '%t2 = call i32 @llvm.smax.i32(i32 %x, i32 %y)',
      '%r = mul i32 %t1, %t2',
      'ret i32 %r',
    ],
  },
  'mul-selects': {
    reason: 'the operands are the same two values, in either order',
    patterns: ['op=[mul|add|and|or|xor|smin|smax|umin|umax|uadd.sat|sadd.sat] (select c, x, y), (select c, y, x) => op x, y'],
    example: ['%t1 = select i1 %c, i32 %x, i32 %y', '%t2 = select i1 %c, i32 %y, i32 %x', '%r = mul i32 %t1, %t2', 'ret i32 %r'],
  },
  'mul-sum': {
    reason: 'LLVM adds the constant last',
    effect: Effect.Canonicalises,
    patterns: ['mul (add x, C1), C2 => add (mul x, C2), {C1 * C2}'],
    example: ['%t1 = add i32 %x, 5', '%r = mul i32 %t1, 3', 'ret i32 %r'],
  },
  reassociate: {
    reason: 'two of the operands simplify once they are brought together',
    example: ['%a = mul i32 %x, 3', '%b = mul i32 %y, 5', '%r = mul i32 %a, %b', 'ret i32 %r'],
  },
  distribute: {
    reason: 'the parts simplify once the operation is applied to each',
    example: ['%a = mul i32 %x, 3', '%k = xor i32 %a, 1', '%r = shl i32 %k, 2', 'ret i32 %r'],
  },
  'mul-low-bits': {
    reason: 'in the bits that the mask keeps, the factor is one',
    patterns: ['and (mul x, C), M => and x, M if isMask(M) && (C & M) == 1'],
    example: ['%a = mul i32 %x, 5', '%r = and i32 %a, 3', 'ret i32 %r'],
  },
});

export const reassociate = withOperand(
  op => op === Op.Mul || op === Op.Call || isBitwise(op),
  (instruction, combiner) => replaced(RULES.reassociate, instruction, reassociated(instruction, combiner)),
);

export const distribute = withFirstOperand(isIntegerBinary, (instruction, combiner) =>
  replaced(RULES.distribute, instruction, distributed(instruction, combiner)),
);
