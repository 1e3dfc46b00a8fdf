// Yielding, cancelling and progress, seen in the order of events.
import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CancellationTokenSource, LSPErrorCodes } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { analysisHoverAt } from '../../server/src/ide/analysis-hover';
import { Document } from '../../server/src/document/document';
import { editsFor } from '../../server/src/ide/fixes';
import { refactoringsAt } from '../../server/src/ide/repairs/offer';
import { allReports } from '../../server/src/document/reports';
import { DEFAULT_SETTINGS } from '../../server/src/document/settings';
import { completed } from '../../server/src/document/steps';
import { runJob } from '../../server/src/lsp/jobs';
import { Scheduler } from '../../server/src/document/scheduler';
import { applyEdits, normalised } from '../../server/src/rewrite/edit-list';
import { changeOf, lineRange, open, positionOf, reports } from '../support/ir';
import { LARGE } from '../support/large';
import { useServer } from './cursor';

const { RequestCancelled, ContentModified } = LSPErrorCodes;

describe('a job', () => {
  /** Work that goes on until the test says so, and an editor that records the progress that it is shown. */
  function start(scheduler = new Scheduler(), refusesProgress = false, reporter = undefined) {
    const job = {
      steps: 0,
      isOver: false,
      isOutdated: false,
      shown: [],
      request: new CancellationTokenSource(),
      button: new CancellationTokenSource(),
    };
    function* steps() {
      for (; !job.isOver; job.steps++) yield;
      return 'result';
    }
    async function createWorkDoneProgress() {
      job.shown.push('create');
      if (refusesProgress) throw new Error('no');
      return { token: job.button.token, begin: title => job.shown.push(title), done: () => job.shown.push('end') };
    }
    const result = runJob(
      scheduler,
      { createWorkDoneProgress },
      { title: 'working', steps: steps(), token: job.request.token, reporter, isOutdated: () => job.isOutdated },
    );
    return Object.assign(job, { result });
  }
  async function until(holds) {
    while (!holds()) await nextTurn();
  }

  it('takes turns with another, and shows no progress when it is short', async () => {
    const scheduler = new Scheduler(),
      first = start(scheduler),
      second = start(scheduler),
      { steps } = first;
    await until(() => first.steps > steps);
    second.isOver = true;
    assert.equal(await second.result, 'result');
    first.isOver = true;
    assert.equal(await first.result, 'result');
    assert.deepEqual(second.shown, []);
  });

  it('takes no step while messages keep coming', async () => {
    const scheduler = new Scheduler(),
      job = start(scheduler),
      { steps } = job;
    for (let message = 0; message < 5; message++) await nextTurn(scheduler.giveWay());
    assert.equal(job.steps, steps);
    job.isOver = true;
    await job.result;
  });

  for (const [cause, code, stop] of [
    ['is cancelled', RequestCancelled, job => job.request.cancel()],
    ['is outdated', ContentModified, job => (job.isOutdated = true)],
  ]) {
    it(`takes no step more once it ${cause}`, async () => {
      const job = start(),
        { steps } = job;
      stop(job);
      await assert.rejects(job.result, { code });
      assert.equal(job.steps, steps);
    });
  }

  it('shows progress with a button that cancels it, and goes on where the editor refuses that', async () => {
    const scheduler = new Scheduler(),
      shown = start(scheduler),
      refused = start(scheduler, true);
    await until(() => shown.shown.length === 2 && refused.shown.length === 1);
    shown.button.cancel();
    await assert.rejects(shown.result, { code: RequestCancelled });
    refused.isOver = true;
    assert.equal(await refused.result, 'result');
    assert.deepEqual([shown.shown, refused.shown], [['create', 'irlens: working', 'end'], ['create']]);
  });

  it('shows progress on the token of its request, and ends that before it answers', async () => {
    const given = [],
      job = start(new Scheduler(), false, { begin: title => given.push(title), done: () => given.push('end') });
    await until(() => given.length === 1);
    job.isOver = true;
    await job.result;
    assert.deepEqual([given, job.shown], [['irlens: working', 'end'], []]);
  });
});

