/** Whether a value can be poison or undef. */
import { containsConstant, integerIn } from '../../ir/constants';
import { Flag, Op, isComputation } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Constant, type Instruction, type Value, attachmentOf, isConstant } from '../../ir/values';
import { intrinsicOf } from '../memory/effects';
import { attributeOf } from './promises';
import type { ValueFacts } from './value-facts';

const POISONING_FLAGS =
  Flag.Wrap | Flag.Exact | Flag.Disjoint | Flag.NNeg | Flag.SameSign | Flag.InBounds | Flag.Nusw | Flag.NNaN | Flag.NInf;
const TOTAL_INTRINSIC =
  /^(?:[su](?:min|max|cmp|(?:add|sub)\.sat|\w+\.with\.overflow)|ctpop|bswap|bitreverse|fsh[lr]|fabs|copysign|fma|sqrt)$/;
const MOST_DEPTH = 4,
  MOST_OPERANDS = 4;

/** Such a lane of a shuffle's mask gives undef in older versions of LLVM, and poison in newer ones. */
export const hasUndefLane = (mask: Value): boolean => containsConstant(mask as Constant, ({ op }) => op === Op.Undef);

/** Whether it is a call with attributes or metadata, which may turn its result into poison. */
export const makesPromises = ({ call, attachments }: Instruction): boolean =>
  call !== undefined && (call.resultAttributes !== undefined || attachments !== undefined || call.argumentAttributes.some(Boolean));

/** Whether an instruction may give poison or undef although no operand is. */
export function mayCreatePoison(instruction: Instruction): boolean {
  const { op, operands, flags, type } = instruction;
  if (flags & POISONING_FLAGS) return true;
  switch (op) {
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return (integerIn(operands[1])?.bits ?? Infinity) >= type.scalar.bits;
    case Op.ExtractElement:
    case Op.InsertElement:
      return (integerIn(operands.at(-1)!)?.bits ?? Infinity) >= operands[0].type.count;
    case Op.ShuffleVector:
      return hasUndefLane(operands[2]);
    case Op.FPToSI:
    case Op.FPToUI:
    case Op.AddrSpaceCast:
      return true;
    case Op.Call: {
      const name = intrinsicOf(instruction)?.name;
      if (name === undefined || makesPromises(instruction)) return true;
      return name === 'abs' || name === 'ctlz' || name === 'cttz' ? integerIn(operands[1])?.bits !== 0n : !TOTAL_INTRINSIC.test(name);
    }
    default:
      return !isComputation(op) && op !== Op.Phi;
  }
}

function isDefined(value: Value, facts: ValueFacts, banned: Op.Poison | Op.Undef, depth: number): boolean {
  if (isConstant(value)) return !containsConstant(value, ({ op }) => op === banned || op === Op.Opaque || op === Op.Expression);
  const { op, operands } = value,
    { body } = facts.analyses;
  if (op === Op.Freeze || op === Op.Alloca || attributeOf(value, 'noundef', body) !== undefined) return true;
  if (op === Op.Load) return attachmentOf(value, 'noundef') !== undefined;
  // To branch on poison is undefined behaviour. A value that is partly undef may still decide a branch.
  const branch = banned === Op.Poison && depth === 0 ? facts.conditionsOn(value).find(({ left }) => left === value) : undefined;
  if (branch !== undefined) {
    facts.use(branch);
    return true;
  }
  if (depth === MOST_DEPTH || operands.length > MOST_OPERANDS) return false;
  const isTransparent =
    banned === Op.Undef
      ? (isComputation(op) && op !== Op.ShuffleVector) || op === Op.Phi || (intrinsicOf(value) !== undefined && !mayCreatePoison(value))
      : !mayCreatePoison(value) && value.type.kind !== TypeKind.Token;
  return isTransparent && operands.every(operand => operand === value || isDefined(operand, facts, banned, depth + 1));
}

export const isNeverPoison = (value: Value, facts: ValueFacts): boolean => isDefined(value, facts, Op.Poison, 0);

/** Such a value is the same at each of its uses. */
export const isNeverUndef = (value: Value, facts: ValueFacts): boolean => isDefined(value, facts, Op.Undef, 0);
