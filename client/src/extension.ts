import { type ExtensionContext, type TextDocument, Uri, commands, window, workspace } from 'vscode';
import {
  type ClientCapabilities,
  DidSaveTextDocumentNotification,
  LanguageClient,
  type Middleware,
  State,
  TransportKind,
} from 'vscode-languageclient/node';
import { STATUS, type StatusParams, VIEWS, type ViewsParams } from '../../server/src/lsp/custom-messages';
import { CursorKeeper } from './cursor-keeper';
import { GraphPanel } from './graph/panel';
import { OversizedFiles } from './oversized-files';
import { registerGoToLine, withWorkingLinks } from './places';
import { Previews } from './previews';
import { handleDiagnostics, isEditable, registerManual } from './problems';
import { StatusItem } from './status-item';

const LANGUAGE = 'llvm';
/** Milliseconds to let scrolling, or a document's dirty flag, settle. */
const SETTLE = 50;

let client: LanguageClient | undefined;

/** As an untitled copy, so that trying the fixes changes nothing in the installed extension. */
async function openExample({ extensionUri }: ExtensionContext): Promise<void> {
  const bytes = await workspace.fs.readFile(Uri.joinPath(extensionUri, 'examples/tour.ll'));
  await window.showTextDocument(await workspace.openTextDocument({ language: LANGUAGE, content: new TextDecoder().decode(bytes) }));
}

const middlewareWith = (cursors: CursorKeeper): Middleware => ({
  handleDiagnostics,
  async provideHover(document, position, token, next) {
    const hover = await next(document, position, token);
    return hover && withWorkingLinks(hover, document.uri);
  },
  async resolveCodeAction(action, token, next) {
    const resolved = await next(action, token);
    for (const [uri, edits] of resolved?.edit?.entries() ?? []) cursors.expect(uri, edits);
    return resolved;
  },
  async provideDocumentFormattingEdits(document, options, token, next) {
    const edits = await next(document, options, token);
    cursors.expect(document.uri, edits ?? []);
    return edits;
  },
});

export async function activate(context: ExtensionContext): Promise<void> {
  const cursors = new CursorKeeper();
  const server = { module: context.asAbsolutePath('dist/irlens.js'), args: ['lsp'], transport: TransportKind.stdio };
  const languageClient = (client = new LanguageClient('irlens', 'irlens', server, {
    documentSelector: [{ language: LANGUAGE }],
    initializationOptions: () => workspace.getConfiguration('irlens'),
    middleware: middlewareWith(cursors),
  }));
  languageClient.registerFeature({
    fillClientCapabilities: (capabilities: ClientCapabilities) => void (capabilities.experimental = { irlensStatus: true }),
    initialize() {},
    clear() {},
    getState: () => ({ kind: 'static' }),
  });

  const uriOf = (document: TextDocument): string => languageClient.code2ProtocolConverter.asUri(document.uri);
  const isServed = (document: TextDocument): boolean =>
    document.languageId === LANGUAGE && !document.isClosed && languageClient.isRunning();

  let viewsTimer: NodeJS.Timeout | undefined;
  const reportViews = (): void => {
    clearTimeout(viewsTimer);
    viewsTimer = setTimeout(() => {
      const editors = window.visibleTextEditors;
      for (const document of new Set(editors.map(editor => editor.document).filter(isServed))) {
        const ranges = editors.filter(editor => editor.document === document).flatMap(editor => editor.visibleRanges);
        const params: ViewsParams = {
          uri: uriOf(document),
          views: ranges.map(({ start, end }) => ({ first: start.line, last: end.line })),
        };
        void languageClient.sendNotification(VIEWS, params);
      }
    }, SETTLE);
  };

  // When a compiler writes the file again, or undo returns to the saved text, there is no save to run the passes.
  const reportIfSaved = (document: TextDocument): void =>
    void setTimeout(() => {
      if (!isServed(document) || document.isDirty) return;
      void languageClient.sendNotification(DidSaveTextDocumentNotification.type, { textDocument: { uri: uriOf(document) } });
    }, SETTLE);

  const status = new StatusItem(LANGUAGE),
    previews = new Previews(languageClient);
  const graph = new GraphPanel(languageClient, context.extensionUri, LANGUAGE);
  context.subscriptions.push(
    status,
    cursors,
    new OversizedFiles(languageClient, context.asAbsolutePath('dist/irlens.js')),
    registerGoToLine(),
    registerManual(context),
    graph,
    previews,
    commands.registerCommand('irlens.openExample', () => openExample(context)),
    commands.registerCommand('irlens.showGraph', () => graph.show()),
    commands.registerCommand('irlens.previewFunction', () => previews.show('function')),
    commands.registerCommand('irlens.previewFile', () => previews.show('file')),
    commands.registerCommand('irlens.showPassDiff', (uri: string, line: number) => previews.showPass(uri, line)),
    languageClient.onNotification(STATUS, (params: StatusParams) => {
      if (isEditable(Uri.parse(params.uri))) status.update(params);
      // A status follows every edit, save and change of settings.
      graph.refreshSoon();
    }),
    languageClient.onDidChangeState(({ newState }) => newState === State.Running && reportViews()),
    window.onDidChangeTextEditorVisibleRanges(reportViews),
    window.onDidChangeVisibleTextEditors(reportViews),
    workspace.onDidOpenTextDocument(reportViews),
    workspace.onDidChangeTextDocument(
      ({ document, contentChanges }) => contentChanges.length > 0 && isServed(document) && reportIfSaved(document),
    ),
  );
  await languageClient.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
