/** Calls that pass the memory of a `noalias` parameter a second time. */
import { argumentAttribute, declaredAccess } from '../analysis/memory/calls';
import { variableOf } from '../analysis/memory/objects';
import { Access as Effect } from '../ir/attributes';
import { TypeKind } from '../ir/types';
import { type Global, type Instruction, argumentCountOf, calleeOf, isLocal } from '../ir/values';
import type { Access } from './access';
import type { Inspection } from './inspection';
import { nameOf, undefinedBehaviour } from './words';

/** Each pair of arguments is compared. */
const MOST_ARGUMENTS = 16;

/** For two accesses to one object that a callee makes through different parameters. */
export function checkNoAlias(indices: readonly number[], [a, b]: readonly Access[], inspection: Inspection): void {
  const call = a.instruction,
    [x, y] = [a.target, b.target];
  if (x.terms.length + y.terms.length > 0 || (a.verb === 'reads' && b.verb === 'reads')) return;
  const exclusive = indices.find(index => argumentAttribute(call, index, 'noalias'));
  if (exclusive === undefined || x.offset >= y.offset + b.size || y.offset >= x.offset + a.size) return;
  const callee = calleeOf(call) as Global,
    other = indices.find(index => index !== exclusive)!;
  inspection.report({
    rule: 'broken-noalias',
    instruction: call,
    focus: call.operands[exclusive],
    object: x.object,
    evidence: [],
    declarations: [{ global: callee, note: 'defined here' }],
    message: () =>
      `Argument ${exclusive + 1} is \`noalias\`, but argument ${other + 1} points to the same bytes, and ${nameOf(callee)} writes them. ` +
      undefinedBehaviour('the optimiser may reorder the accesses through the two'),
  });
}

/** What a function that is only declared does is not known, so the same pointer twice is no more than a hint. */
export function checkRepeatedArguments(call: Instruction, inspection: Inspection): void {
  const { operands } = call,
    count = Math.min(argumentCountOf(call), MOST_ARGUMENTS);
  for (let second = 1; second < count; second++) {
    const pointer = inspection.resolve(operands[second]);
    if (pointer.type.kind !== TypeKind.Pointer || (!isLocal(pointer) && variableOf(pointer)?.isConstant !== false)) continue;
    for (let first = 0; first < second; first++)
      if (inspection.resolve(operands[first]) === pointer) checkPair(call, [first, second], inspection);
  }
}

function checkPair(call: Instruction, indices: readonly number[], inspection: Inspection): void {
  const exclusive = indices.find(index => argumentAttribute(call, index, 'noalias')),
    [a, b] = indices.map(index => (argumentAttribute(call, index, 'byval') ? Effect.None : declaredAccess(call, index)));
  if (exclusive === undefined || a === Effect.None || b === Effect.None || ((a | b) & Effect.Write) === 0) return;
  const other = indices.find(index => index !== exclusive)!;
  inspection.report({
    rule: 'broken-noalias',
    instruction: call,
    focus: call.operands[exclusive],
    level: 'hint',
    evidence: [],
    message: () =>
      `Argument ${exclusive + 1} is \`noalias\`, but argument ${other + 1} is the same pointer. ` +
      'That is undefined behaviour if the callee writes bytes through one that it also accesses through the other',
  });
}
