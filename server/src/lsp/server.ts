import type { ClientCapabilities, Connection, TextDocumentIdentifier } from 'vscode-languageserver';
import type { OpenDocument } from './open-document';

/** What the handlers share. */
export class Server {
  readonly documents = new Map<string, OpenDocument>();
  client: ClientCapabilities = {};

  constructor(readonly connection: Connection) {}

  /** A handler for a request about a document, which answers null where that is not open or `answer` has nothing. */
  inDocument<Params extends { textDocument: TextDocumentIdentifier }, Result>(
    answer: (open: OpenDocument, params: Params) => Result | undefined,
  ): (params: Params) => Result | null {
    return params => {
      const open = this.documents.get(params.textDocument.uri);
      return (open && answer(open, params)) ?? null;
    };
  }
}
