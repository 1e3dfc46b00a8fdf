import assert from 'node:assert/strict';
import { align } from '../../server/src/ide/views/alignment';
import { ir } from '../support/ir';

const MARKS = { kept: ' ', changed: '~', added: '+', removed: '-' };
const marks = (before, after) =>
  align(before, after)
    .lines.map(({ kind }) => MARKS[kind])
    .join('');

const BEFORE = ir(`
  define i32 @f(i32 %0) #0 !dbg !7 {
    %2 = alloca i32
    %3 = alloca i32
    store i32 %0, ptr %3, !dbg !9
    %4 = load i32, ptr %2
    %5 = load i32, ptr %3
    %6 = mul i32 %5, 2
    br label %7

  7:                                                ; preds = %1
    call void @g(i32 %6, ptr %3) ; %6 is even
    ret i32 %6, !dbg !10
  }
`);
const AFTER = ir(`
  define i32 @f(i32 %0) #1 !dbg !5 {
    %2 = alloca i32
    store i32 %0, ptr %2, !dbg !7
    %3 = load i32, ptr %2
    %4 = shl i32 %3, 1
    br label %5

  5:                                                ; preds = %1
    call void @g(i32 %4, ptr %2) ; %6 is even
    ret i32 %4, !dbg !8
  }
`);

describe('the alignment of two versions of a function', () => {
  it('ignores the numbers of values, blocks, metadata and attribute groups', () => {
    assert.equal(marks(BEFORE, AFTER), ' -  - ~      ');
    assert.equal(align(BEFORE, AFTER).respelled, BEFORE.replace(/.*%2.*\n/g, '').replace('mul i32 %5, 2', 'shl i32 %5, 1'));
  });

  it('gives what is new a number that the first version does not use', () => {
    assert.equal(marks(AFTER, BEFORE), ' +  + ~      ');
    assert.match(align(AFTER, BEFORE).respelled, /%6 = alloca i32\n[^]*%7 = load i32, ptr %6\n/);
  });

  it('sees a change of operand that keeps the shape of a line', () => {
    const text = operand => `define i8 @f(i8 %0, i8 %1) {\n  %3 = add i8 %0, ${operand}\n  ret i8 %3\n}\n`;
    assert.equal(marks(text('%1'), text('%0')), ' ~  ');
  });

  it('leaves the numbers in strings alone', () => {
    assert.equal(marks('  call void asm "%1", ""()', '  call void asm "%2", ""()'), '~');
  });

  it('keeps line breaks, and takes empty texts', () => {
    const crlf = text => text.replaceAll('\n', '\r\n');
    assert.equal(align(crlf(BEFORE), crlf(AFTER)).respelled, crlf(align(BEFORE, AFTER).respelled));
    assert.equal(marks('', 'a\nb'), '++');
    assert.equal(marks('a\nb', ''), '--');
  });

  it('finds the few changes in a long function', () => {
    const chain = constants =>
      `define i32 @f(i32 %0) {\n${constants.map((constant, i) => `  %${i + 2} = add i32 %0, ${constant}\n`).join('')}  ret i32 %0\n}\n`;
    const constants = Array.from({ length: 3000 }, (_, i) => i);
    assert.equal(marks(chain(constants), chain(constants.filter(i => i % 100 !== 0))).replaceAll(' ', ''), '-'.repeat(30));
  });
});
