/** What a command does to each file. It is plain data, so that a worker thread can be given it. */
import type { Settings } from '../document/settings';
import { type CheckOptions, check } from './check';
import type { Entry } from './entries';
import { type FixOptions, fix } from './fix';
import { readInput } from './input';
import { type Message, Output } from './output';
import { ExitCode } from './terminal';

export type Task = (CheckOptions | FixOptions) & { readonly settings: Settings };

/** A file that fails costs only its own results. */
export function perform(task: Task, entry: Entry, send: (message: Message) => void): void {
  const output = new Output(send);
  try {
    const rules = [...task.settings.rules, entry.config?.rules ?? {}];
    const input = readInput(entry, { settings: { ...task.settings, rules }, isFixedInPlace: task.command === 'fix' }, output);
    if (input === undefined) return;
    if (task.command === 'check') check(input, task, output);
    else fix(input, task, output);
  } catch (error) {
    output.complain(`${entry.path}: internal error: ${(error as Error).stack}`, ExitCode.Failed);
  }
}
