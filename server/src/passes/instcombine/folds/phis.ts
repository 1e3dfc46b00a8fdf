/** Phis that choose nothing, and operations that every edge brings. */
import { isNeverPoison } from '../../../analysis/facts/definedness';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { isPlainAccess } from '../../../analysis/memory/effects';
import { argumentHas } from '../../../analysis/memory/objects';
import { boolean, integer, isUndefined, sameValue, signedValue } from '../../../ir/constants';
import {
  INTEGER_PREDICATES,
  Op,
  isComputation,
  isDivision,
  isExceptionPad,
  isLaneAccess,
  isShift,
  isTerminator,
} from '../../../ir/opcodes';
import { TypeKind, isBoolean } from '../../../ir/types';
import { type Block, type Constant, type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { copyWith, newCast, newLoad, newPhi } from '../../../rewrite/build';
import { deadCycleFrom } from '../../../rewrite/dead-cycle';
import { erase, newInstruction } from '../../../rewrite/rewrite';
import { Effect, describe } from '../../finding';
import { isInert } from './stores';
import { type Combiner, type Fold, found, replaced, rules } from '../rule';
import { quoted, refinementClaim } from '../wording';
import { type Fact } from '../../../analysis/facts/conditions';

export const RULES = rules({
  'phi-same': {
    reason: 'every edge that brings a defined value brings that one',
    claim: refinementClaim,
    example: [
      'entry:',
      'br i1 %c, label %left, label %right',
      'left:',
      'br label %join',
      'right:',
      'br label %join',
      'join:',
      '%r = phi i32 [ %x, %left ], [ poison, %right ]',
      'ret i32 %r',
    ],
  },
  'phi-repeated': {
    reason: 'another phi of this block has the same entries',
    example: [
      'entry:',
      'br i1 %c, label %left, label %right',
      'left:',
      'br label %join',
      'right:',
      'br label %join',
      'join:',
      '%m = phi i32 [ %x, %left ], [ %y, %right ]',
      '%n = phi i32 [ %y, %right ], [ %x, %left ]',
      'store i32 %m, ptr %p',
      'ret i32 %n',
    ],
  },
  'phi-condition': {
    reason: 'the phi only records which way an earlier branch went, which its condition already tells',
    level: 'information',
    example: [
      'entry:',
      'br i1 %c, label %left, label %right',
      'left:',
      'br label %join',
      'right:',
      'br label %join',
      'join:',
      '%r = phi i1 [ false, %left ], [ true, %right ]',
      'ret i1 %r',
    ],
  },
  'phi-operation': {
    reason: 'every edge brings the same operation, which can be done once after them',
    example: [
      'entry:',
      'br i1 %c, label %left, label %right',
      'left:',
      '%m = add nsw nuw i32 %x, 3',
      'br label %join',
      'right:',
      '%n = add nsw i32 %y, 3',
      'br label %join',
      'join:',
      '%r = phi i32 [ %m, %left ], [ %n, %right ]',
      'ret i32 %r',
    ],
  },
  'phi-narrow': {
    reason: 'every edge brings an extension of a narrower value',
    example: [
      'entry:',
      'switch i32 undef, label %join [ i32 1, label %left i32 2, label %right ]',
      'left:',
      '%m = zext i32 %x to i64',
      'br label %join',
      'right:',
      '%n = zext i32 %y to i64',
      'br label %join',
      'join:',
      '%r = phi i64 [ %m, %left ], [ %n, %right ], [ 7, %entry ]',
      'ret i64 %r',
    ],
  },
  'phi-dead-cycle': {
    reason: 'it only feeds itself round a loop',
    effect: Effect.Removes,
    claim: ({ instruction: phi }) => `${describe(phi)} is not needed`,
    title: () => 'Remove the unused cycle',
    example: [
      'entry:',
      'br label %loop',
      'loop:',
      '%m = phi i32 [ 0, %entry ], [ %n, %loop ]',
      '%n = add i32 %m, %x',
      'br i1 %c, label %loop, label %exit',
      'exit:',
      'ret void',
    ],
  },
});

const MOST_PHIS = 16;
export const MOST_ENTRIES = 64;

/** Whether a value can be used anywhere in the block. */
export function isAvailableIn(value: Value, block: Block, { dominators }: FunctionAnalyses): boolean {
  if (!isLocal(value) || value.block === undefined) return true;
  // The result of an `invoke` is there only on its normal edge.
  return (
    value.block !== block &&
    (isTerminator(value.op) ? dominators.edgeDominates(value.block, value.blocks[0], block) : dominators.dominates(value.block, block))
  );
}

const isSmallPhi = (value: Value): boolean => value.op === Op.Phi && value.operands.length < MOST_ENTRIES;

/** The one value that flows into a phi, through other phis too if `mayCross`. Poison may be taken for it, and undef too where it is not poison. */
function soleValueOf(phi: Instruction, mayCross: boolean, { analyses, facts }: Combiner): Value | undefined {
  const web = [phi];
  let sole: Value | undefined, loose: Value | undefined;
  for (let i = 0; i < web.length; i++) {
    const { operands } = web[i];
    for (let k = 0; k < operands.length; k++) {
      const operand = operands[k];
      if (operand === sole || web.includes(operand as Instruction)) continue;
      if (isUndefined(operand)) loose = loose?.op === Op.Undef ? loose : operand;
      else if (mayCross && web.length < MOST_PHIS && isSmallPhi(operand)) web.push(operand as Instruction);
      else if (sole === undefined) sole = operand;
      else if (!sameValue(sole, operand)) return undefined;
    }
  }
  if (sole === undefined) return loose;
  // Past an undefined entry, a phi of the web may hold what the value was on an earlier trip round a loop.
  for (let i = 0; i < (loose === undefined ? 1 : web.length); i++) if (!isAvailableIn(sole, web[i].block!, analyses)) return undefined;
  return loose?.op !== Op.Undef || isNeverPoison(sole, facts) ? sole : undefined;
}

function showsEqual(facts: readonly Fact[], variable: Value, constant: Value): boolean {
  for (let i = 0; i < facts.length; i++) {
    const { left, predicate, right } = facts[i];
    if (left === variable && predicate === INTEGER_PREDICATES.eq && right === constant) return true;
  }
  return false;
}

/** The variable that every edge brings, or is known to equal the constant that it brings. */
function variableOnEveryEdge({ type, operands, blocks, block }: Instruction, analyses: FunctionAnalyses): Value | undefined {
  const variable = type.kind === TypeKind.Integer ? operands.find(isLocal) : undefined;
  if (variable === undefined) return undefined;
  for (let i = 0; i < operands.length; i++) if (operands[i] !== variable && operands[i].op !== Op.Integer) return undefined;
  for (let i = 0; i < operands.length; i++) {
    if (operands[i] !== variable && !showsEqual(analyses.conditions.onEdge(variable, blocks[i], block!), variable, operands[i]))
      return undefined;
  }
  return variable;
}

function bringsSame(phi: Instruction, twin: Instruction): boolean {
  const { operands, blocks } = phi;
  if (twin.type !== phi.type || twin.flags !== phi.flags || twin.operands.length !== operands.length) return false;
  for (let i = 0; i < operands.length; i++) {
    const index = twin.blocks[i] === blocks[i] ? i : twin.blocks.indexOf(blocks[i]);
    if (index < 0) return false;
    if (!sameValue(operands[i], twin.operands[index]) && (operands[i] !== phi || twin.operands[index] !== twin)) return false;
  }
  return true;
}

function earlierTwinOf(phi: Instruction): Instruction | undefined {
  for (let other = phi.previous, left = MOST_PHIS; other !== undefined && left > 0; other = other.previous, left--)
    if (bringsSame(phi, other)) return other;
  return undefined;
}

/** The condition of the dominating branch or switch, where the phi only restates it. */
function restatedCondition(phi: Instruction, { dominators }: FunctionAnalyses): Value | undefined {
  const block = phi.block!,
    from = dominators.parentOf(block),
    decider = from?.last,
    condition = decider?.operands[0];
  if (condition?.type !== phi.type || (decider!.op !== Op.Br && decider!.op !== Op.Switch) || decider!.blocks.length > MOST_ENTRIES) {
    return undefined;
  }
  const { op, operands, blocks } = decider!;
  const follows = (value: Value, i: number): boolean => {
    const target = blocks[op === Op.Br ? Number((value as Constant).bits === 0n) : operands.indexOf(value)];
    if (target === undefined || blocks.indexOf(target) !== blocks.lastIndexOf(target)) return false;
    return phi.blocks[i] === from ? target === block : target !== block && dominators.edgeDominates(from!, target, phi.blocks[i]);
  };
  if (phi.operands.every(follows)) return condition;
  const isNegated = isBoolean(phi.type) && phi.operands.every((value, i) => follows(boolean(phi.type, (value as Constant).bits === 0n), i));
  return isNegated ? newInstruction(Op.Xor, phi.type, [condition, boolean(phi.type, true)]) : undefined;
}

const feedsOnly = (value: Value, phi: Instruction): value is Instruction =>
  isLocal(value) && (value.useCount === 1 || value.useCount === phi.operands.filter(operand => operand === value).length);

const isSameOperation = (a: Instruction, b: Instruction): boolean =>
  a.op === b.op &&
  a.predicate === b.predicate &&
  a.subjectType === b.subjectType &&
  a.operands.length === b.operands.length &&
  a.operands.every(({ type }, i) => type === b.operands[i].type) &&
  (a.detail === b.detail || String(a.detail?.indices) === String(b.detail?.indices));

/** Whether the load would give the same at the end of the edge that it comes in on. */
function isLastAccess(load: Instruction, from: Block): boolean {
  let next = load.next!;
  for (let left = MOST_PHIS; left > 0 && (isInert(next) || (next.op === Op.Load && isPlainAccess(next))); left--) next = next.next!;
  return isPlainAccess(load) && next === from.last && next.op === Op.Br;
}

function sharedLoad(phi: Instruction, loads: readonly Instruction[], { body }: FunctionAnalyses): Value | undefined {
  const pointers = loads.map(({ operands }) => operands[0]),
    isOne = pointers.every(pointer => sameValue(pointer, pointers[0]));
  // A phi of allocas would keep them out of registers.
  if (
    !loads.every((load, i) => load.alignLog >= 0 && isLastAccess(load, phi.blocks[i])) ||
    (!isOne && pointers.some(({ op }) => op === Op.Alloca))
  ) {
    return undefined;
  }
  if (pointers.some(pointer => pointer.op === Op.Zero || argumentHas(pointer, 'swifterror', body))) return undefined;
  const pointer = isOne ? pointers[0] : newPhi(pointers[0].writtenType, pointers, phi.blocks);
  return newLoad(phi.writtenType, pointer, Math.min(...loads.map(load => load.alignLog)));
}

/** For a phi that brings only instructions with one opcode. */
function sharedOperation(phi: Instruction, analyses: FunctionAnalyses): Value | undefined {
  const members = phi.operands as Instruction[],
    first = members[0],
    { op, operands } = first;
  if (!(isComputation(op) || op === Op.Load) || op === Op.Freeze) return undefined;
  if (!members.every(member => isSameOperation(first, member))) return undefined;
  const goAway = members.every(member => feedsOnly(member, phi));
  if (op === Op.Load) return goAway ? sharedLoad(phi, members, analyses) : undefined;
  const differing = [...operands.keys()].filter(i => members.some(member => !sameValue(member.operands[i], operands[i])));
  if (
    differing.length > (op === Op.InsertValue ? 2 : 1) ||
    operands.some((operand, i) => !differing.includes(i) && isLocal(operand) && operand.block === phi.block)
  ) {
    return undefined;
  }
  // One address computed on every edge is worth computing again, since aliasing cannot see through the phi.
  if (!goAway && (op !== Op.GetElementPtr || differing.length > 0)) return undefined;
  // A constant divisor, shift, field or mask is worth more than the instruction saved, and may not be a variable at all.
  const needsConstants = isDivision(op) || isShift(op) || op === Op.GetElementPtr || isLaneAccess(op);
  if (needsConstants && differing.some(i => i > 0 && members.some(member => isConstant(member.operands[i])))) return undefined;
  if (differing.some(i => members.some(member => member.operands[i].op === Op.Alloca))) return undefined;
  const merged = operands.map((operand, i) =>
    differing.includes(i)
      ? newPhi(
          operand.writtenType,
          members.map(member => member.operands[i]),
          phi.blocks,
        )
      : operand,
  );
  return copyWith(
    first,
    merged,
    members.reduce((flags, member) => flags & member.flags, first.flags),
  );
}

/** For a phi of extensions. It needs two or more, and constants that survive being narrowed. */
function narrowed(phi: Instruction): Value | undefined {
  const extensions = phi.operands.filter(isLocal),
    [first] = extensions;
  if (new Set(extensions).size < 2 || phi.type.kind !== TypeKind.Integer) return undefined;
  const { type } = first.operands[0],
    narrow = phi.operands.map(operand => {
      if (isLocal(operand)) return feedsOnly(operand, phi) && isSameOperation(first, operand) ? operand.operands[0] : undefined;
      const low = integer(type, operand.bits);
      return operand.op === Op.Integer && (first.op === Op.ZExt ? low.bits === operand.bits : signedValue(low) === signedValue(operand))
        ? low
        : undefined;
    });
  return narrow.every(value => value !== undefined) ? newCast(first.op, newPhi(type, narrow, phi.blocks), phi.type) : undefined;
}

/** Whether an ordinary instruction can take the phi's place. It would go after the block's pad, too late to be an argument of that. */
function hasRoom(phi: Instruction, { uses }: FunctionAnalyses): boolean {
  const block = phi.block!;
  return block.last!.op !== Op.CatchSwitch && !uses.some(phi, user => user.block === block && isExceptionPad(user.op));
}

function hasFewLiveEdges({ blocks }: Instruction, { dominators }: FunctionAnalyses): boolean {
  if (blocks.length > MOST_ENTRIES) return false;
  for (let i = 0; i < blocks.length; i++) if (!dominators.isReachable(blocks[i])) return false;
  return true;
}

/** The opcode of all the variables that a phi brings, if they have one. */
function sharedOpcodeOf({ operands }: Instruction): Op | undefined {
  let shared: Op | undefined;
  for (let i = 0; i < operands.length; i++) if (isLocal(operands[i]) && (shared ??= operands[i].op) !== operands[i].op) return undefined;
  return shared;
}

export const foldPhi: Fold = (phi, combiner) => {
  const { analyses } = combiner,
    block = phi.block!,
    { operands } = phi;
  const sole = soleValueOf(phi, false, combiner) ?? (operands.some(isSmallPhi) ? soleValueOf(phi, true, combiner) : undefined);
  if (sole !== undefined) return replaced(RULES['phi-same'], phi, sole);
  const cycle = deadCycleFrom(phi, analyses);
  if (cycle !== undefined) return found(RULES['phi-dead-cycle'], phi, cycle.flatMap(erase));
  if (!hasFewLiveEdges(phi, analyses)) return undefined;
  const twin = earlierTwinOf(phi),
    variable = twin ? undefined : variableOnEveryEdge(phi, analyses);
  if (twin !== undefined)
    return replaced(RULES['phi-repeated'], phi, twin, [{ instruction: twin, note: `${quoted(twin)} has the same value on every edge` }]);
  if (variable !== undefined && isAvailableIn(variable, block, analyses)) return replaced(RULES['phi-same'], phi, variable);
  const op = sharedOpcodeOf(phi);
  if (op === undefined) return undefined;
  const finding =
    replaced(RULES['phi-operation'], phi, operands.every(isLocal) ? sharedOperation(phi, analyses) : undefined) ??
    replaced(RULES['phi-narrow'], phi, op === Op.ZExt || op === Op.SExt ? narrowed(phi) : undefined);
  return finding && hasRoom(phi, analyses) ? finding : undefined;
};

export const foldRestatedCondition: Fold = (phi, { analyses }) => {
  const { operands } = phi;
  for (let i = 0; i < operands.length; i++) if (operands[i].op !== Op.Integer) return undefined;
  const condition = hasFewLiveEdges(phi, analyses) ? restatedCondition(phi, analyses) : undefined;
  return condition && hasRoom(phi, analyses) ? replaced(RULES['phi-condition'], phi, condition) : undefined;
};
