/** Divisions that are undefined behaviour, and computations that are always poison. */
import { evaluateRefining, inputsOf, lanesOf } from '../analysis/evaluate/evaluate';
import { containsConstant, integerIn, isUndefined, isZero, signedValue } from '../ir/constants';
import { Op, isComputation } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Constant, type Instruction, type Value, isLocal } from '../ir/values';
import { printFlags } from '../syntax/printer';
import { type Cause, causeOf } from './causes';
import type { Inspection } from './inspection';
import type { LintRule } from './mistake';
import { NEVER_REACHED, actorOf, counted, nameOf } from './words';

/** How many users of a poison value are followed. */
const MOST_USERS = 32;

/** Call for a computation, or a call to a pure intrinsic. */
export function checkArithmetic(instruction: Instruction, inspection: Inspection): void {
  const { op, operands, flags } = instruction;
  switch (op) {
    case Op.UDiv:
    case Op.SDiv:
    case Op.URem:
    case Op.SRem:
      checkDivision(instruction, inspection);
      break;
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      checkShift(instruction, inspection);
      break;
    case Op.ExtractElement:
    case Op.InsertElement:
      return checkLane(instruction, inspection);
  }
  const mayGivePoison = flags !== 0 || op === Op.FPToSI || op === Op.FPToUI || op === Op.Call;
  if (!mayGivePoison || instruction.type.scalar.kind === TypeKind.Pointer) return;
  if (inspection.constantAt(operands[0], instruction) !== undefined) checkConstants(instruction, inspection);
}

const describeOperand = (operand: Value, value: string, { remark }: Cause): string =>
  isLocal(operand) ? `${nameOf(operand)}, which is ${value}${remark}` : value;

function checkDivision(division: Instruction, inspection: Inspection): void {
  const { op, operands } = division,
    divisor = inspection.constantAt(inspection.numberBehind(operands[1], division), division);
  if (divisor === undefined) return;
  if (isZero(divisor) || lanesOf(divisor)?.some(isZero)) {
    const cause = causeOf(operands[1], division, inspection),
      zero = isZero(divisor) ? 'zero' : 'zero in one lane';
    return inspection.report({
      rule: 'division-by-zero',
      instruction: division,
      focus: operands[1],
      evidence: cause.evidence,
      message: () => `${actorOf(division)} divides by ${describeOperand(operands[1], zero, cause)}. ${NEVER_REACHED}`,
    });
  }
  const bottom = op === Op.SDiv || op === Op.SRem ? integerIn(divisor) : undefined;
  if (bottom === undefined || signedValue(bottom) !== -1n) return;
  const top = integerIn(inspection.constantAt(operands[0], division) ?? operands[0]);
  if (top === undefined || top.bits !== 1n << BigInt(top.type.bits - 1)) return;
  inspection.report({
    rule: 'division-overflow',
    instruction: division,
    evidence: operands.flatMap(operand => causeOf(operand, division, inspection).evidence),
    message: () => `${actorOf(division)} divides ${signedValue(top)} by -1, and the quotient does not fit its type. ${NEVER_REACHED}`,
  });
}

/** The least that an integer, or any lane of it, can be. */
function leastOf(value: Value, place: Instruction, inspection: Inspection): bigint {
  return value.op === Op.Integer ? (value as Constant).bits : (inspection.rangeAt(value, place)?.bounds(false)[0] ?? 0n);
}

function describeAmount(amount: Value, place: Instruction, least: bigint, inspection: Inspection): Cause {
  const cause = causeOf(amount, place, inspection),
    constant = integerIn(inspection.constantAt(amount, place) ?? amount),
    value = constant === undefined ? `${least} or more` : String(signedValue(constant));
  return { remark: describeOperand(amount, value, cause), evidence: cause.evidence };
}

function checkShift(shift: Instruction, inspection: Inspection): void {
  const amount = shift.operands[1],
    { bits } = shift.type.scalar,
    least = leastOf(amount, shift, inspection);
  if (least < bits) return;
  const { remark, evidence } = describeAmount(amount, shift, least, inspection);
  reportPoison('oversized-shift', shift, inspection, {
    remark: `it shifts by ${remark}, but its type allows only 0 to ${bits - 1}`,
    evidence,
  });
}

function checkLane(instruction: Instruction, inspection: Inspection): void {
  const { count, variant: isScalable } = instruction.operands[0].type,
    index = instruction.operands.at(-1)!,
    least = leastOf(index, instruction, inspection);
  if (isScalable || least < count) return;
  const { remark, evidence } = describeAmount(index, instruction, least, inspection);
  reportPoison('missing-lane', instruction, inspection, {
    remark: `its index is ${remark}, but the vector has only ${counted(count, 'lane')}`,
    evidence,
  });
}

function checkConstants(instruction: Instruction, inspection: Inspection): void {
  const inputs = inputsOf(instruction) ?? [],
    constants = inputs.map(input => inspection.constantAt(input, instruction));
  // Poison that is written out is meant.
  if (inputs.length === 0 || constants.some(constant => constant === undefined || containsConstant(constant, isUndefined))) return;
  if (evaluateRefining(instruction, constants as Constant[], inspection.body)?.op !== Op.Poison) return;
  const values = constants.map(constant => nameOf(constant!)).join(' and '),
    fault = instruction.flags === 0 ? 'it has no result' : `it breaks the promise of \`${printFlags(instruction.flags).trim()}\``;
  reportPoison('always-poison', instruction, inspection, {
    remark: `for ${values} ${instruction.op === Op.FPToSI || instruction.op === Op.FPToUI ? 'the result does not fit its type' : fault}`,
    evidence: inputs.flatMap(input => causeOf(input, instruction, inspection).evidence),
  });
}

function reportPoison(rule: LintRule, instruction: Instruction, inspection: Inspection, { remark, evidence }: Cause): void {
  const user = userOfPoison(instruction, inspection);
  if (user === undefined) return;
  inspection.report({
    rule,
    instruction,
    focus: rule === 'always-poison' ? undefined : instruction.operands.at(-1),
    evidence: [...evidence, ...(user === instruction ? [] : [{ instruction: user, note: 'the poison is used here' }])],
    message: () => `${nameOf(instruction)} is always poison: ${remark}. The optimiser may put any value in its place`,
  });
}

/**
 * An instruction that stores, returns, passes or branches on the poison, or that leaves it unused. Poison that only goes
 * to a `freeze`, or to a `select` or phi that may choose something else, has been computed ahead on purpose.
 */
function userOfPoison(source: Instruction, inspection: Inspection): Instruction | undefined {
  const reached = new Set([source]);
  let found: Instruction | undefined;
  for (const value of reached) {
    if (value === source && value.useCount === 0) return source;
    inspection.analyses.uses.some(value, (user, index) => {
      if (inspection.running?.includes(user) === false || user.op === Op.Freeze || user.op === Op.Phi) return false;
      if (user.op === Op.Select && index > 0) {
        const condition = inspection.constantAt(user.operands[0], user);
        if (condition === undefined || integerIn(condition)?.bits !== (index === 1 ? 1n : 0n)) return false;
      }
      if (isComputation(user.op) || inputsOf(user) !== undefined) reached.add(user);
      else found = user;
      return found !== undefined || reached.size > MOST_USERS;
    });
    if (found !== undefined || reached.size > MOST_USERS) break;
  }
  return found;
}
