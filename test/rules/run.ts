// Runs integer functions under the checker's semantics, to compare one with its fixed form. A value is an outcome for each lane.
import assert from 'node:assert/strict';
import { Op, opcodeName } from '../../server/src/ir/opcodes';
import { fixAll, open, reports } from '../support/ir';
import { edgeValue } from './checker';
import { POISON, UNDEFINED, choices, refines, semanticsOf } from './semantics';

const UNDECIDED = 'undecided',
  MOST_STEPS = 200;

export function analysesOf(text) {
  const document = open(text, '');
  return document.source.chunks.flatMap(chunk => document.check(chunk).functions)[0].analyses;
}

const laneCount = type => (type.scalar === type ? 1 : type.count);
const typeOf = ({ type }) => ({ bits: type.scalar.bits, isFloat: false });

function constantLanes({ op, type, bits, operands }) {
  if (op === Op.Aggregate) return operands.flatMap(constantLanes);
  return Array.from({ length: laneCount(type) }, () => (op === Op.Splat ? operands[0].bits : op === Op.Poison ? POISON : bits));
}

function operationOf(instruction) {
  const { op, flags, predicate, operands } = instruction;
  if (op === Op.ExtractValue) {
    const [, sign, name] = /^(.)(\w+)/.exec(operands[0].operands.at(-1).intrinsic.name),
      type = typeOf(operands[0].operands[0]);
    const [wrapped, checked] = [0, sign === 's' ? 2 : 1].map(wrap => semanticsOf({ name, flags: wrap, from: type, to: type }));
    const overflow = (a, b) => [
      ...new Set(choices(a).flatMap(x => choices(b).map(y => (wrapped(x, y) === POISON ? POISON : BigInt(checked(x, y) === POISON))))),
    ];
    return { inputs: operands[0].operands.slice(0, 2), apply: instruction.detail.indices[0] === 0 ? wrapped : overflow };
  }
  const name = op === Op.Call ? `llvm.${operands.at(-1).intrinsic.name}` : opcodeName(op),
    from = typeOf(operands[op === Op.Select ? 1 : 0]);
  return {
    inputs: op === Op.Call ? operands.slice(0, -1) : operands,
    apply: semanticsOf({ name, flags, predicate, from, to: typeOf(instruction) }),
  };
}

const operations = new WeakMap();

/** The values that the function passes to `@use…` and returns. `visit` sees the values so far as each instruction starts. */
export function run(body, inputs, visit) {
  const values = new Map(body.arguments.map((argument, i) => [argument, inputs[i]])),
    seen = [];
  const read = value => values.get(value) ?? constantLanes(value);
  const sole = value => (choices(read(value)[0]).length === 1 ? choices(read(value)[0])[0] : POISON);
  for (let instruction = body.blocks[0].first, steps = 0; steps < MOST_STEPS; steps++) {
    const { op, operands, blocks, block } = instruction,
      callee = op === Op.Call ? operands.at(-1).symbol : '';
    visit?.(instruction, values);
    if (op === Op.Ret) return [...seen, ...read(operands[0])];
    if (op === Op.Unreachable || (callee === 'llvm.assume' && sole(operands[0]) !== 1n)) return UNDEFINED;
    if (op === Op.Br) {
      if (operands.length > 0 && sole(operands[0]) === POISON) return UNDEFINED;
      const entering = [];
      for (
        instruction = blocks[operands.length > 0 && sole(operands[0]) === 0n ? 1 : 0].first;
        instruction.op === Op.Phi;
        instruction = instruction.next
      ) {
        entering.push([instruction, read(instruction.operands[instruction.blocks.indexOf(block)])]);
      }
      for (const [phi, lanes] of entering) values.set(phi, lanes);
      continue;
    }
    if (callee.startsWith('use')) {
      seen.push(...read(operands[0]));
    } else if (op === Op.Freeze) {
      if (read(operands[0]).some(lane => choices(lane).length > 1 || choices(lane)[0] === POISON)) return UNDECIDED;
      values.set(instruction, read(operands[0]));
    } else if (callee !== 'llvm.assume' && !callee.includes('with.overflow')) {
      const { inputs: used, apply } = operations.get(instruction) ?? operations.set(instruction, operationOf(instruction)).get(instruction);
      const given = used.map(read);
      const lanes = Array.from({ length: laneCount(instruction.type) }, (_, lane) => apply(...given.map(input => input[lane] ?? input[0])));
      if (lanes.includes(UNDEFINED)) return UNDEFINED;
      values.set(instruction, lanes);
    }
    instruction = instruction.next;
  }
  return UNDECIDED;
}

/** Mostly values near the function's own constants, and at times poison or partly undef. */
export function inputsFor(body, random, allowsUndef = true) {
  const earlier = body.values
    .flatMap(({ operands }) => operands)
    .filter(({ op }) => op === Op.Integer || op === Op.Splat)
    .flatMap(constantLanes);
  return body.arguments.map(({ type, id }) =>
    Array.from({ length: laneCount(type) }, () => {
      const { bits } = type.scalar,
        isDefined = body.definition.parameterAttributes[id] !== undefined;
      const one = () =>
        bits <= 5 || random.chance(0.2) ? BigInt(random.below(2 ** Math.min(bits, 16))) : edgeValue(bits, random, earlier);
      if (!isDefined && random.chance(0.12)) return allowsUndef && random.chance(0.6) ? [...new Set([one(), one()])] : POISON;
      earlier.push(one());
      return earlier.at(-1);
    }),
  );
}

/** Fixes a function, and holds the result to refine it and to be final. Gives the fixed text. */
export function assertFixRefines(text, random, runs = 120) {
  const fixed = fixAll(text, 'instcombine');
  if (fixed === text) return fixed;
  const [before, after] = [text, fixed].map(source => analysesOf(source).body);
  for (let i = 0; i < runs; i++) {
    const inputs = inputsFor(before, random),
      was = run(before, inputs),
      is = Array.isArray(was) ? run(after, inputs) : UNDECIDED;
    if (is === UNDECIDED || (is !== UNDEFINED && was.length === is.length && was.every((lane, k) => refines(lane, is[k])))) continue;
    const show = lanes => (Array.isArray(lanes) ? lanes.map(lane => choices(lane).join('|')).join(' ') : lanes);
    assert.fail(`on ${inputs.map(show).join(', ')}\n${text}\ngives ${show(was)}, but\n${fixed}\ngives ${show(is)}`);
  }
  // Fix-all leaves a mistake and its users alone, but its other fixes may take the mistake away.
  if (reports(text, '').length === 0) assert.equal(fixAll(fixed, 'instcombine'), fixed);
  return fixed;
}
