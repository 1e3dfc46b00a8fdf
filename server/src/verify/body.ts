/** What makes a function's body invalid. The passes rely on all of it. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { hasAttribute } from '../ir/attributes';
import type { FunctionBody } from '../ir/module';
import { Flag, OP_COUNT, Op, isExceptionPad, isMemoryInstruction } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Global, type Instruction, argumentCountOf, isLocal } from '../ir/values';
import { quote } from '../syntax/parser';
import { checkAttachments } from './attachments';
import { functionAttributes, hasParameterWith } from './attributes';
import { checkCall } from './calls';
import { type Checker, type Verdict, unless } from './checker';
import { ExceptionChecker } from './exceptions';
import { reservedUseProblem } from './globals';
import { isConvertibleCall } from './intrinsics';
import { memoryProblem } from './memory';
import { operandProblem } from './operands';
import { PhiChecker } from './phis';

/** By opcode, whether it is a pad or may have an exceptional edge. */
const CONCERNS_EXCEPTIONS = Uint8Array.from({ length: OP_COUNT }, (_, op) =>
  Number(isExceptionPad(op) || [Op.Invoke, Op.CallBr, Op.Resume, Op.CatchRet, Op.CleanupRet].includes(op)),
);

/** Without control flow the body has holes, and only what concerns one instruction alone is checked. */
export function checkBody(checker: Checker, analyses: FunctionAnalyses, hasControlFlow: boolean): void {
  const { body } = analyses,
    { values, definition } = body;
  if (hasControlFlow && body.blocks[0].predecessors.length > 0) {
    for (const block of new Set(body.blocks[0].predecessors)) {
      checker.report('verify/entry-block', 'nothing may branch to the entry block', block.last!);
    }
  }
  let phis: PhiChecker | undefined, exceptions: ExceptionChecker | undefined;
  let hasErrorSlot = hasParameterWith(definition.parameterAttributes, 'swifterror');
  for (let id = body.arguments.length; id < values.length; id++) {
    const instruction = values[id],
      { op } = instruction,
      operandVerdict = operandProblem(instruction, definition);
    if (operandVerdict !== undefined) {
      checker.report('verify/operand', operandVerdict, instruction);
    } else if (instruction.call !== undefined) {
      checkCall(checker, instruction, body, hasControlFlow);
    } else if (isMemoryInstruction(op)) {
      const verdict = memoryProblem(instruction, body.module.layout);
      if (verdict !== undefined) checker.report('verify/memory', verdict, instruction);
      hasErrorSlot ||= (instruction.flags & Flag.SwiftError) !== 0;
    }
    if (instruction.attachments !== undefined && checker.isCurrent && (op !== Op.Call || !isConvertibleCall(instruction)))
      checkAttachments(checker, instruction);
    if (!hasControlFlow) continue;
    if (CONCERNS_EXCEPTIONS[op] === 1) (exceptions ??= new ExceptionChecker(checker, body)).check(instruction);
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

function checkUses(checker: Checker, analyses: FunctionAnalyses, user: Instruction): void {
  const { operands } = user;
  for (let i = 0; i < operands.length; i++) {
    const { op } = operands[i];
    if (op === Op.Global) {
      const global = operands[i] as Global;
      if (!global.isReserved || !checker.isCurrent) continue;
      const isPlainUse = user.call === undefined || (i < argumentCountOf(user) && !isWrappedInMetadata(user, i));
      if (isPlainUse) checker.report('verify/intrinsic', reservedUseProblem(global), user);
    } else if (op < Op.Argument) {
      const value = operands[i] as Instruction,
        { block } = value;
      // Most values come from earlier in the block or from the entry block, so many functions need no dominators.
      const isNear = block === user.block ? value.id < user.id && user.op !== Op.Phi : block?.id === 0 && op !== Op.Invoke;
      if (isNear || analyses.dominators.isAvailable(value, user, i) || isWrappedInMetadata(user, i)) continue;
      return reportUnavailable(checker, value, user, i);
    }
  }
}

function reportUnavailable(checker: Checker, value: Instruction, user: Instruction, index: number): void {
  const name = quote(`%${value.name}`);
  const message =
    user.op === Op.Phi
      ? `${name} is not defined on every path to the end of ${quote(`%${user.blocks[index].name}`)}`
      : value === user
        ? 'only a phi may use its own result'
        : `${name} is not defined on every path to this use`;
  checker.report('verify/dominance', message, user, { message: 'defined here', start: value.start, end: value.end });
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
