// What `-print-after-all` writes: banners in three spellings, repeated modules and functions, a bare loop and machine IR.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ir, positionOf } from '../support/ir';
import { useServer } from './cursor';

const DUMP = fs.readFileSync('test/fixtures/print-after-all.txt', 'utf8');
const linesWith = pattern => DUMP.split('\n').flatMap((line, index) => (pattern.test(line) ? [index] : []));
const lineOf = needle => positionOf(DUMP, needle).line;

const CLIENT = { textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } }, experimental: { irlensStatus: true } };

describe('a dump of every pass', () => {
  const server = useServer(CLIENT);
  const definitionLines = async (needle, offset) =>
    (await server.editor.at('textDocument/definition', needle, offset))?.map(({ range }) => range.start.line);
  before(() => server.editor.open(DUMP));

  it('has no error', async () =>
    assert.deepEqual(
      (await server.editor.settledDiagnostics()).filter(({ severity }) => severity === 1),
      [],
    ));

  it('names the pass in its outline, and folds each section and function', async () => {
    const symbols = await server.editor.request('textDocument/documentSymbol'),
      folds = await server.editor.request('textDocument/foldingRange');
    assert.deepEqual(
      symbols.map(({ name }) => name),
      [
        'module after Annotation2MetadataPass',
        'module after GlobalOptPass',
        'loop of @sum after LICMPass',
        '@sum after InstCombinePass',
        'machine IR after X86 DAG->DAG Instruction Selection (x86-isel)',
        '@square after Module Verifier (verify)',
      ],
    );
    assert.deepEqual(
      symbols[1].children.map(({ name }) => name),
      ['@sum after GlobalOptPass', '@square after GlobalOptPass'],
    );
    for (const line of linesWith(/^define|\*\*\* IR/))
      assert.ok(
        folds.some(({ startLine }) => startLine === line),
        `${line}`,
      );
    const found = await server.editor.request('workspace/symbol', { query: 'sum instcomb' });
    assert.deepEqual(
      found.map(({ name }) => name),
      ['@sum after InstCombinePass'],
    );
  });

  it('resolves a value and a label within their own section', async () => {
    assert.deepEqual(await definitionLines('%2, ptr @total, align 8', 1), [lineOf('%2 = tail call')]);
    assert.deepEqual(await definitionLines('%3\n\n3:', 1), [lineOf('%2 = tail call') + 3]);
    assert.deepEqual(await definitionLines('%5, %3 ]', 1), [lineOf('%5 = add')]);
  });

  it('finds the globals of a function that is dumped alone in the latest whole module', async () => {
    for (const needle of ['= call fastcc i32 @square', 'tail call fastcc i32 @square'])
      assert.deepEqual(await definitionLines(needle, needle.length - 1), [34], needle);
    assert.deepEqual(await definitionLines('call i32 @square', 10), [12]);
    const [item] = await server.editor.at('textDocument/prepareCallHierarchy', 'tail call'),
      [{ to }] = await server.editor.request('callHierarchy/outgoingCalls', { item });
    assert.deepEqual([item.range.start.line, to.range.start.line], [57, 34]);
  });

  it('does not guess at its metadata, which is numbered afresh, and leaves machine IR alone', async () => {
    assert.deepEqual(await definitionLines('align 4, !tbaa !0', 16), [19]);
    assert.deepEqual(await definitionLines('align 8, !tbaa !0', 16), []);
    assert.equal(await definitionLines('@total, $noreg', 1), undefined);
  });

  it('renames nothing whose uses it cannot all see', async () => {
    await assert.rejects(server.editor.at('textDocument/rename', '%5, %3 ]', 1, { newName: 'x' }), /every use/);
  });

  it('draws the copy at the cursor', async () => {
    const { blocks } = await server.editor.at('irlens/graph', '%2 = tail call');
    assert.deepEqual(
      blocks.map(({ name }) => name),
      ['%1', '%3'],
    );
  });
});

