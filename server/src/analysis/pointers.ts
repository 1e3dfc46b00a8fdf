/** Where a pointer points: into which object, and how far. */
import { signedValue } from '../ir/constants';
import type { DataLayout } from '../ir/data-layout';
import { Op } from '../ir/opcodes';
import { type Type, TypeKind, addressSpaceOf } from '../ir/types';
import { type Constant, type Instruction, type Value, isLocal } from '../ir/values';
import type { FunctionAnalyses } from './function-analyses';
import { table } from './tables';

export interface Address {
  /** The pointer before any offset at all. */
  readonly object: Value;
  /** The pointer that this one is a constant number of bytes from. */
  readonly base: Value;
  readonly offset: number;
}

const offsetLimit = (pointer: Value, layout: DataLayout): number => 2 ** (Math.min(layout.pointer(addressSpaceOf(pointer.type)).indexBits, 48) - 2);

/** The bytes that a `getelementptr` adds, where they are constant and far too few to wrap. */
export function constantOffsetOf(gep: Instruction, layout: DataLayout): number | undefined {
  const { operands } = gep, limit = offsetLimit(gep, layout);
  let offset = 0, type: Type = gep.subjectType!.erased;
  for (let i = 1; i < operands.length; i++) {
    if (operands[i].op !== Op.Integer || (i > 1 && type.kind === TypeKind.Vector)) return undefined;
    const index = Number(signedValue(operands[i] as Constant)), isField = i > 1 && type.kind === TypeKind.Struct;
    const step = isField ? layout.of(type)?.offsets[index] : index * (layout.of(i > 1 ? type.element : type)?.allocSize ?? NaN);
    if (step === undefined || !(Math.abs(step) < limit && Math.abs(offset += step) < limit)) return undefined;
    if (i > 1) type = isField ? type.members[index] : type.element;
  }
  return offset;
}

/** The addresses of the pointers in a function's reachable code. */
export class Addresses {
  private readonly known: (Address | undefined)[];
  private readonly layout: DataLayout;

  constructor(analyses: FunctionAnalyses) {
    this.known = table<Address | undefined>(analyses.body.values.length, undefined);
    this.layout = analyses.layout;
  }

  of(pointer: Value): Address {
    let address = isLocal(pointer) ? this.known[pointer.id] : undefined;
    if (address !== undefined) return address;
    const chain: Value[] = [];
    for (let value = pointer; address === undefined; value = value.operands[0]) {
      const step = isLocal(value) ? value : value.expression;
      if (isLocal(value) && this.known[value.id] !== undefined) address = this.known[value.id];
      else if (step !== undefined && isOffset(step)) chain.push(value);
      else address = this.remember(value, { object: value, base: value, offset: 0 });
    }
    for (let value; (value = chain.pop()) !== undefined;) {
      const step = isLocal(value) ? value : value.expression!;
      const offset: number = address.offset + (step.op === Op.BitCast ? 0 : constantOffsetOf(step, this.layout) ?? NaN);
      const isConstant: boolean = Math.abs(offset) < offsetLimit(step, this.layout);
      address = this.remember(value, { object: address.object, base: isConstant ? address.base : value, offset: isConstant ? offset : 0 });
    }
    return address;
  }

  private remember(pointer: Value, address: Address): Address {
    if (isLocal(pointer)) this.known[pointer.id] = address;
    return address;
  }
}

/** Whether the result is a pointer into the same object as the first operand. */
export const isOffset = ({ op, type }: Instruction): boolean =>
  (op === Op.GetElementPtr || op === Op.BitCast) && type.kind === TypeKind.Pointer;
