import assert from 'node:assert/strict';
import { describeState } from '../../server/src/analysis/facts/wording';
import { VALUE, typeOfCell } from '../../server/src/analysis/propagation/cells';
import { Solution } from '../../server/src/analysis/propagation/solver';
import { summaryOf } from '../../server/src/analysis/propagation/summary';
import { allReports } from '../../server/src/document/reports';
import { open, positionAt } from '../support/ir';
import { integerModule } from '../support/programs';
import { Random, seeds } from '../support/random';

const functionNamed = (document, name) => document.moduleAnalysis.outline.functions.find(({ body }) => body.global.name === name);
const summaryNamed = (document, name) => document.moduleAnalysis.summaryOf(functionNamed(document, name).analyses);
const solvedNames = ({ moduleAnalysis }) => moduleAnalysis.solvedGlobals?.map(({ name }) => name).toSorted();

function resultOf(document, name) {
  const { global } = functionNamed(document, name).body;
  return describeState(document.moduleAnalysis.solution.valueOf(global, VALUE), typeOfCell(global, VALUE));
}

/** Replaces the text at an index, saves, and checks the outcome against that of opening the new text, which it gives. */
function edited(document, text, old, replacement, index = text.indexOf(old)) {
  document.edit([{ range: { start: positionAt(text, index), end: positionAt(text, index + old.length) }, text: replacement }]);
  document.save();
  document.work();
  const changed = text.slice(0, index) + replacement + text.slice(index + old.length),
    fresh = open(changed);
  assert.deepEqual(allReports(document), allReports(fresh), changed);
  for (const { body } of fresh.moduleAnalysis.outline.functions)
    assert.equal(resultOf(document, body.global.name), resultOf(fresh, body.global.name), changed);
  return changed;
}

const pair = name => `define internal i32 @${name}(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}
define i32 @call.${name}(ptr %p) {
  store ptr null, ptr %p
  %r = call i32 @${name}(i32 7)
  ret i32 %r
}
`;

describe('the module solver', () => {
  const text = pair('a') + pair('b');

  it('solves only the functions that exchange flows with an edited one', () => {
    const document = open(text);
    edited(document, text, 'i32 7', 'i32 8');
    assert.deepEqual(solvedNames(document), ['a', 'call.a']);
  });

  it('follows a call that an edit adds, and one that it takes away', () => {
    const document = open(text),
      changed = edited(document, text, '@a(i32 7', '@b(i32 9');
    assert.deepEqual(solvedNames(document), ['a', 'b', 'call.a', 'call.b']);
    edited(document, changed, '@b(i32 9', '@a(i32 9');
  });

  it('solves everything after an edit that exposes a function, or changes what a name means', () => {
    for (const [old, replacement] of [
      ['ptr null', 'ptr @b'],
      ['define internal', 'define'],
    ]) {
      const document = open(text);
      edited(document, text, old, replacement);
      assert.equal(solvedNames(document), undefined);
    }
  });

  it('gives after edits to a module of several parts what solving afresh gives', () => {
    let partial = 0;
    for (const seed of seeds(25)) {
      const random = new Random(seed),
        part = suffix => integerModule(random).replaceAll(/@(?:[ab]|f\d|main|print)\b/g, `$&.${suffix}`);
      let changed = part('x') + part('y') + part('z');
      const document = open(changed);
      for (let step = 0; step < 4; step++) {
        const { index, 0: old } = random.pick([
          ...changed.matchAll(/(?<=i8 |, )-?\d+\b(?!, label)|(?<=(?:ptr @[ab]|call i8 @f1)\.)[xyz]/g),
        ]);
        changed = edited(document, changed, old, /\d/.test(old) ? String(random.below(8)) : random.pick(['x', 'y', 'z']), index);
        if (solvedNames(document) !== undefined) partial++;
      }
    }
    assert.ok(partial > 50, `only ${partial} edits were solved in part`);
  });

  it('leaves a function unsolved until its result is read or asked for', () => {
    const lone = 'define i32 @f() {\n  ret i32 5\n}\ndefine i32 @g() {\n  %r = add i32 0, 0\n  ret i32 %r\n}\n',
      document = open(lone);
    assert.equal(summaryNamed(document, 'f').answers, undefined);
    assert.match(resultOf(document, 'f'), /\b5\b/);
    edited(document, lone, 'add i32 0, 0', 'call i32 @f()');
    assert.notEqual(summaryNamed(document, 'f').answers, undefined);
    assert.match(resultOf(document, 'g'), /\b5\b/);
  });

  it('makes a summary of a solution only if its context has every cell that is read', () => {
    const document = open(text),
      { analyses } = functionNamed(document, 'call.a'),
      { context, answers } = summaryNamed(document, 'call.a');
    const sizes = batches => batches.map(({ length }) => length),
      unread = summaryNamed(document, 'call.b').context.at(-1);
    const summary = summaryOf(Solution.of(analyses, [...context, unread]));
    assert.deepEqual([sizes(summary.context), sizes(summary.answers)], [sizes(context), sizes(answers)]);
    assert.equal(summaryOf(Solution.of(analyses, context.slice(0, -1))), undefined);
  });
});
