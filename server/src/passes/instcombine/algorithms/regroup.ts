/** Rearranges an expression by the associative and distributive laws, where a part then simplifies. */
import { hasUndefLane } from '../../../analysis/facts/definedness';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { Op, isIntegerBinary } from '../../../ir/opcodes';
import { type Instruction, type Value, isConstant } from '../../../ir/values';
import { newInstruction } from '../../../rewrite/rewrite';
import { hasOneUse, withInputs } from '../build';
import { ifCheaper } from '../cost';
import type { Combiner } from '../rule';
import { simplified } from './simplify';

const MOST_TERMS = 8;

function termsOf(value: Value, root: Instruction, terms: Value[] = [], depth = 0): Value[] {
  const isSameOperation = value.op === root.op && hasOneUse(value) && intrinsicOf(value) === intrinsicOf(root);
  if (!isSameOperation || depth + terms.length >= MOST_TERMS) terms.push(value);
  else for (const operand of value.operands.slice(0, 2)) termsOf(operand, root, terms, depth + 1);
  return terms;
}

const areRelated = (a: Value, b: Value): boolean =>
  a === b ||
  (isConstant(a) && isConstant(b)) ||
  (isIntegerBinary(a.op) && a.operands[0] === b) ||
  (isIntegerBinary(b.op) && b.operands[0] === a);

/** For an operation that is associative and commutative. */
export function reassociated(root: Instruction, combiner: Combiner): Value | undefined {
  const [a, b] = root.operands;
  if (a.op !== root.op && b.op !== root.op) return undefined;
  const left = termsOf(a, root),
    right = termsOf(b, root);
  for (const [i, x] of left.entries()) {
    for (const [j, y] of right.entries()) {
      const merged = areRelated(x, y) ? simplified(withInputs(root, [x, y]), combiner) : undefined;
      if (merged === undefined) continue;
      const result = [...left.toSpliced(i, 1), ...right.toSpliced(j, 1), merged].reduce((all, term) => withInputs(root, [all, term]));
      const cheaper = ifCheaper(root, result);
      if (cheaper !== undefined) return cheaper;
    }
  }
  return undefined;
}

/** The operations over which each distributes, when its second operand is a constant. */
const DISTRIBUTES_OVER: Partial<Record<Op, readonly Op[]>> = {
  [Op.And]: [Op.Or, Op.Xor],
  [Op.Or]: [Op.And],
  [Op.Mul]: [Op.Add, Op.Sub],
  [Op.Shl]: [Op.Add, Op.Sub, Op.And, Op.Or, Op.Xor],
  [Op.LShr]: [Op.And, Op.Or, Op.Xor],
  [Op.AShr]: [Op.And, Op.Or, Op.Xor],
};

export function distributed(root: Instruction, combiner: Combiner): Value | undefined {
  const [inner, constant] = root.operands;
  if (!isConstant(constant) || hasUndefLane(constant) || !hasOneUse(inner) || !DISTRIBUTES_OVER[root.op]?.includes(inner.op)) {
    return undefined;
  }
  if (!inner.operands.some(({ op }) => isIntegerBinary(op))) return undefined;
  const parts = inner.operands.map(operand => {
    const part = withInputs(root, [operand, constant]);
    return simplified(part, combiner) ?? combiner.matcher.shorten(part) ?? part;
  });
  const whole = newInstruction(inner.op, root.type, parts);
  return ifCheaper(root, simplified(whole, combiner) ?? whole);
}
