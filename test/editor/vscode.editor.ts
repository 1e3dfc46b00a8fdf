import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { eventually, useVsCode } from './vscode';

const PROGRAM = `
int level;
void reset(int start) { level = 17; level = start; }
int answer(int guess) { int size = 6; return size < 10 ? size * 7 : guess; }
`;

/** What clang makes of PROGRAM, with its variables in registers. */
function compiled() {
  const ir = execFileSync(
    'clang-22',
    ['-S', '-emit-llvm', '-fno-discard-value-names', '-Xclang', '-disable-O0-optnone', '-xc', '-', '-o', '-'],
    { input: PROGRAM },
  );
  return execFileSync('opt-22', ['-S', '-passes=mem2reg'], { input: ir, encoding: 'utf8' });
}

describe('in VS Code', () => {
  const code = useVsCode(() => ({ 'fix.ll': compiled(), 'read.ll': compiled(), 'edit.ll': compiled(), 'write.ll': compiled() }));

  it('squiggles a dead store, removes it by its quick-fix, and saves', async () => {
    const before = code.read('fix.ll');
    await code.open('fix.ll');
    await code.sees(/store i32 17/, 'warning');
    await code.goToText('fix.ll', 'store i32 17');
    await code.quickFix('Remove dead store');
    await code.page.locator('.tab.dirty').waitFor();
    await code.page.keyboard.press('Control+s');
    await eventually(() => assert.equal(code.read('fix.ll'), before.replace(/ *store i32 17.*\n/, '')));
  });

  it('shows a constant in a hint and a hover, and counts findings in the status bar', async () => {
    await code.open('read.ll');
    await code.sees(/%mul = mul .*= 42/, 'info');
    await code.goToText('read.ll', '%cond =');
    await code.hover(/constant.*42/);
    await eventually(async () => assert.match(await code.status.innerText(), /irlens: 0 errors, [1-9]\d* findings/));
  });

  it("opens the manual at a finding's entry", async () => {
    await code.open('read.ll');
    await code.goToText('read.ll', '%mul =');
    await (await code.hover('constant-fold')).getByText('constant-fold').click();
    const entry = code.webview.locator('h3#constant-fold');
    await eventually(async () => assert.ok(await entry.evaluate(heading => Math.abs(heading.getBoundingClientRect().top) < 200)));
  });

  it('shows errors while typing, and findings again on save', async () => {
    await code.open('edit.ll');
    await code.goToText('edit.ll', '17, ptr', 0);
    await code.page.keyboard.type('?');
    await code.sees(/store i32 \?17/, 'error');
    await code.status.getByText('1 error').waitFor();
    await code.page.keyboard.press('Backspace');
    await code.page.keyboard.type('9');
    await code.status.getByText('0 errors').waitFor();
    assert.deepEqual((await code.lines()).find(({ text }) => text.includes('917')).squiggles, []);
    await code.page.keyboard.press('Control+s');
    await code.sees(/store i32 917/, 'warning');
  });

  it('renames, completes and demangles from the installed package', async () => {
    await code.open('write.ll');
    await code.goToText('write.ll', '%start');
    await code.summon('F2', '.rename-box input:focus', '');
    await code.page.keyboard.insertText('first');
    await code.page.keyboard.press('Enter');
    await code.sees(/store i32 %first/);
    await code.goToText('write.ll', 'ret void', 0);
    await code.page.keyboard.insertText('call void @_ZN3foo3barEv()\nstore %fi');
    await code.summon('Control+Space', '.suggest-widget .monaco-list-row.focused', '%first');
    await code.page.keyboard.press('Enter');
    await code.sees(/^store i32 %firstret void/);
    await code.page.keyboard.press('ArrowUp');
    await code.hover('foo::bar()');
  });

  it('opens the example from the walkthrough', async () => {
    await code.command('Welcome: Open Walkthrough');
    await code.page.locator('.quick-input-list .monaco-list-row', { hasText: 'Get started with irlens' }).click();
    await code.page.locator('.getting-started-step .monaco-button', { hasText: 'Open Example' }).waitFor();
    await code.page.locator('.getting-started-step .monaco-button', { hasText: 'Open Example' }).click();
    await code.sees(/store i32 0, ptr @counter/, 'warning');
  });

  it('analyses an untitled file as it is typed', async () => {
    await code.command('File: New Untitled Text File');
    await code.editor.locator('.view-line').waitFor();
    await code.page.keyboard.insertText("; ModuleID = 'new'\ndefine i32 @f() {\n%sum = add i32 2, 3\nret i32 %sum\n}\n");
    await code.command('Change Language Mode');
    await code.page.locator('.quick-input-widget input[placeholder*="Language Mode"]').fill('LLVM IR');
    await code.page.locator('.quick-input-widget .monaco-list-row', { hasText: 'LLVM IR' }).first().click();
    await code.sees(/%sum = add i32 2, 3 ?= 5/, 'info');
  });
});

describe('in an untrusted workspace of VS Code', () => {
  const code = useVsCode(() => ({ 'all.ll': compiled(), 'huge.ll': `; ${'-'.repeat(1021)}\n`.repeat(51 * 1024) }), {
    isTrusted: false,
    settings: { 'editor.codeActionsOnSave': { 'source.fixAll.irlens': 'explicit' } },
  });

  it('points to the command line for a file that is too large for extensions', async () => {
    await code.open('huge.ll');
    await code.page.locator('.notification-toast', { hasText: /50 MB.*irlens check/ }).waitFor();
  });

  it('fixes everything on save where editor.codeActionsOnSave asks', async () => {
    await code.page.locator('.statusbar-item', { hasText: 'Restricted Mode' }).waitFor();
    await code.open('all.ll');
    await code.sees(/store i32 17/, 'warning');
    await code.page.keyboard.press('Control+s');
    await eventually(() => assert.match(code.read('all.ll'), /ret i32 42/));
    assert.doesNotMatch(code.read('all.ll'), /store i32 17/);
    execFileSync('llvm-as-22', ['-disable-output'], { input: code.read('all.ll') });
  });
});
