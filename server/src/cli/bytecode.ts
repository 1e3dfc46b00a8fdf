import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** The build makes each of them one function expression, in ASCII. `check` and `fix` do not pay for loading the server, nor it for them. */
export const BUNDLES = ['commands', 'server'] as const;

export interface Bundle {
  readonly script: Script;
  /** Bytecode is only good for the Node that made it, so a package that was built elsewhere has none here. */
  readonly bytecodePath: string;
  run(): void;
}

export function loadBundle(folder: string, name: (typeof BUNDLES)[number]): Bundle {
  const filename = join(folder, `${name}.js`),
    bytecodePath = join(folder, `${name}-${process.version}-${process.platform}-${process.arch}.bytecode`);
  const script = new Script(readFileSync(filename, 'latin1'), {
    filename,
    cachedData: existsSync(bytecodePath) ? readFileSync(bytecodePath) : undefined,
  });
  return { script, bytecodePath, run: () => script.runInThisContext()(createRequire(filename), folder, filename) };
}
