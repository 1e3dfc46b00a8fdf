/** Writes of what the memory already holds. */
import { Iteration } from '../../analysis/memory/aliasing';
import type { Location } from '../../analysis/memory/location';
import { allocatesZeroes, isMemset } from '../../analysis/memory/calls';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { AccessKind, type MemoryAccess } from '../../analysis/memory/chains';
import { WalkStep } from '../../analysis/memory/memory-ssa';
import { nameOf } from '../../analysis/facts/wording';
import { valueSeenAt } from '../../analysis/memory/contents';
import { accessOnLine, linesOf } from '../../analysis/memory/wording';
import { lineOf } from '../../analysis/wording';
import { Access } from '../../ir/attributes';
import { integer, isZero, sameValue, scalarOf } from '../../ir/constants';
import { INTEGER_PREDICATES, Op, Ordering, isCall } from '../../ir/opcodes';
import { TypeKind, isAggregate } from '../../ir/types';
import { type Constant, type Instruction, type Value, isLocal, orderingOf } from '../../ir/values';
import { erase } from '../../rewrite/rewrite';
import { Effect, type Finding, type Rule, describe } from '../finding';
import { isRoutine } from './routine';
import type { Write } from './writes';

interface RedundantWrite extends Finding {
  readonly write: Write;
}

export const NO_OP: Rule = {
  pass: 'dse',
  name: 'no-op',
  effect: Effect.Removes,
  level: 'warning',
  message({ instruction, evidence, write }: RedundantWrite) {
    const [first, second] = instruction.operands,
      witnesses = evidence.map(({ instruction: witness }) => witness);
    const claim =
      instruction.op === Op.Store
        ? `Redundant store: ${describe(second)} already holds ${nameOf(first)}`
        : `Redundant write: each of these bytes is already ${describe(second)}`;
    return `${claim}, ${witnesses.length === 1 ? causeIn(witnesses[0], write) : `whichever way it is reached (see ${linesOf(witnesses, 'and')})`}`;
  },
  title: () => 'Remove dead store',
};

const leavesUninitialised = (write: Write): boolean => write.instruction.operands.some(({ op }) => op === Op.Undef);

function causeIn(witness: Instruction, write: Write): string {
  if (leavesUninitialised(write)) return `since nothing has written the memory after ${lineOf(witness)}`;
  if (witness.op === Op.Load) return `which was loaded from there on ${lineOf(witness)}`;
  if (witness.op === Op.Br) return `as the branch on ${lineOf(witness)} has tested`;
  return `since ${accessOnLine(witness)} ${witness === write.location.address.object ? 'gave memory that is all zeroes' : 'put it there'}`;
}

function noteOn(witness: Instruction, write: Write): string {
  if (leavesUninitialised(write)) return 'uninitialised from here';
  if (witness.op === Op.Load) return 'loaded from there here';
  if (witness.op === Op.Br) return 'found equal to it here';
  return witness === write.location.address.object ? 'allocated as zeroes here' : 'already written here';
}

/** How far up the dominator tree a comparison of the memory's value is looked for. */
const MOST_DOMINATORS = 6;

/** The byte that a write repeats throughout, as an `i8`. */
function repeatedByte(write: Instruction, analyses: FunctionAnalyses): Value | undefined {
  const byte = analyses.body.module.types.integer(8);
  if (write.op !== Op.Store) {
    const value = isMemset(write, analyses.body) ? write.operands[1] : undefined;
    return value?.op === Op.Integer ? integer(byte, (value as Constant).bits) : value?.type === byte && isLocal(value) ? value : undefined;
  }
  const value = scalarOf(write.operands[0]),
    { type } = value;
  // Padding is not written as zero, and a null pointer elsewhere need not be zero.
  if (isAggregate(type) || (type.kind === TypeKind.Pointer ? type.count !== 0 : type.bits === 0 || type.bits % 8 !== 0)) return undefined;
  if (isZero(value)) return integer(byte, 0);
  if (value.op !== Op.Integer || type.bits > 128) return undefined;
  const { bits } = value as Constant;
  return bits === BigInt.asUintN(type.bits, (bits << 8n) | (bits & 0xffn)) ? integer(byte, bits) : undefined;
}

