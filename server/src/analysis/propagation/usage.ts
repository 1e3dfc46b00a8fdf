import { NO_ITEMS, appended } from '../../ir/lists';
import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import { TypeKind } from '../../ir/types';
import { type Constant, type Global, type Instruction, isGlobal } from '../../ir/values';
import { hasLocalLinkage } from '../memory/effects';
import { accessedVariable, exactCallee } from './cells';

/** How one function uses the module's globals. Each list is in the order of first use. */
export interface Usage {
  /** The functions whose result it takes, and the variables that it loads or stores. */
  readonly reads: readonly Global[];
  /** The internal functions that it calls. Any other may be called from elsewhere anyway. */
  readonly calls: readonly Global[];
  /** The internal functions and variables that it uses other than by calling, loading or storing, so that anything may happen to them. */
  readonly exposes: readonly Global[];
}

/** Up to so many globals are searched one by one. */
const MOST_SEARCHED = 32;

/** Most functions use too few globals for a set to pay. */
class GlobalList {
  items: readonly Global[] = NO_ITEMS;
  private set: Set<Global> | undefined = undefined;

  add(global: Global): void {
    if (this.set?.has(global) ?? this.items.includes(global)) return;
    this.items = appended(this.items, global);
    if (this.set !== undefined) this.set.add(global);
    else if (this.items.length > MOST_SEARCHED) this.set = new Set(this.items);
  }
}

function addExposed(constant: Constant, exposes: GlobalList): void {
  const definition = isGlobal(constant) ? constant.definition : undefined;
  if (definition !== undefined && !definition.isConstant && hasLocalLinkage(definition)) exposes.add(constant as Global);
  for (let i = 0; i < constant.operands.length; i++) addExposed(constant.operands[i], exposes);
}

const followedGlobal = (instruction: Instruction): Global | undefined =>
  instruction.call === undefined ? accessedVariable(instruction) : exactCallee(instruction);

export function usageOf({ values }: FunctionBody): Usage {
  const reads = new GlobalList(),
    calls = new GlobalList(),
    exposes = new GlobalList();
  for (let id = 0; id < values.length; id++) {
    const instruction = values[id],
      { operands } = instruction;
    if (instruction.block === undefined) continue;
    for (let i = 0; i < operands.length; i++) {
      const { op } = operands[i];
      if (op < Op.Global || op === Op.Integer) continue;
      const global = op === Op.Global && i === operands.length - 1 ? followedGlobal(instruction) : undefined;
      if (global === undefined) {
        addExposed(operands[i] as Constant, exposes);
        continue;
      }
      if (instruction.call !== undefined && hasLocalLinkage(global.definition!)) calls.add(global);
      if (instruction.call === undefined || instruction.type.kind !== TypeKind.Void) reads.add(global);
    }
  }
  return { reads: reads.items, calls: calls.items, exposes: exposes.items };
}
