// Compiles the rules, then bundles the command line, the server and the extension into dist/, with the licences of what they contain.
import assert from 'node:assert';
import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { build } from 'esbuild';
import { require as requireTypeScript } from 'tsx/cjs/api';

const load = file => requireTypeScript(file, import.meta.url);
const { noticesFor } = load('./notices.ts'),
  { linkWebAssembly } = load('./link-wasm.ts');

fs.writeFileSync('server/src/passes/instcombine/engine/compiled.js', load('./rules/compile.ts').compileRules());

const COMMON = { outdir: 'dist', bundle: true, metafile: true, logLevel: 'warning' };
const FOR_NODE = {
  ...COMMON,
  platform: 'node',
  target: 'node20',
  // Its default build loads its parts in a way that a bundler cannot follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};
const SMALL = { minify: true, charset: 'utf8' };

// V8 would take old bytecode for that of any new text of the same length.
fs.rmSync('dist', { recursive: true, force: true });
fs.mkdirSync('dist');
const results = await Promise.all([
  build({
    ...FOR_NODE,
    entryPoints: { irlens: 'server/src/cli/launcher.ts', extension: 'client/src/extension.ts' },
    external: ['vscode'],
  }),
  build({
    ...FOR_NODE,
    entryPoints: { commands: 'server/src/cli/main.ts', server: 'server/src/cli/lsp.ts' },
    plugins: [linkWebAssembly('demangler.wasm')],
    banner: { js: '(function (require, __dirname, __filename) {' },
    footer: { js: '})' },
    // Without its comments the text is ASCII, which is several times quicker to read.
    minifyWhitespace: true,
    lineLimit: 200,
  }),
  build({ ...COMMON, ...SMALL, entryPoints: ['client/webview/graph.ts', 'client/webview/graph.css'], outdir: 'dist/webview' }),
  // Graphviz's module asks for its own URL, which only an ES module has.
  build({ ...FOR_NODE, ...SMALL, entryPoints: ['client/src/graph/layout-worker.ts'], format: 'esm', outExtension: { '.js': '.mjs' } }),
]);
for (const path of ['dist/commands.js', 'dist/server.js']) assert(isAscii(fs.readFileSync(path)), `the launcher reads ${path} as ASCII`);
fs.chmodSync('dist/irlens.js', 0o755);
execFileSync(process.execPath, ['--require', 'tsx/cjs', 'scripts/save-bytecode.ts'], { stdio: 'inherit' });

fs.writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(results.flatMap(({ metafile }) => Object.keys(metafile.inputs))));
