/** Whether a rewrite is worth making. */
import { isRemovable } from '../../analysis/memory/effects';
import { Op } from '../../ir/opcodes';
import { type Instruction, type Value, isLocal } from '../../ir/values';
import { isNew } from '../../rewrite/rewrite';

/** How many instructions that go are counted. */
const MOST_COUNTED = 64;

/** By how many instructions the function shrinks when `result` stands for `root`. */
export function savingOf(root: Instruction, result: Value): number {
  const addedUses = new Map<Value, number>();
  let saving = 0;
  const keep = (value: Value): void => {
    if (!isLocal(value)) return;
    const isFirst = !addedUses.has(value);
    addedUses.set(value, (addedUses.get(value) ?? 0) + 1);
    if (!isFirst || !isNew(value)) return;
    saving--;
    value.operands.forEach(keep);
  };
  keep(result);
  for (let i = 0, going = [root]; i < going.length && i < MOST_COUNTED; i++) {
    saving++;
    for (const operand of going[i].operands) {
      if (!isLocal(operand) || operand.op === Op.Argument || operand.op === Op.Phi) continue;
      const added = (addedUses.get(operand) ?? 0) - 1;
      addedUses.set(operand, added);
      if (operand.useCount + added === 0 && isRemovable(operand)) going.push(operand);
    }
  }
  return saving;
}

/** A rewrite that lowers the cost cannot be part of a cycle. */
export const ifCheaper = (root: Instruction, result: Value | undefined): Value | undefined =>
  result !== undefined && result !== root && savingOf(root, result) > 0 ? result : undefined;
