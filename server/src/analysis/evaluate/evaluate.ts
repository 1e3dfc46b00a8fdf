/** The constant evaluator that every pass uses. */
import {
  aggregate,
  boolean,
  buildAggregate,
  containsConstant,
  elementOf,
  integer,
  isUndefined,
  poison,
  scalarOf,
  splat,
  undef,
  zero,
} from '../../ir/constants';
import { IntrinsicKind, type IntrinsicName } from '../../ir/intrinsics';
import type { FunctionBody } from '../../ir/module';
import { Flag, Op, Outcome, isBinary, isCast, isComputation, isFloatBinary, isFloatCast, isIntegerCast } from '../../ir/opcodes';
import { type Type, TypeKind, isScalable } from '../../ir/types';
import { type Constant, type Instruction, type Value, argumentCountOf, isConstant, isGlobal } from '../../ir/values';
import { intrinsicOf } from '../memory/effects';
import { FloatEvaluator, breaksFlags, isStrict, numberIn, withSign } from './floats';
import {
  fixedPointProduct,
  integerBinary,
  integerCast,
  integerComparison,
  integerIntrinsic,
  isIntegerIntrinsic,
  overflowOperationOf,
} from './integers';
import { isPlainNumber, numberOfBits } from './memory';
import { evaluateAddress, evaluateDistance, evaluatePointerCast, evaluatePointerComparison } from './pointers';
import { missesEveryLane, resultDespiteUndefined } from './undefined';

/** Wider integers are left alone. */
export const MAX_EVALUATED_BITS = 16384;
const MOST_LANES = 1024;

const isLanewise = (op: Op): boolean => isBinary(op) || isIntegerCast(op) || op === Op.ICmp;
const isInteger = ({ op }: Constant): boolean => op === Op.Integer;
const isExpression = ({ op }: Constant): boolean => op === Op.Expression;
/** Its value is settled by the linker or the loader, if at all. */
const isComputedLater = ({ op }: Constant): boolean => op === Op.Expression || op === Op.Opaque;
const isUnknown = (part: Constant): boolean => part.op === Op.Opaque || (isGlobal(part) && (part.definition?.threadLocal ?? true));

/** Whether a value is a constant that means the same wherever it is written. */
export function isDefinite(value: Value): value is Constant {
  if (value.op === Op.Integer) return true;
  if (!isConstant(value) || isUndefined(value) || isUnknown(value)) return false;
  const { operands } = value;
  for (let i = 0; i < operands.length; i++) if (!isDefinite(operands[i])) return false;
  return true;
}

/** The operands that an instruction's result is a function of, or undefined where it depends on anything else. */
export function inputsOf(instruction: Instruction): readonly Value[] | undefined {
  if (isComputation(instruction.op)) return instruction.operands;
  const isPure = intrinsicOf(instruction)?.kind === IntrinsicKind.Pure && (instruction.flags & Flag.MustTail) === 0;
  return isPure && argumentCountOf(instruction) > 0 ? instruction.operands.slice(0, -1) : undefined;
}

/**
 * What `instruction` gives when its inputs are these constants: exactly or not at all, and never poison or undef.
 * Addresses, subnormals and bitcasts between vector shapes need the `body` that it is in.
 */
export function evaluate(instruction: Instruction, inputs: readonly Constant[], body?: FunctionBody): Constant | undefined {
  const result = new Evaluation(instruction, body, false).whole(inputs);
  return result !== undefined && isDefinite(result) ? result : undefined;
}

/** A constant that may replace the instruction. It can be poison or undef, or one of several values that are allowed. */
export function evaluateRefining(instruction: Instruction, inputs: readonly Constant[], body: FunctionBody): Constant | undefined {
  const result = new Evaluation(instruction, body, true).whole(inputs);
  return result !== undefined && !containsConstant(result, isUnknown) ? result : undefined;
}

/** The lanes of a fixed vector, or a scalar alone. */
export function lanesOf(constant: Constant): Constant[] | undefined {
  const { type } = constant;
  if (type.kind !== TypeKind.Vector) return [constant];
  if (type.variant || type.count > MOST_LANES || elementOf(constant, 0) === undefined) return undefined;
  return Array.from({ length: type.count }, (_, lane) => elementOf(constant, lane)!);
}

const isHalfOf = (half: Type, whole: Type): boolean =>
  half.kind === TypeKind.Vector && half.element === whole.element && 2 * half.count === whole.count;

function withMember(whole: Constant, path: readonly number[], member: Constant): Constant | undefined {
  if (path.length === 0) return member;
  return buildAggregate(whole.type, index => {
    const element = elementOf(whole, index);
    return element && index === path[0] ? withMember(element, path.slice(1), member) : element;
  });
}

