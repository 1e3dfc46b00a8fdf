/**
 * Looks for a shorter form of an expression that reads one value along several paths. Candidates come from a few sample
 * inputs, and one is taken only when decision diagrams prove that it refines the expression on all inputs.
 */
import { zero } from '../../../../ir/constants';
import { Op } from '../../../../ir/opcodes';
import type { TypeTable } from '../../../../ir/types';
import { type Value, isConstant, isLocal } from '../../../../ir/values';
import { isExpressible } from '../../../../rewrite/dialect';
import { isNew, replace } from '../../../../rewrite/rewrite';
import { savingOf } from '../../build';
import { foldOnFacts } from '../../fold';
import { type Mechanism, integerRule } from '../declare';
import { Cone, inputsIn, isOnFew, meetsAgain, numberIn } from './cone';
import { TOO_LARGE } from './diagrams';
import { Forms } from './forms';
import { Goal } from './goal';
import { Prover } from './prover';
import { Samples } from './samples';

const ALWAYS_CONSTANT = integerRule('proven-constant', 'its parts depend on each other so that no input gives another result');
const ALWAYS_SAME = integerRule('proven-same', 'the two agree on every input');
const ONE_TEST = integerRule('proven-test', 'one comparison is true for just the same inputs');
const SHORTER = integerRule('proven-shorter', 'that gives the same for every input, in fewer steps');

const MOST_COST = 3, MOST_PROOFS = 12, MOST_REMEMBERED = 20_000;

/** The shapes for which there is nothing to find, by module. Real code repeats a few shapes many times. */
const fruitless = new WeakMap<TypeTable, Set<string>>();

/** The existing instructions that a candidate uses. */
const reusedIn = (value: Value): Value[] => (isNew(value) ? inputsIn(value).flatMap(reusedIn) : numberIn(value) === undefined ? [value] : []);

/** Each use of undef may differ. A candidate that reads each such leaf once gives only what the root gives when all its uses agree. */
function readsUndefOnce(candidate: Value, cone: Cone): boolean {
  const unread = new Set(cone.leaves.filter(({ mayBeUndef }) => mayBeUndef).map(({ value }) => value)), risky = new Set(unread), safe = new Set<Value>();
  const reads = (value: Value): boolean => {
    if (risky.has(value)) return unread.delete(value);
    const before = unread.size;
    if (!safe.has(value) && !(isNew(value) ? inputsIn(value) : cone.inputs.get(value) ?? []).every(reads)) return false;
    if (unread.size === before) safe.add(value);
    return true;
  };
  return reads(candidate);
}

const isDeeperLeaf = (value: Value, { root, leaves }: Cone): boolean => value !== root.operands[0] && leaves.some(leaf => leaf.value === value);

function search(cone: Cone, going: number): Value | undefined {
  const { root, facts } = cone, samples = new Samples(cone), results = samples.columns.get(root)!;
  let prover: Prover | undefined, proofs = 0;
  /** An instruction that reads undef twice can still be used again, if the proof does not depend on what it computes. */
  const holdsWhenCut = (candidate: Value): boolean => {
    const cuts = reusedIn(candidate), cut = new Cone(root, facts, cuts);
    if (!cuts.every(value => cut.leaves.some(leaf => leaf.value === value)) || !cut.isSearchable || !readsUndefOnce(candidate, cut)) return false;
    prover = undefined;
    proofs++;
    return new Prover(cut).counterexamples(candidate, samples.noise).length === 0;
  };
  // A comparison of the leaves is better than one of a choice between constants, even where that choice has to stay.
  const mayTie = root.op === Op.ICmp && (root.operands[0].op === Op.Select || root.operands[0].op === Op.Call);
  const gains = (candidate: Value): boolean => savingOf(root, candidate) > 0
    || (mayTie && candidate.op === Op.ICmp && candidate.operands.every(operand => isConstant(operand) || isDeeperLeaf(operand, cone)));
  const isUseful = (candidate: Value): boolean => candidate.op !== Op.Poison && samples.agreesWith(candidate) && gains(candidate)
    && isExpressible(replace(root, candidate), facts.analyses.body.module);
  for (let cost = 0; cost < (mayTie ? Math.max(going, 2) : going) && cost <= MOST_COST && proofs < MOST_PROOFS; cost++) {
    for (const candidate of new Forms(cone, samples, cost > 1).of(new Goal(root.type, samples.count, i => results[i]!, () => -1n), cost)) {
      if (proofs >= MOST_PROOFS) break;
      if (!isUseful(candidate)) continue;
      if (!readsUndefOnce(candidate, cone)) {
        if (holdsWhenCut(candidate)) return candidate;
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

function searchWithinLimits(cone: Cone, going: number): Value | undefined {
  try {
    return search(cone, going);
  } catch (error) {
    if (error === TOO_LARGE) return undefined;
    throw error;
  }
}

export const searchShorterForm: Mechanism = (root, { facts }) => {
  if (!meetsAgain(root) && !(root.operands.some(operand => isLocal(operand) && isOnFew(operand)) && isOnFew(root))) return undefined;
  const cone = new Cone(root, facts), { table } = root.type, going = savingOf(root, zero(root.type));
  if (!cone.isSearchable) return undefined;
  const shape = `${facts.analyses.body.module.features} ${going} ${cone.shape}`;
  const shapes = fruitless.get(table) ?? fruitless.set(table, new Set()).get(table)!;
  if (shapes.has(shape)) return undefined;
  const result = searchWithinLimits(cone, Math.min(going, cone.operations.length));
  if (result !== undefined) return foldOnFacts(isConstant(result) ? ALWAYS_CONSTANT : !isNew(result) ? ALWAYS_SAME : result.op === Op.ICmp ? ONE_TEST : SHORTER, result, facts);
  if (shapes.size === MOST_REMEMBERED) shapes.clear();
  shapes.add(shape);
  return undefined;
};
