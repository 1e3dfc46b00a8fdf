// Folds that rest on one particular fact. Each is tried with that fact and without it.
import { fold } from './rows';

describe('folds of single lanes', () => {
  const lane = index =>
    `%a = or <2 x i32> %v, <i32 1, i32 0> | store <2 x i32> %a, ptr %p | %m = extractelement <2 x i32> %a, i64 ${index} | %r = icmp eq i32 %m, 0 | ret i1 %r`;
  fold('lane-comparison', lane(0), '%a = or <2 x i32> %v, <i32 1, i32 0> | store <2 x i32> %a, ptr %p | ret i1 false', [lane(1)]);
  const picked = mask =>
    `%a = or <2 x i32> %v, <i32 1, i32 0> | %b = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> ${mask} | %r = icmp eq <2 x i32> %b, zeroinitializer | ret <2 x i1> %r`;
  fold('lane-comparison', picked('zeroinitializer'), 'ret <2 x i1> zeroinitializer', [picked('<i32 1, i32 0>')]);
  const merged = other => `%r = select i1 %c, <2 x i32> <i32 1, i32 poison>, <2 x i32> <i32 ${other}, i32 2> | ret <2 x i32> %r`;
  fold('select-poison', merged(1), 'ret <2 x i32> <i32 1, i32 2>', [merged(3), merged('undef')]);
});

describe('folds by the relation of two values', () => {
  const bounded = (flag, small) =>
    `%a = add ${flag} i32 %x, 100 | %b = add nuw i32 %x, ${small} | %m = icmp ult i32 %a, %y | %n = icmp ult i32 %b, %y | %r = icmp ule i1 %m, %n | ret i1 %r`;
  fold('proven-constant', bounded('nuw', 90), 'ret i1 true', [bounded('nsw', 90), bounded('nuw', 101)]);
  const joined = flag =>
    `%z = xor i32 %y, 1 | %a = or disjoint i32 %x, %y | %b = or ${flag} i32 %x, %z | %r = icmp eq i32 %a, %b | ret i1 %r`;
  fold('known-comparison', joined('disjoint'), 'ret i1 false', [joined('')]);
});

describe('folds by what is known of a pointer', () => {
  const offset = flag => `%a = getelementptr ${flag} i8, ptr %p, i64 1 | %r = icmp eq ptr %a, null | ret i1 %r`;
  fold('known-comparison', offset('nuw'), 'ret i1 false', [offset('')]);
  const masked = predicate =>
    `%a = ptrtoint ptr %p to i64 | %b = and i64 %a, %i | %m = icmp eq i64 %b, 0 | %n = icmp ${predicate} | %r = or i1 %m, %n | ret i1 %r`;
  fold(
    'logic-substitute',
    masked('eq ptr %p, null'),
    '%a = ptrtoint ptr %p to i64 | %b = and i64 %a, %i | %m = icmp eq i64 %b, 0 | ret i1 %m',
    [masked('eq ptr %q, null'), masked('eq ptr %p, %q')],
  );
  const indexed = (flag, index) =>
    `%a = getelementptr ${flag}i32, ptr %p, i64 ${index} | %e = icmp eq i64 %i, 0 | %r = select i1 %e, ptr %p, ptr %a | ret ptr %r`;
  fold('select-substitute', indexed('', '%i'), '%a = getelementptr i32, ptr %p, i64 %i | ret ptr %a', [
    indexed('inbounds ', '%i'),
    indexed('', '%j'),
  ]);
  const aligned = (bytes, mask) =>
    `%a = alloca [64 x i8], align 16 | %b = getelementptr i8, ptr %a, i64 ${bytes} | %r = call ptr @llvm.ptrmask.p0.i64(ptr %b, i64 ${mask}) | ret ptr %r`;
  fold('pointer-mask', aligned(8, -8), '%a = alloca [64 x i8], align 16 | %b = getelementptr i8, ptr %a, i64 8 | ret ptr %b', [
    aligned(4, -8),
    aligned(32, -32),
    aligned(8, 248),
  ]);
  const fresh = (size, other) =>
    `%a = call ptr @_Znwm(i64 ${size}) builtin | call void (...) @use(ptr %a) | %b = select i1 %c, ptr @var, ptr ${other} | %r = icmp eq ptr %a, %b | ret i1 %r`;
  fold(
    'pointer-compare-objects',
    fresh(8, '@one'),
    '%a = call ptr @_Znwm(i64 8) builtin | call void (...) @use(ptr %a) | ret i1 false',
    [fresh(0, '@one'), fresh(8, '%p'), fresh(8, '@one').replace(' builtin', '')],
    'declare noalias ptr @_Znwm(i64)',
  );
  const frozen = '%r = freeze ptr %p';
  fold('freeze-defined', `store i8 0, ptr %p | ${frozen} | ret ptr %r`, 'store i8 0, ptr %p | ret ptr %p', [
    `${frozen} | call void @any() | store i8 0, ptr %p | ret ptr %r`,
    `store ptr %p, ptr %q | ${frozen} | ret ptr %r`,
    `call void (...) @use(ptr %p) | ${frozen} | ret ptr %r`,
    `e: | br i1 %c, label %a, label %z | a: | store i8 0, ptr %p | br label %z | z: | ${frozen} | ret ptr %r`,
  ]);
});

