/** A diagnostic's code links to its entry in the manual. VS Code would open that file as plain text, at the top. */
import { type Disposable, Uri, commands } from 'vscode';
import type { Middleware } from 'vscode-languageclient/node';

const OPEN_MANUAL = 'irlens.openManual';

export const registerManual = (): Disposable =>
  commands.registerCommand(OPEN_MANUAL, (entry: string) => commands.executeCommand('markdown.showPreview', Uri.parse(entry)));

export const linkToRenderedManual: Middleware['handleDiagnostics'] = (uri, diagnostics, next) => {
  for (const { code } of diagnostics) {
    if (typeof code === 'object')
      code.target = Uri.from({ scheme: 'command', path: OPEN_MANUAL, query: JSON.stringify([String(code.target)]) });
  }
  next(uri, diagnostics);
};
