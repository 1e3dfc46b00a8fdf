/** The two results of the arithmetic intrinsics that report overflow. */
import { intrinsicOf } from '../../../analysis/effects';
import { overflowOperationOf } from '../../../analysis/evaluate-integers';
import { Range } from '../../../analysis/range';
import { type ValueFacts, isAnalysable } from '../../../analysis/value-facts';
import { boolean, integer } from '../../../ir/constants';
import { Flag, INTEGER_PREDICATES, Op } from '../../../ir/opcodes';
import { type Value, isLocal } from '../../../ir/values';
import { binary, comparison, constantIn } from '../build';
import { foldOnFacts } from '../fold';
import { type Mechanism, integerRule } from './declare';

const KNOWN_OVERFLOW = integerRule('overflow-known', 'the ranges of the operands decide whether it overflows');
const ONE_RESULT = integerRule('overflow-one-result', 'only one of the two results is used');
const NO_SATURATION = integerRule('saturate-never', 'the operands are too small to reach the limit');

const { ult, ugt, uge, slt, sgt } = INTEGER_PREDICATES;

/** Whether an `add`, `sub` or `mul` always or never leaves its type. */
function overflows(op: Op, isSigned: boolean, a: Value, b: Value, facts: ValueFacts): boolean | undefined {
  if (op === Op.Sub && (a === b || (!isSigned && facts.compare(uge, a, b) === true))) return false;
  if (op === Op.Sub && !isSigned && facts.compare(ult, a, b) === true) return true;
  const [p, q] = facts.range(a)!.bounds(isSigned), [r, s] = facts.range(b)!.bounds(isSigned), [least, most] = Range.full(a.type.scalar.bits).bounds(isSigned);
  const corners = op === Op.Add ? [p + r, q + s] : op === Op.Sub ? [p - s, q - r] : [p * r, p * s, q * r, q * s];
  if (corners.every(corner => corner >= least && corner <= most)) return false;
  return corners.every(corner => corner < least) || corners.every(corner => corner > most) ? true : undefined;
}

function overflowTest(op: Op, isSigned: boolean, a: Value, b: Value): Value | undefined {
  if (op === Op.Sub && !isSigned) return comparison(ult, a, b);
  const width = a.type.scalar.bits, bits = constantIn(b), [least, most] = Range.full(width).bounds(isSigned);
  if (bits === undefined || bits === 0n) return undefined;
  if (op === Op.Mul) return isSigned ? undefined : comparison(ugt, a, integer(a.type, most / bits));
  const added = (isSigned ? BigInt.asIntN(width, bits) : bits) * (op === Op.Sub ? -1n : 1n);
  return added < 0n ? comparison(slt, a, integer(a.type, least - added)) : comparison(isSigned ? sgt : ugt, a, integer(a.type, most - added));
}

/** For an `extractvalue`. */
export const foldOverflow: Mechanism = ({ operands: [call], detail, type }, { facts }) => {
  const name = isLocal(call) ? intrinsicOf(call)?.name : undefined, operation = name && overflowOperationOf(name);
  if (!operation || !isLocal(call) || !isAnalysable(call.operands[0])) return undefined;
  const { op, flag } = operation, [a, b] = call.operands, isSigned = flag === Flag.Nsw, wantsValue = detail!.indices[0] === 0;
  const known = overflows(op, isSigned, a, b, facts);
  if (known !== undefined) return foldOnFacts(KNOWN_OVERFLOW, wantsValue ? binary(op, a, b) : boolean(type, known), facts);
  return call.useCount === 1 ? foldOnFacts(ONE_RESULT, wantsValue ? binary(op, a, b) : overflowTest(op, isSigned, a, b), facts) : undefined;
};

export const foldSaturation: Mechanism = (call, { facts }) => {
  const { name } = intrinsicOf(call)!, op = name.includes('add') ? Op.Add : Op.Sub, [a, b] = call.operands;
  return overflows(op, name[0] === 's', a, b, facts) === false ? foldOnFacts(NO_SATURATION, binary(op, a, b), facts) : undefined;
};
