import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { mock } from 'node:test';
import { pathToFileURL } from 'node:url';
import SARIF_SCHEMA from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { applyPatch } from 'diff';
import { version } from '../../package.json';
import { MAX_EVALUATED_BITS } from '../../server/src/analysis/evaluate/evaluate';
import { fix } from '../../server/src/cli/fix';
import { MAX_INTEGER_WIDTH } from '../../server/src/ir/types';
import { fixAll, open } from '../support/ir';
import { LARGE } from '../support/large';
import { Editor } from '../support/lsp';

const TOUR = fs.readFileSync('examples/tour.ll', 'utf8');
const irlens = (args, input = '', nodeOptions = []) =>
  spawnSync(process.execPath, [...nodeOptions, 'dist/irlens.js', ...args], { input, encoding: 'utf8', timeout: 30_000 });

describe('command line', () => {
  let folder;
  const write = (name, content) => {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  };
  beforeEach(() => void (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-'))));
  afterEach(() => fs.rmSync(folder, { recursive: true }));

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
    const { status, stdout, stderr } = irlens(['check', write('a.ll', text)], undefined, ['--max-heap-size=100', '--require', tell]);
    assert.equal(stderr.match(/max-old-space-size/g).length, 1);
    assert.deepEqual([status, stdout.match(/error syntax/g).length], [1, 1]);
  });

  it('does not replace a read-only file', function () {
    // Root may write to any file.
    if (process.getuid?.() === 0) this.skip();
    const file = write('a.ll', TOUR);
    fs.chmodSync(file, 0o444);
    assert.deepEqual([irlens(['fix', '--write', file]).status, fs.readFileSync(file, 'utf8')], [2, TOUR]);
  });

  it('has --help and --version', () => {
    assert.match(irlens(['check', '--help']).stdout, /Usage/);
    assert.equal(irlens(['--version']).stdout, `irlens ${version}\n`);
  });

  it('prints JSON for a folder, with the chosen passes', () => {
    const files = [write('a.ll', TOUR), write('deep/b.ll', '')];
    write('notes.txt', '?');
    const result = JSON.parse(irlens(['check', '--format', 'json', '--passes', 'dse', folder]).stdout);
    assert.deepEqual(
      result.map(file => [file.path, file.diagnostics.map(({ code }) => code)]),
      [
        [files[0], ['dse/overwritten']],
        [files[1], []],
      ],
    );
  });

  it('prints SARIF', () => {
    const [result] = JSON.parse(irlens(['check', '--format', 'sarif', 'examples/tour.ll']).stdout).runs[0].results;
    assert.deepEqual(
      [result.ruleId, result.level, result.locations[0].physicalLocation.region.startLine],
      ['dse/overwritten', 'warning', 8],
    );
  });

  it('prints SARIF that its schema accepts, for findings, errors, odd paths and nothing', () => {
    const isValid = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(SARIF_SCHEMA);
    write('a b/é#[1].ll', `${TOUR}@counter = global [1 x { i8 }] 0\n`);
    for (const paths of [[folder], [path.relative('.', folder), 'test/fixtures/traps'], ['-']]) {
      const log = JSON.parse(irlens(['check', '--format', 'sarif', ...paths]).stdout);
      assert.ok(isValid(log), JSON.stringify(isValid.errors));
      assert.equal(log.runs[0].results.length === 0, paths[0] === '-');
      log.runs[0].results.push({ level: 'hint', message: { text: '' } });
      assert.ok(!isValid(log));
    }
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
      return irlens(['check', ...files], '', ['--require', write('terminal.cjs', terminal)]).stderr;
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
    const capped = (command, input) => irlens([command, '-'], input, ['--max-old-space-size=64']),
      { status, stdout } = capped('fix', text);
    assert.equal(status, 0);
    for (const part of [`ret i${MAX_EVALUATED_BITS} 15`, `mul i${MAX_INTEGER_WIDTH} -3, -5`, 'ret i32 0'])
      assert.ok(stdout.includes(part), part);
    assert.match(capped('check', `!0 = ${'!{'.repeat(1_000_000)}`).stdout, /warning syntax\/too-deep: .* 500 levels/);
  });

  it('prints the fixed text, or a diff that gives it', () => {
    const renumbered = `define i32 @f(i32) {\n  %2 = add i32 %0, 0\n${Array.from({ length: 600 }, (_, i) => `  %${i + 3} = mul i32 %${i + 2}, %0\n`).join('')}  ret i32 %602\n}`;
    for (const text of [TOUR, TOUR.replaceAll('\n', '\r\n'), renumbered, 'define i8 @f() { %a = add i8 1, 1 ret i8 %a }']) {
      assert.equal(irlens(['fix', '-'], text).stdout, fixAll(text));
      assert.equal(applyPatch(text, irlens(['fix', '--diff', '-'], text).stdout), fixAll(text));
    }
  });

  it('writes in place, keeping a BOM, bytes that are not UTF-8, the mode and a symlink', () => {
    const head = Buffer.from('\xef\xbb\xbf; caf\xe9\n@s = constant [1 x i8] c"\xe9"\n', 'latin1');
    const file = write('a.ll', Buffer.concat([head, Buffer.from(TOUR)])),
      link = path.join(folder, 'link.ll');
    fs.chmodSync(file, 0o640);
    fs.symlinkSync(file, link);
    assert.equal(irlens(['fix', '--write', link]).status, 0);
    assert.deepEqual(fs.readFileSync(file), Buffer.concat([head, Buffer.from(fixAll(TOUR))]));
    assert.deepEqual([fs.lstatSync(link).isSymbolicLink(), fs.statSync(file).mode & 0o777], [true, 0o640]);
  });

  it('replaces a file in one step, and only if it has something to fix', () => {
    const [file, clean] = [write('a.ll', TOUR), write('clean.ll', fixAll(TOUR))],
      { ino } = fs.statSync(clean),
      reader = fs.openSync(file);
    assert.equal(irlens(['fix', '--write', folder]).status, 0);
    assert.deepEqual([fs.readFileSync(reader, 'utf8'), fs.readFileSync(file, 'utf8')], [TOUR, fixAll(TOUR)]);
    fs.closeSync(reader);
    assert.deepEqual([fs.readdirSync(folder), fs.statSync(clean).ino], [['a.ll', 'clean.ll'], ino]);
  });

  it('does not write a result that fails the verifier', async () => {
    const file = write('a.ll', TOUR),
      document = open(TOUR),
      edit = document.edit.bind(document),
      stderr = mock.method(process.stderr, 'write', () => true);
    // As if each fix were faulty.
    document.edit = changes => edit(changes.map(change => ({ ...change, text: `${change.text}?` })));
    await fix([{ path: file, document, encoding: 'utf8', mark: '' }], 'write').finally(() => mock.restoreAll());
    const { exitCode } = process;
    process.exitCode = undefined;
    assert.deepEqual([exitCode, fs.readFileSync(file, 'utf8')], [2, TOUR]);
    assert.match(stderr.mock.calls.at(-1).arguments[0], /the fixed text has errors/);
  });

  it('leaves a file with errors untouched', () => {
    const file = write('a.ll', `${TOUR}?`),
      { status, stderr } = irlens(['fix', '--write', file]);
    assert.deepEqual([status, fs.readFileSync(file, 'utf8')], [1, `${TOUR}?`]);
    assert.match(stderr, /error syntax\/expected/);
  });

  it('keeps escape sequences in a file away from the terminal', () => {
    assert.ok(!irlens(['check', '-'], '@g = global ptr @"\x1b[31m"').stdout.includes('\x1b'));
  });
});
