import assert from 'node:assert/strict';
import { fixAll, ir } from '../support/ir';
import { useServer } from './cursor';

const MODULE = `
  define i32 @f(i32 %n, ptr %p) {
  entry:
    store i32 0, ptr %p
    store i32 1, ptr %p, !note !0
    br i1 true, label %live, label %dead
  dead:
    ret i32 0
  live:
    ‸switch i32 %n, label %live [ i32 1, label %exit  i32 2, label %exit ]
  exit:
    ret i32 1
  }
  define void @g(ptr %p) {
    store i8 0, ptr %p
    store i8 1, ptr %p
    ret void
  }
  !0 = !{}
  `;

describe('the graph request', () => {
  const server = useServer();
  const edgesOf = ({ blocks, edges }) =>
    edges.map(({ from, to, label, isInfeasible }) =>
      `${blocks[from].name} ${isInfeasible ? '-/' : '->'} ${blocks[to].name} ${label}`.trim(),
    );

  it('gives blocks and labelled edges, with what is dead and what has a finding', async () => {
    const graph = await server.ask('irlens/graph', MODULE),
      [entry] = graph.blocks;
    assert.deepEqual(edgesOf(graph), ['%entry -> %live true', '%entry -/ %dead false', '%live -> %live default', '%live -> %exit 1, 2']);
    assert.deepEqual(
      [graph.title, graph.blocks[graph.current].name, graph.blocks.map(({ isDead }) => isDead)],
      ['@f', '%live', [false, true, false, false]],
    );
    assert.match(entry.rows[0].finding, /Dead store/);
    assert.deepEqual(entry.rows[1], { text: 'store i32 1, ptr %p', line: 3 });
  });

  it('greys a block for what the callers pass, and no longer once one has changed', async () => {
    const text =
      'define internal void @‸f(i1 %c) {\n  br i1 %c, label %a, label %b\na:\n  ret void\nb:\n  ret void\n}\n' +
      'define void @g() {\n  call void @f(i1 true)\n  ret void\n}';
    const deadIn = ({ blocks }) => blocks.filter(({ isDead }) => isDead).map(({ name }) => name);
    assert.deepEqual(deadIn(await server.ask('irlens/graph', text)), ['%b']);
    await server.editor.replace('i1 true', 'i1 false');
    assert.deepEqual(deadIn(await server.editor.at('irlens/graph', '@f')), ['%a']);
  });

  it('draws half-typed code as far as it goes, and nothing outside a function', async () => {
    const graph = await server.ask('irlens/graph', 'define void @f() {\na:\n  br i1 true, label %b, label %missing\nb:\n  br lab‸');
    assert.deepEqual(edgesOf(graph), ['%a -> %b true']);
    assert.equal(await server.ask('irlens/graph', '‸@g = global i8 0'), null);
  });

  it('gives the neighbourhood of the cursor in a function of thousands of blocks', async () => {
    const blocks = Array.from({ length: 3000 }, (_, i) => `b${i}:${i === 1500 ? '‸' : ''}\n  br i1 %c, label %b${i + 1}, label %b3000\n`);
    const graph = await server.ask('irlens/graph', `define void @f(i1 %c) {\n${blocks.join('')}b3000:\n  ret void\n}`),
      names = graph.blocks.map(({ name }) => name);
    assert.deepEqual([graph.blockCount, graph.blocks.length, names[graph.current]], [3001, 80, '%b1500']);
    assert.ok(['%b1499', '%b1501', '%b3000'].every(name => names.includes(name)));
    assert.ok(graph.blocks.at(-1).hidden > 2900);
  });

  it('shortens a long block, but keeps its findings and its terminator', async () => {
    const calls = '  call void @f(ptr null)\n'.repeat(50);
    const {
      blocks: [{ rows }],
    } = await server.ask('irlens/graph', `define void @‸f(ptr %p) {\n${calls}  store i8 0, ptr %p\n  store i8 1, ptr %p\n  ret void\n}`);
    assert.deepEqual(
      rows.slice(-4).map(({ text }) => text),
      ['…', 'store i8 0, ptr %p', '…', 'ret void'],
    );
  });
});

describe('the preview request', () => {
  const server = useServer(),
    text = ir(MODULE).replace('‸', '');
  const firstFunction = module => module.slice(0, module.indexOf('define void @g'));

  it('gives what fix-all makes of the file, for all passes or one', async () => {
    assert.deepEqual(await server.ask('irlens/preview', text), { before: text, after: fixAll(text) });
    assert.deepEqual(await server.ask('irlens/preview', text, { pass: 'dse' }), { before: text, after: fixAll(text, 'dse') });
    assert.notEqual(fixAll(text), fixAll(text, 'dse'));
  });

  it('gives only the function at the cursor', async () => {
    assert.deepEqual(await server.ask('irlens/preview', MODULE, { pass: 'sccp' }), {
      before: firstFunction(text),
      after: firstFunction(fixAll(text, 'sccp')),
      name: '@f',
    });
    assert.equal(await server.ask('irlens/preview', `‸\n${text}`), null);
  });

  const numbered = name =>
    `define i32 @${name}(i32 %0, ptr %1) {\n  %3 = add i32 %0, 0\n  %4 = load volatile i32, ptr %1\n  store volatile i32 %4, ptr %1\n  ret i32 %3\n}\n`;
  const fixed = name => numbered(name).replace('  %3 = add i32 %0, 0\n', '').replace('ret i32 %3', 'ret i32 %0');

  it('leaves the values their numbers', async () => {
    assert.equal((await server.ask('irlens/preview', numbered('f') + numbered('g'))).after, fixed('f') + fixed('g'));
    assert.equal((await server.ask('irlens/preview', `‸${numbered('f')}`)).after, fixed('f'));
  });

  it('shows only the changed functions of a long file, as many as an editor can compare', async () => {
    const long = `define void @same() {\n  ret void\n}\n${'\n'.repeat(20_000)}`;
    const heading = '; This file is long, so only what changes is shown.';
    assert.deepEqual(await server.ask('irlens/preview', long + numbered('f')), {
      before: `${heading}\n\n${numbered('f')}`,
      after: `${heading}\n\n${fixed('f')}`,
    });
    const { after } = await server.ask('irlens/preview', numbered('f') + numbered('g') + '\n'.repeat(20_000));
    assert.equal(after, `${heading} 1 more function changes too: preview any of them by itself.\n\n${fixed('f')}`);
  });

  it('can be of a pass that is off', async () => {
    const variable = 'define i8 @f() {\n  %v = alloca i8\n  store i8 1, ptr %v\n  %r = load i8, ptr %v\n  ret i8 %r\n}\n';
    assert.equal((await server.ask('irlens/preview', variable, { pass: 'mem2reg' })).after, 'define i8 @f() {\n  ret i8 1\n}\n');
  });

  it('covers every module of a file that has several', async () => {
    const parts = body => `; RUN: split-file %s %t\n;--- a.ll\n${body('f')};--- b.ll\n${body('f')}`;
    assert.deepEqual(await server.ask('irlens/preview', parts(numbered)), { before: parts(numbered), after: parts(fixed) });
  });

  it('leaves a half-typed function as it is', async () => {
    const { before, after } = await server.ask('irlens/preview', MODULE.replace('ret i32 1', 'ret i32'));
    assert.equal(after, before);
  });
});
