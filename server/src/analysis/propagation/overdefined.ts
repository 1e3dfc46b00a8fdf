/** Why the solver knows nothing of a value. */
import { GlobalKind } from '../../ir/globals';
import { isIntrinsicSymbol } from '../../ir/intrinsics';
import { Op, isCall, isComparison, isComputation, opcodeName } from '../../ir/opcodes';
import { type Global, type Instruction, calleeOf, isGlobal, isLocal } from '../../ir/values';
import { inputsOf } from '../evaluate/evaluate';
import { OVERDEFINED } from '../facts/lattice';
import { nameOf } from '../facts/wording';
import { targetOf } from '../memory/effects';
import { isInterposable } from '../memory/objects';
import { type Evidence, code } from '../wording';
import { cellReadBy } from './cells';
import type { Solution } from './solver';

const MOST_STEPS = 50;

/** Follows overdefined operands back to the first value that is so by itself. */
export function firstOverdefined(start: Instruction, solution: Solution): Evidence {
  const seen = new Set([start]);
  let written = start,
    value = start;
  for (let next; seen.size < MOST_STEPS && (next = overdefinedInput(value, seen, solution)) !== undefined; seen.add((value = next))) {
    if (!solution.isPromotedPhi(next)) written = next;
  }
  const link = written === start ? nameOf(written) : `it depends on ${nameOf(written)}, which`;
  return { instruction: written, note: `${link} ${ownReason(value, solution)}` };
}

function overdefinedInput(value: Instruction, seen: ReadonlySet<Instruction>, solution: Solution): Instruction | undefined {
  const source = solution.promotion.resolve(value),
    inputs = source !== value ? [source] : value.op === Op.Phi ? value.operands : (inputsOf(value) ?? []);
  const isWayIn = (i: number): boolean =>
    solution.isFeasible(value.blocks[i], value.block!) && !solution.analyses.dominators.dominates(value.block!, value.blocks[i]);
  return inputs.find(
    (input, i): input is Instruction =>
      isLocal(input) && !seen.has(input) && solution.valueOf(input) === OVERDEFINED && (value.op !== Op.Phi || isWayIn(i)),
  );
}

function ownReason(value: Instruction, solution: Solution): string {
  const { op } = value,
    global = cellReadBy(value);
  if (op === Op.Argument) return 'is an argument';
  if (op === Op.Phi) {
    const { dominators } = solution.analyses,
      isInLoop = value.blocks.some(from => dominators.dominates(value.block!, from) && solution.isFeasible(from, value.block!));
    return isInLoop ? 'changes in a loop' : 'may have different values on different paths';
  }
  if (op === Op.Load) return `is loaded from ${global === undefined ? 'memory' : nameOf(global)}, whose contents are not known`;
  if (op === Op.Alloca) return 'is the address of a stack slot';
  if (op === Op.LandingPad) return 'describes the exception that was thrown';
  if (isComparison(op)) return 'is a comparison that is not decided by what is known of its operands';
  if (isComputation(op)) return `is the result of ${code(opcodeName(op))}, and what is known of its operands does not limit that`;
  if (!isCall(op)) return `is the result of ${code(opcodeName(op))}, which is not known before the program runs`;
  const callee = calleeOf(value);
  if (value.call!.constraints !== undefined) return 'is the result of inline assembly';
  if (!isGlobal(callee)) return 'is the result of an indirect call';
  return `is the result of ${nameOf(callee)}, ${whyResultIsUnknown(value, solution)}`;
}

function whyResultIsUnknown(call: Instruction, { analyses }: Solution): string {
  const callee = calleeOf(call) as Global,
    target = targetOf(call);
  if (isIntrinsicSymbol(callee.symbol))
    return inputsOf(call) === undefined
      ? 'an intrinsic whose result is not known'
      : 'and what is known of its arguments does not limit that';
  if (callee.definition?.kind !== GlobalKind.Function) return 'another name for a function, which is not followed';
  if (target === undefined) return 'whose type is not the one that the call uses';
  if (!target.isDefined) return 'whose body is not in this file';
  if (target.convention !== call.call!.convention)
    return `which is ${code(target.convention)} but is called as ${code(call.call!.convention)}`;
  if (cellReadBy(call) === undefined) return `which is ${code(target.linkage)}, so the linker may pick another body`;
  return isInterposable(target, analyses.body.module)
    ? 'which the loader may replace'
    : 'and the analysis of its body finds no limit to what it returns';
}
