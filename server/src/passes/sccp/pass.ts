import type { Fact } from '../../analysis/facts/conditions';
import { isRemovable } from '../../analysis/memory/effects';
import { bitsOfInterval } from '../../analysis/facts/range-operations';
import { integerIn, sameValue, undef } from '../../ir/constants';
import { Flag, Op } from '../../ir/opcodes';
import { type Block, type Global, type Instruction, isLocal } from '../../ir/values';
import { newInstruction, erase, jump, replace } from '../../rewrite/rewrite';
import { newTerminator } from '../../rewrite/build';
import {
  Effect,
  type Evidence,
  type Examiner,
  type Finding,
  NO_EVIDENCE,
  type Pass,
  type Rule,
  code,
  describe,
  replaceTitle,
  replacementIn,
} from '../finding';
import { plainFormOf } from '../../analysis/facts/plain-form';
import { VALUE, accessedVariable } from '../../analysis/propagation/cells';
import { feasibleCases } from '../../analysis/propagation/edges';
import { causesOf, describeState, evidenceOfFacts } from './explain';
import { type Lattice, OVERDEFINED, State, UNDEF, constantFor, hasRange } from '../../analysis/facts/lattice';
import type { Solution } from '../../analysis/propagation/solver';

const reasonIn = ({ evidence }: Finding, otherwise: string): string =>
  evidence.length === 0
    ? otherwise
    : evidence
        .slice(0, 2)
        .map(({ note }) => note)
        .join(' and ');

const CONSTANT: Rule = {
  pass: 'sccp',
  name: 'constant',
  effect: Effect.Simplifies,
  message(finding) {
    const { instruction } = finding,
      { op, operands } = instruction;
    const reason =
      op === Op.Argument
        ? 'every call passes that value'
        : op === Op.Phi
          ? 'every edge that can be taken brings that value'
          : instruction.call !== undefined && finding.evidence.length === 0
            ? `that is all that ${describe(operands.at(-1)!)} can return here`
            : reasonIn(finding, op === Op.Load ? 'the memory holds nothing else' : 'its operands allow nothing else');
    return `${describe(instruction)} is always ${describe(replacementIn(finding)!)}: ${reason}`;
  },
  title: replaceTitle,
};

const targetIn = ({ rewrite: [step] }: Finding): string => (step.kind === 'jump' ? `%${step.target.name}` : '');

const DECIDED_BRANCH: Rule = {
  pass: 'sccp',
  name: 'decided-branch',
  effect: Effect.Simplifies,
  message: finding =>
    `This always goes to ${code(targetIn(finding))}: ${reasonIn(finding, `its condition is ${describe(finding.instruction.operands[0])}`)}`,
  title: finding => `Replace with br label ${targetIn(finding)}`,
};

const DEAD_CASES: Rule = {
  pass: 'sccp',
  name: 'dead-cases',
  effect: Effect.Simplifies,
  message: finding => `Some cases of this switch are never taken: ${reasonIn(finding, '')}`,
  title: () => 'Remove the cases that are never taken',
};

const UNSIGNED: Rule = {
  pass: 'sccp',
  name: 'unsigned',
  effect: Effect.Canonicalises,
  message: finding =>
    `${describe(finding.instruction)} can be ${describe(replacementIn(finding)!)}: ${reasonIn(finding, 'nothing is negative')}`,
  title: replaceTitle,
};

const REDUNDANT_MASK: Rule = {
  pass: 'sccp',
  name: 'redundant-mask',
  effect: Effect.Simplifies,
  message: finding =>
    `${describe(finding.instruction)} is always ${describe(replacementIn(finding)!)}: ${reasonIn(finding, 'the mask clears nothing')}`,
  title: replaceTitle,
};

const SOLE_EDGE: Rule = {
  pass: 'sccp',
  name: 'sole-edge',
  effect: Effect.Canonicalises,
  message: finding => `${describe(finding.instruction)} is always ${describe(replacementIn(finding)!)}: only one block leads here`,
  title: replaceTitle,
};

