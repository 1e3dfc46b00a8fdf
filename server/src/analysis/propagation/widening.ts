/** Makes a state that keeps growing reach its end in a few steps. */
import { Op } from '../../ir/opcodes';
import type { Type } from '../../ir/types';
import type { Constant, Instruction } from '../../ir/values';
import { KnownBits, maskOf } from '../facts/known-bits';
import { trailingZeros } from '../evaluate/integers';
import { type Lattice, State, join, ofConstant, ofFields, ofRangeWithBits } from '../facts/lattice';
import { Range } from '../facts/range';

/** A phi may change once for each of its entries, up to a limit, and once more. */
const MOST_COUNTED_ENTRIES = 8,
  SPARE_CHANGES = 1;

export const isDueForWidening = ({ operands }: Instruction, changes: number): boolean =>
  changes > Math.min(operands.length, MOST_COUNTED_ENTRIES) + SPARE_CHANGES;

/** The low bits that are all known, as of a counter that goes up in fours. */
function lowBitsOf({ extraBits }: Lattice): KnownBits | undefined {
  if (extraBits === undefined) return undefined;
  const { width, zeros, ones } = extraBits,
    low = maskOf(trailingZeros((zeros | ones) + 1n));
  return new KnownBits(width, zeros & low, ones & low);
}

/** Each bound that has moved goes as far as its sign allows. Zero is the last to be let in. Low bits stay only if none was lost. */
export function widened(old: Lattice, grown: Lattice, type: Type): Lattice {
  if (grown.state === State.Fields) {
    const fields = type.members.map((member, i) => widened(old.field(i), grown.field(i), member));
    return ofFields(type, fields);
  }
  if (grown.state !== State.Range || old.state <= State.Undef) return grown;
  const range = grown.rangeIn(type),
    [oldLow, oldHigh] = old.rangeIn(type).bounds(true),
    [low, high] = range.bounds(true),
    [least, most] = Range.full(range.width).bounds(true);
  const wide = Range.between(range.width, low >= oldLow ? low : low >= 0n ? 0n : least, high <= oldHigh ? high : high < 0n ? -1n : most);
  const before = lowBitsOf(old),
    after = lowBitsOf(grown),
    kept = before?.zeros === after?.zeros && before?.ones === after?.ones ? after : undefined;
  return ofRangeWithBits(type, wide.isFull && !range.has(0n) ? Range.single(range.width, 0n).complement() : wide, kept, grown.mayBeUndef);
}

/** The state of a state machine stays among the constants that the phi lists, so those are tried first. */
export function widenedPhi({ operands, type }: Instruction, old: Lattice, grown: Lattice): Lattice {
  let listed = old;
  if (operands.length > MOST_COUNTED_ENTRIES)
    for (const operand of operands) if (operand.op === Op.Integer) listed = join(listed, ofConstant(operand as Constant), type);
  return listed === old ? widened(old, grown, type) : join(listed, grown, type);
}
