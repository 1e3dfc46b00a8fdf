import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { eventually, useVsCode } from './vscode';

const PROGRAM = 'int sum(int n) { int s = 0; for (int i = 0; i < n; i++) s += i * 2; return s; }';

/** SROA leaves the multiplication, EarlyCSE changes nothing, and InstCombine makes it a shift. */
function dump() {
  const options = ['-O1', '-Xclang', '-disable-llvm-passes', '-fno-discard-value-names', '-S', '-emit-llvm', '-xc', '-', '-o', '-'];
  const input = execFileSync('clang-22', options, { input: PROGRAM });
  const passes = '-passes=sroa,early-cse,instcombine,simplifycfg';
  return spawnSync('opt-22', [passes, '-print-after-all', '-disable-output'], { input, encoding: 'utf8' }).stderr;
}

describe("opt's dump in VS Code", () => {
  const code = useVsCode(() => ({ 'dump.ll': dump() }));
  const lens = title => code.editor.locator('.codelens-decoration a', { hasText: title }).filter({ visible: true }).first();
  const lineOf = needle =>
    code
      .read('dump.ll')
      .split('\n')
      .findIndex(line => line.includes(needle)) + 1;
  const isAt = needle => eventually(async () => assert.equal((await code.cursor())[0], lineOf(needle)));

  it('lets one follow a function from pass to pass', async () => {
    await code.open('dump.ll');
    await code.status.getByText('0 errors').waitFor();

    await lens('Next change: InstCombinePass').click();
    await isAt('After InstCombinePass');

    await lens(/of\s@sum\schanged\safter\sInstCombinePass/).click();
    const side = name => code.page.locator(`.monaco-diff-editor .editor.${name} .lines-content > .view-lines`).last();
    await side('modified')
      .getByText(/=\sshl/)
      .waitFor();
    assert.match(await side('original').innerText(), /=\smul/);
    assert.match(await code.page.locator('.tab.active').innerText(), /@sum.*InstCombinePass/);

    await code.open('dump.ll');
    await code.goToText('dump.ll', 'mul nsw');
    await (await code.hover('InstCombinePass')).locator('a', { hasText: 'InstCombinePass' }).click();
    await eventually(async () => assert.ok((await code.cursor())[0] >= lineOf('After InstCombinePass')));

    await code.pick('@sum after Simplify', '@sum after SimplifyCFGPass');
    await eventually(async () => assert.ok((await code.cursor())[0] >= lineOf('After SimplifyCFGPass')));
    assert.match(await code.status.innerText(), /0 errors/);
  });
});
