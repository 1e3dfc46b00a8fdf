import { fold } from './rows';

const copy = (to, from, size, name = 'memcpy', volatile = false) =>
  `call void @llvm.${name}.p0.p0.i64(ptr ${to}, ptr ${from}, i64 ${size}, i1 ${volatile})`;
const set = (to, byte, size, volatile = false) => `call void @llvm.memset.p0.i64(ptr ${to}, i8 ${byte}, i64 ${size}, i1 ${volatile})`;
const diamond = (yes, no, join = 'ret void') =>
  `br i1 %c, label %a, label %b | a: | ${yes} | br label %z | b: | ${no} | br label %z | z: | ${join}`;
const triangle = (top, side) => `e: | ${top} | br i1 %c, label %a, label %z | a: | ${side} | br label %z | z: | ret void`;

describe('folds of loads', () => {
  fold(
    'load-constant',
    '%a = select i1 %c, ptr @one, ptr @two | %r = load i32, ptr %a | ret i32 %r',
    '%r = select i1 %c, i32 1, i32 2 | ret i32 %r',
    ['%r = load volatile i32, ptr @one | ret i32 %r', '%r = load i32, ptr @var | ret i32 %r', '%r = load i64, ptr @one | ret i64 %r'],
  );
  fold(
    'load-stored',
    'store i32 %x, ptr %p | %a = getelementptr i8, ptr %p, i64 4 | store i32 0, ptr %a | %r = load float, ptr %p | ret float %r',
    'store i32 %x, ptr %p | %a = getelementptr i8, ptr %p, i64 4 | store i32 0, ptr %a | %r = bitcast i32 %x to float | ret float %r',
    [
      'store i32 %x, ptr %p | store i8 0, ptr %q | %r = load i32, ptr %p | ret i32 %r',
      'store i32 %x, ptr %p | call void @any() | %r = load i32, ptr %p | ret i32 %r',
      'store i32 %x, ptr %p | %o = load atomic i32, ptr %q acquire, align 4 | %r = load i32, ptr %p | ret i32 %r',
      '%a = alloca i32 | store i32 %x, ptr %a | call i32 @setjmp(ptr %p) | %r = load i32, ptr %a | ret i32 %r',
      'store i64 %i, ptr %p | %r = load ptr, ptr %p | ret ptr %r',
      'store i1 %c, ptr %p | %r = load i8, ptr %p | ret i8 %r',
      'store i32 %x, ptr %p | br label %a | a: | %r = load i32, ptr %p | store i32 %y, ptr %p | br i1 %c, label %a, label %z | z: | ret i32 %r',
    ],
  );
  fold('load-stored', `${set('%p', 1, 16)} | %r = load i16, ptr %p | ret i16 %r`, `${set('%p', 1, 16)} | ret i16 257`, [
    `${set('%p', 1, 3)} | %r = load i32, ptr %p | ret i32 %r`,
  ]);
  const bothStore = join =>
    diamond('store i32 %x, ptr %p', 'store i32 %x, ptr %p | %n = getelementptr i8, ptr %p, i64 4 | store i8 0, ptr %n', join);
  fold('load-stored', bothStore('%r = load i32, ptr %p | ret i32 %r'), bothStore('ret i32 %x'), [
    diamond('store i32 %x, ptr %p', 'store i32 %y, ptr %p', '%r = load i32, ptr %p | ret i32 %r'),
    diamond('store i32 %x, ptr %p', 'store i32 %x, ptr %q', '%r = load i32, ptr %p | ret i32 %r'),
    `store i32 %x, ptr %p | ${diamond('store i8 0, ptr %q', 'call void @any() memory(none)', '%r = load i32, ptr %p | ret i32 %r')}`,
  ]);
  const loop = (flags, load = '%r = load i32, ptr %p | ', result = '%r') =>
    `store i32 7, ptr %p | %a = getelementptr inbounds { i32, [9 x i32] }, ptr %p, i64 0, i32 1 | br label %l | l: | ${load}` +
    `%n = load volatile i64, ptr %a | %b = getelementptr ${flags} i32, ptr %a, i64 %n | store i32 %x, ptr %b | br i1 %c, label %l, label %z | z: | ret i32 ${result}`;
  fold('load-stored', loop('inbounds nuw'), loop('inbounds nuw', '', '7'), [loop('inbounds')]);
  fold(
    'load-stored',
    `store i32 %x, ptr @var | ${copy('%p', '@var', 8)} | %r = load i32, ptr %p | ret i32 %r`,
    `store i32 %x, ptr @var | ${copy('%p', '@var', 8)} | ret i32 %x`,
    [`${copy('%p', '@var', 8)} | store i32 %x, ptr @var | %r = load i32, ptr %p | ret i32 %r`],
  );
  const field = (offset, type) =>
    `%a = alloca { i32, i32 } | store { i32, i32 } %s, ptr %a | %b = getelementptr i8, ptr %a, i64 ${offset} | %r = load ${type}, ptr %b | ret ${type} %r`;
  fold('load-stored', field(4, 'i32'), '%r = extractvalue { i32, i32 } %s, 1 | ret i32 %r', [field(2, 'i32'), field(0, 'i64')]);
  const fields = second =>
    `%a = alloca [2 x i32] | store i32 %x, ptr %a | %b = getelementptr i8, ptr %a, i64 4 | ${second}%r = load { i32, i32 }, ptr %a | ret { i32, i32 } %r`;
  fold(
    'load-fields',
    fields('store i32 %y, ptr %b | '),
    '%r.1 = insertvalue { i32, i32 } poison, i32 %x, 0 | %r = insertvalue { i32, i32 } %r.1, i32 %y, 1 | ret { i32, i32 } %r',
    [fields('store i16 0, ptr %b | '), fields('store i32 %y, ptr %b | call void (...) @use(ptr %a) | ')],
  );
  fold(
    'load-loaded',
    '%a = load i32, ptr %p | %b = load i32, ptr %p, !range !1 | call void (...) @use(i32 %a) | ret i32 %b',
    '%a = load i32, ptr %p | call void (...) @use(i32 %a) | ret i32 %a',
    [
      '%a = load i32, ptr %p, !range !1 | %b = load i32, ptr %p | call void (...) @use(i32 %a) | ret i32 %b',
      '%a = load i64, ptr %p | %b = load <2 x i32>, ptr %p | call void (...) @use(i64 %a) | ret <2 x i32> %b',
    ],
  );
  fold(
    'load-copied',
    `%a = alloca ptr | ${copy('%a', '%p', 8)} | store i8 0, ptr %p | %r = load ptr, ptr %a | ret ptr %r`,
    '%r = load ptr, ptr %p, align 1 | store i8 0, ptr %p | ret ptr %r',
    [`%a = alloca ptr | ${copy('%a', '%p', 8, 'memcpy', true)} | %r = load ptr, ptr %a | ret ptr %r`],
  );
  fold(
    'load-bitcast',
    '%a = load i64, ptr %p | %r = bitcast i64 %a to double | ret double %r',
    '%r = load double, ptr %p, align 4 | ret double %r',
    ['%a = load volatile i64, ptr %p | %r = bitcast i64 %a to double | ret double %r'],
  );
});

