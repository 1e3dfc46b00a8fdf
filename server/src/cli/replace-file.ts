import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';

/** Only root may give a file away, and some file systems have no owners or modes. */
const NOT_ALLOWED = new Set(['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP']);

function whereAllowed(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!NOT_ALLOWED.has((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

function writeCopy(descriptor: number, bytes: Buffer, { uid, gid, mode }: fs.Stats): void {
  try {
    fs.writeFileSync(descriptor, bytes);
    whereAllowed(() => fs.fchownSync(descriptor, -1, gid));
    whereAllowed(() => fs.fchownSync(descriptor, uid, -1));
    whereAllowed(() => fs.fchmodSync(descriptor, mode));
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Replaces the file in one step, by renaming a finished copy over it, provided that it still holds `expected`.
 * If this throws, the file is as it was. It returns how many other hard links keep the old text.
 */
export function replaceFile(path: string, expected: Buffer, bytes: Buffer): number {
  const status = fs.statSync(path);
  if (!status.isFile()) throw new Error('it is not a regular file');
  // Renaming over a file takes no notice of its being read-only.
  fs.accessSync(path, fs.constants.W_OK);
  const file = fs.realpathSync.native(path);
  // The copy is not named after the file, whose name may already be as long as a name can be.
  const copy = join(dirname(file), `.irlens-${process.pid}-${threadId}-${Date.now()}`);
  const descriptor = fs.openSync(copy, 'wx', 0o600);
  try {
    writeCopy(descriptor, bytes, status);
    if (!fs.readFileSync(file).equals(expected)) throw new Error('it was changed while irlens was fixing it');
    fs.renameSync(copy, file);
  } catch (error) {
    fs.rmSync(copy, { force: true });
    throw error;
  }
  return status.nlink - 1;
}
