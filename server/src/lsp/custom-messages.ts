/** The messages beyond LSP that the VS Code extension and the server exchange. No other editor needs them. */
import type { TextDocumentPositionParams } from 'vscode-languageserver';

/** To the server: the lines on screen, in every editor that shows the document. */
export const VIEWS = 'irlens/views';
export interface ViewsParams {
  readonly uri: string;
  readonly views: readonly { readonly first: number; readonly last: number }[];
}

/** To a client whose `experimental.irlensStatus` capability is true: the counts for the whole document. */
export const STATUS = 'irlens/status';
export interface StatusParams {
  readonly uri: string;
  readonly errors: number;
  readonly warnings: number;
  readonly information: number;
  readonly hints: number;
  /** How many diagnostics other than hints were published, which in a large file is fewer. */
  readonly shown: number;
  readonly isBusy: boolean;
  /** While they are `waiting` for a save, the passes report nothing new. */
  readonly passes: 'on' | 'off' | 'waiting';
  /** The version of LLVM that the file is read as. */
  readonly version?: string;
}

/** A request for the `Graph` of the function at a position. The answer is null outside a function. */
export const GRAPH = 'irlens/graph';
export type GraphParams = TextDocumentPositionParams;

/** A request for a text `before` and `after` fix-all: of the function at `position`, or else of the whole document. */
export const PREVIEW = 'irlens/preview';
export interface PreviewParams extends Partial<GraphParams> {
  readonly textDocument: GraphParams['textDocument'];
  /** The one pass to apply. */
  readonly pass?: string;
}

/** A request for what the pass at a line of a dump changed: a `title`, and the text `before` and `after`. */
export const PASS_DIFF = 'irlens/passDiff';
export type PassDiffParams = TextDocumentPositionParams;
