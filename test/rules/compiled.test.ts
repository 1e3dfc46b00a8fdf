// The checker reads the declarations. These tests hold the compiled table and the matcher to mean the same.
import assert from 'node:assert/strict';
import { casesOfRule } from '../../scripts/rules/compile';
import { moduleOf } from '../../scripts/rules/example';
import { parseCase, preorder } from '../../scripts/rules/parse';
import { ValueFacts } from '../../server/src/analysis/facts/value-facts';
import { evaluate, inputsOf } from '../../server/src/analysis/evaluate/evaluate';
import { float, integer } from '../../server/src/ir/constants';
import { Op } from '../../server/src/ir/opcodes';
import { isConstant } from '../../server/src/ir/values';
import { Matcher } from '../../server/src/passes/instcombine/engine/matcher';
import { Stage } from '../../server/src/passes/instcombine/engine/packed';
import { casesFor } from '../../server/src/passes/instcombine/engine/rule-index';
import { ALL_RULES } from '../../server/src/passes/instcombine/all-rules';
import { fold } from '../folds/rows';
import { Random } from '../support/random';
import { witnessesOf } from './checker';
import { instanceOf } from './instances';
import { analysesOf } from './run';
import { choices } from './semantics';

/** At one witness the replacement may cost more than it saves, or the analyses may not see what the guard asks. */
const MOST_WITNESSES = 40;

/** What a value comes to at the trial's inputs, by the product's evaluator. That leaves a NaN and poison open. */
function valueAt(value, trial) {
  if (value === undefined || isConstant(value)) return value;
  if (value.op === Op.Argument) {
    const bits = trial.point[trial.inputs.findIndex(({ key }) => key === value.name)];
    return typeof bits === 'bigint' ? (value.type.format ? float : integer)(value.type, bits) : undefined;
  }
  const inputs = inputsOf(value).map(input => valueAt(input, trial));
  return inputs.includes(undefined) ? undefined : evaluate(value, inputs);
}

/** What this very case makes of the instance, if the index offers it and it applies. */
function resultOf(rule, index, instance) {
  const analyses = analysesOf(moduleOf(instance)),
    root = analyses.body.values.at(-2);
  const candidate = [Stage.Removes, Stage.Simplifies, Stage.Canonicalises]
    .flatMap(stage => casesFor(root, stage))
    .find(offered => offered.rule === rule && offered.index === index);
  return candidate && new Matcher(new ValueFacts(analyses).at(root)).apply(candidate, root);
}

function faultOf(rule, source, index) {
  const parsed = parseCase(source),
    constants = [...source.matchAll(/(?<!!)isConstant\((\w+)\)/g)].map(([, name]) => name);
  const leavesOpen = preorder(parsed.replacement).some(({ kind, text }) => kind === 'poison' || kind === 'undef' || text === 'NaN');
  let left = MOST_WITNESSES,
    hasMatched = false;
  for (const trial of witnessesOf(parsed, new Random(1))) {
    if (left-- === 0) break;
    const instance = instanceOf(trial, { tellsValues: true, constants }),
      result = resultOf(rule, index, instance),
      bits = valueAt(result, trial)?.bits;
    hasMatched ||= result !== undefined;
    if (result !== undefined && leavesOpen) return undefined;
    if (bits === undefined) continue;
    return choices(trial.target()).includes(bits) ? undefined : `gives ${bits}, not ${trial.target()}, in\n${instance.join('\n')}`;
  }
  return hasMatched ? 'its result was never a number' : 'it never applied';
}

describe('the compiled patterns', () => {
  it('each match where their declaration says, and give what it says', function () {
    this.timeout(0);
    const faults = ALL_RULES.flatMap(rule =>
      casesOfRule(rule).flatMap((source, index) => {
        const fault = faultOf(rule, source, index);
        return fault === undefined ? [] : `${rule.name}: ${source}: ${fault}`;
      }),
    );
    assert.ok(faults.length === 0, faults.join('\n'));
  });

  fold('xor-cancel', '%a = xor i32 %y, %x | %r = xor i32 %y, %a | ret i32 %r', 'ret i32 %x', [
    '%a = xor i32 %x, %y | %r = xor i32 %a, 5 | ret i32 %r',
  ]);

  fold(
    'mul-power-of-two',
    '%r = mul nuw <2 x i32> %v, <i32 4, i32 8> | ret <2 x i32> %r',
    '%r = shl nuw <2 x i32> %v, <i32 2, i32 3> | ret <2 x i32> %r',
    ['%r = mul <2 x i32> %v, <i32 4, i32 6> | ret <2 x i32> %r'],
  );

  fold(
    'and-complement',
    '%n = xor <2 x i32> %v, <i32 -1, i32 poison> | %r = and <2 x i32> %n, %v | ret <2 x i32> %r',
    'ret <2 x i32> zeroinitializer',
    ['%n = xor <2 x i32> %v, <i32 -1, i32 0> | %r = and <2 x i32> %n, %v | ret <2 x i32> %r'],
  );

  fold(
    'and-of-nots',
    '%a = xor i32 %x, -1 | %b = xor i32 %y, -1 | %r = and i32 %a, %b | ret i32 %r',
    '%r.1 = or i32 %x, %y | %r = xor i32 %r.1, -1 | ret i32 %r',
    ['%a = xor i32 %x, -1 | %b = xor i32 %y, -1 | call void (...) @use(i32 %a) | %r = and i32 %a, %b | ret i32 %r'],
  );

  fold(
    'icmp-extensions',
    '%a = zext i32 %x to i64 | %b = zext i32 %y to i64 | %r = icmp slt i64 %a, %b | ret i1 %r',
    '%r = icmp ult i32 %x, %y | ret i1 %r',
    ['%a = zext i32 %x to i64 | %b = sext i32 %y to i64 | %r = icmp slt i64 %a, %b | ret i1 %r'],
  );

  fold('select-equal', '%e = icmp eq i32 %x, %y | %r = select i1 %e, i32 %x, i32 %y | ret i32 %r', 'ret i32 %y', [
    '%e = icmp eq ptr %p, %q | %r = select i1 %e, ptr %p, ptr %q | ret ptr %r',
  ]);
});
