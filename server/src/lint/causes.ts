/** Why a value is what a warning says that it is. */
import type { Fact } from '../analysis/facts/conditions';
import { OVERDEFINED } from '../analysis/facts/lattice';
import { hasLocalLinkage } from '../analysis/memory/effects';
import { accessedVariable } from '../analysis/propagation/cells';
import { type Evidence, lineOf } from '../analysis/wording';
import { Op, isCast } from '../ir/opcodes';
import { type Instruction, type Value, calleeOf, isLocal } from '../ir/values';
import type { Inspection } from './inspection';
import { nameOf } from './words';

export interface Cause {
  /** In parentheses after a space, to follow the value in a message. Empty for a constant that stands in the text. */
  readonly remark: string;
  readonly evidence: readonly Evidence[];
}

const EVIDENT: Cause = { remark: '', evidence: [] };
const MOST_STEPS = 8;

const because = (remark: string, instruction: Instruction, note: string): Cause => ({
  remark: ` (${remark})`,
  evidence: [{ instruction, note }],
});

/** The writes that a load may read, less those that never run. An alloca among them stands for no write at all. */
export const runningWritesOf = (load: Instruction, { analyses, running }: Inspection): Instruction[] =>
  analyses.memory.writesReaching(load).writes.filter(write => running!.includes(write));

export function causeOf(value: Value, place: Instruction, inspection: Inspection): Cause {
  const { solution } = inspection;
  if (solution === undefined) return EVIDENT;
  for (let step = 0; isLocal(value); step++) {
    const source = inspection.resolve(value),
      facts: Fact[] = [];
    solution.valueAt(source, place, facts);
    if (facts.length > 0) return because(`by the condition on ${lineOf(facts[0].source)}`, facts[0].source, 'this condition decides it');
    const seen = inspection.seenBy(value);
    if (source !== value || seen !== undefined) {
      const writes = seen?.writes ?? runningWritesOf(value, inspection);
      if (writes.length === 1) return because(`stored on ${lineOf(writes[0])}`, writes[0], 'stored here');
      return { remark: ` (loaded on ${lineOf(value)})`, evidence: writes.map(instruction => ({ instruction, note: 'stored here' })) };
    }
    // A cast has a range of its own making, unless something is known of its operand.
    const isPassedOn = value.op === Op.GetElementPtr || (isCast(value.op) && inspection.stateAt(value.operands[0], place) !== OVERDEFINED);
    if (step === MOST_STEPS || !isPassedOn) return causeOfDefinition(value, inspection);
    value = value.operands[0];
  }
  return EVIDENT;
}

function causeOfDefinition(value: Instruction, { body }: Inspection): Cause {
  const variable = accessedVariable(value);
  if (value.op === Op.Argument) return { remark: hasLocalLinkage(body.definition) ? ' (on every call)' : '', evidence: [] };
  if (variable !== undefined) return because(`${nameOf(variable)} never holds anything else`, value, 'loaded here');
  if (value.call !== undefined) return because(`returned by ${nameOf(calleeOf(value))} on ${lineOf(value)}`, value, 'returned here');
  return because(`computed on ${lineOf(value)}`, value, 'computed here');
}
