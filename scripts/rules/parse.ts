/** Reads the notation of the rule declarations, for the compiler and the checker. */
import { FLOAT_CLASSES } from '../../server/src/ir/attributes';
import { intrinsicNamed } from '../../server/src/ir/intrinsics';
import { FLAGS, FLOAT_PREDICATES, INTEGER_PREDICATES, OPCODES } from '../../server/src/ir/opcodes';
import { FUNCTIONS, type Facts, SCOPED_FUNCTIONS, SIZED_FUNCTIONS } from '../../server/src/passes/instcombine/engine/formula';

export interface Node {
  readonly kind: 'value' | 'constant' | 'formula' | 'integer' | 'float' | 'poison' | 'undef' | 'operation';
  /** A name, a formula, a literal's digits, an opcode, or an intrinsic with its `llvm.`. */
  readonly text: string;
  /** What follows a colon: an integer type, or the name of a value whose type it shares. */
  type?: string;
  /** The name that an operation is given by `name@(…)`. */
  name?: string;
  flags: number;
  carriedFlags: number;
  /** A predicate's name, a variable or, in braces, a formula. */
  predicate?: string;
  readonly operands: Node[];
}

export interface ParsedCase {
  readonly pattern: Node;
  readonly replacement: Node;
  readonly guard: string | undefined;
  /** The pattern in preorder. */
  readonly slots: readonly Node[];
}

const FLOAT_WORDS: Record<string, string> = { inf: 'Infinity', '-inf': '-Infinity', nan: 'NaN' };

/** The width of the constant that an intrinsic takes as its second argument. */
export const IMMEDIATE_WIDTHS: Record<string, number> = { 'llvm.abs': 1, 'llvm.ctlz': 1, 'llvm.cttz': 1, 'llvm.is.fpclass': 32 };

export const preorder = (node: Node): Node[] => [node, ...node.operands.flatMap(preorder)];

const leaf = (kind: Node['kind'], text: string, type?: string): Node => ({ kind, text, type, flags: 0, carriedFlags: 0, operands: [] });

function parseTerm(source: string): Node {
  const tokens = source.match(/\{[^}]*\}|[(),@]|[^\s(),@]+/g)!;
  const expect = (token: string): void => {
    if (tokens.shift() !== token) throw new Error(`expected ${token}`);
  };
  const operand = (): Node => {
    if (tokens[1] === '@') {
      const [name] = tokens.splice(0, 2);
      return Object.assign(operand(), { name });
    }
    const token = tokens.shift()!;
    if (token.startsWith('{')) return leaf('formula', token.slice(1, -1));
    if (token === '(') {
      const nested = term();
      expect(')');
      return nested;
    }
    const [word, type] = token.split(':');
    if (word === 'true' || word === 'false') return leaf('integer', word === 'true' ? '1' : '0', 'i1');
    if (word === 'poison' || word === 'undef') return leaf(word, word, type);
    if (Object.hasOwn(FLOAT_WORDS, word)) return leaf('float', FLOAT_WORDS[word], type);
    if (/^-?\d/.test(word)) return leaf(word.includes('.') ? 'float' : 'integer', word, type);
    return leaf(/^[A-Z]/.test(word) ? 'constant' : 'value', word, type);
  };
  const term = (): Node => {
    const [word, type] = tokens[0].split(':'),
      isSugar = word === 'not' || word === 'neg';
    const text = isSugar
      ? { not: 'xor', neg: 'sub' }[word]
      : Object.hasOwn(OPCODES, word) || word.startsWith('llvm.')
        ? word
        : `llvm.${word}`;
    if (text.startsWith('llvm.') && intrinsicNamed(text) === undefined) return operand();
    const node = leaf('operation', text, type);
    for (tokens.shift(); Object.hasOwn(FLAGS, tokens[0].replace('?', ''));) {
      const flag = tokens.shift()!;
      node[flag.endsWith('?') ? 'carriedFlags' : 'flags'] |= FLAGS[flag.replace('?', '') as keyof typeof FLAGS];
    }
    if (text === 'icmp' || text === 'fcmp') node.predicate = tokens.shift();
    do node.operands.push(operand());
    while (tokens[0] === ',' && tokens.shift());
    if (word === 'not') node.operands.push(leaf('integer', '-1'));
    if (word === 'neg') node.operands.unshift(leaf('integer', '0'));
    if (text in IMMEDIATE_WIDTHS) node.operands[1].type = `i${IMMEDIATE_WIDTHS[text]}`;
    return node;
  };
  const root = term();
  if (tokens.length > 0) throw new Error(`unexpected ${tokens[0]}`);
  return root;
}

