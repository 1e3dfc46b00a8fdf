import assert from 'node:assert/strict';
import { completed } from '../../server/src/document/steps';
import { defaultLevelOf } from '../../server/src/document/levels';
import { findingsIn } from '../../server/src/passes/driver';
import { open } from '../support/ir';
import { integerModule, memoryProgram } from '../support/programs';
import { Random, seeds } from '../support/random';

describe('a run that skips hints', () => {
  it('finds all else that a full run does', () => {
    let compared = 0;
    for (const seed of seeds(30)) {
      const document = open((seed % 2 === 0 ? integerModule : memoryProgram)(new Random(seed)));
      for (const { analyses } of document.moduleAnalysis.outline.functions) {
        const [full, sparing] = [false, true].map(skipsHints =>
          completed(findingsIn(analyses, { passes: document.passes, skipsHints }))
            .filter(({ rule, level }) => (level ?? defaultLevelOf(rule)) !== 'hint')
            .map(({ rule, instruction }) => `${rule.name} at ${instruction.id}`),
        );
        assert.deepEqual(sparing, full, `seed ${seed}`);
        compared += full.length;
      }
    }
    assert.ok(compared > 100, `only ${compared} findings were compared`);
  });
});
