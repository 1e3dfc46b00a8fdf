// Makes irlens.vsix from a copy of what the extension uses. Build first.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { configSchema } from './config-schema';

const SHIPPED = [
  'dist',
  'syntaxes',
  'client/language-configuration.json',
  'client/media/icon.png',
  'docs',
  'examples/tour.ll',
  'CHANGELOG.md',
  'LICENSE',
];

const POINTER = 'To read this page with its pictures and links, run the command **irlens: Open Manual**.';

/**
 * VS Code's page for an extension shows only pictures from the web, and follows no relative link. With `repository` in
 * package.json, vsce turns both into web addresses. Without it they are left out, and the page points to the installed manual.
 */
const withoutRelativeLinks = (markdown: string): string =>
  markdown
    .replace(/(!?)\[([^\]]*)\]\((?!\w+:|#)[^)]+\)/g, (_, picture: string, words: string) => (picture ? '' : words))
    .replace(/\r?\n/, `\n\n${POINTER}\n`);

async function main(): Promise<void> {
  const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8')),
    hasRepository = manifest.repository !== undefined;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-package-')),
    readme = fs.readFileSync('README.md', 'utf8');
  fs.writeFileSync('dist/irlens.schema.json', JSON.stringify(configSchema()));
  try {
    // Bytecode is good only for the Node that made it, and VS Code brings its own.
    for (const name of SHIPPED) fs.cpSync(name, path.join(folder, name), { recursive: true, filter: file => !file.endsWith('.bytecode') });
    for (const key of ['bin', 'scripts', 'mocha', 'devDependencies']) delete manifest[key];
    fs.writeFileSync(
      path.join(folder, 'package.json'),
      JSON.stringify({ ...manifest, files: [...SHIPPED, 'README.md', 'MANUAL.md'] }, undefined, 2),
    );
    fs.writeFileSync(path.join(folder, 'README.md'), hasRepository ? readme : withoutRelativeLinks(readme));
    fs.writeFileSync(path.join(folder, 'MANUAL.md'), readme);
    await createVSIX({
      cwd: folder,
      packagePath: path.resolve('irlens.vsix'),
      dependencies: false,
      allowMissingRepository: true,
      rewriteRelativeLinks: hasRepository,
    });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

void main();
