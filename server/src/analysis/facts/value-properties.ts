/** Properties that neither known bits nor a range can hold. Ask them through `ValueFacts`. */
import { integerIn, isZero } from '../../ir/constants';
import { Flag, INTEGER_PREDICATES, Op } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Instruction, type Value, isConstant } from '../../ir/values';
import { intrinsicOf } from '../memory/effects';
import { constantOffsetOf } from '../memory/pointers';
import { isNonNull } from './comparisons';
import { invertedPredicate } from './conditions';
import { isNeverUndef } from './definedness';
import { KnownBits } from './known-bits';
import { OVERDEFINED, integerLanes } from './lattice';
import { excludesZero } from './narrowing';
import { recurrenceOf } from './recurrences';
import { sourcesOfLanes } from './transfer';
import { MOST_DEPTH, type ValueFacts, isAnalysable } from './value-facts';
import { compare } from './value-relations';

const { eq: EQUAL, ne: UNEQUAL, ult: BELOW } = INTEGER_PREDICATES;

export function isNonZero(value: Value, facts: ValueFacts, depth: number): boolean {
  const { type } = value,
    isPointer = type.scalar.kind === TypeKind.Pointer;
  if (!isPointer && !isAnalysable(value)) return false;
  const state = facts.state(value, depth);
  if (isPointer ? isNonNull(state, facts.analyses.body) : state !== OVERDEFINED && !state.mayBe(0n, type)) return true;
  if (isConstant(value)) return integerLanes(value)?.every(({ bits }) => bits !== 0n) === true;
  // A range has no hole, so one with values on both sides of zero cannot say this.
  const conditions = facts.conditionsOn(value);
  for (let i = 0; i < conditions.length; i++) {
    const { op, left, predicate, right } = conditions[i];
    if (op !== Op.ICmp || left !== value || !excludesZero(predicate, right)) continue;
    facts.use(conditions[i]);
    return true;
  }
  const { op } = value,
    isOpaque = op === Op.Load || op === Op.Argument || (op === Op.Call && intrinsicOf(value) === undefined);
  return depth < MOST_DEPTH && !isOpaque && isNonZeroOperation(value, facts, depth + 1);
}

function isNonZeroOperation(instruction: Instruction, facts: ValueFacts, depth: number): boolean {
  const { op, flags, operands } = instruction,
    { 0: a, 1: b } = operands,
    nonZero = (value: Value): boolean => isNonZero(value, facts, depth);
  switch (op) {
    case Op.GetElementPtr:
      return (flags & Flag.Nuw) !== 0 && (constantOffsetOf(instruction, facts.analyses.layout) ?? 0) > 0;
    case Op.ZExt:
    case Op.SExt:
      return nonZero(a);
    case Op.Trunc:
    case Op.Shl:
      return (flags & Flag.Wrap) !== 0 ? nonZero(a) : op === Op.Shl && (facts.bits(a, depth).ones & 1n) === 1n;
    case Op.LShr:
    case Op.AShr:
      return (flags & Flag.Exact) !== 0 ? nonZero(a) : facts.bits(a, depth).isNegative;
    case Op.UDiv:
    case Op.SDiv:
      return (flags & Flag.Exact) !== 0 && nonZero(a);
    case Op.Or:
      return nonZero(a) || nonZero(b);
    case Op.Add: {
      const x = facts.bits(a, depth),
        y = facts.bits(b, depth);
      return ((flags & Flag.Nuw) !== 0 || (x.isNonNegative && y.isNonNegative)) && (nonZero(a) || nonZero(b));
    }
    case Op.Sub:
    case Op.Xor:
      return isZero(a) ? nonZero(b) : isNeverUndef(instruction, facts) && compare(UNEQUAL, a, b, facts, depth) === true;
    case Op.Mul: {
      const isOdd = (value: Value): boolean => (facts.bits(value, depth).ones & 1n) === 1n;
      return ((flags & Flag.Wrap) !== 0 || isOdd(a) || isOdd(b)) && nonZero(a) && nonZero(b);
    }
    case Op.Select: {
      const isGuarded = (arm: number): boolean =>
        a.op === Op.ICmp &&
        a.operands[0] === operands[arm] &&
        isNeverUndef(operands[arm], facts) &&
        excludesZero(arm === 1 ? (a as Instruction).predicate : invertedPredicate(Op.ICmp, (a as Instruction).predicate), a.operands[1]);
      return [1, 2].every(arm => isGuarded(arm) || nonZero(operands[arm]));
    }
    case Op.Phi: {
      const step = recurrenceOf(instruction)?.step,
        keeping = step?.op === Op.Add ? Flag.Nuw : step?.op === Op.Shl ? Flag.Wrap : Flag.Exact;
      return (
        facts
          .askEdges(
            instruction,
            (onEdge, value, deeper) => (value === step && (step.flags & keeping) !== 0) || isNonZero(value, onEdge, deeper),
          )
          ?.every(Boolean) === true
      );
    }
  }
  switch (intrinsicOf(instruction)?.name) {
    case 'abs':
    case 'bswap':
    case 'bitreverse':
    case 'ctpop':
    case 'sshl.sat':
    case 'ushl.sat':
    case 'vector.reduce.or':
      return nonZero(a);
    case 'fshl':
    case 'fshr':
      return a === b && isNeverUndef(a, facts) && nonZero(a);
    case 'umax':
    case 'uadd.sat':
      return nonZero(a) || nonZero(b);
    case 'umin':
    case 'smin':
    case 'smax':
      return nonZero(a) && nonZero(b);
    default:
      return sourcesOfLanes(instruction)?.every(nonZero) === true;
  }
}

