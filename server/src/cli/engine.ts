/** Fits V8 to the amount of work. Loading `node:v8` takes a tenth of a small run, so that is spared all this. */
import { join } from 'node:path';
import { ExitCode, complain } from './terminal';

/** Up to so many bytes, a run ends before V8 optimises anything. */
const LITTLE_WORK = 100_000;
/** More than fixing dense code takes. Checking takes up to twenty. */
export const HEAP_PER_BYTE = 50;

const v8 = (): typeof import('node:v8') => require('node:v8');
const childProcess = (): typeof import('node:child_process') => require('node:child_process');

/**
 * A run, or the opening of a file, is too short for V8's usual plan: its compiler falls behind, and half the time goes in
 * code that is waiting for it. Without these steps it compiles twice as fast.
 */
export function compileQuickly(): void {
  v8().setFlagsFromString('--no-turbo-inlining --no-turbo-inline-array-builtins --no-turbo-loop-peeling');
}

export function prepareFor(bytes: number): void {
  if (bytes > LITTLE_WORK) compileQuickly();
}

/**
 * Where a file may not fit in the heap, runs the whole command in a process with a larger one and returns true. A heap's limit
 * is set at the start, and reaching it cannot be caught. A limit that the user has set is left alone.
 */
export function isRunElsewhere(largestBytes: number): boolean {
  const needed = largestBytes * HEAP_PER_BYTE,
    { execPath, execArgv, argv, env } = process;
  if (largestBytes <= LITTLE_WORK || /max.old.space.size/.test([env.NODE_OPTIONS, ...execArgv].join(' '))) return false;
  if (needed <= v8().getHeapStatistics().heap_size_limit) return false;
  const args = [...execArgv, `--max-old-space-size=${Math.ceil(needed / 2 ** 20)}`, join(__dirname, 'irlens.js'), ...argv.slice(2)];
  const child = childProcess().spawn(execPath, args, { stdio: 'inherit' });
  // Left running, it might yet replace a file.
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  child.on('error', error => complain(`cannot start Node with a larger heap: ${error.message}`, ExitCode.Failed));
  child.on('exit', (status, signal) => {
    if (status !== null) process.exitCode = status;
    else complain(`stopped by ${signal}${child.killed ? '' : ', perhaps for want of memory'}`, ExitCode.Failed);
  });
  return true;
}
