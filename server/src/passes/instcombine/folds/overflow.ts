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
import { intrinsic } from '../build';
import { type Fold, replaced, rules, withFirstOperand } from '../rule';

export const RULES = rules({
  'overflow-decided': {
    reason: 'the operation never overflows, or always does',
    level: 'information',
    example: [
      '%h = lshr i32 %x, 1',
      '%a = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %h, i32 %h)',
      '%r = extractvalue { i32, i1 } %a, 1',
      'ret i1 %r',
    ],
  },
  'overflow-unread': {
    reason: 'the result can be computed without the test for overflow',
    example: ['%a = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %x, i32 %y)', '%r = extractvalue { i32, i1 } %a, 0', 'ret i32 %r'],
  },
  'overflow-only': {
    reason: 'only the overflow flag is used, and a comparison gives the same answer',
    example: ['%a = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %x, i32 2)', '%r = extractvalue { i32, i1 } %a, 1', 'ret i1 %r'],
  },
  'overflow-order': {
    reason: 'a constant operand comes last',
    effect: Effect.Canonicalises,
    example: ['%a = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 5, i32 %x)', '%r = extractvalue { i32, i1 } %a, 1', 'ret i1 %r'],
  },
  'overflow-saturate': {
    reason: 'choosing the limit on overflow is a saturating operation',
    example: [
      '%sum = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 %y)',
      '%value = extractvalue { i32, i1 } %sum, 0',
      '%over = extractvalue { i32, i1 } %sum, 1',
      '%r = select i1 %over, i32 -1, i32 %value',
      'ret i32 %r',
    ],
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
  const result = isZeroResult ? known : newMemberAccess(Op.InsertValue, type, [known, value], [0]);
  return {
    ...replaced(RULES['overflow-decided'], call, result)!,
    reason: overflows ? 'it always overflows' : 'it never overflows',
    subjects: [left, right],
  };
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
  if (operation === undefined) return undefined;
  // A product with a power of two is a shift, which is worth having apart from the test.
  const factor = operation.op === Op.Mul ? integerIn(call.operands[1])?.bits : undefined,
    becomesShift = factor !== undefined && (factor & (factor - 1n)) === 0n && extract.detail!.indices[0] === 0;
  if (call.useCount > 1 && !becomesShift) return undefined;
  if (extract.detail!.indices[0] === 0) {
    return replaced(RULES['overflow-unread'], extract, newInstruction(operation.op, extract.type, call.operands.slice(0, 2)));
  }
  return replaced(RULES['overflow-only'], extract, overflowTest(call, operation.op, operation.flag === Flag.Nsw));
};

const isMember = (value: Value, index: number): boolean =>
  value.op === Op.ExtractValue && (value as Instruction).detail!.indices[0] === index;

/** Whether `limit` is the least signed number where the exact result is too small, and the greatest where it is too large. */
function isSignedLimit(limit: Value, { operands: [left, right] }: Instruction, op: Op): boolean {
  const [test, yes, no] = limit.operands;
  if (limit.op !== Op.Select || test.op !== Op.ICmp || left.type.scalar.bits < 3) return false;
  const {
      predicate,
      operands: [tested, bound],
    } = test as Instruction,
    half = 1n << BigInt(left.type.scalar.bits - 1),
    number = integerIn(bound) && signedValue(integerIn(bound)!);
  // On overflow an operand is not zero, and the first one is only zero in a difference that is too large.
  const zeroCounts = op === Op.Sub && tested === left,
    isNegativeTest = predicate === slt && (number === 0n || (number === 1n && !zeroCounts)),
    isPositiveTest = predicate === sgt && (number === -1n || (number === 0n && !zeroCounts));
  if ((tested !== left && tested !== right) || !(isNegativeTest || isPositiveTest)) return false;
  const [low, high] = isNegativeTest === (op === Op.Add || tested === left) ? [yes, no] : [no, yes];
  return integerIn(low)?.bits === half && integerIn(high)?.bits === half - 1n;
}

const isExtraction = (op: Op): boolean => op === Op.ExtractValue;

export const foldSaturation = withFirstOperand(isExtraction, select => {
  const [overflows, limit, result] = select.operands;
  if (!isMember(overflows, 1) || !isMember(result, 0) || result.operands[0] !== overflows.operands[0]) return undefined;
  const call = result.operands[0] as Instruction,
    operation = operationOf(call);
  if (operation === undefined || operation.op === Op.Mul) return undefined;
  const { op, flag } = operation,
    isLimit =
      flag === Flag.Nsw
        ? isSignedLimit(limit, call, op)
        : integerIn(limit) && signedValue(integerIn(limit)!) === (op === Op.Add ? -1n : 0n);
  const name = `${flag === Flag.Nsw ? 's' : 'u'}${op === Op.Add ? 'add' : 'sub'}.sat` as const;
  return isLimit ? replaced(RULES['overflow-saturate'], select, intrinsic(name, call.operands[0], call.operands[1])) : undefined;
});
