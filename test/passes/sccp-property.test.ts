import assert from 'node:assert/strict';
import { allReports } from '../../server/src/document/reports';
import { Op } from '../../server/src/ir/opcodes';
import { State, hasRange } from '../../server/src/analysis/facts/lattice';
import { Solution } from '../../server/src/analysis/propagation/solver';
import { Machine, assertRefines } from '../support/interpreter';
import { everySingleFix, fixAll, open, positionAt } from '../support/ir';
import { POISON } from '../support/operations';
import { integerModule } from '../support/programs';
import { Random, seeds } from '../support/random';

describe('constant propagation on generated modules', () => {
  it('claims only what holds when they run', () => {
    let narrow = 0;
    const all = seeds(150);
    for (const seed of all) {
      const random = new Random(seed),
        text = integerModule(random),
        document = open(text, 'sccp'),
        { summaries } = document.moduleAnalysis.solution;
      const solutions = new Map([...summaries].map(([analyses, { context }]) => [analyses.body, Solution.of(analyses, context)]));
      const assertInside = (lattice, { type, name }, value) => {
        if (value === POISON || !hasRange(type) || lattice.state === State.Overdefined) return;
        narrow++;
        assert.ok(lattice.state > State.Undef && lattice.mayBe(value, type), `seed ${seed}: %${name} was ${value}\n${text}`);
      };
      for (let run = 0; run < 8; run++) {
        const machine = new Machine(document, run);
        machine.onBlock = (body, block) => assert.ok(solutions.get(body).isExecutable(block), `seed ${seed}: %${block.name} ran\n${text}`);
        machine.onValue = (body, instruction, value, valueOf) => {
          const solution = solutions.get(body);
          assertInside(solution.valueOf(instruction), instruction, value);
          if (instruction.op !== Op.Phi)
            instruction.operands.forEach(
              (operand, i) => operand.op < Op.Global && assertInside(solution.valueAtUse(instruction, i), operand, valueOf(operand)),
            );
        };
        machine.run('main', [random.pick([0, 1, 7, random.below(256)]), random.below(256)]);
      }
    }
    assert.ok(narrow > 50 * all.length, `only ${narrow} claims were put to the test`);
  });

  for (const passes of ['sccp', 'dse,instcombine,sccp']) {
    it(`has fixes that keep their behaviour, and leave nothing for a second run (${passes})`, () => {
      for (const seed of seeds(25)) {
        const text = integerModule(new Random(seed)),
          fixed = fixAll(text, passes);
        assertRefines(text, [...everySingleFix(text, passes), fixed], 'main', 4);
        assert.equal(fixAll(fixed, passes), fixed, `seed ${seed}`);
      }
    });
  }

  it('gives after edits and a save what solving afresh gives, and solves only what the edit reaches', () => {
    let reused = 0;
    for (const seed of seeds(60)) {
      const random = new Random(seed);
      let text = integerModule(random);
      const document = open(text);
      for (let step = 0; step < 4; step++) {
        const { index, 0: old } = random.pick([...text.matchAll(/(?<=i8 |, )-?\d+\b(?!, label)|(?<=call i8 @f)\d|internal /g)]);
        const replacement = old === 'internal ' ? '' : String(text[index - 1] === 'f' ? 1 : random.below(8)),
          before = new Set(document.moduleAnalysis.solution.summaries.values());
        document.edit([{ range: { start: positionAt(text, index), end: positionAt(text, index + old.length) }, text: replacement }]);
        text = text.slice(0, index) + replacement + text.slice(index + old.length);
        document.save();
        document.work();
        reused += [...document.moduleAnalysis.solution.summaries.values()].filter(summary => before.has(summary)).length;
        assert.deepEqual(allReports(document), allReports(open(text)), `seed ${seed}, step ${step}`);
      }
    }
    assert.ok(reused > 100, `only ${reused} summaries were reused`);
  });
});
