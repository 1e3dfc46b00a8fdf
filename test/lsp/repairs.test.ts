import assert from 'node:assert/strict';
import { ir } from '../support/ir';
import { Editor } from '../support/lsp';

const LAZY = { textDocument: { codeAction: { resolveSupport: { properties: ['edit'] } } } };
const REFACTOR = { context: { diagnostics: [], only: ['refactor'] } };

describe('repairs and refactorings', () => {
  let editor;
  before(async () => (editor = await Editor.start(LAZY)));
  after(() => editor.stop());
  afterEach(() => assert.deepEqual(editor.log, []));

  async function titlesAt(text, needle, params = {}) {
    await editor.open(ir(text));
    return (await editor.at('textDocument/codeAction', needle, 0, params))
      .filter(action => !action.title.startsWith('Fix all'))
      .map(action => action.title);
  }

  /** Applies an action, which must leave `errorsLeft` errors, and gives the text. */
  async function applied(text, needle, title, { params = {}, errorsLeft = 0, lineBreak = '\n' } = {}) {
    await editor.open(ir(text).replaceAll('\n', lineBreak));
    const actions = await editor.at('textDocument/codeAction', needle, 0, params),
      action = actions.find(offered => offered.title === title);
    assert.ok(action, `no "${title}" among ${JSON.stringify(actions.map(offered => offered.title))}`);
    const diagnostics = await editor.apply((await editor.connection.sendRequest('codeAction/resolve', action)).edit);
    assert.equal(diagnostics.filter(({ severity }) => severity === 1).length, errorsLeft, editor.text);
    return editor.text;
  }

  async function checkAction(before, needle, title, after, options = {}) {
    for (const lineBreak of ['\n', '\r\n'])
      assert.equal(await applied(before, needle, title, { ...options, lineBreak }), ir(after).replaceAll('\n', lineBreak));
  }

  it('offers to renumber once, though it is both a repair and a refactoring', async () => {
    const text = 'define i32 @f(i32 %0) {\n  %2 = mul i32 %0, %0\n  %2 = mul i32 %2, %0\n  ret i32 %2\n}';
    const titles = await titlesAt(text, '%2 = mul i32 %2', { context: { diagnostics: [], triggerKind: 1 } });
    assert.equal(titles.filter(title => title === 'Renumber this function').length, 1);
  });

  it('renumbers after an inserted line, where the latest definition of a number counts', () =>
    checkAction(
      `
    @b = global ptr blockaddress(@f, %3)
    define i32 @f(i32 %0) {
      %2 = add i32 %0, 1
      %2 = mul i32 %2, 3
      %3 = xor i32 %2, 5
      br label %3

    3:                                                ; preds = %1
      ret i32 %3
    }`,
      'mul',
      'Renumber this function',
      `
    @b = global ptr blockaddress(@f, %5)
    define i32 @f(i32 %0) {
      %2 = add i32 %0, 1
      %3 = mul i32 %2, 3
      %4 = xor i32 %3, 5
      br label %5

    5:                                                ; preds = %1
      ret i32 %4
    }`,
    ));

  it('renumbers for whoever forgot that the entry block takes a number', () =>
    checkAction(
      'define i32 @f(i32 %0) {\n  %1 = add i32 %0, 1\n  ret i32 %1\n}',
      'add',
      'Renumber this function',
      'define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  ret i32 %2\n}',
    ));

  it('does not renumber where a number means nothing, or a line is half typed', async () => {
    assert.deepEqual(await titlesAt('define i8 @f() {\n  %5 = add i8 1, 1\n  %4 = add i8 %2, 1\n  ret i8 %4\n}', '%4'), []);
    assert.deepEqual(await titlesAt('define i8 @f() {\n  %5 = add i8 1, 1\n  %4 = add i8 1, 1\n  call i8\n  ret i8 %4\n}', '%4'), []);
  });

  it('suggests the nearest name, and changes every mention of the slip but no type', () =>
    checkAction(
      `
    %cuont = type { i8 }
    define i32 @f(i32 %count) {
      %a = add i32 %cuont, %cuont ; %cuont
      %b = alloca %cuont
      ret i32 %cuont
    }`,
      'add',
      'Change `%cuont` to `%count`',
      `
    %cuont = type { i8 }
    define i32 @f(i32 %count) {
      %a = add i32 %count, %count ; %cuont
      %b = alloca %cuont
      ret i32 %count
    }`,
    ));

  it('suggests labels, globals, types, intrinsics and opcodes, in a half-typed function too', async () => {
    const text = `
      %node = type { i8 }
      @total = global i8 0
      define void @f() {
        %a = load %nod, ptr @totl
        stoer i8 0, ptr @total
        %b = call i8 @llvm.umxa.i8(i8 0, i8 0)
        %c = add i8 %utterly_unlike,
        br label %exot
      exit:
        ret void
      }`;
    assert.deepEqual(
      (await titlesAt(text, 'load')).filter(title => title.startsWith('Change')),
      ['Change `%nod` to `%node`', 'Change `@totl` to `@total`'],
    );
    assert.equal((await titlesAt(text, 'stoer'))[0], 'Change `stoer` to `store`');
    assert.ok((await titlesAt(text, 'umxa')).includes('Change `@llvm.umxa.i8` to `@llvm.umax.i8`'));
    assert.deepEqual(await titlesAt(text, 'exot'), ['Change `%exot` to `%exit`']);
    assert.deepEqual(await titlesAt(text, 'utterly'), []);
  });

  it('declares missing functions as their calls describe them', () =>
    checkAction(
      `
    define void @f(ptr %p) {
      %n = call i32 (ptr, ...) @printf(ptr noundef %p, i32 1)
      %b = call fastcc zeroext i1 @"is it"(ptr byval(i64) %p)
      ret void
    } ; end
    @after = global i8 0`,
      'printf',
      'Declare everything that is missing',
      `
    define void @f(ptr %p) {
      %n = call i32 (ptr, ...) @printf(ptr noundef %p, i32 1)
      %b = call fastcc zeroext i1 @"is it"(ptr byval(i64) %p)
      ret void
    } ; end

    declare i32 @printf(ptr, ...)

    declare fastcc zeroext i1 @"is it"(ptr byval(i64))
    @after = global i8 0`,
    ));

  it('declares in the dialect of the file', async () => {
    assert.match(
      await applied('define void @f(i8* %p) {\n  call void @g(i8* %p)\n  ret void\n}', '@g', 'Declare `@g`'),
      /declare void @g\(i8\*\)$/,
    );
  });

  it('adds, removes and redirects the entries of a phi', async () => {
    const withPhi = entries =>
      `define i8 @f(i1 %c) {\ntop:\n  br i1 %c, label %side, label %end\nside:\n  br label %end\nend:\n  %x = phi i8 ${entries}, !a !{}\n  ret i8 %x\n}`;
    await checkAction(withPhi('[ 1, %top ]'), 'phi', 'Add the entry for `%side` in `%x`', withPhi('[ 1, %top ], [ poison, %side ]'));
    await checkAction(
      withPhi('[ 3, %end ], [ 1, %top ], [ 2, %side ]'),
      'phi',
      'Remove the entry for `%end` in `%x`',
      withPhi('[ 1, %top ], [ 2, %side ]'),
    );
    await checkAction(withPhi('[ 1, %top ], [ 2, %end ]'), 'phi', 'Change `%end` to `%side` in `%x`', withPhi('[ 1, %top ], [ 2, %side ]'));
  });

  it("uses an operand's real type, unless another operand fits the written one", async () => {
    const withLine = line => `define void @f(i32 %x, i64 %y, ptr %p) {\n  ${line}\n  ret void\n}`;
    await checkAction(withLine('store i64 %x, ptr %p'), 'store', 'Use the type of `%x`, `i32`', withLine('store i32 %x, ptr %p'));
    assert.deepEqual(await titlesAt(withLine('%z = add i64 %x, %y'), 'add'), []);
  });

  const PASTED = `
    define void @f(ptr %p) #0 !dbg !7 {
        #dbg_value(ptr %p, !8, !DIExpression(), !9)
      store i8 0, ptr %p, align 1, !dbg !9, !kept !0, !tbaa !10 ; why
      call void @f(ptr %p) #12
      ret void, !dbg !9
    }
    !0 = !{}
  `;

  it('drops the metadata that a pasted function lacks', () =>
    checkAction(
      PASTED,
      'store',
      'Drop the references to missing metadata',
      `
    define void @f(ptr %p) #0 {
      store i8 0, ptr %p, align 1, !kept !0 ; why
      call void @f(ptr %p) #12
      ret void
    }
    !0 = !{}
  `,
    ));

  it('adds stubs for the attribute groups that it lacks', async () => {
    const text = await applied(PASTED, '#12', 'Add stubs for the missing attribute groups', { errorsLeft: 4 });
    assert.equal(text, `${ir(PASTED)}\nattributes #0 = { "stub" }\nattributes #12 = { "stub" }\n`);
    assert.deepEqual(await titlesAt(text, '#12'), []);
  });

  it('names and updates the syntax from before LLVM 3.7', async () => {
    const old = `
      @s = constant [2 x i8] c"a\\00"
      declare i32 @printf(i8*, ...)
      define i32 @f(i32* %p) {
        %q = getelementptr inbounds i32* %p, i64 1
        %x = load i32* %q, align 4
        %n = call i32 (i8*, ...)* @printf(i8* getelementptr ([2 x i8]* @s, i32 0, i32 0))
        ret i32 %x
      }
      !0 = metadata !{metadata !"a"}`;
    const diagnostics = await editor.open(ir(old));
    assert.deepEqual(
      diagnostics.map(({ message }) => /before LLVM 3\.[67]/.test(message)),
      [true, true, true, true, true, true],
    );
    await checkAction(
      old,
      'load',
      'Update all old syntax in the file',
      `
      @s = constant [2 x i8] c"a\\00"
      declare i32 @printf(i8*, ...)
      define i32 @f(i32* %p) {
        %q = getelementptr inbounds i32, i32* %p, i64 1
        %x = load i32, i32* %q, align 4
        %n = call i32 (i8*, ...) @printf(i8* getelementptr ([2 x i8], [2 x i8]* @s, i32 0, i32 0))
        ret i32 %x
      }
      !0 = !{!"a"}`,
    );
  });

  it('mends a FileCheck directive', async () => {
    await checkAction('; CHECk-NEXT: ret\n', 'CHEC', 'Write `CHECK-NEXT:`', '; CHECK-NEXT: ret\n');
    await checkAction('; CHECK-LABEL @f(\n', 'CHEC', 'Write `CHECK-LABEL:`', '; CHECK-LABEL: @f(\n');
  });

  it('names all values, those without a written number too', () =>
    checkAction(
      `
    define i32 @f(i32, i32 %1) {
      %add = add i32 %0, %1
      add i32 %add, %0
      br label %4

    4:                                                ; preds = %2
      %5 = phi i32 [ %3, %2 ]
      ret i32 %5
    }`,
      'ret',
      'Name all values in this function',
      `
    define i32 @f(i32 %arg, i32 %arg1) {
    entry:
      %add = add i32 %arg, %arg1
      %add1 = add i32 %add, %arg
      br label %bb

    bb:                                               ; preds = %entry
      %phi = phi i32 [ %add1, %entry ]
      ret i32 %phi
    }`,
      { params: REFACTOR },
    ));

  const WITH_DEBUG_INFO = `
    @g = global i8 0, !dbg !3
    define void @f(i8 %x) !dbg !3 {
    entry:
      call void @llvm.dbg.value(metadata i8 %x, metadata !3, metadata !DIExpression()), !dbg !4
      br label %loop, !dbg !4 ; go
    loop:
      br label %loop, !dbg !4, !llvm.loop !5
    }

    ; Function Attrs: nounwind
    declare void @llvm.dbg.value(metadata, metadata, metadata) nounwind
    !llvm.dbg.cu = !{!0}
    !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, enums: !2)
    !1 = !DIFile(filename: "a.c", directory: "/")
    !2 = !{}
    !3 = distinct !DISubprogram(name: "f", unit: !0)
    !4 = !DILocation(line: 1, scope: !3)
    !5 = distinct !{!5, !4, !4, !6}
    !6 = !{!"llvm.loop.mustprogress"}
    !7 = !{!"unused, but not debug info"}
  `;

  it('strips debug info, and nothing else', () =>
    checkAction(
      WITH_DEBUG_INFO,
      '@g',
      'Strip debug info from the file',
      `
    @g = global i8 0
    define void @f(i8 %x) {
    entry:
      br label %loop ; go
    loop:
      br label %loop, !llvm.loop !5
    }
    !5 = distinct !{!5, !6}
    !6 = !{!"llvm.loop.mustprogress"}
    !7 = !{!"unused, but not debug info"}
  `,
      { params: REFACTOR },
    ));

  it('strips debug info that only unused tuples hold, but not what other named metadata does', () =>
    checkAction(
      `
    @g = global i8 0
    !llvm.dbg.cu = !{!0}
    !kept = !{!4}
    !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
    !1 = !DIFile(filename: "a.c", directory: "")
    !2 = !{!0}
    !3 = !{!2}
    !4 = !{!1}
  `,
      '@g',
      'Strip debug info from the file',
      `
    @g = global i8 0
    !kept = !{!4}
    !1 = !DIFile(filename: "a.c", directory: "")
    !4 = !{!1}
  `,
      { params: REFACTOR },
    ));

  it('offers refactorings at a header or on request, and not on half-typed code', async () => {
    const text = 'define void @f(i8 %3) {\n  ret void\n}',
      both = ['Renumber this function', 'Name all values in this function'];
    assert.deepEqual(await titlesAt(text, 'define'), both);
    assert.deepEqual(await titlesAt(text, 'ret'), []);
    assert.deepEqual(await titlesAt(text, 'ret', { context: { diagnostics: [], triggerKind: 1 } }), both);
    assert.deepEqual(await titlesAt(text.replace('ret void', 'ret'), 'ret', REFACTOR), []);
    assert.deepEqual(await titlesAt(WITH_DEBUG_INFO.replace('label %loop', 'label'), '@g', REFACTOR), []);
  });

  it('refuses a repair that was offered for other text', async () => {
    await editor.open('; CHECk: a\n');
    const [action] = await editor.at('textDocument/codeAction', 'CHEC');
    await editor.replace(';', '; a\n;');
    await assert.rejects(editor.connection.sendRequest('codeAction/resolve', action), /text has changed/);
  });
});
