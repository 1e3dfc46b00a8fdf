export const median = (times: readonly number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1];

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function repeated(runs: number, measure: (run: number) => Promise<number>): Promise<number[]> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) times.push(await measure(run));
  return times;
}

export function report(what: string, amount: number, unit: string, note = ''): void {
  console.log(`  ${what.padEnd(44)}${amount.toFixed(1).padStart(9)} ${unit}   ${note}`.trimEnd());
}

export const reportTimes = (what: string, times: readonly number[]): void =>
  report(what, median(times), 'ms', `slowest ${Math.max(...times).toFixed(1)}`);
