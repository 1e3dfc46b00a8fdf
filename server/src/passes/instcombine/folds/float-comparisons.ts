/** `fcmp`, and the selects that it decides. */
import { Effect } from '../../finding';
import { rules } from '../rule';

export const RULES = rules({
  'fcmp-constant': {
    reason: 'the predicate holds for all operands, or for none',
    level: 'information',
    patterns: ['fcmp false x, y => false', 'fcmp true x, y => true'],
    example: ['%r = fcmp true float %x, %y', 'ret i1 %r'],
  },
  'fcmp-same-operands': {
    reason: 'two comparisons of the same operands are one',
    patterns: [
      'and (fcmp fast? p x, y), (fcmp fast? q x, y) => fcmp fast? {p & q} x, y',
      'or (fcmp fast? p x, y), (fcmp fast? q x, y) => fcmp fast? {p | q} x, y',
      'select (fcmp fast? p x, y), (fcmp fast? q x, y), false => fcmp fast? {p & q} x, y',
      'select (fcmp fast? p x, y), true, (fcmp fast? q x, y) => fcmp fast? {p | q} x, y',
      'xor (fcmp p x, y), (fcmp q x, y) => fcmp {p ^ q} x, y',
      'and (and (fcmp p x, y), c), (fcmp q x, y) => and (fcmp {p & q} x, y), c',
      'or (or (fcmp p x, y), c), (fcmp q x, y) => or (fcmp {p | q} x, y), c',
    ],
    example: ['%less = fcmp olt float %x, %y', '%equal = fcmp oeq float %x, %y', '%r = or i1 %less, %equal', 'ret i1 %r'],
  },
  'fcmp-not': {
    reason: 'the opposite predicate needs no negation',
    patterns: ['xor n@(fcmp fast? p x, y), true => fcmp fast? {floatInverse(p)} x, y if oneUse(n)'],
    example: ['%t1 = fcmp ogt float %x, %y', '%r = xor i1 %t1, true', 'ret i1 %r'],
  },
  'fcmp-nan-test': {
    reason: 'it only tests one operand for NaN',
    effect: Effect.Canonicalises,
    patterns: [
      'fcmp fast? oeq x, x => fcmp fast? ord x, 0.0',
      'fcmp fast? [oge|ole|ord] x, x => fcmp fast? ord x, 0.0',
      'fcmp fast? [une|ugt|ult|uno] x, x => fcmp fast? uno x, 0.0',
      'fcmp fast? [ord|uno] x, y => fcmp fast? [ord|uno] x, 0.0 if !isConstant(y) && never(y, nan)',
    ],
    example: ['%r = fcmp oeq float %x, %x', 'ret i1 %r'],
  },
  'fcmp-nan-tests': {
    reason: 'one comparison tests both for NaN',
    patterns: [
      'and (fcmp ord x, C1), (fcmp ord y, C2) => fcmp ord x, y',
      'or (fcmp uno x, C1), (fcmp uno y, C2) => fcmp uno x, y',
      'and (fcmp ord x, C), n@(fcmp p x, y) => n if p <= fcmp.ord',
      'or (fcmp uno x, C), n@(fcmp p x, y) => n if p >= fcmp.uno',
      'and (fcmp uno x, C), (fcmp p x, y) => false if p <= fcmp.ord',
      'or (fcmp ord x, C), (fcmp p x, y) => true if p >= fcmp.uno',
      'and (fcmp ord x, C), n@(fcmp p (fabs x), y) => n if p <= fcmp.ord',
      'or (fcmp uno x, C), n@(fcmp p (fabs x), y) => n if p >= fcmp.uno',
      'and (fcmp ord x, C1), (fcmp p x, C2) => fcmp {p & fcmp.ord} x, C2',
      'or (fcmp uno x, C1), (fcmp p x, C2) => fcmp {p | fcmp.uno} x, C2',
      'and (fcmp ord x, C1), (fcmp p n@(fabs x), C2) => fcmp {p & fcmp.ord} n, C2',
      'or (fcmp uno x, C1), (fcmp p n@(fabs x), C2) => fcmp {p | fcmp.uno} n, C2',
      'or (fcmp ord x, C), (fcmp p (fabs x), y) => true if p >= fcmp.uno',
      'and (fcmp uno x, C), (fcmp p (fabs x), y) => false if p <= fcmp.ord',
      '[and|or] ([and|or] (fcmp [ord|uno] x, C1), c), (fcmp [ord|uno] y, C2) => [and|or] (fcmp [ord|uno] x, y), c',
    ],
    example: ['%t1 = fcmp ord float %x, 5.0', '%t2 = fcmp ord float %y, 4.0', '%r = and i1 %t1, %t2', 'ret i1 %r'],
  },
  'fcmp-band': {
    reason: 'a band around zero is a bound on the magnitude',
    patterns: [
      `[and|and|and|and|or|or|or|or] n@(fcmp pred=[olt|ole|ult|ule|ogt|oge|ugt|uge] x, C), m@(fcmp [ogt|oge|ugt|uge|olt|ole|ult|ule] x, {-C})
        => fcmp pred (fabs x), C
        if oneUse(n) && oneUse(m)`,
    ],
    example: ['%t1 = fcmp olt float %x, 5.0', '%t2 = fcmp ogt float %x, -5.0', '%r = and i1 %t1, %t2', 'ret i1 %r'],
  },
  'fcmp-negated': {
    reason: 'negating both sides only turns the comparison round',
    patterns: [
      'fcmp fast? p (fneg x), (fneg y) => fcmp fast? {swapped(p)} x, y',
      'fcmp fast? p (fneg x), C => fcmp fast? {swapped(p)} x, {-C}',
      'fcmp fast? p (fneg x), x => fcmp fast? {swapped(p)} x, 0.0',
    ],
    example: ['%t1 = fneg float %x', '%t2 = fneg float %y', '%r = fcmp ogt float %t1, %t2', 'ret i1 %r'],
  },
  'fcmp-extended': {
    reason: 'extending changes no comparison',
    patterns: [
      'fcmp fast? p (fpext x), (fpext y) => fcmp fast? p x, y',
      'fcmp fast? p (fpext x), C => fcmp fast? p x, {C} if representable(x, C) && notFlushed(C)',
      'fcmp [ord|uno] (fpext x), C => fcmp [ord|uno] x, 0.0',
      'fcmp p n@(fabs (fpext x)), C => fcmp p (fabs x), {C} if oneUse(n) && representable(x, C) && notFlushed(C)',
      'fcmp p n@(fabs (fpext x)), m@(fabs (fpext y)) => fcmp p (fabs x), (fabs y) if oneUse(n) && oneUse(m)',
    ],
    example: ['%t1 = fpext float %x to double', '%t2 = fpext float %y to double', '%r = fcmp ogt double %t1, %t2', 'ret i1 %r'],
  },
  'fcmp-magnitude': {
    reason: 'the sign plays no part in this comparison',
    patterns: [
      `fcmp fast? [oeq|one|ueq|une|ord|uno|ogt|ugt|ole|ule|oge|ult] (fabs x), [[0.0|-0.0]]
        => fcmp fast? [oeq|one|ueq|une|ord|uno|one|une|oeq|ueq|ord|uno] x, 0.0`,
      'fcmp pred=[oeq|une|ogt|ule|oge|ult] (sqrt x), [[0.0|-0.0]] => fcmp pred x, 0.0',
    ],
    example: ['%t1 = call float @llvm.fabs.f32(float %x)', '%r = fcmp oeq float %t1, 0.0', 'ret i1 %r'],
  },
  'fcmp-integer': {
    reason: 'a converted integer can be compared as it is',
    patterns: [
      'fcmp [oeq|ueq|one|une] ([[sitofp|uitofp]] x), C => icmp [eq|eq|ne|ne] x, 0 if C == 0.0',
      'fcmp [olt|ult|ole|ule|ogt|ugt|oge|uge] (sitofp x), C => icmp [slt|slt|sle|sle|sgt|sgt|sge|sge] x, 0 if C == 0.0',
      'fcmp [olt|ult|ole|ule|ogt|ugt|oge|uge] (uitofp x), C => icmp [ult|ult|ule|ule|ugt|ugt|uge|uge] x, 0 if C == 0.0',
      `fcmp [oeq|ueq|one|une] n@([[sitofp|uitofp]] x), C => icmp [eq|eq|ne|ne] x, {floor(C)}
        if holdsIntegers(n, width(x)) && Number.isInteger(C) && [[fitsSignedIn|fitsUnsignedIn]](x, floor(C))`,
      `fcmp [olt|ult|oge|uge] n@(sitofp x), C => icmp [slt|slt|sge|sge] x, {ceil(C)}
        if holdsIntegers(n, width(x)) && Number.isFinite(C) && notFlushed(C) && fitsSignedIn(x, ceil(C))`,
      `fcmp [ole|ule|ogt|ugt] n@(sitofp x), C => icmp [sle|sle|sgt|sgt] x, {floor(C)}
        if holdsIntegers(n, width(x)) && Number.isFinite(C) && notFlushed(C) && fitsSignedIn(x, floor(C))`,
      `fcmp [olt|ult|oge|uge] n@(uitofp x), C => icmp [ult|ult|uge|uge] x, {ceil(C)}
        if holdsIntegers(n, width(x)) && Number.isFinite(C) && notFlushed(C) && fitsUnsignedIn(x, ceil(C))`,
      `fcmp [ole|ule|ogt|ugt] n@(uitofp x), C => icmp [ule|ule|ugt|ugt] x, {floor(C)}
        if holdsIntegers(n, width(x)) && Number.isFinite(C) && notFlushed(C) && fitsUnsignedIn(x, floor(C))`,
    ],
    example: ['%t1 = sitofp i32 %x to float', '%r = fcmp oeq float %t1, 0.0', 'ret i1 %r'],
  },
  'fcmp-bounded': {
    reason: 'the minimum or maximum is already on one side of the constant',
    level: 'information',
    patterns: [
      `fcmp p ([minnum|maxnum] x, C1), C2
        => true
        if (C1 [<|>] C2 ? (p & op=[fcmp.olt|fcmp.ogt]) > 0 : C1 == C2 && (p & op) > 0 && (p & fcmp.oeq) > 0) && notFlushed(C1) && notFlushed(C2)`,
      `fcmp p ([minnum|maxnum] x, C1), C2
        => false
        if (C1 [<|>] C2 ? (p & op=[fcmp.olt|fcmp.ogt]) == 0 : C1 == C2 && (p & (op | fcmp.oeq)) == 0) && notFlushed(C1) && notFlushed(C2)`,
    ],
    example: ['%t1 = call float @llvm.minnum.f32(float %x, float 3.0)', '%r = fcmp olt float %t1, 4.0', 'ret i1 %r'],
  },
  'fcmp-rounded': {
    reason: 'rounding down never gives more, and rounding up never less',
    level: 'information',
    patterns: [
      'fcmp [ogt|olt] ([floor|ceil] x), x => false',
      'fcmp [ule|uge] ([floor|ceil] x), x => true',
      'fcmp [ole|oge] ([floor|ceil] x), x => fcmp ord x, 0.0',
      'fcmp [ugt|ult] ([floor|ceil] x), x => fcmp uno x, 0.0',
    ],
    example: ['%t1 = call float @llvm.floor.f32(float %x)', '%r = fcmp ogt float %t1, %x', 'ret i1 %r'],
  },
  'fcmp-through': {
    reason: 'the operation cannot change this comparison',
    patterns: [
      'fcmp p (fadd x, 0.0), y => fcmp p x, y',
      'fcmp pred=[oeq|ueq|one|une] (select c, x, (fneg x)), C => fcmp pred x, C if C == 0.0',
      'fcmp pred=[oeq|ueq|one|une] (select c, (fneg x), x), C => fcmp pred x, C if C == 0.0',
      'fcmp pred=[ogt|olt|one|ueq|uge|ule] n@(fsub x, y), C => fcmp pred x, y if C == 0.0 && oneUse(n) && exactSubnormals()',
      'fcmp p n@(fsub nnan x, y), C => fcmp p x, y if C == 0.0 && oneUse(n) && exactSubnormals()',
      'fcmp p n@(fsub ninf x, y), C => fcmp p x, y if C == 0.0 && oneUse(n) && exactSubnormals()',
      'fcmp [ord|uno] (sqrt x), C => fcmp [oge|ult] x, 0.0',
    ],
    example: ['%t1 = fadd float %x, 0.0', '%r = fcmp ogt float %t1, %y', 'ret i1 %r'],
  },
  'select-float-zero': {
    reason: 'scaling a zero changes nothing',
    patterns: [
      'select (fcmp oeq x, 0.0), (fmul x, C), x => x if C > 0.0 && C < Infinity && exactSubnormals()',
      'select (fcmp [une|one] x, 0.0), x, (fmul x, C) => x if C > 0.0 && C < Infinity && exactSubnormals()',
      'select (fcmp oeq x, -0.0), (fmul x, C), x => x if C > 0.0 && C < Infinity && exactSubnormals()',
      'select (fcmp [une|one] x, -0.0), x, (fmul x, C) => x if C > 0.0 && C < Infinity && exactSubnormals()',
      'select nsz (fcmp oeq x, [0.0|-0.0]), (fmul x, C), x => x if Math.abs(C) < Infinity && exactSubnormals()',
      'select nsz (fcmp oeq x, [0.0|-0.0]), (fmul nnan x, y), x => x if exactSubnormals()',
      'select (fcmp oeq x, [0.0|-0.0]), (fmul nnan x, y), x => x if never(y, ninf | nnorm | nsub | nzero) && exactSubnormals()',
    ],
    example: ['%t1 = fcmp oeq float %x, 0.0', '%t2 = fmul float %x, 5.0', '%r = select i1 %t1, float %t2, float %x', 'ret float %r'],
  },
  'select-float-equal': {
    reason: 'the arms are equal where it matters, and that number has only one form',
    patterns: [
      'select (fcmp oeq x, C), C, x => x if C != 0.0 && notFlushed(C)',
      'select (fcmp oeq x, C), x, C => C if C != 0.0 && notFlushed(C)',
      'select (fcmp une x, C), x, C => x if C != 0.0 && notFlushed(C)',
      'select (fcmp une x, C), C, x => C if C != 0.0 && notFlushed(C)',
      'select nsz (fcmp oeq x, y), x, y => y if exactSubnormals()',
      'select nsz (fcmp une x, y), x, y => x if exactSubnormals()',
    ],
    example: ['%t1 = fcmp oeq float %x, 5.0', '%r = select i1 %t1, float 5.0, float %x', 'ret float %r'],
  },
  'select-fabs': {
    reason: 'this picks the magnitude',
    patterns: [
      'select nnan nsz (fcmp [olt|ole|ult|ule] x, C), (fneg x), x => fabs x if C == 0.0 && exactSubnormals()',
      'select nnan nsz (fcmp [olt|ole|ult|ule] x, C), x, (fneg x) => fneg (fabs x) if C == 0.0 && exactSubnormals()',
      'select nnan nsz (fcmp [ogt|oge|ugt|uge] x, C), x, (fneg x) => fabs x if C == 0.0 && exactSubnormals()',
      'select nnan nsz (fcmp [ogt|oge|ugt|uge] x, C), (fneg x), x => fneg (fabs x) if C == 0.0 && exactSubnormals()',
      'select (fcmp nnan [ole|ule] x, C), (fsub 0.0, x), x => fabs x if C == 0.0 && exactSubnormals()',
      'select (fcmp nnan [ogt|ugt] x, C), x, (fsub 0.0, x) => fabs x if C == 0.0 && exactSubnormals()',
      'select nnan (fcmp [ole|ule] x, C), (fsub 0.0, x), x => fabs x if C == 0.0 && exactSubnormals()',
      'select nnan (fcmp [ogt|ugt] x, C), x, (fsub 0.0, x) => fabs x if C == 0.0 && exactSubnormals()',
      'select (icmp [slt|sgt] (bitcast x), [0|-1]), [(fneg x), x|x, (fneg x)] => fabs x',
    ],
    example: ['%t1 = fcmp olt float %x, 0.0', '%t2 = fneg float %x', '%r = select nnan nsz i1 %t1, float %t2, float %x', 'ret float %r'],
  },
  'select-float-identity': {
    reason: 'where it is chosen, the operation changes nothing',
    patterns: [
      'select c@(fcmp oeq x, 1.0), ([fmul|fdiv] z, x), y => select c, z, y if exactSubnormals()',
      'select c@(fcmp une x, 1.0), y, ([fmul|fdiv] z, x) => select c, y, z if exactSubnormals()',
      'select c@(fcmp oeq x, [[0.0|-0.0]]), ([fadd|fsub] nsz z, x), y => select c, z, y if exactSubnormals()',
      'select c@(fcmp une x, [[0.0|-0.0]]), y, ([fadd|fsub] nsz z, x) => select c, y, z if exactSubnormals()',
      'select c@(fcmp oeq x, [[0.0|-0.0]]), ([fadd|fsub] z, x), y => select c, z, y if never(z, nzero) && exactSubnormals()',
      'select c@(fcmp une x, [[0.0|-0.0]]), y, ([fadd|fsub] z, x) => select c, y, z if never(z, nzero) && exactSubnormals()',
    ],
    example: [
      '%one = fcmp oeq float %x, 1.0',
      '%scaled = fmul float %z, %x',
      '%r = select i1 %one, float %scaled, float %y',
      'ret float %r',
    ],
  },
});
