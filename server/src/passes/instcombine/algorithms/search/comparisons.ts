/** The comparisons that meet a boolean goal. */
import { integerComparison } from '../../../../analysis/evaluate/integers';
import { maskOf } from '../../../../analysis/facts/known-bits';
import { modulusOf } from '../../../../analysis/facts/range';
import { integer } from '../../../../ir/constants';
import { INTEGER_PREDICATES, Op } from '../../../../ir/opcodes';
import type { Value } from '../../../../ir/values';
import { comparison, withConstant } from '../../build';
import type { Goal } from './goal';
import type { Operand } from './building-blocks';

const { eq, ne, ult, ugt, slt, sgt } = INTEGER_PREDICATES,
  PREDICATES = Object.values(INTEGER_PREDICATES);

const against = (predicate: number, value: Value, bound: bigint): Value => comparison(predicate, value, integer(value.type, bound));

export function* comparisonsOfTwo(goal: Goal, a: Operand, b: Operand): Generator<Value> {
  for (const predicate of PREDICATES) {
    const isMet = goal.every(i => {
      const x = a.at(i),
        y = b.at(i);
      return x !== undefined && y !== undefined && integerComparison(predicate, 0, a.width, x, y) === (goal.value(i) === 1n);
    });
    if (isMet) yield comparison(predicate, a.build(), b.build());
  }
}

/** The operand's values where the goal is false, and where it is true. Undefined if it cannot tell those apart. */
function sidesOf(goal: Goal, operand: Operand): [bigint[], bigint[]] | undefined {
  const sides: [bigint[], bigint[]] = [[], []];
  const isSplit = goal.every(i => {
    const sample = operand.at(i),
      side = Number(goal.value(i));
    return sample !== undefined && !sides[1 - side].includes(sample) && sides[side].push(sample) > 0;
  });
  return isSplit && sides[0].length > 0 && sides[1].length > 0 ? sides : undefined;
}

const least = (values: readonly bigint[]): bigint => values.reduce((a, b) => (a < b ? a : b));
const greatest = (values: readonly bigint[]): bigint => values.reduce((a, b) => (a > b ? a : b));

/** One `icmp` with a constant. */
export function* thresholds(goal: Goal, operand: Operand): Generator<Value> {
  const [no, yes] = sidesOf(goal, operand) ?? [];
  if (no === undefined || yes === undefined) return;
  if (yes.every(value => value === yes[0])) yield against(eq, operand.build(), yes[0]);
  if (no.every(value => value === no[0])) yield against(ne, operand.build(), no[0]);
  for (const sign of [0n, modulusOf(operand.width - 1)]) {
    const inside = yes.map(value => value ^ sign),
      outside = no.map(value => value ^ sign);
    if (greatest(inside) < least(outside)) yield against(sign ? slt : ult, operand.build(), (greatest(inside) + 1n) ^ sign);
    if (least(inside) > greatest(outside)) yield against(sign ? sgt : ugt, operand.build(), (least(inside) - 1n) ^ sign);
  }
}

/** An `icmp` with a constant, after an offset or a mask. */
export function* windows(goal: Goal, operand: Operand): Generator<Value> {
  const [no, yes] = sidesOf(goal, operand) ?? [];
  if (no === undefined || yes === undefined) return;
  const all = maskOf(operand.width),
    offsets = yes.map(value => (value - no[0]) & all),
    low = least(offsets);
  const size = greatest(offsets) - low + 1n;
  const first = (low + no[0]) & all;
  if (no.every(value => ((value - first) & all) >= size)) yield against(ult, withConstant(Op.Add, operand.build(), -first), size);
  for (const [predicate, inside, outside] of [
    [eq, yes, no],
    [ne, no, yes],
  ] as const) {
    const mask = inside.reduce((agreed, value) => agreed & ~(value ^ inside[0]), all),
      bits = inside[0] & mask;
    if (mask !== all && outside.every(value => (value & mask) !== bits)) {
      yield against(predicate, withConstant(Op.And, operand.build(), mask), bits);
    }
  }
}
