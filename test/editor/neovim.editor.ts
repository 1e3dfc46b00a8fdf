import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fixAll } from '../support/ir';
import { editorProgram } from './programs';

describe('in Neovim, set up as docs/editors.md says', () => {
  let folder;
  before(() => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-neovim-'));
  });
  after(() => fs.rmSync(folder, { recursive: true }));

  it('shows findings, hints, tokens and hovers; and jumps, renames and fixes', () => {
    const inFolder = name => path.join(folder, name),
      tour = fs.readFileSync('examples/tour.ll', 'utf8');
    fs.writeFileSync(inFolder('init.lua'), /```lua\n([^`]*)```/.exec(fs.readFileSync('docs/editors.md', 'utf8'))[1]);
    fs.writeFileSync(inFolder('tour.ll'), tour);
    fs.symlinkSync(path.resolve('dist/irlens.js'), inFolder('irlens'));
    const env = { HOME: folder, PATH: folder + path.delimiter + process.env.PATH };
    const args = ['--headless', '-n', '-u', inFolder('init.lua'), inFolder('tour.ll'), '-c', 'luafile test/editor/neovim-session.lua'];

    const seen = JSON.parse(execFileSync(editorProgram('nvim'), args, { env, encoding: 'utf8', stdio: 'pipe', timeout: 150_000 }));
    assert.equal(seen.failure, undefined);
    assert.ok(seen.hints.includes('= 42'));
    assert.equal(seen.token, 'label');
    assert.match(seen.hover, /constant.*42/);
    assert.equal(fs.readFileSync(inFolder('tour.ll'), 'utf8'), fixAll(tour).replaceAll('%start', '%"first value"'));
  });
});
