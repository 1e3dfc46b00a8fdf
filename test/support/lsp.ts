// @ts-nocheck -- Scripts import this file, and their type check is not meant for test code.
// An editor's side of the protocol, talking to the built `irlens lsp`.
import { spawn } from 'node:child_process';
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { StreamMessageReader, StreamMessageWriter, createMessageConnection } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { changeOf, positionOf } from './ir';

/** What nearly every editor can do. A test turns one off by giving it as undefined. */
const USUAL = {
  hover: { contentFormat: ['markdown'] },
  completion: {
    completionItem: { documentationFormat: ['markdown'] },
    completionItemKind: { valueSet: Array.from({ length: 25 }, (_, i) => i + 1) },
  },
  signatureHelp: { signatureInformation: { documentationFormat: ['markdown'], parameterInformation: { labelOffsetSupport: true } } },
  documentSymbol: { symbolKind: { valueSet: Array.from({ length: 26 }, (_, i) => i + 1) } },
  codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: [] } } },
};

function withUsual(capabilities) {
  const textDocument = { ...capabilities.textDocument };
  for (const [feature, usual] of Object.entries(USUAL)) textDocument[feature] = { ...usual, ...textDocument[feature] };
  return { ...capabilities, textDocument };
}

export class Editor {
  /** The server's log, which holds its internal faults. */
  readonly log = [];
  readonly notifications = [];
  readonly connection;
  /** The answer to `initialize`. */
  initialized;
  /** What the server's requests are answered with, by method. */
  answers = {};
  private readonly server;
  private wake = () => {};
  private document;
  private unapplied = [];
  private published;

  private constructor(program) {
    this.server = spawn(process.execPath, ['--require', require.resolve('./confine.cjs'), program, 'lsp', '--stdio'], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    // The writer waits for each write to end, so only a buffer in between lets `together` hold several back.
    const input = new PassThrough();
    input.pipe(this.server.stdin);
    this.connection = createMessageConnection(new StreamMessageReader(this.server.stdout), new StreamMessageWriter(input));
  }

  static async start(capabilities = {}, initializationOptions = undefined, program = 'dist/irlens.js') {
    const editor = new Editor(program);
    editor.connection.onNotification((method, params) => {
      if (method === 'window/logMessage') editor.log.push(params.message);
      else if (method === 'textDocument/publishDiagnostics') editor.published = params;
      else editor.notifications.push({ method, params });
      editor.wake();
    });
    editor.connection.onRequest((method, params) => {
      editor.notifications.push({ method, params });
      return editor.answers[method];
    });
    editor.connection.listen();
    editor.initialized = await editor.connection.sendRequest('initialize', {
      processId: process.pid,
      rootUri: null,
      capabilities: withUsual(capabilities),
      initializationOptions,
    });
    await editor.connection.sendNotification('initialized', {});
    return editor;
  }

  /** Changes are applied only when the text is asked for, so that they cost a benchmark nothing. */
  get text() {
    return TextDocument.update(this.document, this.unapplied.splice(0), this.document.version).getText();
  }

  get pid() {
    return this.server.pid;
  }

  get textDocument() {
    return { uri: this.document.uri };
  }

  open(text, uri = 'file:///test.ll') {
    this.unapplied = [];
    this.document = TextDocument.create(uri, 'llvm', 1, text);
    return this.notify('textDocument/didOpen', { textDocument: { uri, languageId: 'llvm', version: 1, text } });
  }

  change(contentChanges) {
    this.unapplied.push(...contentChanges);
    TextDocument.update(this.document, [], this.document.version + 1);
    return this.notify('textDocument/didChange', {
      textDocument: { uri: this.document.uri, version: this.document.version },
      contentChanges,
    });
  }

  replace(needle, replacement) {
    return this.change([changeOf(this.text, needle, replacement)]);
  }

  apply(workspaceEdit) {
    const edits = workspaceEdit.changes?.[this.document.uri] ?? workspaceEdit.documentChanges[0].edits;
    return this.change(edits.toReversed().map(({ range, newText }) => ({ range, text: newText })));
  }

  save() {
    return this.notify('textDocument/didSave', { textDocument: this.textDocument });
  }

  /** Sends a notification, and gives the diagnostics that answer it. */
  async notify(method, params) {
    this.published = undefined;
    await this.connection.sendNotification(method, params);
    return this.diagnostics();
  }

  /** The next diagnostics for the current version that pass `test`. */
  async diagnostics(test = _diagnostics => true) {
    while (this.published?.version !== this.document.version || !test(this.published.diagnostics))
      await new Promise(resolve => (this.wake = resolve));
    return this.published.diagnostics;
  }

  /** The diagnostics once the server has nothing left to do. It needs the `irlensStatus` capability. */
  settledDiagnostics() {
    return this.diagnostics(() => {
      const status = this.notifications.findLast(({ method }) => method === 'irlens/status')?.params;
      return status?.uri === this.document.uri && !status.isBusy;
    });
  }

  request(method, params = {}) {
    return this.connection.sendRequest(method, { textDocument: this.textDocument, ...params });
  }

  /** What `sendMessages` sends reaches the server in one write, so it finds all of them at once. */
  async together(sendMessages) {
    this.server.stdin.cork();
    const answers = sendMessages();
    await this.connection.sendNotification('$/setTrace', { value: 'off' });
    await nextTurn();
    this.server.stdin.uncork();
    return answers;
  }

  /** A request at the first `needle`. */
  at(method, needle, offset = 0, params = {}) {
    const position = positionOf(this.text, needle, offset);
    return this.request(method, { position, range: { start: position, end: position }, context: { diagnostics: [] }, ...params });
  }

  stop() {
    this.connection.dispose();
    this.server.kill();
  }
}