const HISTORY = ir(`
  ; *** IR Dump After FirstPass on f ***
  define i32 @f(i32 %0) {
    %2 = add i32 %0, 0
    %3 = mul i32 %2, 4
    %4 = call i32 @g(i32 %3)
    ret i32 %4
  }
  ; *** IR Dump After IdlePass on f ***
  define i32 @f(i32 %0) {
    %2 = add i32 %0, 0
    %3 = mul i32 %2, 4
    %4 = call i32 @g(i32 %3)
    ret i32 %4
  }
  ; *** IR Dump After SimplifyPass on f ***
  define i32 @f(i32 %0) {
    %2 = mul i32 %0, 4
    %3 = call i32 @g(i32 %2)
    ret i32 %3
  }
  ; *** IR Dump After LoopPass on loop %l in function f ***
  ; Loop:
  l:
    call void @h(i32 %0)
    br label %l
`);

describe("a function's history", () => {
  const server = useServer(CLIENT);
  before(() => server.editor.open(HISTORY));
  const hover = async needle => (await server.editor.at('textDocument/hover', needle, 1)).contents.value.replace(/\]\([^)]*\)|\[/g, '');

  it('has findings in each section', async () => {
    const folds = (await server.editor.settledDiagnostics()).filter(({ message }) => message.includes('`%2`') && message.includes('`%0`'));
    assert.deepEqual(folds.map(({ range }) => range.start.line).slice(0, 2), [2, 9]);
  });

  it('says above each section what changed, without counting renumbering', async () => {
    const lenses = await server.editor.request('textDocument/codeLens'),
      commands = await Promise.all(
        lenses.map(async lens => (await server.editor.connection.sendRequest('codeLens/resolve', lens)).command),
      );
    assert.deepEqual(
      commands.slice(0, 9).map(({ title, arguments: given }) => [title, given?.[1]]),
      [
        ['@f after FirstPass', undefined],
        ['No earlier change', undefined],
        ['Next change: SimplifyPass', 14],
        ['No change to @f', undefined],
        ['No earlier change', undefined],
        ['Next change: SimplifyPass', 14],
        ['2 lines of @f changed after SimplifyPass', 14],
        ['No earlier change', undefined],
        ['No later change', undefined],
      ],
    );
    const { after } = await server.editor.at('irlens/passDiff', '; *** IR Dump After SimplifyPass');
    assert.equal(after, 'define i32 @f(i32 %0) {\n  %3 = mul i32 %0, 4\n  %4 = call i32 @g(i32 %3)\n  ret i32 %4\n}\n');
  });

  it('says in a hover which pass changed or removed an instruction', async () => {
    assert.match(await hover('add i32'), /- Already there after FirstPass\n- Removed after SimplifyPass/);
    assert.match(await hover('mul i32 %2'), /- Changed after SimplifyPass, to `%2 = mul i32 %0, 4`/);
    assert.doesNotMatch(await hover('call i32 @g'), /Changed|Removed/);
  });

  it("resolves a loop's names against its function", async () => {
    const [{ range }] = await server.editor.at('textDocument/definition', '@h(i32 %0', 8);
    assert.equal(range.start.line, 15);
  });
});

describe('the history of a dump with loop passes', () => {
  const server = useServer(CLIENT);
  const HOISTED = '  %m = mul i32 %k, 7\n',
    WORK = '  call void @a()\n  call void @b()\n';
  const whole = (banner, above, inside) =>
    `; *** IR Dump ${banner} on f ***\ndefine void @f(i32 %k) {\n${above}  br label %l\nl:\n${WORK}${inside}  call void @c(i32 %m)\n  br label %l\n}\n`;
  const loop = banner => `; *** IR Dump ${banner} on loop %l in function f ***\n; Loop:\nl:\n  br label %l\n`;
  let opened = 0;
  async function story(first, between, last) {
    await server.editor.open(whole(first, '', HOISTED) + loop(between) + whole(last, HOISTED, ''), `file:///loops${opened++}.ll`);
    const { value } = (await server.editor.at('textDocument/hover', 'mul i32', 1)).contents;
    return value.replace(/\]\([^)]*\)|\[/g, '').match(/^- (?:Moved|Removed|Changed).*/gm);
  }

  it('follows an instruction that moves, and names the passes that may have moved it', async () => {
    assert.deepEqual(await story('After LCSSA', 'After LICM', 'After DSE'), ['- Moved after DSE and the loop passes before it']);
    assert.deepEqual(await story('Before LCSSA', 'Before LICM', 'Before DSE'), ['- Moved after LCSSA and the loop passes that follow it']);
    assert.deepEqual(await story('After LCSSA', 'After LICM', 'Before DSE'), ['- Moved in the loop passes before DSE']);
  });
});
