/**
 * A new empty list of objects. V8 takes `[]` for a list of small integers until it is given something else, and code
 * that meets both kinds of list is slower.
 */
export const emptyList = <Item>(): Item[] => {
  const list = [undefined as Item];
  list.pop();
  return list;
};

/** Serves for every list that has no items yet. */
export const NO_ITEMS: readonly never[] = emptyList();

/**
 * `push` makes room for sixteen more, which most of the many short lists never need. Only a longer list is changed in place,
 * so it must be the caller's own.
 */
export function appended<Item>(list: readonly Item[] | undefined, item: Item): Item[] {
  if (list === undefined || list.length === 0) return [item];
  if (list.length === 1) return [list[0], item];
  if (list.length === 2) return [list[0], list[1], item];
  const longer = list as Item[];
  longer.push(item);
  return longer;
}

/** A list with no room to spare. The literals spare the usual lengths a call into the engine. */
export function repeated<Item>(item: Item, count: number): Item[] {
  if (count === 1) return [item];
  if (count === 2) return [item, item];
  if (count === 3) return [item, item, item];
  const list = emptyList<Item>();
  while (list.length < count) list.push(item);
  return list.slice();
}
