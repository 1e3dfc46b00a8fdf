/** Definition, references, highlights and rename. */
import {
  DocumentHighlightKind,
  LSPErrorCodes,
  type Location,
  type Position,
  type ReferenceParams,
  type TextDocumentPositionParams,
  ResponseError,
  type ServerCapabilities,
} from 'vscode-languageserver';
import { mapInSteps } from '../ide/in-steps';
import { type ChunkSpan, definitionsOf, highlightsAt, occurrenceAt, occurrencesOf, textAt } from '../ide/navigation/names';
import { RenameRefusal, checkRenamable, checkRenameEdits, renameEdits } from '../ide/navigation/rename';
import type { TextFile } from '../document/text-file';
import { definitionOutsideLoop } from '../ide/history/navigation';
import { checkVariableAt } from '../ide/navigation/filecheck';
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

const locationOf = (uri: string, place: ChunkSpan): Location => ({ uri, range: place.chunk.rangeOf(place) });

/** The places of the FileCheck variable at a position. */
function variableAt(file: TextFile, position: Position): Record<'definitions' | 'uses', ChunkSpan[]> | undefined {
  const chunk = file.chunkAtLine(position.line),
    variable = file.testText.length === 0 ? undefined : checkVariableAt(file.testText, chunk, chunk.offsetAt(position));
  const spansOf = (kind: 'definitions' | 'uses'): ChunkSpan[] =>
    variable![kind].map(({ piece, start, end }) => ({ chunk: piece, start, end }));
  return variable && { definitions: spansOf('definitions'), uses: spansOf('uses') };
}

function rethrow(error: unknown): never {
  throw error instanceof RenameRefusal ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
}

export function serveNavigation(server: Server): void {
  const { connection } = server;

  connection.onDefinition(
    server.inFile('finding the definition', function* ({ file, uri }, { position }: TextDocumentPositionParams) {
      const variable = variableAt(file, position),
        document = file.documentAt(position.line);
      if (variable !== undefined || document === undefined) return variable?.definitions.map(place => locationOf(uri, place));
      const source = sourceAt(host, document, uri, position);
      if (source !== undefined) return [{ uri: source.uri, range: { start: source.position, end: source.position } }];
      const here = occurrenceAt(document, position);
      if (here === undefined) return undefined;
      const own = definitionsOf(document, here);
      return (own.length > 0 ? own : yield* definitionOutsideLoop(file, here)).map(place => locationOf(uri, place));
    }),
  );

  connection.onReferences(
    server.inFile('finding references', function* ({ file, uri }, { position, context }: ReferenceParams) {
      const variable = variableAt(file, position),
        document = file.documentAt(position.line);
      if (variable !== undefined)
        return [...(context.includeDeclaration ? variable.definitions : []), ...variable.uses].map(place => locationOf(uri, place));
      const here = document && occurrenceAt(document, position);
      if (here === undefined) return undefined;
      const wanted = (yield* occurrencesOf(document!, here.name)).filter(found => context.includeDeclaration || !found.isDefinition);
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
    server.inSteps('renaming', function* ({ open, document }, { position, newName }) {
      const here = occurrenceAt(document, position);
      try {
        if (here === undefined) return undefined;
        const edits = yield* renameEdits(document, here.name, newName),
          inChecks = checkRenameEdits(open.file, here, edits);
        open.expect(edits);
        return toWorkspaceEdit(open, yield* mapInSteps([...edits, ...inChecks], toTextEdit), server.client);
      } catch (error) {
        return rethrow(error);
      }
    }),
  );
}
