/** Milliseconds to wait, since an editor closes files in batches, or to open them again. */
const DELAY = 1000;

let timer: NodeJS.Timeout | undefined;

/** An idle process collects no garbage for long, and only the inspector's collection makes V8 shrink its heap too. */
export async function collectGarbage(): Promise<void> {
  const { Session } = require('node:inspector/promises') as typeof import('node:inspector/promises'),
    session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  session.disconnect();
}

/** Gives the memory of closed documents back to the system. That stops the server for as long as it takes to mark what is left. */
export function releaseMemorySoon(onFault: (error: unknown) => void): void {
  clearTimeout(timer);
  timer = setTimeout(() => collectGarbage().catch(onFault), DELAY);
}
