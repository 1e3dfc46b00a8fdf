import assert from 'node:assert/strict';
import { opened } from '../../scripts/rules/documents';
import { moduleOf } from '../../scripts/rules/example';
import { completed } from '../../server/src/document/steps';
import { findingsIn } from '../../server/src/passes/driver';
import { ALL_RULES } from '../../server/src/passes/instcombine/all-rules';

describe('a run that skips hints', () => {
  it('shows the same as a full run on the example of every fold', () => {
    let shown = 0;
    for (const { name, declaration } of ALL_RULES) {
      const document = opened(moduleOf(declaration.example));
      for (const { analyses } of document.moduleAnalysis.outline.functions) {
        const [full, sparing] = [false, true].map(skipsHints =>
          completed(findingsIn(analyses, { passes: document.passes, skipsHints }))
            .filter(({ rule, level }) => (level ?? rule.level) !== 'hint')
            .map(({ rule, instruction }) => `${rule.name} at ${instruction.id}`),
        );
        assert.deepEqual(sparing, full, name);
        shown += full.length;
      }
    }
    assert.ok(shown > 50, `only ${shown} findings were shown`);
  });
});
