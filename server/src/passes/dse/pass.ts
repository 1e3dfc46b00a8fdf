/** Dead store elimination: writes that nothing reads, that change nothing, or of which a part is overwritten. */
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { objectSize } from '../../analysis/memory/objects';
import { Op } from '../../ir/opcodes';
import type { Instruction } from '../../ir/values';
import type { Examiner, Finding, Pass } from '../finding';
import { NEVER_READ, OVERWRITTEN, deadWrite } from './dead';
import { livenessOf } from './liveness';
import { PARTLY_DEAD, isShortenable, shorten } from './partial';
import { NO_OP, redundantWrite } from './redundant';
import { type Write, removableWrite } from './writes';

export const eliminateDeadStores: Pass = {
  name: 'dse',
  rules: [OVERWRITTEN, NEVER_READ, NO_OP, PARTLY_DEAD],
  looksAt: op => op === Op.Store || op === Op.Call,
  examiner,
  // Removing a dead store brings others within the scan limit, and only from the end does one sweep catch them all.
  sweepsBackwards: true,
};

function examiner(analyses: FunctionAnalyses): Examiner {
  let found: Instruction | undefined;
  return instruction => {
    if (found !== undefined && found.block === undefined) analyses.memory.unlink(found);
    const finding = examineWrite(instruction, analyses);
    found = finding?.instruction;
    return finding;
  };
}

export function examineWrite(instruction: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  const write = removableWrite(instruction, analyses);
  if (write === undefined || isMistake(write, analyses)) return undefined;
  const mayShorten = isShortenable(write),
    liveness = livenessOf(write, analyses, mayShorten);
  if (liveness.use === undefined) return deadWrite(write, liveness.kills, analyses);
  return redundantWrite(write, analyses) ?? (mayShorten ? shorten(write, liveness, analyses) : undefined);
}

/** A write through null or outside its alloca is the author's mistake, and removing it would hide that. */
function isMistake({ location: { address, start, end, isExact } }: Write, { body }: FunctionAnalyses): boolean {
  const { object, base } = address;
  if (object.op === Op.Zero || object.op === Op.Undef || object.op === Op.Poison) return true;
  return object.op === Op.Alloca && isExact && base.terms.length === 0 && (start < 0 || end > (objectSize(object, body) ?? Infinity));
}
