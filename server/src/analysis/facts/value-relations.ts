/** How two integers or pointers compare. Ask it through `ValueFacts`. */
import { integerIn, isZero, signedValue } from '../../ir/constants';
import { Flag, INTEGER_PREDICATES, Op, Outcome, isCommutative, isDivision, isEquality, isShift, swappedPredicate } from '../../ir/opcodes';
import { type Instruction, type Value, isConstant, isLocal } from '../../ir/values';
import { Relation, compareStates, impliedRelations, outcomeAmong, relationsOf } from './comparisons';
import { OVERDEFINED } from './lattice';
import type { Fact } from './conditions';
import { intrinsicOf } from '../memory/effects';
import { MOST_DEPTH, type ValueFacts, isAnalysable } from './value-facts';
import { isNonZero } from './value-properties';

const { ne: UNEQUAL, ule: AT_MOST, sle: SIGNED_AT_MOST } = INTEGER_PREDICATES;

/** Only `usesStructure` relates the two through what they are computed from. */
export function compare(
  predicate: number,
  a: Value,
  b: Value,
  facts: ValueFacts,
  depth: number,
  usesStructure = true,
): boolean | undefined {
  const wanted = relationsOf(predicate);
  if (a === b && isLocal(a) && usesStructure) return outcomeAmong(Relation.Equal, wanted);
  let possible = relationsByConditions(predicate, a, b, facts);
  if (possible !== Relation.Any && outcomeAmong(possible, wanted) !== undefined) return outcomeAmong(possible, wanted);
  if (isAnalysable(a)) {
    const byValues = compareValues(predicate, a, b, facts, depth);
    if (byValues !== undefined || !usesStructure) return byValues;
    const isSigned = (predicate & Outcome.Signed) !== 0,
      atMost = relationsOf(isSigned ? SIGNED_AT_MOST : AT_MOST);
    const atLeast = ~atMost | Relation.Equal;
    if (isLocal(a) && isLocal(b)) {
      if (depth === 0 && isLinkedByCondition(a, b, isSigned, true, facts, 0)) possible &= ~atLeast;
      else if (depth === 0 && isLinkedByCondition(b, a, isSigned, true, facts, 0)) possible &= ~atMost;
      else if (isAtMost(a, b, isSigned, facts, depth)) possible &= atMost;
      else if (isAtMost(b, a, isSigned, facts, depth)) possible &= atLeast;
    }
    if (outcomeAmong(possible, wanted) !== undefined) return outcomeAmong(possible, wanted);
  }
  if (!usesStructure) return undefined;
  if (isZero(b)) possible &= relationsOf(INTEGER_PREDICATES.uge);
  const unlessEqual = outcomeAmong(possible & ~Relation.Equal, wanted);
  return outcomeAmong(possible, wanted) ?? (unlessEqual !== undefined && differ(a, b, facts, depth) ? unlessEqual : undefined);
}

function relationsByConditions(predicate: number, a: Value, b: Value, facts: ValueFacts): number {
  const conditions = facts.conditionsOn(a);
  if (conditions.length === 0) return Relation.Any;
  const used: Fact[] = [],
    possible = impliedRelations(conditions, predicate, a, b, used);
  for (let i = 0; i < used.length; i++) facts.use(used[i]);
  return possible;
}

function compareValues(predicate: number, a: Value, b: Value, facts: ValueFacts, depth: number): boolean | undefined {
  const first = facts.state(a, depth);
  if (first === OVERDEFINED && isEquality(predicate)) return undefined;
  return compareStates(predicate, first, facts.state(b, depth), a.type, facts.analyses.body);
}

/** Which operands bound a value. */
const enum Bounds {
  None = 0,
  First = 1,
  Second = 2,
  Both = 3,
}

function hasSign(value: Value, isPositive: boolean, facts: ValueFacts, depth: number): boolean {
  const bounds = facts.rangeAt(value, depth).bounds(true);
  return isPositive ? bounds[0] >= 0n : bounds[1] <= 0n;
}

