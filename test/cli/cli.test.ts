import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { applyPatch } from 'diff';
import { version } from '../../package.json';
import { fixAll } from '../support/ir';

const TOUR = fs.readFileSync('examples/tour.ll', 'utf8');
const irlens = (args, input = '') => spawnSync(process.execPath, ['dist/irlens.js', ...args], { input, encoding: 'utf8' });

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
    const bitcode = write('a.ll', Buffer.from('4243c0de', 'hex'));
    const cases = [
      [[], /command/],
      [['check'], /needs a file/],
      [['check', '--passes', 'gvn', '-'], /not a pass/],
      [['fix', '--format', 'json', '-'], /--format/],
      [['fix', '--write', '--diff', 'a'], /together/],
      [['check', 'missing.ll'], /no such file/],
      [['check', bitcode], /llvm-dis/],
    ];
    for (const [args, message] of cases) {
      const { status, stderr } = irlens(args);
      assert.deepEqual([status, message.test(stderr), stderr.includes('    at ')], [2, true, false], stderr);
    }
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
