import assert from 'node:assert/strict';
import fs from 'node:fs';
import { fixAll, ir } from '../support/ir';
import { LARGE } from '../support/large';
import { Editor } from '../support/lsp';

const TOUR = fs.readFileSync('examples/tour.ll', 'utf8');
const LAZY = {
  textDocument: { codeAction: { resolveSupport: { properties: ['edit'] } } },
  workspace: { workspaceEdit: { documentChanges: true } },
};
const EVERYWHERE = { start: { line: 0, character: 0 }, end: { line: 1000, character: 0 } };

const groups = diagnostics => [...new Set(diagnostics.map(({ code }) => code.split('/')[0]))].toSorted();
const deadStores = diagnostics => diagnostics.filter(({ code }) => code.startsWith('dse/'));
const linesOf = diagnostics => diagnostics.map(({ range }) => range.start.line);

describe('language server', () => {
  let editor;
  afterEach(() => {
    editor.stop();
    assert.deepEqual(editor.log, []);
  });

  it('publishes a dead store as a faded warning that links to its killer, and the rest as information', async () => {
    editor = await Editor.start();
    const diagnostics = await editor.open(TOUR),
      [store] = deadStores(diagnostics);
    assert.deepEqual(
      [store.severity, store.tags, store.range.start.line, store.relatedInformation[0].location.range.start.line],
      [2, [1], 7, 8],
    );
    assert.deepEqual(groups(diagnostics.filter(({ severity }) => severity === 3)), ['instcombine', 'sccp']);
    assert.equal(new Set(linesOf(diagnostics)).size, diagnostics.length);
  });

  it('updates errors on typing, and moves the findings with the text', async () => {
    editor = await Editor.start();
    const before = await editor.open(TOUR);
    const broken = await editor.replace('  ret void', '?\n  ret void');
    assert.deepEqual([broken[0].severity, broken[0].range.start.line], [1, 9]);
    const mended = await editor.replace('?', '');
    assert.deepEqual(
      linesOf(mended),
      linesOf(before).map((line, index) => (index === 0 ? line : line + 1)),
    );
    assert.equal(deadStores(await editor.save()).length, 1);
  });

  it('keeps the findings of a function when only the text around it is edited', async () => {
    editor = await Editor.start();
    const before = await editor.open(TOUR);
    assert.equal((await editor.replace('; A fold', '; One fold')).length, before.length);
  });

  it('drops a finding that an edit elsewhere has made false', async () => {
    editor = await Editor.start();
    const diagnostics = await editor.open(
      ir(`
      declare void @g() #0
      define void @f(ptr %p) {
        store i32 1, ptr %p
        call void @g()
        store i32 2, ptr %p
        ret void
      }
      attributes #0 = { nounwind willreturn memory(none) }`),
    );
    assert.equal(deadStores(diagnostics).length, 1);
    assert.deepEqual(await editor.replace('willreturn memory(none)', 'memory(read)'), []);
    assert.deepEqual(await editor.at('textDocument/codeAction', 'store i32 1'), []);
  });

  it('applies quick-fixes', async () => {
    editor = await Editor.start();
    await editor.open(TOUR);
    const actions = await editor.at('textDocument/codeAction', 'store i32 0');
    assert.deepEqual(
      actions.slice(0, 2).map(({ title }) => title),
      ['Remove dead store', 'Fix all in function @reset'],
    );
    await editor.apply(actions[0].edit);
    assert.equal(editor.text, TOUR.replace('  store i32 0, ptr @counter\n', ''));
    const [replace] = await editor.at('textDocument/codeAction', '%plain =');
    assert.equal(replace.title, 'Replace %plain with %message');
  });

  it('resolves a fix with the version of the text, and refuses one that was offered for another', async () => {
    editor = await Editor.start(LAZY);
    await editor.open(TOUR);
    const [action] = await editor.at('textDocument/codeAction', 'store i32 0');
    assert.equal((await editor.connection.sendRequest('codeAction/resolve', action)).edit.documentChanges[0].textDocument.version, 1);
    await editor.replace('  store i32 %start, ptr @counter\n', '');
    await assert.rejects(editor.connection.sendRequest('codeAction/resolve', action), /has changed/);
  });

  it('fixes all from the current text, in edited functions too', async () => {
    editor = await Editor.start();
    await editor.open(TOUR);
    await editor.replace('%size, 7', '%size, 9');
    const expected = fixAll(editor.text),
      actions = await editor.at('textDocument/codeAction', '; A tour', 0, { context: { diagnostics: [], only: ['source.fixAll'] } });
    assert.deepEqual(
      actions.map(({ kind }) => kind),
      ['source.fixAll.irlens'],
    );
    await editor.apply(actions[0].edit);
    assert.equal(editor.text, expected);
    assert.match(editor.text, /ret i32 54/);
  });

  it('gives hints and hovers on definitions and uses', async () => {
    editor = await Editor.start();
    await editor.open(TOUR);
    const hints = await editor.request('textDocument/inlayHint', { range: EVERYWHERE });
    assert.deepEqual(
      hints.filter(({ label }) => label === '= 42').map(({ position }) => position.line),
      [28, 35, 36],
    );
    const hover = async (needle, offset) => (await editor.at('textDocument/hover', needle, offset)).contents.value;
    assert.match(await hover('%answer = phi', 2), /i32 %answer[^]*constant\W+42/);
    assert.match(await hover('ret i32 %answer', 10), /i32 %answer[^]*constant\W+42/);
    assert.match(await hover('i32 %guess)', 6), /overdefined/);
    assert.equal(await editor.at('textDocument/hover', '; A tour', 4), null);
  });

  it('keeps a name from the file as text in a hover', async () => {
    editor = await Editor.start();
    await editor.open('define void @f(i32 %"```\n[x](command:y)") {\n  ret void\n}');
    const { contents } = await editor.at('textDocument/hover', '%"', 1);
    assert.ok(contents.value.startsWith('````llvm\ni32 %"``` [x](command:y)"\n````'), contents.value);
  });

  it('follows the settings', async () => {
    editor = await Editor.start({}, { dse: { severity: 'hint' }, sccp: { severity: 'off' } });
    const diagnostics = await editor.open(TOUR),
      configure = irlens => editor.notify('workspace/didChangeConfiguration', { settings: { irlens } });
    assert.deepEqual([groups(diagnostics), deadStores(diagnostics)[0].severity], [['dse', 'instcombine'], 4]);
    assert.deepEqual(await configure({ analysis: { trigger: 'off' } }), []);
    await configure({ analysis: { trigger: 'onType' } });
    assert.equal(deadStores(await editor.replace('store i32 0', 'store i32 5')).length, 1);
  });

  it('analyses an untitled document as it is typed, and optnone functions like the rest', async () => {
    editor = await Editor.start();
    await editor.open('', 'untitled:Untitled-1');
    assert.equal(deadStores(await editor.change([{ text: TOUR.replace('%start) {', '%start) noinline optnone {') }])).length, 1);
  });

  it('follows the view in a file with more findings than an editor draws, errors first', async () => {
    editor = await Editor.start({ experimental: { irlensStatus: true } });
    const functions = Array.from(
      { length: 2000 },
      (_, i) => `define void @f${i}(ptr %p) {\n  store i8 1, ptr %p\n  store i8 2, ptr %p\n  ret void\n}\n`,
    );
    await editor.open(`${functions.join('')}?`);
    await editor.diagnostics(all => all[0].severity === 1);
    await editor.request('textDocument/inlayHint', { range: { start: { line: 7000, character: 0 }, end: { line: 7100, character: 0 } } });
    const inView = all => linesOf(all).filter(line => line >= 7000 && line <= 7100).length;
    const diagnostics = await editor.diagnostics(all => inView(all) === 20);
    assert.ok(diagnostics.length <= 500);
    assert.equal(diagnostics[0].severity, 1);
    await editor.diagnostics(() =>
      editor.notifications.some(
        ({ params }) => params.warnings + params.information + params.hints === 2000 && params.errors === 1 && !params.isBusy,
      ),
    );
  });

  it('is not busy while a large file waits for an error to be mended', async () => {
    editor = await Editor.start({ experimental: { irlensStatus: true } });
    await editor.open(LARGE['a chain of calls'](400));
    await editor.settledDiagnostics();
    editor.notifications.length = 0;
    await editor.replace('ret i32 %r', 'ret i32 ?');
    assert.equal((await editor.settledDiagnostics())[0].severity, 1);
  });
});