/** The operands that a value is never above, if it `falls`; or else never below. */
function boundsOf(value: Instruction, falls: boolean, isSigned: boolean, facts: ValueFacts, depth: number): number {
  const { op, flags, operands } = value;
  if (operands.length < 2) return Bounds.None;
  const { 0: a, 1: b } = operands,
    name = intrinsicOf(value)?.name,
    isExact = (flags & (isSigned ? Flag.Nsw : Flag.Nuw)) !== 0;
  let isBoundByFirst: boolean;
  if (isSigned) {
    if (name === (falls ? 'smin' : 'smax')) return Bounds.Both;
    if ((op === Op.Add && isExact) || name === 'sadd.sat')
      return (
        (hasSign(b, !falls, facts, depth) ? Bounds.First : Bounds.None) | (hasSign(a, !falls, facts, depth) ? Bounds.Second : Bounds.None)
      );
    if ((op === Op.Sub && isExact) || name === 'ssub.sat') isBoundByFirst = hasSign(b, falls, facts, depth);
    else isBoundByFirst = falls ? op === Op.And && facts.bits(b, depth).isNegative : op === Op.Or && hasSign(b, true, facts, depth);
  } else if (falls) {
    if (op === Op.And || op === Op.URem || name === 'umin') return Bounds.Both;
    isBoundByFirst = op === Op.LShr || op === Op.UDiv || (op === Op.Sub && isExact) || name === 'usub.sat';
  } else {
    if (op === Op.Or || (op === Op.Add && isExact) || name === 'umax' || name === 'uadd.sat') return Bounds.Both;
    isBoundByFirst = (isExact && (op === Op.Shl || (op === Op.Mul && isNonZero(b, facts, depth)))) || name === 'ushl.sat';
  }
  return isBoundByFirst ? Bounds.First : Bounds.None;
}

/** How many steps a chain of inequalities may have. */
const MOST_LINKS = 3;

/** Whether a condition on one of the two starts a chain of inequalities from `a` up to `b`. */
function isLinkedByCondition(a: Value, b: Value, isSigned: boolean, isStrict: boolean, facts: ValueFacts, depth: number): boolean {
  if (!facts.analyses.conditions.concerns(a) && !facts.analyses.conditions.concerns(b)) return false;
  const allowed = relationsOf(isSigned ? SIGNED_AT_MOST : AT_MOST) & ~(isStrict ? Relation.Equal : 0),
    deeper = Math.max(depth + 1, MOST_LINKS - 1);
  for (let end = 0; end < 2; end++) {
    const side = end === 0 ? a : b,
      conditions = facts.conditionsOn(side);
    for (let i = 0; i < conditions.length; i++) {
      const { op, predicate, left, right } = conditions[i];
      if (op !== Op.ICmp || left !== side || (relationsOf(side === a ? predicate : swappedPredicate(predicate)) & ~allowed) !== 0) continue;
      if (!(side === a ? isAtMost(right, b, isSigned, facts, deeper) : isAtMost(a, right, isSigned, facts, deeper))) continue;
      facts.use(conditions[i]);
      return true;
    }
  }
  return false;
}

const isExactSum = ({ op, flags }: Instruction, isSigned: boolean): boolean =>
  op === Op.Add ? (flags & (isSigned ? Flag.Nsw : Flag.Nuw)) !== 0 : op === Op.Or && (flags & Flag.Disjoint) !== 0;

/** Whether both add a constant to the same value without wrapping, and `a` adds no more. */
function addsNoMore(a: Instruction, b: Instruction, isSigned: boolean): boolean {
  if (!isExactSum(a, isSigned) || !isExactSum(b, isSigned) || a.operands[0] !== b.operands[0]) return false;
  const x = integerIn(a.operands[1]),
    y = integerIn(b.operands[1]);
  return x !== undefined && y !== undefined && (isSigned ? signedValue(x) <= signedValue(y) : x.bits <= y.bits);
}

