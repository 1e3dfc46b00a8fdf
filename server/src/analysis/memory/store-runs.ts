/**
 * A struct or array is often filled by a long row of stores, one to each field. None of them can matter to another, so
 * a walk from one of them may leap over the whole row. That keeps the work linear in its length.
 */
import { Op } from '../../ir/opcodes';
import type { Aliasing, Location } from './aliasing';
import { isPlainAccess } from './effects';
import type { MemoryAccess } from './memory-ssa';

/** Plain stores that follow each other directly in their chain, to parts of one base that do not overlap. */
export interface StoreRun {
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

export class StoreRuns {
  private kept: Map<MemoryAccess, StoreRun> | undefined = undefined;

  constructor(private readonly aliasing: Aliasing) {}

  /** Whether a remembered run relies on the access staying in its chain. */
  holds(access: MemoryAccess): boolean {
    return this.kept?.has(access) ?? false;
  }

  /** The run that a write is in, which may be that write alone. `location` lies within what it writes. */
  around(access: MemoryAccess, location: Location): StoreRun {
    const known = this.kept?.get(access);
    if (known !== undefined) return known;
    const { base } = location.address,
      own = this.locationOf(access);
    if (own === undefined) return { first: access, last: access };
    let { start, end } = own,
      length = 1;
    const extend = (neighbourOf: (access: MemoryAccess) => MemoryAccess | undefined): MemoryAccess => {
      for (let outermost = access; ; length++) {
        const next = neighbourOf(outermost),
          written = next === undefined || this.holds(next) ? undefined : this.locationOf(next);
        if (written?.address.base !== base || (written.start < end && start < written.end)) return outermost;
        start = Math.min(start, written.start);
        end = Math.max(end, written.end);
        outermost = next!;
      }
    };
    const run = { first: extend(solePredecessorOf), last: extend(soleSuccessorOf) };
    if (length >= SHORTEST_KEPT)
      for (let member = run.last; length-- > 0; member = member.defining!) (this.kept ??= new Map()).set(member, run);
    return run;
  }

  private locationOf({ instruction }: MemoryAccess): Location | undefined {
    const isStore = instruction?.op === Op.Store && instruction.block !== undefined && isPlainAccess(instruction);
    return isStore ? this.aliasing.locationOf(instruction) : undefined;
  }
}
