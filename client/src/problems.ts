/** What goes into the Problems list, and where its links lead. */
import { type Diagnostic, type Disposable, type ExtensionContext, ExtensionMode, Uri, commands, workspace } from 'vscode';
import type { Middleware } from 'vscode-languageclient/node';
import { plainMessage } from './plain-message';

const OPEN_MANUAL = 'irlens.openManual';

/** Without an entry, the command opens the README. The package has that as MANUAL.md, since packaging changes its links. */
export function registerManual({ extensionUri, extensionMode }: ExtensionContext): Disposable {
  const front = Uri.joinPath(extensionUri, extensionMode === ExtensionMode.Production ? 'MANUAL.md' : 'README.md');
  return commands.registerCommand(OPEN_MANUAL, (entry?: string) =>
    commands.executeCommand('markdown.showPreview', entry === undefined ? front : Uri.parse(entry)),
  );
}

/** With plain messages, and with links to the rendered manual, which VS Code would otherwise open as text, at the top. */
export function asShown(diagnostics: Diagnostic[]): Diagnostic[] {
  for (const diagnostic of diagnostics) {
    const { code, relatedInformation = [] } = diagnostic;
    for (const part of [diagnostic, ...relatedInformation]) part.message = plainMessage(part.message);
    if (typeof code === 'object')
      code.target = Uri.from({ scheme: 'command', path: OPEN_MANUAL, query: JSON.stringify([String(code.target)]) });
  }
  return diagnostics;
}

/** Git's old version of a file, and any other copy that cannot be edited, keeps its hovers and navigation but adds no problems. */
export const isEditable = ({ scheme }: Uri): boolean =>
  scheme === 'untitled' || scheme === 'vscode-notebook-cell' || workspace.fs.isWritableFileSystem(scheme) === true;

export const handleDiagnostics: Middleware['handleDiagnostics'] = (uri, diagnostics, next) =>
  next(uri, isEditable(uri) ? asShown(diagnostics) : []);
