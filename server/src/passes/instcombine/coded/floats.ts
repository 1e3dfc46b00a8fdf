/** What follows from the classes that floats may be in. */
import { intrinsicOf, isRemovable } from '../../../analysis/effects';
import { isStrict, keepsSubnormals } from '../../../analysis/evaluate-floats';
import { allowedBy, classesWhere, floatClassesOf, negatedClasses, outcomesOfClasses } from '../../../analysis/float-classes';
import { ValueFacts } from '../../../analysis/value-facts';
import { FLOAT_CLASSES } from '../../../ir/attributes';
import { boolean, float, integer, integerIn, isZero, scalarOf } from '../../../ir/constants';
import { fitsInNumber, numberToFloat } from '../../../ir/floats';
import { Op, Outcome } from '../../../ir/opcodes';
import { TypeKind, shapedLike } from '../../../ir/types';
import { type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { newComparison, newIntrinsicCall } from '../../../rewrite/build';
import { savingOf } from '../build';
import { evidenceOf } from '../fold';
import { type Fold, replaced, valueRule } from './declare';

const DECIDED = valueRule('float-class-decides', 'the classes that its operands can be in leave one answer');
const ONE_VALUE = valueRule('float-one-value', 'it can be in only one class, which has only one value');
const CLASS_TEST = valueRule('float-class-test', 'one test of the class says all of this');

const { nan: NAN, all: ALL, ninf, nzero, pzero, pinf } = FLOAT_CLASSES;

export const foldFloatComparison: Fold = (comparison, analyses) => {
  const { operands: [left, right], predicate, flags, type } = comparison, facts = new ValueFacts(analyses).at(comparison);
  const [a, b] = [left, right].map(operand => floatClassesOf(operand, facts) & allowedBy(flags));
  const outcomes = outcomesOfClasses(a, b) & (left === right ? Outcome.Equal | Outcome.Unordered : ~0), met = predicate & outcomes;
  return met === 0 || met === outcomes ? replaced(DECIDED, comparison, boolean(type, met !== 0), evidenceOf(facts)) : undefined;
};

/** Every float operation is asked, so the search starts part of the way down. */
const SOLE_VALUE_DEPTH = 4;
const SOLE_VALUES = new Map<number, number>([[ninf, -Infinity], [nzero, -0], [pzero, 0], [pinf, Infinity]]);

export const foldSoleFloat: Fold = (instruction, analyses) => {
  const { type } = instruction, { format } = type.scalar;
  if (format === undefined || !fitsInNumber(format) || (instruction.op === Op.Call && !isRemovable(instruction)) || isStrict(analyses.body)) return undefined;
  const facts = new ValueFacts(analyses).at(instruction), value = SOLE_VALUES.get(floatClassesOf(instruction, facts, SOLE_VALUE_DEPTH));
  return value === undefined ? undefined : replaced(ONE_VALUE, instruction, float(type, numberToFloat(format, value)), evidenceOf(facts));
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
  const { predicate } = test as Instruction, classes = classesWhere(value, predicate, value, other);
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
  const isAnd = op === Op.And || (op === Op.Select && isZero(operands[2])), isOr = op === Op.Or || (op === Op.Select && integerIn(operands[1])?.bits === 1n);
  const b = isAnd || isOr || op === Op.Xor ? classTestIn(operands[op === Op.Select && !isAnd ? 2 : 1]) : undefined;
  return b?.value === a.value ? { ...a, classes: isAnd ? a.classes & b.classes : isOr ? a.classes | b.classes : a.classes ^ b.classes } : undefined;
}

/** For `is.fpclass`, and for logic on tests of one value. */
export const foldClassTests: Fold = (instruction, analyses) => {
  const { op, type, operands: [first] } = instruction, { body } = analyses;
  if (type.scalar !== type.table.boolean || (first.op !== Op.FCmp && first.op !== Op.Call && first.type.scalar.kind !== TypeKind.Float)) return undefined;
  // Where subnormals count as zero, a comparison and a class test disagree.
  if (!keepsSubnormals(body)) return undefined;
  const test = op === Op.Call ? classTestIn(instruction) : joinedTest(instruction);
  if (test === undefined || shapedLike(test.value.type, type.scalar) !== type) return undefined;
  const facts = new ValueFacts(analyses).at(instruction), possible = floatClassesOf(test.value, facts), met = possible & test.classes;
  if (met === 0 || met === possible) return replaced(DECIDED, instruction, boolean(type, met !== 0), evidenceOf(facts));
  if (!fitsInNumber(test.value.type.scalar.format!) || isStrict(body)) return undefined;
  const result = newClassTest(test, instruction);
  return savingOf(instruction, result) > 0 ? replaced(CLASS_TEST, instruction, result) : undefined;
};
