import assert from 'node:assert/strict';
import { check, fixAll, reports } from '../support/ir';

describe('traps among the folds of memory, addresses and phis', () => {
  it('keeps a phi that the pad of its block takes', () => {
    const unwinding = argument => `declare void @g()
      declare void @use(i32)
      declare i32 @__CxxFrameHandler3(...)
      define void @f(i32 %a, i32 %b) personality ptr @__CxxFrameHandler3 {
      first:
        %x = add i32 %a, 1
        invoke void @g() to label %second unwind label %pad
      second:
        %y = add i32 %b, 1
        invoke void @g() to label %done unwind label %pad
      done:
        ret void
      pad:
        %p = phi i32 [ %x, %first ], [ %y, %second ]
        %c = cleanuppad within none [${argument}]
        call void @use(i32 %p) [ "funclet"(token %c) ]
        cleanupret from %c unwind to caller
      }`;
    assert.deepEqual(
      ['i32 %p', ''].map(argument => fixAll(unwinding(argument)).match(/= add/g).length),
      [2, 1],
    );
  });

  it('does not trust `noalias` in a coroutine, whose caller runs while it is suspended', () => {
    const storing = (attributes, call) => `declare void @any()
      define i32 @f(ptr noalias %p, ptr %q) ${attributes} {
        %before = load i32, ptr %p
        ${call}
        %after = load i32, ptr %p
        store i32 1, ptr %p
        store i32 2, ptr %q
        %again = load i32, ptr %p
        %sum = add i32 %before, %after
        %r = mul i32 %sum, %again
        ret i32 %r
      }`;
    const suspend = 'call i8 @llvm.coro.suspend(token none, i1 false)';
    assert.deepEqual(
      [storing('presplitcoroutine', suspend), storing('', suspend), storing('', 'call void @any()')].map(
        text => fixAll(text).match(/= load/g).length,
      ),
      [3, 3, 1],
    );
  });

  it('makes no plain load of an atomic copy', () =>
    check(`
    define i32 @f(ptr %p) {
      %a = alloca i32
      call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %a, ptr align 4 %p, i64 4, i32 4)
      %r = load i32, ptr %a
      ret i32 %r
    }`));

  it('takes ranges that a pasted function leaves out to be different', () => {
    const loading = node => `define i32 @f(ptr %p) {
      %a = load i32, ptr %p, !range !7
      %b = load i32, ptr %p, !range ${node}
      %r = mul i32 %a, %b
      ret i32 %r
    }`;
    assert.deepEqual(
      ['!7', '!8'].map(node => reports(loading(node)).some(({ code }) => code === 'instcombine/load-loaded')),
      [true, false],
    );
  });

  it('reads a parameter in place of its copy only if the parameter cannot change, and has been read by then', () => {
    const copying = (attributes, block) => `declare void @any()
      define i8 @f(ptr ${attributes} %p, i64 %i, i1 %c) {
        %a = alloca [32 x i8], align 1
        br i1 %c, label %copy, label %${block}
      copy:
        call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 32, i1 false)
        call void @any()
        br label %read
      read:
        %element = getelementptr i8, ptr %a, i64 %i
        %v = load i8, ptr %element
        ret i8 %v
      }`;
    assert.doesNotMatch(fixAll(copying('noalias readonly', 'copy')), /alloca/);
    for (const text of [copying('readonly', 'copy'), copying('noalias', 'copy'), copying('noalias readonly', 'read')])
      assert.match(fixAll(text), /alloca/);
  });

  it('lets a narrow mask clear the high bits of a pointer', () =>
    check(`
    declare i8* @llvm.ptrmask.p0i8.i32(i8*, i32)
    define i8* @ones(i8* %p) {
      %r = call i8* @llvm.ptrmask.p0i8.i32(i8* %p, i32 -1)
      ret i8* %r
    }
    define i8* @own(i8* %p) {
      %low = ptrtoint i8* %p to i32
      %r = call i8* @llvm.ptrmask.p0i8.i32(i8* %p, i32 %low)
      ret i8* %r
    }`));

  it('puts no pointer into a field of a named struct that points to something else', () =>
    assert.doesNotMatch(
      fixAll(`
    %Bytes = type { i8* }
    @g = global i32 0
    @address = constant i32* @g
    define %Bytes @loaded() {
      %r = load %Bytes, %Bytes* bitcast (i32** @address to %Bytes*)
      ret %Bytes %r
    }
    define %Bytes @inserted() {
      %p = load i8*, i8** bitcast (i32** @address to i8**)
      %r = insertvalue %Bytes undef, i8* %p, 0
      ret %Bytes %r
    }`),
      /\{ i32\* @g \}/,
    ));
});
