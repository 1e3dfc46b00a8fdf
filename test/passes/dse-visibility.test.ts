// What may see a store besides a plain load of its address, and what surely cannot.
import assert from 'node:assert/strict';
import { check as checkWith, fixAll, ir } from '../support/ir';

const check = fixture => checkWith(fixture, 'dse');

const TAGS = `
      !0 = !{!"root"}
      !1 = !{!"float", !0, i64 0}
      !2 = !{!"int", !0, i64 0}
      !3 = !{!1, !1, i64 0}
      !4 = !{!2, !2, i64 0}`;

describe('a store that changes the type of the memory', () => {
  it('is no no-op after the same bits under another tag', () =>
    check(`
      declare void @look(ptr) memory(read)
      define void @f(ptr %p, ptr noalias %q, ptr noalias %r) {
        store i32 0, ptr %p, !tbaa !4
        store i32 0, ptr %q, !tbaa !4
        store i32 0, ptr %r
        call void @look(ptr %p)
        store float 0.0, ptr %p, !tbaa !3
        store i32 0, ptr %q, !tbaa !4 ; => dse/no-op
        store float 0.0, ptr %r, !tbaa !3 ; => dse/no-op
        call void @look(ptr %p)
        store i32 0, ptr %p
        ret void
      }${TAGS}`));

  it('is no no-op where it stores back a loaded value', () =>
    check(`
      define void @f(ptr %p, ptr noalias %q, ptr noalias %r) {
        %a = load i32, ptr %p, !tbaa !4
        store i32 %a, ptr %p, !tbaa !3
        %b = load i32, ptr %q
        store i32 %b, ptr %q, !tbaa !3
        %c = load i32, ptr %r, !tbaa !4
        store i32 %c, ptr %r, !tbaa !4 ; => dse/no-op
        ret void
      }${TAGS}`));

  it('may have overwritten a store of another type', () =>
    check(`
      define void @f(ptr %p, ptr %q) {
        %v = load i32, ptr %p, !tbaa !4
        store float 1.0, ptr %q, !tbaa !3
        store i32 %v, ptr %p, !tbaa !4
        ret void
      }
      define void @g(ptr %p, ptr %q) {
        store i64 1, ptr %p, !tbaa !4
        store float 1.0, ptr %q, !tbaa !3
        store i32 2, ptr %p, !tbaa !4
        ret void
      }${TAGS}`));

  it('may be a copy onto itself', () =>
    assert.match(
      fixAll(
        ir(`
      define float @f(ptr %p, ptr %q) {
        store i32 1, ptr %p, !tbaa !4
        call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 12, i1 false)
        %v = load float, ptr %q, !tbaa !3
        ret float %v
      }${TAGS}`),
      ),
      /call void @llvm.memmove/,
    ));
});

describe('a store before a call', () => {
  it('is seen by the caller after a longjmp, even through a noalias pointer', () =>
    check(`
      declare void @check() nounwind
      declare void @returns() nounwind willreturn
      define void @f(ptr noalias %p) nounwind {
        %local = alloca i32
        store i32 1, ptr %p
        store i32 1, ptr %local ; => dse/overwritten
        call void @check()
        store i32 2, ptr %local
        store i32 2, ptr %p ; => dse/overwritten
        call void @returns()
        %v = load i32, ptr %local
        store i32 %v, ptr %p
        ret void
      }`));

  it('is not seen by unwinding out of a function that cannot unwind', () =>
    check(`
      declare void @pure() memory(none)
      define void @f(ptr %p) nounwind {
        store i32 1, ptr %p ; => dse/overwritten
        call void @pure()
        store i32 2, ptr %p
        ret void
      }`));

  it('may be to errno, which the callee reads', () =>
    check(`
      declare void @reads(ptr captures(none) initializes((0, 4))) memory(argmem: write, errnomem: read) nounwind willreturn nosync
      define void @f(ptr %p, ptr noalias %q) {
        store i32 1, ptr %p
        call void @reads(ptr %p)
        store i32 1, ptr %q ; => dse/overwritten
        call void @reads(ptr %q)
        ret void
      }`));

  it('is not read by a callee that only writes, though it keeps the pointer', () =>
    check(`
      declare void @keep(ptr) memory(write)
      declare void @any()
      define void @f() {
        %cell = alloca i16
        store i16 1, ptr %cell ; => dse/overwritten
        call void @keep(ptr %cell)
        store i16 2, ptr %cell
        call void @any()
        ret void
      }`));

  it('is not read by a marker', () =>
    check(`
      define void @f(ptr %p, ptr %token) {
        store i8 1, ptr %p ; => dse/overwritten
        call void @llvm.sideeffect()
        call void @llvm.invariant.end.p0(ptr %token, i64 1, ptr %p)
        store i8 2, ptr %p
        ret void
      }`));

  it('is overwritten by a checked call, which itself stays if its check may fail', () =>
    check(`
      declare ptr @__memset_chk(ptr, i32, i64, i64)
      define void @f(ptr %p, i64 %room) {
        store i8 1, ptr %p ; => dse/overwritten
        call ptr @__memset_chk(ptr %p, i32 2, i64 8, i64 %room)
        call ptr @__memset_chk(ptr %p, i32 3, i64 8, i64 4)
        call ptr @__memset_chk(ptr %p, i32 4, i64 8, i64 8) ; => dse/overwritten
        call ptr @__memset_chk(ptr %p, i32 5, i64 8, i64 -1) ; => dse/overwritten
        call ptr @__memset_chk(ptr %p, i32 6, i64 8, i64 -1)
        ret void
      }`));
});

