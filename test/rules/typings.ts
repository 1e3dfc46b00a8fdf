// The ways to give types to a case, such that both its pattern and its replacement are valid IR.
import { IMMEDIATE_WIDTHS, preorder } from '../../scripts/rules/parse';

const SMALL = [1, 2, 3, 4],
  WIDE = [8, 32, 64, 128],
  ODD = [5, 16, 33],
  FLOATS = [16, 32, 64];
const MOST_WIDE_TYPINGS = 10;

// prettier-ignore
const CASTS = {
  trunc: [false, false, -1], zext: [false, false, 1], sext: [false, false, 1], fptrunc: [true, true, -1], fpext: [true, true, 1],
  fptoui: [true, false], fptosi: [true, false], uitofp: [false, true], sitofp: [false, true], bitcast: [undefined, undefined, 0],
  'llvm.scmp': [false, false], 'llvm.ucmp': [false, false], icmp: [false, false], fcmp: [true, false], 'llvm.is.fpclass': [true, false],
};
const ON_INTEGERS =
  /^(?:add|sub|mul|[su](?:div|rem)|shl|[al]shr|and|x?or|llvm\.(?:[su](?:min|max|\w+\.sat)|abs|ct\w+|bswap|bitreverse|fsh.|expect))$/;

/** Sorts the nodes into groups that share a type. */
function constraintsOf({ pattern, replacement }) {
  const nodes = [...preorder(pattern), ...preorder(replacement)],
    leaders = new Map(),
    demands = [],
    relations = [];
  const leaderOf = key => (leaders.has(key) ? leaderOf(leaders.get(key)) : key);
  const unite = (a, b) => leaderOf(a) !== leaderOf(b) && leaders.set(leaderOf(a), leaderOf(b));
  unite(pattern, replacement);
  for (const node of nodes) {
    const { kind, text, type, operands } = node,
      fixed = /^i(\d+)$/.exec(type ?? '');
    if ((kind === 'value' || kind === 'constant') && text !== '_') unite(node, text);
    if (node.name !== undefined) unite(node, node.name);
    if (fixed) demands.push([node, { isFloat: false, bits: Number(fixed[1]) }]);
    else if (type !== undefined) unite(node, type);
    if (kind === 'integer' || kind === 'float') demands.push([node, { isFloat: kind === 'float' }]);
    if (kind !== 'operation') continue;
    const alike = text === 'select' ? operands.slice(1) : text in IMMEDIATE_WIDTHS ? [operands[0]] : operands;
    for (const operand of alike) unite(operand, text in CASTS ? alike[0] : node);
    if (text === 'select') demands.push([operands[0], { isFloat: false, bits: 1 }]);
    else if (text in CASTS) demands.push([operands[0], { isFloat: CASTS[text][0] }], [node, { isFloat: CASTS[text][1] }]);
    else demands.push([node, { isFloat: !ON_INTEGERS.test(text) }]);
    if (/^[if]cmp$|fpclass/.test(text)) demands.push([node, { bits: 1 }]);
    if (/[su]cmp$/.test(text)) relations.push(typeOf => typeOf(node).bits > 1);
    if (text === 'llvm.bswap') relations.push(typeOf => typeOf(node).bits % 16 === 0);
    if (CASTS[text]?.[2] !== undefined)
      relations.push(typeOf => Math.sign(typeOf(node).bits - typeOf(operands[0]).bits) === CASTS[text][2]);
  }
  const groups = new Map(nodes.map(node => [leaderOf(node), {}]));
  for (const [node, demand] of demands) {
    const group = groups.get(leaderOf(node));
    for (const [key, value] of Object.entries(demand)) {
      if (value !== undefined && (group[key] ??= value) !== value) throw new Error('the types of the case contradict each other');
    }
  }
  return { groups, leaderOf, relations };
}

/** Each typing is a function from a node to its type. `small` has them all; `wide` has a choice. */
export function typingsOf(parsed, random) {
  const { groups, leaderOf, relations } = constraintsOf(parsed);
  const over = widths =>
    [...groups]
      .reduce(
        (partial, [leader, { isFloat, bits }]) => {
          const types = (bits !== undefined ? [bits] : isFloat ? FLOATS : widths).map(width => ({
            bits: width,
            isFloat: isFloat === true,
          }));
          return partial.flatMap(chosen => types.map(type => new Map(chosen).set(leader, type)));
        },
        [new Map()],
      )
      .map(chosen => node => chosen.get(leaderOf(node)))
      .filter(typeOf => relations.every(holds => holds(typeOf)));
  const wide = over([...WIDE, ...ODD]);
  while (wide.length > MOST_WIDE_TYPINGS) wide.splice(random.below(wide.length), 1);
  const hasFreeIntegers = [...groups.values()].some(({ isFloat, bits }) => !isFloat && bits === undefined);
  return { small: over(SMALL), wide: hasFreeIntegers ? wide : [] };
}
