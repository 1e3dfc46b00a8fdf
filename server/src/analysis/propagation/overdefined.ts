/** Why the solver knows nothing of a value. */
import { GlobalKind } from '../../ir/globals';
import { isIntrinsicSymbol } from '../../ir/intrinsics';
import { Op, isCall, isComparison, isComputation, isShift, opcodeName } from '../../ir/opcodes';
import { type Global, type Instruction, calleeOf, isGlobal, isLocal } from '../../ir/values';
import { inputsOf } from '../evaluate/evaluate';
import { constantContentsOf } from '../evaluate/memory';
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

/** Such a shift does not depend on the value that is shifted. */
function isOversizedShift({ op, operands, type }: Instruction, solution: Solution): boolean {
  const amount = isShift(op) ? solution.valueOf(operands[1]).constant : undefined;
  return amount?.op === Op.Integer && amount.bits >= BigInt(type.scalar.bits);
}

function overdefinedInput(value: Instruction, seen: ReadonlySet<Instruction>, solution: Solution): Instruction | undefined {
  if (isOversizedShift(value, solution)) return undefined;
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
  const { op } = value;
  if (op === Op.Argument) return 'is an argument';
  if (op === Op.Phi) {
    const { dominators } = solution.analyses,
      isInLoop = value.blocks.some(from => dominators.dominates(value.block!, from) && solution.isFeasible(from, value.block!));
    return isInLoop ? 'changes in a loop' : 'may have different values on different paths';
  }
  if (op === Op.Load) return whyLoadIsUnknown(value, solution);
  if (op === Op.Alloca) return 'is the address of a stack slot';
  if (op === Op.LandingPad) return 'describes the exception that was thrown';
  if (isComparison(op)) return 'is a comparison that is not decided by what is known of its operands';
  if (isOversizedShift(value, solution)) return 'is poison, as it shifts by its whole width or more; the analysis gives that no value';
  if (isComputation(op)) return `is the result of ${code(opcodeName(op))}, and what is known of its operands does not limit that`;
  if (!isCall(op)) return `is the result of ${code(opcodeName(op))}, which is not known before the program runs`;
  const callee = calleeOf(value);
  if (value.call!.constraints !== undefined) return 'is the result of inline assembly';
  if (!isGlobal(callee)) return 'is the result of an indirect call';
  return `is the result of ${nameOf(callee)}, ${whyResultIsUnknown(value, solution)}`;
}

function whyLoadIsUnknown(load: Instruction, { analyses }: Solution): string {
  const { object, base } = analyses.aliasing.addresses.of(load.operands[0]),
    global = cellReadBy(load);
  if (base.terms.length > 0 && constantContentsOf(object, analyses.body.module) !== undefined)
    return `is loaded from the constant ${nameOf(object)}, at an index that is not known`;
  return `is loaded from ${global === undefined ? 'memory' : nameOf(global)}, and the analysis does not know the value there`;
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
