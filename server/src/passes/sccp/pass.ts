/** Turns what the solver knows of a function into findings. */
import { type Lattice, OVERDEFINED, State, UNDEF, constantFor, hasRange, withoutBits } from '../../analysis/facts/lattice';
import { plainFormOf } from '../../analysis/facts/plain-form';
import { isRemovable } from '../../analysis/memory/effects';
import { type Explanation, causesAtUse, citing, explain, explainCondition, explainDeadBlock } from '../../analysis/propagation/causes';
import { VALUE, accessedVariable } from '../../analysis/propagation/cells';
import { feasibleCases, isConditional } from '../../analysis/propagation/edges';
import type { Solution } from '../../analysis/propagation/solver';
import { table } from '../../analysis/tables';
import { integerIn, sameValue, undef } from '../../ir/constants';
import { Flag, OP_COUNT, Op } from '../../ir/opcodes';
import { type Block, type Constant, type Instruction, isLocal } from '../../ir/values';
import { newTerminator } from '../../rewrite/build';
import { type Rewrite, erase, jump, newInstruction, replace } from '../../rewrite/rewrite';
import { NO_EVIDENCE, type Pass, type Rule, describe } from '../finding';
import { isMinorBranch, isMinorConstant, mayBeMoreThanHint } from './levels';
import {
  CONSTANT,
  DEAD_CASES,
  DECIDED_BRANCH,
  type ExplainedFinding,
  REDUNDANT_MASK,
  RULES,
  SOLE_EDGE,
  UNCHANGED_GLOBAL,
  UNREACHABLE,
  UNSIGNED,
} from './rules';

export const propagateConstants: Pass = {
  name: 'sccp',
  rules: RULES,
  looksAt: () => true,
  examiner(analyses, isFixing, skipsHints = false) {
    const examination = new Examination(analyses.solution, isFixing, skipsHints);
    return instruction => examination.examine(instruction);
  },
  screen({ solution }) {
    return instruction => mayBeMoreThanHint(instruction, solution);
  },
  rulesOut: (block, { solution }) => !solution.isExecutable(block),
  isOneSweep: true,
};

const UNSIGNED_FORMS = table<Op | undefined>(OP_COUNT, undefined);
UNSIGNED_FORMS[Op.SExt] = Op.ZExt;
UNSIGNED_FORMS[Op.SIToFP] = Op.UIToFP;
UNSIGNED_FORMS[Op.AShr] = Op.LShr;
UNSIGNED_FORMS[Op.SDiv] = Op.UDiv;
UNSIGNED_FORMS[Op.SRem] = Op.URem;

const UNEXPLAINED: Explanation = { reason: '', evidence: NO_EVIDENCE };

const because = (reason: string): Explanation => ({ reason, evidence: NO_EVIDENCE });

const hasAttachedCall = ({ call }: Instruction): boolean => call?.bundles.some(({ tag }) => tag === 'clang.arc.attachedcall') ?? false;

/** Whether a state holds at every use of its value. */
const isFirm = (lattice: Lattice): boolean => lattice.state > State.Undef && lattice !== OVERDEFINED && !lattice.mayBeUndef;

/** All findings have one shape, whose last fields are filled in where they apply. */
type Draft = { -readonly [Key in keyof ExplainedFinding]: ExplainedFinding[Key] };

class Examination {
  constructor(
    private readonly solution: Solution,
    private readonly isFixing: boolean,
    private readonly skipsHints: boolean,
  ) {}

  examine(instruction: Instruction): ExplainedFinding | undefined {
    const { solution } = this,
      { op, type, block } = instruction;
    if (block !== undefined && !solution.isExecutable(block)) return instruction === block.first ? this.unreachable(block) : undefined;
    if (isConditional(instruction)) return this.examineBranch(instruction);
    if (op === Op.Store) return this.examineStore(instruction);
    const lattice = solution.valueOf(instruction),
      value = lattice === UNDEF && this.isWrittenUndef(instruction) ? undef(type) : constantFor(lattice, type);
    if (value !== undefined) return this.examineConstant(instruction, lattice, value);
    if (op === Op.Phi) return this.examinePhi(instruction);
    if (op === Op.And) return this.examineMask(instruction);
    return UNSIGNED_FORMS[op] === undefined ? undefined : this.examineSigns(instruction);
  }

