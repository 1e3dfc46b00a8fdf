/** The lints at a call: its callee, its arguments' attributes, and what the callee is known to do with them. */
import { isNullValid } from '../analysis/evaluate/pointers';
import { argumentAttribute, isVolatileCall } from '../analysis/memory/calls';
import { targetOf } from '../analysis/memory/effects';
import { variableOf } from '../analysis/memory/objects';
import { isBlockAddress } from '../analysis/facts/lattice';
import { isZero } from '../ir/constants';
import { Flag, Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Global, type Instruction, type Value, argumentCountOf, calleeOf, isGlobal, isLocal } from '../ir/values';
import type { Access } from './access';
import { allocationOf, checkOverlap } from './addresses';
import type { CalleeSummary } from './callee-summary';
import { causeOf } from './causes';
import { checkFormat } from './formats';
import type { Inspection, Target } from './inspection';
import { type KnownFunction, knownFunctionOf } from './library';
import { freedByLibrary } from './lifetimes';
import type { MemoryChecks } from './memory-checks';
import type { LintRule } from './mistake';
import { type Promised, checkRange, rangeOfAttribute, reportNull } from './promises';
import { mismatchOf } from './signatures';
import { checkNoAlias, checkRepeatedArguments } from './noalias';
import { checkTailArgument } from './stack';
import { readString } from './strings';
import { ADDRESS, CONDITION_IN_CALLEE, DIVISOR, NOUNDEF } from './undefined-values';
import { NEVER_REACHED, actorOf, describeObject, nameOf, undefinedBehaviour } from './words';

export function checkCall(call: Instruction, checks: MemoryChecks): void {
  const { inspection, lifetimes } = checks,
    { body } = inspection,
    known = knownFunctionOf(call, body),
    summary = known === undefined ? inspection.summaryOf(call) : undefined;
  checkCallee(call, inspection);
  checks.undefinedValues.check(calleeOf(call), call, ADDRESS);
  for (let index = 0; index < argumentCountOf(call); index++) checkArgument(call, index, checks);
  if (known !== undefined && !isVolatileCall(call)) checkLibraryCall(call, known, checks);
  if (summary !== undefined) return checkSummarisedCall(call, summary, checks);
  if (known === undefined) checkRepeatedArguments(call, inspection);
  const freed = freedByLibrary(call, known, body);
  if (freed === undefined) return;
  checks.undefinedValues.check(freed, call, ADDRESS);
  lifetimes.checkFree(call, freed);
  lifetimes.passFree(call, freed);
}

export function checkCallee(call: Instruction, inspection: Inspection): void {
  const pointer = calleeOf(call),
    { module } = inspection.body;
  if (pointer.op === Op.Opaque && !isBlockAddress(pointer as Global)) return;
  const { object, offset, terms } = isGlobal(pointer) ? { object: pointer, offset: 0, terms: [] } : inspection.targetOf(pointer, call);
  if (offset !== 0 || terms.length > 0) return;
  const mismatch = isGlobal(object) ? mismatchOf(call, object, module) : undefined;
  if (mismatch !== undefined) return inspection.report(mismatch);
  if (object.op === Op.Zero && !isNullValid(pointer.type, inspection.body)) {
    const { remark, evidence } = causeOf(pointer, call, inspection);
    return inspection.report({
      rule: 'null-call',
      instruction: call,
      focus: pointer,
      evidence,
      message: () => `This calls ${isLocal(pointer) ? `${nameOf(pointer)}, which is ` : ''}null${remark}. ${NEVER_REACHED}`,
    });
  }
  // An array of bytes may hold machine code, but a variable that holds a pointer does not.
  const held = object.op === Op.Alloca ? (object as Instruction).subjectType : variableOf(object)?.valueType,
    isLabel = !isLocal(object) && isBlockAddress(object);
  if (held?.kind !== TypeKind.Pointer && !isLabel) return;
  const what = (): string =>
    isLabel ? 'the address of a block, which is no function' : `${describeObject(object)} itself, and not the pointer that is stored in it`;
  inspection.report({
    rule: 'not-code',
    instruction: call,
    focus: pointer,
    evidence: allocationOf(object),
    message: () => `This calls ${what()}. ${undefinedBehaviour('it is likely to crash')}`,
  });
}

export function checkIndirectBranch(branch: Instruction, inspection: Inspection): void {
  const [address] = branch.operands,
    { object } = inspection.targetOf(address, branch);
  if (object.op !== Op.Global && object.op !== Op.Alloca && (object.op !== Op.Zero || address !== object)) return;
  inspection.report({
    rule: 'not-code',
    instruction: branch,
    focus: address,
    evidence: allocationOf(object),
    message: () => `${actorOf(branch)} jumps to ${describeObject(object)}, which is no \`blockaddress\`. ${NEVER_REACHED}`,
  });
}

function accessThrough(call: Instruction, pointer: Value, target: Target, verb: Access['verb'], size: number): Access {
  return { instruction: call, pointer, target, verb, size, align: 1 };
}

