import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import { type Constant, type Global, isGlobal, isLocal } from '../../ir/values';
import { accessedVariable, cellReadBy, exactCallee } from './cells';

/** How one function uses the module's globals. */
export interface Usage {
  /** The functions whose result it takes, and the variables that it loads or stores. */
  readonly reads: ReadonlySet<Global>;
  readonly calls: ReadonlySet<Global>;
  /** Those that it uses other than by calling, loading or storing, so that anything may happen to them. */
  readonly exposes: ReadonlySet<Global>;
}

function addGlobalsIn(constant: Constant, globals: Set<Global>): void {
  if (isGlobal(constant)) globals.add(constant);
  for (const operand of constant.operands) addGlobalsIn(operand, globals);
}

export function usageOf({ values }: FunctionBody): Usage {
  const reads = new Set<Global>(),
    calls = new Set<Global>(),
    exposes = new Set<Global>();
  for (const instruction of values) {
    const { op, operands } = instruction;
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
  return { reads, calls, exposes };
}
