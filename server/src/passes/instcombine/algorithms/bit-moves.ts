/** Follows each bit through shifts, masks and casts, and finds a shorter way to put it where it ends up. */
import { modulusOf } from '../../../analysis/facts/range';
import type { ValueFacts } from '../../../analysis/facts/value-facts';
import { intrinsicOf } from '../../../analysis/memory/effects';
import { table, tabulate } from '../../../analysis/tables';
import { integer } from '../../../ir/constants';
import { Op, isBitwise, isIntegerCast, isShift } from '../../../ir/opcodes';
import { shapedLike } from '../../../ir/types';
import { type Instruction, type Value, isConstant, isLocal } from '../../../ir/values';
import { constantIn, intrinsic, resized, withConstant } from '../build';
import { savingOf } from '../cost';

const MOST_WIDTH = 128,
  MOST_OPERATIONS = 400,
  MOST_DEPTH = 70,
  SHORTEST_CHAIN = 3;

/** 0 and 1 are themselves. Bit `i` of the source is `2 * i + 2`, and its complement is one more. */
type Bit = number;
const MIXED = -1;

function combined(op: Op, a: Bit, b: Bit): Bit {
  if (b > 1 && a <= 1) return combined(op, b, a);
  switch (op) {
    case Op.And:
      return b === 0 || (a ^ b) === 1 ? 0 : b === 1 || a === b ? a : MIXED;
    case Op.Or:
      return b === 1 || (a ^ b) === 1 ? 1 : b === 0 || a === b ? a : MIXED;
    case Op.Xor:
      return b <= 1 || (a ^ b) <= 1 ? a ^ b : MIXED;
    default:
      return a === 0 || b === 0 ? a + b : MIXED;
  }
}

export const mayMoveBits = (op: Op): boolean => isShift(op) || isIntegerCast(op) || isBitwise(op) || op === Op.Add || op === Op.Call;

/** The operands through which an instruction only moves bits, or none. */
function movedOperands(value: Value): readonly Value[] | undefined {
  const { op, operands } = value;
  if (!isLocal(value) || value.type.scalar.bits > MOST_WIDTH) return undefined;
  if (isShift(op)) return (constantIn(operands[1]) ?? Infinity) < value.type.scalar.bits ? [operands[0]] : undefined;
  if (isIntegerCast(op)) return operands[0].type.scalar.bits <= MOST_WIDTH ? operands : undefined;
  if (isBitwise(op) || op === Op.Add) return operands;
  const name = intrinsicOf(value)?.name;
  return name === 'bswap' || name === 'bitreverse'
    ? [operands[0]]
    : name === 'fshl' && constantIn(operands[2]) !== undefined
      ? operands.slice(0, 2)
      : undefined;
}

interface Trace {
  /** Undefined for a constant. */
  readonly source: Value | undefined;
  readonly bits: readonly Bit[];
}

function bitsOf(constant: bigint, width: number): Bit[] {
  const digits = constant.toString(2),
    bits = table(width, 0);
  for (let i = 0; i < digits.length; i++) if (digits[digits.length - 1 - i] === '1') bits[i] = 1;
  return bits;
}

class Tracer {
  private readonly traces = new Map<Value, Trace>();

  /** A value that does more than move the bits of one other is its own source. */
  trace(value: Value, depth = 0): Trace {
    let trace = this.traces.get(value);
    if (trace !== undefined) return trace;
    const width = value.type.scalar.bits,
      constant = constantIn(value);
    if (constant !== undefined) trace = { source: undefined, bits: bitsOf(constant, width) };
    else if (depth < MOST_DEPTH && this.traces.size < MOST_OPERATIONS) trace = this.traceOperation(value as Instruction, depth + 1);
    this.traces.set(value, (trace ??= { source: value, bits: tabulate(width, i => 2 * i + 2) }));
    return trace;
  }

  private traceOperation(instruction: Instruction, depth: number): Trace | undefined {
    const traces = movedOperands(instruction)?.map(operand => this.trace(operand, depth)),
      source = traces?.[0].source ?? traces?.[1]?.source;
    if (traces === undefined || (traces[1]?.source ?? source) !== source) return undefined;
    const { op, operands } = instruction,
      width = instruction.type.scalar.bits,
      a = traces[0].bits,
      b = traces[1]?.bits;
    const name = intrinsicOf(instruction)?.name;
    const by =
      op === Op.Call
        ? Number((name === 'fshl' ? constantIn(operands[2])! : 0n) % BigInt(width))
        : isShift(op)
          ? Number(constantIn(operands[1]))
          : 0;
    const bits = tabulate(width, i => {
      switch (name ?? op) {
        case Op.Shl:
          return i < by ? 0 : a[i - by];
        case Op.LShr:
        case Op.Trunc:
        case Op.ZExt:
          return i + by < a.length ? a[i + by] : 0;
        case Op.AShr:
        case Op.SExt:
          return a[Math.min(i + by, a.length - 1)];
        case 'bswap':
          return a[width - 8 - (i & ~7) + (i & 7)];
        case 'bitreverse':
          return a[width - 1 - i];
        case 'fshl':
          return i < by ? b[width - by + i] : a[i - by];
        default:
          return combined(op, a[i], b[i]);
      }
    });
    return bits.includes(MIXED) ? undefined : { source, bits };
  }
}

