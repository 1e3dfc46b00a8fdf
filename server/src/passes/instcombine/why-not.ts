/** Which flag or attribute is all that stops a fold. The same folds are asked with it assumed, so the answer cannot go stale. */
import { FunctionAnalyses } from '../../analysis/function-analyses';
import { Attribute, hasAttribute } from '../../ir/attributes';
import { integerIn, signedValue } from '../../ir/constants';
import type { FunctionBody } from '../../ir/module';
import { FLAGS, Flag, Op, flagsAllowedOn, isComputation } from '../../ir/opcodes';
import { TypeKind, isFloat } from '../../ir/types';
import { type Instruction, type Value, isLocal } from '../../ir/values';
import { intrinsicOf } from '../../analysis/memory/effects';
import { Effect, type Finding } from '../finding';
import { combinerFor, firstFinding } from './pass';
import { replacementClaim, resultOf } from './wording';

const MOST_DEPTH = 2;

type FlagName = keyof typeof FLAGS;
type AttributeName = 'noundef' | 'nonnull';

/** A flag on an instruction, or an attribute on a parameter. */
export interface Assumption {
  readonly value: Instruction;
  readonly name: FlagName | AttributeName;
}

/** Each is first assumed wherever it can stand, and then taken back wherever the fold does without it. */
const FAMILIES: readonly (readonly Assumption['name'][])[] = [
  ['nsw'],
  ['nuw'],
  ['exact'],
  ['disjoint'],
  ['nneg'],
  ['noundef'],
  ['nonnull'],
  ['reassoc', 'arcp', 'ninf', 'nnan', 'nsz'],
];

const isAttribute = (name: Assumption['name']): name is AttributeName => name === 'noundef' || name === 'nonnull';

const isOperation = (value: Instruction): boolean => isComputation(value.op) || intrinsicOf(value) !== undefined;

function valuesUnder(value: Value, depth: number): Instruction[] {
  if (!isLocal(value)) return [];
  return [value, ...(depth < MOST_DEPTH && isOperation(value) ? value.operands.flatMap(operand => valuesUnder(operand, depth + 1)) : [])];
}

/** Whether the flag would make the operation poison for nearly every input, as `nuw` does for `add x, -1`. Nobody means that. */
function isFutile({ op, type, operands }: Instruction, name: FlagName): boolean {
  if (name === 'nneg') return operands[0].type.scalar.bits === 1;
  if (op === Op.Trunc) return name === 'nsw' && type.scalar.bits === 1;
  const isNegative = (operand: Value): boolean => integerIn(operand) !== undefined && signedValue(integerIn(operand)!) < 0n;
  return name === 'nuw' && (op === Op.Add || op === Op.Mul) && operands.some(isNegative);
}

function couldGain({ value, name }: Assumption, { definition }: FunctionBody): boolean {
  if (isAttribute(name)) {
    const suits = name === 'noundef' || value.type.kind === TypeKind.Pointer;
    return value.op === Op.Argument && suits && !hasAttribute(definition.parameterAttributes[value.id], name);
  }
  const flag = FLAGS[name],
    suits = (flag & Flag.Fast) === 0 || isFloat(value.type) || value.op === Op.FCmp;
  return isOperation(value) && suits && !isFutile(value, name) && (flagsAllowedOn(value.op) & ~value.flags & flag) !== 0;
}

/** The function is changed only while the folds look at it, and with analyses of their own, so that nothing remembers the change. */
function findingWith(assumptions: readonly Assumption[], instruction: Instruction, body: FunctionBody): Finding | undefined {
  const { definition } = body,
    { parameterAttributes } = definition,
    flags = assumptions.map(({ value }) => value.flags),
    assumed = [...parameterAttributes];
  try {
    for (const { value, name } of assumptions) {
      if (isAttribute(name)) assumed[value.id] = new Attribute(name, assumed[value.id]);
      else value.flags |= FLAGS[name];
    }
    definition.parameterAttributes = assumed;
    return firstFinding(instruction, combinerFor(new FunctionAnalyses(body)));
  } finally {
    assumptions.forEach(({ value }, i) => (value.flags = flags[i]));
    definition.parameterAttributes = parameterAttributes;
  }
}

/** `sub nuw 0, x` is zero, but only because the flag makes every other result poison. Nobody is missing such a fold. */
function onlyRestricts(assumptions: readonly Assumption[], { instruction }: Finding): boolean {
  const isAlone = !instruction.operands.some(operand => isLocal(operand) && isOperation(operand));
  return isAlone && assumptions.some(({ name }) => !isAttribute(name) && (FLAGS[name] & Flag.Fast) === 0);
}

export interface MissedFold {
  readonly assumptions: readonly Assumption[];
  readonly result: Value;
}

/** For a reachable instruction that no fold simplifies as it stands: the least that would let one. */
export function missedFoldsAt(instruction: Instruction, body: FunctionBody): MissedFold[] {
  const simplifies = (finding: Finding | undefined): finding is Finding => finding?.rule.effect === Effect.Simplifies;
  if (!isOperation(instruction) || simplifies(findingWith([], instruction, body))) return [];
  const values = [...new Set(valuesUnder(instruction, 0))];
  return FAMILIES.flatMap(names => {
    let assumptions = names.flatMap(name => values.map(value => ({ value, name }))).filter(assumption => couldGain(assumption, body));
    let finding = assumptions.length > 0 ? findingWith(assumptions, instruction, body) : undefined;
    if (!simplifies(finding)) return [];
    for (const assumption of assumptions) {
      const fewer = assumptions.filter(other => other !== assumption),
        without = findingWith(fewer, instruction, body);
      if (simplifies(without) && (without.rule === finding.rule || replacementClaim(without) === replacementClaim(finding))) {
        [assumptions, finding] = [fewer, without];
      }
    }
    const result = resultOf(finding);
    return onlyRestricts(assumptions, finding) || result.op === Op.Poison ? [] : { assumptions, result };
  });
}
