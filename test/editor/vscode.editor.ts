import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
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
    await (await code.hover('sccp/constant')).getByText('sccp/constant').click();
    const entry = code.webview.locator('h3#constant');
    await eventually(async () => assert.ok(await entry.evaluate(heading => Math.abs(heading.getBoundingClientRect().top) < 200)));
  });

  it('shows errors while typing, and findings after a save', async () => {
    await code.open('edit.ll');
    await code.goToText('edit.ll', '17, ptr', 0);
    await code.page.keyboard.type('?');
    await code.sees(/store i32 \?17/, 'error');
    await code.status.getByText('1 error').waitFor();
    await code.page.keyboard.press('Backspace');
    await code.page.keyboard.type('9');
    await code.status.getByText('0 errors').waitFor();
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
    await code.page.keyboard.press('Tab');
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

  it("follows a hover's links in an untitled file, to a line and to the manual", async () => {
    const tour = fs.readFileSync('examples/tour.ll', 'utf8').split('\n'),
      lineOf = needle => tour.findIndex(line => line.includes(needle)) + 1;
    await code.command('irlens: Open Example');
    await code.sees(/store i32 0, ptr @counter/, 'warning');
    await code.goTo(lineOf('store i32 %start'), 4);
    await (await code.hover('kept')).locator('a', { hasText: `line ${lineOf('ret void')}` }).click();
    await eventually(async () => assert.deepEqual(await code.cursor(), [lineOf('ret void'), 3]));
    await code.goTo(lineOf('store i32 0, ptr @counter'), 4);
    await (await code.hover('dse/overwritten')).getByText('dse/overwritten').click();
    await code.webview.locator('h3#overwritten').waitFor();
  });

  it("shows its README with the pictures, and no broken one on the extension's page", async () => {
    await code.command('Extensions: Show Installed Extensions');
    await code.page.locator('.extension-list-item', { hasText: 'irlens' }).click();
    await code.webview.getByText('irlens: Open Manual').waitFor();
    const pictures = code.webview.locator('img');
    assert.equal(await pictures.count(), 0);
    await code.closeAll();
    await code.command('irlens: Open Manual');
    await pictures.first().waitFor({ state: 'attached' });
    await eventually(async () => assert.ok(await pictures.evaluateAll(all => all.every(picture => picture.naturalWidth > 100))));
  });
});

describe('in an untrusted workspace of VS Code', () => {
  const code = useVsCode(() => ({ 'all.ll': compiled(), 'huge.ll': `; ${'-'.repeat(1021)}\n`.repeat(51 * 1024) + compiled() }), {
    isTrusted: false,
    settings: { 'editor.codeActionsOnSave': { 'source.fixAll.irlens': 'explicit' } },
  });

  it('checks a file that is too large for extensions, and again when it changes on disk', async () => {
    await code.open('huge.ll');
    await code.page.locator('.notification-toast', { hasText: /50 MB.*checked it on disk/ }).waitFor();
    await code.problems(rows => assert.match(rows.join(), /huge\.ll.*dse\/overwritten/s));
    fs.appendFileSync(`${code.folder}/huge.ll`, '?');
    await code.problems(rows => assert.match(rows.join(), /syntax\//));
    await code.closeAll();
    await code.problems(rows => assert.deepEqual(rows, []));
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

describe('in VS Code, in a Git repository', () => {
  const git = (cwd, ...args) => execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd });
  const code = useVsCode(() => ({ 'changed.ll': compiled() }), {
    settings: { 'git.enabled': true },
    prepare(folder) {
      for (const args of [
        ['init', '-q'],
        ['add', '.'],
        ['commit', '-qm', 'Start'],
      ])
        git(folder, ...args);
      fs.writeFileSync(`${folder}/changed.ll`, compiled().replace('store i32 17', 'store i32 18'));
    },
  });

  it("adds nothing to the Problems list for a file's old version, and the status item agrees with the list", async () => {
    await code.open('changed.ll');
    await code.sees(/store i32 18/, 'warning');
    const count = Number(/(\d+) findings/.exec(await code.status.innerText())[1]);
    await code.command('Git: Open Changes');
    const old = code.page.locator('.monaco-diff-editor .editor.original');
    // An inlay hint in the old version shows that the server has analysed it.
    await old.getByText(/=\s42/).first().waitFor();
    assert.equal(await old.locator('[class*=squiggly-]').count(), 0);
    await code.problems(rows => assert.equal(rows.filter(row => /irlens/.test(row)).length, count));
  });
});

describe('in VS Code, with an irlens.json', () => {
  const code = useVsCode(() => ({ 'team.ll': compiled(), 'irlens.json': '{ "rules": { "dse": "error",  } }\n' }));

  it("completes its rules' codes, and applies its levels again when it is saved", async () => {
    await code.open('team.ll');
    await code.sees(/store i32 17/, 'error');
    await code.open('irlens.json');
    await code.goToText('irlens.json', ',  }', 2);
    await code.page.keyboard.insertText('"dse/overwri');
    await code.summon('Control+Space', '.suggest-widget .monaco-list-row.focused', 'dse/overwritten');
    await code.page.keyboard.press('Escape');
    await code.page.keyboard.insertText('tten": "information"');
    await code.save('irlens.json');
    await code.open('team.ll');
    await code.sees(/store i32 17/, 'info');
  });
});
