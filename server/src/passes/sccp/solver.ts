import { evaluate, inputsOf, isDefinite } from '../../analysis/evaluate';
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { table } from '../../analysis/tables';
import { integerIn, sameValue } from '../../ir/constants';
import { Op, isTerminator } from '../../ir/opcodes';
import { type Block, type Constant, type Instruction, type Value, isLocal } from '../../ir/values';

export const enum Extreme {
  /** No execution has been seen to compute it. */
  Unknown,
  /** It may have more than one value. */
  Overdefined,
}

/** A value only ever moves from unknown, through one constant, to overdefined. */
export type Lattice = Extreme | Constant;

export const constantIn = (lattice: Lattice): Constant | undefined => (typeof lattice === 'object' ? lattice : undefined);

const meet = (a: Lattice, b: Lattice): Lattice =>
  a === Extreme.Unknown ? b : b === Extreme.Unknown || (typeof a === 'object' && typeof b === 'object' && sameValue(a, b)) ? a : Extreme.Overdefined;

const ANY = 'any';

/** Sparse conditional constant propagation in one function, after Wegman and Zadeck. */
export class Solution {
  private readonly lattice: Lattice[];
  private readonly executable: boolean[];
  /** By block id, the one successor that it has been seen to take, or `ANY` once it may take any. */
  private readonly taken: (Block | typeof ANY | undefined)[];
  private readonly pendingBlocks: Block[] = [];
  private readonly pendingValues: Instruction[] = [];
  /** Blocks with phis that have gained a feasible edge. */
  private readonly pendingJoins = new Set<Block>();

  constructor(private readonly analyses: FunctionAnalyses) {
    const { body } = analyses;
    this.lattice = table<Lattice>(body.values.length, Extreme.Unknown).fill(Extreme.Overdefined, 0, body.arguments.length);
    this.executable = table(body.blocks.length, false);
    this.taken = table<Block | typeof ANY | undefined>(body.blocks.length, undefined);
    this.reach(body.blocks[0]);
    this.solve();
  }

  valueOf(value: Value): Lattice {
    return isLocal(value) ? this.lattice[value.id] ?? Extreme.Overdefined : isDefinite(value) ? value : Extreme.Overdefined;
  }

  isExecutable(block: Block): boolean {
    return this.executable[block.id];
  }

  /** The only way that a `br` or `switch` can go, if its condition decides that. */
  decidedTarget(terminator: Instruction): Block | undefined {
    const { op, operands, blocks } = terminator;
    if ((op !== Op.Br && op !== Op.Switch) || operands.length === 0) return undefined;
    const condition = constantIn(this.valueOf(operands[0]));
    if (condition?.op !== Op.Integer) return undefined;
    return op === Op.Br ? blocks[condition.bits === 1n ? 0 : 1] : blocks[Math.max(0, operands.indexOf(condition, 1))];
  }

  isFeasible(from: Block, to: Block): boolean {
    return this.taken[from.id] === ANY || this.taken[from.id] === to;
  }

  private solve(): void {
    const { pendingBlocks, pendingValues, pendingJoins } = this;
    const revisit = (user: Instruction, index: number): void => {
      if (!this.executable[user.block!.id]) return;
      if (user.op !== Op.Phi) this.visit(user);
      else if (this.isFeasible(user.blocks[index], user.block!)) this.lower(user, this.valueOf(user.operands[index]));
    };
    for (;;) {
      if (pendingValues.length > 0) {
        this.analyses.uses.forEach(pendingValues.pop()!, revisit);
      } else if (pendingBlocks.length > 0) {
        for (let instruction = pendingBlocks.pop()!.first; instruction !== undefined; instruction = instruction.next) this.visit(instruction);
      } else if (pendingJoins.size > 0) {
        // Last of all, so that a phi of many entries is walked once for many new edges.
        const joins = [...pendingJoins];
        pendingJoins.clear();
        for (const block of joins) for (let phi = block.first!; phi.op === Op.Phi; phi = phi.next!) this.visit(phi);
      } else {
        return;
      }
    }
  }

  private visit(instruction: Instruction): void {
    if (isTerminator(instruction.op)) this.visitTerminator(instruction);
    if (this.lattice[instruction.id] !== Extreme.Overdefined) this.lower(instruction, this.compute(instruction));
  }

  private lower(instruction: Instruction, towards: Lattice): void {
    const old = this.lattice[instruction.id], lowered = meet(old, towards);
    if (lowered === old) return;
    this.lattice[instruction.id] = lowered;
    if (instruction.useCount > 0) this.pendingValues.push(instruction);
  }

  private compute(instruction: Instruction): Lattice {
    const { op, operands } = instruction;
    if (op === Op.Phi) {
      return operands.reduce<Lattice>((sum, operand, i) => (this.isFeasible(instruction.blocks[i], instruction.block!) ? meet(sum, this.valueOf(operand)) : sum), Extreme.Unknown);
    }
    const inputs = op === Op.GetElementPtr ? undefined : inputsOf(instruction);
    if (inputs === undefined) return Extreme.Overdefined;
    let isOverdefined = false;
    for (let i = 0; i < inputs.length; i++) {
      const value = this.valueOf(inputs[i]);
      if (value === Extreme.Unknown) return value;
      isOverdefined ||= value === Extreme.Overdefined;
    }
    const computed = isOverdefined ? undefined : evaluate(instruction, inputs.map(input => this.valueOf(input) as Constant));
    return computed ?? this.computeFromSome(instruction);
  }

  /** Where one operand settles the result, whatever the others are. */
  private computeFromSome({ op, operands, type }: Instruction): Lattice {
    if (op === Op.Select) {
      const known = constantIn(this.valueOf(operands[0])), condition = known && integerIn(known);
      return condition === undefined ? meet(this.valueOf(operands[1]), this.valueOf(operands[2])) : this.valueOf(operands[condition.bits === 1n ? 1 : 2]);
    }
    if (op !== Op.And && op !== Op.Mul && op !== Op.Or) return Extreme.Overdefined;
    for (const operand of operands) {
      const known = constantIn(this.valueOf(operand)), bits = known && integerIn(known)?.bits;
      if (bits !== undefined && (op === Op.Or ? BigInt.asIntN(type.scalar.bits, bits) === -1n : bits === 0n)) return known!;
    }
    return Extreme.Overdefined;
  }

  private visitTerminator(terminator: Instruction): void {
    const block = terminator.block!, before = this.taken[block.id], { op, operands } = terminator;
    if (before === ANY || ((op === Op.Br || op === Op.Switch) && operands.length > 0 && this.valueOf(operands[0]) === Extreme.Unknown)) return;
    const target = this.decidedTarget(terminator);
    if (target !== undefined && target === before) return;
    this.taken[block.id] = target ?? ANY;
    if (target !== undefined) this.reach(target);
    else for (let i = terminator.blocks.length - 1; i >= 0; i--) this.reach(terminator.blocks[i]);
  }

  private reach(block: Block): void {
    if (!this.executable[block.id]) {
      this.executable[block.id] = true;
      this.pendingBlocks.push(block);
    } else if (block.first!.op === Op.Phi) {
      this.pendingJoins.add(block);
    }
  }
}
