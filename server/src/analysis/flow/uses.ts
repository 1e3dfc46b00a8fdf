import type { FunctionBody } from '../../ir/module';
import { type Instruction, isLocal } from '../../ir/values';
import { table } from '../tables';

/**
 * Each local's uses, as linked lists in one array. A use is never unlinked: one whose user is gone or has another
 * operand by now is passed over.
 */
export class Uses {
  /** By the id of a value, the offset of its first use. */
  private readonly heads: number[];
  /** Triples of the user's id, the operand's index, and the next use. Offset 0 stands for none. */
  private links: Int32Array;
  private size = 3;

  constructor(private readonly body: FunctionBody) {
    const { values } = body;
    let count = 1;
    for (let id = 0; id < values.length; id++) count += values[id].useCount;
    this.heads = table(values.length, 0);
    this.links = new Int32Array(3 * count);
    for (let id = values.length - 1; id >= 0; id--) {
      const user = values[id];
      if (user.block !== undefined) for (let i = 0; i < user.operands.length; i++) this.add(user, i);
    }
  }

  /** Records what `user` now has as its operand `index`. */
  add(user: Instruction, index: number): void {
    const value = user.operands[index];
    if (!isLocal(value)) return;
    const { heads, size } = this;
    while (value.id >= heads.length) heads.push(0);
    if (size + 3 > this.links.length) this.links = grown(this.links, size + 3);
    const { links } = this;
    links[size] = user.id;
    links[size + 1] = index;
    links[size + 2] = heads[value.id];
    heads[value.id] = size;
    this.size += 3;
  }

  /** Stops at the first use for which `test` holds, and says whether there was one. */
  some(value: Instruction, test: (user: Instruction, index: number) => boolean): boolean {
    return this.visit(value, test, true);
  }

  forEach(value: Instruction, visit: (user: Instruction, index: number) => void): void {
    this.visit(value, visit, false);
  }

  private visit(value: Instruction, visitor: (user: Instruction, index: number) => unknown, mayStop: boolean): boolean {
    for (let use = value.id < this.heads.length ? this.heads[value.id] : 0; use !== 0; use = this.links[use + 2]) {
      const user = this.body.values[this.links[use]],
        index = this.links[use + 1];
      if (user.block !== undefined && user.operands[index] === value && visitor(user, index) && mayStop) return true;
    }
    return false;
  }
}

function grown(numbers: Int32Array, needed: number): Int32Array {
  const larger = new Int32Array(needed * 2 + 16);
  larger.set(numbers);
  return larger;
}
