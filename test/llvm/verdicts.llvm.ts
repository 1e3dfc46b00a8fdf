import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { VERDICTS } from '../verify/verdicts';

describe('llvm-as', () => {
  for (const { verdict, isValid, modules } of VERDICTS) {
    it(`agrees on the modules under [${verdict}]`, () => {
      const assembler = verdict.endsWith('14') ? 'llvm-as-14' : 'llvm-as-22';
      assert.deepEqual(
        modules.filter(input => (spawnSync(assembler, ['--disable-output'], { input }).status === 0) !== isValid),
        [],
      );
    });
  }
});
