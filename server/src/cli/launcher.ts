#!/usr/bin/env node
/** The `irlens` executable. Compiling the commands takes longer than checking a small file, so it starts them from bytecode. */
import { loadCommands } from './bytecode';

loadCommands(__dirname).run();
