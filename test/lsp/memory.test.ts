import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { editsFor } from '../../server/src/ide/fixes';
import { hintsIn } from '../../server/src/ide/hints';
import { collectGarbage } from '../../server/src/lsp/memory';
import { changeOf, open } from '../support/ir';

const TOUR = fs.readFileSync('examples/tour.ll', 'utf8');

function use(document) {
  document.save();
  document.work();
  hintsIn(document, { start: { line: 0, character: 0 }, end: { line: 1000, character: 0 } });
  editsFor(document, { scope: 'document' });
}

/** A function that V8 is compiling in the background may hold an object for a moment. A leak outlasts every try. */
async function survivorsOf(references, tries = 20) {
  // A weak reference holds its target until the turn ends.
  await delay(10);
  await collectGarbage();
  const count = references.filter(reference => reference.deref() !== undefined).length;
  return count > 0 && tries > 1 ? survivorsOf(references, tries - 1) : count;
}

describe('memory', () => {
  it('keeps nothing of a document that has been dropped', async () => {
    const shared = 'define i8 @shared(i8 %x, i8 %y) {\n  %a = and i8 %x, %y\n  %b = or i8 %x, %y\n  %c = mul i8 %a, %b\n  ret i8 %c\n}\n';
    const types = [fs.readFileSync('test/fixtures/everything.ll', 'utf8'), TOUR + shared].map(text => {
      const document = open(text);
      use(document);
      return new WeakRef(document.source.module.types);
    });
    assert.equal(await survivorsOf(types), 0);
  });

  it('keeps none of the text that earlier edits replaced', async () => {
    const document = open(TOUR);
    const chunks = Array.from({ length: 30 }, (_, i) => {
      const [chunk] = document.edit([changeOf(document.source.text.text, `%size, ${7 + i}`, `%size, ${8 + i}`)]);
      use(document);
      return new WeakRef(chunk);
    });
    assert.equal(await survivorsOf(chunks.slice(0, -2)), 0);
    assert.equal(
      chunks.at(-1).deref().index,
      document.source.chunks.findIndex(({ text }) => text.includes('%size, 37')),
    );
  });
});
