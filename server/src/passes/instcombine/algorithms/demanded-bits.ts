/** Takes out operations that change only bits on which the result does not depend. */
import { integerIntrinsic, trailingZeros } from '../../../analysis/evaluate/integers';
import { type KnownBits, bitLength, highMaskOf, maskOf } from '../../../analysis/facts/known-bits';
import { Range, modulusOf } from '../../../analysis/facts/range';
import { type ValueFacts, isAnalysable } from '../../../analysis/facts/value-facts';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { integer } from '../../../ir/constants';
import { Op, Outcome, isBitwise } from '../../../ir/opcodes';
import { type Instruction, type Value, isLocal } from '../../../ir/values';
import { constantIn, isNumeric, withInputs } from '../build';

const MOST_DEPTH = 4;

/** The bits of a result from the lowest up to the highest that is demanded. Mostly all are demanded, and counting them is slow. */
const upToHighest = (demanded: bigint, { type }: Instruction): bigint =>
  demanded === maskOf(type.scalar.bits) ? demanded : maskOf(bitLength(demanded));

/** An operand that has the same demanded bits as the instruction. */
function equalOperand(instruction: Instruction, demanded: bigint, facts: ValueFacts): Value | undefined {
  const { op, operands } = instruction,
    a = operands[0],
    b = operands[operands.length > 1 ? 1 : 0];
  if (op === Op.Add || op === Op.Sub) {
    const low = upToHighest(demanded, instruction);
    return facts.areClear(b, low) ? a : op === Op.Add && facts.areClear(a, low) ? b : undefined;
  }
  if (op === Op.ZExt || op === Op.SExt) {
    return a.op === Op.Trunc && a.operands[0].type === instruction.type && demanded <= maskOf(a.type.scalar.bits)
      ? a.operands[0]
      : undefined;
  }
  if (op === Op.AShr || op === Op.LShr) {
    const amount = constantIn(b),
      width = a.type.scalar.bits;
    if (op === Op.AShr && (demanded & ~highMaskOf(width, facts.signBits(a))) === 0n) return a;
    const isUndone =
      amount !== undefined && amount < width && a.op === Op.Shl && a.operands[1] === b && demanded <= maskOf(width - Number(amount));
    return isUndone ? a.operands[0] : undefined;
  }
  if (op === Op.Shl) {
    const amount = constantIn(b),
      isUndone = (a.op === Op.LShr || a.op === Op.AShr) && a.operands[1] === b;
    return isUndone && amount !== undefined && amount <= trailingZeros(demanded) ? a.operands[0] : undefined;
  }
  if (op === Op.URem || op === Op.SRem) {
    const divisor = constantIn(b);
    return divisor !== undefined && divisor !== 0n && demanded < (divisor & -divisor) ? a : undefined;
  }
  const name = intrinsicOf(instruction)?.name,
    limit = name === 'umax' || name === 'umin' ? constantIn(b) : undefined;
  // Raising a value to a small limit, or lowering it to a large one, changes only its low bits.
  if (limit !== undefined) {
    return bitLength(name === 'umax' ? limit : limit ^ maskOf(a.type.scalar.bits)) <= trailingZeros(demanded) ? a : undefined;
  }
  if (!isBitwise(op)) return undefined;
  const x = facts.bits(a),
    y = facts.bits(b);
  return (demanded & keptBits(op, x, y)) === demanded ? a : (demanded & keptBits(op, y, x)) === demanded ? b : undefined;
}

/** The bits in which a bitwise operation gives what its operand `kept` has. */
const keptBits = (op: Op, kept: KnownBits, other: KnownBits): bigint =>
  op === Op.And ? other.ones | kept.zeros : op === Op.Or ? other.zeros | kept.ones : other.zeros;

/** A comparison with a constant does not see the low bits in which both ends of its range are round. */
function demandOfComparison({ predicate, operands }: Instruction, width: number): bigint | undefined {
  const bound = constantIn(operands[1]),
    order = predicate & (Outcome.Less | Outcome.Greater);
  if (bound === undefined || (order !== Outcome.Less && order !== Outcome.Greater)) return undefined;
  const { lower, size } = Range.satisfying(predicate, Range.single(width, bound));
  return size === 0n ? undefined : maskOf(width) & ~maskOf(trailingZeros(lower | size));
}

