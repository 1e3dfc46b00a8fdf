/** Which constants are worth an underline: the first of a chain, and none that a front end leaves as a matter of course. */
import { inputsOf } from '../../analysis/evaluate/evaluate';
import { State } from '../../analysis/facts/lattice';
import { intrinsicOf } from '../../analysis/memory/effects';
import { accessedVariable } from '../../analysis/propagation/cells';
import type { Solution } from '../../analysis/propagation/solver';
import { Op, isCast } from '../../ir/opcodes';
import { type Instruction, type Value, isLocal } from '../../ir/values';

const MOST_STEPS = 8;

/** Whether it only hands on its first operand, or a part of it. */
function isPlumbing(instruction: Instruction): boolean {
  const { op } = instruction;
  if (op === Op.Call) return intrinsicOf(instruction)?.name === 'expect';
  return isCast(op) || op === Op.GetElementPtr || op === Op.ExtractValue || op === Op.InsertValue || op === Op.Freeze;
}

/** Whether a value is a constant that has been underlined already, itself or further up its chain. */
function isReported(value: Value, solution: Solution): boolean {
  for (let step = 0; step < MOST_STEPS; step++) {
    const source = solution.promotion.resolve(value);
    if (!isLocal(source) || solution.valueOf(source).constant === undefined) return false;
    if (solution.isPromotedPhi(source)) return solution.valueOf(source).mayBeUndef;
    if (!isPlumbing(source)) return true;
    value = source.operands[0];
  }
  return true;
}

/** A phi is constant through a branch that is decided, or through what comes into its loop. */
function followsFromEdges({ operands, blocks, block }: Instruction, solution: Solution): boolean {
  const { dominators } = solution.analyses;
  return blocks.some(
    (from, i) => !solution.isFeasible(from, block!) || (!dominators.dominates(block!, from) && isReported(operands[i], solution)),
  );
}

/** Whether a value that is constant deserves no more than a hint. */
export function isMinorConstant(value: Instruction, solution: Solution): boolean {
  const { op, operands } = value;
  if (op === Op.Phi) return followsFromEdges(value, solution);
  // That a variable may be uninitialised is news. Otherwise its store, or the global's own finding, shows the constant.
  if (op === Op.Load && solution.promotion.resolve(value) !== value) return !solution.valueOf(value).mayBeUndef;
  if (op === Op.Load) return accessedVariable(value) !== undefined || isReported(operands[0], solution);
  return isPlumbing(value) || (inputsOf(value)?.some(input => isReported(input, solution)) ?? false);
}

/**
 * A decided branch is news even at the end of a chain, unless its own condition is underlined. A front end writes
 * `br i1 true` where it has decided the branch itself.
 */
export function isMinorBranch({ operands: [condition] }: Instruction, solution: Solution): boolean {
  return !isLocal(condition) || (solution.valueOf(condition).constant !== undefined && !isMinorConstant(condition, solution));
}

/** False only where the pass finds nothing or a hint. Of a value that is not constant, only a mask can be more. */
export function mayBeMoreThanHint(instruction: Instruction, solution: Solution): boolean {
  const { op } = instruction;
  if (op === Op.Br || op === Op.Switch || op === Op.IndirectBr || op === Op.Store) return true;
  const { state } = solution.valueOf(instruction),
    mayBeConstant = state === State.Constant || state === State.Undef || state === State.Fields;
  return op === Op.And || (mayBeConstant && !isMinorConstant(instruction, solution));
}
