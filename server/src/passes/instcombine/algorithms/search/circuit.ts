/** Integer operations on words whose bits are decision diagrams. */
import { tabulate } from '../../../../analysis/tables';
import { Flag, Op, Outcome } from '../../../../ir/opcodes';
import type { Instruction } from '../../../../ir/values';
import { operationOf } from '../lane-evaluator';
import { widthOf } from './cone';
import { type Diagram, type Diagrams, FALSE, TRUE } from './diagrams';

/** The lowest bit first. */
export type Bits = readonly Diagram[];

export interface Word {
  readonly bits: Bits;
  readonly poison: Diagram;
}

export const constantBits = (width: number, value: bigint | number): Bits =>
  tabulate(width, i => Number((BigInt(value) >> BigInt(i)) & 1n));

const extended = (a: Bits, width: number, isSigned: boolean): Bits => tabulate(width, i => a[i] ?? (isSigned ? a.at(-1)! : FALSE));

export class Circuit {
  constructor(private readonly logic: Diagrams) {}

  /** `a + b`, or `a - b`. */
  sum(a: Bits, b: Bits, subtracts = false): Bits {
    const { logic } = this;
    let carry = subtracts ? TRUE : FALSE;
    return a.map((bit, i) => {
      const differs = logic.xor(bit, subtracts ? logic.not(b[i]) : b[i]),
        result = logic.xor(differs, carry);
      carry = logic.choose(differs, carry, bit);
      return result;
    });
  }

  less(a: Bits, b: Bits, isSigned = false): Diagram {
    return a.reduce(
      (isLess, bit, i) => this.logic.choose(this.logic.xor(bit, b[i]), isSigned && i === a.length - 1 ? bit : b[i], isLess),
      FALSE,
    );
  }

  differ(a: Bits, b: Bits): Diagram {
    return a.reduce((any, bit, i) => this.logic.or(this.logic.xor(bit, b[i]), any), FALSE);
  }

  apply(instruction: Instruction, inputs: readonly Word[]): Word {
    const { logic } = this,
      [a, b, c] = inputs.map(({ bits }) => bits);
    if (instruction.op === Op.Select) {
      return { bits: this.choose(a[0], b, c), poison: logic.or(inputs[0].poison, logic.choose(a[0], inputs[1].poison, inputs[2].poison)) };
    }
    const poisons = inputs.map(({ poison }) => poison),
      bits = this.compute(instruction, a, b, c, poisons);
    return { bits, poison: poisons.reduce((any, one) => logic.or(any, one)) };
  }

  private choose(condition: Diagram, a: Bits, b: Bits): Bits {
    return a.map((bit, i) => this.logic.choose(condition, bit, b[i]));
  }

  private any(a: Bits): Diagram {
    return a.reduce((any, bit) => this.logic.or(bit, any), FALSE);
  }

  private exceeds(wide: Bits, width: number, isSigned: boolean): Diagram {
    return this.differ(wide, extended(wide.slice(0, width), wide.length, isSigned));
  }

  /** An `add`, `sub` or `mul` by a constant below 16, in a type so wide that it cannot wrap. */
  private unwrapped(op: Op, a: Bits, b: Bits, isSigned: boolean): Bits {
    const width = a.length + (op === Op.Mul ? 5 : 1),
      x = extended(a, width, isSigned),
      y = extended(b, width, isSigned);
    if (op !== Op.Mul) return this.sum(x, y, op === Op.Sub);
    return y.reduce<Bits>(
      (total, bit, by) =>
        bit === TRUE
          ? this.sum(
              total,
              tabulate(width, i => x[i - by] ?? FALSE),
            )
          : total,
      constantBits(width, 0),
    );
  }

  /** `move` shifts by a constant. Amounts of `width` and more give anything. */
  private shifted(a: Bits, amount: Bits, width: number, move: (bits: Bits, by: number) => Bits): Bits {
    return amount.reduce((bits, bit, i) => (2 ** i < width && bit !== FALSE ? this.choose(bit, move(bits, 2 ** i), bits) : bits), a);
  }

  private shift(op: Op, a: Bits, amount: Bits): Bits {
    return this.shifted(a, amount, a.length, (bits, by) =>
      bits.map((_, i) => bits[op === Op.Shl ? i - by : i + by] ?? (op === Op.AShr ? bits.at(-1)! : FALSE)),
    );
  }

  /** The number of zeros before the first one. */
  private zeros(a: Bits): Bits {
    return a.reduceRight((count, bit, i) => this.choose(bit, constantBits(a.length, i), count), constantBits(a.length, a.length));
  }

