/** What the lints know of one function, and the mistakes that they have found in it. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { CallTrait, intrinsicOf, targetOf, traitsOfCall } from '../analysis/memory/effects';
import { type SeenValue, valueSeenBy } from '../analysis/memory/contents';
import type { Base, Term } from '../analysis/memory/pointers';
import type { Promotion } from '../analysis/memory/promotion';
import type { Range } from '../analysis/facts/range';
import { type Lattice, OVERDEFINED, State, hasRange, ofConstant } from '../analysis/facts/lattice';
import type { Solution } from '../analysis/propagation/solver';
import { isZero } from '../ir/constants';
import type { FunctionBody } from '../ir/module';
import { Op, isCall } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Constant, type Global, type Instruction, type Value, calleeOf, isLocal } from '../ir/values';
import type { CalleeSummary, Summaries } from './callee-summary';
import { isGuarded } from './guards';
import { knownFunctionOf } from './library';
import type { Mistake } from './mistake';
import { RunningCode } from './running-code';

/** Where a pointer points, seen through the variables in allocas. */
export interface Target {
  readonly object: Value;
  /** The same, unless the object is a constant that this value of the function is known to be. */
  readonly origin: Value;
  readonly offset: number;
  readonly terms: readonly Term[];
}

/** How many variables a pointer is followed through. */
const MOST_STEPS = 8;

const always = (): boolean => true;

export class Inspection {
  readonly body: FunctionBody;
  /** An instruction has at most one: the first that is found. */
  mistakes: Map<Instruction, Mistake> | undefined = undefined;
  readonly running: RunningCode | undefined;
  /** Undefined where no load is from a variable. */
  private readonly promotion: Promotion | undefined;
  private storedBases: Set<Base> | undefined = undefined;
  private seen: Map<Value, SeenValue | undefined> | undefined = undefined;

  /** Without a solution, only the constants that stand in the text are known. */
  constructor(
    readonly analyses: FunctionAnalyses,
    readonly solution?: Solution,
    private readonly summaries?: Summaries,
  ) {
    this.body = analyses.body;
    this.promotion = solution?.promotion.isEmpty ? undefined : solution?.promotion;
    this.running = solution && new RunningCode(analyses, solution, this);
  }

  report(mistake: Mistake): void {
    if (!(this.mistakes ??= new Map()).has(mistake.instruction)) this.mistakes.set(mistake.instruction, mistake);
  }

  /** The value that a load from a variable gives; any other value itself. */
  resolve(value: Value): Value {
    return value.op === Op.Load && this.promotion !== undefined ? this.promotion.resolve(value) : value;
  }

  /** Call for each store, other than to a variable, before the loads that it may reach. */
  noteStore({ operands }: Instruction): void {
    const value = this.resolve(operands[0]);
    // Only a constant, or the address of an object that is known, can show up a mistake.
    if (value.type.kind === TypeKind.Pointer ? value.op !== Op.Load && value.op !== Op.Argument : value.op === Op.Integer)
      (this.storedBases ??= new Set()).add(this.analyses.aliasing.addresses.of(operands[1]).base);
  }

  /** What a load gives from memory that is no variable. The search is costly, so it is made only after a store that matters. */
  seenBy(load: Value): SeenValue | undefined {
    const { analyses, storedBases } = this;
    if (storedBases === undefined || load.op !== Op.Load || this.resolve(load) !== load) return undefined;
    if (!storedBases.has(analyses.aliasing.addresses.of(load.operands[0]).base)) return undefined;
    if (!(this.seen ??= new Map()).has(load)) {
      const seen = valueSeenBy(load as Instruction, analyses);
      this.seen.set(load, seen?.value.type === load.type ? seen : undefined);
    }
    return this.seen.get(load);
  }

