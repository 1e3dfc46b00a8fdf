import { isRemovable } from '../analysis/memory/effects';
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { Op } from '../ir/opcodes';
import type { Instruction } from '../ir/values';

const MOST_MEMBERS = 16;
const MOST_USES = 4;

const mayBeMember = (value: Instruction): boolean => value.useCount > 0 && value.useCount <= MOST_USES && isRemovable(value);

/** The instructions without effects that `start` flows into, itself first, if they only feed each other round a loop. */
export function deadCycleFrom(start: Instruction, analyses: FunctionAnalyses): Instruction[] | undefined {
  if (!mayBeMember(start)) return undefined;
  const members = [start],
    { uses } = analyses;
  const leaves = (user: Instruction): boolean => !members.includes(user) && (!mayBeMember(user) || members.push(user) > MOST_MEMBERS);
  for (const member of members) if (uses.some(member, leaves)) return undefined;
  return members.some(member => member.op === Op.Phi) ? members : undefined;
}
