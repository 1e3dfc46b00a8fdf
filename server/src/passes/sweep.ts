/** Applies one pass to each reachable instruction of a function, and again to those that its rewrites touch. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { renewForAddedAccesses } from '../analysis/memory/added-accesses';
import { emptyList } from '../ir/lists';
import { Op } from '../ir/opcodes';
import type { Instruction } from '../ir/values';
import { isEvidentMistake } from '../lint';
import type { Rewriter } from '../rewrite/rewriter';
import { Examiners, type Run, type Selection, selectionOf } from './examiners';
import { type Finding, type Pass, isFixedByAll } from './finding';

/** For each instruction. It is reached only if two rules undo each other. */
const MOST_VISITS = 20;

/** The arguments and reachable instructions that the passes look at, each after those that dominate it. */
function instructionsFor({ byOpcode }: Selection, { body, dominators: { order } }: FunctionAnalyses): Instruction[] {
  const instructions = byOpcode[Op.Argument].length > 0 ? body.arguments.slice() : emptyList<Instruction>();
  for (let i = 0; i < order.length; i++) {
    for (let instruction = order[i].first; instruction !== undefined; instruction = instruction.next) {
      if (byOpcode[instruction.op].length > 0) instructions.push(instruction);
    }
  }
  return instructions;
}

export class Sweep {
  private readonly examiners: Examiners;
  private readonly worklist: Instruction[];
  /** Those that wait for a further visit. */
  private waiting: Set<Instruction> | undefined = undefined;
  private readonly firstVisits: number;
  private next = 0;
  /** Instructions from this id on were added after the loads were last looked at. */
  private firstAdded: number;
  private readonly mostVisits: number;

  constructor(
    private readonly rewriter: Rewriter,
    private readonly pass: Pass,
    run: Run,
    isBackwards: boolean,
  ) {
    const { analyses } = rewriter,
      selection = selectionOf(pass);
    this.examiners = new Examiners(selection, analyses, run, true);
    this.worklist = instructionsFor(selection, analyses);
    if (isBackwards) this.worklist.reverse();
    this.firstVisits = this.worklist.length;
    this.firstAdded = analyses.body.values.length;
    this.mostVisits = MOST_VISITS * analyses.body.values.length + 1000;
  }

  /** Visits up to `count` more instructions. Says whether the sweep is over. */
  advance(count: number): boolean {
    const { worklist, examiners } = this,
      { analyses } = this.rewriter,
      { dominators } = analyses;
    for (let left = count; (this.next < worklist.length || this.revisitLoads()) && this.next < this.mostVisits; left--) {
      if (left === 0) return false;
      const instruction = worklist[this.next++],
        { block } = instruction;
      if (this.next > this.firstVisits) this.waiting?.delete(instruction);
      if (block === undefined ? instruction.op !== Op.Argument : !dominators.isReachable(block)) continue;
      const finding = examiners.bestAt(instruction);
      if (finding === undefined || !isFixedByAll(finding)) continue;
      // Rewriting an instruction that is a mistake would hide the mistake.
      if (block === undefined || !isEvidentMistake(instruction, analyses)) this.apply(finding);
    }
    return true;
  }

  /** A load may now read a store that a rewrite has added. Finding that out here spares a whole round. */
  private revisitLoads(): boolean {
    const { analyses } = this.rewriter,
      { firstAdded, worklist } = this;
    if (this.pass.isOneSweep || firstAdded === analyses.body.values.length) return false;
    this.firstAdded = analyses.body.values.length;
    for (const load of renewForAddedAccesses(firstAdded, analyses)) worklist.push(load);
    return this.next < worklist.length;
  }

  private apply({ rewrite }: Finding): void {
    const { rewriter, worklist } = this,
      { analyses, touched } = rewriter;
    rewriter.apply(rewrite);
    analyses.revision++;
    if (this.pass.isOneSweep) return;
    const waiting = (this.waiting ??= new Set());
    for (let i = 0; i < touched.length; i++) {
      const again = touched[i];
      if (again.block === undefined || waiting.has(again)) continue;
      waiting.add(again);
      worklist.push(again);
    }
    touched.length = 0;
  }
}
