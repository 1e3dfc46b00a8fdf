/** Store-to-load forwarding: the value that a read sees, found by following MemorySSA back to the writes. */
import { Access } from '../../ir/attributes';
import { isZero, sameValue, undef, zero } from '../../ir/constants';
import type { DataLayout } from '../../ir/data-layout';
import { emptyList } from '../../ir/lists';
import { Op, isCall } from '../../ir/opcodes';
import { type Type, isAggregate } from '../../ir/types';
import { type Constant, type Instruction, type Value, isConstant } from '../../ir/values';
import { constantContentsOf, readConstant, readFilled } from '../evaluate/memory';
import type { FunctionAnalyses } from '../function-analyses';
import { Iteration } from './aliasing';
import { Location } from './location';
import { allocatesUninitialised, allocatesZeroes, isMemoryCopy, isMemset, isVolatileCall, mayReturnTwice } from './calls';
import { AccessKind, type MemoryAccess, resetsLifetime } from './chains';
import { isPlainAccess } from './effects';
import { SCAN_LIMIT } from './memory-ssa';
import { expectMixedNumbers } from './mixed-numbers';

/** The shared chain holds every other access of the function too, and each of them costs an alias query. */
const MOST_SHARED_STEPS = 40;
const MOST_EDGES = 48;
const MOST_SET_BYTES = 64;

/** What the search along one chain came to. It stops at the first phi. */
export class Contents {
  /** Of the type that was asked for, or else a stored value of another type that has the bytes at `offset`. */
  value: Value | undefined = undefined;
  /** Whether nothing has written the bytes since their object began or ended its life. The value is then `undef`. */
  isUninitialised = false;
  /** The nearest copy that the bytes came through. */
  copy: Instruction | undefined = undefined;

  constructor(
    /** The write that decides the value or hides it, a phi, or the entry. */
    public state: MemoryAccess,
    /** Where the bytes are in that state. Before a copy, they are in its source. */
    public location: Location,
    public iteration: Iteration,
    public offset: number,
  ) {}
}

expectMixedNumbers(Contents);

export class SeenValue {
  constructor(
    /** It is available at the read. Its type and `offset` are as in `Contents`. */
    readonly value: Value,
    readonly offset: number,
    /** What put it there on each path. For uninitialised memory, the allocation or a lifetime marker. */
    readonly writes: readonly Instruction[],
    /** The nearest copy, if the bytes came through the same one on every path. */
    readonly copy: Instruction | undefined,
    readonly isUninitialised: boolean,
  ) {}
}

expectMixedNumbers(SeenValue);

/** What a value of `type` is when each of its bytes is `byte`. */
export function filledWith(byte: Value, type: Type, layout: DataLayout): Constant | undefined {
  const size = layout.of(type)?.storeSize;
  if (byte.op !== Op.Integer || size === undefined) return undefined;
  if (isZero(byte)) return zero(type);
  return size <= MOST_SET_BYTES ? readFilled(byte as Constant, size, type, layout) : undefined;
}

const covers = (outer: Location, inner: Location): boolean =>
  outer.isExact && outer.address.base === inner.address.base && outer.start <= inner.start && inner.end <= outer.end;

/** Gives the search the value that a store wrote, if that holds all of the bytes. */
function readStored(store: Instruction, value: Value, contents: Contents, type: Type, { aliasing, layout }: FunctionAnalyses): void {
  const { location } = contents,
    written = aliasing.locationOf(store),
    offset = location.start - written.start;
  if (written.address.base !== location.address.base) return;
  // This holds for a scalable vector too, whose size is not known.
  if (offset === 0 && value.type === type) {
    contents.value = value;
  } else if (covers(written, location)) {
    const part = isConstant(value) ? readConstant(value, offset, type, layout) : undefined;
    contents.value = part ?? value;
    contents.offset = part === undefined ? offset : 0;
  }
}

/** Lets a caller put what it knows of a stored value in that value's place. */
type Resolver = (value: Value) => Value;

const unchanged: Resolver = value => value;

/** What `location` holds in the state `start`, read as `type`. */
export function contentsAt(
  start: MemoryAccess,
  location: Location,
  type: Type,
  analyses: FunctionAnalyses,
  iteration = Iteration.Same,
  resolve = unchanged,
): Contents {
  const contents = new Contents(start, location, iteration, 0);
  for (let steps = 0; contents.state.kind !== AccessKind.Phi; steps++) {
    const limit = contents.state.partition.alloca === undefined ? MOST_SHARED_STEPS : SCAN_LIMIT;
    if (steps >= limit || !stepBack(contents, type, analyses, resolve)) break;
  }
  return contents;
}

