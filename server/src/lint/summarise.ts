import { isNullValid } from '../analysis/evaluate/pointers';
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { alwaysReturns, declaredEffects, memoryEffectsOf } from '../analysis/memory/effects';
import { argumentHas } from '../analysis/memory/objects';
import { constantOffsetOf } from '../analysis/memory/pointers';
import { hasOpaqueResult } from '../analysis/propagation/cells';
import { Solution } from '../analysis/propagation/solver';
import { Access, Location, hasAttribute, hasUnknownAttributes } from '../ir/attributes';
import { emptyList } from '../ir/lists';
import type { FunctionBody } from '../ir/module';
import { Flag, Op, isComputation, isDivision } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Block, type Instruction, type Value, isConstant, isLocal } from '../ir/values';
import type { CalleeSummary, Derived, ParameterAccess } from './callee-summary';
import { mistakesIn } from './index';
import { Inspection } from './inspection';
import { knownFunctionOf } from './library';
import { Lifetimes, freedByLibrary } from './lifetimes';
import type { LintRule } from './mistake';
import { isNullAt } from './promises';

/** How many instructions from the entry are followed. */
const LONGEST_OPENING = 64;
/** A function that only wraps `malloc` or `free` is short. */
const LONGEST_WRAPPER = 200;
const MOST_ACCESSES = 8;
const NO_NUMBERS: readonly number[] = [];

/**
 * Follows the straight line from the entry, up to the first branch or call that could keep the rest from running. Nearly
 * every function is asked about, so this follows the variables by itself and builds no analysis.
 */
function readOpening(body: FunctionBody): Pick<CalleeSummary, 'accesses' | 'divisors' | 'condition' | 'returned'> {
  const { layout } = body.module,
    accesses: ParameterAccess[] = emptyList(),
    divisors: number[] = [];
  // An alloca stands here for the value that it holds.
  const derived = new Map<Value, Derived | undefined>();
  const derivedOf = (value: Value): Derived | undefined => {
    if (value.op !== Op.Argument) return value.op === Op.Alloca ? undefined : derived.get(value);
    // A parameter that is a copy does not point to what the caller passed.
    return argumentHas(value, 'byval', body) ? undefined : { index: (value as Instruction).id, offset: 0 };
  };
  let instruction = body.blocks[0].first!;
  for (let count = 0; count < LONGEST_OPENING && body.arguments.length > 0; count++) {
    const { op, operands } = instruction;
    if (op === Op.Load || op === Op.Store) {
      const pointer = operands[op === Op.Load ? 0 : 1],
        { type } = op === Op.Load ? instruction : operands[0],
        base = derivedOf(pointer),
        size = base && layout.of(type)?.storeSize;
      if (instruction.flags & Flag.Volatile) break;
      if (pointer.op === Op.Alloca) {
        const isWhole = (pointer as Instruction).subjectType!.erased === type;
        if (op === Op.Store) derived.set(pointer, isWhole ? derivedOf(operands[0]) : undefined);
        else if (isWhole) derived.set(instruction, derived.get(pointer));
      } else if (size && accesses.length < MOST_ACCESSES) {
        accesses.push({ index: base!.index, offset: base!.offset, size, verb: op === Op.Load ? 'reads' : 'writes' });
      } else if (op === Op.Store && base === undefined) {
        // It may be to a variable, through another pointer.
        break;
      }
    } else if (op === Op.GetElementPtr || (op === Op.BitCast && instruction.type.kind === TypeKind.Pointer)) {
      const base = instruction.type.kind === TypeKind.Pointer ? derivedOf(operands[0]) : undefined,
        added = base && (op === Op.BitCast ? 0 : constantOffsetOf(instruction, layout));
      if (added !== undefined) derived.set(instruction, { index: base!.index, offset: base!.offset + added });
    } else if (isDivision(op)) {
      const divisor = derivedOf(operands[1]);
      if (divisor !== undefined) divisors.push(divisor.index);
    } else if (op === Op.Br && operands.length === 0) {
      instruction = instruction.blocks[0].first!;
      continue;
    } else if (instruction.next === undefined || (!isComputation(op) && op !== Op.Alloca && !isIdle(instruction))) {
      break;
    }
    instruction = instruction.next!;
  }
  const result = instruction.op === Op.Ret && instruction.operands.length > 0 ? derivedOf(instruction.operands[0]) : undefined;
  let tested = instruction.op === Op.Br || instruction.op === Op.Switch ? instruction.operands.at(0) : undefined;
  if (tested?.op === Op.ICmp && isConstant(tested.operands[1])) tested = tested.operands[0];
  return { accesses, divisors, condition: tested && derivedOf(tested)?.index, returned: result };
}

/** A call that returns, and changes no variable. */
const isIdle = (call: Instruction): boolean => call.op === Op.Call && alwaysReturns(call) && memoryEffectsOf(call) === 0;

/** The parameters that every path to a `ret` frees. */
function freedParameters(inspection: Inspection): number[] {
  const { body, running } = inspection,
    lifetimes = new Lifetimes(inspection);
  for (const call of running!.calls) {
    const pointer = freedByLibrary(call, knownFunctionOf(call, body), body);
    if (pointer !== undefined && inspection.targetOf(pointer, call).offset === 0) lifetimes.passFree(call, pointer);
  }
  const isFreed = (parameter: Instruction): boolean =>
    running!.returns.some(ret => lifetimes.endsBefore(parameter, ret) !== undefined) &&
    running!.returns.every(ret => lifetimes.endsBefore(parameter, ret) !== undefined || isNullAt(parameter, ret, inspection));
  return body.arguments.filter(isFreed).map(({ id }) => id);
}

