/** Tidies the control-flow graph without changing what runs: it speculates nothing and makes no `select`. */
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { code, lineOf } from '../../analysis/wording';
import { Op, isTerminator } from '../../ir/opcodes';
import type { Block, Instruction } from '../../ir/values';
import { blocksToKeep, mergeableSuccessor, mergingBranches } from '../../rewrite/control-flow';
import { type Rewrite, type Step, jump } from '../../rewrite/rewrite';
import { Effect, type Evidence, type Finding, NO_EVIDENCE, type Pass, type Rule } from '../finding';

const nameOf = (block: Block): string => code(`%${block.name}`);
const targetOf = ({ instruction }: Finding): string => nameOf(instruction.blocks[0]);
const homeOf = ({ instruction }: Finding): string => nameOf(instruction.block!);

const rule = (name: string, message: Rule['message'], title: Rule['title']): Rule => ({
  pass: 'simplifycfg',
  name,
  effect: Effect.Simplifies,
  level: 'information',
  message,
  title,
});

const STRAIGHT_CHAIN = rule(
  'straight-chain',
  finding => `${homeOf(finding)} and ${targetOf(finding)} can be one block: this branch is the only way out of one and into the other`,
  finding => `Merge ${targetOf(finding)} into ${homeOf(finding)}`,
);

const EMPTY_BLOCK = rule(
  'empty-block',
  finding => `${homeOf(finding)} only branches to ${targetOf(finding)}, so its predecessors can go there directly`,
  finding => `Skip the empty block ${homeOf(finding)}`,
);

const ONE_TARGET = rule(
  'one-target',
  finding => `This branch goes to ${targetOf(finding)} whatever its condition is`,
  finding => `Branch straight to ${targetOf(finding)}`,
);

const ORPHAN_BLOCKS = rule(
  'orphan-blocks',
  ({ evidence }) => {
    const first = evidence[0].instruction;
    const others = evidence.length === 1 ? '' : `, nor to ${evidence.length - 1} more`;
    return `No path leads from the entry to the block ${nameOf(first.block!)} (${lineOf(first)})${others}`;
  },
  ({ evidence }) =>
    evidence.length === 1 ? `Delete the block ${nameOf(evidence[0].instruction.block!)}` : `Delete ${evidence.length} unreachable blocks`,
);

const found = (which: Rule, instruction: Instruction, rewrite: Rewrite, evidence = NO_EVIDENCE): Finding => ({
  rule: which,
  instruction,
  evidence,
  rewrite,
});

/** The passes look only at code that can be reached, so the orphans are reported at the end of the entry block. */
function orphans(terminator: Instruction, analyses: FunctionAnalyses): Finding | undefined {
  const { body, dominators } = analyses;
  const unreachable = body.blocks.filter(block => !block.erased && !dominators.isReachable(block));
  if (unreachable.length === 0) return undefined;
  const kept = blocksToKeep(analyses, []);
  const evidence = unreachable.filter(({ id }) => !kept[id]).map((block): Evidence => ({ instruction: block.first!, note: 'never runs' }));
  return evidence.length === 0
    ? undefined
    : found(ORPHAN_BLOCKS, terminator, [{ kind: 'drop-orphans', instruction: terminator }], evidence);
}

/** A phi cannot tell two edges from one block apart, so a block that reaches the target both ways must bring the same values. */
function phisAgree(empty: Block, target: Block): boolean {
  if (target.first!.op !== Op.Phi) return true;
  const shared = empty.predecessors.filter(predecessor => target.predecessors.includes(predecessor));
  for (let phi = target.first!; shared.length > 0 && phi.op === Op.Phi; phi = phi.next!) {
    const { operands, blocks } = phi;
    if (shared.some(predecessor => operands[blocks.indexOf(predecessor)] !== operands[blocks.indexOf(empty)])) return false;
  }
  return true;
}

function canBeSkipped(branch: Instruction): boolean {
  const block = branch.block!;
  const [target] = branch.blocks;
  const { predecessors } = block;
  // An attachment such as `!llvm.loop` would be lost.
  if (block.first !== branch || predecessors.length === 0 || block.addressTaken || target === block || branch.attachments) return false;
  // Merging the block into its predecessor keeps its debug records, where skipping it would not.
  if (mergingBranches.has(predecessors[0].last!) && predecessors.length === 1) return false;
  const canBeSent = ({ last }: Block): boolean => last!.op === Op.Br || last!.op === Op.Switch || last!.op === Op.Invoke;
  return predecessors.every(canBeSent) && phisAgree(block, target);
}

function merge(branch: Instruction, target: Block): Rewrite {
  const steps: Step[] = [{ kind: 'merge', instruction: branch }];
  for (let phi = target.first!; phi.op === Op.Phi; phi = phi.next!) steps.push({ kind: 'replace', instruction: phi, by: phi.operands[0] });
  return steps;
}

function simplifyBranch(branch: Instruction): Finding | undefined {
  const { blocks } = branch;
  if (blocks.length === 2) return blocks[0] === blocks[1] ? found(ONE_TARGET, branch, jump(branch, blocks[0])) : undefined;
  if (canBeSkipped(branch)) return found(EMPTY_BLOCK, branch, [{ kind: 'bypass', instruction: branch }]);
  const target = mergeableSuccessor(branch.block!);
  const isDone = mergingBranches.has(branch) && target?.first!.op !== Op.Phi;
  return target === undefined || isDone ? undefined : found(STRAIGHT_CHAIN, branch, merge(branch, target));
}

export const simplifyControlFlow: Pass = {
  name: 'simplifycfg',
  rules: [STRAIGHT_CHAIN, EMPTY_BLOCK, ONE_TARGET, ORPHAN_BLOCKS],
  looksAt: isTerminator,
  examiner: analyses => terminator =>
    (terminator.block!.id === 0 ? orphans(terminator, analyses) : undefined) ??
    (terminator.op === Op.Br ? simplifyBranch(terminator) : undefined),
};
