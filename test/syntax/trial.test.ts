import assert from 'node:assert/strict';
import fs from 'node:fs';
import { completionsAt } from '../../server/src/ide/completion/completions';
import { signatureAt } from '../../server/src/ide/completion/signatures';
import { checkChunk } from '../../server/src/verify/chunk';
import { open, positionAt } from '../support/ir';
import { Random } from '../support/random';

describe('asking the parser what may come next', () => {
  it('works at any place, and leaves the module as it was', () => {
    const text = fs.readFileSync('test/fixtures/everything.ll', 'utf8'),
      document = open(text, ''),
      random = new Random(1);
    const { layout, features } = document.source.module;
    let answered = 0;
    for (let i = 0; i < 300; i++) {
      const position = positionAt(text, random.below(text.length));
      if (completionsAt(document, position)?.items.length > 0) answered++;
      signatureAt(document, position);
    }
    assert.ok(answered > 100, `${answered} answers`);
    assert.deepEqual(
      document.source.chunks.flatMap(chunk => checkChunk(document.source, chunk).problems),
      [],
    );
    assert.ok(document.source.module.layout === layout && document.source.module.features === features);
  });
});
