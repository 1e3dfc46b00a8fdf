/** Why a value has the state that the solver gave it, in words and places. What other functions say is left to the caller. */
import { isUndefined } from '../../ir/constants';
import { GlobalKind } from '../../ir/globals';
import { IntrinsicKind, isIntrinsicSymbol } from '../../ir/intrinsics';
import { INTEGER_PREDICATES, Op, isCall, isComparison, isComputation, opcodeName } from '../../ir/opcodes';
import { type Block, type Global, type Instruction, type Value, calleeOf, isGlobal, isLocal } from '../../ir/values';
import { inputsOf } from '../evaluate/evaluate';
import { addressOfConstant } from '../evaluate/pointers';
import type { Fact } from '../facts/conditions';
import { OVERDEFINED, State, UNDEF, withoutBits } from '../facts/lattice';
import { plainFormOf } from '../facts/plain-form';
import { asPromised } from '../facts/promises';
import { isFieldAccess } from '../facts/transfer';
import { cite, describeState, evidenceOfFact, evidenceOfState, nameOf } from '../facts/wording';
import { hasLocalLinkage, intrinsicOf, targetOf } from '../memory/effects';
import { isInterposable } from '../memory/objects';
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
  MOST_STEPS = 50;

export const nameOfBlock = ({ name }: Block): string => code(`%${name}`);

