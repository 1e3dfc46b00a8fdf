import assert from 'node:assert/strict';
import fs from 'node:fs';
import { positionAt } from '../support/ir';
import { Random, seeds } from '../support/random';
import { useServer } from './cursor';

const TEXTS = ['test/fixtures/everything.ll', 'test/fixtures/llvm-14.ll', 'examples/tour.ll'].map(path => fs.readFileSync(path, 'utf8'));
const INSERTIONS = [...'"{}()[]<>,=:;%@!#$*\n\r\t ', '\r\n', '/*', '😀', '%0', '!0', ' label ', '\ndefine ', '@_Z', '@"?'];

// prettier-ignore
const AT_CURSOR = [
  'hover', 'definition', 'references', 'documentHighlight', 'prepareRename', 'rename', 'completion', 'signatureHelp', 'selectionRange',
  'prepareCallHierarchy', 'semanticTokens/range',
].map(name => `textDocument/${name}`).concat('irlens/graph');
const OF_DOCUMENT = ['documentSymbol', 'foldingRange', 'semanticTokens/full']
  .map(name => `textDocument/${name}`)
  .concat('workspace/symbol');
const REFUSED = -32803;

/** The text with a few cuts and insertions, and where they were. */
function mutated(random) {
  let text = random.pick(TEXTS);
  const offsets = Array.from({ length: 4 }, () => random.below(text.length)).toSorted((a, b) => a - b);
  for (const offset of offsets) {
    text = text.slice(0, offset) + (random.chance(0.5) ? random.pick(INSERTIONS) : '') + text.slice(offset + random.pick([0, 1, 5, 40]));
  }
  return { text, offsets: [...offsets, ...offsets.map(() => random.below(text.length))] };
}

const isInOrder = (a, b) => a.line < b.line || (a.line === b.line && a.character <= b.character);
const contains = (outer, inner) => isInOrder(outer.start, inner.start) && isInOrder(inner.end, outer.end);

function assertInside(value, lines, where) {
  if (typeof value !== 'object' || value === null) return;
  for (const line of [value.line, value.startLine, value.endLine])
    assert.ok(line === undefined || (line >= 0 && line < lines.length), where);
  if ('character' in value) assert.ok(value.character >= 0 && value.character <= lines[value.line].length, where);
  if ('start' in value) assert.ok(isInOrder(value.start, value.end), where);
  // VS Code throws on either of these.
  if ('selectionRange' in value) assert.ok(contains(value.range, value.selectionRange), where);
  if (value.parent !== undefined) assert.ok(contains(value.parent.range, value.range), where);
  for (const inner of Object.values(value)) assertInside(inner, lines, where);
}

describe('every request, on mutated IR', () => {
  const server = useServer({ textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } } });

  it('answers without a fault, and within the document', async () => {
    for (const seed of seeds(20)) {
      const { text, offsets } = mutated(new Random(seed)),
        lines = text.split(/\r\n|\r|\n/);
      await server.editor.open(text);
      const ask = async (method, params) => {
        const where = `seed ${seed}: ${method} ${JSON.stringify(params.position)}`;
        const answer = await server.editor
          .request(method, params)
          .catch(error => assert.equal(error.code, REFUSED, `${where}: ${error.message}`));
        assertInside(answer, lines, where);
        if (!method.endsWith('prepareCallHierarchy') || !answer) return;
        for (const direction of ['incoming', 'outgoing']) await ask(`callHierarchy/${direction}Calls`, { item: answer[0] });
      };
      await Promise.all([
        ...OF_DOCUMENT.map(method => ask(method, { query: '' })),
        ...offsets
          .map(offset => positionAt(text, offset))
          .flatMap(position =>
            AT_CURSOR.map(method =>
              ask(method, {
                position,
                positions: [position],
                range: { start: position, end: position },
                context: { includeDeclaration: true },
                newName: 'fresh',
              }),
            ),
          ),
      ]);
    }
  });
});
