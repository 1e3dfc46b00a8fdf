/** The requests behind the extension's two views. */
import { graphAt } from '../ide/views/graph';
import { previewOf } from '../ide/views/preview';
import { PASS_NAMES } from '../passes/finding';
import { GRAPH, type GraphParams, PREVIEW, type PreviewParams } from './custom-messages';
import { host } from './host';
import type { Server } from './server';

export function serveViews(server: Server): void {
  server.connection.onRequest(
    GRAPH,
    server.inDocument(({ document }, { position }: GraphParams) => graphAt(host, document, position)),
  );
  server.connection.onRequest(
    PREVIEW,
    server.inFile('optimising', ({ file }, { position, pass }: PreviewParams) =>
      previewOf(
        file,
        position,
        PASS_NAMES.find(name => name === pass),
      ),
    ),
  );
}
