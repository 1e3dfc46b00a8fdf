import assert from 'node:assert/strict';
import { FunctionAnalyses } from '../../server/src/analysis/function-analyses';
import { explainAccess } from '../../server/src/ide/memory-hover';
import { functionAt } from '../../server/src/ide/locals';
import { cursorAt } from '../../server/src/ide/lexemes';
import { ir, open, positionOf } from '../support/ir';

/** What is said about the memory that the instruction at `needle` accesses. */
function hoverIn(fixture) {
  const text = ir(fixture),
    document = open(text);
  return needle => {
    const cursor = cursorAt(document.source, positionOf(text, needle)),
      { body } = document.source.parseBody(functionAt(document, cursor).source),
      instruction = body.values.find(({ start, end }) => start <= cursor.offset && cursor.offset < end);
    return explainAccess(instruction, new FunctionAnalyses(body), ({ start }) => `line ${cursor.chunk.positionAt(start).line + 1}`);
  };
}

describe('the reason that a store is needed', () => {
  it('is a reader that can run', () => {
    const hover = hoverIn(`
    declare void @log()
    define void @f(ptr %p) {
      store i32 1, ptr %p
      br i1 false, label %verbose, label %done
    verbose:
      call void @log()
      br label %done
    done:
      ret void
    }`);
    assert.match(hover('store i32 1'), /the caller can read it after the `ret` on line 9/);
  });
});

describe('the hover on a store', () => {
  const hover = hoverIn(`
    declare void @keep(ptr)
    declare void @log(i32)
    declare void @raise() memory(none)
    define i32 @f(ptr %p, ptr %q) {
      %local = alloca i32
      call void @keep(ptr %local)
      store i32 1, ptr %p
      call void @log(i32 0)
      store i32 2, ptr %p
      call void @raise()
      store i32 3, ptr %p
      store i32 4, ptr %p
      %other = load i32, ptr %q
      store i32 5, ptr %p
      %v = load i16, ptr %p
      store i16 %v, ptr %p
      store volatile i32 6, ptr %local
      store i32 7, ptr %local
      call void @log(i32 %other)
      ret i32 0
    }
    define void @g(ptr noalias %p, ptr %q) nounwind {
      store i32 8, ptr %p
      store i32 9, ptr %q
      call void @log(i32 0)
      store i32 10, ptr %p
      call void @keep(ptr %q)
      ret void
    }`);
  const reason = needle => hover(needle).split('\n\n')[0].replace('This store is **kept**: ', ''),
    whyNot = needle => hover(needle).split('\n\n')[1];

  it('says what keeps it', () => {
    assert.equal(reason('store i32 1,'), 'the call to `@log` on line 8 may read it.');
    assert.equal(reason('store i32 2'), 'the call to `@raise` on line 10 may unwind, and then the caller can read it.');
    assert.equal(reason('store i32 4'), 'the load `%other` on line 13 may read it, since `%p` and `%q` may point to the same memory.');
    assert.equal(reason('store i32 5'), 'the load `%v` on line 15 reads it.');
    assert.equal(reason('store volatile'), 'it is volatile.');
    assert.equal(reason('store i32 7'), 'the call to `@log` on line 19 may read it, since `%local` escapes on line 6.');
  });

  it('does not speak of unwinding in a function that cannot unwind', () => {
    assert.equal(reason('store i32 9'), 'the call to `@log` on line 25 may read it.');
    assert.equal(
      reason('store i32 8'),
      'the call to `@log` on line 25 may leave this function by `longjmp`, and then the caller can read it.',
    );
  });

  it('does not call it kept if a finding removes it', () => {
    assert.equal(hover('store i32 3'), undefined);
    assert.equal(hover('store i16 %v'), undefined);
  });

  it('names the attributes that would make it dead, and no more than are needed', () => {
    assert.equal(whyNot('store i32 1,'), 'It would be dead if `@log` were `nounwind` and `memory(none)`.');
    assert.equal(whyNot('store i32 2'), 'It would be dead if `@raise` were `nounwind`.');
    assert.equal(whyNot('store i32 4'), 'It would be dead if `%p` or `%q` were `noalias`.');
    assert.equal(whyNot('store i32 8'), 'It would be dead if `@log` were `willreturn`.');
  });

  it('names none where they would not be enough', () => {
    for (const needle of ['store i32 5', 'store i32 9', 'store i32 10']) assert.equal(whyNot(needle), undefined, needle);
  });
});

