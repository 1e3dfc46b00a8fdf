/** Matches the declared rules against an instruction. The first that applies wins. */
import { MAX_EVALUATED_BITS } from '../../../analysis/evaluate/evaluate';
import type { ValueFacts } from '../../../analysis/facts/value-facts';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { integer, sameValue } from '../../../ir/constants';
import { fitsInNumber, floatToNumber } from '../../../ir/floats';
import { NO_ITEMS, appended } from '../../../ir/lists';
import { Flag, Op, swappedPredicate } from '../../../ir/opcodes';
import { type Type, TypeKind, shapedLike } from '../../../ir/types';
import type { Constant, Instruction, Value } from '../../../ir/values';
import { isExpressible } from '../../../rewrite/dialect';
import { isNew } from '../../../rewrite/rewrite';
import { addsNoInstruction } from '../cost';
import { type FoldFinding, replaced } from '../rule';
import { evaluateFormula } from './formula';
import { Match, everyLane, laneOf } from './match';
import { Kind, NONE, Stage, type Term } from './packed';
import { Replacement, numberOf } from './replacement';
import { type Case, casesFor } from './rule-index';

function isLiteral({ kind, detail }: Term, lane: Constant): boolean {
  const { op, type } = lane;
  if (kind === Kind.Integer) {
    return op === Op.Integer ? type.bits <= MAX_EVALUATED_BITS && lane === integer(type, detail as number) : op === Op.Zero && detail === 0;
  }
  if (op !== Op.Float) return false;
  return detail === 'NaN'
    ? fitsInNumber(type.format!) && Number.isNaN(floatToNumber(type.format!, lane.bits))
    : lane === numberOf(type, Number(detail));
}

const hasLiteralInEveryLane = (term: Term, value: Value): boolean => everyLane(value, term.link === NONE, lane => isLiteral(term, lane));

const isPlainNumber = ({ scalar: { kind, format } }: Type): boolean =>
  kind === TypeKind.Integer || (format !== undefined && fitsInNumber(format));

/** A rule speaks of one lane, so a `bitcast` must keep the lanes apart. */
function keepsLanes({ type, operands }: Instruction): boolean {
  const from = operands[0].type;
  return type === from || (isPlainNumber(type) && isPlainNumber(from) && shapedLike(from, type.scalar) === type);
}

function isOperation(term: Term, value: Instruction): boolean {
  if (value.op !== term.op || (value.flags & term.flags) !== term.flags) return false;
  if (term.op !== Op.Call) return term.op !== Op.BitCast || keepsLanes(value);
  return (
    intrinsicOf(value)?.name === term.detail && value.operands.length === term.operands.length + 1 && (value.flags & Flag.MustTail) === 0
  );
}

export class Matcher {
  private readonly match: Match;
  private result: Value | undefined = undefined;
  /** The cases of all stages for the instruction that was last examined, as it was at that revision. */
  private cases: readonly Case[] = NO_ITEMS;
  private examined: Instruction | undefined = undefined;
  private revision = -1;

  constructor(private readonly facts: ValueFacts) {
    this.match = new Match(facts);
  }

  /** Tries the rules of one stage. The facts must be those at the instruction. */
  examine(instruction: Instruction, stage: Stage): FoldFinding | undefined {
    const cases = stage === Stage.Informs ? casesFor(instruction, stage) : this.allCasesFor(instruction);
    for (let i = 0; i < cases.length; i++) {
      if (stage !== Stage.Informs && cases[i].stage !== stage) continue;
      this.facts.forgetUsed();
      const result = this.apply(cases[i], instruction),
        finding = result && replaced(cases[i].rule, instruction, result);
      if (finding !== undefined && isExpressible(finding.rewrite, this.facts.analyses.body.module)) {
        const { subjects } = this.match,
          definitions = this.openedOperands(cases[i]);
        return { rule: finding.rule, instruction, evidence: finding.evidence, rewrite: finding.rewrite, subjects, definitions };
      }
    }
    return undefined;
  }

  /** A constant or an existing value that a new instruction would give. */
  simplify(instruction: Instruction): Value | undefined {
    return this.resultOf(instruction, Stage.Removes);
  }

  /** What a rule that saves work would make of a new instruction. */
  shorten(instruction: Instruction): Value | undefined {
    return this.simplify(instruction) ?? this.resultOf(instruction, Stage.Simplifies);
  }

  /** What one case makes of an instruction, if it applies. */
  apply(candidate: Case, instruction: Instruction): Value | undefined {
    return this.matchesFrom(candidate, 0, instruction) ? this.result : undefined;
  }

