/** The instructions that the passes must leave alone, so that a mistake stays in sight and misleads nobody. */
import { Op, isDivision } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Instruction, type Value, isLocal } from '../ir/values';
import type { Inspection } from './inspection';
import type { Mistake } from './mistake';

/** How many of the values that are computed from a faulty one are followed. */
const MOST_FOLLOWED = 32;

/** By object, the loads, stores and calls that are given a pointer into it. */
function usersOfObjects(inspection: Inspection): Map<Value, Instruction[]> {
  const users = new Map<Value, Instruction[]>();
  for (const user of inspection.body.values) {
    if ((user.op !== Op.Load && user.op !== Op.Store && user.call === undefined) || !inspection.running!.includes(user)) continue;
    for (const operand of user.op === Op.Store ? [user.operands[1]] : user.operands) {
      if (operand.type.kind !== TypeKind.Pointer) continue;
      const { object } = inspection.targetOf(operand, user);
      if (!users.has(object)) users.set(object, isLocal(object) && object.block !== undefined && object.op !== Op.Phi ? [object] : []);
      users.get(object)!.push(user);
    }
  }
  return users;
}

/** What is computed from a faulty result is no better than it. */
function consequencesOf(instruction: Instruction, { analyses }: Inspection): Instruction[] {
  const reached = new Set([instruction]);
  for (const value of reached) {
    const isFollowed = value.useCount > 0 && (value === instruction || value.call === undefined);
    if (isFollowed && analyses.uses.some(value, user => reached.add(user).size > MOST_FOLLOWED)) break;
  }
  return [...reached];
}

/** The passes can make nothing of a division that is undefined behaviour, and an alloca's address is sound wherever it is made. */
const givesFaultyResult = ({ instruction: { op, call }, spoilsCaller }: Mistake): boolean =>
  spoilsCaller ?? (call === undefined && op !== Op.Alloca && !isDivision(op));

export function withInvolved(mistakes: readonly Mistake[], inspection: Inspection): Mistake[] {
  const { captures } = inspection.analyses.aliasing,
    isVariable = (object: Value): boolean => object.op === Op.Alloca && captures.isConfined(object as Instruction);
  let users: Map<Value, Instruction[]> | undefined;
  const firstSpoiler = mistakes.find(({ spoilsCaller }) => spoilsCaller);
  return mistakes.map(mistake => {
    const { instruction, object } = mistake,
      involved = givesFaultyResult(mistake) ? consequencesOf(instruction, inspection) : [];
    if (object === undefined && mistake !== firstSpoiler) return { ...mistake, involved };
    users ??= usersOfObjects(inspection);
    for (const each of object === undefined ? [...users.keys()].filter(key => !isVariable(key)) : [object]) {
      for (const user of users.get(each) ?? []) involved.push(...(user.op === Op.Load ? consequencesOf(user, inspection) : [user]));
      // One mistake is enough to hold them.
      users.delete(each);
    }
    return { ...mistake, involved };
  });
}