const UNCHANGED_GLOBAL: Rule = {
  pass: 'sccp',
  name: 'unchanged-global',
  effect: Effect.Removes,
  message: ({
    instruction: {
      operands: [, global],
    },
  }) => `This store changes nothing: ${describe(global)} only ever holds ${describe((global as Global).definition!.initializer!)}`,
  title: () => 'Remove the store',
};

const UNREACHABLE: Rule = {
  pass: 'sccp',
  name: 'unreachable',
  effect: Effect.Removes,
  isOptional: true,
  coversBlock: true,
  message: ({ instruction, evidence }) =>
    `Block ${code(`%${instruction.block!.name}`)} is never executed${evidence.length === 0 ? '' : `: ${evidence[0].note}`}`,
  title: () => '',
};

const UNSIGNED_FORMS = new Map([
  [Op.SExt, Op.ZExt],
  [Op.SIToFP, Op.UIToFP],
  [Op.AShr, Op.LShr],
  [Op.SDiv, Op.UDiv],
  [Op.SRem, Op.URem],
]);

export const propagateConstants: Pass = {
  name: 'sccp',
  rules: [CONSTANT, DECIDED_BRANCH, DEAD_CASES, UNSIGNED, REDUNDANT_MASK, SOLE_EDGE, UNCHANGED_GLOBAL, UNREACHABLE],
  looksAt: () => true,
  examiner: (_, solve) => examinerFor(solve()),
};

function examinerFor(solution: Solution): Examiner {
  return instruction => {
    if (instruction.block !== undefined && !solution.isExecutable(instruction.block)) return undefined;
    const { op, type } = instruction;
    if (op === Op.Br || op === Op.Switch || op === Op.IndirectBr)
      return instruction.operands.length === 0 ? undefined : examineBranch(instruction, solution);
    if (op === Op.Store) return examineStore(instruction, solution);
    const lattice = solution.valueOf(instruction),
      value = lattice === UNDEF && isWrittenUndef(instruction, solution) ? undef(type) : constantFor(lattice, type);
    if (value === undefined && op === Op.Phi) return examinePhi(instruction);
    if (value === undefined) return op === Op.And || UNSIGNED_FORMS.has(op) ? examineRanges(instruction, solution) : undefined;
    if (hasAttachedCall(instruction)) return undefined;
    const hasEffects = !isRemovable(instruction);
    const isIdle = hasEffects && op === Op.Call && plainFormOf(instruction, solution.analyses.body) !== undefined;
    if (instruction.useCount === 0 && hasEffects && !isIdle) return undefined;
    const rewrite = isIdle ? [...replace(instruction, value), ...erase(instruction)] : replace(instruction, value);
    return { rule: CONSTANT, instruction, evidence: causesOf(instruction, solution), rewrite };
  };
}

/** An `undef` that stands in a constant, as padding does. One that is read from an alloca is a mistake, to be left in sight. */
const isWrittenUndef = (instruction: Instruction, { promotion }: Solution): boolean =>
  instruction.op === Op.Load
    ? promotion.resolve(instruction) === instruction
    : instruction.op === Op.ExtractValue && !isLocal(instruction.operands[0]);

/** What a folded branch leaves behind. */
function examinePhi(phi: Instruction): Finding | undefined {
  const { blocks, operands } = phi;
  return blocks.every(block => block === blocks[0])
    ? { rule: SOLE_EDGE, instruction: phi, evidence: NO_EVIDENCE, rewrite: replace(phi, operands[0]) }
    : undefined;
}

const hasAttachedCall = ({ call }: Instruction): boolean => call?.bundles.some(({ tag }) => tag === 'clang.arc.attachedcall') ?? false;

/** Fades a block that is never executed. The branch that avoids it has the fix. */
export function unreachableFinding(block: Block, solution: Solution): Finding {
  const deciding = block.predecessors.filter(predecessor => solution.isExecutable(predecessor)).slice(0, 3);
  return {
    rule: UNREACHABLE,
    instruction: block.first!,
    evidence: deciding.map(({ last }) => ({ instruction: last!, note: 'the branch to it is never taken' })),
    rewrite: [],
  };
}