const REDUCTIONS: Readonly<Record<string, Op | undefined>> = {
  add: Op.Add,
  mul: Op.Mul,
  and: Op.And,
  or: Op.Or,
  xor: Op.Xor,
  fadd: Op.FAdd,
  fmul: Op.FMul,
};

type LaneFunction = (type: Type, inputs: readonly Constant[]) => Constant | undefined;

const integerOrPoison = (type: Type, value: bigint | boolean | undefined): Constant =>
  value === undefined ? poison(type) : integer(type, BigInt(value));

class Evaluation {
  private readonly name: IntrinsicName | undefined;

  /** With `mayChoose`, an undefined input is given a value. */
  constructor(
    private readonly instruction: Instruction,
    private readonly body: FunctionBody | undefined,
    private readonly mayChoose: boolean,
  ) {
    this.name = intrinsicOf(instruction)?.name;
  }

  private get floats(): FloatEvaluator | undefined {
    return this.body !== undefined && isStrict(this.body) ? undefined : new FloatEvaluator(this.instruction.flags, this.body);
  }

  /** LLVM computes an expression on numbers, such as `bitcast (i32 1 to float)`, as it reads it. */
  private reduced(input: Constant): Constant {
    const { expression, operands, type } = input;
    return (
      (expression && type.scalar.kind !== TypeKind.Pointer ? new Evaluation(expression, this.body, false).whole(operands) : undefined) ??
      input
    );
  }

  whole(written: readonly Constant[]): Constant | undefined {
    const inputs = written.some(isExpression) ? written.map(input => this.reduced(input)) : written;
    const { instruction, body, name } = this,
      { op, type } = instruction,
      first = inputs[0];
    const chosen = this.mayChoose ? resultDespiteUndefined(instruction, type, inputs) : undefined;
    if (chosen !== undefined) return chosen as Constant;
    if (isLanewise(op) && type.kind !== TypeKind.Vector) return this.scalar(type, inputs);
    const { 1: second, 2: third } = inputs;
    switch (op) {
      case Op.GetElementPtr:
        return body && evaluateAddress(instruction, inputs, body);
      case Op.Freeze:
        return this.freeze(first);
      case Op.ExtractValue:
        return instruction.detail!.indices.reduce<Constant | undefined>((whole, index) => whole && elementOf(whole, index), first);
      case Op.InsertValue:
        return withMember(first, instruction.detail!.indices, second);
      case Op.ExtractElement:
        if (second.op !== Op.Integer) return undefined;
        return second.bits < first.type.count ? elementOf(first, Number(second.bits)) : first.type.variant ? undefined : poison(type);
      case Op.InsertElement:
        if (third.op !== Op.Integer) return missesEveryLane(third, type) ? poison(type) : undefined;
        return third.bits < type.count ? withMember(first, [Number(third.bits)], second) : type.variant ? undefined : poison(type);
      case Op.ShuffleVector:
        return this.shuffle(first, second, third);
      case Op.BitCast:
        if (first.type.kind === TypeKind.Vector ? type.count !== first.type.count : type.kind === TypeKind.Vector)
          return this.regroup(first);
    }
    if (name === 'is.constant') {
      return containsConstant(first, part => isGlobal(part) || isComputedLater(part)) ? undefined : boolean(type, true);
    }
    if (name?.startsWith('vector.') || name === 'get.active.lane.mask') return this.acrossLanes(name, inputs);
    if (name === 'sincos' && type.members.length === 2) {
      const [sine, cosine] = type.members.map((member, i) =>
        this.eachLane(member, inputs, (lane, parts) => this.floats?.intrinsic(i === 0 ? 'sin' : 'cos', lane, parts)),
      );
      return sine && cosine && aggregate(type, [sine, cosine]);
    }
    const overflow = name && overflowOperationOf(name);
    if (overflow === undefined) return this.eachLane(type, inputs, (lane, parts) => this.scalar(lane, parts));
    const [value, overflows] = type.members.map((member, i) =>
      this.eachLane(member, inputs, (lane, [a, b]) => {
        if (a.op !== Op.Integer || b.op !== Op.Integer || a.type.bits > MAX_EVALUATED_BITS) return undefined;
        const result = integerBinary(overflow.op, i === 0 ? 0 : overflow.flag, a.type.bits, a.bits, b.bits);
        return integerOrPoison(lane, i === 0 ? result : result === undefined);
      }),
    );
    return value && overflows && aggregate(type, [value, overflows]);
  }

