// With default settings, in a saved file.
import assert from 'node:assert/strict';
import { ir } from '../support/ir';
import { Editor } from '../support/lsp';

const FUNCTION = ir(`
  define i32 @f(ptr %p, ptr %q, i32 %x) {
    store i32 1, ptr %p
    store i32 2, ptr %p
    %a = xor i32 %x, %x
    %b = or i32 %x, %a
    %c = and i32 %b, -1
    ret i32 %c
  }
`);
const FILLERS = Array.from({ length: 400 }, (_, i) => `define void @filler${i}() {\n  ret void\n}\n`).join('');
const CLIENT = { textDocument: { codeAction: { resolveSupport: { properties: ['edit'] } } }, experimental: { irlensStatus: true } };

for (const [size, text] of [
  ['small', FUNCTION],
  ['large', FUNCTION + FILLERS],
]) {
  describe(`one fix after another in a ${size} file`, () => {
    let editor, opened;
    const found = async () =>
      (await editor.settledDiagnostics()).map(({ range }) => editor.text.split('\n')[range.start.line].replace(/;.*/, '').trim());
    const status = () => editor.notifications.findLast(({ method }) => method === 'irlens/status').params;
    async function fix(needle) {
      const [action] = await editor.at('textDocument/codeAction', needle);
      await editor.apply((await editor.connection.sendRequest('codeAction/resolve', action)).edit);
    }
    beforeEach(async () => {
      editor = await Editor.start(CLIENT);
      await editor.open(text);
      opened = await found();
    });
    afterEach(() => {
      assert.deepEqual(editor.log, []);
      editor.stop();
    });

    it('has all findings back after a fix, its undo and its redo', async () => {
      await fix('store i32 1');
      assert.deepEqual(await found(), opened.slice(1));
      const before = editor.text;
      await fix('%a =');
      const [after, afterFindings] = [editor.text, await found()];
      assert.ok(afterFindings.includes('%b = or i32 %x, 0'));
      await editor.change([{ text: before }]);
      assert.deepEqual(await found(), opened.slice(1));
      await editor.change([{ text }]);
      assert.deepEqual(await found(), opened);
      await editor.change([{ text: after }]);
      assert.deepEqual(await found(), afterFindings);
      assert.equal(status().passes, 'on');
    });

    it('keeps every finding while a comment is typed', async () => {
      for (const typed of ['ret i32 %c', 'ret i32 %c ', 'ret i32 %c ;'])
        assert.equal((await editor.replace(`${typed}\n`, `${typed}${typed.endsWith(' ') ? ';' : ' '}\n`)).length, opened.length);
    });

    it('drops a finding that typing makes false, and brings it back with the text', async () => {
      await editor.replace('2, ptr %p', '2, ptr %q');
      assert.deepEqual(await found(), opened.slice(1));
      await editor.replace('2, ptr %q', '3, ptr %');
      await editor.replace('3, ptr %', '3, ptr %p');
      assert.deepEqual(await found(), opened);
    });

    it('shows a new finding only after the save, but offers its fix at once', async () => {
      await editor.replace('  ret i32', '  store i8 1, ptr %q\n  store i8 2, ptr %q\n  ret i32');
      assert.deepEqual(await found(), opened);
      assert.equal(status().passes, 'waiting');
      const [action] = await editor.at('textDocument/codeAction', 'store i8 1');
      assert.equal(action.diagnostics[0].code, 'dse/overwritten');
      await editor.save();
      assert.deepEqual(await found(), [...opened, 'store i8 1, ptr %q']);
      const { warnings, information, hints, shown, passes } = status();
      assert.deepEqual([warnings, warnings + information, shown + hints, passes], [2, shown, opened.length + 1, 'on']);
    });
  });
}

describe('the light bulb', () => {
  let editor;
  afterEach(() => editor.stop());

  it('offers first the fix under the cursor', async () => {
    editor = await Editor.start(CLIENT);
    await editor.open(
      'define internal i8 @f(i8 %a, i8 %b) {\n  call void @use(i8 %a, i8 %b)\n  ret i8 %a\n}\ndefine void @g() {\n  call i8 @f(i8 0, i8 0)\n  ret void\n}\ndeclare void @use(i8, i8)',
    );
    for (const name of ['%a', '%b'])
      assert.match((await editor.at('textDocument/codeAction', name, 1))[0].title, new RegExp(`${name} with 0`));
  });

  it('has no fix-all while the passes are off', async () => {
    editor = await Editor.start(CLIENT, { analysis: { trigger: 'off' } });
    await editor.open(FUNCTION);
    assert.deepEqual(await editor.at('textDocument/codeAction', 'store', 0, { context: { diagnostics: [], only: ['source.fixAll'] } }), []);
    assert.equal(editor.notifications.findLast(({ method }) => method === 'irlens/status').params.passes, 'off');
  });

  it("shows a fix's lines before and after in the hover, without renumbering", async () => {
    editor = await Editor.start(CLIENT);
    await editor.open('define i32 @f(i32 %0) {\n  %2 = add i32 %0, 0\n  %3 = call i32 @f(i32 %2)\n  ret i32 %3\n}');
    assert.ok(
      (await editor.at('textDocument/hover', 'add')).contents.value.includes(
        'Before the fix:\n```llvm\n%2 = add i32 %0, 0\n%3 = call i32 @f(i32 %2)\n```\nAfter it:\n```llvm\n%3 = call i32 @f(i32 %0)\n```',
      ),
    );
    const access = number =>
      `  %${number} = load ptr, ptr %0\n  %${number + 1} = getelementptr i8, ptr %${number}, i64 ${number}\n  store i8 0, ptr %${number + 1}\n`;
    await editor.open(`define void @f(ptr noalias %0) {\n${access(2)}${access(4)}  store i8 1, ptr %3\n  ret void\n}`);
    assert.match((await editor.at('textDocument/hover', 'store')).contents.value, /The fix removes:\n```llvm\nstore i8 0, ptr %3\n```/);
  });
});
