import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

export interface Commands {
  readonly script: Script;
  /** Bytecode is only good for the Node that made it, so a package that was built elsewhere has none here. */
  readonly bytecodePath: string;
  run(): void;
}

/** `folder` holds `commands.js`, which the build makes of `main.ts`: one function expression, in ASCII. */
export function loadCommands(folder: string): Commands {
  const filename = join(folder, 'commands.js'),
    bytecodePath = join(folder, `commands-${process.version}-${process.platform}-${process.arch}.bytecode`);
  const script = new Script(readFileSync(filename, 'latin1'), {
    filename,
    cachedData: existsSync(bytecodePath) ? readFileSync(bytecodePath) : undefined,
  });
  return { script, bytecodePath, run: () => script.runInThisContext()(createRequire(filename), folder, filename) };
}
