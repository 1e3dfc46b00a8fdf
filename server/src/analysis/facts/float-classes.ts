/** Which of the `FLOAT_CLASSES` a value may be in, at the instruction that the facts are about. Poison is in none. */
import { FLOAT_CLASSES } from '../../ir/attributes';
import { integerIn, isZero, scalarOf } from '../../ir/constants';
import { classOfFloat, fitsInNumber, smallestNormal } from '../../ir/floats';
import { Flag, Op, Outcome, swappedPredicate } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import { type Constant, type Instruction, type Value, isConstant, isLocal } from '../../ir/values';
import { NO_FACTS, invertedPredicate } from './condition-reader';
import { isNeverUndef } from './definedness';
import { intrinsicOf } from '../memory/effects';
import { numberIn } from '../evaluate/floats';
import { unconstrained } from './plain-form';
import { attributeOf } from './promises';
import { sourcesOfLanes } from './transfer';
import { MOST_DEPTH, type ValueFacts } from './value-facts';

const { nan: NAN, inf: INF, norm: NORMAL, sub: SUBNORMAL, zero: ZERO, all: ALL, ninf, nzero, pzero, pinf, pnorm, nnorm } = FLOAT_CLASSES;

/** By the sign bit, so each has its zero. */
const NEGATIVE = ninf | nnorm | FLOAT_CLASSES.nsub | nzero,
  POSITIVE = ALL & ~NAN & ~NEGATIVE;
const BELOW_ZERO = NEGATIVE & ~nzero,
  ABOVE_ZERO = POSITIVE & ~pzero;

const when = (condition: unknown, classes: number): number => (condition ? classes : 0);

export function negatedClasses(classes: number): number {
  if (classes === ALL) return ALL;
  let negated = classes & NAN;
  for (let rank = 0; rank < 8; rank++) if (classes & (ninf << rank)) negated |= pinf >> rank;
  return negated;
}

const absolute = (classes: number): number => (classes | negatedClasses(classes)) & ~NEGATIVE;
const eitherSign = (classes: number): number => classes | negatedClasses(classes);
const signsOf = (classes: number): number => when(classes & NEGATIVE, NEGATIVE) | when(classes & POSITIVE, POSITIVE);

/** What `nnan` and `ninf` leave of an operand or a result. */
export const allowedBy = (flags: number): number => ALL & ~when(flags & Flag.NNaN, NAN) & ~when(flags & Flag.NInf, INF);

/** The `Outcome`s that comparing values of these classes may have. */
export function outcomesOfClasses(a: number, b: number): number {
  let outcomes = when((a | b) & NAN, Outcome.Unordered);
  for (let x = ninf; x <= pinf; x <<= 1) {
    for (let y = ninf; y <= pinf; y <<= 1) {
      if ((a & x) === 0 || (b & y) === 0) continue;
      if (x & ZERO && y & ZERO) outcomes |= Outcome.Equal;
      else if (x !== y) outcomes |= x < y ? Outcome.Less : Outcome.Greater;
      else outcomes |= x & INF ? Outcome.Equal : Outcome.Less | Outcome.Equal | Outcome.Greater;
    }
  }
  return outcomes;
}

function classesOfConstant(constant: Constant): number {
  const { op, type, operands } = constant;
  if (op === Op.Splat || op === Op.Aggregate) return operands.reduce((classes, lane) => classes | classesOfConstant(lane), 0);
  if (op !== Op.Float) return when(op !== Op.Poison, ALL);
  return fitsInNumber(type.format!) ? classOfFloat(type.format!, constant.bits) : isZero(constant) ? pzero : ALL;
}

/** The classes that `value` may have where `left predicate right` is true. */
export function classesWhere(value: Value, predicate: number, left: Value, right: Value): number {
  const isAbsolute = isLocal(left) && intrinsicOf(left)?.name === 'fabs' && left.operands[0] === value;
  if (left !== value && !isAbsolute) return ALL;
  if (left === right) return when(predicate & Outcome.Unordered, NAN) | when(predicate & Outcome.Equal, ALL & ~NAN);
  const other = isConstant(right) ? classesOfConstant(right) : ALL;
  const isLeastNormal = other === pnorm && numberIn(scalarOf(right) as Constant) === smallestNormal(right.type.scalar.format!);
  let classes = 0;
  for (let one = 1; one <= pinf; one <<= 1) {
    if (outcomesOfClasses(one, other) & predicate & ~when(isLeastNormal && one === pnorm, Outcome.Less)) classes |= one;
  }
  return isAbsolute ? eitherSign(classes & ~NEGATIVE) : classes;
}

