/** What an operation may be replaced by when an operand is poison, undef or a NaN, whatever the other operands are. */
import { aggregate, boolean, float, integer, isUndefined, poison, scalarOf, undef, zero } from '../../ir/constants';
import { fitsInNumber, preferredNaN, quietBitOf } from '../../ir/floats';
import type { IntrinsicName } from '../../ir/intrinsics';
import { INTEGER_PREDICATES, Op, Outcome, isBinary, isCast, isComparison, isFloatBinary } from '../../ir/opcodes';
import { type Type, TypeKind } from '../../ir/types';
import { type Constant, type Instruction, type Value, isConstant } from '../../ir/values';
import { intrinsicOf } from '../memory/effects';
import { numberIn } from './floats';
import { overflowOperationOf } from './integers';

const ACROSS_LANES = /^(?:vector\.(?!reduce|reverse)|is\.constant|objectsize|get\.active|expect)/;

/** Whether the result is poison wherever an input is. */
function spreadsPoison(instruction: Instruction): boolean {
  const { op } = instruction;
  return op === Op.Call
    ? !ACROSS_LANES.test(intrinsicOf(instruction)!.name)
    : isBinary(op) || isCast(op) || isComparison(op) || op === Op.FNeg || op === Op.GetElementPtr || op === Op.ExtractElement;
}

const isNaNLane = (lane: Value): boolean => lane.op === Op.Float && Number.isNaN(numberIn(lane as Constant));

/** A NaN in every lane that is not poison. */
const isNaNConstant = (value: Value): boolean =>
  value.op === Op.Aggregate
    ? value.operands.some(isNaNLane) && value.operands.every(lane => lane.op === Op.Poison || isNaNLane(lane))
    : isNaNLane(scalarOf(value));

/** An undef operand is taken to be a NaN. One that is written out keeps its payload, as it does on most hardware. */
function nanFrom(type: Type, inputs: readonly Value[]): Constant | undefined {
  const { format } = type.scalar,
    nan = inputs.find(isNaNConstant);
  if (format === undefined || !fitsInNumber(format)) return undefined;
  if (nan?.op === Op.Aggregate)
    return aggregate(
      type,
      nan.operands.map(lane => (isNaNLane(lane) ? nanFrom(type.element, [lane])! : (lane as Constant))),
    );
  return float(type, nan === undefined ? preferredNaN(format) : (scalarOf(nan) as Constant).bits | quietBitOf(format));
}

// prettier-ignore
const NAN_IN_NAN_OUT = new Set<IntrinsicName>([
  'fma', 'fmuladd', 'minimum', 'maximum', 'sqrt', 'floor', 'ceil', 'trunc', 'round', 'roundeven', 'rint', 'nearbyint', 'canonicalize',
    'ldexp',
  'exp', 'exp2', 'exp10', 'log', 'log2', 'log10', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'sinh', 'cosh', 'tanh',
]);

/** An undef index may be taken to miss the vector, unless its type is too narrow for that. */
export const missesEveryLane = ({ op, type }: Value, { count, variant }: Type): boolean =>
  op === Op.Poison || (op === Op.Undef && (variant ? type.bits >= 32 : 2 ** type.bits > count));

function hasUndefinedOrNaN(inputs: readonly Value[]): boolean {
  for (let i = 0; i < inputs.length; i++) {
    const { op } = inputs[i];
    if (op === Op.Undef || op === Op.Poison || (op >= Op.Global && op !== Op.Integer && isNaNConstant(inputs[i]))) return true;
  }
  return false;
}

