/** Writes of what the memory already holds. */
import { Iteration, type Location, withoutType } from '../../analysis/memory/aliasing';
import { allocatesZeroes, isMemset } from '../../analysis/memory/calls';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { AccessKind, type MemoryAccess, WalkStep } from '../../analysis/memory/memory-ssa';
import { Access } from '../../ir/attributes';
import { integer, isZero, sameValue, scalarOf } from '../../ir/constants';
import { INTEGER_PREDICATES, Op, Ordering } from '../../ir/opcodes';
import { TypeKind, isAggregate } from '../../ir/types';
import { type Constant, type Instruction, type Value, isLocal, orderingOf } from '../../ir/values';
import type { Evidence } from '../finding';
import type { Write } from './writes';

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

/** Why the write changes nothing, if it does not. */
export function redundancyOf(write: Write, analyses: FunctionAnalyses): Evidence[] | undefined {
  const { instruction, location } = write,
    { memory } = analyses;
  const access = memory.accessOf(instruction, location.address.object);
  if (access === undefined || analyses.hasHiddenEdges || (instruction.op !== Op.Store && !isMemset(instruction, analyses.body)))
    return undefined;
  const value = instruction.op === Op.Store ? instruction.operands[0] : undefined;
  if (value?.op === Op.Undef) return undefined;
  const reading = value && readingOf(value, instruction, location, analyses);
  return (reading && evidenceFor(write, access, reading, analyses)) ?? evidenceFor(write, access, undefined, analyses);
}

/** A load that shows the location to have held the value, and the branch that compared the two where there is one. */
interface Reading {
  readonly load: Instruction;
  readonly branch: Instruction | undefined;
}

function readingOf(value: Value, store: Instruction, location: Location, { aliasing, dominators }: FunctionAnalyses): Reading | undefined {
  const loadsHere = (load: Value): load is Instruction =>
    load.op === Op.Load &&
    aliasing.keepsType(load as Instruction, store) &&
    orderingOf(load as Instruction) <= Ordering.Unordered &&
    aliasing.mustAlias(aliasing.locationOf(load as Instruction), location);
  if (loadsHere(value)) return { load: value, branch: undefined };
  // Pointers that compare equal may still differ in what they may access.
  if (value.type.kind !== TypeKind.Integer && value.op !== Op.Zero) return undefined;
  for (
    let block = dominators.parentOf(store.block!), steps = 0;
    block !== undefined && steps < MOST_DOMINATORS;
    block = dominators.parentOf(block), steps++
  ) {
    const branch = block.last!,
      condition = branch.op === Op.Br ? branch.operands[0] : undefined;
    if (condition?.op !== Op.ICmp) continue;
    const { operands, predicate } = condition as Instruction,
      load = sameValue(operands[1], value) ? operands[0] : sameValue(operands[0], value) ? operands[1] : undefined;
    const side = predicate === INTEGER_PREDICATES.eq ? 0 : predicate === INTEGER_PREDICATES.ne ? 1 : -1;
    if (side >= 0 && load !== undefined && loadsHere(load) && dominators.edgeDominates(block, branch.blocks[side], store.block!))
      return { load, branch };
  }
  return undefined;
}

function evidenceFor(
  { instruction, location, extent }: Write,
  access: MemoryAccess,
  reading: Reading | undefined,
  analyses: FunctionAnalyses,
): Evidence[] | undefined {
  const { aliasing, memory, body } = analyses,
    { object, base } = location.address,
    bytes = withoutType(location),
    evidence: Evidence[] = [];
  const value = instruction.op === Op.Store ? instruction.operands[0] : undefined,
    byte = repeatedByte(instruction, analyses);
  const loadAccess = reading && memory.accessOf(reading.load, object),
    stateAtLoad = loadAccess?.kind === AccessKind.Use ? loadAccess.defining : loadAccess;
  const end = (at: Instruction, note: string): WalkStep => {
    if (!evidence.some(known => known.instruction === at)) evidence.push({ instruction: at, note });
    return WalkStep.EndPath;
  };
  const judge = (state: MemoryAccess, iteration: Iteration): WalkStep => {
    if (state === stateAtLoad)
      return reading!.branch === undefined ? end(reading!.load, 'loaded from there here') : end(reading!.branch, 'found equal to it here');
    const earlier = state.instruction;
    if (earlier?.block === undefined) return WalkStep.Continue;
    if (earlier === object)
      return earlier.call !== undefined && byte !== undefined && isZero(byte) && allocatesZeroes(earlier, body)
        ? end(earlier, 'allocated as zeroes here')
        : WalkStep.Fail;
    if ((aliasing.accessTo(earlier, bytes, iteration) & Access.Write) === 0) return WalkStep.Continue;
    if (iteration === Iteration.Stale || orderingOf(earlier) > Ordering.Unordered) return WalkStep.Fail;
    if (earlier === instruction) return WalkStep.Continue;
    if (!aliasing.keepsType(earlier, instruction)) return WalkStep.Fail;
    if (
      earlier.op === Op.Store &&
      value !== undefined &&
      sameValue(earlier.operands[0], value) &&
      aliasing.mustAlias(aliasing.locationOf(earlier), location)
    ) {
      return end(earlier, 'already written here');
    }
    if (byte === undefined || repeatedByte(earlier, analyses) !== byte) return WalkStep.Fail;
    const written = aliasing.sureWrite(earlier);
    return written?.address.base === base && written.start <= location.start && location.end <= written.end
      ? end(earlier, 'already written here')
      : WalkStep.Continue;
  };
  // The walk's first step settles nearly every store, so that is tried before anything is made for it.
  if (judge(access.defining!, Iteration.Same) === WalkStep.Fail) return undefined;
  return memory.walkBack(access.defining!, memory.rankOf(location, value, byte, extent), judge) && evidence.length > 0
    ? evidence
    : undefined;
}
