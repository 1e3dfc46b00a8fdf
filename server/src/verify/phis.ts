import { table } from '../analysis/tables';
import { isUndefined, sameValue } from '../ir/constants';
import { Op } from '../ir/opcodes';
import { type Block, type Instruction, type Value, isConstant } from '../ir/values';
import { quote } from '../syntax/parser';
import type { Checker } from './checker';

const nameOf = (block: Block): string => quote(`%${block.name}`);

export interface PhiMismatch {
  /** The indices of the entries for which there is no edge. */
  readonly surplus: readonly number[];
  /** A predecessor for each edge that has no entry. */
  readonly missing: readonly Block[];
}

const NO_MISMATCH: PhiMismatch = { surplus: [], missing: [] };

/** Compares a phi's entries with its block's predecessors, in time linear in their number. `edges` is scratch space, by block id. */
export function phiMismatch(phi: Instruction, edges: number[]): PhiMismatch {
  const { blocks } = phi,
    { predecessors } = phi.block!;
  for (let i = 0; i < blocks.length; i++) edges[blocks[i].id] = 0;
  for (let i = 0; i < predecessors.length; i++) edges[predecessors[i].id] = 0;
  for (let i = 0; i < predecessors.length; i++) edges[predecessors[i].id]++;
  let surplus: number[] | undefined;
  for (let i = 0; i < blocks.length; i++) if (--edges[blocks[i].id] < 0) (surplus ??= []).push(i);
  if (surplus === undefined && blocks.length === predecessors.length) return NO_MISMATCH;
  return { surplus: surplus ?? [], missing: predecessors.filter(({ id }) => edges[id]-- > 0) };
}

/** A phi with few entries still costs as much as its block has edges, so many wrong ones would be quadratic. */
const MOST_REJECTED = 500;

export class PhiChecker {
  private rejected = 0;
  private readonly edges: number[];
  private readonly values: (Value | undefined)[];

  constructor(
    private readonly checker: Checker,
    blockCount: number,
  ) {
    this.edges = table(blockCount, 0);
    this.values = table<Value | undefined>(blockCount, undefined);
  }

  /** Returns whether the phi fits its block. */
  check(phi: Instruction): boolean {
    const { blocks, operands, previous } = phi,
      { values } = this;
    if (this.rejected >= MOST_REJECTED) return false;
    if (previous !== undefined && previous.op !== Op.Phi) {
      return this.reject(phi, 'a phi must come before the other instructions of its block', previous, 'not a phi');
    }
    const { surplus, missing } = phiMismatch(phi, this.edges);
    if (surplus.length > 0) {
      const block = blocks[surplus[0]],
        hasEdge = block.successors.includes(phi.block!);
      return this.reject(
        phi,
        `${nameOf(block)} ${hasEdge ? 'has more entries than edges' : 'does not branch'} to this block`,
        block.last!,
        'its terminator',
      );
    }
    if (missing.length > 0)
      return this.reject(phi, `the phi needs an entry for the edge from ${nameOf(missing[0])}`, missing[0].last!, 'the edge');
    for (let i = 0; i < blocks.length; i++) values[blocks[i].id] = operands[i];
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      if (values[block.id] === operands[i] || !surelyDiffer(values[block.id]!, operands[i])) continue;
      return this.reject(phi, `the entries for ${nameOf(block)} must have the same value`, block.last!, 'the edges');
    }
    return true;
  }

  private reject(phi: Instruction, message: string, { start, end }: Instruction, note: string): boolean {
    this.checker.report('verify/phi', message, phi, { message: note, start, end });
    this.rejected++;
    return false;
  }
}

const SPELLED_ONE_WAY = [Op.Global, Op.Integer, Op.Float, Op.Zero, Op.Undef, Op.Poison];

/** A compound constant can be spelled in several ways, which LLVM takes for the same. */
function surelyDiffer(a: Value, b: Value): boolean {
  if (a.op === Op.Forward || b.op === Op.Forward) return false;
  if (!isConstant(a) || !isConstant(b)) return true;
  if (!SPELLED_ONE_WAY.includes(a.op) || !SPELLED_ONE_WAY.includes(b.op)) return false;
  return a.op !== b.op || (a.op !== Op.Zero && !isUndefined(a) && !sameValue(a, b));
}
