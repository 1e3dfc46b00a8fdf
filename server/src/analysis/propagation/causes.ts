/** Why a value has the state that the solver gave it, in words and places. What other functions say is left to the caller. */
import { isUndefined } from '../../ir/constants';
import { IntrinsicKind } from '../../ir/intrinsics';
import { Flag, INTEGER_PREDICATES, Op, isBinary, opcodeName } from '../../ir/opcodes';
import { type Block, type Instruction, type Value, calleeOf, isGlobal, isLocal } from '../../ir/values';
import { inputsOf } from '../evaluate/evaluate';
import { overflowOperationOf } from '../evaluate/integers';
import { addressOfConstant } from '../evaluate/pointers';
import type { Fact } from '../facts/conditions';
import { type Lattice, OVERDEFINED, State, UNDEF, withoutBits } from '../facts/lattice';
import { plainFormOf } from '../facts/plain-form';
import { asPromised, describePromise } from '../facts/promises';
import { isFieldAccess } from '../facts/transfer';
import { cite, describeState, evidenceOfFact, evidenceOfState, nameOf, showsRange } from '../facts/wording';
import { hasLocalLinkage, intrinsicOf } from '../memory/effects';
import { type Evidence, code, lineOf } from '../wording';
import { cellReadBy } from './cells';
import { resultOf } from './results';
import type { Solution } from './solver';

export interface Explanation {
  /** A clause for a message, with markers for its lines. */
  readonly reason: string;
  /** The same as a list of places. It is empty where the reason lies in the instruction itself, or in another function. */
  readonly evidence: readonly Evidence[];
}

const MOST_CITED = 3,
  MOST_EDGES = 8,
  MOST_LINKS = 6,
  MOST_STEPS = 50;

export const nameOfBlock = ({ name }: Block): string => code(`%${name}`);

