/** Matches the declared rules against an instruction, and builds the rewrite. */
import { MAX_EVALUATED_BITS } from '../../analysis/evaluate';
import { float, integer, integerIn, scalarOf } from '../../ir/constants';
import { fitsInNumber, numberToFloat } from '../../ir/floats';
import { Op, isCast, isCommutative, isComparison, swappedPredicate } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Instruction, type Value, isLocal } from '../../ir/values';
import { newInstruction } from '../../rewrite/rewrite';
import type { Finding, Rule } from '../finding';
import { fold, foldRule } from './fold';
import { type RuleDeclaration, type Term, parseTerm } from './rule';
import { RULES } from './rules';

type Operation = Extract<Term, { kind: 'operation' }>;

interface CompiledRule extends Rule {
  readonly pattern: Operation;
  readonly replacement: Term;
  readonly guard: RuleDeclaration['guard'];
}

let rulesByOp: (CompiledRule[] | undefined)[] | undefined;

function compile(): (CompiledRule[] | undefined)[] {
  const byOp = Array.from<CompiledRule[] | undefined>({ length: Op.Argument });
  for (const { name, pattern, replacement, reason, guard } of RULES) {
    const root = parseTerm(pattern) as Operation;
    (byOp[root.op] ??= []).push({ ...foldRule(name, reason), pattern: root, replacement: parseTerm(replacement), guard });
  }
  return byOp;
}

/** The names bound so far, as a stack, so that a failed attempt is undone by cutting it back. */
const names: string[] = [], values: Value[] = [];
let bound = 0;

function lookUp(name: string): Value | undefined {
  for (let i = 0; i < bound; i++) if (names[i] === name) return values[i];
  return undefined;
}

function literal(term: Extract<Term, { value: number }>, type: Type): Value | undefined {
  const { scalar } = type;
  if (term.kind === 'integer') return scalar.kind === TypeKind.Integer && scalar.bits <= MAX_EVALUATED_BITS ? integer(type, term.value) : undefined;
  return scalar.format !== undefined && fitsInNumber(scalar.format) ? float(type, numberToFloat(scalar.format, term.value)) : undefined;
}

function matches(term: Term, value: Value, isSoleUseNeeded: boolean): boolean {
  switch (term.kind) {
    case 'integer': case 'float': return !isLocal(value) && scalarOf(value) === literal(term, value.type.scalar);
    case 'operation': return value.op === term.op && (!isSoleUseNeeded || (value as Instruction).useCount === 1) && matchesOperation(term, value as Instruction, isSoleUseNeeded);
  }
  const known = lookUp(term.name);
  if (known !== undefined) return known === value;
  if (term.kind === 'constant' && (integerIn(value)?.type.bits ?? Infinity) > MAX_EVALUATED_BITS) return false;
  names[bound] = term.name;
  values[bound++] = value;
  return true;
}

function matchesOperation(term: Operation, instruction: Instruction, isSoleUseNeeded: boolean): boolean {
  if ((instruction.flags & term.flags) !== term.flags) return false;
  const { operands } = instruction, depth = bound;
  // Plain names first: they are cheap, and tell a nested operation which way round to match.
  const inOrder = (swap: number): boolean => {
    bound = depth;
    for (let pass = 0; pass < 2; pass++) {
      for (let i = 0; i < operands.length; i++) {
        if ((term.operands[i].kind === 'operation') === (pass === 1) && !matches(term.operands[i], operands[i ^ swap], isSoleUseNeeded)) return false;
      }
    }
    return true;
  };
  if (instruction.predicate === term.predicate && inOrder(0)) return true;
  return (isComparison(term.op) ? swappedPredicate(instruction.predicate) === term.predicate : isCommutative(term.op)) && inOrder(1);
}

function build(term: Term, type: Type, derived: Readonly<Record<string, bigint>>): Value | undefined {
  switch (term.kind) {
    case 'integer': case 'float': return literal(term, type);
    case 'value': case 'constant': return term.name in derived ? integer(type, derived[term.name]) : lookUp(term.name);
  }
  const operands = term.operands.map(operand => build(operand, type, derived));
  const isWellTyped = operands.every(operand => operand !== undefined && (isCast(term.op) || operand.type === type));
  return isWellTyped ? newInstruction(term.op, type, operands as Value[], term.flags, term.predicate) : undefined;
}

export function matchRules(instruction: Instruction): Finding | undefined {
  const candidates = (rulesByOp ??= compile())[instruction.op];
  if (candidates === undefined) return undefined;
  for (const rule of candidates) {
    // Two new instructions are a gain only if the matched ones go.
    const { replacement } = rule, isSoleUseNeeded = replacement.kind === 'operation' && replacement.operands.some(operand => operand.kind === 'operation');
    bound = 0;
    if (!matchesOperation(rule.pattern, instruction, isSoleUseNeeded)) continue;
    const constants = Object.fromEntries(names.slice(0, bound).map((name, i) => [name, integerIn(values[i])?.bits ?? 0n]));
    const verdict = rule.guard?.(constants, instruction.type.scalar.bits) ?? true;
    const result = verdict && build(replacement, instruction.type, verdict === true ? {} : verdict);
    if (result && result.type === instruction.type) return fold(rule, instruction, result);
  }
  return undefined;
}
