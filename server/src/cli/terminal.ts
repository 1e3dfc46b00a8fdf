/** The process's standard streams and exit code. Only the main thread uses them. */
import { fstatSync, writeFileSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';

export const enum ExitCode {
  Fine = 0,
  Errors = 1,
  Failed = 2,
}

export function raiseExitCode(code: ExitCode): void {
  process.exitCode = Math.max(Number(process.exitCode ?? ExitCode.Fine), code);
}

/** Text from a file or its name must not steer the terminal. Each character stays one column wide. */
// oxlint-disable-next-line no-control-regex -- Control characters are what it is for.
export const harmless = (text: string): string => text.replace(/[\0-\x08\n-\x1f\x7f-\x9f]/g, '\ufffd');

export const complaint = (message: string): string => `irlens: ${message.split('\n').map(harmless).join('\n')}\n`;

export function reasonOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}

type StreamName = 'stdout' | 'stderr';
type Writer = (text: string, encoding: BufferEncoding) => void;

const DESCRIPTORS = { stdout: 1, stderr: 2 };
const writers: Partial<Record<StreamName, Writer>> = {};

function giveUp(name: StreamName, error: unknown): void {
  writers[name] = () => {};
  // A reader such as `head` may stop early.
  if ((error as NodeJS.ErrnoException).code === 'EPIPE') return;
  complain(`cannot write the output: ${reasonOf(error)}`, ExitCode.Failed);
}

function writerFor(name: StreamName): Writer {
  if (!fstatSync(DESCRIPTORS[name]).isFile()) {
    const stream = process[name].on('error', error => giveUp(name, error));
    return (text, encoding) => stream.write(text, encoding);
  }
  // Node's own stream for a file does not notice when a full disk takes only a part of the text.
  return (text, encoding) => {
    try {
      writeFileSync(DESCRIPTORS[name], Buffer.from(text, encoding));
    } catch (error) {
      giveUp(name, error);
    }
  };
}

export function write(name: StreamName, text: string, encoding: BufferEncoding = 'utf8'): void {
  clearProgress();
  (writers[name] ??= writerFor(name))(text, encoding);
}

export function complain(message: string, code: ExitCode): void {
  write('stderr', complaint(message));
  raiseExitCode(code);
}

export const hasColours = (name: StreamName): boolean => process[name].isTTY === true && process[name].hasColors();

/** Seconds. A shorter run needs no sign of life. */
const PATIENCE = 1;
let hasProgress = false;

export function clearProgress(): void {
  if (!hasProgress) return;
  hasProgress = false;
  process.stderr.cursorTo(0);
  process.stderr.clearLine(0);
}

export function showProgress(text: string): void {
  if (process.uptime() < PATIENCE || !process.stderr.isTTY) return;
  clearProgress();
  hasProgress = true;
  // A line that wraps could not be cleared, and a character may take two columns.
  const room = (process.stderr.columns || 80) - 1;
  process.stderr.write(harmless(text).slice(0, /^[ -~]*$/.test(text) ? room : room >> 1));
}
