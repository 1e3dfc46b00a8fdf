// What `-print-after-all` writes: banners in three spellings, repeated modules and functions, a bare loop and machine IR.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { positionOf } from '../support/ir';
import { useServer } from './cursor';

const DUMP = fs.readFileSync('test/fixtures/print-after-all.txt', 'utf8');
const linesWith = pattern => DUMP.split('\n').flatMap((line, index) => (pattern.test(line) ? [index] : []));
const lineOf = needle => positionOf(DUMP, needle).line;

describe('a dump of every pass', () => {
  const server = useServer({ textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } } });
  const definitionLines = async (needle, offset) =>
    (await server.editor.at('textDocument/definition', needle, offset)).map(({ range }) => range.start.line);
  before(() => server.editor.open(DUMP));

  it('has every copy of a function in its outline, and folds each', async () => {
    const symbols = await server.editor.request('textDocument/documentSymbol'),
      folds = await server.editor.request('textDocument/foldingRange');
    const functions = symbols.filter(({ name }) => name === '@sum' || name === '@square');
    assert.deepEqual(
      functions.map(({ range }) => [range.start.line, range.end.line]),
      linesWith(/^define/).map((line, index) => [line, linesWith(/^}/)[index]]),
    );
    for (const line of linesWith(/^define/)) assert.ok(folds.some(({ startLine }) => startLine === line));
  });

  it('resolves a value and a label within their own copy', async () => {
    assert.deepEqual(await definitionLines('%2, ptr @total, align 8', 1), [lineOf('%2 = tail call')]);
    assert.deepEqual(await definitionLines('%3\n\n3:', 1), [lineOf('%2 = tail call') + 3]);
  });

  it('finds a global from a function that is dumped alone, and from machine IR', async () => {
    for (const needle of ['@total, align 8', '@total, $noreg'])
      assert.ok((await definitionLines(needle, 1)).includes(lineOf('@total = dso_local local_unnamed_addr')), needle);
  });

  it('goes to the copy in the same section, or else to the latest before it', async () => {
    for (const needle of ['= call fastcc i32 @square', 'tail call fastcc i32 @square'])
      assert.deepEqual(await definitionLines(needle, needle.length - 1), [34], needle);
    assert.deepEqual(await definitionLines('call i32 @square', 10), [12]);
    assert.deepEqual(await definitionLines('align 4, !tbaa !0', 16), [19]);
    assert.deepEqual(await definitionLines('align 8, !tbaa !0', 16), [41]);
  });

  it('shows that copy in a hover and in the call hierarchy', async () => {
    const hover = async needle => (await server.editor.at('textDocument/hover', needle, 1)).contents.value;
    assert.match(await hover('#0 {\n  %2 = tail call'), /uwtable/);
    assert.doesNotMatch(await hover('#0 {'), /uwtable/);
    const [item] = await server.editor.at('textDocument/prepareCallHierarchy', 'tail call'),
      [{ to }] = await server.editor.request('callHierarchy/outgoingCalls', { item });
    assert.deepEqual([item.range.start.line, to.range.start.line], [57, 34]);
  });

  it('draws the copy at the cursor', async () => {
    const { blocks } = await server.editor.at('irlens/graph', '%2 = tail call');
    assert.deepEqual(
      blocks.map(({ name }) => name),
      ['%1', '%3'],
    );
  });
});
