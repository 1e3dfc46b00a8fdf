/** Why a store is needed, and what a load may read, as Markdown. */
import type { Location } from '../analysis/memory/aliasing';
import { intrinsicOf } from '../analysis/memory/effects';
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { isOwnObject } from '../analysis/memory/objects';
import { Flag, Op, Ordering } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Instruction, calleeOf, isGlobal, orderingOf } from '../ir/values';
import { type Keeper, Need, fateOf } from '../passes/dse/fate';
import { ENDING_NOTES } from '../passes/dse/pass';
import { removableWrite } from '../passes/dse/writes';
import { describe } from '../passes/finding';
import type { Linker } from './lattice-hover';

const MOST_LISTED = 8;

function nameOf(instruction: Instruction): string {
  if (instruction.call === undefined)
    return instruction.op === Op.Load ? `the load ${describe(instruction)}` : instruction.op === Op.Store ? 'the store' : 'the instruction';
  const callee = calleeOf(instruction);
  return isGlobal(callee) ? `the call to ${describe(callee)}` : 'the call';
}

export function explainAccess(instruction: Instruction, analyses: FunctionAnalyses, linker: Linker): string | undefined {
  if (instruction.op === Op.Load) return explainLoad(instruction, analyses, linker);
  const write = removableWrite(instruction, analyses),
    noun = instruction.op === Op.Store ? 'store' : 'write';
  if (write === undefined)
    return instruction.op === Op.Store
      ? `This store is **kept**: it is ${instruction.flags & Flag.Volatile ? 'volatile' : 'atomic'}.`
      : undefined;
  const { keeper, killers } = fateOf(write, analyses);
  if (keeper !== undefined) return `This ${noun} is **kept**: ${reasonOf(keeper, write.location, analyses, linker)}.`;
  const endings = killers
    .slice(0, MOST_LISTED)
    .map(killer => `\n- ${ENDING_NOTES[killer.ending].replace(/ here$/, '')} at ${linker(killer.instruction)}`);
  return `Nothing reads what this ${noun} writes.\n${endings.join('')}`;
}

function reasonOf({ instruction, need }: Keeper, location: Location, analyses: FunctionAnalyses, linker: Linker): string {
  if (instruction === undefined) return 'irlens stopped looking before it had followed every path';
  const { aliasing, body } = analyses,
    { object } = location.address,
    what = `${nameOf(instruction)} at ${linker(instruction)}`;
  const capture = isOwnObject(object, body) ? aliasing.captures.before(object, instruction)?.instruction : undefined;
  const escape = capture === undefined || capture === instruction ? '' : `, since the pointer escapes at ${linker(capture)}`;
  switch (need) {
    case Need.Returned:
      return `the caller can see it after the \`ret\` at ${linker(instruction)}${escape}`;
    case Need.Unwinds:
      return `${instruction.call === undefined ? `the function unwinds at ${linker(instruction)}` : `${what} may unwind`}, and then the caller can see it${escape}`;
    case Need.EndlessLoop:
      return `the loop at ${linker(instruction)} never ends, and other code can see the memory meanwhile`;
    case Need.HiddenEdge:
      return `${what} may jump back to a call that returns twice`;
  }
  const synchronises = instruction.op === Op.Fence || orderingOf(instruction) > Ordering.Monotonic;
  if (synchronises) return `${what} synchronises, so another thread may read it${escape}`;
  const pointers = instruction.operands.filter(({ type }) => type.kind === TypeKind.Pointer);
  const isDirect = pointers.some(pointer => aliasing.addresses.of(pointer).object === object);
  const isSure = instruction.op === Op.Load && aliasing.mustAlias(aliasing.locationOf(instruction), location);
  return `${what} ${isSure ? 'reads' : 'may read'} it${isDirect ? '' : escape}`;
}

function explainLoad(load: Instruction, analyses: FunctionAnalyses, linker: Linker): string {
  const { writes, reachesEntry, isComplete } = analyses.memory.writesReaching(load),
    { object } = analyses.aliasing.locationOf(load).address;
  const lines = writes.slice(0, MOST_LISTED).map(write => {
    const isFresh = write.op === Op.Alloca || intrinsicOf(write)?.name.startsWith('lifetime');
    return isFresh
      ? `nothing: it is uninitialised from ${linker(write)}`
      : `${write === object ? 'the allocation' : nameOf(write)} at ${linker(write)}`;
  });
  if (reachesEntry)
    lines.push(object.op === Op.Alloca ? 'nothing: it may be uninitialised' : 'whatever wrote it before this function was called');
  if (!isComplete || writes.length > MOST_LISTED || analyses.hasHiddenEdges) lines.push('and perhaps more');
  return `This load may read what was written by:\n${lines.map(line => `\n- ${line}`).join('')}`;
}
