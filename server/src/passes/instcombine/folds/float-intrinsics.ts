/** The floating-point intrinsics. */
import { Effect } from '../../finding';
import { rules } from '../rule';

export const RULES = rules({
  'fabs-known': {
    reason: 'the sign is already known',
    level: 'information',
    patterns: [
      'fabs fast? (fabs fast? x) => fabs fast? x',
      'fabs x => x if never(x, nan | ninf | nnorm | nsub | nzero)',
      'fabs nnan x => x if never(x, ninf | nnorm | nsub | nzero)',
      'fabs nnan nsz x => x if never(x, ninf | nnorm | nsub)',
      'fabs nsz x => x if never(x, nan | ninf | nnorm | nsub)',
      'copysign x, x => x',
      'copysign (fneg x), x => x',
      'copysign x, n@(fneg x) => n',
    ],
    example: ['%t1 = call float @llvm.fabs.f32(float %x)', '%r = call float @llvm.fabs.f32(float %t1)', 'ret float %r'],
  },
  'sign-overwritten': {
    reason: 'the sign that the operand is given does not count',
    patterns: [
      'fabs fast? (fneg x) => fabs fast? x',
      'fabs fast? (copysign x, y) => fabs fast? x',
      'copysign ([fneg|fabs] x), y => copysign x, y',
      'copysign (copysign x, z), y => copysign x, y',
      'fabs (select c, (fneg x), x) => fabs x',
      'fabs (select c, x, (fneg x)) => fabs x',
      'fmul fast? (fabs x), (fabs x) => fmul fast? x, x if notUndef(x)',
      '[fmul|fdiv] fast? n@(fabs x), m@(fabs y) => fabs ([fmul|fdiv] fast? x, y) if oneUse(n) && oneUse(m)',
      'cos fast? (fneg x) => cos fast? x',
      'cos fast? (fabs x) => cos fast? x',
      'copysign (select c, [x, (fneg x)|(fneg x), x]), y => copysign x, y',
      'cos (select c, [x, (fneg x)|(fneg x), x]) => cos x',
    ],
    example: ['%t1 = fneg float %x', '%r = call float @llvm.fabs.f32(float %t1)', 'ret float %r'],
  },
  'copysign-known': {
    reason: 'the sign to copy is known',
    patterns: [
      'copysign x, (fabs y) => fabs x',
      'copysign x, y => fabs x if never(y, nan | ninf | nnorm | nsub | nzero)',
      'copysign x, (copysign y, z) => copysign x, z',
      'copysign x, n@(fneg (fabs y)) => fneg (fabs x)',
      'fneg n@(copysign x, m@(fneg y)) => copysign x, y if oneUse(n)',
    ],
    example: ['%t1 = call float @llvm.fabs.f32(float %y)', '%r = call float @llvm.copysign.f32(float %x, float %t1)', 'ret float %r'],
  },
  'round-whole': {
    reason: 'it is a whole number already',
    level: 'information',
    patterns: [
      '[floor|ceil|llvm.trunc|round|roundeven|rint|nearbyint] n@([[floor|ceil|llvm.trunc|round|roundeven|rint|nearbyint]] x) => n',
      '[floor|ceil|llvm.trunc|round|roundeven|rint|nearbyint] n@(sitofp x) => n',
      '[floor|ceil|llvm.trunc|round|roundeven|rint|nearbyint] n@(uitofp x) => n',
    ],
    example: ['%t1 = call float @llvm.floor.f32(float %x)', '%r = call float @llvm.floor.f32(float %t1)', 'ret float %r'],
  },
  'float-extreme-same': {
    reason: 'it has nothing new to choose from',
    patterns: [
      '[minnum|maxnum|minimum|maximum|minimumnum|maximumnum] x, x => x',
      'op=[minnum|maxnum|minimum|maximum|minimumnum|maximumnum] (op x, y), x => op x, y',
      'op=[minnum|maxnum|minimum|maximum|minimumnum|maximumnum] (op x, y), (op x, y) => op x, y',
      'op=[minnum|minimum|minimumnum] (op x, C1), C2 => op x, [[C1|C2]] if C1 [[<|>]] C2',
      'op=[maxnum|maximum|maximumnum] (op x, C1), C2 => op x, [[C1|C2]] if C1 [[>|<]] C2',
      'op=[minimum|maximum|minnum|maxnum] (op x, y), ([maximum|minimum|maxnum|minnum] x, y) => op x, y',
      '[minnum|maxnum|minimumnum|maximumnum] x, nan => x',
    ],
    example: ['%r = call float @llvm.minnum.f32(float %x, float %x)', 'ret float %r'],
  },
  'float-extreme-infinite': {
    reason: 'an infinity always wins, or never does',
    patterns: [
      '[minnum|maxnum] x, [-inf|inf] => [-inf|inf]',
      '[minimumnum|maximumnum] x, [-inf|inf] => [-inf|inf]',
      '[minimum|maximum] nnan x, [-inf|inf] => [-inf|inf]',
      '[minimum|maximum] x, [inf|-inf] => x',
      '[minnum|maxnum] nnan x, [inf|-inf] => x',
      '[minimumnum|maximumnum] nnan x, [inf|-inf] => x',
    ],
    example: ['%r = call float @llvm.minnum.f32(float %x, float 0xFFF0000000000000)', 'ret float %r'],
  },
  'float-extreme-negated': {
    reason: 'negating both operands turns a minimum into a maximum',
    patterns: [
      `[minimum|maximum|minnum|maxnum] fast? n@(fneg x), m@(fneg y) => fneg ([maximum|minimum|maxnum|minnum] fast? x, y)
        if oneUse(n) && oneUse(m)`,
      'fadd (maximum x, y), (minimum x, y) => fadd x, y',
      'fmul (maximum x, y), (minimum x, y) => fmul x, y',
    ],
    example: ['%t1 = fneg float %x', '%t2 = fneg float %y', '%r = call float @llvm.minimum.f32(float %t1, float %t2)', 'ret float %r'],
  },
  'fma-trivial': {
    reason: 'one half of the multiply-add does nothing',
    patterns: [
      '[fma|fmuladd] fast? x, 1.0, y => fadd fast? x, y',
      '[fma|fmuladd] fast? x, y, -0.0 => fmul fast? x, y',
      '[fma|fmuladd] nsz fast? x, y, 0.0 => fmul nsz fast? x, y',
      '[fma|fmuladd] nnan nsz x, 0.0, y => y',
      'op=[fma|fmuladd] fast? (fneg x), (fneg y), z => op fast? x, y, z',
    ],
    example: ['%r = call float @llvm.fma.f32(float %x, float 1.0, float %y)', 'ret float %r'],
  },
  'pow-trivial': {
    reason: 'this power needs no library',
    patterns: ['pow x, 1.0 => x', 'pow 1.0, x => 1.0', 'pow x, C => 1.0 if C == 0.0'],
    example: ['%r = call float @llvm.pow.f32(float %x, float 1.0)', 'ret float %r'],
  },
  'float-inverse': {
    reason: '`reassoc` lets a function and its inverse cancel',
    patterns: [
      '[exp|exp2|exp10] reassoc ([log|log2|log10] reassoc x) => x',
      '[log|log2|log10] reassoc ([exp|exp2|exp10] reassoc x) => x',
      '[log2|log10] reassoc (pow reassoc [2.0|10.0], x) => x',
    ],
    example: ['%t1 = call reassoc float @llvm.log.f32(float %x)', '%r = call reassoc float @llvm.exp.f32(float %t1)', 'ret float %r'],
  },
  'float-extreme-finite': {
    reason: '`ninf` rules out everything beyond the largest finite number',
    patterns: [
      '[minimum|maximum] ninf x, C => x if isLargest(x, [C|-C])',
      '[minnum|maxnum|minimumnum|maximumnum] nnan ninf x, C => x if isLargest(x, [C|-C|C|-C])',
      '[minimum|maximum] nnan ninf x, C => C if isLargest(x, [-C|C])',
      '[minnum|maxnum|minimumnum|maximumnum] ninf x, C => C if isLargest(x, [-C|C|-C|C])',
    ],
    example: ['%r = call ninf half @llvm.minimum.f16(half %x, half 0xH7BFF)', 'ret half %r'],
  },
  'float-widen-later': {
    reason: 'this is exact, so it can be done before the value is widened',
    effect: Effect.Canonicalises,
    patterns: ['op=[floor|ceil|llvm.trunc|round|roundeven|rint|nearbyint] n@(fpext x) => fpext (op x) if oneUse(n)'],
    example: ['%wide = fpext float %x to double', '%r = call double @llvm.floor.f64(double %wide)', 'ret double %r'],
  },
});
