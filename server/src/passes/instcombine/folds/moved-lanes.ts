/** Operations on vectors that have been shuffled or reversed, and the vector intrinsics. Their rules are in `vectors.ts`. */
import { inputsOf, lanesOf } from '../../../analysis/evaluate/evaluate';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { poison, sameValue, splat } from '../../../ir/constants';
import { Op, isDivision } from '../../../ir/opcodes';
import { TypeKind, shapedLike } from '../../../ir/types';
import { type Constant, type Instruction, type Value, isLocal } from '../../../ir/values';
import { copyWith, newIntrinsicCall } from '../../../rewrite/build';
import { newInstruction } from '../../../rewrite/rewrite';
import { indexIn, isLaneWise, splatValueOf } from '../algorithms/lanes';
import { savingOf } from '../cost';
import { type Fold, replaced, withOperand } from '../rule';
import { RULES, reshaped } from './vectors';

const isUnary = (value: Value): value is Instruction => value.op === Op.ShuffleVector && value.operands[1].op === Op.Poison;
const isReversal = (value: Value): value is Instruction => isLocal(value) && intrinsicOf(value)?.name === 'vector.reverse';

const mayMoveLanes = (op: Op): boolean => op === Op.ShuffleVector || op === Op.Call;

/** An operation whose variable operands are all shuffled, or all reversed, in the same way. */
export const foldShuffledOperands = withOperand(mayMoveLanes, (instruction, { analyses }) => {
  if (instruction.type.kind !== TypeKind.Vector || !isLaneWise(instruction)) return undefined;
  const inputs = inputsOf(instruction)!,
    reversed = inputs.filter(isReversal);
  const moved = reversed.length > 0 ? reversed : inputs.filter(isUnary),
    [first] = moved;
  if (first === undefined || (first.op === Op.ShuffleVector && (moved.length < 2 || isDivision(instruction.op)))) return undefined;
  const shape = first.operands[0].type,
    sources = inputs.map(input => {
      if (input.type.kind !== TypeKind.Vector) return input;
      if (first.op === Op.Call && splatValueOf(input) !== undefined) return input;
      if (input.op === Op.Splat) return splat(shapedLike(shape, input.type.element), input.operands[0] as Constant);
      const isAlike =
        input.op === first.op &&
        moved.includes(input as Instruction) &&
        input.operands[0].type.count === shape.count &&
        (first.op === Op.Call || sameValue(input.operands[2], first.operands[2]));
      return isAlike ? input.operands[0] : undefined;
    });
  if (!sources.every(source => source !== undefined)) return undefined;
  const inner = reshaped(instruction, sources, shape, analyses),
    { type } = instruction;
  const result =
    first.op === Op.Call
      ? newIntrinsicCall('vector.reverse', type, [inner])
      : newInstruction(Op.ShuffleVector, type, [inner, poison(inner.type), first.operands[2]]);
  // A reversal that only moves past its user may then cancel another.
  return savingOf(instruction, result) >= (first.op === Op.Call ? 0 : 1)
    ? replaced(RULES['lane-shuffle-after'], instruction, result)
    : undefined;
});

export const foldVectorIntrinsic: Fold = call => {
  const name = intrinsicOf(call)?.name,
    [vector, index] = call.operands;
  if (!name?.startsWith('vector.') || inputsOf(call) === undefined) return undefined;
  if (name === 'vector.reverse')
    return replaced(RULES['lane-unchanged'], call, isReversal(vector) ? vector.operands[0] : splatValueOf(vector) && vector);
  if (name === 'vector.extract') {
    const isInserted =
      isLocal(vector) &&
      intrinsicOf(vector)?.name === 'vector.insert' &&
      vector.operands[2] === index &&
      vector.operands[1].type === call.type;
    if (isInserted) return replaced(RULES['lane-unchanged'], call, vector.operands[1]);
    return vector.type === call.type && indexIn(index) === 0 ? replaced(RULES['lane-unchanged'], call, vector) : undefined;
  }
  if (!name.startsWith('vector.reduce.') || call.type.kind !== TypeKind.Integer) return undefined;
  const repeated = /(?:and|or|min|max)$/.test(name) && !name.endsWith('xor') ? splatValueOf(vector) : undefined;
  if (repeated !== undefined) return replaced(RULES['lane-known'], call, repeated);
  const picks =
    vector.op === Op.ShuffleVector && vector.operands[0].type === vector.type
      ? lanesOf(vector.operands[2] as Constant)?.map(indexIn)
      : undefined;
  const isPermuted = isReversal(vector) || picks?.every((_, lane) => picks.includes(lane));
  return isPermuted ? replaced(RULES['lane-any-order'], call, copyWith(call, [vector.operands[0], call.operands[1]])) : undefined;
};
