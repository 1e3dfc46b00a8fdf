/** The `with.overflow` intrinsics. */
import { inputsOf } from '../../../analysis/evaluate/evaluate';
import { overflowOperationOf } from '../../../analysis/evaluate/integers';
import { ValueFacts } from '../../../analysis/facts/value-facts';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { aggregate, boolean, integer, integerIn, poison, signedValue, zero } from '../../../ir/constants';
import { Flag, INTEGER_PREDICATES, Op } from '../../../ir/opcodes';
import { type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { copyWith, newComparison, newMemberAccess } from '../../../rewrite/build';
import { newInstruction } from '../../../rewrite/rewrite';
import { Effect } from '../../finding';
import { type Fold, replaced, rules } from '../rule';

export const RULES = rules({
  'overflow-decided': {
    reason: 'the ranges of the operands decide whether it overflows',
    level: 'information',
    example: [
      '%h = lshr i32 %x, 1',
      '%a = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %h, i32 %h)',
      '%r = extractvalue { i32, i1 } %a, 1',
      'ret i1 %r',
    ],
  },
  'overflow-unread': {
    reason: 'nothing asks whether it overflows',
    example: ['%a = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %x, i32 %y)', '%r = extractvalue { i32, i1 } %a, 0', 'ret i32 %r'],
  },
  'overflow-only': {
    reason: 'only the overflow is used, and a comparison tells that',
    example: ['%a = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %x, i32 2)', '%r = extractvalue { i32, i1 } %a, 1', 'ret i1 %r'],
  },
  'overflow-order': {
    reason: 'a constant operand comes last',
    effect: Effect.Canonicalises,
    example: ['%a = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 5, i32 %x)', '%r = extractvalue { i32, i1 } %a, 1', 'ret i1 %r'],
  },
});

const { ult, uge, ugt, slt, sgt, eq } = INTEGER_PREDICATES;

function operationOf(call: Value): { op: Op; flag: Flag } | undefined {
  const name = isLocal(call) ? intrinsicOf(call)?.name : undefined;
  return name && inputsOf(call as Instruction) && overflowOperationOf(name);
}

function overflowsOf(call: Instruction, op: Op, isSigned: boolean, facts: ValueFacts): boolean | undefined {
  const [left, right] = call.operands,
    a = facts.range(left),
    b = facts.range(right),
    size = 1n << BigInt(left.type.scalar.bits);
  if (op === Op.Sub && (left === right || (!isSigned && facts.holds(uge, left, right)))) return false;
  if (op === Op.Sub && !isSigned && facts.holds(ult, left, right)) return true;
  if (a === undefined || b === undefined) return undefined;
  const [xs, ys] = [a.bounds(isSigned), b.bounds(isSigned)];
  const corners = xs.flatMap(x => ys.map(y => (op === Op.Add ? x + y : op === Op.Sub ? x - y : x * y))),
    low = isSigned ? -size / 2n : 0n;
  if (corners.every(corner => corner >= low && corner < low + size)) return false;
  return corners.every(corner => corner < low) || corners.every(corner => corner >= low + size) ? true : undefined;
}

export const foldOverflowCall: Fold = (call, { facts }) => {
  const operation = operationOf(call);
  if (operation === undefined) return undefined;
  const { op, flag } = operation,
    {
      type,
      operands: [left, right, callee],
    } = call;
  const overflows = overflowsOf(call, op, flag === Flag.Nsw, facts);
  if (overflows === undefined) {
    return op !== Op.Sub && isConstant(left) && !isConstant(right)
      ? replaced(RULES['overflow-order'], call, copyWith(call, [right, left, callee]))
      : undefined;
  }
  const isZeroResult = op === Op.Sub ? left === right : op === Op.Mul && [left, right].some(operand => integerIn(operand)?.bits === 0n);
  const known = aggregate(type, [isZeroResult ? zero(left.type) : poison(left.type), boolean(type.members[1], overflows)]);
  const value = newInstruction(op, left.type, [left, right], overflows ? 0 : flag);
  return replaced(RULES['overflow-decided'], call, isZeroResult ? known : newMemberAccess(Op.InsertValue, type, [known, value], [0]));
};

function overflowTest({ operands: [left, right] }: Instruction, op: Op, isSigned: boolean): Value | undefined {
  const constant = integerIn(right),
    { type } = left,
    half = 1n << BigInt(type.scalar.bits - 1);
  if (op === Op.Sub && !isSigned) return newComparison(Op.ICmp, ult, left, right);
  if (constant === undefined || constant.bits === 0n) return undefined;
  const test = (predicate: number, bound: bigint): Value => newComparison(Op.ICmp, predicate, left, integer(type, bound));
  if (!isSigned) return test(ugt, op === Op.Add ? 2n * half - 1n - constant.bits : (2n * half - 1n) / constant.bits);
  if (op === Op.Mul) return signedValue(constant) === -1n ? test(eq, half) : undefined;
  const added = op === Op.Add ? signedValue(constant) : -signedValue(constant);
  return added > 0n ? test(sgt, half - 1n - added) : test(slt, -half - added);
}

export const foldOverflowMember: Fold = extract => {
  const call = extract.operands[0] as Instruction,
    operation = operationOf(call);
  if (operation === undefined || call.useCount > 1) return undefined;
  if (extract.detail!.indices[0] === 0) {
    return replaced(RULES['overflow-unread'], extract, newInstruction(operation.op, extract.type, call.operands.slice(0, 2)));
  }
  return replaced(RULES['overflow-only'], extract, overflowTest(call, operation.op, operation.flag === Flag.Nsw));
};
