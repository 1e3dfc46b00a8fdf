import assert from 'node:assert/strict';
import { check, checkFix, fixAll, fixAt, ir } from '../support/ir';

describe('the text of a fix', () => {
  it('keeps comments, CHECK lines, indentation and line ends', () => {
    const before =
      'define void @f(ptr %p) {\r\n; CHECK: store i32 1\r\n\tstore i32 1, ptr %p ; why\r\n\tstore i32 2, ; inside\r\n\t\tptr %p\r\n\tstore i32 3, ptr %p\r\n\tstore   i32 4,ptr %p\r\n\tret void\r\n}';
    assert.equal(
      fixAll(before),
      'define void @f(ptr %p) {\r\n; CHECK: store i32 1\r\n\t; why\r\n\t; inside\r\n\tstore   i32 4,ptr %p\r\n\tret void\r\n}',
    );
  });

  it('removes a statement that shares its line', () =>
    checkFix(
      'define void @f(ptr %p) { store i8 1, ptr %p store i8 2, ptr %p store i8 3, ptr %p ret void }',
      'define void @f(ptr %p) { store i8 3, ptr %p ret void }',
    ));

  it('runs no two tokens together', () => {
    checkFix('define i32 @f(){%x=add i32 1,2 ret i32%x}', 'define i32 @f(){ret i32 3}');
    checkFix('define i64 @f(i32%a){%1=add i32%a,0%2=zext i32%1to i64 ret i64%2}', 'define i64 @f(i32%a){%1=zext i32%a to i64 ret i64%1}');
    checkFix('define i8 @f(i8%a){%b=add i8%a,%a%c=add i8%b,0 ret i8%c}', 'define i8 @f(i8%a){%b = shl i8 %a, 1 ret i8%b}');
  });

  it('keeps a comment inside a constant that it replaces', () =>
    assert.match(
      fixAll(`define <2 x i8> @f(<2 x i8> %a) {
      %q = add <2 x i8> %a, <i8 1, i8 2>
      %r = add <2 x i8> %q, <i8 1, ; low
        i8 2>
      ret <2 x i8> %r
    }`),
      /%a, ; low\n *<i8 2, i8 4>/,
    ));

  it('takes along what only fed the removed instruction, and nothing else', () =>
    assert.equal(
      fixAt(
        ir(`
    declare i32 @effect()
    define void @f(ptr %p, ptr %q, i32 %x) {
      %unused = add i32 %x, %x
      %loaded = load i32, ptr %q
      %volatile = load volatile i32, ptr %q
      %called = call i32 @effect()
      %a = add i32 %loaded, %volatile
      %b = add i32 %a, %called
      store i32 %b, ptr %p
      store i32 %x, ptr %p
      ret void
    }`),
        'store i32 %b',
      ),
      ir(`
    declare i32 @effect()
    define void @f(ptr %p, ptr %q, i32 %x) {
      %unused = add i32 %x, %x
      %volatile = load volatile i32, ptr %q
      %called = call i32 @effect()
      store i32 %x, ptr %p
      ret void
    }`),
    ));

  it('updates debug records, in both spellings', () =>
    checkFix(
      `
    define i32 @f(i32 %x, i32 %y) {
      %1 = xor i32 %x, %y
      %2 = xor i32 %1, %y
        #dbg_value(!DIArgList(i32 %1, i32 %2), !0, !DIExpression(), !0)
      ret i32 %2
    }
    define i32 @g(i32 %x, i32 %y) {
      %1 = add i32 %x, 0
      %2 = add i32 %1, %y
      call void @llvm.dbg.value(metadata i32 %2, metadata !0, metadata !DIExpression())
      ret i32 %2
    }
    !0 = !{}`,
      `
    define i32 @f(i32 %x, i32 %y) {
        #dbg_value(!DIArgList(i32 poison, i32 %x), !0, !DIExpression(), !0)
      ret i32 %x
    }
    define i32 @g(i32 %x, i32 %y) {
      %1 = add i32 %x, %y
      call void @llvm.dbg.value(metadata i32 %1, metadata !0, metadata !DIExpression())
      ret i32 %1
    }
    !0 = !{}`,
    ));

  it('keeps numbers consecutive, in labels, preds comments and block addresses elsewhere', () =>
    checkFix(
      `
    @target = global ptr blockaddress(@f, %10)
    define i32 @f(i32, i32, i32, i32, i32, i32, i1, ptr) {
      %9 = add i32 %0, 0
      br i1 %6, label %10, label %11

    10:                                               ; preds = %8
    ; CHECK: 10: ; preds = %8
      br label %11

    11:                                               ; preds = %10, %8
      %12 = phi i32 [ %9, %8 ], [ %1, %10 ]
      ret i32 %12
    }`,
      `
    @target = global ptr blockaddress(@f, %9)
    define i32 @f(i32, i32, i32, i32, i32, i32, i1, ptr) {
      br i1 %6, label %9, label %10

    9:                                                ; preds = %8
    ; CHECK: 10: ; preds = %8
      br label %10

    10:                                               ; preds = %9, %8
      %11 = phi i32 [ %0, %8 ], [ %1, %9 ]
      ret i32 %11
    }`,
    ));

  it('renumbers unlabelled blocks and their old comments, and leaves a gap alone', () =>
    checkFix(
      `
    define i32 @f(i32) {
      add i32 %0, 0
      br label %3
    ; <label>:3:      ; preds = %1
      %9 = mul i32 %2, %2
      ret i32 %9
    }`,
      `
    define i32 @f(i32) {
      br label %2
    ; <label>:2:      ; preds = %1
      %9 = mul i32 %0, %0
      ret i32 %9
    }`,
    ));

  it('names, places and locates new instructions', () =>
    checkFix(
      `
    define i8 @f(i8 %x, i8 %y, i8 %r.1) {
      %a = xor i8 %x, -1
      %b = xor i8 %y, -1
      %r = and i8 %a, %b, !note !0, !dbg !0 ; both clear
      ret i8 %r
    }
    !0 = !{}`,
      `
    define i8 @f(i8 %x, i8 %y, i8 %r.1) {
      %r.2 = or i8 %x, %y, !dbg !0
      %r = xor i8 %r.2, -1, !dbg !0 ; both clear
      ret i8 %r
    }
    !0 = !{}`,
    ));

  it('changes only the operands and flags of an instruction that stays', () =>
    checkFix(
      `
    define i8 @f(i8 %x) {
      %a = add i8 %x, 100
      %b = add nsw   i8 %a,100
      ret i8 %b
    }`,
      `
    define i8 @f(i8 %x) {
      %b = add   i8 %x,-56
      ret i8 %b
    }`,
    ));

  it('deletes the blocks that a branch cuts off, and mends the phis', () =>
    checkFix(
      `
    define i32 @f(i32 %x, i32 %y, i1 %c) {
    entry:
      br i1 false, label %dead, label %live, !prof !0

    dead:                                             ; preds = %entry
      ; a remark
      %z = mul i32 %x, %y
        #dbg_value(i32 %z, !0, !DIExpression(), !0)
      br label %join

    live:                                             ; preds = %entry
      br i1 %c, label %join, label %other

    other:                                            ; preds = %live
      br label %join

    join:                                             ; preds = %other, %live, %dead
      %r = phi i32 [ %z, %dead ], [ %x, %live ], [ %y, %other ]
      ret i32 %r
    }
    !0 = !{!"branch_weights", i32 1, i32 2}`,
      `
    define i32 @f(i32 %x, i32 %y, i1 %c) {
    entry:
      br label %live
      ; a remark

    live:                                             ; preds = %entry
      br i1 %c, label %join, label %other

    other:                                            ; preds = %live
      br label %join

    join:                                             ; preds = %other, %live
      %r = phi i32 [ %x, %live ], [ %y, %other ]
      ret i32 %r
    }
    !0 = !{!"branch_weights", i32 1, i32 2}`,
      'sccp',
    ));

  it('mends a phi whose entry comes from a block that is kept, but whose value is not', () =>
    assert.match(
      fixAll(
        ir(`
    define i32 @f(i32 %x, i1 %c) {
    entry:
      br i1 true, label %join, label %gone
    gone:
      %y = mul i32 %x, %x
      br label %kept
    orphan:
      br label %kept
    kept:
      br label %join
    join:
      %r = phi i32 [ %x, %entry ], [ %y, %kept ]
      ret i32 %r
    }`),
        'sccp',
      ),
      /phi i32 \[ %x, %entry \], \[ poison, %kept \]/,
    ));

  it('keeps a cut-off block whose address is taken', () => {
    const text = fixAll(
      '@b = global ptr blockaddress(@f, %kept)\ndefine void @f() {\n  br i1 true, label %out, label %kept\nkept:\n  br label %out\nout:\n  ret void\n}',
    );
    assert.match(text, /br label %out\nkept:/);
  });

  it('stays in the dialect of a typed-pointer file', () =>
    check(`
    define i8* @f(i32* %p, i8* %q) {
      %bytes = bitcast i32* %p to i8*
      %same = bitcast i8* %q to i8* ; => instcombine/bitcast-same
      store i8 0, i8* %same
      ret i8* %bytes
    }`));

  it('drops a pointer bitcast once the file has opaque pointers', () =>
    check(`
    define ptr @f(i32* %p) {
      %bytes = bitcast i32* %p to i8* ; => instcombine/bitcast-same
      ret i8* %bytes
    }`));

  it('writes splat only in a file that has it', () => {
    const body = constant => `define <2 x i8> @f() {\n  %r = add <2 x i8> ${constant}, ${constant}\n  ret <2 x i8> %r\n}`;
    assert.match(fixAll(body('<i8 1, i8 1>')), /ret <2 x i8> <i8 2, i8 2>/);
    assert.match(fixAll(body('splat (i8 1)')), /ret <2 x i8> splat \(i8 2\)/);
  });
});
