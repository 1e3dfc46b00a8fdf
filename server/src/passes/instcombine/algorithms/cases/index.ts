/** Finds a shorter form of an expression of comparisons, logic and choices, by going through all of its cases. */
import { isNeverUndef } from '../../../../analysis/facts/definedness';
import type { ValueFacts } from '../../../../analysis/facts/value-facts';
import { Op } from '../../../../ir/opcodes';
import type { Instruction, Value } from '../../../../ir/values';
import { isNew } from '../../../../rewrite/rewrite';
import { isWellTyped } from '../../build';
import { savingOf } from '../../cost';
import { CaseTable } from './case-table';
import { Decision, Theory, inputsOfStep, isBit, isThreeWay, keepsPlaces, literalIn } from './decision';
import { Forms, meets } from './forms';

/** Each use of undef may differ. A form that reads each such variable once gives only what the root gives when all its uses agree. */
function readsUndefOnce(form: Value, table: CaseTable, facts: ValueFacts): boolean {
  const { decision, related } = table,
    read: Value[] = [];
  const note = (value: Value): void => {
    if (decision.variables.includes(value)) read.push(value);
    else if (literalIn(value) === undefined) table.inputsOf(value).forEach(note);
  };
  note(form);
  const risky = read.filter(variable => !isNeverUndef(variable, facts));
  return new Set(risky).size === risky.length && !related.some(pair => pair.every(variable => risky.includes(variable)));
}

const isValid = (form: Value): boolean => !isNew(form) || (isWellTyped(form as Instruction) && form.operands.every(isValid));

function formFrom(table: CaseTable, facts: ValueFacts): Value | undefined {
  const { root } = table.decision,
    goal = table.columnOf(root);
  // A comparison of the variables is better than one of a choice between constants, even where that choice has to stay.
  const mayTie = root.op === Op.ICmp && (root.operands[0].op === Op.Select || root.operands[0].op === Op.Call);
  const isOnVariables = (form: Value): boolean =>
    form.op === Op.ICmp && form.operands.every(operand => !table.decision.steps.has(operand as Instruction) && !isNew(operand));
  let best: Value | undefined,
    bestSaving = 0;
  for (const form of new Forms(table).ofRoot()) {
    if (form.type !== root.type || !isValid(form)) continue;
    const saving = savingOf(root, form);
    if (saving <= bestSaving && !(best === undefined && mayTie && isOnVariables(form))) continue;
    const column = table.columnOf(form);
    if (!meets(goal, i => column[i]) || !readsUndefOnce(form, table, facts)) continue;
    if (!isNew(form)) return form;
    [best, bestSaving] = [form, saving];
  }
  return best;
}

function formIn(theory: Theory, root: Instruction, facts: ValueFacts): Value | undefined {
  if (!inputsOfStep(root, theory)?.some(input => inputsOfStep(input, theory))) return undefined;
  // Where the whole expression has too many cases, its top may not.
  for (const depth of [undefined, 3, 2]) {
    const decision = new Decision(root, theory, depth);
    if (!isWorthTrying(decision)) return undefined;
    const table = CaseTable.of(decision, facts);
    if (table !== undefined) return formFrom(table, facts);
  }
  return undefined;
}

function isWorthTrying({ root, theory, steps, hasSharing }: Decision): boolean {
  if (theory === Theory.Order) return hasSharing || (root.op === Op.ICmp && steps.size > 2) || isThreeWay(root.operands[0]);
  // Mere equalities have had their turn as an order, and mere logic is for the truth table.
  const all = [...steps.keys()];
  return (
    hasSharing &&
    all.some(step => keepsPlaces(step) && !isBit(step.operands[0])) &&
    all.some(step => isBit(step) && !isBit(step.operands[0]))
  );
}

export function shorterFormByCases(root: Instruction, facts: ValueFacts): Value | undefined {
  return formIn(Theory.Order, root, facts) ?? (isBit(root) || root.op === Op.Select ? formIn(Theory.Bits, root, facts) : undefined);
}
