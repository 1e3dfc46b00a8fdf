/** A side table for dense ids. For the sizes of most functions a plain array is much cheaper to make than a typed one. */
export function table<Item>(length: number, initial: Item): Item[] {
  // oxlint-disable-next-line unicorn/no-new-array -- `Array.from` is ten times slower.
  return new Array<Item>(length).fill(initial);
}

export function tabulate<Item>(length: number, itemAt: (index: number) => Item): Item[] {
  const items: Item[] = [];
  for (let index = 0; index < length; index++) items.push(itemAt(index));
  return items;
}
