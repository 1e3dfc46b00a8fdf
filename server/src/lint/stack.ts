/** Stack memory that is used when its frame may be gone, and frames that grow without end. */
import { argumentAttribute, declaredAccess } from '../analysis/memory/calls';
import { intrinsicOf } from '../analysis/memory/effects';
import { argumentHas } from '../analysis/memory/objects';
import { lineOf } from '../analysis/wording';
import { Access } from '../ir/attributes';
import { IntrinsicKind } from '../ir/intrinsics';
import { Flag, Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Block, type Instruction, type Value, calleeOf, isConstant, isGlobal, isLocal } from '../ir/values';
import { allocationOf } from './addresses';
import type { Inspection } from './inspection';
import { describeObject, nameOf } from './words';

const isOnStack = (object: Value, { body }: Inspection): boolean => object.op === Op.Alloca || argumentHas(object, 'byval', body);

/** For an argument of a `tail` or `musttail` call that points into `object`. */
export function checkTailArgument(call: Instruction, index: number, object: Value, inspection: Inspection): void {
  if (!isOnStack(object, inspection) || argumentAttribute(call, index, 'byval') || declaredAccess(call, index) === Access.None) return;
  if ((intrinsicOf(call)?.kind ?? IntrinsicKind.Memory) !== IntrinsicKind.Memory) return;
  const marker = call.flags & Flag.MustTail ? 'musttail' : 'tail';
  inspection.report({
    rule: 'tail-call-stack',
    instruction: call,
    focus: call.operands[index],
    object,
    evidence: allocationOf(object),
    cure: marker === 'tail' ? { kind: 'drop-tail' } : undefined,
    message: () =>
      `\`${marker}\` promises that the callee does not use this function's stack, but the call passes ${describeObject(object)}. ` +
      'The optimiser may delete the stores to it, or give up the frame before the call',
  });
}

export function checkReturnedAddress(ret: Instruction, inspection: Inspection): void {
  if (ret.operands.length === 0 || ret.operands[0].type.kind !== TypeKind.Pointer) return;
  const pointer = ret.operands[0],
    { object } = inspection.targetOf(pointer, ret);
  // A coroutine's allocas move to a frame that outlives the call.
  if (!isOnStack(object, inspection) || inspection.analyses.hasHiddenEdges) return;
  inspection.report({
    rule: 'returned-stack',
    instruction: ret,
    focus: pointer,
    object,
    evidence: allocationOf(object),
    message: () =>
      `This returns an address in ${describeObject(object)}, which is gone once the function returns. ` +
      'The caller cannot use it, and the optimiser may delete the stores to it',
  });
}

/** By the number of each cycle whose stack is never restored, a branch that goes round it. */
function growingCycles({ analyses, running }: Inspection): Map<number, Instruction> {
  const { cycles, dominators } = analyses,
    latches = new Map<number, Instruction>();
  for (const block of running!.blocks) {
    const isLatch = block.successors.some(to => dominators.rank[to.id] <= dominators.rank[block.id] && running!.takes(block, to));
    if (isLatch && !latches.has(cycles.orderOf(block))) latches.set(cycles.orderOf(block), block.last!);
  }
  for (const call of running!.calls) {
    const callee = calleeOf(call);
    if (isGlobal(callee) && callee.symbol.startsWith('llvm.stackrestore')) latches.delete(cycles.orderOf(call.block!));
  }
  return latches;
}

/** The blocks from which the running code can come to one of the latches. A call such as `exit` cuts the way there. */
function blocksLeadingTo(latches: Iterable<Instruction>, { analyses: { cycles }, running }: Inspection): Set<Block> {
  const blocks = new Set(Array.from(latches, latch => latch.block!));
  for (const block of blocks)
    for (const from of block.predecessors)
      if (running!.takes(from, block) && cycles.orderOf(from) === cycles.orderOf(block)) blocks.add(from);
  return blocks;
}

/** Whether the memory of one trip may still be wanted in the next, as in a list that is built on the stack. */
function isKeptAcrossTrips(alloca: Instruction, { analyses }: Inspection): boolean {
  const { aliasing, cycles, uses } = analyses,
    cycle = cycles.orderOf(alloca.block!);
  if (aliasing.captures.of(alloca).isMerged) return true;
  return uses.some(alloca, ({ op, operands }, index) => {
    const home = op === Op.Store && index === 0 ? operands[1] : undefined;
    return home !== undefined && !(isLocal(home) && home.op === Op.Alloca && cycles.orderOf(home.block!) === cycle);
  });
}

/** `allocas` are those outside the entry block. */
export function checkAllocasInLoops(allocas: readonly Instruction[], inspection: Inspection): void {
  const latches = growingCycles(inspection),
    repeated = blocksLeadingTo(latches.values(), inspection);
  for (const alloca of allocas) {
    const latch = latches.get(inspection.analyses.cycles.orderOf(alloca.block!)),
      [count] = alloca.operands;
    // A count of bytes is how C's `alloca()` looks, which asks for new memory each time.
    const isMeant = (count !== undefined && alloca.subjectType!.bits === 8) || (alloca.flags & Flag.InAlloca) !== 0;
    if (latch === undefined || !repeated.has(alloca.block!) || isMeant || isKeptAcrossTrips(alloca, inspection)) continue;
    inspection.report({
      rule: 'alloca-in-loop',
      instruction: alloca,
      evidence: [{ instruction: latch, note: 'the loop goes round here' }],
      cure: count === undefined || isConstant(count) ? { kind: 'move-to-entry' } : undefined,
      message: () =>
        `${nameOf(alloca)} takes more stack each time the loop goes round (${lineOf(latch)}), and nothing gives it back. ` +
        'A long loop overflows the stack, and `mem2reg` promotes only the allocas of the entry block',
    });
  }
}