describe('long requests', () => {
  const server = useServer({ textDocument: { codeAction: { resolveSupport: { properties: ['edit'] } } } });
  const TEXT = `@g = global i8 0\n${Array.from(
    { length: 1500 },
    (_, i) => `define void @f${i}() {\n  store i8 1, ptr @g\n   store i8 2, ptr @g\n  ret void\n}\n`,
  ).join('')}`;
  const position = { line: 0, character: 1 };
  const REQUESTS = {
    'textDocument/references': { position, context: { includeDeclaration: true } },
    'textDocument/rename': { position, newName: 'h' },
    'textDocument/formatting': {},
    'irlens/preview': { pass: 'dse' },
    'codeAction/resolve': { title: 'Fix all', data: { uri: 'file:///test.ll', version: 1, target: { scope: 'document' } } },
  };
  const send = (method, token = new CancellationTokenSource().token) =>
    server.editor.connection.sendRequest(method, { textDocument: server.editor.textDocument, ...REQUESTS[method] }, token);
  const sendAll = token => Object.keys(REQUESTS).map(method => send(method, token));
  const codesOf = async requests => (await Promise.allSettled(requests)).map(({ reason }) => reason?.code);
  beforeEach(() => server.editor.open(TEXT));

  it('let a later one go first, and give their whole results', async () => {
    const [quick, ...requests] = await server.editor.together(() =>
      [...sendAll(), server.editor.request('textDocument/definition', { position })].toReversed(),
    );
    assert.equal(await Promise.race([...requests, quick.then(() => 'quick')]), 'quick');
    const [fix, preview, formatting, rename, references] = await Promise.all(requests);
    assert.deepEqual([references.length, rename.changes['file:///test.ll'].length, formatting.length], [3001, 3001, 1500]);
    assert.equal(preview.after, TEXT.replaceAll('  store i8 1, ptr @g\n', ''));
    assert.equal(fix.edit.changes['file:///test.ll'].length, 1);
    assert.equal(TextDocument.applyEdits(TextDocument.create('', '', 0, TEXT), fix.edit.changes['file:///test.ll']), preview.after);
  });

  const CAUSES = {
    'a cancellation': [RequestCancelled, source => source.cancel()],
    'an edit': [ContentModified, () => server.editor.change([{ range: { start: position, end: position }, text: 'x' }])],
    closing: [
      ContentModified,
      () => server.editor.connection.sendNotification('textDocument/didClose', { textDocument: server.editor.textDocument }),
    ],
  };
  for (const [cause, [code, stop]] of Object.entries(CAUSES)) {
    it(`end at ${cause}`, async () => {
      const source = new CancellationTokenSource();
      const [codes, stopping] = await server.editor.together(() => [codesOf(sendAll(source.token)), stop(source)]);
      assert.deepEqual(new Set(await codes), new Set([code]));
      await stopping;
    });
  }
});

describe('stripping debug info', () => {
  it('takes a step for each function', () => {
    const functions = Array.from({ length: 50 }, (_, i) => `define void @f${i}() {\n  ret void\n}\n`).join('');
    const document = open(`${functions}!llvm.dbg.cu = !{}\n`),
      range = lineRange(150),
      [repair] = refactoringsAt(document, range);
    const steps = repair.edits();
    for (let step = 0; step < 50; step++) assert.equal(steps.next().done, false);
    assert.equal(applyEdits(document.source.chunks, normalised(completed(steps))), functions);
  });
});

describe('the passes on one large function', () => {
  const TEXT = LARGE['stores to one place'](700);
  /** A document whose work has stopped in the middle of the function. */
  function paused() {
    const document = new Document(TEXT, { settings: { ...DEFAULT_SETTINGS, trigger: 'onType' }, onFault: assert.ifError });
    document.solve();
    document.work(() => true);
    assert.deepEqual([document.backlog, document.findingCount], [1, 0]);
    return document;
  }
  const MEANWHILE = {
    nothing() {},
    'a request for its findings': document => document.analyse(document.source.chunks[0]),
    'a fix-all': document => editsFor(document, { scope: 'document' }),
    'an edit': document => document.edit([changeOf(TEXT, 'store i32 5,', 'store volatile i32 5,')]),
  };
  for (const [what, happen] of Object.entries(MEANWHILE)) {
    it(`pause, and give the same findings after ${what}`, () => {
      const document = paused();
      happen(document);
      document.work();
      const expected = reports(document.source.text.text);
      assert.deepEqual([allReports(document), document.findingCount], [expected, expected.length]);
    });
  }
});

describe('a hover before the module is solved', () => {
  const CALL =
    'define internal i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}\ndefine i8 @g() {\n  %r = call i8 @f(i8 6)\n  ret i8 %r\n}\n';
  const unsolved = text => new Document(text, { settings: DEFAULT_SETTINGS, onFault: assert.ifError });
  const hover = (document, needle) => completed(analysisHoverAt(document, 'file:///a.ll', positionOf(CALL, needle, 1))).markdown;

  it('waits in a short file', () => assert.match(hover(unsolved(CALL), '%y'), /constant\W+7(?![^]*still being analysed)/));

  it('does not rest on what was known before an edit', () => {
    const document = unsolved(CALL + '\n'.repeat(50_000));
    document.analyseFirst(document.source.chunks);
    assert.match(hover(document, '%y'), /constant\W+7/);
    document.edit([changeOf(CALL, 'i8 6', 'i8 8')]);
    assert.match(hover(document, '%y'), /constant\W+9/);
  });

  it('tells what the function shows alone in a long file, and claims nothing of its callers', () => {
    const document = unsolved(CALL + '\n'.repeat(50_000));
    for (const needle of ['%y', '%x', '@f'])
      assert.match(hover(document, needle), /^(?![^]*(?:outside|constant|pass))[^]*still being analysed/);
    document.solve();
    assert.match(hover(document, '%y'), /constant\W+7(?![^]*still being analysed)/);
  });
});
