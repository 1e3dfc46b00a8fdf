import assert from 'node:assert/strict';
import { fixAll, reports } from '../support/ir';

describe('operands that must keep their form', () => {
  const calling = (callee, call) =>
    fixAll(`declare void @g${callee}\ndefine void @f(ptr %q) {\n%p = select i1 true, ptr @g, ptr null\ncall void %p${call}\nret void\n}`);

  it('makes a call direct only if it meets what the callee demands', () => {
    assert.match(calling('(ptr swifterror)', '(ptr %q)'), /call void %p/);
    assert.match(calling('(ptr preallocated(i32))', '(ptr %q)'), /call void %p/);
    assert.match(calling('(ptr inalloca(i32))', '(ptr %q)'), /call void %p/);
    assert.match(calling('() convergent', '()'), /call void %p/);
    assert.match(calling('(ptr inalloca(i32))', '(ptr inalloca(i32) %q)'), /call void @g/);
    assert.match(calling('() convergent', '() convergent'), /call void @g/);
  });

  it('keeps a variable whose value cannot be called directly', () => {
    const throughVariable = bundle =>
      fixAll(`@p = internal global ptr @g\ndeclare void @g()\ndefine void @f() { %p = load ptr, ptr @p call void %p()${bundle} ret void }`);
    assert.match(throughVariable(' [ "ptrauth"(i32 0, i64 0) ]'), /@p = internal.*call void %p/s);
    assert.doesNotMatch(throughVariable(''), /@p/);
  });

  it('leads no inalloca argument to an ordinary alloca', () => {
    const passing = (kind, steps) =>
      fixAll(`declare void @g(ptr inalloca(i32))
      declare ptr @same(ptr returned)
      define void @f(ptr %q) {\n%a = alloca ${kind} [2 x i32]\n${steps}\ncall void @g(ptr inalloca(i32) %o)\nret void\n}`);
    const offset = '%p = select i1 true, ptr %a, ptr %q\n%o = getelementptr inbounds i8, ptr %p, i32 4';
    assert.match(passing('', offset), /select/);
    assert.match(passing('', '%o = getelementptr i8, ptr %a, i32 0'), /getelementptr/);
    assert.match(passing('', '%p = call ptr @same(ptr %a)\n%o = select i1 true, ptr %p, ptr %q'), /select/);
    assert.doesNotMatch(passing('inalloca', offset), /select/);
  });

  it('does not take the operands of a bundle for arguments', () => {
    const twice = bundle =>
      fixAll(`define ptr @f(ptr %p) {
      %a = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -4)
      %b = call ptr @llvm.ptrmask.p0.i64(ptr %a, i64 -16)${bundle}
      ret ptr %b
    }
    define i32 @g(i32 %x, i32 %y) {
      %o = or i32 %x, 1
      %b = call i32 @llvm.fshl.i32(i32 %y, i32 %o, i32 5)${bundle}
      ret i32 %b
    }`);
    assert.match(twice(' [ "deopt"(i32 1) ]'), /i64 -4.*or i32/s);
    assert.doesNotMatch(twice(''), /i64 -4|or i32/);
  });

  it('removes no global that a summary may name', () => {
    const module = `@g = internal global i32 1
    define internal void @unused() { ret void }
    define i32 @f() { %r = load i32, ptr @g ret i32 %r }`;
    const summarised = `${module}\n^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))\n^1 = gv: (name: "g")\n^2 = gv: (name: "unused")`;
    assert.match(fixAll(summarised), /@g = internal.*ret i32 1/s);
    assert.deepEqual(
      reports(summarised, 'sccp').map(({ code }) => code),
      ['sccp/constant'],
    );
    assert.doesNotMatch(fixAll(module), /@g/);
  });

  it('does not take a lane of a mask that is an expression for undef', () => {
    const shuffled = lane =>
      fixAll(`define <1 x i8> @f() { %r = shufflevector <2 x i8> <i8 5, i8 6>, <2 x i8> poison, <1 x i32> <i32 ${lane}> ret <1 x i8> %r }`);
    assert.match(shuffled('add (i32 0, i32 1)'), /shufflevector/);
    assert.match(shuffled('1'), /ret <1 x i8> <i8 6>/);
  });

  it('takes an undef index of an insertion into a constant for a missing lane only if it can be one', () => {
    const inserted = index =>
      fixAll(`define <4 x i8> @f() { %r = insertelement <4 x i8> zeroinitializer, i8 1, ${index} undef ret <4 x i8> %r }`);
    assert.match(inserted('i2'), /insertelement/);
    assert.match(inserted('i3'), /ret <4 x i8> poison/);
  });
});
