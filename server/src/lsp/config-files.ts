/** Finds the `irlens.json` that applies to a file. The command line uses this too. */
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Config, parseConfig } from '../document/config-file';

export const CONFIG_NAME = 'irlens.json';

export interface ConfigFile extends Config {
  readonly path: string;
}

const START = { line: 0, character: 0 };

function read(path: string): Config | undefined {
  try {
    if (statSync(path, { throwIfNoEntry: false })?.isFile() !== true) return undefined;
    return parseConfig(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    return { rules: {}, problems: [{ range: { start: START, end: START }, message: `It cannot be read: ${(error as Error).message}` }] };
  }
}

/** The nearest one at or above the file. */
export function configFor(filePath: string): ConfigFile | undefined {
  for (let folder = dirname(resolve(filePath)); ; folder = dirname(folder)) {
    const path = join(folder, CONFIG_NAME),
      config = read(path);
    if (config !== undefined) return { ...config, path };
    if (dirname(folder) === folder) return undefined;
  }
}
