import type { FunctionAnalyses } from '../analysis/function-analyses';
import { Mistake as Kind, mistakeIn } from '../analysis/mistakes';
import type { Solution } from '../analysis/propagation/solver';
import { code } from '../analysis/wording';
import { opcodeName } from '../ir/opcodes';
import type { Instruction } from '../ir/values';
import { printValue } from '../syntax/printer';
import type { Mistake } from './mistake';

type Lint = readonly [rule: string, message: (instruction: Instruction) => string];

const undefinedBehaviour = (rule: string, reason: string): Lint => [
  rule,
  ({ op }) => `This \`${opcodeName(op)}\` is undefined behaviour whenever it runs: ${reason}`,
];

const alwaysPoison = (rule: string, reason: string): Lint => [
  rule,
  instruction => `${code(printValue(instruction))} is always poison: ${reason}`,
];

const LINTS: Record<Kind, Lint> = {
  [Kind.DivisionByZero]: undefinedBehaviour('division-by-zero', 'it divides by zero'),
  [Kind.DivisionOverflow]: undefinedBehaviour('division-overflow', 'the lowest signed number divided by -1 does not fit its type'),
  [Kind.NullAccess]: undefinedBehaviour('null-access', 'its address is null'),
  [Kind.NullCall]: undefinedBehaviour('null-call', 'its callee is null'),
  [Kind.OutsideAlloca]: undefinedBehaviour('outside-alloca', 'it reaches outside its alloca'),
  [Kind.ConstantWritten]: undefinedBehaviour('constant-written', 'it writes to a global that is declared constant'),
  [Kind.OversizedShift]: alwaysPoison('oversized-shift', 'it shifts by the width of its type or more'),
  [Kind.MissingLane]: alwaysPoison('missing-lane', 'the index lies past the last lane'),
  [Kind.AlwaysPoison]: alwaysPoison(
    'always-poison',
    'its constant operands break one of its flags, or give a result that its type cannot hold',
  ),
};

export const LINT_RULES: readonly string[] = Object.values(LINTS).map(([rule]) => rule);

/** The mistakes of one valid function, in the order of the text. It may yield, so that a server can answer others meanwhile. */
export function* mistakesIn(analyses: FunctionAnalyses, solve: () => Solution): Generator<void, Mistake[]> {
  const mistakes: Mistake[] = [];
  for (const instruction of analyses.body.values) {
    const kind = instruction.block === undefined ? undefined : mistakeIn(instruction, analyses);
    if (kind === undefined || !solve().isExecutable(instruction.block!)) continue;
    const [rule, message] = LINTS[kind];
    mistakes.push({ rule, instruction, message: () => message(instruction), evidence: [] });
    yield;
  }
  return mistakes;
}
