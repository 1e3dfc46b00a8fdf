import assert from 'node:assert/strict';
import { Frontiers } from '../../server/src/analysis/flow/frontiers';
import { open } from '../support/ir';
import { Random, seeds } from '../support/random';

function reachableWithout(body, avoided) {
  const seen = new Set(body.blocks[0] === avoided ? [] : [body.blocks[0]]);
  for (const block of seen) for (const successor of block.successors) if (successor !== avoided) seen.add(successor);
  return seen;
}

function iteratedFrontier(dominators, written, region) {
  const isBelow = (a, b) => a !== b && dominators.dominates(a, b);
  const sources = new Set(written);
  const joins = new Set();
  for (const block of sources) {
    for (const join of dominators.order.filter(from => dominators.dominates(block, from)).flatMap(from => from.successors)) {
      if (isBelow(block, join) || (region !== undefined && !isBelow(region, join))) continue;
      joins.add(join.name);
      sources.add(join);
    }
  }
  return [...joins].toSorted();
}

describe('dominators and their frontiers', () => {
  it('agree with the definition on random graphs', () => {
    for (const seed of seeds(200)) {
      const random = new Random(seed),
        // The larger graphs have enough edges for the segment tree.
        count = 2 + random.below(seed % 20 === 0 ? 150 : 12),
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
      const frontiers = new Frontiers(dominators);
      for (let search = 0; search < 4; search++) {
        const written = dominators.order.filter(() => random.chance(0.3));
        const region = random.chance(0.5) ? random.pick(dominators.order) : undefined;
        const found = [];
        frontiers.forEachIterated(written, region, join => found.push(join.name) > 0);
        assert.deepEqual(found.toSorted(), iteratedFrontier(dominators, written, region), `seed ${seed}`);
      }
    }
  });
});
