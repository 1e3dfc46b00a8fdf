import { type Connection, WorkDoneProgressReporter } from 'vscode-languageserver';

export type ProgressWindow = Pick<Connection['window'], 'createWorkDoneProgress'>;

/** Milliseconds of work after which the editor shows it. */
const PATIENCE = 1000;

/** Tells the editor of work that has taken long. */
export class Progress {
  /** Whether the user has pressed the button that comes with cancellable work. */
  isCancelled = false;
  private reporter: Promise<WorkDoneProgressReporter | undefined> | undefined = undefined;
  private readonly timer: NodeJS.Timeout;

  /** `given` stands for the `workDoneToken` of a request. Its client cancels the request itself, so that needs no button. */
  constructor(window: ProgressWindow, title: string, isCancellable: boolean, given?: WorkDoneProgressReporter) {
    const begin = async (): Promise<WorkDoneProgressReporter> => {
      if (given !== undefined && !WorkDoneProgressReporter.isNullInstance(given)) {
        given.begin(`irlens: ${title}`);
        return given;
      }
      const created = await window.createWorkDoneProgress();
      created.token.onCancellationRequested(() => (this.isCancelled = true));
      created.begin(`irlens: ${title}`, undefined, undefined, isCancellable);
      return created;
    };
    // An editor may refuse to show it, and the work goes on.
    this.timer = setTimeout(() => (this.reporter = begin().catch(() => undefined)), PATIENCE);
  }

  end(): void {
    clearTimeout(this.timer);
    void this.reporter?.then(reporter => reporter?.done());
  }
}
