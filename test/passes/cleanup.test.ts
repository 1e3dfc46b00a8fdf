import assert from 'node:assert/strict';
import { refactoringsAt } from '../../server/src/ide/repairs/offer';
import { check, checkFix, fixAll, ir, lineRange, open, positionOf, reports } from '../support/ir';
import { afterRepair } from '../support/repairs';

const LOOP = ir(`
  define i32 @f(i32 %n) {
  entry:
    %n.addr = alloca i32
    %i = alloca i32 ; the counter
    store i32 %n, ptr %n.addr
    store i32 0, ptr %i
    br label %loop
  loop:
    %0 = load i32, ptr %i
    %1 = load i32, ptr %n.addr
    %2 = add i32 %0, %1
    store i32 %2, ptr %i ; one step
    %3 = icmp slt i32 %2, 9
    br i1 %3, label %loop, label %done
  done:
    br label %exit
  exit:
    ret i32 %2
  }
`);

const DEBUG_INFO = ir(`
  !llvm.dbg.cu = !{!0}
  !llvm.module.flags = !{!5}
  !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
  !1 = !DIFile(filename: "f.c", directory: "")
  !2 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
  !3 = !DILocalVariable(name: "best", scope: !2)
  !4 = !DILocation(line: 1, scope: !2)
  !5 = !{i32 2, !"Debug Info Version", i32 3}
`);

describe('mem2reg', () => {
  it('is off by default', () => assert.ok(reports(LOOP, 'dse,instcombine,sccp').every(({ code }) => !/mem2reg|simplifycfg/.test(code))));

  it('names phis after the variable, and keeps comments', () =>
    checkFix(
      LOOP,
      `
      define i32 @f(i32 %n) {
      entry:
        ; the counter
        br label %loop
      loop:
        %i.1 = phi i32 [ 0, %entry ], [ %0, %loop ]
        %0 = add i32 %i.1, %n
        ; one step
        %1 = icmp slt i32 %0, 9
        br i1 %1, label %loop, label %done
      done:
        br label %exit
      exit:
        ret i32 %0
      }
      `,
      'mem2reg',
    ));

  it('leaves a variable that escapes, is volatile, or is used in parts or as two types', () =>
    check(
      `
      declare void @use(ptr)
      define i32 @f(ptr %out, i32 %x) {
        %escapes = alloca i32
        %stored = alloca i32
        %volatile = alloca i32
        %part = alloca i64
        %punned = alloca i32
        %bytes = alloca [4 x i8] ; => mem2reg/promotable
        call void @use(ptr %escapes)
        store ptr %stored, ptr %out
        store volatile i32 %x, ptr %volatile
        store i32 %x, ptr %part
        store float 1.0, ptr %punned
        %bits = load i32, ptr %punned
        store i32 %bits, ptr %bytes
        %r = load i32, ptr %bytes
        ret i32 %r
      }`,
      'mem2reg',
    ));

  it('leaves the variables of a function that calls setjmp', () =>
    check(
      `
      declare i32 @setjmp(ptr) returns_twice
      define i32 @f(ptr %p) {
        %a = alloca i32
        store i32 1, ptr %a
        %j = call i32 @setjmp(ptr %p)
        %r = load i32, ptr %a
        ret i32 %r
      }`,
      'mem2reg',
    ));

  it('takes lifetime markers and their casts along, and gives an edge that is never taken an entry', () =>
    checkFix(
      `
      declare void @llvm.lifetime.start.p0i8(i64, i8*)
      define i8* @f(i1 %c, i8* %p) {
      entry:
        %a = alloca i8*
        %raw = bitcast i8** %a to i8*
        call void @llvm.lifetime.start.p0i8(i64 8, i8* %raw)
        store i8* null, i8** %a
        br i1 %c, label %set, label %join
      set:
        store i8* %p, i8** %a
        br label %join
      orphan:
        br label %join
      join:
        %r = load i8*, i8** %a
        ret i8* %r
      }`,
      `
      declare void @llvm.lifetime.start.p0i8(i64, i8*)
      define i8* @f(i1 %c, i8* %p) {
      entry:
        br i1 %c, label %set, label %join
      set:
        br label %join
      orphan:
        br label %join
      join:
        %a.1 = phi i8* [ null, %entry ], [ %p, %set ], [ undef, %orphan ]
        ret i8* %a.1
      }`,
      'mem2reg',
    ));

  const records = (kind, operand) => `#dbg_${kind}(${operand}, !3, !DIExpression(), !4)`;
  const calls = (kind, operand) => `call void @llvm.dbg.${kind}(metadata ${operand}, metadata !3, metadata !DIExpression()), !dbg !4`;
  for (const record of [records, calls]) {
    it(`tells the debugger of each value, in ${record.name}`, () => {
      const before = ir(`
        define i32 @f(i1 %0) !dbg !2 {
          %2 = alloca i32
          ${record('declare', 'ptr %2')}
          store i32 1, ptr %2
          br i1 %0, label %3, label %4
        3:
          store i32 2, ptr %2
          br label %4
        4:
          %5 = load i32, ptr %2
          store i32 3, ptr %2
          ret i32 %5
        }
      `);
      const after = ir(`
        define i32 @f(i1 %0) !dbg !2 {
          ${record('value', 'i32 1')}
          br i1 %0, label %2, label %3
        2:
          ${record('value', 'i32 2')}
          br label %3
        3:
          %best.1 = phi i32 [ 1, %1 ], [ 2, %2 ]
          ${record('value', 'i32 %best.1')}
          ${record('value', 'i32 3')}
          ret i32 %best.1
        }
      `);
      const declaration = record === calls ? '\ndeclare void @llvm.dbg.value(metadata, metadata, metadata)\n' : '';
      assert.equal(fixAll(before + DEBUG_INFO, 'mem2reg'), after + declaration + DEBUG_INFO);
    });
  }
});

