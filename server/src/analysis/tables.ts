import type { Instruction } from '../ir/values';

/** A side table for dense ids. For the sizes of most functions a plain array is much cheaper to make than a typed one. */
export function table<Item>(length: number, initial: Item): Item[] {
  // oxlint-disable-next-line unicorn/no-new-array -- `Array.from` is ten times slower.
  const items = new Array<Item>(length);
  // `fill` calls into the runtime, which costs more than filling most tables.
  for (let index = 0; index < length; index++) items[index] = initial;
  return items;
}

/** A table of `undefined`s that is not filled, for one that is large and made at start-up. */
export function sparseTable<Item>(length: number): (Item | undefined)[] {
  // oxlint-disable-next-line unicorn/no-new-array -- No other way leaves it unfilled.
  const items = new Array<Item | undefined>(length);
  // This tells V8 at once that it will hold objects.
  items[0] = undefined;
  return items;
}

export function tabulate<Item>(length: number, itemAt: (index: number) => Item): Item[] {
  const items: Item[] = [];
  for (let index = 0; index < length; index++) items.push(itemAt(index));
  return items;
}

const PAGE_BITS = 5,
  PAGE_MASK = (1 << PAGE_BITS) - 1;
/** A map is made for each rewrite, so its cost must not grow with the function. */
const MOST_PAGED = 1 << 15;

/** A map from a function's values. It is a table by id, in pages that are made when they are first written. */
export class ValueMap<Item> {
  private readonly pages: ((Item | undefined)[] | undefined)[];
  /** Of values that are not in the function yet, or whose ids are beyond the pages. */
  private others: Map<Instruction, Item> | undefined = undefined;

  /** `count` is the number of the function's values. */
  constructor(count: number) {
    this.pages = sparseTable((Math.min(count, MOST_PAGED) >> PAGE_BITS) + 1);
  }

  get(value: Instruction): Item | undefined {
    const { id } = value,
      page = id >>> PAGE_BITS;
    return page < this.pages.length ? this.pages[page]?.[id & PAGE_MASK] : this.others?.get(value);
  }

  set(value: Instruction, item: Item): void {
    const { id } = value,
      page = id >>> PAGE_BITS;
    if (page < this.pages.length) (this.pages[page] ??= sparseTable(PAGE_MASK + 1))[id & PAGE_MASK] = item;
    else (this.others ??= new Map()).set(value, item);
  }
}
