/** Memory that was never written, `undef` and poison, where they reach a place that needs a real value. */
import { intrinsicOf } from '../analysis/memory/effects';
import { UNDEF } from '../analysis/facts/lattice';
import { maskOf } from '../analysis/facts/known-bits';
import { Range } from '../analysis/facts/range';
import { tabulate } from '../analysis/tables';
import { lineOf } from '../analysis/wording';
import { isUndefined } from '../ir/constants';
import { IntrinsicKind } from '../ir/intrinsics';
import { Flag, OP_COUNT, Op, isDivision, isEquality } from '../ir/opcodes';
import { type Type, TypeKind } from '../ir/types';
import { type Constant, type Instruction, type Value, isLocal } from '../ir/values';
import { allocationOf } from './addresses';
import { runningWritesOf } from './causes';
import { isGuardedBy } from './guards';
import type { Inspection } from './inspection';
import { describeObject, nameOf, undefinedBehaviour } from './words';

/** Where a value must be defined: how to say that it gets there, and what may come of it. */
export interface Sink {
  readonly reaches: string;
  readonly consequence: string;
}

export const CONDITION: Sink = { reaches: 'decides the branch', consequence: 'the optimiser may take either way, or neither' };
export const CONDITION_IN_CALLEE: Sink = { ...CONDITION, reaches: 'decides a branch in the function that is called' };
export const ADDRESS: Sink = { reaches: 'is used as an address', consequence: 'the optimiser may delete that code' };
export const DIVISOR: Sink = { reaches: 'is used as a divisor', consequence: 'the optimiser may take it for zero, and delete that code' };
export const NOUNDEF: Sink = { reaches: 'goes where `noundef` promises a real value', consequence: 'the optimiser may delete that code' };

/** The bits of a value that have no defined value, and why. */
interface Undefined {
  readonly bits: bigint;
  /** The load of memory that was never written, or the `undef` or `poison` in the text. */
  readonly origin: Value;
  /** The origin reads a variable that a loop only ever updates from its own old value. */
  readonly isCarried?: boolean;
}

/** How many values are looked at for one question. */
const MOST_STEPS = 48;
const WIDEST = 128;

const widthOf = ({ kind, bits }: Type): number =>
  kind === TypeKind.Pointer ? 64 : (kind === TypeKind.Integer || kind === TypeKind.Float) && bits <= WIDEST ? bits : 0;
const allBitsOf = (type: Type): bigint => maskOf(widthOf(type));

export class UndefinedValues {
  /** Few functions have any, and the others need not be searched. */
  private mayHaveAny = false;
  private unwritten: Set<Instruction> | undefined = undefined;
  private steps = 0;
  /** The phis that are being followed, which are taken to be undefined meanwhile. */
  private readonly assumed: Instruction[] = [];

  constructor(private readonly inspection: Inspection) {
    const { phis } = inspection.solution!.promotion;
    for (let i = 0; i < phis.length && !this.mayHaveAny; i++) this.mayHaveAny = phis[i].operands.some(isUndefined);
  }

  /** Call for each load and computation, before its uses. */
  pass(instruction: Instruction): void {
    if (this.mayHaveAny) return;
    const { op, operands } = instruction;
    if (op === Op.Load) {
      this.mayHaveAny = this.inspection.solution!.valueOf(instruction) === UNDEF;
    } else {
      const first = operands[0].op,
        last = operands[operands.length - 1].op;
      this.mayHaveAny = first === Op.Undef || first === Op.Poison || last === Op.Undef || last === Op.Poison;
    }
  }

  /** For a load that is not from a variable. */
  noteUnwritten(load: Instruction): void {
    (this.unwritten ??= new Set()).add(load);
    this.mayHaveAny = true;
  }

  mayBeUndefined(value: Value): boolean {
    return this.mayHaveAny || value.op === Op.Undef || value.op === Op.Poison;
  }

  check(value: Value, place: Instruction, sink: Sink): void {
    if (!this.mayBeUndefined(value)) return;
    this.steps = MOST_STEPS;
    const found = this.undefinedIn(value);
    if (found !== undefined) this.report(value, found, place, sink);
  }

