// Compiles the rules, then bundles the command line, the server and the extension into dist/, with the licences of what they contain.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { require as requireTypeScript } from 'tsx/cjs/api';

const { compileRules } = requireTypeScript('./rules/compile.ts', import.meta.url);
fs.writeFileSync('server/src/passes/instcombine/engine/compiled.js', compileRules());

const { metafile } = await build({
  entryPoints: { irlens: 'server/src/cli/main.ts', server: 'server/src/lsp/main.ts', extension: 'client/src/extension.ts' },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['vscode'],
  metafile: true,
  logLevel: 'warning',
});
fs.chmodSync('dist/irlens.js', 0o755);

const packages = new Set(Object.keys(metafile.inputs).flatMap(file => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
const notices = [...packages].toSorted().map(folder => {
  const { name, version } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const licence = fs.readdirSync(folder).find(file => /^licen[cs]e/i.test(file)) ?? 'README.md';
  return `${name} ${version}\n\n${fs.readFileSync(path.join(folder, licence), 'utf8')}`;
});
fs.writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices.join(`\n${'-'.repeat(80)}\n`));