describe('addresses', () => {
  it('stay out of an earlier field if the index cannot be negative, and out of a later one if it is small', () =>
    check(`
      define void @f(ptr %p, i64 %i, i64 %j) {
        %digits = getelementptr inbounds i8, ptr %p, i64 4
        %last = getelementptr inbounds i8, ptr %p, i64 36
        store i32 1, ptr %p ; => dse/overwritten
        %up = getelementptr inbounds nuw i32, ptr %digits, i64 %i
        %a = load i32, ptr %up
        store i32 2, ptr %p
        %either = getelementptr inbounds i32, ptr %digits, i64 %i
        %b = load i32, ptr %either
        store i32 3, ptr %p
        store i32 4, ptr %last ; => dse/overwritten
        %seven = and i64 %j, 7
        %within = getelementptr i32, ptr %digits, i64 %seven
        %c = load i32, ptr %within
        store i32 5, ptr %last
        %eight = and i64 %j, 8
        %beyond = getelementptr i32, ptr %digits, i64 %eight
        %d = load i32, ptr %beyond
        store i32 6, ptr %last
        ret void
      }`));

  it('that are far into their object are not in a smaller one', () =>
    check(`
      @cursor = global i32 0
      define void @f(ptr %p) {
        store i32 1, ptr @cursor ; => dse/overwritten
        %next = getelementptr inbounds i8, ptr %p, i64 4
        %a = load i32, ptr %next
        store i32 2, ptr @cursor
        %anywhere = getelementptr i8, ptr %p, i64 4
        %b = load i32, ptr %anywhere
        store i32 3, ptr @cursor
        ret void
      }`));

  it('of a thread-local variable are the same each time, except in a coroutine', () => {
    const twice = (attribute, marker) => `
      @a = thread_local global i32 0
      @b = thread_local global i32 0
      define void @f() ${attribute} {
        %first = call ptr @llvm.threadlocal.address.p0(ptr @a)
        store i32 1, ptr %first ${marker}
        %other = call ptr @llvm.threadlocal.address.p0(ptr @b)
        %v = load i32, ptr %other
        %second = call ptr @llvm.threadlocal.address.p0(ptr @a)
        store i32 %v, ptr %second
        ret void
      }
      declare ptr @llvm.threadlocal.address.p0(ptr) nounwind willreturn memory(none)`;
    check(twice('', '; => dse/overwritten'));
    check(twice('presplitcoroutine', ''));
  });

  it('are the same after the same cast, but not after another', () =>
    check(`
      define void @f(ptr %p) {
        %a = addrspacecast ptr %p to ptr addrspace(1)
        %b = addrspacecast ptr %p to ptr addrspace(1)
        %c = addrspacecast ptr %p to ptr addrspace(2)
        store i8 1, ptr addrspace(1) %a ; => dse/overwritten
        store i8 2, ptr addrspace(1) %b
        store i8 3, ptr addrspace(2) %c
        ret void
      }`));

  it('are followed through a phi, on the edge that is taken', () =>
    check(`
      define void @f(ptr %p, ptr %q, i1 %c) {
        %p4 = getelementptr i8, ptr %p, i64 4
        br i1 %c, label %yes, label %no
      yes:
        store i32 1, ptr %p4 ; => dse/overwritten
        store i32 1, ptr %p
        br label %join
      no:
        store i32 2, ptr %p4
        br label %join
      join:
        %either = phi ptr [ %p, %yes ], [ %q, %no ]
        %field = getelementptr i8, ptr %either, i64 4
        store i32 3, ptr %field
        ret void
      }`));

  it('are followed through a variable that is assigned once', () => {
    const program = (marker, extra = '', late = '') => `
      declare ptr @malloc(i64)
      declare void @free(ptr)
      declare void @keep(ptr)
      define void @f(ptr %other) {
        %slot = alloca ptr
        %new = call ptr @malloc(i64 4)
        store ptr %new, ptr %slot
        %first = load ptr, ptr %slot
        ${extra}
        store i32 1, ptr %first ${marker}
        ${late}
        %second = load ptr, ptr %slot
        call void @free(ptr %second)
        ret void
      }`;
    check(program('; => dse/never-read'));
    check(program('; => dse/never-read', '', 'call void @keep(ptr null)'));
    check(program('', 'call void @keep(ptr %first)', 'call void @keep(ptr null)'));
    check(program('', 'call void @keep(ptr %slot)', 'call void @keep(ptr null)'));
    check(program('', 'call void @keep(ptr %first)', 'store ptr %other, ptr %slot'));
  });

  it('are the same after their variables are loaded again, unless one was assigned in between', () => {
    const twice = (marker, between) => `
      define void @f(ptr %a, ptr %b, i32 %n, i1 %c) {
        %p = alloca ptr
        %i = alloca i32
        store ptr %a, ptr %p
        store i32 %n, ptr %i
        br i1 %c, label %change, label %join
      change:
        store ptr %b, ptr %p
        store i32 7, ptr %i
        br label %join
      join:
        %p1 = load ptr, ptr %p
        %i1 = load i32, ptr %i
        %wide1 = sext i32 %i1 to i64
        %first = getelementptr i32, ptr %p1, i64 %wide1
        store i32 1, ptr %first ${marker}
        ${between}
        %p2 = load ptr, ptr %p
        %i2 = load i32, ptr %i
        %wide2 = sext i32 %i2 to i64
        %second = getelementptr i32, ptr %p2, i64 %wide2
        store i32 2, ptr %second
        ret void
      }`;
    check(twice('; => dse/overwritten', ''));
    check(twice('', 'store ptr %b, ptr %p'));
    check(twice('', 'store i32 0, ptr %i'));
    check(twice('', 'store i8 0, ptr %i'));
  });

  it('are not followed through a variable that is read before it is assigned', () =>
    check(`
      declare ptr @next()
      define void @f(i1 %c) {
      entry:
        %slot = alloca ptr
        br label %loop
      loop:
        %started = phi i1 [ false, %entry ], [ true, %assign ]
        %new = call ptr @next()
        br i1 %started, label %clear, label %assign
      clear:
        %previous = load ptr, ptr %slot
        store i32 1, ptr %previous
        store i32 2, ptr %new
        br label %assign
      assign:
        store ptr %new, ptr %slot
        br i1 %c, label %loop, label %done
      done:
        ret void
      }`));

  it('are dead on return only as far as the attribute says', () =>
    check(`
      define void @f(ptr dead_on_return(4) %p) {
        store i32 1, ptr %p ; => dse/never-read
        %next = getelementptr i8, ptr %p, i64 4
        store i32 2, ptr %next
        ret void
      }`));
});

