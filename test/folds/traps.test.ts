import assert from 'node:assert/strict';
import { check, checkFix, fixAll, ir, reports } from '../support/ir';

describe('what optimisers have folded wrongly', () => {
  it('keeps the sign of a zero', () =>
    check(`
    define float @prefer(float %a, float %b) {
      %same = fcmp nsz oeq float %a, %b
      %r = select i1 %same, float %a, float %b
      ret float %r
    }
    define float @plus_zero(float %a) {
      %sum = fadd float %a, 0.0
      ret float %sum
    }`));

  it('keeps a condition that may be poison beneath the select that guards it', () => {
    const guarded = condition => `define i8 @f(i8 %x, i1 ${condition}) {
      %d = icmp ne i8 %x, 0\n%s = select i1 %c, i8 %x, i8 0\n%r = select i1 %d, i8 %s, i8 0\nret i8 %r\n}`;
    assert.match(fixAll(guarded('%c')), /icmp/);
    assert.doesNotMatch(fixAll(guarded('noundef %c')), /icmp/);
  });

  it('takes no exact value from an operation with fast-math flags', () =>
    check(`
    define float @f(i8 %x) {
      %c = icmp eq i8 %x, 0
      %f = sitofp i8 %x to float
      %m = fmul nsz float %f, 3.0
      %r = select i1 %c, float 0.0, float %m
      ret float %r
    }`));

  it('does not take the number of a far field for an index', () =>
    assert.doesNotMatch(
      fixAll(`target datalayout = "e-p:32:32"
    define i32 @f(ptr %p) {
      %g = getelementptr { [1073741824 x i8], i32 }, ptr %p, i32 0, i32 1
      %a = ptrtoint ptr %g to i32
      %b = ptrtoint ptr %p to i32
      %r = sub i32 %a, %b
      ret i32 %r
    }`),
      /ret i32 4\b/,
    ));

  it('warns of no access that is allowed, or that touches no byte', () =>
    check(`
    @fixed = constant i8 0
    define i32 @kernel() "null-pointer-is-valid"="true" {
      %v = load i32, ptr null
      ret i32 %v
    }
    define void @unit({} %nothing) {
      store {} %nothing, ptr @fixed
      store {} %nothing, ptr null
      ret void
    }`));

  it('lets a flushed subnormal equal a converted zero', () =>
    assert.doesNotMatch(
      fixAll(`
    define i1 @f(i8 %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
      %f = sitofp i8 %x to double
      %r = fcmp oeq double %f, 0x0000000000000001
      ret i1 %r
    }`),
      /ret i1 false/,
    ));

  it('reads an index that may be undef only once', () => {
    const extractions = index =>
      fixAll(`define i8 @f(<4 x i8> %v, <4 x i8> %w, i8 %s, i2 ${index}) {
      %a = insertelement <4 x i8> poison, i8 %s, i32 0
      %b = shufflevector <4 x i8> %a, <4 x i8> poison, <4 x i32> zeroinitializer
      %m = add <4 x i8> %v, %b
      %n = sub <4 x i8> %m, %w
      %r = extractelement <4 x i8> %n, i2 %i
      ret i8 %r
    }`).match(/extractelement/g).length;
    assert.deepEqual(['%i', 'noundef %i'].map(extractions), [1, 2]);
  });

  it('blends no 1 into a signed operation on i1', () =>
    assert.ok(
      !reports(`define <2 x i1> @f(<2 x i1> %x) {
      %m = mul nsw <2 x i1> %x, <i1 0, i1 1>
      %r = shufflevector <2 x i1> %m, <2 x i1> %x, <2 x i32> <i32 0, i32 3>
      ret <2 x i1> %r
    }`).some(({ code }) => code === 'instcombine/lane-blend'),
    ));

  it('leaves the return of what deoptimize gives', () =>
    check(`
    declare i32 @llvm.experimental.deoptimize.i32(...)
    declare float @llvm.experimental.deoptimize.f32(...)
    define i32 @f() {
      %r = call range(i32 3, 4) i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
      ret i32 %r
    }
    define nofpclass(nan) float @g() {
      %r = call nofpclass(inf norm sub nzero) float (...) @llvm.experimental.deoptimize.f32() [ "deopt"() ]
      ret float %r
    }`));

  it('drops an arm only for the classes that the result excludes', () => {
    const returning = excluded =>
      fixAll(
        `define nofpclass(${excluded}) float @f(i1 %c, float %x) {\n%r = select i1 %c, float 0xFFF0000000000000, float %x\nret float %r\n}`,
      );
    assert.match(returning('inf'), /ret float %x/);
    assert.match(returning('pinf nan'), /ret float %r/);
  });

  it('merges stores past debug records and pointer bitcasts, and keeps typed pointers', () =>
    checkFix(
      `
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
    !0 = !{}`,
      `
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
    !0 = !{}`,
      'instcombine',
    ));

  it('merges two stores at the weaker alignment, stated or not', () => {
    const merged = (fast, slow) =>
      /join:\n.*phi.*\n +store .*, ptr %p(.*)/.exec(
        fixAll(
          ir(`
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
      }`),
        ),
      )[1];
    assert.equal(merged(', align 16', ', align 1'), ', align 1');
    assert.equal(merged(', align 64', ''), ', align 16');
  });
});

