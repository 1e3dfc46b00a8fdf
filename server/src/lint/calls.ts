/** The lints at a call: its callee, its arguments' attributes, and what the callee is known to do with them. */
import { isNullValid } from '../analysis/evaluate/pointers';
import { argumentAttribute, isVolatileCall } from '../analysis/memory/calls';
import { targetOf } from '../analysis/memory/effects';
import { variableOf } from '../analysis/memory/objects';
import { isBlockAddress } from '../analysis/facts/lattice';
import { type Attribute, type AttributeName, type Attributes, findAttribute } from '../ir/attributes';
import { isZero } from '../ir/constants';
import { GlobalKind } from '../ir/globals';
import { NO_ITEMS, appended } from '../ir/lists';
import { Flag, Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Global, type Instruction, type Value, calleeOf, isGlobal, isLocal } from '../ir/values';
import type { Access } from './access';
import { allocationOf, checkOverlap } from './addresses';
import type { CalleeSummary, ParameterAccess } from './callee-summary';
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
    summary = known === undefined ? inspection.summaryOf(call) : undefined,
    own = call.call!.argumentAttributes,
    declared = targetOf(call)?.parameterAttributes ?? NO_ITEMS;
  checkCallee(call, inspection);
  checks.undefinedValues.check(calleeOf(call), call, ADDRESS);
  for (let i = 0; i < own.length; i++) checkArgument(call, i, own[i], i < declared.length ? declared[i] : undefined, checks);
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
  const target = isGlobal(pointer) ? undefined : inspection.targetOf(pointer, call),
    object = target?.object ?? pointer;
  if (target !== undefined && (target.offset !== 0 || target.terms.length > 0)) return;
  if (!isGlobal(object) || object.definition?.kind !== GlobalKind.Function) return checkOtherCallee(call, object, inspection);
  const mismatch = mismatchOf(call, object, module);
  if (mismatch !== undefined) inspection.report(mismatch);
}

/** For a call to the start of an object that is not known to be a function. */
function checkOtherCallee(call: Instruction, object: Value, inspection: Inspection): void {
  const pointer = calleeOf(call);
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
  return { instruction: call, pointer, target, size, isLeast: false, verb, align: 1 };
}

const eitherOf = (own: Attributes, declared: Attributes, name: AttributeName): Attribute | undefined =>
  findAttribute(own, name) ?? (declared === own ? undefined : findAttribute(declared, name));

/** `own` are the argument's attributes in the call, and `declared` those of the parameter. */
function checkArgument(call: Instruction, index: number, own: Attributes, declared: Attributes, checks: MemoryChecks): void {
  const { inspection, undefinedValues } = checks,
    argument = call.operands[index],
    hasAttributes = own !== undefined || declared !== undefined;
  if (hasAttributes && undefinedValues.mayBeUndefined(argument) && eitherOf(own, declared, 'noundef'))
    undefinedValues.check(argument, call, NOUNDEF);
  if (argument.type.kind !== TypeKind.Pointer) {
    const range = hasAttributes ? eitherOf(own, declared, 'range') : undefined;
    return range && checkRange(argument, rangeOfAttribute(range, argument), promiseAt(call, index), inspection);
  }
  const target = inspection.targetOf(argument, call),
    { object } = target;
  checks.unwritten.passEscape(object);
  if (call.flags & (Flag.Tail | Flag.MustTail)) checkTailArgument(call, index, object, inspection);
  if (!hasAttributes || object.op === Op.Load || object.op === Op.Phi || object.op === Op.Argument) return;
  if (object.op === Op.Zero && target.offset === 0 && target.terms.length === 0 && eitherOf(own, declared, 'nonnull'))
    return reportNull(argument, promiseAt(call, index), inspection);
  const copied = eitherOf(own, declared, 'byval')?.type,
    type = copied ?? eitherOf(own, declared, 'sret')?.type;
  const size =
    type === undefined ? eitherOf(own, declared, 'dereferenceable')?.numbers![0] : inspection.analyses.layout.of(type.erased)?.storeSize;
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
    const access = { instruction: call, pointer, target: inspection.targetOf(pointer, call), size, isLeast, verb, align };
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

function checkSummarisedCall(call: Instruction, summary: CalleeSummary, checks: MemoryChecks): void {
  const { inspection, lifetimes, undefinedValues } = checks,
    { accesses, divisors, condition, freed, brokenPromise } = summary,
    { operands } = call;
  if (accesses.length > 0) checkCalleeAccesses(call, summary, checks);
  if (condition !== undefined) undefinedValues.check(operands[condition], call, CONDITION_IN_CALLEE);
  for (let i = 0; i < divisors.length; i++) {
    const divisor = operands[divisors[i]];
    undefinedValues.check(divisor, call, DIVISOR);
    if (isZero(inspection.constantAt(divisor, call) ?? divisor)) reportZeroDivisor(call, divisors[i], inspection);
  }
  for (let i = 0; i < freed.length; i++) lifetimes.checkFree(call, operands[freed[i]]);
  // A function that unwinds may not have got as far as the free.
  if (call.op === Op.Call) for (let i = 0; i < freed.length; i++) lifetimes.passFree(call, operands[freed[i]]);
  if (brokenPromise !== undefined) reportBrokenPromise(call, brokenPromise, inspection);
}

/** `start` is where the argument points. */
function accessInCallee(call: Instruction, { index, offset, size, verb }: ParameterAccess, start: Target): Access {
  const target = { object: start.object, origin: start.origin, offset: start.offset + offset, terms: start.terms };
  return accessThrough(call, call.operands[index], target, verb, size);
}

function checkCalleeAccesses(call: Instruction, { accesses, allowsNull }: CalleeSummary, checks: MemoryChecks): void {
  const { inspection } = checks;
  let starts: readonly Target[] = NO_ITEMS;
  for (let i = 0; i < accesses.length; i++) {
    const { index } = accesses[i],
      pointer = call.operands[index],
      start = i > 0 && accesses[i - 1].index === index ? starts[i - 1] : inspection.targetOf(pointer, call);
    starts = appended(starts, start);
    if ((!allowsNull || start.object.op !== Op.Zero) && checks.mayConcern(pointer, start))
      checks.check(accessInCallee(call, accesses[i], start));
    for (let k = 0; k < i; k++) {
      if (accesses[k].index === index || starts[k].object !== start.object) continue;
      const pair = [accessInCallee(call, accesses[k], starts[k]), accessInCallee(call, accesses[i], start)];
      checkNoAlias([accesses[k].index, index], pair, inspection);
    }
  }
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
