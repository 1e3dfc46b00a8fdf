// @ts-nocheck -- Scripts import this file, and their type check is not meant for test code.
// Modules that are large in one way each. `scale.test.ts` sees that they are ordinary input, and `scripts/bench-scale.ts` times them.

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');
const inFunction = (parameters, body) => `define i32 @f(${parameters}) {\nentry:\n${body}\n}\n`;

export const LARGE = {
  'stores to one place': n => inFunction('ptr %p', `${lines(n, i => `  store i32 ${i}, ptr %p`)}\n  ret i32 0`),
  'stores to many places': n =>
    inFunction(
      'ptr %p, i32 %x',
      `${lines(n, i => `  %g${i} = getelementptr i32, ptr %p, i64 ${i}\n  store i32 %x, ptr %g${i}`)}\n  ret i32 0`,
    ),
  'stores to one alloca': n =>
    inFunction(
      'i32 %x',
      `  %a = alloca [${n} x i32]\n${lines(n, i => `  %g${i} = getelementptr i32, ptr %a, i64 ${i}\n  store i32 %x, ptr %g${i}`)}\n  %v = load i32, ptr %a\n  ret i32 %v`,
    ),
  'blocks with stores': n =>
    inFunction(
      'ptr %p, i1 %c',
      `  br label %b0\n${lines(n, i => `b${i}:\n  store i32 ${i}, ptr %p\n  br i1 %c, label %b${i + 1}, label %b${Math.min(n, i + 2)}`)}\nb${n}:\n  ret i32 0`,
    ),
  'allocas and blocks': n =>
    inFunction(
      'i32 %x',
      `${lines(n, i => `  %a${i} = alloca i32`)}\n  br label %b0\n${lines(n, i => `b${i}:\n  %c${i} = icmp eq i32 %x, ${i}\n  store i32 ${i}, ptr %a${i}\n  br i1 %c${i}, label %s${i}, label %j${i}\ns${i}:\n  store i32 %x, ptr %a${i}\n  br label %j${i}\nj${i}:\n  %v${i} = load i32, ptr %a${i}\n  store volatile i32 %v${i}, ptr @g\n  br label %b${i + 1}`)}\nb${n}:\n  ret i32 0`,
    ) + '@g = global i32 0\n',
  'a chain of constants': n => inFunction('', `  %0 = add i32 1, 1\n${lines(n, i => `  %${i + 1} = add i32 %${i}, 1`)}\n  ret i32 %${n}`),
  'a chain of folds': n => inFunction('i32 %v0', `${lines(n, i => `  %v${i + 1} = add i32 %v${i}, 1`)}\n  ret i32 %v${n}`),
  'a chain of offsets': n =>
    inFunction(
      'ptr %p0',
      `${lines(n, i => `  %p${i + 1} = getelementptr i8, ptr %p${i}, i64 1`)}\n  %v = load i32, ptr %p${n}\n  ret i32 %v`,
    ),
  'decided branches': n =>
    inFunction(
      'i32 %x',
      `  br label %b0\n${lines(n, i => `b${i}:\n  br i1 true, label %b${i + 1}, label %out`)}\nb${n}:\n  br label %out\nout:\n  %r = phi i32 ${lines(n + 1, i => `[ ${i}, %b${i} ]`).replaceAll('\n', ', ')}\n  ret i32 %r`,
    ),
  'cases and phi entries': n =>
    inFunction(
      'i32 %x',
      `  switch i32 %x, label %out [\n${lines(n, i => `    i32 ${i}, label %b${i}`)}\n  ]\n${lines(n, i => `b${i}:\n  br label %out`)}\nout:\n  %r = phi i32 [ 0, %entry ], ${lines(n, i => `[ ${i * 3}, %b${i} ]`).replaceAll('\n', ', ')}\n  ret i32 %r`,
    ),
  'a chain of calls': n =>
    `${lines(n, i => `define ${i === 0 ? '' : 'internal '}i32 @f${i}(i32 %x) {\n  %r = call i32 @f${i + 1}(i32 ${i === 0 ? 7 : '%x'})\n  ret i32 %r\n}`)}\ndefine internal i32 @f${n}(i32 %x) {\n  ret i32 %x\n}\n`,
  'unchanged variables': n =>
    `${lines(n, i => `@g${i} = internal global i32 ${i}`)}\ndeclare void @use(i32)\n${inFunction('', `${lines(n, i => `  %v${i} = load i32, ptr @g${i}\n  call void @use(i32 %v${i})`)}\n  ret i32 0`)}`,
  'calls in one function': n =>
    `define internal i32 @g(i32 %x) {\n  ret i32 %x\n}\n${inFunction('', `${lines(n, i => `  %v${i} = call i32 @g(i32 ${i === 0 ? 1 : `%v${i - 1}`})`)}\n  ret i32 %v${n - 1}`)}`,
};
