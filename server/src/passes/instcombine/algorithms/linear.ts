/** Collects like terms in sums of multiples. */
import { maskOf } from '../../../analysis/facts/known-bits';
import { integer } from '../../../ir/constants';
import { Flag, Op, isAddOrSub } from '../../../ir/opcodes';
import type { Type } from '../../../ir/types';
import { type Instruction, type Value, isLocal } from '../../../ir/values';
import { binary, complement, complemented, constantIn, withConstant } from '../build';
import { ifCheaper } from '../cost';

const MOST_OPERATIONS = 12;

export const mayBeLinear = (op: Op): boolean => isAddOrSub(op) || op === Op.Mul || op === Op.Shl || op === Op.Or || op === Op.Xor;

function isLinear(value: Value): value is Instruction {
  const { op, operands } = value;
  if (op === Op.Mul || op === Op.Shl) return (constantIn(operands[1]) ?? Infinity) < (op === Op.Shl ? value.type.scalar.bits : Infinity);
  return (
    op === Op.Add ||
    op === Op.Sub ||
    (op === Op.Or && ((value as Instruction).flags & Flag.Disjoint) !== 0) ||
    complemented(value) !== undefined
  );
}

class Sum {
  readonly factors = new Map<Value, bigint>();
  constant = 0n;
  operations = 0;
  hasOpenedShared = false;

  constructor(
    private readonly type: Type,
    private readonly opensShared: boolean,
  ) {}

  add(value: Value, factor: bigint): this {
    const bits = constantIn(value);
    if (bits !== undefined) {
      this.constant += bits * factor;
    } else if (
      isLinear(value) &&
      this.operations < MOST_OPERATIONS &&
      (this.operations === 0 || this.opensShared || value.useCount === 1)
    ) {
      this.hasOpenedShared ||= this.operations > 0 && value.useCount !== 1;
      this.operations++;
      this.open(value, factor);
    } else {
      this.factors.set(value, (this.factors.get(value) ?? 0n) + factor);
    }
    return this;
  }

  private open({ op, operands: { 0: a, 1: b } }: Instruction, factor: bigint): void {
    if (op === Op.Mul) this.add(a, factor * constantIn(b)!);
    else if (op === Op.Shl) this.add(a, factor << constantIn(b)!);
    else if (op === Op.Xor) this.add(a, -factor).constant -= factor;
    else this.add(a, factor).add(b, op === Op.Sub ? -factor : factor);
  }

  /** Terms with the same factor share one multiplication, and each value is used once. */
  build(): Value {
    const width = this.type.scalar.bits,
      groups = new Map<bigint, [added: Value[], taken: Value[]]>();
    for (const [value, unwrapped] of this.factors) {
      const factor = BigInt.asIntN(width, unwrapped),
        size = factor < 0n ? -factor : factor;
      if (factor !== 0n) (groups.get(size) ?? groups.set(size, [[], []]).get(size)!)[factor < 0n ? 1 : 0].push(value);
    }
    const [added, taken] = groups.get(1n) ?? [[], []],
      constant = BigInt.asUintN(width, this.constant);
    for (const [size, [plus, minus]] of groups) {
      if (size !== 1n) {
        added.push(
          plus.length > 0 ? withConstant(Op.Mul, difference(plus, minus), size) : withConstant(Op.Mul, difference(minus, []), -size),
        );
      }
    }
    if (added.length > 0) return constant === 0n ? difference(added, taken) : withConstant(Op.Add, difference(added, taken), constant);
    return constant === maskOf(width) && taken.length > 0
      ? complement(difference(taken, []))
      : difference([integer(this.type, constant)], taken);
  }
}

const difference = (added: readonly Value[], taken: readonly Value[]): Value =>
  taken.reduce(
    (sum, value) => binary(Op.Sub, sum, value),
    added.reduce((sum, value) => binary(Op.Add, sum, value)),
  );

export function withTermsCollected(instruction: Instruction): Value | undefined {
  if (!isLinear(instruction) || !instruction.operands.some(operand => isLocal(operand) && isLinear(operand))) return undefined;
  const whole = new Sum(instruction.type, true).add(instruction, 1n),
    result = ifCheaper(instruction, whole.build());
  if (result !== undefined || !whole.hasOpenedShared) return result;
  return ifCheaper(instruction, new Sum(instruction.type, false).add(instruction, 1n).build());
}
