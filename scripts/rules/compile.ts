/** Compiles the rule declarations into the table that the matcher reads. */
import { OPCODES, Op, swappedPredicate } from '../../server/src/ir/opcodes';
import {
  type IndexedCase,
  Kind,
  Literal,
  NONE,
  type PackedCase,
  type PackedTerm,
  type Shape,
  Stage,
} from '../../server/src/passes/instcombine/engine/packed';
import { TRAITS, Trait } from '../../server/src/passes/instcombine/engine/traits';
import { Effect } from '../../server/src/passes/finding';
import type { FoldRule } from '../../server/src/passes/instcombine/rule';
import { ALL_RULES } from '../../server/src/passes/instcombine/all-rules';
import { type Node, type ParsedCase, literalPredicate, parseCase, predicateFormula, preorder, slotOf, translate } from './parse';
import { casesOf } from './variants';

const keyOf = ({ text }: Node): number | string =>
  text.startsWith('llvm.') ? text.slice('llvm.'.length) : OPCODES[text as keyof typeof OPCODES][0];
const widthOf = ({ type }: Node): number => Number(/^i(\d+)$/.exec(type ?? '')?.[1] ?? 0);

const LITERALS: Record<string, Literal> = { '0': Literal.Zero, '1': Literal.One, '-1': Literal.AllOnes };

const LIMITS = new Set(['SMIN', 'SMIN + 1', 'SMAX', 'SMAX - 1', 'ONES - 1']);

const ANY_PREDICATE = -1;

const DEFAULTS = [undefined, 0, 0, 0, 0, 0, 0, NONE, NONE];

function withoutDefaults(term: PackedTerm): PackedTerm {
  return term.slice(0, term.findLastIndex((field, i) => field !== DEFAULTS[i]) + 1) as unknown as PackedTerm;
}

class CaseCompiler {
  private readonly parsed: ParsedCase;

  constructor(
    source: string,
    /** Those of all cases so far. */
    private readonly formulas: string[],
  ) {
    this.parsed = parseCase(source);
  }

  get key(): number | string {
    return keyOf(this.parsed.pattern);
  }

  indexEntry({ effect, level }: FoldRule): IndexedCase {
    const { pattern, replacement } = this.parsed,
      [first, second, third] = pattern.operands.map(node => this.shapeOf(node)),
      predicate = literalPredicate(pattern);
    return [
      effect === Effect.Canonicalises ? Stage.Canonicalises : replacement.kind === 'operation' ? Stage.Simplifies : Stage.Removes,
      Number(level !== 'hint'),
      first,
      second ?? NONE,
      pattern.text === 'select' ? third : NONE,
      predicate === undefined ? ANY_PREDICATE : (1 << predicate) | (1 << swappedPredicate(predicate)),
      pattern.flags,
      this.traits(),
    ];
  }

  pack(name: string, index: number): PackedCase {
    const { pattern, replacement, guard, slots } = this.parsed,
      built = preorder(replacement);
    const kept = slots.filter(node => built.some(({ text }) => text === node.name)).flatMap(preorder);
    const offered = slots.reduce((flags, node) => flags | node.carriedFlags, 0);
    if (built.some(node => node.carriedFlags & ~offered)) throw new Error('a flag with `?` in the replacement needs one in the pattern');
    const refusesPointers =
      pattern.text === 'select' &&
      slots.some(
        node =>
          node.text === 'icmp' &&
          node.operands.some(operand =>
            pattern.operands
              .slice(1)
              .flatMap(preorder)
              .some(other => other.kind === 'value' && other.text === operand.text),
          ),
      );
    return [
      name,
      index,
      slots.map((node, slot) => withoutDefaults(this.patternTerm(node, slot, kept.includes(node)))),
      built.map(node => withoutDefaults(this.replacementTerm(node))),
      guard === undefined ? NONE : this.formula(guard),
      refusesPointers,
    ];
  }

  /** Those that `traitsOf` gives for every instruction that matches. */
  private traits(): number {
    const { pattern, slots } = this.parsed,
      { operands } = pattern,
      near = [...operands, ...operands.flatMap(operand => operand.operands)];
    let traits = operands.some(operand => widthOf(operand) === 1) ? Trait.Boolean : 0;
    for (const node of near) {
      const shape = this.shapeOf(node),
        [kind, detail] = this.patternTerm(node, slots.indexOf(node), false),
        twin = kind === Kind.Bound ? slots[detail as number] : undefined;
      if (shape !== NONE) traits |= shape >= Literal.Zero ? Trait.Literal : TRAITS[shape];
      if (twin !== undefined && near.includes(twin) && (operands.includes(twin) || operands.includes(node))) traits |= Trait.Repeat;
    }
    return traits;
  }