  /**
   * What a load from other memory than a variable, or a call, merely passes on. Constant propagation does not see that, so
   * it cannot have decided a check of the same memory or call. Such a value counts only where no such check may guard it.
   */
  passedOn(value: Value, place: Instruction): { readonly value: Value; readonly offset: number } | undefined {
    const isLoad = value.op === Op.Load,
      returned = !isLoad && isCall(value.op) ? this.summaryOf(value as Instruction)?.returned : undefined,
      seen = isLoad ? this.seenBy(value) : undefined;
    if (returned === undefined && seen === undefined) return undefined;
    if (isGuarded(place, seen?.writes[0]?.block ?? this.body.blocks[0], this, always) !== false) return undefined;
    return { value: seen?.value ?? value.operands[returned!.index], offset: returned?.offset ?? 0 };
  }

  numberBehind(value: Value, place: Instruction): Value {
    return this.passedOn(this.resolve(value), place)?.value ?? value;
  }

  /** A value that may be `undef` is known to be nothing in particular. */
  stateAt(value: Value, place: Instruction): Lattice {
    const state = !isLocal(value) ? ofConstant(value) : (this.solution?.valueAt(this.resolve(value), place) ?? OVERDEFINED);
    return state.mayBeUndef || state.state === State.Unknown ? OVERDEFINED : state;
  }

  constantAt(value: Value, place: Instruction): Constant | undefined {
    return isLocal(value) ? this.stateAt(value, place).constant : value;
  }

  rangeAt(value: Value, place: Instruction): Range | undefined {
    return hasRange(value.type) ? this.stateAt(this.numberBehind(value, place), place).rangeIn(value.type) : undefined;
  }

  targetOf(pointer: Value, place: Instruction): Target {
    const { addresses } = this.analyses.aliasing,
      first = addresses.of(pointer);
    let { object, offset } = first,
      { terms } = first.base,
      origin = object;
    for (let step = 0; step < MOST_STEPS && object.op !== Op.Alloca && object.op < Op.Global; step++) {
      const isMerge = object.op === Op.Phi || object.op === Op.Select,
        passed = isMerge || object.op === Op.Argument ? undefined : this.passedOn(object, place);
      if (passed !== undefined) offset += passed.offset;
      const source = passed?.value ?? this.resolve(object),
        sole = isMerge ? this.soleEntry(object as Instruction) : undefined,
        inner = source !== object ? source : (sole ?? this.stateAt(object, place).constant);
      if (inner === undefined) break;
      // The phi of a variable is not among the function's values, so `addresses` has no place for it.
      if (inner.op === Op.Phi) {
        origin = object = inner;
        continue;
      }
      const address = addresses.of(inner);
      if (source !== object || isLocal(inner)) origin = address.object;
      object = address.object;
      offset += address.offset;
      if (address.base.terms.length > 0) terms = terms.length === 0 ? address.base.terms : [...address.base.terms, ...terms];
    }
    return { object, origin, offset, terms };
  }

  /** What is known of the callee, if it is a function of this file. */
  summaryOf(call: Instruction): CalleeSummary | undefined {
    return this.summaries !== undefined && targetOf(call)?.isDefined ? this.summaries(calleeOf(call) as Global) : undefined;
  }

  neverReturns(call: Instruction): boolean {
    const intrinsic = intrinsicOf(call);
    if (intrinsic !== undefined) return intrinsic.name === 'assume' && isZero(call.operands[0]);
    // The author of a function that breaks this promise is told so there.
    return (
      (traitsOfCall(call) & CallTrait.NoReturn) !== 0 || (this.summaryOf(call) ?? knownFunctionOf(call, this.body))?.neverReturns === true
    );
  }

  /** The operand of a phi or select that has no other to choose. */
  private soleEntry(merge: Instruction): Value | undefined {
    const { op, operands, blocks, block } = merge;
    if (op === Op.Select) {
      const condition = this.constantAt(operands[0], merge);
      return condition?.op === Op.Integer ? operands[isZero(condition) ? 2 : 1] : undefined;
    }
    if (this.running === undefined || operands.length > MOST_STEPS) return undefined;
    let sole: Value | undefined;
    for (let i = 0; i < operands.length; i++) {
      if (operands[i] === merge || operands[i] === sole || !this.running.takes(blocks[i], block!)) continue;
      if (sole !== undefined) return undefined;
      sole = operands[i];
    }
    return sole;
  }
}
