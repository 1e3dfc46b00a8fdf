import assert from 'node:assert/strict';
import { floatClassesOf } from '../../server/src/analysis/facts/float-classes';
import { FunctionAnalyses } from '../../server/src/analysis/function-analyses';
import { ValueFacts } from '../../server/src/analysis/facts/value-facts';
import { FLOAT_PREDICATES, Op, opcodeName } from '../../server/src/ir/opcodes';
import { classOf, specialFloats } from '../rules/float-semantics';
import { POISON, UNDEFINED, choices, refines, semanticsOf } from '../rules/semantics';
import { assertRefines } from '../support/interpreter';
import { everySingleFix, fixAll, open } from '../support/ir';
import { FunctionBuilder, memoryProgram } from '../support/programs';
import { Random, seeds } from '../support/random';

function bodyOf(text) {
  const { source } = open(text, '');
  return source.parseBody(source.chunks.flatMap(chunk => chunk.declarations.functions)[0]).body;
}

/** Stores before joins, phis of like operations, small copies, and pointers that are compared. */
function joinProgram(random) {
  const code = new FunctionBuilder(random, { ptr: ['%p', '%q', '%a'], i32: ['0', '7', '%x'], i1: ['%c', '%d', 'true'], index: ['0', '1'] });
  const pointer = () => code.pick('ptr'),
    number = () => code.pick('i32'),
    flag = () => random.pick(['', 'inbounds']);
  const simple = [
    () => code.emit(`store i32 ${number()}, ptr ${random.pick(['%p', pointer()])}, align 1`),
    () => code.emit(`store i32 ${number()}, ptr %p, align 1`),
    () => code.define('i32', `load i32, ptr ${pointer()}, align 1`),
    () => code.define('i32', `${random.pick(['add', 'add nsw', 'udiv', 'xor'])} i32 ${number()}, ${random.pick(['3', number()])}`),
    () => code.define('i32', `zext i1 ${code.pick('i1')} to i32`),
    () => code.define('i1', `icmp ${random.pick(['eq', 'ne', 'ult'])} i32 ${number()}, ${random.pick([0, 7])}`),
    () => code.define('i1', `xor i1 ${code.pick('i1')}, true`),
    () =>
      code.define('ptr', `getelementptr ${flag()} ${random.pick(['i8', 'i32', '[2 x i16]'])}, ptr ${pointer()}, i64 ${code.pick('index')}`),
    () => code.define('ptr', `getelementptr ${flag()} [2 x i16], ptr ${pointer()}, i64 0, i64 ${code.pick('index')}`),
    () => code.define('i1', `icmp ${random.pick(['eq', 'ult', 'uge'])} ptr ${pointer()}, ${pointer()}`),
    () => code.emit(`call void @llvm.memmove.p0.p0.i64(ptr ${random.pick(['%a', pointer()])}, ptr ${pointer()}, i64 4, i1 false)`),
  ];
  const statements = depth => () => {
    for (let count = 1 + random.below(depth === 0 ? 8 : 2); count > 0; count--) {
      const kind = depth < 2 ? random.below(9) : 9,
        phis = ['ptr', 'i32', 'i32', 'i1'].filter(() => random.chance(0.4));
      if (kind < 2) code.branch(code.pick('i1'), phis, statements(depth + 1));
      else if (kind === 2) code.loop([...new Set(phis)], statements(depth + 1));
      else if (kind === 3 && depth === 0) code.choice('i32', number(), [0, 1, 4], phis, statements(2));
      else random.pick(simple)();
    }
  };
  code.lines.push('  %a = alloca [32 x i8]', '  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 32, i1 false)');
  statements(0)();
  code.emit(`ret i32 ${code.define('i32', `select i1 ${code.pick('i1')}, i32 ${number()}, i32 ${number()}`)}`);
  return `define i32 @f(ptr %p, ptr %q, i32 %x, i1 %c, i1 %d) {\nentry:\n${code.lines.join('\n')}\n}\n`;
}

const VECTOR = '<4 x i8>';

