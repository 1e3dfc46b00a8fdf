/** Inputs on which to try a candidate before it is proved. They are the same for every cone of one shape. */
import { maskOf } from '../../../../analysis/facts/known-bits';
import { modulusOf } from '../../../../analysis/facts/range';
import { Op, isShift } from '../../../../ir/opcodes';
import { type Instruction, type Value, isConstant } from '../../../../ir/values';
import { type Evaluator, type Lane, evaluatorOf, numberIn, operationOf } from '../lane-evaluator';
import { type Cone, OTHER_BITS, inputsIn, widthOf } from './cone';

/** A sample for each leaf. */
export type Assignment = Lane[];

export class Noise {
  private state = 0x2545f491;

  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  bits(width: number): bigint {
    let bits = 0n;
    for (let i = 0; i < width; i += 24) bits = (bits << 24n) | BigInt(this.below(1 << 24));
    return bits & maskOf(width);
  }
}

const COMPARES = /^[su](?:min|max|cmp|sub\.sat|sub\.with\.overflow)$/;

export class Samples {
  /** What each value of the cone is in each sample. The root is poison in none. */
  readonly columns = new Map<Value, Lane[]>();
  readonly noise = new Noise();
  count = 0;
  private readonly evaluators = new Map<Value, Evaluator>();
  private readonly leafIndices = new Map<Value, number>();

  constructor(private readonly cone: Cone) {
    cone.leaves.forEach(({ value }, index) => this.leafIndices.set(value, index));
    for (const operation of cone.operations)
      this.evaluators.set(operation, evaluatorOf(operation, cone.inputs.get(operation)!, OTHER_BITS));
    for (const value of [...this.leafIndices.keys(), ...cone.constants, ...cone.operations]) this.columns.set(value, []);
    // A result that has not been seen yet goes first, so that a wrong candidate fails at once.
    const seen = new Map<Lane, number>();
    const ranked = this.assignments().map(assignment => {
      const result = this.valueOf(cone.root, assignment);
      return { assignment, rank: seen.set(result, (seen.get(result) ?? 0) + 1).get(result)! };
    });
    for (const { assignment } of ranked.toSorted((a, b) => a.rank - b.rank)) this.add(assignment);
  }

  add(assignment: Assignment): void {
    const { cone, columns, count } = this;
    if (cone.leaves.some(({ range }, index) => assignment[index] !== undefined && !range.has(assignment[index]))) return;
    cone.leaves.forEach(({ value }, index) => (columns.get(value)![count] = assignment[index]));
    for (const constant of cone.constants) columns.get(constant)![count] = numberIn(constant);
    for (const operation of cone.operations) {
      const [a, b, c] = cone.inputs.get(operation)!;
      columns.get(operation)![count] = this.evaluators.get(operation)!(
        columns.get(a)![count],
        columns.get(b)?.[count],
        columns.get(c)?.[count],
      );
    }
    if (columns.get(cone.root)![count] !== undefined) this.count++;
  }

  /** Whether a tree of new instructions over the values of the cone gives what the root gives, in every sample. */
  agreesWith(candidate: Value): boolean {
    const reader = (value: Value | undefined): ((i: number) => Lane) => {
      const column = value && this.columns.get(value);
      if (value === undefined || column !== undefined) return i => column?.[i];
      if (isConstant(value)) return () => numberIn(value);
      const inputs = inputsIn(value),
        evaluate = evaluatorOf(value, inputs, OTHER_BITS),
        [a, b, c] = [0, 1, 2].map(i => reader(inputs[i]));
      return i => evaluate(a(i), b(i), c(i));
    };
    const read = reader(candidate),
      wanted = this.columns.get(this.cone.root)!;
    for (let i = this.count - 1; i >= 0; i--) if (read(i) !== wanted[i]) return false;
    return true;
  }

  private valueOf(value: Value | undefined, assignment: Assignment, known = new Map<Value, Lane>()): Lane {
    const inputs = value && this.cone.inputs.get(value);
    if (value === undefined || inputs === undefined) {
      return value && (this.leafIndices.has(value) ? assignment[this.leafIndices.get(value)!] : numberIn(value));
    }
    if (!known.has(value)) {
      const [a, b, c] = inputs.map(input => this.valueOf(input, assignment, known));
      known.set(value, this.evaluators.get(value)!(a, b, c));
    }
    return known.get(value);
  }

