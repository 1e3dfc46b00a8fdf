/** Constrained floating-point operations, and the intrinsics of particular processors. */
import { evaluate, inputsOf } from '../../../analysis/evaluate/evaluate';
import { isStrict } from '../../../analysis/evaluate/floats';
import { evaluateTargetIntrinsic } from '../../../analysis/evaluate/targets';
import { resultDespiteUndefined } from '../../../analysis/evaluate/undefined';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { boolean, isUndefined, zero } from '../../../ir/constants';
import { isIntrinsicSymbol } from '../../../ir/intrinsics';
import { Flag, Op } from '../../../ir/opcodes';
import { TypeKind, addressSpaceOf } from '../../../ir/types';
import { type Instruction, type Value, calleeOf, isConstant, isGlobal, isLocal } from '../../../ir/values';
import { entryIn } from '../../../syntax/keywords';
import { type Unconstrained, unconstrained } from '../../../analysis/facts/plain-form';
import { type Fold, replacedCall, valueRule } from './declare';
import { matchedAt } from './what-if';

const CONSTRAINED = valueRule('constrained-float', 'its exceptions need not be kept, and its rounding mode gives the usual result');
const TARGET = valueRule('target-intrinsic', 'the processor gives that for these arguments');

function constrainedResult({ plain, roundsAsUsual }: Unconstrained, call: Instruction, analyses: FunctionAnalyses): Value | undefined {
  const inputs = inputsOf(plain)!,
    decided = resultDespiteUndefined(plain, call.type, inputs);
  if (decided !== undefined || !roundsAsUsual) return decided;
  return inputs.every(isConstant) ? evaluate(plain, inputs) : matchedAt(plain, call, analyses);
}

/** NVPTX's numbers for its kinds of memory. */
const PTX_SPACES: Readonly<Record<string, number>> = { global: 1, shared: 3, const: 4, local: 5 };

/** Whether a generic pointer is into one kind of memory, where it was cast from a pointer of a known kind. */
function spaceTest({ operands: [pointer], type }: Instruction, space: number | undefined): Value | undefined {
  const cast = isLocal(pointer) ? pointer : pointer.expression;
  const from = cast?.op === Op.AddrSpaceCast ? addressSpaceOf(cast.operands[0].type) : 0;
  return space !== undefined && type === type.table.boolean && Object.values(PTX_SPACES).includes(from)
    ? boolean(type, from === space)
    : undefined;
}

export const foldSpecialCall: Fold = (call, analyses) => {
  const callee = calleeOf(call);
  if (!isGlobal(callee) || callee.intrinsic !== undefined || !isIntrinsicSymbol(callee.symbol)) return undefined;
  if (call.flags & Flag.MustTail || call.call!.bundles.length > 0 || call.type.kind === TypeKind.Void) return undefined;
  const { symbol } = callee,
    constrained = unconstrained(call),
    inputs = call.operands.slice(0, -1);
  if (constrained !== undefined) return replacedCall(CONSTRAINED, call, constrainedResult(constrained, call, analyses));
  if (symbol.startsWith('llvm.nvvm.isspacep.')) {
    return replacedCall(TARGET, call, spaceTest(call, entryIn(PTX_SPACES, symbol.slice('llvm.nvvm.isspacep.'.length))));
  }
  if (!inputs.every(isConstant)) return undefined;
  // A conversion that is not exact raises an exception, which strict code may look at.
  if (isStrict(analyses.body) && inputs.some(({ type }) => type.scalar.kind === TypeKind.Float)) return undefined;
  const defined = inputs.map(input => (isUndefined(input) ? zero(input.type) : input));
  return replacedCall(TARGET, call, evaluateTargetIntrinsic(symbol, call.type, defined));
};
