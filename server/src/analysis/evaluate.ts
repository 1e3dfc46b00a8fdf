/** The constant evaluator that every pass uses. It answers exactly or not at all, and never with poison or undef. */
import { aggregate, boolean, containsConstant, elementOf, float, integer, scalarOf, splat } from '../ir/constants';
import { IntrinsicKind } from '../ir/intrinsics';
import { Flag, Op, Outcome, isBinary, isCast, isComputation, isIntegerBinary } from '../ir/opcodes';
import { type Type, TypeKind, lengthOf } from '../ir/types';
import { type Constant, type Instruction, type Value, argumentCountOf, isConstant, isGlobal } from '../ir/values';
import { intrinsicOf } from './effects';
import { floatBinary, floatCast, floatComparison, floatNegation } from './evaluate-floats';
import { integerBinary, integerCast, integerComparison, integerIntrinsic } from './evaluate-integers';

/** Wider integers, and longer vectors and aggregates, are left alone. */
export const MAX_EVALUATED_BITS = 4096;
const MAX_EVALUATED_ELEMENTS = 1024;

const variesOrIsUnknown = (part: Constant): boolean =>
  part.op === Op.Undef || part.op === Op.Poison || part.op === Op.Opaque || (isGlobal(part) && (part.definition?.threadLocal ?? true));

/** Whether a value is a constant that means the same wherever it is written. */
export const isDefinite = (value: Value): value is Constant =>
  value.op === Op.Integer || (isConstant(value) && !containsConstant(value, variesOrIsUnknown));

/** The operands that an instruction's result is a function of, or undefined where it depends on anything else. */
export function inputsOf(instruction: Instruction): readonly Value[] | undefined {
  if (isComputation(instruction.op)) return instruction.operands;
  const isPure = intrinsicOf(instruction)?.kind === IntrinsicKind.Pure && instruction.call!.bundles.length === 0 && (instruction.flags & Flag.MustTail) === 0;
  return isPure && argumentCountOf(instruction) > 0 ? instruction.operands.slice(0, -1) : undefined;
}

/** What `instruction` gives when its inputs are these constants. */
export function evaluate(instruction: Instruction, inputs: readonly Constant[]): Constant | undefined {
  const result = evaluateWhole(instruction, inputs);
  return result !== undefined && isDefinite(result) ? result : undefined;
}

function evaluateWhole(instruction: Instruction, inputs: readonly Constant[]): Constant | undefined {
  const { op, type } = instruction, [first, second, third] = inputs;
  switch (op) {
    case Op.GetElementPtr: return undefined;
    // An expression may be poison, and then the frozen value is another.
    case Op.Freeze: return containsConstant(first, part => part.op === Op.Expression) ? undefined : first;
    case Op.ExtractValue: return instruction.detail!.indices.reduce<Constant | undefined>((whole, index) => whole && elementOf(whole, index), first);
    case Op.InsertValue: return withMember(first, instruction.detail!.indices, second);
    case Op.ExtractElement: return second.op === Op.Integer ? elementOf(first, Number(second.bits)) : undefined;
    case Op.InsertElement: return third.op === Op.Integer && third.bits < type.count ? withMember(first, [Number(third.bits)], second) : undefined;
    case Op.ShuffleVector:
      return build(type, lane => {
        const source = elementOf(third, lane)!, index = Number(source.bits), { count } = first.type;
        return source.op !== Op.Integer ? undefined : index < count ? elementOf(first, index) : elementOf(second, index - count);
      });
    case Op.BitCast: if (first.type.kind === TypeKind.Vector ? type.count !== first.type.count : type.kind === TypeKind.Vector) return undefined;
  }
  if (type.kind !== TypeKind.Vector) return evaluateScalar(instruction, type, inputs);
  if (inputs.every(input => scalarOf(input).type.kind !== TypeKind.Vector)) {
    const element = evaluateScalar(instruction, type.element, inputs.map(input => scalarOf(input) as Constant));
    return element && splat(type, element);
  }
  return build(type, lane => {
    const lanes = inputs.map(input => (input.type.kind === TypeKind.Vector ? elementOf(input, lane) : input));
    return lanes.every(input => input !== undefined) ? evaluateScalar(instruction, type.element, lanes) : undefined;
  });
}

function build(type: Type, elementAt: (index: number) => Constant | undefined): Constant | undefined {
  const length = lengthOf(type);
  if (length > MAX_EVALUATED_ELEMENTS || (type.kind === TypeKind.Vector && type.variant)) return undefined;
  const elements = Array.from({ length }, (_, index) => elementAt(index));
  return elements.every(element => element !== undefined) ? aggregate(type, elements) : undefined;
}

function withMember(whole: Constant, path: readonly number[], member: Constant): Constant | undefined {
  if (path.length === 0) return member;
  return build(whole.type, index => {
    const element = elementOf(whole, index);
    return element && index === path[0] ? withMember(element, path.slice(1), member) : element;
  });
}

function evaluateScalar(instruction: Instruction, type: Type, inputs: readonly Constant[]): Constant | undefined {
  const { op, flags, predicate } = instruction, [first, second] = inputs, width = first.type.bits;
  if (op === Op.Select) return first.op === Op.Integer ? inputs[first.bits === 1n ? 1 : 2] : undefined;
  if (width > MAX_EVALUATED_BITS || type.bits > MAX_EVALUATED_BITS) return undefined;
  if (isCast(op)) return evaluateCast(op, flags, first, type);
  if (op === Op.FNeg) return floatNegation(flags, first);
  if (op === Op.FCmp) return floatComparison(predicate, flags, first, second);
  if (isBinary(op) && !isIntegerBinary(op)) return floatBinary(op, flags, first, second);
  if (op === Op.ICmp && first.op === Op.Zero && second.op === Op.Zero) return boolean(type, (predicate & Outcome.Equal) !== 0);
  if (type.kind !== TypeKind.Integer || inputs.some(input => input.op !== Op.Integer)) return undefined;
  const result = op === Op.ICmp ? integerComparison(predicate, flags, width, first.bits, second.bits)
    : op === Op.Call ? integerIntrinsic(intrinsicOf(instruction)!.name, width, inputs.map(input => input.bits))
    : integerBinary(op, flags, width, first.bits, second.bits);
  return result === undefined ? undefined : integer(type, BigInt(result));
}

function evaluateCast(op: Op, flags: number, operand: Constant, to: Type): Constant | undefined {
  if (op >= Op.FPTrunc && op <= Op.SIToFP) return floatCast(op, flags, operand, to);
  if (op <= Op.SExt) {
    const result = operand.op === Op.Integer ? integerCast(op, flags, operand.type.bits, to.bits, operand.bits) : undefined;
    return result === undefined ? undefined : integer(to, result);
  }
  // The two widest formats and `x86_fp80` do not store their bits in the order of an integer on every target.
  const isNumber = operand.op === Op.Integer || operand.op === Op.Float;
  if (op !== Op.BitCast || !isNumber || to.bits > 64) return undefined;
  return to.kind === TypeKind.Float ? float(to, operand.bits) : to.kind === TypeKind.Integer ? integer(to, operand.bits) : undefined;
}
