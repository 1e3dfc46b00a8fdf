import assert from 'node:assert/strict';
import { assertRefines } from '../support/interpreter';
import { errors } from '../support/ir';
import { integerModule, memoryProgram } from '../support/programs';
import { Random, seeds } from '../support/random';
import { NEUTRAL_EDITS, RESOLVING_CLIENT, fixesBetweenEdits } from '../support/session';
import { useServer } from './cursor';

/** Most of these can make a finding false, in the edited function or in another. */
const EDITS = [
  ...NEUTRAL_EDITS,
  [/(?<=i8 |i32 )-?\d+\b/g, (_, random) => String(random.below(8))],
  [/^ {2}(?:store|call void) .*\n/gm, () => ''],
  [/(?<=^ {2}store .*\n)/gm, () => '  call void @any()\n'],
  [/internal |noalias | nounwind| captures\(none\)| memory\(.*\)/g, () => ''],
  [/(?<=icmp )\w+/g, (_, random) => random.pick(['eq', 'ne', 'ult', 'sge'])],
];

const PROGRAMS = {
  'integer modules': [random => `declare void @any()\n${integerModule(random)}`, 'main'],
  'memory code': [memoryProgram, 'f'],
};

describe('single quick-fixes, in random order and between random edits', () => {
  const server = useServer(RESOLVING_CLIENT);

  for (const [name, [generate, entry]] of Object.entries(PROGRAMS)) {
    it(`each leave valid IR that behaves the same: ${name}`, async () => {
      const all = seeds(5);
      let fixes = 0,
        defined = 0;
      for (const seed of all) {
        const random = new Random(seed);
        await server.editor.open(generate(random));
        for await (const { title, before, after } of fixesBetweenEdits(server.editor, random, EDITS, 8)) {
          assert.notEqual(after, before, `seed ${seed}: ${title}`);
          assert.deepEqual(errors(after), [], `seed ${seed}: ${title}\n${after}`);
          defined += assertRefines(before, [after], entry, 4);
          fixes++;
        }
      }
      assert.ok(fixes > 2 * all.length && defined > fixes, `only ${fixes} fixes and ${defined} defined runs`);
    });
  }
});
