/**
 * Turns a variable into SSA values. MemorySSA gives its alloca a chain of its own, the one that constant propagation
 * reads: a store in the chain stands for the stored value, and a memory phi becomes a real one if a load needs it.
 */
import type { FunctionAnalyses } from '../../analysis/function-analyses';
import { AccessKind, type MemoryAccess, resetsLifetime } from '../../analysis/memory/chains';
import { respelled, undef } from '../../ir/constants';
import { Op } from '../../ir/opcodes';
import type { Block, Constant, Instruction, Value } from '../../ir/values';
import { newPhi } from '../../rewrite/build';
import type { Rewrite, Step } from '../../rewrite/rewrite';
import type { Variable } from './variable';

interface Join {
  readonly phi: Instruction;
  readonly state: MemoryAccess;
  readonly incoming: Map<Block, Value>;
}

/** Undefined where MemorySSA has no chain for the variable, as when a huge function has used up its budget of phis. */
export function promotionOf(variable: Variable, analyses: FunctionAnalyses): Rewrite | undefined {
  const { memory, dominators } = analyses;
  const { alloca, loads, stores } = variable;
  const isInChain = (access: Instruction): boolean =>
    !dominators.isReachable(access.block!) || memory.accessOf(access, alloca)?.partition.alloca === alloca;
  if (loads.length > 0 && !(loads.every(isInChain) && stores.every(isInChain))) return undefined;
  return new Promoter(variable, analyses).steps();
}

class Promoter {
  private readonly uninitialised: Constant;
  private readonly joins = new Map<MemoryAccess, Join>();
  /** What each load, and each phi that is not needed, stands for. */
  private readonly sources = new Map<Value, Value>();

  constructor(
    private readonly variable: Variable,
    private readonly analyses: FunctionAnalyses,
  ) {
    this.uninitialised = respelled(undef(variable.type.erased), variable.type);
  }

  steps(): Rewrite {
    const { alloca, loads, stores, markers } = this.variable;
    for (const load of loads) this.sources.set(load, this.valueIn(this.analyses.memory.accessOf(load, alloca)?.defining));
    // Filling in one phi may add others, which the loop then comes to.
    for (const { state, incoming } of this.joins.values())
      for (const edge of state.incoming!) incoming.set(edge.from, this.valueIn(edge.state));
    const { rank } = this.analyses.dominators;
    const inOrder = [...this.joins.values()].toSorted((a, b) => rank[a.state.block.id] - rank[b.state.block.id]);
    const joins = inOrder.filter(join => !this.forwardsOneValue(join));
    return [
      { kind: 'promote', instruction: alloca, phis: joins.map(({ phi, state }) => ({ instruction: phi, block: state.block })), stores },
      ...joins.flatMap(join => this.entriesOf(join)),
      ...loads.map(load => this.stepFor(load)),
      ...[...stores, ...markers, alloca].map((instruction): Step => ({ kind: 'erase', instruction })),
    ];
  }

  /** With typed pointers, the type of a value is known only from its uses, so one without any cannot be replaced. */
  private stepFor(load: Instruction): Step {
    const isUntyped = load.useCount === 0 && this.analyses.body.module.hasTypedPointers;
    return isUntyped ? { kind: 'erase', instruction: load } : { kind: 'replace', instruction: load, by: this.resolved(load) };
  }

  /** Code that cannot be reached has no state. */
  private valueIn(start: MemoryAccess | undefined): Value {
    const { alloca, type } = this.variable;
    for (let state = start; state !== undefined; state = state.defining) {
      const { kind, instruction, block } = state;
      if (kind === AccessKind.Phi) {
        if (!this.joins.has(state)) {
          const placeholders = block.predecessors.map(() => this.uninitialised);
          this.joins.set(state, { phi: newPhi(type, placeholders, block.predecessors), state, incoming: new Map() });
        }
        return this.joins.get(state)!.phi;
      }
      if (instruction?.op === Op.Store) return instruction.operands[0];
      if (instruction === undefined || instruction === alloca || resetsLifetime(instruction, alloca, this.analyses)) break;
    }
    return this.uninitialised;
  }

  /** A stored value may itself be a load of the variable. */
  private resolved(start: Value): Value {
    const path: Value[] = [];
    let value = start;
    for (; this.sources.has(value); value = this.sources.get(value)!) path.push(value);
    for (const passed of path) this.sources.set(passed, value);
    return value;
  }

  private forwardsOneValue({ phi, incoming }: Join): boolean {
    const values = new Set([...incoming.values()].map(value => this.resolved(value)));
    values.delete(phi);
    if (values.size === 1) this.sources.set(phi, [...values][0]);
    return values.size === 1;
  }

  private entriesOf({ phi, incoming }: Join): Step[] {
    return phi.blocks.flatMap((from, index): Step[] =>
      incoming.has(from) ? [{ kind: 'operand', instruction: phi, index, value: this.resolved(incoming.get(from)!) }] : [],
    );
  }
}
