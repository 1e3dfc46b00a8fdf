/** Joins equalities of the same parts of two values, as a comparison of two structs field by field gives them. */
import { maskOf } from '../../../analysis/facts/known-bits';
import { isAnalysable } from '../../../analysis/facts/value-facts';
import { INTEGER_PREDICATES, Op } from '../../../ir/opcodes';
import type { Instruction, Value } from '../../../ir/values';
import { binary, comparison, constantIn } from '../build';
import { maskTest } from './tests';

const { eq, ne, ult, ugt } = INTEGER_PREDICATES;

/** The claim that `x` and `y` agree in the bits of `mask`. */
interface Agreement {
  readonly x: Value;
  readonly y: Value;
  readonly mask: bigint;
}

/** The same claim of the values that both sides are cut or shifted from. */
function beforeCutting(agreement: Agreement): Agreement {
  const { x, y, mask } = agreement;
  if (x.op !== y.op || (x.op !== Op.Trunc && x.op !== Op.LShr) || x.operands[0].type !== y.operands[0].type) return agreement;
  const width = x.operands[0].type.scalar.bits,
    by = x.op === Op.Trunc ? 0n : x.operands[1] === y.operands[1] ? constantIn(x.operands[1]) : undefined;
  return by === undefined || by >= width ? agreement : { x: x.operands[0], y: y.operands[0], mask: (mask << by) & maskOf(width) };
}

/** What the test claims where it is true, or with `isNegated` where it is false. */
function agreementIn(test: Value, isNegated: boolean): Agreement | undefined {
  if (test.op !== Op.ICmp || !isAnalysable(test.operands[0])) return undefined;
  const {
      predicate,
      operands: [left, right],
    } = test as Instruction,
    all = maskOf(left.type.scalar.bits),
    bound = constantIn(right);
  const ofDifference = (difference: Value, mask: bigint | undefined): Agreement | undefined =>
    difference.op === Op.Xor && mask !== undefined ? { x: difference.operands[0], y: difference.operands[1], mask } : undefined;
  if (predicate === (isNegated ? ne : eq)) {
    if (bound === undefined) return beforeCutting(beforeCutting({ x: left, y: right, mask: all }));
    return bound === 0n && left.op === Op.And ? ofDifference(left.operands[0], constantIn(left.operands[1])) : undefined;
  }
  if (predicate !== (isNegated ? ugt : ult) || bound === undefined) return undefined;
  const low = isNegated ? bound : bound - 1n;
  return low >= 0n && (low & (low + 1n)) === 0n ? ofDifference(left, all ^ low) : undefined;
}

/** For an `and` of equalities, or an `or` of inequalities. */
export function mergedParts({ op, operands }: Instruction): Value | undefined {
  const a = agreementIn(operands[0], op === Op.Or),
    b = a && agreementIn(operands[1], op === Op.Or);
  if (a === undefined || b === undefined || !((a.x === b.x && a.y === b.y) || (a.x === b.y && a.y === b.x))) return undefined;
  const mask = a.mask | b.mask;
  if (mask === maskOf(a.x.type.scalar.bits)) return comparison(op === Op.And ? eq : ne, a.x, a.y);
  return mask === 0n ? undefined : maskTest(binary(Op.Xor, a.x, a.y), mask, 0n, op === Op.And);
}
