/** The one transfer function of each opcode: an instruction's state from the states of its inputs. */
import { boolean, integerIn, isZero } from '../../ir/constants';
import type { IntrinsicName } from '../../ir/intrinsics';
import type { FunctionBody } from '../../ir/module';
import { Flag, Op, isAddOrSub, isBitwise, isIntegerBinary, isShift } from '../../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf } from '../../ir/types';
import { type Instruction, type Value, isGlobal, isLocal } from '../../ir/values';
import { isIntegerIntrinsic, overflowOperationOf } from '../evaluate/integers';
import { isNullValid } from '../evaluate/pointers';
import { intrinsicOf } from '../memory/effects';
import { compareStates, isNonNull } from './comparisons';
import { hasUndefLane } from './definedness';
import { KnownBits, binaryBits, castBits, intrinsicBits } from './known-bits';
import {
  type Lattice,
  NOT_NULL,
  OVERDEFINED,
  hasFields,
  hasRange,
  join,
  ofConstant,
  ofFields,
  ofInteger,
  ofRange,
  Operation,
  recalled,
  remembered,
} from './lattice';
import { Memo } from './memo';
import { attributeOf } from './promises';
import { Range } from './range';
import { binaryRange, castRange, intrinsicRange } from './range-operations';

/** The flags that ranges and known bits heed are among these. */
const RANGE_FLAGS = Flag.Wrap | Flag.Exact | Flag.Disjoint | Flag.NNeg;

/** Whether it reads or writes one field of a struct that is followed field by field. */
export const isFieldAccess = ({ op, detail, operands }: Instruction): boolean =>
  (op === Op.ExtractValue || op === Op.InsertValue) && detail!.indices.length === 1 && hasFields(operands[0].type);

/** The values among which each lane of the result is chosen, where the instruction does nothing else. */
export function sourcesOfLanes(instruction: Instruction): readonly Value[] | undefined {
  const { op, operands } = instruction,
    name = intrinsicOf(instruction)?.name;
  if (op === Op.ShuffleVector && hasUndefLane(operands[2])) return undefined;
  if (op === Op.InsertElement || op === Op.ShuffleVector) return operands.filter((source, i) => i < 2 && source.op !== Op.Poison);
  const isChoice = op === Op.ExtractElement || (name !== undefined && /^(?:expect|vector\.(?:reverse|reduce\.[su]m..))$/.test(name));
  return isChoice ? [operands[0]] : undefined;
}

/** `inputs` are the states of `inputsOf`. The result is unknown where it is always poison. */
export function transfer(instruction: Instruction, inputs: readonly Lattice[], body: FunctionBody): Lattice {
  const { op, type, operands } = instruction,
    first = inputs[0];
  if (isIntegerBinary(op)) return hasRange(type) ? transferBinary(instruction, first, inputs[1]) : OVERDEFINED;
  switch (op) {
    case Op.Trunc:
    case Op.ZExt:
    case Op.SExt:
      return hasRange(type) && hasRange(operands[0].type) ? transferCast(instruction, first) : OVERDEFINED;
    case Op.ICmp: {
      const answer = compareStates(instruction.predicate, first, inputs[1], operands[0].type, body);
      return answer === undefined ? OVERDEFINED : ofConstant(boolean(type, answer));
    }
    case Op.Select: {
      const condition = first.constant && integerIn(first.constant);
      return condition === undefined ? join(inputs[1], inputs[2], type) : inputs[condition.bits === 1n ? 1 : 2].tainted(first.mayBeUndef);
    }
    case Op.GetElementPtr: {
      const { flags } = instruction;
      if (first === OVERDEFINED || (flags & (Flag.Nuw | Flag.InBounds)) === 0 || !isNonNull(first, body)) return OVERDEFINED;
      return flags & Flag.Nuw || !isNullValid(type, body) ? NOT_NULL : OVERDEFINED;
    }
    case Op.BitCast:
      if (type.kind === TypeKind.Pointer) return isNonNull(first, body) ? NOT_NULL : OVERDEFINED;
      return type === operands[0].type ? first : OVERDEFINED;
    case Op.IntToPtr: {
      const from = operands[0].type,
        fits = from.scalar.bits <= pointerBitsOf(type, body);
      return fits && !first.mayBe(0n, from) ? NOT_NULL : OVERDEFINED;
    }
    case Op.PtrToInt:
      return hasRange(type) ? transferAddress(instruction, first, body) : OVERDEFINED;
    case Op.ExtractValue:
      return isFieldAccess(instruction) ? first.field(instruction.detail!.indices[0]) : OVERDEFINED;
    case Op.InsertValue: {
      if (!isFieldAccess(instruction)) return OVERDEFINED;
      const fields = type.members.map((_, i) => (i === instruction.detail!.indices[0] ? inputs[1] : first.field(i)));
      return ofFields(type, fields);
    }
    case Op.ExtractElement:
    case Op.InsertElement:
    case Op.ShuffleVector:
      return transferLanes(instruction, inputs);
    case Op.Call:
      return transferIntrinsic(instruction, inputs);
    default:
      return OVERDEFINED;
  }
}

