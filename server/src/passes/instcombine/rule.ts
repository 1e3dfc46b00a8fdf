import { FLAGS, OPCODES, Op, isComparison, predicatesOf } from '../../ir/opcodes';
import { entryIn } from '../../syntax/keywords';

/** The bits of the constants that a pattern has bound, and their width. */
export type Constants = Readonly<Record<string, bigint>>;

export interface RuleDeclaration {
  readonly name: string;
  /**
   * An instruction without its types. An operand is a nested instruction in parentheses, a literal, a lower-case name
   * for any value, or an upper-case name for an integer constant. Flags in a pattern are required; others are allowed.
   */
  readonly pattern: string;
  readonly replacement: string;
  readonly reason: string;
  /** Refuses the match, or gives the further constants that the replacement names. */
  readonly guard?: (constants: Constants, width: number) => Constants | boolean;
}

export const rule = (name: string, pattern: string, replacement: string, reason: string, guard?: RuleDeclaration['guard']): RuleDeclaration =>
  ({ name, pattern, replacement, reason, guard });

export type Term =
  | { readonly kind: 'value' | 'constant'; readonly name: string }
  | { readonly kind: 'integer' | 'float'; readonly value: number }
  | { readonly kind: 'operation'; readonly op: Op; readonly flags: number; readonly predicate: number; readonly operands: readonly Term[] };

export function parseTerm(text: string): Term {
  const tokens = text.match(/[(),]|[^\s(),]+/g)!;
  const operand = (): Term => {
    const token = tokens.shift()!;
    if (token === '(') {
      const nested = term();
      tokens.shift();
      return nested;
    }
    if (token === 'true' || token === 'false') return { kind: 'integer', value: token === 'true' ? 1 : 0 };
    if (/^-?\d/.test(token)) return { kind: token.includes('.') ? 'float' : 'integer', value: Number(token) };
    return { kind: /^[A-Z]/.test(token) ? 'constant' : 'value', name: token };
  };
  const term = (): Term => {
    const op = entryIn<readonly [Op, number?]>(OPCODES, tokens[0])?.[0];
    if (op === undefined) return operand();
    let flags = 0;
    for (tokens.shift(); tokens[0] in FLAGS;) flags |= entryIn<number>(FLAGS, tokens.shift()!)!;
    const predicate = isComparison(op) ? predicatesOf(op)[tokens.shift()!] : 0, operands = [operand()];
    while (tokens[0] === ',' && tokens.shift()) operands.push(operand());
    return { kind: 'operation', op, flags, predicate, operands };
  };
  return term();
}
