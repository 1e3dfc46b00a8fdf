import assert from 'node:assert/strict';
import fs from 'node:fs';
import { graphvizVersion } from '@viz-js/viz';

describe('the third-party notices', () => {
  it('have the licence of Graphviz, and point to the source of the version that is bundled', () => {
    const notices = fs.readFileSync('dist/THIRD-PARTY-NOTICES.txt', 'utf8');
    for (const part of [`graphviz-${graphvizVersion}.tar.gz`, 'Eclipse Public License - v 2.0', '1. DEFINITIONS'])
      assert.ok(notices.includes(part), part);
  });
});
