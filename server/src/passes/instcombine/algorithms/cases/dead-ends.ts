/** Real code has the same few expressions over and over, so those without a shorter form are cached by their structure. */
import { intrinsicOf } from '../../../../analysis/memory/effects';
import type { Type } from '../../../../ir/types';
import type { Value } from '../../../../ir/values';
import type { CaseTable } from './case-table';
import { literalIn, offsetIn } from './decision';

export const enum DeadEnd {
  TooManyCases,
  NoShorterForm,
}

const MOST_REMEMBERED = 4096;

/** The keys name no value, so all modules share them. */
const deadEnds = new Map<string, DeadEnd>();

const keyOfType = ({ kind, count, variant, scalar }: Type): string => `${kind}.${count}.${+variant}.${scalar.kind}.${scalar.bits}`;

/**
 * It must name all that decides the table's cases, the forms that are tried, and their costs. It does not say what a variable
 * costs, so a result is cached only if no form was rejected for its cost while leaving a variable out.
 */
export function keyOf({ decision, premises }: CaseTable, mayBeNew: boolean): string {
  const { root, theory, variables, steps } = decision,
    numbered: Value[] = [];
  const nameOf = (value: Value): string => {
    const literal = literalIn(value);
    if (literal !== undefined) return `${keyOfType(value.type)}=${literal}`;
    const number = numbered.indexOf(value);
    return number >= 0 ? `%${number}` : `%${numbered.push(value) - 1}:${keyOfType(value.type)}`;
  };
  let key = `${mayBeNew} ${theory} ${root.operands[0].op} ${premises} ${variables.map(nameOf).join()}`;
  steps.forEach((inputs, step) => {
    const { op, predicate, flags, useCount } = step,
      offset = offsetIn(step);
    key += `;${nameOf(step)} ${intrinsicOf(step)?.name ?? op} ${predicate} ${flags} ${step === root ? 0 : useCount} ${inputs.map(nameOf).join()}`;
    if (offset !== undefined) key += ` ${nameOf(offset)} ${offset.flags} ${offset.useCount} ${nameOf(offset.operands[1])}`;
  });
  return key;
}

export const deadEndAt = (key: string): DeadEnd | undefined => deadEnds.get(key);

export function noteDeadEnd(key: string, deadEnd: DeadEnd): void {
  if (deadEnds.size >= MOST_REMEMBERED) deadEnds.clear();
  deadEnds.set(key, deadEnd);
}
