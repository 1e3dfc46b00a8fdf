/** The instructions that the passes must leave alone, so that a mistake stays in sight and misleads nobody. */
import { Op, isDivision } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Instruction, type Value, isLocal } from '../ir/values';
import type { Inspection } from './inspection';
import type { Mistake } from './mistake';

/** How many of the values that are computed from a faulty one are followed. */
const MOST_FOLLOWED = 32;

/** For each of the objects, the instructions that are given a pointer into it. */
function usersOf(objects: ReadonlySet<Value>, inspection: Inspection): Map<Value, Instruction[]> {
  const users = new Map([...objects].map(object => [object, isLocal(object) ? [object] : []]));
  for (const user of objects.size === 0 ? [] : inspection.body.values) {
    if ((user.op !== Op.Load && user.op !== Op.Store && user.call === undefined) || !inspection.running!.includes(user)) continue;
    for (const operand of user.op === Op.Store ? [user.operands[1]] : user.operands)
      if (operand.type.kind === TypeKind.Pointer) users.get(inspection.targetOf(operand, user).object)?.push(user);
  }
  return users;
}

/** What is computed from a faulty result is no better than it. */
function consequencesOf(instruction: Instruction, { analyses }: Inspection): Instruction[] {
  const reached = new Set([instruction]);
  for (const value of instruction.call === undefined && instruction.op !== Op.Alloca && !isDivision(instruction.op) ? reached : []) {
    if (value.useCount > 0 && value.call === undefined && analyses.uses.some(value, user => reached.add(user).size > MOST_FOLLOWED)) break;
  }
  return [...reached];
}

export function withInvolved(mistakes: readonly Mistake[], inspection: Inspection): Mistake[] {
  const users = usersOf(new Set(mistakes.flatMap(({ object }) => object ?? [])), inspection);
  return mistakes.map(mistake => {
    const { instruction, object } = mistake,
      ofObject = (object && users.get(object)) ?? [];
    // One mistake is enough to hold an object's users.
    if (object !== undefined) users.delete(object);
    return { ...mistake, involved: [...consequencesOf(instruction, inspection), ...ofObject] };
  });
}
