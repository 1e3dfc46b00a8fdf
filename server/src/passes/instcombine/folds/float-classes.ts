/** What follows from the classes that floats may be in. */
import { evaluateRefining } from '../../../analysis/evaluate/evaluate';
import { FloatEvaluator, isStrict, keepsSubnormals, numberIn } from '../../../analysis/evaluate/floats';
import { allowedBy, classesWhere, floatClassesOf, negatedClasses, outcomesOfClasses } from '../../../analysis/facts/float-classes';
import { ValueFacts } from '../../../analysis/facts/value-facts';
import { intrinsicOf, isRemovable } from '../../../analysis/memory/effects';
import { FLOAT_CLASSES, findAttribute } from '../../../ir/attributes';
import { boolean, float, integer, integerIn, isZero, poison, scalarOf, zero } from '../../../ir/constants';
import { fitsInNumber, numberToFloat } from '../../../ir/floats';
import { FLOAT_PREDICATES, Flag, Op, Outcome } from '../../../ir/opcodes';
import { shapedLike } from '../../../ir/types';
import { type Constant, type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { copyWith, newComparison, newIntrinsicCall } from '../../../rewrite/build';
import { setOperand } from '../../../rewrite/rewrite';
import { constantIn } from '../build';
import { savingOf } from '../cost';
import { type Fold, decidedBy, found, replaced, rules, withFirstOperand } from '../rule';

export const RULES = rules({
  'float-class-decides': {
    reason: 'the test has only one answer',
    isToldByFacts: true,
    level: 'information',
    example: ['%t = fcmp ogt float %f, 1.0', 'call void @llvm.assume(i1 %t)', '%r = fcmp une float %f, 0.0', 'ret i1 %r'],
  },
  'float-one-value': {
    reason: 'it can be in only one class, which has only one value',
    isToldByFacts: true,
    level: 'information',
    example: ['%t = fcmp oeq float %f, 0.0', 'call void @llvm.assume(i1 %t)', '%r = call float @llvm.fabs.f32(float %f)', 'ret float %r'],
  },
  'float-idle': {
    reason: 'this call has nothing to compute',
    example: ['%r = call float @llvm.ldexp.f32.i32(float %f, i32 0)', 'ret float %r'],
  },
  'float-class-test': {
    reason: 'one test of the class says all of this',
    example: [
      '%infinite = fcmp oeq float %x, 0x7FF0000000000000',
      '%nan = call i1 @llvm.is.fpclass.f32(float %x, i32 3)',
      '%r = or i1 %infinite, %nan',
      'ret i1 %r',
    ],
  },
  'float-excluded-class': {
    reason: 'what `nofpclass` rules out of the result need not be computed',
    claim: () => 'This can return something simpler',
    title: () => 'Return the simpler value',
    example: ['define nofpclass(inf) float @f(i1 %c, float %x) {', '%r = select i1 %c, float 0x7FF0000000000000, float %x', 'ret float %r'],
  },
});

const { nan: NAN, all: ALL, ninf, nzero, pzero, pinf } = FLOAT_CLASSES;

/** How a converted integer may compare with a constant. Converting keeps the order, and gives only whole numbers. */
function outcomesOfConversion(left: Value, right: Value, facts: ValueFacts): number {
  const bound = isConstant(right) ? numberIn(scalarOf(right) as Constant) : undefined;
  const range = bound !== undefined && (left.op === Op.SIToFP || left.op === Op.UIToFP) ? facts.range(left.operands[0]) : undefined;
  if (range === undefined || (!keepsSubnormals(facts.analyses.body) && floatClassesOf(right, facts) & FLOAT_CLASSES.sub)) return ~0;
  const { type } = left.operands[0],
    exact = new FloatEvaluator(0, undefined);
  const [low, high] = range
    .bounds(left.op === Op.SIToFP)
    .map(end => exact.cast(left.op, integer(type.scalar, end), left.type.scalar))
    .map(end => end && numberIn(end));
  if (low === undefined || high === undefined) return ~0;
  return (
    Outcome.Unordered |
    (low < bound! ? Outcome.Less : 0) |
    (high > bound! ? Outcome.Greater : 0) |
    (low <= bound! && bound! <= high && Math.trunc(bound!) === bound ? Outcome.Equal : 0)
  );
}

export const foldFloatComparison: Fold = (comparison, { facts }) => {
  const {
    operands: [left, right],
    predicate,
    flags,
    type,
  } = comparison;
  if (predicate === FLOAT_PREDICATES.false || predicate === FLOAT_PREDICATES.true) return undefined;
  const [a, b] = [left, right].map(operand => floatClassesOf(operand, facts, 0, true) & allowedBy(flags));
  const outcomes =
    outcomesOfClasses(a, b) & (left === right ? Outcome.Equal | Outcome.Unordered : outcomesOfConversion(left, right, facts));
  const met = predicate & outcomes;
  return met === 0 || met === outcomes
    ? decidedBy(replaced(RULES['float-class-decides'], comparison, boolean(type, met !== 0)), comparison.operands)
    : undefined;
};

/** Scaling by no power of two, and doing twice what changes nothing the second time. */
export const foldFloatCall: Fold = (call, { analyses: { body }, facts }) => {
  const name = nameOf(call),
    [value, exponent] = call.operands;
  const isIdle =
    name === 'canonicalize' || name === 'arithmetic.fence'
      ? nameOf(value) === name
      : name === 'ldexp'
        ? constantIn(exponent) === 0n || isZero(exponent) || (floatClassesOf(value, facts) & ~(FLOAT_CLASSES.zero | ninf | pinf)) === 0
        : name === 'powi' && integerIn(exponent)?.bits === 1n;
  if (isIdle && !isStrict(body)) return replaced(RULES['float-idle'], call, value);
  return name === 'powi' && isZero(exponent)
    ? replaced(RULES['float-idle'], call, evaluateRefining(call, [zero(call.type), exponent as Constant], body))
    : undefined;
};

/** Every float operation is asked, so the search starts part of the way down. */
const SOLE_VALUE_DEPTH = 4;
const SOLE_VALUES = new Map<number, number>([
  [ninf, -Infinity],
  [nzero, -0],
  [pzero, 0],
  [pinf, Infinity],
]);

export const foldSoleFloat: Fold = (instruction, { analyses, facts }) => {
  const { type } = instruction,
    { format } = type.scalar;
  if (
    format === undefined ||
    !fitsInNumber(format) ||
    (instruction.op === Op.Call && !isRemovable(instruction)) ||
    isStrict(analyses.body)
  ) {
    return undefined;
  }
  const value = SOLE_VALUES.get(floatClassesOf(instruction, facts, SOLE_VALUE_DEPTH));
  return value === undefined ? undefined : replaced(RULES['float-one-value'], instruction, float(type, numberToFloat(format, value)));
};

const MOST_DEPTH = 4;

/** A simpler value that is the same wherever `value` is in one of the classes that matter. */
function withinClasses(value: Value, wanted: number, facts: ValueFacts, depth: number): Value | undefined {
  if (!isLocal(value) || depth > MOST_DEPTH) return undefined;
  const { op, type, operands } = value,
    classes = floatClassesOf(value, facts) & wanted,
    sole = SOLE_VALUES.get(classes);
  if (classes === 0) return poison(type);
  if (sole !== undefined) return float(type, numberToFloat(type.scalar.format!, sole));
  const within = (index: number, inner: number): Value => withinClasses(operands[index], inner, facts, depth + 1) ?? operands[index];
  const rebuilt = (parts: Value[]): Value | undefined =>
    value.useCount === 1 && parts.some((part, i) => part !== operands[i]) ? copyWith(value, parts) : undefined;
  if (value.flags & Flag.Nsz) return undefined;
  if (op === Op.FNeg) return rebuilt([within(0, negatedClasses(wanted))]);
  if (nameOf(value) === 'fabs') return rebuilt([within(0, beneathSign({ value, classes: wanted }).classes | (wanted & NAN)), operands[1]]);
  if (op !== Op.Select) return undefined;
  const useless = [1, 2].find(arm => (floatClassesOf(operands[arm], facts) & wanted) === 0);
  return useless === undefined ? rebuilt([operands[0], within(1, wanted), within(2, wanted)]) : operands[3 - useless];
}

export const foldReturnedFloat: Fold = (ret, { analyses, facts }) => {
  if (ret.operands.length === 0) return undefined;
  const { body } = analyses,
    value = ret.operands[0],
    { format } = value.type.scalar;
  const excluded = format && fitsInNumber(format) && findAttribute(body.definition.resultAttributes, 'nofpclass')?.numbers![0];
  if (!excluded || !keepsSubnormals(body)) return undefined;
  // Arithmetic may turn one kind of NaN into the other.
  const wanted = ALL & ~excluded,
    simpler = withinClasses(value, wanted & NAN ? wanted | NAN : wanted, facts, 0);
  return simpler && found(RULES['float-excluded-class'], ret, setOperand(ret, 0, simpler));
};

/** A boolean that is true just where `value` is in one of the classes. */
interface ClassTest {
  readonly value: Value;
  readonly classes: number;
}

const nameOf = (value: Value): string | undefined => (isLocal(value) ? intrinsicOf(value)?.name : undefined);

/** The same test on what a negation or an absolute value was taken of. */
function beneathSign({ value, classes }: ClassTest): ClassTest {
  if (value.op === Op.FNeg) return { value: value.operands[0], classes: negatedClasses(classes) };
  const magnitudes = classes & ~(pzero - 1 - NAN);
  return nameOf(value) === 'fabs' ? { value: value.operands[0], classes: magnitudes | negatedClasses(magnitudes) } : { value, classes };
}

function classTestIn(test: Value): ClassTest | undefined {
  const [value, other] = test.operands;
  if (nameOf(test) === 'is.fpclass') return beneathSign({ value, classes: Number(integerIn(other)?.bits ?? 0) & ALL });
  if (test.op !== Op.FCmp || !isConstant(other) || scalarOf(other).op !== Op.Float) return undefined;
  const { predicate } = test as Instruction,
    classes = classesWhere(value, predicate, value, other);
  return classes & classesWhere(value, predicate ^ 15, value, other) ? undefined : beneathSign({ value, classes });
}

/** One comparison if there is one, since that is the cheaper; otherwise `is.fpclass`. */
function newClassTest({ value, classes }: ClassTest, result: Instruction): Value {
  const { type } = value;
  if (classes === 0 || classes === ALL) return boolean(result.type, classes !== 0);
  for (const bound of [0, Infinity, -Infinity].map(number => float(type, numberToFloat(type.scalar.format!, number)))) {
    for (let predicate = 1; predicate < 15; predicate++) {
      if (classesWhere(value, predicate, value, bound) === classes) return newComparison(Op.FCmp, predicate, value, bound);
    }
  }
  return newIntrinsicCall('is.fpclass', result.type, [value, integer(type.table.integer(32), classes)]);
}

function joinedTest({ op, operands }: Instruction): ClassTest | undefined {
  const a = classTestIn(operands[0]);
  if (a === undefined) return undefined;
  if (op === Op.Xor && integerIn(operands[1])?.bits === 1n) return { ...a, classes: ALL & ~a.classes };
  const isAnd = op === Op.And || (op === Op.Select && isZero(operands[2]));
  const isOr = op === Op.Or || (op === Op.Select && integerIn(operands[1])?.bits === 1n);
  const b = isAnd || isOr || op === Op.Xor ? classTestIn(operands[op === Op.Select && !isAnd ? 2 : 1]) : undefined;
  if (b?.value !== a.value) return undefined;
  return { ...a, classes: isAnd ? a.classes & b.classes : isOr ? a.classes | b.classes : a.classes ^ b.classes };
}

/** For `is.fpclass`, and for logic on tests of one value. */
export const foldClassTests: Fold = (instruction, { analyses, facts }) => {
  const { op, type } = instruction,
    { body } = analyses;
  if (type.scalar !== type.table.boolean) return undefined;
  // Where subnormals count as zero, a comparison and a class test disagree.
  if (!keepsSubnormals(body)) return undefined;
  const test = op === Op.Call ? classTestIn(instruction) : joinedTest(instruction);
  if (test === undefined || shapedLike(test.value.type, type.scalar) !== type) return undefined;
  const possible = floatClassesOf(test.value, facts),
    met = possible & test.classes;
  if (met === 0 || met === possible)
    return decidedBy(replaced(RULES['float-class-decides'], instruction, boolean(type, met !== 0)), [test.value]);
  if (!fitsInNumber(test.value.type.scalar.format!) || isStrict(body)) return undefined;
  const result = newClassTest(test, instruction);
  return savingOf(instruction, result) > 0 ? replaced(RULES['float-class-test'], instruction, result) : undefined;
};

export const foldLogicOnClassTests = withFirstOperand(op => op === Op.FCmp || op === Op.Call, foldClassTests);
