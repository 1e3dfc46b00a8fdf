/** Writes that nothing reads, and what to say of them. */
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { accessOnLine, linesOf } from '../../analysis/memory/wording';
import { Op } from '../../ir/opcodes';
import type { Block, Instruction, Value } from '../../ir/values';
import { erase } from '../../rewrite/rewrite';
import { Effect, type Evidence, type Finding, type Rule, describe } from '../finding';
import { type Kill, KillKind, isOverwrite } from './liveness';
import { isRoutine } from './routine';
import type { Write } from './writes';

interface DeadWrite extends Finding {
  readonly object: Value;
  /** In the order of the text. */
  readonly kills: readonly Kill[];
  /** Whether nothing in the whole function reads the object. */
  readonly isUnread: boolean;
}

const deadWriteRule = (name: string): Rule => ({
  pass: 'dse',
  name,
  effect: Effect.Removes,
  level: 'warning',
  message: (finding: DeadWrite) => `Dead ${finding.instruction.op === Op.Store ? 'store' : 'write'}: ${reasonOf(finding)}`,
  title: () => 'Remove dead store',
});

export const OVERWRITTEN = deadWriteRule('overwritten');
export const NEVER_READ = deadWriteRule('never-read');

const KILL_NOTES = {
  [KillKind.Overwritten]: 'overwritten here',
  [KillKind.PartlyOverwritten]: 'partly overwritten here',
  [KillKind.Freed]: 'freed here',
  [KillKind.LifetimeEnded]: 'its lifetime ends here',
  [KillKind.Returned]: 'the function returns here',
};

export const inTextOrder = (kills: readonly Kill[]): Kill[] => kills.toSorted((a, b) => a.instruction.id - b.instruction.id);

export const evidenceOfKills = (kills: readonly Kill[]): Evidence[] =>
  kills.map(({ instruction, kind }) => ({ instruction, note: KILL_NOTES[kind] }));

function reasonOf({ instruction, object, kills, isUnread }: DeadWrite): string {
  if (isUnread) return `nothing in this function reads ${describe(object)}`;
  const [subject, it] = instruction.op === Op.Store ? ['this value', 'it'] : ['these bytes', 'them'];
  if (kills.length === 0) return `nothing that can run afterwards reads ${subject}`;
  const ofKind = (wanted: KillKind): Instruction[] => kills.filter(({ kind }) => kind === wanted).map(kill => kill.instruction);
  const overwrites = kills.filter(isOverwrite).map(kill => kill.instruction),
    [frees, ends, returns] = [KillKind.Freed, KillKind.LifetimeEnded, KillKind.Returned].map(ofKind),
    isPiecemeal = ofKind(KillKind.PartlyOverwritten).length > 0,
    events: string[] = [];
  if (overwrites.length === 1) events.push(`${accessOnLine(overwrites[0])} overwrites ${isPiecemeal ? `part of ${it}` : it}`);
  if (overwrites.length > 1) events.push(`${linesOf(overwrites, isPiecemeal ? 'and' : 'or')} overwrite${isPiecemeal ? '' : 's'} ${it}`);
  if (frees.length > 0) events.push(`${describe(object)} is freed on ${linesOf(frees, 'or')}`);
  if (ends.length > 0) events.push(`the lifetime of ${describe(object)} ends on ${linesOf(ends, 'or')}`);
  if (returns.length > 0) events.push(`the function returns on ${linesOf(returns, 'or')}`);
  const isLost = returns.length > 0 && object.op !== Op.Alloca;
  return `nothing reads ${subject} before ${events.join(', or ')}${isLost ? `, and the caller cannot read ${describe(object)}` : ''}`;
}

const MOST_SEARCHED_BLOCKS = 32;

/** The returns that a path from the write reaches with no kill on the way. An alloca's own chain does not show them. */
function returnsAfter(write: Instruction, kills: readonly Kill[], analyses: FunctionAnalyses): Kill[] {
  const stops = kills.filter(({ kind }) => kind !== KillKind.PartlyOverwritten || kills.length > 1).map(kill => kill.instruction);
  if (stops.some(stop => stop.block === write.block && analyses.precedes(write, stop))) return [];
  const blocks = new Set<Block>([write.block!]),
    returns: Kill[] = [];
  for (const block of blocks) {
    if (block !== write.block && stops.some(stop => stop.block === block)) continue;
    if (block.last!.op === Op.Ret) returns.push({ instruction: block.last!, kind: KillKind.Returned });
    if (blocks.size + block.successors.length <= MOST_SEARCHED_BLOCKS) for (const successor of block.successors) blocks.add(successor);
  }
  return returns;
}

/** The finding for a write that has no use. */
export function deadWrite(write: Write, found: readonly Kill[], analyses: FunctionAnalyses): DeadWrite | undefined {
  const { instruction } = write,
    { object } = write.location.address,
    { partition } = analyses.memory.accessOf(instruction, object)!;
  // Every path from such a write ends in `unreachable`, which is more likely a trap than a promise.
  if (found.length === 0 && object.op !== Op.Alloca) return undefined;
  const hasOwnChain = partition.alloca !== undefined,
    isUnread = hasOwnChain && !partition.hasReads,
    isOverwritten = found.some(isOverwrite);
  // Where nothing reads the object at all, the end of its life is beside the point.
  const kills =
    isUnread && !isOverwritten ? [] : inTextOrder(hasOwnChain ? [...found, ...returnsAfter(instruction, found, analyses)] : found);
  return {
    rule: isOverwritten ? OVERWRITTEN : NEVER_READ,
    instruction,
    evidence: kills.length > 0 ? evidenceOfKills(kills) : [{ instruction: object as Instruction, note: 'allocated here' }],
    rewrite: erase(instruction),
    level: isRoutine(instruction, object, isUnread, analyses) ? 'hint' : undefined,
    object,
    kills,
    isUnread: isUnread && !isOverwritten,
  };
}