  private shapeOf(node: Node): Shape {
    const [kind, detail] = this.patternTerm(node, this.parsed.slots.indexOf(node), false);
    if (kind === Kind.Any || kind === Kind.Bound) return NONE;
    if (kind === Kind.Operation) return typeof detail === 'string' ? Op.Call : (detail ?? 0);
    if (kind === Kind.Integer) return LITERALS[node.text] ?? Op.Integer;
    if (kind === Kind.Computed && LIMITS.has(node.text)) return Literal.Large;
    return kind === Kind.Poison ? Op.Poison : kind === Kind.Undef ? Op.Undef : Op.Integer;
  }

  private patternTerm(node: Node, slot: number, isKept: boolean): PackedTerm {
    const first = node.text === '_' ? slot : slotOf(this.parsed, node.text),
      isName = node.kind === 'value' || node.kind === 'constant';
    const [kind, detail] = !isName
      ? this.content(node)
      : first < slot
        ? [Kind.Bound, first]
        : [node.kind === 'value' ? Kind.Any : Kind.Constant, 0];
    const predicate = literalPredicate(node) ?? NONE,
      twin = this.parsed.slots.findIndex(other => other.predicate === node.predicate);
    const source = predicate === NONE && twin < slot ? twin : NONE;
    return [kind, detail, widthOf(node), node.operands.length, node.flags, node.carriedFlags, predicate, source, isKept ? slot : NONE];
  }

  private replacementTerm(node: Node): PackedTerm {
    const isName = node.kind === 'value' || node.kind === 'constant',
      width = widthOf(node);
    const [kind, detail] = isName ? [node.kind === 'value' ? Kind.Bound : Kind.Constant, this.slot(node.text)] : this.content(node);
    const predicate = literalPredicate(node) ?? NONE,
      source = predicate === NONE ? this.formula(predicateFormula(node)) : NONE;
    const link = node.type === undefined || width > 0 ? NONE : this.slot(node.type);
    return [kind, detail, width, node.operands.length, node.flags, node.carriedFlags, predicate, source, link];
  }

  private content(node: Node): [Kind, number | string] {
    switch (node.kind) {
      case 'formula':
        return [Kind.Computed, this.formula(node.text)];
      case 'integer':
        return [Kind.Integer, Number(node.text)];
      case 'float':
        return [Kind.Float, node.text];
      case 'poison':
        return [Kind.Poison, 0];
      case 'undef':
        return [Kind.Undef, 0];
      default:
        return [Kind.Operation, keyOf(node)];
    }
  }

  private slot(name: string): number {
    const slot = slotOf(this.parsed, name);
    if (slot < 0) throw new Error(`the pattern does not bind ${name}`);
    return slot;
  }

  private formula(text: string): number {
    const { formulas } = this,
      code = translate(text, this.parsed);
    return formulas.includes(code) ? formulas.indexOf(code) : formulas.push(code) - 1;
  }
}

export const casesOfRule = ({ declaration }: FoldRule): string[] => declaration.patterns?.flatMap(casesOf) ?? [];

/** The text of engine/compiled.js. */
export function compileRules(): string {
  const indices: Record<string, IndexedCase[]> = {},
    cases: Record<string, string[]> = {},
    formulas: string[] = [];
  for (const rule of ALL_RULES) {
    for (const [index, source] of casesOfRule(rule).entries()) {
      try {
        const compiler = new CaseCompiler(source, formulas);
        (indices[compiler.key] ??= []).push(compiler.indexEntry(rule));
        (cases[compiler.key] ??= []).push(JSON.stringify(compiler.pack(rule.name, index)));
      } catch (error) {
        throw new Error(`${rule.name}: ${source}: ${(error as Error).message}`, { cause: error });
      }
    }
  }
  const groups = Object.keys(cases).map(
    key => `  '${key}': { index: '${JSON.stringify(indices[key])}', cases: ${JSON.stringify(cases[key].join('\n'))} },\n`,
  );
  return (
    '// Written by the build from the patterns in ../folds.\n' +
    `export const TABLE = {\n${groups.join('')}};\n` +
    `export const allFormulas = () => [\n${formulas.map(code => `  ${code},\n`).join('')}];\n`
  );
}