  private allCasesFor(instruction: Instruction): readonly Case[] {
    const { revision } = this.facts.analyses;
    if (instruction !== this.examined || revision !== this.revision) this.cases = casesFor(instruction, Stage.Any);
    this.examined = instruction;
    this.revision = revision;
    return this.cases;
  }

  /** The operands of the root whose own operations a case has matched. */
  private openedOperands({ pattern }: Case): readonly Value[] {
    let opened: readonly Value[] = NO_ITEMS;
    for (let slot = 1; slot < pattern.length; slot++)
      if (pattern[slot].parent === 0 && pattern[slot].kind === Kind.Operation) opened = appended(opened, this.match.values[slot]);
    return opened;
  }

  private resultOf(instruction: Instruction, stage: Stage): Value | undefined {
    const cases = casesFor(instruction, stage);
    for (let i = 0; i < cases.length; i++) if (this.matchesFrom(cases[i], 0, instruction)) return this.result;
    return undefined;
  }

  /** Whether `value` fits the term in `slot`, and all that follows fits too. */
  private matchesFrom(candidate: Case, slot: number, value: Value): boolean {
    const term = candidate.pattern[slot],
      { values, swaps, predicates } = this.match;
    if (term.width > 0 && (value.type.scalar.bits !== term.width || value.type.scalar.kind !== TypeKind.Integer)) return false;
    values[slot] = value;
    if (term.kind !== Kind.Operation) return this.matchesLeaf(term, value) && this.matchesRest(candidate, slot + 1);
    const instruction = value as Instruction;
    if (!isOperation(term, instruction)) return false;
    for (let swap = 0; swap <= (term.commutes ? 1 : 0); swap++) {
      const predicate = (predicates[slot] = swap === 0 ? instruction.predicate : swappedPredicate(instruction.predicate));
      const wanted = term.predicate !== NONE ? term.predicate : term.source !== NONE ? predicates[term.source] : predicate;
      swaps[slot] = swap;
      if (predicate === wanted && this.matchesRest(candidate, slot + 1)) return true;
    }
    return false;
  }

  private matchesRest(candidate: Case, slot: number): boolean {
    if (slot === candidate.pattern.length) return this.applies(candidate);
    const { parent, position } = candidate.pattern[slot],
      { values, swaps } = this.match;
    return this.matchesFrom(candidate, slot, values[parent].operands[position < 2 ? position ^ swaps[parent] : position]);
  }

  private matchesLeaf(term: Term, value: Value): boolean {
    switch (term.kind) {
      case Kind.Bound:
        return sameValue(value, this.match.values[term.detail as number]);
      case Kind.Constant:
      case Kind.Computed:
        return everyLane(value, term.link === NONE);
      case Kind.Integer:
      case Kind.Float:
        return value.op === Op.Integer ? isLiteral(term, value as Constant) : hasLiteralInEveryLane(term, value);
      case Kind.Poison:
        return value.op === Op.Poison;
      case Kind.Undef:
        return value.op === Op.Undef;
      default:
        return true;
    }
  }

  private applies(candidate: Case): boolean {
    const { match } = this,
      { pattern, guard, formulas } = candidate,
      { values } = match,
      root = values[0] as Instruction;
    if (candidate.refusesPointers && root.type.scalar.kind === TypeKind.Pointer) return false;
    match.subjects = undefined;
    let lanes = 1;
    for (let slot = 0; slot < pattern.length; slot++) {
      if (values[slot].type.scalar.bits > MAX_EVALUATED_BITS) return false;
      const { kind } = pattern[slot];
      if ((kind === Kind.Constant || kind === Kind.Computed) && values[slot].op === Op.Aggregate) lanes = values[slot].operands.length;
    }
    for (match.lane = 0; match.lane < lanes; match.lane++) {
      for (let slot = 0; slot < pattern.length; slot++) {
        if (pattern[slot].kind !== Kind.Computed) continue;
        const lane = laneOf(values[slot] as Constant, match.lane);
        match.ownBits = lane.type.bits;
        if (lane !== numberOf(lane.type, evaluateFormula(formulas[pattern[slot].detail as number], match))) return false;
      }
      match.ownBits = root.operands[root.op === Op.Select ? 1 : 0].type.scalar.bits;
      if (guard !== undefined && !evaluateFormula(guard, match)) return false;
    }
    match.lane = 0;
    const result = (this.result = new Replacement(match, candidate, lanes).build(candidate.replacement, root.type));
    return (
      result !== undefined &&
      result !== root &&
      result.type === root.type &&
      (!isNew(result) || isNew(root) || addsNoInstruction(root, result))
    );
  }
}
