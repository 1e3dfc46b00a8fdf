/** Tries folds in their order, and passes over those whose operands an instruction does not have. */
import { table } from '../../analysis/tables';
import { OP_COUNT, type Op } from '../../ir/opcodes';
import type { Instruction } from '../../ir/values';
import { isExpressible } from '../../rewrite/dialect';
import type { Combiner, Fold, FoldFinding, GuardedFold } from './rule';

const NOT_YET_KNOWN = -1;

/** `unguarded` and the items of `calledFor` are bit sets of its folds. */
export class FoldList {
  private readonly folds: readonly Fold[];
  private readonly unguarded: number = 0;
  /** The guarded folds to try: at `op` for a first operand with that opcode, and at `OP_COUNT + op` for a later one. */
  private readonly calledFor: number[];

  constructor(private readonly entries: readonly (Fold | GuardedFold)[]) {
    if (entries.length > 30) throw new RangeError('too many folds for one operation');
    this.folds = entries.map(entry => ('fold' in entry ? entry.fold : entry));
    this.calledFor = table(entries.some(entry => 'fold' in entry) ? 2 * OP_COUNT : 0, NOT_YET_KNOWN);
    for (let i = 0; i < entries.length; i++) if (!('fold' in entries[i])) this.unguarded |= 1 << i;
  }

  /**
   * The combiner's facts must be those at the instruction. With `mustBeExpressible`, a finding that the file's LLVM could not
   * read does not count.
   */
  firstFinding(instruction: Instruction, combiner: Combiner, mustBeExpressible: boolean): FoldFinding | undefined {
    const { calledFor, folds } = this,
      { operands } = instruction,
      { facts } = combiner,
      count = calledFor.length === 0 ? 0 : operands.length;
    let pending = this.unguarded;
    for (let i = 0; i < count; i++) {
      const { op } = operands[i],
        place = i === 0 ? op : OP_COUNT + op;
      if (calledFor[place] === NOT_YET_KNOWN) calledFor[place] = this.foldsCalledForBy(op, i === 0);
      pending |= calledFor[place];
    }
    for (let i = 0; pending !== 0; i++, pending >>= 1) {
      if ((pending & 1) === 0) continue;
      if (facts.used.length > 0) facts.forgetUsed();
      const finding = folds[i](instruction, combiner);
      if (finding !== undefined && (!mustBeExpressible || isExpressible(finding.rewrite, facts.analyses.body.module))) return finding;
    }
    return undefined;
  }

  private foldsCalledForBy(op: Op, isFirst: boolean): number {
    const { entries } = this;
    let set = 0;
    for (let i = 0; i < entries.length; i++) {
      const entry = entries[i];
      if ('fold' in entry && entry.needs(op, isFirst)) set |= 1 << i;
    }
    return set;
  }
}
