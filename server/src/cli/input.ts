import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { TextFile } from '../document/text-file';
import type { DocumentOptions } from '../document/document';
import type { Encoding } from '../syntax/strings';
import { prepareFor } from './engine';
import { type Entry, checkSize } from './entries';
import type { Output } from './output';
import { ExitCode, reasonOf } from './terminal';

export interface Input extends Entry {
  readonly file: TextFile;
  readonly encoding: Encoding;
  /** The byte order mark that the document's text leaves out, as the encoding spells it; or empty. */
  readonly mark: string;
}

const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const BITCODE_MAGIC = ['4243c0de', 'dec0170b'];
const UTF16_MARKS = ['fffe', 'feff'];

function readText({ path, size, failure }: Entry): { text: string; encoding: Encoding; mark: string } {
  if (failure !== undefined) throw new Error(failure);
  const bytes = readFileSync(path === '-' ? 0 : path);
  checkSize(bytes.length);
  if (size === 0) prepareFor(bytes.length);
  if (BITCODE_MAGIC.includes(bytes.toString('hex', 0, 4))) throw new Error('this is LLVM bitcode; turn it into text with llvm-dis');
  if (UTF16_MARKS.includes(bytes.toString('hex', 0, 2))) throw new Error('this is UTF-16 text, which LLVM does not read; save it as UTF-8');
  // Latin-1 maps bytes to characters one for one, so a file that is not UTF-8 still comes back unchanged.
  const encoding: Encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const mark = BYTE_ORDER_MARK.subarray(0, BYTE_ORDER_MARK.equals(bytes.subarray(0, 3)) ? 3 : 0);
  return { text: bytes.toString(encoding, mark.length), encoding, mark: mark.toString(encoding) };
}

/** Reads a file, or says why it cannot. */
export function readInput(entry: Entry, options: Pick<DocumentOptions, 'settings' | 'isFixedInPlace'>, output: Output): Input | undefined {
  let contents;
  try {
    contents = readText(entry);
  } catch (error) {
    output.complain(`${entry.path}: ${reasonOf(error)}`, ExitCode.Failed);
    return undefined;
  }
  const { text, encoding, mark } = contents;
  const onFault = (error: unknown): void =>
    output.complain(`${entry.path}: internal error, so one function was passed over: ${(error as Error).stack}`, ExitCode.Failed);
  return { ...entry, file: new TextFile(text, { ...options, encoding, onFault }), encoding, mark };
}

/** A line of the file without its line break, from the column `from` and for at most `most` columns. */
export function lineText({ file }: Input, line: number, from: number, most: number): string {
  const chunk = file.chunkAtLine(line);
  return chunk.text.slice(chunk.offsetAt({ line, character: from }), chunk.offsetAt({ line, character: from + most }));
}

/** The name of the function that a line belongs to, or an empty string. */
export const functionNameAt = ({ file }: Input, line: number): string =>
  file.chunkAtLine(line).declarations.functions[0]?.global.name ?? '';