function listed(items: readonly string[]): string {
  if (items.length > MOST_CITED) return `${items.slice(0, MOST_CITED).join(', ')} and ${items.length - MOST_CITED} more`;
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

const plainly = (reason: string): Explanation => ({ reason, evidence: [] });
export const citing = (evidence: readonly Evidence[]): Explanation => ({ reason: listed(evidence.map(cite)), evidence });

const withoutRepeats = (evidence: readonly Evidence[]): Evidence[] =>
  evidence.filter(({ note }, i) => evidence.findIndex(other => other.note === note) === i);

/** What is known of an operand where it is used: the branches that narrow it, and its own state if they do not say it all. */
export function causesAtUse(user: Instruction, index: number, solution: Solution, needsBits = true): Evidence[] {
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
    isNarrowedSince = !solution.valueAtUse(user, index).equals(defined);
  return [evidenceOfState(operand, needsBits ? defined : withoutBits(defined, operand.type)), ...(isNarrowedSince ? branches : [])];
}

/** The facts may name an earlier load of the variable that `value` is loaded from. */
export function evidenceOfBranches(facts: readonly Fact[], value: Value, { promotion }: Solution): Evidence[] {
  return [...new Set(facts)].map(fact => evidenceOfFact(fact, fact.left === promotion.resolve(value) ? value : undefined));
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

function evidenceOfWrite(write: Instruction): Evidence {
  const note = write.op === Op.Store ? `${nameOf(write.operands[0])} is stored` : `${nameOf(calleeOf(write))} writes it`;
  return { instruction: write, note };
}

function explainPromotedLoad(load: Instruction, source: Value, solution: Solution): Explanation {
  const facts: Fact[] = [];
  solution.valueAt(source, load, facts);
  const branches = evidenceOfBranches(facts, load, solution);
  if (branches.length > 0 && !solution.valueOf(source).mayBeUndef) return citing(branches);
  const { writes, isComplete } = solution.analyses.memory.writesReaching(load, (from, to) => solution.isFeasible(from, to));
  const stores = writes.filter(write => !leavesUnwritten(write)).toSorted((a, b) => a.id - b.id),
    edge = edgeWithoutValue(source, solution),
    evidence = [...stores.map(evidenceOfWrite), ...branches];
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

/** Each edge, those that are never taken first. */
function explainPhi(phi: Instruction, solution: Solution): Explanation {
  const { blocks, operands, type } = phi,
    edges = [...new Map(blocks.map((block, i) => [block, i])).values()];
  const isTaken = (i: number): boolean => solution.isFeasible(blocks[i], phi.block!),
    untaken = edges.filter(i => !isTaken(i)),
    taken = edges.filter(isTaken);
  const evidence = [...untaken, ...taken].slice(0, MOST_EDGES).map((i): Evidence => {
    const edge = `the edge from ${nameOfBlock(blocks[i])}`,
      operand = operands[i];
    if (!isTaken(i)) return { instruction: blocks[i].last!, note: `${edge}, which would bring ${nameOf(operand)}, is never taken` };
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
  return { reason, evidence };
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
  if (op === Op.ExtractValue && isLocal(operands[0]) && isFieldAccess(instruction)) {
    const field = `field ${instruction.detail!.indices[0]} of ${nameOf(operands[0])}`;
    return citing([{ instruction: operands[0], note: `${field} is ${describeState(solution.valueOf(instruction), instruction.type)}` }]);
  }
  // Known bits are mentioned only where the ranges alone would not give the result, and the indices of an address only where it is constant.
  const result = solution.valueOf(instruction),
    ranges = states.map((state, i) => withoutBits(state, inputs[i].type)),
    needsBits = op === Op.Call || !resultOf(instruction, ranges, solution.analyses.body).equals(result);
  const matters = (i: number): boolean =>
    i !== unchosen && inputs[i] === operands[i] && (i === 0 || result.state !== State.NotNull || op === Op.Select);
  const evidence = withoutRepeats(inputs.flatMap((_, i) => (matters(i) ? causesAtUse(instruction, i, solution, needsBits) : [])));
  if (op === Op.PtrToInt && result.extraBits !== undefined)
    return { reason: `${nameOf(operands[0])} is aligned to ${2 ** result.extraBits.trailingZeros} bytes`, evidence: [] };
  if (evidence.length > 0) return citing(evidence);
  if (unchosen >= 0) return plainly('its condition is a constant');
  const variable = inputs.find(isLocal);
  return plainly(variable === undefined ? 'its operands are constants' : `that holds for any value of ${nameOf(variable)}`);
}

/** The value must be in an executable block, and not overdefined. */
export function explain(value: Instruction, solution: Solution): Explanation {
  const { op, operands } = value,
    { body, layout } = solution.analyses,
    source = solution.promotion.resolve(value);
  if (source !== value) return explainPromotedLoad(value, source, solution);
  if (op === Op.Phi) return explainPhi(value, solution);
  if (op === Op.Alloca) return plainly('it is the address of a stack slot');
  if (asPromised(value, OVERDEFINED, body).equals(solution.valueOf(value)))
    return plainly(op === Op.Load ? 'its metadata says so' : 'its attributes say so');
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

/** Follows overdefined operands back to the first value that is so by itself. */
export function firstOverdefined(start: Instruction, solution: Solution): Evidence {
  const seen = new Set([start]);
  let written = start,
    value = start;
  for (let next; seen.size < MOST_STEPS && (next = overdefinedInput(value, seen, solution)) !== undefined; seen.add((value = next))) {
    if (!solution.isPromotedPhi(next)) written = next;
  }
  const link = written === start ? nameOf(written) : `it depends on ${nameOf(written)}, which`;
  return { instruction: written, note: `${link} ${ownReason(value, solution)}` };
}

function overdefinedInput(value: Instruction, seen: ReadonlySet<Instruction>, solution: Solution): Instruction | undefined {
  const source = solution.promotion.resolve(value),
    inputs = source !== value ? [source] : value.op === Op.Phi ? value.operands : (inputsOf(value) ?? []);
  const isWayIn = (i: number): boolean =>
    solution.isFeasible(value.blocks[i], value.block!) && !solution.analyses.dominators.dominates(value.block!, value.blocks[i]);
  return inputs.find(
    (input, i): input is Instruction =>
      isLocal(input) && !seen.has(input) && solution.valueOf(input) === OVERDEFINED && (value.op !== Op.Phi || isWayIn(i)),
  );
}

function ownReason(value: Instruction, solution: Solution): string {
  const { op } = value,
    global = cellReadBy(value);
  if (op === Op.Argument) return 'is an argument';
  if (op === Op.Phi) {
    const { dominators } = solution.analyses,
      isInLoop = value.blocks.some(from => dominators.dominates(value.block!, from) && solution.isFeasible(from, value.block!));
    return isInLoop ? 'changes in a loop' : 'may have different values on different paths';
  }
  if (op === Op.Load) return `is loaded from ${global === undefined ? 'memory' : nameOf(global)}, whose contents are not known`;
  if (op === Op.Alloca) return 'is the address of a stack slot';
  if (op === Op.LandingPad) return 'describes the exception that was thrown';
  if (isComparison(op)) return 'is a comparison that may go either way';
  if (isComputation(op)) return `is the result of ${code(opcodeName(op))}, and what is known of its operands does not limit that`;
  if (!isCall(op)) return `is the result of ${code(opcodeName(op))}, which is not known before the program runs`;
  const callee = calleeOf(value);
  if (value.call!.constraints !== undefined) return 'is the result of inline assembly';
  if (!isGlobal(callee)) return 'is the result of an indirect call';
  return `is the result of ${nameOf(callee)}, ${whyResultIsUnknown(value, solution)}`;
}

function whyResultIsUnknown(call: Instruction, { analyses }: Solution): string {
  const callee = calleeOf(call) as Global,
    target = targetOf(call);
  if (isIntrinsicSymbol(callee.symbol)) return 'an intrinsic whose result is not known';
  if (callee.definition?.kind !== GlobalKind.Function) return 'another name for a function, which is not followed';
  if (target === undefined) return 'whose type is not the one that the call uses';
  if (!target.isDefined) return 'whose body is not in this file';
  if (target.convention !== call.call!.convention)
    return `which is ${code(target.convention)} but is called as ${code(call.call!.convention)}`;
  if (cellReadBy(call) === undefined) return `which is ${code(target.linkage)}, so the linker may pick another body`;
  return isInterposable(target, analyses.body.module) ? 'which the loader may replace' : 'whose result is not known';
}
