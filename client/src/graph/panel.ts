import { Disposable, Range, type TextEditor, Uri, ViewColumn, type Webview, type WebviewPanel, window, workspace } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type { Graph } from '../../../server/src/ide/views/graph-data';
import { GRAPH } from '../../../server/src/lsp/custom-messages';
import { Layouter } from './layouter';
import type { FromWebview, ToWebview } from './protocol';

/** Milliseconds to let typing and the cursor settle. */
const SETTLE = 100;
const VIEW_TYPE = 'irlens.graph';

/** Nothing of the user's is in this page. The script adds the graph, as text nodes. */
const pageFor = (webview: Webview, assets: Uri): string => `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}">
  <link rel="stylesheet" href="${webview.asWebviewUri(Uri.joinPath(assets, 'graph.css'))}">
</head>
<body>
  <header>
    <span id="title"></span>
    <button id="zoom-out" aria-label="Zoom out">−</button>
    <button id="zoom-in" aria-label="Zoom in">+</button>
    <button id="fit">Fit</button>
    <button id="export">Export SVG</button>
  </header>
  <svg id="canvas"><g id="scene"></g></svg>
  <script src="${webview.asWebviewUri(Uri.joinPath(assets, 'graph.js'))}"></script>
</body>
</html>`;

/** The control-flow graph of the function at the cursor, in the IR editor that was last active. */
export class GraphPanel {
  private panel: WebviewPanel | undefined = undefined;
  private editor: TextEditor | undefined = undefined;
  private timer: NodeJS.Timeout | undefined = undefined;
  private isRefreshing = false;
  private isOutdated = false;
  private readonly layouter: Layouter;
  private readonly listeners = Disposable.from(
    window.onDidChangeActiveTextEditor(editor => this.follow(editor)),
    window.onDidChangeTextEditorSelection(() => this.follow(window.activeTextEditor)),
    window.onDidChangeVisibleTextEditors(() => this.editor === undefined && this.followAny()),
    workspace.onDidCloseTextDocument(() => this.refreshSoon()),
    // After a reload of the window, VS Code hands back the panel that was open.
    window.registerWebviewPanelSerializer(VIEW_TYPE, { deserializeWebviewPanel: async panel => this.adopt(panel) }),
  );

  constructor(
    private readonly client: LanguageClient,
    private readonly extension: Uri,
    private readonly language: string,
  ) {
    this.layouter = new Layouter(Uri.joinPath(extension, 'dist/layout-worker.mjs').fsPath);
  }

  show(): void {
    this.follow(window.activeTextEditor);
    if (this.panel !== undefined) return this.panel.reveal(undefined, true);
    this.adopt(window.createWebviewPanel(VIEW_TYPE, 'Control Flow', { viewColumn: ViewColumn.Beside, preserveFocus: true }));
  }

  refreshSoon(): void {
    clearTimeout(this.timer);
    if (this.panel?.visible) this.timer = setTimeout(() => void this.refresh(), SETTLE);
  }

  dispose(): void {
    this.listeners.dispose();
    this.layouter.dispose();
  }

  private adopt(panel: WebviewPanel): void {
    const assets = Uri.joinPath(this.extension, 'dist/webview');
    this.panel?.dispose();
    this.panel = panel;
    if (this.editor === undefined) this.followAny();
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = pageFor(panel.webview, assets);
    panel.webview.onDidReceiveMessage((message: FromWebview) => this.receive(message));
    panel.onDidDispose(() => (this.panel = undefined));
  }

  /** No text editor is active while the graph itself has the focus. */
  private followAny(): void {
    this.follow([window.activeTextEditor, ...window.visibleTextEditors].find(editor => editor?.document.languageId === this.language));
  }

  private follow(editor: TextEditor | undefined): void {
    if (editor?.document.languageId !== this.language) return;
    this.editor = editor;
    this.refreshSoon();
  }

  /** What changes during one refresh is served by one more. */
  private async refresh(): Promise<void> {
    this.isOutdated = true;
    if (this.isRefreshing) return;
    this.isRefreshing = true;
    while (this.isOutdated) {
      this.isOutdated = false;
      const message = await this.picture().catch((error: Error): ToWebview => ({
        kind: 'notice',
        text: `The graph could not be drawn: ${error.message}`,
      }));
      void this.panel?.webview.postMessage(message);
    }
    this.isRefreshing = false;
  }

  private async picture(): Promise<ToWebview> {
    const { client, editor } = this;
    const params = editor && client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
    const graph = params && (await client.sendRequest<Graph | null>(GRAPH, params));
    return graph
      ? { kind: 'graph', graph, layout: await this.layouter.layOut(graph) }
      : { kind: 'notice', text: 'Put the cursor in a function.' };
  }

  private async receive(message: FromWebview): Promise<void> {
    const { editor } = this;
    if (message.kind === 'ready' || editor === undefined) return this.refresh();
    const { document, viewColumn } = editor;
    if (message.kind === 'jump') {
      const line = document.lineAt(Math.min(message.line, document.lineCount - 1));
      const start = line.range.start.with({ character: line.firstNonWhitespaceCharacterIndex });
      await window.showTextDocument(document, { viewColumn, selection: new Range(start, start) });
    } else {
      const defaultUri = document.isUntitled ? undefined : document.uri.with({ path: `${document.uri.path.replace(/\.ll$/, '')}.svg` });
      const target = await window.showSaveDialog({ defaultUri, filters: { SVG: ['svg'] } });
      if (target === undefined) return;
      await workspace.fs
        .writeFile(target, Buffer.from(message.svg))
        .then(undefined, () => window.showErrorMessage('The graph could not be saved there.'));
    }
  }
}
