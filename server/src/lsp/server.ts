import type {
  CancellationToken,
  ClientCapabilities,
  Connection,
  TextDocumentIdentifier,
  WorkDoneProgressReporter,
} from 'vscode-languageserver';
import { lineCountOf } from '../ide/navigation/outline';
import { type Steps, completed } from '../document/steps';
import { runJob } from './jobs';
import type { OpenDocument } from './open-document';
import type { Scheduler } from './scheduler';

/** Nothing takes long in a document of this size, so requests are answered in order and no edit cancels one. */
const MOST_LINES_UNSLICED = 1000;

/** The options of a feature that `inSteps` serves. */
export const WITH_PROGRESS = { workDoneProgress: true };

interface AboutDocument {
  readonly textDocument: TextDocumentIdentifier;
}

/** What the handlers share. */
export class Server {
  readonly documents = new Map<string, OpenDocument>();
  client: ClientCapabilities = {};

  constructor(
    readonly connection: Connection,
    private readonly scheduler: Scheduler,
  ) {}

  /** A handler for a request about a document, which answers null where that is not open or `answer` has nothing. */
  inDocument<Params extends AboutDocument, Result>(
    answer: (open: OpenDocument, params: Params) => Result | undefined,
  ): (params: Params) => Result | null {
    return params => {
      const open = this.documents.get(params.textDocument.uri);
      return (open && answer(open, params)) ?? null;
    };
  }

  /** The same, for an answer that may take long. */
  inSteps<Params extends AboutDocument, Result>(
    title: string,
    answer: (open: OpenDocument, params: Params) => Steps<Result | undefined>,
  ): (params: Params, token: CancellationToken, reporter?: WorkDoneProgressReporter) => Promise<Result | null> {
    return async (params, token, reporter) => {
      const open = this.documents.get(params.textDocument.uri);
      return (open && (await this.run(open, title, answer(open, params), token, reporter))) ?? null;
    };
  }

  async run<Result>(
    open: OpenDocument,
    title: string,
    steps: Steps<Result>,
    token: CancellationToken,
    reporter?: WorkDoneProgressReporter,
  ): Promise<Result> {
    if (lineCountOf(open.document) <= MOST_LINES_UNSLICED) return completed(steps);
    const { epoch } = open;
    return runJob(this.scheduler, this.connection.window, { title, steps, token, reporter, isOutdated: () => open.epoch !== epoch });
  }
}
