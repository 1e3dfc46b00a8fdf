import assert from 'node:assert/strict';
import { fixesAt, ir, lineRange, open, reports } from '../support/ir';

const messages = text => reports(ir(text), 'sccp').flatMap(({ code, message }) => (code.startsWith('sccp/') ? [message] : []));
const underlined = text => {
  const lines = ir(text).split('\n');
  return reports(ir(text)).flatMap(({ severity, range }) => (severity === 'hint' ? [] : [lines[range.start.line].trim()]));
};

describe('the reason for a constant', () => {
  const stored = first => `
    define i32 @f(i1 %c) {
    entry:
      %x = alloca i32
      ${first}
      br i1 %c, label %set, label %join
    set:
      store i32 5, ptr %x
      br label %join
    join:
      %v = load i32, ptr %x
      ret i32 %v
    }`;

  it('names the path on which a variable is uninitialised', () =>
    assert.deepEqual(messages(stored('')), [
      '`%v` can be taken to be `5`, its only value apart from `undef`: that is what is stored at line 7, but it is uninitialised on the path from `%entry` to `%join` (line 5)',
    ]));

  it('does not call a stored undef uninitialised', () =>
    assert.match(messages(stored('store i32 undef, ptr %x'))[0], /stored at line 7, but it is `undef` on the path from `%entry`/));

  it('names each store once', () =>
    assert.deepEqual(messages(stored('store i32 5, ptr %x')), ['`%v` is always `5`: that is what is stored at line 4 and line 7']));

  it('leaves out a store that never runs', () =>
    assert.ok(
      messages(stored('store i32 1, ptr %x').replace('br i1 %c', 'br i1 false')).includes(
        '`%v` is always `1`: that is what is stored at line 4',
      ),
    ));

  it('quotes a comparison of loads as it is written', () =>
    assert.deepEqual(
      messages(`
      define i1 @f(i32 %a, i32 %b) {
        %x = alloca i32
        %y = alloca i32
        store i32 %a, ptr %x
        store i32 %b, ptr %y
        %x1 = load i32, ptr %x
        %y1 = load i32, ptr %y
        %less = icmp slt i32 %x1, %y1
        br i1 %less, label %yes, label %no
      yes:
        %x2 = load i32, ptr %x
        %y2 = load i32, ptr %y
        %more = icmp sgt i32 %x2, %y2
        ret i1 %more
      no:
        ret i1 true
      }`),
      ['`%more` is always `false`: `%x1`, the same value as `%x2`, is less than `%y1` after the branch (line 9)'],
    ));

  it('gives ranges with their sign, known bits in words, and floats in decimal', () =>
    assert.deepEqual(
      messages(`
      define void @f(i8 range(i8 100, -56) %x, i8 %y) {
        %a = icmp ult i8 %x, 200
        %four = shl i8 %y, 2
        %b = and i8 %four, 3
        %c = fmul float 0x3FB99999A0000000, 2.0
        ret void
      }`),
      [
        '`%a` is always `true`: `%x` is in [100, 199] as unsigned (line 1)',
        '`%b` is always `0`: `%four` is a multiple of 4 (line 3)',
        '`%c` is always `0.2`: its operands are constants',
      ],
    ));

  it('names the edges of a phi that are never taken, and the blocks that nothing leads to', () =>
    assert.deepEqual(
      messages(`
      define i8 @f() {
      entry:
        br label %join
      orphan:
        br label %join
      join:
        %x = phi i8 [ 1, %entry ], [ 2, %orphan ]
        ret i8 %x
      }`),
      [
        'Block `%orphan` is never executed: no branch leads to it',
        '`%x` is always `1`: the edge from `%orphan` (line 5) is never taken, and every other edge brings that value',
      ],
    ));

  it('traces a decided branch back to where its constant comes from', () =>
    assert.deepEqual(
      messages(`
      @verbose = internal global i32 0
      define i8 @f() {
        %v = load i32, ptr @verbose
        %twice = mul i32 %v, 2
        %on = icmp ne i32 %twice, 0
        br i1 %on, label %yes, label %no
      yes:
        ret i8 1
      no:
        ret i8 2
      }`).slice(-2),
      [
        'This always goes to `%no`: `%on` is `false` (line 5), because it is computed from `%v`, and `%v` is `0` (line 3), since `@verbose` never holds anything else',
        'Block `%yes` is never executed: the branch to it at line 6 is never taken, because `%on` is `false` (line 5)',
      ],
    ));

  it('says why a checked operation never overflows', () =>
    assert.deepEqual(
      messages(`
      define i1 @f(i8 range(i8 0, 10) %x) {
        %sum = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 1)
        %flag = extractvalue { i8, i1 } %sum, 1
        ret i1 %flag
      }`),
      ['`%flag` is always `false`: `%sum` never overflows (line 2), as `%x` is in [0, 9] (line 1)'],
    ));

  it('leaves out a branch that the conclusion does not need', () =>
    assert.deepEqual(
      messages(`
      define i8 @f(i8 range(i8 0, 100) %x) {
        %c = icmp ult i8 %x, 50
        br i1 %c, label %yes, label %no
      yes:
        %r = srem i8 %x, 5
        ret i8 %r
      no:
        ret i8 2
      }`),
      ['`%r` can be `urem i8 %x, 5`, since nothing is negative: `%x` is in [0, 99] (line 1)'],
    ));

  it('names the cases of a switch that are never taken', () =>
    assert.deepEqual(
      messages(`
      define i8 @f(i8 %x) {
        %k = and i8 %x, 2
        switch i8 %k, label %a [ i8 0, label %a  i8 1, label %b  i8 2, label %b  i8 3, label %b ]
      a:
        ret i8 1
      b:
        ret i8 2
      }`),
      ['The default and the cases `1` and `3` of this switch are never taken: `%k` is in [0, 2] and a multiple of 2 (line 2)'],
    ));

  it('leaves out an operand that the conclusion does not need', () =>
    assert.deepEqual(
      messages(`
      define i8 @f(i8 range(i8 0, 100) %x) {
        %r = mul i8 %x, 0
        ret i8 %r
      }`),
      ['`%r` is always `0`: that holds for any value of `%x`'],
    ));

  it('comes with a fix that names the value', () => {
    const document = open(
      ir(`
      define internal i8 @f(i8 %a, i8 %b) {
        %r = call i8 @g(i8 %a, i8 %b)
        ret i8 %r
      }
      define i8 @main() {
        %r = call i8 @f(i8 0, i8 0)
        ret i8 %r
      }
      declare i8 @g(i8, i8)`),
    );
    const titles = fixesAt(document, lineRange(0)).flatMap(({ title, report }) => (report ? [title] : []));
    assert.deepEqual(titles.toSorted(), ['Replace %a with 0', 'Replace %b with 0']);
  });
});

describe('the underline of a constant', () => {
  it('is on the first of a chain, and on the branch that it decides, but not on reloads or casts', () =>
    assert.deepEqual(
      underlined(`
      declare void @use(i64)
      define void @f() {
        %slot = alloca i32
        store i32 5, ptr %slot
        %v = load i32, ptr %slot
        %double = mul i32 %v, 2
        %next = add i32 %double, 1
        %wide = sext i32 %next to i64
        %big = icmp sgt i64 %wide, 3
        br i1 %big, label %yes, label %no
      yes:
        call void @use(i64 %wide)
        ret void
      no:
        ret void
      }`),
      ['%double = mul i32 %v, 2', 'br i1 %big, label %yes, label %no'],
    ));

  it('is not on a branch whose condition has one', () =>
    assert.deepEqual(
      underlined(`
      define i8 @f() {
        %c = icmp ult i8 1, 2
        br i1 %c, label %yes, label %no
      yes:
        ret i8 1
      no:
        ret i8 2
      }`),
      ['%c = icmp ult i8 1, 2'],
    ));
});
