// Fixtures mark the cursor with `‸`.
import assert from 'node:assert/strict';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { ir, positionOf } from '../support/ir';
import { Editor } from '../support/lsp';

/** One server for the enclosing `describe`, which must log no fault. */
export function useServer(capabilities = {}) {
  const server = {
    editor: undefined,
    /** Opens the fixture, and makes a request at its cursor. */
    async ask(method, fixture, params = {}, uri = undefined) {
      const marked = ir(fixture);
      await server.editor.open(marked.replace('‸', ''), uri);
      return server.editor.request(method, { ...(marked.includes('‸') ? { position: positionOf(marked, '‸') } : {}), ...params });
    },
    textIn: range => TextDocument.create('', '', 0, server.editor.text).getText(range),
  };
  before(async () => {
    server.editor = await Editor.start(capabilities);
  });
  afterEach(() => assert.deepEqual(server.editor.log.splice(0), []));
  after(() => server.editor.stop());
  return server;
}