/** Where the function's one `ret` gives a new heap object, the parameters that it passes for the size. */
function sizeParametersOf(inspection: Inspection): number[] | undefined {
  const { body, running } = inspection,
    [ret, ...others] = running!.returns;
  if (ret?.operands[0]?.type.kind !== TypeKind.Pointer || others.length > 0) return undefined;
  const { object, offset, terms } = inspection.targetOf(ret.operands[0], ret),
    known = isLocal(object) && object.call !== undefined ? knownFunctionOf(object, body) : undefined;
  if (!known?.allocates || offset !== 0 || terms.length > 0) return undefined;
  const sizes = known.sizeParameters.map(index => inspection.resolve(object.operands[index]));
  return sizes.every(({ op }) => op === Op.Argument) ? sizes.map(size => (size as Instruction).id) : undefined;
}

const PROMISES_TO_CALLERS = new Set<LintRule>(['broken-memory', 'broken-readonly', 'broken-nonnull', 'broken-range']);

const mayWrite = (effects: number, location: Location): boolean => ((effects >> location) & Access.Write) !== 0;

/** Whether the function begins by writing through a parameter that its attributes say it does not write through. */
function writesLimited(accesses: readonly ParameterAccess[], body: FunctionBody): boolean {
  for (let i = 0; i < accesses.length; i++) {
    const { index, verb } = accesses[i];
    if (verb === 'reads') continue;
    if (argumentHas(body.arguments[index], 'readonly', body) || !mayWrite(declaredEffects(body.definition.attributes), Location.Argument))
      return true;
  }
  return false;
}

/** Only a function in which a promise looks broken at a glance is worth linting for its callers' sake. */
function brokenPromiseOf(analyses: FunctionAnalyses): LintRule | undefined {
  const steps = mistakesIn(analyses, () => Solution.of(analyses));
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value.find(
    ({ rule, instruction }) => PROMISES_TO_CALLERS.has(rule) && (instruction.op === Op.Ret || instruction.op === Op.Store),
  )?.rule;
}

function mayWrapHeap(body: FunctionBody): boolean {
  const { values } = body;
  for (let id = 0; id < values.length; id++) if (values[id].call !== undefined && mayHandleHeap(values[id], body)) return true;
  return false;
}

const endsInReturn = ({ last }: Block): boolean => last!.op === Op.Ret;
const givesConstant = ({ operands }: Instruction): boolean => operands.length > 0 && isConstant(operands[0]);

/** Whether some `ret` gives a constant of the kind that an attribute of the result limits. */
const mayReturnForbidden = ({ blocks, definition }: FunctionBody): boolean =>
  blocks.some(
    ({ last }) =>
      last!.op === Op.Ret &&
      givesConstant(last!) &&
      hasAttribute(definition.resultAttributes, last!.operands[0].op === Op.Zero ? 'nonnull' : 'range'),
  );

const storesToConstantAddress = ({ op, operands }: Instruction): boolean => op === Op.Store && isConstant(operands[1]);

/** Whether a call may allocate the function's result, or free one of its parameters. */
function mayHandleHeap(call: Instruction, body: FunctionBody): boolean {
  const known = knownFunctionOf(call, body);
  if (known === undefined) return false;
  if (known.allocates) return body.definition.valueType.element.kind === TypeKind.Pointer;
  if (!known.frees) return false;
  const [given] = call.operands,
    pointer = given.op === Op.BitCast ? given.operands[0] : given;
  return pointer.op === Op.Argument || (pointer.op === Op.Load && pointer.operands[0].op === Op.Alloca);
}

/** It rests on this function's own text, and on no other's body. */
export function summarise(analyses: FunctionAnalyses): CalleeSummary | undefined {
  const { body } = analyses,
    { definition, values } = body,
    { attributes, resultAttributes } = definition;
  if (hasOpaqueResult(body) || hasUnknownAttributes(attributes)) return undefined;
  const { blocks } = body,
    usesHeap = values.length <= LONGEST_WRAPPER && mayWrapHeap(body),
    lastReturn = blocks.findLast(endsInReturn)?.last;
  const isSuspect =
    (!mayWrite(declaredEffects(attributes), Location.Other) && values.some(storesToConstantAddress)) ||
    ((hasAttribute(resultAttributes, 'nonnull') || hasAttribute(resultAttributes, 'range')) && mayReturnForbidden(body));
  const { accesses, divisors, condition, returned } = readOpening(body),
    inspection = usesHeap ? new Inspection(analyses, Solution.of(analyses)) : undefined;
  return {
    accesses,
    divisors,
    condition,
    returned,
    returnsConstant: blocks.length === 1 && lastReturn !== undefined && givesConstant(lastReturn),
    allowsNull: isNullValid(body.module.types.pointer(0), body),
    freed: inspection === undefined ? NO_NUMBERS : freedParameters(inspection),
    sizeParameters: inspection && sizeParametersOf(inspection),
    neverReturns: lastReturn === undefined || callsExitFirst(body),
    brokenPromise: isSuspect || writesLimited(accesses, body) ? brokenPromiseOf(analyses) : undefined,
  };
}

/** A front end that writes no attributes ends `@die` with `exit` and then a `ret`. */
function callsExitFirst(body: FunctionBody): boolean {
  const { op, previous } = body.blocks[0].last!;
  return op === Op.Ret && previous?.op === Op.Call && knownFunctionOf(previous, body)?.neverReturns === true;
}