describe('undef, and constants that are not plain', () => {
  const fixed = (type, body, rest = '') => fixAll(`define ${type} @f(<4 x i8> %v, i8 %x, i1 %c) {\n${body}\nret ${type} %r\n}\n${rest}`);

  it('takes an undef index for a missing lane only if it can be one', () => {
    assert.match(fixed('i8', '%r = extractelement <4 x i8> %v, i2 undef'), /extractelement/);
    assert.match(fixed('i8', '%r = extractelement <4 x i8> %v, i3 undef'), /ret i8 undef/);
    assert.match(fixed('<4 x i8>', '%r = insertelement <4 x i8> %v, i8 %x, i2 undef'), /insertelement/);
    assert.match(fixed('<4 x i8>', '%r = insertelement <4 x i8> %v, i8 %x, i3 undef'), /ret <4 x i8> poison/);
  });

  it('gives a scalar undef one value in all lanes', () => {
    assert.match(fixed('<2 x i8>', '%r = select i1 undef, <2 x i8> <i8 undef, i8 1>, <2 x i8> <i8 2, i8 3>'), /ret <2 x i8> <i8 2, i8 3>/);
    assert.doesNotMatch(fixed('<4 x ptr>', '%r = getelementptr i8, ptr undef, <4 x i8> %v'), /ret <4 x ptr> undef/);
  });

  it('does not call a phi of constants a constant', () =>
    assert.match(
      fixed(
        'i1',
        'e: br i1 %c, label %a, label %b\na: br label %b\nb: %p = phi i8 [1, %e], [2, %a]\n%r = call i1 @llvm.is.constant.i8(i8 %p)',
      ),
      /ret i1 %r/,
    ));

  it('keeps a case of a switch that is written as an expression', () => {
    const switching = condition =>
      `%n = or i8 %x, 2\nswitch i8 ${condition}, label %d [ i8 add (i8 1, i8 1), label %a ]\na: ret i8 77\nd: %r = add i8 %x, 1`;
    for (const condition of ['2', '%n']) assert.match(fixed('i8', switching(condition)), /ret i8 77/);
  });

  it('writes no constant of type x86_amx', () =>
    assert.match(
      fixed(
        '<256 x i32>',
        '%t = bitcast <256 x i32> undef to x86_amx\n%r = call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %t)',
      ),
      /x86_amx %t/,
    ));

  it('writes no zero of a type that has none', () => {
    assert.match(fixed('x86_mmx', '%r = freeze x86_mmx undef'), /freeze/);
    const pair = '{ target("foo"), i8 }';
    assert.match(fixed('target("foo")', `%r = extractvalue ${pair} zeroinitializer, 0`), /extractvalue/);
    assert.match(fixed(pair, `%r = insertvalue ${pair} zeroinitializer, i8 1, 1`), /insertvalue/);
    assert.match(fixed('i8', `%r = extractvalue ${pair} zeroinitializer, 1`), /ret i8 0/);
  });

  it('calls no intrinsic that the file declares otherwise', () => {
    const maximum = rest => fixed('i8', '%d = icmp sgt i8 %x, 3\n%r = select i1 %d, i8 %x, i8 3', rest);
    assert.match(maximum('declare i64 @llvm.smax.i8(i64, i64)'), /select/);
    assert.match(maximum('declare i8 @llvm.smax.i8(i8, i8) addrspace(1)'), /select/);
    assert.doesNotMatch(maximum('declare i8 @llvm.smax.i8(i8, i8)'), /select/);
  });
});

