import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import type { PhaseTimes } from './phase-runner';
import { median, report } from './timing';

const PROCESSES = 3;

/** Each phase from cold, beside its best time once V8 has compiled it. No more can be gained from warming up. */
export function phases(file: string): void {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-bench-')),
    runner = path.join(folder, 'runner.js');
  try {
    const alias = { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' };
    buildSync({ entryPoints: ['scripts/bench/phase-runner.ts'], outfile: runner, bundle: true, platform: 'node', target: 'node20', alias });
    for (const command of ['tokenise', 'check', 'fix']) {
      const measure = (): PhaseTimes[] => JSON.parse(execFileSync(process.execPath, [runner, command, file], { encoding: 'utf8' })),
        processes = Array.from({ length: PROCESSES }, measure);
      for (const name of Object.keys(processes[0][0])) {
        const cold = median(processes.map(([first]) => first[name])),
          warm = Math.min(...processes.flatMap(runs => runs.slice(1).map(times => times[name])));
        report(`${command}: ${name}`, cold, 'ms', `warm ${warm.toFixed(1)}`);
      }
    }
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
