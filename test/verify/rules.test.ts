import assert from 'node:assert/strict';
import { allReports } from '../../server/src/document/reports';
import { changeOf, check, errors, ir, open, reports } from '../support/ir';
import { VERDICTS } from './verdicts';

describe('the rules of the verifier', () => {
  for (const { verdict, isValid, modules } of VERDICTS) {
    it(isValid ? `accept what is ${verdict}` : `report ${verdict}`, () => {
      for (const text of modules)
        assert.deepEqual(
          errors(text).map(error => error.code),
          isValid ? [] : [verdict],
          text,
        );
    });
  }

  it('accept the OpenCL kernels of clang 19, which LLVM 22 rejects', () =>
    check(
      `
    define spir_kernel void @f(ptr %p) {
      call spir_kernel void %p()
      call amdgpu_kernel void %p()
      ret void
    }
    !0 = !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: null)`,
      '',
    ));

  it('report every error of a function at once, even beside a typo', () =>
    check(
      `
    define i32 @f(i1 %c, ptr %p) {
    entry:
      br i1 %c, label %side, label %join
    side:
      %y = add i32 %nowhere, 1 ; => verify/undefined-value
      call void @missing() ; => verify/undefined-global
      br label %join
    join:
      %z = phi i32 [ 0, %side ] ; => verify/phi
      ret i32 %y ; => verify/dominance
    }
    define void @g(ptr %p) {
      %a = add i32 1, ; => syntax/expected
      fence monotonic ; => verify/memory
      ret void
    }`,
      '',
    ));

  it('say nothing more of what has had its error', () =>
    check(
      `
    %broken = type { i32, ; => syntax/expected
    @g = global %broken zeroinitializer
    define void @f(ptr byval(%broken) %p) optnone #0 {
      %a = load %broken, ptr %p, !tbaa !0
      ret void
    }
    attributes #0 = { noinlin } ; => syntax/expected
    !0 = !{!1, !1, i64 0}
    !1 = !{!"int", ?} ; => syntax/expected`,
      '',
    ));

  it('follow an edit to a node whose verdict several functions share', () => {
    const load = name => `define void @${name}(ptr %p) {\n  %a = load i8, ptr %p, !tbaa !0\n  ret void\n}\n`;
    const text = `${load('f')}${load('g')}!0 = !{!1, !1, i64 0}\n!1 = !{!"char", !2, i64 0}\n!2 = !{!"root"}\n`;
    const document = open(text, '');
    document.edit([changeOf(text, '!"char", !2', '!"char", !1')]);
    document.work();
    assert.deepEqual(
      allReports(document).map(report => report.code),
      ['verify/metadata', 'verify/metadata'],
    );
  });

  it('follow edits to the types, groups and nodes that they have read', () => {
    let text = ir(`
      %inner = type { i8 }
      %outer = type { %inner }
      define void @f(ptr %p) #0 {
        %a = load %outer, ptr %p
        %b = load i8, ptr %p, !range !0
        ret void
      }
      define void @old(label) {
        ret void
      }
      attributes #0 = { noinline optnone }
      !0 = !{i8 0, i8 2}
    `);
    const document = open(text, '');
    const codesAfter = (needle, replacement) => {
      document.edit([changeOf(text, needle, replacement)]);
      text = text.replace(needle, replacement);
      document.work();
      assert.deepEqual(allReports(document), reports(text, ''));
      return allReports(document).map(report => report.code);
    };
    assert.deepEqual(codesAfter('i8 2', 'i8 0'), ['verify/metadata', 'verify/type']);
    assert.deepEqual(codesAfter('{ i8 }', '{ i8* }'), []);
    assert.deepEqual(codesAfter('{ i8* }', 'opaque'), ['verify/memory', 'verify/metadata', 'verify/type']);
    assert.deepEqual(codesAfter('noinline ', ''), ['verify/attribute', 'verify/memory', 'verify/metadata', 'verify/type']);
  });
});

describe('FileCheck directives', () => {
  const warningOn = line => reports(`${line}\n`, '')[0];

  it('get a warning when they are mistyped', () => {
    for (const line of [
      '; CHECk: ret',
      '; CHEKC: ret',
      '; CHECK ret void',
      '; CHECK-NEXT %a = add',
      '; CHECK-NEXT; ret',
      '; CHECK : ret',
      '; CHECK-next: ret',
      '; CHECK_NEXT: ret',
      '; CHECK-LABLE: @f',
      '; CHECK-NXT: ret',
      '; X64-LABEL @f(',
      '; Check-NEXT: ret',
    ])
      assert.deepEqual([warningOn(line)?.code, warningOn(line)?.severity], ['lint/filecheck', 'warning'], line);
  });

  it('get none when they are right, and nor does prose', () => {
    for (const line of [
      '; CHECK: ret',
      ';CHECK-NEXT:  ret',
      '; CHECK-COUNT-3: add',
      '; CHECK{LITERAL}: [[',
      '; CHECK-X86: ret',
      '; CHECK-NEON: ret',
      '; CHECK2-NOT: x',
      '; CHECK-SME: ret',
      '; Check that %a stays',
      '; check: nothing',
      '; CHECK lines are below',
      '; CHECK-NEXT would fail here',
      '; CHECKS: none',
      '; COM: CHECk: x',
      '; CHECK-EMPTY:',
      '; NOTE: see CHECK above',
      '@s = constant [8 x i8] c"; CHECk:"',
    ])
      assert.equal(warningOn(line), undefined, line);
  });

  it('do not stop the passes', () =>
    check(
      `
    define void @f(ptr %p) {
    ; CHECk: store ; => lint/filecheck
      store i8 1, ptr %p ; => dse/overwritten
      store i8 2, ptr %p
      ret void
    }`,
      'dse',
    ));
});
