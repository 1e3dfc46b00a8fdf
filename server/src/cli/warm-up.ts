/** Up to so many bytes, a run ends before V8 optimises anything. */
const LITTLE_WORK = 100_000;

let bytesSoFar = 0;

/**
 * A run is too short for V8's usual plan: its compiler falls behind, and half the time goes in code that is waiting for it.
 * Without inlining it compiles twice as fast. Changing a flag makes Node's own modules slower to load, so a small run does not.
 */
export function expectWork(bytes: number): void {
  const wasLittle = bytesSoFar <= LITTLE_WORK;
  bytesSoFar += bytes;
  if (wasLittle && bytesSoFar > LITTLE_WORK) process.getBuiltinModule('node:v8').setFlagsFromString('--no-turbo-inlining');
}