/** `type` and `inputs` may be those of one lane. An undef input stands for whichever value gives the simplest result. */
export function resultDespiteUndefined(instruction: Instruction, type: Type, inputs: readonly Value[]): Value | undefined {
  if (!hasUndefinedOrNaN(inputs)) return undefined;
  const { op, predicate } = instruction;
  if (spreadsPoison(instruction) && inputs.some(input => input.op === Op.Poison)) return poison(type);
  const place = inputs.findIndex(input => input.op === Op.Undef),
    name = intrinsicOf(instruction)?.name;
  if (op === Op.FCmp) return place >= 0 || inputs.some(isNaNConstant) ? boolean(type, (predicate & Outcome.Unordered) !== 0) : undefined;
  if (isFloatBinary(op) || (name !== undefined && NAN_IN_NAN_OUT.has(name))) {
    return inputs.some(input => isNaNConstant(input) || (input.op === Op.Undef && input.type === type)) ? nanFrom(type, inputs) : undefined;
  }
  if (place < 0) return undefined;
  if (name !== undefined) return intrinsicOfUndef(name, type, inputs, place);
  switch (op) {
    case Op.Add:
    case Op.Sub:
    case Op.Xor:
      return inputs[0] === inputs[1] && op === Op.Xor ? zero(type) : undef(type);
    case Op.FNeg:
    case Op.Trunc:
    case Op.BitCast:
      return undef(type);
    case Op.Mul:
    case Op.And:
      return zero(type);
    case Op.Or:
      return integer(type, -1);
    case Op.UDiv:
    case Op.SDiv:
    case Op.URem:
    case Op.SRem:
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return inputs[1].op === Op.Undef ? poison(type) : zero(type);
    case Op.ICmp:
      return predicate === INTEGER_PREDICATES.eq || predicate === INTEGER_PREDICATES.ne
        ? undef(type)
        : boolean(type, (predicate & Outcome.Equal) !== 0);
    case Op.GetElementPtr:
      // All lanes would start from the one scalar.
      return place === 0 && instruction.operands[0].type === instruction.type ? undef(type) : undefined;
    case Op.ExtractElement:
      return place === 0 || missesEveryLane(inputs[1], inputs[0].type) ? undef(type) : undefined;
    case Op.Select:
      // One condition makes the same choice in every lane.
      return place === 0 && type.kind === TypeKind.Vector && inputs[0].type.kind !== TypeKind.Vector
        ? inputs[isConstant(inputs[2]) && !isUndefined(inputs[1]) ? 2 : 1]
        : undefined;
    case Op.AddrSpaceCast:
      return undefined;
    default:
      return isCast(op) ? zero(type) : undefined;
  }
}

function intrinsicOfUndef(name: IntrinsicName, type: Type, inputs: readonly Value[], place: number): Value | undefined {
  const overflow = overflowOperationOf(name);
  if (overflow !== undefined) return aggregate(type, [integer(type.members[0], overflow.op === Op.Add ? -1 : 0), zero(type.members[1])]);
  switch (name) {
    case 'smax':
    case 'smin':
    case 'umax':
    case 'umin':
    case 'minnum':
    case 'maxnum':
    case 'minimumnum':
    case 'maximumnum':
      return inputs[1 - place];
    case 'uadd.sat':
    case 'sadd.sat':
      return integer(type, -1);
    case 'usub.sat':
    case 'ssub.sat':
    case 'scmp':
    case 'ucmp':
      return zero(type);
    case 'fshl':
    case 'fshr':
      return inputs[2].op === Op.Undef ? inputs[name === 'fshl' ? 0 : 1] : inputs[0] === inputs[1] ? zero(type) : undefined;
    case 'ldexp':
      return inputs[0];
    case 'ptrmask':
      return place === 0 && type.scalar.kind === TypeKind.Pointer ? zero(type) : undefined;
    case 'abs':
    case 'ctpop':
    case 'ctlz':
    case 'cttz':
    case 'bswap':
    case 'bitreverse':
    case 'fabs':
    case 'fptosi.sat':
    case 'fptoui.sat':
      return zero(type);
    case 'sshl.sat':
    case 'ushl.sat':
      return place === 0 ? zero(type) : inputs[0];
    case 'smul.fix':
    case 'umul.fix':
    case 'smul.fix.sat':
    case 'umul.fix.sat':
      return zero(type);
    default:
      return undefined;
  }
}