export function isPowerOfTwo(value: Value, orZero: boolean, facts: ValueFacts, depth: number): boolean {
  if (isConstant(value)) return integerLanes(value)?.every(({ bits }) => (bits & (bits - 1n)) === 0n && (orZero || bits !== 0n)) === true;
  for (const fact of facts.conditionsOn(value)) {
    const { left, predicate, right } = fact,
      bound = integerIn(right)?.bits;
    if (intrinsicOf(left)?.name !== 'ctpop' || left.operands[0] !== value) continue;
    if (!(predicate === EQUAL && bound === 1n) && !(orZero && predicate === BELOW && bound === 2n)) continue;
    facts.use(fact);
    return true;
  }
  if (depth < MOST_DEPTH && isPowerOfTwoOperation(value, orZero, facts, depth + 1)) return true;
  const { possible, ones } = facts.bits(value, depth);
  return (possible & (possible - 1n)) === 0n && (orZero || ones !== 0n);
}

function isPowerOfTwoOperation(instruction: Instruction, orZero: boolean, facts: ValueFacts, depth: number): boolean {
  const { op, flags, operands } = instruction,
    { 0: a, 1: b } = operands,
    holds = (value: Value): boolean => isPowerOfTwo(value, orZero, facts, depth);
  const isNegationOf = (negation: Value, value: Value): boolean =>
    negation.op === Op.Sub && isZero(negation.operands[0]) && negation.operands[1] === value;
  switch (op) {
    case Op.ZExt:
      return holds(a);
    case Op.Trunc:
      return (orZero || (flags & Flag.Nuw) !== 0) && isAnalysable(a) && holds(a);
    case Op.Shl:
      return (orZero || (flags & Flag.Wrap) !== 0 || integerIn(a)?.bits === 1n) && holds(a);
    case Op.LShr:
      return (orZero || (flags & Flag.Exact) !== 0 || facts.bits(a, depth).isNegative) && holds(a);
    case Op.UDiv:
      return (flags & Flag.Exact) !== 0 && holds(a);
    case Op.Mul:
      return (orZero || (flags & Flag.Wrap) !== 0) && holds(a) && holds(b);
    case Op.And: {
      const lowestOf = isNegationOf(a, b) ? b : isNegationOf(b, a) ? a : undefined;
      if (lowestOf !== undefined) return isNeverUndef(lowestOf, facts) && (orZero || isNonZero(lowestOf, facts, depth));
      return orZero && (holds(a) || holds(b));
    }
    case Op.Select:
      return holds(b) && holds(operands[2]);
    case Op.Phi: {
      const step = recurrenceOf(instruction)?.step,
        keeps = (step?.op === Op.Shl || step?.op === Op.LShr) && (orZero || step.flags !== 0);
      return (
        facts
          .askEdges(instruction, (onEdge, value, deeper) => (value === step && keeps) || isPowerOfTwo(value, orZero, onEdge, deeper))
          ?.every(Boolean) === true
      );
    }
  }
  switch (intrinsicOf(instruction)?.name) {
    case 'bswap':
    case 'bitreverse':
    case 'abs':
      return holds(a);
    case 'umin':
    case 'umax':
    case 'smin':
    case 'smax':
      return holds(a) && holds(b);
    default:
      return false;
  }
}

export function signBits(value: Value, facts: ValueFacts, depth: number): number {
  const ofBits = (known: KnownBits): number => Math.max(known.leadingZeros, known.leadingOnes, 1);
  if (isConstant(value))
    return Math.min(...(integerLanes(value)?.map(({ type, bits }) => ofBits(KnownBits.exactly(type.bits, bits))) ?? [1]));
  return Math.max(ofBits(facts.bits(value, depth)), depth < MOST_DEPTH ? signBitsOfOperation(value, facts, depth + 1) : 1);
}

function signBitsOfOperation(instruction: Instruction, facts: ValueFacts, depth: number): number {
  const { op, operands } = instruction,
    { 0: a, 1: b } = operands,
    width = instruction.type.scalar.bits;
  const count = (value: Value): number => (isAnalysable(value) ? signBits(value, facts, depth) : 1);
  const fewest = (x: Value, y: Value): number => {
    const first = count(x);
    return first === 1 ? 1 : Math.min(first, count(y));
  };
  switch (op) {
    case Op.Load:
    case Op.Argument:
      return 1;
    case Op.SExt:
    case Op.Trunc:
      return count(a) + width - a.type.scalar.bits;
    case Op.AShr:
      return Math.min(width, count(a) + Number(facts.bits(b, depth).ones));
    case Op.Shl:
      return count(a) - Number(facts.bits(b, depth).possible);
    case Op.And:
    case Op.Or:
    case Op.Xor:
      return fewest(a, b);
    case Op.Add:
    case Op.Sub: {
      const range = facts.rangeAt(instruction, depth - 1),
        isBoolean = range.size === 2n && range.has(-1n) && range.has(0n);
      return isBoolean ? width : fewest(a, b) - 1;
    }
    case Op.Mul:
      return count(a) + count(b) - width - 1;
    case Op.SRem:
      return Math.max(count(a), count(b));
    case Op.SDiv:
      return facts.bits(b, depth).isNonNegative ? count(a) : 1;
    case Op.Select:
      return fewest(b, operands[2]);
    case Op.Phi:
      return Math.min(...(facts.askEdges(instruction, (onEdge, value, deeper) => signBits(value, onEdge, deeper)) ?? [1]));
  }
  switch (intrinsicOf(instruction)?.name) {
    case 'umin':
    case 'umax':
    case 'smin':
    case 'smax':
      return fewest(a, b);
    case 'scmp':
    case 'ucmp':
      return width - 1;
    default:
      return Math.min(width, ...(sourcesOfLanes(instruction)?.map(count) ?? [1]));
  }
}