  private examineConstant(instruction: Instruction, lattice: Lattice, value: Constant): ExplainedFinding | undefined {
    const { solution } = this,
      { op } = instruction;
    if (hasAttachedCall(instruction)) return undefined;
    const hasEffects = !isRemovable(instruction);
    const isIdle = hasEffects && op === Op.Call && plainFormOf(instruction, solution.analyses.body) !== undefined;
    if (instruction.useCount === 0 && hasEffects && !isIdle) return undefined;
    const rewrite = isIdle ? [...replace(instruction, value), ...erase(instruction)] : replace(instruction, value);
    const isMinor = !this.isFixing && isMinorConstant(instruction, solution);
    const finding = this.found(CONSTANT, instruction, rewrite, () => explain(instruction, solution), isMinor);
    finding.focus = instruction;
    finding.mayBeUndef = lattice.mayBeUndef && lattice !== UNDEF;
    return finding;
  }

  private found(rule: Rule, instruction: Instruction, rewrite: Rewrite, explanation: () => Explanation, isMinor = false): Draft {
    const { reason, evidence } = this.isFixing || (this.skipsHints && (isMinor || rule.level === 'hint')) ? UNEXPLAINED : explanation(),
      level = isMinor ? 'hint' : undefined;
    return { rule, instruction, evidence, rewrite, level, focus: undefined, reason, mayBeUndef: false, deadCases: undefined };
  }

  /** Why some operands pass a test where they are used. Branches and known bits are left out where an operand passes without them. */
  private explainOperands(user: Instruction, indices: readonly number[], passes: (state: Lattice) => boolean): Explanation {
    const { solution } = this;
    const evidence = indices.flatMap(index => {
      const operand = user.operands[index],
        needsBits = !passes(withoutBits(solution.valueAtUse(user, index), operand.type));
      return causesAtUse(user, index, solution, { needsBits, needsBranches: !passes(solution.valueOf(operand)) });
    });
    return evidence.length > 0 ? citing(evidence) : because(`its operand is ${describe(user.operands[0])}`);
  }

  /** An `undef` that stands in a constant, as padding does. One that is read from an alloca is a mistake, to be left in sight. */
  private isWrittenUndef(instruction: Instruction): boolean {
    return instruction.op === Op.Load
      ? this.solution.promotion.resolve(instruction) === instruction
      : instruction.op === Op.ExtractValue && !isLocal(instruction.operands[0]);
  }

  /** Fades a block that is never executed. The branch that avoids it has the fix. */
  private unreachable(block: Block): ExplainedFinding | undefined {
    if (block.first!.op === Op.Unreachable) return undefined;
    return this.found(UNREACHABLE, block.first!, [], () => explainDeadBlock(block, this.solution));
  }

  /** What a folded branch leaves behind. */
  private examinePhi(phi: Instruction): ExplainedFinding | undefined {
    const { blocks, operands } = phi;
    for (let i = 1; i < blocks.length; i++) if (blocks[i] !== blocks[0]) return undefined;
    return this.found(SOLE_EDGE, phi, replace(phi, operands[0]), () => because('its block has only one predecessor'));
  }

