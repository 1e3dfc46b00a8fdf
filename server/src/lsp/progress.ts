import type { Connection, WorkDoneProgressServerReporter } from 'vscode-languageserver';

export type ProgressWindow = Pick<Connection['window'], 'createWorkDoneProgress'>;

/** Milliseconds of work after which the editor shows it. */
const PATIENCE = 1000;

/** Tells the editor of work that has taken long. */
export class Progress {
  /** Whether the user has pressed the button that comes with cancellable work. */
  isCancelled = false;
  private reporter: Promise<WorkDoneProgressServerReporter | undefined> | undefined = undefined;
  private readonly timer: NodeJS.Timeout;

  constructor(window: ProgressWindow, title: string, isCancellable: boolean) {
    const begin = (reporter: WorkDoneProgressServerReporter): WorkDoneProgressServerReporter => {
      reporter.token.onCancellationRequested(() => (this.isCancelled = true));
      reporter.begin(`irlens: ${title}`, undefined, undefined, isCancellable);
      return reporter;
    };
    // An editor may refuse to show it, and the work goes on.
    this.timer = setTimeout(() => (this.reporter = window.createWorkDoneProgress().then(begin, () => undefined)), PATIENCE);
  }

  end(): void {
    clearTimeout(this.timer);
    void this.reporter?.then(reporter => reporter?.done());
  }
}