export function listed(items: readonly string[]): string {
  if (items.length > MOST_CITED) return `${items.slice(0, MOST_CITED).join(', ')} and ${items.length - MOST_CITED} more`;
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

const plainly = (reason: string): Explanation => ({ reason, evidence: [] });
export const citing = (evidence: readonly Evidence[]): Explanation => ({ reason: listed(evidence.map(cite)), evidence });

const withoutRepeats = (evidence: readonly Evidence[]): Evidence[] =>
  evidence.filter(({ note }, i) => evidence.findIndex(other => other.note === note) === i);

/** What a conclusion rests on, beside the ranges that its operands are defined with. */
interface Needs {
  readonly needsBits?: boolean;
  readonly needsBranches?: boolean;
}

/** What is known of an operand where it is used: the branches that narrow it, and its own state if they do not say it all. */
export function causesAtUse(
  user: Instruction,
  index: number,
  solution: Solution,
  { needsBits = true, needsBranches = true }: Needs = {},
): Evidence[] {
  const operand = user.operands[index],
    facts: Fact[] = [];
  if (!isLocal(operand)) return [];
  const source = solution.promotion.resolve(operand),
    own = solution.valueOf(source);
  // A reload of a variable passes on what the branches have said of the variable.
  if (source !== operand) solution.valueAt(source, operand, facts);
  solution.valueAtUse(user, index, facts);
  const branches = evidenceOfBranches(facts, operand, solution),
    isSettled = facts.some(({ left, predicate, right }) => left === source && predicate === INTEGER_PREDICATES.eq && !isLocal(right));
  if (own === OVERDEFINED || own.state === State.Unknown || isSettled) return branches;
  const defined = solution.valueOf(operand),
    isNarrowedSince = needsBranches && !solution.valueAtUse(user, index).equals(defined);
  return [
    evidenceOfState(operand, needsBits || !showsRange(defined, operand.type) ? defined : withoutBits(defined, operand.type)),
    ...(isNarrowedSince ? branches : []),
  ];
}

/** The facts may name an earlier load of the variable that `value` is loaded from. */
export function evidenceOfBranches(facts: readonly Fact[], value: Value, solution: Solution): Evidence[] {
  const subject = solution.promotion.resolve(value);
  return [...new Set(facts)].map(fact =>
    evidenceOfFact(fact, fact.left === subject ? value : undefined, solution.valueOf(fact.right).constant),
  );
}

/** The edge on which a promoted load finds nothing. */
function edgeWithoutValue(start: Value, solution: Solution): readonly [from: Block, to: Block] | undefined {
  const phis = new Set(solution.isPromotedPhi(start) ? [start as Instruction] : []);
  for (const phi of phis) {
    for (const [i, operand] of phi.operands.entries()) {
      if (!solution.isFeasible(phi.blocks[i], phi.block!)) continue;
      if (isUndefined(operand)) return [phi.blocks[i], phi.block!];
      if (solution.isPromotedPhi(operand) && phis.size < MOST_STEPS) phis.add(operand as Instruction);
    }
  }
  return undefined;
}

const leavesUnwritten = (write: Instruction): boolean => write.op === Op.Alloca || intrinsicOf(write)?.kind === IntrinsicKind.Lifetime;

function evidenceOfWrite(write: Instruction, solution: Solution): Evidence {
  if (write.op !== Op.Store) return { instruction: write, note: `${nameOf(calleeOf(write))} writes it` };
  const [stored] = write.operands,
    state = isLocal(stored) ? solution.valueAtUse(write, 0) : OVERDEFINED,
    known = state === OVERDEFINED ? '' : `, which is ${describeState(state, stored.type)},`;
  return { instruction: write, note: `${nameOf(stored)}${known} is stored` };
}

function explainPromotedLoad(load: Instruction, source: Value, solution: Solution): Explanation {
  const facts: Fact[] = [];
  solution.valueAt(source, load, facts);
  const branches = evidenceOfBranches(facts, load, solution);
  if (branches.length > 0 && !solution.valueOf(source).mayBeUndef) return citing(branches);
  const { writes, isComplete } = solution.analyses.memory.writesReaching(load, (from, to) => solution.isFeasible(from, to));
  const stores = writes.filter(write => !leavesUnwritten(write)).toSorted((a, b) => a.id - b.id),
    edge = edgeWithoutValue(source, solution),
    evidence = [...stores.map(store => evidenceOfWrite(store, solution)), ...branches];
  if (solution.valueOf(source) === UNDEF && stores.length === 0) return plainly('nothing has been stored there');
  const valued = stores.filter(({ op, operands }) => op !== Op.Store || !isUndefined(operands[0]));
  const written =
    isComplete && valued.length > 0 ? `that is what is stored at ${listed(valued.map(lineOf))}` : 'that is what is stored before it';
  if (edge === undefined) return { reason: written, evidence };
  const [from, to] = edge,
    what = stores.length < writes.length ? 'uninitialised' : '`undef`';
  const gap = { instruction: from.last!, note: `it is ${what} on the path from ${nameOfBlock(from)} to ${nameOfBlock(to)}` };
  return { reason: `${written}, but ${cite(gap)}`, evidence: [...evidence, gap] };
}

/** The edges into a phi that are never taken. */
export function untakenEdges({ blocks, operands, block }: Instruction, solution: Solution): Evidence[] {
  const untaken = [...new Map(blocks.map((from, i) => [from, operands[i]]))].filter(([from]) => !solution.isFeasible(from, block!));
  return untaken.slice(0, MOST_EDGES).map(([from, operand]) => ({
    instruction: from.last!,
    note: `the edge from ${nameOfBlock(from)}, which would bring ${nameOf(operand)}, is never taken`,
  }));
}

/** Each edge, those that are never taken first. */
function explainPhi(phi: Instruction, solution: Solution): Explanation {
  const { blocks, operands, type } = phi,
    edges = [...new Map(blocks.map((block, i) => [block, i])).values()];
  const isTaken = (i: number): boolean => solution.isFeasible(blocks[i], phi.block!),
    untaken = edges.filter(i => !isTaken(i)),
    taken = edges.filter(isTaken);
  const brought = taken.slice(0, MOST_EDGES).map((i): Evidence => {
    const edge = `the edge from ${nameOfBlock(blocks[i])}`,
      operand = operands[i];
    const state = isLocal(operand) ? `, which is ${describeState(solution.valueAtUse(phi, i), type)} there` : '';
    return { instruction: blocks[i].last!, note: `${edge} brings ${nameOf(operand)}${state}` };
  });
  const withoutValue = taken.filter(i => solution.valueOf(operands[i]) === UNDEF),
    from = (indices: readonly number[]): string => listed(indices.map(i => `${nameOfBlock(blocks[i])} (${lineOf(blocks[i].last!)})`));
  const exceptions = [
    untaken.length === 0
      ? ''
      : `${untaken.length === 1 ? 'the edge' : 'the edges'} from ${from(untaken)} ${untaken.length === 1 ? 'is' : 'are'} never taken`,
    withoutValue.length === 0 ? '' : `it has no defined value from ${from(withoutValue)}`,
  ].filter(Boolean);
  const reason =
    exceptions.length === 0 ? 'every edge brings that value' : `${exceptions.join(', ')}, and every other edge brings that value`;
  return { reason, evidence: [...untakenEdges(phi, solution), ...brought].slice(0, MOST_EDGES) };
}

/** The flag of a `with.overflow` intrinsic is explained by the intrinsic's arguments. */
function explainField(extraction: Instruction, solution: Solution): Explanation {
  const aggregate = extraction.operands[0] as Instruction,
    [index] = extraction.detail!.indices,
    state = solution.valueOf(extraction),
    name = intrinsicOf(aggregate)?.name;
  if (index === 0 || name === undefined || overflowOperationOf(name) === undefined || state.constant?.op !== Op.Integer)
    return citing([{ instruction: aggregate, note: `field ${index} of ${nameOf(aggregate)} is ${describeState(state, extraction.type)}` }]);
  const outcome = { instruction: aggregate, note: `${nameOf(aggregate)} ${state.constant.bits === 0n ? 'never' : 'always'} overflows` },
    { reason, evidence } = explain(aggregate, solution);
  return { reason: `${cite(outcome)}, as ${reason}`, evidence: [outcome, ...evidence] };
}

function explainComputation(instruction: Instruction, inputs: readonly Value[], solution: Solution): Explanation {
  const { op, operands } = instruction,
    condition = op === Op.Select ? solution.valueAtUse(instruction, 0).constant : undefined;
  const unchosen = condition?.op === Op.Integer ? (condition.bits === 1n ? 2 : 1) : -1;
  const states = inputs.map((input, i) => (input === operands[i] ? solution.valueAtUse(instruction, i) : OVERDEFINED));
  const implying: Fact[] = [];
  if (
    op === Op.ICmp &&
    states.some(({ constant }) => constant === undefined) &&
    solution.impliedComparison(instruction, implying) !== undefined
  )
    return citing(evidenceOfBranches(implying, operands[0], solution));
  if (op === Op.ExtractValue && isLocal(operands[0]) && isFieldAccess(instruction)) return explainField(instruction, solution);
  // Known bits and branches are mentioned only where the result needs them.
  const result = solution.valueOf(instruction),
    suffice = (weaker: readonly Lattice[]): boolean =>
      op !== Op.Call && resultOf(instruction, weaker, solution.analyses.body).equals(result);
  const needs = {
    needsBits: !suffice(states.map((state, i) => withoutBits(state, inputs[i].type))),
    needsBranches: !suffice(inputs.map(input => solution.valueOf(input))),
  };
  // An operand is left out where the result is the same without it. One after another, since either of two may suffice.
  const needed = [...states];
  const matters = (i: number): boolean => {
    if (i === unchosen || inputs[i] !== operands[i] || !isLocal(inputs[i])) return false;
    if (suffice(needed.with(i, OVERDEFINED))) needed[i] = OVERDEFINED;
    return needed[i] !== OVERDEFINED;
  };
  const evidence = withoutRepeats(inputs.flatMap((_, i) => (matters(i) ? causesAtUse(instruction, i, solution, needs) : [])));
  if (op === Op.PtrToInt && result.extraBits !== undefined)
    return { reason: `${nameOf(operands[0])} is aligned to ${2 ** result.extraBits.trailingZeros} bytes`, evidence: [] };
  if (evidence.length > 0) return citing(evidence);
  if (unchosen >= 0) return plainly('its condition is a constant');
  if (op === Op.Select && result.mayBeUndef) return plainly('its other choice has no defined value');
  if (op === Op.InsertValue)
    return plainly(`it is ${nameOf(operands[0])} with ${nameOf(operands[1])} in field ${instruction.detail!.indices[0]}`);
  const variable = inputs.find(isLocal);
  return plainly(variable === undefined ? 'its operands are constants' : explainForAnyInput(instruction, variable, result));
}

/** For a state that follows from the operation itself. */
function explainForAnyInput({ op, flags }: Instruction, variable: Instruction, result: Lattice): string {
  if (op === Op.ZExt || op === Op.SExt)
    return `it is ${nameOf(variable)} widened from ${variable.type.scalar.bits === 1 ? '1 bit' : `${variable.type.scalar.bits} bits`}`;
  const mayNotWrap = result.constant === undefined && isBinary(op) && (flags & (Flag.Nsw | Flag.Nuw)) !== 0;
  return `that holds for any value of ${nameOf(variable)}${mayNotWrap ? ` for which this ${code(opcodeName(op))} does not overflow, as its flags promise` : ''}`;
}

/** The value must be in an executable block, and not overdefined. */
export function explain(value: Instruction, solution: Solution): Explanation {
  const { op, operands } = value,
    { body, layout } = solution.analyses,
    source = solution.promotion.resolve(value);
  if (source !== value) return explainPromotedLoad(value, source, solution);
  if (op === Op.Phi) return explainPhi(value, solution);
  if (op === Op.Alloca) return plainly('it is the address of a stack slot');
  if (asPromised(value, OVERDEFINED, body).equals(solution.valueOf(value))) return plainly(describePromise(value, body));
  const inputs = inputsOf((op === Op.Call ? plainFormOf(value, body) : undefined) ?? value);
  if (inputs !== undefined) return explainComputation(value, inputs, solution);
  if (op === Op.Argument) return plainly(`every call of ${nameOf(body.global)} passes that value`);
  const global = cellReadBy(value);
  if (global === undefined) {
    const { base } = addressOfConstant(solution.valueOf(operands[0]).constant!, layout),
      address = causesAtUse(value, 0, solution);
    return { reason: `it is read from the constant ${nameOf(isGlobal(base) ? base : base.operands[0])}`, evidence: address };
  }
  if (op === Op.Load) return plainly(`${nameOf(global)} never holds anything else`);
  const isNarrowed = hasLocalLinkage(global.definition!) && operands.length > 1;
  return plainly(`${nameOf(global)} returns nothing else${isNarrowed ? ' for the arguments that this file passes to it' : ''}`);
}

/** Why a terminator goes where it does. That its condition is a constant says little, so that is traced back to its cause. */
export function explainCondition(terminator: Instruction, solution: Solution): Explanation {
  const [condition] = terminator.operands,
    outer = causesAtUse(terminator, 0, solution);
  if (!isLocal(condition)) return plainly(`its condition is ${nameOf(condition)}`);
  const isConstantValue = (evidence: readonly Evidence[]): boolean =>
    evidence.length === 1 && solution.valueOf(evidence[0].instruction).constant !== undefined;
  if (!isConstantValue(outer)) return citing(outer);
  const chain = [...outer];
  let cause = explain(condition, solution);
  while (isConstantValue(cause.evidence) && chain.length < MOST_LINKS) {
    chain.push(cause.evidence[0]);
    cause = explain(cause.evidence[0].instruction, solution);
  }
  // The steps between the two ends of a long chain are left to the evidence.
  const origin = chain.at(-1)!,
    skipped = chain.length > 2 ? `it is computed from ${nameOf(origin.instruction)}, and ` : '',
    first = chain.length === 1 ? '' : `${skipped}${cite(origin)}, since `;
  return { reason: `${cite(chain[0])}, because ${first}${cause.reason}`, evidence: [...chain, ...cause.evidence] };
}

/** Why a block is never executed. */
export function explainDeadBlock({ predecessors }: Block, solution: Solution): Explanation {
  const deciding = [...new Set(predecessors)]
    .filter(from => solution.isExecutable(from))
    .slice(0, MOST_CITED)
    .map(({ last }) => last!);
  if (predecessors.length === 0) return plainly('no branch leads to it');
  if (deciding.length === 0) return plainly('only blocks that are never executed lead to it');
  const causes = deciding.length === 1 ? causesAtUse(deciding[0], 0, solution) : [],
    why = causes.length === 0 ? '' : `, because ${citing(causes).reason}`;
  return {
    reason: `the branch to it at ${deciding.map(lineOf).join(' or ')} is never taken${why}`,
    evidence: [...deciding.map(instruction => ({ instruction, note: 'the branch to it is never taken' })), ...causes],
  };
}