describe('folds by the class of a float', () => {
  const product = other => `%a = fmul float %f, ${other} | %r = fcmp olt float %a, 0.0 | ret i1 %r`;
  fold('float-class-decides', product('%f'), 'ret i1 false', [product('%g')]);
  const scaled = value => `%r = call float @llvm.ldexp.f32.i32(float ${value}, i32 %x) | ret float %r`;
  fold('float-idle', scaled('0xFFF0000000000000'), 'ret float 0xFFF0000000000000', [scaled('1.0')]);
  const modes = 'metadata !"round.dynamic", metadata !"fpexcept.ignore"',
    converted = `%a = call float @llvm.experimental.constrained.sitofp.f32.i32(i32 %x, ${modes})`;
  const less = (value, zero) =>
    `${converted} | %r = call float @llvm.experimental.constrained.fsub.f32(float ${value}, float ${zero}, ${modes}) | ret float %r`;
  fold('constrained-float', less('%a', '-0.0'), `${converted} | ret float %a`, [less('%f', '-0.0'), less('%a', '0.0')]);
  const sum = lane => `%r = fadd <2 x half> %h, <half 0xH7E01, half ${lane}> | ret <2 x half> %r`,
    halves = '%h = bitcast i32 %x to <2 x half> | ';
  fold('undefined-operand', halves + sum('0xH7C02'), 'ret <2 x half> <half 0xH7E01, half 0xH7E02>', [halves + sum('0xH3C00')]);
});

describe('folds of intrinsics on constants', () => {
  const fixed = (name, a) => `%r = call i8 @llvm.${name}.i8(i8 ${a}, i8 -24, i32 4) | ret i8 %r`;
  fold('constant-fold', fixed('smul.fix', 32), 'ret i8 -48', [fixed('smul.fix', 127)]);
  fold('constant-fold', fixed('smul.fix.sat', 127), 'ret i8 -128', [fixed('umul.fix', 127)]);
  const power = (base, exponent) => `%r = call float @llvm.powi.f32.i32(float ${base}, i32 ${exponent}) | ret float %r`;
  fold('constant-fold', power('-3.0', 3), 'ret float -2.700000e+01', [power('3.0', 20), power('3.0', -1)]);
  const cosine = angle =>
    `%a = call { float, float } @llvm.sincos.f32(float ${angle}) | %r = extractvalue { float, float } %a, 1 | ret float %r`;
  fold('constant-fold', cosine('0.0'), 'ret float 1.000000e+00', [cosine('1.0')]);
});

describe('folds of a float that is widened', () => {
  const rounded = name =>
    `%a = fpext float %f to double | %b = call double @llvm.${name}.f64(double %a) | %r = fptosi double %b to i32 | ret i32 %r`;
  fold('float-widen-later', rounded('floor'), '%b.1 = call float @llvm.floor.f32(float %f) | %r = fptosi float %b.1 to i32 | ret i32 %r', [
    rounded('sqrt'),
  ]);
});
