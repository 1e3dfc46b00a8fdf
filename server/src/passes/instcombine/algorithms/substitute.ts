/** What an expression comes to where an equality tells the value of a variable. */
import { inputsOf, isDefinite } from '../../../analysis/evaluate/evaluate';
import { makesPromises } from '../../../analysis/facts/definedness';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { newInstruction } from '../../../ir/build';
import { boolean, integer, integerIn, isZero, zero } from '../../../ir/constants';
import { INTEGER_PREDICATES, Op, isEquality, isPointerCast } from '../../../ir/opcodes';
import { isInteger } from '../../../ir/types';
import { type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { isNumeric, withInputs } from '../build';
import type { Combiner } from '../rule';
import { isLaneWiseCall } from './lanes';
import { simplified } from './simplify';

const MOST_DEPTH = 3;

/** Whether it computes a number from its inputs alone, and lane by lane if they are vectors. */
export const isArithmetic = (instruction: Instruction): boolean =>
  instruction.op === Op.Call
    ? instruction.type.scalar.bits > 0 && isLaneWiseCall(instruction)
    : isNumeric(instruction.op) && !isPointerCast(instruction.op) && instruction.op !== Op.BitCast;

/** Where `value` tells whether a product with `factor` overflows, the other factor. */
function otherFactorIn(value: Value, factor: Value): Value | undefined {
  const [call] = value.operands;
  if (value.op !== Op.ExtractValue || (value as Instruction).detail!.indices[0] !== 1 || !isLocal(call)) return undefined;
  const isProduct = intrinsicOf(call)?.name.endsWith('mul.with.overflow') === true && call.operands.includes(factor);
  return isProduct ? call.operands[call.operands[0] === factor ? 1 : 0] : undefined;
}

/** `value` with `from` replaced by `to`, if `finish` leaves no new instruction in it. */
export function substituted(
  value: Value,
  from: Value,
  to: Value,
  depth: number,
  finish: (part: Instruction) => Value | undefined,
): Value | undefined {
  if (value === from) return to;
  if (value.op === Op.PtrToInt && value.operands[0] === from && isZero(to)) return zero(value.type);
  const otherFactor = isZero(to) ? otherFactorIn(value, from) : undefined;
  // The other factor may be poison, so it is for `finish` to say whether the product may be taken for zero.
  if (otherFactor !== undefined) return finish(newInstruction(Op.Mul, to.type, [otherFactor, to])) && boolean(value.type, false);
  if (!isLocal(value) || depth === MOST_DEPTH || !isArithmetic(value) || makesPromises(value)) return value;
  const inputs = inputsOf(value)!,
    changed = inputs.map(input => substituted(input, from, to, depth + 1, finish) ?? input);
  return changed.every((input, i) => input === inputs[i]) ? value : finish(withInputs(value, changed, value.flags));
}

/** Whether the expression reads some variable other than `x` twice. Were that undef, simplifying would choose a value for it. */
function readsOtherTwice(value: Value, x: Value, read: Value[], depth: number): boolean {
  if (value === x || (isConstant(value) && isDefinite(value))) return false;
  if (isConstant(value) || read.includes(value)) return true;
  read.push(value);
  return (
    isLocal(value) &&
    depth < MOST_DEPTH &&
    isArithmetic(value) &&
    inputsOf(value)!.some(input => readsOtherTwice(input, x, read, depth + 1))
  );
}

/** For an `and` or an `or` of `x == C` or `x != C` with a test whose result is known for that `x`. */
export function logicUnderEquality({ op, operands, type }: Instruction, combiner: Combiner): Value | undefined {
  if (type.scalar !== type.table.boolean) return undefined;
  const deciding = op === Op.Or ? 1n : 0n;
  for (let i = 0; i < 2; i++) {
    const equality = operands[i] as Instruction,
      other = operands[1 - i];
    if (equality.op !== Op.ICmp || !isEquality(equality.predicate)) continue;
    const [x, y] = equality.operands;
    if (isConstant(x) || (isInteger(x.type) ? integerIn(y) === undefined : !isZero(y))) continue;
    const known = integerIn(substituted(other, x, y, 0, part => simplified(part, combiner)) ?? other)?.bits;
    if (known === undefined) continue;
    const matters = (equality.predicate === INTEGER_PREDICATES.eq) === (op === Op.And);
    // The other operand matters either only where `x` is `C`, or only where it is not.
    if (matters) return known === deciding ? integer(type, deciding) : equality;
    if (known === deciding && !readsOtherTwice(other, x, [], 0)) return other;
  }
  return undefined;
}