  private eachLane(type: Type, inputs: readonly Constant[], compute: LaneFunction): Constant | undefined {
    if (type.kind !== TypeKind.Vector) return compute(type, inputs);
    if (inputs.every(input => scalarOf(input).type.kind !== TypeKind.Vector)) {
      const element = compute(
        type.element,
        inputs.map(input => scalarOf(input) as Constant),
      );
      return element && splat(type, element);
    }
    return buildAggregate(type, lane => {
      const lanes = inputs.map(input => (input.type.kind === TypeKind.Vector ? elementOf(input, lane) : input));
      if (!lanes.every(input => input !== undefined)) return undefined;
      const chosen = this.mayChoose ? resultDespiteUndefined(this.instruction, type.element, lanes) : undefined;
      return (chosen as Constant | undefined) ?? compute(type.element, lanes);
    });
  }

  private freeze(constant: Constant): Constant | undefined {
    // An expression may be poison, and then the frozen value is another.
    if (containsConstant(constant, part => isComputedLater(part) && part.operands.length > 0)) return undefined;
    if (!this.mayChoose || !containsConstant(constant, isUndefined)) return constant;
    if (constant.type.kind === TypeKind.Target) return undefined;
    return isUndefined(constant) ? zero(constant.type) : buildAggregate(constant.type, index => this.freeze(constant.operands[index]));
  }

  private shuffle(first: Constant, second: Constant, mask: Constant): Constant | undefined {
    const { type } = this.instruction,
      { count } = first.type;
    const pick = (source: Constant | undefined): Constant | undefined => {
      // Before LLVM 17 an undef in the mask gave undef, which is right for the later poison too.
      if (source?.op === Op.Undef) return undef(type.element);
      if (source?.op !== Op.Integer) return source?.op === Op.Poison ? poison(type.element) : undefined;
      return source.bits < count ? elementOf(first, Number(source.bits)) : elementOf(second, Number(source.bits) - count);
    };
    const element = isScalable(type) ? pick(elementOf(mask, 0)) : undefined;
    return element === undefined ? buildAggregate(type, lane => pick(elementOf(mask, lane))) : splat(type, element);
  }

  /** The lanes, if each is a number or may be taken for one. */
  private numbersIn(constant: Constant): Constant[] | undefined {
    const lanes = lanesOf(constant)?.map(lane => (this.mayChoose && isUndefined(lane) ? zero(lane.type) : lane));
    return lanes?.every(({ op, type }) => (op === Op.Integer || op === Op.Float) && type.bits <= MAX_EVALUATED_BITS) ? lanes : undefined;
  }

  /** A bitcast that changes the number of lanes. */
  private regroup(operand: Constant): Constant | undefined {
    const { type } = this.instruction,
      from = operand.type.scalar,
      to = type.scalar,
      lanes = this.numbersIn(operand);
    if (lanes === undefined || this.body === undefined || !isPlainNumber(from) || !isPlainNumber(to)) return undefined;
    if (lanes.length * from.bits > MAX_EVALUATED_BITS) return undefined;
    const { bigEndian } = this.body.module.layout;
    const bits = (bigEndian ? lanes : lanes.toReversed()).reduce((sum, lane) => (sum << BigInt(from.bits)) | lane.bits, 0n);
    if (type.kind !== TypeKind.Vector) return numberOfBits(type, bits);
    return buildAggregate(type, lane =>
      numberOfBits(to, BigInt.asUintN(to.bits, bits >> BigInt(to.bits * (bigEndian ? type.count - 1 - lane : lane)))),
    );
  }

  private acrossLanes(name: IntrinsicName, inputs: readonly Constant[]): Constant | undefined {
    const { type } = this.instruction,
      [first, second] = inputs,
      last = inputs.at(-1)!;
    const start = last.op === Op.Integer ? Number(last.bits) : NaN;
    if (name.startsWith('vector.reduce.')) return this.reduce(name.slice('vector.reduce.'.length), inputs);
    if (inputs.some(input => isScalable(input.type))) return undefined;
    switch (name) {
      case 'vector.reverse':
        return buildAggregate(type, lane => elementOf(first, type.count - 1 - lane));
      case 'vector.interleave2':
        if (!inputs.every(input => isHalfOf(input.type, type))) return undefined;
        return buildAggregate(type, lane => elementOf(inputs[lane % 2], lane >> 1));
      case 'vector.deinterleave2':
        if (!type.members.every(member => isHalfOf(member, first.type))) return undefined;
        return buildAggregate(type, half => buildAggregate(type.members[half], lane => elementOf(first, 2 * lane + half)));
      case 'vector.extract':
        return buildAggregate(type, lane => elementOf(first, start + lane));
      case 'vector.insert':
        return buildAggregate(type, lane => (lane >= start ? elementOf(second, lane - start) : undefined) ?? elementOf(first, lane));
      case 'get.active.lane.mask':
        if (first.op !== Op.Integer || second.op !== Op.Integer) return undefined;
        return buildAggregate(type, lane => boolean(type.element, first.bits + BigInt(lane) < second.bits));
      default:
        return undefined;
    }
  }

