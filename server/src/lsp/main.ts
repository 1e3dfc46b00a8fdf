/** The language server, on standard input and output. */
import { DidChangeConfigurationNotification, MarkupKind, TextDocumentSyncKind } from 'vscode-languageserver/node';
import { version } from '../../../package.json';
import { hintsIn } from '../ide/hints';
import { hoverAt } from '../ide/hover';
import { lineCountOf } from '../ide/navigation/outline';
import { errorCount, publishedReports } from '../document/reports';
import { DEFAULT_SETTINGS, readSettings } from '../document/settings';
import { CODE_ACTIONS, serveCodeActions } from './code-actions';
import { COMPLETION, serveCompletion } from './completion';
import { STATUS, type StatusParams, VIEWS, type ViewsParams } from './custom-messages';
import { toDiagnostic } from './diagnostics';
import { FORMATTING, serveFormatting } from './formatting';
import { host } from './host';
import { releaseMemorySoon } from './memory';
import { NAVIGATION, serveNavigation } from './navigation';
import { type DocumentListener, OpenDocument } from './open-document';
import { Progress } from './progress';
import { Scheduler } from './scheduler';
import { Server, WITH_PROGRESS } from './server';
import { STRUCTURE, serveStructure } from './structure';
import { connect } from './transport';
import { serveViews } from './views';

const scheduler = new Scheduler(),
  connection = connect(scheduler);
const server = new Server(connection, scheduler),
  { documents } = server;
let settings = DEFAULT_SETTINGS;
/** A client that reports its views knows better than the ranges for which it wants hints. */
let reportsViews = false;

/** By document, for a client that has no status of its own to show. */
const analyses = new Map<string, Progress>();

function showAnalysis(uri: string, isWorking: boolean): void {
  if (isWorking === analyses.has(uri)) return;
  if (isWorking) return void analyses.set(uri, new Progress(connection.window, 'analysing', false));
  analyses.get(uri)!.end();
  analyses.delete(uri);
}

function fault(error: unknown): void {
  connection.console.error(`irlens failed: ${error instanceof Error ? error.stack : String(error)}`);
}

const listener: DocumentListener = {
  publish({ uri, version: documentVersion, document, views, isWorking }) {
    const diagnostics = publishedReports(document, views).map(report => toDiagnostic(report, uri));
    connection.sendDiagnostics({ uri, version: documentVersion, diagnostics }).catch(fault);
    if (server.client.experimental?.irlensStatus !== true) return showAnalysis(uri, isWorking);
    const errors = errorCount(document);
    const status: StatusParams = {
      uri,
      errors,
      findings: document.findingCount,
      shown: diagnostics.length,
      // With errors, what is left may wait until the user has mended them.
      isBusy: isWorking || (document.backlog > 0 && errors === 0),
    };
    connection.sendNotification(STATUS, status).catch(fault);
  },
  analysed() {
    if (server.client.workspace?.inlayHint?.refreshSupport) connection.languages.inlayHint.refresh().catch(fault);
  },
  fault,
};

function configure(section: unknown): void {
  const latest = readSettings(section);
  if (JSON.stringify(latest) === JSON.stringify(settings)) return;
  settings = latest;
  for (const open of documents.values()) open.configure(settings);
}

const fetchSettings = (): void =>
  void connection.workspace.getConfiguration('irlens').then(section => section && configure(section), fault);

connection.onInitialize(({ capabilities, initializationOptions }) => {
  server.client = capabilities;
  configure(initializationOptions);
  return {
    serverInfo: { name: 'irlens', version },
    capabilities: {
      textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
      hoverProvider: WITH_PROGRESS,
      inlayHintProvider: true,
      ...CODE_ACTIONS,
      ...FORMATTING,
      ...NAVIGATION,
      ...STRUCTURE,
      ...COMPLETION,
    },
  };
});

connection.onInitialized(() => {
  if (server.client.workspace?.didChangeConfiguration?.dynamicRegistration) {
    connection.client.register(DidChangeConfigurationNotification.type, { section: 'irlens' }).catch(fault);
  }
  if (server.client.workspace?.configuration) fetchSettings();
});

connection.onDidChangeConfiguration(change => {
  if (change.settings?.irlens !== undefined) configure(change.settings.irlens);
  else if (server.client.workspace?.configuration) fetchSettings();
});

connection.onDidOpenTextDocument(({ textDocument }) => {
  documents.get(textDocument.uri)?.close();
  documents.set(textDocument.uri, new OpenDocument(textDocument, settings, scheduler, listener));
});

connection.onDidChangeTextDocument(({ textDocument, contentChanges }) =>
  documents.get(textDocument.uri)?.change(textDocument.version, contentChanges),
);
connection.onDidSaveTextDocument(({ textDocument }) => documents.get(textDocument.uri)?.save());

connection.onDidCloseTextDocument(({ textDocument: { uri } }) => {
  const closed = documents.get(uri);
  if (closed === undefined) return;
  closed.close();
  documents.delete(uri);
  // Closing a small file is not worth a pause in a large one.
  if ([...documents.values()].every(({ document }) => lineCountOf(document) <= lineCountOf(closed.document))) releaseMemorySoon(fault);
  showAnalysis(uri, false);
  connection.sendDiagnostics({ uri, diagnostics: [] }).catch(fault);
});

connection.onNotification(VIEWS, ({ uri, views }: ViewsParams) => {
  reportsViews = true;
  documents.get(uri)?.look(views);
});

connection.languages.inlayHint.on(
  server.inDocument((open, { range }) => {
    if (!reportsViews) open.look([{ first: range.start.line, last: range.end.line }]);
    return hintsIn(open.document, range).map(({ position, label }) => ({ position, label, paddingLeft: true }));
  }),
);

connection.onHover(
  server.inSteps('solving the module', function* ({ document, uri }, { position }) {
    const hover = yield* hoverAt(host, document, uri, position);
    return hover && { range: hover.range, contents: { kind: MarkupKind.Markdown, value: hover.markdown } };
  }),
);

serveCodeActions(server);
serveFormatting(server);
serveNavigation(server);
serveStructure(server);
serveCompletion(server);
serveViews(server);
connection.listen();
