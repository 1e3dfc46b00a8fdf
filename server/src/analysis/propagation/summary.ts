/** The record of one function's part in solving a module. */
import { NO_ITEMS, appended } from '../../ir/lists';
import { Op } from '../../ir/opcodes';
import type { Global } from '../../ir/values';
import { type Context, type Flow, VALUE } from './cells';
import type { Solution } from './solver';
import { type Usage, usageOf } from './usage';

/** What one function was told, and what it answered, batch by batch. */
export interface Summary {
  readonly usage: Usage;
  readonly context: Context;
  /** Undefined where they could matter to no other function, so that it was not solved. */
  readonly answers: readonly (readonly Flow[])[] | undefined;
}

export function sameFlows(a: readonly Flow[] | undefined, b: readonly Flow[]): boolean {
  if (a?.length !== b.length) return false;
  for (let i = 0; i < b.length; i++)
    if (a[i].global !== b[i].global || a[i].index !== b[i].index || !a[i].value.equals(b[i].value)) return false;
  return true;
}

export const hasSameContext = (a: Summary | undefined, b: Summary | undefined): boolean =>
  a === b || (a !== undefined && a.context.length === b?.context.length && a.context.every((batch, i) => sameFlows(batch, b.context[i])));

/** Whether a summary rests on what lies at some address, which an edit elsewhere can change. */
export function dependsOnAddresses({ context }: Summary): boolean {
  for (let i = 0; i < context.length; i++) {
    for (let k = 0; k < context[i].length; k++) {
      const { fields, constant } = context[i][k].value;
      if (fields.length > 0 || (constant !== undefined && constant.op !== Op.Integer && constant.op !== Op.Zero)) return true;
    }
  }
  return false;
}

/**
 * The summary of a function that `Solution.of` has solved and that has not been changed since, less the cells that it no
 * longer reads. There is none where the context lacks a cell, since the module's solver would have waited for that.
 */
export function summaryOf({ analyses: { body }, replay }: Solution): Summary | undefined {
  if (replay === undefined) return undefined;
  const usage = usageOf(body),
    reads = new Set(usage.reads),
    heard = new Set<Global | number>();
  const isRead = ({ global, index }: Flow): boolean => (index === VALUE ? reads.has(global) : global === body.global);
  let context: Context = NO_ITEMS,
    answers: Context = NO_ITEMS;
  for (let i = 0; i < replay.context.length; i++) {
    const whole = replay.context[i],
      batch = whole.every(isRead) ? whole : whole.filter(isRead);
    // After its first turn, a function has one only when there is news for it.
    if (i > 0 && batch.length === 0) continue;
    for (let k = 0; k < batch.length; k++) heard.add(batch[k].index === VALUE ? batch[k].global : batch[k].index);
    context = appended(context, batch);
    answers = appended(answers, replay.answers[i]);
  }
  return heard.size === reads.size + body.arguments.length ? { usage, context, answers } : undefined;
}
