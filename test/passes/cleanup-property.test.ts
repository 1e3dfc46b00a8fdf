import assert from 'node:assert/strict';
import { assertRefines } from '../support/interpreter';
import { everySingleFix, fixAll } from '../support/ir';
import { FunctionBuilder } from '../support/programs';
import { Random, seeds } from '../support/random';

/** `@f` keeps its variables in allocas, as an unoptimised front end does. Its blocks are in any order, and some are empty or orphans. */
function variableProgram(random) {
  const code = new FunctionBuilder(random, { i8: ['0', '1', '7', '%x', '%y'], i1: ['%c'], index: [] });
  const variable = () => random.pick(['%a', '%b', '%d', '%kept']);
  const compare = () => code.define('i1', `icmp slt i8 ${code.pick('i8')}, ${code.pick('i8')}`);
  const simple = [
    () => code.define('i8', `load i8, ptr ${variable()}`),
    () => code.emit(`call void @print(i8 ${code.define('i8', `load i8, ptr ${variable()}`)})`),
    () => code.emit(`store i8 ${code.pick('i8')}, ptr ${variable()}`),
    () => code.emit(`store i8 ${code.pick('i8')}, ptr ${variable()}`),
    () => code.define('i8', `add i8 ${code.pick('i8')}, ${code.pick('i8')}`),
    () => code.emit(`store i8 ${code.define('i8', `load i8, ptr ${code.define('ptr', 'load ptr, ptr %pointer')}`)}, ptr ${variable()}`),
    () => {
      const [next, orphan] = [code.fresh('next'), code.fresh('orphan')];
      code.emit(`br label %${next}`);
      if (random.chance(0.3)) code.lines.push(`${orphan}:`, `  store i8 9, ptr ${variable()}`, `  br label %${next}`);
      code.label(next);
    },
  ];
  const statements = depth => () => {
    for (let left = depth === 0 ? 3 + random.below(6) : random.below(3); left > 0; left--) {
      const kind = depth < 3 ? random.below(9) : 9;
      const phis = random.chance(0.3) ? ['i8'] : [];
      if (kind <= 1) code.branch(compare(), phis, statements(depth + 1));
      else if (kind === 2) code.loop(phis, statements(depth + 1));
      else if (kind === 3) code.choice('i8', code.pick('i8'), [0, 1, 7], phis, statements(depth + 1));
      else random.pick(simple)();
    }
  };
  for (const name of ['%a', '%b', '%d', '%kept']) code.lines.push(`  ${name} = alloca i8`, `  store i8 ${code.pick('i8')}, ptr ${name}`);
  code.lines.push('  %pointer = alloca ptr', '  store ptr %d, ptr %pointer', '  store ptr %kept, ptr @slot');
  statements(0)();
  code.emit(`ret i8 ${code.define('i8', `load i8, ptr ${variable()}`)}`);
  const [entry, ...others] = `entry:\n${code.lines.join('\n')}\n`.split(/^(?=\w+:$)/m);
  const blocks = [
    entry,
    ...others
      .map((block, i) => [random.chance(0.3) ? random.below(others.length) : i, block])
      .toSorted((a, b) => a[0] - b[0])
      .map(([, block]) => block),
  ];
  const body = random.chance(0.2) ? blocks.join('').replace(/\n/g, () => (random.chance(0.7) ? ' ' : '\n')) : blocks.join('');
  return `@slot = global ptr null\ndeclare void @print(i8) nounwind\ndefine i8 @f(i8 %x, i8 %y, i1 %c) {\n${body}}\n`;
}

describe('cleaning up generated code', () => {
  for (const passes of ['mem2reg', 'simplifycfg', 'mem2reg,simplifycfg,dse,instcombine,sccp']) {
    it(`leaves what it does as it was, one fix at a time and all together (${passes})`, () => {
      let fixes = 0;
      let defined = 0;
      const all = seeds(passes.includes(',') ? 20 : 40);
      for (const seed of all) {
        const text = variableProgram(new Random(seed));
        const changed = [...everySingleFix(text, passes), fixAll(text, passes)];
        fixes += changed.length - 1;
        defined += assertRefines(text, changed, 'f', 4);
      }
      assert.ok(fixes > 2 * all.length && defined > 2 * all.length, `only ${fixes} fixes and ${defined} defined runs`);
    });
  }

  it('leaves only the variable that escapes, and nothing for a second run', () => {
    for (const seed of seeds(60)) {
      const fixed = fixAll(variableProgram(new Random(seed)), 'mem2reg,simplifycfg');
      assert.deepEqual(fixed.match(/%\w+(?= = alloca)/g), ['%kept']);
      assert.equal(fixAll(fixed, 'mem2reg,simplifycfg'), fixed);
    }
  });
});
