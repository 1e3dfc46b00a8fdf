// @ts-nocheck -- Scripts import this file, and their type check is not meant for test code.
// A real VS Code (code-server, in Chromium) with irlens.vsix installed. It listens on loopback and reaches no other host.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { editorProgram } from './programs';

/** Milliseconds before a wait gives up. Only a failing test waits that long. */
const PATIENCE = 90_000;

const QUIET_SETTINGS = {
  'workbench.colorTheme': 'Default Light Modern',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'git.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'workbench.editorLargeFileConfirmation': 1024,
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
  'editor.stickyScroll.enabled': false,
  'editor.cursorBlinking': 'solid',
};

/** Repeats `attempt` until it does not throw, and gives its result. */
export async function eventually(attempt) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(250)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export class VsCode {
  page;
  private root;
  private server;
  private browser;

  get folder() {
    return path.join(this.root, 'project');
  }

  read(name) {
    return fs.readFileSync(path.join(this.folder, name), 'utf8');
  }

  /** `files` holds the texts of the folder's files, by name. `prepare` is called with the folder once they are in it. */
  async start(files, { settings = {}, isTrusted = true, prepare = () => {}, viewport = { width: 1280, height: 900 } } = {}) {
    this.root = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-editor-'));
    const program = editorProgram('code-server'),
      inRoot = name => path.join(this.root, name);
    for (const folder of [this.folder, inRoot('data/User')]) fs.mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(this.folder, name), text);
    prepare(this.folder);
    fs.writeFileSync(inRoot('data/User/settings.json'), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));

    const env = {
      ...process.env,
      EXTENSIONS_GALLERY: '{}',
      XDG_DATA_HOME: this.root,
      PATH: path.dirname(program) + path.delimiter + process.env.PATH,
    };
    const places = ['--config', inRoot('config.yaml'), '--user-data-dir', inRoot('data'), '--extensions-dir', inRoot('extensions')];
    execFileSync(program, [...places, '--install-extension', path.resolve('irlens.vsix')], { env, stdio: 'pipe' });
    const options = ['--auth', 'none', '--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check', '--disable-proxy'];
    if (isTrusted) options.push('--disable-workspace-trust');
    // In a process group of its own, so that its extension hosts and their servers end with it.
    this.server = spawn(program, [...places, ...options], { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
    const origin = await new Promise((resolve, reject) => {
      createInterface(this.server.stdout).on(
        'line',
        line => line.includes('listening on http') && resolve(/http:\/\/[\d.:]+/.exec(line)[0]),
      );
      this.server.on('exit', () => reject(new Error('code-server ended before it listened')));
    });

    this.browser = await chromium.launch({
      executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
      args: ['--disable-background-networking', '--disable-component-update', '--disable-sync'],
    });
    this.page = await this.browser.newPage({ viewport });
    await this.page.context().route(
      url => url.origin !== origin,
      route => route.abort(),
    );
    this.page.setDefaultTimeout(PATIENCE);
    await this.page.goto(`${origin}/?folder=${encodeURIComponent(this.folder)}`);
    await this.page.locator('.explorer-folders-view').waitFor();
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      process.kill(-this.server.pid, 'SIGKILL');
      await once(this.server, 'exit');
    }
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  /** The text editor of the active group. */
  get editor() {
    return this.page.locator('.editor-group-container.active .editor-instance > .monaco-editor');
  }

  get webview() {
    return this.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  }

  get status() {
    return this.page.locator('[id="irlens.irlens.irlens.status"]');
  }

  /** Types into the quick-open box, and picks the first row that holds `row`. */
  async pick(query, row) {
    const box = this.page.locator('.quick-input-widget');
    await eventually(async () => {
      // A box that is still open would not list commands that have come since.
      if (await box.isVisible()) await this.page.keyboard.press('Escape');
      await this.page.keyboard.press('F1');
      await box.locator('input[type=text]').fill(query, { timeout: 5000 });
      await box.locator('.monaco-list-row', { hasText: row }).first().click({ timeout: 10_000 });
    });
  }

  command(title) {
    return this.pick(`>${title}`, title);
  }

  async open(name) {
    await this.pick(name, name);
    await this.page.locator('.editor-group-container.active .tab.active', { hasText: name }).waitFor();
    await this.editor.locator('.view-line').first().waitFor();
  }

  /** Saves the active file, and gives its text. */
  async save(name) {
    await this.page.keyboard.press('Control+s');
    await this.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
    return this.read(name);
  }

  /** Opens the Problems list, and waits until its rows, for files and for problems, pass `check`. */
  async problems(check) {
    if (!(await this.page.locator('.markers-panel').isVisible())) await this.command('View: Focus Problems');
    await eventually(async () => check(await this.page.locator('.markers-panel .monaco-list-row').allInnerTexts()));
  }

  /** The line and column of the cursor, from 1. */
  async cursor() {
    const text = await this.page.locator('[id="status.editor.selection"]').innerText();
    return text.match(/\d+/g).slice(0, 2).map(Number);
  }

  /** Drops unsaved changes. */
  async closeAll() {
    await this.command('View: Close All Editor Groups');
    const discard = this.page.getByRole('button', { name: "Don't Save" });
    await eventually(async () => {
      if (await discard.isVisible()) await discard.click();
      assert.equal(await this.page.locator('.tab').count(), 0);
    });
  }

  /** `line` and `column` count from 1. */
  async goTo(line, column = 1) {
    await this.pick(`:${line}:${column}`, String(line));
    await this.page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line}, Col ${column}` }).waitFor();
  }

  /** Puts the cursor in the first `needle` of a saved file. */
  goToText(name, needle, offset = 1) {
    const text = this.read(name);
    assert.ok(text.includes(needle), `${name} has no ${needle}`);
    const lines = text.slice(0, text.indexOf(needle) + offset).split('\n');
    return this.goTo(lines.length, lines.at(-1).length + 1);
  }

  /** The lines on screen as they are drawn, inlay hints included, each with the kinds of squiggle under it. */
  lines() {
    return this.editor.evaluate(editor =>
      [...editor.querySelectorAll('.view-lines > .view-line')]
        .map(line => ({
          top: line.offsetTop,
          text: line.textContent.replace(/\s+/g, ' ').trim(),
          squiggles: [...editor.querySelectorAll('.view-overlays [class*=squiggly-]')]
            .filter(mark => mark.parentElement.offsetTop === line.offsetTop)
            .map(mark => /squiggly-(\w+)/.exec(mark.className)[1]),
        }))
        .toSorted((a, b) => a.top - b.top),
    );
  }

  /** Waits for a line that matches `pattern`, with a squiggle of the kind if one is given. */
  sees(pattern, squiggle?: string) {
    return eventually(async () => {
      const lines = await this.lines();
      const isSeen = lines.some(({ text, squiggles }) => pattern.test(text) && (squiggle === undefined || squiggles.includes(squiggle)));
      assert.ok(
        isSeen,
        `no ${squiggle ?? 'line'} at ${pattern} in\n${lines.map(({ text, squiggles }) => `${text} ${squiggles}`).join('\n')}`,
      );
    });
  }

  /** Presses `key` until `widget` shows `text`, since the first press may come before the server is ready. */
  async summon(key, widget, text) {
    const found = this.page.locator(widget, { hasText: text }).filter({ visible: true }).first();
    await eventually(async () => {
      await this.page.keyboard.press('Escape');
      for (const chord of key.split(' ')) await this.page.keyboard.press(chord);
      await found.waitFor({ timeout: 5000 });
    });
    return found;
  }

  hover(text) {
    return this.summon('Control+k Control+i', '.monaco-hover', text);
  }

  /** Applies the quick-fix that the menu puts first, which must be `title`. */
  async quickFix(title) {
    await this.summon('Control+.', '.action-widget .monaco-list-row.focused', title);
    await this.page.keyboard.press('Enter');
  }
}

/** Starts a VS Code for the enclosing `describe`, with `files()` in its folder. A failing test leaves a screenshot in .cache/editor/. */
export function useVsCode(files, options = {}) {
  const code = new VsCode();
  before(() => code.start(files(), options));
  afterEach(async function () {
    if (this.currentTest.state === 'failed') await code.page.screenshot({ path: `.cache/editor/${this.currentTest.title}.png` });
    await code.closeAll();
  });
  after(() => code.stop());
  return code;
}
