import assert from 'node:assert/strict';
import fs from 'node:fs';
import { eventually, useVsCode } from './vscode';

const MARKUP = '<img src=x>&amp;';
const ODD = `define void @"${MARKUP}"() {\n"${MARKUP}":\n  ret void\n}\n`;
const LONG = `define void @long(i1 %c) {\n${Array.from({ length: 5000 }, (_, i) => `b${i}:\n  br i1 %c, label %b${i + 1}, label %b${Math.min(5000, i + 7)}\n`).join('')}b5000:\n  ret void\n}\n`;

describe('the views in VS Code', () => {
  const tour = fs.readFileSync('examples/tour.ll', 'utf8');
  const code = useVsCode(() => ({ 'graph.ll': tour, 'edited.ll': tour, 'preview.ll': tour, 'odd.ll': ODD, 'long.ll': LONG }));
  const textsOf = selector => code.webview.locator(selector).allTextContents();
  const waitForBlock = name => code.webview.locator('.block.current .heading', { hasText: name }).waitFor();

  async function showGraph(name, needle) {
    await code.open(name);
    await code.goToText(name, needle);
    await code.command('Show Control-Flow Graph');
    await code.webview.locator('.block.current').waitFor();
  }

  it('draws the function at the cursor, greys what never runs, marks findings, and jumps on a click', async () => {
    await showGraph('graph.ll', '%product = mul');
    await waitForBlock('%fast');
    assert.deepEqual(await textsOf('.dead .heading'), ['%slow  (never runs)']);
    assert.ok((await textsOf('.infeasible text')).includes('false'));
    assert.ok((await textsOf('.finding title')).some(message => message.includes('42')));
    await code.webview.locator('.row', { hasText: 'ret i32 %answer' }).click();
    await code.page
      .locator('[id="status.editor.selection"]', { hasText: `Ln ${tour.split('\n').indexOf('  ret i32 %answer') + 1},` })
      .waitFor();
    await waitForBlock('%done');
    await code.goToText('graph.ll', 'store i32 0');
    await code.webview.locator('#title', { hasText: '@reset' }).waitFor();
  });

  it('zooms, pans, follows the theme and exports SVG', async () => {
    await showGraph('graph.ll', '%product = mul');
    const frame = code.webview.locator('.current .frame'),
      before = await frame.boundingBox();
    await code.webview.locator('#zoom-in').click();
    const zoomed = await frame.boundingBox();
    assert.ok(zoomed.width > 1.2 * before.width);
    await code.page.mouse.move(zoomed.x + zoomed.width / 2, zoomed.y + 20);
    await code.page.mouse.down();
    await code.page.mouse.move(zoomed.x + zoomed.width / 2, zoomed.y + 120, { steps: 4 });
    await code.page.mouse.up();
    assert.equal(Math.round((await frame.boundingBox()).y - zoomed.y), 100);

    const redOfFill = () => frame.evaluate(element => Number(/\d+/.exec(getComputedStyle(element).fill)[0]));
    assert.ok((await redOfFill()) > 200);
    await code.command('Preferences: Toggle between Light/Dark Themes');
    await eventually(async () => assert.ok((await redOfFill()) < 60));

    await code.webview.locator('#export').click();
    await eventually(async () => assert.match(await code.page.locator('.quick-input-widget input[type=text]').inputValue(), /graph\.svg$/));
    await code.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await eventually(() => assert.match(code.read('graph.svg'), /^<svg xmlns=.*fill="rgb.*%product = mul.*<\/svg>$/s));
  });

  it('comes back after a reload of the window', async () => {
    await showGraph('graph.ll', '%product = mul');
    await Promise.all([code.page.waitForEvent('load'), code.command('Developer: Reload Window')]);
    await waitForBlock('%fast');
  });

  it('follows an edit', async () => {
    await showGraph('edited.ll', 'store i32 0');
    await code.goToText('edited.ll', 'ret void', 0);
    await code.page.keyboard.insertText('br label %added\nadded:\n');
    await waitForBlock('%added');
    assert.equal(await code.webview.locator('.edge').count(), 1);
  });

  it('keeps names as text, under a policy that forbids inline code', async () => {
    await showGraph('odd.ll', 'ret void');
    assert.deepEqual(await textsOf('#title, .heading'), [`@"${MARKUP}"`, `%"${MARKUP}"`]);
    const policy = await code.webview.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute('content');
    assert.match(policy, /^default-src 'none';/);
    assert.doesNotMatch(policy, /unsafe/);
  });

  it('shows the neighbourhood of the cursor in a function of thousands of blocks', async () => {
    await showGraph('long.ll', 'b2500:');
    await waitForBlock('%b2500');
    assert.match((await textsOf('#title'))[0], /^\d+ of 5001 blocks/);
    await code.goToText('long.ll', 'b4000:');
    await waitForBlock('%b4000');
  });

  it('previews a function under every pass and a file under one, and changes neither', async () => {
    const side = name => code.page.locator(`.monaco-diff-editor .editor.${name} .lines-content > .view-lines`).last();
    async function preview(command, choice) {
      await code.open('preview.ll');
      await code.goToText('preview.ll', '%product = mul');
      await code.command(command);
      await code.page.locator('.quick-input-widget .monaco-list-row', { hasText: choice }).click();
    }
    await preview('Preview Optimised Function', 'All passes');
    await side('modified')
      .getByText(/ret\si32\s42/)
      .waitFor();
    assert.doesNotMatch(await side('modified').innerText(), /@reset/);
    await code.page.locator('.tab.active', { hasText: '@answer ↔ optimised' }).waitFor();
    await preview('Preview Optimised File', 'dead stores');
    await side('modified').getByText('@reset').waitFor();
    const text = await side('modified').innerText();
    assert.deepEqual([/store\si32\s0/.test(text), /%plain\s=\sxor/.test(text)], [false, true]);
    assert.deepEqual([code.read('preview.ll'), await code.page.locator('.tab.dirty').count()], [tour, 0]);
  });
});
