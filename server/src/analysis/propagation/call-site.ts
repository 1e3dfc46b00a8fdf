/** A callee, solved for the arguments of one call. */
import type { FunctionAnalyses } from '../function-analyses';
import type { Instruction } from '../../ir/values';
import type { Context, Flow } from './cells';
import { type Lattice, OVERDEFINED, State } from '../facts/lattice';
import { admitted } from './parameters';
import type { Solution } from './solver';

/** What a call passes, or undefined where none of it is constant. */
export function constantArguments(call: Instruction, caller: Solution): Lattice[] | undefined {
  const { attributes, argumentAttributes } = call.call!;
  const passed = call.subjectType!.members.map((type, i) =>
    admitted(caller.valueAtUse(call, i), type.erased, attributes, argumentAttributes[i], caller.analyses.body),
  );
  return passed.some(({ constant }) => constant !== undefined)
    ? passed.map(value => (value.state === State.Unknown ? OVERDEFINED : value))
    : undefined;
}

/** The callee's context with these arguments in place of all its callers'. The rest is true of every call, so of this one too. */
export function contextFor({ body }: FunctionAnalyses, general: Context | undefined, passed: readonly Lattice[]): Context {
  const others = (general ?? []).flat().filter(({ index }) => index < 0);
  return [[...others, ...passed.map((value, index): Flow => ({ global: body.global, index, value }))]];
}