describe('folds of stores', () => {
  fold('store-poison', 'store i32 poison, ptr %p | ret void', 'ret void', [
    'store volatile i32 poison, ptr %p | ret void',
    'store i32 undef, ptr %p | ret void',
  ]);
  fold(
    'store-undef',
    '%a = alloca i32 | store i32 undef, ptr %a | call void (...) @use(ptr %a) | ret void',
    '%a = alloca i32 | call void (...) @use(ptr %a) | ret void',
    ['%a = alloca i32 | store i32 %x, ptr %a | store i32 undef, ptr %a | call void (...) @use(ptr %a) | ret void'],
  );
  fold(
    'store-bitcast',
    '%a = bitcast float %f to i32 | store i32 %a, ptr %p, align 1 | ret void',
    'store float %f, ptr %p, align 1 | ret void',
    ['%a = bitcast float %f to i32 | store volatile i32 %a, ptr %p | ret void'],
  );
  fold(
    'store-merge',
    diamond(
      'store i32 1, ptr %q | store i32 %x, ptr %p, align 16, !nontemporal !0, !noalias !0',
      'store i32 1, ptr %q | store i32 %y, ptr %p, align 1, !noalias !0',
    ),
    'br i1 %c, label %a, label %b | a: | br label %z | b: | br label %z | z: | %1 = phi i32 [ %x, %a ], [ %y, %b ] | store i32 1, ptr %q' +
      ' | store i32 %1, ptr %p, align 1, !noalias !0 | ret void',
    [
      diamond('store i32 %x, ptr %p', 'store i32 %y, ptr %q'),
      diamond('store i32 %x, ptr %p', 'store volatile i32 %y, ptr %p'),
      diamond('store i32 %x, ptr %p', 'store atomic i32 %y, ptr %p unordered, align 4'),
      diamond('store i32 %x, ptr %p', 'store i8 0, ptr %p'),
      diamond('store i32 %x, ptr %p', 'store i32 %y, ptr %p | call void @any()'),
    ],
  );
  fold(
    'store-merge',
    triangle('store i32 %x, ptr %p', 'store i32 %y, ptr %p'),
    'e: | br i1 %c, label %a, label %z | a: | br label %z | z: | %0 = phi i32 [ %x, %e ], [ %y, %a ] | store i32 %0, ptr %p | ret void',
    [
      triangle('store i32 %x, ptr %p', '%l = load i32, ptr %q | store i32 %l, ptr %p'),
      triangle('store i32 %x, ptr %p | call void @any()', 'store i32 %y, ptr %p'),
    ],
  );
});

