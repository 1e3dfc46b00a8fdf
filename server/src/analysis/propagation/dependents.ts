import { NO_ITEMS, appended } from '../../ir/lists';
import type { Instruction } from '../../ir/values';

/** Up to so many are searched one by one. */
const MOST_SEARCHED = 16;

interface Dependent {
  readonly instruction: Instruction;
  /** The entry of a phi that is concerned, or -1 for several. */
  index: number;
}

/** The instructions to visit again when a value changes, each once, in the order in which they came to depend on it. */
export class Dependents {
  private list: readonly Dependent[] = NO_ITEMS;
  private byInstruction: Map<Instruction, Dependent> | undefined = undefined;

  add(instruction: Instruction, index: number): void {
    const known = this.find(instruction);
    if (known !== undefined) {
      if (known.index !== index) known.index = -1;
      return;
    }
    const dependent = { instruction, index };
    this.list = appended(this.list, dependent);
    if (this.byInstruction !== undefined) this.byInstruction.set(instruction, dependent);
    else if (this.list.length > MOST_SEARCHED) this.byInstruction = new Map(this.list.map(each => [each.instruction, each]));
  }

  /** Those that are added meanwhile have their turn too. */
  forEach(visit: (instruction: Instruction, index: number) => unknown): void {
    for (let i = 0; i < this.list.length; i++) visit(this.list[i].instruction, this.list[i].index);
  }

  private find(instruction: Instruction): Dependent | undefined {
    const { list, byInstruction } = this;
    if (byInstruction !== undefined) return byInstruction.get(instruction);
    for (let i = 0; i < list.length; i++) if (list[i].instruction === instruction) return list[i];
    return undefined;
  }
}
