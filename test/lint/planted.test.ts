import assert from 'node:assert/strict';
import { Op } from '../../server/src/ir/opcodes';
import { Machine } from '../support/interpreter';
import { fixAll, open } from '../support/ir';
import { POISON } from '../support/operations';
import { integerModule, memoryProgram } from '../support/programs';
import { Random, seeds } from '../support/random';
import { plantedProgram, plantings } from './planted';

const INPUTS = [
  [1, 1, 2, 3, 1, 0],
  [0, 1, 77, 0, 0, 1],
];

const mistakesOf = document => document.source.chunks.flatMap(chunk => document.analyse(chunk).flatMap(({ mistakes }) => mistakes));

/** Runs a program. Each line with a warning must go wrong if it is reached. Gives the warnings, how many were reached, and how the runs ended. */
function confirmed(text, name = 'main') {
  const document = open(text, ''),
    mistakes = mistakesOf(document),
    reached = new Set();
  const endings = INPUTS.map((inputs, seed) => {
    const machine = new Machine(document, seed),
      started = new Set();
    machine.onStart = instruction =>
      mistakes.filter(mistake => mistake.instruction === instruction).forEach(mistake => started.add(mistake));
    // A load of what was never written, and a poisonous computation, go wrong only where their value is used.
    machine.onValue = (_body, instruction, value) => {
      for (const mistake of started) {
        if (mistake.instruction !== instruction) continue;
        assert.ok(value === POISON && instruction.op !== Op.Store, `${mistake.message()}, but it ran well in\n${text}`);
      }
    };
    const ending = machine.run(name, inputs);
    for (const mistake of started) reached.add(mistake);
    return ending;
  });
  return { count: mistakes.length, reached: reached.size, goesWrong: endings.some(ending => ending?.startsWith('undefined')) };
}

describe('a mistake that is planted in a generated program', () => {
  const cases = plantings(seeds(2).length);

  it('is found in most, and the interpreter confirms each warning', () => {
    let found = 0;
    for (const { kind, route, seed } of cases) {
      const text = plantedProgram(new Random(seed), kind, route, true),
        { count, reached, goesWrong } = confirmed(text);
      assert.ok(goesWrong && reached === count && count <= 1, `${reached} of ${count} warnings were reached in\n${text}`);
      // A mistake must be found wherever a front end would put the value.
      assert.ok(count === 1 || !/direct|variable/.test(route), `no warning of ${kind} in\n${text}`);
      found += count;
    }
    assert.ok(found >= 0.85 * cases.length, `only ${found} of ${cases.length}`);
  });

  it('leaves no warning when it is taken out', () => {
    for (const { kind, route, seed } of cases) {
      const text = plantedProgram(new Random(seed), kind, route, false);
      assert.deepEqual(confirmed(text), { count: 0, reached: 0, goesWrong: false }, text);
    }
  });

  it('is still there to see after fix-all', () => {
    for (const { kind, route, seed } of plantings(1)) {
      const text = plantedProgram(new Random(seed), kind, route, true),
        fixed = fixAll(text);
      assert.ok(mistakesOf(open(fixed, '')).length >= mistakesOf(open(text, '')).length, `${text}\nbecame\n${fixed}`);
    }
  });
});

describe('a warning in a program that was generated with no mistake in mind', () => {
  it('is confirmed by the interpreter too', () => {
    const results = seeds(40).flatMap(seed => [
      confirmed(memoryProgram(new Random(seed)), 'f'),
      confirmed(integerModule(new Random(seed))),
    ]);
    assert.ok(results.some(({ reached }) => reached > 0));
  });
});