describe('an opaque struct', () => {
  for (const line of ['freeze %opaque undef', 'extractvalue { i8, %opaque } poison, 1', 'extractvalue [2 x %opaque] zeroinitializer, 1']) {
    it(`gets no constant: ${line}`, () => check(`%opaque = type opaque\ndefine %opaque @f() {\n  %r = ${line}\n  ret %opaque %r\n}`));
  }
});

describe('what only a fuzzer writes', () => {
  it('a frozen expression with undef in it is left alone', () =>
    check(`
    define <2 x i32> @f() {
      %r = freeze <2 x i32> insertelement (<2 x i32> undef, i32 1, i32 0)
      ret <2 x i32> %r
    }`));

  it('a masked access in the older form needs a pointer too', () => {
    const stored = address => `define void @f(${address}, <2 x i8> %v) {
      call void @llvm.masked.store.v2i8.p0(<2 x i8> %v, ${address}, i32 1, <2 x i1> splat (i1 true))
 ret void
}`;
    assert.match(fixAll(stored('ptr %p')), /store <2 x i8> %v, ptr %p/);
    assert.deepEqual(
      reports(stored('i64 %p')).map(({ severity }) => severity),
      ['error'],
    );
  });

  it('halves that do not make the whole are not interleaved', () => {
    const result = (type, call) => fixAll(`define ${type} @f() {\n  %r = call ${type} @llvm.vector.${call}\n  ret ${type} %r\n}`);
    assert.doesNotMatch(result('{ <1 x i8>, <1 x i8> }', 'deinterleave2.v2i8(<2 x i8> <i8 1, i8 2>)'), /call/);
    assert.match(result('{ half, half }', 'deinterleave2.v2i8(<2 x i8> <i8 1, i8 2>)'), /call/);
    assert.match(result('<2 x i8>', 'interleave2.v2i8(<1 x i8> <i8 1>, <1 x i16> <i16 2>)'), /call/);
  });

  it('the highest number names a value like any other', () => {
    check('define i8 @f(i8 %4294967295) {\nentry:\n  ret i8 %4294967295\n}');
    check('define i8 @f() {\n  ret i8 %4294967295 ; => verify/undefined-value\n}');
    check('define void @f() {\n  br label %4294967295 ; => verify/undefined-block\n}');
  });
});

describe('a shuffle whose mask is an expression', () => {
  for (const mask of ['insertelement (<2 x i32> zeroinitializer, i32 1, i32 1)', 'splat (i32 ptrtoint (ptr @g to i32))']) {
    it(`is left alone: ${mask}`, () =>
      check(`
      @g = global i8 0
      define <2 x i8> @f(<2 x i8> %x) {
        %a = add <2 x i8> %x, splat (i8 1)
        %s = shufflevector <2 x i8> %a, <2 x i8> %x, <2 x i32> ${mask}
        ret <2 x i8> %s
      }`));
  }
});
