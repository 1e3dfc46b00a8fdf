// Adds to dist/ what is loaded only on demand: the graph's webview and layout worker, and the demangler. Run it after build.mjs.
import fs from 'node:fs';
import { build } from 'esbuild';

const common = { bundle: true, minify: true, charset: 'utf8', logLevel: 'warning' };
await Promise.all([
  build({ ...common, entryPoints: ['client/webview/graph.ts', 'client/webview/graph.css'], outdir: 'dist/webview' }),
  // Its module build asks for its own URL, which only an ES module has.
  build({
    ...common,
    entryPoints: ['client/src/graph/layout-worker.ts'],
    outfile: 'dist/layout-worker.mjs',
    platform: 'node',
    format: 'esm',
  }),
]);
fs.copyFileSync('node_modules/gecko-profiler-demangle/index_bg.wasm', 'dist/demangler.wasm');

const D3_PACKAGES = ['color', 'dispatch', 'drag', 'ease', 'interpolate', 'selection', 'timer', 'transition', 'zoom'].map(
  name => `d3-${name}`,
);
const notices = [
  ...D3_PACKAGES.map(name => `${name}\n\n${fs.readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`),
  fs.readFileSync('client/graphviz-notice.txt', 'utf8'),
];
fs.appendFileSync('dist/THIRD-PARTY-NOTICES.txt', notices.map(notice => `\n${'-'.repeat(80)}\n${notice}`).join(''));
