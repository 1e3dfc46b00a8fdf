/** The one effect of `ptrtoint`: it lets an `inttoptr` reach the object that its pointer is based on. */
import type { FunctionAnalyses } from '../analysis/function-analyses';
import type { Aliasing } from '../analysis/memory/aliasing';
import { isOwnObject } from '../analysis/memory/objects';
import { Op } from '../ir/opcodes';
import type { Instruction } from '../ir/values';

/** Kept for as long as the aliasing analysis is, since no rewrite brings in the first such cast. */
const castsIn = new WeakMap<Aliasing, ReadonlySet<Op>>();

/**
 * Whether the instruction is a `ptrtoint` that must stay even if nothing uses its result. That is so where the function has
 * another way to the address (`ptrtoaddr`), or itself makes pointers from integers and the object is one of its own.
 */
export function exposesPointer({ op, operands }: Instruction, { aliasing, body }: FunctionAnalyses): boolean {
  if (op !== Op.PtrToInt) return false;
  if (!castsIn.has(aliasing)) {
    const casts = body.values.filter(value => (value.op === Op.IntToPtr || value.op === Op.PtrToAddr) && value.block !== undefined);
    castsIn.set(aliasing, new Set(casts.map(cast => cast.op)));
  }
  const casts = castsIn.get(aliasing)!;
  if (casts.size === 0 || casts.has(Op.PtrToAddr)) return casts.size > 0;
  return isOwnObject(aliasing.addresses.of(operands[0]).object, body);
}
