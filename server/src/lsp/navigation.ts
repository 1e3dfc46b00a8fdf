/** Definition, references, highlights and rename. */
import { DocumentHighlightKind, LSPErrorCodes, type Location, ResponseError, type ServerCapabilities } from 'vscode-languageserver';
import { mapInSteps } from '../ide/in-steps';
import { type Place, definitionsOf, highlightsAt, occurrenceAt, occurrencesOf, textAt } from '../ide/navigation/names';
import { RenameRefusal, checkRenamable, renameEdits } from '../ide/navigation/rename';
import { sourceAt } from '../ide/reading/debug-info';
import { toTextEdit, toWorkspaceEdit } from './edits';
import { host } from './host';
import { type Server, WITH_PROGRESS } from './server';

export const NAVIGATION: ServerCapabilities = {
  definitionProvider: true,
  referencesProvider: WITH_PROGRESS,
  documentHighlightProvider: true,
  renameProvider: { ...WITH_PROGRESS, prepareProvider: true },
};

const locationOf = (uri: string, place: Place): Location => ({ uri, range: place.chunk.rangeOf(place) });

function rethrow(error: unknown): never {
  throw error instanceof RenameRefusal ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
}

export function serveNavigation(server: Server): void {
  const { connection } = server;

  connection.onDefinition(
    server.inDocument(({ document, uri }, { position }) => {
      const source = sourceAt(host, document, uri, position);
      if (source !== undefined) return [{ uri: source.uri, range: { start: source.position, end: source.position } }];
      const here = occurrenceAt(document, position);
      return here && definitionsOf(document, here).map(place => locationOf(uri, place));
    }),
  );

  connection.onReferences(
    server.inSteps('finding references', function* ({ document, uri }, { position, context }) {
      const here = occurrenceAt(document, position);
      if (here === undefined) return undefined;
      const wanted = (yield* occurrencesOf(document, here.name)).filter(found => context.includeDeclaration || !found.isDefinition);
      return yield* mapInSteps(wanted, found => locationOf(uri, found));
    }),
  );

  connection.onDocumentHighlight(
    server.inDocument(({ document }, { position }) =>
      highlightsAt(document, position).map(found => ({
        range: found.chunk.rangeOf(found),
        kind: found.isDefinition ? DocumentHighlightKind.Write : DocumentHighlightKind.Read,
      })),
    ),
  );

  connection.onPrepareRename(
    server.inDocument(({ document }, { position }) => {
      const here = occurrenceAt(document, position);
      if (here === undefined) return undefined;
      try {
        checkRenamable(document, here.name);
      } catch (error) {
        rethrow(error);
      }
      const text = textAt(here),
        isLabel = here.name.kind === 'local' && !text.startsWith('%');
      return { range: here.chunk.rangeOf(here), placeholder: isLabel ? text : text.slice(1) };
    }),
  );

  connection.onRenameRequest(
    server.inSteps('renaming', function* (open, { position, newName }) {
      const here = occurrenceAt(open.document, position);
      try {
        if (here === undefined) return undefined;
        const edits = yield* renameEdits(open.document, here.name, newName);
        return toWorkspaceEdit(open, yield* mapInSteps(edits, toTextEdit), server.client);
      } catch (error) {
        return rethrow(error);
      }
    }),
  );
}
