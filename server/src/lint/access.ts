import { Flag, Op } from '../ir/opcodes';
import type { Type } from '../ir/types';
import type { Instruction, Value } from '../ir/values';
import type { Inspection, Target } from './inspection';
import { actorOf, counted } from './words';

/** Bytes that an instruction accesses whenever it runs. */
export interface Access {
  readonly instruction: Instruction;
  readonly pointer: Value;
  /** Where the first of them is. */
  readonly target: Target;
  /** It is never 0. */
  readonly size: number;
  /** Whether there may be more of them. */
  readonly isLeast: boolean;
  /** An argument with `dereferenceable` or `sret` is only promised to be there. */
  readonly verb: 'reads' | 'writes' | 'needs';
  /** The alignment that the instruction claims for the address. */
  readonly align: number;
}

/** For a load, a store or an atomic update. */
export const pointerOf = ({ op, operands }: Instruction): Value => operands[op === Op.Store ? 1 : 0];
const accessedTypeOf = ({ op, operands, type }: Instruction): Type => (op === Op.Load ? type : operands[op === Op.Store ? 0 : 1].type);

export const isWholeAlloca = (pointer: Value, access: Instruction): boolean =>
  pointer.op === Op.Alloca && pointer.operands.length === 0 && (pointer as Instruction).subjectType!.erased === accessedTypeOf(access);

/** Undefined where it is volatile, and so may be to a device or meant to trap. */
export function accessBy(instruction: Instruction, target: Target, { body }: Inspection): Access | undefined {
  const { op, flags, alignLog } = instruction,
    type = accessedTypeOf(instruction),
    layout = body.module.layout.of(type),
    size = layout?.storeSize ?? (type.variant ? 1 : 0);
  if (flags & Flag.Volatile || size === 0) return undefined;
  // `**` is a call into the runtime.
  const align = alignLog < 0 ? (layout?.align ?? 1) : alignLog < 31 ? 1 << alignLog : 2 ** alignLog;
  return { instruction, pointer: pointerOf(instruction), target, size, isLeast: false, verb: op === Op.Load ? 'reads' : 'writes', align };
}

export const describeSize = ({ size, isLeast }: Access): string => `${isLeast ? 'at least ' : ''}${counted(size, 'byte')}`;

/** The start of a message, such as "This `load` reads". */
export const actionOf = ({ instruction, verb }: Access): string => `${actorOf(instruction)} ${verb}`;
