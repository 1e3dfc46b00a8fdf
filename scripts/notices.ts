import fs from 'node:fs';
import path from 'node:path';

/** The packages that hold other people's code as WebAssembly, with the notice that covers that code. */
const COMPILED_IN: Record<string, string | undefined> = {
  '@viz-js/viz': 'scripts/notices/graphviz.txt',
  'gecko-profiler-demangle': 'scripts/notices/demangler.txt',
};

function noticesOf(folder: string): string[] {
  const { name, version } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const licence = fs.readdirSync(folder).find(file => /^licen[cs]e/i.test(file)),
    compiledIn = COMPILED_IN[name];
  const own = `${name} ${version}\n\n${fs.readFileSync(path.join(folder, licence ?? 'README.md'), 'utf8')}`;
  return compiledIn === undefined ? [own] : [...(licence === undefined ? [] : [own]), fs.readFileSync(compiledIn, 'utf8')];
}

/** The licences of the packages that the bundled files come from. */
export function noticesFor(bundledFiles: readonly string[]): string {
  const folders = new Set(bundledFiles.flatMap(file => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  return [...folders]
    .toSorted()
    .flatMap(noticesOf)
    .join(`\n${'-'.repeat(80)}\n`);
}
