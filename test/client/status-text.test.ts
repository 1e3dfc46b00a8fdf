import assert from 'node:assert/strict';
import { statusText } from '../../client/src/status-text';

describe('the status item', () => {
  const NOTHING = { errors: 0, warnings: 0, information: 0, hints: 0, shown: 0, isBusy: false, passes: 'on' };
  const of = status => statusText({ ...NOTHING, ...status });

  it('counts what the Problems list shows, and hints apart', () => {
    const { text, tooltip } = of({ errors: 1, warnings: 2, information: 3, hints: 1200, shown: 6, version: 'LLVM 22' });
    assert.equal(text, 'irlens: 1 error, 5 findings, 1,200 hints · LLVM 22');
    assert.doesNotMatch(tooltip, /Scroll/);
    assert.match(of({ warnings: 900, shown: 40 }).tooltip, /40 nearest/);
  });

  it('says when the passes are off or wait for a save, and then claims no clean file', () => {
    assert.equal(of({ passes: 'off' }).text, 'irlens: 0 errors · passes off');
    assert.equal(of({ passes: 'waiting' }).text, 'irlens: 0 errors, 0 findings · save to update');
  });
});
