#!/usr/bin/env node
/** The `irlens` executable. Compiling a command takes longer than checking a small file, so it starts each from bytecode. */
import { loadBundle } from './bytecode';

loadBundle(__dirname, process.argv[2] === 'lsp' ? 'server' : 'commands').run();
