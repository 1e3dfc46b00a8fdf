/** Finds a shorter form of an expression of comparisons, logic and choices, by going through all of its cases. */
import { isNeverUndef } from '../../../../analysis/facts/definedness';
import type { ValueFacts } from '../../../../analysis/facts/value-facts';
import { Op } from '../../../../ir/opcodes';
import type { Instruction, Value } from '../../../../ir/values';
import { isNew } from '../../../../rewrite/rewrite';
import { isWellTyped } from '../../build';
import { savingOf } from '../../cost';
import { CaseTable } from './case-table';
import { DeadEnd, deadEndAt, keyOf, noteDeadEnd } from './dead-ends';
import { Decision, MOST_DEPTH, Theory, inputsOfStep, isBit, isThreeWay, keepsPlaces, literalIn } from './decision';
import { Forms, meets } from './forms';

/** With one entry for each time that it is read. */
function variablesReadBy(form: Value, table: CaseTable, read: Value[] = []): Value[] {
  if (table.decision.variables.includes(form)) read.push(form);
  else if (literalIn(form) === undefined) for (const input of table.inputsOf(form)) variablesReadBy(input, table, read);
  return read;
}

/** Each use of undef may differ. A form that reads each such variable once gives only what the root gives when all its uses agree. */
function readsUndefOnce(form: Value, table: CaseTable, facts: ValueFacts): boolean {
  const risky = variablesReadBy(form, table).filter(variable => !isNeverUndef(variable, facts));
  return new Set(risky).size === risky.length && !table.orders.some(({ a, b }) => risky.includes(a) && risky.includes(b));
}

const isValid = (form: Value): boolean => !isNew(form) || (isWellTyped(form as Instruction) && form.operands.every(isValid));

/** `key` is that of the table. */
function formFrom(table: CaseTable, key: string, facts: ValueFacts, mayBeNew: boolean): Value | undefined {
  const { root, variables } = table.decision,
    goal = table.columnOf(root);
  // A comparison of the variables is better than one of a choice between constants, even where that choice has to stay.
  const mayTie = root.op === Op.ICmp && (root.operands[0].op === Op.Select || root.operands[0].op === Op.Call);
  const isOnVariables = (form: Value): boolean =>
    form.op === Op.ICmp && form.operands.every(operand => !table.decision.steps.has(operand as Instruction) && !isNew(operand));
  let best: Value | undefined,
    bestSaving = 0,
    isDeadEnd = true;
  for (const form of new Forms(table).ofRoot(mayBeNew)) {
    if (form.type !== root.type || !isValid(form)) continue;
    const saving = savingOf(root, form);
    if (saving <= bestSaving && !(best === undefined && mayTie && isOnVariables(form))) {
      // Elsewhere the form may pay, if the instructions that compute an unread variable go too.
      isDeadEnd &&= new Set(variablesReadBy(form, table)).size === variables.length;
      continue;
    }
    const column = table.columnOf(form);
    if (!meets(goal, i => column[i])) continue;
    isDeadEnd = false;
    if (!readsUndefOnce(form, table, facts)) continue;
    if (!isNew(form)) return form;
    [best, bestSaving] = [form, saving];
  }
  if (isDeadEnd) noteDeadEnd(key, DeadEnd.NoShorterForm);
  return best;
}

/** Where the whole expression has too many cases, its top may not. */
const DEPTHS = [MOST_DEPTH, 3, 2];

function formIn(theory: Theory, root: Instruction, facts: ValueFacts, mayBeNew: boolean): Value | undefined {
  if (!hasTwoSteps(root, theory)) return undefined;
  for (let i = 0; i < DEPTHS.length; i++) {
    const decision = new Decision(root, theory, DEPTHS[i]);
    if (!isWorthTrying(decision)) return undefined;
    const table = new CaseTable(decision, facts),
      key = keyOf(table, mayBeNew),
      deadEnd = deadEndAt(key);
    if (deadEnd === DeadEnd.NoShorterForm) return undefined;
    if (deadEnd === undefined && table.fill()) return formFrom(table, key, facts, mayBeNew);
    noteDeadEnd(key, DeadEnd.TooManyCases);
  }
  return undefined;
}

function hasTwoSteps(root: Instruction, theory: Theory): boolean {
  const inputs = inputsOfStep(root, theory);
  if (inputs === undefined) return false;
  for (let i = 0; i < inputs.length; i++) if (inputsOfStep(inputs[i], theory) !== undefined) return true;
  return false;
}

function isWorthTrying({ root, theory, steps, hasSharing }: Decision): boolean {
  if (theory === Theory.Order) return hasSharing || (root.op === Op.ICmp && steps.size > 2) || isThreeWay(root.operands[0]);
  if (!hasSharing) return false;
  // Mere equalities have had their turn as an order, and mere logic is for the truth table.
  const all = [...steps.keys()];
  return all.some(step => keepsPlaces(step) && !isBit(step.operands[0])) && all.some(step => isBit(step) && !isBit(step.operands[0]));
}

/** Unless it `mayBeNew`, the form is a constant or a value that exists. */
export function shorterFormByCases(root: Instruction, facts: ValueFacts, mayBeNew: boolean): Value | undefined {
  const form = formIn(Theory.Order, root, facts, mayBeNew);
  return form ?? (isBit(root) || root.op === Op.Select ? formIn(Theory.Bits, root, facts, mayBeNew) : undefined);
}
