// What lets InstCombine pass over folds, patterns and decisions must never lose a finding.
import assert from 'node:assert/strict';
import { moduleOf } from '../../scripts/rules/example';
import { Op } from '../../server/src/ir/opcodes';
import { Stage } from '../../server/src/passes/instcombine/engine/packed';
import { casesFor } from '../../server/src/passes/instcombine/engine/rule-index';
import { FoldList } from '../../server/src/passes/instcombine/fold-list';
import { combinerFor, firstFinding } from '../../server/src/passes/instcombine/pass';
import { withFirstOperand, withOperand } from '../../server/src/passes/instcombine/rule';
import { analysesOf } from '../rules/run';

/** The root is the instruction before the `ret`. */
function rootOf(row) {
  const analyses = analysesOf(moduleOf(row.split(' | ')));
  return { analyses, root: analyses.body.values.at(-2) };
}

function ruleAt(row, skipsHints = false) {
  const { analyses, root } = rootOf(row);
  return firstFinding(root, combinerFor(analyses, undefined, skipsHints))?.rule.name;
}

describe('a list of folds', () => {
  function triedAt(row) {
    const { analyses, root } = rootOf(row),
      tried: string[] = [],
      noting = name => () => void tried.push(name),
      isMul = op => op === Op.Mul;
    const list = new FoldList([withFirstOperand(isMul, noting('first')), noting('always'), withOperand(isMul, noting('any'))]);
    firstFinding(root, combinerFor(analyses), list);
    return tried;
  }

  it('tries, in order, those whose operand the instruction has', () => {
    assert.deepEqual(triedAt('%m = mul i32 %x, %y | %r = sub i32 %m, %x | ret i32 %r'), ['first', 'always', 'any']);
    assert.deepEqual(triedAt('%m = mul i32 %x, %y | %r = sub i32 %x, %m | ret i32 %r'), ['always', 'any']);
    assert.deepEqual(triedAt('%r = sub i32 %x, %y | ret i32 %r'), ['always']);
  });
});

describe('the index of the patterns', () => {
  const offers = (rule, row) => casesFor(rootOf(row).root, Stage.Any).some(offered => offered.rule.name === rule);

  it('offers a pattern that names a value twice only where one stands twice', () => {
    assert.ok(offers('xor-cancel', '%a = xor i32 %x, %y | %r = xor i32 %a, %y | ret i32 %r'));
    assert.ok(!offers('xor-cancel', '%a = xor i32 %x, %y | %r = xor i32 %a, %z | ret i32 %r'));
  });

  it('takes two equal vector constants for one value', () => {
    assert.ok(offers('xor-cancel', '%a = xor <2 x i32> %x, <i32 1, i32 2> | %r = xor <2 x i32> %a, <i32 1, i32 2> | ret <2 x i32> %r'));
  });

  it('takes two typed null pointers for one value', () => {
    assert.ok(offers('select-same', 'define i32* @f(i1 %c) { | %r = select i1 %c, i32* null, i32* null | ret i32* %r'));
    assert.ok(!offers('select-same', 'define i32* @f(i1 %c, i32* %p) { | %r = select i1 %c, i32* %p, i32* null | ret i32* %r'));
  });

  it('knows the limits of every width', () => {
    for (const bits of [3, 8, 64, 128]) {
      const rule = ruleAt(`%r = add i${bits} %x, ${-(1n << BigInt(bits - 1))} | ret i${bits} %r`);
      assert.ok(rule !== undefined && rule === ruleAt('%r = add i2 %x, -2 | ret i2 %r'), `i${bits}`);
      assert.ok(!offers(rule, `%r = add i${bits} %x, 1 | ret i${bits} %r`));
    }
  });

  it('is asked again about an instruction that a rewrite has changed', () => {
    const { analyses, root } = rootOf('%r = xor i32 %x, %y | ret i32 %r'),
      combiner = combinerFor(analyses);
    assert.equal(firstFinding(root, combiner), undefined);
    root.operands[1] = root.operands[0];
    analyses.revision++;
    assert.notEqual(firstFinding(root, combiner), undefined);
  });
});

describe('a decision without a shorter form', () => {
  const range = (low, uses = '') => `%a = icmp sgt i32 %x, ${low} | %b = icmp slt i32 %x, 77 | ${uses}%r = and i1 %a, %b | ret i1 %r`,
    SHARED = 'call void @use(i1 %a, i1 %b) | ';

  it('says nothing of one whose parts have fewer uses', () => {
    assert.equal(ruleAt(range(31, SHARED)), undefined);
    assert.equal(ruleAt(range(31)), 'proven-test');
  });

  it('says nothing of one with other constants', () => {
    assert.equal(ruleAt(range(32, SHARED)), undefined);
    assert.equal(ruleAt(range(99, SHARED)), 'proven-constant');
  });

  it('says nothing of one whose variable is never poison', () => {
    const row = attribute =>
      `define i1 @f(i32 %x, i1 ${attribute} %c) { | %a = icmp ult i32 %x, 35 | %b = icmp ult i32 %x, 33 | %n = and i1 %b, %c | ` +
      'call void @use(i1 %a, i1 %b) | %r = select i1 %a, i1 %n, i1 false | ret i1 %r';
    assert.notEqual(ruleAt(row('')), 'proven-same');
    assert.equal(ruleAt(row('noundef')), 'proven-same');
  });

  it('may still have a new form, where only the existing values were tried', () => {
    assert.equal(ruleAt(range(34), true), undefined);
    assert.equal(ruleAt(range(34)), 'proven-test');
  });
});