  /** Random values, values at the ends of the range, and values on each side of each comparison. */
  private assignments(): Assignment[] {
    const { cone, noise } = this,
      assignments: Assignment[] = [];
    const edge = (width: number, which: number): bigint => [0n, -1n, modulusOf(width - 1), maskOf(width - 1), 1n][which];
    const comparisons = cone.operations.filter(operation => operation.op === Op.ICmp || COMPARES.test(String(operationOf(operation))));
    const shifts = cone.operations.filter(({ op, operands }) => isShift(op) && !isConstant(operands[1]));
    const add = (adjust: (assignment: Assignment) => void): void => {
      const assignment = cone.leaves.map(
        ({ width, known, range }) =>
          ((range.isFull ? noise.bits(width) : (range.lower + (noise.bits(width) % range.size)) & maskOf(width)) & known.possible) |
          known.ones,
      );
      for (const {
        operands: [, amount],
      } of shifts)
        this.steer(amount, BigInt(noise.below(widthOf(amount.type))), assignment);
      adjust(assignment);
      assignments.push(assignment);
    };
    const approach = (comparison: Instruction, distance: bigint, assignment: Assignment): void => {
      const [a, b] = cone.inputs.get(comparison)!,
        [moved, fixed] = isConstant(a) ? [b, a] : [a, b];
      this.steer(moved, (this.valueOf(fixed, assignment) ?? 0n) + distance, assignment);
    };
    for (let i = 0; i < 4; i++) add(() => {});
    for (let i = 0; i < 8; i++) {
      add(assignment =>
        cone.leaves.forEach(
          ({ value, width }) => (i < 5 || noise.below(2)) && this.steer(value, edge(width, i < 2 ? i : noise.below(5)), assignment),
        ),
      );
    }
    for (const comparison of comparisons) {
      for (const distance of [0n, 1n, -1n]) add(assignment => approach(comparison, distance, assignment));
      const [left] = cone.inputs.get(comparison)!;
      for (let i = left.op === Op.Add ? 0 : 2; i < 2; i++) add(assignment => this.steer(left, edge(widthOf(left.type), i), assignment));
    }
    for (let i = comparisons.length > 1 ? 0 : 6; i < 6; i++) {
      add(assignment => comparisons.forEach(comparison => approach(comparison, i < 3 ? 0n : BigInt(noise.below(3) - 1), assignment)));
    }
    return assignments;
  }

  /** Changes a leaf so that `value` may come out as wanted. */
  private steer(value: Value, unwrapped: bigint, assignment: Assignment): void {
    const width = widthOf(value.type),
      wanted = unwrapped & maskOf(width),
      index = this.leafIndices.get(value);
    const inputs = this.cone.inputs.get(value);
    if (index !== undefined) assignment[index] = (wanted & this.cone.leaves[index].known.possible) | this.cone.leaves[index].known.ones;
    if (inputs === undefined) return;
    const { op } = value,
      side = op === Op.Select ? 1 + this.noise.below(2) : isConstant(inputs[0]) && inputs.length > 1 ? 1 : 0;
    const moved = inputs[side];
    const now = this.valueOf(moved, assignment) ?? 0n,
      other = this.valueOf(inputs[1 - side], assignment) ?? 0n,
      by = other % BigInt(width);
    const within = (mask: bigint, bits: bigint): bigint => (now & ~mask) | (bits & mask),
      small = wanted % BigInt(width + 1);
    const input = (): bigint => {
      switch (operationOf(value as Instruction)) {
        case Op.Add:
          return wanted - other;
        case Op.Sub:
          return side === 0 ? wanted + other : other - wanted;
        case Op.Xor:
          return wanted ^ other;
        case Op.And:
          return within(other, wanted);
        case Op.Or:
          return within(~other, wanted);
        case Op.Trunc:
          return within(maskOf(width), wanted);
        case Op.Shl:
          return side === 0 ? within(maskOf(width) >> by, wanted >> by) : now;
        case Op.LShr:
        case Op.AShr:
          return side === 0 ? within(-1n << by, wanted << by) : now;
        case 'ctpop':
          return (1n << small) - 1n;
        case 'cttz':
          return 1n << small;
        case 'ctlz':
          return modulusOf(width - 1) >> small;
        default:
          return wanted;
      }
    };
    this.steer(moved, input(), assignment);
  }
}
