/** The `lsp` command. */
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { startServer } from '../lsp/main';
import { compileQuickly } from './engine';
import { runCommand } from './usage';

void runCommand(args => {
  // The protocol library reads `--clientProcessId` by itself.
  parseArgs({ args: args.slice(1), options: { stdio: { type: 'boolean' }, clientProcessId: { type: 'string' } } });
  // By default V8 lets garbage pile up to several times what is live, and each save makes much.
  setFlagsFromString('--heap-growing-percent=40');
  compileQuickly();
  startServer();
});
