/** Reads an expression that only tests values and chooses among them. What it computes in any other way is a variable. */
import { makesPromises } from '../../../../analysis/facts/definedness';
import { maskOf } from '../../../../analysis/facts/known-bits';
import { intrinsicOf } from '../../../../analysis/memory/effects';
import { tabulate } from '../../../../analysis/tables';
import { Flag, INTEGER_PREDICATES, OP_COUNT, Op, isAddOrSub, isBitwise, isEquality, isIntegerCast } from '../../../../ir/opcodes';
import { TypeKind } from '../../../../ir/types';
import { type Constant, type Instruction, type Value, isLocal } from '../../../../ir/values';
import { numberIn } from '../lane-evaluator';

export const MOST_DEPTH = 5;
const MOST_STEPS = 14,
  MOST_WIDTH = 128;

const { ult, ugt, slt, sgt } = INTEGER_PREDICATES;

/** What a decision may ask of its variables. Either kind of question has few different answers, but both together do not. */
export const enum Theory {
  /** How they compare with each other and with constants. */
  Order,
  /** Which of their bits are set. */
  Bits,
}

export const isBit = ({ type }: Value): boolean => type.scalar === type.table.boolean;
export const isIntegral = ({ type }: Value): boolean => type.scalar.kind === TypeKind.Integer;

/** A vector with a lane of poison counts as a variable. */
export function literalIn(value: Value): bigint | undefined {
  const { op } = value;
  return op === Op.Integer ? (value as Constant).bits : op <= Op.Global || op === Op.Aggregate ? undefined : numberIn(value);
}

const nameOf = (value: Value): string | undefined => (value.op === Op.Call ? intrinsicOf(value as Instruction)?.name : undefined);

export function isMinOrMax(value: Value): boolean {
  const name = nameOf(value);
  return name === 'umin' || name === 'umax' || name === 'smin' || name === 'smax';
}

export const isThreeWay = (value: Value): boolean => value.op === Op.Call && (nameOf(value) === 'scmp' || nameOf(value) === 'ucmp');

const IS_SIMPLE_ARITHMETIC = tabulate(OP_COUNT, op => isIntegerCast(op) || isAddOrSub(op) || isBitwise(op));

/** Whether it is one of a few constants, whatever the variables are. */
function hasFewValues(value: Value, depth = 0): boolean {
  const { op, operands } = value;
  if (isBit(value) || literalIn(value) !== undefined || isThreeWay(value)) return true;
  if (depth === MOST_DEPTH || !(op === Op.Select || IS_SIMPLE_ARITHMETIC[op])) return false;
  for (let i = 0; i < operands.length; i++) if (!hasFewValues(operands[i], depth + 1)) return false;
  return true;
}

/** The `add` in `icmp (add x, C1), C2`, which tests `x` for a range. */
export function offsetIn({ op, operands }: Value): Instruction | undefined {
  const isOffset = op === Op.ICmp && operands[0].op === Op.Add && literalIn(operands[0].operands[1]) !== undefined;
  return isOffset && literalIn(operands[1]) !== undefined && !hasFewValues(operands[0]) ? (operands[0] as Instruction) : undefined;
}

/** The bits that a comparison looks at, where it is a test of bits: all of them, the sign, or those above a mask. */
export function testedBits({ flags, predicate, operands }: Instruction): bigint | undefined {
  if (flags & Flag.SameSign || !isIntegral(operands[0])) return undefined;
  const { bits } = operands[0].type.scalar;
  if (isEquality(predicate)) return maskOf(bits);
  const bound = literalIn(operands[1]),
    size = 1n << BigInt(bits);
  if ((predicate === slt && bound === 0n) || (predicate === sgt && bound === size - 1n)) return size / 2n;
  const limit = bound === undefined ? 0n : predicate === ult ? bound : predicate === ugt ? bound + 1n : 0n;
  return limit > 0n && (limit & (limit - 1n)) === 0n ? size - limit : undefined;
}

/** An operation that leaves each bit in its place. */
export const keepsPlaces = (value: Instruction): boolean =>
  isBitwise(value.op) || (value.op === Op.Trunc && (value.flags & Flag.Nsw) === 0);

export const mayBeStep = (op: Op): boolean => op === Op.Select || op === Op.ICmp || op === Op.Call || IS_SIMPLE_ARITHMETIC[op];

/** The inputs of a step of a decision, or undefined for anything else. */
export function inputsOfStep(value: Value, theory: Theory): readonly Value[] | undefined {
  const { op, operands } = value;
  if (!mayBeStep(op) || !isLocal(value)) return undefined;
  if (value.type.scalar.bits > MOST_WIDTH || operands[0].type.scalar.bits > MOST_WIDTH) return undefined;
  if (op === Op.Select) return value.flags === 0 ? operands : undefined;
  if (theory === Theory.Bits) {
    if (op === Op.ICmp) return testedBits(value) === undefined ? undefined : operands;
    return keepsPlaces(value) ? operands : undefined;
  }
  if (op === Op.ICmp) return offsetIn(value) === undefined ? operands : [operands[0].operands[0], operands[1]];
  if (op === Op.Call) return (isMinOrMax(value) || isThreeWay(value)) && !makesPromises(value) ? operands.slice(0, 2) : undefined;
  return hasFewValues(operands[0], 1) && (operands.length === 1 || hasFewValues(operands[1], 1)) ? operands : undefined;
}

export class Decision {
  /** Each step with its inputs. A step comes after its inputs, so the root is last. */
  readonly steps = new Map<Instruction, readonly Value[]>();
  readonly variables: Value[] = [];
  /** Whether it reads one value along several paths. Otherwise its parts have nothing to do with each other. */
  hasSharing = false;
  private opened = 0;

  /** The root must be a step. */
  constructor(
    readonly root: Instruction,
    readonly theory: Theory,
    mostDepth: number,
  ) {
    this.read(root, mostDepth);
  }

  private read(value: Value, depthLeft: number): void {
    if (literalIn(value) !== undefined) return;
    if (this.steps.has(value as Instruction) || this.variables.includes(value)) {
      this.hasSharing = true;
      return;
    }
    const inputs = depthLeft > 0 && this.opened < MOST_STEPS ? inputsOfStep(value, this.theory) : undefined;
    if (inputs === undefined) {
      this.variables.push(value);
      return;
    }
    this.opened++;
    for (let i = 0; i < inputs.length; i++) this.read(inputs[i], depthLeft - 1);
    this.steps.set(value as Instruction, inputs);
  }
}
