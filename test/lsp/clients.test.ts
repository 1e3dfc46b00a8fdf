// What the server owes to editors other than VS Code.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Editor } from '../support/lsp';

const deadStore = i => `define i8 @f${i}(ptr %p) {\n  store i8 1, ptr %p\n  store i8 2, ptr %p\n  %x = add i8 1, 2\n  ret i8 %x\n}\n`;
const many = count => Array.from({ length: count }, (_, i) => deadStore(i)).join('');
const stores = diagnostics => diagnostics.filter(({ code }) => code.startsWith('dse/'));
const WHOLE = { range: { start: { line: 0, character: 0 }, end: { line: 1e6, character: 0 } } };

describe('any client', () => {
  let editor;
  const messages = () => editor.notifications.filter(({ method }) => method === 'window/showMessage').map(({ params }) => params.message);
  afterEach(() => {
    assert.deepEqual(editor?.log ?? [], []);
    editor?.stop();
  });

  it('gets all findings, and all hints of the buffer', async () => {
    editor = await Editor.start();
    await editor.open(many(700));
    await editor.diagnostics(all => stores(all).length === 700);
    const sums = async () =>
      (await editor.request('textDocument/inlayHint', WHOLE)).filter(({ label, position }) => position.line % 6 !== 0 && label === '= 3');
    const before = await sums();
    assert.ok(before.length >= 700);
    await editor.replace('define', '\n\n\n\n\n\ndefine');
    assert.deepEqual(
      (await sums()).map(({ position }) => position.line - 6),
      before.map(({ position }) => position.line),
    );
    await editor.diagnostics(all => stores(all).length === 700);
    assert.deepEqual(messages(), []);
  });

  it('is told when there are too many, and then gets those near its requests', async () => {
    editor = await Editor.start();
    await editor.open(many(10_500));
    await editor.at('textDocument/hover', '@f10000(');
    await editor.diagnostics(all => all.some(({ range }) => range.start.line === 60_001) && messages().length > 0);
    assert.match(messages().join(), /^irlens shows only the findings near the cursor[^,]*$/);
  });

  it('gets commands, plain text and the first symbol kinds if it announces nothing more', async () => {
    const textDocument = {
      hover: { contentFormat: undefined },
      documentSymbol: { symbolKind: undefined },
      codeAction: { codeActionLiteralSupport: undefined },
    };
    editor = await Editor.start({ textDocument });
    await editor.open(`%T = type { i8 }\n${deadStore(0)}`);
    const { contents } = await editor.at('textDocument/hover', 'store');
    assert.equal(contents.kind, 'plaintext');
    assert.doesNotMatch(contents.value, /`|\]\(/);
    assert.ok((await editor.request('textDocument/documentSymbol')).every(({ kind }) => kind <= 18));
    const [{ command, arguments: given }] = await editor.at('textDocument/codeAction', 'store');
    assert.deepEqual(editor.initialized.capabilities.executeCommandProvider.commands, [command]);
    await editor.connection.sendRequest('workspace/executeCommand', { command, arguments: given });
    await editor.apply(editor.notifications.find(({ method }) => method === 'workspace/applyEdit').params.edit);
    assert.doesNotMatch(editor.text, /store i8 1/);
  });

  it('keeps its initialization options when it has no configuration', async () => {
    editor = await Editor.start({ workspace: { configuration: true } }, { dse: { severity: 'hint' } });
    for (const reply of [{}, null]) {
      editor.answers['workspace/configuration'] = [reply];
      await editor.connection.sendNotification('workspace/didChangeConfiguration', { settings: reply && { irlens: reply } });
      await editor.connection.sendRequest('workspace/symbol', { query: '' });
      assert.equal(stores(await editor.open(deadStore(0)))[0].severity, 4);
    }
  });

  it('has its setting put before irlens.json, and hears what is wrong with either', async () => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-')),
      write = text => fs.writeFileSync(path.join(folder, 'irlens.json'), text);
    write('\ufeff{ "rules": { "dse": "error", "sccp": "error" } }');
    editor = await Editor.start({}, { rules: { sccp: 'hint', instcombine: 'off', dsee: 'off' } });
    const severities = diagnostics => diagnostics.map(({ severity }) => severity);
    assert.deepEqual(severities(await editor.open(deadStore(0), pathToFileURL(path.join(folder, 'below', 'a.ll')).href)), [1, 4]);
    write('{ "rules":\n  { "dse" "off" } }');
    assert.deepEqual(severities(await editor.save()), [2, 4]);
    assert.match(messages()[0], /irlens\.rules: There is no rule or group `dsee`; did you mean `dse`/);
    assert.match(messages()[1], /irlens\.json:2:11: This is not valid JSON/);
    fs.rmSync(folder, { recursive: true });
  });

  it('gets the errors that LSP names before `initialize` and after `shutdown`', async () => {
    editor = await Editor.start();
    await editor.connection.sendRequest('shutdown');
    await assert.rejects(editor.connection.sendRequest('workspace/symbol', { query: '' }), { code: -32600 });
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'workspace/symbol', params: { query: '' } });
    const { stdout } = spawnSync('sh', ['-c', '(cat; sleep 2) | "$0" dist/irlens.js lsp', process.execPath], {
      input: `Content-Length: ${body.length}\r\n\r\n${body}`,
    });
    assert.match(String(stdout), /"id":1,"error":\{"code":-32002/);
  });
});
