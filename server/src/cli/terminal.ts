export const enum ExitCode { Fine = 0, Errors = 1, Failed = 2 }

export function raiseExitCode(code: ExitCode): void {
  process.exitCode = Math.max(Number(process.exitCode ?? ExitCode.Fine), code);
}

/** Text from a file or its name must not steer the terminal. Each character stays one column wide. */
// oxlint-disable-next-line no-control-regex -- Control characters are what it is for.
export const harmless = (text: string): string => text.replace(/[\0-\x08\n-\x1f\x7f-\x9f]/g, '\ufffd');

export function complain(message: string, code: ExitCode): void {
  process.stderr.write(`irlens: ${message.split('\n').map(harmless).join('\n')}\n`);
  raiseExitCode(code);
}
