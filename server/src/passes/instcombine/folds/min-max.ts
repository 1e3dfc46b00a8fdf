/** Minimum, maximum, absolute value, saturation and three-way comparison. */
import { Effect } from '../../finding';
import { rules } from '../rule';

export const RULES = rules({
  'min-max-self': {
    reason: 'both operands are the same',
    level: 'information',
    patterns: ['[umin|umax|smin|smax] x, x => x'],
    example: [],
  },
  'min-max-absorb': {
    reason: 'the inner choice already takes this value into account',
    level: 'information',
    patterns: ['op=[umin|umax|smin|smax] n@(op x, y), x => n', '[umin|umax|smin|smax] ([umax|umin|smax|smin] x, y), x => x'],
    example: [],
  },
  'min-max-known': {
    reason: 'it is known which operand wins',
    level: 'information',
    patterns: ['[umin|umax|smin|smax] x, y => x if holdsInStep(x, [ule|uge|sle|sge], y)'],
    example: [],
  },
  'min-max-constants': {
    reason: 'the constants can be compared first',
    patterns: ['op=[umin|umax|smin|smax] (op x, C1), C2 => op x, {[min|max|min|max](inner=[wrap|wrap|signed|signed](C1), inner(C2))}'],
    example: [],
  },
  'min-max-extensions': {
    reason: 'the choice can be made before widening',
    patterns: [
      'op=[umin|umax|smin|smax] n@(sext x), m@(sext y) => sext (op x, y) if oneUse(n) && oneUse(m)',
      '[umin|umax|smin|smax] n@(zext x), m@(zext y) => zext ([umin|umax|umin|umax] x, y) if oneUse(n) && oneUse(m)',
    ],
    example: [],
  },
  'min-max-complements': {
    reason: 'one complement does for both operands',
    patterns: ['[umin|umax|smin|smax] n@(not x), m@(not y) => not ([umax|umin|smax|smin] x, y) if oneUse(n) && oneUse(m)'],
    example: [],
  },
  'min-max-same-term': {
    reason: 'the term that both operands add can be added afterwards',
    patterns: [
      `op=[umin|umax|smin|smax] n@(add inner=[nuw|nuw|nsw|nsw] x, z), m@(add inner y, z) => add inner (op x, y), z
        if oneUse(n) && oneUse(m)`,
      '[umin|umax] n@(shl nuw x, z), m@(shl nuw y, z) => shl nuw ([umin|umax] x, y), z if oneUse(n) && oneUse(m)',
    ],
    example: [],
  },
  'abs-known': {
    reason: 'the sign of the value is known',
    level: 'information',
    patterns: ['abs x, _ => x if nonNegative(x)', 'abs x, _ => neg x if is(x, slt, 1) && W > 1'],
    example: [],
  },
  'abs-sign': {
    reason: 'the sign of the operand does not matter',
    patterns: [
      'abs n@(abs x, _), _ => n',
      'abs (neg x), C => abs x, C',
      'abs (select c, x, (neg x)), C => abs x, C',
      'abs (select c, (neg x), x), C => abs x, C',
      'abs (mul (abs x, _), y), _ => abs (mul x, y), false',
      'smax x, (neg x) => abs x, false',
    ],
    example: [],
  },
  'abs-by-hand': {
    reason: 'these steps compute the absolute value',
    patterns: [
      'xor (add x, (ashr x, {W - 1})), (ashr x, {W - 1}) => abs x, false',
      'sub (xor x, (ashr x, {W - 1})), (ashr x, {W - 1}) => abs x, false',
    ],
    example: [],
  },
  'saturate-zero': {
    reason: 'adding or subtracting zero changes nothing',
    patterns: ['[uadd.sat|sadd.sat|usub.sat|ssub.sat|ushl.sat|sshl.sat] x, 0 => x'],
    example: [],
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
    example: [],
  },
  'saturate-never': {
    reason: 'the operands cannot reach the limit',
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
    example: [],
  },
  'saturate-constants': {
    reason: 'the two constants can be added first',
    patterns: [
      'op=[uadd.sat|usub.sat] (op x, C1), C2 => op x, {min(C1 + C2, ONES)}',
      'sadd.sat (sadd.sat x, C1), C2 => sadd.sat x, {C1 + C2} if (C1 ^ C2) < SMIN && fitsSigned(signed(C1) + signed(C2))',
    ],
    example: [],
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
    ],
    example: [],
  },
  'saturate-narrow': {
    reason: 'clamping the wide result to the narrow type is a saturating operation',
    patterns: [
      `smax (smin ([add|sub] (sext x), (sext y)), C1), C2 => sext ([sadd.sat|ssub.sat] x, y)
        if C1 == mask(width(x) - 1) && (C1 ^ C2) == ONES`,
      `smin (smax ([add|sub] (sext x), (sext y)), C2), C1 => sext ([sadd.sat|ssub.sat] x, y)
        if C1 == mask(width(x) - 1) && (C1 ^ C2) == ONES`,
    ],
    example: [],
  },
  'three-way-known': {
    reason: 'it is known how the operands compare',
    level: 'information',
    patterns: [
      '[ucmp|scmp] x, x => 0',
      '[ucmp|scmp] x, y => -1 if holdsInStep(x, [ult|slt], y)',
      '[ucmp|scmp] x, y => 1 if holdsInStep(x, [ugt|sgt], y)',
    ],
    example: [],
  },
  'three-way-test': {
    reason: 'the operands can be compared directly',
    patterns: [
      'neg ([ucmp|scmp] x, y) => [ucmp|scmp] y, x',
      'sext ([ucmp|scmp] x, y) => [ucmp|scmp] x, y',
      'icmp p (ucmp x, y), 0 => icmp {toUnsigned(p)} x, y if !isUnsigned(p)',
      'icmp p (scmp x, y), 0 => icmp {p} x, y if !isUnsigned(p)',
    ],
    example: [],
  },
  'saturate-constant': {
    reason: 'a constant is usually added',
    effect: Effect.Canonicalises,
    patterns: ['ssub.sat x, C => sadd.sat x, {-C} if C != SMIN'],
    example: [],
  },
});
