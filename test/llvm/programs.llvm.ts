// Generated C programs, compiled in several ways, fixed, built and run.
import assert from 'node:assert/strict';
import { createPatch } from 'diff';
import { allReports } from '../../server/src/document/reports';
import { PASS_NAMES } from '../../server/src/passes/finding';
import { applied, fixAll, fixesAt, lineRange, open, reports } from '../support/ir';
import { Editor } from '../support/lsp';
import { Random, seeds } from '../support/random';
import { NEUTRAL_EDITS, RESOLVING_CLIENT, fixesBetweenEdits } from '../support/session';
import { assertAssembles, behaviourOf, run } from './tools';

const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1);
const VERSIONS = [22, 14, 19];
const STAGES = ['unoptimised', 'after sroa', '-O2'];

function compile(source, version, stage, hasDebugInfo) {
  const flags = stage === '-O2' ? ['-O2'] : stage === 'after sroa' ? ['-O1', '-Xclang', '-disable-llvm-passes'] : ['-O0'];
  const { stdout } = run(
    `clang-${version}`,
    ['-w', '-I/usr/include/csmith', '-S', '-emit-llvm', ...flags, ...(hasDebugInfo ? ['-g'] : []), '-x', 'c', '-', '-o', '-'],
    source,
  );
  return stage === 'after sroa' ? run(`opt-${version}`, ['-S', '-passes=sroa'], stdout).stdout : stdout;
}

/** Applies quick-fixes and refactorings one at a time, at random places, as a user would. */
function fixSome(original, random, count) {
  let text = original;
  for (let i = 0; i < count; i++) {
    const document = open(text),
      places = allReports(document).map(({ range }) => range.start.line);
    text.split('\n').forEach((line, index) => /^define internal|call .*@func_/.test(line) && random.chance(0.3) && places.push(index));
    const fixes = places.length === 0 ? [] : fixesAt(document, lineRange(random.pick(places)));
    if (fixes.length > 0) text = applied(document, random.pick(fixes).target);
  }
  return text;
}

describe('csmith programs', () => {
  // Eighteen seeds in a row go through every version, stage and choice of debug info.
  for (const seed of seeds(18).map(index => index + FIRST_SEED)) {
    const version = VERSIONS[seed % 3],
      stage = STAGES[Math.floor(seed / 3) % 3],
      hasDebugInfo = seed % 2 === 0;
    it(`keep their checksum: seed ${seed}, clang ${version}, ${stage}${hasDebugInfo ? ', -g' : ''}`, () => {
      const source = run('csmith', ['--seed', String(seed), '--max-funcs', '4']).stdout,
        text = compile(source, version, stage, hasDebugInfo);
      const expected = behaviourOf(text, version, '-O0', 1),
        fixed = fixAll(text);
      const again = fixAll(fixed);
      assert.ok(again === fixed, `a second run changes more:\n${createPatch('', fixed, again).slice(0, 2000)}`);
      const cleaned = fixAll(text, 'mem2reg,simplifycfg');
      const readable = fixAll(text, PASS_NAMES.join());
      for (const changed of [fixed, cleaned, readable, fixSome(text, new Random(seed), 4)]) {
        assertAssembles(changed, version);
        // A few of csmith's programs do not end, and clang may turn such a loop into undefined behaviour.
        if (expected?.startsWith('0\n')) assert.equal(behaviourOf(changed, version), expected);
      }
    });
  }

  for (const version of VERSIONS) {
    it(`keep no more allocas after mem2reg than after opt's: clang ${version}`, () => {
      const text = compile(run('csmith', ['--seed', String(FIRST_SEED), '--max-funcs', '4']).stdout, version, 'unoptimised', true);
      const allocas = ir => ir.split(' = alloca ').length - 1;
      const reference = run(`opt-${version}`, ['-S', '-passes=mem2reg'], text.replaceAll(' optnone ', ' ')).stdout;
      assert.ok(allocas(reference) < allocas(text));
      assert.ok(allocas(fixAll(text, 'mem2reg')) <= allocas(reference));
    });
  }

  it('stay valid when they are fixed with their use-list orders written out', () => {
    const plain = compile(run('csmith', ['--seed', '4', '--max-funcs', '4']).stdout, 22, 'unoptimised', false);
    const text = run('opt-22', ['-S', '-preserve-ll-uselistorder'], plain.replaceAll(' optnone ', ' ')).stdout;
    const ordered = run('opt-22', ['-S', '-passes=sroa', '-preserve-ll-uselistorder'], text).stdout;
    assert.match(ordered, /uselistorder/);
    for (const passes of ['dse', 'instcombine', PASS_NAMES.join()]) {
      assert.notEqual(fixAll(ordered, passes), ordered);
      assertAssembles(fixAll(ordered, passes));
    }
  });

  it('have the same findings with and without debug info', () => {
    const text = compile(run('csmith', ['--seed', '4', '--max-funcs', '4']).stdout, 22, 'after sroa', true);
    // Debug records take up lines of their own.
    const findings = ir => reports(ir).map(({ code, message }) => `${code} ${message.replace(/\bline \d+/g, 'line')}`);
    assert.ok(findings(text).length > 20);
    assert.deepEqual(findings(run('opt-22', ['-S', '-strip-debug'], text).stdout), findings(text));
  });
});

describe('csmith programs in an editor', () => {
  let editor;
  before(async () => {
    editor = await Editor.start(RESOLVING_CLIENT);
  });
  afterEach(() => assert.deepEqual(editor.log.splice(0), []));
  after(() => editor.stop());

  for (const seed of seeds(6).map(index => index + FIRST_SEED)) {
    it(`assemble and print the same after each quick-fix: seed ${seed}`, async () => {
      const text = compile(run('csmith', ['--seed', String(seed), '--max-funcs', '4']).stdout, 22, STAGES[seed % 3], seed % 2 === 0);
      const expected = behaviourOf(text, 22, '-O0', 1);
      let fixes = 0;
      await editor.open(text);
      for await (const { title, after } of fixesBetweenEdits(editor, new Random(seed), NEUTRAL_EDITS, 10)) {
        assertAssembles(after);
        if (expected !== undefined) assert.equal(`0\n${run('lli-22', ['-O0'], after).stdout}`, expected, title);
        fixes++;
      }
      assert.ok(fixes > 0 || reports(text).every(({ isAdvisory }) => isAdvisory), 'no fix was offered');
    });
  }
});

describe('llvm-stress functions', () => {
  it('are read without an error, and stay valid when fixed', () => {
    for (const seed of seeds(20)) {
      const text = run('llvm-stress-22', [`-seed=${seed + FIRST_SEED}`, '-size=150']).stdout;
      for (const fixed of [fixAll(text), fixAll(text, 'mem2reg,simplifycfg')]) assertAssembles(fixed);
    }
  });
});