describe('a write of undef', () => {
  it('clears what the last iteration of a loop left', () =>
    check(`
      declare void @use(ptr captures(none))
      define void @f(i1 %c) {
        %a = alloca i32
        br label %loop
      loop:
        store i32 undef, ptr %a
        call void @use(ptr %a)
        br i1 %c, label %loop, label %done
      done:
        ret void
      }`));

  it('changes nothing only while the memory is uninitialised', () =>
    check(`
      declare void @use(ptr)
      define void @f() {
        %a = alloca [64 x i8]
        call void @llvm.memset.p0.i64(ptr %a, i8 undef, i64 64, i1 false) ; => dse/no-op
        call void @use(ptr %a)
        call void @llvm.memset.p0.i64(ptr %a, i8 undef, i64 64, i1 false)
        call void @use(ptr %a)
        ret void
      }`));
});

describe('a fix brings in a library call', () => {
  const clears = (header, attributes = '') => `${header}
    declare ptr @malloc(i64)
    define ptr @f(i64 %n) ${attributes} {
      %p = call ptr @malloc(i64 %n)
      call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
      ret ptr %p
    }`;
  const moves = (name, attributes = '', header = '') => `${header}
    define void @${name}(ptr noalias %to, ptr noalias %from, i64 %n) ${attributes} {
      call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
      ret void
    }`;
  const rounds = name => `declare double @floor(double)
    define double @${name}(double %x) {
      %r = call double @floor(double %x)
      ret double %r
    }`;
  const GPU = 'target triple = "nvptx64-nvidia-cuda"';

  const CASES = {
    calloc: [
      [clears('')],
      [clears(GPU), clears('target triple = "amdgcn-amd-amdhsa"'), clears('', '"no-builtin-calloc"'), clears('@calloc = global i8 0')],
    ],
    'llvm.memcpy': [
      [moves('f'), moves('f', '', GPU), moves('f', '"no-builtin-memset"')],
      [
        moves('memcpy'),
        moves('__aeabi_memcpy4'),
        moves('f', '"no-builtins"'),
        moves('f', '"no-builtin-memcpy"'),
        moves('f', '', 'define void @memcpy(ptr %a, ptr %b, i64 %n) {\n call void @f(ptr %a, ptr %b, i64 %n)\n ret void\n}'),
      ],
    ],
    'llvm.floor': [[rounds('f')], [rounds('floorf')]],
  };
  for (const [callee, [allowed, forbidden]] of Object.entries(CASES)) {
    it(`to ${callee} only where the target has it and the function allows it`, () => {
      const isCalled = text => new RegExp(`call \\w+ @${callee}`).test(fixAll(text));
      for (const text of allowed) assert.ok(isCalled(text), text);
      for (const text of forbidden) assert.ok(!isCalled(text), text);
    });
  }
});
