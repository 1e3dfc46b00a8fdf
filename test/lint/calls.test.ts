import assert from 'node:assert/strict';
import { lint, lintsOf, textOf, viaVariable } from './rows';

lint('calling-convention', {
  'a convention that the call lacks': ['!call void @g()', 'declare fastcc void @g()'],
  'a convention that the callee lacks': '!call coldcc void @any()',
  'a call through a variable': [`${viaVariable('a', 'ptr', '@g')} | !call void %a()`, 'declare fastcc void @g()'],
  'a convention by its number': ['call cc 8 void @g()', 'declare fastcc void @g()'],
  'the C convention of ARM': 'call arm_aapcscc void @any()',
  'a throw on 32-bit Windows': ['call void @g() noreturn', 'declare x86_stdcallcc void @g()'],
  'a call that never runs': 'br i1 false, label %a, label %b | a: | call coldcc void @any() | br label %b | b:',
});

lint('call-signature', {
  'too few arguments': '!call void @use()',
  'too many': '!call void @any(i32 1)',
  'another type': '!call ptr @malloc(i32 8)',
  'another result': '!%r = call i32 @any()',
  'a variadic function without its type': '!call i32 @printf(ptr %p, i32 %x)',
  'a wrong argument without a prototype': '!call void (i64, ...) @need(i64 1)',
  'a declaration without a prototype': ['call void @g(i32 1)', 'declare i32 @g(...)'],
  'a call without a prototype': 'call void (i32, ...) @need(i32 1) | call void (...) @any()',
  'a message in Objective-C': ['call i64 @objc_msgSend(ptr %p, ptr %q, i32 1)', 'declare ptr @objc_msgSend(ptr, ptr, ...)'],
  'a callback that ignores an argument': `${viaVariable('a', 'ptr', '@any')} | call void %a(ptr %p)`,
  'two names for one struct': ['call void @g(%A zeroinitializer)', '%A = type { i32 } | %B = type { i32 } | declare void @g(%B)'],
});

lint('passing-attribute', {
  'a missing byval': ['!call void @g(ptr %p)', 'declare void @g(ptr byval(i64))'],
  'a byval of another size': ['!call void @g(ptr byval(i8) %p)', 'declare void @g(ptr byval(i64))'],
  'an sret too many': '!call void @use(ptr sret(i64) %p)',
  'the other extension': ['!call void @g(i8 zeroext 1)', 'declare void @g(i8 signext)'],
  'a result that is not extended': ['!call zeroext i8 @g()', 'declare i8 @g()'],
  'a byval of the same size': ['call void @g(ptr byval([8 x i8]) %p)', 'declare void @g(ptr byval(i64))'],
  'an extension that the caller does not rely on': ['call i8 @g()', 'declare zeroext i8 @g()'],
  'attributes that are only promises': 'call void @use(ptr noundef nonnull %p)',
});

describe('an extension on one side of a call', () => {
  it('is only a hint, since LLVM applies it', () => {
    const [{ severity }] = lintsOf(textOf('call void @g(i1 true)', 'declare void @g(i1 zeroext)'));
    assert.equal(severity, 'hint');
  });
});

lint('null-call', {
  'a null in the text': '!call void null()',
  'a null in a variable': `${viaVariable('a', 'ptr', 'null')} | !call void %a()`,
  'any other pointer': 'call void %p()',
});

lint('not-code', {
  'a pointer variable that is not loaded': '%a = alloca ptr | store ptr @any, ptr %a | !call void %a()',
  'a global one': '!call void @slot()',
  'a jump to a function': '!indirectbr ptr @any, [label %a] | a:',
  'machine code in an array': 'call void @hello()',
  'a jump to a block': 'indirectbr ptr blockaddress(@f, %a), [label %a] | a:',
});

const formatted = (mark, format, args, callee = 'printf', rest = '') => [
  `${mark}call i32 (ptr, ...) @${callee}(${['ptr @format', ...args].join(', ')})`,
  `@format = constant [${format.length + 1} x i8] c"${format}\\00" | declare i32 @scanf(ptr, ...) | ${rest}`,
];

lint('format-arguments', {
  'a missing argument': formatted('!', '%d %d', ['i32 1']),
  'a missing width': formatted('!', '%*d', ['i32 1']),
  'a float': formatted('!', '%f', ['float 1.0']),
  'a double for an integer': formatted('!', '%d', ['double 1.0']),
  'an i64 for an int': formatted('!', '%d', ['i64 1']),
  'an i1 for an int': formatted('!', '%d', ['i1 true']),
  'an address for an int': formatted('!', '%d', ['ptr %p']),
  'an integer for a string': formatted('!', '%s', ['i32 1']),
  'a value for scanf': formatted('!', '%d', ['i32 %x'], 'scanf'),
  'every standard directive': formatted('', '%%%-3.*s%c%hhd%llx%zu%Lf%p', [
    'i32 1',
    'ptr %p',
    'i8 1',
    'i8 1',
    'i64 1',
    'i64 1',
    'fp128 zeroinitializer',
    'ptr %p',
  ]),
  'a long on an unknown target': formatted('', '%ld', ['i32 1']),
  'the words of a language without types': formatted('', '%s%c', ['i64 %i', 'i64 %i']),
  'a spare argument': formatted('', '%d', ['i32 1', 'i32 2']),
  'numbered arguments and extensions': formatted('', '%2$s %1$d %m', ['i32 1', 'ptr %p']),
  'a part of a string without a terminator': formatted('', '%.2s', ['ptr @two'], 'printf', '@two = constant [2 x i8] c"hi"'),
  'fields that scanf skips': formatted('', '%*d %[^%] %%', ['ptr %p'], 'scanf'),
});

describe('a `long` in a format', () => {
  it('has the width of its target', () => {
    const count = triple => lintsOf(`target triple = "${triple}"\n${textOf(...formatted('', '%ld', ['i32 1']))}`).length;
    assert.deepEqual(['x86_64-unknown-linux-gnu', 'x86_64-pc-windows-msvc', 'i686-unknown-linux-gnu'].map(count), [1, 0, 0]);
  });
});

lint('unterminated-string', {
  puts: ['!call i32 @puts(ptr @s)', '@s = constant [2 x i8] c"hi"'],
  'a format': ['!call i32 (ptr, ...) @printf(ptr @s)', '@s = constant [2 x i8] c"hi"'],
  'an argument for %s': formatted('!', '%s', ['ptr @s'], 'printf', '@s = constant [2 x i8] [i8 104, i8 105]'),
  'a terminator in the middle': ['call i32 @puts(ptr @s)', '@s = constant [3 x i8] c"h\\00i"'],
  'a string that may be changed': ['call i32 @puts(ptr @s)', '@s = global [2 x i8] c"hi"'],
  'a function that takes a length': ['call void @use(ptr @s)', '@s = constant [2 x i8] c"hi"'],
});
