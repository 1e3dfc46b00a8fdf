import assert from 'node:assert/strict';
import { allReports } from '../../server/src/document/reports';
import { completed } from '../../server/src/document/steps';
import { analysisHoverAt } from '../../server/src/ide/analysis-hover';
import { viewOf } from '../../server/src/ide/function-view';
import { hintsIn } from '../../server/src/ide/hints';
import { State, hasRange } from '../../server/src/analysis/facts/lattice';
import { ValueFacts } from '../../server/src/analysis/facts/value-facts';
import { Op } from '../../server/src/ir/opcodes';
import { isLocal } from '../../server/src/ir/values';
import { Machine } from '../support/interpreter';
import { ir, open } from '../support/ir';
import { POISON } from '../support/operations';
import { integerModule } from '../support/programs';
import { Random, seeds } from '../support/random';

/** Holds each line's finding, hint and hover against each other, and gives the codes of the findings that named a constant. */
function assertAgreement(text, label) {
  const document = open(text),
    lines = text.split('\n'),
    codes = [];
  const hints = hintsIn(document, { start: { line: 0, character: 0 }, end: { line: lines.length - 1, character: 0 } }),
    reports = allReports(document);
  lines.forEach((content, line) => {
    const name = /^ *(%[\w.]+) = /.exec(content)?.[1];
    if (name === undefined) return;
    const where = `${label}, line ${line + 1}\n${text}`,
      hover = completed(analysisHoverAt(document, 'file:///a.ll', { line, character: content.indexOf('%') + 1 })).markdown;
    const hint = hints.find(({ position }) => position.line === line && position.character === content.length)?.label,
      constant = /\*\*constant\*\* `([^`]*)`|For these arguments .* returns `([^`]*)`/.exec(hover)?.slice(1).find(Boolean);
    for (const { range, code, message } of reports) {
      const claim = /^`(%[\w.]+)` (?:is always|can be taken to be) `(-?\d+|true|false|null)`/.exec(message);
      if (range.start.line !== line || claim?.[1] !== name) continue;
      codes.push(code);
      assert.deepEqual([constant, hint], [claim[2], `= ${claim[2]}`], `${message}: ${where}`);
    }
    // A call's hover may know more than its hint, from solving the callee for that one call.
    if (hover.includes('For these arguments')) return;
    if (constant !== undefined) assert.equal(hint, `= ${constant}`, where);
    if (hint?.startsWith('in ')) assert.ok(hover.includes(`**range** ${hint.slice('in '.length)}`), `${hint} and ${hover}: ${where}`);
  });
  return codes;
}

describe('the facts that are kept from one question to the next', () => {
  it('are those that asking afresh gives, with the same causes, in any order', () => {
    let known = 0;
    for (const seed of seeds(40)) {
      const random = new Random(seed);
      for (const { analyses, body } of open(integerModule(random)).moduleAnalysis.outline.functions) {
        const shared = new ValueFacts(analyses),
          places = body.values.filter(({ op, block }) => op !== Op.Phi && block !== undefined && analyses.dominators.isReachable(block));
        for (let i = 0; i < 2 * places.length; i++) {
          const place = random.pick(places),
            value = random.pick([place, ...place.operands]),
            fresh = new ValueFacts(analyses).at(place),
            state = fresh.state(value);
          assert.ok(shared.at(place).state(value).equals(state), `seed ${seed}: %${value.name}`);
          assert.deepEqual(...[shared, fresh].map(({ used }) => new Set(used.map(({ source }) => source.id))), `seed ${seed}`);
          if (state.state === State.Range) known++;
        }
      }
    }
    assert.ok(known > 300, `only ${known} ranges were compared`);
  });
});

describe('findings, hints and hovers', () => {
  it('agree where only a fold knows the constant', () => {
    const text = ir(`
      define void @f(i8 %x, i8 %y, ptr %p) {
        %both = and i8 %x, %y
        %b = icmp ule i8 %both, %x
        %none = xor i8 %x, %x
        store i8 17, ptr %p
        %back = load i8, ptr %p
        call void (...) @use(i1 %b, i8 %none, i8 %back)
        ret void
      }
      declare void @use(...)`);
    assert.deepEqual(
      assertAgreement(text, 'folds').map(code => code.split('/')[0]),
      ['instcombine', 'instcombine', 'instcombine'],
    );
  });

  it('agree on generated modules', () => {
    const groups = seeds(40).flatMap(seed => assertAgreement(integerModule(new Random(seed)), `seed ${seed}`));
    for (const group of ['sccp/', 'instcombine/']) assert.ok(groups.filter(code => code.startsWith(group)).length > 20, group);
  });

  it('claim only what holds when the modules run', () => {
    let claims = 0,
      claimsOnBits = 0;
    for (const seed of seeds(80)) {
      const random = new Random(seed),
        text = integerModule(random),
        document = open(text);
      const views = new Map(document.moduleAnalysis.outline.functions.map(checked => [checked.body, viewOf(document, checked)]));
      const assertInside = ({ state }, { type, name }, value) => {
        if (value === POISON || !hasRange(type) || state.state === State.Overdefined) return;
        claims++;
        if (state.extraBits !== undefined) claimsOnBits++;
        const isPossible = state.state > State.Undef && state.constant?.op !== Op.Poison && state.mayBe(value, type);
        assert.ok(isPossible, `seed ${seed}: %${name} was ${value}\n${text}`);
      };
      for (let run = 0; run < 6; run++) {
        const machine = new Machine(document, run);
        machine.onValue = (body, instruction, value, valueOf) => {
          const { values, body: copy } = views.get(body),
            twin = copy.values[instruction.id];
          assertInside(values.atDefinition(twin), twin, value);
          if (instruction.op === Op.Phi) return;
          instruction.operands.forEach(
            (operand, i) => isLocal(operand) && assertInside(values.atUse([twin, i]), operand, valueOf(operand)),
          );
        };
        machine.run('main', [random.pick([0, 1, 7, random.below(256)]), random.below(256)]);
      }
    }
    assert.ok(claims > 4000 && claimsOnBits > 200, `only ${claims} claims were put to the test, ${claimsOnBits} of them on bits`);
  });
});
