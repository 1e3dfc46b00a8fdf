import assert from 'node:assert/strict';
import { assertRefines } from '../support/interpreter';
import { everySingleFix, fixAll } from '../support/ir';
import { memoryProgram } from '../support/programs';
import { Random, seeds } from '../support/random';

describe('fixes to generated memory code', () => {
  for (const passes of ['dse', 'dse,instcombine,sccp']) {
    it(`leave the observable memory as it was, one by one and all together (${passes})`, () => {
      let fixes = 0,
        defined = 0;
      const all = seeds(passes === 'dse' ? 120 : 40);
      for (const seed of all) {
        const text = memoryProgram(new Random(seed)),
          changed = [...everySingleFix(text, passes), fixAll(text, passes)];
        fixes += changed.length - 1;
        defined += assertRefines(text, changed, 'f', 4);
      }
      assert.ok(fixes > 2 * all.length && defined > 2 * all.length, `only ${fixes} fixes and ${defined} defined runs`);
    });
  }

  it('would be caught if they were wrong', () => {
    const text =
      'declare void @any()\n@g = global i8 0\ndefine void @f() {\n  store i8 1, ptr @g\n  call void @any()\n  store i8 2, ptr @g\n  ret void\n}';
    assert.throws(() => assertRefines(text, [text.replace('store i8 1, ptr @g', '')], 'f'), /became/);
  });
});
