// The committed project, installed outside the checkout as users install it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Editor } from '../support/lsp';

const TOUR = fs.readFileSync('examples/tour.ll', 'utf8');
const run = (cwd, command, args, input = '') => execFileSync(command, args, { cwd, input, encoding: 'utf8', stdio: 'pipe' });

const SOURCES = {
  'a tarball': folder => {
    run('.', 'npm', ['pack', '--pack-destination', folder]);
    return path.join(
      folder,
      fs.readdirSync(folder).find(name => name.endsWith('.tgz')),
    );
  },
  'a git URL': () => `git+${pathToFileURL('.').href}#${run('.', 'git', ['rev-parse', 'HEAD']).trim()}`,
};

for (const [name, source] of Object.entries(SOURCES)) {
  describe(`installed from ${name}`, () => {
    let folder, irlens;
    before(() => {
      folder = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-install-'));
      irlens = path.join(folder, 'node_modules/.bin/irlens');
      fs.writeFileSync(path.join(folder, 'package.json'), '{}');
      run(folder, 'npm', ['install', '--no-audit', source(folder)]);
    });
    after(() => fs.rmSync(folder, { recursive: true }));

    it('checks', () => assert.match(run(folder, irlens, ['check', '-'], TOUR), /dse\//));

    it('fixes', () => assert.match(run(folder, irlens, ['fix', '-'], TOUR), /ret i32 42/));

    it('serves an editor', async () => {
      const editor = await Editor.start({}, undefined, irlens);
      try {
        await editor.open(`${TOUR}\ndeclare void @_ZN3std4swapEv()\n`);
        await editor.diagnostics(diagnostics => diagnostics.some(({ code }) => code.startsWith('dse/')));
        assert.match((await editor.at('textDocument/hover', '@_ZN3std', 1)).contents.value, /std(?:\\?:){2}swap/);
      } finally {
        editor.stop();
      }
    });
  });
}
