/** Why a store is needed, what a load may read, and what would let either go, as Markdown. */
import { nameOf } from '../analysis/facts/wording';
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { mayReturnTwice, suspends } from '../analysis/memory/calls';
import { intrinsicOf, isPlainAccess } from '../analysis/memory/effects';
import { clobbersInLoop } from '../analysis/memory/invariance';
import { isOwnObject } from '../analysis/memory/objects';
import { accessOnLine, linesOf } from '../analysis/memory/wording';
import { lineOf, withLines } from '../analysis/wording';
import { Access } from '../ir/attributes';
import { Flag, Op, Ordering } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Instruction, type Value, isLocal, orderingOf } from '../ir/values';
import { findingAt } from '../passes/driver';
import { UseKind } from '../passes/dse/exits';
import { type Use, livenessOf } from '../passes/dse/liveness';
import { examineWrite } from '../passes/dse/pass';
import { type Write, removableWrite } from '../passes/dse/writes';
import { DEFAULT_PASSES, Effect, type PassName, describe, replacementIn } from '../passes/finding';
import type { Span } from '../syntax/problem';
import { type Question, conditionsFor } from './memory-why-not';

const MOST_LISTED = 8;
/** More calls than this share one line of the list. */
const MOST_CALLS_LISTED = 2;
const EVERY_PASS = { passes: new Set<PassName>(DEFAULT_PASSES) };
const FOLDS_ALONE = { passes: new Set<PassName>(['instcombine']) };

/** `linker` makes a link to a line of the same function. */
export function explainAccess(instruction: Instruction, analyses: FunctionAnalyses, linker: (span: Span) => string): string | undefined {
  const isAccess = instruction.op === Op.Load || instruction.op === Op.Store || removableWrite(instruction, analyses) !== undefined;
  if (!isAccess || !analyses.solution.isExecutable(instruction.block!)) return undefined;
  const paragraphs = instruction.op === Op.Load ? explainLoad(instruction, analyses) : explainWrite(instruction, analyses),
    text = paragraphs.filter(paragraph => paragraph !== undefined).join('\n\n');
  return text === '' ? undefined : withLines(text, start => linker({ start, end: start }));
}

const isRemoved: Question = (write, analyses) => examineWrite(write, analyses)?.rule.effect === Effect.Removes;

function explainWrite(instruction: Instruction, analyses: FunctionAnalyses): (string | undefined)[] {
  // A finding says all that there is to say, and is shown in the same hover.
  const finding = findingAt(analyses, EVERY_PASS, instruction),
    rule = finding?.rule;
  if (rule !== undefined && (rule.effect === Effect.Removes || rule.pass === 'dse')) return [];
  const write = removableWrite(instruction, analyses),
    isMoved = finding?.rewrite.some(step => step.kind === 'erase' && step.instruction === instruction),
    subject = `This ${instruction.op === Op.Store ? 'store' : 'write'} is **${isMoved ? 'not dead' : 'kept'}**`;
  if (write === undefined) return [`${subject}: it is ${instruction.flags & Flag.Volatile ? 'volatile' : 'atomic'}.`];
  // A reader that can run is the better reason.
  const use = livenessOf(write, analyses, false, block => analyses.solution.isExecutable(block)).use ?? livenessOf(write, analyses).use;
  if (use === undefined) return [];
  const conditions = use.instruction && conditionsFor(isRemoved, instruction, [use.instruction], analyses);
  return [`${subject}: ${reasonOf(use, write, analyses)}.`, conditions && `It would be dead if ${conditions}.`];
}

function reasonOf({ instruction, kind }: Use, write: Write, analyses: FunctionAnalyses): string {
  if (instruction === undefined) return 'too many accesses follow it for irlens to look at them all';
  const { aliasing, body } = analyses,
    { object } = write.location.address,
    user = accessOnLine(instruction);
  const capture = isOwnObject(object, body) ? aliasing.captures.before(object, instruction)?.instruction : undefined;
  const escape = capture === undefined || capture === instruction ? '' : `, since ${describe(object)} escapes on ${lineOf(capture)}`;
  // A caller has its own pointer to what it passed in.
  const reachedBy = object.op === Op.Argument ? '' : escape;
  // That a call may read the bytes is a plainer reason than that it may leave the function.
  const isRead = instruction.call !== undefined && (aliasing.accessTo(instruction, write.location) & Access.Read) !== 0;
  switch (isRead ? UseKind.Read : kind) {
    case UseKind.Return:
      return `the caller can read it after the \`ret\` on ${lineOf(instruction)}${reachedBy}`;
    case UseKind.Unwinding:
      return `${instruction.call === undefined ? `the function unwinds on ${lineOf(instruction)}` : `${user} may unwind`}, and then the caller can read it${reachedBy}`;
    case UseKind.LongJump:
      return `${user} may leave this function by \`longjmp\`, and then the caller can read it${reachedBy}`;
    case UseKind.EndlessLoop:
      return `the loop that closes on ${lineOf(instruction)} never ends, and other code can read the memory meanwhile`;
    case UseKind.HiddenEdge:
      return reasonOfHiddenEdge(instruction, analyses);
  }
  if (instruction.op === Op.Fence || orderingOf(instruction) > Ordering.Monotonic)
    return `${user} synchronises with other threads, which may then read it${escape}`;
  if (instruction.op === Op.Load) {
    if (surelyOverlaps(write.instruction, instruction, analyses)) return `${user} reads it`;
    const pointers = [write.instruction.operands[write.instruction.op === Op.Store ? 1 : 0], instruction.operands[0]];
    const isPair = pointers[0] !== pointers[1] && pointers[0].type.kind === TypeKind.Pointer;
    return `${user} may read it${isPair ? `, since ${pointers.map(describe).join(' and ')} may point to the same memory` : ''}`;
  }
  const isGiven = (pointer: Value): boolean => pointer.type.kind === TypeKind.Pointer && aliasing.addresses.of(pointer).object === object;
  const given = instruction.operands.find(isGiven);
  return `${user} may read it${given === undefined ? escape : ` through ${describe(given)}`}`;
}

