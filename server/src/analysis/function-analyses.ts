import type { DataLayout } from '../ir/data-layout';
import type { FunctionBody } from '../ir/module';
import { Op } from '../ir/opcodes';
import { type Instruction, type Value, isLocal } from '../ir/values';
import { Aliasing } from './memory/aliasing';
import { hasHiddenEdges } from './memory/calls';
import { Conditions } from './facts/conditions';
import { Cycles } from './flow/cycles';
import { Dominators } from './flow/dominators';
import { MemorySSA } from './memory/memory-ssa';
import { Uses } from './flow/uses';
import type { Context } from './propagation/cells';
import { Solution } from './propagation/solver';

/** Whether a rewrite has taken the value out of its function. */
export const isErased = (value: Value): boolean => isLocal(value) && value.block === undefined && value.op !== Op.Argument;

/** The analyses of one function that several passes share, each made when it is first asked for. */
export class FunctionAnalyses {
  private cachedDominators: Dominators | undefined = undefined;
  private cachedUses: Uses | undefined = undefined;
  private cachedCycles: Cycles | undefined = undefined;
  private cachedAliasing: Aliasing | undefined = undefined;
  private cachedConditions: Conditions | undefined = undefined;
  private cachedMemory: MemorySSA | undefined = undefined;
  private cachedSolution: Solution | undefined = undefined;
  private context: Context | undefined = undefined;
  /** Counts the rewrites of the function, so that whoever keeps facts about its values can tell when to drop them. */
  revision = 0;
  private cachedHiddenEdges: boolean | undefined = undefined;
  /** Values with a lower id have their ids in the order of the text. */
  private readonly writtenCount: number;

  constructor(readonly body: FunctionBody) {
    this.writtenCount = body.values.length;
  }

  get layout(): DataLayout {
    return this.body.module.layout;
  }

  get dominators(): Dominators {
    return (this.cachedDominators ??= new Dominators(this.body));
  }

  /** The rewriter keeps these up to date. */
  get uses(): Uses {
    return (this.cachedUses ??= new Uses(this.body));
  }

  /** `setjmp` and coroutines come back along edges that the control-flow graph does not show. */
  get hasHiddenEdges(): boolean {
    return (this.cachedHiddenEdges ??= hasHiddenEdges(this.body));
  }

  get cycles(): Cycles {
    return (this.cachedCycles ??= new Cycles(this.dominators));
  }

  get aliasing(): Aliasing {
    return (this.cachedAliasing ??= new Aliasing(this));
  }

  get conditions(): Conditions {
    return (this.cachedConditions ??= new Conditions(this));
  }

  /** It does not know of accesses that a rewrite has inserted, until `refresh`. */
  get memory(): MemorySSA {
    return (this.cachedMemory ??= new MemorySSA(this));
  }

  /** What constant propagation knows, given what `setContext` has said of the other functions. */
  get solution(): Solution {
    return (this.cachedSolution ??= Solution.of(this, this.context));
  }

  /** Says what is known of the other functions. `solution` is the function's own in that context, where it is at hand. */
  setContext(context: Context | undefined, solution?: Solution): void {
    if (context !== this.context || solution !== undefined) this.cachedSolution = solution;
    this.context = context;
  }

  /** Whether `a` comes strictly before `b` in the block that both are in. */
  precedes(a: Instruction, b: Instruction): boolean {
    const start = a;
    // An inserted instruction counts as the written one that it leads up to.
    for (; a.id >= this.writtenCount && a !== b; a = a.next) if (a.next === undefined) return false;
    if (a === b) return start !== b;
    for (; b.id >= this.writtenCount; b = b.next) if (b.next === undefined) return true;
    return a.id < b.id;
  }

  /** These analyses stay true while rewrites are applied, but fresh ones know more. */
  refresh(): void {
    this.cachedAliasing = this.cachedConditions = this.cachedMemory = this.cachedSolution = this.cachedHiddenEdges = undefined;
    this.revision++;
  }

  /** Gives back the memory of what is cheap to compute again. */
  release(): void {
    this.cachedUses = undefined;
    this.forgetControlFlow();
  }

  forgetControlFlow(): void {
    this.cachedDominators = this.cachedCycles = undefined;
    this.refresh();
  }
}
