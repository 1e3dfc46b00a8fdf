/** The single operations that meet a goal, of the kinds that say too little about their operands to work back from. */
import { integerBinary, integerIntrinsic } from '../../../../analysis/evaluate/integers';
import { boolean, integer } from '../../../../ir/constants';
import type { IntrinsicName } from '../../../../ir/intrinsics';
import { Op } from '../../../../ir/opcodes';
import { isInteger } from '../../../../ir/types';
import { type Value, isConstant } from '../../../../ir/values';
import { newIntrinsicCall } from '../../../../rewrite/build';
import { binary, intrinsic } from '../../build';
import type { Goal } from './goal';
import type { Operand, BuildingBlocks, Part } from './building-blocks';

export const PICKS = ['umin', 'umax', 'smin', 'smax'] as const;
const SATURATING = ['usub.sat', 'uadd.sat', 'ssub.sat', 'sadd.sat'] as const;

function fits(goal: Goal, operation: Op | IntrinsicName, a: Operand, b: Operand, c = b): boolean {
  return goal.every(i => {
    const x = a.at(i),
      y = b.at(i),
      z = c.at(i);
    if (x === undefined || y === undefined || z === undefined) return false;
    return goal.isMetAt(
      i,
      typeof operation === 'string' ? integerIntrinsic(operation, a.width, [x, y, z]) : integerBinary(operation, 0, a.width, x, y),
    );
  });
}

const fixed = ({ type, width, all }: Goal, bits: bigint): Operand => ({ width, at: () => bits & all, build: () => integer(type, bits) });

/** Only where the low bits do not matter is a sum not found by working back. */
export function* sums(goal: Goal, blocks: BuildingBlocks): Generator<Value> {
  if (!goal.every(i => (goal.care(i) & 1n) === 0n)) return;
  for (const a of blocks.variablesOf(goal.type)) {
    for (const b of blocks.partsOf(goal.type)) if (fits(goal, Op.Add, a, b)) yield binary(Op.Add, a.value, b.value);
  }
}

function* counts(goal: Goal, a: Part): Generator<Value> {
  const zero = fixed(goal, 0n),
    no = boolean(goal.type.table.boolean, false);
  if (fits(goal, 'ctpop', a, zero)) yield intrinsic('ctpop', a.value);
  for (const name of ['ctlz', 'cttz'] as const) if (fits(goal, name, a, zero)) yield intrinsic(name, a.value, no);
}

function* clamps(goal: Goal, a: Part, others: readonly Part[]): Generator<Value> {
  if (fits(goal, 'abs', a, fixed(goal, 0n))) yield intrinsic('abs', a.value, boolean(goal.type.table.boolean, false));
  // Where the result is not the operand, it tells the limit.
  let changed = 0;
  while (changed < goal.count - 1 && (goal.care(changed) === 0n || goal.isMetAt(changed, a.column[changed]))) changed++;
  const variables = others.filter(({ value }) => !isConstant(value)),
    constants = others.filter(({ value }) => isConstant(value));
  for (const b of [...variables, fixed(goal, goal.value(changed))]) {
    for (const name of PICKS) if (fits(goal, name, a, b)) yield intrinsic(name, a.value, b.build());
  }
  for (const b of [...others, ...constants.map(({ column }) => fixed(goal, -(column[0] ?? 0n)))]) {
    for (const name of SATURATING) if (fits(goal, name, a, b)) yield intrinsic(name, a.value, b.build());
  }
  for (const b of constants) if (fits(goal, 'usub.sat', b, a)) yield intrinsic('usub.sat', b.value, a.value);
}

function* shifts(goal: Goal, a: Part, others: readonly Part[]): Generator<Value> {
  const pairs = [
    ...others.flatMap(b => [
      [a, b],
      [b, a],
    ]),
    [a, fixed(goal, 1n)],
    [a, fixed(goal, BigInt(goal.width - 1))],
  ];
  for (const [x, y] of pairs) for (const op of [Op.Shl, Op.LShr, Op.AShr]) if (fits(goal, op, x, y)) yield binary(op, x.build(), y.build());
  const variables = (goal.width & (goal.width - 1)) === 0 ? others.filter(({ value }) => !isConstant(value)) : [];
  for (const amount of variables) {
    for (const b of [a, ...variables].filter(other => other !== amount)) {
      for (const name of ['fshl', 'fshr'] as const)
        if (fits(goal, name, a, b, amount)) yield intrinsic(name, a.value, b.value, amount.value);
    }
  }
}

function* threeWayComparisons(goal: Goal, blocks: BuildingBlocks): Generator<Value> {
  if (!goal.every(i => goal.value(i) <= 1n || goal.value(i) === goal.care(i))) return;
  // With only two of the three results, it is an extended comparison.
  if ([0n, 1n, goal.all].some(result => goal.every(i => goal.value(i) !== result))) return;
  for (const parts of blocks
    .typesLike(goal.type)
    .filter(isInteger)
    .map(type => blocks.partsOf(type))) {
    for (const [a, b] of parts.flatMap(first => parts.filter(second => second !== first).map(second => [first, second]))) {
      for (const name of ['ucmp', 'scmp'] as const) if (fits(goal, name, a, b)) yield newIntrinsicCall(name, goal.type, [a.value, b.value]);
    }
  }
}

export function* operations(goal: Goal, blocks: BuildingBlocks): Generator<Value> {
  yield* sums(goal, blocks);
  for (const a of blocks.variablesOf(goal.type)) {
    const others = blocks.partsOf(goal.type).filter(other => other !== a);
    if (blocks.counts) yield* counts(goal, a);
    if (blocks.clamps) yield* clamps(goal, a, others);
    if (blocks.shifts || blocks.chooses) yield* shifts(goal, a, blocks.shifts ? others : []);
  }
  if (blocks.chooses) yield* threeWayComparisons(goal, blocks);
}
