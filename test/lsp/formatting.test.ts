import assert from 'node:assert/strict';
import { ir, positionOf } from '../support/ir';
import { Editor } from '../support/lsp';

const OPTIONS = { tabSize: 8, insertSpaces: false };

/** As llvm-dis prints it. */
const PRINTED = ir(`
  %pair = type <{ i8, [2 x <4 x i32>] }>
  @s = addrspace(1) constant [2 x i8] c"a\\00", align 1
  @p = global ptr getelementptr inbounds ({ i8, {} }, ptr @p, i64 1)
  declare i32 @printf(ptr captures(address, ret: none), ...) allocsize(0,1)
  define i32 @f(i32 %x, i8* (%pair)* %g) #0 personality ptr null {
  entry:
      #dbg_value(i32 %x, !0, !DIExpression(DW_OP_plus_uconst, 4), !0)
    %r = call %pair (ptr, ...) %g(ptr byval(i8) null) [ "deopt"(i32 1) ], !note !{!"a"}
    switch i32 %x, label %next [
      i32 0, label %next
      i32 -1, label %next
    ]

  next:
    %a = phi [1 x i8] [ [i8 1], %entry ], [ [i8 1], %entry ], [ [i8 1], %entry ]
    invoke void asm unwind "", ""()
            to label %done unwind label %pad

  pad:
    %e = landingpad { ptr, i32 }
            cleanup
            catch ptr null
    br label %done

  done:
    ret i32 0
  }
  attributes #0 = { alignstack=8 memory(argmem: read) "key"="value" }
  !0 = !DIBasicType(name: "a", flags: DIFlagPublic | DIFlagVector)
`);

describe('formatting', () => {
  let editor;
  before(async () => (editor = await Editor.start()));
  after(() => editor.stop());
  afterEach(() => assert.deepEqual(editor.log, []));

  async function formatted(text, range = undefined) {
    await editor.open(text);
    const edits = await editor.request(range ? 'textDocument/rangeFormatting' : 'textDocument/formatting', { range, options: OPTIONS });
    if (edits.length > 0) await editor.apply({ changes: { [editor.textDocument.uri]: edits } });
    return editor.text;
  }

  it("leaves LLVM's own layout alone", async () => assert.equal(await formatted(PRINTED), PRINTED));

  it('restores it from one line, with too many spaces or too few', async () => {
    assert.equal(await formatted(PRINTED.replace(/\s+/g, ' \t').replace(/[,()[\]{}<>=*|]/g, ' $& ')), PRINTED);
    assert.equal(await formatted(PRINTED.replace(/\s+/g, ' ').replace(/ ?([,()[\]{}<>=*|]) ?/g, '$1')), PRINTED);
  });

  it("keeps comments, blank lines and the author's breaks within a statement, under any line ends", async () => {
    const before =
      '\ufeff  @a=global [2 x i8] [i8 1,  \n      i8 2]   ; two \n\n \ndefine void @f( )\n{\n; CHECK:  br\nbr /* to */ label  %b\n b: ; preds = %0\n\tret void }';
    const after = `\ufeff@a = global [2 x i8] [i8 1,\n      i8 2]   ; two \n\n\ndefine void @f() {\n; CHECK:  br\n  br /* to */ label %b\n\n${'b:'.padEnd(50)}; preds = %0\n  ret void\n}\n`;
    for (const lineBreak of ['\n', '\r\n'])
      assert.equal(await formatted(before.replaceAll('\n', lineBreak)), after.replaceAll('\n', lineBreak));
  });

  it('formats only the lines of a range', async () => {
    const text = 'define void @f() {\n%a=alloca i8\n%b=alloca i8\n     ret void\n}\n';
    assert.equal(
      await formatted(text, { start: positionOf(text, '%b'), end: positionOf(text, '     ret') }),
      text.replace('%b=', '  %b = '),
    );
  });

  it('leaves a half-typed function as it is, and formats the rest', async () => {
    const broken = 'define void @f() {\n%a=add i8  1,\nret void\n}\n';
    assert.equal(await formatted(`${broken}@g=global i8  0\n`), `${broken}@g = global i8 0\n`);
  });
});