function sum(a: number, b: number): number {
  if ((a & b) === ALL) return ALL;
  const either = a | b,
    mayCancel = (a & ABOVE_ZERO && b & BELOW_ZERO) || (a & BELOW_ZERO && b & ABOVE_ZERO);
  const sizes = NORMAL | SUBNORMAL | when(either & INF || (a & NORMAL && b & NORMAL), INF);
  return (
    when(either & NAN || a & negatedClasses(b) & INF, NAN) |
    when(a & b & nzero, nzero) |
    when(mayCancel || (a & ZERO && b & ZERO && either & pzero), pzero) |
    (sizes & (when(either & BELOW_ZERO, NEGATIVE) | when(either & ABOVE_ZERO, POSITIVE)))
  );
}

const signsOfProduct = (a: number, b: number): number => when(a & POSITIVE, signsOf(b)) | when(a & NEGATIVE, negatedClasses(signsOf(b)));

const product = (a: number, b: number): number =>
  (a & b) === ALL ? ALL : when((a | b) & NAN || (a & ZERO && b & INF) || (a & INF && b & ZERO), NAN) | signsOfProduct(a, b);

/** The classes at or above the lowest of these. A zero of either sign may stand for the other. */
function atLeast(classes: number): number {
  const ordered = (classes & ~NAN) | when(classes & ZERO, ZERO);
  return ALL & -(ordered & -ordered);
}

function maximum(a: number, b: number, ignoresNaN: boolean): number {
  const larger = (a | b) & atLeast(a) & atLeast(b);
  if (!ignoresNaN) return larger | when((a | b) & NAN, NAN);
  // A signalling NaN is ignored by some versions of `maxnum` only.
  return larger | when(a & NAN, b & ~NAN) | when(b & NAN, a & ~NAN) | when((a & NAN && b & NAN) || (a | b) & FLOAT_CLASSES.snan, NAN);
}

/** How many bits an integer may have before converting it can give infinity. */
const largestExponent = ({ scalar: { format } }: Type): number =>
  fitsInNumber(format!) ? 2 ** (format!.bits - format!.fractionBits - 2) - 1 : 1023;

function classesOfCall(call: Instruction, of: (index: number) => number, squares: boolean): number {
  const name = intrinsicOf(call)?.name;
  if (name === 'vector.reduce.fmax' || name === 'vector.reduce.fmin') return of(0) | when(of(0) & NAN, NAN);
  if (name === undefined || call.operands[0].type !== call.type) return ALL;
  const a = of(0),
    nan = when(a & NAN, NAN);
  switch (name) {
    case 'arithmetic.fence':
    case 'vector.reverse':
      return a;
    case 'fabs':
      return absolute(a);
    case 'copysign':
      return eitherSign(a) & (of(1) & NAN ? ALL : NAN | signsOf(of(1)));
    case 'canonicalize':
      return a | nan;
    case 'sqrt':
      return when(a & (NAN | BELOW_ZERO), NAN) | (a & (ZERO | pinf)) | when(a & ABOVE_ZERO, pnorm);
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'round':
    case 'roundeven':
    case 'rint':
    case 'nearbyint':
      return nan | (a & INF) | (signsOf(a & ~INF) & (NORMAL | ZERO));
    case 'exp':
    case 'exp2':
    case 'exp10':
      return nan | POSITIVE;
    case 'log':
    case 'log2':
    case 'log10':
      return when(a & (NAN | BELOW_ZERO), NAN) | when(a & ZERO, ninf) | (a & pinf) | NORMAL | SUBNORMAL | pzero;
    case 'sin':
    case 'cos':
      return when(a & (NAN | INF), NAN) | NORMAL | SUBNORMAL | ZERO;
    case 'ldexp':
      return nan | signsOf(a);
    case 'powi':
      return (a & NEGATIVE) === 0 || (integerIn(call.operands[1])?.bits ?? 1n) % 2n === 0n ? NAN | POSITIVE : ALL;
    case 'fma':
    case 'fmuladd':
      return (sum(product(a, of(1)) & (squares ? ~NEGATIVE : ALL), of(2)) & ~ZERO) | (signsOf(product(a, of(1)) | of(2)) & ZERO) | pzero;
    case 'maxnum':
    case 'maximum':
    case 'maximumnum':
      return maximum(a, of(1), name !== 'maximum');
    case 'minnum':
    case 'minimum':
    case 'minimumnum':
      return negatedClasses(maximum(negatedClasses(a), negatedClasses(of(1)), name !== 'minimum'));
    default:
      return ALL;
  }
}

function classesOfSelect({ operands: [condition, yes, no] }: Instruction, of: (index: number) => number, facts: ValueFacts): number {
  if (!isLocal(condition) || condition.op !== Op.FCmp || !facts.keepsSubnormals) return of(1) | of(2);
  const [left, right] = condition.operands,
    chosen = (arm: Value, predicate: number): number => {
      const classes = classesWhere(arm, predicate, left, right) & classesWhere(arm, swappedPredicate(predicate), right, left);
      return classes === ALL || isNeverUndef(arm, facts) ? classes : ALL;
    };
  return (of(1) & chosen(yes, condition.predicate)) | (of(2) & chosen(no, invertedPredicate(Op.FCmp, condition.predicate)));
}

