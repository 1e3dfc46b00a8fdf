import { check } from '../support/ir';

describe('verifier', () => {
  it('finds names that are undefined or defined twice', () =>
    check(
      `
    @g = global ptr @missing ; => verify/undefined-global
    @g = global i8 0 ; => verify/duplicate
    @h = global %missing undef, comdat($missing) ; => verify/undefined-type verify/undefined-comdat
    define i32 @f(i32 %x) #9 {
      %x = add i32 %y, 1, !note !7 ; => verify/duplicate verify/undefined-value verify/undefined-metadata
      br label %nowhere ; => verify/undefined-block
    }
    @b = global ptr blockaddress(@jump, %gone) ; => verify/undefined-block
    define void @jump() {
      ret void
    }
    !0 = !{}
    !0 = !{} ; => verify/duplicate`,
      '',
    ));

  it('finds values and constants of the wrong type', () =>
    check(
      `
    %pair = type { i32, i8 }
    @a = global %pair { i32 1, i32 2 } ; => verify/constant-type
    @b = global [2 x i8] c"abc" ; => verify/constant-type
    @c = global float 0.1 ; => verify/inexact-float
    @d = global ptr addrspace(1) @a ; => verify/type-mismatch
    define void @f(i32 %x) {
      %early = add i64 %late, 1 ; => verify/type-mismatch
      %late = add i32 %x, 1
      %wide = add i64 %x, 1 ; => verify/type-mismatch
      ret void
    }`,
      '',
    ));

  it('finds operands that an opcode does not take', () =>
    check(
      `
    define i32 @f(i32 %x, float %y, ptr %p) {
      %a = fadd i32 %x, %x ; => verify/operand
      %b = zext i32 %x to i8 ; => verify/operand
      %c = load i32, i32 %x ; => verify/operand
      %d = getelementptr { i8 }, ptr %p, i32 0, i32 1 ; => verify/operand
      %e = select i32 %x, i32 1, i32 2 ; => verify/operand
      %f = bitcast float %y to i32
      ret float %y ; => verify/operand
    }`,
      '',
    ));

  it('finds a block without a terminator', () =>
    check(
      `
    define void @f(ptr %p) {
    entry:
      store i32 1, ptr %p ; => verify/missing-terminator
    next:
      ret void
    }`,
      '',
    ));

  it('finds phis that disagree with the edges, and uses that a definition does not dominate', () =>
    check(
      `
    define i32 @f(i1 %c, i32 %x) {
    entry:
      br i1 %c, label %side, label %join
    side:
      %y = add i32 %x, 1
      br label %join
    join:
      %good = phi i32 [ %y, %side ], [ %x, %entry ]
      %short = phi i32 [ %y, %side ] ; => verify/phi
      %stray = phi i32 [ 0, %side ], [ 0, %entry ], [ 0, %join ] ; => verify/phi
      ret i32 %y ; => verify/dominance
    dead:
      %self = add i32 %self, %good
      br label %dead
    }`,
      '',
    ));
});
