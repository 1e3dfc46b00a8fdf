import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { objectSize } from '../../analysis/memory/objects';
import { Op } from '../../ir/opcodes';
import type { Instruction } from '../../ir/values';
import { erase } from '../../rewrite/rewrite';
import { Effect, type Evidence, type Examiner, type Finding, type Pass, type Rule } from '../finding';
import { Ending, type Fate, fateOf } from './fate';
import { isShortenable, shorten } from './partial';
import { redundancyOf } from './redundant';
import { type Write, removableWrite } from './writes';

const removal = (name: string, reason: string): Rule => ({
  pass: 'dse',
  name,
  effect: Effect.Removes,
  message: ({ instruction }) => `Dead ${instruction.op === Op.Store ? 'store' : 'write'}: ${reason}`,
  title: () => 'Remove dead store',
});

const OVERWRITTEN = removal('overwritten', 'it is overwritten before anything reads it');
const NEVER_READ = removal('never-read', 'nothing reads it before its object ends');
const NO_OP = removal('no-op', 'the memory already holds this value');

export const ENDING_NOTES = {
  [Ending.Overwritten]: 'overwritten here',
  [Ending.PartlyOverwritten]: 'partly overwritten here',
  [Ending.Freed]: 'freed here',
  [Ending.LifetimeEnded]: 'its lifetime ends here',
  [Ending.Returned]: 'the function returns here',
};

const MOST_RETURNS = 4;

export const eliminateDeadStores: Pass = {
  name: 'dse',
  rules: [OVERWRITTEN, NEVER_READ, NO_OP],
  looksAt: op => op === Op.Store || op === Op.Call,
  examiner,
};

function examiner(analyses: FunctionAnalyses): Examiner {
  let found: Instruction | undefined;
  return instruction => {
    if (found !== undefined && found.block === undefined) analyses.memory.unlink(found);
    const finding = examine(instruction, analyses);
    found = finding?.instruction;
    return finding;
  };
}

function examine(instruction: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  const write = instruction.op === Op.Store || instruction.op === Op.Call ? removableWrite(instruction, analyses) : undefined;
  if (write === undefined || isMistake(write, analyses)) return undefined;
  const mayShorten = isShortenable(write),
    fate = fateOf(write, analyses, mayShorten);
  if (fate.keeper === undefined) return deadWrite(write, fate, analyses);
  const redundancy = redundancyOf(write, analyses);
  if (redundancy !== undefined) return { rule: NO_OP, instruction, evidence: redundancy, rewrite: erase(instruction) };
  return mayShorten ? shorten(write, fate, evidenceOf(fate), analyses) : undefined;
}

/** A write through null or outside its alloca is the author's mistake, and removing it would hide that. */
function isMistake({ location: { address, start, end, isExact } }: Write, { body }: FunctionAnalyses): boolean {
  const { object, base } = address;
  if (object.op === Op.Zero || object.op === Op.Undef || object.op === Op.Poison) return true;
  return object.op === Op.Alloca && isExact && base.terms.length === 0 && (start < 0 || end > (objectSize(object, body) ?? Infinity));
}

const evidenceOf = ({ killers }: Fate): Evidence[] =>
  killers
    .toSorted((a, b) => a.instruction.id - b.instruction.id)
    .map(({ instruction, ending }) => ({ instruction, note: ENDING_NOTES[ending] }));

function deadWrite({ instruction, location: { address } }: Write, fate: Fate, analyses: FunctionAnalyses): Finding | undefined {
  const { memory, cycles } = analyses,
    { partition } = memory.accessOf(instruction, address.object)!,
    evidence = evidenceOf(fate);
  const isOverwritten = fate.killers.some(({ ending }) => ending <= Ending.PartlyOverwritten);
  if (partition.alloca !== undefined && evidence.length === 0) {
    // An alloca's own chain does not go as far as the returns.
    const follows = (exit: Instruction): boolean =>
      exit.block !== undefined && (exit.block === instruction.block || cycles.mayReach(instruction.block!, exit.block));
    const exits = memory.returns.length > MOST_RETURNS ? [] : memory.returns.filter(follows);
    evidence.push(...exits.map(exit => ({ instruction: exit, note: ENDING_NOTES[Ending.Returned] })));
    if (exits.length === 0) evidence.push({ instruction: partition.alloca, note: 'nothing reads this allocation afterwards' });
  }
  // Without any, every path from the write ends in `unreachable`.
  return evidence.length === 0
    ? undefined
    : { rule: isOverwritten ? OVERWRITTEN : NEVER_READ, instruction, evidence, rewrite: erase(instruction) };
}