function classesOfOperation(instruction: Instruction, facts: ValueFacts, depth: number, isInStep: boolean): number {
  const { op, operands, flags, type } = instruction,
    known = [-1, -1, -1];
  const of = (index: number): number => {
    if (known[index] < 0) known[index] = relaxed(floatClassesOf(operands[index], facts, depth, isInStep), op === Op.Select ? 0 : flags);
    return known[index];
  };
  const squares =
    (op === Op.FMul || op === Op.FDiv || op === Op.Call) &&
    operands[0] === operands[1] &&
    (flags & Flag.Nsz) === 0 &&
    (isInStep || isNeverUndef(operands[0], facts));
  switch (op) {
    case Op.FNeg:
      return negatedClasses(of(0));
    case Op.FAdd:
      return sum(of(0), of(1));
    case Op.FSub:
      return sum(of(0), negatedClasses(of(1)));
    case Op.FMul:
      return squares ? when(of(0) & NAN, NAN) | POSITIVE : product(of(0), of(1));
    case Op.FDiv:
      if (squares) return when(of(0) & (NAN | ZERO | INF), NAN) | pnorm;
      return (
        when((of(0) | of(1)) & NAN || (of(0) & ZERO && of(1) & ZERO) || (of(0) & INF && of(1) & INF), NAN) | signsOfProduct(of(0), of(1))
      );
    case Op.FRem:
      return when(of(0) & (NAN | INF) || of(1) & (NAN | ZERO), NAN) | (of(0) & ZERO) | (signsOf(of(0) & ~ZERO) & ~INF);
    case Op.FPExt:
      return of(0) | when(of(0) & NAN, NAN) | (signsOf(of(0) & SUBNORMAL) & NORMAL);
    case Op.FPTrunc:
      return when(of(0) & NAN, NAN) | (of(0) & (INF | ZERO)) | signsOf(of(0) & (NORMAL | SUBNORMAL));
    case Op.UIToFP:
    case Op.SIToFP: {
      const isSigned = op === Op.SIToFP,
        above = pnorm | when(operands[0].type.scalar.bits - Number(isSigned) > largestExponent(type), pinf);
      return pzero | (isSigned ? eitherSign(above) : above);
    }
    case Op.Select:
      return classesOfSelect(instruction, of, facts);
    case Op.Phi:
      return facts.askEdges(instruction, (onEdge, value, deeper) => floatClassesOf(value, onEdge, deeper))?.reduce((a, b) => a | b) ?? ALL;
    case Op.Call: {
      // The classes of a root and of a converted integer are the same in every rounding mode.
      const plain = unconstrained(instruction)?.plain,
        isModeless = plain !== undefined && (plain.op === Op.UIToFP || plain.op === Op.SIToFP || intrinsicOf(plain)?.name === 'sqrt');
      return isModeless ? classesOfOperation(plain, facts, depth, isInStep) : classesOfCall(instruction, of, squares);
    }
    default:
      return sourcesOfLanes(instruction)?.reduce((classes, source) => classes | floatClassesOf(source, facts, depth), 0) ?? ALL;
  }
}

/** Under `nsz` a zero may have either sign. */
const relaxed = (classes: number, flags: number): number =>
  flags === 0 ? classes : (classes | when(flags & Flag.Nsz && classes & ZERO, ZERO)) & allowedBy(flags);

/** With `isInStep`, an undef that is read twice is taken to be the same both times. That is enough to replace a test by its answer. */
export function floatClassesOf(value: Value, facts: ValueFacts, depth = 0, isInStep = false): number {
  const { body } = facts.analyses,
    isExact = facts.keepsSubnormals;
  let classes: number;
  if (isConstant(value)) {
    classes = classesOfConstant(value);
  } else {
    // The two halves of a `ppc_fp128` follow rules of their own.
    const isFollowed = depth < MOST_DEPTH && value.op !== Op.Load && value.type.scalar.name !== 'ppc_fp128';
    classes = relaxed(isFollowed ? classesOfOperation(value, facts, depth + 1, isInStep) : ALL, value.flags);
    classes &= ~(attributeOf(value, 'nofpclass', body)?.numbers![0] ?? 0);
    const conditions = isExact ? facts.conditionsOn(value) : NO_FACTS;
    for (let i = 0; i < conditions.length; i++) {
      const fact = conditions[i],
        narrowed = fact.op === Op.FCmp ? classes & classesWhere(value, fact.predicate, fact.left, fact.right) : classes;
      if (narrowed !== classes) facts.use(fact);
      classes = narrowed;
    }
  }
  return isExact ? classes : classes | when(classes & SUBNORMAL, ZERO);
}
