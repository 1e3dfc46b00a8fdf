// Compiles every function of the bundles that the launcher starts, and saves the bytecode.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { BUNDLES, loadBundle } from '../server/src/cli/bytecode';

setFlagsFromString('--no-lazy');
const bundles = BUNDLES.map(name => loadBundle(resolve('dist'), name));
// V8 takes bytecode only under the flags that it was saved with.
setFlagsFromString('--lazy');
for (const { script, bytecodePath } of bundles) writeFileSync(bytecodePath, script.createCachedData());
