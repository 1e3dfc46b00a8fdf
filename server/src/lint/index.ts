/** Finds the valid code that is surely a mistake. A lint is certain, or it is silent. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { intrinsicOf } from '../analysis/memory/effects';
import { Solution } from '../analysis/propagation/solver';
import { hasAttribute } from '../ir/attributes';
import { isUndefined } from '../ir/constants';
import { IntrinsicKind } from '../ir/intrinsics';
import { Op, isComputation } from '../ir/opcodes';
import { type Instruction, calleeOf, isConstant } from '../ir/values';
import { accessBy, isWholeAlloca, pointerOf } from './access';
import { checkAddress } from './addresses';
import { checkArithmetic } from './arithmetic';
import type { Summaries } from './callee-summary';
import { checkCall, checkCallee, checkIndirectBranch } from './calls';
import { mayBeCheckedByCall } from './guards';
import { Inspection } from './inspection';
import { withInvolved } from './involved';
import { MemoryChecks } from './memory-checks';
import type { Mistake } from './mistake';
import { checkReturn } from './promises';
import { checkAllocasInLoops, checkReturnedAddress } from './stack';
import { ADDRESS, CONDITION, DIVISOR, NOUNDEF } from './undefined-values';

export { LINT_RULES } from './mistake';

/** So that a server can answer others in the middle of a large function. */
const INSTRUCTIONS_PER_STEP = 2000;

function checkInstruction(instruction: Instruction, checks: MemoryChecks): void {
  const { op, operands } = instruction,
    { inspection, undefinedValues } = checks;
  switch (op) {
    case Op.Load:
    case Op.Store:
    case Op.AtomicRMW:
    case Op.CmpXchg:
      return checks.checkInstruction(instruction);
    case Op.Call:
    case Op.Invoke: {
      const kind = intrinsicOf(instruction)?.kind;
      if (kind === IntrinsicKind.Lifetime) return checks.lifetimes.passMarker(instruction);
      return kind === IntrinsicKind.Pure ? checkArithmetic(instruction, inspection) : checkCall(instruction, checks);
    }
    case Op.Br:
    case Op.Switch:
      return operands.length === 0 ? undefined : undefinedValues.check(operands[0], instruction, CONDITION);
    case Op.IndirectBr:
      undefinedValues.check(operands[0], instruction, ADDRESS);
      return checkIndirectBranch(instruction, inspection);
    case Op.Ret:
      if (operands.length > 0 && hasAttribute(inspection.body.definition.resultAttributes, 'noundef'))
        undefinedValues.check(operands[0], instruction, NOUNDEF);
      checkReturnedAddress(instruction, inspection);
      return checkReturn(instruction, inspection);
    case Op.UDiv:
    case Op.SDiv:
    case Op.URem:
    case Op.SRem: {
      const divisor = operands[1];
      undefinedValues.pass(instruction);
      undefinedValues.check(
        (divisor.op === Op.Aggregate ? divisor.operands.find(isUndefined) : undefined) ?? divisor,
        instruction,
        DIVISOR,
      );
      return checkArithmetic(instruction, inspection);
    }
    case Op.GetElementPtr:
      return undefinedValues.pass(instruction);
    default:
      if (!isComputation(op)) return;
      undefinedValues.pass(instruction);
      return checkArithmetic(instruction, inspection);
  }
}

function* inspect(analyses: FunctionAnalyses, solution: Solution, summaries: Summaries | undefined): Generator<void, Inspection> {
  const inspection = new Inspection(analyses, solution, summaries),
    running = inspection.running!,
    checks = new MemoryChecks(inspection),
    lateAllocas: Instruction[] = [];
  for (let index = 0, count = 0; index < running.blocks.length; index++) {
    const block = running.blocks[index],
      end = running.lastIn(block).next;
    for (let instruction = block.first!; instruction !== end; instruction = instruction.next!) {
      if (instruction.op !== Op.Alloca) checkInstruction(instruction, checks);
      else if (index > 0) lateAllocas.push(instruction);
      if (++count % INSTRUCTIONS_PER_STEP === 0) yield;
    }
  }
  if (lateAllocas.length > 0) checkAllocasInLoops(lateAllocas, inspection);
  return inspection;
}

/**
 * The mistakes of one valid function, in the order of the text. `solve` gives its solution in the context of the module.
 * It yields now and then, so that the caller can pause it.
 */
export function* mistakesIn(analyses: FunctionAnalyses, solve: () => Solution, summaries?: Summaries): Generator<void, Mistake[]> {
  // A naked function's body is assembly that relies on what stands around it.
  if (hasAttribute(analyses.body.definition.attributes, 'naked')) return [];
  const inspection = yield* inspect(analyses, solve(), summaries);
  if (inspection.mistakes === undefined) return [];
  let mistakes = [...inspection.mistakes.values()].filter(mistake => !mayBeCheckedByCall(mistake, inspection));
  // General code is often wrong for the values that its callers happen to pass, on a path that they never take. So what
  // other functions do counts only against the lines that run on every call.
  const isSure = ({ instruction, cure }: Mistake): boolean => cure !== undefined || inspection.running!.isUnconditional(instruction);
  if (!mistakes.every(isSure)) {
    const alone = yield* inspect(analyses, Solution.of(analyses), summaries);
    mistakes = mistakes.filter(mistake => isSure(mistake) || alone.mistakes?.has(mistake.instruction));
  }
  return withInvolved(
    mistakes.toSorted((a, b) => a.instruction.id - b.instruction.id),
    inspection,
  );
}

/** Whether an instruction is a mistake by the constants that stand in the text. It is cheap, and needs no solution. */
export function isEvidentMistake(instruction: Instruction, analyses: FunctionAnalyses): boolean {
  const { op, block } = instruction,
    inspection = new Inspection(analyses);
  if (isComputation(op) || intrinsicOf(instruction)?.kind === IntrinsicKind.Pure) {
    checkArithmetic(instruction, inspection);
  } else if (op === Op.Load || op === Op.Store) {
    const pointer = pointerOf(instruction),
      isPlain = pointer.op === Op.Load || pointer.op === Op.Argument || isWholeAlloca(pointer, instruction);
    // Addresses can be followed only in reachable code.
    if (isPlain || !analyses.dominators.isReachable(block!)) return false;
    const access = accessBy(instruction, inspection.targetOf(pointer, instruction), inspection);
    if (access !== undefined) checkAddress(access, inspection);
  } else if (instruction.call !== undefined && isConstant(calleeOf(instruction))) {
    checkCallee(instruction, inspection);
  }
  return inspection.mistakes !== undefined;
}