function checkArgument(call: Instruction, index: number, checks: MemoryChecks): void {
  const { inspection, undefinedValues } = checks,
    argument = call.operands[index],
    definition = targetOf(call),
    hasAttributes = call.call!.argumentAttributes[index] !== undefined || definition?.parameterAttributes[index] !== undefined;
  if (hasAttributes && undefinedValues.mayBeUndefined(argument) && argumentAttribute(call, index, 'noundef'))
    undefinedValues.check(argument, call, NOUNDEF);
  if (argument.type.kind !== TypeKind.Pointer) {
    const range = hasAttributes ? argumentAttribute(call, index, 'range') : undefined;
    return range && checkRange(argument, rangeOfAttribute(range, argument), promiseAt(call, index), inspection);
  }
  const target = inspection.targetOf(argument, call),
    { object } = target;
  checks.unwritten.passEscape(object);
  if (call.flags & (Flag.Tail | Flag.MustTail)) checkTailArgument(call, index, object, inspection);
  if (!hasAttributes || object.op === Op.Load || object.op === Op.Phi || object.op === Op.Argument) return;
  if (object.op === Op.Zero && target.offset === 0 && target.terms.length === 0 && argumentAttribute(call, index, 'nonnull'))
    return reportNull(argument, promiseAt(call, index), inspection);
  const copied = argumentAttribute(call, index, 'byval')?.type,
    type = copied ?? argumentAttribute(call, index, 'sret')?.type;
  const size =
    type === undefined
      ? argumentAttribute(call, index, 'dereferenceable')?.numbers![0]
      : inspection.analyses.layout.of(type.erased)?.storeSize;
  if (size) checks.check(accessThrough(call, argument, target, copied === undefined ? 'needs' : 'reads', size));
}

function promiseAt(call: Instruction, index: number): Promised {
  const callee = calleeOf(call);
  return { instruction: call, subject: `Argument ${index + 1}`, global: isGlobal(callee) ? callee : undefined };
}

function checkLibraryCall(call: Instruction, known: KnownFunction, checks: MemoryChecks): void {
  const { inspection } = checks,
    { operands } = call,
    accesses: Access[] = [];
  const checked = (pointer: Value, verb: Access['verb'], size: number, isLeast = true, align = 1): Access => {
    const access = { instruction: call, pointer, target: inspection.targetOf(pointer, call), verb, size, isLeast, align };
    checks.check(access);
    return access;
  };
  const stringAt = (pointer: Value): string | undefined => readString(checked(pointer, 'reads', 1), inspection);
  if (known.printsOutput) checks.promises.checkOutput(call);
  for (const { index, use, lengthIndex } of known.parameters) {
    const pointer = operands[index];
    if (use === 'reads' || use === 'writes') {
      const lengths = lengthIndex === undefined ? undefined : inspection.rangeAt(operands[lengthIndex], call),
        size = lengthIndex === undefined ? 1 : Math.min(Number(lengths?.bounds(false)[0] ?? 0), Number.MAX_SAFE_INTEGER),
        isLeast = lengths?.only !== BigInt(size);
      if (size > 0) accesses.push(checked(pointer, use, size, isLeast, argumentAttribute(call, index, 'align')?.numbers![0]));
    } else if (use === 'reallocates') {
      checks.lifetimes.checkFree(call, pointer);
    } else if (use === 'string') {
      const text = stringAt(pointer);
      if (text !== undefined && known.copiesString) checked(operands[0], 'writes', text.length + 1);
    } else if (use === 'print-format' || use === 'scan-format') {
      const text = stringAt(pointer),
        global = inspection.targetOf(pointer, call).object as Global;
      if (text !== undefined) checkFormat(call, { text, global, index, isScan: use === 'scan-format' }, inspection).forEach(stringAt);
    }
  }
  if (known.needsDisjoint && accesses.length === 2) checkOverlap(accesses[0], accesses[1], inspection);
}

function checkSummarisedCall(
  call: Instruction,
  { accesses, divisors, condition, freed, brokenPromise, allowsNull }: CalleeSummary,
  checks: MemoryChecks,
): void {
  const { inspection, lifetimes, undefinedValues } = checks,
    { operands } = call,
    made: Access[] = [];
  for (let i = 0; i < accesses.length; i++) {
    const { index, offset, size, verb } = accesses[i],
      target = inspection.targetOf(operands[index], call);
    made[i] = accessThrough(call, operands[index], { ...target, offset: target.offset + offset }, verb, size);
    if (!allowsNull || target.object.op !== Op.Zero) checks.check(made[i]);
    for (let k = 0; k < i; k++) if (accesses[k].index !== index) checkNoAlias([accesses[k].index, index], [made[k], made[i]], inspection);
  }
  if (condition !== undefined) undefinedValues.check(operands[condition], call, CONDITION_IN_CALLEE);
  for (const index of divisors) {
    undefinedValues.check(operands[index], call, DIVISOR);
    if (isZero(inspection.constantAt(operands[index], call) ?? operands[index])) reportZeroDivisor(call, index, inspection);
  }
  for (const index of freed) lifetimes.checkFree(call, operands[index]);
  // A function that unwinds may not have got as far as the free.
  if (call.op === Op.Call) for (const index of freed) lifetimes.passFree(call, operands[index]);
  if (brokenPromise !== undefined) reportBrokenPromise(call, brokenPromise, inspection);
}

/** The warning is inside the callee. The hint says why the passes are silent around the call. */
function reportBrokenPromise(call: Instruction, rule: LintRule, inspection: Inspection): void {
  const callee = calleeOf(call) as Global;
  inspection.report({
    rule,
    instruction: call,
    level: 'hint',
    spoilsCaller: true,
    evidence: [],
    declarations: [{ global: callee, note: 'defined here' }],
    message: () => `${nameOf(callee)} breaks a promise in its attributes, so the optimiser may draw false conclusions from this call`,
  });
}

function reportZeroDivisor(call: Instruction, index: number, inspection: Inspection): void {
  const callee = calleeOf(call) as Global,
    { remark, evidence } = causeOf(call.operands[index], call, inspection);
  inspection.report({
    rule: 'division-by-zero',
    instruction: call,
    focus: call.operands[index],
    evidence,
    declarations: [{ global: callee, note: 'defined here' }],
    message: () => `Argument ${index + 1} is zero${remark}, and ${nameOf(callee)} divides by it. ${NEVER_REACHED}`,
  });
}
