import assert from 'node:assert/strict';
import fs from 'node:fs';
import { MAX_NESTING } from '../../server/src/syntax/parser';
import { check, errors, ir, reports } from '../support/ir';

const messages = text => errors(ir(text)).map(error => error.message);
const inFunction = body => `define i32 @f(i32 %x, ptr %p) {\n${body}\n}\n`;

describe('parser', () => {
  for (const name of ['everything', 'llvm-14']) {
    it(`reads ${name}.ll without an error`, () => assert.deepEqual(errors(fs.readFileSync(`test/fixtures/${name}.ll`, 'utf8')), []));
  }

  it('takes no notice of line breaks', () => {
    const text = fs.readFileSync('test/fixtures/llvm-14.ll', 'utf8').replace(/;.*/, '');
    assert.deepEqual(errors(text.replaceAll('\n', ' ')), []);
    assert.deepEqual(errors(text.replaceAll(' ', '\n')), []);
  });

  it('gives the same result for CRLF, lone CR, tabs, a BOM and no final newline', () => {
    const text = fs.readFileSync('examples/tour.ll', 'utf8'),
      outline = source => reports(source).map(({ code, range }) => [code, range.start.line]);
    for (const variant of [
      text.replaceAll('\n', '\r\n'),
      text.replaceAll('\n', '\r'),
      text.replaceAll('  ', '\t'),
      `\ufeff${text}`,
      text.trimEnd(),
    ]) {
      assert.deepEqual(outline(variant), outline(text));
    }
  });

  it('tells quoted digits from numbers, and reads escapes and UTF-8 as bytes', () =>
    check(`
    @"é" = global [9 x i8] c"é€😀"
    define i32 @f(i32 %"1", i32 %"a\\62") {
      %1 = load i32, ptr @"\\C3\\A9"
      %2 = add i32 %1, %"1"
      %3 = add i32 %2, %ab
      ret i32 %3
    }`));

  it('counts columns in UTF-16', () => {
    const [error] = errors(inFunction('  %"😀é" = add i32 %nowhere, 1\n  ret i32 0'));
    assert.deepEqual(error.range, { start: { line: 1, character: 19 }, end: { line: 1, character: 27 } });
  });

  it('reads strings that span lines, also where two meet on one', () => {
    for (const text of [
      '@a = constant [3 x i8] c"a\nb" @b = constant [3 x i8] c"c\nd"',
      'module asm "a\n" module asm "\nd"',
      '@a = constant [3 x i8] c"a\nb" /* 5" long */',
    ])
      assert.deepEqual(errors(text), [], text);
  });

  it('does not count the bytes of a string that the editor could not decode', () => check('@s = constant [2 x i8] c"a\ufffd"'));

  it('numbers unnamed values and blocks, and allows gaps but no step back', () =>
    check(
      `
    declare void @nothing()
    define i32 @f(i32) {
      add i32 %0, %0
      call void @nothing()
      br label %3
      %9 = phi i32 [ %2, %1 ]
      %7 = add i32 %9, %9 ; => verify/numbering
      ret i32 %9
    }`,
      '',
    ));

  it('says what was expected', () => {
    assert.deepEqual(messages(inFunction('  %y = add i32 %x %x\n  ret i32 %y')), ['expected `,`, found `%x`']);
    assert.deepEqual(messages(inFunction('  %y = ad i32 %x, 1\n  ret i32 %y')), ['expected an instruction, found `ad`']);
    assert.deepEqual(messages(inFunction('  ret\u00a0i32 0')), ['expected a type, found the character U+00A0']);
    assert.deepEqual(messages('@s = constant [2 x i8] c"ab\n@t = constant [1 x i8] c"c"'), ['this string has no closing quote']);
  });

  it('blames an unfinished line, and not the next', () =>
    check(
      `
    define i32 @f(i32 %x, ptr %p) {
      %a = add i32 %x, ; => syntax/expected
      %b = add i32 %a, ; => syntax/expected
      store i32 %b, ptr %p
      %c = load ; => syntax/expected
      ret i32 %c
    }`,
      '',
    ));

  it('does not take the next definition for the rest of an unfinished node', () =>
    check(
      `
    !named = !{!0, !1}
    !0 = !{!1, ; => syntax/expected
    !1 = !{}`,
      '',
    ));

  it('does not trust the numbers after an instruction that it could not read', () =>
    check(
      `
    define i1 @f(i32 %x) {
      ad i32 %x, 1 ; => syntax/expected
      icmp eq i32 %x, 1
      %3 = add i32 %1, 1
      ret i1 %2
    }`,
      '',
    ));

  it('keeps the rest of the file working after a typo, a stray brace or a missing one', () =>
    check(`
    define void @typo(ptr %p) {
      stor i32 1, ptr %p ; => syntax/expected
      %a = load { i32, ptr %p ; => syntax/expected
      ret void
    }
    define void @header(ptr %p,, i32) { ; => syntax/expected
      ret void
    }
    defin void @keyword() { ; => syntax/expected
      ret void
    }
    define void @calls() {
      call void @header(ptr null, i32 0)
      call void @keyword()
      ret void
    }
    define void @unclosed() { ; => syntax/unclosed-function
      ret void
    define void @fine(ptr %p) {
      store i32 1, ptr %p ; => dse/overwritten
      store i32 2, ptr %p
      ret void
    }`));

  it('gives one error for a stray character before any token', () => {
    const text = fs.readFileSync('test/fixtures/llvm-14.ll', 'utf8') + fs.readFileSync('examples/tour.ll', 'utf8');
    for (const { index } of text.matchAll(/(?<=^[^;\n]* |^)[^\s;]/gm)) {
      const found = errors(`${text.slice(0, index)}?${text.slice(index)}`);
      assert.equal(
        found.length,
        1,
        `at ${JSON.stringify(text.slice(index - 20, index))} ? ${JSON.stringify(text.slice(index, index + 20))}: ${found.map(error => error.message)}`,
      );
    }
  });

  it('refuses nesting past the limit with a warning, since the text may be valid', () => {
    const nested = depth => `@g = external global ${'[1 x '.repeat(depth)}i8${']'.repeat(depth)}`;
    assert.deepEqual(reports(nested(MAX_NESTING)), []);
    assert.deepEqual(
      reports(nested(100_000)).map(({ code, severity }) => [code, severity]),
      [['syntax/too-deep', 'warning']],
    );
  });
});
