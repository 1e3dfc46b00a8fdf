import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

export function run(command, args, input = '') {
  const { status, stdout, stderr, error } = spawnSync(command, args, { input, encoding: 'utf8', maxBuffer: 2 ** 30, cwd: scratch });
  assert.ok(status === 0, `${command} ${args.join(' ')}: ${error ?? stderr}`);
  return { stdout, stderr };
}

/** Broken debug info only makes `llvm-as` warn. */
export function assertAssembles(text, version = 22) {
  assert.doesNotMatch(run(`llvm-as-${version}`, ['-o', os.devNull], text).stderr, /ignoring invalid debug info/);
}

/** The exit code and output of a program; undefined if it does not end in time. */
export function behaviourOf(text, version = 22, level = '-O0', seconds = 10) {
  run(`clang++-${version}`, ['-w', level, '-x', 'ir', '-', '-o', 'program'], text);
  const { status, signal, stdout, error } = spawnSync(path.join(scratch, 'program'), { encoding: 'utf8', timeout: seconds * 1000 });
  return error ? undefined : `${status ?? signal}\n${stdout}`;
}
