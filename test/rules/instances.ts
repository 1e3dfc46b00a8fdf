// A case's pattern as a function, with the types, constants and predicates of a trial that it applies to.
import { IMMEDIATE_WIDTHS } from '../../scripts/rules/parse';
import { FLOAT_CLASSES } from '../../server/src/ir/attributes';
import { Op, predicateName } from '../../server/src/ir/opcodes';
import { printFlags } from '../../server/src/syntax/printer';
import { classOf, decode } from './float-semantics';

const FLOAT_NAMES = { 16: 'half', 32: 'float', 64: 'double' };
const CLASSES = ['nan', 'ninf', 'nnorm', 'nsub', 'nzero', 'pzero', 'psub', 'pnorm', 'pinf'];

const nameOf = ({ bits, isFloat }) => (isFloat ? FLOAT_NAMES[bits] : `i${bits}`);

function literalOf(type, bits) {
  if (!type.isFloat) return type.bits === 1 ? String(bits === 1n) : String(BigInt.asIntN(type.bits, bits));
  const number = decode(type, bits);
  if (Number.isInteger(number * 4) && Math.abs(number) < 1000)
    return `${Object.is(number, -0) ? '-' : ''}${number.toFixed(number % 0.5 ? 2 : 1)}`;
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, number);
  return `0x${view.getBigUint64(0).toString(16).toUpperCase().padStart(16, '0')}`;
}

/** Attributes that tell the analyses all that a guard could ask of a parameter with this value. */
function promisesOf(type, bits) {
  if (typeof bits !== 'bigint') return '';
  if (type.isFloat) return `noundef nofpclass(${CLASSES.filter(name => !(FLOAT_CLASSES[name] & classOf(type, bits))).join(' ')}) `;
  return `noundef range(i${type.bits} ${BigInt.asIntN(type.bits, bits)}, ${BigInt.asIntN(type.bits, bits + 1n)}) `;
}

/**
 * The lines of an example: see `scripts/rules/example.ts`. With `tellsValues`, attributes pin each parameter to its value in the
 * trial. The `constants` are the names that stand as literals although the pattern takes any value.
 */
export function instanceOf(trial, { tellsValues = false, constants = [] } = {}) {
  const { parsed, typeOf, outcomes } = trial,
    { pattern, slots } = parsed;
  const lines = [],
    parameters = new Map(),
    names = new Map(),
    computed = new Map();
  const type = node => nameOf(typeOf(node)),
    typed = node => `${type(node)} ${print(node)}`;
  const suffix = node => (typeOf(node).isFloat ? `f${typeOf(node).bits}` : type(node));

  function instructionFor(node) {
    const { text, operands } = node,
      flags = printFlags(node.flags);
    if (text.startsWith('llvm.')) {
      const overloads = text.endsWith('cmp') ? [node, operands[0]] : [operands[0]];
      return `call${flags} ${type(node)} @${[text, ...overloads.map(suffix)].join('.')}(${operands.map(typed).join(', ')})`;
    }
    const predicate = text.endsWith('cmp') ? ` ${predicateName(text === 'icmp' ? Op.ICmp : Op.FCmp, trial.predicateOf(node))}` : '';
    if (operands.length === 2) return `${text}${flags}${predicate} ${typed(operands[0])}, ${print(operands[1])}`;
    return `${text}${flags} ${operands.map(typed).join(', ')}${operands.length === 1 && text !== 'fneg' ? ` to ${type(node)}` : ''}`;
  }

  function print(node) {
    const { kind, text } = node,
      outcome = outcomes[slots.indexOf(node)];
    if (kind === 'poison' || kind === 'undef') return kind;
    if (kind === 'value' && names.has(text)) return names.get(text);
    const isImmediate = slots.some(parent => parent.text in IMMEDIATE_WIDTHS && parent.operands[1] === node);
    if (kind === 'value' && !isImmediate && !constants.includes(text)) {
      const name = text === '_' ? '%any' : `%${text}`;
      parameters.set(name, `${type(node)} ${tellsValues ? promisesOf(typeOf(node), outcome) : ''}${name}`);
      return name;
    }
    if (kind !== 'operation') return literalOf(typeOf(node), outcome);
    const instruction = instructionFor(node),
      name = node === pattern ? '%r' : (computed.get(instruction) ?? `%t${lines.length + 1}`);
    if (!computed.has(instruction)) lines.push(`${name} = ${instruction}`);
    computed.set(instruction, name);
    names.set(node.name, name);
    return name;
  }

  const result = `ret ${typed(pattern)}`;
  return [`define ${type(pattern)} @f(${[...parameters.values()].join(', ')}) {`, ...lines, result];
}
