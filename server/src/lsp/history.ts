/** The code lenses of a pass dump. Only the VS Code extension has the commands that they run. */
import type { CodeLens, ServerCapabilities } from 'vscode-languageserver';
import { type LensKind, lensAt, lensLinesOf, passDiffAt } from '../ide/history/changes';
import { PASS_DIFF, type PassDiffParams } from './custom-messages';
import type { Server } from './server';

export const HISTORY: ServerCapabilities = { codeLensProvider: { resolveProvider: true } };

interface LensData {
  readonly uri: string;
  readonly kind: LensKind;
}

export function serveHistory(server: Server): void {
  const { connection } = server;

  connection.onCodeLens(
    server.inFile('reading the dump', function* ({ file, uri }) {
      const kinds: LensKind[] = server.isExtension ? ['changes', 'previous', 'next'] : ['changes'];
      return (yield* lensLinesOf(file)).flatMap(line => {
        const start = { line, character: 0 };
        return kinds.map((kind): CodeLens => ({ range: { start, end: start }, data: { uri, kind } satisfies LensData }));
      });
    }),
  );

  connection.onCodeLensResolve(async (lens, token) => {
    const { uri, kind } = lens.data as LensData,
      open = server.files.get(uri);
    if (open === undefined) return lens;
    const { title, goesTo, comparesAt } = await server.run(
      open,
      'comparing versions',
      lensAt(open.file, lens.range.start.line, kind),
      token,
    );
    const line = goesTo ?? comparesAt;
    if (line === undefined || !server.isExtension) return { ...lens, command: { title, command: '' } };
    return {
      ...lens,
      command: { title, command: goesTo === undefined ? 'irlens.showPassDiff' : 'irlens.goToLine', arguments: [uri, line] },
    };
  });

  connection.onRequest(
    PASS_DIFF,
    server.inFile('comparing versions', ({ file }, { position }: PassDiffParams) => passDiffAt(file, position.line)),
  );
}