/** The finding for a write that changes nothing. */
export function redundantWrite(write: Write, analyses: FunctionAnalyses): RedundantWrite | undefined {
  const witnesses = witnessesOf(write, analyses)?.toSorted((a, b) => a.id - b.id),
    { instruction } = write;
  if (witnesses === undefined) return undefined;
  const evidence = witnesses.map(witness => ({ instruction: witness, note: noteOn(witness, write) }));
  const level = isRoutine(instruction, write.location.address.object, false, analyses) ? 'hint' : undefined;
  return { rule: NO_OP, instruction, evidence, rewrite: erase(instruction), level, write };
}

/** The instructions that show the memory to hold the value already, one for each path to the write. */
function witnessesOf(write: Write, analyses: FunctionAnalyses): readonly Instruction[] | undefined {
  const { instruction, location } = write,
    isStore = instruction.op === Op.Store;
  if (analyses.hasHiddenEdges || (!isStore && !isMemset(instruction, analyses.body))) return undefined;
  const value = instruction.operands[isStore ? 0 : 1];
  if (value.op === Op.Undef) {
    // Other memory may hold poison, which is worse than undef.
    const seen = valueSeenAt(instruction, location.withoutType(), value.type, analyses);
    return seen?.isUninitialised ? seen.writes : undefined;
  }
  const reading = isStore ? readingOf(value, instruction, location, analyses) : undefined;
  const mayBeRepeated = !isStore || mayRepeatWrite(write, analyses);
  const access = reading !== undefined || mayBeRepeated ? analyses.memory.accessOf(instruction, location.address.object) : undefined;
  if (access === undefined) return undefined;
  // The state that the load saw may lie among the stores that the other search leaps over.
  const sinceLoad = reading && searchBack(write, access.defining!, reading, analyses);
  if (sinceLoad !== undefined || !mayBeRepeated) return sinceLoad;
  return searchBack(write, analyses.memory.stateBefore(access, location), undefined, analyses);
}

const MOST_PHIS = 4;

/** Whether the value is computed for one instruction alone, so that no other can store it or compare with it. */
const hasOneUse = (value: Value): boolean => isLocal(value) && value.useCount === 1;

/** False only where no earlier write, and no allocation, can be a witness for the store. */
function mayRepeatWrite({ instruction: store, location }: Write, analyses: FunctionAnalyses): boolean {
  const { aliasing } = analyses;
  const { 0: value, 1: pointer } = store.operands;
  if (hasOneUse(value)) return false;
  const { object } = location.address;
  const variable = aliasing.addresses.variables.at(pointer);
  if (variable === undefined)
    return (
      (isCall(object.op) && allocatesZeroes(object as Instruction, analyses.body)) || aliasing.overlaps.mayBeWrittenBefore(store, location)
    );
  if (!variable.hasOneType || location.start === location.end || variable.alloca.block!.id !== 0) return true;
  // The store is redundant only if every path to it has stored the same value. This tries one path.
  let state = analyses.memory.accessOf(store, pointer)?.defining;
  for (let left = MOST_PHIS; state?.kind === AccessKind.Phi && left > 0; left--) state = state.incoming![0].state;
  const earlier = state?.instruction;
  if (earlier?.block === undefined) return true;
  // Two scalars of one type that repeat the same byte are the same constant.
  return earlier.op === Op.Store && (value.type.kind === TypeKind.Vector || sameValue(earlier.operands[0], value));
}

/** A load that shows the location to have held the value, and the branch that compared the two where there is one. */
interface Reading {
  readonly load: Instruction;
  readonly branch: Instruction | undefined;
}

function loadsFrom(value: Value, location: Location, store: Instruction, { aliasing }: FunctionAnalyses): value is Instruction {
  if (value.op !== Op.Load) return false;
  const load = value as Instruction;
  return (
    aliasing.mustAlias(aliasing.locationOf(load), location) && aliasing.keepsType(load, store) && orderingOf(load) <= Ordering.Unordered
  );
}

