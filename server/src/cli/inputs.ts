import { isUtf8 } from 'node:buffer';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { Document } from '../ide/document';
import type { Settings } from '../ide/settings';
import type { Encoding } from '../syntax/strings';
import { expectWork } from './warm-up';
import { ExitCode, clearProgress, complain, showProgress } from './terminal';

export interface Input {
  readonly path: string;
  readonly document: Document;
  readonly encoding: Encoding;
  /** The byte order mark that the document's text leaves out, as the encoding spells it; or empty. */
  readonly mark: string;
}

const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const BITCODE_MAGIC = ['4243c0de', 'dec0170b'];
const UTF16_MARKS = ['fffe', 'feff'];
/** Just under the longest string that V8 can make. */
const MAX_BYTES = 500 * 2 ** 20;

export function reasonOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}

function filesAt(path: string): string[] {
  if (path === '-' || !statSync(path).isDirectory()) return [path];
  const entries = readdirSync(path, { withFileTypes: true }).toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return entries.flatMap(entry =>
    entry.isDirectory() ? filesAt(join(path, entry.name)) : entry.name.endsWith('.ll') ? [join(path, entry.name)] : [],
  );
}

function read(path: string, settings: Settings): Input {
  if (path !== '-' && statSync(path).size > MAX_BYTES) throw new Error(`irlens reads files of up to ${MAX_BYTES / 2 ** 20} MB`);
  const bytes = readFileSync(path === '-' ? 0 : path);
  if (BITCODE_MAGIC.includes(bytes.toString('hex', 0, 4))) throw new Error('this is LLVM bitcode; turn it into text with llvm-dis');
  if (UTF16_MARKS.includes(bytes.toString('hex', 0, 2))) throw new Error('this is UTF-16 text, which LLVM does not read; save it as UTF-8');
  expectWork(bytes.length);
  // Latin-1 maps bytes to characters one for one, so a file that is not UTF-8 still comes back unchanged.
  const encoding: Encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const mark = BYTE_ORDER_MARK.subarray(0, BYTE_ORDER_MARK.equals(bytes.subarray(0, 3)) ? 3 : 0);
  const onFault = (error: unknown): void =>
    complain(`${path}: internal error, so one function was passed over: ${(error as Error).stack}`, ExitCode.Failed);
  const document = new Document(bytes.toString(encoding, mark.length), { settings, encoding, onFault });
  return { path, document, encoding, mark: mark.toString(encoding) };
}

/** Reads the files one at a time. One that cannot be read is reported, and the others are still done. */
export function* inputsAt(paths: readonly string[], settings: Settings): Generator<Input> {
  const attempt = <Result>(path: string, work: () => Result[]): Result[] => {
    try {
      return work();
    } catch (error) {
      complain(`${path}: ${reasonOf(error)}`, ExitCode.Failed);
      return [];
    }
  };
  const files = paths.flatMap(path => attempt(path, () => filesAt(path)));
  for (const [index, file] of files.entries()) {
    if (files.length > 1) showProgress(`${index + 1}/${files.length} ${file}`);
    yield* attempt(file, () => [read(file, settings)]);
  }
  clearProgress();
}