/** The bits of one operand on which the demanded bits of the result depend, while the other operands stay as they are. */
function demandOn(instruction: Instruction, index: number, demanded: bigint, facts: ValueFacts): bigint | undefined {
  const { op, operands } = instruction,
    width = operands[index].type.scalar.bits,
    all = maskOf(width);
  switch (op) {
    case Op.And:
      return demanded & ~facts.bits(operands[1 - index]).zeros;
    case Op.Or:
      return demanded & ~facts.bits(operands[1 - index]).ones;
    case Op.Xor:
    case Op.Trunc:
      return demanded;
    case Op.Add:
    case Op.Sub:
      return upToHighest(demanded, instruction);
    case Op.Mul:
      return upToHighest(demanded, instruction) >> BigInt(facts.bits(operands[1 - index]).trailingZeros);
    case Op.ZExt:
      return demanded & all;
    case Op.SExt:
      return demanded > all ? (demanded & all) | modulusOf(width - 1) : demanded;
    case Op.Select:
      return index === 0 ? undefined : demanded;
    case Op.ICmp:
      return index === 0 ? demandOfComparison(instruction, width) : undefined;
    case Op.Shl:
    case Op.LShr:
    case Op.AShr: {
      const amount = constantIn(operands[1]);
      if (index === 1 || (amount !== undefined && amount >= width)) return undefined;
      if (amount === undefined) return op === Op.Shl ? upToHighest(demanded, instruction) : all ^ maskOf(trailingZeros(demanded));
      if (op === Op.Shl) return demanded >> amount;
      return ((demanded << amount) & all) | (op === Op.AShr && demanded << amount > all ? modulusOf(width - 1) : 0n);
    }
    case Op.UDiv: {
      const divisor = index === 0 ? constantIn(operands[1]) : undefined;
      return divisor ? all & -(divisor & -divisor) : undefined;
    }
  }
  const name = intrinsicOf(instruction)?.name;
  if (name === 'bswap' || name === 'bitreverse') return integerIntrinsic(name, width, [demanded]);
  const amount = name === 'fshl' && index < 2 ? constantIn(operands[2]) : undefined,
    by = (amount ?? 0n) % BigInt(width);
  return amount === undefined ? undefined : index === 0 ? demanded >> by : (demanded << (BigInt(width) - by)) & all;
}

/** The instruction with one operand made simpler. Its flags go, since the bits that are not demanded change. */
function withSimplerOperand(instruction: Instruction, demanded: bigint, facts: ValueFacts, depth: number): Value | undefined {
  const { operands } = instruction;
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index];
    if (!isLocal(operand) || !isNumeric(operand.op) || !isAnalysable(operand)) continue;
    const demand = demandOn(instruction, index, demanded, facts);
    const simpler =
      demand === undefined || demand === maskOf(operand.type.scalar.bits) ? undefined : simplerFor(operand, demand, facts, depth + 1);
    if (simpler !== undefined) return withInputs(instruction, operands.with(index, simpler));
  }
  return undefined;
}

function simplerFor(instruction: Instruction, demanded: bigint, facts: ValueFacts, depth: number): Value | undefined {
  const { zeros, ones } = facts.bits(instruction);
  if ((demanded & ~(zeros | ones)) === 0n) return integer(instruction.type, ones & demanded);
  return (
    equalOperand(instruction, demanded, facts) ??
    (instruction.useCount === 1 && depth < MOST_DEPTH ? withSimplerOperand(instruction, demanded, facts, depth) : undefined)
  );
}

/** The operand that has all the same bits as the result. */
export const unchangedOperand = (instruction: Instruction, facts: ValueFacts): Value | undefined =>
  equalOperand(instruction, maskOf(instruction.type.scalar.bits), facts);

export const withoutUndemandedSteps = (instruction: Instruction, facts: ValueFacts): Value | undefined =>
  withSimplerOperand(instruction, maskOf(instruction.type.scalar.bits), facts, 0);
