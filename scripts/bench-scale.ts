// Times `check`, `fix` and the cleaning-up passes on modules of 5,000 and 50,000 of one thing. A ratio near ten, or below it, is linear.
// The arguments are a part of a name, and the smaller size.
import { spawnSync } from 'node:child_process';
import { LARGE } from '../test/support/large';

const lines = (count: number, line: (i: number) => string): string => Array.from({ length: count }, (_, i) => line(i)).join('\n');

const SHAPES: Record<string, (size: number) => string> = {
  ...LARGE,
  'a state machine': n => `
    declare void @use(i32)
    define i32 @f() {
    entry:
      br label %loop
    loop:
      %state = phi i32 [ 0, %entry ], ${lines(n, i => `[ ${i + 1}, %b${i} ]`).replaceAll('\n', ', ')}
      switch i32 %state, label %out [ ${lines(n, i => `i32 ${i}, label %b${i}`)} ]
    ${lines(n, i => `b${i}:\n  call void @use(i32 ${i})\n  br label %loop`)}
    out:
      ret i32 %state
    }`,
  'nested loops': n => `
    declare i1 @again()
    define i32 @f(i32 %x) {
    entry:
      %sum = alloca i32
      store i32 %x, ptr %sum
      br label %head0
    ${lines(n, i => `head${i}:\n  store volatile i32 ${i}, ptr @g\n  br label %head${i + 1}`)}
    head${n}:
      %old = load i32, ptr %sum
      %new = add i32 %old, %x
      store i32 %new, ptr %sum
      br label %latch0
    ${lines(n, i => `latch${i}:\n  %c${i} = call i1 @again()\n  br i1 %c${i}, label %head${n - 1 - i}, label %latch${i + 1}`)}
    latch${n}:
      %result = load i32, ptr %sum
      ret i32 %result
    }
    @g = global i32 0`,
  'a memset and its fields': n => `
    declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
    define void @f(ptr %p, i32 %x) {
      call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 ${4 * n}, i1 false)
    ${lines(n, i => `  %g${i} = getelementptr i8, ptr %p, i64 ${4 * i}\n  store i32 %x, ptr %g${i}`)}
      ret void
    }`,
};

const COMMANDS = { check: ['check'], fix: ['fix'], clean: ['fix', '--passes', 'mem2reg,simplifycfg'] };

function seconds(command: readonly string[], input: string): number {
  const start = performance.now();
  const { status } = spawnSync(process.execPath, ['dist/irlens.js', ...command, '-'], {
    input,
    stdio: ['pipe', 'ignore', 'inherit'],
    timeout: 60_000,
  });
  return status === 0 ? (performance.now() - start) / 1000 : NaN;
}

const [filter = '', smallSize = '5000'] = process.argv.slice(2);
for (const [name, make] of Object.entries(SHAPES).filter(([name]) => name.includes(filter))) {
  const results = Object.entries(COMMANDS).map(([label, command]) => {
    const [small, large] = [1, 10].map(factor => seconds(command, make(factor * Number(smallSize))));
    return `${label} ${small.toFixed(2)} s, ${large.toFixed(2)} s (x${(large / small).toFixed(1)})`.padEnd(34);
  });
  console.log(name.padEnd(24), ...results);
}
