// A module whose every line has several spellings, each of which changes what is found somewhere else.
const fn = (head, ...lines) => `define ${head} {\n${lines.map(line => `  ${line}\n`).join('')}}`;
const caller = value => fn('i32 @second()', `%r = call i32 @callee(i32 ${value})`, 'ret i32 %r');
const LONG = Array.from({ length: 450 }, (_, i) => `%v${i} = call i32 @outside(i32 %x)`);

/** `FILLER` stands where the functions go that make the module large. */
export const FILLER = ['; filler'];

// prettier-ignore
export const PARTS = [
  ['', 'target datalayout = "e-i64:64"', 'target datalayout = "E-p:32:32-i64:32"', 'target datalayout = "e-p:16:16-n8:16"'],
  ['', 'target triple = "x86_64-unknown-linux-gnu"', 'target triple = "powerpc-unknown-linux-gnu"'],
  ['', 'module asm "call callee"', 'module asm "movl $1, counter(%rip)"', 'module asm "nop"'],
  ['%pair = type { i32, i32 }', '%pair = type { i8, i32 }', '%pair = type <{ i16, i32 }>', '%pair = type { i32, i64 }', '%pair = type opaque'],
  ['@table = constant [2 x i32] [i32 1, i32 2]', '@table = constant [2 x i32] [i32 258, i32 4]', '@table = global [2 x i32] [i32 1, i32 2]', '@table = weak constant [2 x i32] [i32 1, i32 2]', '@table = dso_local constant [2 x i32] [i32 1, i32 2]'],
  ['@indirect = constant ptr @table', '@indirect = constant ptr @counter', '@indirect = constant ptr @callee'],
  ['@counter = internal global i32 3', '@counter = internal global i32 4', '@counter = global i32 3', ''],
  ['internal i32', 'i32', 'weak i32'].flatMap(start => [1, 2].map(step => fn(`${start} @callee(i32 %x)`, `%sum = add i32 %x, ${step}`, 'ret i32 %sum'))),
  [fn('i32 @first()', '%r = call i32 @callee(i32 7)', 'ret i32 %r'), ''],
  [fn('i32 @count()', '%v = load i32, ptr @counter', 'ret i32 %v')],
  [fn('internal i8 @read(ptr %p)', '%v = load i8, ptr %p', 'ret i8 %v')],
  [fn('internal i1 @isCount(ptr %p)', '%c = icmp eq ptr %p, @count', 'ret i1 %c')],
  ['i1', 'weak i1'].map(start => fn(`${start} @itself()`, '%c = call i1 @isCount(ptr @itself)', 'ret i1 %c')),
  [fn('i32 @direct()', '%v = load i32, ptr @table', 'ret i32 %v')],
  [fn('void @around(ptr %p)', 'store i32 1, ptr %p', '%r = call i32 @outside(i32 0)', 'store i32 2, ptr %p', 'ret void')],
  [fn('void @fields(ptr %p)', '%a = getelementptr %pair, ptr %p, i32 0, i32 1', '%b = getelementptr i8, ptr %p, i32 4', 'store i32 1, ptr %a', 'store i32 2, ptr %b', 'ret void')],
  [fn('i32 @size()', '%a = getelementptr ptr, ptr null, i32 1', '%n = ptrtoint ptr %a to i32', 'ret i32 %n')],
  [fn('i1 @ranged(ptr %p)', '%v = load i32, ptr %p, !range !1', '%c = icmp ult i32 %v, 10', 'ret i1 %c')],
  [fn('i32 @scoped(ptr %p, ptr %q)', '%slot = alloca i32', 'store i32 1, ptr %p, !alias.scope !2', '%v = load i32, ptr %q, !noalias !3', 'store i32 2, ptr %p, !alias.scope !2', 'store i32 %v, ptr %slot', '%w = load i32, ptr %slot', 'ret i32 %w')],
  [fn('internal i32 @long(i32 %x)', '%y = mul i32 %x, 3', ...LONG, '%z = sub i32 %y, %x', 'ret i32 %z')],
  FILLER,
  ['', caller(7), caller(8), caller(8).replace('()', '('), caller(8).replace('define i32', 'define i32 ?'), caller('8 ?'), caller(8).slice(0, -1), caller(8).replace('@second', '@first')],
  ['', ...[3, 5].map(value => fn('void @set()', `store i32 ${value}, ptr @counter`, 'ret void')), fn('void @set()', 'call void asm "incl counter", ""()', 'ret void')],
  [fn('i8 @reader()', '%p = load ptr, ptr @indirect', '%v = call i8 @read(ptr %p)', 'ret i8 %v'), fn('i8 @reader()', '%v = call i8 @read(ptr @table)', 'ret i8 %v')],
  [1, 2, '%x'].map(value => fn('i32 @longCaller(i32 %x)', `%r = call i32 @long(i32 ${value})`, '%d = call i32 @direct()', '%s = add i32 %r, %d', 'ret i32 %s')),
  ['', fn('void @typed()', '%p = alloca i8*', 'ret void')],
  ['declare i32 @outside(i32) #0', 'declare i32 @outside(i32)', 'declare range(i32 0, 1) i32 @outside(i32) #0'],
  ['attributes #0 = { nounwind willreturn memory(none) }', 'attributes #0 = { nounwind }', 'attributes #0 = { readnone }', 'attributes #0 = { nounwind willreturn readonly }', 'attributes #0 = { ?', ''],
  ['!llvm.module.flags = !{!0}', ''],
  ['!0 = !{i32 1, !"SemanticInterposition", i32 1}', '!0 = !{i32 1, !"wchar_size", i32 4}'],
  ['!1 = !{i32 0, i32 10}', '!1 = !{i32 0, i32 20}'],
  ['!2 = !{!4}'],
  ['!3 = !{!4}', '!3 = !{!5}'],
  ['!4 = distinct !{!4, !6}'],
  ['!5 = distinct !{!5, !6}'],
  ['!6 = distinct !{!6}'],
];
