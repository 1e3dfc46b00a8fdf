import fs from 'node:fs';
import { generatedFiles } from './generated';

for (const [path, text] of Object.entries(generatedFiles())) fs.writeFileSync(path, text);
