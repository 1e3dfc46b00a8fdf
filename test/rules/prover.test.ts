// The samples stop most wrong candidates before the prover sees them, so random functions say little about the prover itself.
import assert from 'node:assert/strict';
import { ValueFacts } from '../../server/src/analysis/facts/value-facts';
import { numberIn } from '../../server/src/passes/instcombine/algorithms/lane-evaluator';
import { Circuit, constantBits } from '../../server/src/passes/instcombine/algorithms/search/circuit';
import { Cone, inputsIn } from '../../server/src/passes/instcombine/algorithms/search/cone';
import { Diagrams, TOO_LARGE, TRUE } from '../../server/src/passes/instcombine/algorithms/search/diagrams';
import { Prover } from '../../server/src/passes/instcombine/algorithms/search/prover';
import { Noise } from '../../server/src/passes/instcombine/algorithms/search/samples';
import { Random, seeds } from '../support/random';
import { Expressions } from './expressions';
import { analysesOf, inputsFor, run } from './run';
import { POISON, choices } from './semantics';

describe('the prover', () => {
  it('has diagrams that are equal just where the truth tables are', () => {
    const random = new Random(1),
      logic = new Diagrams().reset();
    const known = [0xaaaa, 0xcccc, 0xf0f0, 0xff00].map((table, i) => ({ table, diagram: logic.variable(i) }));
    for (let i = 0; i < 1000; i++) {
      const [a, b, c] = [0, 1, 2].map(() => random.pick(known));
      known.push(
        random.chance(0.5)
          ? { table: a.table ^ b.table, diagram: logic.xor(a.diagram, b.diagram) }
          : { table: (a.table & b.table) | (~a.table & c.table), diagram: logic.choose(a.diagram, b.diagram, c.diagram) },
      );
    }
    const count = key => new Set(known.map(key)).size,
      pairs = count(({ table, diagram }) => `${table} ${diagram}`);
    assert.deepEqual([count(({ table }) => table), count(({ diagram }) => diagram)], [pairs, pairs]);
  });

  it('has a circuit for each operation that agrees with the checker’s semantics', function () {
    this.timeout(0);
    const circuit = new Circuit(new Diagrams().reset());
    for (const seed of seeds(250)) {
      const random = new Random(seed),
        expressions = new Expressions(random),
        text = expressions.function();
      if (expressions.isVector || text.includes('phi')) continue;
      const { body } = analysesOf(text);
      for (let i = 0; i < 10; i++) {
        let state;
        run(body, inputsFor(body, random, false), (_, values) => (state = values));
        const sampleOf = value => numberIn(value) ?? choices(state.get(value)[0])[0];
        for (const instruction of [...state.keys()].filter(value => inputsIn(value).length > 0)) {
          const { bits, poison } = circuit.apply(
            instruction,
            inputsIn(instruction).map(input => ({
              bits: constantBits(input.type.bits, sampleOf(input) === POISON ? 0n : sampleOf(input)),
              poison: Number(sampleOf(input) === POISON),
            })),
          );
          const result = poison === TRUE ? POISON : BigInt(`0b${bits.toReversed().join('')}`);
          assert.equal(result, sampleOf(instruction), `%${instruction.name} of ${inputsIn(instruction).map(sampleOf)} in\n${text}`);
        }
      }
    }
  });

  const counterexamples = (body, candidate) => {
    const analyses = analysesOf(`define i1 @f(i64 %x, i64 %y) {\n${body.replaceAll(' | ', '\n')}\nret i1 %r\n}`);
    const named = name => analyses.body.values.find(value => value.name === name),
      root = named('r');
    return new Prover(new Cone(root, new ValueFacts(analyses).at(root))).counterexamples(named(candidate), new Noise());
  };

  it('finds the one input in 2^64 on which a candidate is wrong', () =>
    assert.deepEqual(counterexamples('%a = icmp ult i64 %x, 1000 | %b = icmp eq i64 %x, 123456789012 | %r = or i1 %a, %b', 'a')[0], [
      123456789012n,
    ]));

  it('finds the poison that a candidate would let through', () =>
    assert.ok(
      counterexamples('%a = icmp ult i64 %y, %x | %b = icmp ne i64 %x, 0 | %r = select i1 %b, i1 %a, i1 false', 'a')[0].includes(undefined),
    ));

  it('gives up on a function that has no small diagram', () =>
    assert.throws(() => counterexamples('%a = lshr i64 %x, 32 | %b = add i64 %a, %x | %r = icmp ult i64 %b, %y', 'r'), TOO_LARGE));
});
