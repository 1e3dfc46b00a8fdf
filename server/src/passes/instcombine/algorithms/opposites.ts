/** Moves a complement or a negation into operands that absorb it. */
import { invertedPredicate } from '../../../analysis/facts/conditions';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { integer, isZero } from '../../../ir/constants';
import { Op } from '../../../ir/opcodes';
import { type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { newComparison } from '../../../rewrite/build';
import {
  binary,
  choice,
  comparison,
  complement,
  complemented,
  constantIn,
  hasOneUse,
  intrinsic,
  isNumeric,
  resized,
  withConstant,
} from '../build';
import { ifCheaper } from '../cost';

const MOST_DEPTH = 4;
const OPPOSITES = { smin: 'smax', smax: 'smin', umin: 'umax', umax: 'umin' } as const;

const ifConstant = (value: Value): Value | undefined => (isConstant(value) ? value : undefined);

/** `~value` in no more instructions than `value` takes. */
function inverted(value: Value, depth: number): Value | undefined {
  if (isConstant(value)) return ifConstant(complement(value));
  return complemented(value) ?? (hasOneUse(value) && depth < MOST_DEPTH ? invertedOperation(value, depth + 1, false) : undefined);
}

/** With `mayComplement`, one operand may get a complement of its own, if the other absorbs one. */
function invertedOperation(instruction: Instruction, depth: number, mayComplement: boolean): Value | undefined {
  const {
    op,
    operands: [a, b, c],
    type,
  } = instruction;
  const both = (x: Value, y: Value, combine: (x: Value, y: Value) => Value): Value | undefined => {
    const first = inverted(x, depth),
      second = first === undefined && !mayComplement ? undefined : inverted(y, depth);
    if (first !== undefined && second !== undefined) return combine(first, second);
    return mayComplement && (first ?? second) !== undefined ? combine(first ?? complement(x), second ?? complement(y)) : undefined;
  };
  const through = (x: Value, combine: (x: Value) => Value): Value | undefined => {
    const opposite = inverted(x, depth);
    return opposite && combine(opposite);
  };
  switch (op) {
    case Op.ICmp:
    case Op.FCmp:
      return newComparison(op, invertedPredicate(op, instruction.predicate), a, b, instruction.flags);
    case Op.And:
    case Op.Or:
      return both(a, b, (x, y) => binary(op === Op.And ? Op.Or : Op.And, x, y));
    case Op.Xor:
      return through(b, y => binary(op, a, y)) ?? through(a, x => binary(op, x, b));
    case Op.Add:
      return through(a, x => binary(Op.Sub, x, b)) ?? through(b, y => binary(Op.Sub, y, a));
    case Op.Sub:
      return through(a, x => binary(Op.Add, b, x));
    case Op.AShr:
      return through(a, x => binary(op, x, b));
    case Op.SExt:
    case Op.Trunc:
      return through(a, x => resized(x, type, Op.SExt));
    case Op.Select: {
      // A logical `and` or `or` keeps its form.
      const condition = type === a.type && (isConstant(b) || isConstant(c)) ? inverted(a, depth) : undefined;
      return both(b, c, (x, y) => (condition === undefined ? choice(a, x, y) : choice(condition, y, x)));
    }
  }
  const name = intrinsicOf(instruction)?.name;
  return name !== undefined && name in OPPOSITES
    ? both(a, b, (x, y) => intrinsic(OPPOSITES[name as keyof typeof OPPOSITES], x, y))
    : undefined;
}

function containsComplement(value: Value, depth: number): boolean {
  const { op, operands } = value;
  if (op === Op.Xor && complemented(value) !== undefined) return true;
  if (depth === 3 || !isNumeric(op) || (depth > 0 && !hasOneUse(value))) return false;
  for (let i = 0; i < operands.length; i++) if (isLocal(operands[i]) && containsComplement(operands[i], depth + 1)) return true;
  return false;
}

function withFewerComplements(root: Instruction): Value | undefined {
  const operand = complemented(root),
    {
      op,
      operands: [a, b, c],
    } = root;
  if (operand !== undefined) return isLocal(operand) ? invertedOperation(operand, 0, true) : undefined;
  if (op === Op.ICmp || op === Op.Sub) {
    const x = inverted(a, 0),
      y = x && inverted(b, 0);
    return y && (op === Op.Sub ? binary(op, y, x!) : comparison(root.predicate, y, x!));
  }
  const condition = op === Op.Select ? inverted(a, 0) : undefined,
    swapped = condition && ifCheaper(root, choice(condition, c, b));
  const opposite = swapped === undefined ? invertedOperation(root, 0, false) : undefined;
  return swapped ?? (opposite && complement(opposite));
}

export const withComplementsAbsorbed = (instruction: Instruction): Value | undefined =>
  containsComplement(instruction, 0) ? ifCheaper(instruction, withFewerComplements(instruction)) : undefined;

/** `-value` in no more instructions than `value` takes. */
function negated(value: Value, depth: number): Value | undefined {
  const {
      op,
      operands: [a, b, c],
      type,
    } = value,
    width = type.scalar.bits;
  if (isConstant(value)) return ifConstant(binary(Op.Sub, integer(type, 0), value));
  if (op === Op.Sub && isZero(a)) return b;
  if (!hasOneUse(value) || depth === MOST_DEPTH) return undefined;
  const through = (x: Value, combine: (x: Value) => Value | undefined): Value | undefined => {
    const opposite = negated(x, depth + 1);
    return opposite && combine(opposite);
  };
  switch (op) {
    case Op.Sub:
      return binary(op, b, a);
    case Op.Add:
      return through(a, x => binary(Op.Sub, x, b)) ?? through(b, y => binary(Op.Sub, y, a));
    case Op.Mul:
      return through(b, y => binary(op, a, y)) ?? through(a, x => binary(op, x, b));
    case Op.Shl:
      return (
        through(a, x => binary(op, x, b)) ?? ((constantIn(b) ?? width) < width ? withConstant(Op.Mul, a, -1n << constantIn(b)!) : undefined)
      );
    case Op.Xor:
      return complemented(value) && withConstant(Op.Add, a, 1);
    case Op.AShr:
    case Op.LShr:
      return constantIn(b) === BigInt(width - 1) ? binary(op === Op.AShr ? Op.LShr : Op.AShr, a, b) : undefined;
    case Op.ZExt:
    case Op.SExt:
      return a.type.scalar.bits === 1 ? resized(a, type, op === Op.ZExt ? Op.SExt : Op.ZExt) : undefined;
    case Op.Trunc:
      return through(a, x => resized(x, type));
    case Op.Select:
      return through(b, x => through(c, y => choice(a, x, y)));
    default:
      return undefined;
  }
}

export function withNegationAbsorbed(instruction: Instruction): Value | undefined {
  const [a, b] = instruction.operands,
    opposite = isLocal(b) ? negated(b, 0) : undefined;
  return ifCheaper(instruction, opposite && (isZero(a) ? opposite : binary(Op.Add, opposite, a)));
}