/** Whether the load reads some of the bytes that the write wrote, whenever it gets to see that write. */
function surelyOverlaps(write: Instruction, load: Instruction, analyses: FunctionAnalyses): boolean {
  const { aliasing, dominators, cycles } = analyses,
    written = aliasing.sureWrite(write),
    { address, start, end } = aliasing.locationOf(load);
  if (written?.address.base !== address.base || end <= written.start || written.end <= start) return false;
  // The same pointer may be another address in a later iteration of a loop.
  const varies = (value: Value): boolean => isLocal(value) && value.block !== undefined && cycles.isInCycle(value.block);
  if (!varies(address.object) && !address.base.terms.some(term => varies(term.value))) return true;
  return write.block === load.block ? analyses.precedes(write, load) : dominators.dominates(write.block!, load.block!);
}

function reasonOfHiddenEdge(call: Instruction, { body }: FunctionAnalyses): string {
  const twice = body.values.find(value => value.call !== undefined && mayReturnTwice(value) && !suspends(value));
  if (twice === undefined) return `this function is a coroutine, which may be suspended at ${accessOnLine(call)}`;
  return twice === call
    ? `${accessOnLine(call)} may return a second time`
    : `${accessOnLine(call)} may jump back to ${accessOnLine(twice)}, which returns twice`;
}

function explainLoad(load: Instruction, analyses: FunctionAnalyses): (string | undefined)[] {
  const { solution, memory, aliasing } = analyses,
    { object } = aliasing.locationOf(load).address;
  const finding = findingAt(analyses, FOLDS_ALONE, load);
  // Its finding names the one write or load that it repeats.
  if (finding !== undefined && finding.rule.effect === Effect.Simplifies) return [];
  const { writes, reachesEntry, isComplete } = memory.writesReaching(load, (from, to) => solution.isFeasible(from, to));
  const sorted = writes.toSorted((a, b) => a.id - b.id),
    calls = sorted.filter(
      write => write.call !== undefined && write !== object && !intrinsicOf(write) && !surelyOverlaps(write, load, analyses),
    ),
    listed = calls.length > MOST_CALLS_LISTED ? sorted.filter(write => !calls.includes(write)) : sorted;
  const lines = listed.slice(0, MOST_LISTED).map(write => describeSource(write, load, analyses));
  if (listed !== sorted) lines.push(`what the calls on ${linesOf(calls, 'and')} may write`);
  if (reachesEntry) lines.unshift(object.op === Op.Alloca ? 'uninitialised memory' : 'what the memory held when this function was called');
  if (!isComplete || listed.length > MOST_LISTED || analyses.hasHiddenEdges) lines.push('what other instructions write');
  const sources = lines.length === 1 ? `This load reads ${lines[0]}.` : `This load may read:\n${lines.map(line => `\n- ${line}`).join('')}`;
  return [sources, isPlainAccess(load) ? (whyNotForwarded(load, writes, analyses) ?? whyNotInvariant(load, analyses)) : undefined];
}

function describeSource(write: Instruction, load: Instruction, analyses: FunctionAnalyses): string {
  const { address } = analyses.aliasing.locationOf(load),
    marker = intrinsicOf(write)?.name;
  if (write.op === Op.Alloca) return `uninitialised memory, from the \`alloca\` on ${lineOf(write)}`;
  if (marker === 'lifetime.start' || marker === 'lifetime.end') return `uninitialised memory, after ${accessOnLine(write)}`;
  if (write === address.object) return `what the memory held when ${accessOnLine(write)} returned it`;
  if (!surelyOverlaps(write, load, analyses)) return `what ${accessOnLine(write)} may write`;
  const { aliasing } = analyses,
    isWhole =
      write.op === Op.Store &&
      write.operands[0].type === load.type &&
      aliasing.mustAlias(aliasing.locationOf(write), aliasing.locationOf(load));
  return isWhole ? `${nameOf(write.operands[0])}, stored on ${lineOf(write)}` : `what ${accessOnLine(write)} writes`;
}

function whyNotForwarded(load: Instruction, writes: readonly Instruction[], analyses: FunctionAnalyses): string | undefined {
  const values = new Set<string>();
  const isForwarded: Question = (copy, assumed) => {
    const finding = findingAt(assumed, FOLDS_ALONE, copy),
      value = finding?.rule.effect === Effect.Simplifies ? replacementIn(finding) : undefined;
    if (value !== undefined) values.add(describe(value));
    return value !== undefined;
  };
  const conditions = conditionsFor(isForwarded, load, writes, analyses);
  return conditions && `It would be ${values.size === 1 ? [...values][0] : 'a value that is already at hand'} if ${conditions}.`;
}

const isInvariant: Question = (load, analyses) => clobbersInLoop(load, analyses)?.length === 0;

function whyNotInvariant(load: Instruction, analyses: FunctionAnalyses): string | undefined {
  const clobbers = clobbersInLoop(load, analyses);
  if (clobbers === undefined) return undefined;
  if (clobbers.length === 0) return 'It is loop-invariant: nothing in its loop changes this memory.';
  const conditions = conditionsFor(isInvariant, load, clobbers, analyses),
    culprit = clobbers.length === 1 ? accessOnLine(clobbers[0]) : linesOf(clobbers, 'or');
  return conditions && `It is not loop-invariant, since ${culprit} may change it. It would be if ${conditions}.`;
}
