/** Why a value has the state that it has, in words and places. */
import type { Fact } from '../../analysis/facts/conditions';
import { inputsOf } from '../../analysis/evaluate/evaluate';
import type { Range } from '../../analysis/facts/range';
import { Op, isCall, opcodeName, predicateName } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import { type Instruction, calleeOf, isGlobal, isLocal } from '../../ir/values';
import { type Evidence, code, describe } from '../finding';
import { cellReadBy } from '../../analysis/propagation/cells';
import { type Lattice, OVERDEFINED, State, UNKNOWN, constantFor } from '../../analysis/facts/lattice';
import type { Solution } from '../../analysis/propagation/solver';

const MOST_CAUSES = 4;
const MOST_STEPS = 50;

/** In the reading in which it does not wrap; or as what it leaves out. */
export function printRange(range: Range): string {
  const excluded = range.complement(),
    isWhole = (each: Range, isSigned: boolean): boolean => each.bounds(isSigned)[1] - each.bounds(isSigned)[0] + 1n === each.size;
  const print = (each: Range): string => `[${each.bounds(isWhole(each, true)).join(', ')}]`;
  if (excluded.size === 1n && range.width > 1) return `not ${excluded.bounds(true)[0]}`;
  return isWhole(range, true) || isWhole(range, false) ? `in ${print(range)}` : `not in ${print(excluded)}`;
}

/** To follow "is". */
export function describeState(lattice: Lattice, type: Type): string {
  const constant = constantFor(lattice, type);
  if (constant !== undefined) return describe(constant);
  switch (lattice.state) {
    case State.Unknown:
      return 'never computed';
    case State.Undef:
      return '`undef`';
    case State.Range:
      return printRange(lattice.rangeIn(type));
    case State.NotNull:
      return 'not null';
    case State.Fields:
      return `{ ${lattice.fields.map((field, i) => describeState(field, type.members[i])).join(', ')} }`;
    default:
      return 'overdefined';
  }
}

export const evidenceOfFacts = (facts: readonly Fact[]): Evidence[] =>
  facts.map(({ op, predicate, left, right, source }) => ({
    instruction: source,
    // A value that lives in an alloca is named after that.
    note: `${code(`%${left.name} ${predicateName(op, predicate)} ${describe(right).slice(1, -1)}`)} ${source.op === Op.Call ? 'is assumed' : 'holds after this branch'}`,
  }));

/** The stores that a promoted load may read, as far as their blocks are executed. */
function storesBefore(load: Instruction, solution: Solution): Evidence[] {
  const writes = solution.analyses.memory
    .writesReaching(load)
    .writes.filter(write => solution.isExecutable(write.block!) && write.op !== Op.Alloca);
  return writes.map(instruction => ({
    instruction,
    note: writes.length === 1 ? 'that is what was stored' : 'one of the stores that reach it',
  }));
}

/** The operands, stores and branches that say something of a value. Other functions are left to the caller. */
export function causesOf(instruction: Instruction, solution: Solution): Evidence[] {
  const facts: Fact[] = [],
    causes: Evidence[] = [],
    source = solution.promotion.resolve(instruction);
  if (source !== instruction) {
    solution.valueAt(source, instruction, facts);
    return (facts.length > 0 ? evidenceOfFacts(facts) : storesBefore(instruction, solution)).slice(0, MOST_CAUSES);
  }
  const inputs = instruction.op === Op.Phi || instruction.op === Op.Load ? instruction.operands : (inputsOf(instruction) ?? []);
  for (let i = 0; i < inputs.length && causes.length < MOST_CAUSES; i++) {
    const operand = inputs[i];
    if (!isLocal(operand) || causes.some(cause => cause.instruction === operand)) continue;
    if (instruction.op === Op.Phi && !solution.isFeasible(instruction.blocks[i], instruction.block!)) continue;
    const lattice = solution.valueAtUse(instruction, i, facts);
    if (lattice !== OVERDEFINED && lattice !== UNKNOWN)
      causes.push({ instruction: operand, note: `${describe(operand)} is ${describeState(lattice, operand.type)}` });
  }
  return [...causes, ...evidenceOfFacts(facts)].slice(0, MOST_CAUSES);
}

/** Follows overdefined operands back to the first value that is so by itself. */
export function firstOverdefined(start: Instruction, solution: Solution): Evidence {
  const seen = new Set([start]);
  let written = start,
    value = start;
  for (let next; seen.size < MOST_STEPS && (next = overdefinedInput(value, seen, solution)) !== undefined; seen.add((value = next))) {
    if (!solution.isPromotedPhi(next)) written = next;
  }
  return { instruction: written, note: `${describe(written)} ${ownReason(value, solution)}` };
}

function overdefinedInput(value: Instruction, seen: ReadonlySet<Instruction>, solution: Solution): Instruction | undefined {
  const source = solution.promotion.resolve(value),
    inputs = source !== value ? [source] : value.op === Op.Phi ? value.operands : (inputsOf(value) ?? []);
  return inputs.find(
    (input, i): input is Instruction =>
      isLocal(input) &&
      !seen.has(input) &&
      solution.valueOf(input) === OVERDEFINED &&
      (value.op !== Op.Phi ||
        (solution.isFeasible(value.blocks[i], value.block!) && !solution.analyses.dominators.dominates(value.block!, value.blocks[i]))),
  );
}

function ownReason(value: Instruction, solution: Solution): string {
  const global = cellReadBy(value);
  if (value.op === Op.Argument) return 'is an argument';
  if (value.op === Op.Phi)
    return solution.analyses.cycles.isInCycle(value.block!) ? 'changes in a loop' : 'has different values on different paths';
  if (value.op === Op.Load)
    return global === undefined
      ? 'is loaded from memory whose contents are not known'
      : `is loaded from ${describe(global)}, whose contents are not known`;
  if (!isCall(value.op))
    return value.operands.length === 0
      ? 'is not known before the program runs'
      : `is the result of \`${opcodeName(value.op)}\`, which is not narrowed here`;
  const callee = calleeOf(value);
  if (global !== undefined) return `is the result of ${describe(global)}, which may return anything`;
  if (!isGlobal(callee)) return 'is the result of an indirect call';
  return `is the result of ${describe(callee)}, ${callee.definition?.isDefined ? 'whose body may not be the one that runs' : 'whose body is not in this file'}`;
}
