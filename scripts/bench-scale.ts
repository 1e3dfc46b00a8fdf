// Times `check` and `fix` on modules of 5,000 and 50,000 of one thing. A ratio near ten, or below it, is linear.
import { spawnSync } from 'node:child_process';
import { LARGE } from '../test/support/large';

function seconds(command: string, input: string): number {
  const start = performance.now();
  const { status } = spawnSync(process.execPath, ['dist/irlens.js', command, '-'], {
    input,
    stdio: ['pipe', 'ignore', 'inherit'],
    timeout: 60_000,
  });
  return status === 0 ? (performance.now() - start) / 1000 : NaN;
}

for (const [name, make] of Object.entries(LARGE).filter(([name]) => name.includes(process.argv[2] ?? ''))) {
  const results = ['check', 'fix'].map(command => {
    const [small, large] = [5000, 50_000].map(size => seconds(command, make(size)));
    return `${command} ${small.toFixed(2)} s, ${large.toFixed(2)} s (x${(large / small).toFixed(1)})`.padEnd(34);
  });
  console.log(name.padEnd(24), ...results);
}
