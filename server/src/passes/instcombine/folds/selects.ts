/** `select`. */
import { isNeverPoison, mayCreatePoison } from '../../../analysis/facts/definedness';
import type { ValueFacts } from '../../../analysis/facts/value-facts';
import { integerIn, isZero } from '../../../ir/constants';
import { Op } from '../../../ir/opcodes';
import { type Value, isConstant, isLocal } from '../../../ir/values';
import { Effect } from '../../finding';
import { isArithmetic } from '../algorithms/substitute';
import { binary } from '../build';
import { type Fold, replaced, rules } from '../rule';
import { refinementClaim } from '../wording';

export const RULES = rules({
  'select-true': {
    reason: 'the condition is true',
    patterns: ['select true, x, y => x'],
    example: ['%r = select i1 true, i32 %x, i32 %y', 'ret i32 %r'],
  },
  'select-false': {
    reason: 'the condition is false',
    patterns: ['select false, x, y => y'],
    example: ['%r = select i1 false, i32 %x, i32 %y', 'ret i32 %r'],
  },
  'select-same': {
    reason: 'both choices are the same',
    level: 'information',
    patterns: ['select c, x, x => x'],
    example: ['%r = select i1 %c, i32 %x, i32 %x', 'ret i32 %r'],
  },
  'select-poison': {
    reason: 'a choice that is poison or undef may be taken for the other',
    claim: refinementClaim,
    patterns: [
      'select c, x, poison => x',
      'select c, poison, x => x',
      'select c, x, undef => x if notPoison(x)',
      'select c, undef, x => x if notPoison(x)',
      'select poison, x, y => poison',
      'select undef, x, y => y if isConstant(y)',
      'select undef, x, y => x',
    ],
    example: ['%r = select i1 %c, i32 %x, i32 poison', 'ret i32 %r'],
  },
  'select-condition': {
    reason: 'the two choices only restate the condition',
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
    example: ['%r = select i1 %c, i1 true, i1 false', 'ret i1 %r'],
  },
  'select-not': {
    reason: 'exchanging the choices saves the negation',
    patterns: ['select (not c), x, y => select c, y, x if W != 1 || !isConstant(x) && !isConstant(y)'],
    example: ['%t1 = xor i1 %c, true', '%r = select i1 %t1, i32 %x, i32 %y', 'ret i32 %r'],
  },
  'select-nested': {
    reason: 'the inner choice is made by the same condition',
    patterns: [
      'select c, (select c, x, y), z => select c, x, z',
      'select c, x, (select c, y, z) => select c, x, z',
      'select c, (select (not c), x, y), z => select c, y, z',
      'select c, x, (select (not c), y, z) => select c, x, y',
    ],
    example: ['%t1 = select i1 %c, i32 %x, i32 %y', '%r = select i1 %c, i32 %t1, i32 %z', 'ret i32 %r'],
  },
  'select-equal': {
    reason: 'where the values are equal, it does not matter which is chosen',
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
      'select (icmp [ult|ugt|slt|sgt] x, y), n@(not x), m@(not y) => [umax|umin|smax|smin] n, m',
      'select (icmp [ult|ugt|slt|sgt] x, C), n@(not x), {~C} => [umax|umin|smax|smin] n, {~C}',
      'select (icmp [ult|ugt|slt|sgt] x, C), {~C}, n@(not x) => [umin|umax|smin|smax] n, {~C}',
    ],
    example: ['%t1 = icmp ult i32 %x, %y', '%r = select i1 %t1, i32 %x, i32 %y', 'ret i32 %r'],
  },
  'select-abs': {
    reason: 'it picks the absolute value',
    patterns: [
      'select (icmp slt x, C), (sub [nsw|] 0, x), x => abs x, [true|false] if C <= 1 && W > 1',
      'select (icmp sgt x, C), x, (sub [nsw|] 0, x) => abs x, [true|false] if C == 0 || C == ONES',
    ],
    example: ['%t1 = icmp slt i32 %x, 1', '%t2 = sub nsw i32 0, %x', '%r = select i1 %t1, i32 %t2, i32 %x', 'ret i32 %r'],
  },
  'select-sign': {
    reason: 'the sign bit can be shifted into place',
    patterns: [
      'select (icmp sgt x, -1), 0, -1 => ashr x, {W - 1}',
      'select (icmp sgt x, -1), 0, 1 => lshr x, {W - 1}',
      'select (icmp slt x, 0), (add x, [-1|1]), x => add x, ([ashr|lshr] x, {W - 1})',
    ],
    example: ['%t1 = icmp sgt i32 %x, -1', '%r = select i1 %t1, i32 0, i32 -1', 'ret i32 %r'],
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
      `select (icmp [eq|ne] n@(and x, C1), 0), [0, C2|C2, 0] => shl nuw n, {trailingZeros(C2 / C1)}
        if isPowerOfTwo(C1) && isPowerOfTwo(C2) && C2 > C1`,
      `select (icmp [eq|ne] n@(and x, C1), 0), [0, C2|C2, 0] => lshr exact n, {trailingZeros(C1 / C2)}
        if isPowerOfTwo(C1) && isPowerOfTwo(C2) && C2 < C1`,
      'select (icmp sgt x, -1), x, (xor x, {SMIN}) => and x, {SMAX}',
      'select (icmp slt x, 0), (xor x, {SMIN}), x => and x, {SMAX}',
    ],
    example: ['%t1 = and i32 %x, 2', '%t2 = icmp eq i32 %t1, 0', '%r = select i1 %t2, i32 8, i32 10', 'ret i32 %r'],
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
      'select (icmp eq x, 0), C, (xor (ctlz (and x, (neg x)), _), {W - 1}) => cttz x, false if isPowerOfTwo(W) && C == W',
    ],
    example: [
      '%t1 = icmp eq i32 %x, 0',
      '%t2 = call i32 @llvm.ctlz.i32(i32 %x, i1 true)',
      '%r = select i1 %t1, i32 32, i32 %t2',
      'ret i32 %r',
    ],
  },
  'select-zero-amount': {
    reason: 'a rotation by zero gives the value anyway',
    patterns: [
      'select (icmp eq z, 0), x, ([fshl|fshr] x, x, z) => [fshl|fshr] x, x, z',
      'select (icmp eq z, 0), x, (fshl x, y, z) => fshl x, y, z if notPoison(y)',
      'select (icmp eq z, 0), y, (fshr x, y, z) => fshr x, y, z if notPoison(x)',
      'select (icmp ne z, 0), ([fshl|fshr] x, x, z), x => [fshl|fshr] x, x, z',
    ],
    example: [
      '%t1 = icmp eq i32 %z, 0',
      '%t2 = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %z)',
      '%r = select i1 %t1, i32 %x, i32 %t2',
      'ret i32 %r',
    ],
  },
  'select-clamp': {
    reason: 'the choices clamp the value to a range',
    patterns: [
      `select (icmp ult (add x, C1), C2), (trunc x), (xor (trunc (ashr x, {W - 1})), {SMAX}) => trunc (smin (smax x, {-C1}), {C1 - 1})
        if C1 == SMIN && C2 == 2 * C1`,
      `select (icmp ult (add x, C1), C2), (trunc x), (select (icmp sgt x, -1), {SMAX}, {SMIN}) => trunc (smin (smax x, {-C1}), {C1 - 1})
        if C1 == SMIN && C2 == 2 * C1`,
      `select (icmp ult (add x, C1), C2), (trunc x), (select (icmp slt x, 0), {SMIN}, {SMAX}) => trunc (smin (smax x, {-C1}), {C1 - 1})
        if C1 == SMIN && C2 == 2 * C1`,
      `select (icmp ult (add x, C1), C2), x, (select (icmp sgt x, -1), {C1 - 1}, {-C1}) => smin (smax x, {-C1}), {C1 - 1}
        if C2 == 2 * C1 && C1 > 0`,
      'select (icmp [slt|sgt] x, C1), C1, n@([smin|smax] x, C2) => [smax|smin] n, C1 if signed(C1) [<=|>=] signed(C2)',
      'select (icmp [slt|sgt] x, C1), n@([smax|smin] x, C2), C1 => [smin|smax] n, C1 if signed(C1) [>=|<=] signed(C2)',
      'select (icmp [ult|ugt] x, C1), C1, n@([umin|umax] x, C2) => [umax|umin] n, C1 if C1 [<=|>=] C2',
      `select (icmp ult (add x, C1), C2), x, (select (icmp slt x, C3), {-C1}, {C1 - 1}) => smin (smax x, {-C1}), {C1 - 1}
        if C2 == 2 * C1 && C1 > 0 && signed(C3) >= -C1 && signed(C3) <= C1`,
      `select (icmp ult (add x, C1), C2), x, (select (icmp sgt x, C3), {C1 - 1}, {-C1}) => smin (smax x, {-C1}), {C1 - 1}
        if C2 == 2 * C1 && C1 > 0 && signed(C3) >= -C1 - 1 && signed(C3) < C1`,
      `select (icmp ugt (add x, C1), C2), (select (icmp sgt x, C3), {C1 - 1}, {-C1}), x => smin (smax x, {-C1}), {C1 - 1}
        if C2 + 1 == 2 * C1 && signed(C3) >= -C1 - 1 && signed(C3) < C1`,
      `select (icmp ugt (add x, C1), C2), (select (icmp slt x, C3), {-C1}, {C1 - 1}), x => smin (smax x, {-C1}), {C1 - 1}
        if C2 + 1 == 2 * C1 && signed(C3) >= -C1 && signed(C3) <= C1`,
      `select (icmp ugt (add x, C1), C2), (xor (trunc (ashr x, {W - 1})), {SMAX}), (trunc x) => trunc (smin (smax x, {-C1}), {C1 - 1})
        if C1 == SMIN && C2 + 1 == 2 * C1`,
    ],
    example: [
      '%t1 = add i32 %x, 128',
      '%t2 = icmp ult i32 %t1, 256',
      '%t3 = trunc i32 %x to i8',
      '%t4 = ashr i32 %x, 31',
      '%t5 = trunc i32 %t4 to i8',
      '%t6 = xor i8 %t5, 127',
      '%r = select i1 %t2, i8 %t3, i8 %t6',
      'ret i8 %r',
    ],
  },
  'select-zero-product': {
    reason: 'a product with zero is zero anyway',
    patterns: ['select (icmp eq x, 0), 0, (mul x, y) => mul x, y if notPoison(y)'],
    example: [
      'define i32 @f(i32 %x, i32 noundef %y) {',
      '%zero = icmp eq i32 %x, 0',
      '%product = mul i32 %x, %y',
      '%r = select i1 %zero, i32 0, i32 %product',
      'ret i32 %r',
    ],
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
      'select c, n@(op=[fadd|fsub|fmul|fdiv] fast? x, y), m@(op fast? x, z) => op fast? x, (select c, y, z) if oneUse(n) && oneUse(m)',
      'select c, n@(op=[fsub|fdiv] fast? y, x), m@(op fast? z, x) => op fast? (select c, y, z), x if oneUse(n) && oneUse(m)',
    ],
    example: ['%t1 = add i32 %x, %y', '%t2 = add i32 %x, %z', '%r = select i1 %c, i32 %t1, i32 %t2', 'ret i32 %r'],
  },
  'select-identity': {
    reason: 'where it is chosen, the operation changes nothing',
    patterns: [
      'select c@(icmp eq y, [0|0|0|0|0|0|0|1|-1]), ([add|or|xor|sub|shl|lshr|ashr|mul|and] x, y), z => select c, x, z',
      'select c@(icmp ne y, [0|0|0|0|0|0|0|1|-1]), z, ([add|or|xor|sub|shl|lshr|ashr|mul|and] x, y) => select c, z, x',
      'select (icmp eq y, [0|0|0|0|0|0|0|1|-1]), x, n@([add|or|xor|sub|shl|lshr|ashr|mul|and] x, y) => n if W > 1',
      'select (icmp ne y, [0|0|0|0|0|0|0|1|-1]), n@([add|or|xor|sub|shl|lshr|ashr|mul|and] x, y), x => n if W > 1',
      'select (icmp eq x, y), 0, ([sub|xor] x, y) => [sub|xor] x, y',
      'select (icmp ne x, y), ([sub|xor] x, y), 0 => [sub|xor] x, y',
    ],
    example: ['%t1 = icmp eq i32 %y, 0', '%t2 = add i32 %x, %y', '%r = select i1 %t1, i32 %t2, i32 %z', 'ret i32 %r'],
  },
  'select-logic': {
    reason: 'the other operand brings no poison of its own, so nothing needs guarding',
    effect: Effect.Canonicalises,
    patterns: ['select c, x, false => and c, x if notPoison(x)', 'select c, true, x => or c, x if notPoison(x)'],
    example: ['define i1 @f(i1 %a, i1 noundef %b) {', '%r = select i1 %a, i1 %b, i1 false', 'ret i1 %r'],
  },
  'select-own-condition': {
    reason: 'the condition is known in each choice',
    effect: Effect.Canonicalises,
    patterns: ['select c, c, x => select c, true, x', 'select c, x, c => select c, x, false'],
    example: ['%r = select i1 %c, i1 %c, i1 %x', 'ret i1 %r'],
  },
  'select-factor': {
    reason: 'both sides test the same condition first',
    patterns: [
      'select (select c, a, false), true, (select c, b, false) => select c, (select a, true, b), false',
      'select (select c, true, a), (select c, true, b), false => select c, true, (select a, b, false)',
      'select (and c, a), true, [(select c, b, false)|(and c, b)] => select c, (select a, true, b), false',
      'select (or c, a), [(select c, true, b)|(or c, b)], false => select c, true, (select a, b, false)',
      'select (select c, a, false), true, (and c, b) => select c, (select a, true, b), false',
      'select (select c, true, a), (or c, b), false => select c, true, (select a, b, false)',
      'select (select c, a, false), true, (select b, c, false) => select c, (select a, true, b), false',
      'select (select c, true, a), (select b, true, c), false => select c, true, (select a, b, false)',
      'select (and c, a), true, (select b, c, false) => select c, (select a, true, b), false',
      'select (or c, a), (select b, true, c), false => select c, true, (select a, b, false)',
    ],
    example: [
      '%t1 = select i1 %c, i1 %a, i1 false',
      '%t2 = select i1 %c, i1 %b, i1 false',
      '%r = select i1 %t1, i1 true, i1 %t2',
      'ret i1 %r',
    ],
  },
  'select-round-up': {
    reason: 'adding one less than the alignment leaves an aligned value as it is',
    patterns: [
      'select (icmp eq (and x, M), 0), x, (and (add x, C), {~M}) => and (add x, M), {~M} if isMask(M) && (C == M || C == M + 1)',
      'select (icmp eq (and x, M), 0), x, (add (and x, {~M}), {M + 1}) => and (add x, M), {~M} if isMask(M)',
    ],
    example: [
      '%rest = and i64 %x, 15',
      '%aligned = icmp eq i64 %rest, 0',
      '%more = add i64 %x, 16',
      '%up = and i64 %more, -16',
      '%r = select i1 %aligned, i64 %x, i64 %up',
      'ret i64 %r',
    ],
  },
  'select-limit': {
    reason: 'the constant is what the operation gives at the bound, so the operand can be limited first',
    patterns: [
      'select (icmp [ugt|sgt|ult|slt] x, C1), C3, (add x, C2) => add ([umin|smin|umax|smax] x, C1), C2 if wrap(C1 + C2) == C3',
      'select (icmp [ugt|sgt|ult|slt] x, C1), (add x, C2), C3 => add ([umax|smax|umin|smin] x, C1), C2 if wrap(C1 + C2) == C3',
      'select (icmp [ugt|sgt|ult|slt] x, C1), C3, (mul x, C2) => mul ([umin|smin|umax|smax] x, C1), C2 if wrap(C1 * C2) == C3',
      'select (icmp [ugt|sgt|ult|slt] x, C1), (mul x, C2), C3 => mul ([umax|smax|umin|smin] x, C1), C2 if wrap(C1 * C2) == C3',
      'select (icmp [ugt|sgt|ult|slt] x, C1), C3, (or x, C2) => or ([umin|smin|umax|smax] x, C1), C2 if wrap(C1 | C2) == C3',
      'select (icmp [ugt|sgt|ult|slt] x, C1), (or x, C2), C3 => or ([umax|smax|umin|smin] x, C1), C2 if wrap(C1 | C2) == C3',
      `select (icmp [ugt|ult] x, C1), (zext x), C2 => zext ([umax|umin] x, {C2})
        if fitsUnsignedIn(x, C2) && (C2 == C1 || C2 == C1 [+|-] 1)`,
      `select (icmp [sgt|slt] x, C1), (sext x), C2 => sext ([smax|smin] x, {C2})
        if fitsSignedIn(x, signed(C2)) && (signed(C2) == signed(C1) || signed(C2) == signed(C1) [+|-] 1)`,
    ],
    example: ['%over = icmp ugt i32 %x, 10', '%scaled = mul i32 %x, 3', '%r = select i1 %over, i32 30, i32 %scaled', 'ret i32 %r'],
  },
  'select-part-of-condition': {
    reason: 'one part of the condition only picks the lesser, the greater or the magnitude',
    patterns: [
      'select (or c, (icmp [ugt|ult|sgt|slt] x, y)), x, y => select c, x, ([umax|umin|smax|smin] x, y)',
      'select (and c, (icmp [ugt|ult|sgt|slt] x, y)), x, y => select c, ([umax|umin|smax|smin] x, y), y',
      'select (select c, true, (icmp [ugt|ult|sgt|slt] x, y)), x, y => select c, x, ([umax|umin|smax|smin] x, y)',
      'select (select c, (icmp [ugt|ult|sgt|slt] x, y), false), x, y => select c, ([umax|umin|smax|smin] x, y), y',
      'select (select c, true, (icmp sgt x, -1)), x, (neg x) => select c, x, (abs x, false)',
    ],
    example: ['%greater = icmp ugt i32 %x, %y', '%first = or i1 %c, %greater', '%r = select i1 %first, i32 %x, i32 %y', 'ret i32 %r'],
  },
  'select-needless': {
    reason: 'the operation gives the other choice by itself in that case',
    patterns: [
      'select (icmp ugt x, C1), (lshr x, C2), 0 => lshr x, C2 if C2 < W && C1 <= mask(C2)',
      'select (icmp ult x, C1), 0, (lshr x, C2) => lshr x, C2 if C2 < W && C1 <= 1 << C2',
      'select (icmp eq z, 0), y, (op=[shl|lshr|ashr] y, (cast=[[zext|trunc]] (shl z, C))) => op y, (cast (shl z, C)) if C < width(z)',
      'select (icmp eq z, 0), y, (op=[shl|lshr|ashr] y, (zext ([[lshr|ashr]] z, C))) => op y, (zext ([[lshr|ashr]] z, C)) if C < width(z)',
    ],
    example: ['%large = icmp ugt i32 %x, 31', '%part = lshr i32 %x, 5', '%r = select i1 %large, i32 %part, i32 0', 'ret i32 %r'],
  },
  'select-bit-tests': {
    reason: 'the result is 1 where either bit is set, and one mask tests both',
    patterns: [
      'select (icmp eq (and x, C1), 0), (and (lshr x, C2), 1), 1 => zext (icmp ne (and x, {C1 | 1 << C2}), 0) if C2 < W',
      'select (icmp eq (and x, y), 0), (and x, 1), 1 => zext (icmp ne (and x, (or y, 1)), 0)',
    ],
    example: [
      '%high = and i32 %x, 4',
      '%clear = icmp eq i32 %high, 0',
      '%low = and i32 %x, 1',
      '%r = select i1 %clear, i32 %low, i32 1',
      'ret i32 %r',
    ],
  },
});

