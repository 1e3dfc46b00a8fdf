import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { IRLENS, TOUR, useFolder } from '../cli/support';
import { fixAll } from '../support/ir';
import { editorProgram } from './programs';

describe('in Neovim, set up as docs/editors.md says', () => {
  const { write, read, inFolder } = useFolder();

  /** Opens `text`, runs the Lua script, and gives what that printed. Neovim's log must have no error. */
  function session(script, text) {
    const init = write('init.lua', /```lua\n([^`]*)```/.exec(fs.readFileSync('docs/editors.md', 'utf8'))[1]);
    fs.symlinkSync(IRLENS, inFolder('irlens'));
    const env = { HOME: inFolder(), PATH: inFolder() + path.delimiter + process.env.PATH };
    const args = ['--headless', '-n', '-u', init, write('a.ll', text), '-c', `luafile test/editor/${script}`];
    const seen = JSON.parse(execFileSync(editorProgram('nvim'), args, { env, encoding: 'utf8', stdio: 'pipe', timeout: 150_000 }));
    assert.equal(seen.failure, undefined);
    assert.doesNotMatch(fs.existsSync(seen.log) ? fs.readFileSync(seen.log, 'utf8') : '', /^\[(?:ERROR|WARN)\]/m);
    return seen;
  }

  it('shows findings, hints, tokens and hovers; and jumps, renames and fixes', () => {
    const seen = session('neovim-session.lua', TOUR);
    assert.ok(seen.hints.includes('= 42'));
    assert.equal(seen.token, 'label');
    assert.match(seen.hover, /\b42\b/);
    assert.equal(read('a.ll'), fixAll(TOUR).replaceAll('%start', '%"first value"'));
  });

  it('shows the findings and hints of a large file down to its last line, and keeps them through edits', () => {
    const body = '  %sum = add i32 2, 3\n  store i32 0, ptr %p\n  store i32 %sum, ptr %p\n  ret void\n';
    const text = Array.from({ length: 1500 }, (_, i) => `define void @f${i}(ptr %p) {\n${body}}\n`).join('\n');
    const { functions, hints } = session('neovim-large.lua', text);
    assert.deepEqual([functions, hints], [1500, 1500]);
  });
});
