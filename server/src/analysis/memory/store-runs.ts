/**
 * A struct or array is often filled by a long row of stores, one to each field. None of them can matter to another, so
 * a walk from one of them may leap over the whole row. That keeps the work linear in its length.
 */
import { Op } from '../../ir/opcodes';
import type { Aliasing } from './aliasing';
import type { Location } from './location';
import { isPlainAccess } from './effects';
import type { MemoryAccess } from './chains';

/** Plain stores that follow each other directly in their chain, to parts of one base that do not overlap. */
interface StoreRun {
  readonly first: MemoryAccess;
  readonly last: MemoryAccess;
}

/** A shorter run is found again more cheaply than it is remembered. */
const SHORTEST_KEPT = 8;

function soleSuccessorOf(access: MemoryAccess): MemoryAccess | undefined {
  const user = access.firstUser;
  return access.firstEdge === undefined && user?.nextUser === undefined && user?.block === access.block ? user : undefined;
}

const solePredecessorOf = (access: MemoryAccess): MemoryAccess | undefined =>
  soleSuccessorOf(access.defining!) === access ? access.defining : undefined;

function isPlainStore(access: MemoryAccess | undefined): boolean {
  const instruction = access?.instruction;
  return instruction?.op === Op.Store && instruction.block !== undefined && isPlainAccess(instruction);
}

export class StoreRuns {
  private kept: Map<MemoryAccess, StoreRun> | undefined = undefined;

  constructor(private readonly aliasing: Aliasing) {}

  /** Whether a remembered run relies on the access staying in its chain. */
  holds(access: MemoryAccess): boolean {
    return this.kept?.has(access) ?? false;
  }

  /** The start of the run that a write is in, which may be that write alone. `location` lies within what it writes. */
  firstAround(access: MemoryAccess, location: Location): MemoryAccess {
    return this.around(access, location)?.first ?? access;
  }

  lastAround(access: MemoryAccess, location: Location): MemoryAccess {
    return this.around(access, location)?.last ?? access;
  }

  private around(access: MemoryAccess, location: Location): StoreRun | undefined {
    const known = this.kept?.get(access);
    if (known !== undefined) return known;
    if (!isPlainStore(soleSuccessorOf(access)) && !isPlainStore(solePredecessorOf(access))) return undefined;
    if (!isPlainStore(access)) return undefined;
    const { base } = location.address;
    let { start, end } = this.aliasing.locationOf(access.instruction!);
    let first = access;
    let last = access;
    let length = 1;
    for (let isBackwards = true; ;) {
      const next = isBackwards ? solePredecessorOf(first) : soleSuccessorOf(last);
      const written = isPlainStore(next) && !this.holds(next!) ? this.aliasing.locationOf(next!.instruction!) : undefined;
      if (written?.address.base === base && (end <= written.start || written.end <= start)) {
        start = Math.min(start, written.start);
        end = Math.max(end, written.end);
        length++;
        if (isBackwards) first = next!;
        else last = next!;
      } else if (isBackwards) {
        isBackwards = false;
      } else {
        break;
      }
    }
    const run = { first, last };
    if (length >= SHORTEST_KEPT)
      for (let member = last; length-- > 0; member = member.defining!) (this.kept ??= new Map()).set(member, run);
    return run;
  }
}
