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