function vectorProgram(random) {
  const code = new FunctionBuilder(random, {
    vector: ['poison', '<i8 1, i8 2, i8 poison, i8 0>', '%v', '%w'],
    scalar: ['poison', '5', '%x'],
  });
  const vector = () => `${VECTOR} ${code.pick('vector')}`,
    lane = () => `i32 ${random.below(4)}`;
  const masks = [0, 1].map(half =>
    Array.from({ length: 4 }, () => `i32 ${random.chance(0.15) ? 'poison' : random.below(4 + 4 * half)}`).join(', '),
  );
  masks.push('i32 0, i32 5, i32 poison, i32 7');
  for (let count = 2 + random.below(6); count > 0; count--) {
    random.pick([
      () => code.define('vector', `insertelement ${vector()}, i8 ${code.pick('scalar')}, ${lane()}`),
      () => code.define('scalar', `extractelement ${vector()}, ${lane()}`),
      () =>
        code.define(
          'vector',
          `shufflevector ${vector()}, ${random.pick([vector(), `${VECTOR} poison`])}, <4 x i32> <${random.pick(masks)}>`,
        ),
      () =>
        code.define(
          'vector',
          `${random.pick(['sub', 'udiv'])} ${vector()}, ${random.pick([code.pick('vector'), '<i8 3, i8 1, i8 4, i8 2>'])}`,
        ),
    ])();
  }
  const result = random.pick([vector(), `i8 ${code.pick('scalar')}`]);
  return `define ${result.startsWith('<') ? VECTOR : 'i8'} @f(${VECTOR} %v, ${VECTOR} %w, i8 %x) {\n${code.lines.join('\n')}\n  ret ${result}\n}\n`;
}

const typeOf = ({ scalar: { bits, format } }) => ({ bits, isFloat: format !== undefined });

/** Runs one block, with the rule checker's semantics for each lane. A value is its lanes. */
function runLanes(body, args, onValue?) {
  const values = [...args],
    lanes = ({ type }, make) => Array.from({ length: type === type.scalar ? 1 : type.count }, (_, i) => make(i));
  const valueOf = value =>
    value.op < Op.Global
      ? values[value.id]
      : lanes(value, i =>
          value.op === Op.Poison ? POISON : value.operands.length > 0 ? valueOf(value.operands[i] ?? value.operands[0])[0] : value.bits,
        );
  for (let instruction = body.blocks[0].first; ; instruction = instruction.next) {
    const { op, flags, predicate, operands } = instruction,
      inputs = (op === Op.Call ? operands.slice(0, -1) : operands).map(valueOf);
    const [a, b, c] = inputs;
    if (op === Op.Ret) return a;
    const name = op === Op.Call ? `llvm.${operands.at(-1).intrinsic.name}` : opcodeName(op);
    const from = typeOf(operands[op === Op.Select ? 1 : 0].type);
    values[instruction.id] = lanes(instruction, i => {
      if (op === Op.ExtractElement) return a[b[0]];
      if (op === Op.InsertElement) return BigInt(i) === c[0] ? b[0] : a[i];
      if (op === Op.ShuffleVector) return c[i] === POISON ? POISON : [...a, ...b][c[i]];
      return semanticsOf({ name, flags, predicate, from, to: typeOf(instruction.type) })(...inputs.map(input => input[i] ?? input[0]));
    });
    if (values[instruction.id].includes(UNDEFINED)) return undefined;
    onValue?.(instruction, values[instruction.id]);
  }
}

