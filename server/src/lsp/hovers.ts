/** Hovers and inlay hints. */
import {
  type HoverParams,
  type InlayHintParams,
  type MarkupContent,
  MarkupKind,
  ResponseError,
  type ServerCapabilities,
} from 'vscode-languageserver';
import { fileHintsIn } from '../ide/file-hints';
import { hoverAt } from '../ide/hover';
import { toPlainText } from '../ide/markdown';
import { host } from './host';
import { type Server, WITH_PROGRESS } from './server';

export const HOVERS_AND_HINTS: ServerCapabilities = { hoverProvider: WITH_PROGRESS, inlayHintProvider: true };

/** `formats` are those that the client can show, in the order that it likes them. */
export function toMarkup(markdown: string, formats: readonly MarkupKind[] | undefined): MarkupContent {
  return formats?.[0] === MarkupKind.Markdown
    ? { kind: MarkupKind.Markdown, value: markdown }
    : { kind: MarkupKind.PlainText, value: toPlainText(markdown) };
}

export function serveHoversAndHints(server: Server): void {
  const { connection } = server;

  const hints = server.inFile('finding hints', function* (open, { range }: InlayHintParams) {
    return (yield* fileHintsIn(open, range)).map(({ position, label }) => ({ position, label, paddingLeft: true }));
  });
  // After an edit the editor asks again by itself, and Neovim would log an error as a fault.
  connection.languages.inlayHint.on((params, token) =>
    hints(params, token).catch(error => (error instanceof ResponseError && !token.isCancellationRequested ? null : Promise.reject(error))),
  );

  connection.onHover(
    server.inFile('solving the module', function* ({ file, uri }, { position }: HoverParams) {
      const hover = yield* hoverAt(host, file, uri, position);
      return hover && { range: hover.range, contents: toMarkup(hover.markdown, server.client.textDocument?.hover?.contentFormat) };
    }),
  );
}
