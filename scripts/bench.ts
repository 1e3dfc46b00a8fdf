// Times the command line and the server on .ll files, beside `opt` where that is installed.
// Usage: npm run bench -- FILE...
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { Editor } from '../test/support/lsp';

const OPT = process.env.OPT ?? 'opt-22';
const PIPELINE = '-passes=ipsccp,function(instcombine<no-verify-fixpoint>,dse)';
const CAPABILITIES = { experimental: { irlensStatus: true }, textDocument: { codeAction: { resolveSupport: { properties: ['edit'] } } } };

const median = (times: number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1];

async function time(runs: number, work: (run: number) => unknown, after: () => unknown = () => {}): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work(run);
    times.push(performance.now() - start);
    await after();
  }
  return median(times);
}

const report = (what: string, milliseconds: number): void => console.log(`  ${what.padEnd(34)}${milliseconds.toFixed(1).padStart(9)} ms`);
const span = (line: number, from: number, endLine: number, to: number): object => ({
  start: { line, character: from },
  end: { line: endLine, character: to },
});

async function benchCommands(file: string): Promise<void> {
  const commands: Record<string, string[]> = {
    'irlens check': [process.execPath, 'dist/irlens.js', 'check'],
    'irlens fix': [process.execPath, 'dist/irlens.js', 'fix'],
    'opt, verifying': [OPT, '-disable-output', '-passes=verify'],
    'opt, three passes': [OPT, '-disable-output', PIPELINE],
    'opt, three passes, printing': [OPT, '-S', PIPELINE],
  };
  for (const [what, [command, ...args]] of Object.entries(commands)) {
    if (spawnSync(command, ['--version']).error === undefined)
      report(what, await time(3, () => spawnSync(command, [...args, file], { stdio: 'ignore' })));
  }
}

async function benchServer(file: string): Promise<void> {
  const text = fs.readFileSync(file, 'utf8'),
    lines = text.split('\n'),
    editor = await Editor.start(CAPABILITIES);
  const instructions = lines.flatMap((line, index) => (/^ {2}%\S+ = /.test(line) ? [index] : []));
  const lineOf = (run: number): number => instructions[Math.floor(((run + 0.5) / 11) * instructions.length)];
  const settled = (): unknown =>
    editor.diagnostics(() => editor.notifications.findLast(({ method }) => method === 'irlens/status')?.params.isBusy === false);
  const change = (range: object, inserted: string): unknown => editor.change([{ range, text: inserted }]);

  const start = performance.now();
  report('open, to findings in view', await time(1, () => editor.open(text)));
  await settled();
  report('open, to all findings', performance.now() - start);
  let line = 0;
  report(
    'keystroke, to errors',
    await time(
      11,
      run => change(span((line = lineOf(run)), 0, line, 0), '?'),
      () => change(span(line, 0, line, 1), ''),
    ),
  );
  report(
    'save, to findings',
    await time(
      5,
      async () => {
        editor.notifications.length = 0;
        await editor.save();
        await settled();
      },
      () => change(span(line, 0, line, 0), ' '),
    ),
  );
  for (const method of [
    'hover',
    'completion',
    'definition',
    'references',
    'codeAction',
    'inlayHint',
    'semanticTokens/range',
    'documentSymbol',
  ]) {
    report(
      method,
      await time(11, run =>
        editor.request(`textDocument/${method}`, {
          position: { line: lineOf(run), character: 4 },
          range: span(lineOf(run), 0, lineOf(run) + (method === 'codeAction' ? 0 : 60), 0),
          context: { diagnostics: [] },
        }),
      ),
    );
  }
  editor.stop();
}

async function main(): Promise<void> {
  for (const file of process.argv.slice(2)) {
    console.log(`${file}, ${(fs.statSync(file).size / 1e6).toFixed(1)} MB`);
    await benchCommands(file);
    await benchServer(file);
  }
}

void main();
