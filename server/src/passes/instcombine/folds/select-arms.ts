/** Works out each choice of a `select` by itself. */
import { inputsOf, isDefinite, lanesOf } from '../../../analysis/evaluate/evaluate';
import { isNeverPoison } from '../../../analysis/facts/definedness';
import { aggregate, boolean, integer, isZero } from '../../../ir/constants';
import { Flag, INTEGER_PREDICATES, Op, isDivision, isIntegerBinary } from '../../../ir/opcodes';
import { TypeKind } from '../../../ir/types';
import { type Constant, type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { isNew, newInstruction } from '../../../rewrite/rewrite';
import { Effect } from '../../finding';
import { simplified } from '../algorithms/simplify';
import { isArithmetic, substituted } from '../algorithms/substitute';
import { choice, evaluated, hasOneUse, isWellTyped, withInputs } from '../build';
import { savingOf } from '../cost';
import { type Combiner, type Fold, replaced, rules, withOperand } from '../rule';
import { RULES as SELECT_RULES } from './selects';

export const RULES = rules({
  'into-select': {
    reason: 'the operation simplifies on each choice of the `select`',
    example: ['%k = select i1 %c, i32 2, i32 5', '%r = udiv i32 100, %k', 'ret i32 %r'],
  },
  'into-one-choice': {
    reason: 'the comparison is known for one choice of the `select`',
    effect: Effect.Canonicalises,
    example: ['%k = select i1 %c, i32 0, i32 %x', '%r = icmp eq i32 %k, 0', 'ret i1 %r'],
  },
  'select-substitute': {
    reason: 'the condition tells the value of the variable in one choice',
    example: ['%e = icmp eq i32 %x, 3', '%m = mul i32 %x, %x', '%r = select i1 %e, i32 9, i32 %m', 'ret i32 %r'],
  },
});

function inChoice(value: Value, condition: Value, isTrue: boolean): Value {
  if (value === condition) return boolean(value.type, isTrue);
  if (value.operands[0] !== condition) return value;
  if (value.op === Op.Select) return value.operands[isTrue ? 1 : 2];
  return value.op === Op.ZExt || value.op === Op.SExt ? integer(value.type, !isTrue ? 0 : value.op === Op.ZExt ? 1 : -1) : value;
}

const pushIntoSelect: Fold = (root, combiner) => {
  if (!isArithmetic(root)) return undefined;
  const inputs = inputsOf(root)!,
    { facts } = combiner;
  for (const select of inputs) {
    if (select.op !== Op.Select || isConstant(select.operands[0])) continue;
    const [condition] = select.operands;
    // An outer `select` hides the poison of the choice that it does not take.
    const isGuarded = root.op === Op.Select && select !== root.operands[0] && condition !== root.operands[0];
    if (isGuarded && !isNeverPoison(condition, facts)) continue;
    const choices = [true, false].map(isTrue =>
      withInputs(
        root,
        inputs.map(input => inChoice(input, condition, isTrue)),
        root.flags,
      ),
    );
    const [first, second] = choices.map(part => simplified(part, combiner));
    if (first === undefined && second === undefined) continue;
    const result = newInstruction(Op.Select, root.type, [condition, first ?? choices[0], second ?? choices[1]]);
    if (!isWellTyped(result)) continue;
    if (first !== undefined && second !== undefined) {
      const simplest = simplified(result, combiner) ?? result;
      if (!isNew(simplest) || (isConstant(first) && isConstant(second)) || savingOf(root, result) > 0) {
        return replaced(RULES['into-select'], root, simplest);
      }
    } else if (!isDivision(root.op) && root.op !== Op.Select) {
      const saving = savingOf(root, result);
      if (saving > 0) return replaced(RULES['into-select'], root, result);
      if (saving === 0 && root.op === Op.ICmp) return replaced(RULES['into-one-choice'], root, result);
    }
  }
  return undefined;
};

/** Fast-math flags let an operation give other values than the exact one. */
const exactly = (part: Instruction): Value | undefined =>
  (part.type.scalar.kind === TypeKind.Float && part.flags & Flag.Fast) || !isConstant(evaluated(part)) ? undefined : evaluated(part);

/** Whether `address` is `pointer` plus a multiple of `index`. Before LLVM 17, even adding zero `inbounds` could give poison. */
const isIndexedBy = (address: Value, pointer: Value, index: Value): boolean =>
  address.op === Op.GetElementPtr &&
  (address as Instruction).flags === 0 &&
  address.operands.every((operand, i) => (i === 0 ? operand === pointer : operand === index || isZero(operand)));

/** A `select` between two vectors that agree wherever neither is poison. */
function mergedLanes({ type, operands }: Instruction): Value | undefined {
  const [yes, no] = [1, 2].map(arm => lanesOf(operands[arm] as Constant));
  if (yes === undefined || no === undefined) return undefined;
  const lanes = yes.map((lane, i) => (lane.op === Op.Poison ? no[i] : no[i].op === Op.Poison || no[i] === lane ? lane : undefined));
  return lanes.every(lane => lane !== undefined) ? aggregate(type, lanes) : undefined;
}

function underEquality(select: Instruction, combiner: Combiner): Value | undefined {
  const [condition] = select.operands,
    {
      predicate,
      operands: [x, y],
    } = condition as Instruction;
  const isEqual = predicate === INTEGER_PREDICATES.eq,
    equalArm = select.operands[isEqual ? 1 : 2],
    otherArm = select.operands[isEqual ? 2 : 1];
  // Equal pointers may still differ in what they may access.
  if ((!isEqual && predicate !== INTEGER_PREDICATES.ne) || x.type.scalar.kind !== TypeKind.Integer || isConstant(x)) return undefined;
  if ((x.type.kind === TypeKind.Vector) !== (select.type.kind === TypeKind.Vector) || (isConstant(y) && !isDefinite(y))) return undefined;
  if (isZero(y) && isIndexedBy(otherArm, equalArm, x)) return otherArm;
  const refined = (from: Value, to: Value): Value => substituted(equalArm, from, to, 0, part => simplified(part, combiner)) ?? equalArm;
  const known = refined(x, y);
  if (known === otherArm || (isLocal(y) && refined(y, x) === otherArm)) return otherArm;
  if (!isConstant(y)) return undefined;
  // The other choice takes over a case that it was not chosen for, so it must give just that value there, and not poison.
  const other = substituted(otherArm, x, y, 0, exactly);
  if (other === known && isDefinite(known) && (select.flags & Flag.Fast) === 0) return otherArm;
  const unflagged =
    hasOneUse(otherArm) && isIntegerBinary(otherArm.op) && otherArm.flags !== 0 ? withInputs(otherArm, otherArm.operands) : undefined;
  if (unflagged !== undefined && isDefinite(known) && substituted(unflagged, x, y, 0, exactly) === known) return unflagged;
  return known === equalArm || !hasOneUse(equalArm) || equalArm === x
    ? undefined
    : isEqual
      ? choice(condition, known, otherArm)
      : choice(condition, otherArm, known);
}

export const foldOperationOnSelect = withOperand(op => op === Op.Select, pushIntoSelect);

export const foldSelectArms: Fold = (root, combiner) => {
  if (root.type.kind === TypeKind.Vector && isConstant(root.operands[1]) && isConstant(root.operands[2])) {
    const merged = mergedLanes(root);
    if (merged !== undefined) return replaced(SELECT_RULES['select-poison'], root, merged);
  }
  const isOnComparison = root.operands[0].op === Op.ICmp;
  return (
    replaced(RULES['select-substitute'], root, isOnComparison ? underEquality(root, combiner) : undefined) ?? pushIntoSelect(root, combiner)
  );
};
