/** An operation on the phis of one block, done on each edge instead. */
import { inputsOf } from '../../../analysis/evaluate/evaluate';
import type { FunctionAnalyses } from '../../../analysis/function-analyses';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { table } from '../../../analysis/tables';
import { lineOf } from '../../../analysis/wording';
import { sameValue } from '../../../ir/constants';
import { isCommutativeIntrinsic } from '../../../ir/intrinsics';
import { NO_ITEMS, appended } from '../../../ir/lists';
import { Op, isCast, isCommutative, isDivision } from '../../../ir/opcodes';
import { type Block, type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { copyWith, newPhi } from '../../../rewrite/build';
import { isNew, replace } from '../../../rewrite/rewrite';
import { Effect, type Finding } from '../../finding';
import { simplifiedAt } from '../algorithms/simplify';
import { hasOneUse } from '../build';
import { type Combiner, because, found, replaced, rules, withOperand } from '../rule';
import { quoted } from '../wording';
import { MOST_ENTRIES, isAvailableIn } from './phis';

export const RULES = rules({
  'phi-uniform-result': {
    reason: 'it gives that for every value of the phi',
    level: 'information',
    example: [
      'entry:',
      'br i1 %c, label %left, label %right',
      'left:',
      'br label %join',
      'right:',
      'br label %join',
      'join:',
      '%m = phi i32 [ 4, %left ], [ 6, %right ]',
      '%r = and i32 %m, 5',
      'ret i32 %r',
    ],
  },
  'phi-constants': {
    reason: 'the operation simplifies for each value of the phi that it uses',
    example: [
      'entry:',
      'br i1 %c, label %left, label %right',
      'left:',
      'br label %join',
      'right:',
      'br label %join',
      'join:',
      '%m = phi i32 [ 4, %left ], [ 6, %right ]',
      '%r = udiv i32 12, %m',
      'ret i32 %r',
    ],
  },
  'phi-push': {
    reason: 'it can be computed for each value of the phi instead, and only one of those still needs an instruction',
    effect: Effect.Canonicalises,
    example: [
      'entry:',
      'br i1 %c, label %left, label %right',
      'left:',
      'br label %join',
      'right:',
      'br label %join',
      'join:',
      '%m = phi i32 [ %x, %left ], [ 6, %right ]',
      '%n = phi i32 [ %y, %left ], [ 2, %right ]',
      '%r = sub i32 %m, %n',
      'ret i32 %r',
    ],
  },
  'phi-exchanged': {
    reason: 'the two phis bring the same two values on every edge, in one order or the other',
    example: [
      'entry:',
      'br i1 %c, label %left, label %right',
      'left:',
      'br label %join',
      'right:',
      'br label %join',
      'join:',
      '%m = phi i32 [ %x, %left ], [ %y, %right ]',
      '%n = phi i32 [ %y, %left ], [ %x, %right ]',
      '%r = mul i32 %m, %n',
      'ret i32 %r',
    ],
  },
});

const incoming = (phi: Value, from: Block): Value => phi.operands[(phi as Instruction).blocks.indexOf(from)];

/** Whether it can be done at the end of the edge without running more often, or being moved round a loop for ever. */
function mayMoveTo(
  from: Block,
  instruction: Instruction,
  phis: readonly Instruction[],
  { dominators: { rank } }: FunctionAnalyses,
): boolean {
  const { op, block } = instruction,
    input = incoming(phis[0], from);
  if (isDivision(op) || op === Op.Call || block !== phis[0].block || from.last!.op !== Op.Br || from.successors.length > 1) return false;
  // With one phi, it pays only where it then meets an instruction that it can fold with.
  const pays =
    phis.length > 1 || isCast(input.op) || input.op === Op.ICmp || input.op === op || input.op === Op.Phi || input.op === Op.Select;
  return pays && rank[from.id] < rank[block!.id];
}

/** The edges of a phi by their indices. Those that bring a variable come first, since they are the least likely to simplify. */
function edgesToTry({ operands }: Instruction): number[] {
  const edges: number[] = [];
  for (let i = 0; i < operands.length; i++) if (isLocal(operands[i])) edges.push(i);
  for (let i = 0; i < operands.length; i++) if (!isLocal(operands[i])) edges.push(i);
  return edges;
}

function copyOnEdge(instruction: Instruction, phis: readonly Instruction[], from: Block): Instruction {
  const operands = instruction.operands.slice();
  for (let i = 0; i < operands.length; i++) if (phis.includes(operands[i] as Instruction)) operands[i] = incoming(operands[i], from);
  return copyWith(instruction, operands);
}

/** What the instruction comes to on each edge. Unless the phis `goAway`, that must be the same on all. */
function resultsOnEdges(instruction: Instruction, phis: readonly Instruction[], goAway: boolean, combiner: Combiner): Value[] | undefined {
  const { analyses } = combiner,
    { blocks } = phis[0],
    edges = edgesToTry(phis[0]),
    results = table<Value>(edges.length, instruction);
  let hasMoved = false;
  for (let i = 0; i < edges.length; i++) {
    const from = blocks[edges[i]];
    if (!analyses.dominators.isReachable(from)) return undefined;
    const onEdge = copyOnEdge(instruction, phis, from),
      result = simplifiedAt(onEdge, from.last!, combiner);
    if (result !== undefined && result.op !== Op.Expression) {
      if (!goAway && i > 0 && !sameValue(result, results[edges[0]])) return undefined;
      results[edges[i]] = result;
    } else {
      if (hasMoved || !goAway || !mayMoveTo(from, instruction, phis, analyses)) return undefined;
      results[edges[i]] = onEdge;
      hasMoved = true;
    }
  }
  return results;
}

function pushIntoPhis(instruction: Instruction, phis: readonly Instruction[], combiner: Combiner): Finding | undefined {
  // A new phi is only a hint.
  const goAway = !combiner.skipsHints && phis.every(hasOneUse),
    results = resultsOnEdges(instruction, phis, goAway, combiner);
  return results && findingFor(instruction, phis[0], results, goAway, combiner.analyses);
}

function findingFor(
  instruction: Instruction,
  phi: Instruction,
  results: Value[],
  goAway: boolean,
  analyses: FunctionAnalyses,
): Finding | undefined {
  const moved = results.find(isNew);
  const isUniform = moved === undefined && results.every(result => sameValue(result, results[0]));
  if (isUniform && isAvailableIn(results[0], phi.block!, analyses)) {
    const cause = (): string => `it gives that for every value that ${quoted(phi)} (${lineOf(phi)}) brings`;
    return because(replaced(RULES['phi-uniform-result'], instruction, results[0]), cause);
  }
  if (!goAway || results.length < 2) return undefined;
  const added = newPhi(instruction.writtenType, results, phi.blocks);
  const steps = [{ kind: 'insert', instruction: phi, added } as const, ...replace(instruction, added)];
  return found(moved === undefined ? RULES['phi-constants'] : RULES['phi-push'], instruction, steps, [
    { instruction: phi, note: `${quoted(phi)} is the phi whose values decide the result` },
  ]);
}

function withoutExchange(instruction: Instruction, [left, right]: readonly Instruction[], analyses: FunctionAnalyses): Value | undefined {
  const { op, operands } = instruction,
    a = left.operands[0],
    b = incoming(right, left.blocks[0]);
  const isEitherOrder = (from: Block): boolean =>
    (incoming(left, from) === a && incoming(right, from) === b) || (incoming(left, from) === b && incoming(right, from) === a);
  if (
    !(op === Op.Call ? isCommutativeIntrinsic(intrinsicOf(instruction)!.name) : isCommutative(op)) ||
    operands[0] !== left ||
    operands[1] !== right
  ) {
    return undefined;
  }
  const applies = left.blocks.every(isEitherOrder) && [a, b].every(value => isAvailableIn(value, left.block!, analyses));
  return applies ? copyWith(instruction, [a, b, ...operands.slice(2)]) : undefined;
}

const isPhi = (op: Op): boolean => op === Op.Phi;

export const foldIntoPhi = withOperand(isPhi, (instruction, combiner) => {
  const { analyses } = combiner,
    { operands } = instruction,
    phi = operands[operands[0].op === Op.Phi ? 0 : 1];
  if (phi.op !== Op.Phi || phi.operands.length > MOST_ENTRIES || instruction.op === Op.Freeze) return undefined;
  // A phi of constants is not a constant, and what the answer guards may need one.
  if (instruction.op === Op.Call && (inputsOf(instruction) === undefined || intrinsicOf(instruction)?.name === 'is.constant'))
    return undefined;
  const block = (phi as Instruction).block!;
  let phis: readonly Instruction[] = NO_ITEMS,
    bringsConstant = false;
  for (let i = 0; i < operands.length; i++) {
    const other = operands[i] as Instruction;
    if (other.op !== Op.Phi || other.block !== block || phis.includes(other)) continue;
    if (other.operands.length !== phi.operands.length || other.flags !== 0) return undefined;
    phis = appended(phis, other);
    bringsConstant ||= other.operands.some(isConstant);
  }
  const exchanged = phis.length > 1 ? withoutExchange(instruction, phis, analyses) : undefined;
  if (exchanged !== undefined) return replaced(RULES['phi-exchanged'], instruction, exchanged);
  // Most phis bring no constant, and then hardly anything simplifies on every edge.
  if (!bringsConstant) return undefined;
  for (let i = 0; i < operands.length; i++)
    if (!phis.includes(operands[i] as Instruction) && !isAvailableIn(operands[i], block, analyses)) return undefined;
  return pushIntoPhis(instruction, phis, combiner);
});
