// The lints beside LLVM's own, and on C programs that have no undefined behaviour. It prints the figures of docs/mistakes.md.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { MISTAKES, plantedProgram, plantings } from '../lint/planted';
import { lintsOf } from '../lint/rows';
import { Random, seeds } from '../support/random';
import { run } from './tools';

const isFoundByOpt = (text, passes) =>
  /^(?:Undefined|Unusual|Pessimization)/m.test(run('opt-22', ['-disable-output', `-passes=${passes}`], text).stderr);

/** How many of the programs get a warning from irlens, from LLVM's lint, and from that after `sroa`. */
const countsFor = texts =>
  [text => lintsOf(text).length > 0, text => isFoundByOpt(text, 'lint'), text => isFoundByOpt(text, 'sroa,lint')].map(
    isFound => texts.filter(isFound).length,
  );

describe("the lints and LLVM's", () => {
  it('on planted mistakes', () => {
    const cases = plantings(4);
    for (const name of Object.keys(MISTAKES)) {
      const texts = cases.filter(({ kind }) => kind === name).map(({ route, seed }) => plantedProgram(new Random(seed), name, route, true)),
        [ours, ...theirs] = countsFor(texts);
      console.log(`| ${name} | ${[ours, ...theirs].join(' | ')} | of ${texts.length}`);
      assert.ok(ours >= Math.max(...theirs), name);
    }
  });

  it("on the manual's examples", () => {
    const examples = fs.readFileSync('docs/mistakes.md', 'utf8').matchAll(/Wrong:\s+```llvm\n(.*?)```/gs),
      texts = Array.from(examples, ([, text]) => text),
      counts = countsFor(texts);
    console.log(`${counts.join(', ')} of ${texts.length}`);
    assert.equal(counts[0], texts.length);
  });
});

describe('csmith programs', () => {
  const SMALL = ['--max-funcs', '3', '--max-block-depth', '3', '--max-array-dim', '2', '--max-expr-complexity', '6'];
  const compile = (source, ...flags) =>
    run('clang-22', ['-w', '-I/usr/include/csmith', '-S', '-emit-llvm', ...flags, '-x', 'c', '-', '-o', '-'], source).stdout;

  it('get no warning at -O0, after sroa or at -O2', () => {
    for (const seed of seeds(300)) {
      const source = run('csmith', ['--seed', String(seed + 1), ...SMALL]).stdout,
        plain = compile(source, '-O0', '-Xclang', '-disable-O0-optnone');
      for (const text of [plain, run('opt-22', ['-S', '-passes=sroa'], plain).stdout, compile(source, '-O2')])
        assert.deepEqual(lintsOf(text), [], `seed ${seed + 1}`);
    }
  });
});
