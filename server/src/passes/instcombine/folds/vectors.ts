/** `extractelement`, `insertelement` and `shufflevector`. */
import { evaluateRefining, inputsOf } from '../../../analysis/evaluate/evaluate';
import { missesEveryLane } from '../../../analysis/evaluate/undefined';
import { isNeverUndef } from '../../../analysis/facts/definedness';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { aggregate, integer, poison, splat } from '../../../ir/constants';
import { Op, isBinary, isDivision } from '../../../ir/opcodes';
import { type Type, TypeKind, isFloat, isInteger, shapedLike } from '../../../ir/types';
import { type Constant, type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { copyWith, newCast, newIntrinsicCall } from '../../../rewrite/build';
import { isNew, newInstruction } from '../../../rewrite/rewrite';
import { Effect } from '../../finding';
import {
  type Origin,
  indexIn,
  isLaneWise,
  isShortVector,
  newShuffle,
  originsOf,
  shuffleMaskOf,
  splatValueOf,
  withoutUnneededLanes,
} from '../algorithms/lanes';
import { ifCheaper, savingOf } from '../cost';
import { type Fold, replaced, rules } from '../rule';
import { refinementClaim } from '../wording';

export const RULES = rules({
  'lane-known': {
    reason: 'that is what was put in this lane',
    example: ['%a = insertelement <2 x i32> %v, i32 %x, i64 1', '%r = extractelement <2 x i32> %a, i64 1', 'ret i32 %r'],
  },
  'lane-moved': {
    reason: 'the lane can be taken from where it came from',
    effect: Effect.Canonicalises,
    example: ['%a = insertelement <2 x i32> %v, i32 %x, i64 0', '%r = extractelement <2 x i32> %a, i64 1', 'ret i32 %r'],
  },
  'lane-scalar': {
    reason: 'only one lane of the operation is used',
    example: ['%a = udiv <2 x i32> <i32 3, i32 5>, %v', '%r = extractelement <2 x i32> %a, i64 1', 'ret i32 %r'],
  },
  'lane-unneeded': {
    reason: 'some lanes are computed or inserted and never used',
    example: [
      '%a = insertelement <2 x i32> %v, i32 %x, i64 1',
      '%b = sub <2 x i32> %w, %a',
      '%r = shufflevector <2 x i32> %b, <2 x i32> poison, <2 x i32> <i32 0, i32 0>',
      'ret <2 x i32> %r',
    ],
  },
  'lane-unchanged': {
    reason: 'every lane ends up where it was',
    claim: refinementClaim,
    example: [
      '%a = shufflevector <2 x i32> %v, <2 x i32> %w, <2 x i32> <i32 1, i32 0>',
      '%r = shufflevector <2 x i32> %a, <2 x i32> %w, <2 x i32> <i32 1, i32 0>',
      'ret <2 x i32> %r',
    ],
  },
  'lane-shuffle': {
    reason: 'one shuffle puts all of these lanes in place',
    example: ['%m = extractelement <2 x i32> %v, i64 1', '%r = insertelement <2 x i32> %w, i32 %m, i64 0', 'ret <2 x i32> %r'],
  },
  'lane-shuffle-after': {
    reason: 'the operands are shuffled alike, so the result can be shuffled instead',
    example: [
      '%a = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 1>',
      '%b = shufflevector <2 x i32> %w, <2 x i32> poison, <2 x i32> <i32 1, i32 1>',
      '%r = sub <2 x i32> %a, %b',
      'ret <2 x i32> %r',
    ],
  },
  'lane-blend': {
    reason: 'each lane has the same operation done to it, so the constants can be blended instead',
    example: [
      '%a = mul nsw <2 x i32> %v, <i32 3, i32 5>',
      '%r = shufflevector <2 x i32> %a, <2 x i32> %v, <2 x i32> <i32 0, i32 3>',
      'ret <2 x i32> %r',
    ],
  },
  'lane-any-order': {
    reason: 'the reduction does not depend on the order of the lanes',
    example: [
      '%a = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 0>',
      '%r = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %a)',
      'ret i32 %r',
    ],
  },
  'lane-bitcast': {
    reason: 'the bits can be taken as they are, without the steps between',
    example: ['%v = insertelement <1 x float> poison, float %x, i32 0', '%r = bitcast <1 x float> %v to i32', 'ret i32 %r'],
  },
});

const MOST_DEPTH = 3;

/** The same operation on inputs of another shape. */
export function reshaped(instruction: Instruction, inputs: Value[], shape: Value['type'], { body }: FunctionAnalyses): Value {
  const type = shapedLike(shape, instruction.type.scalar),
    name = intrinsicOf(instruction)?.name;
  const copy = name === undefined ? copyWith(instruction, inputs) : newIntrinsicCall(name, type, inputs, instruction.flags);
  copy.type = copy.writtenType = type;
  return (inputs.every(isConstant) ? evaluateRefining(copy, inputs, body) : undefined) ?? copy;
}

/** One lane of a vector as a scalar computation, taking apart the operations that have no other user. */
function scalarFor(vector: Value, index: Value, depth: number, analyses: FunctionAnalyses): Value {
  const { element, count } = vector.type,
    lane = indexIn(index),
    origins = lane < count ? originsOf(vector, lane) : [];
  const scalar = origins.find(origin => origin.lane < 0)?.value ?? splatValueOf(vector);
  if (scalar !== undefined) return scalar;
  if (vector.op === Op.InsertElement && vector.operands[2] === index && index.op !== Op.Undef) return vector.operands[1];
  const last = origins.at(-1),
    source = last?.value ?? vector;
  const place = last === undefined || last.lane === lane ? index : integer(element.table.integer(64), last.lane);
  // An index out of range would give a division a poison divisor.
  if (
    depth < MOST_DEPTH &&
    isLocal(source) &&
    source.useCount === 1 &&
    isLaneWise(source) &&
    (last !== undefined || !isDivision(source.op))
  ) {
    const inputs = inputsOf(source)!.map(input =>
      input.type.kind === TypeKind.Vector ? scalarFor(input, place, depth + 1, analyses) : input,
    );
    if (inputs.some(input => input.op !== Op.ExtractElement || !isNew(input)) || inputs.length === 1) {
      return reshaped(source, inputs, element, analyses);
    }
  }
  return newInstruction(Op.ExtractElement, element, [source, place]);
}

/** A lane of a bitcast integer is some of its bits. */
function bitsOfInteger({ type, operands: [vector, index] }: Instruction, { layout }: FunctionAnalyses): Value | undefined {
  const [whole] = vector.operands;
  if (vector.op !== Op.BitCast || whole.type.kind === TypeKind.Vector) return undefined;
  if (vector.type.count === 1) return newCast(Op.BitCast, whole, type);
  const isLowest = indexIn(index) === (layout.bigEndian ? vector.type.count - 1 : 0);
  return isLowest && whole.type.kind === TypeKind.Integer && type.kind === TypeKind.Integer ? newCast(Op.Trunc, whole, type) : undefined;
}

const readsOf = (index: Value, value: Value): number =>
  value === index ? 1 : isNew(value) ? value.operands.reduce((sum, operand) => sum + readsOf(index, operand), 0) : 0;

export const foldExtractElement: Fold = (extract, { analyses, facts }) => {
  const [vector, index] = extract.operands,
    scalar = scalarFor(vector, index, 0, analyses),
    lane = indexIn(index);
  if (!isNew(scalar)) return replaced(RULES['lane-known'], extract, scalar);
  if (scalar.op === Op.ExtractElement && scalar.operands[0] !== vector) return replaced(RULES['lane-moved'], extract, scalar);
  // Each read of an undef index may pick another lane.
  const isOneLane = readsOf(index, scalar) <= 1 || isNeverUndef(index, facts);
  if (scalar.op !== Op.ExtractElement && isOneLane && savingOf(extract, scalar) >= 0)
    return replaced(RULES['lane-scalar'], extract, scalar);
  const mayNarrow = isShortVector(vector.type) && lane >= 0 && !analyses.body.module.hasTypedPointers;
  const narrowed = mayNarrow
    ? withoutUnneededLanes(
        vector,
        Array.from({ length: vector.type.count }, (_, i) => i === lane),
        1,
      )
    : undefined;
  if (narrowed !== undefined) return replaced(RULES['lane-unneeded'], extract, copyWith(extract, [narrowed, index]));
  return replaced(RULES['lane-scalar'], extract, bitsOfInteger(extract, analyses));
};

const isPoison = (origins: readonly Origin[]): boolean => origins.at(-1)!.value.op === Op.Poison;

/** The earlier vector that holds each lane in the same place. */
function unchangedVector(root: Instruction, lanes: readonly Origin[][]): Value | undefined {
  const isLoose = (origins: readonly Origin[], i: number): boolean =>
    isPoison(origins) || (root.op === Op.ShuffleVector && origins.length === 2 && shuffleMaskOf(root)![i] < 0);
  const holds = (vector: Value): boolean =>
    lanes.every((origins, i) => isLoose(origins, i) || origins.some(({ value, lane }) => value === vector && lane === i));
  const first = lanes.find((origins, i) => !isLoose(origins, i));
  return first?.findLast(({ value, lane }) => value !== root && lane >= 0 && value.type === root.type && holds(value))?.value;
}

/** One shuffle of at most two vectors, one of which may be made of the constant lanes. */
function asOneShuffle(ends: readonly Origin[]): Value | undefined {
  const vectors = [...new Set(ends.filter(({ lane }) => lane >= 0).map(({ value }) => value))],
    [first, second] = vectors;
  const scalars = [...new Set(ends.filter(({ value, lane }) => lane < 0 && value.op !== Op.Poison).map(({ value }) => value))];
  if (first === undefined || !isShortVector(first.type) || !scalars.every(isConstant) || vectors.length + Math.sign(scalars.length) > 2) {
    return undefined;
  }
  const { count, element } = first.type;
  if ((second !== undefined && second.type !== first.type) || scalars.length > count) return undefined;
  const other =
    second ??
    aggregate(
      first.type,
      Array.from({ length: count }, (_, i) => scalars[i] ?? poison(element)),
    );
  const pick = ({ value, lane }: Origin): number =>
    value === first ? lane : lane >= 0 ? count + lane : value.op === Op.Poison ? -1 : count + scalars.indexOf(value as Constant);
  return newShuffle(first, other, ends.map(pick));
}

/** One scalar in every lane that is not poison, or insertions of the scalars into a constant. */
function asInsertions(root: Instruction, ends: readonly Origin[]): Value[] {
  const { type } = root,
    variables = ends.flatMap(({ value }, i) => (isConstant(value) ? [] : [i])),
    wide = type.table.integer(64);
  const insert = (into: Value, i: number, place: number): Value =>
    newInstruction(Op.InsertElement, type, [into, ends[i].value, integer(wide, place)]);
  const isSplat = variables.length > 1 && ends.every(({ value }) => value === ends[variables[0]].value || value.op === Op.Poison);
  const base = aggregate(
    type,
    ends.map(({ value }) => (isConstant(value) ? value : poison(type.element))),
  );
  const mask = ends.map(({ value }) => (isConstant(value) ? -1 : 0));
  const splatted = isSplat ? [newShuffle(insert(poison(type), variables[0], 0), poison(type), mask)] : [];
  return [...splatted, variables.reduce<Value>((into, i) => insert(into, i, i), base)];
}

const isNumber = (type: Type): boolean => isInteger(type) || isFloat(type);

/** An insertion into a vector that has just one lane. */
const isSoleLane = ({ op, type, operands }: Value): boolean =>
  op === Op.InsertElement && type.count === 1 && !type.variant && indexIn(operands[2]) === 0;

/** The part of a lane that `value` is, as a lane of the same vector cut into narrower ones. */
function asNarrowLane(value: Value, type: Type, { layout }: FunctionAnalyses): Value | undefined {
  const isLowPart = value.op === Op.Trunc,
    isSplit = value.op === Op.ExtractElement && value.operands[0].op === Op.BitCast;
  const lane = isLowPart ? value.operands[0] : isSplit ? value.operands[0].operands[0] : undefined;
  if (lane?.op !== Op.ExtractElement || !isShortVector(lane.operands[0].type) || !isNumber(lane.type) || layout.bigEndian) return undefined;
  const [vector, index] = lane.operands,
    parts = lane.type.bits / type.bits,
    part = isLowPart ? 0 : indexIn(value.operands[1]);
  if (!Number.isInteger(parts) || type.bits % 8 !== 0 || !(part < parts && indexIn(index) < vector.type.count)) return undefined;
  const narrow = newCast(Op.BitCast, vector, type.table.vector(type, vector.type.count * parts, false));
  return newInstruction(Op.ExtractElement, type, [narrow, integer(type.table.integer(64), indexIn(index) * parts + part)]);
}

export const foldBitcastOfLane: Fold = (cast, { analyses }) => {
  const [source] = cast.operands,
    { type } = cast;
  if (!isNumber(type) || !isNumber(source.type)) return undefined;
  if (isSoleLane(source)) return replaced(RULES['lane-bitcast'], cast, newCast(Op.BitCast, source.operands[1], type));
  return type.kind === TypeKind.Vector
    ? undefined
    : replaced(RULES['lane-bitcast'], cast, ifCheaper(cast, asNarrowLane(source, type, analyses)));
};

/** For an `insertelement` or a `shufflevector`. */
export const foldLanes: Fold = (root, { analyses: { body } }) => {
  const {
    op,
    type,
    operands: [first, second, third],
  } = root;
  if (op === Op.InsertElement) {
    if (missesEveryLane(third, type)) return replaced(RULES['lane-known'], root, poison(type));
    if (isSoleLane(root) && second.op === Op.BitCast && isNumber(second.type))
      return replaced(RULES['lane-bitcast'], root, newCast(Op.BitCast, second.operands[0], type));
    const putsBack = second.op === Op.ExtractElement && second.operands[0] === first && second.operands[1] === third;
    if (putsBack || second.op === Op.Poison || (first.op === Op.Splat && first.operands[0] === second)) {
      return replaced(RULES['lane-unchanged'], root, first);
    }
    if (first.op === Op.InsertElement && first.operands[2] === third) {
      return replaced(RULES['lane-unneeded'], root, copyWith(root, [first.operands[0], second, third]));
    }
  } else if (third.op === Op.Poison) {
    return replaced(RULES['lane-known'], root, poison(type));
  } else if (type.variant && isConstant(splatValueOf(root) ?? root)) {
    return replaced(RULES['lane-known'], root, splat(type, splatValueOf(root) as Constant));
  }
  // An old LLVM reads an undef lane of a mask as undef, and cannot spell a poison one.
  if (!isShortVector(type) || body.module.hasTypedPointers || (op === Op.InsertElement && third.op !== Op.Integer)) return undefined;
  const isMasked = op === Op.ShuffleVector ? shuffleMaskOf(root)?.map(lane => lane < 0) : [];
  if (isMasked === undefined) return undefined;
  const lanes = Array.from({ length: type.count }, (_, lane) => originsOf(root, lane)),
    unchanged = unchangedVector(root, lanes);
  if (unchanged !== undefined) return replaced(RULES['lane-unchanged'], root, unchanged);
  const endsBy = (pick: (origins: Origin[]) => Origin | undefined): Origin[] =>
    lanes.map((origins, i) => (isMasked[i] ? { value: poison(type.element), lane: -1 } : (pick(origins) ?? origins.at(-1)!)));
  const scalars = endsBy(origins => origins.find(({ lane }) => lane < 0)),
    splatValue = splatValueOf(first);
  const candidates = [
    ...(op === Op.ShuffleVector && first.type === type && splatValue !== undefined && scalars.every(({ value }) => value === splatValue)
      ? [first]
      : []),
    asOneShuffle(endsBy(() => undefined)),
    asOneShuffle(
      endsBy(origins => origins.find(({ value, lane }, i) => i > 0 && lane >= 0 && isLocal(value) && (value.useCount > 1 || i > 1))),
    ),
    ...(scalars.every(({ lane }) => lane < 0) ? asInsertions(root, scalars) : []),
  ];
  const best = candidates.find(candidate => candidate !== undefined && savingOf(root, candidate) > 0);
  if (best !== undefined) return replaced(best.op === Op.ShuffleVector ? RULES['lane-shuffle'] : RULES['lane-known'], root, best);
  return replaced(
    RULES['lane-unneeded'],
    root,
    withoutUnneededLanes(
      root,
      lanes.map(() => true),
      0,
    ),
  );
};

// prettier-ignore
/** What leaves the other operand as it is, on the right of an integer operation. */
const NEUTRAL: Partial<Record<Op, number>> = {
  [Op.Add]: 0, [Op.Sub]: 0, [Op.Or]: 0, [Op.Xor]: 0, [Op.Shl]: 0, [Op.LShr]: 0, [Op.AShr]: 0,
  [Op.Mul]: 1, [Op.UDiv]: 1, [Op.SDiv]: 1, [Op.And]: -1,
};

/** The operands of `value`, seen as an operation like `model`. */
function operandsLike(value: Value, model: Instruction): readonly Value[] | undefined {
  if (value.op === model.op) return value.operands;
  const neutral = NEUTRAL[model.op];
  // A signed operation reads the `i1` 1 as -1.
  if (neutral === 1 && value.type.scalar.bits === 1) return undefined;
  return neutral !== undefined && value === model.operands[0] ? [value, integer(value.type, neutral)] : undefined;
}

/** A shuffle that keeps every lane in its place, of two like operations that each have a constant. */
export const foldBlend: Fold = (shuffle, { analyses: { body } }) => {
  const {
      type,
      operands: [first, second],
    } = shuffle,
    model = (isBinary(first.op) ? first : second) as Instruction;
  if (!isBinary(model.op) || first.type !== type || !isShortVector(type) || body.module.hasTypedPointers) return undefined;
  const a = operandsLike(first, model),
    b = operandsLike(second, model),
    mask = shuffleMaskOf(shuffle);
  if (a === undefined || b === undefined || !mask?.every((pick, lane) => pick < 0 || pick % type.count === lane)) return undefined;
  // A lane that is not picked takes the first side, which has been computed without harm.
  const full = mask.map((pick, lane) => (pick < 0 ? lane : pick)),
    operands = a.map((left, i) => {
      if (left === b[i]) return left;
      const blend = newShuffle(left, b[i], full);
      return isConstant(left) && isConstant(b[i]) ? (evaluateRefining(blend, blend.operands as Constant[], body) ?? blend) : blend;
    });
  const flags = [first, second].reduce(
    (shared, side) => (side.op === model.op ? shared & (side as Instruction).flags : shared),
    model.flags,
  );
  const result = copyWith(model, operands, flags);
  return savingOf(shuffle, result) > 0 ? replaced(RULES['lane-blend'], shuffle, result) : undefined;
};