const MOST_POISON_DEPTH = 3;

/** The values whose poison surely makes `value` poison. */
function poisonSourcesOf(value: Value, depth = 0): Value[] {
  if (!isLocal(value) || depth === MOST_POISON_DEPTH || value.op === Op.Call || !isArithmetic(value)) return [value];
  const inputs = value.op === Op.Select ? [value.operands[0]] : value.operands;
  return [value, ...inputs.flatMap(input => poisonSourcesOf(input, depth + 1))];
}

function isPoisonOnlyWith(value: Value, sources: readonly Value[], facts: ValueFacts, depth = 0): boolean {
  if (isConstant(value)) return isNeverPoison(value, facts);
  if (sources.includes(value)) return true;
  const isTransparent = depth < MOST_POISON_DEPTH && value.op !== Op.Call && isArithmetic(value) && !mayCreatePoison(value);
  return isTransparent && value.operands.every(operand => isPoisonOnlyWith(operand, sources, facts, depth + 1));
}

/** `select c, x, false` guards against poison in `x`. It need not where `x` is poison only if `c` is. */
export const foldLogicalSelect: Fold = (select, { facts }) => {
  const [condition, yes, no] = select.operands;
  if (condition.type !== select.type) return undefined;
  const isAnd = isZero(no),
    other = isAnd ? yes : no;
  if (!(isAnd || integerIn(yes)?.bits === 1n) || isConstant(other) || !isPoisonOnlyWith(other, poisonSourcesOf(condition), facts))
    return undefined;
  return replaced(RULES['select-logic'], select, binary(isAnd ? Op.And : Op.Or, condition, other));
};
