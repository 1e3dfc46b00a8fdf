/** Constrained floating-point operations. */
import { evaluate, inputsOf } from '../../../analysis/evaluate/evaluate';
import { resultDespiteUndefined } from '../../../analysis/evaluate/undefined';
import { floatClassesOf } from '../../../analysis/facts/float-classes';
import { type Unconstrained, unconstrained } from '../../../analysis/facts/plain-form';
import { FLOAT_CLASSES } from '../../../ir/attributes';
import { isIntrinsicSymbol } from '../../../ir/intrinsics';
import { Flag, Op } from '../../../ir/opcodes';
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

/** Adding a positive zero is exact in every rounding mode, except to a negative zero. */
function unchangedAddend({ op, operands: [left, right] }: Instruction, { facts }: Combiner): Value | undefined {
  const zero = op === Op.FAdd ? FLOAT_CLASSES.pzero : op === Op.FSub ? FLOAT_CLASSES.nzero : undefined;
  if (zero === undefined || floatClassesOf(right, facts) !== zero) return undefined;
  return floatClassesOf(left, facts) & (FLOAT_CLASSES.nzero | FLOAT_CLASSES.sub) ? undefined : left;
}

function constrainedResult({ plain, roundsAsUsual }: Unconstrained, call: Instruction, combiner: Combiner): Value | undefined {
  const inputs = inputsOf(plain)!,
    decided = resultDespiteUndefined(plain, call.type, inputs);
  if (decided !== undefined || !roundsAsUsual) return decided ?? unchangedAddend(plain, combiner);
  return inputs.every(isConstant) ? evaluate(plain, inputs) : combiner.matcher.simplify(plain);
}

export const foldConstrained: Fold = (call, combiner) => {
  const callee = calleeOf(call);
  if (!isGlobal(callee) || !isIntrinsicSymbol(callee.symbol) || call.flags & Flag.MustTail || call.call!.bundles.length > 0)
    return undefined;
  const constrained = unconstrained(call);
  return constrained && replacedCall(RULES['constrained-float'], call, constrainedResult(constrained, call, combiner));
};
