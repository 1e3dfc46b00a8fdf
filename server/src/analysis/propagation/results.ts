/** What the solver adds to the transfer functions: it waits for inputs that have no value yet, and evaluates constants exactly. */
import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import type { Constant, Instruction } from '../../ir/values';
import { evaluate, isDefinite } from '../evaluate/evaluate';
import { type Lattice, OVERDEFINED, State, UNKNOWN, hasRange, ofConstant } from '../facts/lattice';
import { isFieldAccess, transfer } from '../facts/transfer';

/** LLVM folds a constant expression as it reads it, so its results have none that can be folded. */
function folded(constant: Constant, body: FunctionBody): Constant {
  if (constant.expression === undefined || !hasRange(constant.type)) return constant;
  const operands = constant.operands.map(operand => folded(operand, body));
  return evaluate(constant.expression, operands, body) ?? constant;
}

export const stateOfExpression = (constant: Constant, body: FunctionBody): Lattice => ofConstant(folded(constant, body));

/**
 * `inputs` are the states of `inputsOf`. The result is unknown where it waits for an input, or is always poison.
 * The plain form of a call computes in the default floating-point environment, whatever the function's is.
 */
export function resultOf(instruction: Instruction, inputs: readonly Lattice[], body: FunctionBody, isPlainForm = false): Lattice {
  const { op, operands } = instruction;
  // These pass on an input as it is, so the others need no value.
  if (op === Op.Select) return inputs[0].state <= State.Undef ? UNKNOWN : transfer(instruction, inputs, body);
  if (instruction.detail !== undefined && isFieldAccess(instruction))
    return inputs.includes(UNKNOWN) ? UNKNOWN : transfer(instruction, inputs, body);
  // Any state may hide poison, which `freeze` turns into a value outside it. Only a written constant cannot.
  if (op === Op.Freeze && !isDefinite(operands[0])) return OVERDEFINED;
  let mayBeUndef = false,
    areConstant = true;
  for (let i = 0; i < inputs.length; i++) {
    const input = inputs[i];
    if (input.state <= State.Undef) return UNKNOWN;
    mayBeUndef ||= input.mayBeUndef;
    areConstant &&= input.constant !== undefined;
  }
  if (areConstant) {
    const constants = inputs.map(input => input.constant!),
      exact = evaluate(instruction, constants, isPlainForm ? undefined : body);
    if (exact !== undefined) return ofConstant(exact).tainted(mayBeUndef);
    // Integer constants that cannot be evaluated give poison, which is the author's to hear of and not to be folded away.
    if (constants.every(constant => constant.op === Op.Integer)) return OVERDEFINED;
  }
  const result = transfer(instruction, inputs, body);
  return mayBeUndef ? result.tainted(true) : result;
}
