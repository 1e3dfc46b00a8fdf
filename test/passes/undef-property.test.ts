// A value is the list of all that one use of it may see. Each `freeze` is tried with each of its choices.
import assert from 'node:assert/strict';
import { integerBinary, integerCast, integerComparison, integerIntrinsic } from '../../server/src/analysis/evaluate/integers';
import { Op, isDivision } from '../../server/src/ir/opcodes';
import { isLocal } from '../../server/src/ir/values';
import { fixAll, open } from '../support/ir';
import { POISON, UndefinedBehaviour, undefinedIf } from '../support/operations';
import { Random, seeds } from '../support/random';
import { undefModule } from './undef-programs';

const MOST_STEPS = 250;
const MOST_RUNS = 70;
class TooLong extends Error {}

const anything = width => Array.from({ length: 2 ** width }, (_, value) => BigInt(value));

function definite(value) {
  undefinedIf(value.length > 1 || value[0] === POISON, 'a choice on undef or poison');
  return value[0];
}

function computed({ op, flags, predicate, type, operands }, [first, second = [0n]]) {
  const width = operands[0].type.bits;
  if (isDivision(op)) {
    const mayOverflow = second.includes(2n ** BigInt(width) - 1n) && (first.includes(POISON) || first.includes(2n ** BigInt(width - 1)));
    undefinedIf(second.includes(0n) || second.includes(POISON) || (mayOverflow && (op === Op.SDiv || op === Op.SRem)), 'a bad division');
  }
  const result = (a, b) => {
    if (a === POISON || b === POISON) return undefined;
    if (op === Op.Call) return integerIntrinsic(operands.at(-1).intrinsic.name, width, [a, b]);
    if (op === Op.ICmp) return integerComparison(predicate, flags, width, a, b);
    return op <= Op.Xor ? integerBinary(op, flags, width, a, b) : integerCast(op, flags, width, type.bits, a);
  };
  const results = first.flatMap(a => second.map(b => result(a, b)));
  return [...new Set(results.map(value => (value === undefined ? POISON : BigInt.asUintN(type.bits, BigInt(value)))))];
}

function constant(value) {
  if (value.op === Op.Global) return value;
  return value.op === Op.Undef ? anything(value.type.bits) : [value.op === Op.Poison ? POISON : value.bits];
}

/** What `@show` is given, and then the result. */
function trace(bodies, inputs, choose) {
  const shown = [],
    memory = new Map();
  let steps = 0;
  function execute(instruction, operands) {
    const [first, second] = operands,
      callee = operands.at(-1);
    switch (instruction.op) {
      case Op.Select:
        return [...new Set(first.flatMap(condition => (condition === POISON ? [POISON] : operands[condition ? 1 : 2])))];
      case Op.Freeze:
        return [choose(first.includes(POISON) ? anything(instruction.type.bits) : first)];
      case Op.Alloca:
        return {};
      case Op.Store:
        return memory.set(second, first);
      case Op.Load:
        return memory.get(first) ?? (first.definition ? constant(first.definition.initializer) : anything(3));
      case Op.Call:
        if (callee.symbol === 'show') return shown.push(first);
        if (callee.symbol === 'llvm.assume') return undefinedIf(definite(first) === 0n, 'a false assumption');
        return bodies.has(callee.symbol) ? call(callee.symbol, [first]) : computed(instruction, operands.slice(0, -1));
      default:
        return computed(instruction, operands);
    }
  }
  function call(name, passed) {
    const locals = [...passed],
      valueOf = value => (isLocal(value) ? locals[value.id] : constant(value));
    for (let [block] = bodies.get(name).blocks, from; ;) {
      let instruction = block.first;
      const entering = [];
      for (; instruction.op === Op.Phi; instruction = instruction.next)
        entering.push([instruction.id, valueOf(instruction.operands[instruction.blocks.indexOf(from)])]);
      for (const [id, value] of entering) locals[id] = value;
      for (; instruction !== block.last; instruction = instruction.next)
        locals[instruction.id] = execute(instruction, instruction.operands.map(valueOf));
      if (++steps > MOST_STEPS) throw new TooLong();
      const { op, operands, blocks } = instruction;
      if (op === Op.Ret) return valueOf(operands[0]);
      const condition = operands.length === 0 ? 1n : definite(valueOf(operands[0]));
      const edge = op === Op.Br ? Number(1n - condition) : operands.findIndex(({ bits }, i) => i > 0 && bits === condition);
      [from, block] = [block, blocks[Math.max(edge, 0)]];
    }
  }
  const result = call('main', inputs);
  return [...shown, result];
}

/** Every trace that the choices allow, or the error that one of them meets. */
function traces(bodies, inputs) {
  const found = [],
    choices = [];
  try {
    do {
      let next = 0;
      const choose = values => values[(choices[next++] ??= { index: 0, count: values.length }).index];
      if (found.push(trace(bodies, inputs, choose)) > MOST_RUNS) return new TooLong();
      while (choices.length > 0 && ++choices.at(-1).index === choices.at(-1).count) choices.pop();
    } while (choices.length > 0);
  } catch (error) {
    if (error instanceof UndefinedBehaviour || error instanceof TooLong) return error;
    throw error;
  }
  return found;
}

function bodiesOf(text) {
  const document = open(text, ''),
    functions = document.source.chunks.flatMap(chunk => document.check(chunk).functions);
  return new Map(functions.filter(({ body }) => body).map(({ body }) => [body.global.symbol, body]));
}

const allows = (before, after) =>
  before.length === after.length && before.every((value, i) => value.includes(POISON) || after[i].every(seen => value.includes(seen)));

describe('fix-all on generated modules with undef and poison', () => {
  it('adds no behaviour', () => {
    const all = seeds(150);
    let compared = 0;
    for (const seed of all) {
      const random = new Random(seed),
        text = undefModule(random),
        fixed = fixAll(text),
        [original, changed] = [text, fixed].map(bodiesOf);
      const plain = width => [BigInt(random.below(2 ** width))],
        loose = width => (random.chance(0.3) ? random.pick([anything(width), [0n, 1n], [POISON]]) : plain(width));
      for (let run = 0; run < 12; run++) {
        const inputs = [loose(1), plain(3), loose(3)],
          before = traces(original, inputs),
          after = before instanceof Error ? before : traces(changed, inputs);
        if (before instanceof Error || after instanceof TooLong) continue;
        compared++;
        const isAllowed = !(after instanceof Error) && after.every(one => before.some(other => allows(other, one)));
        assert.ok(isAllowed, `seed ${seed}, run ${run}\n${text}\n${fixed}`);
      }
    }
    assert.ok(compared > 3 * all.length, `only ${compared} runs were compared`);
  });
});
