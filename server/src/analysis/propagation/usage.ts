import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import { type Constant, type Global, isGlobal, isLocal } from '../../ir/values';
import { accessedVariable, cellReadBy, exactCallee } from './cells';

/** How one function uses the module's globals. */
export interface Usage {
  /** The functions whose result it takes, and the variables that it loads or stores. */
  readonly reads: readonly Global[];
  readonly calls: readonly Global[];
  /** Those that it uses other than by calling, loading or storing, so that anything may happen to them. */
  readonly exposes: readonly Global[];
}

function addGlobalsIn(constant: Constant, globals: Set<Global>): void {
  if (isGlobal(constant)) globals.add(constant);
  for (let i = 0; i < constant.operands.length; i++) addGlobalsIn(constant.operands[i], globals);
}

export function usageOf({ values }: FunctionBody): Usage {
  const reads = new Set<Global>(),
    calls = new Set<Global>(),
    exposes = new Set<Global>();
  for (let id = 0; id < values.length; id++) {
    const instruction = values[id],
      { op, operands } = instruction;
    for (let i = 0; i < operands.length && instruction.block !== undefined; i++) {
      const operand = operands[i];
      if (isLocal(operand) || operand.op === Op.Integer) continue;
      const isFollowed =
        i === operands.length - 1 &&
        operand === (op === Op.Load || op === Op.Store ? accessedVariable(instruction) : exactCallee(instruction));
      if (!isFollowed) addGlobalsIn(operand, exposes);
      if (isFollowed && instruction.call !== undefined) calls.add(operand as Global);
      if (isFollowed && (op === Op.Store || cellReadBy(instruction) !== undefined)) reads.add(operand as Global);
    }
  }
  return { reads: [...reads], calls: [...calls], exposes: [...exposes] };
}
