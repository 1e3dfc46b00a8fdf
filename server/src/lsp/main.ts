/** The language server, on standard input and output. */
import { TextDocumentSyncKind } from 'vscode-languageserver/node';
import { version } from '../../../package.json';
import { OpenFile } from '../document/open-file';
import { Scheduler } from '../document/scheduler';
import { codeActionCapabilities, serveCodeActions } from './code-actions';
import { COMPLETION, serveCompletion } from './completion';
import { Configuration } from './configuration';
import { VIEWS, type ViewsParams } from './custom-messages';
import { FORMATTING, serveFormatting } from './formatting';
import { HISTORY, serveHistory } from './history';
import { HOVERS_AND_HINTS, serveHoversAndHints } from './hovers';
import { releaseMemorySoon } from './memory';
import { NAVIGATION, serveNavigation } from './navigation';
import { Publisher } from './publisher';
import { Server } from './server';
import { STRUCTURE, serveStructure } from './structure';
import { connect } from './transport';
import { serveViews } from './views';

export function startServer(): void {
  const scheduler = new Scheduler(),
    connection = connect(scheduler);
  const server = new Server(connection, scheduler);
  const configuration = new Configuration(server),
    publisher = new Publisher(server);

  connection.onInitialize(({ capabilities, initializationOptions }) => {
    server.client = capabilities;
    configuration.initialise(initializationOptions);
    return {
      serverInfo: { name: 'irlens', version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        ...HOVERS_AND_HINTS,
        ...codeActionCapabilities(capabilities),
        ...FORMATTING,
        ...NAVIGATION,
        ...STRUCTURE,
        ...COMPLETION,
        ...HISTORY,
      },
    };
  });

  connection.onInitialized(() => configuration.start());

  followDocuments(server, scheduler, configuration, publisher);
  serveHoversAndHints(server);
  serveCodeActions(server);
  serveFormatting(server);
  serveNavigation(server);
  serveStructure(server);
  serveCompletion(server);
  serveViews(server);
  serveHistory(server);
  connection.listen();
}

function followDocuments(server: Server, scheduler: Scheduler, configuration: Configuration, publisher: Publisher): void {
  const { connection, files } = server;
  connection.onDidOpenTextDocument(({ textDocument: { uri, version: textVersion, text } }) => {
    files.get(uri)?.close();
    files.set(uri, new OpenFile(uri, textVersion, text, configuration.settingsFor(uri), scheduler, publisher));
  });

  connection.onDidChangeTextDocument(({ textDocument, contentChanges }) => {
    const open = files.get(textDocument.uri);
    open?.change(textDocument.version, contentChanges);
    const [change] = contentChanges;
    if (open !== undefined && contentChanges.length === 1 && 'range' in change) server.notePlace(open, change.range.start.line);
  });

  connection.onDidSaveTextDocument(({ textDocument: { uri } }) => {
    files.get(uri)?.configure(configuration.settingsFor(uri));
    files.get(uri)?.save();
  });

  connection.onDidCloseTextDocument(({ textDocument: { uri } }) => {
    const closed = files.get(uri);
    if (closed === undefined) return;
    closed.close();
    files.delete(uri);
    // Closing a small file is not worth a pause in a large one.
    if ([...files.values()].every(({ file }) => file.lineCount <= closed.file.lineCount)) releaseMemorySoon(server.fault);
    publisher.withdraw(uri);
  });

  connection.onNotification(VIEWS, ({ uri, views }: ViewsParams) => {
    server.reportsViews = true;
    files.get(uri)?.look(views);
  });
}
