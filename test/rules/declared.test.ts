import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { buildSync } from 'esbuild';
import { casesOfRule } from '../../scripts/rules/compile';
import { casesOf } from '../../scripts/rules/variants';
import { ALL_RULES } from '../../server/src/passes/instcombine/all-rules';
import { faultOf } from './checker';

/** A case is checked again only when it, or any code that the checker or a guard can call, has changed. */
const { outputFiles } = buildSync({
  entryPoints: ['test/rules/checker.ts'],
  bundle: true,
  write: false,
  format: 'esm',
  minifyWhitespace: true,
  logLevel: 'error',
});
const checkerHash = createHash('sha256').update(outputFiles[0].contents).digest('hex');
const CACHE_FOLDER = 'node_modules/.cache/irlens',
  CACHE = `${CACHE_FOLDER}/rules-${checkerHash.slice(0, 16)}.txt`;

describe('the declared rules', () => {
  it('each refine their pattern', function () {
    this.timeout(300_000);
    fs.mkdirSync(CACHE_FOLDER, { recursive: true });
    const proven = new Set(fs.readFileSync(CACHE, { encoding: 'utf8', flag: 'a+' }).split('\n')),
      faults = [];
    for (const rule of ALL_RULES) {
      for (const source of casesOfRule(rule).filter(source => !proven.has(JSON.stringify(source)))) {
        const fault = faultOf(source);
        if (fault === undefined) fs.appendFileSync(CACHE, `${JSON.stringify(source)}\n`);
        else faults.push(`${rule.name}: ${source}: ${fault}`);
      }
    }
    assert.ok(faults.length === 0, faults.join('\n'));
  });
});

describe('the variants of a pattern', () => {
  it('go in step within one kind of bracket', () =>
    assert.deepEqual(casesOf('[add|mul] x, [0|1] => x'), ['add x, 0 => x', 'mul x, 1 => x']));

  it('combine freely across the two kinds, and can be named', () =>
    assert.deepEqual(casesOf('op=[and|or] ([[zext|sext]] x), y => op x, y'), [
      'and (zext x), y => and x, y',
      'or (zext x), y => or x, y',
      'and (sext x), y => and x, y',
      'or (sext x), y => or x, y',
    ]));

  it('must be as many as those that they go with', () => assert.throws(() => casesOf('[add|mul] x, [0|1|2] => x'), /differ in number/));
});

describe('the rule checker', () => {
  const wrong = {
    'a wrong value': 'sub x, y => sub y, x',
    'a rule that is wrong only at one bit': 'sdiv x, 2 => ashr x, 1 if nonNegative(x) || W == 3',
    'a rule that is wrong only when wide': 'add x, C => add x, {C & 65535}',
    'new poison from a flag': 'add x, x => shl nsw x, 1 if W > 1',
    'a flag carried where it does not hold': 'sub nuw? x, C => add nuw? x, {-C}',
    'a stale flag on a reused instruction': 'select (icmp eq x, -1), 0, n@(add x, 1) => n',
    'poison that a select hid': 'select c, x, false => and c, x',
    'undef used twice': 'mul x, 2 => add x, x',
    'an order that undef can break': 'usub.sat x, y => sub x, y if holdsInStep(x, uge, y)',
    'new undefined behaviour': 'lshr x, y => udiv x, (shl 1, y)',
    'a wrong predicate': 'icmp p (not x), (not y) => icmp p x, y',
    'a lost sign of zero': 'fadd x, 0.0 => x',
    'a lost NaN': 'fsub x, x => 0.0',
    'a subnormal that may be read as zero': 'fcmp p (fpext x), C => fcmp p x, {C} if representable(x, C)',
    'another rounding': 'fdiv x, C => fmul x, {1.0 / C}',
    'a false law of the real numbers': 'fmul reassoc (fadd reassoc x, y), z => fadd (fmul x, z), y',
    'a guard that never holds': 'add x, C => x if C > ONES',
    'a guard that throws': 'udiv x, C => x if 1 / C == 1',
    'a negated fact': 'udiv x, y => 0 if !nonZero(x)',
  };
  for (const [fault, source] of Object.entries(wrong)) it(`rejects ${fault}`, () => assert.notEqual(faultOf(source), undefined));

  it('accepts the right forms of those rules', () => {
    const right = [
      'add nsw? x, x => shl nsw? x, 1 if W > 1',
      'select c, x, false => and c, x if notPoison(x)',
      'mul x, 2 => add x, x if notUndef(x)',
      'icmp p (not x), (not y) => icmp p y, x',
      'fadd nsz x, 0.0 => x',
      'fsub nnan x, x => 0.0',
      'fdiv x, 4.0 => fmul x, 0.25',
      'fmul reassoc (fadd reassoc x, C), D => fadd (fmul x, D), {C * D}',
    ];
    assert.deepEqual(
      right.map(faultOf),
      right.map(() => undefined),
    );
  });
});
