import fs from 'node:fs';
import path from 'node:path';
import type { Plugin } from 'esbuild';

/** Node has this, but TypeScript describes it only among a browser's globals. */
declare const WebAssembly: {
  Module: (new (bytes: Uint8Array) => object) & Record<'imports' | 'exports', (module: object) => { module: string; name: string }[]>;
};

/** Lets a package import a `.wasm` file as a module, which esbuild cannot do by itself. The file is copied to `dist/${name}`. */
export const linkWebAssembly = (name: string): Plugin => ({
  name: 'link-wasm',
  setup(build) {
    build.onLoad({ filter: /\.wasm$/ }, ({ path: file }) => {
      fs.copyFileSync(file, path.join('dist', name));
      const module = new WebAssembly.Module(fs.readFileSync(file));
      const sources = [...new Set(WebAssembly.Module.imports(module).map(imported => JSON.stringify(imported.module)))];
      const exported = WebAssembly.Module.exports(module).map(({ name }) => name);
      const contents = `
        import { readFileSync } from 'node:fs';
        import { join } from 'node:path';
        ${sources.map((source, i) => `import * as imports${i} from ${source};`).join('\n')}
        const compiled = new WebAssembly.Module(readFileSync(join(__dirname, ${JSON.stringify(name)})));
        const instance = new WebAssembly.Instance(compiled, { ${sources.map((source, i) => `${source}: imports${i}`).join(', ')} });
        export const { ${exported.join(', ')} } = instance.exports;`;
      return { contents, resolveDir: path.dirname(file) };
    });
  },
});
