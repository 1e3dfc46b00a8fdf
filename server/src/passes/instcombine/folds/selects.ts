/** `select`. */
import { Effect } from '../../finding';
import { rules } from '../rule';

export const RULES = rules({
  'select-true': {
    reason: 'the condition is true',
    patterns: ['select true, x, y => x'],
    example: [],
  },
  'select-false': {
    reason: 'the condition is false',
    patterns: ['select false, x, y => y'],
    example: [],
  },
  'select-same': {
    reason: 'both choices are the same',
    level: 'information',
    patterns: ['select c, x, x => x'],
    example: [],
  },
  'select-poison': {
    reason: 'a choice that is poison or undef may be taken for the other',
    patterns: [
      'select c, x, poison => x',
      'select c, poison, x => x',
      'select c, x, undef => x if notPoison(x)',
      'select c, undef, x => x if notPoison(x)',
      'select poison, x, y => poison',
      'select undef, x, y => y if isConstant(y)',
      'select undef, x, y => x',
    ],
    example: [],
  },
  'select-condition': {
    reason: 'the choice is the condition itself',
    patterns: [
      'select c, true, false => c',
      'select c, c, false => c',
      'select c, true, c => c',
      'select c, false, true => not c',
      'select c, c, true => true',
      'select c, false, c => false',
      'select c, 1, 0 => zext c',
      'select c, -1, 0 => sext c',
    ],
    example: [],
  },
  'select-not': {
    reason: 'exchanging the choices saves the negation',
    patterns: ['select (not c), x, y => select c, y, x if W != 1 || !isConstant(x) && !isConstant(y)'],
    example: [],
  },
  'select-nested': {
    reason: 'the inner choice is made by the same condition',
    patterns: [
      'select c, (select c, x, y), z => select c, x, z',
      'select c, x, (select c, y, z) => select c, x, z',
      'select c, (select (not c), x, y), z => select c, y, z',
      'select c, x, (select (not c), y, z) => select c, x, y',
    ],
    example: [],
  },
  'select-equal': {
    reason: 'where the values are equal, either will do',
    level: 'information',
    patterns: ['select (icmp eq x, y), x, y => y', 'select (icmp ne x, y), x, y => x'],
    example: ['%e = icmp eq i32 %x, %y', '%r = select i1 %e, i32 %x, i32 %y', 'ret i32 %r'],
  },
  'select-min-max': {
    reason: 'it picks the lesser or the greater',
    patterns: [
      'select (icmp [ult|ule|ugt|uge|slt|sle|sgt|sge] x, y), x, y => [umin|umin|umax|umax|smin|smin|smax|smax] x, y',
      'select (icmp [ult|slt] x, C1), x, C2 => [umin|smin] x, C2 if C1 != [0|SMIN] && C2 == wrap(C1 - 1)',
      'select (icmp [ult|slt] x, C1), C2, x => [umax|smax] x, C2 if C1 != [0|SMIN] && C2 == wrap(C1 - 1)',
      'select (icmp [ugt|sgt] x, C1), x, C2 => [umax|smax] x, C2 if C1 != [ONES|SMAX] && C2 == wrap(C1 + 1)',
      'select (icmp [ugt|sgt] x, C1), C2, x => [umin|smin] x, C2 if C1 != [ONES|SMAX] && C2 == wrap(C1 + 1)',
    ],
    example: [],
  },
  'select-abs': {
    reason: 'it picks the absolute value',
    patterns: [
      'select (icmp slt x, C), (sub [nsw|] 0, x), x => abs x, [true|false] if C <= 1 && W > 1',
      'select (icmp sgt x, C), x, (sub [nsw|] 0, x) => abs x, [true|false] if C == 0 || C == ONES',
    ],
    example: [],
  },
  'select-sign': {
    reason: 'the sign bit can be shifted into place',
    patterns: ['select (icmp sgt x, -1), 0, -1 => ashr x, {W - 1}', 'select (icmp sgt x, -1), 0, 1 => lshr x, {W - 1}'],
    example: [],
  },
  'select-bit': {
    reason: 'the bit that is tested is the difference between the choices',
    patterns: [
      'select (icmp [eq|ne] n@(and x, C1), 0), [C2|C3], [C3|C2] => xor n, C2 if isPowerOfTwo(C1) && (C2 ^ C3) == C1',
      `select (icmp eq n@(and x, C1), 0), y, ([or|xor|add] y, C2) => [or|xor|add] y, (shl n, {trailingZeros(C2 / C1)})
        if isPowerOfTwo(C1) && isPowerOfTwo(C2) && C2 > C1`,
      `select (icmp eq n@(and x, C1), 0), y, ([or|xor|add] y, C2) => [or|xor|add] y, (lshr n, {trailingZeros(C1 / C2)})
        if isPowerOfTwo(C1) && isPowerOfTwo(C2) && C2 < C1`,
      'select (icmp eq n@(and x, C), 0), y, ([or|xor|add] y, C) => [or|xor|add] y, n if isPowerOfTwo(C)',
      'select (icmp ne n@(and x, C), 0), ([or|xor|add] y, C), y => [or|xor|add] y, n if isPowerOfTwo(C)',
    ],
    example: [],
  },
  'select-count': {
    reason: 'the count gives the width for zero by itself',
    patterns: [
      'select (icmp eq x, 0), C, ([ctlz|cttz] x, _) => [ctlz|cttz] x, false if C == width(x)',
      'select (icmp ne x, 0), ([ctlz|cttz] x, _), C => [ctlz|cttz] x, false if C == width(x)',
      'select (icmp eq x, 0), C, (zext ([ctlz|cttz] x, _)) => zext ([ctlz|cttz] x, false) if C == width(x)',
      'select (icmp ne x, 0), (zext ([ctlz|cttz] x, _)), C => zext ([ctlz|cttz] x, false) if C == width(x)',
      'select (icmp eq x, 0), C, (trunc ([ctlz|cttz] x, _)) => trunc ([ctlz|cttz] x, false) if C == width(x)',
      'select (icmp ne x, 0), (trunc ([ctlz|cttz] x, _)), C => trunc ([ctlz|cttz] x, false) if C == width(x)',
      'select (icmp eq x, -1), C, ([ctlz|cttz] (not x), _) => [ctlz|cttz] (not x), false if C == width(x)',
      'select (icmp ne x, -1), ([ctlz|cttz] (not x), _), C => [ctlz|cttz] (not x), false if C == width(x)',
      'select (icmp eq x, -1), C, (zext ([ctlz|cttz] (not x), _)) => zext ([ctlz|cttz] (not x), false) if C == width(x)',
      'select (icmp ne x, -1), (zext ([ctlz|cttz] (not x), _)), C => zext ([ctlz|cttz] (not x), false) if C == width(x)',
      'select (icmp eq x, -1), C, (trunc ([ctlz|cttz] (not x), _)) => trunc ([ctlz|cttz] (not x), false) if C == width(x)',
      'select (icmp ne x, -1), (trunc ([ctlz|cttz] (not x), _)), C => trunc ([ctlz|cttz] (not x), false) if C == width(x)',
    ],
    example: [],
  },
  'select-zero-amount': {
    reason: 'a rotation by zero gives the value anyway',
    patterns: [
      'select (icmp eq z, 0), x, ([fshl|fshr] x, x, z) => [fshl|fshr] x, x, z',
      'select (icmp eq z, 0), x, (fshl x, y, z) => fshl x, y, z if notPoison(y)',
      'select (icmp eq z, 0), y, (fshr x, y, z) => fshr x, y, z if notPoison(x)',
    ],
    example: [],
  },
  'select-clamp': {
    reason: 'the choices clamp the value to the narrow type',
    patterns: [
      `select (icmp ult (add x, C1), C2), (trunc x), (xor (trunc (ashr x, {W - 1})), {SMAX}) => trunc (smin (smax x, {-C1}), {C1 - 1})
        if C1 == SMIN && C2 == 2 * C1`,
      `select (icmp ult (add x, C1), C2), (trunc x), (select (icmp sgt x, -1), {SMAX}, {SMIN}) => trunc (smin (smax x, {-C1}), {C1 - 1})
        if C1 == SMIN && C2 == 2 * C1`,
      `select (icmp ult (add x, C1), C2), (trunc x), (select (icmp slt x, 0), {SMIN}, {SMAX}) => trunc (smin (smax x, {-C1}), {C1 - 1})
        if C1 == SMIN && C2 == 2 * C1`,
    ],
    example: [],
  },
  'select-zero-product': {
    reason: 'a product with zero is zero anyway',
    patterns: ['select (icmp eq x, 0), 0, (mul x, y) => mul x, y if notPoison(y)'],
    example: [],
  },
  'select-shared-operation': {
    reason: 'both choices do the same thing, so the choice can come first',
    patterns: [
      'select c, n@(op=[add|mul|and|or|xor|smin|smax|umin|umax] x, y), m@(op x, z) => op x, (select c, y, z) if oneUse(n) && oneUse(m)',
      'select c, n@(op=[sub|shl|lshr|ashr] x, y), m@(op x, z) => op x, (select c, y, z) if oneUse(n) && oneUse(m)',
      'select c, n@(op=[sub|shl|lshr|ashr] y, x), m@(op z, x) => op (select c, y, z), x if oneUse(n) && oneUse(m)',
      'select c, n@([udiv|urem] y, x), m@([udiv|urem] z, x) => [udiv|urem] (select c, y, z), x if oneUse(n) && oneUse(m)',
      'select c, n@(op=[udiv|urem|sdiv|srem] x, y), m@(op x, z) => op x, (select c, y, z) if oneUse(n) && oneUse(m) && notPoison(c)',
      'select c, n@([sdiv|srem] y, x), m@([sdiv|srem] z, x) => [sdiv|srem] (select c, y, z), x if oneUse(n) && oneUse(m) && notPoison(c)',
      'select c, n@(icmp p x, y), m@(icmp p x, z) => icmp p x, (select c, y, z) if oneUse(n) && oneUse(m)',
      'select c, n@(cast=[zext|sext|trunc] x), m@(cast y) => cast (select c, x, y) if oneUse(n) && oneUse(m)',
    ],
    example: [],
  },
  'select-identity': {
    reason: 'where it is chosen, the operation changes nothing',
    patterns: [
      'select c@(icmp eq y, [0|0|0|0|0|0|0|1|-1]), ([add|or|xor|sub|shl|lshr|ashr|mul|and] x, y), z => select c, x, z',
      'select c@(icmp ne y, [0|0|0|0|0|0|0|1|-1]), z, ([add|or|xor|sub|shl|lshr|ashr|mul|and] x, y) => select c, z, x',
    ],
    example: [],
  },
  'select-logic': {
    reason: 'the other operand is never poison, so nothing needs guarding',
    effect: Effect.Canonicalises,
    patterns: ['select c, x, false => and c, x if notPoison(x)', 'select c, true, x => or c, x if notPoison(x)'],
    example: [],
  },
  'select-own-condition': {
    reason: 'the condition is known in each choice',
    effect: Effect.Canonicalises,
    patterns: ['select c, c, x => select c, true, x', 'select c, x, c => select c, x, false'],
    example: [],
  },
});