function isAtMost(a: Value, b: Value, isSigned: boolean, facts: ValueFacts, depth: number): boolean {
  if (a === b) return true;
  if (depth >= MOST_LINKS || isConstant(a) || isConstant(b)) return false;
  const deeper = depth + 1;
  if (addsNoMore(a, b, isSigned) || isLinkedByCondition(a, b, isSigned, false, facts, depth)) return true;
  if (a.op === b.op && (a.op === Op.SExt || a.op === Op.ZExt) && a.operands[0].type === b.operands[0].type) {
    return isAtMost(a.operands[0], b.operands[0], isSigned && a.op === Op.SExt, facts, deeper);
  }
  const above = boundsOf(a, true, isSigned, facts, deeper);
  for (let i = 0; i < 2; i++) if (above & (Bounds.First << i) && isAtMost(a.operands[i], b, isSigned, facts, deeper)) return true;
  const below = boundsOf(b, false, isSigned, facts, deeper);
  for (let i = 0; i < 2; i++) if (below & (Bounds.First << i) && isAtMost(a, b.operands[i], isSigned, facts, deeper)) return true;
  return false;
}

/** Whether `a` is `b` after a step that always changes it. */
function isStepFrom(a: Value, b: Value, facts: ValueFacts, depth: number): boolean {
  if (!isLocal(a) || a.operands.length !== 2) return false;
  const { op, flags, operands } = a,
    other = operands[0] === b ? operands[1] : operands[1] === b && isCommutative(op) ? operands[0] : undefined;
  if (other === undefined) return false;
  if (op === Op.Add || op === Op.Sub || op === Op.Xor || flags & Flag.Disjoint) return isNonZero(other, facts, depth);
  const scales = op === Op.Shl ? isNonZero(other, facts, depth) : op === Op.Mul && (integerIn(other)?.bits ?? 0n) > 1n;
  return scales && (flags & Flag.Wrap) !== 0 && isNonZero(b, facts, depth);
}

/** For the same one-to-one function of two values, those values. */
function argumentsOfInjection(a: Instruction, b: Instruction, facts: ValueFacts, depth: number): readonly [Value, Value] | undefined {
  const { op } = a;
  if (op !== b.op) return undefined;
  const { 0: x, 1: y } = a.operands,
    { 0: z, 1: w } = b.operands,
    flags = a.flags & b.flags;
  if (op === Op.ZExt || op === Op.SExt) return x.type === z.type ? [x, z] : undefined;
  if (op === Op.Add || op === Op.Sub || op === Op.Xor || flags & Flag.Disjoint) {
    if (x === z || y === w) return x === z ? [y, w] : [x, z];
    return op === Op.Sub ? undefined : x === w ? [y, z] : y === z ? [x, w] : undefined;
  }
  const isLossless =
    op === Op.Mul ? (flags & Flag.Wrap) !== 0 && isNonZero(y, facts, depth) : (isDivision(op) || isShift(op)) && flags !== 0;
  return y === w && isLossless ? [x, z] : undefined;
}

function differ(a: Value, b: Value, facts: ValueFacts, depth: number): boolean {
  if (depth >= MOST_DEPTH - 1) return false;
  if (isZero(b) || isZero(a)) return isNonZero(isZero(b) ? a : b, facts, depth);
  if (!isAnalysable(a)) return false;
  if ((a.op === Op.URem && a.operands[1] === b) || (b.op === Op.URem && b.operands[1] === a)) return true;
  if (isStepFrom(a, b, facts, depth + 1) || isStepFrom(b, a, facts, depth + 1)) return true;
  const pair = isLocal(a) && isLocal(b) ? argumentsOfInjection(a, b, facts, depth + 1) : undefined;
  return pair !== undefined && compare(UNEQUAL, pair[0], pair[1], facts, depth + 2) === true;
}