/** `value` with the masks that turn its bits into those wanted, if masks can. */
function masked(value: Value, has: readonly Bit[], wanted: readonly Bit[]): Value | undefined {
  let isCleared = false,
    isFlipped = false;
  for (let i = 0; i < wanted.length; i++) {
    if (wanted[i] > 1 && (wanted[i] ^ has[i]) > 1) return undefined;
    isCleared ||= wanted[i] === 0 && has[i] > 1;
    isFlipped ||= wanted[i] > 1 && wanted[i] !== has[i];
  }
  let kept = 0n,
    set = 0n,
    flipped = 0n;
  for (let i = 0; i < wanted.length; i++) {
    const bit = wanted[i],
      // After the `and`, every constant bit is zero.
      had = isCleared && bit <= 1 ? 0 : has[i];
    if (isCleared && bit > 1) kept |= modulusOf(i);
    if (bit === had) continue;
    if (bit === 1) set |= modulusOf(i);
    else flipped |= modulusOf(i);
  }
  if (isCleared) value = withConstant(Op.And, value, kept);
  if (set !== 0n && !(isCleared && isFlipped)) value = withConstant(Op.Or, value, set);
  return flipped === 0n ? value : withConstant(Op.Xor, value, isCleared ? flipped | set : flipped);
}

/** The ways to bring the source to the root's type with one reversal and one shift at most, such that bit `anchor` lands right. */
function* arrangements(source: Value, root: Instruction, wanted: readonly Bit[], anchor: number, tracer: Tracer): Generator<Value> {
  const places = wanted.filter(bit => bit > 1).map(bit => (bit >> 1) - 1),
    isReversed = places[0] > places.at(-1)!;
  const widths = new Set([source.type.scalar.bits, wanted.length, ...(isReversed ? [Math.max(...places) + 1] : [])]);
  for (const width of widths) {
    const type = shapedLike(root.type, root.type.table.integer(width)),
      sized = [resized(source, type)];
    if (width > source.type.scalar.bits) sized.push(resized(source, type, Op.SExt));
    if (isReversed) sized.push(intrinsic('bitreverse', sized[0]), ...(width % 16 === 0 ? [intrinsic('bswap', sized[0])] : []));
    for (const value of sized.toReversed()) {
      const place = tracer.trace(value).bits.indexOf(wanted[anchor] & ~1),
        by = place - anchor;
      if (place < 0 || -by >= width) continue;
      const shifted =
        by === 0 ? [value] : by < 0 ? [withConstant(Op.Shl, value, -by)] : [Op.LShr, Op.AShr].map(op => withConstant(op, value, by));
      for (const result of shifted) {
        yield* width < wanted.length ? [resized(result, root.type), resized(result, root.type, Op.SExt)] : [resized(result, root.type)];
      }
    }
  }
}

/** The value that the first operands of bit-moving instructions lead to. */
function originOf(value: Value): Value {
  for (let depth = 0; depth < MOST_DEPTH && movedOperands(value) !== undefined; depth++) value = value.operands[0];
  return value;
}

/**
 * How many bit-moving instructions lead up to `value`, up to `most`. One that joins unrelated values, or that may carry, ends the
 * chain. Without `facts` no sum is taken to carry, which gives a cheap upper bound.
 */
function chainLength(value: Value, most: number, facts?: ValueFacts): number {
  const operands = movedOperands(value);
  if (operands === undefined) return 0;
  if (operands.length > 1) {
    const { 0: a, 1: b } = operands;
    if ((!isConstant(b) && originOf(a) !== originOf(b)) || (value.op === Op.Add && facts?.areDisjoint(a, b) === false)) return 0;
  }
  let length = 1;
  for (let i = 0; i < operands.length && length < most; i++) {
    const operand = operands[i];
    if (isLocal(operand) && operand.useCount <= 2) length += chainLength(operand, most - length, facts);
  }
  return length;
}

export function withFewerBitMoves(root: Instruction, facts: ValueFacts): Value | undefined {
  if (chainLength(root, SHORTEST_CHAIN) < SHORTEST_CHAIN || chainLength(root, SHORTEST_CHAIN, facts) < SHORTEST_CHAIN) return undefined;
  const tracer = new Tracer(),
    { source, bits } = tracer.trace(root),
    anchor = bits.findIndex(bit => bit > 1);
  if (source === undefined || source === root) return undefined;
  if (anchor < 0) return integer(root.type, BigInt(`0b${bits.toReversed().join('')}`));
  let best: Value | undefined,
    bestSaving = 0;
  for (const arranged of arrangements(source, root, bits, anchor, tracer)) {
    const trace = tracer.trace(arranged),
      result = trace.source === source ? masked(arranged, trace.bits, bits) : undefined;
    const saving = result === undefined ? 0 : savingOf(root, result);
    if (saving > bestSaving) [best, bestSaving] = [result, saving];
  }
  return best;
}
