import assert from 'node:assert/strict';
import { open } from '../support/ir';
import { Random, seeds } from '../support/random';

function reachableWithout(body, avoided) {
  const seen = new Set(body.blocks[0] === avoided ? [] : [body.blocks[0]]);
  for (const block of seen) for (const successor of block.successors) if (successor !== avoided) seen.add(successor);
  return seen;
}

describe('dominators', () => {
  it('agree with the definition on random graphs', () => {
    for (const seed of seeds(200)) {
      const random = new Random(seed),
        count = 2 + random.below(12),
        label = () => `label %b${1 + random.below(count - 1)}`;
      const blocks = Array.from(
        { length: count },
        (_, i) =>
          `b${i}: ${random.pick([`br ${label()}`, `br i1 %c, ${label()}, ${label()}`, `br i1 %c, ${label()}, ${label()}`, 'ret void'])}`,
      );
      const document = open(`define void @f(i1 %c) {\n${blocks.join('\n')}\n}`, ''),
        { body, dominators } = document.check(document.source.chunks[0]).functions[0].analyses;
      for (const a of body.blocks) {
        const rest = reachableWithout(body, a);
        for (const b of body.blocks) assert.equal(dominators.dominates(a, b), !rest.has(b), `seed ${seed}: ${a.name}, ${b.name}`);
      }
    }
  });
});
