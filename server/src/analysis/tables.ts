/** A side table for dense ids. For the sizes of most functions a plain array is much cheaper to make than a typed one. */
export function table<Item>(length: number, initial: Item): Item[] {
  // oxlint-disable-next-line unicorn/no-new-array -- `Array.from` is ten times slower.
  const items = new Array<Item>(length);
  // `fill` calls into the runtime, which costs more than filling most tables.
  for (let index = 0; index < length; index++) items[index] = initial;
  return items;
}

export function tabulate<Item>(length: number, itemAt: (index: number) => Item): Item[] {
  const items: Item[] = [];
  for (let index = 0; index < length; index++) items.push(itemAt(index));
  return items;
}
