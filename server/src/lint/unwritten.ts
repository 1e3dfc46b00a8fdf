/** Loads of bytes that nothing has written, in a heap object or in an alloca that is no plain variable. */
import { intrinsicOf } from '../analysis/memory/effects';
import { table } from '../analysis/tables';
import { IntrinsicKind } from '../ir/intrinsics';
import { Op } from '../ir/opcodes';
import { TypeKind } from '../ir/types';
import { type Instruction, type Value, isLocal } from '../ir/values';
import type { Access } from './access';
import type { Inspection, Target } from './inspection';
import { knownFunctionOf } from './library';
import { Walk } from './running-code';

const EVERY_PART = -1;

/** An object's bytes in parts of four, as bits. The last bit stands for all the rest. */
function partsOf({ offset, terms }: Target, size: number): number {
  if (terms.length > 0 || offset < 0 || size > 64) return EVERY_PART;
  const first = Math.min(31, Math.floor(offset / 4)),
    last = Math.min(31, Math.floor((offset + size - 1) / 4));
  return (-1 << first) & (-1 >>> (31 - last));
}

/** It is told of each write and each pointer that is let out, in reverse postorder. That rules out nearly all loads at no cost. */
export class UnwrittenMemory {
  /** By the id of an object, the parts that may have been written. */
  private readonly written: number[];

  constructor(private readonly inspection: Inspection) {
    this.written = table(inspection.body.values.length, 0);
  }

  passWrite({ target, size }: Access): void {
    this.mark(target.object, partsOf(target, size));
  }

  passEscape(object: Value): void {
    this.mark(object, EVERY_PART);
  }

  isUnwritten(access: Access): boolean {
    const { target, size } = access,
      { object } = target,
      { inspection } = this;
    if (!isLocal(object) || (object.op !== Op.Alloca && object.call === undefined)) return false;
    if ((this.written[object.id] & partsOf(target, size)) !== 0) return false;
    const isFresh = object.op === Op.Alloca || knownFunctionOf(object, inspection.body)?.leavesUnwritten === true;
    if (isFresh && !inspection.analyses.hasHiddenEdges && this.staysUnwritten(object, access)) return true;
    // The walk has met something that may write it, and so would later ones.
    this.passEscape(object);
    return false;
  }

  private mark(object: Value, parts: number): void {
    if (isLocal(object) && object.id < this.written.length) this.written[object.id] |= parts;
  }

  /** Whatever writes the object, or lets its address out, before the load lies on a path between the two. */
  private staysUnwritten(object: Instruction, read: Access): boolean {
    const { inspection } = this,
      between: Instruction[] = [];
    const isBounded = inspection.running!.walkBack(read.instruction, instruction => {
      between.push(instruction);
      return instruction === object ? Walk.EndPath : Walk.Continue;
    });
    if (!isBounded) return false;
    const objectOf = (value: Value, user: Instruction): Value | undefined =>
      value.type.kind === TypeKind.Pointer && isLocal(value) ? inspection.targetOf(value, user).object : undefined;
    // The variables that hold the address. It has not left through them as long as each load of one can be followed.
    const holders = new Set<Value | undefined>();
    for (const store of between) if (store.op === Op.Store && objectOf(store.operands[0], store) === object) holders.add(store.operands[1]);
    if (![...holders].every(holder => holder!.op === Op.Alloca && inspection.analyses.aliasing.captures.isConfined(holder as Instruction)))
      return false;
    return between.every(user =>
      user.operands.every((operand, index) => {
        // A phi's operand may come from a block that is never reached, where addresses cannot be followed.
        if (user.op === Op.Phi && !inspection.running!.takes(user.blocks[index], user.block!)) return true;
        if (holders.has(operand)) return user.op === Op.Load ? objectOf(user, user) === object : user.op === Op.Store || isMarker(user);
        return objectOf(operand, user) !== object || this.leavesUnwritten(user, index, read);
      }),
    );
  }

  /** Whether a use of a pointer into the object leaves the bytes that are read as they are. */
  private leavesUnwritten(user: Instruction, index: number, { target, size }: Access): boolean {
    const { op, operands } = user,
      { inspection } = this;
    if (op === Op.GetElementPtr || op === Op.BitCast)
      return user.type.kind === TypeKind.Pointer && inspection.targetOf(user, user).object === target.object;
    if (op !== Op.Store) return op === Op.Load || op === Op.ICmp || isMarker(user);
    if (index === 0) return true;
    const { offset, terms } = inspection.targetOf(operands[1], user),
      length = inspection.analyses.layout.of(operands[0].type)?.storeSize ?? Infinity;
    return terms.length + target.terms.length === 0 && (offset + length <= target.offset || target.offset + size <= offset);
  }
}

const isMarker = (call: Instruction): boolean => intrinsicOf(call)?.kind === IntrinsicKind.Lifetime;
