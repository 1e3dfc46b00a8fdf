import assert from 'node:assert/strict';
import path from 'node:path';

export function editorProgram(name: string) {
  assert.ok(process.env.IRLENS_EDITORS, 'Set IRLENS_EDITORS to the folder that holds bin/code-server and bin/nvim, as .ci/run does.');
  return path.resolve(process.env.IRLENS_EDITORS, 'bin', name);
}
