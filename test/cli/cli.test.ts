import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { text as readAll } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { version } from '../../package.json';
import { MAX_EVALUATED_BITS } from '../../server/src/analysis/evaluate/evaluate';
import { MAX_INTEGER_WIDTH } from '../../server/src/ir/types';
import { fixAll } from '../support/ir';
import { LARGE } from '../support/large';
import { Editor } from '../support/lsp';
import { TOUR, irlens, useFolder } from './support';

describe('command line', () => {
  const { write, inFolder } = useFolder();

  it('prints the place, the code, the message and the line, without colour in a pipe', () => {
    const { status, stdout } = irlens(['check', 'examples/tour.ll']);
    assert.equal(status, 0);
    assert.match(stdout, /^examples\/tour.ll:8:3: warning dse\/overwritten: .+\n {2}store i32 0, ptr @counter\n {2}\^~{24}\n/);
  });

  it('exits with 1 on errors, and on findings when asked to', () => {
    assert.equal(irlens(['check', '-'], '?').status, 1);
    assert.equal(irlens(['check', '--deny-findings', '-'], TOUR).status, 1);
    assert.equal(irlens(['check', '--deny-findings', '-'], fixAll(TOUR)).status, 0);
  });

  it('exits with 2 and one plain message on a wrong call or an unreadable file', () => {
    const bitcode = write('a.ll', Buffer.from('4243c0de', 'hex')),
      oversized = write('b.ll', '');
    fs.truncateSync(oversized, 501 * 2 ** 20);
    const cases = [
      [[], /command/],
      [['check'], /needs a file/],
      [['check', '--passes', 'gvn', '-'], /not a pass/],
      [['check', '--rule', 'dse/overwriten=off', '-'], /did you mean `dse\/overwritten`/],
      [['fix', '--rule', 'dse=loud', '-'], /`loud` is not a level/],
      [['check', '--rule', 'dse', '-'], /CODE=LEVEL/],
      [['check', '--min-severity', 'off', '-'], /not a severity/],
      [['check', '--jobs', '0', '-'], /a number/],
      [['fix', '--format', 'json', '-'], /--format/],
      [['fix', '--write', '--diff', 'a'], /together/],
      [['check', 'missing.ll'], /no such file/],
      [['check', bitcode], /llvm-dis/],
      [['check', oversized], /up to 500 MB/],
      [['check', write('c.ll', Buffer.from(`\ufeff${TOUR}`, 'utf16le'))], /save it as UTF-8/],
    ];
    for (const [args, message] of cases) {
      const { status, stderr } = irlens(args);
      assert.deepEqual([status, message.test(stderr), stderr.includes('    at ')], [2, true, false], stderr);
    }
  });

  it('gives a file that may not fit in the heap a larger one', () => {
    const text = `${TOUR}${' '.repeat(2 ** 22)}\n@a = ?\n`,
      tell = write('tell.cjs', 'console.error(process.execArgv.join(" "))');
    const { status, stdout, stderr } = irlens(['check', write('a.ll', text)], '', { node: ['--max-heap-size=100', '--require', tell] });
    assert.equal(stderr.match(/max-old-space-size/g).length, 1);
    assert.deepEqual([status, stdout.match(/error syntax/g).length], [1, 1]);
  });

  it('ends the text with counts and the commonest rules, and is silent on a clean file', () => {
    write('a.ll', `${TOUR}?`);
    write('b.ll', TOUR);
    const { stdout } = irlens(['check', '--min-severity', 'warning', inFolder()]);
    assert.match(stdout, /\n\n1 error, 2 warnings in 2 files. The commonest rules:\n {2}2 {2}dse\/overwritten\n {2}1 {2}syntax\/\S+\n$/);
    assert.equal(irlens(['check', '-'], fixAll(TOUR)).stdout, '');
  });

  it('prints hints only in JSON or when asked, and denies only what it prints', () => {
    const hinted = 'define i32 @f(i32 %x) {\n  %r = add i32 1, %x\n  ret i32 %r\n}\n';
    const run = (...options) => irlens(['check', '--deny-findings', ...options, '-'], hinted);
    assert.deepEqual([run().stdout, run().status], ['', 0]);
    assert.deepEqual(JSON.parse(run('--format', 'sarif').stdout).runs[0].results, []);
    assert.equal(JSON.parse(run('--format', 'json').stdout)[0].diagnostics[0].severity, 4);
    assert.deepEqual(JSON.parse(run('--format', 'json', '--min-severity', 'information').stdout)[0].diagnostics, []);
    assert.deepEqual([/ hint instcombine/.test(run('--min-severity', 'hint').stdout), run('--min-severity', 'hint').status], [true, 1]);
    assert.equal(irlens(['check', '--deny-findings', '--min-severity', 'error', '-'], TOUR).status, 0);
  });

  it('prints the same from several threads as from one', () => {
    // The main thread starts on the first file, which keeps it busy until the workers have started.
    write('00.ll', LARGE['stores to one place'](20_000).replace(/^/, '; é\n'));
    for (let i = 1; i < 12; i++) write(`${i}.ll`, i === 5 ? Buffer.from('4243c0de', 'hex') : TOUR + (i === 7 ? '?' : ''));
    for (const command of [['check'], ['check', '--format', 'json'], ['check', '--format', 'sarif'], ['fix', '--diff']]) {
      const [one, several] = ['1', '3'].map(jobs => irlens([...command, '--jobs', jobs, '.'], '', { cwd: inFolder() }));
      assert.deepEqual([several.status, several.stderr, several.stdout === one.stdout], [2, one.stderr, true]);
      if (command.includes('json')) assert.equal(JSON.parse(several.stdout).length, 11);
    }
  });

  it('takes levels from --rule first, and then from the nearest irlens.json', () => {
    write('irlens.json', '{ "rules": { "dse": "error" } }');
    write('own/irlens.json', '{ "rules": { "dse/overwritten": "off" } }');
    for (const name of ['deep/er/a.ll', 'own/b.ll']) write(name, TOUR);
    const run = (...args) => irlens(args, TOUR, { cwd: inFolder() });
    const levels = (...args) => run('check', ...args).stdout.match(/\w+(?= dse\/overwritten:)/g);
    assert.deepEqual([levels('.'), levels('-'), run('check', '.').status], [['error'], ['error'], 1]);
    assert.deepEqual(levels('--rule', 'dse=off', '--rule', 'dse/overwritten=information', '.'), ['information', 'information']);
    assert.deepEqual(
      ['deep/er/a.ll', 'own/b.ll'].map(name => run('fix', name).stdout.includes('store i32 0')),
      [false, true],
    );
  });

  it('names the place of a fault in irlens.json once, still checks, and fixes nothing', () => {
    write('irlens.json', '{\n  "rules": { "dse/nothing": "off" }\n}');
    for (const name of ['a.ll', 'deep/b.ll']) write(name, TOUR);
    const { status, stdout, stderr } = irlens(['check', '.'], '', { cwd: inFolder() });
    assert.deepEqual([status, stdout.match(/warning dse/g).length], [2, 2]);
    assert.match(stderr, /^irlens: irlens\.json:2:14: .*`dse\/nothing`.*\n$/);
    const fixed = irlens(['fix', inFolder('a.ll')]);
    assert.deepEqual([fixed.status, fixed.stdout], [2, TOUR]);
  });

  it('has --help and --version', () => {
    assert.match(irlens(['check', '--help']).stdout, /Usage/);
    assert.equal(irlens(['--version']).stdout, `irlens ${version}\n`);
  });

  it('prints JSON for a folder, with the chosen passes', () => {
    const files = [write('a.ll', TOUR), write('deep/b.ll', '')];
    write('notes.txt', '?');
    const result = JSON.parse(irlens(['check', '--format', 'json', '--passes', 'dse', inFolder()]).stdout);
    assert.deepEqual(
      result.map(file => [file.path, file.diagnostics.map(({ code }) => code)]),
      [
        [files[0], ['dse/overwritten']],
        [files[1], []],
      ],
    );
  });

  it('gives the diagnostics that the server publishes', async () => {
    const texts = [TOUR, `${TOUR.replaceAll('\n', '\r\n')}@"😀" = global i8 ?`, fs.readFileSync('test/fixtures/llvm-14.ll', 'utf8')],
      files = [...texts.map((text, i) => write(`${i}.ll`, text)), 'test/fixtures/traps'];
    const editor = await Editor.start({ experimental: { irlensStatus: true } });
    try {
      for (const { path: file, diagnostics } of JSON.parse(irlens(['check', '--format', 'json', ...files]).stdout)) {
        await editor.open(fs.readFileSync(file, 'utf8'), pathToFileURL(file).href);
        assert.deepEqual(await editor.settledDiagnostics(), diagnostics, file);
      }
    } finally {
      editor.stop();
    }
  });

  it('shows progress on a terminal once a run is long, and leaves none of it behind', () => {
    const files = [write('a.ll', TOUR), write('b\x1b.ll', TOUR)];
    const progress = (isTTY, seconds) => {
      const terminal = `const { cursorTo, clearLine } = require('node:tty').WriteStream.prototype;
        Object.assign(process.stderr, { isTTY: ${isTTY}, columns: 500, cursorTo, clearLine });
        process.uptime = () => ${seconds};`;
      return irlens(['check', ...files], '', { node: ['--require', write('terminal.cjs', terminal)] }).stderr;
    };
    assert.deepEqual(progress(true, 2).split('\x1b[1G\x1b[2K'), [`1/2 ${files[0]}`, `2/2 ${files[1].replace('\x1b', '\ufffd')}`, '']);
    assert.deepEqual([progress(true, 0.5), progress(false, 2)], ['', '']);
  });

  it('ends quietly when its reader stops early', async () => {
    const child = spawn(process.execPath, ['dist/irlens.js', 'check', write('a.ll', LARGE['stores to one place'](3000))]);
    child.stdout.destroy();
    assert.deepEqual(await Promise.all([readAll(child.stderr), once(child, 'exit')]), ['', [0, null]]);
  });

  it('does extreme sizes, widths and depths within a small heap', () => {
    const folded = width => `define i${width} @w${width}() {\n  %r = mul i${width} -3, -5\n  ret i${width} %r\n}\n`;
    const text = `${folded(MAX_EVALUATED_BITS)}${folded(MAX_INTEGER_WIDTH)}
      @huge = constant [1000000000000 x [1000 x i32]] zeroinitializer
      define i32 @far(ptr %p, <1000000000 x i8> %v) {
        store [1000000000000 x i32] zeroinitializer, ptr %p
        %sum = add <1000000000 x i8> zeroinitializer, splat (i8 1)
        store volatile <1000000000 x i8> %sum, ptr %p
        %r = load i32, ptr getelementptr (i32, ptr @huge, i64 999999999999)
        ret i32 %r
      never:
        %self = add i32 %self, 1
        %next = getelementptr i8, ptr %next, i32 %self
        store i32 %self, ptr %next
        br label %never
      }`;
    const capped = (command, input) => irlens([command, '-'], input, { node: ['--max-old-space-size=64'] }),
      { status, stdout } = capped('fix', text);
    assert.equal(status, 0);
    for (const part of [`ret i${MAX_EVALUATED_BITS} 15`, `mul i${MAX_INTEGER_WIDTH} -3, -5`, 'ret i32 0'])
      assert.ok(stdout.includes(part), part);
    assert.match(capped('check', `!0 = ${'!{'.repeat(1_000_000)}`).stdout, /warning syntax\/too-deep: .* 500 levels/);
  });

  it('keeps escape sequences in a file away from the terminal', () => {
    assert.ok(!irlens(['check', '-'], '@g = global ptr @"\x1b[31m"').stdout.includes('\x1b'));
  });
});
