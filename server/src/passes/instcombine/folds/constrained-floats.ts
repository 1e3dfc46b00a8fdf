/** Constrained floating-point operations. */
import { evaluate, inputsOf } from '../../../analysis/evaluate/evaluate';
import { resultDespiteUndefined } from '../../../analysis/evaluate/undefined';
import { type Unconstrained, unconstrained } from '../../../analysis/facts/plain-form';
import { isIntrinsicSymbol } from '../../../ir/intrinsics';
import { Flag } from '../../../ir/opcodes';
import { type Instruction, type Value, calleeOf, isConstant, isGlobal } from '../../../ir/values';
import { type Combiner, type Fold, replacedCall, rules } from '../rule';

export const RULES = rules({
  'constrained-float': {
    reason: 'its exceptions need not be kept, and its rounding mode gives the usual result',
    example: [
      '%r = call float @llvm.experimental.constrained.fadd.f32(float %f, float -0.0, metadata !"round.tonearest", metadata !"fpexcept.ignore")',
      'ret float %r',
    ],
  },
});

function constrainedResult({ plain, roundsAsUsual }: Unconstrained, call: Instruction, combiner: Combiner): Value | undefined {
  const inputs = inputsOf(plain)!,
    decided = resultDespiteUndefined(plain, call.type, inputs);
  if (decided !== undefined || !roundsAsUsual) return decided;
  return inputs.every(isConstant) ? evaluate(plain, inputs) : combiner.matcher.simplify(plain);
}

export const foldConstrained: Fold = (call, combiner) => {
  const callee = calleeOf(call);
  if (!isGlobal(callee) || !isIntrinsicSymbol(callee.symbol) || call.flags & Flag.MustTail || call.call!.bundles.length > 0)
    return undefined;
  const constrained = unconstrained(call);
  return constrained && replacedCall(RULES['constrained-float'], call, constrainedResult(constrained, call, combiner));
};