describe('folds of allocations', () => {
  const heap = 'declare ptr @malloc(i64)\ndeclare void @free(ptr)';
  fold(
    'only-written',
    `%a = alloca [4 x i32] | %b = getelementptr i32, ptr %a, i64 %i | store i32 1, ptr %b | ${copy('%a', '%p', 3)} | ret void`,
    'ret void',
    [
      '%a = alloca i32 | store ptr %a, ptr %p | ret void',
      '%a = alloca i32 | store volatile i32 1, ptr %a | ret void',
      `%a = alloca i32 | ${copy('%p', '%a', 3)} | ret void`,
      '%a = alloca i8 | store i32 1, ptr %a | ret void',
    ],
  );
  fold(
    'only-written',
    '%a = call ptr @malloc(i64 4) | store i32 1, ptr %a | call void @free(ptr %a) | ret void',
    'ret void',
    ['%a = call ptr @malloc(i64 4) nobuiltin | store i32 1, ptr %a | ret void'],
    heap,
  );
  const readers = 'declare void @look(ptr readonly captures(none))\ndeclare void @keep(ptr readonly captures(address))';
  const copied = (align, use) =>
    `%a = alloca [6 x i8], align ${align} | ${copy('%a', '@text', 6)} | %b = getelementptr i8, ptr %a, i64 %i | ${use} | ret i8 %r`;
  fold(
    'constant-copy',
    copied(4, '%r = load i8, ptr %b'),
    '%b = getelementptr i8, ptr @text, i64 %i | %r = load i8, ptr %b | ret i8 %r',
    [
      copied(8, 'call void @look(ptr %a) | %r = load i8, ptr %b'),
      copied(4, 'call void @keep(ptr %a) | %r = load i8, ptr %b'),
      copied(4, 'store i8 0, ptr %a | %r = load i8, ptr %b'),
    ],
    readers,
  );
  fold(
    'constant-copy',
    copied(8, '%r = load i8, ptr %b, align 8'),
    '%b = getelementptr i8, ptr @text, i64 %i | %r = load i8, ptr %b, align 4 | ret i8 %r',
    [copied(8, '%r = load volatile i8, ptr %b')],
  );
  fold(
    'constant-copy',
    `%a = alloca [6 x i8], align 1 | ${copy('%a', '@text', 6)} | call void @look(ptr %a) | ret void`,
    'call void @look(ptr @text) | ret void',
    [`%a = alloca [6 x i8], align 1 | ${copy('%a', '%p', 6)} | call void @look(ptr %a) | ret void`],
    readers,
  );
  fold('free-null', 'call void @free(ptr null) | ret void', 'ret void', ['call void @free(ptr %p) | ret void'], heap);
});