export function parseCase(source: string): ParsedCase {
  const [, pattern, replacement, guard] = /^(.*?) => (.*?)(?:\sif (.*))?$/s.exec(source)!,
    root = parseTerm(pattern);
  return { pattern: root, replacement: parseTerm(replacement), guard, slots: preorder(root) };
}

/** The first place at which the pattern binds a name, or -1. */
export const slotOf = ({ slots }: ParsedCase, name: string): number =>
  slots.findIndex(node => node.name === name || ((node.kind === 'value' || node.kind === 'constant') && node.text === name));

/** The number of a predicate that is written out. */
export function literalPredicate({ text, predicate }: Node): number | undefined {
  const predicates: Record<string, number> = text === 'icmp' ? INTEGER_PREDICATES : FLOAT_PREDICATES;
  return predicate === undefined ? 0 : predicates[predicate];
}

// prettier-ignore
const FACTS: Record<keyof Facts, true> = {
  nonZero: true, nonNegative: true, powerOfTwo: true, powerOfTwoOrZero: true, notUndef: true, notPoison: true, disjoint: true,
  clear: true, signBits: true, is: true, holds: true, holdsInStep: true, never: true,
};
const QUESTIONS = new Set(['width', 'representable', 'exactSubnormals', 'oneUse', 'isConstant', ...Object.keys(FACTS)]);
const LIMITS: Record<string, string> = {
  W: 's.ownWidth',
  SMIN: '(1n << s.ownWidth - 1n)',
  SMAX: 'f.mask(s.ownWidth - 1n)',
  ONES: 'f.mask(s.ownWidth)',
};
const NUMBERS: Record<string, number> = {
  ...FLOAT_CLASSES,
  ...INTEGER_PREDICATES,
  ...Object.fromEntries(Object.entries(FLOAT_PREDICATES).map(([name, predicate]) => [`fcmp.${name}`, predicate])),
};

/** The JavaScript of a `Formula`. */
export function translate(formula: string, parsed: ParsedCase): string {
  const body = formula.replace(/\d[\d.]*(?:e-?\d+)?|[A-Za-z_][\w.]*\(?/g, (token, offset: number) => {
    const before = formula.slice(0, offset),
      word = token.replace('(', '');
    if (/^\d/.test(token)) return /^\d+$/.test(token) ? `${token}n` : token;
    if (/^(?:Math\.|Object\.is|Number\b|BigInt\b|Infinity|true|false)/.test(word)) return token;
    if (Object.hasOwn(FACTS, word) && before.endsWith('!'))
      throw new Error(`${word} is false where nothing is known, so it cannot be negated`);
    if (QUESTIONS.has(word)) return `s.${token}`;
    if (Object.hasOwn(FUNCTIONS, word)) return `f.${token}`;
    if (Object.hasOwn(SCOPED_FUNCTIONS, word)) return `f.${token}s, `;
    if (Object.hasOwn(SIZED_FUNCTIONS, word)) {
      const constant = argumentAt(formula, offset + token.length)
        .match(/\b[A-Z]\w*/g)
        ?.find(name => slotOf(parsed, name) >= 0);
      return `f.${token}${constant === undefined ? LIMITS.W : `s.width(${slotOf(parsed, constant)})`}, `;
    }
    const slot = slotOf(parsed, token),
      comparison = parsed.slots.findIndex(node => node.predicate === token);
    if (slot >= 0) return /^[A-Z]/.test(token) && !/\b(?:width|representable)\($/.test(before) ? `s.constant(${slot})` : String(slot);
    if (Object.hasOwn(LIMITS, token)) return LIMITS[token];
    if (Object.hasOwn(NUMBERS, token)) return String(NUMBERS[token]);
    if (comparison >= 0) return `s.predicate(${comparison})`;
    throw new Error(`${token} means nothing`);
  });
  return `(s, f) => ${body}`;
}

function argumentAt(formula: string, start: number): string {
  let end = start;
  for (let depth = 1; depth > 0 && end < formula.length; end++) depth += { '(': 1, ')': -1 }[formula[end]] ?? 0;
  return formula.slice(start, end);
}

/** The formula of a predicate that is not written out. */
export const predicateFormula = ({ predicate }: Node): string => predicate!.replace(/^\{|\}$/g, '');
