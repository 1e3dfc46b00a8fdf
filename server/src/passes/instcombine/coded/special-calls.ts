/** Constrained floating-point operations, and the intrinsics of particular processors. */
import { evaluate } from '../../../analysis/evaluate';
import { evaluateTargetIntrinsic } from '../../../analysis/evaluate-targets';
import { resultDespiteUndefined } from '../../../analysis/evaluate-undefined';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { boolean, isUndefined, zero } from '../../../ir/constants';
import { IntrinsicKind, intrinsicNamed, isIntrinsicSymbol } from '../../../ir/intrinsics';
import { FLOAT_PREDICATES, Flag, OPCODES, Op } from '../../../ir/opcodes';
import { TypeKind, addressSpaceOf } from '../../../ir/types';
import { type Instruction, type Value, calleeOf, isConstant, isGlobal, isLocal } from '../../../ir/values';
import { newIntrinsicCall } from '../../../rewrite/build';
import { newInstruction } from '../../../rewrite/rewrite';
import { entryIn } from '../../../syntax/keywords';
import { type Fold, replacedCall, valueRule } from './declare';
import { matchedAt } from './what-if';

const CONSTRAINED = valueRule('constrained-float', 'its exceptions need not be kept, and its rounding mode gives the usual result');
const TARGET = valueRule('target-intrinsic', 'the processor gives that for these arguments');

const CONSTRAINED_NAME = /^llvm\.experimental\.constrained\.([a-z]\w*)/;

/** These never round, or round in a way of their own. */
const MODELESS = /^(?:fcmps?|frem|fpext|fpto[su]i|floor|ceil|trunc|round|roundeven|l?lround|m(?:in|ax)(?:num|imum))$/;

/** The ordinary instruction that does the same in the default environment. */
function unconstrained({ type, flags }: Instruction, name: string, inputs: Value[], [first]: readonly unknown[]): Instruction | undefined {
  const op = name === 'trunc' ? undefined : entryIn<readonly [Op, Flag?]>(OPCODES, name === 'fcmps' ? 'fcmp' : name)?.[0];
  if (op === undefined) {
    return intrinsicNamed(`llvm.${name}`)?.kind === IntrinsicKind.Pure
      ? newIntrinsicCall(intrinsicNamed(`llvm.${name}`)!.name, type, inputs, flags & Flag.Fast)
      : undefined;
  }
  const predicate = op === Op.FCmp ? entryIn<number>(FLOAT_PREDICATES, String(first)) : 0;
  const isFloatOperation = op === Op.FCmp || (op >= Op.FAdd && op <= Op.FRem) || (op >= Op.FPTrunc && op <= Op.SIToFP);
  const count = op >= Op.FPTrunc && op <= Op.SIToFP ? 1 : 2;
  return isFloatOperation && predicate !== undefined && inputs.length === count
    ? newInstruction(op, type, inputs, flags & Flag.Fast, predicate)
    : undefined;
}

function constrainedResult(call: Instruction, name: string, analyses: FunctionAnalyses): Value | undefined {
  const words = call.call!.metadata?.filter(word => typeof word === 'string') ?? [];
  const inputs = call.operands.slice(0, -1).filter(({ type }) => type.kind !== TypeKind.Metadata);
  const plain = inputs.length > 0 && words.some(word => word === 'fpexcept.ignore' || word === 'fpexcept.maytrap')
    ? unconstrained(call, name, inputs, words) : undefined;
  if (plain === undefined) return undefined;
  const decided = resultDespiteUndefined(plain, call.type, inputs);
  if (decided !== undefined || !(words.includes('round.tonearest') || MODELESS.test(name))) return decided;
  return inputs.every(isConstant) ? evaluate(plain, inputs) : matchedAt(plain, call, analyses);
}

/** NVPTX's numbers for its kinds of memory. */
const PTX_SPACES: Readonly<Record<string, number>> = { global: 1, shared: 3, const: 4, local: 5 };

/** Whether a generic pointer is into one kind of memory, where it was cast from a pointer of a known kind. */
function spaceTest({ operands: [pointer], type }: Instruction, space: number | undefined): Value | undefined {
  const cast = isLocal(pointer) ? pointer : pointer.expression;
  const from = cast?.op === Op.AddrSpaceCast ? addressSpaceOf(cast.operands[0].type) : 0;
  return space !== undefined && type === type.table.boolean && Object.values(PTX_SPACES).includes(from)
    ? boolean(type, from === space) : undefined;
}

export const foldSpecialCall: Fold = (call, analyses) => {
  const callee = calleeOf(call);
  if (!isGlobal(callee) || callee.intrinsic !== undefined || !isIntrinsicSymbol(callee.symbol)) return undefined;
  if (call.flags & Flag.MustTail || call.call!.bundles.length > 0 || call.type.kind === TypeKind.Void) return undefined;
  const { symbol } = callee, constrained = CONSTRAINED_NAME.exec(symbol)?.[1], inputs = call.operands.slice(0, -1);
  if (constrained !== undefined) return replacedCall(CONSTRAINED, call, constrainedResult(call, constrained, analyses));
  if (symbol.startsWith('llvm.nvvm.isspacep.')) {
    return replacedCall(TARGET, call, spaceTest(call, entryIn(PTX_SPACES, symbol.slice('llvm.nvvm.isspacep.'.length))));
  }
  if (!inputs.every(isConstant)) return undefined;
  const defined = inputs.map(input => (isUndefined(input) ? zero(input.type) : input));
  return replacedCall(TARGET, call, evaluateTargetIntrinsic(symbol, call.type, defined));
};
