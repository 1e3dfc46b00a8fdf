/** Where the lanes of a vector come from, and what is left of a vector when only some of them are needed. */
import { intrinsicOf } from '../../../analysis/memory/effects';
import { inputsOf, lanesOf } from '../../../analysis/evaluate/evaluate';
import { aggregate, elementOf, integer, integerIn, isUndefined, poison, undef } from '../../../ir/constants';
import { Op, isBinary, isCast, isComparison, isDivision } from '../../../ir/opcodes';
import { type Type, TypeKind } from '../../../ir/types';
import { type Constant, type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { copyWith } from '../../../rewrite/build';
import { newInstruction } from '../../../rewrite/rewrite';

const MOST_LANES = 64;
const MOST_STEPS = 2 * MOST_LANES;
const MOST_DEPTH = 6;

/** Lane `lane` of the vector `value`; or with `lane` at -1, the scalar `value`. */
export interface Origin {
  readonly value: Value;
  readonly lane: number;
}

export const isShortVector = ({ kind, variant, count }: Type): boolean => kind === TypeKind.Vector && !variant && count <= MOST_LANES;

export const indexIn = (value: Value): number => (value.op === Op.Integer ? Number((value as Constant).bits) : NaN);

/**
 * The lanes that a shuffle picks, unless an expression says which. Poison is -1, and so is undef: every opaque-pointer LLVM
 * that is still in use reads it as poison there.
 */
export function shuffleMaskOf(shuffle: Value): number[] | undefined {
  const mask = lanesOf(shuffle.operands[2] as Constant)?.map(lane => (isUndefined(lane) ? -1 : indexIn(lane)));
  return mask?.some(Number.isNaN) ? undefined : mask;
}

export function newShuffle(first: Value, second: Value, mask: readonly number[]): Instruction {
  const { table, element } = first.type,
    word = table.integer(32);
  const picks = aggregate(
    table.vector(word, mask.length, false),
    mask.map(lane => (lane < 0 ? poison(word) : integer(word, lane))),
  );
  return newInstruction(Op.ShuffleVector, table.vector(element, mask.length, false), [first, second, picks]);
}

/** One step back, through an insertion, a shuffle or an extraction. */
function stepBack({ value, lane }: Origin): Origin | undefined {
  const [first, second, third] = value.operands;
  if (lane < 0) {
    return value.op === Op.ExtractElement && indexIn(second) < first.type.count ? { value: first, lane: indexIn(second) } : undefined;
  }
  if (isConstant(value)) {
    const element = elementOf(value, lane);
    return element && { value: element, lane: -1 };
  }
  if (value.op === Op.InsertElement && indexIn(third) < value.type.count) {
    return indexIn(third) === lane ? { value: second, lane: -1 } : { value: first, lane };
  }
  const pick = value.op === Op.ShuffleVector ? elementOf(third as Constant, lane) : undefined;
  if (pick === undefined) return undefined;
  if (pick.op !== Op.Integer) {
    return isUndefined(pick)
      ? { value: pick.op === Op.Poison ? poison(value.type.element) : undef(value.type.element), lane: -1 }
      : undefined;
  }
  const index = indexIn(pick),
    { count } = first.type;
  return index < count ? { value: first, lane: index } : { value: second, lane: index - count };
}

/** Every place that holds the same as a lane, nearest first. */
export function originsOf(value: Value, lane: number): Origin[] {
  const origins = [{ value, lane }];
  for (let next; origins.length < MOST_STEPS && (next = stepBack(origins.at(-1)!)) !== undefined;) origins.push(next);
  return origins;
}

/** The scalar that every lane holds, but for poison. */
export function splatValueOf(vector: Value): Value | undefined {
  if (vector.op === Op.Splat) return vector.operands[0];
  const pick = vector.op === Op.ShuffleVector ? integerIn(vector.operands[2]) : undefined;
  return pick && originsOf(vector, 0).find(({ lane }) => lane < 0)?.value;
}

/** These look at other lanes, or at more than the values of their inputs. */
const ACROSS_LANES = /^(?:vector\.|get\.active|stepvector|is\.constant|objectsize)/;

export const isLaneWiseCall = (call: Instruction): boolean => inputsOf(call) !== undefined && !ACROSS_LANES.test(intrinsicOf(call)!.name);

/** Whether each lane of the result depends on that lane of the inputs alone. */
export function isLaneWise(instruction: Instruction): boolean {
  const { op, type, operands } = instruction;
  if (type.kind !== TypeKind.Vector) return false;
  if (op === Op.Call) return isLaneWiseCall(instruction);
  if (isCast(op)) return operands[0].type.kind === TypeKind.Vector && operands[0].type.count === type.count;
  return isBinary(op) || isComparison(op) || op === Op.FNeg || op === Op.Select;
}

function narrowedShuffle(shuffle: Instruction, needed: readonly boolean[], depth: number): Value | undefined {
  const [first, second] = shuffle.operands,
    { count } = first.type,
    mask = shuffleMaskOf(shuffle);
  if (!isShortVector(first.type) || mask === undefined) return undefined;
  const picked = mask.map((lane, i) => (needed[i] ? lane : -1));
  const sides = [first, second].map((side, half) => {
    if (side.type === shuffle.type && picked.every((lane, i) => lane < 0 || lane === i + half * count)) return { whole: side };
    const used = Array.from({ length: count }, (_, lane) => picked.includes(lane + half * count));
    return { narrowed: withoutUnneededLanes(side, used, depth + 1) };
  });
  const whole = sides[0].whole ?? sides[1].whole;
  if (whole !== undefined) return whole;
  const isOwned = depth === 0 || shuffle.useCount === 1;
  return isOwned && sides.some(side => side.narrowed)
    ? newShuffle(sides[0].narrowed ?? first, sides[1].narrowed ?? second, picked)
    : undefined;
}

/**
 * A cheaper vector that agrees with `value` in the needed lanes. The others may be poison. Whatever has other users is
 * passed over or kept, and never copied; at depth 0 the value is the one being replaced.
 */
export function withoutUnneededLanes(value: Value, needed: readonly boolean[], depth: number): Value | undefined {
  if (!isLocal(value) || depth > MOST_DEPTH) return undefined;
  if (!needed.includes(true)) return poison(value.type);
  const { op, operands } = value,
    isOwned = depth === 0 || value.useCount === 1;
  if (op === Op.ShuffleVector) return narrowedShuffle(value, needed, depth);
  if (op === Op.InsertElement) {
    const lane = indexIn(operands[2]);
    if (lane >= value.type.count) return undefined;
    if (needed[lane] === false) return withoutUnneededLanes(operands[0], needed, isOwned ? depth + 1 : MOST_DEPTH + 1) ?? operands[0];
    const rest = isOwned
      ? withoutUnneededLanes(
          operands[0],
          needed.map((isNeeded, i) => isNeeded && i !== lane),
          depth + 1,
        )
      : undefined;
    return rest && copyWith(value, [rest, operands[1], operands[2]]);
  }
  // Poison in any lane of a division is undefined behaviour.
  if (!isOwned || depth === 0 || !isLaneWise(value) || isDivision(op)) return undefined;
  const narrowed = operands.map(operand =>
    operand.type.kind === TypeKind.Vector ? withoutUnneededLanes(operand, needed, depth + 1) : undefined,
  );
  return narrowed.some(Boolean)
    ? copyWith(
        value,
        operands.map((operand, i) => narrowed[i] ?? operand),
      )
    : undefined;
}