/** All that the result of an integer operation depends on, besides its inputs and its type. */
const operationOf = ({ op, flags }: Instruction): number => op + (flags & RANGE_FLAGS) * Operation.Variant;

function transferBinary(instruction: Instruction, a: Lattice, b: Lattice): Lattice {
  const { op, flags, type } = instruction,
    { constant } = b;
  // An address as an integer has no range, but stays itself.
  if (constant !== undefined && isZero(constant) && (isAddOrSub(op) || op === Op.Or || op === Op.Xor)) return a;
  const isOneToOne = op === Op.Xor || (isAddOrSub(op) && (flags & Flag.Wrap) === 0);
  if (isOneToOne ? a === OVERDEFINED || b === OVERDEFINED : a === OVERDEFINED && b === OVERDEFINED) return OVERDEFINED;
  const operation = operationOf(instruction);
  return recalled(operation, a, b, type) ?? remembered(operation, a, b, type, computeBinary(instruction, a, b));
}

function computeBinary({ op, flags, type }: Instruction, a: Lattice, b: Lattice): Lattice {
  // The other operations give no bits but those that the range of their result shows.
  const makesBits = isBitwise(op) || op === Op.Mul || op === Op.Shl || (isShift(op) && a.constant !== undefined);
  const needsBits = makesBits || a.extraBits !== undefined || b.extraBits !== undefined || type.kind === TypeKind.Vector;
  const range = binaryRange(op, flags, a.rangeIn(type), b.rangeIn(type));
  return ofInteger(type, range, needsBits ? binaryBits(op, flags, a.bitsIn(type), b.bitsIn(type)) : undefined);
}

function transferCast(instruction: Instruction, a: Lattice): Lattice {
  const { type, operands } = instruction,
    operation = operationOf(instruction) + operands[0].type.scalar.bits * (RANGE_FLAGS + 1) * Operation.Variant;
  return recalled(operation, a, a, type) ?? remembered(operation, a, a, type, computeCast(instruction, a));
}

function computeCast({ op, flags, type, operands }: Instruction, a: Lattice): Lattice {
  const width = type.scalar.bits;
  return ofInteger(type, castRange(op, flags, a.rangeIn(operands[0].type), width), a.extraBits && castBits(op, flags, a.extraBits, width));
}

/** Not a number where the file does not say. */
const pointerBitsOf = (pointer: Type, { module: { layout } }: FunctionBody): number => layout.pointer(addressSpaceOf(pointer)).bits;

export function alignLogOf(pointer: Value, body: FunctionBody): number {
  if (pointer.op === Op.Alloca) return (pointer as Instruction).alignLog;
  if (isLocal(pointer)) return Math.log2(attributeOf(pointer, 'align', body)?.numbers?.[0] ?? 1);
  // A function's address may carry a tag in its low bits.
  return isGlobal(pointer) && pointer.definition?.valueType.kind !== TypeKind.Function ? (pointer.definition?.alignLog ?? 0) : 0;
}

