import { type CancellationToken, LSPErrorCodes, ResponseError, type WorkDoneProgressReporter } from 'vscode-languageserver';
import type { Steps } from '../document/steps';
import { Progress, type ProgressWindow } from './progress';
import { type Scheduler, type Slice, runSlice } from '../document/scheduler';

/** The work for one request. */
export interface Job<Result> {
  /** What the user is told when it takes long. */
  readonly title: string;
  readonly steps: Steps<Result>;
  readonly token: CancellationToken;
  /** For the request's `workDoneToken`. */
  readonly reporter?: WorkDoneProgressReporter;
  /** Whether the text or the settings are no longer those that the steps began with. */
  isOutdated(): boolean;
}

/** Does the first slice now and the rest in turn with other work. It rejects, and does no more, once the result is not wanted. */
export function runJob<Result>(
  scheduler: Scheduler,
  window: ProgressWindow,
  { title, steps, token, reporter, isOutdated }: Job<Result>,
): Promise<Result> {
  const progress = new Progress(window, title, true, reporter);
  return new Promise<Result>((resolve, reject) => {
    const slice: Slice = isOver => {
      if (token.isCancellationRequested || progress.isCancelled)
        return reject(new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled.'));
      if (isOutdated()) return reject(new ResponseError(LSPErrorCodes.ContentModified, 'The text has changed.'));
      try {
        let step = steps.next();
        while (!step.done && !isOver()) step = steps.next();
        if (step.done) resolve(step.value);
        else scheduler.add(slice);
      } catch (error) {
        reject(error);
      }
    };
    runSlice(slice);
  }).finally(() => progress.end());
}
