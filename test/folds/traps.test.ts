import assert from 'node:assert/strict';
import { check, checkFix, fixAll, ir } from '../support/ir';

describe('what optimisers have folded wrongly', () => {
  it('keeps the sign of a zero', () => check(`
    define float @prefer(float %a, float %b) {
      %same = fcmp nsz oeq float %a, %b
      %r = select i1 %same, float %a, float %b
      ret float %r
    }
    define float @plus_zero(float %a) {
      %sum = fadd float %a, 0.0
      ret float %sum
    }`));

  it('drops an arm only for the classes that the result excludes', () => {
    const returning = excluded => fixAll(`define nofpclass(${excluded}) float @f(i1 %c, float %x) {\n%r = select i1 %c, float 0xFFF0000000000000, float %x\nret float %r\n}`);
    assert.match(returning('inf'), /ret float %x/);
    assert.match(returning('pinf nan'), /ret float %r/);
  });

  it('merges stores past debug records and pointer bitcasts, and keeps typed pointers', () => checkFix(`
    define i8* @f(i32** %p, i32* %q, i1 %c) {
    e:
      br i1 %c, label %a, label %b
    a:
      store i32* %q, i32** %p
      call void @llvm.dbg.value(metadata i1 %c, metadata !0, metadata !DIExpression())
      br label %z
    b:
      store i32* null, i32** %p
      %bytes = bitcast i32* %q to i8*
      br label %z
    z:
      %r = phi i8* [ null, %a ], [ %bytes, %b ]
      ret i8* %r
    }
    !0 = !{}`, `
    define i8* @f(i32** %p, i32* %q, i1 %c) {
    e:
      br i1 %c, label %a, label %b
    a:
      call void @llvm.dbg.value(metadata i1 %c, metadata !0, metadata !DIExpression())
      br label %z
    b:
      %bytes = bitcast i32* %q to i8*
      br label %z
    z:
      %r.1 = phi i32* [ %q, %a ], [ null, %b ]
      %r = phi i8* [ null, %a ], [ %bytes, %b ]
      store i32* %r.1, i32** %p
      ret i8* %r
    }
    !0 = !{}`, 'instcombine'));

  it('merges two stores at the weaker alignment, stated or not', () => {
    const merged = (fast, slow) => /join:\n.*phi.*\n +store .*, ptr %p(.*)/.exec(fixAll(ir(`
      define void @put(ptr %p, i1 %aligned, <4 x i32> %a, <4 x i32> %b) {
        br i1 %aligned, label %fast, label %slow
      fast:
        store <4 x i32> %a, ptr %p${fast}
        br label %join
      slow:
        store <4 x i32> %b, ptr %p${slow}
        br label %join
      join:
        ret void
      }`)))[1];
    assert.equal(merged(', align 16', ', align 1'), ', align 1');
    assert.equal(merged(', align 64', ''), ', align 16');
  });
});
