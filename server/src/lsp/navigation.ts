/** Definition, references, highlights and rename. */
import { DocumentHighlightKind, LSPErrorCodes, type Location, ResponseError, type ServerCapabilities } from 'vscode-languageserver';
import { type Place, definitionsOf, highlightsAt, occurrenceAt, occurrencesOf, textAt } from '../ide/navigation/names';
import { RenameRefusal, checkRenamable, renameEdits } from '../ide/navigation/rename';
import { sourceAt } from '../ide/reading/debug-info';
import { toWorkspaceEdit } from './edits';
import { host } from './host';
import type { Server } from './server';

export const NAVIGATION: ServerCapabilities = {
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
  renameProvider: { prepareProvider: true },
};

const locationOf = (uri: string, place: Place): Location => ({ uri, range: place.chunk.rangeOf(place) });

function unlessRefused<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof RenameRefusal ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
  }
}

export function serveNavigation(server: Server): void {
  const { connection } = server;

  connection.onDefinition(
    server.inDocument(({ document, uri }, { position }) => {
      const source = sourceAt(host, document, uri, position);
      if (source !== undefined) return [{ uri: source.uri, range: { start: source.position, end: source.position } }];
      const here = occurrenceAt(document, position);
      return here && definitionsOf(document, here.name).map(place => locationOf(uri, place));
    }),
  );

  connection.onReferences(
    server.inDocument(({ document, uri }, { position, context }) => {
      const here = occurrenceAt(document, position);
      return (
        here &&
        occurrencesOf(document, here.name)
          .filter(found => context.includeDeclaration || !found.isDefinition)
          .map(found => locationOf(uri, found))
      );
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
      unlessRefused(() => checkRenamable(document, here.name));
      const text = textAt(here),
        isLabel = here.name.kind === 'local' && !text.startsWith('%');
      return { range: here.chunk.rangeOf(here), placeholder: isLabel ? text : text.slice(1) };
    }),
  );

  connection.onRenameRequest(
    server.inDocument((open, { position, newName }) => {
      const here = occurrenceAt(open.document, position);
      return (
        here &&
        toWorkspaceEdit(
          open,
          unlessRefused(() => renameEdits(open.document, here.name, newName)),
          server.client,
        )
      );
    }),
  );
}
