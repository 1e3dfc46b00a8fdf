/**
 * Whether a rewrite is worth making. Every instruction costs one. An intrinsic that stands for several plain instructions
 * costs more when it is brought in, because LLVM prefers `zext (icmp ne x, 0)` to a call that happens to give the same.
 */
import { intrinsicOf, isRemovable } from '../../analysis/memory/effects';
import type { IntrinsicName } from '../../ir/intrinsics';
import { Op } from '../../ir/opcodes';
import { type Instruction, type Value, isLocal } from '../../ir/values';
import { isNew } from '../../rewrite/rewrite';

/** How many instructions that go are counted. */
const MOST_COUNTED = 64;

// prettier-ignore
const SURCHARGES: Partial<Record<IntrinsicName, number>> = {
  umin: 1, umax: 1, smin: 1, smax: 1, abs: 1,
  'uadd.sat': 1, 'usub.sat': 1, 'sadd.sat': 1, 'ssub.sat': 1,
  ucmp: 2, scmp: 2,
};

function surchargeOf(instruction: Instruction): number {
  const name = intrinsicOf(instruction)?.name;
  return name === undefined ? 0 : (SURCHARGES[name] ?? 0);
}

/** What changes when a result stands for a root. Both figures are what goes, less what comes. */
class Balance {
  instructions = 0;
  surcharges = 0;
  private readonly addedUses = new Map<Value, number>();

  constructor(root: Instruction, result: Value) {
    this.keep(result);
    for (let i = 0, going = [root]; i < going.length && i < MOST_COUNTED; i++) {
      const { operands } = going[i];
      this.instructions++;
      this.surcharges += surchargeOf(going[i]);
      for (let k = 0; k < operands.length; k++) {
        const operand = operands[k];
        if (!isLocal(operand) || operand.op === Op.Argument || operand.op === Op.Phi) continue;
        const added = (this.addedUses.get(operand) ?? 0) - 1;
        this.addedUses.set(operand, added);
        if (operand.useCount + added === 0 && isRemovable(operand)) going.push(operand);
      }
    }
  }

  private keep(value: Value): void {
    if (!isLocal(value)) return;
    const uses = this.addedUses.get(value) ?? 0;
    this.addedUses.set(value, uses + 1);
    if (uses > 0 || !isNew(value)) return;
    this.instructions--;
    this.surcharges -= surchargeOf(value);
    for (let i = 0; i < value.operands.length; i++) this.keep(value.operands[i]);
  }
}

/** By how much the cost falls. LLVM leaves an intrinsic that is there already, so taking one apart earns no more than its count. */
export function savingOf(root: Instruction, result: Value): number {
  const { instructions, surcharges } = new Balance(root, result);
  return instructions + Math.min(surcharges, 0);
}

/** A rewrite that saves something leaves fewer instructions, so it cannot be part of a cycle. */
export const ifCheaper = (root: Instruction, result: Value | undefined): Value | undefined =>
  result !== undefined && result !== root && savingOf(root, result) > 0 ? result : undefined;

/** This is all that is asked of a pattern, since its replacement is the form that LLVM prefers. */
export const addsNoInstruction = (root: Instruction, result: Value): boolean =>
  // One new instruction on existing values only takes the root's place.
  !result.operands.some(isNew) || new Balance(root, result).instructions >= 0;
