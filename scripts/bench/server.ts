// The parts of the benchmark that talk to the language server. Each but the first starts with the document open and analysed.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Position } from 'vscode-languageserver';
import type { Places } from './places';
import type { Session } from './session';
import { repeated, report, reportTimes, timed } from './timing';

// prettier-ignore
const AT_CURSOR = [
  'hover', 'completion', 'signatureHelp', 'definition', 'references', 'documentHighlight', 'prepareRename', 'selectionRange', 'codeAction',
  'inlayHint', 'semanticTokens/range',
].map(name => `textDocument/${name}`).concat('irlens/graph');
const EDITS = 10_000;
/** Milliseconds that the server has to give memory back. */
const AFTER_CLOSE = 3000;

const nameOf = (method: string): string => method.replace(/^\w+\//, '');

/** Asks at the cursor all the while that the first analysis runs. */
export async function opening(session: Session, { values }: Places, text: string): Promise<void> {
  const start = performance.now(),
    times = new Map<string, number[]>();
  report('open, to findings in view', await timed(() => session.editor.open(text)), 'ms');
  const answers: Promise<unknown>[] = [];
  for (let run = 0; session.isBusy && values.length > 0; run++) {
    const method = AT_CURSOR[run % AT_CURSOR.length],
      position = values[(run + Math.floor(run / AT_CURSOR.length)) % values.length];
    answers.push(timed(() => session.ask(method, position)).then(time => times.set(method, [...(times.get(method) ?? []), time])));
    await sleep(25);
  }
  await session.settled();
  report('open, to all findings, between requests', performance.now() - start, 'ms');
  await Promise.all(answers);
  for (const [method, all] of times) reportTimes(`${nameOf(method)}, during the passes`, all);
}

export async function cursor(session: Session, { values, accesses, inLargest }: Places): Promise<void> {
  if (inLargest === undefined) return;
  if (accesses.length > 0)
    reportTimes(
      'hover of an access, with why not',
      await repeated(accesses.length, run => timed(() => session.ask('textDocument/hover', accesses[run]))),
    );
  for (const method of AT_CURSOR) {
    reportTimes(nameOf(method), await repeated(values.length, run => timed(() => session.ask(method, values[run]))));
    reportTimes('  in the largest function', await repeated(3, () => timed(() => session.ask(method, inLargest))));
  }
  const [value] = values;
  for (const typed of ['call void @', 'load %', 'call void @llvm.']) {
    const start = { line: value.line, character: 0 };
    await session.replace(start, 0, `${typed}\n`);
    const times = await repeated(5, () => timed(() => session.ask('textDocument/completion', { ...start, character: typed.length })));
    reportTimes(`completion after "${typed}"`, times);
    await session.editor.change([{ range: { start, end: { line: start.line + 1, character: 0 } }, text: '' }]);
  }
}

export async function long(session: Session, places: Places): Promise<void> {
  const request = (what: string, method: string, position?: Position, more?: object): Promise<void> =>
    session.reportLong(what, () => session.ask(method, position, more));
  for (const [what, position, newName] of [
    ['the most used function', places.function, 'bench.renamed'],
    ['the most used node', places.node, '4000000000'],
    ['a value in the largest function', places.inLargest, 'bench.renamed'],
  ] as const) {
    if (position === undefined) continue;
    await request(`references of ${what}`, 'textDocument/references', position);
    await request(`rename of ${what}`, 'textDocument/rename', position, { newName });
  }
  if (places.function !== undefined) {
    const [item] = ((await session.ask('textDocument/prepareCallHierarchy', places.function)) ?? []) as object[];
    if (item !== undefined) await request('callers of the most used function', 'callHierarchy/incomingCalls', undefined, { item });
  }
  await request('outline', 'textDocument/documentSymbol');
  await request('folding', 'textDocument/foldingRange');
  await request('workspace symbols', 'workspace/symbol', undefined, { query: 'get' });
  await request('formatting', 'textDocument/formatting');
  for (const pass of [undefined, 'dse', 'sccp']) {
    if (places.values.length > 0)
      await request(`preview of a function, ${pass ?? 'all passes'}`, 'irlens/preview', places.values[5], { pass });
    await request(`preview of the file, ${pass ?? 'all passes'}`, 'irlens/preview', undefined, { pass });
  }
  const context = { diagnostics: [], only: ['source.fixAll'] };
  const [action] = (await session.ask('textDocument/codeAction', { line: 0, character: 0 }, { context })) as object[];
  await session.reportLong('fix-all', () => session.editor.connection.sendRequest('codeAction/resolve', action));
}

export async function edits(session: Session, { values, inLargest, fields, parameters, operands, brace }: Places): Promise<void> {
  const typo = async (position: Position): Promise<number> => {
    const time = await timed(() => session.replace(position, 0, '?'));
    await session.replace(position, 1, '');
    return time;
  };
  if (inLargest !== undefined) {
    reportTimes('keystroke, to errors', await repeated(values.length, run => typo(values[run])));
    reportTimes('  in the largest function', await repeated(7, () => typo(inLargest)));
    const saves = await repeated(values.length, async run => {
      await session.replace({ line: values[run].line, character: 0 }, 0, ' ');
      return timed(() => session.save());
    });
    reportTimes('save, to all findings', saves);
  }
  for (const [what, position, removed, inserted] of [
    ['a field more in the most used struct', fields, '', 'i8, '],
    ['a parameter more in the most used function', parameters, '', 'i8, '],
    ['a space more in the most used node', operands, '', ' '],
    ['a typo in the most used node', operands, '', '?'],
    ['an unclosed brace', brace, '}', ''],
    ['an unclosed quote', values[5], '', '"'],
  ] as const) {
    if (position === undefined) continue;
    report(what, await timed(() => session.replace(position, removed.length, inserted)), 'ms');
    await session.reportLong('  then a save, to all findings', () => session.save());
    report('  undoing it', await timed(() => session.replace(position, inserted.length, removed)), 'ms');
    await session.save();
  }
}

export async function memory(session: Session, { values }: Places): Promise<void> {
  report('memory when open', session.megabytes, 'MB');
  for (let done = 0; done < EDITS && values.length > 0;) {
    // Each name is new, as it is while one is being typed.
    const position = values[done % values.length],
      prefix = `e${done}.`;
    await session.replace(position, 0, prefix);
    await session.ask('textDocument/hover', position);
    await session.replace(position, prefix.length, '');
    done += 2;
    if (done % 100 === 0) await session.save();
    if (done % (EDITS / 4) === 0) report(`memory after ${done} edits`, session.megabytes, 'MB');
  }
  await session.editor.connection.sendNotification('textDocument/didClose', { textDocument: session.editor.textDocument });
  await sleep(AFTER_CLOSE);
  report('memory after closing', session.megabytes, 'MB');
}
