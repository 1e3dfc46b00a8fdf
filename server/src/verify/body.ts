/** What makes a function that was read whole invalid. The passes rely on all of it. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import { table } from '../analysis/tables';
import { sameValue } from '../ir/constants';
import { Op, isCall } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Block, type Instruction, type Value, isConstant, isLocal } from '../ir/values';
import { quote } from '../syntax/parser';
import type { Problem } from '../syntax/problem';
import { operandProblem } from './operands';

const nameOf = (local: Instruction | Block): string => quote(`%${local.name}`);

export function checkBody(analyses: FunctionAnalyses, problems: Problem[]): void {
  const { body, dominators } = analyses, [entry] = body.blocks;
  const report = (code: Problem['code'], message: string, { start, end }: Instruction): void => void problems.push({ code, message, start, end });
  for (const block of new Set(entry.predecessors)) report('verify/entry-block', 'nothing may branch to the entry block', block.last!);
  let phis: PhiChecker | undefined;
  for (const instruction of body.values) {
    if (instruction.op === Op.Argument) continue;
    const message = operandProblem(instruction, body);
    if (message !== undefined) report('verify/operand', message, instruction);
    const phiMessage = instruction.op === Op.Phi ? (phis ??= new PhiChecker(body.blocks.length)).problemWith(instruction) : undefined;
    if (phiMessage !== undefined) {
      report('verify/phi', phiMessage, instruction);
      continue;
    }

    const { operands } = instruction;
    for (let i = 0; i < operands.length; i++) {
      const value = operands[i];
      if (!isLocal(value) || dominators.isAvailable(value, instruction, i) || isWrappedInMetadata(instruction, i)) continue;
      problems.push({
        code: 'verify/dominance', start: instruction.start, end: instruction.end,
        message: value === instruction ? 'only a phi may use its own result' : `${nameOf(value)} is not defined on every path to this use`,
        related: { message: 'defined here', start: value.start, end: value.end },
      });
      break;
    }
  }
}

const isWrappedInMetadata = (user: Instruction, index: number): boolean =>
  isCall(user.op) && user.subjectType!.members[index]?.kind === TypeKind.Metadata;

/** Compares a phi's entries with its block's predecessors, in time linear in their number. */
class PhiChecker {
  private readonly edges: number[];
  private readonly values: (Value | undefined)[];

  constructor(blockCount: number) {
    this.edges = table(blockCount, 0);
    this.values = table<Value | undefined>(blockCount, undefined);
  }

  problemWith(phi: Instruction): string | undefined {
    if (phi.previous !== undefined && phi.previous.op !== Op.Phi) return 'a phi must come before the other instructions of its block';
    const { edges, values } = this, { predecessors } = phi.block!;
    for (const { id } of phi.blocks) {
      edges[id] = 0;
      values[id] = undefined;
    }
    for (const { id } of predecessors) edges[id] = 0;
    for (const { id } of predecessors) edges[id]++;
    for (let i = 0; i < phi.blocks.length; i++) {
      const block = phi.blocks[i], value = phi.operands[i], earlier = values[block.id];
      if (--edges[block.id] < 0) return earlier === undefined ? `${nameOf(block)} does not branch to this block` : `${nameOf(block)} has more entries than edges to this block`;
      if (earlier !== undefined && surelyDiffer(earlier, value)) return `the entries for ${nameOf(block)} must have the same value`;
      values[block.id] = value;
    }
    const missing = predecessors.find(({ id }) => edges[id] > 0);
    return missing && `the phi needs an entry for the edge from ${nameOf(missing)}`;
  }
}

/** A compound constant can be spelled in several ways, which LLVM takes for the same. */
const surelyDiffer = (a: Value, b: Value): boolean =>
  !sameValue(a, b) && !(isConstant(a) && isConstant(b) && (a.op >= Op.Splat || b.op >= Op.Splat));
