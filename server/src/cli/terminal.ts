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

/** Seconds. A shorter run needs no sign of life. */
const PATIENCE = 1;
let hasProgress = false;

/** Call this before printing anything, or the output would follow the progress on its line. */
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

export function complain(message: string, code: ExitCode): void {
  clearProgress();
  process.stderr.write(`irlens: ${message.split('\n').map(harmless).join('\n')}\n`);
  raiseExitCode(code);
}
