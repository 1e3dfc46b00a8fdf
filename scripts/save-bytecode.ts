// Runs the command in its arguments, and saves the bytecode of every function that this needed.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { loadCommands } from '../server/src/cli/bytecode';

const { script, bytecodePath, run } = loadCommands(resolve('dist'));
process.on('exit', () => writeFileSync(bytecodePath, script.createCachedData()));
run();
