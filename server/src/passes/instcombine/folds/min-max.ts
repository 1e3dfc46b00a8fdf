/** Minimum, maximum, absolute value, saturation and three-way comparison. */
import { Effect } from '../../finding';
import { rules } from '../rule';

export const RULES = rules({
  'min-max-self': {
    reason: 'both operands are the same',
    level: 'information',
    patterns: ['[umin|umax|smin|smax] x, x => x'],
    example: ['%r = call i32 @llvm.umin.i32(i32 %x, i32 %x)', 'ret i32 %r'],
  },
  'min-max-absorb': {
    reason: 'the inner choice already takes this value into account',
    level: 'information',
    patterns: ['op=[umin|umax|smin|smax] n@(op x, y), x => n', '[umin|umax|smin|smax] ([umax|umin|smax|smin] x, y), x => x'],
    example: ['%t1 = call i32 @llvm.umin.i32(i32 %x, i32 %y)', '%r = call i32 @llvm.umin.i32(i32 %t1, i32 %x)', 'ret i32 %r'],
  },
  'min-max-known': {
    reason: 'it is known which operand wins',
    level: 'information',
    patterns: [
      '[umin|umax|smin|smax] x, y => x if holdsInStep(x, [ule|uge|sle|sge], y)',
      'umin [n@(and x, C1), (and x, C2)|n@(or x, C1), (or x, C2)] => n if (C1 & C2) == C1',
      'umax [(and x, C1), n@(and x, C2)|(or x, C1), n@(or x, C2)] => n if (C1 & C2) == C1',
      '[umin|smax] n@(zext x), (sext x) => n',
      '[umax|smin] (zext x), n@(sext x) => n',
      'smin [n@(and x, C1), (and x, C2)|n@(or x, C1), (or x, C2)] => n if (C1 & C2) == C1 && (C1 ^ C2) < SMIN',
      'smax [(and x, C1), n@(and x, C2)|(or x, C1), n@(or x, C2)] => n if (C1 & C2) == C1 && (C1 ^ C2) < SMIN',
    ],
    example: ['%byte = zext i8 %x to i32', '%r = call i32 @llvm.umin.i32(i32 %byte, i32 1000)', 'ret i32 %r'],
  },
  'min-max-constants': {
    reason: 'the constants can be compared first',
    patterns: ['op=[umin|umax|smin|smax] (op x, C1), C2 => op x, {[min|max|min|max](inner=[wrap|wrap|signed|signed](C1), inner(C2))}'],
    example: ['%t1 = call i32 @llvm.umin.i32(i32 %x, i32 5)', '%r = call i32 @llvm.umin.i32(i32 %t1, i32 3)', 'ret i32 %r'],
  },
  'min-max-extensions': {
    reason: 'the choice can be made before widening',
    patterns: [
      'op=[umin|umax|smin|smax] n@(sext x), m@(sext y) => sext (op x, y) if oneUse(n) && oneUse(m)',
      '[umin|umax|smin|smax] n@(zext x), m@(zext y) => zext ([umin|umax|umin|umax] x, y) if oneUse(n) && oneUse(m)',
    ],
    example: ['%t1 = sext i32 %x to i64', '%t2 = sext i32 %y to i64', '%r = call i64 @llvm.umin.i64(i64 %t1, i64 %t2)', 'ret i64 %r'],
  },
  'min-max-complements': {
    reason: 'both operands are complemented, so the result can be complemented once instead',
    patterns: ['[umin|umax|smin|smax] n@(not x), m@(not y) => not ([umax|umin|smax|smin] x, y) if oneUse(n) && oneUse(m)'],
    example: ['%t1 = xor i32 %x, -1', '%t2 = xor i32 %y, -1', '%r = call i32 @llvm.umin.i32(i32 %t1, i32 %t2)', 'ret i32 %r'],
  },
  'min-max-same-term': {
    reason: 'the term that both operands add can be added afterwards',
    patterns: [
      `op=[umin|umax|smin|smax] n@(add inner=[nuw|nuw|nsw|nsw] x, z), m@(add inner y, z) => add inner (op x, y), z
        if oneUse(n) && oneUse(m)`,
      '[umin|umax] n@(shl nuw x, z), m@(shl nuw y, z) => shl nuw ([umin|umax] x, y), z if oneUse(n) && oneUse(m)',
    ],
    example: ['%t1 = add nuw i32 %x, %z', '%t2 = add nuw i32 %y, %z', '%r = call i32 @llvm.umin.i32(i32 %t1, i32 %t2)', 'ret i32 %r'],
  },
  'abs-known': {
    reason: 'the sign of the value is known',
    level: 'information',
    patterns: ['abs x, _ => x if nonNegative(x)', 'abs x, _ => neg x if is(x, slt, 1) && W > 1'],
    example: ['%half = lshr i32 %x, 1', '%r = call i32 @llvm.abs.i32(i32 %half, i1 false)', 'ret i32 %r'],
  },
  'abs-sign': {
    reason: 'only the magnitude of the operand matters',
    patterns: [
      'abs n@(abs x, _), _ => n',
      'abs (neg x), C => abs x, C',
      'abs (select c, x, (neg x)), C => abs x, C',
      'abs (select c, (neg x), x), C => abs x, C',
      'abs (mul (abs x, _), y), _ => abs (mul x, y), false',
      'smax x, (neg x) => abs x, false',
      'trunc (abs (sext x), _) => abs x, false',
    ],
    example: ['%t1 = call i32 @llvm.abs.i32(i32 %x, i1 false)', '%r = call i32 @llvm.abs.i32(i32 %t1, i1 true)', 'ret i32 %r'],
  },
  'abs-by-hand': {
    reason: 'these steps compute the absolute value',
    patterns: [
      'xor (add x, (ashr x, {W - 1})), (ashr x, {W - 1}) => abs x, false',
      'sub (xor x, (ashr x, {W - 1})), (ashr x, {W - 1}) => abs x, false',
      'select (icmp slt x, y), (sub nsw y, x), n@(sub nsw x, y) => abs (sub x, y), false',
    ],
    example: ['%t1 = ashr i32 %x, 31', '%t2 = add i32 %x, %t1', '%r = xor i32 %t2, %t1', 'ret i32 %r'],
  },
  'saturate-zero': {
    reason: 'adding or subtracting zero changes nothing',
    patterns: ['[uadd.sat|sadd.sat|usub.sat|ssub.sat|ushl.sat|sshl.sat] x, 0 => x'],
    example: ['%r = call i32 @llvm.uadd.sat.i32(i32 %x, i32 0)', 'ret i32 %r'],
  },
  'saturate-limit': {
    reason: 'the result is always the limit',
    level: 'information',
    patterns: [
      'uadd.sat x, -1 => -1',
      'uadd.sat x, (not x) => -1',
      'usub.sat x, y => 0 if holdsInStep(x, ule, y)',
      'ssub.sat x, x => 0',
      '[ushl.sat|sshl.sat] 0, x => 0',
    ],
    example: ['%r = call i32 @llvm.uadd.sat.i32(i32 %x, i32 -1)', 'ret i32 %r'],
  },
  'saturate-never': {
    reason: 'it is known whether the operands reach the limit',
    patterns: [
      'uadd.sat x, C => add x, C if is(x, ule, ONES - C)',
      'uadd.sat x, C => -1 if is(x, uge, ONES - C)',
      'uadd.sat x, y => add x, y if nonNegative(x) && nonNegative(y) || disjoint(x, y)',
      'usub.sat x, y => sub x, y if holds(x, uge, y)',
      'sadd.sat x, C => add x, C if C < SMIN ? is(x, sle, SMAX - C) : is(x, sge, SMIN - C)',
      'sadd.sat x, y => add x, y if signBits(x, 2) && signBits(y, 2) || nonNegative(x) && is(y, slt, 0)',
      `ssub.sat x, y => sub x, y
        if signBits(x, 2) && signBits(y, 2) || nonNegative(x) && nonNegative(y) || is(x, slt, 0) && is(y, slt, 0)`,
    ],
    example: ['%byte = zext i8 %x to i32', '%r = call i32 @llvm.uadd.sat.i32(i32 %byte, i32 10)', 'ret i32 %r'],
  },
  'saturate-constants': {
    reason: 'the two constants can be added first',
    patterns: [
      'op=[uadd.sat|usub.sat] (op x, C1), C2 => op x, {min(C1 + C2, ONES)}',
      'sadd.sat (sadd.sat x, C1), C2 => sadd.sat x, {C1 + C2} if (C1 ^ C2) < SMIN && fitsSigned(signed(C1) + signed(C2))',
    ],
    example: ['%t1 = call i32 @llvm.uadd.sat.i32(i32 %x, i32 5)', '%r = call i32 @llvm.uadd.sat.i32(i32 %t1, i32 3)', 'ret i32 %r'],
  },
  'saturate-by-hand': {
    reason: 'these steps compute a saturating sum or difference',
    patterns: [
      'sub (umax x, y), y => usub.sat x, y',
      'sub x, (umin x, y) => usub.sat x, y',
      'add (umax x, C1), C2 => usub.sat x, C1 if wrap(C1 + C2) == 0',
      'add (umin x, (not y)), y => uadd.sat x, y',
      'add (umin x, C1), C2 => uadd.sat x, C2 if (C1 ^ C2) == ONES',
      'add (usub.sat x, y), y => umax x, y',
      'sub x, (usub.sat x, y) => umin x, y',
      'select (icmp ult (add x, y), x), -1, (add x, y) => uadd.sat x, y',
      'select (icmp uge (add x, y), x), (add x, y), -1 => uadd.sat x, y',
      'select (icmp [ult|ule] (not x), y), -1, (add x, y) => uadd.sat x, y',
      'select (icmp [ugt|uge] (not x), y), (add x, y), -1 => uadd.sat x, y',
      'select (icmp [ult|ule] x, y), -1, (add n@(not x), y) => uadd.sat n, y',
      'select (icmp [ugt|uge] x, y), (add n@(not x), y), -1 => uadd.sat n, y',
      'select (icmp ult x, C1), (add x, C2), -1 => uadd.sat x, C2 if C1 + C2 == ONES || C1 + C2 == ONES + 1',
      'select (icmp ugt x, C1), -1, (add x, C2) => uadd.sat x, C2 if C1 + C2 == ONES || C1 + C2 == ONES - 1',
      'select (icmp eq x, -1), -1, (add x, 1) => uadd.sat x, 1',
      'select (icmp [ugt|uge] x, y), (sub x, y), 0 => usub.sat x, y',
      'select (icmp [ult|ule] x, y), 0, (sub x, y) => usub.sat x, y',
      'select (icmp ugt x, C1), (add x, C2), 0 => usub.sat x, {-C2} if C2 != 0 && (C1 + C2 == ONES || C1 + C2 == ONES + 1)',
      'select (icmp ult x, C1), 0, (add x, C2) => usub.sat x, {-C2} if C2 != 0 && (C1 + C2 == ONES + 1 || C1 + C2 == ONES + 2)',
      'select (icmp [eq|ne] x, 0), [0, (add x, -1)|(add x, -1), 0] => usub.sat x, 1',
      'select (icmp sgt x, C1), {SMAX}, (add x, C2) => sadd.sat x, C2 if C2 < SMIN && (C1 + C2 == SMAX || C1 + C2 == SMAX - 1)',
      `select (icmp slt x, C1), {SMIN}, (add x, C2) => sadd.sat x, C2
        if C2 > SMIN && (wrap(C1 + C2) == SMIN || wrap(C1 + C2) == SMIN + 1)`,
    ],
    example: ['%t1 = call i32 @llvm.umax.i32(i32 %x, i32 %y)', '%r = sub i32 %t1, %y', 'ret i32 %r'],
  },
  'saturate-narrow': {
    reason: 'clamping the wide result to the narrow type is a saturating operation',
    patterns: [
      `smax (smin ([add|sub] (sext x), (sext y)), C1), C2 => sext ([sadd.sat|ssub.sat] x, y)
        if C1 == mask(width(x) - 1) && (C1 ^ C2) == ONES`,
      `smin (smax ([add|sub] (sext x), (sext y)), C2), C1 => sext ([sadd.sat|ssub.sat] x, y)
        if C1 == mask(width(x) - 1) && (C1 ^ C2) == ONES`,
      'trunc (umin (add (zext x), C1), C2) => uadd.sat x, {C1} if C2 == mask(width(x)) && C1 <= C2',
      'trunc (umin (add (zext x), (zext y)), C) => uadd.sat x, y if C == mask(width(x))',
    ],
    example: [
      '%t1 = sext i8 %x to i32',
      '%t2 = sext i8 %y to i32',
      '%t3 = add i32 %t1, %t2',
      '%t4 = call i32 @llvm.smin.i32(i32 %t3, i32 127)',
      '%r = call i32 @llvm.smax.i32(i32 %t4, i32 -128)',
      'ret i32 %r',
    ],
  },
  'three-way-known': {
    reason: 'it is known how the operands compare',
    level: 'information',
    patterns: [
      '[ucmp|scmp] x, x => 0',
      '[ucmp|scmp] x, y => -1 if holdsInStep(x, [ult|slt], y)',
      '[ucmp|scmp] x, y => 1 if holdsInStep(x, [ugt|sgt], y)',
    ],
    example: ['%r = call i32 @llvm.ucmp.i32.i32(i32 %x, i32 %x)', 'ret i32 %r'],
  },
  'three-way-test': {
    reason: 'the operands can be compared directly',
    patterns: [
      'neg ([ucmp|scmp] x, y) => [ucmp|scmp] y, x',
      'sext ([ucmp|scmp] x, y) => [ucmp|scmp] x, y',
      'icmp p (ucmp x, y), 0 => icmp {toUnsigned(p)} x, y if !isUnsigned(p)',
      'icmp p (scmp x, y), 0 => icmp {p} x, y if !isUnsigned(p)',
    ],
    example: ['%t1 = call i32 @llvm.ucmp.i32.i32(i32 %x, i32 %y)', '%r = sub i32 0, %t1', 'ret i32 %r'],
  },
  'saturate-constant': {
    reason: 'LLVM writes this as adding the negated constant',
    effect: Effect.Canonicalises,
    patterns: ['ssub.sat x, C => sadd.sat x, {-C} if C != SMIN'],
    example: ['%r = call i32 @llvm.ssub.sat.i32(i32 %x, i32 5)', 'ret i32 %r'],
  },
});
