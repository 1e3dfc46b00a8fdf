import assert from 'node:assert/strict';
import { analysisHoverAt } from '../../server/src/ide/analysis-hover';
import { hintsIn } from '../../server/src/ide/hints';
import { completed } from '../../server/src/document/steps';
import { ir, open, positionOf } from '../support/ir';

/** With each link reduced to its label. */
const hoverIn =
  text =>
  (needle, offset = 1) =>
    completed(analysisHoverAt(open(text), 'file:///a.ll', positionOf(text, needle, offset)))?.markdown.replace(
      /\[(line \d+)\]\(file:\/\/\/a\.ll#L\d+,\d+\)/g,
      '<$1>',
    );

describe('the reason in a hover', () => {
  const hover = hoverIn(
    ir(`
    @table = constant [2 x i32] [i32 1, i32 -2147483647]
    define i32 @f(i64 %i, ptr %p, i32 %x) {
      %at = getelementptr i32, ptr @table, i64 %i
      %entry = load i32, ptr %at
      %other = load i32, ptr %p
      %less = sub nsw i32 %x, 1
      %far = shl i32 1, 32
      %wide = shl i32 %x, 40
      %fine = shl i32 %x, %other
      ret i32 %far
    }`),
  );

  it('blames the index, and not the contents, of a constant table', () => {
    assert.match(hover('%entry'), /loaded from the constant `@table`, at an index that is not known/);
    assert.match(hover('%other'), /loaded from memory, and the analysis does not know the value there/);
  });

  it('says that a range rests on a flag', () => assert.match(hover('%less'), /`%x` for which this `sub` does not overflow/));

  it('does not blame the operand of an oversized shift', () => {
    assert.match(hover('%wide'), /`%wide` is poison, as it shifts by its whole width or more/);
    assert.match(hover('%fine'), /depends on `%x`/);
  });

  it('says why constants give poison', () => assert.match(hover('%far'), /constants for which it has no defined result/));
});

describe('lattice hovers and hints', () => {
  const text = ir(`
    declare i8 @input()
    define internal i8 @scale(i8 %k, i1 %negate) {
      br i1 %negate, label %minus, label %plus
    minus:
      %n = sub i8 0, %k
      ret i8 %n
    plus:
      ret i8 %k
    }
    define i8 @f(i1 %c) {
      %x = call i8 @input()
      %sum = add i8 %x, %x
      %small = icmp ult i8 %x, 10
      br i1 %small, label %yes, label %no
    yes:
      %double = shl i8 %x, 1
      %a = call i8 @scale(i8 3, i1 true)
      ret i8 %double
    no:
      %b = call i8 @scale(i8 3, i1 %c)
      %"\`[z](u)" = add i8 1, 1
      %four = add i8 %"\`[z](u)", 2
      ret i8 %four
    }`),
    hover = hoverIn(text);

  it('show the range at a use, and the branch that narrows it', () => {
    assert.match(
      hover('shl i8 %x', 8),
      /Lattice value here: \*\*range\*\* \[0, 9\]\n\n- `%x` is less than `10` as unsigned after the branch \(<line 14>\)$/,
    );
  });

  it('show a constant signed, unsigned and in hex, with its operands', () => {
    assert.match(hover('%n = sub'), /\*\*constant\*\* `-3` \(unsigned `253`, `0xFD`\)\n\n- `%k` is `3` \(<line 2>\)/);
  });

  it('link to the calls that make an argument constant', () => assert.match(hover('%k, i1'), /callers pass: <line 17>, <line 20>/));

  it('name the first cause of an overdefined value', () =>
    assert.match(
      hover('%sum'),
      /overdefined[^]*depends on `%x`, which is the result of `@input`, whose body is not in this file \(<line 11>\)/,
    ));

  it('solve a callee for one call', () =>
    assert.match(hover('@scale(i8 3, i1 true'), /For these arguments `@scale` returns `-3`, and never runs 1 of its 3 blocks/));

  it('give only the more precise of two answers for a call', () => {
    assert.doesNotMatch(hover('%a = call'), /range/);
    assert.doesNotMatch(hover('%b = call'), /For these arguments/);
  });

  it('say why the result of a call is not known', () => {
    const calling = (definition, convention) =>
      hoverIn(`define ${definition} i8 @g() {\n  ret i8 1\n}\ndefine i8 @f() {\n  %r = call ${convention} i8 @g()\n  ret i8 %r\n}`)('%r =');
    assert.match(calling('internal fastcc', ''), /which is `fastcc` but is called as `ccc`/);
    assert.match(calling('weak', ''), /which is `weak`, so the linker may pick another body/);
  });

  it('explain each edge of a phi, and say that its range was widened', () => {
    const loop = hoverIn(
      ir(`
      define void @f(i32 %n) {
      entry:
        br label %loop
      never:
        br label %loop
      loop:
        %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ -1, %never ]
        %next = add nsw i32 %i, 1
        br label %loop
      }`),
    )('%i =');
    assert.deepEqual(loop.split('\n').slice(4), [
      'Lattice value: **range** [0, 2147483647]',
      '',
      '- the edge from `%never`, which would bring `-1`, is never taken (<line 5>)',
      '- the edge from `%entry` brings `0` (<line 3>)',
      '- the edge from `%loop` brings `%next`, which is in [1, 2147483647] there (<line 9>)',
      '- it keeps changing, so its range was widened and may hold values that never occur',
    ]);
  });

  it('do not claim a loop test of its counter, nor call a range widened once the test has narrowed it', () => {
    const counter = hoverIn(
      ir(`
      define void @f() {
      entry:
        br label %head
      head:
        %i = phi i32 [ 0, %entry ], [ %next, %body ]
        %more = icmp slt i32 %i, 8
        br i1 %more, label %body, label %done
      body:
        %next = add nsw i32 %i, 1
        br label %head
      done:
        ret void
      }`),
    )('%i =');
    assert.deepEqual(counter.split('\n').slice(4), [
      'Lattice value: **range** [0, 8]',
      '',
      '- the edge from `%entry` brings `0` (<line 3>)',
      '- the edge from `%body` brings `%next`, which is in [1, 8] there (<line 10>)',
      '- a test on the way to the phi narrows it further: `%i` is less than `8` after the branch (<line 7>)',
    ]);
  });

  it('name the attribute, the stored value, the stores of a global and the branch that avoids a block', () => {
    const at = hoverIn(
      ir(`
      @state = internal global i8 0
      define ptr @f(ptr dereferenceable(4) %p) {
        %slot = alloca ptr
        store ptr %p, ptr %slot
        store i8 1, ptr @state
        %q = load ptr, ptr %slot
        br i1 true, label %yes, label %no
      yes:
        ret ptr %q
      no:
        store i8 2, ptr @state
        ret ptr null
      }`),
    );
    assert.match(at('%p)'), /not null\*\*\n\n- it has the attribute `dereferenceable`$/);
    assert.match(at('ret ptr %q', 9), /- `%p`, which is not null, is stored \(<line 4>\)$/);
    assert.match(at('@state'), /\[0, 1\]\n\n- no other file can use it, so it has only its initial value and what is stored at <line 5>$/);
    assert.equal(at('%no'), 'This block is never executed: the branch to it at <line 7> is never taken.');
  });

  it('trim a range to the values that its low bits allow, and give the value of a bound', () => {
    const at = hoverIn(
      ir(`
      define i8 @f(i8 %x) {
        %limit = add i8 4, 6
        %even = shl i8 %x, 1
        %c = icmp ult i8 %even, %limit
        br i1 %c, label %yes, label %no
      yes:
        ret i8 %even
      no:
        ret i8 0
      }`),
    );
    assert.match(
      at('ret i8 %even', 8),
      /\[0, 8\] and a multiple of 2\n\n- `%even` is less than `%limit` as unsigned after the branch, where `%limit` is `10`/,
    );
  });

  it('give low bits as a remainder', () =>
    assert.match(
      hoverIn('define i8 @f(i8 %x) {\n  %a = shl i8 %x, 3\n  %b = or i8 %a, 4\n  ret i8 %b\n}')('%b ='),
      /4 more than a multiple of 8/,
    ));

  it('put a hint before the metadata, and leave out a range that says almost nothing', () => {
    const text =
      'define i32 @f(i32 range(i32 0, -2147483648) %x) {\n  %a = add i32 1, 2, !note !0\n  %b = lshr i32 %x, 2\n  ret i32 %b\n}\n!0 = !{}';
    assert.deepEqual(hintsIn(open(text), { start: { line: 0, character: 0 }, end: { line: 5, character: 0 } }), [
      { position: { line: 1, character: '  %a = add i32 1, 2'.length }, label: '= 3' },
    ]);
  });

  it('say which flag a fold lacks', () => {
    const dividing = flag => hoverIn(`define i8 @f(i8 %x) {\n  %m = mul ${flag} i8 %x, 3\n  %r = sdiv i8 %m, 3\n  ret i8 %r\n}`)('%r =');
    assert.match(dividing(''), /`%x`.*`nsw`/);
    assert.doesNotMatch(dividing('nsw'), /`nsw`/);
  });

  it('keep a name inside its code span', () => assert.match(hover('%four ='), /- `%"\\60\[z\]\(u\)"` is `2`/));

  it('hint at constants, arguments, results and ranges that say more than the opcode', () => {
    const hints = hintsIn(open(text), { start: { line: 0, character: 0 }, end: { line: 20, character: 0 } }).map(
      ({ position, label }) => `${position.line + 1}: ${label}`,
    );
    assert.deepEqual(hints, [
      '2: = 3',
      '2: returns in [-3, 3]',
      '5: = -3',
      '6: = -3',
      '8: = 3',
      '10: returns in [0, 18]',
      '16: in [0, 18]',
      '17: in [-3, 3]',
      '20: in [-3, 3]',
    ]);
  });
});