  private examineBranch(terminator: Instruction): ExplainedFinding | undefined {
    const { solution } = this,
      { op, blocks, operands } = terminator,
      condition = solution.valueAtUse(terminator, 0);
    if (condition === OVERDEFINED || condition.state <= State.Undef) return undefined;
    const taken = blocks.filter(successor => solution.isFeasible(terminator.block!, successor));
    if (taken.length === 0) return undefined;
    const isDecided = taken.every(successor => successor === taken[0]),
      live = !isDecided && op === Op.Switch && hasRange(operands[0].type) ? new Set(feasibleCases(terminator, condition)) : undefined;
    const rewrite = isDecided ? jump(terminator, taken[0]) : live && withOnlyCases(terminator, live);
    if (rewrite === undefined) return undefined;
    const rule = isDecided ? DECIDED_BRANCH : DEAD_CASES,
      finding = this.found(rule, terminator, rewrite, () => explainCondition(terminator, solution), isMinorBranch(terminator, solution));
    finding.focus = operands[0];
    finding.mayBeUndef = condition.mayBeUndef;
    finding.deadCases = live && operands.filter((_, index) => index > 0 && !live.has(index));
    return finding;
  }

  private examineStore(store: Instruction): ExplainedFinding | undefined {
    const global = store.detail === undefined ? accessedVariable(store) : undefined,
      held = global && this.solution.cell(global, VALUE);
    if (held?.constant === undefined || held.mayBeUndef || !sameValue(held.constant, global!.definition!.initializer!)) return undefined;
    return this.found(UNCHANGED_GLOBAL, store, erase(store), () =>
      because(`${describe(global!)} only ever holds ${describe(held.constant!)}`),
    );
  }

  private examineMask(and: Instruction): ExplainedFinding | undefined {
    const { type, operands } = and,
      mask = integerIn(operands[1]);
    if (mask === undefined || !hasRange(type)) return undefined;
    const masked = this.solution.valueAtUse(and, 0),
      known = isFirm(masked) ? masked : OVERDEFINED;
    const fits = (state: Lattice): boolean => (state.bitsIn(type).possible & ~mask.bits) === 0n;
    if (!fits(known)) return undefined;
    const explanation = (): Explanation => (known === OVERDEFINED ? because('it has every bit set') : this.explainOperands(and, [0], fits));
    const finding = this.found(REDUNDANT_MASK, and, replace(and, operands[0]), explanation);
    finding.focus = operands[1];
    return finding;
  }

  private examineSigns(instruction: Instruction): ExplainedFinding | undefined {
    const { op, type, operands, flags } = instruction,
      unsignedOp = UNSIGNED_FORMS[op]!;
    if (!hasRange(operands[0].type)) return undefined;
    const signed = op === Op.SDiv || op === Op.SRem ? [0, 1] : [0];
    const isNonNegative = (state: Lattice): boolean => isFirm(state) && state.rangeIn(operands[0].type).isNonNegative;
    for (let i = 0; i < signed.length; i++) if (!isNonNegative(this.solution.valueAtUse(instruction, i))) return undefined;
    const unsigned = newInstruction(unsignedOp, type, [...operands], operands.length === 1 ? Flag.NNeg : flags);
    return this.found(UNSIGNED, instruction, replace(instruction, unsigned), () =>
      this.explainOperands(instruction, signed, isNonNegative),
    );
  }
}

/** Cuts a switch down to the edges with these indices, if that changes it. */
function withOnlyCases(terminator: Instruction, kept: ReadonlySet<number>): Rewrite | undefined {
  const { blocks, operands } = terminator,
    live = [...kept];
  if (live.length === 0) return undefined;
  if (kept.has(0) || blocks[0].first!.op === Op.Unreachable) {
    const cases = new Set([...blocks.keys()].filter(index => index > 0 && !kept.has(index)));
    return cases.size === 0 ? undefined : [{ kind: 'drop-cases', instruction: terminator, cases }];
  }
  // The cases cover every value, so the last of them can be the default.
  const others = live.slice(0, -1),
    values = [operands[0], ...others.map(index => operands[index])],
    targets = [live.at(-1)!, ...others].map(index => blocks[index]);
  return [{ kind: 'terminate', instruction: terminator, by: newTerminator(Op.Switch, terminator.type.table, values, targets) }];
}
