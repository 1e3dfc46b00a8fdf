import type { FunctionBody } from '../../ir/module';
import { Op } from '../../ir/opcodes';
import { Block, type Constant, type Instruction } from '../../ir/values';
import { countOnes } from '../facts/known-bits';
import { type Lattice, OVERDEFINED, hasRange, isBlockAddress } from '../facts/lattice';

/** The edges of a `switch` that its condition can take, as indices into its blocks. */
export function feasibleCases({ operands }: Instruction, condition: Lattice): number[] {
  const { type } = operands[0],
    cases: number[] = [];
  let matched = 0;
  for (let i = 1; i < operands.length; i++) {
    const { op, bits } = operands[i] as Constant;
    // A case that is written as an expression may be any number.
    if (op !== Op.Integer || condition.mayBe(bits, type)) cases.push(i);
    if (op === Op.Integer && cases.at(-1) === i) matched++;
  }
  const { extraBits } = condition,
    patterns = extraBits === undefined ? Infinity : 2 ** (type.bits - countOnes(extraBits.zeros | extraBits.ones));
  return condition.rangeIn(type).size > matched && patterns > matched ? [0, ...cases] : cases;
}

export const ALL = null;

/** Some of a terminator's successors. Most often they are all, or one. */
export type Successors = typeof ALL | Block | ReadonlySet<Block>;

export const includes = (successors: Successors, block: Block): boolean =>
  successors === ALL || successors === block || (successors instanceof Set && successors.has(block));

export const listOf = (successors: Successors, terminator: Instruction): readonly Block[] =>
  successors === ALL ? terminator.blocks : successors instanceof Block ? [successors] : [...successors];

export function feasibleSuccessors(terminator: Instruction, condition: Lattice, body: FunctionBody): Successors {
  const { op, blocks, operands } = terminator,
    { constant } = condition;
  if (condition === OVERDEFINED) return ALL;
  if (op === Op.Br) return constant?.op === Op.Integer ? blocks[constant.bits === 1n ? 0 : 1] : ALL;
  if (op === Op.Switch) return hasRange(operands[0].type) ? new Set(feasibleCases(terminator, condition).map(index => blocks[index])) : ALL;
  if (constant === undefined || !isBlockAddress(constant) || constant.operands[0] !== body.global) return ALL;
  // A quoted name of digits is another block than the one with that number, so only a sole match counts.
  const targets = new Set(blocks.filter(({ name }) => `%${String(name).replaceAll('"', '')}` === constant.bytes));
  return targets.size === 1 ? targets : ALL;
}

/** Whether a terminator picks its successor by its first operand. */
export const isConditional = ({ op, operands }: Instruction): boolean =>
  (op === Op.Br && operands.length > 0) || op === Op.Switch || op === Op.IndirectBr;
