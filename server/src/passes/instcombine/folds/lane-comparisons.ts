/** Comparisons that are decided lane by lane. What is known of a whole vector is only what all its lanes have in common. */
import { inputsOf } from '../../../analysis/evaluate/evaluate';
import { isAnalysable } from '../../../analysis/facts/value-facts';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { aggregate, integer } from '../../../ir/constants';
import { Op, isLaneAccess } from '../../../ir/opcodes';
import { TypeKind } from '../../../ir/types';
import { type Constant, type Instruction, type Value, isLocal } from '../../../ir/values';
import { newComparison } from '../../../rewrite/build';
import { isNew, newInstruction } from '../../../rewrite/rewrite';
import { indexIn, isLaneWise, isShortVector, originsOf } from '../algorithms/lanes';
import { simplified } from '../algorithms/simplify';
import { type Combiner, replaced, rules, withFirstOperand } from '../rule';
import { reshaped } from './vectors';

export const RULES = rules({
  'lane-comparison': {
    reason: 'following each lane by itself leaves only one answer',
    level: 'information',
    example: [
      '%a = or <2 x i32> %v, <i32 1, i32 0>',
      'call void @use(<2 x i32> %a)',
      '%m = extractelement <2 x i32> %a, i64 0',
      '%r = icmp eq i32 %m, 0',
      'ret i1 %r',
    ],
  },
});

const MOST_DEPTH = 4,
  MOST_LANES = 8;

/** Writes one lane as a computation on scalars, only to ask about it. A vector that is read twice gives the same scalar twice. */
class Scalariser {
  private readonly scalars = new Map<Value, Value[]>();

  constructor(private readonly analyses: FunctionAnalyses) {}

  laneOf(vector: Value, lane: number, depth = 0): Value {
    const origins = originsOf(vector, lane),
      origin = origins.findLast(({ lane }) => lane < 0) ?? origins.at(-1)!;
    if (origin.lane < 0) return origin.value;
    const known = this.scalars.get(origin.value) ?? [];
    this.scalars.set(origin.value, known);
    return (known[origin.lane] ??= this.compute(origin.value, origin.lane, depth));
  }

  private compute(vector: Value, lane: number, depth: number): Value {
    const { element, table } = vector.type;
    if (depth === MOST_DEPTH || !isLocal(vector) || vector.op === Op.Call || !isLaneWise(vector)) {
      return newInstruction(Op.ExtractElement, element, [vector, integer(table.integer(64), lane)]);
    }
    const inputs = inputsOf(vector)!.map(input => (input.type.kind === TypeKind.Vector ? this.laneOf(input, lane, depth + 1) : input));
    return reshaped(vector, inputs, element, this.analyses);
  }
}

function answerFor({ predicate }: Instruction, left: Value, right: Value, combiner: Combiner): Constant | undefined {
  const test = newComparison(Op.ICmp, predicate, left, right),
    shorter = simplified(test, combiner) ?? combiner.matcher.shorten(test);
  const answer = shorter !== undefined && isNew(shorter) ? simplified(shorter as Instruction, combiner) : shorter;
  return answer?.op === Op.Integer ? (answer as Constant) : undefined;
}

export const foldLaneComparison = withFirstOperand(isLaneAccess, (comparison, combiner) => {
  const { type, operands } = comparison,
    { op } = operands[0];
  const [left, right] = operands,
    scalariser = new Scalariser(combiner.analyses);
  if (!isAnalysable(left)) return undefined;
  if (op === Op.ExtractElement) {
    const [vector, index] = left.operands;
    if (!isShortVector(vector.type) || !(indexIn(index) < vector.type.count)) return undefined;
    const answer = answerFor(comparison, scalariser.laneOf(vector, indexIn(index)), right, combiner);
    return replaced(RULES['lane-comparison'], comparison, answer);
  }
  if (!isShortVector(type) || type.count > MOST_LANES) return undefined;
  const answers: Constant[] = [];
  for (let lane = 0; lane < type.count; lane++) {
    const answer = answerFor(comparison, scalariser.laneOf(left, lane), scalariser.laneOf(right, lane), combiner);
    if (answer === undefined) return undefined;
    answers.push(answer);
  }
  return replaced(RULES['lane-comparison'], comparison, aggregate(type, answers));
});
