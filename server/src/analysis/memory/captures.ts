import { appended } from '../../ir/lists';
import { Flag, Op, isCall } from '../../ir/opcodes';
import type { Block, Instruction } from '../../ir/values';
import { mayCapture } from './calls';
import type { FunctionAnalyses } from '../function-analyses';
import { isOffset } from './pointers';
import type { StackVariables } from './stack-variables';

/** An instruction after which an object may be reached through pointers that are not followed. */
export interface Capture {
  readonly instruction: Instruction;
  /** Kept apart, since a rewrite may erase the instruction and leave its consequences. */
  readonly block: Block;
}

/** Where the address of an object goes. */
export interface CaptureInfo {
  /** Earliest first. Returning the pointer is not among them. */
  readonly captures: readonly Capture[];
  readonly returnedBy: Instruction | undefined;
  /** Whether a phi or select mixes it with other pointers. */
  readonly isMerged: boolean;
}

const NO_CAPTURES: readonly Capture[] = [];
const CONFINED: CaptureInfo = { captures: NO_CAPTURES, returnedBy: undefined, isMerged: false };
const IN_VARIABLES: CaptureInfo = { ...CONFINED };
const MOST_CAPTURES_TRIED = 8;

/** Follows the pointers into each of a function's own objects: allocas, fresh allocations and `noalias` arguments. */
export class Captures {
  private infos: Map<Instruction, CaptureInfo> | undefined = undefined;

  constructor(
    private readonly analyses: FunctionAnalyses,
    private readonly variables: StackVariables,
  ) {}

  of(object: Instruction): CaptureInfo {
    if (this.variables.at(object) !== undefined) return CONFINED;
    let info = (this.infos ??= new Map<Instruction, CaptureInfo>()).get(object);
    if (info === undefined) this.infos.set(object, (info = this.follow(object)));
    return info;
  }

  /** Whether every pointer into the object is an offset from it, and is neither stored nor let out of this function. */
  isConfined(object: Instruction): boolean {
    return this.of(object) === CONFINED;
  }

  /** Whether `Addresses` traces every pointer into the object back to it. That also allows a variable that is assigned once to hold one. */
  isTracked(object: Instruction): boolean {
    const info = this.of(object);
    return info === CONFINED || info === IN_VARIABLES;
  }

  /** A capture that may have happened by the time that `instruction` is done. */
  before(object: Instruction, instruction: Instruction): Capture | undefined {
    const { captures } = this.of(object),
      block = instruction.block!;
    if (captures.length === 0) return undefined;
    if (this.analyses.hasHiddenEdges) return captures[0];
    const { analyses } = this,
      { cycles } = analyses;
    for (let i = 0; i < captures.length && cycles.orderOf(captures[i].block) <= cycles.orderOf(block); i++) {
      const capture = captures[i];
      if (i >= MOST_CAPTURES_TRIED || cycles.mayReach(capture.block, block)) return capture;
      if (capture.block === block && (capture.instruction.block === undefined || !analyses.precedes(instruction, capture.instruction)))
        return capture;
    }
    return undefined;
  }

  private follow(object: Instruction): CaptureInfo {
    const { uses, dominators, body } = this.analyses,
      pointers = [object];
    let captures: Capture[] | undefined, returnedBy: Instruction | undefined, merges: Set<Instruction> | undefined;
    let isInVariable = false;
    const visit = (user: Instruction, index: number): void => {
      const { op } = user;
      if ((op === Op.Load || (op === Op.Store && index === 1)) && (user.flags & Flag.Volatile) === 0) return;
      // A comparison gives away the address, but no right to the memory.
      if (op === Op.ICmp || op === Op.PtrToAddr || !dominators.isReachable(user.block!)) return;
      if (index === 0 && isOffset(user)) {
        pointers.push(user);
      } else if (op === Op.Store && index === 0 && this.variables.onlyStoreTo(user.operands[1]) === user) {
        isInVariable = true;
        uses.forEach(user.operands[1] as Instruction, load => {
          if (load.op === Op.Load && dominators.isReachable(load.block!)) pointers.push(load);
        });
      } else if (op === Op.Phi || op === Op.Select) {
        if ((merges ??= new Set()).size < merges.add(user).size) pointers.push(user);
      } else if (op === Op.Ret) {
        returnedBy = user;
      } else if (
        isCall(op) ? mayCapture(user, index, body) : (op !== Op.AtomicRMW && op !== Op.CmpXchg) || index > 0 || user.flags & Flag.Volatile
      ) {
        captures = appended(captures, { instruction: user, block: user.block! });
      }
    };
    while (pointers.length > 0) uses.forEach(pointers.pop()!, visit);
    if (captures === undefined && returnedBy === undefined && merges === undefined) return isInVariable ? IN_VARIABLES : CONFINED;
    if (captures !== undefined && captures.length > 1) {
      const { cycles } = this.analyses;
      const compare = (a: Capture, b: Capture): number =>
        cycles.orderOf(a.block) - cycles.orderOf(b.block) || a.instruction.id - b.instruction.id;
      // They are mostly in order already, and sorting even a few is slow.
      let sorted = 1;
      while (sorted < captures.length && compare(captures[sorted - 1], captures[sorted]) <= 0) sorted++;
      if (sorted < captures.length) captures.sort(compare);
    }
    return { captures: captures ?? NO_CAPTURES, returnedBy, isMerged: merges !== undefined };
  }
}
