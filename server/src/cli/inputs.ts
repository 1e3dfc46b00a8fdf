import { isUtf8 } from 'node:buffer';
import { fstatSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { Document } from '../document/document';
import type { Settings } from '../document/settings';
import type { Encoding } from '../syntax/strings';
import { prepareFor } from './engine';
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

/** A file to read, or a path that could not be looked at. */
export interface Entry {
  readonly path: string;
  /** 0 where it is not known, as for a pipe. */
  readonly size: number;
  readonly error?: unknown;
}

export function entriesAt(path: string, isLink = false): Entry[] {
  try {
    const status = path === '-' ? fstatSync(0) : statSync(path);
    checkSize(status.size);
    if (!status.isDirectory()) return [{ path, size: status.size }];
    // A link is not followed into a folder, since that may lead round in a circle.
    if (isLink) return [];
    return readdirSync(path, { withFileTypes: true })
      .filter(entry => entry.isDirectory() || entry.name.endsWith('.ll'))
      .toSorted((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap(entry => entriesAt(join(path, entry.name), entry.isSymbolicLink()));
  } catch (error) {
    return [{ path, size: 0, error }];
  }
}

function checkSize(bytes: number): void {
  if (bytes > MAX_BYTES) throw new Error(`irlens reads files of up to ${MAX_BYTES / 2 ** 20} MB`);
}

function read({ path, size, error }: Entry, settings: Settings): Input {
  if (error !== undefined) throw error;
  const bytes = readFileSync(path === '-' ? 0 : path);
  checkSize(bytes.length);
  if (size === 0) prepareFor(bytes.length);
  if (BITCODE_MAGIC.includes(bytes.toString('hex', 0, 4))) throw new Error('this is LLVM bitcode; turn it into text with llvm-dis');
  if (UTF16_MARKS.includes(bytes.toString('hex', 0, 2))) throw new Error('this is UTF-16 text, which LLVM does not read; save it as UTF-8');
  // Latin-1 maps bytes to characters one for one, so a file that is not UTF-8 still comes back unchanged.
  const encoding: Encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const mark = BYTE_ORDER_MARK.subarray(0, BYTE_ORDER_MARK.equals(bytes.subarray(0, 3)) ? 3 : 0);
  const onFault = (error: unknown): void =>
    complain(`${path}: internal error, so one function was passed over: ${(error as Error).stack}`, ExitCode.Failed);
  const document = new Document(bytes.toString(encoding, mark.length), { settings, encoding, onFault });
  return { path, document, encoding, mark: mark.toString(encoding) };
}

/** Reads the files one at a time. One that cannot be read is reported, and the others are still done. */
export function* inputsOf(entries: readonly Entry[], settings: Settings): Generator<Input> {
  prepareFor(entries.reduce((sum, { size }) => sum + size, 0));
  for (const [index, entry] of entries.entries()) {
    if (entries.length > 1) showProgress(`${index + 1}/${entries.length} ${entry.path}`);
    let input: Input;
    try {
      input = read(entry, settings);
    } catch (error) {
      complain(`${entry.path}: ${reasonOf(error)}`, ExitCode.Failed);
      continue;
    }
    yield input;
  }
  clearProgress();
}
