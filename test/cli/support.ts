import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const TOUR = fs.readFileSync('examples/tour.ll', 'utf8');
export const IRLENS = path.resolve('dist/irlens.js');

/** `node` holds options for Node itself. */
export const irlens = (args, input = '', { node = [], cwd = '.' } = {}) =>
  spawnSync(process.execPath, [...node, IRLENS, ...args], { input, cwd, encoding: 'utf8', timeout: 60_000, maxBuffer: 2 ** 28 });

/** Gives each test of the enclosing `describe` an empty folder. */
export function useFolder() {
  let folder;
  beforeEach(() => void (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-'))));
  afterEach(() => fs.rmSync(folder, { recursive: true }));
  const inFolder = (name = '') => path.join(folder, name);
  return {
    inFolder,
    read: name => fs.readFileSync(inFolder(name), 'utf8'),
    write(name, content) {
      fs.mkdirSync(path.dirname(inFolder(name)), { recursive: true });
      fs.writeFileSync(inFolder(name), content);
      return inFolder(name);
    },
  };
}