/** Of a `ptrtoint`. */
function transferAddress({ type, operands }: Instruction, pointer: Lattice, body: FunctionBody): Lattice {
  const width = type.scalar.bits,
    isNonZero = isNonNull(pointer, body) && width >= pointerBitsOf(operands[0].type, body);
  const range = isNonZero ? Range.single(width, 0n).complement() : Range.full(width);
  return ofInteger(type, range, KnownBits.unknown(width).withTrailingZeros(alignLogOf(operands[0], body)));
}

function transferLanes(instruction: Instruction, inputs: readonly Lattice[]): Lattice {
  const { type, operands } = instruction,
    sources = hasRange(type) ? sourcesOfLanes(instruction) : undefined;
  if (sources === undefined || sources.length === 0 || inputs[operands.indexOf(sources[0])] === OVERDEFINED) return OVERDEFINED;
  const states = sources.map(source => inputs[operands.indexOf(source)]);
  const ranges = states.map(state => state.rangeIn(type)),
    bits = states.map(state => state.bitsIn(type)).reduce((all, one) => all.either(one));
  return ofInteger(type, Range.covering(type.scalar.bits, ranges), bits);
}

function transferIntrinsic(call: Instruction, inputs: readonly Lattice[]): Lattice {
  const { type, operands } = call,
    { name } = intrinsicOf(call)!;
  if (name === 'expect') return inputs[0];
  if (name.startsWith('vector.')) return transferLanes(call, inputs);
  for (let i = 0; i < inputs.length; i++) if (!hasRange(operands[i].type)) return OVERDEFINED;
  if (!isIntegerIntrinsic(name)) return transferChecked(name, type, inputs[0], inputs[1]);
  if (!hasRange(type) || inputs.length < (/^(?:ctpop|bswap|bitreverse)$/.test(name) ? 1 : 2)) return OVERDEFINED;
  const width = type.scalar.bits,
    ranges = inputs.map((input, i) => input.rangeIn(operands[i].type)),
    bits = inputs.map((input, i) => input.bitsIn(operands[i].type));
  return ofInteger(type, intrinsicRange(name, ranges, width) ?? Range.full(width), intrinsicBits(name, bits, width));
}

/** Of a `with.overflow` intrinsic. */
function transferChecked(name: IntrinsicName, type: Type, a: Lattice, b: Lattice): Lattice {
  const checked = overflowOperationOf(name);
  if (checked === undefined) return OVERDEFINED;
  const { op, flag } = checked,
    { 0: resultType, 1: flagType } = type.members;
  const wrapping = Operation.Wrap + op * Operation.Variant,
    result =
      recalled(wrapping, a, b, resultType) ??
      remembered(wrapping, a, b, resultType, ofRange(resultType, binaryRange(op, 0, a.rangeIn(resultType), b.rangeIn(resultType))));
  const operation = op + flag * Operation.Variant;
  let overflow = overflows.get(operation, a.id, b.id, resultType);
  if (overflow === undefined) {
    overflow = decideOverflow(op, flag, a.rangeIn(resultType), b.rangeIn(resultType)) ?? null;
    overflows.set(operation, a.id, b.id, resultType, overflow);
  }
  return ofFields(type, [result, overflow === null ? OVERDEFINED : ofConstant(boolean(flagType, overflow))]);
}

/** Null stands for one that is not decided. */
const overflows = new Memo<boolean | null>(10);

/** Whether an operation always or never wraps in the sense of a flag. */
function decideOverflow(op: Op, flag: Flag, a: Range, b: Range): boolean | undefined {
  // Twice the width holds the exact result.
  const extension = flag === Flag.Nsw ? Op.SExt : Op.ZExt,
    wide = (range: Range): Range => castRange(extension, 0, range, 2 * a.width + 1);
  const exact = binaryRange(op, 0, wide(a), wide(b)),
    fitting = wide(Range.full(a.width));
  return fitting.includes(exact) ? false : fitting.overlaps(exact) ? undefined : true;
}