  private report(value: Value, { origin, isCarried }: Undefined, place: Instruction, sink: Sink): void {
    const { inspection } = this;
    if (!isLocal(origin)) {
      const what = (): string => (origin === value ? nameOf(value) : `${nameOf(value)}, which comes from ${nameOf(origin)},`);
      return inspection.report({
        rule: 'undefined-value',
        instruction: place,
        focus: value,
        evidence: isLocal(value) ? [{ instruction: value, note: 'computed here' }] : [],
        message: () => `${what()} ${sink.reaches}. ${undefinedBehaviour(sink.consequence)}`,
      });
    }
    const { object } = inspection.targetOf(origin.operands[0], origin),
      missing = isCarried ? 'which has no value before the loop' : 'but nothing has been stored there';
    // A tag or a count in the same object may say that this part is not in use.
    if (isGuardedBy(object, place, inspection)) return;
    inspection.report({
      rule: 'uninitialised',
      instruction: origin,
      focus: origin.operands[0],
      object,
      evidence: [...allocationOf(object), ...(place === origin ? [] : [{ instruction: place, note: 'the value is used here' }])],
      message: () =>
        `This \`load\` reads from ${describeObject(object)}, ${missing}. The value ${sink.reaches}` +
        `${place === origin ? '' : ` on ${lineOf(place)}`}. ${undefinedBehaviour(sink.consequence)}`,
    });
  }

  private undefinedIn(value: Value): Undefined | undefined {
    if (--this.steps < 0) return undefined;
    // A vector or an aggregate is defined or not part by part.
    if (!isLocal(value)) return isUndefined(value) ? { bits: allBitsOf(value.type) || 1n, origin: value } : undefined;
    if (widthOf(value.type) === 0) return undefined;
    if (value.op === Op.Load) return this.undefinedInLoad(value);
    if (value.op === Op.Phi) return this.undefinedInPhi(value);
    const returned = value.call === undefined ? undefined : this.inspection.summaryOf(value)?.returned;
    if (returned !== undefined) return this.undefinedIn(value.operands[returned.index]);
    const { operands } = value;
    for (let i = 0; i < operands.length && passesOn(value, i); i++) {
      const input = widthOf(operands[i].type) === 0 ? undefined : this.undefinedIn(operands[i]),
        bits = input && this.bitsAfter(value, i, input);
      if (bits) return { ...input!, bits };
    }
    return undefined;
  }

  private undefinedInLoad(load: Instruction): Undefined | undefined {
    const { inspection } = this,
      source = inspection.resolve(load),
      bits = allBitsOf(load.type);
    if (load.flags & Flag.Volatile) return undefined;
    if (source === load) return this.unwritten?.has(load) ? { bits, origin: load } : undefined;
    const found = this.undefinedIn(source);
    if (found === undefined || (isLocal(found.origin) && found.origin.op === Op.Load)) return found;
    // The source says only that the value is undefined. The stores tell a variable without a value from a copy of one.
    const writes = runningWritesOf(load, inspection);
    if (writes.some(write => write.op === Op.Alloca || intrinsicOf(write)?.kind === IntrinsicKind.Lifetime))
      return { bits: found.bits, origin: load, isCarried: writes.some(({ op }) => op === Op.Store) && found.origin.op === Op.Phi };
    const [store] = writes;
    return store?.op === Op.Store && store.operands[0].type === load.type ? this.undefinedIn(store.operands[0]) : undefined;
  }

  private undefinedInPhi(phi: Instruction): Undefined | undefined {
    const { assumed, inspection } = this,
      { operands, blocks } = phi,
      bits = allBitsOf(phi.type);
    if (assumed.includes(phi)) return { bits, origin: phi };
    let found: Undefined | undefined;
    assumed.push(phi);
    for (let i = 0; i < operands.length && inspection.running !== undefined; i++) {
      if (!inspection.running.takes(blocks[i], phi.block!)) continue;
      const entry = this.undefinedIn(operands[i]);
      if (entry?.bits !== bits) {
        found = undefined;
        break;
      }
      if (found === undefined || rankOf(entry.origin) > rankOf(found.origin)) found = entry;
    }
    assumed.pop();
    return found;
  }

