/** `push` makes room for sixteen more, which most of the many short lists never need. Only a longer list is changed in place. */
export function appended<Item>(list: Item[] | undefined, item: Item): Item[] {
  if (list === undefined || list.length === 0) return [item];
  if (list.length === 1) return [list[0], item];
  if (list.length === 2) return [list[0], list[1], item];
  list.push(item);
  return list;
}