/** An operand's state at its use, and why, where the operand is not a constant as written. */
function operandEvidence(user: Instruction, index: number, solution: Solution): Evidence[] {
  const operand = user.operands[index],
    facts: Fact[] = [],
    lattice = solution.valueAtUse(user, index, facts);
  return isLocal(operand)
    ? [{ instruction: operand, note: `${describe(operand)} is ${describeState(lattice, operand.type)}` }, ...evidenceOfFacts(facts)]
    : [];
}

function examineBranch(terminator: Instruction, solution: Solution): Finding | undefined {
  const { op, blocks, operands } = terminator,
    block = terminator.block!,
    condition = solution.valueAtUse(terminator, 0);
  if (condition === OVERDEFINED || condition.state <= State.Undef) return undefined;
  const [target, ...others] = new Set(blocks.filter(successor => solution.isFeasible(block, successor)));
  if (target === undefined) return undefined;
  if (others.length === 0)
    return {
      rule: DECIDED_BRANCH,
      instruction: terminator,
      evidence: operandEvidence(terminator, 0, solution),
      rewrite: jump(terminator, target),
    };
  const live = op === Op.Switch && hasRange(operands[0].type) ? feasibleCases(terminator, condition) : [];
  if (live.length === 0) return undefined;
  const finding = { rule: DEAD_CASES, instruction: terminator, evidence: operandEvidence(terminator, 0, solution) },
    kept = new Set(live);
  if (kept.has(0) || blocks[0].first!.op === Op.Unreachable) {
    const cases = new Set([...blocks.keys()].filter(index => index > 0 && !kept.has(index)));
    return cases.size === 0 ? undefined : { ...finding, rewrite: [{ kind: 'drop-cases', instruction: terminator, cases }] };
  }
  // The cases cover every value, so the last of them can be the default.
  const last = live.pop()!,
    by = newTerminator(
      Op.Switch,
      terminator.type.table,
      [operands[0], ...live.map(index => operands[index])],
      [last, ...live].map(index => blocks[index]),
    );
  return { ...finding, rewrite: [{ kind: 'terminate', instruction: terminator, by }] };
}

function examineStore(store: Instruction, solution: Solution): Finding | undefined {
  const global = store.detail === undefined ? accessedVariable(store) : undefined,
    held = global && solution.cell(global, VALUE);
  const isUnchanged = held?.constant !== undefined && !held.mayBeUndef && sameValue(held.constant, global!.definition!.initializer!);
  return isUnchanged ? { rule: UNCHANGED_GLOBAL, instruction: store, evidence: NO_EVIDENCE, rewrite: erase(store) } : undefined;
}

function examineRanges(instruction: Instruction, solution: Solution): Finding | undefined {
  const { op, type, operands, flags } = instruction,
    inputType = operands[0].type;
  if (!hasRange(inputType)) return undefined;
  const isFirm = (lattice: Lattice): boolean => lattice.state > State.Undef && lattice !== OVERDEFINED && !lattice.mayBeUndef;
  const first = solution.valueAtUse(instruction, 0);
  if (!isFirm(first) && op !== Op.And) return undefined;
  const range = (isFirm(first) ? first : OVERDEFINED).rangeIn(inputType);
  const evidence = (): Evidence[] => (isFirm(first) ? operandEvidence(instruction, 0, solution) : []);
  if (op === Op.And) {
    const mask = integerIn(operands[1]);
    const isRedundant = mask !== undefined && (bitsOfInterval(range.bounds(false))[1] & ~mask.bits) === 0n;
    return isRedundant
      ? { rule: REDUNDANT_MASK, instruction, evidence: evidence(), rewrite: replace(instruction, operands[0]) }
      : undefined;
  }
  const divisor = op === Op.SDiv || op === Op.SRem ? solution.valueAtUse(instruction, 1) : undefined;
  if (!range.isNonNegative || (divisor !== undefined && !(isFirm(divisor) && divisor.rangeIn(inputType).isNonNegative))) return undefined;
  const unsigned = newInstruction(UNSIGNED_FORMS.get(op)!, type, [...operands], operands.length === 1 ? Flag.NNeg : flags);
  return { rule: UNSIGNED, instruction, evidence: evidence(), rewrite: replace(instruction, unsigned) };
}
