// The part of the benchmark for a pass dump: moving through it, and a function's history.
import type { CodeLens } from 'vscode-languageserver';
import type { Places } from './places';
import type { Session } from './session';
import { repeated, report, reportTimes, timed } from './timing';

export async function dump(session: Session, { values }: Places): Promise<void> {
  let lenses: CodeLens[] = [];
  await session.reportLong('code lenses', async () => (lenses = (await session.ask('textDocument/codeLens', undefined)) as CodeLens[]));
  if (lenses.length === 0) return;
  await session.reportLong('outline', () => session.ask('textDocument/documentSymbol', undefined));
  await session.reportLong('folding', () => session.ask('textDocument/foldingRange', undefined));
  const each = (work: (run: number) => Promise<unknown>): Promise<number[]> => repeated(values.length, run => timed(() => work(run)));
  const lensAt = (run: number): CodeLens => lenses[Math.floor((run / values.length) * lenses.length)];
  reportTimes("a lens's title", await each(run => session.editor.connection.sendRequest('codeLens/resolve', lensAt(run))));
  reportTimes('scrolling to a section, to its hints', await each(run => session.ask('textDocument/inlayHint', values[run])));
  reportTimes('a hover with history', await each(run => session.ask('textDocument/hover', values[run])));
  reportTimes('keystroke, to errors', await each(run => session.replace(values[run], 0, '?')));
  report('memory', session.megabytes, 'MB');
}