  private reduce(kind: string, inputs: readonly Constant[]): Constant | undefined {
    const { type } = this.instruction,
      lanes = this.numbersIn(inputs.at(-1)!),
      op = REDUCTIONS[kind],
      { floats } = this;
    const combine = (a: Constant, b: Constant): Constant | undefined => {
      if (type.kind === TypeKind.Float) {
        return op === undefined ? floats?.intrinsic(kind === 'fmax' ? 'maxnum' : 'minnum', type, [a, b]) : floats?.binary(op, a, b);
      }
      const bits =
        op === undefined
          ? integerIntrinsic(kind as IntrinsicName, type.bits, [a.bits, b.bits])
          : integerBinary(op, 0, type.bits, a.bits, b.bits);
      return integerOrPoison(type, bits);
    };
    const terms: (Constant | undefined)[] | undefined = lanes && [...inputs.slice(0, -1), ...lanes];
    return terms?.reduce((sum, term) => sum && combine(sum, term!));
  }

  private scalar(type: Type, inputs: readonly Constant[]): Constant | undefined {
    const {
        instruction: { op, flags, predicate },
        name,
        body,
      } = this,
      { 0: first, 1: second } = inputs,
      width = first.type.bits;
    if (op === Op.Select) {
      if (first.op === Op.Integer) return inputs[first.bits === 1n ? 1 : 2];
      return !this.mayChoose || !isUndefined(first)
        ? undefined
        : first.op === Op.Poison
          ? poison(type)
          : inputs[isUndefined(second) ? 1 : 2];
    }
    if (width > MAX_EVALUATED_BITS || type.bits > MAX_EVALUATED_BITS) return undefined;
    if (flags & (Flag.NNaN | Flag.NInf) && inputs.some(input => breaksFlags(flags, numberIn(input)))) return poison(type);
    if (isCast(op)) return this.cast(first, type);
    if (op === Op.FNeg) return withSign(first, ~first.bits);
    if (op === Op.FCmp) return this.floats?.comparison(predicate, first, second);
    if (isFloatBinary(op)) return this.floats?.binary(op, first, second);
    if (name?.includes('mul.fix') && inputs.length === 3 && inputs.every(input => input.op === Op.Integer) && inputs[2].bits <= width) {
      const product = fixedPointProduct(
        name,
        width,
        inputs.map(input => input.bits),
      );
      return product && (product.isExact || this.mayChoose) ? integer(type, product.bits) : undefined;
    }
    if (name !== undefined && !isIntegerIntrinsic(name)) {
      return first.op === Op.Float ? this.floats?.intrinsic(name, type, inputs) : undefined;
    }
    if (op === Op.ICmp && first.type.kind === TypeKind.Pointer) {
      if (first.op === Op.Zero && second.op === Op.Zero) return boolean(type, (predicate & Outcome.Equal) !== 0);
      return body && evaluatePointerComparison(predicate, first, second, body);
    }
    if (!inputs.every(isInteger)) {
      return op === Op.Sub ? body && evaluateDistance(first, second, body.module.layout) : undefined;
    }
    if (type.kind !== TypeKind.Integer) return undefined;
    return integerOrPoison(
      type,
      op === Op.ICmp
        ? integerComparison(predicate, flags, width, first.bits, second.bits)
        : name !== undefined
          ? integerIntrinsic(
              name,
              width,
              inputs.map(input => input.bits),
            )
          : integerBinary(op, flags, width, first.bits, second.bits),
    );
  }

  private cast(operand: Constant, to: Type): Constant | undefined {
    const { op, flags, writtenType } = this.instruction;
    if (isFloatCast(op)) return this.floats?.cast(op, operand, to);
    if (isIntegerCast(op)) {
      return operand.op === Op.Integer ? integerOrPoison(to, integerCast(op, flags, operand.type.bits, to.bits, operand.bits)) : undefined;
    }
    if (to.kind === TypeKind.Pointer || operand.type.kind === TypeKind.Pointer) {
      return this.body && evaluatePointerCast(op, operand, writtenType.scalar, this.body.module.layout);
    }
    const isNumber = operand.op === Op.Integer || operand.op === Op.Float;
    return isNumber && isPlainNumber(operand.type) && isPlainNumber(to) ? numberOfBits(to, operand.bits) : undefined;
  }
}
