/** An instruction's state from the states of its inputs. */
import { intrinsicOf } from '../memory/effects';
import { evaluate, isDefinite } from '../evaluate/evaluate';
import { overflowOperationOf } from '../evaluate/integers';
import { isNullValid } from '../evaluate/pointers';
import { Range } from '../facts/range';
import { binaryRange, castRange, intrinsicRange } from '../facts/range-operations';
import { boolean, integerIn, isZero } from '../../ir/constants';
import type { FunctionBody } from '../../ir/module';
import { Flag, INTEGER_PREDICATES, Op, isEquality, isIntegerBinary } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import type { Instruction } from '../../ir/values';
import { type Lattice, NOT_NULL, OVERDEFINED, State, UNKNOWN, hasFields, hasRange, join, ofConstant, ofFields, ofRange } from './lattice';

/**
 * `inputs` are those of `inputsOf`. The result is unknown where it waits for an input, or is always poison.
 * Arithmetic on plain numbers needs no `body`.
 */
export function transfer(instruction: Instruction, inputs: readonly Lattice[], body?: FunctionBody): Lattice {
  const { op, type, operands } = instruction,
    { 0: first, 1: second } = inputs;
  switch (op) {
    case Op.Select: {
      const condition = first.constant && integerIn(first.constant);
      return first.state <= State.Undef
        ? UNKNOWN
        : condition === undefined
          ? join(second, inputs[2], type)
          : inputs[condition.bits === 1n ? 1 : 2].tainted(first.mayBeUndef);
    }
    // Any state may hide poison, which `freeze` turns into a value outside it. Only a written constant cannot.
    case Op.Freeze:
      if (!isDefinite(operands[0])) return OVERDEFINED;
      break;
    case Op.ExtractValue:
    case Op.InsertValue: {
      const { 0: index, length } = instruction.detail!.indices;
      if (length > 1 || !hasFields(operands[0].type)) break;
      if (op === Op.ExtractValue) return first.field(index);
      return first === UNKNOWN || second === UNKNOWN
        ? UNKNOWN
        : ofFields(
            type,
            type.members.map((_, i) => (i === index ? second : first.field(i))),
          );
    }
  }
  let mayBeUndef = false,
    constants = 0;
  for (let i = 0; i < inputs.length; i++) {
    const input = inputs[i];
    if (input.state <= State.Undef) return UNKNOWN;
    mayBeUndef ||= input.mayBeUndef;
    if (input.constant !== undefined) constants++;
  }
  const exact =
    constants === inputs.length
      ? evaluate(
          instruction,
          inputs.map(input => input.constant!),
          body,
        )
      : undefined;
  if (exact !== undefined) return ofConstant(exact).tainted(mayBeUndef);
  // Integer constants that cannot be evaluated give poison, which is the author's to hear of and not to be folded away.
  if (constants === inputs.length && inputs.every(input => input.constant!.op === Op.Integer)) return OVERDEFINED;
  return approximate(instruction, inputs, body).tainted(mayBeUndef);
}

function approximate(instruction: Instruction, inputs: readonly Lattice[], body: FunctionBody | undefined): Lattice {
  const { op, flags, type, operands } = instruction,
    { 0: first, 1: second } = inputs,
    inputType = operands[0].type;
  if (inputType.kind === TypeKind.Pointer) return body ? approximatePointer(instruction, first, second, body) : OVERDEFINED;
  if (!hasRange(inputType)) return OVERDEFINED;
  if (isIntegerBinary(op)) {
    // An address as an integer has no range, but stays itself.
    if (second.constant !== undefined && isZero(second.constant) && (op <= Op.Sub || op === Op.Or || op === Op.Xor)) return first;
    const staysFull =
      op === Op.Xor || (op <= Op.Sub && (flags & Flag.Wrap) === 0)
        ? first === OVERDEFINED || second === OVERDEFINED
        : first === OVERDEFINED && second === OVERDEFINED;
    return staysFull ? OVERDEFINED : ofRange(type, binaryRange(op, flags, first.rangeIn(type), second.rangeIn(type)));
  }
  switch (op) {
    case Op.ICmp: {
      const answer =
        first === OVERDEFINED && second === OVERDEFINED
          ? undefined
          : first.rangeIn(inputType).compare(instruction.predicate, second.rangeIn(inputType));
      return answer === undefined ? OVERDEFINED : ofConstant(boolean(type, answer));
    }
    case Op.Trunc:
    case Op.ZExt:
    case Op.SExt:
      return hasRange(type) ? ofRange(type, castRange(op, flags, first.rangeIn(inputType), type.scalar.bits)) : OVERDEFINED;
    case Op.BitCast:
      return type === inputType ? first : OVERDEFINED;
    case Op.ExtractElement:
      return ofRange(type, first.rangeIn(inputType));
    case Op.InsertElement:
    case Op.ShuffleVector:
      return ofRange(type, first.rangeIn(inputType).union(second.rangeIn(inputType)));
    case Op.Call:
      return approximateIntrinsic(instruction, inputs);
    default:
      return OVERDEFINED;
  }
}

function approximatePointer({ op, flags, predicate, type }: Instruction, first: Lattice, second: Lattice, body: FunctionBody): Lattice {
  const isNotNull = (pointer: Lattice): boolean =>
    pointer.state === State.NotNull || (pointer.isNotNull && !isNullValid(pointer.constant!.type, body));
  if (op === Op.ICmp) {
    const isApart = (first.constant?.op === Op.Zero && isNotNull(second)) || (second.constant?.op === Op.Zero && isNotNull(first));
    return isApart && isEquality(predicate) ? ofConstant(boolean(type, predicate === INTEGER_PREDICATES.ne)) : OVERDEFINED;
  }
  if (first === OVERDEFINED || type.kind !== TypeKind.Pointer) return OVERDEFINED;
  const staysAway =
    op === Op.BitCast || (op === Op.GetElementPtr && (flags & Flag.Nuw || (flags & Flag.InBounds && !isNullValid(type, body))));
  return staysAway && isNotNull(first) ? NOT_NULL : OVERDEFINED;
}

function approximateIntrinsic(call: Instruction, inputs: readonly Lattice[]): Lattice {
  const { type, operands } = call,
    { name } = intrinsicOf(call)!;
  if (name === 'expect') return inputs[0];
  if (!inputs.every((_, i) => hasRange(operands[i].type))) return OVERDEFINED;
  const ranges = inputs.map((input, i) => input.rangeIn(operands[i].type)),
    checked = overflowOperationOf(name);
  if (checked === undefined) {
    const range = hasRange(type) ? intrinsicRange(name, ranges, type.scalar.bits) : undefined;
    return range === undefined ? OVERDEFINED : ofRange(type, range);
  }
  // Twice the width holds the exact result.
  const [a, b] = ranges,
    extension = checked.flag === Flag.Nsw ? Op.SExt : Op.ZExt,
    wide = (range: Range): Range => castRange(extension, 0, range, 2 * a.width + 1);
  const exact = binaryRange(checked.op, 0, wide(a), wide(b)),
    fitting = wide(Range.full(a.width)),
    [resultType, flagType] = type.members;
  const overflow = fitting.includes(exact)
    ? ofConstant(boolean(flagType, false))
    : fitting.overlaps(exact)
      ? OVERDEFINED
      : ofConstant(boolean(flagType, true));
  return ofFields(type, [ofRange(resultType, binaryRange(checked.op, 0, a, b)), overflow]);
}
