// The checker reads the declarations. These tests hold the compiled table and the matcher to mean the same.
import assert from 'node:assert/strict';
import { IMMEDIATE_WIDTHS, parseCase } from '../../scripts/rules/parse';
import { ValueFacts } from '../../server/src/analysis/facts/value-facts';
import { Op, predicateName } from '../../server/src/ir/opcodes';
import { Matcher } from '../../server/src/passes/instcombine/engine/matcher';
import { RULES } from '../../server/src/passes/instcombine/rules';
import { printFlags } from '../../server/src/syntax/printer';
import { fold } from '../folds/rows';
import { Random } from '../support/random';
import { witnessOf } from './checker';
import { analysesOf, assertFixRefines } from './run';
import { typingsOf } from './typings';

/** The pattern as a function, with the constants and predicates of a witness. The attribute shows that the file may use any spelling. */
function functionOf(trial) {
  const {
      parsed: { pattern, slots },
      typeOf,
      outcomes,
    } = trial,
    lines = [],
    declarations = new Set(),
    parameters = new Set();
  const names = new Map();
  const type = node => `i${typeOf(node).bits}`,
    typed = node => `${type(node)} ${print(node)}`;
  function print(node) {
    const { kind, text, operands } = node,
      slot = slots.indexOf(node);
    const isImmediate = slots.some(parent => parent.text in IMMEDIATE_WIDTHS && parent.operands[1] === node);
    if (kind === 'poison' || kind === 'undef') return kind;
    if (kind === 'value' && !isImmediate) return names.get(text) ?? (parameters.add(`${type(node)} %${text}`) && `%${text}`);
    if (kind !== 'operation') return String(outcomes[slot]);
    const opcode = text + printFlags(node.flags) + (text === 'icmp' ? ` ${predicateName(Op.ICmp, trial.predicateOf(node))}` : '');
    const name = `%v${slot}`;
    if (text.startsWith('llvm.')) {
      const callee = `${type(node)} @${[text, type(node), ...(text.endsWith('cmp') ? [type(operands[0])] : [])].join('.')}`;
      declarations.add(`declare ${callee}(${operands.map(type)})`);
      lines.push(`${name} = call ${callee}(${operands.map(typed)})`);
    } else {
      const rest =
        operands.length === 1
          ? `${typed(operands[0])} to ${type(node)}`
          : operands.length === 2
            ? [typed(operands[0]), print(operands[1])]
            : operands.map(typed);
      lines.push(`${name} = ${opcode} ${rest}`);
    }
    names.set(node.name, name);
    return name;
  }
  const result = typed(pattern);
  return [
    `define ${type(pattern)} @f(${[...parameters]}) {`,
    ...lines,
    `ret ${result}`,
    '}',
    ...declarations,
    'declare void @new(ptr captures(none))',
    '',
  ].join('\n');
}

const ASKS_ANALYSES = /\b(?:non[A-Z]\w+|not[A-Z]\w+|powerOfTwo\w*|disjoint|clear|signBits|is|holds\w*|isConstant)\(/;

function isOnIntegers(parsed) {
  const { small, wide } = typingsOf(parsed, new Random(1)),
    typeOf = small[0] ?? wide[0];
  return parsed.slots.every(node => !typeOf(node).isFloat && node.text !== 'bitcast');
}

describe('the compiled rules', () => {
  it('match where the declarations say, and give what those say', () => {
    const random = new Random(1),
      unmatched = [];
    let tried = 0;
    for (const { effect, cases } of RULES) {
      for (const source of cases.filter(source => !ASKS_ANALYSES.test(source) && isOnIntegers(parseCase(source)))) {
        const matches = () => {
          const trial = witnessOf(parseCase(source), random),
            text = trial && functionOf(trial);
          if (text === undefined) return undefined;
          const analyses = analysesOf(text),
            root = analyses.body.values.at(-2);
          if (tried++ % Number(process.env.SEEDS ? 1 : 8) === 0 && !source.includes('undef')) assertFixRefines(text, random, 30);
          return new Matcher(new ValueFacts(analyses).at(root)).examine(root, effect) !== undefined;
        };
        // One witness may be a case in which the replacement costs more than it saves.
        if (matches() === false && matches() === false && matches() === false) unmatched.push(source);
      }
    }
    assert.deepEqual(unmatched, []);
    assert.ok(tried > 400);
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
