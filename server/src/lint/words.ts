/** The phrases that the lints' messages share. */
import { code, lineOf } from '../analysis/wording';
import { Op, opcodeName } from '../ir/opcodes';
import type { Type } from '../ir/types';
import { type Instruction, type Value, calleeOf, isLocal } from '../ir/values';
import { printType, printValue } from '../syntax/printer';

export const nameOf = (value: Value): string => code(printValue(value));
export const nameOfType = (type: Type): string => code(printType(type));

export const counted = (count: number | bigint, noun: string): string => `${count} ${noun}${Number(count) === 1 ? '' : 's'}`;

/** The subject of a sentence about what an instruction does. */
export const actorOf = (instruction: Instruction): string =>
  instruction.call === undefined ? `This ${code(opcodeName(instruction.op))}` : `This call to ${nameOf(calleeOf(instruction))}`;

/** An object, with the line that makes it. */
export function describeObject(object: Value): string {
  if (!isLocal(object) || object.op === Op.Argument) return nameOf(object);
  return object.op === Op.Alloca ? `the alloca ${nameOf(object)}` : `the memory allocated on ${lineOf(object)}`;
}

export const undefinedBehaviour = (consequence: string): string => `That is undefined behaviour, so ${consequence}`;

export const NEVER_REACHED = undefinedBehaviour('the optimiser may assume that this line is never reached, and delete it');
