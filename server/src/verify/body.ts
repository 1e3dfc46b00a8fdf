/** What makes a function's body invalid. The passes rely on all of it. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { hasAttribute } from '../ir/attributes';
import type { FunctionBody } from '../ir/module';
import { Flag, Op, isExceptionPad, isMemoryInstruction } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Global, type Instruction, argumentCountOf, isLocal } from '../ir/values';
import { quote } from '../syntax/parser';
import { checkAttachments } from './attachments';
import { functionAttributes } from './attributes';
import { checkCall } from './calls';
import { type Checker, type Verdict, unless } from './checker';
import { ExceptionChecker } from './exceptions';
import { reservedUseProblem } from './globals';
import { isConvertibleCall } from './intrinsics';
import { memoryProblem } from './memory';
import { operandProblem } from './operands';
import { PhiChecker } from './phis';

const EXCEPTION_EDGES = new Set([Op.Invoke, Op.CallBr, Op.Resume, Op.CatchRet, Op.CleanupRet]);

/** Without control flow the body has holes, and only what concerns one instruction alone is checked. */
export function checkBody(checker: Checker, analyses: FunctionAnalyses, hasControlFlow: boolean): void {
  const { body } = analyses,
    { problems } = checker;
  for (const block of hasControlFlow ? new Set(body.blocks[0].predecessors) : []) {
    checker.report('verify/entry-block', 'nothing may branch to the entry block', block.last!);
  }
  let phis: PhiChecker | undefined, exceptions: ExceptionChecker | undefined;
  let hasErrorSlot = body.definition.parameterAttributes.some(attributes => hasAttribute(attributes, 'swifterror'));
  for (let id = body.arguments.length; id < body.values.length; id++) {
    const instruction = body.values[id],
      { op } = instruction,
      before = problems.length;
    checker.report('verify/operand', operandProblem(instruction, body.definition), instruction);
    if (problems.length === before && isMemoryInstruction(op)) {
      checker.report('verify/memory', memoryProblem(instruction, body.module.layout), instruction);
      hasErrorSlot ||= (instruction.flags & Flag.SwiftError) !== 0;
    } else if (problems.length === before && instruction.call !== undefined) {
      checkCall(checker, instruction, body, hasControlFlow);
    }
    if (instruction.attachments !== undefined && checker.isCurrent && !isConvertibleCall(instruction))
      checkAttachments(checker, instruction);
    if (!hasControlFlow) continue;
    if (isExceptionPad(op) || EXCEPTION_EDGES.has(op)) (exceptions ??= new ExceptionChecker(checker, body)).check(instruction);
    if (op !== Op.Phi || (phis ??= new PhiChecker(checker, body.blocks.length)).check(instruction))
      checkUses(checker, analyses, instruction);
  }
  if (hasErrorSlot) checkErrorSlots(checker, body);
  if (
    checker.isCurrent &&
    hasAttribute(body.definition.attributes, 'naked') &&
    functionAttributes(body.definition.attributes) !== undefined
  ) {
    for (const user of body.values) {
      const usesArgument = user.operands.some((operand, i) => operand.op === Op.Argument && !isWrappedInMetadata(user, i));
      checker.report('verify/attribute', unless(!usesArgument, 'a `naked` function cannot use its arguments'), user);
    }
  }
}

/** A pad's arguments do not keep their written types, so any of them may be. */
const isWrappedInMetadata = (user: Instruction, index: number): boolean =>
  user.op === Op.CatchPad || user.op === Op.CleanupPad
    ? index > 0
    : user.call !== undefined &&
      (user.call.metadata?.[index] !== undefined || user.subjectType!.members[index]?.kind === TypeKind.Metadata);

function checkUses(checker: Checker, { dominators }: FunctionAnalyses, instruction: Instruction): void {
  const { operands } = instruction;
  for (let i = 0; i < operands.length; i++) {
    const value = operands[i];
    if (value.op === Op.Global) {
      const isPlainUse = instruction.call === undefined || (i < argumentCountOf(instruction) && !isWrappedInMetadata(instruction, i));
      if (isPlainUse && checker.isCurrent) checker.report('verify/intrinsic', reservedUseProblem(value as Global), instruction);
    } else if (isLocal(value) && !dominators.isAvailable(value, instruction, i) && !isWrappedInMetadata(instruction, i)) {
      const name = quote(`%${value.name}`),
        edge = instruction.op === Op.Phi ? quote(`%${instruction.blocks[i].name}`) : undefined;
      const message =
        edge !== undefined
          ? `${name} is not defined on every path to the end of ${edge}`
          : value === instruction
            ? 'only a phi may use its own result'
            : `${name} is not defined on every path to this use`;
      checker.report('verify/dominance', message, instruction, { message: 'defined here', start: value.start, end: value.end });
      return;
    }
  }
}

/** A `swifterror` pointer may only be loaded from, stored to and passed on as such. */
function checkErrorSlots(checker: Checker, body: FunctionBody): void {
  const problemWith = (user: Instruction, index: number): Verdict => {
    const value = user.operands[index];
    const isSlot =
      isLocal(value) &&
      (value.op === Op.Argument
        ? hasAttribute(body.definition.parameterAttributes[value.id], 'swifterror')
        : value.op === Op.Alloca && (value.flags & Flag.SwiftError) !== 0);
    const isPassed =
      user.call !== undefined &&
      (index >= argumentCountOf(user) ||
        isWrappedInMetadata(user, index) ||
        isConvertibleCall(user) ||
        hasAttribute(user.call.argumentAttributes[index], 'swifterror') ||
        hasAttribute((user.operands.at(-1) as Global).definition?.parameterAttributes[index], 'swifterror'));
    return unless(
      !isSlot || isPassed || user.op === Op.Load || (user.op === Op.Store && index === 1),
      'a `swifterror` pointer can only be loaded from, stored to, or passed as `swifterror`',
    );
  };
  for (const user of body.values) user.operands.forEach((_, index) => checker.report('verify/attribute', problemWith(user, index), user));
}
