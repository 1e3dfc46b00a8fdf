import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { LSPErrorCodes, type Position } from 'vscode-languageserver';
import { Editor } from '../../test/support/lsp';
import { report, timed } from './timing';

const CAPABILITIES = {
  experimental: { irlensStatus: true },
  textDocument: {
    codeAction: { resolveSupport: { properties: ['edit'] } },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
  },
};
const LINES_IN_VIEW = 60;
/** Milliseconds between the requests that see whether the server is listening. */
const PROBE_INTERVAL = 5;

/** A server and its one document. */
export class Session {
  private constructor(readonly editor: Editor) {}

  static async start(): Promise<Session> {
    return new Session(await Editor.start(CAPABILITIES));
  }

  get megabytes(): number {
    return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(this.editor.pid)])) / 1024;
  }

  get isBusy(): boolean {
    const notifications: readonly { method: string; params?: { isBusy?: boolean } }[] = this.editor.notifications;
    return notifications.findLast(({ method }) => method === 'irlens/status')?.params?.isBusy !== false;
  }

  async settled(): Promise<void> {
    await this.editor.diagnostics(() => !this.isBusy);
  }

  /** Saves, and waits for all findings. */
  async save(): Promise<void> {
    // Whatever the server was about to publish comes before this answer.
    await this.ask('textDocument/selectionRange', { line: 0, character: 0 });
    this.editor.notifications.length = 0;
    await this.editor.save();
    await this.settled();
  }

  /** With the parameters that any request may want. A refusal, as of a rename in a file with errors, is an answer too. */
  ask(method: string, position: Position | undefined, more: object = {}): Promise<unknown> {
    const end = position && (/inlayHint|range/i.test(method) ? { line: position.line + LINES_IN_VIEW, character: 0 } : position);
    const context = { diagnostics: [], includeDeclaration: true };
    return this.editor
      .request(method, { position, positions: [position], range: { start: position, end }, context, ...more })
      .catch(error => {
        if (error.code !== LSPErrorCodes.RequestFailed) throw error;
      });
  }

  /** Waits for the first diagnostics of the new text. */
  replace(start: Position, length: number, text: string): Promise<unknown> {
    return this.editor.change([{ range: { start, end: { line: start.line, character: start.character + length } }, text }]);
  }

  /** Times long work, and how long a trivial request has to wait meanwhile. That includes reading the work's answer. */
  async reportLong(what: string, work: () => Promise<unknown>): Promise<void> {
    const state = { isRunning: true, longestWait: 0 },
      running = timed(work).finally(() => (state.isRunning = false));
    while (state.isRunning) {
      const wait = await timed(() => this.ask('textDocument/selectionRange', undefined, { positions: [] }));
      state.longestWait = Math.max(state.longestWait, wait);
      await sleep(PROBE_INTERVAL);
    }
    report(what, await running, 'ms', `others wait up to ${state.longestWait.toFixed(1)}`);
  }
}
