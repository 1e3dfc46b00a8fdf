import type { FunctionBody } from '../../ir/module';
import { type Instruction, isLocal } from '../../ir/values';
import { table } from '../tables';

/**
 * Each local's uses, as linked lists in one array. A rewrite unlinks no use: one whose user is gone or has another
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
    for (let id = values.length - 1; id >= 0; id--)
      if (values[id].block !== undefined) this.link(values[id], 0, values[id].operands.length);
  }

  /** Records what `user` now has as its operand `index`. */
  add(user: Instruction, index: number): void {
    while (this.heads.length < this.body.values.length) this.heads.push(0);
    this.link(user, index, index + 1);
  }

  private link({ id, operands }: Instruction, first: number, end: number): void {
    const { heads } = this;
    let { links, size } = this;
    for (let index = first; index < end; index++) {
      const value = operands[index];
      if (!isLocal(value)) continue;
      if (size + 3 > links.length) links = this.links = grown(links, size + 3);
      links[size] = id;
      links[size + 1] = index;
      links[size + 2] = heads[value.id];
      heads[value.id] = size;
      size += 3;
    }
    this.size = size;
  }

  /** Stops at the first use for which `test` holds, and says whether there was one. */
  some(value: Instruction, test: (user: Instruction, index: number) => boolean): boolean {
    return this.visit(value, test, true);
  }

  forEach(value: Instruction, visit: (user: Instruction, index: number) => void): void {
    this.visit(value, visit, false);
  }

  private visit(value: Instruction, visitor: (user: Instruction, index: number) => unknown, mayStop: boolean): boolean {
    const { heads } = this;
    for (let use = value.id < heads.length ? heads[value.id] : 0; use !== 0; use = this.links[use + 2]) {
      const user = this.body.values[this.links[use]];
      const index = this.links[use + 1];
      if (user.block !== undefined) {
        if (user.operands[index] === value && visitor(user, index) && mayStop) return true;
      } else if (heads[value.id] === use) {
        // Rewrites go through a function in order, so the uses that are gone gather at the front.
        heads[value.id] = this.links[use + 2];
      }
    }
    return false;
  }
}

function grown(numbers: Int32Array, needed: number): Int32Array {
  const larger = new Int32Array(needed * 2 + 16);
  larger.set(numbers);
  return larger;
}
