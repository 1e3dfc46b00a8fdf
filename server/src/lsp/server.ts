import type {
  CancellationToken,
  ClientCapabilities,
  Connection,
  Position,
  Range,
  TextDocumentIdentifier,
  WorkDoneProgressReporter,
} from 'vscode-languageserver';
import type { Document } from '../document/document';
import type { OpenFile } from '../document/open-file';
import type { Scheduler } from '../document/scheduler';
import { type Steps, completed } from '../document/steps';
import { runJob } from './jobs';

/** Nothing takes long in a document of this size, so requests are answered in order and no edit cancels one. */
const MOST_LINES_UNSLICED = 1000;
/** A longer range is not what the user sees, but all that the editor holds. */
const MOST_LINES_IN_VIEW = 400;
const LINES_AROUND_CURSOR = 80;

/** The options of a feature that `inSteps` serves. */
export const WITH_PROGRESS = { workDoneProgress: true };

interface AboutFile {
  readonly textDocument: TextDocumentIdentifier;
  readonly position?: Position;
  readonly range?: Range;
}

/** The module that a request is about. */
export interface Target {
  readonly open: OpenFile;
  readonly uri: string;
  readonly document: Document;
}

type Handler<Params, Result> = (params: Params, token: CancellationToken, reporter?: WorkDoneProgressReporter) => Promise<Result | null>;

/** What the handlers share. */
export class Server {
  readonly files = new Map<string, OpenFile>();
  client: ClientCapabilities = {};
  /** A client that reports its views knows better than the places of its requests. */
  reportsViews = false;
  readonly fault = (error: unknown): void =>
    this.connection.console.error(`irlens failed: ${error instanceof Error ? error.stack : String(error)}`);

  constructor(
    readonly connection: Connection,
    private readonly scheduler: Scheduler,
  ) {}

  /** Whether the client is irlens's own VS Code extension. */
  get isExtension(): boolean {
    return this.client.experimental?.irlensStatus === true;
  }

  /** The view follows the user's requests and edits. */
  notePlace(open: OpenFile, first: number, last = first): void {
    if (this.reportsViews || last - first > MOST_LINES_IN_VIEW) return;
    if (last > first) open.look([{ first, last }]);
    else if (!open.views.some(view => view.first <= first && first <= view.last))
      open.look([{ first: Math.max(0, first - LINES_AROUND_CURSOR), last: first + LINES_AROUND_CURSOR }], false);
  }

  /** The module at the request's place, or without a place the first. */
  targetOf(params: AboutFile): Target | undefined {
    const open = this.fileOf(params),
      line = (params.position ?? params.range?.start)?.line;
    const [document] = line === undefined ? (open?.file.documents() ?? []) : [open?.file.documentAt(line)];
    return open && document && { open, uri: open.uri, document };
  }

  /** A handler for a request about a module, which answers null where there is none or `answer` has nothing. */
  inDocument<Params extends AboutFile, Result>(
    answer: (target: Target, params: Params) => Result | undefined,
  ): (params: Params) => Result | null {
    return params => {
      const target = this.targetOf(params);
      return (target && answer(target, params)) ?? null;
    };
  }

  /** The same, for an answer that may take long. */
  inSteps<Params extends AboutFile, Result>(
    title: string,
    answer: (target: Target, params: Params) => Steps<Result | undefined>,
  ): Handler<Params, Result> {
    return async (params, token, reporter) => {
      const target = this.targetOf(params);
      return (target && (await this.run(target.open, title, answer(target, params), token, reporter))) ?? null;
    };
  }

  /** The same, for a request about all the modules of a file. */
  inFile<Params extends AboutFile, Result>(
    title: string,
    answer: (open: OpenFile, params: Params) => Steps<Result | undefined>,
  ): Handler<Params, Result> {
    return async (params, token, reporter) => {
      const open = this.fileOf(params);
      return (open && (await this.run(open, title, answer(open, params), token, reporter))) ?? null;
    };
  }

  async run<Result>(
    open: OpenFile,
    title: string,
    steps: Steps<Result>,
    token: CancellationToken,
    reporter?: WorkDoneProgressReporter,
  ): Promise<Result> {
    if (open.file.lineCount <= MOST_LINES_UNSLICED) return completed(steps);
    const { epoch } = open;
    return runJob(this.scheduler, this.connection.window, { title, steps, token, reporter, isOutdated: () => open.epoch !== epoch });
  }

  fileOf({ textDocument, position, range }: AboutFile): OpenFile | undefined {
    const open = this.files.get(textDocument.uri),
      start = position ?? range?.start;
    if (open !== undefined && start !== undefined) this.notePlace(open, start.line, range?.end.line);
    return open;
  }
}
