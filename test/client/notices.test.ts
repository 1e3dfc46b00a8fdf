import assert from 'node:assert/strict';
import fs from 'node:fs';
import { graphvizVersion } from '@viz-js/viz';

describe('the third-party notices', () => {
  it('have the licence of Graphviz, and point to the source of the version that is bundled', () => {
    const notices = fs.readFileSync('dist/THIRD-PARTY-NOTICES.txt', 'utf8');
    for (const part of [`graphviz-${graphvizVersion}.tar.gz`, 'Eclipse Public License - v 2.0', '1. DEFINITIONS'])
      assert.ok(notices.includes(part), part);
  });

  it('name every Rust crate that has left its path in the demangler', () => {
    const notices = fs.readFileSync('dist/THIRD-PARTY-NOTICES.txt', 'utf8');
    const crates = [...fs.readFileSync('dist/demangler.wasm', 'latin1').matchAll(/\/([a-z_-]+)-(\d+\.\d+\.\d+)\/src\//g)];
    assert.ok(crates.length > 0);
    for (const [, name, version] of crates) assert.ok(notices.includes(`${name} ${version}`), name);
  });
});
