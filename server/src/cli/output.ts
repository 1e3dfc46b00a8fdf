/** What the work on one file prints. It is plain data, so that a worker thread can hand it to the main one. */
import type { Encoding } from '../syntax/strings';
import type { Summary } from './summary';
import { type ExitCode, complaint } from './terminal';

export type Message =
  | { readonly kind: 'stdout' | 'stderr'; readonly text: string; readonly encoding: Encoding }
  | { readonly kind: 'exit'; readonly code: ExitCode }
  | { readonly kind: 'summary'; readonly summary: Summary };

const BATCH = 1 << 16;

export class Output {
  constructor(readonly send: (message: Message) => void) {}

  /** Prints in batches: each write is a system call, and one string of it all would double the memory. */
  print(pieces: Iterable<string>, kind: 'stdout' | 'stderr' = 'stdout', encoding: Encoding = 'utf8'): void {
    let text = '';
    for (const piece of pieces) {
      text += piece;
      if (text.length < BATCH) continue;
      this.send({ kind, text, encoding });
      text = '';
    }
    if (text !== '') this.send({ kind, text, encoding });
  }

  complain(message: string, code: ExitCode): void {
    this.print([complaint(message)], 'stderr');
    this.send({ kind: 'exit', code });
  }
}
