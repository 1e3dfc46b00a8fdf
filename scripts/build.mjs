// Compiles the rules, then bundles the command line, the server and the extension into dist/, with the licences of what they contain.
import assert from 'node:assert';
import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { require as requireTypeScript } from 'tsx/cjs/api';

const { compileRules } = requireTypeScript('./rules/compile.ts', import.meta.url);
fs.writeFileSync('server/src/passes/instcombine/engine/compiled.js', compileRules());

const COMMON = {
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  metafile: true,
  logLevel: 'warning',
  // Its default build loads its parts in a way that a bundler cannot follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};
const bundle = async options => (await build({ ...COMMON, ...options })).metafile;

// V8 would take old bytecode for that of any new text of the same length.
for (const file of fs.existsSync('dist') ? fs.readdirSync('dist') : []) if (file.endsWith('.bytecode')) fs.rmSync(path.join('dist', file));
const metafiles = await Promise.all([
  bundle({
    entryPoints: { irlens: 'server/src/cli/launcher.ts', server: 'server/src/lsp/main.ts', extension: 'client/src/extension.ts' },
    external: ['vscode'],
  }),
  bundle({
    entryPoints: { commands: 'server/src/cli/main.ts' },
    banner: { js: '(function (require, __dirname, __filename) {' },
    footer: { js: '})' },
    // Without its comments the text is ASCII, which is several times quicker to read.
    minifyWhitespace: true,
    lineLimit: 200,
  }),
]);
assert(isAscii(fs.readFileSync('dist/commands.js')), 'the launcher reads dist/commands.js as ASCII');
fs.chmodSync('dist/irlens.js', 0o755);
execFileSync(process.execPath, ['--require', 'tsx/cjs', 'scripts/save-bytecode.ts', 'check', 'examples'], { stdio: [0, 'ignore', 2] });

const inputs = metafiles.flatMap(metafile => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap(file => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
const notices = [...packages].toSorted().map(folder => {
  const { name, version } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const licence = fs.readdirSync(folder).find(file => /^licen[cs]e/i.test(file)) ?? 'README.md';
  return `${name} ${version}\n\n${fs.readFileSync(path.join(folder, licence), 'utf8')}`;
});
fs.writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices.join(`\n${'-'.repeat(80)}\n`));
