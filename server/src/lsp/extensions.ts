/** The notifications beyond LSP that the VS Code extension and the server exchange. No other editor needs them. */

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
  readonly findings: number;
  /** How many diagnostics were published, which in a large file is fewer. */
  readonly shown: number;
  readonly isBusy: boolean;
}
