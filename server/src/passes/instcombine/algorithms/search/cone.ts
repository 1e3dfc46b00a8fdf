/** The part of an expression in which paths from the root meet again. What lies beyond that is a leaf. */
import { isNeverPoison, isNeverUndef } from '../../../../analysis/facts/definedness';
import { KnownBits } from '../../../../analysis/facts/known-bits';
import { Range } from '../../../../analysis/facts/range';
import { type ValueFacts, integerInputsOf } from '../../../../analysis/facts/value-facts';
import { intrinsicOf } from '../../../../analysis/memory/effects';
import { isZero } from '../../../../ir/constants';
import { Op, isShift } from '../../../../ir/opcodes';
import { type Type, TypeKind } from '../../../../ir/types';
import { type Instruction, type Value, isConstant, isLocal } from '../../../../ir/values';
import { constantIn } from '../../build';
import { numberIn, operationOf } from '../lane-evaluator';

const MOST_WIDTH = 128,
  MOST_DEPTH = 5,
  MOST_OPERATIONS = 20,
  MOST_LEAVES = 6;

/** A pointer is only compared, and any other type only chosen, so a few bits can stand for it. */
export const OTHER_BITS = 4;

export const widthOf = ({ scalar }: Type): number => (scalar.kind === TypeKind.Integer ? scalar.bits : OTHER_BITS);

/** How many inputs an instruction has, or 0 if the search does not know it. */
function arityOf(value: Value): number {
  const { op, operands, type } = value;
  if (!isLocal(value) || type.scalar.bits > MOST_WIDTH) return 0;
  switch (op) {
    case Op.Add:
    case Op.Sub:
    case Op.And:
    case Op.Or:
    case Op.Xor:
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return 2;
    case Op.Mul:
      return (constantIn(operands[1]) ?? Infinity) < 16 ? 2 : 0;
    case Op.Trunc:
    case Op.ZExt:
    case Op.SExt:
    case Op.ICmp:
      return operands[0].type.scalar.bits > MOST_WIDTH ? 0 : operands.length;
    case Op.Select:
      return value.flags === 0 ? 3 : 0;
    case Op.ExtractValue:
      return operands[0].op === Op.Call &&
        isPlainCall(operands[0] as Instruction) &&
        /^[su](?:add|sub)\.with/.test(String(operationOf(value))) &&
        operands[0].operands[0].type.scalar.bits <= MOST_WIDTH
        ? 2
        : 0;
    case Op.Call: {
      const name = intrinsicOf(value)?.name,
        width = type.scalar.bits;
      if (name === undefined || name === 'expect' || name.endsWith('shl.sat') || integerInputsOf(value)?.length !== operands.length - 1) {
        return 0;
      }
      const isOddFunnel = name.startsWith('fsh') && (width & (width - 1)) !== 0;
      return isOddFunnel || operands[0].type.scalar.bits > MOST_WIDTH ? 0 : operands.length - 1;
    }
    default:
      return 0;
  }
}

const isPlainCall = ({ call }: Instruction): boolean => call!.bundles.length === 0;

export const holderOfInputs = (value: Value): Value => (value.op === Op.ExtractValue ? value.operands[0] : value);

export const inputsIn = (value: Value): readonly Value[] => holderOfInputs(value).operands.slice(0, arityOf(value));

/** Whether an operation has so few results that they tell what its operand was like. */
function hasFewResults(value: Value): boolean {
  const { op, operands, type } = value;
  if (isShift(op)) {
    return isConstant(operands[0]) || (op !== Op.Shl && constantIn(operands[1]) === BigInt(type.scalar.bits - 1));
  }
  return op === Op.Call && String(operationOf(value as Instruction)).startsWith('ct');
}

