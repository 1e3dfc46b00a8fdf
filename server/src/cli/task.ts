/** What a command does to each file. It is plain data, so that a worker thread can be given it. */
import { settingsWithOnly } from '../document/settings';
import type { PassName } from '../passes/finding';
import { type CheckOptions, check } from './check';
import type { Entry } from './entries';
import { type FixOptions, fix } from './fix';
import { readInput } from './input';
import { type Message, Output } from './output';
import { ExitCode } from './terminal';

export type Task = (CheckOptions | FixOptions) & { readonly passes: readonly PassName[] };

/** A file that fails costs only its own results. */
export function perform(task: Task, entry: Entry, send: (message: Message) => void): void {
  const output = new Output(send);
  try {
    const input = readInput(entry, settingsWithOnly(task.passes), output);
    if (input === undefined) return;
    if (task.command === 'check') check(input, task, output);
    else fix(input, task, output);
  } catch (error) {
    output.complain(`${entry.path}: internal error: ${(error as Error).stack}`, ExitCode.Failed);
  }
}
