import assert from 'node:assert/strict';
import { SymbolKind } from 'vscode-languageserver';
import { useServer } from './cursor';

const MODULE = `
  %T = type { i32 }
  @g = constant i32 1
  define void @_ZN3foo3barEi(i32 %n) #0 {
  entry:
    call void @leaf()
    call void @leaf()
    store ptr @main, ptr null
    br label %exit

  exit:
    ret void
  }
  declare void @le‸af()
  define void @main() {
    call void @leaf(
  }
  attributes #0 = { cold }
  !0 = !{}
  !128 = !{}
  `;

describe('structure', () => {
  const server = useServer({ textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } } });
  const long = `${MODULE}${'\n'.repeat(30_000)}`;

  it('outlines entities and blocks, with names demangled', async () => {
    const symbols = await server.ask('textDocument/documentSymbol', MODULE);
    assert.deepEqual(
      symbols.map(({ name, kind, range }) => [name, kind, range.start.line, range.end.line]),
      [
        ['%T', SymbolKind.Struct, 0, 0],
        ['@g', SymbolKind.Constant, 1, 1],
        ['foo::bar(int)  @_ZN3foo3barEi', SymbolKind.Function, 2, 11],
        ['@leaf', SymbolKind.Interface, 12, 12],
        ['@main', SymbolKind.Function, 13, 15],
        ['#0', SymbolKind.Property, 16, 16],
      ],
    );
    assert.deepEqual(
      symbols[2].children.map(({ name, range }) => [name, range.start.line, range.end.line]),
      [
        ['entry:', 3, 7],
        ['exit:', 9, 10],
      ],
    );
    assert.equal((await server.ask('textDocument/documentSymbol', long))[2].children, undefined);
  });

  it('leaves alone a name that only starts like a mangled one', async () => {
    const symbols = await server.ask('textDocument/documentSymbol', 'declare void @_Zero()\ndeclare void @_Reset()\ndeclare void @"?"()');
    assert.deepEqual(
      symbols.map(({ name }) => name),
      ['@_Zero', '@_Reset', '@"?"'],
    );
  });

  it('searches the symbols of every open file, by either name', async () => {
    await server.editor.open('declare void @_ZN4core3fmt5write17h0123456789abcdefE()\ndeclare void @barrier()', 'file:///other.ll');
    const found = async query =>
      (await server.ask('workspace/symbol', MODULE, { query })).map(({ name, location }) => `${name} ${location.uri}`).toSorted();
    assert.deepEqual(await found('bar'), ['@barrier file:///other.ll', 'foo::bar(int)  @_ZN3foo3barEi file:///test.ll']);
    assert.deepEqual(await found('fmt::wrt'), ['core::fmt::write  @_ZN4core3fmt5write17h0123456789abcdefE file:///other.ll']);
  });

  it('lists callers and callees, but not what only takes an address', async () => {
    const [leaf] = await server.ask('textDocument/prepareCallHierarchy', MODULE);
    const incoming = await server.editor.request('callHierarchy/incomingCalls', { item: leaf });
    assert.deepEqual(
      incoming.map(({ from, fromRanges }) => [from.name, fromRanges.length]),
      [
        ['foo::bar(int)', 2],
        ['@main', 1],
      ],
    );
    const outgoing = await server.editor.request('callHierarchy/outgoingCalls', { item: incoming[0].from });
    assert.deepEqual(
      outgoing.map(({ to, fromRanges }) => [to.name, fromRanges.map(({ start }) => start.line)]),
      [['@leaf', [4, 5]]],
    );
  });

  it('folds functions, blocks and runs of metadata', async () => {
    const folds = async text =>
      (await server.ask('textDocument/foldingRange', text)).map(({ startLine, endLine }) => `${startLine}-${endLine}`);
    assert.deepEqual(await folds(MODULE), ['2-10', '3-7', '9-10', '13-14', '17-18']);
    assert.deepEqual(await folds(long), ['2-10', '13-14', '17-18']);
  });

  it('widens a selection step by step', async () => {
    const text = 'define void @f() {\nb:\n  call void @g(i8 1, i8 2)\n  ret void\n}';
    const steps = [];
    let [selection] = await server.ask('textDocument/selectionRange', text, { positions: [{ line: 2, character: 16 }] });
    for (; selection; selection = selection.parent) steps.push(server.textIn(selection.range));
    assert.deepEqual(steps, ['i8', 'i8 1, i8 2', '(i8 1, i8 2)', 'call void @g(i8 1, i8 2)', text.slice(19, -2), text]);
  });

  describe('semantic tokens', () => {
    async function decoded({ data }) {
      const { capabilities } = server.editor.initialized;
      const { tokenTypes, tokenModifiers } = capabilities.semanticTokensProvider.legend,
        tokens = [];
      for (let i = 0, line = 0, character = 0; i < data.length; i += 5) {
        line += data[i];
        character = (data[i] === 0 ? character : 0) + data[i + 1];
        const text = server.textIn({ start: { line, character }, end: { line, character: character + data[i + 2] } });
        tokens.push([text, tokenTypes[data[i + 3]], ...tokenModifiers.filter((_, bit) => data[i + 4] & (1 << bit))].join(' '));
      }
      return tokens;
    }

    it('tell apart what looks alike', async () => {
      const text =
        '%T = type {}\ndefine void @f(ptr %p) #0 {\nb:\n  %v = load %T, ptr %p, !a !0\n  call void @llvm.trap()\n  br label %b, %v\n}';
      const tokens = await decoded(await server.ask('textDocument/semanticTokens/full', text));
      assert.deepEqual(
        tokens.filter(token => !/ (keyword|modifier|type)$/.test(token)),
        [
          '%T struct declaration',
          '@f function declaration',
          '%p parameter declaration',
          '#0 decorator',
          'b label declaration',
          '%v variable declaration',
          '%T struct',
          '%p parameter',
          '!0 property',
          '@llvm.trap function defaultLibrary',
          '%b label',
          '%v variable',
        ],
      );
    });

    it('come only by range in a long document', async () => {
      assert.equal(await server.ask('textDocument/semanticTokens/full', long), null);
      const range = { start: { line: 1, character: 0 }, end: { line: 1, character: 9 } };
      assert.deepEqual(await decoded(await server.editor.request('textDocument/semanticTokens/range', { range })), [
        '@g variable declaration static readonly',
        'constant modifier',
        'i32 type',
        '1 number',
      ]);
    });
  });
});
