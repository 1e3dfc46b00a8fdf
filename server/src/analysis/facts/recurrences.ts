/** What the shape of a loop says of its counter. */
import { Flag, Op, isIntegerBinary } from '../../ir/opcodes';
import type { Instruction, Value } from '../../ir/values';
import { KnownBits, maskOf } from './known-bits';
import type { ValueFacts } from './value-facts';

const isStepOf = (value: Value, phi: Instruction): boolean => isIntegerBinary(value.op) && value.operands[0] === phi;

/** The entry by which a phi starts, and the operation that takes it to its next value. */
export function recurrenceOf(phi: Instruction): { start: number; step: Instruction } | undefined {
  const { operands } = phi,
    next = operands.length !== 2 ? -1 : isStepOf(operands[0], phi) ? 0 : isStepOf(operands[1], phi) ? 1 : -1;
  return next < 0 ? undefined : { start: 1 - next, step: operands[next] as Instruction };
}

/** The bits that a loop's counter starts with and that no step changes. */
export function recurrenceBits(phi: Instruction, facts: ValueFacts): KnownBits | undefined {
  const recurrence = recurrenceOf(phi);
  if (recurrence === undefined) return undefined;
  const { start, step } = recurrence,
    { op, flags } = step,
    amount = step.operands[1],
    width = phi.type.scalar.bits;
  const unknown = KnownBits.unknown(width);
  const answers = facts.askEdges(phi, (onEdge, value, deeper) => onEdge.bits(value === step ? amount : value, deeper));
  if (answers?.length !== 2) return unknown;
  const first = answers[start],
    by = answers[1 - start],
    isExact = (flags & Flag.Nsw) !== 0;
  switch (op) {
    case Op.Add:
    case Op.Sub: {
      const low = maskOf(by.trailingZeros),
        kept = unknown.with(first.zeros & low, first.ones & low);
      return isExact ? kept.withSignOf(first.either(op === Op.Add ? by : by.complement)) : kept;
    }
    case Op.Mul:
      return unknown.withTrailingZeros(first.trailingZeros).withLeadingZeros(isExact && first.isNonNegative && by.isNonNegative ? 1 : 0);
    case Op.Shl:
      return unknown.withTrailingZeros(first.trailingZeros);
    case Op.LShr:
    case Op.UDiv:
    case Op.URem:
      return unknown.withLeadingZeros(first.leadingZeros);
    case Op.AShr:
      return unknown.withLeadingZeros(first.leadingZeros).withSignOf(first);
    case Op.And:
      return unknown.with(first.zeros, first.ones & by.ones);
    case Op.Or:
      return unknown.with(first.zeros & by.zeros, first.ones);
    case Op.Xor:
      return unknown.with(first.zeros & by.zeros, first.ones & by.zeros);
    default:
      return unknown;
  }
}