function readingOf(value: Value, store: Instruction, location: Location, analyses: FunctionAnalyses): Reading | undefined {
  if (loadsFrom(value, location, store, analyses)) return { load: value, branch: undefined };
  if (hasOneUse(value)) return undefined;
  const { dominators } = analyses;
  // Pointers that compare equal may still differ in what they may access.
  if (value.type.kind !== TypeKind.Integer && value.op !== Op.Zero) return undefined;
  for (
    let block = dominators.parentOf(store.block!), steps = 0;
    block !== undefined && steps < MOST_DOMINATORS;
    block = dominators.parentOf(block), steps++
  ) {
    const branch = block.last!,
      condition = branch.op === Op.Br && branch.operands.length > 0 ? branch.operands[0] : undefined;
    if (condition?.op !== Op.ICmp) continue;
    const { operands, predicate } = condition as Instruction,
      load = sameValue(operands[1], value) ? operands[0] : sameValue(operands[0], value) ? operands[1] : undefined;
    const side = predicate === INTEGER_PREDICATES.eq ? 0 : predicate === INTEGER_PREDICATES.ne ? 1 : -1;
    if (
      side >= 0 &&
      load !== undefined &&
      loadsFrom(load, location, store, analyses) &&
      dominators.edgeDominates(block, branch.blocks[side], store.block!)
    )
      return { load, branch };
  }
  return undefined;
}

const isAlignedToSize = ({ alignLog }: Instruction, { start, end }: Location): boolean => alignLog >= 0 && 2 ** alignLog >= end - start;

function searchBack(
  { instruction, location, extent }: Write,
  start: MemoryAccess,
  reading: Reading | undefined,
  analyses: FunctionAnalyses,
): Instruction[] | undefined {
  const { aliasing, memory, body } = analyses,
    { object, base } = location.address,
    bytes = location.withoutType(),
    witnesses: Instruction[] = [];
  const value = instruction.op === Op.Store ? instruction.operands[0] : undefined,
    byte = repeatedByte(instruction, analyses);
  const loadAccess = reading && memory.accessOf(reading.load, object),
    stateAtLoad = loadAccess?.kind === AccessKind.Use ? loadAccess.defining : loadAccess;
  const end = (witness: Instruction): WalkStep => {
    if (!witnesses.includes(witness)) witnesses.push(witness);
    return WalkStep.EndPath;
  };
  const judge = (state: MemoryAccess, iteration: Iteration): WalkStep => {
    if (state === stateAtLoad) return end(reading!.branch ?? reading!.load);
    const earlier = state.instruction;
    if (earlier?.block === undefined) return WalkStep.Continue;
    if (earlier === object)
      return earlier.call !== undefined && byte !== undefined && isZero(byte) && allocatesZeroes(earlier, body)
        ? end(earlier)
        : WalkStep.Fail;
    if ((aliasing.accessTo(earlier, bytes, iteration) & Access.Write) === 0) return WalkStep.Continue;
    if (iteration === Iteration.Stale || orderingOf(earlier) > Ordering.Unordered) return WalkStep.Fail;
    if (earlier === instruction) return WalkStep.Continue;
    if (!aliasing.keepsType(earlier, instruction)) return WalkStep.Fail;
    if (earlier.op === Op.Store && value !== undefined && sameValue(earlier.operands[0], value)) {
      if (aliasing.mustAlias(aliasing.locationOf(earlier), location)) return end(earlier);
      // Two such stores write the same bytes or none in common, so either way the value stays.
      if (isAlignedToSize(earlier, location) && isAlignedToSize(instruction, location)) return WalkStep.Continue;
    }
    if (byte === undefined || repeatedByte(earlier, analyses) !== byte) return WalkStep.Fail;
    const written = aliasing.sureWrite(earlier);
    return written?.address.base === base && written.start <= location.start && location.end <= written.end
      ? end(earlier)
      : WalkStep.Continue;
  };
  // The walk's first step settles nearly every store, so that is tried before anything is made for it.
  if (judge(start, Iteration.Same) === WalkStep.Fail) return undefined;
  return memory.walkBack(start, memory.rankOf(location, value, byte, extent), judge) && witnesses.length > 0 ? witnesses : undefined;
}
