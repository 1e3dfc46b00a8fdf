/** Finds the valid code that is surely a mistake. A lint is certain, or it is silent. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { intrinsicOf } from '../analysis/memory/effects';
import { Solution } from '../analysis/propagation/solver';
import { hasAttribute } from '../ir/attributes';
import { isUndefined } from '../ir/constants';
import { IntrinsicKind } from '../ir/intrinsics';
import { emptyList } from '../ir/lists';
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
      return checks.checkLoad(instruction);
    case Op.Store:
      return checks.checkStore(instruction);
    case Op.AtomicRMW:
    case Op.CmpXchg:
      checks.checkAccessBy(instruction);
      return;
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

/** Goes through the running code in reverse postorder, a stretch at a time. */
class Inspector {
  readonly inspection: Inspection;
  private readonly checks: MemoryChecks;
  private readonly lateAllocas: Instruction[] = emptyList();
  private blockIndex = 0;
  private next: Instruction | undefined;

  constructor(analyses: FunctionAnalyses, solution: Solution, summaries: Summaries | undefined) {
    this.inspection = new Inspection(analyses, solution, summaries);
    this.checks = new MemoryChecks(this.inspection);
    this.next = this.inspection.running!.blocks[0].first;
  }

  /** Says whether it has come to the end. */
  advance(): boolean {
    this.next = this.checkStretch(this.next);
    if (this.next !== undefined) return false;
    if (this.lateAllocas.length > 0) checkAllocasInLoops(this.lateAllocas, this.inspection);
    return true;
  }

  /** Gives the instruction after the stretch. */
  private checkStretch(instruction: Instruction | undefined): Instruction | undefined {
    const running = this.inspection.running!,
      { blocks } = running;
    let last = running.lastIn(blocks[this.blockIndex]);
    for (let left = INSTRUCTIONS_PER_STEP; instruction !== undefined && left > 0; left--) {
      if (instruction.op !== Op.Alloca) checkInstruction(instruction, this.checks);
      else if (this.blockIndex > 0) this.lateAllocas.push(instruction);
      if (instruction !== last) {
        instruction = instruction.next;
      } else {
        const block = ++this.blockIndex < blocks.length ? blocks[this.blockIndex] : undefined;
        instruction = block?.first;
        if (block !== undefined) last = running.lastIn(block);
      }
    }
    return instruction;
  }
}

/**
 * The mistakes of one valid function, in the order of the text. `solve` gives its solution in the context of the module.
 * It yields now and then, so that the caller can pause it.
 */
export function* mistakesIn(analyses: FunctionAnalyses, solve: () => Solution, summaries?: Summaries): Generator<void, Mistake[]> {
  // A naked function's body is assembly that relies on what stands around it.
  if (hasAttribute(analyses.body.definition.attributes, 'naked')) return [];
  const inspector = new Inspector(analyses, solve(), summaries),
    { inspection } = inspector;
  while (!inspector.advance()) yield;
  if (inspection.mistakes === undefined) return [];
  let mistakes = [...inspection.mistakes.values()].filter(mistake => !mayBeCheckedByCall(mistake, inspection));
  // General code is often wrong for the values that its callers happen to pass, on a path that they never take. So what
  // other functions do counts only against the lines that run on every call.
  const isSure = ({ instruction, cure }: Mistake): boolean => cure !== undefined || inspection.running!.isUnconditional(instruction);
  if (!mistakes.every(isSure)) {
    const alone = new Inspector(analyses, Solution.of(analyses), summaries);
    while (!alone.advance()) yield;
    mistakes = mistakes.filter(mistake => isSure(mistake) || alone.inspection.mistakes?.has(mistake.instruction));
  }
  return withInvolved(
    mistakes.toSorted((a, b) => a.instruction.id - b.instruction.id),
    inspection,
  );
}

/** Whether an instruction is a mistake by the constants that stand in the text. It is cheap, and needs no solution. */
export function isEvidentMistake(instruction: Instruction, analyses: FunctionAnalyses): boolean {
  const check = evidentCheckFor(instruction, analyses);
  if (check === undefined) return false;
  const inspection = new Inspection(analyses);
  check(instruction, inspection);
  return inspection.mistakes !== undefined;
}

function evidentCheckFor(instruction: Instruction, analyses: FunctionAnalyses): typeof checkArithmetic | undefined {
  const { op, block } = instruction;
  if (op === Op.Load || op === Op.Store) {
    const pointer = pointerOf(instruction),
      isPlain = pointer.op === Op.Load || pointer.op === Op.Argument || isWholeAlloca(pointer, instruction);
    // Addresses can be followed only in reachable code.
    return isPlain || !analyses.dominators.isReachable(block!) ? undefined : checkAddressOf;
  }
  if (isComputation(op) || intrinsicOf(instruction)?.kind === IntrinsicKind.Pure) return checkArithmetic;
  return instruction.call !== undefined && isConstant(calleeOf(instruction)) ? checkCallee : undefined;
}

function checkAddressOf(instruction: Instruction, inspection: Inspection): void {
  const access = accessBy(instruction, inspection.targetOf(pointerOf(instruction), instruction), inspection);
  if (access !== undefined) checkAddress(access, inspection);
}
