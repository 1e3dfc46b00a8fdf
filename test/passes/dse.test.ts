import assert from 'node:assert/strict';
import fs from 'node:fs';
import { check as checkWith, checkFix, fixAll, ir, reports } from '../support/ir';

const check = fixture => checkWith(fixture, 'dse');
const notes = fixture => reports(ir(fixture), 'dse')[0].related.map(({ range, message }) => `${range.start.line + 1}: ${message}`);

describe('dead stores', () => {
  describe('that are overwritten', () => {
    it('on every path, but not on only some', () =>
      check(`
      define void @f(ptr %p, ptr noalias %q, i1 %c) {
        store i32 1, ptr %p ; => dse/overwritten
        store i32 1, ptr %q
        br i1 %c, label %yes, label %no
      yes:
        store i32 2, ptr %p
        store i32 2, ptr %q
        ret void
      no:
        store i32 3, ptr %p
        ret void
      }`));

    it('but not across a barrier, where the other threads of a kernel read a `noalias` parameter', () =>
      check(`
      declare void @barrier() convergent nounwind willreturn
      declare void @other() nounwind willreturn
      define void @f(ptr noalias %p) {
        store i32 1, ptr %p
        call void @barrier()
        store i32 2, ptr %p ; => dse/overwritten
        call void @other()
        store i32 3, ptr %p
        ret void
      }`));

    it('by several parts together, each of which is linked', () =>
      assert.deepEqual(
        notes(`
      define void @f(ptr %p, i64 %x, i32 %y) {
        store i64 %x, ptr %p
        %high = getelementptr i8, ptr %p, i64 4
        store i32 %y, ptr %high
        store i32 %y, ptr %p
        ret void
      }`),
        ['4: partly overwritten here', '5: partly overwritten here'],
      ));

    it('unless a load may read them first', () =>
      check(`
      @a = global i32 0
      @b = global i32 0
      define void @f(ptr %p, ptr %out) {
        store i32 1, ptr @a ; => dse/overwritten
        %other = load i32, ptr @b
        store i32 2, ptr @a
        %maybe = load i32, ptr %p
        store i32 %maybe, ptr @a
        ret void
      }`));

    it('at variable offsets that are known to meet, or known to miss', () =>
      check(`
      define i32 @f(ptr %p, i64 %i, i64 %j) {
        %next = add i64 %i, 1
        %a = getelementptr { i32, i32 }, ptr %p, i64 %next, i32 0
        store i32 1, ptr %a ; => dse/overwritten
        %field = getelementptr { i32, i32 }, ptr %p, i64 %j, i32 1
        %v = load i32, ptr %field
        %row = getelementptr { i32, i32 }, ptr %p, i64 %i
        %b = getelementptr i8, ptr %row, i64 8
        store i32 2, ptr %b
        %same = getelementptr { i32, i32 }, ptr %p, i64 %j, i32 0
        %w = load i32, ptr %same
        store i32 %w, ptr %b
        ret i32 %v
      }`));

    it('past loads that types or scopes keep apart, but not past a char', () =>
      check(`
      define void @f(ptr %p, ptr %q) {
        store i32 1, ptr %p, !tbaa !3 ; => dse/overwritten
        %float = load float, ptr %q, !tbaa !5
        store i32 2, ptr %p, !tbaa !3
        %char = load i8, ptr %q, !tbaa !6
        store i32 3, ptr %p, !tbaa !3
        %twin = load i32, ptr %q, !tbaa !8
        store i32 4, ptr %p, !alias.scope !11 ; => dse/overwritten
        %scoped = load i32, ptr %q, !noalias !11
        store i32 5, ptr %p
        ret void
      }
      !0 = !{!"root"}
      !1 = !{!"char", !0, i64 0}
      !2 = !{!"int", !1, i64 0}
      !3 = !{!2, !2, i64 0}
      !4 = !{!"float", !1, i64 0}
      !5 = !{!4, !4, i64 0}
      !6 = !{!1, !1, i64 0}
      !7 = !{!"int", !1, i64 0}
      !8 = !{!7, !7, i64 0}
      !9 = distinct !{!9}
      !10 = distinct !{!10, !9}
      !11 = !{!10}`));

    it('by a call that initializes its argument, unless that may unwind first', () =>
      check(`
      declare void @fill(ptr captures(none) initializes((0, 4))) nounwind nosync memory(argmem: readwrite)
      declare void @risky(ptr captures(none) initializes((0, 4))) nosync memory(argmem: readwrite)
      define void @f(ptr %p) {
        store i32 1, ptr %p ; => dse/overwritten
        call void @fill(ptr %p)
        store i32 2, ptr %p
        call void @risky(ptr %p)
        ret void
      }`));

    it('by a pattern, whose length counts repeats', () =>
      check(`
      define void @f(ptr %p, ptr noalias %q, i64 %x) {
        store i64 %x, ptr %p ; => dse/overwritten
        call void @llvm.experimental.memset.pattern.p0.i32.i64(ptr %p, i32 7, i64 2, i1 false)
        call void @llvm.experimental.memset.pattern.p0.i32.i64(ptr %q, i32 7, i64 %x, i1 false)
        call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 %x, i1 false)
        ret void
      }`));

    it('by a write of the same unknown length or mask, but not of another', () =>
      check(`
      define void @f(ptr %p, ptr noalias %q, i64 %n, i64 %m, <2 x i1> %mask, <2 x i32> %v) {
        call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 %n, i1 false) ; => dse/overwritten
        call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
        call void @llvm.memset.p0.i64(ptr %p, i8 3, i64 %m, i1 false)
        call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr %q, <2 x i1> %mask) ; => dse/overwritten
        call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr %q, <2 x i1> %mask)
        call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr %q, <2 x i1> <i1 true, i1 false>)
        ret void
      }`));
  });

  describe('that are never read', () => {
    it('in objects that end with the function', () =>
      check(`
      declare noalias ptr @malloc(i64)
      define ptr @f(ptr byval(i32) %copy, ptr %theirs) {
        %local = alloca i32
        %lost = call ptr @malloc(i64 4)
        %returned = call ptr @malloc(i64 4)
        store i32 1, ptr %local ; => dse/never-read
        store i32 1, ptr %copy ; => dse/never-read
        store i32 1, ptr %lost ; => dse/never-read
        store i32 1, ptr %returned
        store i32 1, ptr %theirs
        ret ptr %returned
      }`));

    it('before a free or the end of a lifetime, unless the function is not the builtin', () =>
      check(`
      declare void @free(ptr)
      declare void @use(ptr)
      define void @f(ptr %p, ptr %q) {
        %local = alloca i32
        call void @use(ptr %local)
        store i32 1, ptr %local ; => dse/never-read
        call void @llvm.lifetime.end.p0(ptr %local)
        store i32 1, ptr %p ; => dse/never-read
        call void @free(ptr %p)
        store i32 1, ptr %q
        call void @free(ptr %q) nobuiltin
        ret void
      }`));

    it('up to the point where the pointer escapes', () =>
      check(`
      declare void @any()
      declare void @keep(ptr)
      define void @f() {
        %local = alloca i32
        store i32 1, ptr %local ; => dse/overwritten
        call void @any()
        store i32 2, ptr %local
        call void @keep(ptr %local)
        store i32 3, ptr %local
        call void @any()
        ret void
      }`));

    it('when library functions and other calls wrote them', () =>
      check(`
      declare ptr @strcpy(ptr, ptr)
      declare i32 @strcat(ptr, ptr)
      declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
      declare void @spin(ptr captures(none)) nounwind memory(argmem: write)
      define void @f(ptr %text) {
        %a = alloca [8 x i8]
        %b = alloca [8 x i8]
        call ptr @strcpy(ptr %a, ptr %text) ; => dse/never-read
        call void @fill(ptr %a) ; => dse/never-read
        call void @spin(ptr %a)
        call i32 @strcat(ptr %b, ptr %text)
        ret void
      }`));
  });

  describe('that change nothing', () => {
    it('because the value was just loaded, unless something may have written since', () =>
      check(`
      define void @f(ptr %p, ptr %q) {
        %v = load i32, ptr %p
        store i32 %v, ptr %p ; => dse/no-op
        fence seq_cst
        %w = load i32, ptr %p
        store i8 0, ptr %q
        store i32 %w, ptr %p
        ret void
      }`));

    it('because the only store since then wrote the same value, to the same bytes or to none of them', () =>
      check(`
      define void @f(ptr %p, ptr %q) {
        %v = load i32, ptr %p, align 4
        store i32 %v, ptr %q, align 4
        store i32 %v, ptr %p, align 4 ; => dse/no-op
        fence seq_cst
        %w = load i32, ptr %p, align 4
        store i32 %w, ptr %q, align 2
        store i32 %w, ptr %p, align 4
        ret void
      }`));

    it('because a branch found it there, or calloc put it there', () =>
      check(`
      declare ptr @calloc(i64, i64)
      define ptr @f(ptr %p) {
        %v = load i32, ptr %p
        %seven = icmp eq i32 %v, 7
        br i1 %seven, label %yes, label %no
      yes:
        store i32 7, ptr %p ; => dse/no-op
        ret ptr null
      no:
        store i32 7, ptr %p
        %zeroes = call ptr @calloc(i64 2, i64 4)
        store i32 0, ptr %zeroes ; => dse/no-op
        %second = getelementptr i8, ptr %zeroes, i64 4
        store float -0.0, ptr %second
        ret ptr %zeroes
      }`));

    it('keeps one of two equal stores', () =>
      checkFix(
        'define void @f(ptr %p) {\n  store i8 1, ptr %p\n  store i8 1, ptr %p\n  ret void\n}',
        'define void @f(ptr %p) {\n  store i8 1, ptr %p\n  ret void\n}',
        'dse',
      ));
  });

  describe('in part', () => {
    it('shortens a memcpy at both ends, by whole units of its alignment', () =>
      checkFix(
        `
      define void @f(ptr %p, ptr noalias %q, i64 %x) {
        call void @llvm.memcpy.p0.p0.i64(ptr align 4 dereferenceable(32) %p, ptr align 4 %q, i64 32, i1 false)
        store i64 %x, ptr %p
        %end = getelementptr i8, ptr %p, i64 26
        store i64 %x, ptr %end
        ret void
      }`,
        `
      define void @f(ptr %p, ptr noalias %q, i64 %x) {
        %1 = getelementptr inbounds i8, ptr %p, i64 8
        %2 = getelementptr inbounds i8, ptr %q, i64 8
        call void @llvm.memcpy.p0.p0.i64(ptr align 4 %1, ptr align 4 %2, i64 20, i1 false)
        store i64 %x, ptr %p
        %end = getelementptr i8, ptr %p, i64 26
        store i64 %x, ptr %end
        ret void
      }`,
        'dse',
      ));

    for (const [layout, merged] of [
      ['e', 0x11225544],
      ['E', 0x11553344],
    ]) {
      it(`merges a narrow constant into a wide one (${layout})`, () =>
        checkFix(
          `target datalayout = "${layout}"\ndefine void @f(ptr %p) {\n  store i32 287454020, ptr %p\n  %q = getelementptr i8, ptr %p, i64 1\n  store i8 85, ptr %q\n  ret void\n}`,
          `target datalayout = "${layout}"\ndefine void @f(ptr %p) {\n  store i32 ${merged}, ptr %p\n  ret void\n}`,
          'dse',
        ));
    }

    it('does not merge past a read', () =>
      check(`
      define i32 @f(ptr %p) {
        store i32 0, ptr %p
        %v = load i32, ptr %p
        store i8 1, ptr %p
        ret i32 %v
      }`));

    it("calls an allocator's clearing variant, but not to clear less than all", () => {
      const clearing = length =>
        ir(`
      declare noalias ptr @grab(i64, i64) allockind("alloc") allocsize(1) "alloc-variant-zeroed"="grab_zeroed"
      declare noalias ptr @grab_zeroed(i64, i64) allockind("alloc,zeroed")
      define ptr @f(i64 %align, i64 %size) {
        %p = call ptr @grab(i64 %align, i64 %size)
        call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 ${length}, i1 false)
        ret ptr %p
      }`);
      assert.match(fixAll(clearing('%size'), 'dse'), /%p = call ptr @grab_zeroed\(i64 %align, i64 %size\)\n {2}ret/);
      check(clearing('%align'));
    });

    it('turns malloc and memset into calloc, but not where only some paths clear', () =>
      check(`
      declare ptr @malloc(i64)
      define ptr @f(i64 %n, i1 %c) {
        %a = call ptr @malloc(i64 %n)
        call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 %n, i1 false) ; => dse/calloc
        %b = call ptr @malloc(i64 %n)
        br i1 %c, label %clear, label %done
      clear:
        call void @llvm.memset.p0.i64(ptr %b, i8 0, i64 %n, i1 false)
        ret ptr %b
      done:
        ret ptr %a
      }`));
  });

  describe('are not claimed', () => {
    const between = (middle, declarations = '') =>
      `${declarations}\ndefine void @f(ptr %p, ptr %flag) {\n  store i32 1, ptr %p\n  ${middle}\n  store i32 2, ptr %p\n  ret void\n}`;
    const cases = {
      'a release fence': between('fence release'),
      'a release store': between('store atomic i8 1, ptr %flag release, align 1'),
      'a call that may unwind': between('call void @g()', 'declare void @g() memory(none)'),
      'a call that may synchronise': between('call void @g()', 'declare void @g() nounwind memory(inaccessiblemem: readwrite)'),
      'a byval copy': between('call void @g(ptr byval(i32) %p)', 'declare void @g(ptr byval(i32)) nounwind memory(none)'),
    };
    for (const [name, text] of Object.entries(cases)) it(`across ${name}`, () => check(text));

    it('but are across an unordered store, a harmless call and a debug record', () =>
      assert.equal(
        reports(
          between(
            'store atomic i8 1, ptr %flag unordered, align 1\n  call void @g()\n  #dbg_value(ptr %p, !0, !DIExpression(), !0)',
            'declare void @g() nounwind memory(none)\n!0 = !{}',
          ),
          'dse',
        ).filter(({ code }) => code.startsWith('dse/')).length,
        1,
      ));

    it('for volatile or ordered stores, odd widths, or before an endless loop', () =>
      check(`
      define void @f(ptr %p, ptr noalias %q, ptr noalias %r, i1 %c) {
        store volatile i32 1, ptr %p
        store atomic i32 2, ptr %p monotonic, align 4
        store i32 3, ptr %p
        store i8 1, ptr %q
        store i1 true, ptr %q
        br i1 %c, label %spin, label %out
      spin:
        br label %spin
      out:
        store i32 4, ptr %p
        ret void
      }`));

    const TRAPS = {
      'loop-carried': [],
      'memcpy-onto-itself': ['i32 67'],
      'merge-volatile-atomic': ['i8 7'],
      'noop-changes-type': [],
      'operand-bundle': ['i32 92'],
      'scalable-size': [],
      'setjmp-heap': [],
      unwind: [],
    };
    for (const [name, dead] of Object.entries(TRAPS)) {
      it(`in the trap ${name}`, () => {
        const text = fs.readFileSync(`test/fixtures/traps/dse-${name}.ll`, 'utf8');
        assert.deepEqual(
          reports(text, 'dse').map(({ range }) => /store (?:\w+ )*?(i\d+ \d+)/.exec(text.split('\n')[range.start.line])?.[1]),
          dead,
        );
      });
    }
  });
});