describe('the hover on a load', () => {
  it('lists each store that may reach it once, and none that never runs', () => {
    const hover = hoverIn(`
    define i32 @f(ptr %p, i1 %c, i32 %x) {
      br i1 %c, label %set, label %test
    set:
      store i32 %x, ptr %p
      switch i32 %x, label %join [ i32 0, label %join ]
    test:
      br i1 false, label %never, label %join
    never:
      store i32 2, ptr %p
      br label %join
    join:
      %v = load i32, ptr %p
      ret i32 %v
    }`);
    assert.equal(
      hover('%v = load'),
      'This load may read:\n\n- what the memory held when this function was called\n- `%x`, stored on line 4',
    );
  });

  it('puts many calls on one line', () => {
    const hover = hoverIn(`
    declare void @any()
    define i32 @f(ptr %p) {
      store i32 0, ptr %p
      call void @any()
      call void @any()
      call void @any()
      %v = load i32, ptr %p
      ret i32 %v
    }`);
    assert.match(hover('%v = load'), /read:\n\n- `0`, stored on line 3\n- what the calls on line 4, line 5 and line 6 may write/);
  });

  it('says what would let a store be forwarded to it', () => {
    const hover = hoverIn(`
    declare void @log()
    define i32 @f(ptr %p, ptr %q, i32 %x) {
      store i32 %x, ptr %p
      store i32 0, ptr %q
      %a = load i32, ptr %p
      store i32 7, ptr %p
      call void @log()
      %b = load i32, ptr %p
      %sum = add i32 %a, %b
      ret i32 %sum
    }`);
    assert.match(hover('%a = load'), /line 4 may write\n\nIt would be `%x` if `%p` or `%q` were `noalias`\.$/);
    assert.match(hover('%b = load'), /\n\nIt would be `7` if `%p` were `noalias`, or if `@log` were `memory\(read\)`\.$/);
  });

  it('says what keeps it from being loop-invariant', () => {
    const loop = (address, destination) =>
      hoverIn(`
    define void @f(ptr %out, ptr %step, ptr noalias %own, i64 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %next, %loop ]
      %element = getelementptr i32, ptr ${destination}, i64 %i
      %v = load i32, ptr ${address}
      %w = add i32 %v, 1
      store i32 %w, ptr %element
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, %n
      br i1 %more, label %loop, label %done
    done:
      ret void
    }`)('%v = load');
    assert.match(
      loop('%step', '%out'),
      /It is not loop-invariant, since the store on line 9 may change it\. It would be if `%out` or `%step` were `noalias`\.$/,
    );
    assert.match(loop('%step', '%own'), /It is loop-invariant/);
    assert.doesNotMatch(loop('%element', '%out'), /invariant/);
    assert.doesNotMatch(loop('%out', '%out'), /invariant/);
  });
});

describe('a load from an array that has been filled', () => {
  const sourcesAfter = length =>
    hoverIn(`
    define void @f(ptr %next) {
      %a = alloca [4 x i32]
      call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 ${length}, i1 false)
      br label %loop
    loop:
      %i = load volatile i64, ptr %next
      %p = getelementptr inbounds i32, ptr %a, i64 %i
      %v = load i32, ptr %p
      %w = add i32 %v, 1
      store i32 %w, ptr %p
      br label %loop
    }`)('%v =');

  it('reads uninitialised memory only if part of it was left out', () => {
    assert.doesNotMatch(sourcesAfter(16), /uninitialised/);
    assert.match(sourcesAfter(12), /uninitialised/);
  });
});
