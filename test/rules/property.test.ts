import assert from 'node:assert/strict';
import { isNeverPoison } from '../../server/src/analysis/facts/definedness';
import { ValueFacts, isAnalysable } from '../../server/src/analysis/facts/value-facts';
import { INTEGER_PREDICATES } from '../../server/src/ir/opcodes';
import { Random, seeds } from '../support/random';
import { Expressions } from './expressions';
import { analysesOf, assertFixRefines, inputsFor, run } from './run';
import { POISON, UNDEFINED, semanticsOf } from './semantics';

/** What the analyses say of a value at an instruction, as tests of one lane. */
function claimsOf(value, facts) {
  const { bits } = value.type.scalar,
    known = facts.bits(value),
    range = facts.range(value),
    signBits = facts.signBits(value);
  const isPower = a => (a & (a - 1n)) === 0n;
  return Object.entries({
    'known bits': a => (a & known.zeros) === 0n && (a & known.ones) === known.ones,
    range: a => range.has(a),
    'sign bits': a => BigInt.asUintN(bits, BigInt.asIntN(bits - signBits + 1, a)) === a,
    'non-zero': facts.isNonZero(value) && (a => a !== 0n),
    'power of two': facts.isPowerOfTwo(value, false) && (a => a !== 0n && isPower(a)),
    'power of two or zero': facts.isPowerOfTwo(value, true) && isPower,
  }).filter(([, holds]) => holds);
}

describe('on random integer functions', () => {
  it('fix-all refines, and leaves nothing to do', function () {
    this.timeout(0);
    const all = seeds(400),
      changed = all.filter(seed => {
        const random = new Random(seed),
          text = new Expressions(random).function();
        return assertFixRefines(text, random, 60) !== text;
      });
    assert.ok(changed.length > all.length / 2);
  });

  it('the value analyses say only what is true', function () {
    this.timeout(0);
    for (const seed of seeds(200)) {
      const random = new Random(seed),
        text = new Expressions(random).function(),
        analyses = analysesOf(text),
        { body } = analyses;
      const last = body.values.at(-1),
        facts = new ValueFacts(analyses),
        values = body.values.filter(isAnalysable);
      const claims = values.map(value => ({ value, isDefined: isNeverPoison(value, facts.at(last)), tests: claimsOf(value, facts) }));
      const relations = values
        .flatMap(a =>
          values
            .filter(b => b.type === a.type)
            .map(b => {
              const predicate = random.pick(Object.values(INTEGER_PREDICATES)),
                answer = facts.at(last).compare(predicate, a, b);
              return { a, b, answer, compare: semanticsOf({ name: 'icmp', flags: 0, predicate, from: a.type.scalar, to: { bits: 1 } }) };
            }),
        )
        .filter(({ answer }) => answer !== undefined);
      for (let i = 0; i < 30; i++) {
        let state;
        if (
          run(body, inputsFor(body, random, false), (instruction, all) => instruction === last && (state = all)) === UNDEFINED ||
          state === undefined
        )
          continue;
        const lanesOf = value => state.get(value).map(lane => (Array.isArray(lane) ? lane[0] : lane));
        for (const { value, isDefined, tests } of claims) {
          for (const lane of lanesOf(value)) {
            const broken = lane === POISON ? isDefined && 'never poison' : tests.find(([, holds]) => !holds(lane))?.[0];
            if (broken) assert.fail(`${broken}: %${value.name} is ${lane} at the end of\n${text}`);
          }
        }
        for (const { a, b, answer, compare } of relations) {
          const results = lanesOf(a).map((lane, k) => compare(lane, lanesOf(b)[k]));
          if (results.includes(answer ? 0n : 1n)) {
            assert.fail(`the comparison of %${a.name} and %${b.name} is not ${answer} at the end of\n${text}`);
          }
        }
      }
    }
  });
});
