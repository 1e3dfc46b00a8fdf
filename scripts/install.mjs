// Installs the dependencies unless they are there and as new as the lock file.
import { execSync } from 'node:child_process';
import fs from 'node:fs';

const changedAt = file => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) execSync('npm ci --include=dev', { stdio: 'inherit' });