function floatProgram(random) {
  const code = new FunctionBuilder(random, { half: ['0.0', '-0.0', '0xH7C00', '0xH0400', '-2.0', '%x', '%y'], i1: ['%c'] });
  const number = () => code.pick('half'),
    flags = () => random.pick(['', '', '', 'nnan', 'ninf']),
    call = (name, count) =>
      code.define('half', `call ${flags()} half @llvm.${name}.f16(${Array.from({ length: count }, () => `half ${number()}`).join(', ')})`);
  const comparison = () => code.define('i1', `fcmp ${flags()} ${random.pick(Object.keys(FLOAT_PREDICATES))} half ${number()}, ${number()}`);
  for (let count = 2 + random.below(4); count > 0; count--) {
    random.pick([
      () => code.define('half', `${random.pick(['fadd', 'fsub', 'fmul', 'fdiv', 'frem'])} ${flags()} half ${number()}, ${number()}`),
      () => code.define('half', `fneg half ${number()}`),
      () => call(random.pick(['fabs', 'fabs', 'sqrt', 'floor', 'exp', 'log']), 1),
      () => call(random.pick(['copysign', 'minnum', 'maximum']), 2),
      () => code.define('half', `select i1 ${comparison()}, half ${number()}, half ${number()}`),
      () => code.define('i1', `${random.pick(['and', 'or', 'xor'])} i1 ${comparison()}, ${comparison()}`),
    ])();
  }
  const result = random.pick([() => `half ${number()}`, () => `i1 ${comparison()}`, () => `i1 ${code.pick('i1')}`])();
  return `define ${result.split(' ')[0]} @f(half noundef %x, half noundef %y, i1 %c) {\n${code.lines.join('\n')}\n  ret ${result}\n}\n@g = global ptr null\n`;
}

function assertLanesRefine(text, inputs, onValue?) {
  const fixed = fixAll(text, 'instcombine'),
    [before, after] = [text, fixed].map(bodyOf);
  const isFloat = before.definition.valueType.element.format !== undefined;
  const isNaN = bits => isFloat && typeof bits === 'bigint' && bits % 0x8000n > 0x7c00n;
  assert.equal(fixAll(fixed, 'instcombine'), fixed);
  for (const args of inputs) {
    const expected = runLanes(before, args, onValue?.(before)),
      actual = runLanes(after, args);
    const agrees = (lane, i) =>
      actual !== undefined && (refines(lane, actual[i]) || (choices(lane).some(isNaN) && choices(actual[i]).every(isNaN)));
    assert.ok(expected?.every(agrees) ?? true, `on ${args.join('; ')}, ${expected} became ${actual}:\n${text}\n${fixed}`);
  }
  return Number(fixed !== text);
}

describe('folds of generated code', () => {
  for (const make of [memoryProgram, joinProgram]) {
    it(`keep what a ${make.name} does, one by one and all together`, () => {
      const all = seeds(30),
        defined = all.reduce((sum, seed) => {
          const text = make(new Random(seed + 1000)),
            fixed = fixAll(text, 'instcombine');
          assert.equal(fixAll(fixed, 'instcombine'), fixed);
          return sum + assertRefines(text, [...everySingleFix(text, 'instcombine'), fixed], 'f', 4);
        }, 0);
      assert.ok(defined > all.length, `only ${defined} defined runs`);
    });
  }

  it('keep every lane of a vector', () => {
    const all = seeds(150);
    const inputs = [
      [[11n, 12n, 13n, 14n], [21n, 3n, 7n, 24n], [9n]],
      [[POISON, 2n, 0n, 4n], [1n, 2n, 3n, POISON], [POISON]],
    ];
    assert.ok(all.reduce((changed, seed) => changed + assertLanesRefine(vectorProgram(new Random(seed)), inputs), 0) > all.length / 2);
  });

  it('keep every float, which lies in a class that the analysis allows', () => {
    const half = { bits: 16, isFloat: true },
      all = seeds(150),
      changed = all.reduce((sum, seed) => {
        const random = new Random(seed),
          text = floatProgram(random);
        const inputs = Array.from({ length: 12 }, () => [[random.pick(specialFloats(half))], [random.pick(specialFloats(half))], [1n]]);
        return (
          sum +
          assertLanesRefine(text, inputs, body => (instruction, [outcome]) => {
            if (instruction.type.format === undefined) return;
            const classes = floatClassesOf(instruction, new ValueFacts(new FunctionAnalyses(body)).at(instruction));
            // The checker lets arithmetic give any NaN, where the analysis need only allow that it gives one.
            const isAllowed = bits => bits === POISON || classOf(half, bits) & classes || (classOf(half, bits) < 4 && classes & 3);
            assert.ok(choices(outcome).every(isAllowed), `%${instruction.name} is ${outcome}, outside ${classes}:\n${text}`);
          })
        );
      }, 0);
    assert.ok(changed > all.length / 2);
  });
});
