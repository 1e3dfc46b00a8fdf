/** Runs a task on all of its files, and prints what comes between and after their own output. */
import { SEVERITIES } from '../document/settings';
import { prepareFor } from './engine';
import { type Entry, totalSize } from './entries';
import { MOST_RESULTS, toSarif } from './sarif';
import { type Summary, addTo, emptySummary, grouped, summaryText } from './summary';
import type { Task } from './task';
import { ExitCode, clearProgress, complain, raiseExitCode, write } from './terminal';
import { performAll } from './threads';

export async function runTask(task: Task, entries: readonly Entry[], threads: number): Promise<void> {
  const total = emptySummary(),
    isJson = task.command === 'check' && task.format === 'json';
  let lastPrinted: number | undefined;
  prepareFor(totalSize(entries));
  await performAll(task, entries, threads, (message, index) => {
    if (message.kind === 'exit') return raiseExitCode(message.code);
    if (message.kind === 'summary') return addTo(total, message.summary, MOST_RESULTS);
    if (isJson && message.kind === 'stdout' && index !== lastPrinted) {
      write('stdout', lastPrinted === undefined ? '[' : ',');
      lastPrinted = index;
    }
    write(message.kind, message.text, message.encoding);
  });
  clearProgress();
  if (task.command === 'fix') return;
  if (isJson) write('stdout', lastPrinted === undefined ? '[]\n' : ']\n');
  else if (task.format === 'sarif') printSarif(total);
  else write('stdout', summaryText(total, task.least));
}

function printSarif({ results, bySeverity }: Summary): void {
  const gravest = SEVERITIES.flatMap(severity => results[severity]).slice(0, MOST_RESULTS),
    count = SEVERITIES.reduce((sum, severity) => sum + bySeverity[severity], 0);
  write('stdout', `${JSON.stringify(toSarif(gravest))}\n`);
  if (count > gravest.length)
    complain(`code scanning takes ${grouped(MOST_RESULTS)} results, so only the gravest of ${grouped(count)} are printed`, ExitCode.Fine);
}