/** Whether a store and the read both have one type and the address of an alloca with its own chain. That needs no alias query. */
function isReadBack({ instruction: store, partition }: MemoryAccess, { address, start, end }: Location, type: Type): boolean {
  const { 0: value, 1: pointer } = store!.operands;
  return (
    pointer === partition.alloca && value.type === type && !isAggregate(type) && start === 0 && end > 0 && address.distance === undefined
  );
}

/** Moves the search past its state, or else gives it the value that the state has, if that is known, and returns false. */
function stepBack(contents: Contents, type: Type, analyses: FunctionAnalyses, resolve: Resolver): boolean {
  const { state, location, iteration } = contents,
    { object } = location.address,
    writer = state.instruction;
  // A fold that erased a write may have put another in its place, of which MemorySSA does not know.
  if (writer !== undefined && writer.block === undefined) return false;
  if (writer?.op === Op.Store && iteration !== Iteration.Stale && isReadBack(state, location, type)) {
    contents.value = resolve(writer.operands[0]);
    return false;
  }
  const { aliasing, body, layout } = analyses;
  if (writer === undefined || writer === object || (writer.op === Op.Call && resetsLifetime(writer, object, analyses))) {
    const isAllocation = writer === object && isCall(writer.op);
    contents.isUninitialised = isAllocation ? allocatesUninitialised(writer, body) : object.op === Op.Alloca;
    if (contents.isUninitialised) contents.value = undef(type);
    else if (isAllocation && allocatesZeroes(writer, body) && location.isExact) contents.value = zero(type);
    return false;
  }
  if (isCall(writer.op) && analyses.hasHiddenEdges && mayReturnTwice(writer)) return false;
  if ((aliasing.accessTo(writer, location, iteration) & Access.Write) === 0) {
    contents.state = state.defining!;
    return true;
  }
  if (iteration === Iteration.Stale) return false;
  if (writer.op === Op.Store) {
    // No other thread can see an alloca that has a chain of its own.
    if (isPlainAccess(writer) || state.partition.alloca !== undefined)
      readStored(writer, resolve(writer.operands[0]), contents, type, analyses);
    return false;
  }
  const isCopy = isMemoryCopy(writer, body);
  if ((!isCopy && !isMemset(writer, body)) || isVolatileCall(writer)) return false;
  const written = aliasing.argumentLocation(writer, 0);
  if (!covers(written, location)) return false;
  if (isCopy) return stepIntoSource(contents, writer, location.start - written.start, type, analyses);
  contents.value = filledWith(resolve(writer.operands[1]), type, layout);
  return false;
}

/** Goes on with the bytes `offset` into the source of a copy, as they were just before it. */
function stepIntoSource(contents: Contents, copy: Instruction, offset: number, type: Type, analyses: FunctionAnalyses): boolean {
  const address = analyses.aliasing.addresses.of(copy.operands[1]),
    start = address.offset + offset,
    constant = constantContentsOf(address.object, analyses.body.module);
  contents.copy ??= copy;
  if (constant !== undefined) {
    if (address.base.terms.length === 0) contents.value = readConstant(constant, start, type, analyses.layout);
    return false;
  }
  const source = new Location(address, start, start + contents.location.end - contents.location.start, true, copy);
  const before = mayBeKnown(copy, source, analyses) ? analyses.memory.accessOf(copy, address.object)?.defining : undefined;
  if (before === undefined) return false;
  contents.state = before;
  contents.location = source;
  contents.iteration = Iteration.Same;
  return true;
}

/** False only where no search can come to a written value or a copy. That takes a write to the same base, or an allocation of zeroes. */
function mayBeWritten(reader: Instruction, location: Location, { aliasing, body }: FunctionAnalyses): boolean {
  const { object } = location.address;
  if (aliasing.isRewritten || aliasing.addresses.variables.at(object) !== undefined) return true;
  return (isCall(object.op) && allocatesZeroes(object as Instruction, body)) || aliasing.overlaps.mayBeWrittenBefore(reader, location);
}

