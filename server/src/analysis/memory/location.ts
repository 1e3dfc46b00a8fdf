import { Op } from '../../ir/opcodes';
import { type Instruction, attachmentOf } from '../../ir/values';
import { expectMixedNumbers } from './mixed-numbers';
import type { Address } from './pointers';

/** The bytes from `start` up to `end`, counted from the address's base. Either may be infinite. */
export class Location {
  constructor(
    readonly address: Address,
    readonly start: number,
    readonly end: number,
    /** Whether all of them are accessed, and not just some. */
    readonly isExact: boolean,
    /** The instruction that accesses them, if its metadata is to count. */
    readonly access: Instruction | undefined,
  ) {}

  withBounds(start: number, end: number): Location {
    return new Location(this.address, start, end, this.isExact, this.access);
  }

  withoutMetadata(): Location {
    return this.access?.attachments === undefined ? this : new Location(this.address, this.start, this.end, this.isExact, undefined);
  }

  /** For asking what may write the bytes. A store of any type may do so, and then changes their type. */
  withoutType(): Location {
    return this.access?.attachments !== undefined && attachmentOf(this.access, 'tbaa') !== undefined ? this.withoutMetadata() : this;
  }
}

expectMixedNumbers(Location);

export const wholeObject = (address: Address, access: Instruction): Location => new Location(address, -Infinity, Infinity, false, access);

/** `errno` is an `int`, and not one of the function's own. */
export const mayBeErrno = ({ address, start, end, isExact }: Location): boolean =>
  address.object.op !== Op.Alloca && (!isExact || end - start <= 4);