  /** The undefined bits of a result, given those of one operand. */
  private bitsAfter(instruction: Instruction, index: number, { bits, origin }: Undefined): bigint {
    const { op, operands, type } = instruction,
      all = allBitsOf(type);
    if (origin.op === Op.Poison) return all;
    const other = operands.length === 2 ? operands[1 - index] : undefined,
      constant = other && this.inspection.constantAt(other, instruction),
      number = constant?.op === Op.Integer ? (constant as Constant).bits : undefined;
    switch (op) {
      case Op.Trunc:
      case Op.ZExt:
      case Op.BitCast:
      case Op.PtrToInt:
      case Op.IntToPtr:
      case Op.Add:
        return bits & all;
      case Op.SExt:
        return bits === allBitsOf(operands[0].type) ? all : bits;
      case Op.And:
        return bits & (number ?? 0n);
      case Op.Mul:
        return number ? (bits * (number & -number)) & all : 0n;
      case Op.Shl:
      case Op.LShr:
      case Op.AShr:
        return number === undefined || number >= type.bits || index > 0 ? 0n : (op === Op.Shl ? bits << number : bits >> number) & all;
      case Op.Sub:
      case Op.Xor:
        // Front ends clear a register by taking it from itself.
        return this.inspection.resolve(operands[0]) === this.inspection.resolve(operands[1]) ? 0n : bits;
      case Op.ICmp:
        return number !== undefined && isDecided(instruction, index, bits, number) ? 0n : all;
      case Op.Or:
        return 0n;
      case Op.UDiv:
      case Op.SDiv:
      case Op.URem:
      case Op.SRem:
        // Only the lowest bit is sure to depend on the dividend.
        return bits === all && number !== undefined && number > 1n ? 1n : 0n;
      default:
        return all;
    }
  }
}

/** Whether a comparison with `number` may come out the same whatever the undefined `bits` of its operand `index` are. */
function isDecided({ operands, predicate }: Instruction, index: number, bits: bigint, number: bigint): boolean {
  if (isEquality(predicate) && (number & ~bits) !== 0n) return true;
  const operand = operands[index],
    width = operand.type.bits,
    half = operand.op === Op.SExt ? 1n << BigInt(operand.operands[0].type.bits - 1) : undefined;
  const possible = half === undefined ? Range.between(width, 0n, bits) : Range.between(width, -half, half - 1n),
    constant = Range.single(width, number);
  return (index === 0 ? possible.compare(predicate, constant) : constant.compare(predicate, possible)) !== undefined;
}

/** Which of a phi's origins says the most: a load, then a constant, then another phi. */
const rankOf = ({ op }: Value): number => (op === Op.Load ? 2 : op === Op.Phi ? 0 : 1);

// prettier-ignore
const PASSES_ON: readonly Op[] = [
  Op.Add, Op.Sub, Op.Mul, Op.And, Op.Or, Op.Xor, Op.Shl, Op.LShr, Op.AShr, Op.FNeg, Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.ICmp, Op.FCmp,
  Op.Trunc, Op.ZExt, Op.SExt, Op.FPTrunc, Op.FPExt, Op.FPToSI, Op.FPToUI, Op.SIToFP, Op.UIToFP, Op.PtrToInt, Op.IntToPtr, Op.BitCast,
  Op.GetElementPtr, Op.UDiv, Op.SDiv, Op.URem, Op.SRem,
];
const PASSES_ON_BY_OPCODE = tabulate(OP_COUNT, op => PASSES_ON.includes(op));

/** Whether the result can be undefined because this operand is. */
const passesOn = ({ op }: Instruction, index: number): boolean => PASSES_ON_BY_OPCODE[op] && (index === 0 || !isDivision(op));