/** The same, but being uninitialised counts too. */
function mayBeKnown(reader: Instruction, location: Location, analyses: FunctionAnalyses): boolean {
  const { object } = location.address;
  if (object.op === Op.Alloca || (isCall(object.op) && allocatesUninitialised(object as Instruction, analyses.body))) return true;
  return mayBeWritten(reader, location, analyses);
}

/** The search for what `location` holds just before `reader`, which must be an instruction that accesses it. */
export function contentsBefore(reader: Instruction, location: Location, type: Type, analyses: FunctionAnalyses): Contents | undefined {
  if (!mayBeKnown(reader, location, analyses)) return undefined;
  const access = analyses.memory.accessOf(reader, location.address.object);
  if (access === undefined) return undefined;
  // MemorySSA leaves out the phis above a store that opens its alloca, so an earlier iteration's writes would be missed.
  if (reader.op === Op.Store && access === access.partition.opening && analyses.cycles.isInCycle(access.block)) return undefined;
  return contentsAt(access.defining!, location, type, analyses);
}

/** Takes a search on through the phis, and gives the value if it is the same on every path. */
export function valueOnEveryPath(first: Contents, type: Type, analyses: FunctionAnalyses): SeenValue | undefined {
  const ends = first.state.kind === AccessKind.Phi ? endsBeyondPhis(first, type, analyses) : undefined;
  const end = ends === undefined || ends.length === 0 ? first : ends[0];
  const { value, offset, isUninitialised } = end;
  if (value === undefined) return undefined;
  const writes =
    ends === undefined || ends.length === 1 ? [writerOf(end)] : [...new Set(ends.map(writerOf))].toSorted((a, b) => a.id - b.id);
  return new SeenValue(value, offset, writes, first.copy, isUninitialised);
}

const writerOf = ({ state, location }: Contents): Instruction => state.instruction ?? (location.address.object as Instruction);

const agree = (a: Contents, b: Contents): boolean =>
  a.isUninitialised === b.isUninitialised && a.offset === b.offset && sameValue(a.value!, b.value!);

/** Whether a search has come to the same phi before, knowing no more of the addresses. */
function isCovered({ state, iteration }: Contents, seen: readonly Contents[]): boolean {
  for (let i = 0; i < seen.length; i++) if (seen[i].state === state && seen[i].iteration >= iteration) return true;
  return false;
}

function endsBeyondPhis(first: Contents, type: Type, analyses: FunctionAnalyses): Contents[] | undefined {
  const { memory } = analyses,
    { location } = first,
    rank = memory.rankOf(location),
    seen = [first],
    pending = [first],
    ends = emptyList<Contents>();
  for (let phi, budget = MOST_EDGES; (phi = pending.pop()) !== undefined;) {
    const edges = phi.state.incoming!;
    for (let i = 0; i < edges.length; i++) {
      const edge = edges[i];
      if (--budget < 0) return undefined;
      const end = contentsAt(edge.state, location, type, analyses, memory.iterationAcross(edge, phi.iteration, rank));
      if (end.state.kind !== AccessKind.Phi) {
        if (end.value === undefined || (ends.length > 0 && !agree(ends[0], end))) return undefined;
        ends.push(end);
      } else if (end.location !== location) {
        return undefined;
      } else if (!isCovered(end, seen)) {
        seen.push(end);
        pending.push(end);
      }
    }
  }
  return ends;
}

/** The one value that `location` holds on every path to `reader`. */
export function valueSeenAt(reader: Instruction, location: Location, type: Type, analyses: FunctionAnalyses): SeenValue | undefined {
  const contents = contentsBefore(reader, location, type, analyses);
  return contents && valueOnEveryPath(contents, type, analyses);
}

/** What a load gives from a variable that is assigned once. */
export function valueAssignedTo(load: Instruction, { aliasing }: FunctionAnalyses): SeenValue | undefined {
  const store = aliasing.addresses.variables.storeReadBy(load);
  return store && new SeenValue(store.operands[0], 0, [store], undefined, false);
}

/** The one value that has been written for a load on every path. A volatile or atomic load may give any. */
export function valueSeenBy(load: Instruction, analyses: FunctionAnalyses): SeenValue | undefined {
  const location = analyses.aliasing.locationOf(load);
  if (!isPlainAccess(load) || !mayBeWritten(load, location, analyses)) return undefined;
  const seen = valueSeenAt(load, location, load.type, analyses);
  return seen?.isUninitialised ? undefined : seen;
}
