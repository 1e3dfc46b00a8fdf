/**
 * Looks for a shorter form of an expression that reads one value along several paths. Candidates come from a few sample
 * inputs, and one is taken only when decision diagrams prove that it refines the expression on all inputs.
 */
import type { ValueFacts } from '../../../../analysis/facts/value-facts';
import { zero } from '../../../../ir/constants';
import { Op } from '../../../../ir/opcodes';
import { type Instruction, type Value, isConstant } from '../../../../ir/values';
import { isExpressible } from '../../../../rewrite/dialect';
import { isNew, replace } from '../../../../rewrite/rewrite';
import { savingOf } from '../../cost';
import { numberIn } from '../lane-evaluator';
import { BuildingBlocks } from './building-blocks';
import { Cone, inputsIn } from './cone';
import { TOO_LARGE } from './diagrams';
import { Forms } from './forms';
import { Goal } from './goal';
import { Prover } from './prover';
import { Samples } from './samples';

const MOST_COST = 3,
  MOST_CANDIDATES = 10_000,
  MOST_PROOFS = 12,
  MOST_CUTS = 8;

/** The existing instructions that a candidate uses. */
const reusedIn = (value: Value): Value[] =>
  isNew(value) ? inputsIn(value).flatMap(reusedIn) : numberIn(value) === undefined ? [value] : [];

/** Each use of undef may differ. A candidate that reads each such leaf once gives only what the root gives when all its uses agree. */
function readsUndefOnce(candidate: Value, cone: Cone): boolean {
  const unread = new Set(cone.leaves.filter(({ mayBeUndef }) => mayBeUndef).map(({ value }) => value)),
    risky = new Set(unread);
  const safe = new Set<Value>();
  const reads = (value: Value): boolean => {
    if (risky.has(value)) return unread.delete(value);
    const before = unread.size;
    if (!safe.has(value) && !(isNew(value) ? inputsIn(value) : (cone.inputs.get(value) ?? [])).every(reads)) return false;
    if (unread.size === before) safe.add(value);
    return true;
  };
  return reads(candidate);
}

const isDeeperLeaf = (value: Value, { root, leaves }: Cone): boolean =>
  isConstant(value) || (value !== root.operands[0] && leaves.some(leaf => leaf.value === value));

/** An instruction that reads undef twice can still be used again, if the proof does not depend on what it computes. */
function holdsWhenCut(candidate: Value, { root, facts }: Cone): boolean {
  const cuts = reusedIn(candidate),
    cut = new Cone(root, facts, cuts);
  if (!cuts.every(value => cut.leaves.some(leaf => leaf.value === value)) || !cut.isSearchable || !readsUndefOnce(candidate, cut))
    return false;
  const samples = new Samples(cut);
  return samples.agreesWith(candidate) && new Prover(cut).counterexamples(candidate, samples.noise).length === 0;
}

/** `going` is the number of the cone's instructions that only the root needs. */
function search(cone: Cone, going: number): Value | undefined {
  const { root, facts } = cone,
    samples = new Samples(cone),
    results = samples.columns.get(root)!;
  // A comparison of the leaves is better than one of a choice between constants, even where that choice has to stay.
  const mayTie = root.op === Op.ICmp && (root.operands[0].op === Op.Select || root.operands[0].op === Op.Call);
  const gains = (candidate: Value): boolean =>
    savingOf(root, candidate) > 0 ||
    (mayTie && isNew(candidate) && candidate.op === Op.ICmp && candidate.operands.every(operand => isDeeperLeaf(operand, cone)));
  const isUseful = (candidate: Value): boolean =>
    candidate.op !== Op.Poison &&
    gains(candidate) &&
    samples.agreesWith(candidate) &&
    isExpressible(replace(root, candidate), facts.analyses.body.module);
  const mostCost = Math.min(Math.max(going - 1, mayTie ? 1 : 0), MOST_COST);
  let prover: Prover | undefined,
    candidates = 0,
    proofs = 0,
    cuts = 0;
  for (let cost = 0; cost <= mostCost && proofs < MOST_PROOFS; cost++) {
    const goal = new Goal(
      root.type,
      samples.count,
      i => results[i]!,
      () => -1n,
    );
    for (const candidate of new Forms(new BuildingBlocks(cone, samples, cost)).of(goal, cost)) {
      // Where the samples are few or alike, as with `i1`, nearly every form meets them.
      if (++candidates > MOST_CANDIDATES) return undefined;
      if (!isUseful(candidate)) continue;
      if (!readsUndefOnce(candidate, cone)) {
        if (cuts++ >= MOST_CUTS) continue;
        if (holdsWhenCut(candidate, cone)) return candidate;
        prover = undefined;
        continue;
      }
      proofs++;
      const counterexamples = (prover ??= new Prover(cone)).counterexamples(candidate, samples.noise);
      if (counterexamples.length === 0) return candidate;
      // The new samples may suggest other constants, so this cost is tried again.
      for (const counterexample of counterexamples) samples.add(counterexample);
      cost--;
      break;
    }
  }
  return undefined;
}

/** It may take tens of milliseconds for one instruction, so it runs only on request. */
export function shorterFormOf(root: Instruction, facts: ValueFacts): Value | undefined {
  const cone = inputsIn(root).length > 0 ? new Cone(root, facts) : undefined;
  if (cone === undefined || !cone.isSearchable) return undefined;
  try {
    return search(cone, Math.min(savingOf(root, zero(root.type)), cone.operations.length));
  } catch (error) {
    if (error === TOO_LARGE) return undefined;
    throw error;
  }
}