  /** Adds to `poisons` the conditions under which the instruction itself gives poison. */
  private compute(instruction: Instruction, a: Bits, b: Bits, c: Bits, poisons: Diagram[]): Bits {
    const { logic } = this,
      { flags, predicate } = instruction,
      operation = operationOf(instruction),
      width = widthOf(instruction.type);
    const isSigned = typeof operation === 'string' && operation[0] === 's',
      sign = a.at(-1)!;
    const poisonIf = (flag: Flag, condition: () => Diagram): unknown => flags & flag && poisons.push(condition());
    switch (operation) {
      case Op.And:
        return a.map((bit, i) => logic.and(bit, b[i]));
      case Op.Xor:
        return a.map((bit, i) => logic.xor(bit, b[i]));
      case Op.Or:
        poisonIf(Flag.Disjoint, () => this.any(a.map((bit, i) => logic.and(bit, b[i]))));
        return a.map((bit, i) => logic.or(bit, b[i]));
      case Op.Add:
      case Op.Sub:
      case Op.Mul:
        poisonIf(Flag.Nuw, () => this.exceeds(this.unwrapped(operation, a, b, false), width, false));
        poisonIf(Flag.Nsw, () => this.exceeds(this.unwrapped(operation, a, b, true), width, true));
        return this.unwrapped(operation, a, b, false).slice(0, width);
      case Op.Shl:
      case Op.LShr:
      case Op.AShr: {
        const result = this.shift(operation, a, b);
        poisons.push(logic.not(this.less(b, constantBits(width, width))));
        poisonIf(Flag.Nuw, () => this.differ(this.shift(Op.LShr, result, b), a));
        poisonIf(Flag.Nsw, () => this.differ(this.shift(Op.AShr, result, b), a));
        poisonIf(Flag.Exact, () => this.differ(this.shift(Op.Shl, result, b), a));
        return result;
      }
      case Op.Trunc:
      case Op.ZExt:
      case Op.SExt:
        poisonIf(Flag.Nuw, () => this.exceeds(a, width, false));
        poisonIf(Flag.Nsw, () => this.exceeds(a, width, true));
        poisonIf(Flag.NNeg, () => sign);
        return extended(a, width, operation === Op.SExt);
      case Op.ICmp: {
        poisonIf(Flag.SameSign, () => logic.xor(sign, b.at(-1)!));
        const on = (outcome: Outcome): Diagram => (predicate & outcome ? TRUE : FALSE);
        const ifUnequal =
          on(Outcome.Less) === on(Outcome.Greater)
            ? on(Outcome.Less)
            : logic.choose(this.less(a, b, on(Outcome.Signed) === TRUE), on(Outcome.Less), on(Outcome.Greater));
        return [logic.choose(this.differ(a, b), ifUnequal, on(Outcome.Equal))];
      }
      case 'umin':
      case 'smin':
        return this.choose(this.less(a, b, isSigned), a, b);
      case 'umax':
      case 'smax':
        return this.choose(this.less(a, b, isSigned), b, a);
      case 'ucmp':
      case 'scmp':
        return tabulate(width, i => (i === 0 ? this.differ(a, b) : this.less(a, b, isSigned)));
      case 'abs':
        poisons.push(logic.and(b[0], logic.and(sign, logic.not(this.any(a.slice(0, -1))))));
        return this.choose(sign, this.sum(constantBits(width, 0), a, true), a);
      case 'ctlz':
      case 'cttz':
        poisons.push(logic.and(b[0], logic.not(this.any(a))));
        return this.zeros(operation === 'cttz' ? a : a.toReversed());
      case 'ctpop':
        return extended(
          a.reduce<Bits>((count, bit) => this.sum(count, extended([bit], 8, false)), constantBits(8, 0)),
          width,
          false,
        );
      case 'bitreverse':
        return a.toReversed();
      case 'bswap':
        return tabulate(width, i => a[width - 8 - (i & ~7) + (i & 7)]);
      case 'fshl':
        return this.shifted([...b, ...a], c, width, (bits, by) => bits.map((_, i) => bits[i - by] ?? FALSE)).slice(width);
      case 'fshr':
        return this.shifted([...b, ...a], c, width, (bits, by) => bits.map((_, i) => bits[i + by] ?? FALSE)).slice(0, width);
    }
    // What is left saturates, or reports overflow.
    const subtracts = String(operation).includes('sub'),
      wide = this.unwrapped(subtracts ? Op.Sub : Op.Add, a, b, isSigned);
    const overflows = this.exceeds(wide, a.length, isSigned),
      wrapped = wide.slice(0, -1);
    if (instruction.op === Op.ExtractValue) return instruction.detail!.indices[0] === 0 ? wrapped : [overflows];
    return this.choose(
      overflows,
      tabulate(width, i => (!isSigned ? Number(!subtracts) : i === width - 1 ? sign : logic.not(sign))),
      wrapped,
    );
  }
}