/** Whether it is computed from nothing but booleans, signs, counts and shifted constants. */
function isOnFew(value: Value, depth = 0): boolean {
  const arity = depth < MOST_DEPTH - 1 ? arityOf(value) : 0;
  if (arity === 0 || hasFewResults(value)) return arity > 0;
  for (let i = 0; i < arity; i++) {
    const input = holderOfInputs(value).operands[i];
    if (!isConstant(input) && !(input.type.scalar.bits === 1 && value.type.scalar.bits > 1) && !isOnFew(input, depth + 1)) return false;
  }
  return true;
}

export interface Leaf {
  readonly value: Value;
  readonly width: number;
  readonly known: KnownBits;
  readonly range: Range;
  readonly mayBePoison: boolean;
  readonly mayBeUndef: boolean;
}

function leafOf(value: Value, facts: ValueFacts): Leaf {
  const width = widthOf(value.type),
    range = facts.range(value),
    isNonNull = range === undefined && facts.isNonZero(value);
  return {
    value,
    width,
    known: range === undefined ? KnownBits.unknown(width) : facts.bits(value),
    range: range ?? (isNonNull ? Range.single(width, 0n).complement() : Range.full(width)),
    mayBePoison: !isNeverPoison(value, facts),
    mayBeUndef: !isNeverUndef(value, facts),
  };
}

/** Such an operation adds no leaf and keeps bits in their places, so looking through it is cheap. */
const isLight = (value: Value, inputs: readonly Value[]): boolean =>
  value.op !== Op.Mul && !isShift(value.op) && value.op !== Op.Call && inputs.filter(input => numberIn(input) === undefined).length === 1;

export class Cone {
  /** Each after its inputs, so the root is last. */
  readonly operations: Instruction[] = [];
  readonly leaves: Leaf[] = [];
  readonly constants: Value[] = [];
  readonly inputs = new Map<Value, readonly Value[]>();

  /** `cuts` are leaves whatever they compute. */
  constructor(
    readonly root: Instruction,
    readonly facts: ValueFacts,
    cuts: readonly Value[] = [],
  ) {
    const uses = new Map<Value, number>(),
      opened = new Map<Value, readonly Value[]>();
    for (let level: Value[] = [root], depth = 0; depth < MOST_DEPTH + 1; depth++) {
      level = level.flatMap(value => {
        const inputs = cuts.includes(value) || opened.size === MOST_OPERATIONS ? [] : inputsIn(value);
        if (inputs.length > 0) opened.set(value, inputs);
        return inputs.filter(input => isLocal(input) && uses.set(input, (uses.get(input) ?? 0) + 1).get(input) === 1);
      });
    }
    const joins = new Map<Value, boolean>();
    const leadsToJoin = (value: Value): boolean =>
      joins.get(value) ??
      joins.set(value, opened.get(value)?.some(input => uses.get(input)! > 1 || leadsToJoin(input)) ?? false).get(value)!;
    const visit = (value: Value): void => {
      if (this.inputs.has(value) || this.constants.includes(value) || this.leaves.some(leaf => leaf.value === value)) return;
      const inputs = opened.get(value);
      if (
        inputs !== undefined &&
        (value === root || leadsToJoin(value) || (uses.get(value) === 1 && isLight(value, inputs)) || isOnFew(value))
      ) {
        inputs.forEach(visit);
        this.inputs.set(value, inputs);
        this.operations.push(value as Instruction);
      } else if (numberIn(value) !== undefined) {
        this.constants.push(value);
      } else {
        this.leaves.push(leafOf(value, facts));
      }
    };
    visit(root);
  }

  /** Pointers that are equal cannot stand for each other, so none may be both compared and chosen. */
  get isSearchable(): boolean {
    const isCompared = (value: Value): boolean =>
      !isZero(value) && this.operations.some(({ op, operands }) => op === Op.ICmp && operands.includes(value));
    const mixesPointers =
      this.root.type.scalar.kind === TypeKind.Pointer &&
      this.operations.some(
        value => value.op === Op.Select && value.type === this.root.type && [value, ...value.operands.slice(1)].some(isCompared),
      );
    return this.leaves.length <= MOST_LEAVES && !mixesPointers;
  }
}