describe('simplifycfg', () => {
  const SCATTERED = ir(`
    define i32 @f(i32 %0) {
      br label %5 ; onwards

    2:                                                ; preds = %5
      %3 = phi i32 [ %6, %5 ]
      %4 = mul i32 %3, %3
      ret i32 %4

    ; This comes first.
    5:                                                ; preds = %1
      %6 = add i32 %0, 1 ; the successor
      br label %2
    }
  `);

  it('merges a chain wherever its blocks stand, and keeps their comments', () => {
    const merged = ir(`
      define i32 @f(i32 %0) {
        ; onwards

      ; This comes first.
        %2 = add i32 %0, 1 ; the successor
        %3 = mul i32 %2, %2
        ret i32 %3
      }
    `);
    const crlf = text => text.replaceAll('\n', '\r\n');
    assert.equal(fixAll(SCATTERED, 'simplifycfg'), merged);
    assert.equal(fixAll(crlf(SCATTERED), 'simplifycfg'), crlf(merged));
  });

  it('skips empty blocks and drops orphans, with the phis and comments that name them', () =>
    checkFix(
      `
      define i32 @f(i32 %x) {
      entry:
        switch i32 %x, label %other [ i32 0, label %empty
                                      i32 1, label %empty ]
      empty: ; preds = %entry, %entry
        br label %join
      other: ; preds = %entry
        %y = add i32 %x, 1
        br label %join
      orphan: ; No predecessors!
        br label %join
      join: ; preds = %orphan, %other, %empty
        %r = phi i32 [ 7, %empty ], [ %y, %other ], [ 0, %orphan ]
        ret i32 %r
      }`,
      `
      define i32 @f(i32 %x) {
      entry:
        switch i32 %x, label %other [ i32 0, label %join
                                      i32 1, label %join ]
      other: ; preds = %entry
        %y = add i32 %x, 1
        br label %join
      join: ; preds = %other, %entry, %entry
        %r = phi i32 [ 7, %entry ], [ %y, %other ], [ 7, %entry ]
        ret i32 %r
      }`,
      'simplifycfg',
    ));

  it('keeps a block that a phi needs, one whose address is taken, and one that carries the metadata of a loop', () => {
    const text = ir(`
      @address = global ptr blockaddress(@f, %named)
      define i32 @f(i1 %c) {
      entry:
        br i1 %c, label %needed, label %join
      needed:
        br label %join
      join:
        %r = phi i32 [ 1, %entry ], [ 2, %needed ]
        br label %named
      named:
        br label %loop
      loop:
        br i1 %c, label %latch, label %exit
      latch:
        br label %loop, !llvm.loop !0
      exit:
        ret i32 %r
      }
      !0 = distinct !{!0}`);
    assert.equal(fixAll(text, 'simplifycfg'), text);
  });

  it('takes the condition off a branch with one target', () =>
    checkFix(
      'define void @f(i1 %c) {\n  br i1 %c, label %a, label %b\na:\n  br label %b\nb:\n  ret void\n}',
      'define void @f(i1 %c) {\n  ret void\n}',
      'simplifycfg',
    ));
});

describe('the actions that clean up', () => {
  const at = needle => lineRange(positionOf(LOOP, needle).line);
  const titles = (needle, passes?) => refactoringsAt(open(LOOP, passes), at(needle)).map(({ title }) => title);
  function apply(needle, title) {
    const document = open(LOOP);
    return afterRepair(
      document,
      refactoringsAt(document, at(needle)).find(repair => repair.title === title),
    );
  }

  it('promote the variable at the cursor, and no other', () => {
    const text = apply('%0 = load', 'Promote `%i` to a register');
    assert.deepEqual(text.match(/\S+ = (?:alloca|phi)/g), ['%n.addr = alloca', '%i.1 = phi']);
    assert.equal(apply('%i = alloca', 'Promote `%i` to a register'), text);
  });

  it('run a pass over the function', () => {
    assert.equal(apply('define', 'Promote all variables of this function to registers'), fixAll(LOOP, 'mem2reg'));
    assert.equal(apply('define', 'Simplify the control flow of this function'), fixAll(LOOP, 'simplifycfg'));
  });

  it('do not repeat a quick-fix', () => assert.ok(!titles('%i = alloca', 'mem2reg').includes('Promote `%i` to a register')));
});