describe('folds of calls', () => {
  fold('memory-no-bytes', `${copy('%p', '%q', 0)} | ${set('%p', 'poison', '%i')} | ret void`, 'ret void', [
    `${set('%p', 'undef', '%i')} | ret void`,
  ]);
  fold('memory-onto-itself', `${copy('%p', '%p', '%i')} | ret void`, 'ret void', [`${copy('%p', '%p', '%i', 'memcpy', true)} | ret void`]);
  fold('memory-as-store', `${copy('align 2 %p', '@text', 2)} | ret void`, 'store i16 25960, ptr %p, align 2 | ret void', [
    `${set('%p', 0, 3)} | ret void`,
    `${copy('%p', '%q', 4)} | ret void`,
  ]);
  const spilled = (store, size) => `%a = alloca [8 x i8] | store ${store}, ptr %a | ${copy('%p', '%a', size)} | ret void`;
  fold('memory-as-store', spilled('ptr %q', 8), 'store ptr %q, ptr %p, align 1 | ret void', [
    spilled('i32 %x', 8),
    spilled('i64 %i', 4),
    spilled('i1 %c', 1),
  ]);
  fold('memmove-apart', `${copy('%p', '@text', '%i', 'memmove')} | ret void`, `${copy('%p', '@text', '%i')} | ret void`, [
    `${copy('%p', '%q', 9, 'memmove')} | ret void`,
  ]);
  const masked = mask => `call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr %p, i32 2, <2 x i1> ${mask}) | ret void`;
  fold('masked-store-full', masked('<i1 true, i1 true>'), 'store <2 x i32> %v, ptr %p, align 2 | ret void', [
    masked('<i1 true, i1 false>'),
  ]);
  const gathered = mask => `%r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, <2 x i1> ${mask}, <2 x i32> %v) | ret <2 x i32> %r`;
  fold('masked-load-uniform', gathered('zeroinitializer'), 'ret <2 x i32> %v', [gathered('<i1 true, i1 false>')]);
  const lives = between =>
    `%a = alloca i8 | call void @llvm.lifetime.start.p0(ptr %a) | ${between}call void @llvm.lifetime.end.p0(ptr %a) | call void (...) @use(i1 %c) | ret void`;
  fold('lifetime-empty', lives(''), 'call void (...) @use(i1 %c) | ret void', [lives('call void (...) @use(ptr %a) | ')]);
  fold('assume-known', 'call void @llvm.assume(i1 true) | ret void', 'ret void', [
    'call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ] | ret void',
    'call void @llvm.assume(i1 false) | ret void',
  ]);
  const size = pointer => `%r = call i64 @llvm.objectsize.i64.p0(ptr ${pointer}, i1 false, i1 false, i1 false) | ret i64 %r`;
  fold('object-size', size('getelementptr (i8, ptr @text, i64 2)'), 'ret i64 4', [size('%p')]);

  const library = `declare i64 @strlen(ptr)\ndeclare i64 @strnlen(ptr, i64)\ndeclare i32 @strncmp(ptr, ptr, i64)\ndeclare i32 @memcmp(ptr, ptr, i64)
    declare ptr @strrchr(ptr, i32)\ndeclare ptr @memchr(ptr, i32, i64)\ndeclare i64 @strspn(ptr, ptr)\ndeclare float @floorf(float)
    @help = constant [4 x i8] c"help"\n@he = constant [3 x i8] c"eh\\00"`;
  const called = call => `%r = call ${call} | ret ${call.split(' @')[0]} %r`;
  for (const [call, result, unknown] of [
    ['i64 @strlen(ptr @text)', 'i64 5', 'i64 @strlen(ptr @help)'],
    ['i64 @strnlen(ptr @help, i64 3)', 'i64 3', 'i64 @strnlen(ptr @text, i64 %i)'],
    ['i32 @strncmp(ptr @text, ptr @help, i64 4)', 'i32 -1', 'i32 @strncmp(ptr @text, ptr @help, i64 %i)'],
    ['i32 @memcmp(ptr @text, ptr @help, i64 3)', 'i32 0', 'i32 @memcmp(ptr @text, ptr @var, i64 3)'],
    ['ptr @strrchr(ptr @text, i32 364)', 'ptr getelementptr inbounds (i8, ptr @text, i64 3)', 'ptr @strrchr(ptr @text, i32 %x)'],
    ['ptr @memchr(ptr @text, i32 111, i64 4)', 'ptr null', 'ptr @memchr(ptr @text, i32 104, i64 %i)'],
    ['i64 @strspn(ptr @text, ptr @he)', 'i64 2', 'i64 @strspn(ptr @text, ptr @he) nobuiltin'],
  ])
    fold('library-result', called(call), `ret ${result}`, [called(unknown)], library);
  fold(
    'library-intrinsic',
    called('float @floorf(float -1.5)'),
    'ret float -2.000000e+00',
    [called('float @floorf(float %f) strictfp')],
    library,
  );

  const scoped = other =>
    `call void @llvm.experimental.noalias.scope.decl(metadata !2) | store i8 0, ptr %p, !alias.scope !2 | store i8 0, ptr %q${other} | ret void`;
  fold(
    'scope-unused',
    scoped(''),
    scoped('').replace(/^.*? \| /, ''),
    [scoped(', !noalias !2')],
    '!2 = !{!3}\n!3 = distinct !{!3, !4}\n!4 = distinct !{!4}',
  );

  const strictly = (operands, rounding, exceptions) =>
    called(`float @llvm.experimental.constrained.fadd.f32(${operands}, metadata !"round.${rounding}", metadata !"fpexcept.${exceptions}")`);
  fold('constrained-float', strictly('float %f, float -0.0', 'tonearest', 'ignore'), 'ret float %f', [
    strictly('float %f, float -0.0', 'downward', 'ignore'),
    strictly('float 1.0, float 0x3E10000000000000', 'tonearest', 'strict'),
  ]);
});
