import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { applyPatch } from 'diff';
import { fix } from '../../server/src/cli/fix';
import { Output } from '../../server/src/cli/output';
import { DEFAULT_SETTINGS } from '../../server/src/document/settings';
import { TextFile } from '../../server/src/document/text-file';
import { fixAll } from '../support/ir';
import { IRLENS, TOUR, irlens, useFolder } from './support';

describe('irlens fix', () => {
  const { write, read, inFolder } = useFolder();
  const shell = (script, cwd = inFolder()) =>
    spawnSync('bash', ['-c', `irlens() { "$NODE" "$IRLENS" "$@"; }; ${script}`], {
      cwd,
      encoding: 'utf8',
      env: { ...process.env, NODE: process.execPath, IRLENS },
    });

  /** Runs `fix --write` in this process, with `interfere` called on the fixed text just before it is verified and written. */
  function writeWith(interfere) {
    const file = new TextFile(TOUR, { settings: DEFAULT_SETTINGS, onFault: assert.ifError }),
      edit = file.edit.bind(file),
      messages = [];
    file.edit = changes => edit(changes.map(change => ({ ...change, text: interfere(change.text) })));
    const input = { path: write('a.ll', TOUR), file, encoding: 'utf8', mark: '' };
    fix(input, { result: 'write' }, new Output(message => messages.push(message)));
    return { status: messages.at(-1).code, stderr: messages.at(-2).text };
  }

  it('does not replace a read-only file', function () {
    // Root may write to any file.
    if (process.getuid?.() === 0) this.skip();
    const file = write('a.ll', TOUR);
    fs.chmodSync(file, 0o444);
    assert.deepEqual([irlens(['fix', '--write', file]).status, fs.readFileSync(file, 'utf8')], [2, TOUR]);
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
      link = inFolder('link.ll');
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
    assert.equal(irlens(['fix', '--write', inFolder()]).status, 0);
    assert.deepEqual([fs.readFileSync(reader, 'utf8'), fs.readFileSync(file, 'utf8')], [TOUR, fixAll(TOUR)]);
    fs.closeSync(reader);
    assert.deepEqual([fs.readdirSync(inFolder()), fs.statSync(clean).ino], [['a.ll', 'clean.ll'], ino]);
  });

  it('leaves a file with errors untouched', () => {
    const file = write('a.ll', `${TOUR}?`),
      { status, stderr } = irlens(['fix', '--write', file]);
    assert.deepEqual([status, fs.readFileSync(file, 'utf8')], [1, `${TOUR}?`]);
    assert.match(stderr, /error syntax\/expected/);
  });

  it('fixes each module of a split-file test, and leaves its other parts', () => {
    const parts = fixed => `; RUN: split-file %s %t\n;--- a.ll\n${fixed(TOUR)};--- notes.txt\n?\n;--- b.ll\n${fixed(TOUR)}`;
    const [before, after] = [parts(text => text), parts(text => fixAll(text))];
    assert.equal(irlens(['fix', '-'], before).stdout, after);
    assert.equal(applyPatch(before, irlens(['fix', '--diff', '-'], before).stdout), after);
    assert.deepEqual([irlens(['fix', '--write', write('a.ll', before)]).status, read('a.ll')], [0, after]);
  });

  it('promotes variables and merges blocks when asked for those passes, and only then', () => {
    const text =
      'define i32 @f(i1 %c) {\n  %v = alloca i32\n  store i32 1, ptr %v\n  br i1 %c, label %a, label %b\na:\n  store i32 2, ptr %v\n  br label %b\nb:\n  %r = load i32, ptr %v\n  br label %end\nend:\n  ret i32 %r\n}\n';
    assert.match(irlens(['fix', '-'], text).stdout, /end:/);
    const { stdout } = irlens(['fix', '--passes', 'mem2reg,simplifycfg', '-'], text);
    assert.deepEqual([/%v\S* = phi /.test(stdout), /alloca|end:/.test(stdout)], [true, false]);
  });

  it('does not write a result that fails the verifier', () => {
    const { status, stderr } = writeWith(text => `${text}?`);
    assert.deepEqual([status, read('a.ll')], [2, TOUR]);
    assert.match(stderr, /the fixed text has errors/);
  });

  it('keeps an edit that is saved while it runs, even one of the same length', () => {
    const edited = TOUR.replace('i32 0', 'i32 7');
    const { status, stderr } = writeWith(text => (write('a.ll', edited), text));
    assert.deepEqual([status, read('a.ll'), fs.readdirSync(inFolder())], [2, edited, ['a.ll']]);
    assert.match(stderr, /left as it is: it was changed while/);
  });

  it('fails with a message, and leaves the input whole, when the disk takes only a part', () => {
    const text = `; ${'-'.repeat(3000)}\n${TOUR}`;
    write('a.ll', text);
    for (const command of ['fix --write a.ll', 'fix a.ll > out', 'fix --diff a.ll >> out', 'check --format sarif a.ll > out']) {
      const { status, stderr } = shell(`ulimit -f 1; irlens ${command}`);
      assert.deepEqual([status, read('a.ll')], [2, text], command);
      assert.match(stderr, /^irlens: .*file too large\n$/);
      assert.deepEqual(fs.readdirSync(inFolder()), command.includes('>') ? ['a.ll', 'out'] : ['a.ll']);
    }
    assert.equal(shell('ulimit -f 1; irlens fix a.ll > out 2>&1').status, 2);
  });

  it('writes a file whose name is as long as a name can be', () => {
    const name = `${'n'.repeat(252)}.ll`;
    assert.deepEqual([irlens(['fix', '--write', write(name, TOUR)]).status, read(name)], [0, fixAll(TOUR)]);
  });

  it('says so when it splits hard links', () => {
    fs.linkSync(write('a.ll', TOUR), inFolder('b.ll'));
    const { status, stderr } = irlens(['fix', '--write', inFolder('a.ll')]);
    assert.deepEqual([status, read('a.ll'), read('b.ll')], [0, fixAll(TOUR), TOUR]);
    assert.match(stderr, /a\.ll had a hard link/);
    assert.equal(irlens(['fix', '--write', inFolder('b.ll')]).stderr, '');
  });

  it('does not put a file in the place of a named pipe', () => {
    write('a.ll', TOUR);
    const { status, stderr } = shell('mkfifo pipe; cat a.ll > pipe & irlens fix --write pipe');
    assert.deepEqual([status, fs.statSync(inFolder('pipe')).isFIFO()], [2, true]);
    assert.match(stderr, /not a regular file/);
  });

  for (const tool of ['git apply', 'patch -p1']) {
    it(`prints diffs that ${tool} applies, whatever the names, line ends and paths`, () => {
      const texts = {
        'a.ll': TOUR,
        'two words.ll': TOUR.replaceAll('\n', '\r\n'),
        'é 😀/"q"\\\t.ll': `\ufeff${TOUR}`,
        'é.ll': 'define i8 @f() {\r\n  %a = add i8 1, 1\r\n  ret i8 %a\r\n}',
        'one-line.ll': '\ufeffdefine i8 @f() { %a = add i8 1, 1 ret i8 %a }',
      };
      const fixed = text => text.replace(/[^\ufeff]+/, body => fixAll(body));
      execFileSync('git', ['init', '-q', inFolder()]);
      for (const decoy of ['a.ll', 'src/a.ll', 'top/a.ll']) write(decoy, TOUR);
      fs.mkdirSync(inFolder('top/src'));
      fs.symlinkSync('a.ll', inFolder('top/src/0-link.ll'));
      for (const paths of ['src', './src/ src/a.ll', '../top/src/../src', '"$PWD/src"']) {
        for (const [name, text] of Object.entries(texts)) write(`top/src/${name}`, text);
        const { status, stderr } = shell(`irlens fix --diff ${paths} | ${tool}`, inFolder('top'));
        assert.equal(status, 0, stderr);
        for (const [name, text] of Object.entries(texts)) assert.equal(read(`top/src/${name}`), fixed(text), name);
      }
      assert.deepEqual(['a.ll', 'src/a.ll', 'top/a.ll'].map(read), [TOUR, TOUR, TOUR]);
    });
  }

  it('names a file outside the folder as such, so that no other file is patched', () => {
    write('a.ll', TOUR);
    write('sub/a.ll', TOUR);
    const { stdout, stderr } = irlens(['fix', '--diff', '../a.ll'], '', { cwd: inFolder('sub') });
    assert.match(stdout, /^--- a\/\.\.\/a\.ll\n\+\+\+ b\/\.\.\/a\.ll\n@@/);
    assert.match(stderr, /outside this folder/);
  });
});
