import { clearProgress } from './terminal';

const BATCH = 1 << 16;

/** Writes in batches: each write is a system call, and one string of it all would double the memory. */
export function print(pieces: Iterable<string>, stream: NodeJS.WriteStream, encoding: BufferEncoding = 'utf8'): void {
  let batch = '';
  const flush = (): void => {
    clearProgress();
    stream.write(batch, encoding);
    batch = '';
  };
  for (const piece of pieces) if ((batch += piece).length >= BATCH) flush();
  if (batch !== '') flush();
}
